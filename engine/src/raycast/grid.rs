//! Grid sampling: one window of rays over the vessel's outline.

use super::projected_scene::ProjectedScene;
use super::sums::{PartSum, to_reflection};
use crate::model::{PartRow, Reflectance};
use glam::DVec3;
use std::ops::Range;
use ullage_kernels::Isa;
use ullage_kernels::rays::{
    Bits, Block, Bounds, Kind, LANES, Lanes, Outputs, Reflection, Tile, Window, compute_reflections,
};

/// In the view's units. An outline narrower than this is that of a sheet seen edge-on.
const MIN_WIDTH: f32 = 1e-6;
/// A spacing that divides a side exactly must not lose a ray to rounding.
const ROUNDING: f64 = 1e-5;

/// For a cast with no loads.
pub(super) fn count_scratch_bytes(batches: usize) -> usize {
    (batches + 1) * LANES * (size_of::<[u32; 2]>() + size_of::<DVec3>())
}

/// What one source's rays hit, by the kernels' labels: 16 for misses, then one for each solid.
struct SideCounts<'a> {
    rays: &'a mut [u32],
    /// The sums of the points hit. Empty unless they are requested.
    positions: &'a mut [DVec3],
    /// The sums of the forces and torques of reflection. Empty unless they are requested.
    reflections: &'a mut [[DVec3; 2]],
}

pub(super) struct GridSampler<'a> {
    sides: [SideCounts<'a>; 2],
    cell_area: f64,
}

impl GridSampler<'_> {
    /// What reaches the part that has these `solids`.
    #[inline(always)]
    pub(super) fn measure_part(&self, solids: Range<u32>) -> PartSum {
        let mut sums = PartSum::default();
        for label in solids.map(|solid| solid as usize + LANES) {
            for (sum, counts) in sums.0.iter_mut().zip(&self.sides) {
                sum.area += f64::from(counts.rays[label]) * self.cell_area;
                if let Some(&position) = counts.positions.get(label) {
                    sum.position += position * self.cell_area;
                }
                if let Some(&[force, torque]) = counts.reflections.get(label) {
                    sum.force += force * self.cell_area;
                    sum.torque += torque * self.cell_area;
                }
            }
        }
        sums
    }
}

impl SideCounts<'_> {
    /// `reflections` are by label, or empty.
    #[inline]
    fn add_block(&mut self, isa: Isa, block: &Block, side: usize, reflections: &[Reflection]) {
        let labels = block.labels[side].map(|label| label as usize);
        labels.iter().for_each(|&label| self.rays[label] += 1);
        if self.positions.is_empty() {
            return;
        }
        let get_lane = |[x, y, z]: &[Lanes; 3], lane: usize| {
            DVec3::new(x.0[lane].into(), y.0[lane].into(), z.0[lane].into())
        };
        let point = [block.x, block.y, if side == 0 { block.near } else { block.far }];
        let hits = labels.into_iter().enumerate().filter(|&(_, label)| label >= LANES);
        hits.clone().for_each(|(lane, label)| self.positions[label] += get_lane(&point, lane));
        if !reflections.is_empty() {
            let factors = [
                Lanes(labels.map(|label| reflections[label].specular)),
                Lanes(labels.map(|label| reflections[label].diffuse)),
            ];
            let [force, torque] =
                compute_reflections(isa, [&point, &block.normals[side]], side, &factors);
            for (lane, label) in hits {
                self.reflections[label][0] += get_lane(&force, lane);
                self.reflections[label][1] += get_lane(&torque, lane);
            }
        }
    }
}

