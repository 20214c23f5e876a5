//! The same bits by every cast path, and no allocation in any.

use crate::builder::{SAMPLINGS, VesselBuilder, build_pose, draw_directions};
use glam::{DQuat, DVec3};
use ullage_bench_data::counting::count_allocations;
use ullage_engine::{Budget, DirectionKey, PartArea, Reading};
use ullage_kernels::Isa;

const KEY: DirectionKey = DirectionKey(9);

fn build_vessels() -> [VesselBuilder; 3] {
    let [rocket, station] = VesselBuilder::generate_pair(300);
    [rocket, station, VesselBuilder::from_seed(3, 130, DVec3::ZERO)]
}

/// Every bit of some casts and table entries, under both samplings.
fn collect_cast_bits() -> Vec<u64> {
    let mut numbers = Vec::new();
    for (mut builder, sampling) in SAMPLINGS
        .into_iter()
        .flat_map(|sampling| build_vessels().map(|builder| (builder, sampling)))
    {
        for part in draw_directions(5)
            .into_iter()
            .flat_map(|toward| builder.set_sampling(sampling).cast(toward))
        {
            numbers.push(part.area);
            numbers.extend(part.centre.into_iter().flatten());
        }
        numbers.extend(
            [90, 91].into_iter().flat_map(|direction| builder.read_table_entries(direction).1),
        );
    }
    numbers.into_iter().map(f64::to_bits).collect()
}

#[test]
fn cast_on_every_instruction_set_gives_same_bits() {
    let expected = collect_cast_bits();
    for (name, isa) in Isa::available().skip(1) {
        assert!(isa.scope(collect_cast_bits) == expected, "{name} differs");
    }
}

#[test]
fn cast_of_single_part_matches_cast_of_all_parts() {
    for (mut builder, sampling) in SAMPLINGS
        .into_iter()
        .flat_map(|sampling| build_vessels().map(|builder| (builder, sampling)))
    {
        let (vessel, world) = (builder.vessel, &mut builder.set_sampling(sampling).world);
        let parts = world.parts(vessel).unwrap().to_vec();
        for toward in draw_directions(8) {
            world.set_direction(vessel, KEY, toward.into()).unwrap();
            let mut all = vec![Reading::default(); parts.len()];
            world.exposures(vessel, KEY, &mut all).unwrap();
            for (&part, expected) in parts.iter().zip(all).step_by(7) {
                world.invalidate_exposure(vessel).unwrap();
                assert_eq!(world.exposure(part, KEY).unwrap(), expected);
            }
        }
    }
}

#[test]
fn cast_after_in_place_edits_matches_rebuilt_vessel() {
    for sampling in SAMPLINGS {
        let [edited, built] = [true, false].map(|cast_first| {
            let mut builder = VesselBuilder::from_seed(6, 40, DVec3::ZERO);
            builder.set_sampling(sampling);
            if cast_first {
                builder.cast(DVec3::X);
            }
            let colliders = builder.world.colliders(builder.vessel).unwrap().to_vec();
            for (step, pair) in (0..).zip(colliders.chunks(4)) {
                let moved = build_pose(DVec3::X * f64::from(step), DQuat::from_rotation_z(0.5));
                builder.world.set_collider_pose(pair[0], moved).unwrap();
                builder.world.set_collider_enabled(pair[1], step % 2 == 0).unwrap();
            }
            builder.cast(DVec3::ONE)
        });
        assert_eq!(edited, built);
    }
}

#[test]
fn cast_on_prepared_world_allocates_nothing() {
    let generated = [1000, 10_000].into_iter().flat_map(VesselBuilder::generate_pair);
    for mut builder in generated.chain([VesselBuilder::from_seed(1, 1000, DVec3::ZERO)]) {
        let vessel = builder.vessel;
        let mut areas = vec![PartArea::default(); builder.world.parts(vessel).unwrap().len()];
        for sampling in SAMPLINGS {
            let world = &mut builder.set_sampling(sampling).world;
            world.keep_table(vessel).unwrap();
            world.prepare().unwrap();
            let count = count_allocations(|| {
                world.cast(vessel, [0.3, 1.0, -0.5], &mut areas).unwrap();
                assert_eq!(world.cast_table(vessel, Budget::Directions(2)).unwrap().up_to_date, 2);
            });
            assert_eq!(count, 0, "{sampling:?} on {} parts", areas.len());
            assert!(areas.iter().filter(|part| part.area > 0.0).count() > 50);
        }
    }
}
