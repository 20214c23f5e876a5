//! Burns in continuous time, from one empty tank to the next, with no copy and no compile.

use super::drain::Drain;
use super::stage_table::StageTable;
use super::{Flight, VesselConfig, check_dry_mass};
use crate::error::{Result, check_limit};
use crate::simulation::NextStage;
use crate::vessel::{Consumer, IGNITED};
use bumpalo::collections::Vec as BumpVec;
use glam::DVec3;

/// The most running requests, summed over the events of one forecast: a few seconds of work.
const MAX_CONSUMER_EVENTS: usize = 1 << 28;

/// A consumer that has been ignited, is attached and has not run out.
#[derive(Clone, Copy)]
struct Running<'a> {
    consumer: &'a Consumer,
    /// Newtons.
    force: DVec3,
}

/// Burns until the last stage ends or the table's `rerouting_stage` fires. Returns the units that
/// are left in each tank.
pub(super) fn solve_stages<'a>(
    design: &'a VesselConfig<'a>,
    table: &StageTable,
    flight: &mut Flight,
) -> Result<impl ExactSizeIterator<Item = f64> + use<'a>> {
    let VesselConfig { vessel, context, feed } = design;
    let mut drain = Drain::new(feed, &vessel.containers.stored, context.scratch);
    let get_density = |tank: u32| {
        let supply = feed.layout.tanks[tank as usize].supply;
        context.resources.get_density(vessel.flow.get_supply_resource(supply))
    };
    let tank_indices = 0..feed.layout.tanks.len() as u32;
    let mut tank_mass: f64 =
        tank_indices.clone().map(|tank| drain.get_units(tank) * get_density(tank)).sum();
    let unignited = context.scratch.alloc_slice_fill_iter(feed.consumers);
    unignited.sort_unstable_by_key(|consumer| (consumer.ignition_stage, consumer.row));
    let mut unignited = &*unignited;
    let mut running = BumpVec::<Running>::with_capacity_in(feed.consumers.len(), context.scratch);
    let (mut fired_stage, mut consumer_events) = (None, 0);
    loop {
        let lowest_fired = fired_stage.map_or(IGNITED, i32::from);
        while let [rest @ .., consumer] = unignited
            && consumer.ignition_stage >= lowest_fired
        {
            unignited = rest;
            if consumer.drop_stage < lowest_fired {
                running.push(Running { consumer, force: flight.compute_force(vessel, consumer) });
            }
        }
        let next_stage = table.find_next_stage(fired_stage);
        let entry = table.get_entry(next_stage);
        let next = next_stage.map(|stage| NextStage {
            stage,
            trigger: vessel.propulsion.stages.get_trigger(stage),
            drops_parts: entry.drops_parts,
        });
        let mut burn = flight.begin_burn(next_stage, entry.fixed_mass + tank_mass);
        let mut seconds_left =
            next.map_or(f64::INFINITY, |next| next.get_delay()) - flight.elapsed_seconds;
        while seconds_left > 0.0 {
            // The allocator's own `retain` is slower.
            let mut kept_count = 0;
            for index in 0..running.len() {
                let item = running[index];
                if item.consumer.drop_stage < lowest_fired && drain.select_tiers(item.consumer) {
                    (running[kept_count], kept_count) = (item, kept_count + 1);
                }
            }
            running.truncate(kept_count);
            let burning = running.iter().map(|item| item.consumer).filter(|item| item.is_engine);
            let is_blocked = match next {
                Some(next) => {
                    next.find_blocker(feed, burning, |tank| drain.get_units(tank) > 0.0).is_some()
                }
                None => burning.clone().next().is_some(),
            };
            if !is_blocked {
                break;
            }
            check_dry_mass(entry.dry_mass)?;
            consumer_events += running.len();
            let what = "burning engines, summed over the tanks that empty in a delta-v forecast";
            check_limit(what, consumer_events, MAX_CONSUMER_EVENTS)?;

            let (mut force, mut mass_flow) = (DVec3::ZERO, 0.0);
            for item in &running {
                drain.add_consumer(item.consumer);
                (force, mass_flow) = (force + item.force, mass_flow + item.consumer.mass_flow);
            }
            let seconds = drain.advance(seconds_left, burn.seconds);
            seconds_left -= seconds;
            tank_mass = (tank_mass - mass_flow * seconds).max(0.0);
            flight.extend_burn(&mut burn, seconds, force.length(), entry.fixed_mass + tank_mass);
        }
        flight.end_burn(burn, next_stage);
        let Some(stage) = next_stage.filter(|_| next_stage > table.rerouting_stage) else {
            return Ok(tank_indices.map(move |tank| drain.get_units(tank)));
        };
        for &tank in feed.layout.find_dropped_tanks(stage.into(), stage.into()) {
            tank_mass = (tank_mass - drain.take_units(tank) * get_density(tank)).max(0.0);
        }
        fired_stage = next_stage;
    }
}
