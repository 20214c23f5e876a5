//! Targets that compare the engine with itself: loads, partial casts, look-ups and worst cases.

use ullage_benches::cast_scene::{CastScene, generate_directions};
use ullage_benches::time_side_by_side;
use ullage_engine::{
    ColliderDef, DirectionKey, PartDef, Pose, Reading, Reflectance, Shape, SurfaceLoad, World,
};

const KEY: DirectionKey = DirectionKey(1);
const TOWARD: [f64; 3] = [0.48, 0.6, 0.64];

fn print_row(name: &str, (time, baseline): (f64, f64), max_ratio: f64) {
    let (ratio, time, baseline) = (time / baseline, time * 1e6, baseline * 1e6);
    let outcome = if ratio <= max_ratio { "met" } else { "MISSED" };
    println!("| {name} | {time:.1} µs | {baseline:.1} µs | {ratio:.2} | {max_ratio} {outcome} |");
}

fn compare_with_direct_cast(mut scene: CastScene, mut baseline: CastScene) {
    let (world, vessel, total_area) = (&mut scene.world, scene.vessel, baseline.cast(TOWARD));
    for part in world.parts(vessel).unwrap().to_vec() {
        world.set_reflectance(part, Reflectance { specular: 0.3, diffuse: 0.3 }).unwrap();
    }
    let mut loads = vec![SurfaceLoad::default(); scene.parts.len()];
    let mut cast_areas = || assert!(baseline.cast(TOWARD) > 0.0);
    let cast_loads =
        || assert_eq!(world.cast_loads(vessel, TOWARD, &mut loads).unwrap().area, total_area);
    let times = time_side_by_side(cast_loads, &mut cast_areas);
    print_row(&format!("loads against areas, {}", scene.name), times, 1.5);
    let mut areas = vec![0.0; scene.parts.len()];
    let estimate = || {
        world.invalidate_exposure(vessel).unwrap();
        world.estimate_areas(vessel, TOWARD, &mut areas).unwrap();
        assert!((areas.iter().sum::<f64>() / total_area - 1.0).abs() < 1e-3);
    };
    let times = time_side_by_side(estimate, &mut cast_areas);
    print_row(&format!("out-of-date look-up against a cast, {}", scene.name), times, 1.0);
}

/// Reads 4 panels, which are mounted above a station, from a new direction on each call.
fn build_panel_reader(part_count: usize) -> impl FnMut() {
    let [_, CastScene { mut world, vessel, .. }] = CastScene::generate_pair(part_count - 4);
    let parts = world.parts(vessel).unwrap().to_vec();
    let positions = parts.iter().map(|&part| world.part(part).unwrap().pose.position);
    let [x, y, z] = positions.max_by(|a, b| a[1].total_cmp(&b[1])).unwrap();
    let panels = [-9.0, -3.0, 3.0, 9.0].map(|offset| {
        let def = PartDef { pose: Pose::at([x + offset, y + 3.0, z]), ..PartDef::default() };
        let panel = world.add_part(parts[0], &def).unwrap();
        world
            .add_collider(panel, &ColliderDef::new(Shape::Box { size: [5.0, 0.04, 2.0] }))
            .unwrap();
        panel
    });
    let (mut directions, mut readings) = (generate_directions(), [Reading::default(); 4]);
    move || {
        let [x, y, z] = directions.next().unwrap();
        world.set_direction(vessel, KEY, [x, y.abs() + 0.3, z]).unwrap();
        world.exposures_of(&panels, KEY, &mut readings).unwrap();
        assert!(readings.iter().any(|reading| reading.area > 0.0));
    }
}

/// Spheres that all overlap, or rods in two crossing layers.
fn build_worst_case(part_count: usize, has_rods: bool) -> impl FnMut() {
    let mut world = World::new();
    let (_, root) = world.add_vessel(&PartDef::default()).unwrap();
    for (index, point) in generate_directions().take(part_count).enumerate() {
        let (offset, width) = (index as f64 / part_count as f64 - 0.5, 1.0 / part_count as f64);
        let (position, shape) = match (has_rods, index % 2) {
            (false, _) => (point, Shape::Sphere { radius: 1.0 }),
            (true, 0) => ([0.0, 0.0, offset], Shape::Box { size: [1.0, width / 4.0, width] }),
            (true, _) => ([offset, 0.01, 0.0], Shape::Box { size: [width, width / 4.0, 1.0] }),
        };
        let part =
            world.add_part(root, &PartDef { pose: Pose::at(position), ..PartDef::default() });
        world.add_collider(part.unwrap(), &ColliderDef::new(shape)).unwrap();
    }
    let mut scene = CastScene::new(String::new(), world);
    move || assert!(scene.cast(TOWARD) > 0.3)
}

pub fn print_ratios() {
    println!("\n| Work | Time | Baseline | Ratio | Greatest allowed |\n|---|---|---|---|---|");
    for (scene, baseline) in
        CastScene::generate_pair(1000).into_iter().zip(CastScene::generate_pair(1000))
    {
        compare_with_direct_cast(scene, baseline);
    }
    let times = time_side_by_side(build_panel_reader(60_000), build_panel_reader(1000));
    print_row("4 panels, 60,000 parts against 1,000", times, 1.5);
    for (name, has_rods) in [("overlapping spheres", false), ("crossing rods", true)] {
        let [large, small] =
            [10_000, 2500].map(|count| crate::time_seconds(build_worst_case(count, has_rods)));
        print_row(&format!("{name}, 10,000 against 2,500"), (large, small), 6.0);
    }
}
