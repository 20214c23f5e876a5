//! Rays against a box, a cylinder, a sphere, a capsule or a cone. Each is exact, with no facets.

use super::moments::{Vector, select_vector};
use super::sinks::{Hits, Test};
use super::{Kind, ProjectedSolid, splat};
use fearless_simd::{f32x16, prelude::*};

/// Code that is compiled once for each shape's test.
pub(super) trait TestVisitor<S: Simd> {
    fn visit(self, test: impl Test<S>);
}

/// Passes `visitor` the test of rays, whose x and y are from `anchor`, against a convex `solid`.
#[inline(always)]
pub(super) fn visit_test<S: Simd>(
    solid: &ProjectedSolid,
    anchor: [f32; 2],
    visitor: impl TestVisitor<S>,
) {
    let [first, second, third, ..] = solid.terms;
    match solid.get_kind() {
        Kind::Box => visitor.visit(build_test(solid, anchor, Slabs([first, second, third]))),
        Kind::Cylinder => visitor.visit(build_test(solid, anchor, Cylinder([first, second]))),
        Kind::Sphere => visitor.visit(build_test(solid, anchor, Sphere(first))),
        Kind::Capsule => visitor.visit(build_test(solid, anchor, Capsule(solid.terms))),
        Kind::Cone => visitor.visit(build_test(solid, anchor, Cone::new(solid))),
        Kind::Mesh | Kind::Absent => {}
    }
}

trait Convex {
    /// From the solid's three functions of the rays. Depths are from its centre. For each side, it
    /// also gives the derivatives of the depth by those functions, and their common denominator.
    fn intersect<S: Simd>(&self, values: Vector<S>) -> (Hits<S>, [f32x16<S>; 2]);
}

#[inline(always)]
fn build_test<S: Simd>(
    solid: &ProjectedSolid,
    anchor: [f32; 2],
    shape: impl Convex,
) -> impl Test<S> {
    let [a, b, c] = solid.slopes;
    let centre = [solid.centre[0] - anchor[0], solid.centre[1] - anchor[1], solid.centre[2]];
    #[inline(always)]
    move |x: f32x16<S>, y: f32x16<S>| {
        let (x, y) = (x - centre[0], y - centre[1]);
        let (mut hits, denominators) =
            shape.intersect([x * a[0] + y * a[1], x * b[0] + y * b[1], x * c[0] + y * c[1]]);
        for (normal, denominator) in hits.normals.iter_mut().zip(denominators) {
            let [p, q, r] = *normal;
            *normal =
                [p * a[0] + q * b[0] + r * c[0], p * a[1] + q * b[1] + r * c[1], -denominator];
        }
        Hits { near: hits.near + centre[2], far: hits.far + centre[2], ..hits }
    }
}

struct Slabs([f32; 3]);

impl Convex for Slabs {
    #[inline(always)]
    fn intersect<S: Simd>(&self, [x, y, z]: Vector<S>) -> (Hits<S>, [f32x16<S>; 2]) {
        let (half, zero, one) = (self.0, splat(x.simd, 0.0), splat(x.simd, 1.0));
        let faces =
            [[x + half[0], y + half[1], z + half[2]], [x - half[0], y - half[1], z - half[2]]];
        let near = faces[0][0].min(faces[0][1]).min(faces[0][2]);
        let far = faces[1][0].max(faces[1][1]).max(faces[1][2]);
        let mut normals = [[zero; 3]; 2];
        for (side, depth) in [near, far].into_iter().enumerate() {
            let others =
                select_vector(depth.simd_eq(faces[side][1]), [zero, one, zero], [zero, zero, one]);
            normals[side] = select_vector(depth.simd_eq(faces[side][0]), [one, zero, zero], others);
        }
        (Hits { mask: near.simd_ge(far), near, far, normals }, [one; 2])
    }
}

struct Cylinder([f32; 2]);

impl Convex for Cylinder {
    #[inline(always)]
    fn intersect<S: Simd>(&self, [tube, slab, side]: Vector<S>) -> (Hits<S>, [f32x16<S>; 2]) {
        let (zero, one) = (splat(side.simd, 0.0), splat(side.simd, 1.0));
        let inside = one - side * side;
        let root = inside.abs().sqrt();
        let (chord, slope) = (root * self.0[0], side * self.0[0]);
        let near = (tube + chord).min(slab + self.0[1]);
        let far = (tube - chord).max(slab - self.0[1]);
        let is_wall = [near.simd_eq(tube + chord), far.simd_eq(tube - chord)];
        let normals = [
            select_vector(is_wall[0], [root, zero, -slope], [zero, root, zero]),
            select_vector(is_wall[1], [root, zero, slope], [zero, root, zero]),
        ];
        (Hits { mask: inside.simd_ge(0.0) & near.simd_ge(far), near, far, normals }, [root; 2])
    }
}

struct Sphere(f32);

impl Convex for Sphere {
    #[inline(always)]
    fn intersect<S: Simd>(&self, [middle, lift, side]: Vector<S>) -> (Hits<S>, [f32x16<S>; 2]) {
        let inside = splat(side.simd, 1.0) - (side * side + lift * lift);
        let root = inside.abs().sqrt();
        let (chord, lift, side) = (root * self.0, lift * self.0, side * self.0);
        let normals = [[root, -lift, -side], [root, lift, side]];
        let (near, far) = (middle + chord, middle - chord);
        (Hits { mask: inside.simd_ge(0.0), near, far, normals }, [root; 2])
    }
}

