//! Delta-v, event by event over single containers, with the routes searched again for each stage.
//!
//! It covers vessels in which only consumption moves mass: no pipes, converters or totals.

use crate::description::{Description, Request};
use glam::{DQuat, DVec3};
use std::collections::HashMap;
use ullage_engine::{
    DeltaVOptions, FlowMode, Ingredient, Resource, ResourceId, STANDARD_GRAVITY, StageBurn,
    StagePolicy, StageTrigger, Verb, VesselId, World,
};

#[derive(Clone)]
struct Part {
    parent: Option<usize>,
    /// The stages that cut the joint to its parent, and its own as a decoupler; −1 for none.
    joint_stage: i32,
    decoupler_stage: i32,
    /// The part whose `joint_stage` it is a decoupler of.
    cut_part: usize,
    allows_crossfeed: bool,
    joint_allows_crossfeed: bool,
    priority: i32,
    mass: f64,
}

#[derive(Clone)]
struct Container {
    part: usize,
    resource: ResourceId,
    density: f64,
    stored: f64,
    is_locked: bool,
}

#[derive(Clone)]
struct Consumer {
    part: usize,
    /// −1 once it has been ignited.
    ignition_stage: i32,
    is_active: bool,
    /// Newtons, for an engine.
    force: Option<DVec3>,
    /// Each resource with a density that it takes, with its mode and units per second.
    draws: Vec<(ResourceId, FlowMode, f64)>,
}

/// One vessel and the conditions of its forecast.
#[derive(Clone)]
pub struct Rocket {
    /// Each after its parent.
    parts: Vec<Part>,
    containers: Vec<Container>,
    consumers: Vec<Consumer>,
    /// From, to, and whether it is a fuel line.
    links: Vec<(usize, usize, bool)>,
    policies: Vec<StagePolicy>,
    followed: usize,
    gravity: f64,
}

/// A draw's units per second, and the containers that it reaches with their priorities, highest first.
type Route = (f64, Vec<(i32, usize)>);

/// The vessel between two stages.
struct Configuration {
    /// By part: the next stage to separate it from the followed part, −1 for none, or `None` if one has.
    drop_stages: Vec<Option<i32>>,
    /// Each consumer that runs and is attached, with its routes.
    running: Vec<(usize, Vec<Route>)>,
}

fn interpolate_isp(world: &World, request: &Request, pressure: f64) -> Option<f64> {
    let curve = world.get_isp_curve(request.id).unwrap();
    let Some(first) = curve.first() else { return request.def.isp };
    let compute_rise = |[low, high]: &[ullage_engine::IspPoint; 2]| {
        let share = (pressure - low.pressure) / (high.pressure - low.pressure);
        share.clamp(0.0, 1.0) * (high.isp - low.isp)
    };
    Some(first.isp + curve.array_windows().map(compute_rise).sum::<f64>())
}

impl Consumer {
    fn from_request(world: &World, request: &Request, part: usize, pressure: f64) -> Self {
        let isp = interpolate_isp(world, request, pressure);
        let throttle = if isp.is_some() { 1.0 } else { request.def.throttle };
        let (mut draws, mut mass_flow) = (Vec::new(), 0.0);
        for (command, overrides) in &request.commands {
            if command.verb != Verb::Consume || command.ignore_for_isp && isp.is_some() {
                continue;
            }
            let ingredients = match &world.resources()[usize::from(command.resource.0)] {
                Resource::Plain(_) => vec![Ingredient { resource: command.resource, share: 1.0 }],
                Resource::Recipe(ingredients) => ingredients.to_vec(),
            };
            for Ingredient { resource, share } in ingredients {
                let Resource::Plain(def) = world.resources()[usize::from(resource.0)] else {
                    panic!("a recipe of recipes")
                };
                let change = overrides.iter().find(|change| change.resource == resource);
                let change = change.copied().unwrap_or_default();
                let rate = command.rate * change.share.unwrap_or(share) * throttle;
                if rate * def.density > 0.0 {
                    draws.push((resource, change.flow.or(command.flow).unwrap_or(def.flow), rate));
                    mass_flow += rate * def.density;
                }
            }
        }
        let rotation = DQuat::from_array(world.part(request.part).unwrap().pose.rotation);
        let direction = DVec3::from(world.get_thrust_direction(request.id).unwrap());
        let direction = rotation.normalize() * direction / direction.length().max(1.0);
        Self {
            part,
            ignition_stage: request.def.ignition_stage.map_or(-1, i32::from),
            is_active: request.def.active,
            force: isp.map(|isp| direction * isp * STANDARD_GRAVITY * mass_flow),
            draws,
        }
    }
}

