//! Which of two convex pieces is nearer the source, from a plane that separates them.
//!
//! 16 candidate normals are tested at once: each piece's axes, the radii from each one's y axis
//! toward the other, mixtures of those, and the common perpendicular of the two y axes.

use crate::rays::moments::Vector;
use crate::rays::{LANES, Lanes, TIE};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};

/// A convex bound on a unit shape: its intersection with the cube has a support function that is
/// cheap and tight for boxes, round solids and prisms.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Hull {
    /// Of a cylinder about y, or of a ball.
    pub radius: f32,
    /// 1 for a ball, and 0 for a cylinder.
    pub sphericity: f32,
    /// How far that is swept along ±y.
    pub half_length: f32,
}

/// A hull in the view.
#[derive(Clone, Copy)]
pub(super) struct ProjectedHull {
    pub(super) centre: [f32; 3],
    /// Its axes times its half sizes.
    pub(super) arms: [[f32; 3]; 3],
    pub(super) hull: Hull,
}

/// Each candidate's factors of the first piece's arms, of the second's, of the offset between their
/// centres, of that offset's components along the first's and the second's y axis, and of the cross
/// product of those axes.
const FACTORS: [Lanes; 10] = {
    let mut factors = [Lanes([0.0; LANES]); 10];
    let mut lane = 0;
    while lane < LANES {
        if lane < 6 {
            factors[lane].0[lane] = 1.0;
        } else if lane == 9 {
            factors[9].0[lane] = 1.0;
        } else {
            factors[6].0[lane] = 1.0;
            factors[7 + lane % 2].0[lane] = [-1.0, 0.0, -0.75, -0.4, -1.25][(lane - 6) / 2];
        }
        lane += 1;
    }
    factors
};

#[inline(always)]
fn dot<S: Simd>(vectors: &Vector<S>, other: [f32; 3]) -> f32x16<S> {
    vectors[0] * other[0] + vectors[1] * other[1] + vectors[2] * other[2]
}

impl ProjectedHull {
    /// How far it extends from its centre along each of `normals`, times that one's length.
    #[inline(always)]
    fn compute_support<S: Simd>(&self, normals: &Vector<S>) -> f32x16<S> {
        let (x, z) = (dot(normals, self.arms[0]), dot(normals, self.arms[2]));
        let y = dot(normals, self.arms[1]).abs();
        let round_y = y * self.hull.sphericity;
        let round = (x * x + z * z + round_y * round_y).sqrt() * self.hull.radius;
        round.min(x.abs() + z.abs() + round_y) + y * self.hull.half_length
    }

    /// The component of `offset` along its y axis, in multiples of that arm.
    #[inline(always)]
    fn project_on_axis(&self, offset: [f32; 3]) -> f32 {
        let [x, y, z] = self.arms[1];
        (x * offset[0] + y * offset[1] + z * offset[2]) / (x * x + y * y + z * z)
    }
}

/// Whether a plane puts `other` wholly toward the source from `subject`, and whether one puts it
/// wholly away. They may touch across the `contact_normals`, a bit for each candidate, of which the
/// first six are the axes of `subject` and then of `other`. Otherwise the gap must exceed a tie.
#[inline(always)]
pub(super) fn find_separation<S: Simd>(
    simd: S,
    [subject, other]: [&ProjectedHull; 2],
    contact_normals: u64,
) -> [bool; 2] {
    let offset = [0, 1, 2].map(|axis| other.centre[axis] - subject.centre[axis]);
    let factor = |index: usize| &FACTORS[index];
    let subject_axial =
        factor(1).load(simd) + factor(7).load(simd) * subject.project_on_axis(offset);
    let other_axial = factor(4).load(simd) + factor(8).load(simd) * other.project_on_axis(offset);
    let ([a, b, c], [d, e, f]) = (subject.arms[1], other.arms[1]);
    let perpendicular = [b * f - c * e, c * d - a * f, a * e - b * d];
    let mut normals = [subject_axial; 3];
    for (axis, normal) in normals.iter_mut().enumerate() {
        *normal = (factor(0).load(simd) * subject.arms[0][axis]
            + factor(2).load(simd) * subject.arms[2][axis])
            + (factor(3).load(simd) * other.arms[0][axis]
                + factor(5).load(simd) * other.arms[2][axis])
            + (factor(6).load(simd) * offset[axis] + factor(9).load(simd) * perpendicular[axis])
            + (subject_axial * subject.arms[1][axis] + other_axial * other.arms[1][axis]);
    }
    // Unit length keeps the squares of the smallest pieces' supports from underflowing.
    let length = normals[0].abs() + normals[1].abs() + normals[2].abs();
    let scale = length.max(1e-12).recip();
    let normals = [normals[0] * scale, normals[1] * scale, normals[2] * scale];
    let distance = dot(&normals, offset);
    let gap = distance.abs() - subject.compute_support(&normals) - other.compute_support(&normals);
    let is_separating = length.simd_gt(1e-12).to_bitmask()
        & (gap.simd_gt(2.0 * TIE).to_bitmask()
            | gap.simd_gt(-0.25 * TIE).to_bitmask() & contact_normals);
    let is_nearer = (distance * normals[2]).simd_gt(0.0).to_bitmask();
    [is_separating & is_nearer != 0, is_separating & !is_nearer != 0]
}
