//! Blocks of rays against a mesh that is a few convex shells.
//!
//! A shell is the surface of a convex polyhedron, less any faces that are openings. The polyhedron is
//! where some slabs overlap, so a ray is tested as against a box with more sides: with no branch, and
//! with nothing to project but the slabs' normals.

use super::mesh::{Mesh, MeshJob, Shell, Slabs};
use super::moments::{Vector, select_vector};
use super::projected_mesh::{ProjectedMesh, dot};
use super::projection::compute_box_outline;
use super::sinks::{Hits, Sink, Test};
use super::sizes::{Depths, MAX_SLABS};
use super::{Bits, LANES, Lanes, ProjectedSolid, Tile, splat};
use crate::Isa;
use fearless_simd::{dispatch, f32x16, prelude::*};
use std::ops::Range;

/// Moving a wall outward changes its depth, so only walls too steep to tie are moved. The
/// others are widened by letting a ray leave a little before it enters.
const STEEP: f32 = 10.0;

/// A parallelogram around each shell of a mesh instance.
pub struct ShellWindows {
    /// The x and y of each one's middle, from the mesh's centre.
    pub middles: [Lanes; 2],
    /// The x and y of half of each of its sides.
    pub sides: [[Lanes; 2]; 2],
    /// Its area.
    pub areas: Lanes,
}

impl Mesh {
    /// Where its shells lie in a view.
    pub fn compute_shell_windows(
        &self,
        isa: Isa,
        projected_solid: &ProjectedSolid,
    ) -> ShellWindows {
        dispatch!(isa.0, simd => self.compute_windows(simd, projected_solid))
    }

    #[inline(always)]
    fn compute_windows<S: Simd>(&self, simd: S, projected_solid: &ProjectedSolid) -> ShellWindows {
        let (rows, along, zero) =
            (projected_solid.get_rows(), projected_solid.compute_ray_direction(), splat(simd, 0.0));
        let (mut half, mut middles, mut arms) = ([zero; 3], [zero; 2], [[zero; 3]; 3]);
        for axis in 0..3 {
            let low = self.shell_boxes.low[axis].load(simd);
            let high = self.shell_boxes.high[axis].load(simd);
            half[axis] = (high - low) * 0.5;
            for part in 0..2 {
                middles[part] += (low + half[axis]) * rows[part][axis];
                arms[axis][part] = half[axis] * rows[part][axis];
            }
        }
        let faces = [
            half[1] * half[2] * along[0].abs(),
            half[2] * half[0] * along[1].abs(),
            half[0] * half[1] * along[2].abs(),
        ];
        let ([[a, b], [c, d]], _) = compute_box_outline(&arms, faces);
        ShellWindows {
            middles: [Lanes::from_vector(middles[0]), Lanes::from_vector(middles[1])],
            sides: [
                [Lanes::from_vector(a), Lanes::from_vector(b)],
                [Lanes::from_vector(c), Lanes::from_vector(d)],
            ],
            areas: Lanes::from_vector((a * d - b * c).abs() * 4.0),
        }
    }

    /// The area of a shell's outline in a view, unless a ray might pass through it.
    pub fn compute_shell_area(&self, shell: usize, solid: &ProjectedSolid) -> Option<f32> {
        let direction = solid.compute_ray_direction();
        self.is_shell_opaque(shell, direction)
            .then(|| self.compute_hull_area(&self.shells[shell], direction))
    }

    /// The product of a slab's normal with `direction`, in magnitude.
    #[inline(always)]
    fn project_slab(&self, slab: usize, direction: [f32; 3]) -> f32 {
        let ([x, y, z], lane) = (&self.slabs[slab / LANES].normal, slab % LANES);
        (x.0[lane] * direction[0] + y.0[lane] * direction[1] + z.0[lane] * direction[2]).abs()
    }

    /// The area of the outline of a `shell` with its openings closed. `direction` is the rays'.
    #[inline]
    pub(super) fn compute_hull_area(&self, shell: &Shell, direction: [f32; 3]) -> f32 {
        let get_area = |slab: usize| {
            self.project_slab(slab, direction) * self.slabs[slab / LANES].area.0[slab % LANES]
        };
        (shell.walls.start..shell.openings.end).map(get_area).sum::<f32>() / 2.0
    }

    /// Whether no ray along `direction` can enter a shell by one opening and leave by the other.
    #[inline(always)]
    pub(super) fn is_shell_opaque(&self, shell: usize, direction: [f32; 3]) -> bool {
        let Shell { openings, is_tube, .. } = &self.shells[shell];
        if !is_tube || openings.len() > 1 {
            return !is_tube;
        }
        // To cross the slab, a ray would travel farther than the shell's box is long on some axis.
        let ([low, high], lane) =
            (&self.slabs[openings.start / LANES].range, openings.start % LANES);
        let travel = (high.0[lane] - low.0[lane]) / self.project_slab(openings.start, direction);
        let [_, half] = self.shell_boxes.get_centre_and_half(shell);
        (0..3).any(|axis| travel * direction[axis].abs() > 2.002 * half[axis])
    }
}