impl Rocket {
    /// Reads one vessel of a world. `options.limit_power` is ignored.
    pub fn from_world(world: &mut World, vessel: VesselId, options: &DeltaVOptions) -> Self {
        let description = Description::from_world(world);
        let mut ids = world.parts(vessel).unwrap().to_vec();
        ids.sort_by_cached_key(|&id| description.path_to_root(id).count());
        let indices: HashMap<_, _> = ids.iter().copied().zip(0..).collect();
        let mut parts: Vec<_> = (ids.iter().map(|id| (&description.parts[id], id)))
            .map(|(part, id)| Part {
                parent: part.parent.map(|parent| indices[&parent]),
                joint_stage: -1,
                decoupler_stage: part.decoupler.map_or(-1, |(stage, _)| stage.into()),
                cut_part: indices[id],
                allows_crossfeed: part.crossfeed,
                joint_allows_crossfeed: part.parent_crossfeed,
                priority: part.priority,
                mass: world.part(*id).unwrap().mass,
            })
            .collect();
        for (index, id) in ids.iter().enumerate() {
            if let Some((stage, Some(other_end))) = description.parts[id].decoupler {
                let child = index.max(indices[&other_end]);
                parts[index].cut_part = child;
                parts[child].joint_stage = parts[child].joint_stage.max(stage.into());
            }
        }
        let containers = description.containers.iter().filter_map(|(_, part, def)| {
            let Resource::Plain(resource) = description.resources[usize::from(def.resource.0)]
            else {
                panic!("a container of a recipe")
            };
            let (part, density) = (*indices.get(part)?, resource.density);
            let (resource, stored, is_locked) = (def.resource, def.stored, def.locked);
            (density > 0.0).then_some(Container { part, resource, density, stored, is_locked })
        });
        let consumers = description.requests.iter().filter_map(|request| {
            Some(Consumer::from_request(
                world,
                request,
                *indices.get(&request.part)?,
                options.pressure,
            ))
        });
        let links = description.links.iter().filter_map(|(_, link)| {
            Some((*indices.get(&link.from)?, indices[&link.to], link.fuel_line))
        });
        Self {
            parts,
            containers: containers.collect(),
            consumers: consumers.collect(),
            links: links.collect(),
            policies: world.get_stage_policies(vessel).unwrap().collect(),
            followed: options.follow.map_or(0, |part| indices[&part]),
            gravity: options.gravity,
        }
    }

    fn find_drop_stages(&self) -> Vec<Option<i32>> {
        let mut stages = vec![None; self.parts.len()];
        let (mut next, mut stage) = (Some(self.followed), -1);
        while let Some(part) = next {
            stages[part] = Some(stage);
            (next, stage) = (self.parts[part].parent, stage.max(self.parts[part].joint_stage));
        }
        for (index, part) in self.parts.iter().enumerate() {
            let parent_stage = part.parent.and_then(|parent| stages[parent]);
            stages[index] = stages[index].or(parent_stage.map(|stage| stage.max(part.joint_stage)));
        }
        stages
    }

