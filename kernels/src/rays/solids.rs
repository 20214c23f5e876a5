//! Solids in batches of 16, and what they become in a view.
//!
//! Each solid is a unit shape, stretched along three perpendicular axes.

use super::{Bounds, LANES, Lanes};
use crate::Isa;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*};

/// A unit shape, from −1 to 1 along each axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Nothing: a spare lane, or a solid that is switched off.
    Absent,
    /// A cube.
    Box,
    /// A cylinder along y.
    Cylinder,
    /// A ball.
    Sphere,
    /// A cone along y.
    Cone,
    /// Triangles within the cube.
    Mesh,
    /// A ball that is swept along y, beyond the cube.
    Capsule,
}

/// One solid, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Solid {
    /// Its unit shape.
    pub kind: Kind,
    /// Where the unit shape's origin is.
    pub centre: [f64; 3],
    /// Perpendicular unit vectors.
    pub axes: [[f32; 3]; 3],
    /// How far it is stretched along each.
    pub half: [f64; 3],
    /// A cone's radii at −y and +y, of which the greater is 1. For a ball or a capsule both are
    /// how far it is swept along ±y, in radii, and for other kinds 1.
    pub radii: [f32; 2],
    /// About how much of its box's outline it covers. 0 marks one that only occludes.
    pub fill: f32,
}

/// 16 solids. All zeros is 16 absent ones.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Solids {
    pub(super) centre: [[f64; LANES]; 3],
    pub(super) half: [[f64; LANES]; 3],
    /// The radius of a ball around it, or 0 if it does not affect the frame.
    radius: [f64; LANES],
    pub(super) axes: [[Lanes; 3]; 3],
    pub(super) radii: [Lanes; 2],
    pub(super) fill: Lanes,
    pub(super) kind: Lanes,
}

impl Solids {
    /// Replaces one of them.
    pub fn set(&mut self, lane: usize, solid: &Solid) {
        for axis in 0..3 {
            self.centre[axis][lane] = solid.centre[axis];
            self.half[axis][lane] = solid.half[axis];
            for component in 0..3 {
                self.axes[axis][component].0[lane] = solid.axes[axis][component];
            }
        }
        let fill = if solid.kind == Kind::Absent { 0.0 } else { solid.fill };
        let [x, y, z] = solid.half;
        let y = if solid.kind == Kind::Capsule { y * (1.0 + f64::from(solid.radii[0])) } else { y };
        self.radius[lane] = if fill > 0.0 { (x * x + y * y + z * z).sqrt() } else { 0.0 };
        self.radii[0].0[lane] = solid.radii[0];
        self.radii[1].0[lane] = solid.radii[1];
        self.fill.0[lane] = fill;
        self.kind.0[lane] = f32::from(solid.kind as u8);
    }
}

/// The origin and the unit of length of a cast, which keep `f32` precise wherever the solids are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// The middle of the solids, leaving out those that only occludes.
    pub centre: [f64; 3],
    /// Metres: the longest side of a box around them.
    pub size: f64,
    /// Metres: the sides of that box.
    pub sides: [f64; 3],
}

impl Frame {
    /// `None` if there is nothing to measure.
    pub fn from_solids(isa: Isa, solids: &[Solids]) -> Option<Self> {
        dispatch!(isa.0, _ => Self::compute_bounds(solids))
    }

    #[inline(always)]
    fn compute_bounds(solids: &[Solids]) -> Option<Self> {
        let (mut centre, mut sides, mut size) = ([0.0; 3], [0.0; 3], 0.0_f64);
        let mut low = [[f64::MAX; LANES]; 3];
        let mut high = [[f64::MIN; LANES]; 3];
        let mut widest = [0.0; LANES];
        for batch in solids {
            let mut radius = batch.radius;
            for lane in 0..LANES {
                widest[lane] =
                    if radius[lane] > widest[lane] { radius[lane] } else { widest[lane] };
                radius[lane] = if radius[lane] > 0.0 { radius[lane] } else { f64::NEG_INFINITY };
            }
            for axis in 0..3 {
                for (lane, radius) in radius.iter().enumerate() {
                    let middle = batch.centre[axis][lane];
                    let (min, max) = (&mut low[axis][lane], &mut high[axis][lane]);
                    *min = if middle - radius < *min { middle - radius } else { *min };
                    *max = if middle + radius > *max { middle + radius } else { *max };
                }
            }
        }
        for axis in 0..3 {
            let min = low[axis].into_iter().fold(f64::MAX, f64::min);
            let max = high[axis].into_iter().fold(f64::MIN, f64::max);
            centre[axis] = (min + max) / 2.0;
            sides[axis] = max - min;
            size = size.max(max - min);
        }
        // Far enough from the origin, adding the reach to a centre changes nothing.
        size = size.max(2.0 * widest.into_iter().fold(0.0, f64::max));
        (size > 0.0).then_some(Self { centre, size, sides })
    }
}

/// A matrix M such that, for a unit vector s, s · M s is a rough lower bound on the sum of the areas
/// of the outlines of `solids` toward s, in the unit of `frame`.
pub fn compute_area_tensor(isa: Isa, solids: &[Solids], frame: Frame) -> [[f32; 3]; 3] {
    dispatch!(isa.0, simd => {
        let (mut sums, scale) = ([[super::splat(simd, 0.0); 3]; 3], (2.0 / frame.size).powi(2));
        for batch in solids {
            for (axis, normal) in batch.axes.iter().enumerate() {
                let (first, second) = (&batch.half[(axis + 1) % 3], &batch.half[(axis + 2) % 3]);
                let face = Lanes(std::array::from_fn(|lane| (first[lane] * second[lane] * scale) as f32));
                let area = face.load(simd).min(1.0) * batch.fill.load(simd);
                for (row, column) in (0..9).map(|index| (index / 3, index % 3)) {
                    sums[row][column] += area * normal[row].load(simd) * normal[column].load(simd);
                }
            }
        }
        let mut tensor = [[0.0; 3]; 3];
        for (entry, sum) in tensor.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            *entry = sum.reduce_sum();
        }
        tensor
    })
}

