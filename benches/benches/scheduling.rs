//! Named directions, moving colliders, tables, look-ups and budgets.

use criterion::Criterion;
use std::hint::black_box;
use std::time::{Duration, Instant};
use ullage_bench_data::scenes::{VesselKind, build_fleet, build_vessel};
use ullage_bench_data::vessels::{SUN, VesselConfig};
use ullage_benches::runners::SIZES;
use ullage_benches::{
    compute_median, configure_criterion, get_seed, is_ratio_mode, print_ratio, time_side_by_side,
};
use ullage_engine::*;

const UNLIMITED_BUDGET: Budget = Budget::Directions(usize::MAX);

fn build_ticked_stations(count: u64, design: VesselConfig) -> (World, VesselId) {
    let (mut world, vessel) = build_fleet(VesselKind::Station, design, count).unwrap();
    world.tick().unwrap();
    (world, vessel)
}

fn set_table(world: &mut World, vessel: VesselId, sampling: Sampling, table_directions: u32) {
    let settings = ExposureSettings { sampling, table_directions, ..ExposureSettings::default() };
    world.set_exposure_settings(vessel, &settings).unwrap();
}

/// Directions round a slanted circle, each 0.7° from the last.
fn build_orbit() -> impl FnMut() -> [f64; 3] {
    let angles = (0..512).map(|step| std::f64::consts::TAU * f64::from(step) / 512.0);
    let circle: Vec<_> =
        angles.map(|angle| [angle.sin(), angle.cos(), 0.6 * angle.sin()]).collect();
    let mut step = 0;
    move || {
        step = (step + 1) % 512;
        circle[step]
    }
}

/// Ticks in each of which the sun has moved for every vessel.
fn build_moving_sun_tick(mut world: World, threads: usize) -> impl FnMut() {
    world.set_threads(threads).unwrap();
    let (vessels, mut next) = (world.vessels().to_vec(), build_orbit());
    move || {
        let (toward, before) = (next(), world.cast_count());
        vessels.iter().for_each(|&vessel| world.set_direction(vessel, SUN, toward).unwrap());
        world.tick().unwrap();
        assert_eq!(world.cast_count() - before, vessels.len() as u64);
    }
}

fn build_fixed_sun_tick(mut world: World) -> impl FnMut() {
    let casts = world.cast_count();
    move || {
        world.tick().unwrap();
        assert_eq!(world.cast_count(), casts);
    }
}

fn build_table_cast(
    parts: usize,
    sampling: Sampling,
    directions: u32,
    threads: usize,
) -> impl FnMut() {
    let (mut world, vessel) = build_ticked_stations(1, VesselConfig::new(parts, get_seed()));
    set_table(&mut world, vessel, sampling, directions);
    world.set_threads(threads).unwrap();
    move || {
        world.invalidate_exposure(vessel).unwrap();
        assert_eq!(
            world.cast_table(vessel, UNLIMITED_BUDGET).unwrap().up_to_date,
            directions as usize
        );
    }
}

/// The seconds that firing a rocket's first stage and compiling the outcome take.
fn build_staging_timer(design: VesselConfig) -> impl FnMut() -> f64 {
    let (mut world, vessel) = build_vessel(VesselKind::ASPARAGUS, design).unwrap();
    let (stage, before) = (world.next_stage(vessel).unwrap().unwrap(), world.snapshot().unwrap());
    move || {
        world.restore(&before).unwrap();
        let start = Instant::now();
        assert!(!world.fire_stage(vessel, stage).unwrap().is_empty());
        world.prepare().unwrap();
        start.elapsed().as_secs_f64()
    }
}

fn print_ratios() {
    // Few enough directions for a short run. Fewer only make the threads' start count for more.
    for (parts, name, sampling, directions) in [
        (84, "adaptive", Sampling::Adaptive, 200),
        (1_000, "grid", Sampling::GRID, 2000),
        (1_000, "adaptive", Sampling::Adaptive, 40),
        (10_000, "grid", Sampling::GRID, 200),
    ] {
        let table = |threads| build_table_cast(parts, sampling, directions, threads);
        let workload = format!("table of {directions}/{name}/{parts}/two threads");
        print_ratio(&workload, "one thread", time_side_by_side(table(2), table(1)), 1.8);
    }
    let fleet = |threads| {
        build_moving_sun_tick(
            build_ticked_stations(300, VesselConfig::new(84, get_seed())).0,
            threads,
        )
    };
    print_ratio(
        "moving sun/300 of 84/two threads",
        "one thread",
        time_side_by_side(fleet(2), fleet(1)),
        1.0,
    );

    let design = VesselConfig::new(10, get_seed());
    let idle = |design| build_fixed_sun_tick(build_ticked_stations(10_000, design).0);
    let (with, without) = time_side_by_side(idle(design), idle(design.without_colliders()));
    println!(
        "| still sun/10000 of 10 | {:.0} µs | no colliders, {:.0} µs | | |",
        with * 1e6,
        without * 1e6
    );

    let design = VesselConfig::new(1_000, get_seed());
    let (mut with, mut without) =
        (build_staging_timer(design), build_staging_timer(design.without_colliders()));
    let times = [(); 101].map(|()| [with(), without()]);
    let [with, without] =
        [0, 1].map(|side| compute_median(&mut times.map(|time| time[side])) * 1e6);
    println!("| staging/1000 | {with:.1} µs | no colliders, {without:.1} µs | | |");
}

