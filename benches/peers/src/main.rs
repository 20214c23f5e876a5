//! Times Ullage's casting beside Embree, parry3d and obvhs, on one thread.
//!
//! Each peer casts the engine's own 100 × 100 rays and counts hits by part, in whichever of its modes
//! is fastest on that vessel. Building its tree and fitting the grid to the vessel are left out of its
//! time; the engine's time has everything.

mod crates;
mod embree;
mod scaling;
mod soup;

use soup::{Hits, Mode, Rays, Soup};
use std::time::Instant;
use ullage_benches::cast_scene::{CastScene, generate_directions, is_selected};
use ullage_benches::compute_median;
use ullage_engine::Sampling;

/// How many seeded directions are cast, and the size of the tables. A direction costs the same in a
/// larger table.
const DIRECTIONS: usize = 30;
const ROUNDS: usize = 3;
const PEERS: [&str; 3] = ["Embree", "parry3d", "obvhs"];

/// The engine's work, and the least that it must beat Embree by on vessels of 1,000 parts, of
/// 10,000 parts, and real models.
const WORKLOADS: [(&str, Sampling, bool, [Option<f64>; 3]); 4] = [
    ("table, grid", Sampling::GRID, true, [Some(8.0), Some(4.0), Some(4.0)]),
    ("one direction, grid", Sampling::GRID, false, [Some(3.0), None, None]),
    ("table, adaptive", Sampling::Adaptive, true, [Some(0.5), None, None]),
    ("one direction, adaptive", Sampling::Adaptive, false, [Some(2.0), Some(0.3), None]),
];

fn time_seconds(workload: impl FnOnce()) -> f64 {
    let start = Instant::now();
    workload();
    start.elapsed().as_secs_f64()
}

fn cast_all(mode: &Mode, grids: &[Rays], hits: &mut Hits) {
    for rays in grids {
        hits.counts.fill(0);
        (mode.cast)(rays, hits);
    }
}

fn find_fastest_mode<'a>(modes: Vec<Mode<'a>>, grids: &[Rays], hits: &mut Hits) -> Mode<'a> {
    let sample_grids = &grids[grids.len() / 2..][..6];
    let mut best_time = |mode: &Mode| {
        (0..3).map(|_| time_seconds(|| cast_all(mode, sample_grids, hits))).fold(f64::MAX, f64::min)
    };
    let timed = modes.into_iter().map(|mode| (best_time(&mode), mode));
    timed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a peer has a mode").1
}

/// The peers' round solids have facets, so a few rays near outlines go elsewhere.
fn assert_same_areas(scene: &mut CastScene, peer: &str, mode: &Mode, rays: &Rays, hits: &mut Hits) {
    scene.configure_exposure(Sampling::GRID, DIRECTIONS as u32);
    let total = scene.cast(rays.toward);
    cast_all(mode, std::slice::from_ref(rays), hits);
    let areas = hits.counts.iter().map(|&count| f64::from(count) * rays.cell_area);
    let area_difference: f64 =
        areas.zip(&scene.parts).map(|(area, part)| (area - part.area).abs()).sum();
    assert!(
        area_difference < 0.1 * total,
        "{peer} differs on {} by {area_difference} of {total}",
        scene.name
    );
}

fn compare_peers(scene: &mut CastScene, class: Option<usize>) {
    let model = scene.build_model();
    let soup = Soup::new(&model);
    let directions = generate_directions().take(DIRECTIONS);
    let grids: Vec<_> = directions.map(|toward| Rays::new(&model, toward)).collect();
    let mut hits = Hits { soup: &soup, counts: vec![0; model.parts] };
    let embree = embree::Embree::new(&soup);
    let peers =
        [embree.list_modes(), crates::build_parry_modes(&soup), crates::build_obvhs_modes(&soup)]
            .map(|modes| find_fastest_mode(modes, &grids, &mut hits));
    for (peer, mode) in PEERS.iter().zip(&peers) {
        assert_same_areas(scene, peer, mode, &grids[DIRECTIONS / 2], &mut hits);
    }

    let (mut peer_times, mut engine_times) =
        ([[0.0; ROUNDS]; PEERS.len()], [[0.0; ROUNDS]; WORKLOADS.len()]);
    for round in 0..ROUNDS {
        for (times, mode) in peer_times.iter_mut().zip(&peers) {
            times[round] = time_seconds(|| cast_all(mode, &grids, &mut hits));
        }
        for (times, &(_, sampling, table, _)) in engine_times.iter_mut().zip(&WORKLOADS) {
            scene.configure_exposure(sampling, DIRECTIONS as u32);
            times[round] = time_seconds(|| match table {
                true => scene.cast_table(),
                false => grids.iter().for_each(|rays| assert!(scene.cast(rays.toward) > 0.0)),
            });
        }
    }
    let micros = |mut times: [f64; ROUNDS]| compute_median(&mut times) * 1e6 / DIRECTIONS as f64;
    let peer_times = peer_times.map(micros);
    let [embree, parry, obvhs] = peer_times;
    println!(
        "| {} | {} triangles | | {embree:.0} µs, {} | {parry:.0} µs | {obvhs:.0} µs | |",
        scene.name,
        soup.triangles.len(),
        peers[0].name
    );
    for (engine_times, (workload, _, _, targets)) in
        engine_times.map(micros).into_iter().zip(WORKLOADS)
    {
        let ratios =
            peer_times.map(|peer_times| format!("{:.2}×", peer_times / engine_times)).join(" | ");
        let target = class.and_then(|class| targets[class]).map_or(String::new(), |target| {
            format!("{target}× {}", if embree / engine_times >= target { "met" } else { "MISSED" })
        });
        println!("| | {workload} | {engine_times:.1} µs | {ratios} | {target} |");
    }
}

fn main() {
    println!("| Vessel | Work | Ullage, a direction | {} | Target |", PEERS.join(" | "));
    println!("|---|---|---|---|---|---|---|");
    let generated = [(100, None), (1000, Some(0)), (10_000, Some(1))]
        .into_iter()
        .flat_map(|(parts, class)| CastScene::generate_pair(parts).map(|scene| (scene, class)));
    let real = CastScene::load_models().into_iter().map(|scene| (scene, Some(2)));
    for (mut scene, class) in generated.chain(real).filter(|(scene, _)| is_selected(&scene.name)) {
        compare_peers(&mut scene, class);
    }
    if is_selected("scaling") {
        scaling::print_ratios();
    }
}
