//! Adaptive sampling by rays, for meshes of triangles and the parts that they may occlude. Each
//! solid gets a window of its own, as fine as its shadows need.
//!
//! The window is a tight parallelogram around the solid's outline, so a thin strut gets as many rays
//! as a tank. Only rays beside the edge of a shadow can be wrong, so their number gives the error, and
//! a window whose error is too great is cast again, finer. A convex solid's outline has a known area,
//! and rays only find the share of it that is lit. A mesh that is mostly gaps is measured one shell
//! at a time, or failing that one triangle at a time.

use super::accuracy::{Shares, compute_outline_area, compute_window_area};
use super::projected_scene::ProjectedScene;
use super::sums::{PartSum, SideSum};
use super::surface::Surface;
use glam::{Vec2, Vec3};
use std::ops::Range;
use ullage_kernels::rays::{
    Exposed, HitCounts, Kind, LANES, Lanes, Member, Outlines, Outputs, Reflection, SceneTree,
    Subject, Tile, Window,
};

/// The standard error allowed to a part, as a share of its outline.
const PART_ERROR: f32 = 0.025;
/// The variance of a count of rays for each pair of neighbours that disagree: a constant, and a
/// factor of such pairs per ray. They fit both a long edge and rays that are lit at random.
const VARIANCE_PER_EDGE: [f32; 2] = [0.12, 0.36];

// Windows are square, and measured in blocks of 4 × 4 rays along a side. These are where they start
// for a solid that is a whole part, and for one that is the whole vessel. Smaller ones get fewer.
const SOLID_BLOCKS: [f32; 2] = [3.0, 32.0];
/// The same for a mesh of triangles or of several shells, which costs more to cast again.
const MESH_BLOCKS: [f32; 2] = [5.0, 56.0];
const MIN_BLOCKS: u32 = 2;
/// The most that a window's side grows by at once.
const MAX_REFINEMENT: f32 = 8.0;
/// Even rays that are lit at random need less than half of this.
const MAX_SOLID_BLOCKS: u32 = 256;
const MAX_MESH_BLOCKS: u32 = 2048;
/// Where an outline's area is known, rays only find its lit share, so they start with one tile.
const KNOWN_BLOCKS: u32 = 8;
/// Shells get windows of their own if those add up to less than this share of their mesh's.
const SPARSE: f32 = 0.7;
/// Fewer hits than this on a whole part say too little about its error.
const MIN_HITS: f32 = 64.0;
/// Blocks of a mesh's window that cost about as much as measuring one triangle by itself.
const BLOCKS_PER_TRIANGLE: usize = 24;
/// With fewer parts to measure, sorting the solids costs more than it saves.
const SORT_FROM: usize = 64;

pub(super) fn count_scratch_bytes(batches: usize) -> usize {
    batches * (size_of::<Outlines>() + LANES * size_of::<u64>())
}

/// Calls `report` with a sampler for `part_count` parts.
pub(super) fn cast(
    projected: &ProjectedScene,
    outputs: Outputs,
    part_count: usize,
    report: impl FnOnce(RaySampler),
) {
    let outlines =
        if part_count < SORT_FROM { projected.outlines } else { sort_outlines(projected) };
    let [left, down, right, up] = projected.summary.extent;
    let vessel_area = projected.summary.area.min((left + right) * (down + up));
    projected.with_scene_tree(outlines, |scene_tree, tile| {
        report(RaySampler { projected, scene_tree, tile, outputs, reflection: None, vessel_area });
    });
}

/// The outlines along a Z-order curve, so that a batch holds neighbours.
fn sort_outlines<'a>(projected: &ProjectedScene<'a>) -> &'a [Outlines] {
    const STEPS: f32 = 255.0;
    let [left, down, right, up] = projected.summary.extent;
    let (start, size) = ([-left, -down], (left + right).max(down + up));
    let keys = projected.scratch.alloc_slice_fill_with(projected.projected_solids.len(), |solid| {
        let centre = projected.projected_solids[solid].centre;
        let step =
            |axis: usize| interleave_zeros(((centre[axis] - start[axis]) * (STEPS / size)) as u8);
        u64::from(step(0) | step(1) << 1) << 32 | solid as u64
    });
    keys.sort_unstable();
    let sorted = projected.scratch.alloc_slice_fill_copy(projected.outlines.len(), Outlines::EMPTY);
    for (index, &key) in keys.iter().enumerate() {
        let solid = key as u32 as usize;
        sorted[index / LANES].copy_lane(
            index % LANES,
            &projected.outlines[solid / LANES],
            solid % LANES,
        );
    }
    sorted
}

/// Moves each bit to twice its index.
fn interleave_zeros(bits: u8) -> u32 {
    let steps = [(4, 0x0f0f), (2, 0x3333), (1, 0x5555)];
    steps.into_iter().fold(bits.into(), |bits: u32, (shift, mask)| (bits | bits << shift) & mask)
}