impl Depths {
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, slabs: &[Slabs], projected: &ProjectedMesh) {
        let [x_factors, y_factors, nears, fars] = &mut self.0;
        for (batch, slabs) in slabs.iter().enumerate().take(MAX_SLABS / LANES) {
            let x = dot(simd, &slabs.normal, projected.normals[0]);
            let y = dot(simd, &slabs.normal, projected.normals[1]);
            let z = dot(simd, &slabs.normal, projected.normals[2]);
            let across = x.abs() + y.abs();
            let steepness = z.abs().max(across * 1e-9 + 1e-30).copysign(z).recip();
            let moved = across.simd_gt(z.abs() * STEEP) | slabs.open.load(simd).simd_gt(0.0);
            let growth = moved.select((across + z.abs()) * projected.widening, splat(simd, 0.0));
            let low = (slabs.range[0].load(simd) - growth) * steepness;
            let high = (slabs.range[1].load(simd) + growth) * steepness;
            (x_factors[batch], y_factors[batch]) =
                (Lanes::from_vector(-x * steepness), Lanes::from_vector(-y * steepness));
            (nears[batch], fars[batch]) =
                (Lanes::from_vector(low.max(high)), Lanes::from_vector(low.min(high)));
        }
    }

    #[inline(always)]
    fn get_range(&self, slabs: &Range<usize>) -> [&[f32]; 4] {
        let [a, b, c, d] = bytemuck::cast_ref::<_, [[f32; MAX_SLABS]; 4]>(self);
        [&a[slabs.clone()], &b[slabs.clone()], &c[slabs.clone()], &d[slabs.clone()]]
    }
}

/// The greatest and least z at which rays are within all of some slabs, and the normals there.
#[inline(always)]
fn clip<S: Simd>(
    [a, b, nears, fars]: [&[f32]; 4],
    x: f32x16<S>,
    y: f32x16<S>,
) -> ([f32x16<S>; 2], [Vector<S>; 2]) {
    let simd = x.simd;
    let (mut near, mut far) = (splat(simd, f32::MAX), splat(simd, f32::MIN));
    let mut normals = [[splat(simd, -1.0); 3]; 2];
    for (((&a, &b), &nearer), &farther) in a.iter().zip(b).zip(nears).zip(fars) {
        let middle = x * a + y * b;
        let normal = [splat(simd, a), splat(simd, b), splat(simd, -1.0)];
        normals[0] = select_vector((middle + nearer).simd_lt(near), normal, normals[0]);
        normals[1] = select_vector((middle + farther).simd_gt(far), normal, normals[1]);
        near = near.min(middle + nearer);
        far = far.max(middle + farther);
    }
    ([near, far], normals)
}

/// The test of rays against one `shell`, whose mesh's slabs are in `depths`.
#[inline(always)]
pub(super) fn build_test<S: Simd>(
    depths: &Depths,
    shell: &Shell,
    projected: &ProjectedMesh,
) -> impl Test<S> {
    let (walls, openings) = (depths.get_range(&shell.walls), depths.get_range(&shell.openings));
    let (centre, overlap) = (projected.centre, 2.0 * projected.widening);
    #[inline(always)]
    move |x: f32x16<S>, y: f32x16<S>| {
        let (x, y) = (x - centre[0], y - centre[1]);
        let ([near, far], [front, back]) = clip(walls, x, y);
        let ([top, bottom], _) = clip(openings, x, y);
        let enters = near.simd_le(top) & near.simd_ge(bottom);
        let leaves = far.simd_le(top) & far.simd_ge(bottom);
        Hits {
            mask: (near + overlap).simd_ge(far) & (enters | leaves),
            near: enters.select(near, far) + centre[2],
            far: leaves.select(far, near) + centre[2],
            normals: [select_vector(enters, front, back), select_vector(leaves, back, front)],
        }
    }
}

#[inline(always)]
pub(super) fn cast<S: Simd>(simd: S, job: MeshJob, tile: &mut Tile, sink: &mut impl Sink) {
    let (Tile { layout, blocks: rays, depths }, mesh) = (tile, job.mesh);
    let projected = ProjectedMesh::new(job.projected_solid, layout.anchor, job.seal);
    let mut shells = [job.blocks; LANES];
    let mut selected = 1;
    if let Some(only) = job.only {
        selected = 1 << only;
    } else if mesh.shells.len() > 1 {
        let (touched, spans, [low, high]) =
            projected.build_culler(layout).cull_boxes(simd, &mesh.shell_boxes, sink);
        selected = 0;
        for shell in Bits(touched & ((1 << mesh.shells.len()) - 1)).map(|shell| shell % LANES) {
            shells[shell] &= spans.get_blocks(shell) & sink.get_blocks(low[shell], high[shell]);
            selected |= u64::from((shells[shell] != 0) & sink.start_member(shell as u32)) << shell;
        }
        if selected == 0 {
            return;
        }
    }
    depths.fill(simd, &mesh.slabs, &projected);
    for shell in Bits(selected) {
        sink.start_member(shell as u32);
        let test = build_test(depths, &mesh.shells[shell], &projected);
        sink.add_hits(simd, rays, shells[shell % LANES], test);
    }
}
