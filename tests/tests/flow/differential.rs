//! The engine against the reference model, on random vessels.

use crate::support::{assert_close, collect_result_bits, get_seeds};
use ullage_bench_data::random_vessel::RandomVessel;
use ullage_bench_data::scenes::{VesselKind, build_vessel};
use ullage_bench_data::vessels::VesselConfig;
use ullage_engine::{ResourceId, World};
use ullage_reference::description::Description;
use ullage_reference::flow::Flow;

pub fn assert_same_flow(world: &World, model: &Description, context: impl std::fmt::Debug + Copy) {
    for (id, _, expected) in &model.containers {
        let actual = world.container(*id).unwrap();
        assert!((0.0..=actual.capacity).contains(&actual.stored), "{context:?}: {actual:?}");
        assert_close(actual.stored, expected.stored, (context, expected));
    }
    for request in &model.requests {
        let actual = world.status(request.id).unwrap();
        assert_close(actual.fraction, request.status.fraction, (context, request));
        assert_close(actual.served, request.status.served, (context, request));
        assert_close(actual.vented, request.status.vented, (context, request));
        assert_eq!(actual.accepted, request.status.accepted, "{context:?}: {request:?}");
        assert_eq!(world.request(request.id).unwrap(), request.def, "{context:?}");
    }
}

/// A converter that feeds itself can double a rounding error on every tick, so random vessels are
/// compared tick by tick. Rockets and stations are compared running free.
pub fn copy_stored_amounts(world: &World, model: &Description, flow: &mut Flow) {
    for (stored, (id, ..)) in flow.stored.iter_mut().zip(&model.containers) {
        *stored = world.container(*id).unwrap().stored;
    }
}

fn randomize_part_priorities(
    world: &mut World,
    generator: &mut RandomVessel,
    vessel: ullage_engine::VesselId,
) {
    for part in world.parts(vessel).unwrap().to_vec() {
        world.set_part_priority(part, generator.random.i32(0..500)).unwrap();
    }
}

pub fn sum_stored(world: &mut World, resource: ResourceId) -> f64 {
    let vessels = world.vessels().to_vec().into_iter();
    vessels.map(|vessel| world.vessel_amount(vessel, resource).unwrap().stored).sum()
}

#[test]
fn tick_on_random_vessels_matches_reference_and_conserves_resources() {
    let (mut limited, mut rejected, mut vented) = (0, 0, 0);
    for seed in get_seeds(600) {
        let mut world = World::new();
        let mut generator = RandomVessel::new(&mut world, seed).unwrap();
        let max_parts = if seed % 40 == 1 {
            700
        } else if seed % 8 == 0 {
            80
        } else {
            14
        };
        let vessel = generator.vessel(&mut world, max_parts).unwrap();
        if seed % 40 == 1 {
            randomize_part_priorities(&mut world, &mut generator, vessel);
        }
        if seed % 3 == 2 {
            for request in world.requests(vessel).unwrap().to_vec() {
                world.set_throttle(request, generator.pick(&[0.0, 0.3, 0.75, 1.0])).unwrap();
            }
        }
        let mut model = Description::from_world(&mut world);
        let mut flow = Flow::new(&model);
        for tick in 0..120 {
            let before: Vec<_> = generator
                .resources
                .iter()
                .map(|&resource| sum_stored(&mut world, resource))
                .collect();
            copy_stored_amounts(&world, &model, &mut flow);
            world.tick().unwrap();
            flow.tick();
            flow.write_back(&mut model);
            assert_same_flow(&world, &model, (seed, tick));
            for (&resource, before) in generator.resources.iter().zip(before) {
                let net = world.flow_rates(vessel, resource).unwrap().net();
                assert_close(
                    sum_stored(&mut world, resource),
                    before + net * model.tick,
                    (seed, tick),
                );
            }
        }
        for request in &model.requests {
            let status = world.status(request.id).unwrap();
            limited += usize::from(status.accepted && status.fraction < 1.0);
            rejected += usize::from(!status.accepted && status.limit.is_some());
            vented += usize::from(status.vented > 0.0);
        }
    }
    assert!(limited > 100 && rejected > 100 && vented > 50, "{limited} {rejected} {vented}");
}

#[test]
fn tick_on_generated_vessels_until_empty_matches_reference() {
    for kind in [VesselKind::STAR, VesselKind::ASPARAGUS, VesselKind::Station] {
        let (mut world, _) =
            build_vessel(kind, VesselConfig::new(300, 5).without_colliders()).unwrap();
        world.set_tick_length(0.5).unwrap();
        let mut model = Description::from_world(&mut world);
        let mut flow = Flow::new(&model);
        for tick in 0..1500 {
            world.tick().unwrap();
            flow.tick();
            if tick % 50 == 49 {
                flow.write_back(&mut model);
                assert_same_flow(&world, &model, (kind, tick));
            }
        }
        let empty_count =
            model.containers.iter().filter(|container| container.2.stored == 0.0).count();
        assert!(kind == VesselKind::Station || empty_count > 100, "{empty_count} tanks are dry");
    }
}

#[test]
fn tick_with_or_without_caches_gives_same_bits() {
    for seed in get_seeds(400) {
        let [cached, recompiled] = [false, true].map(|recompile| {
            let mut world = World::new();
            let mut generator = RandomVessel::new(&mut world, seed).unwrap();
            let vessel = generator.vessel(&mut world, 12).unwrap();
            let root = world.vessel(vessel).unwrap().root;
            let (requests, containers) = (
                world.requests(vessel).unwrap().to_vec(),
                world.containers(vessel).unwrap().to_vec(),
            );
            let mut history = Vec::new();
            for _ in 0..150 {
                let (request, container) = (generator.pick(&requests), generator.pick(&containers));
                let level = generator.pick(&[0.0, 0.5, 1.0]);
                match generator.random.u8(..24) {
                    0 => world.set_active(request, level > 0.0).unwrap(),
                    1 => world.set_minimum(request, level).unwrap(),
                    2 => world
                        .set_stored(container, level * world.container(container).unwrap().capacity)
                        .unwrap(),
                    3..6 if world.commands(request).unwrap().len() > 0 => {
                        world.set_rate(request, 0, level * generator.draw_rate()).unwrap()
                    }
                    6 => world.set_throttle(request, level).unwrap(),
                    _ => {}
                }
                if recompile {
                    let priority = world.part(root).unwrap().priority;
                    world.set_part_priority(root, priority + 1).unwrap();
                    world.set_part_priority(root, priority).unwrap();
                }
                world.tick().unwrap();
                let statuses: Vec<_> =
                    requests.iter().map(|&id| world.status(id).unwrap()).collect();
                history.push((collect_result_bits(&mut world), statuses, world.events().len()));
            }
            history
        });
        assert!(cached == recompiled, "seed {seed}");
    }
}
