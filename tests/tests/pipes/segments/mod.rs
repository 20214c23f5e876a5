//! The segment model: worked examples, edits, and properties of random networks.

mod edits;
mod examples;
mod network;
mod properties;

use crate::fixture::Fixture;
use crate::support::collect_result_bits;
use std::collections::BTreeMap;
use ullage_engine::*;
use ullage_formats::Scenario;

fn build_fixture() -> Fixture {
    let mut fixture = Fixture::new();
    fixture.world.set_pipe_model(fixture.vessel, PipeModel::Segment).unwrap();
    fixture
}

fn list_fittings(world: &mut World) -> Vec<FittingId> {
    let vessels = world.vessels().to_vec();
    vessels.into_iter().flat_map(|vessel| world.fittings(vessel).unwrap().to_vec()).collect()
}

/// Units of each fluid in all pipes and containers. Asserts that every store is within its bounds.
fn sum_fluids(world: &mut World) -> BTreeMap<ResourceId, f64> {
    let mut totals = BTreeMap::new();
    for fitting in list_fittings(world) {
        let capacity = f64::from(world.fitting(fitting).unwrap().capacity().unwrap_or(0));
        for FluidAmount { resource, amount } in world.get_fluid_amounts(fitting).unwrap() {
            assert!((0.0..=capacity).contains(&amount), "{amount} of {capacity}");
            *totals.entry(resource).or_default() += amount / 1000.0;
        }
    }
    for vessel in world.vessels().to_vec() {
        for container in world.containers(vessel).unwrap().to_vec() {
            let ContainerDef { resource, stored, capacity, .. } =
                world.container(container).unwrap();
            assert!((0.0..=capacity).contains(&stored), "{stored} of {capacity}");
            *totals.entry(resource).or_default() += stored;
        }
    }
    totals
}

#[track_caller]
fn assert_conserved(world: &mut World, expected: &BTreeMap<ResourceId, f64>, label: &str) {
    let actual = sum_fluids(world);
    for resource in expected.keys().chain(actual.keys()) {
        let [actual, expected] =
            [&actual, expected].map(|totals| totals.get(resource).copied().unwrap_or(0.0));
        crate::support::assert_close(actual, expected, (label, resource));
    }
}

/// The bits of the flow's results, of every fitting's amounts and of every flow rate.
fn collect_pipe_bits(world: &mut World) -> Vec<u64> {
    let mut bits = collect_result_bits(world);
    for fitting in list_fittings(world) {
        bits.extend(world.get_fluid_amounts(fitting).unwrap().map(|fluid| fluid.amount.to_bits()));
        bits.extend(world.get_pump(fitting).map(|pump| pump.flow_rate.to_bits()));
    }
    bits
}

/// The world, and a copy that has been through a save.
fn save_and_load(world: World) -> [World; 2] {
    let mut scenario = Scenario::new(world).unwrap();
    let copy = Scenario::from_text(&scenario.to_text().unwrap(), &Default::default()).unwrap();
    [scenario.world, copy.world]
}