    fn find_configuration(&self) -> Configuration {
        let (parts, drop_stages) = (&self.parts, self.find_drop_stages());
        let (mut root_stages, mut sources) = (Vec::new(), vec![Vec::new(); parts.len()]);
        for part in parts {
            let above = part.parent.map(|parent| part.joint_stage.max(root_stages[parent]));
            let is_own_cut = part.cut_part == root_stages.len();
            root_stages.push(above.unwrap_or(if is_own_cut { part.decoupler_stage } else { -1 }));
        }
        let joints = parts.iter().enumerate().filter(|(_, part)| part.joint_allows_crossfeed);
        let joints = joints.filter_map(|(index, part)| Some((index, part.parent?, false)));
        for (from, to, is_fuel_line) in joints.chain(self.links.iter().copied()) {
            if drop_stages[from].is_none() || drop_stages[to].is_none() {
                continue;
            }
            if is_fuel_line {
                sources[to].push(from);
            } else if parts[from].allows_crossfeed && parts[to].allows_crossfeed {
                sources[to].push(from);
                sources[from].push(to);
            }
        }
        let mut running = Vec::new();
        for (index, consumer) in self.consumers.iter().enumerate() {
            let is_running = consumer.is_active && consumer.ignition_stage < 0;
            if !is_running || consumer.draws.is_empty() || drop_stages[consumer.part].is_none() {
                continue;
            }
            let (mut is_reached, mut pending) = (vec![false; parts.len()], vec![consumer.part]);
            while let Some(part) = pending.pop() {
                if !std::mem::replace(&mut is_reached[part], true) {
                    pending.extend(&sources[part]);
                }
            }
            let find_route = |&(resource, mode, rate): &(ResourceId, FlowMode, f64)| {
                let mut reached = Vec::new();
                for (index, &Container { part, .. }) in self.containers.iter().enumerate() {
                    let priority = 10 * root_stages[part] + parts[part].priority;
                    let (is_in_reach, priority) = match mode {
                        FlowMode::Part => (part == consumer.part, priority),
                        FlowMode::Crossfeed => (is_reached[part], priority),
                        FlowMode::Vessel => (drop_stages[part].is_some(), priority),
                        FlowMode::VesselEven => (drop_stages[part].is_some(), 0),
                    };
                    let container = &self.containers[index];
                    if is_in_reach && container.resource == resource && !container.is_locked {
                        reached.push((priority, index));
                    }
                }
                reached.sort_by_key(|&(priority, _)| -priority);
                (rate, reached)
            };
            running.push((index, consumer.draws.iter().map(find_route).collect()));
        }
        Configuration { drop_stages, running }
    }

    fn compute_mass(&self, drop_stages: &[Option<i32>]) -> f64 {
        let dry = self.parts.iter().enumerate().map(|(index, part)| (index, part.mass));
        let stored = self.containers.iter().map(|item| (item.part, item.stored * item.density));
        dry.chain(stored).filter(|&(part, _)| drop_stages[part].is_some()).map(|item| item.1).sum()
    }

