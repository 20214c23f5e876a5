//! The rules' measure of a warp: what single ticks give, within their tolerance.

use ullage_engine::*;
use ullage_reference::description::Description;

/// Of what has been served, and of a container's capacity.
const TOLERANCE: f64 = 0.005;

/// The highs and lows of one container, with their ticks.
#[derive(Default)]
struct History {
    level: f64,
    rising: Option<bool>,
    extrema: Vec<(u64, f64)>,
}

impl History {
    fn record_level(&mut self, tick: u64, level: f64) {
        if level != self.level {
            let rising = level > self.level;
            if self.rising.replace(rising) == Some(!rising) {
                self.extrema.push((tick, self.level));
            }
        }
        self.level = level;
    }

    /// The range of its cycle about where it ended: it may be as far from there as it has both
    /// risen and fallen recently, and no further out than it has been. If it has not turned
    /// repeatedly, that is its last level alone.
    fn compute_cycle_range(&self) -> [f64; 2] {
        let Some(&[.., (last, _)]) = self.extrema.last_chunk::<4>() else { return [self.level; 2] };
        let recent = self
            .extrema
            .partition_point(|extremum| extremum.0 < last - last / 8)
            .min(self.extrema.len() - 4);
        let (mut low, mut high, mut rise, mut fall) = (f64::MAX, f64::MIN, 0.0_f64, 0.0_f64);
        for &(_, level) in &self.extrema[recent..] {
            (low, high) = (low.min(level), high.max(level));
            (rise, fall) = (rise.max(level - low), fall.max(high - level));
        }
        let amplitude = rise.min(fall);
        [
            (self.level - amplitude).max(low.min(self.level)),
            (self.level + amplitude).min(high.max(self.level)),
        ]
    }
}

/// Units of each resource in all containers and pipes.
fn sum_resources(world: &mut World, description: &Description) -> Vec<f64> {
    let mut units = vec![0.0; description.resources.len()];
    description
        .containers
        .iter()
        .for_each(|(.., def)| units[usize::from(def.resource.0)] += def.stored);
    for vessel in world.vessels().to_vec() {
        for fitting in world.fittings(vessel).unwrap().to_vec() {
            for fluid in world.fluids(fitting).unwrap().iter() {
                units[usize::from(fluid.resource.0)] += f64::from(fluid.amount) / 1000.0;
            }
        }
    }
    units
}

/// The result of running a world by single ticks.
pub struct SteppedResult {
    start: Description,
    initial_totals: Vec<f64>,
    clock: Clock,
    /// Like `start`'s lists.
    ranges: Vec<[f64; 2]>,
    served: Vec<f64>,
    /// Every event.
    pub events: Vec<Event>,
}

impl SteppedResult {
    /// Runs a world by single ticks, and restores it.
    pub fn new(world: &mut World, ticks: u64) -> Self {
        let (snapshot, start) = (world.snapshot().unwrap(), Description::from_world(world));
        let initial_totals = sum_resources(world, &start);
        let first =
            |(.., def): &(_, _, ContainerDef)| History { level: def.stored, ..History::default() };
        let (mut histories, mut events): (Vec<_>, _) =
            (start.containers.iter().map(first).collect(), Vec::new());
        for tick in 0..ticks {
            world.tick().unwrap();
            events.extend(world.events());
            for (history, (id, ..)) in histories.iter_mut().zip(&start.containers) {
                history.record_level(tick, world.container(*id).unwrap().stored);
            }
        }
        let served =
            start.requests.iter().map(|entry| world.status(entry.id).unwrap().served).collect();
        let (clock, ranges) =
            (world.clock(), histories.iter().map(History::compute_cycle_range).collect());
        world.restore(&snapshot).unwrap();
        Self { start, initial_totals, clock, ranges, served, events }
    }

