//! Ticks and edits in place allocate nothing.

use crate::fixture::*;
use ullage_bench_data::counting::count_allocations;
use ullage_bench_data::plumbing::{Generator, PlumbingConfig, add_lattice, add_maze, add_rings};
use ullage_engine::*;

#[test]
fn tick_with_mixing_fluids_and_switching_pumps_allocates_nothing() {
    for (generate, pipes) in [add_rings as Generator, add_lattice, add_maze]
        .into_iter()
        .flat_map(|generate| [(generate, 1_000), (generate, 10_000)])
    {
        let mut fixture = Fixture::new();
        let pump_request = fixture.add_pump_request(fixture.root, 0.8);
        let config = PlumbingConfig {
            power: Power::Request(pump_request),
            ..PlumbingConfig::new(pipes, 2, &[WATER])
        };
        generate(&mut fixture.world, fixture.root, &config).unwrap();
        let pipe_end = fixture.add_fitting(FittingDef::end([-5; 3], Side::Up, None), &[]);
        let mut fittings = fixture.list_fittings();
        let (mut heads, mut fluids) =
            (vec![Head::default(); fittings.len()], vec![Fluids::default(); fittings.len()]);
        fittings.retain(|&id| fixture.world.fitting(id).unwrap().capacity().is_some());
        let Fixture { world, vessel, .. } = &mut fixture;
        world.prepare().unwrap();
        let count = count_allocations(|| {
            for tick in 0..100 {
                for &fitting in fittings.iter().step_by(97) {
                    world.drain(fitting, None, 20).unwrap();
                    world.fill(fitting, build_fluid(ResourceId(tick / 9), 20)).unwrap();
                }
                world.set_head(pipe_end, build_pressure(tick).filter(|_| tick % 3 > 0)).unwrap();
                world.set_active(pump_request, tick % 40 < 30).unwrap();
                world.tick().unwrap();
            }
            world.read_heads(*vessel, &mut heads).unwrap();
            world.read_fluids(*vessel, &mut fluids).unwrap();
        });
        assert_eq!(count, 0, "{pipes} pipes");
        assert!(fluids.iter().any(|held| held.len() > 1), "nothing mixed");
        assert!(
            count_allocations(|| drop(world.connections(*vessel))) > 0,
            "the allocation counter missed an allocation"
        );
    }
}

#[test]
fn scheduled_staging_and_restore_allocate_nothing() {
    let mut fixture = Fixture::new();
    let booster = PartDef { decoupler_stage: Some(0), ..PartDef::default() };
    let booster = fixture.world.add_part(fixture.root, &booster).unwrap();
    let config = PlumbingConfig::new(1_000, 2, &[WATER, OIL]);
    add_rings(&mut fixture.world, fixture.root, &config).unwrap();
    add_maze(&mut fixture.world, booster, &PlumbingConfig { origin: [0, -9, 0], ..config })
        .unwrap();
    fixture
        .world
        .schedule(0.1, Action::Stage { target: Target::Vessel(fixture.vessel), stage: 0 })
        .unwrap();
    let snapshot = fixture.world.snapshot().unwrap();
    for _ in 0..2 {
        assert_eq!(count_allocations(|| fixture.run_ticks(10)), 0);
        assert_eq!(fixture.world.vessels().len(), 2);
        assert_eq!(count_allocations(|| fixture.world.restore(&snapshot).unwrap()), 0);
    }
}