/// What one window measures.
#[derive(Clone, Copy)]
struct Target {
    subject: Subject,
    window: Window,
    /// The area of its outline, if that is known.
    outline: Option<f64>,
    shares: Shares,
}

pub(super) struct RaySampler<'a, 'field> {
    projected: &'a ProjectedScene<'a>,
    scene_tree: &'a SceneTree<'field>,
    tile: &'a mut Tile,
    outputs: Outputs,
    /// The current part's.
    reflection: Option<Reflection>,
    /// Roughly, that of the vessel's outline.
    vessel_area: f32,
}

impl RaySampler<'_, '_> {
    /// What reaches the part that has these `solids`.
    pub(super) fn measure_part(
        &mut self,
        solids: Range<u32>,
        reflection: Option<Reflection>,
    ) -> PartSum {
        self.reflection = reflection;
        let mut sum = PartSum::default();
        let all =
            (solids.len() > 1).then(|| solids.clone().map(|solid| self.estimate_area(solid)).sum());
        for solid in solids {
            let area = self.estimate_area(solid);
            if area > 0.0 {
                let shares = Shares::new(area, all.unwrap_or(area), self.vessel_area);
                self.measure(solid, shares, &mut sum);
            }
        }
        sum
    }

    fn build_window(&self, solid: u32) -> Window {
        let [x, y, _] = self.projected.projected_solids[solid as usize].centre;
        let sides =
            self.projected.outlines[solid as usize / LANES].get_sides(solid as usize % LANES);
        Window { anchor: [x, y], middle: [0.0; 2], sides, cells: [0; 2], scatter: Some(solid) }
    }

    /// That of a solid's outline; 0 if there is nothing to measure.
    fn estimate_area(&self, solid: u32) -> f32 {
        let projected_solid = &self.projected.projected_solids[solid as usize];
        compute_window_area(projected_solid, self.build_window(solid).sides) as f32
            * projected_solid.cover
    }

    /// Adds a solid, which has these shares of its part's and its vessel's outlines.
    fn measure(&mut self, solid: u32, shares: Shares, sum: &mut PartSum) {
        let (projected_solid, window) =
            (&self.projected.projected_solids[solid as usize], self.build_window(solid));
        let whole = Target {
            subject: Subject { solid, member: Member::Whole, reflection: self.reflection },
            window,
            outline: None,
            shares,
        };
        if projected_solid.get_kind() == Kind::Mesh {
            match self.measure_mesh(whole) {
                Some(mesh_sum) => *sum += mesh_sum,
                None => self.measure_triangles(
                    solid,
                    shares.compute_max_variance(PART_ERROR).sqrt(),
                    sum,
                ),
            }
        } else {
            let target = Target {
                outline: Some(compute_outline_area(projected_solid, window.sides)),
                ..whole
            };
            *sum += self.refine(target, SOLID_BLOCKS, MAX_SOLID_BLOCKS).0;
        }
    }

    /// `None` if that would take more rays than measuring its triangles one by one.
    fn measure_mesh(&mut self, whole: Target) -> Option<PartSum> {
        let (solid, isa) = (whole.subject.solid, self.projected.isa);
        let projected_solid = &self.projected.projected_solids[solid as usize];
        let Surface { mesh, count, .. } = self.projected.get_surface(solid);
        let max_blocks = ((count * BLOCKS_PER_TRIANGLE).isqrt() as u32).min(MAX_MESH_BLOCKS);
        let mut refine = |target, start| {
            let (sum, fine_enough) = self.refine(target, start, max_blocks);
            fine_enough.then_some(sum)
        };
        let outline = |shell: usize| mesh.compute_shell_area(shell, projected_solid).map(f64::from);
        let windows = match mesh.shells.len() {
            0 => return refine(whole, MESH_BLOCKS),
            1 => return refine(Target { outline: outline(0), ..whole }, SOLID_BLOCKS),
            _ => mesh.compute_shell_windows(isa, projected_solid),
        };
        let areas = &windows.areas.0[..mesh.shells.len()];
        let (all, mut sum) = (areas.iter().sum::<f32>(), PartSum::default());
        if all >= SPARSE * whole.window.compute_area() as f32 {
            return refine(whole, MESH_BLOCKS);
        }
        for (shell, area) in areas.iter().enumerate().filter(|(_, area)| **area > 0.0) {
            let pick = |[x, y]: &[Lanes; 2]| [x.0[shell], y.0[shell]];
            let target = Target {
                subject: Subject { member: Member::Shell(shell as u32), ..whole.subject },
                window: Window {
                    middle: pick(&windows.middles),
                    sides: windows.sides.each_ref().map(pick),
                    scatter: Some(solid.wrapping_add((shell as u32) << 24)),
                    ..whole.window
                },
                outline: outline(shell),
                shares: whole.shares.scale(area / all),
            };
            sum += refine(target, SOLID_BLOCKS)?;
        }
        Some(sum)
    }

