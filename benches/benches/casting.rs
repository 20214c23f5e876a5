//! Casting one direction and opposite pairs, by vessel and sampling, and one very large mesh.
//!
//! The targets against other ray tracers are measured by `benches/peers/run`.

use criterion::Criterion;
use std::f64::consts::{PI, TAU};
use std::time::Instant;
use ullage_benches::cast_scene::{CastScene, generate_directions};
use ullage_benches::time_side_by_side;
use ullage_engine::{ColliderDef, Mesh, PartDef, Sampling, Shape, World};
use ullage_kernels::Isa;

const SAMPLINGS: [(&str, Sampling); 2] =
    [("grid", Sampling::GRID), ("adaptive", Sampling::Adaptive)];

fn bench_vessels(criterion: &mut Criterion) {
    let generated = [80, 1000, 10_000, 60_000].into_iter().flat_map(CastScene::generate_pair);
    for mut scene in generated.chain(CastScene::load_models()) {
        let totals = SAMPLINGS.map(|(name, sampling)| {
            scene.configure_exposure(sampling, 6);
            let mut directions = generate_directions();
            criterion.bench_function(&format!("cast/{name}/{}", scene.name), |bencher| {
                bencher.iter(|| assert!(scene.cast(directions.next().unwrap()) > 0.0));
            });
            criterion.bench_function(&format!("three pairs/{name}/{}", scene.name), |bencher| {
                bencher.iter(|| scene.cast_table());
            });
            scene.cast([0.48, 0.6, 0.64])
        });
        assert!((totals[0] / totals[1] - 1.0).abs() < 0.1, "{}: {totals:?}", scene.name);
    }
}

/// A sphere of radius 1 with 2 × `steps`² triangles.
fn build_sphere(steps: u32) -> Mesh {
    let (row, share) = (steps + 1, |step: u32| f64::from(step) / f64::from(steps));
    let vertices = (0..row * row).map(|index| {
        let ((z, x), (radius, y)) =
            ((TAU * share(index % row)).sin_cos(), (PI * share(index / row)).sin_cos());
        [radius * x, y, radius * z]
    });
    let corners = (0..steps * steps).map(|square| square / steps * row + square % steps);
    let split_quad =
        |index: u32| [[index, index + 1, index + row + 1], [index, index + row + 1, index + row]];
    Mesh::new(vertices.collect(), corners.flat_map(split_quad).collect()).unwrap()
}

fn time_milliseconds<T>(workload: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = workload();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

fn print_large_mesh_times() {
    println!("| Triangles | Arranging | Hull | Grid | Adaptive |\n|---|---|---|---|---|");
    for steps in [71, 224, 708] {
        let (build_time, mesh) = time_milliseconds(|| build_sphere(steps));
        let (hull, faces) = time_milliseconds(|| mesh.hull_triangles().len());
        assert!(faces > mesh.triangles().len() / 2);
        let mut world = World::new();
        let shape = Shape::Mesh { mesh: world.add_mesh(mesh).unwrap(), convex: false };
        let (_, part) = world.add_vessel(&PartDef::default()).unwrap();
        world.add_collider(part, &ColliderDef::new(shape)).unwrap();
        let mut scene = CastScene::new(String::new(), world);
        let [grid, adaptive] = SAMPLINGS.map(|(_, sampling)| {
            scene.configure_exposure(sampling, 6);
            let (time, area) = time_milliseconds(|| scene.cast([0.48, 0.6, 0.64]));
            assert!((area / PI - 1.0).abs() < 0.01);
            time
        });
        let count = 2 * steps * steps;
        println!(
            "| {count} | {build_time:.1} ms | {hull:.1} ms | {grid:.2} ms | {adaptive:.2} ms |"
        );
    }
}

/// What choosing instructions at run time gains over the least that a default build may assume.
fn print_instruction_set_ratios() {
    let (baseline_name, baseline) = Isa::available().last().unwrap();
    println!("| Work | Instructions | Against {baseline_name} |\n|---|---|---|");
    for (name, sampling) in SAMPLINGS {
        let ([mut scene, _], [mut baseline_scene, _]) =
            (CastScene::generate_pair(1000), CastScene::generate_pair(1000));
        scene.configure_exposure(sampling, 6);
        baseline_scene.configure_exposure(sampling, 6);
        for (isa_name, isa) in Isa::available().take(2) {
            let (time, baseline_time) = time_side_by_side(
                || isa.scope(|| scene.cast_table()),
                || baseline.scope(|| baseline_scene.cast_table()),
            );
            println!("| {name}, {} | {isa_name} | {:.1}× |", scene.name, baseline_time / time);
        }
    }
}

fn main() {
    if ullage_benches::is_ratio_mode() {
        print_instruction_set_ratios();
        println!();
        print_large_mesh_times();
    } else {
        let mut criterion = ullage_benches::configure_criterion();
        bench_vessels(&mut criterion);
        criterion.final_summary();
    }
}
