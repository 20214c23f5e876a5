//! The accuracy of exposure: each part beside a dense brute-force cast, and blended look-ups beside
//! direct casts. It fails if adaptive sampling is outside the rules' figures.
//!
//! An argument picks the vessels whose names contain it.

use ullage_benches::cast_scene::{CastScene, generate_directions, is_selected};
use ullage_engine::{Budget, Sampling};
use ullage_reference::rays::{AreaErrors, Measurement, View};

/// The reference's rays for each part, and its further rays for the whole vessel.
const DENSITY: (usize, usize) = (2000, 500_000);
const AXES: [[f64; 3]; 3] = [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]];

#[derive(Default)]
struct AccuracyReport {
    adaptive: AreaErrors,
    grid: AreaErrors,
    blended: AreaErrors,
}

fn measure_errors(scene: &mut CastScene, directions: &[[f64; 3]]) -> AccuracyReport {
    let (model, mut report) = (scene.build_model(), AccuracyReport::default());
    let areas = |scene: &mut CastScene, sampling, toward| {
        scene.configure_exposure(sampling, 2000);
        scene.cast(toward);
        scene.parts.iter().map(|part| part.area).collect::<Vec<_>>()
    };
    for &toward in directions {
        let reference = View::new(&model, toward.into()).measure_parts(DENSITY.0, DENSITY.1);
        report.grid.add_cast(&areas(scene, Sampling::GRID, toward), &reference);
        let mut estimates = areas(scene, Sampling::Adaptive, toward);
        report.adaptive.add_cast(&estimates, &reference);
        let direct = estimates
            .iter()
            .zip(reference)
            .map(|(&area, reference)| Measurement { area, ..reference });
        let direct: Vec<_> = direct.collect();
        // The first look-up is a direct cast, and makes the budget cast the entries around it.
        scene.world.estimate_areas(scene.vessel, toward, &mut estimates).unwrap();
        scene.world.cast_table(scene.vessel, Budget::Directions(64)).unwrap();
        scene.world.estimate_areas(scene.vessel, toward, &mut estimates).unwrap();
        report.blended.add_cast(&estimates, &direct);
    }
    report
}

fn format_errors(errors: &AreaErrors) -> String {
    let [percentile_95, worst, total] =
        [errors.get_quantile(0.95), errors.get_quantile(1.0), errors.total]
            .map(|error| 100.0 * error);
    format!("{percentile_95:.1} / {worst:.1} / {total:.2}")
}

fn main() {
    println!(
        "Errors in %: 95% of parts / the worst part, of each one's outline / the worst total\n"
    );
    println!(
        "| Vessel | Directions | Adaptive | Grid, 100 × 100 | Blended, against direct | Slivers left out |"
    );
    println!("|---|---|---|---|---|---|");
    let mut failures = Vec::new();
    let generated = [100, 1000, 10_000].into_iter().flat_map(CastScene::generate_pair);
    for mut scene in
        generated.chain(CastScene::load_models()).filter(|scene| is_selected(&scene.name))
    {
        let count = if scene.parts.len() > 1000 { 1 } else { 3 };
        let random: Vec<_> = generate_directions().take(count).collect();
        for (kind, directions) in [("random", &random[..]), ("on axes", &AXES[..count])] {
            let report = measure_errors(&mut scene, directions);
            let cells =
                [&report.adaptive, &report.grid, &report.blended].map(format_errors).join(" | ");
            println!("| {} | {count} {kind} | {cells} | {} |", scene.name, report.adaptive.slivers);
            if !report.adaptive.is_within_tolerance() {
                failures.push(format!("{}, {kind}", scene.name));
            }
        }
    }
    assert!(failures.is_empty(), "outside the rules: {failures:?}");
}