    /// Returns an error that describes how a warped world exceeds the tolerance, if it does.
    pub fn check_world(&self, world: &mut World) -> Result<(), String> {
        assert_eq!(world.clock().ticks, self.clock.ticks);
        for (index, ((id, ..), [low, high])) in
            self.start.containers.iter().zip(&self.ranges).enumerate()
        {
            let ContainerDef { stored, capacity, .. } = world.container(*id).unwrap();
            let tolerance = TOLERANCE * capacity;
            if !(low - tolerance..=high + tolerance).contains(&stored)
                || !(0.0..=capacity).contains(&stored)
            {
                return Err(format!(
                    "container {index} holds {stored} of {capacity}, not {low} to {high}"
                ));
            }
        }
        for (index, (request, &stepped)) in self.start.requests.iter().zip(&self.served).enumerate()
        {
            let served = world.status(request.id).unwrap().served;
            if (served - stepped).abs() > TOLERANCE * stepped + self.clock.tick * (1.0 + 1e-9) {
                return Err(format!("request {index} was served for {served} s, not {stepped}"));
            }
        }
        check_conservation(&self.start, &self.initial_totals, world)
    }
}

/// Checks a world against the state that [`Description::entry`] read before it ran.
pub fn run_and_check_conservation(
    world: &mut World,
    run: impl FnOnce(&mut World),
) -> Result<(), String> {
    let start = Description::from_world(world);
    let initial_totals = sum_resources(world, &start);
    run(world);
    check_conservation(&start, &initial_totals, world)
}

/// What is missing of a resource must have been vented. A request counts its vented units over all
/// resources, so those that can be vented are checked together. Areas change as stages leave, so a
/// resource that a panel makes cannot be checked from `served`.
fn check_conservation(
    start: &Description,
    initial_totals: &[f64],
    world: &mut World,
) -> Result<(), String> {
    let end = Description::from_world(world);
    let final_totals = sum_resources(world, &end);
    let mut missing: Vec<f64> =
        initial_totals.iter().zip(&final_totals).map(|(before, after)| before - after).collect();
    let mut involved: Vec<f64> = initial_totals
        .iter()
        .zip(&final_totals)
        .map(|(before, after)| before + after + 1e-3)
        .collect();
    let (mut vents, mut vented) = (vec![false; initial_totals.len()], 0.0);
    for (before, after) in start.requests.iter().zip(&end.requests) {
        vented += after.status.vented - before.status.vented;
        for (command, overrides) in &before.commands {
            let whole = vec![Ingredient { resource: command.resource, share: 1.0 }];
            let ingredients = match &start.resources[usize::from(command.resource.0)] {
                Resource::Recipe(ingredients) => ingredients.to_vec(),
                Resource::Plain(_) => whole,
            };
            for Ingredient { resource, share } in ingredients {
                let override_share = overrides
                    .iter()
                    .find(|entry| entry.resource == resource)
                    .and_then(|entry| entry.share);
                let units = (after.status.served - before.status.served)
                    * command.rate
                    * override_share.unwrap_or(share);
                let index = usize::from(resource.0);
                missing[index] += if command.verb == Verb::Consume { -units } else { units };
                involved[index] +=
                    if command.per_area_toward.is_some() { f64::INFINITY } else { units };
                vents[index] |= command.verb == Verb::ProduceAndVent;
            }
        }
    }
    let mut vented_balance = (-vented, 0.0);
    for (index, ((&missing, &involved), &vents)) in
        missing.iter().zip(&involved).zip(&vents).enumerate()
    {
        if vents {
            vented_balance = (vented_balance.0 + missing, vented_balance.1 + involved);
        }
        if missing < -1e-9 * involved || !vents && missing > 1e-9 * involved {
            return Err(format!("{missing} units of resource {index} are missing, of {involved}"));
        }
    }
    if vented_balance.0.abs() > 1e-9 * vented_balance.1 {
        return Err(format!("{} units are missing beyond the {vented} vented", vented_balance.0));
    }
    Ok(())
}