    /// Casts finer and finer windows until the error is allowed, and returns whether it is.
    /// It returns the last result once the next window would be finer than `max_blocks`.
    fn refine(&mut self, target: Target, start: [f32; 2], max_blocks: u32) -> (PartSum, bool) {
        let Target { subject, mut window, outline, shares } = target;
        let (allowed, mut sum) =
            (shares.compute_max_variance(PART_ERROR).sqrt(), PartSum::default());
        let start =
            (start[0] * shares.of_part.sqrt() + 0.5).max(start[1] * shares.of_vessel.sqrt()) as u32;
        let coarsest = if outline.is_some() { KNOWN_BLOCKS } else { u32::MAX };
        let mut blocks = start.clamp(MIN_BLOCKS, coarsest);
        while blocks <= max_blocks {
            window.cells = [4 * blocks; 2];
            let counts = self.scene_tree.count_hits(subject, &window, self.outputs, self.tile);
            let ray_area = match outline {
                Some(outline) => outline / counts.hits.max(1) as f64,
                None => window.compute_area() / f64::from(window.cells[0].pow(2)),
            };
            sum = to_part_sum(&counts, &window, ray_area);
            let finer =
                compute_refinement(&counts, outline.is_some(), allowed, MIN_HITS * shares.of_part);
            if finer <= 1.0 {
                return (sum, true);
            }
            blocks = (blocks as f32 * finer.min(MAX_REFINEMENT)) as u32 + 1;
        }
        (sum, false)
    }

    /// Gives each triangle rays in proportion to its outline: in all, enough for the allowed error
    /// even if every ray were lit at random.
    fn measure_triangles(&mut self, solid: u32, allowed: f32, sum: &mut PartSum) {
        let (projected_solid, surface) =
            (&self.projected.projected_solids[solid as usize], self.projected.get_surface(solid));
        let [across, up, _] = projected_solid.get_rows().map(Vec3::from);
        let windows = (0..surface.count).map(|triangle| {
            let [a, b, c] =
                surface.mesh.clusters[triangle / LANES].corners.each_ref().map(|corners| {
                    let corner =
                        Vec3::from(corners.each_ref().map(|axis| axis.0[triangle % LANES]));
                    Vec2::new(corner.dot(across), corner.dot(up))
                });
            Window {
                anchor: [projected_solid.centre[0], projected_solid.centre[1]],
                middle: ((b + c) / 2.0).into(),
                sides: [((b - a) / 2.0).into(), ((c - a) / 2.0).into()],
                cells: [0; 2],
                scatter: Some(solid.wrapping_add(triangle as u32)),
            }
        });
        let all: f64 = windows.clone().map(|window| window.compute_area()).sum();
        let blocks_in_all = f64::from(allowed * allowed * LANES as f32).recip();
        for (triangle, mut window) in (0..)
            .zip(windows)
            .filter(|(_, window)| compute_window_area(projected_solid, window.sides) > 0.0)
        {
            let blocks = (blocks_in_all * window.compute_area() / all).sqrt() as u32 + 1;
            window.cells = [4 * blocks.min(16); 2];
            let subject =
                Subject { solid, member: Member::Triangle(triangle), reflection: self.reflection };
            let counts = self.scene_tree.count_hits(subject, &window, self.outputs, self.tile);
            *sum += to_part_sum(
                &counts,
                &window,
                window.compute_area() / 2.0 / counts.hits.max(1) as f64,
            );
        }
    }
}

/// How much finer a window must be along each side for its error to be allowed.
fn compute_refinement(counts: &HitCounts, outline_known: bool, allowed: f32, min_hits: f32) -> f32 {
    let hits = counts.hits as f32;
    if hits < min_hits {
        return (2.0 * min_hits.max(2.0) / (hits + 1.0)).sqrt();
    }
    let edges =
        |side: Exposed| side.shadow_edges + if outline_known { 0 } else { side.outline_edges };
    let [front, back] = counts.exposed.map(edges);
    let edges = front.max(back) as f32;
    let variance = edges * (VARIANCE_PER_EDGE[0] + VARIANCE_PER_EDGE[1] * edges / hits);
    let excess = variance.sqrt() / (allowed * hits);
    // The error falls as the side's length to a power from 1 to 1.5.
    (excess * excess.sqrt()).sqrt()
}

fn to_part_sum(counts: &HitCounts, window: &Window, ray_area: f64) -> PartSum {
    PartSum([0, 1].map(|side| {
        let ray_count = counts.exposed[side].rays as f64;
        SideSum::from_rays(ray_count, &counts.moments[side], window.anchor, ray_area)
    }))
}
