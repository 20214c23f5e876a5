//! The error that adaptive sampling allows to a solid, and the areas that are known exactly.

use glam::DVec2;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use ullage_kernels::rays::{Kind, ProjectedSolid};

/// The standard error allowed to the whole vessel, as a share of its outline.
const TOTAL_ERROR: f32 = 0.0022;
/// In the view's units. An outline narrower than this is that of a sheet seen edge-on.
const MIN_WIDTH: f32 = 1e-8;

/// An outline's shares of its part's and its vessel's.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    pub(super) of_part: f32,
    pub(super) of_vessel: f32,
}

impl Shares {
    #[inline]
    pub(super) fn new(area: f32, part_area: f32, vessel_area: f32) -> Self {
        Self { of_part: (area / part_area).min(1.0), of_vessel: (area / vessel_area).min(1.0) }
    }

    pub(super) fn scale(self, factor: f32) -> Self {
        Self { of_part: self.of_part * factor, of_vessel: self.of_vessel * factor }
    }

    /// The square of the standard error that it may have, as a share of its own outline, where a
    /// whole part may have `part_error`. The errors of a part's solids partly cancel, so each is
    /// allowed more, by the root of its share.
    #[inline]
    pub(super) fn compute_max_variance(self, part_error: f32) -> f32 {
        (part_error * part_error / self.of_part).min(TOTAL_ERROR * TOTAL_ERROR / self.of_vessel)
    }
}

/// The area of a parallelogram around `solid` with these half `sides`; 0 if it is absent or edge-on.
#[inline]
pub(super) fn compute_window_area(
    solid: &ProjectedSolid,
    sides @ [[a, b], [c, d]]: [[f32; 2]; 2],
) -> f64 {
    let area = 4.0 * (f64::from(a) * f64::from(d) - f64::from(b) * f64::from(c)).abs();
    let is_edge_on =
        sides.as_flattened().iter().any(|x| area <= f64::from(2.0 * x.abs() * MIN_WIDTH));
    if is_edge_on || solid.get_kind() == Kind::Absent { 0.0 } else { area }
}

/// The area of the outline of a convex `solid`, whose parallelogram has these half `sides`.
#[inline]
pub(super) fn compute_outline_area(solid: &ProjectedSolid, sides: [[f32; 2]; 2]) -> f64 {
    let is_cone = solid.get_kind() == Kind::Cone;
    compute_window_area(solid, sides)
        * if is_cone { compute_cone_cover(solid) } else { solid.cover.into() }
}

/// How much of its parallelogram a cone's outline covers.
fn compute_cone_cover(solid: &ProjectedSolid) -> f64 {
    // The outline wraps the two ends: circles of radii 1 and `small`, flattened by `sin`.
    let [cos, sin, mean, taper] = solid.get_cone_terms().map(|term| f64::from(term).abs());
    let (small, window) = (mean - taper, 4.0 * (cos + sin));
    if cos <= taper * sin {
        return FRAC_PI_4 * sin / (cos + sin);
    }
    let wall = DVec2::new((cos * cos - taper * sin * taper * sin).sqrt(), taper * sin);
    let wrapped = FRAC_PI_2 + wall.to_angle();
    (sin * (wrapped + small * small * (PI - wrapped)) + 4.0 * mean * wall.x) / window
}
