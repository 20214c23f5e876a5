//! Forces and torques against the reference model's rays.

use crate::builder::{SAMPLINGS, VesselBuilder, draw_directions};
use glam::{DVec2, DVec3};
use ullage_engine::{Reflectance, SurfaceLoad};
use ullage_reference::rays::View;

const REFLECTANCE: Reflectance = Reflectance { specular: 0.5, diffuse: 0.3 };

/// The area, force and torque from a dense grid, with normals from neighbouring hits.
fn integrate_reference_load(builder: &mut VesselBuilder, toward: DVec3) -> (f64, DVec3, DVec3) {
    let model = builder.build_model();
    let (grid, view) = (model.fit_grid(toward, 300, 0.0), View::new(&model, toward));
    let (cell_area, mut sums) = (grid.step.element_product(), (0.0, DVec3::ZERO, DVec3::ZERO));
    for ray in grid.iter_rays() {
        let offsets = [DVec2::ZERO, DVec2::X, DVec2::Y];
        let hits = offsets.map(|offset| view.find_first_hit(ray + offset * 1e-7));
        let [Some((_, point)), Some((_, right)), Some((_, up))] = hits else { continue };
        let normal = (right - point).cross(up - point).normalize();
        let Reflectance { specular, diffuse } = REFLECTANCE;
        let reflected = 2.0 * specular * normal.dot(toward) + 2.0 / 3.0 * diffuse;
        let force = -cell_area * ((1.0 - specular) * toward + reflected * normal);
        sums = (sums.0 + cell_area, sums.1 + force, sums.2 + point.cross(force));
    }
    sums
}

#[test]
fn cast_loads_on_random_colliders_match_reference() {
    for seed in 0..48 {
        let collider_count = if seed < 36 { 1 } else { 12 };
        let mut builder = VesselBuilder::from_seed(seed, collider_count, DVec3::ONE);
        let parts = builder.world.parts(builder.vessel).unwrap().to_vec();
        parts.iter().for_each(|&part| builder.world.set_reflectance(part, REFLECTANCE).unwrap());
        let toward = draw_directions(seed)[2].normalize();
        let (area, force, torque) = integrate_reference_load(&mut builder, toward);
        for sampling in SAMPLINGS {
            let (vessel, mut loads) = (builder.vessel, vec![SurfaceLoad::default(); parts.len()]);
            let world = &mut builder.set_sampling(sampling).world;
            let actual = world.cast_loads(vessel, toward.into(), &mut loads).unwrap();
            let errors =
                [force.distance(actual.force.into()), torque.distance(actual.torque.into()) / 3.0];
            assert!(
                errors.iter().all(|error| error / area < 0.02),
                "seed {seed}, {sampling:?}: {errors:?} of {area}"
            );
        }
    }
}
