//! Flow, one request at a time, over lists of containers that are precomputed.

use crate::description::Description;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use ullage_engine::{FlowMode, Ingredient, PartId, Resource, ResourceId, Verb};

struct Instruction {
    resource: ResourceId,
    verb: Verb,
    /// 0 for its part, 1 for crossfeed and 2 for the vessel.
    scope: u8,
    command: usize,
    share: f64,
    /// A range of `Flow::tiers`, and of `Flow::members` for all of them together.
    tiers: Range<usize>,
    members: Range<usize>,
    /// The first of the instructions just before it whose demand adds to its own.
    demand_start: usize,
}

struct Request {
    /// Its index in the description.
    index: usize,
    active: bool,
    minimum: f64,
    instructions: Range<usize>,
    commands: Range<usize>,
}

/// The flow of a whole world.
#[derive(Default)]
pub struct Flow {
    /// Units, in the order of the description's containers.
    pub stored: Vec<f64>,
    /// Units, in the same order.
    pub capacity: Vec<f64>,
    /// Throttled units per second of every command, in the order of the description's requests. The
    /// caller multiplies in any exposed area.
    pub rates: Vec<f64>,
    /// Of the last tick, in the order of the description's requests.
    pub fractions: Vec<f64>,
    accepted: Vec<bool>,
    served: Vec<f64>,
    vented: Vec<f64>,
    /// By command: what is left of its total, or infinity.
    remaining_totals: Vec<f64>,
    tick: f64,
    requests: Vec<Request>,
    instructions: Vec<Instruction>,
    /// Each is a range of `members`.
    tiers: Vec<Range<usize>>,
    members: Vec<u32>,
}

/// Computes and caches which containers a part reaches.
struct Router<'a> {
    world: &'a Description,
    /// The parts that each part reaches in one step.
    sources: HashMap<PartId, Vec<PartId>>,
    /// Each unlocked container by its part and by its vessel's root, with its priority.
    by_part: HashMap<(PartId, ResourceId), (i32, u32)>,
    by_root: HashMap<(PartId, ResourceId), Vec<(i32, u32)>>,
    cache: HashMap<(PartId, ResourceId, FlowMode), Range<usize>>,
}

impl<'a> Router<'a> {
    fn new(world: &'a Description) -> Self {
        let mut sources = HashMap::<_, Vec<_>>::new();
        let joints = world.parts.iter().filter(|part| part.1.parent_crossfeed);
        let joints = joints.filter_map(|(&id, part)| Some((id, part.parent?, false)));
        let links = world.links.iter().map(|(_, link)| (link.from, link.to, link.fuel_line));
        for (from, to, fuel_line) in joints.chain(links) {
            let both_ways =
                !fuel_line && world.parts[&from].crossfeed && world.parts[&to].crossfeed;
            sources.entry(to).or_default().extend((fuel_line || both_ways).then_some(from));
            sources.entry(from).or_default().extend(both_ways.then_some(to));
        }
        let (mut by_part, mut by_root) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (index, &(_, part, def)) in
            world.containers.iter().enumerate().filter(|container| !container.1.2.locked)
        {
            let entry = (10 * world.find_stage(part) + world.parts[&part].priority, index as u32);
            by_part.insert((part, def.resource), entry);
            by_root.entry((world.find_root(part), def.resource)).or_default().push(entry);
        }
        Self { world, sources, by_part, by_root, cache: HashMap::new() }
    }

    fn find_reachable(
        &self,
        part: PartId,
        resource: ResourceId,
        mode: FlowMode,
    ) -> Vec<(i32, u32)> {
        if mode >= FlowMode::Vessel {
            return self.by_root.get(&(part, resource)).cloned().unwrap_or_default();
        }
        let (mut visited, mut pending) = (HashSet::from([part]), vec![part]);
        while let Some(next) = pending.pop().filter(|_| mode == FlowMode::Crossfeed) {
            pending.extend(
                self.sources
                    .get(&next)
                    .into_iter()
                    .flatten()
                    .filter(|&&other| visited.insert(other)),
            );
        }
        visited
            .into_iter()
            .filter_map(|part| self.by_part.get(&(part, resource)).copied())
            .collect()
    }

