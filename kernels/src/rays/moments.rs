//! Sums over the points that rays hit, from which centres, forces and torques follow.

use super::{Lanes, splat};
use crate::Isa;
use fearless_simd::{dispatch, f32x16, prelude::*};

/// The x, y and z of 16 vectors.
pub(super) type Vector<S> = [f32x16<S>; 3];

/// What a cast computes besides the area toward the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outputs {
    /// 1, or 2 to include the opposite source.
    pub side_count: usize,
    /// Whether to compute [`Moments::position`].
    pub positions: bool,
}

/// How a surface reflects. With unit normal n and source s, a ray pushes it by
/// −(`specular` × (n · s) + `diffuse`) n.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reflection {
    /// The factor of (n · s) n.
    pub specular: f32,
    /// The factor of n.
    pub diffuse: f32,
}

/// Weighted sums over the rays that reach a surface from one source, in the view.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    /// Of the points hit.
    pub position: [f64; 3],
    /// Of the forces from [`Reflection`].
    pub force: [f64; 3],
    /// Of their torques.
    pub torque: [f64; 3],
}

/// [`Moments`] for each lane.
pub(super) struct MomentLanes<S: Simd> {
    position: Vector<S>,
    force: Vector<S>,
    torque: Vector<S>,
}

impl<S: Simd> MomentLanes<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let zero = [splat(simd, 0.0); 3];
        Self { position: zero, force: zero, torque: zero }
    }

    /// Lanes whose `weight` is 0 may hold anything.
    #[inline(always)]
    pub(super) fn add_positions(&mut self, point: Vector<S>, weight: f32x16<S>) {
        add_weighted(&mut self.position, point, weight);
    }

    /// `normal` has any length and sign. Lanes whose `weight` is 0 may hold anything.
    #[inline(always)]
    pub(super) fn add_reflections(
        &mut self,
        [point, normal]: [Vector<S>; 2],
        (side, reflection): (usize, Reflection),
        weight: f32x16<S>,
    ) {
        let factors =
            [splat(weight.simd, reflection.specular), splat(weight.simd, reflection.diffuse)];
        let [force, torque] = reflect_rays(point, normal, side, factors);
        add_weighted(&mut self.force, force, weight);
        add_weighted(&mut self.torque, torque, weight);
    }

    #[inline(always)]
    pub(super) fn reduce_into(&self, moments: &mut Moments, has_reflections: bool) {
        for axis in 0..3 {
            moments.position[axis] += f64::from(self.position[axis].reduce_sum());
            if has_reflections {
                moments.force[axis] += f64::from(self.force[axis].reduce_sum());
                moments.torque[axis] += f64::from(self.torque[axis].reduce_sum());
            }
        }
    }
}

#[inline(always)]
fn add_weighted<S: Simd>(sum: &mut Vector<S>, values: Vector<S>, weight: f32x16<S>) {
    let (is_lit, zero) = (weight.simd_gt(0.0), splat(weight.simd, 0.0));
    for axis in 0..3 {
        sum[axis] += is_lit.select(values[axis] * weight, zero);
    }
}

/// The force of each ray from the source on `side`, and its torque.
#[inline(always)]
fn reflect_rays<S: Simd>(
    [x, y, z]: Vector<S>,
    normal: Vector<S>,
    side: usize,
    [specular, diffuse]: [f32x16<S>; 2],
) -> [Vector<S>; 2] {
    // Dividing by the sum of magnitudes first keeps the squares within range.
    let scale = (normal[0].abs() + normal[1].abs() + normal[2].abs()).max(1e-30).recip();
    let [a, b, c] = [normal[0] * scale, normal[1] * scale, normal[2] * scale];
    let inverse_length = (a * a + b * b + c * c).max(1e-30).sqrt().recip();
    let magnitude = (specular * c.abs() * inverse_length + diffuse) * inverse_length;
    let factor = magnitude.copysign(if side == 0 { -c } else { c });
    let [a, b, c] = [a * factor, b * factor, c * factor];
    [[a, b, c], [y * c - z * b, z * a - x * c, x * b - y * a]]
}

/// The force and torque of each of 16 rays from the source on `side`. `factors` are each one's
/// specular and diffuse [`Reflection`].
pub fn compute_reflections(
    isa: Isa,
    [point, normal]: [&[Lanes; 3]; 2],
    side: usize,
    factors: &[Lanes; 2],
) -> [[Lanes; 3]; 2] {
    dispatch!(isa.0, simd => {
        let factors = [factors[0].load(simd), factors[1].load(simd)];
        let [force, torque] = reflect_rays(load_vector(simd, point), load_vector(simd, normal), side, factors);
        [store_vector(force), store_vector(torque)]
    })
}

#[inline(always)]
pub(super) fn load_vector<S: Simd>(simd: S, [x, y, z]: &[Lanes; 3]) -> Vector<S> {
    [x.load(simd), y.load(simd), z.load(simd)]
}

#[inline(always)]
pub(super) fn store_vector<S: Simd>([x, y, z]: Vector<S>) -> [Lanes; 3] {
    [Lanes::from_vector(x), Lanes::from_vector(y), Lanes::from_vector(z)]
}

#[inline(always)]
pub(super) fn select_vector<S: Simd>(
    mask: fearless_simd::mask32x16<S>,
    if_true: Vector<S>,
    if_false: Vector<S>,
) -> Vector<S> {
    [
        mask.select(if_true[0], if_false[0]),
        mask.select(if_true[1], if_false[1]),
        mask.select(if_true[2], if_false[2]),
    ]
}