/// How solids are seen.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The origin and the unit.
    pub frame: Frame,
    /// The view's x, y and z as unit vectors; z points to the source.
    pub axes: [[f64; 3]; 3],
    /// Whether convex solids grow slightly, so that no ray slips between two that touch.
    pub sealed: bool,
}

/// Where 16 solids lie in a view.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Outlines {
    /// Tight, except that a mesh has those of its box.
    pub bounds: Bounds,
    /// The middle of a parallelogram around each outline.
    pub(super) centre: [Lanes; 2],
    /// Half of each of the parallelogram's two sides.
    pub(super) sides: [[Lanes; 2]; 2],
    /// Which solid each is.
    pub(super) solid: [u32; LANES],
}

impl Outlines {
    /// Outlines that no ray hits.
    pub const EMPTY: Self = Self {
        bounds: Bounds::EMPTY,
        centre: [Lanes([0.0; LANES]); 2],
        sides: [[Lanes([0.0; LANES]); 2]; 2],
        solid: [0; LANES],
    };

    /// Replaces one outline with one of `other`'s.
    #[inline]
    pub fn copy_lane(&mut self, lane: usize, other: &Self, from: usize) {
        type Rows = [[u32; LANES]; size_of::<Outlines>() / size_of::<Lanes>()];
        let rows: &mut Rows = bytemuck::cast_mut(self);
        for (row, source) in rows.iter_mut().zip(bytemuck::cast_ref::<_, Rows>(other)) {
            row[lane] = source[from];
        }
    }

    /// Half of each side of a parallelogram around one outline, about the solid's centre.
    #[inline]
    pub fn get_sides(&self, lane: usize) -> [[f32; 2]; 2] {
        self.sides.each_ref().map(|[x, y]| [x.0[lane], y.0[lane]])
    }
}

/// One solid as rays see it.
///
/// | Kind | `slopes` give, from a ray's x and y | `terms` |
/// |---|---|---|
/// | Box | the middle depth of each slab | each slab's half depth |
/// | Cylinder | the middle depths of the tube and the slab; side | their half depths; the rays' sine and cosine |
/// | Sphere | the middle depth; lift; side | half the depth |
/// | Cone | the same | the same; the rays' cosine and sine; mean radius; taper |
/// | Capsule | the same | the same; the rays' cosine and sine; half length |
/// | Mesh | (its axes' x and y) | (its axes' z) |
///
/// *Side* is the unit shape's direction across both the rays and its axis, and *lift* the one across
/// both the rays and *side*.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct ProjectedSolid {
    /// In the view.
    pub centre: [f32; 3],
    pub(super) slopes: [[f32; 2]; 3],
    pub(super) terms: [f32; 5],
    /// How much of its parallelogram the outline covers. It is rough for a mesh, and a cone has
    /// its cylinder's.
    pub cover: f32,
    kind: u32,
}

impl ProjectedSolid {
    /// Its unit shape.
    #[inline(always)]
    pub fn get_kind(&self) -> Kind {
        match self.kind {
            1 => Kind::Box,
            2 => Kind::Cylinder,
            3 => Kind::Sphere,
            4 => Kind::Cone,
            5 => Kind::Mesh,
            6 => Kind::Capsule,
            _ => Kind::Absent,
        }
    }

    /// For a cone: the cosine and sine of the rays' angle to its ends, its mean radius, and half
    /// the change in radius from −y to +y.
    #[inline(always)]
    pub fn get_cone_terms(&self) -> [f32; 4] {
        let [_, terms @ ..] = self.terms;
        terms
    }

    /// For a mesh: the view's x, y and z of a point of the unit cube are its products with these.
    #[inline(always)]
    pub fn get_rows(&self) -> [[f32; 3]; 3] {
        let ([first, second, third], [a, b, c, ..]) = (self.slopes, self.terms);
        [[first[0], second[0], third[0]], [first[1], second[1], third[1]], [a, b, c]]
    }

    /// For the box around a mesh's `shell`, which is one of `boxes`: the mesh.
    #[inline(always)]
    pub(super) fn to_enclosing_mesh(mut self, boxes: &Bounds, shell: usize) -> Self {
        let [middle, half] = boxes.get_centre_and_half(shell);
        for axis in 0..3 {
            let [x, y] = &mut self.slopes[axis];
            let scale = half[axis].recip();
            for (component, centre) in
                [x, y, &mut self.terms[axis]].into_iter().zip(&mut self.centre)
            {
                *component *= scale;
                *centre -= *component * middle[axis];
            }
        }
        self
    }

    /// For a mesh: the rays' direction in the unit cube. An area there, times the product of its
    /// normal with this, is its area in the view.
    #[inline(always)]
    pub(super) fn compute_ray_direction(&self) -> [f32; 3] {
        let [[a, b, c], [d, e, f], _] = self.get_rows();
        [b * f - c * e, c * d - a * f, a * e - b * d]
    }
}

/// What a projection finds of all the solids together, leaving out those that only occludes.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// The greatest −x, −y, x and y of all the bounds.
    pub extent: [f32; 4],
    /// The same without the meshes, and so exact.
    pub convex_extent: [f32; 4],
    /// Roughly, the sum of the outlines' areas.
    pub area: f32,
}