    fn build_tiers(
        &mut self,
        flow: &mut Flow,
        part: PartId,
        resource: ResourceId,
        mode: FlowMode,
    ) -> Range<usize> {
        let part = if mode >= FlowMode::Vessel { self.world.find_root(part) } else { part };
        if let Some(tiers) = self.cache.get(&(part, resource, mode)) {
            return tiers.clone();
        }
        let mut reached = self.find_reachable(part, resource, mode);
        reached.sort_by_key(|&(priority, index)| (-priority, index));
        let first = flow.tiers.len();
        for tier in reached.chunk_by(|a, b| a.0 == b.0 || mode == FlowMode::VesselEven) {
            flow.tiers.push(flow.members.len()..flow.members.len() + tier.len());
            flow.members.extend(tier.iter().map(|member| member.1));
        }
        self.cache.insert((part, resource, mode), first..flow.tiers.len());
        first..flow.tiers.len()
    }
}

impl Flow {
    /// Computes every request's instructions and their containers.
    pub fn new(world: &Description) -> Self {
        let (mut flow, mut router) =
            (Self { tick: world.tick, ..Self::default() }, Router::new(world));
        (flow.stored, flow.capacity) = world
            .containers
            .iter()
            .map(|container| (container.2.stored, container.2.capacity))
            .unzip();
        for (index, request) in world.requests.iter().enumerate() {
            let (first, first_command) = (flow.instructions.len(), flow.rates.len());
            for (command, overrides) in &request.commands {
                let ingredients = match &world.resources[usize::from(command.resource.0)] {
                    Resource::Plain(_) => {
                        vec![Ingredient { resource: command.resource, share: 1.0 }]
                    }
                    Resource::Recipe(ingredients) => ingredients.to_vec(),
                };
                for Ingredient { resource, share } in ingredients {
                    let Resource::Plain(def) = world.resources[usize::from(resource.0)] else {
                        panic!("a recipe of recipes")
                    };
                    let ingredient_override = overrides
                        .iter()
                        .find(|item| item.resource == resource)
                        .copied()
                        .unwrap_or_default();
                    let mode = ingredient_override.flow.or(command.flow).unwrap_or(def.flow);
                    let tiers = router.build_tiers(&mut flow, request.part, resource, mode);
                    let subrange = &flow.tiers[tiers.clone()];
                    flow.instructions.push(Instruction {
                        resource,
                        verb: command.verb,
                        scope: (mode as u8).min(2),
                        command: flow.rates.len(),
                        share: ingredient_override.share.unwrap_or(share),
                        members: subrange
                            .first()
                            .map_or(0..0, |first| first.start..subrange[subrange.len() - 1].end),
                        tiers,
                        demand_start: 0,
                    });
                }
                flow.rates.push(command.rate * request.def.throttle);
                flow.remaining_totals.push(command.total.unwrap_or(f64::INFINITY));
            }
            let subrange = &mut flow.instructions[first..];
            subrange.sort_by_key(|instruction| {
                (instruction.verb, instruction.resource, instruction.scope)
            });
            for index in 0..subrange.len() {
                let has_same_key = |other: &Instruction| {
                    (other.verb, other.resource) == (subrange[index].verb, subrange[index].resource)
                };
                subrange[index].demand_start = subrange.iter().position(has_same_key).unwrap();
            }
            flow.requests.push(Request {
                index,
                active: request.def.active && request.def.ignition_stage.is_none(),
                minimum: request.def.minimum,
                instructions: first..flow.instructions.len(),
                commands: first_command..flow.rates.len(),
            });
            flow.fractions.push(request.status.fraction);
            flow.accepted.push(request.status.accepted);
            flow.served.push(request.status.served);
            flow.vented.push(request.status.vented);
        }
        let priority = |request: &Request| world.requests[request.index].def.priority;
        flow.requests.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
        flow
    }