fn bench_named_directions(criterion: &mut Criterion, parts: usize) {
    let mut time = |name: &str, workload: &mut dyn FnMut()| {
        criterion
            .bench_function(&format!("{name}/{parts}"), |bencher| bencher.iter(&mut *workload));
    };
    time(
        "tick/still sun",
        &mut build_fixed_sun_tick(build_ticked_stations(1, VesselConfig::new(parts, get_seed())).0),
    );
    time(
        "tick/moving sun",
        &mut build_moving_sun_tick(
            build_ticked_stations(1, VesselConfig::new(parts, get_seed())).0,
            1,
        ),
    );

    let (mut world, vessel) = build_ticked_stations(1, VesselConfig::new(parts, get_seed()));
    let (ids, mut next) = (world.parts(vessel).unwrap().to_vec(), build_orbit());
    let mut readings = vec![Reading::default(); parts];
    let sample_parts = [1, parts / 4, parts / 2, parts - 1].map(|row| ids[row]);
    time("named/cast four parts", &mut || {
        world.set_direction(vessel, SUN, next()).unwrap();
        world.exposures_of(&sample_parts, SUN, &mut readings[..4]).unwrap();
    });
    world.exposures(vessel, SUN, &mut readings).unwrap();
    assert!(readings.iter().any(|reading| reading.area > 0.0));
    time("named/read one part", &mut || {
        assert_eq!(
            world.exposure(black_box(sample_parts[2]), SUN).unwrap().area,
            readings[parts / 2].area
        );
    });
    time("named/read all parts", &mut || world.exposures(vessel, SUN, &mut readings).unwrap());

    let collider = world.colliders(vessel).unwrap()[1];
    time("move/collider", &mut || world.set_collider_pose(collider, Pose::at(next())).unwrap());
    time("move/part", &mut || world.set_part_pose(ids[1], Pose::at(next())).unwrap());
    let body = OccluderBody::Shape { shape: Shape::Sphere { radius: 5.0 }, scale: [1.0; 3] };
    time("tick/moving occluder", &mut || {
        world.set_occluders(vessel, &[Occluder { body, pose: Pose::at(next()) }]).unwrap();
        let before = world.cast_count();
        world.tick().unwrap();
        assert_eq!(world.cast_count(), before + 1);
    });
    let sphere = ColliderDef::new(Shape::Sphere { radius: 1.0 });
    time("prepare/add and remove a collider", &mut || {
        let added = world.add_collider(ids[0], &sphere).unwrap();
        world.remove_collider(added).unwrap();
        world.prepare().unwrap();
    });
}

fn bench_tables(criterion: &mut Criterion, parts: usize) {
    let mut time = |name: &str, workload: &mut dyn FnMut()| {
        criterion
            .bench_function(&format!("{name}/{parts}"), |bencher| bencher.iter(&mut *workload));
    };
    // A look-up costs the same whatever was cast, and a coarse grid is the quickest to cast.
    let (mut world, vessel) = build_ticked_stations(1, VesselConfig::new(parts, get_seed()));
    set_table(&mut world, vessel, Sampling::GRID, 2000);
    let (ids, mut next, mut areas) =
        (world.parts(vessel).unwrap().to_vec(), build_orbit(), vec![0.0; parts]);
    for _ in 0..512 {
        world.estimate_areas(vessel, next(), &mut areas).unwrap();
        assert!(areas.iter().sum::<f64>() > 10.0);
    }
    let (casts, fixed, mut row) = (world.cast_count(), next(), 0);
    time("estimate/one part, same direction", &mut || {
        row = if row + 1 == parts { 0 } else { row + 1 };
        black_box(world.estimate_area(ids[row], fixed).unwrap());
    });
    time("estimate/one part, new direction", &mut || {
        black_box(world.estimate_area(ids[1], next()).unwrap());
    });
    time("estimate/all parts", &mut || {
        black_box(world.estimate_areas(vessel, next(), &mut areas).unwrap());
    });
    assert_eq!(world.cast_count(), casts);

    let directions = (40_000 / parts as u32).max(8) / 2 * 2;
    for threads in [1, 2] {
        let name = format!("table of {directions}/{threads} threads");
        time(&name, &mut build_table_cast(parts, Sampling::Adaptive, directions, threads));
    }
}

fn bench_budgets(criterion: &mut Criterion) {
    for count in [1, 30, 1_000] {
        let (mut world, active) = build_ticked_stations(count, VesselConfig::new(10, get_seed()));
        let vessels = world.vessels().to_vec();
        vessels.iter().for_each(|&vessel| world.keep_table(vessel).unwrap());
        let policy = CastPolicy { active_vessel: Some(active), ..CastPolicy::default() };
        world.set_cast_policy(&policy).unwrap();
        let millisecond = Budget::Time(Duration::from_millis(1));
        for (name, budget) in [("8 directions", Budget::Directions(8)), ("1 ms", millisecond)] {
            criterion.bench_function(&format!("budget/{name}/{count} vessels"), |bencher| {
                bencher.iter(|| {
                    vessels.iter().for_each(|&vessel| world.invalidate_exposure(vessel).unwrap());
                    assert!(world.cast_ahead(budget).unwrap() > 0);
                });
            });
        }
    }
}

fn main() {
    if is_ratio_mode() {
        return print_ratios();
    }
    let mut criterion = configure_criterion();
    for parts in SIZES {
        bench_named_directions(&mut criterion, parts);
        bench_tables(&mut criterion, parts);
    }
    bench_budgets(&mut criterion);
    criterion.final_summary();
}