/// `reflectances` are by part, to compute loads.
pub(super) fn cast<'a>(
    projected: &ProjectedScene<'a>,
    (outputs, reflectances): (Outputs, Option<&[Reflectance]>),
    rays: u32,
    min_spacing: f64,
) -> GridSampler<'a> {
    let (label_count, scratch) = (projected.projected_solids.len() + LANES, projected.scratch);
    let reflectances =
        reflectances.filter(|all| all.iter().any(|&one| to_reflection(one).is_some()));
    let reflections =
        scratch.alloc_slice_fill_with(reflectances.map_or(0, |_| label_count), |label| {
            let owner = projected.scene.owner.get(label.wrapping_sub(LANES));
            let reflectance = owner.and_then(|owner| reflectances?.get(owner.index()));
            reflectance.copied().and_then(to_reflection).unwrap_or_default()
        });
    let sides = [0, 1].map(|side| {
        let is_summed = usize::from(outputs.positions && side < outputs.side_count);
        SideCounts {
            rays: scratch.alloc_slice_fill_copy(label_count, 0),
            positions: scratch.alloc_slice_fill_copy(is_summed * label_count, DVec3::ZERO),
            reflections: scratch
                .alloc_slice_fill_copy(is_summed * reflections.len(), [DVec3::ZERO; 2]),
        }
    });
    let mut counts = GridSampler { sides, cell_area: 0.0 };
    let (middle, half) = compute_outline(projected);
    if half[0].min(half[1]) < MIN_WIDTH / 2.0 {
        return counts;
    }
    let cells = half.map(|half| {
        let fitting = 2.0 * f64::from(half) * projected.get_unit() / min_spacing * (1.0 + ROUNDING);
        (fitting as u32).clamp(1, rays)
    });
    let window = build_upright_window(middle, half, cells);
    counts.cell_area = window.compute_area() / f64::from(cells[0] * cells[1]);
    projected.with_scene_tree(projected.outlines, |scene_tree, tile| {
        for corner in window.iter_tiles() {
            let touched = scene_tree.find_nearest_hits(
                &window,
                corner,
                (outputs.side_count, !reflections.is_empty()),
                tile,
            );
            for (side, counts) in counts.sides[..outputs.side_count].iter_mut().enumerate() {
                for index in Bits(touched) {
                    counts.add_block(projected.isa, &tile.blocks[index], side, reflections);
                }
            }
        }
    });
    counts
}

/// See [`super::Scene::render_image`].
pub(super) fn render_image(
    projected: &ProjectedScene,
    side: usize,
    pixel: &mut dyn FnMut(usize, PartRow, f32),
) {
    let (middle, half) = compute_outline(projected);
    let window =
        build_upright_window(middle, [half[0].max(half[1]).max(MIN_WIDTH); 2], [side as u32; 2]);
    let owners = &*projected.scene.owner;
    projected.with_scene_tree(projected.outlines, |scene_tree, tile| {
        for corner in window.iter_tiles() {
            scene_tree.find_nearest_hits(&window, corner, (1, false), tile);
            for (index, block) in tile.blocks.iter().enumerate() {
                for (lane, &label) in block.labels[0].iter().enumerate() {
                    let [column, row] = Tile::locate_cell(index, lane);
                    let (column, row) = (corner[0] as usize + column, corner[1] as usize + row);
                    if column < side && row < side {
                        let solid = (label as usize).checked_sub(LANES);
                        let (owner, depth) = solid.map_or((PartRow::NONE, 0.0), |solid| {
                            (owners[solid], block.near.0[lane] * projected.get_unit() as f32)
                        });
                        pixel((side - 1 - row) * side + column, owner, depth);
                    }
                }
            }
        }
    });
}

fn build_upright_window(middle: [f32; 2], half: [f32; 2], cells: [u32; 2]) -> Window {
    Window {
        anchor: [0.0; 2],
        middle,
        sides: [[half[0], 0.0], [0.0, half[1]]],
        cells,
        scatter: None,
    }
}

/// The middle and half sizes of the least upright rectangle around the parts.
fn compute_outline(projected: &ProjectedScene) -> ([f32; 2], [f32; 2]) {
    let [left, down, right, up] = [0, 1, 2, 3].map(|edge| compute_extent(projected, edge));
    ([(right - left) / 2.0, (up - down) / 2.0], [(right + left) / 2.0, (up + down) / 2.0])
}

/// The greatest −x, −y, x or y of any part.
fn compute_extent(projected: &ProjectedScene, edge: usize) -> f32 {
    let (mut best, loosest) =
        (projected.summary.convex_extent[edge], projected.summary.extent[edge]);
    let (axis, sign) = (edge % 2, if edge < 2 { -1.0 } else { 1.0 });
    let own = projected.scene.count_own_solids();
    // The mesh whose box reaches farthest comes first, since it rules out most of the others.
    for threshold in [loosest, f32::MIN] {
        if best >= loosest {
            break;
        }
        for (batch, outlines) in projected.outlines.iter().enumerate() {
            let Bounds { low, high } = &outlines.bounds;
            let limits = &if edge < 2 { low } else { high }[axis].0;
            if !limits.iter().fold(false, |any, &limit| {
                any | (limit * sign > best) & (limit * sign >= threshold)
            }) {
                continue;
            }
            for (solid, limit) in (batch * LANES..own).zip(limits.map(|limit| limit * sign)) {
                let projected_solid = &projected.projected_solids[solid];
                if limit >= threshold && limit > best && projected_solid.get_kind() == Kind::Mesh {
                    let (row, centre) =
                        (projected_solid.get_rows()[axis], projected_solid.centre[axis] * sign);
                    let mesh = &projected.get_surface(solid as u32).mesh;
                    let find_support =
                        mesh.find_support(projected.isa, row.map(|x| x * sign), best - centre);
                    best = if find_support > best - centre { find_support + centre } else { best };
                }
            }
        }
    }
    best
}