    /// Writes the state back into the description that it was made from.
    pub fn write_back(&self, world: &mut Description) {
        world
            .containers
            .iter_mut()
            .zip(&self.stored)
            .for_each(|(container, &stored)| container.2.stored = stored);
        for request in &self.requests {
            let (to, index) = (&mut world.requests[request.index], request.index);
            (to.status.accepted, to.status.fraction) =
                (self.accepted[index], self.fractions[index]);
            (to.status.served, to.status.vented) = (self.served[index], self.vented[index]);
            to.def.active &= request.active || to.def.ignition_stage.is_some();
            for (command, &remaining_totals) in
                to.commands.iter_mut().zip(&self.remaining_totals[request.commands.clone()])
            {
                command.0.total = remaining_totals.is_finite().then_some(remaining_totals);
            }
        }
    }

    /// Runs every request once.
    pub fn tick(&mut self) {
        let Self { stored, capacity, members, tiers, rates, remaining_totals, tick, .. } = self;
        let (stored, capacity, tick) = (&mut stored[..], &capacity[..], *tick);
        for request in &mut self.requests {
            (self.accepted[request.index], self.fractions[request.index]) = (false, 0.0);
            if !request.active {
                continue;
            }
            let instructions = &self.instructions[request.instructions.clone()];
            let amount = |item: &Instruction| rates[item.command] * tick * item.share;
            let mut fraction = 1.0_f64;
            for (index, instruction) in instructions.iter().enumerate() {
                if instruction.verb != Verb::ProduceAndVent && amount(instruction) > 0.0 {
                    let demand: f64 =
                        instructions[instruction.demand_start..=index].iter().map(amount).sum();
                    let reached = &members[instruction.members.clone()];
                    fraction = fraction
                        .min(sum_available(instruction.verb, reached, stored, capacity) / demand);
                }
            }
            let running_commands = request.commands.clone().filter(|&command| rates[command] > 0.0);
            let total_limit = running_commands
                .map(|command| remaining_totals[command] / (rates[command] * tick))
                .fold(f64::INFINITY, f64::min);
            if total_limit <= fraction * (1.0 + 1e-9) {
                (fraction, request.active) = (fraction.min(total_limit), false);
            } else if fraction < request.minimum - 1e-9 {
                continue;
            }
            for command in request.commands.clone() {
                let units = rates[command] * tick;
                let done = !request.active && remaining_totals[command] / units == total_limit;
                remaining_totals[command] = if done {
                    0.0
                } else {
                    (remaining_totals[command] - fraction * units).max(0.0)
                };
            }
            for instruction in instructions {
                let mut remainder = fraction * amount(instruction);
                for tier in &tiers[instruction.tiers.clone()] {
                    if remainder <= 0.0 {
                        break;
                    }
                    remainder -= transfer_in_tier(
                        instruction.verb,
                        &members[tier.clone()],
                        remainder,
                        stored,
                        capacity,
                    );
                }
                if instruction.verb == Verb::ProduceAndVent {
                    self.vented[request.index] += remainder;
                }
            }
            (self.accepted[request.index], self.fractions[request.index]) = (true, fraction);
            self.served[request.index] += fraction * tick;
        }
    }
}

/// The stored amount of `members` for `Verb::Consume`, or else their free capacity.
fn sum_available(verb: Verb, members: &[u32], stored: &[f64], capacity: &[f64]) -> f64 {
    let members = members.iter().map(|&index| index as usize);
    match verb {
        Verb::Consume => members.map(|index| stored[index]).sum(),
        _ => members.map(|index| capacity[index] - stored[index]).sum(),
    }
}

/// Moves up to `amount` in one tier, and returns how much it moved.
fn transfer_in_tier(
    verb: Verb,
    tier: &[u32],
    amount: f64,
    stored: &mut [f64],
    capacity: &[f64],
) -> f64 {
    let available = sum_available(verb, tier, stored, capacity);
    if available <= 0.0 {
        return 0.0;
    }
    let remainder = 1.0 - (amount / available).min(1.0);
    let members = tier.iter().map(|&index| index as usize);
    match verb {
        Verb::Consume => members.for_each(|index| stored[index] *= remainder),
        _ => members.for_each(|index| {
            stored[index] = capacity[index] - (capacity[index] - stored[index]) * remainder
        }),
    }
    amount.min(available)
}