    /// The five conditions under which an `auto` stage fires while engines burn.
    fn may_fire_early(
        &self,
        stage: i32,
        drop_stages: &[Option<i32>],
        burning: &[&(usize, Vec<Route>)],
    ) -> bool {
        let get_drop_stage = |part: usize| drop_stages[part].unwrap_or(i32::MAX);
        let get_engine_stage = |engine: usize| get_drop_stage(self.consumers[engine].part);
        let get_tank_stage = |tank: usize| get_drop_stage(self.containers[tank].part);
        let reaches_any = |routes: &[Route], is_selected: &dyn Fn(usize) -> bool| {
            routes.iter().flat_map(|route| &route.1).any(|&(_, tank)| is_selected(tank))
        };
        let engines =
            || self.consumers.iter().filter(|item| item.force.is_some() && !item.draws.is_empty());
        let is_waiting =
            || engines().any(|engine| engine.ignition_stage > get_drop_stage(engine.part));
        let keeps_burning = |stage| burning.iter().any(|engine| get_engine_stage(engine.0) < stage);
        let drops_propulsion = |stage| {
            let is_ignited = |engine: &&Consumer| engine.is_active && engine.ignition_stage < 0;
            engines().filter(is_ignited).any(|engine| get_drop_stage(engine.part) == stage)
                || burning
                    .iter()
                    .any(|engine| reaches_any(&engine.1, &|tank| get_tank_stage(tank) == stage))
        };
        let is_dropped = |tank| get_tank_stage(tank) == stage;
        let drops_propellant = |tank: usize| is_dropped(tank) && self.containers[tank].stored > 0.0;
        drop_stages.contains(&Some(stage))
            && !burning.iter().any(|engine| reaches_any(&engine.1, &drops_propellant))
            && burning.iter().all(|engine| {
                get_engine_stage(engine.0) != stage || reaches_any(&engine.1, &is_dropped)
            })
            && (keeps_burning(stage) || is_waiting())
            && (is_waiting()
                || drops_propulsion(stage)
                || (0..stage).any(|later| drops_propulsion(later) && keeps_burning(later)))
    }

    /// Each container's units per second at these amounts.
    fn compute_outflows(stored: &[f64], tiers: &[(f64, &[(i32, usize)])]) -> Vec<f64> {
        let mut outflows = vec![0.0; stored.len()];
        for (rate, tier) in tiers {
            let total: f64 = tier.iter().map(|&(_, tank)| stored[tank]).sum();
            tier.iter().for_each(|&(_, tank)| outflows[tank] += rate * stored[tank] / total);
        }
        outflows
    }

    /// Drains up to the next empty container, or part of the way where a tier's proportions change.
    /// Returns the seconds.
    fn drain_containers(&mut self, routes: &[&Route], max_seconds: f64, burn_seconds: f64) -> f64 {
        let stored: Vec<_> = self.containers.iter().map(|container| container.stored).collect();
        let is_stocked = |tier: &&[(i32, usize)]| tier.iter().any(|&(_, tank)| stored[tank] > 0.0);
        let tiers = routes.iter().map(|(rate, reached)| {
            (*rate, reached.chunk_by(|a, b| a.0 == b.0).find(is_stocked).unwrap())
        });
        let tiers: Vec<_> = tiers.collect();
        let mut outflows = Self::compute_outflows(&stored, &tiers);
        let get_lifetime = |tank: usize| stored[tank] / outflows[tank];
        let empty_in = (0..stored.len()).map(get_lifetime).fold(f64::INFINITY, f64::min);
        let is_uneven = tiers.iter().any(|(_, tier)| {
            let lifetimes = tier.iter().map(|&(_, tank)| get_lifetime(tank));
            lifetimes.clone().fold(0.0, f64::max)
                > 1.000001 * lifetimes.fold(f64::INFINITY, f64::min)
        });
        let mut seconds = empty_in.min(max_seconds);
        if is_uneven && seconds > 1e-4 * burn_seconds {
            seconds = seconds.min(empty_in / 16.0);
            let midpoint =
                stored.iter().zip(&outflows).map(|(units, rate)| units - rate * seconds / 2.0);
            outflows = Self::compute_outflows(&midpoint.collect::<Vec<_>>(), &tiers);
        }
        for (container, outflow) in self.containers.iter_mut().zip(outflows) {
            let left = container.stored - outflow * seconds;
            container.stored = if left > 1e-10 * container.stored { left } else { 0.0 };
        }
        seconds
    }

