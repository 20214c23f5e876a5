//! Areas averaged over a cone of directions, such as a planet's disc.

use super::cache::Freshness;
use super::{Lookup, normalize_direction};
use crate::error::{Result, check_length, check_number};
use crate::raycast::CastRequest;
use crate::storage::Table;
use glam::{DVec2, DVec3};
use std::f64::consts::PI;

/// Samples over the whole sphere. A cone gets them in proportion to its width, which keeps a plate
/// at any tilt within 0.5% of its face.
const SPHERE_SAMPLE_COUNT: f64 = 192.0;
/// Radians between consecutive samples about the cone's axis.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// Directions within an angle of an axis.
#[derive(Clone, Copy)]
pub(crate) struct Cone {
    axis: DVec3,
    /// The sine of half of the angle from the axis to the rim.
    half_sine: f64,
}

impl Cone {
    /// `angle` is in radians, from the axis to the rim.
    pub(crate) fn new(toward: [f64; 3], angle: f64) -> Result<Self> {
        check_number("a cone's angle", angle, (0.0..=PI).contains(&angle), "from 0 to π radians")?;
        Ok(Self { axis: normalize_direction(toward)?, half_sine: DVec2::from_angle(angle / 2.0).y })
    }

    /// Unit vectors of equal solid angle on a Fibonacci spiral. They come in pairs that mirror each
    /// other about the axis, so that a narrow cone is not biased to one side.
    fn iter_samples(self) -> impl ExactSizeIterator<Item = DVec3> {
        let pair_count = (SPHERE_SAMPLE_COUNT / 2.0 * self.half_sine).ceil().max(1.0) as u32;
        let (right, up) = self.axis.any_orthonormal_pair();
        (0..2 * pair_count).map(move |index| {
            let step = f64::from(index / 2);
            let height =
                2.0 * self.half_sine * self.half_sine * (step + 0.5) / f64::from(pair_count);
            let angle = GOLDEN_ANGLE / 2.0 * step + PI * f64::from(index % 2);
            let offset = DVec2::from_angle(angle) * (height * (2.0 - height)).sqrt();
            self.axis * (1.0 - height) + right * offset.x + up * offset.y
        })
    }
}

impl Lookup<'_> {
    pub(crate) fn cast_view_areas(&mut self, cone: Cone, areas: &mut [f64]) -> Result<()> {
        check_length(self.parts.len(), areas.len())?;
        areas.fill(0.0);
        let weight = (cone.iter_samples().len() as f64).recip();
        for toward in cone.iter_samples() {
            self.cast_once(|caster, scratch| {
                caster.cast(toward, CastRequest::default(), scratch, |part, result| {
                    areas[part] += result.get_area(0) * weight;
                });
            });
        }
        Ok(())
    }

    /// The vessel has a table, and `areas` has one for each part.
    pub(crate) fn estimate_view_areas(&mut self, cone: Cone, areas: &mut [f64]) -> Freshness {
        areas.fill(0.0);
        let (weight, mut oldest) =
            ((cone.iter_samples().len() as f64).recip(), Freshness::default());
        for toward in cone.iter_samples() {
            let mut neighbours = self.exposure.table.grid.find_neighbours(toward);
            let freshness = self.cast_nearest_pair(&mut neighbours);
            oldest.out_of_date |= freshness.out_of_date;
            oldest.age = oldest.age.max(freshness.age);
            self.interpolate_areas(&neighbours, areas, |area, estimate| *area += estimate * weight);
        }
        oldest
    }
}