/// A ray first hits a capsule where it hits the sphere on its axis that is nearest the source.
struct Capsule([f32; 5]);

impl Convex for Capsule {
    #[inline(always)]
    fn intersect<S: Simd>(&self, [middle, lift, side]: Vector<S>) -> (Hits<S>, [f32x16<S>; 2]) {
        let [depth, cos, sin, half_length, _] = self.0;
        let width_squared = splat(side.simd, 1.0) - side * side;
        let (shift, inverse_cos) = (width_squared.abs().sqrt() * sin, cos.max(1e-20).recip());
        let front = ((lift + shift) * inverse_cos).max(-half_length).min(half_length);
        let back = ((lift - shift) * inverse_cos).max(-half_length).min(half_length);
        let (front, [front_root, _]) =
            Sphere(depth).intersect([middle + front * (sin * depth), lift - front * cos, side]);
        let (back, [_, back_root]) =
            Sphere(depth).intersect([middle + back * (sin * depth), lift - back * cos, side]);
        let excess = (lift.abs() - half_length * cos).max(0.0);
        let (mask, normals) =
            ((excess * excess).simd_le(width_squared), [front.normals[0], back.normals[1]]);
        (Hits { mask, near: front.near, far: back.far, normals }, [front_root, back_root])
    }
}

/// In the unit shape, a ray is inside the endless double cone where a·t² + 2b·t + c ≥ 0, with t from
/// the ray's closest point to the centre. Pairs hold a constant and a factor of the ray's lift.
struct Cone {
    depth: f32,
    sin: f32,
    a: f32,
    inverse_a: f32,
    b: [f32; 2],
    /// The cone's radius at t = 0.
    radius: [f32; 2],
    /// The root of b² − a·c, for a ray with no side.
    width: [f32; 2],
    /// The middle of the slab between the ends, by lift, and half its depth.
    slab: [f32; 2],
    /// A ray steeper than the cone's wall stays inside it on one side for ever.
    open: [f32; 2],
}

impl Cone {
    #[inline(always)]
    fn new(solid: &ProjectedSolid) -> Self {
        let [cos, sin, mean, taper] = solid.get_cone_terms();
        let widening = taper * sin;
        let a = widening * widening - cos * cos;
        let a = if a.abs() > 1e-20 { a } else { -1e-20 };
        let steepness = sin.abs().max(1e-20).copysign(sin).recip();
        Self {
            depth: solid.terms[0],
            sin,
            a,
            inverse_a: a.recip(),
            b: [widening * mean, sin * cos * (taper * taper + 1.0)],
            radius: [mean, taper * cos],
            width: [mean * cos, taper],
            slab: [-cos * steepness, steepness.abs()],
            open: [
                if (a > 0.0) & (widening > 0.0) { f32::MAX } else { f32::MIN },
                if (a > 0.0) & (widening < 0.0) { f32::MIN } else { f32::MAX },
            ],
        }
    }
}

impl Convex for Cone {
    #[inline(always)]
    fn intersect<S: Simd>(&self, [middle, lift, side]: Vector<S>) -> (Hits<S>, [f32x16<S>; 2]) {
        let (side_squared, ahead) = (side * side, lift * self.sin);
        let radius = lift * self.radius[1] + self.radius[0];
        let width = lift * self.width[1] + self.width[0];
        let b = lift * self.b[1] + self.b[0];
        let c = radius * radius - ahead * ahead - side_squared;
        let inside = width * width + side_squared * self.a;
        // This form of the roots does not cancel when the rays run along the wall.
        let q = -(b + (inside.abs().sqrt() + 1e-25).copysign(b));
        let (first, second) = (q * self.inverse_a, c / q);
        let rising = q.simd_lt(0.0);
        let slab = lift * self.slab[0];
        let near = rising.select(first, second).max(self.open[0]).min(slab + self.slab[1]);
        let far = rising.select(second, first).min(self.open[1]).max(slab - self.slab[1]);
        let (zero, one) = (splat(side.simd, 0.0), splat(side.simd, 1.0));
        let (mut normals, mut denominators) = ([[zero; 3]; 2], [one; 2]);
        let ends = [(near, slab + self.slab[1]), (far, slab - self.slab[1])];
        for (index, (t, cap)) in ends.into_iter().enumerate() {
            let (is_cap, by_depth) = (t.simd_eq(cap), t * self.a + b);
            let by_lift = t * self.b[1] + radius * self.radius[1] - ahead * self.sin;
            let wall = [by_depth, -by_lift * self.depth, side * self.depth];
            normals[index] =
                select_vector(is_cap, [one, one * (self.depth * self.slab[0]), zero], wall);
            denominators[index] = is_cap.select(one, by_depth);
        }
        let mask = inside.simd_ge(0.0) & near.simd_ge(far);
        let (near, far) = (near * self.depth + middle, far * self.depth + middle);
        (Hits { mask, near, far, normals }, denominators)
    }
}