    fn burn_stage(&mut self, configuration: &Configuration, next_stage: i32) -> StageBurn {
        let Configuration { drop_stages, running } = configuration;
        let policy = self.policies.iter().find(|policy| i32::from(policy.stage) == next_stage);
        let trigger = policy.map_or(StageTrigger::Auto, |policy| policy.when);
        let delay =
            if let StageTrigger::After(seconds) = trigger { seconds } else { f64::INFINITY };
        let mass = self.compute_mass(drop_stages);
        let mut burn = StageBurn { start_mass: mass, end_mass: mass, ..StageBurn::default() };
        while burn.seconds < delay * (1.0 - 1e-12) {
            let has_stock =
                |route: &Route| route.1.iter().any(|&(_, tank)| self.containers[tank].stored > 0.0);
            let supplied: Vec<_> =
                running.iter().filter(|item| item.1.iter().all(has_stock)).collect();
            let get_force = |item: &(usize, Vec<Route>)| self.consumers[item.0].force;
            let burning: Vec<_> =
                supplied.iter().copied().filter(|item| get_force(item).is_some()).collect();
            let is_auto = next_stage >= 0 && trigger == StageTrigger::Auto;
            if burning.is_empty()
                || is_auto && self.may_fire_early(next_stage, drop_stages, &burning)
            {
                break;
            }
            let thrust = burning.into_iter().filter_map(get_force).sum::<DVec3>().length();
            if burn.seconds == 0.0 {
                (burn.thrust, burn.twr) = (thrust, thrust / (mass * self.gravity));
            }
            let routes: Vec<_> = supplied.iter().flat_map(|item| &item.1).collect();
            let seconds = self.drain_containers(&routes, delay - burn.seconds, burn.seconds);
            let (before, after) = (burn.end_mass, self.compute_mass(drop_stages));
            let burnt_share = 1.0 - after / before;
            let log_factor =
                if burnt_share > 1e-9 { (before / after).ln() / burnt_share } else { 1.0 };
            burn.delta_v += thrust * seconds / before * log_factor;
            burn.max_twr = burn.max_twr.max(thrust / (after * self.gravity));
            (burn.seconds, burn.end_mass) = (burn.seconds + seconds, after);
        }
        burn
    }

    fn fire_stage(&mut self, stage: i32) {
        self.policies.retain(|policy| i32::from(policy.stage) != stage);
        for consumer in
            self.consumers.iter_mut().filter(|consumer| consumer.ignition_stage == stage)
        {
            (consumer.ignition_stage, consumer.is_active) = (-1, true);
        }
        for part in self.parts.iter_mut().filter(|part| part.joint_stage == stage) {
            (part.parent, part.joint_stage) = (None, -1);
        }
        for index in 0..self.parts.len() {
            let Part { decoupler_stage, cut_part, .. } = self.parts[index];
            if decoupler_stage == stage
                || cut_part != index && self.parts[cut_part].parent.is_none()
            {
                self.parts[index].decoupler_stage = -1;
            }
        }
    }

    /// Burns through every stage.
    pub fn compute_delta_v(mut self) -> Vec<StageBurn> {
        let (mut burns, mut fired_stage) = (Vec::new(), None);
        loop {
            let configuration = self.find_configuration();
            let cuts =
                self.parts.iter().enumerate().map(|(index, part)| (index, part.decoupler_stage));
            let ignitions = self.consumers.iter().map(|item| (item.part, item.ignition_stage));
            let attached =
                cuts.chain(ignitions).filter(|item| configuration.drop_stages[item.0].is_some());
            let listed = self.policies.iter().map(|policy| i32::from(policy.stage));
            let next_stage = attached.map(|item| item.1).chain(listed).max().unwrap_or(-1);
            let burn = self.burn_stage(&configuration, next_stage);
            if fired_stage.is_some() || burn.seconds > 0.0 {
                burns.push(StageBurn {
                    stage: fired_stage.unwrap_or(next_stage + 1) as u32,
                    ..burn
                });
            }
            if next_stage < 0 {
                return burns;
            }
            self.fire_stage(next_stage);
            fired_stage = Some(next_stage);
        }
    }
}
