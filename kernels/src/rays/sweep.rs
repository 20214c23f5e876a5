//! A tile of rays against every solid that can hit it.

use super::mesh::MeshJob;
use super::moments::{MomentLanes, Moments, Outputs, Reflection, load_vector};
use super::projected_mesh::Seal;
use super::sinks::{NearestSink, OcclusionSink, Sink, Test, find_occupied_blocks};
use super::sizes::BLOCKS;
use super::tile::{Layout, Spans};
use super::{Bits, Bounds, Kind, LANES, Outlines, ProjectedSolid, SLACK, TIE, Tile, Tree};
use super::{Mesh, Window, convex, shells, splat, triangles};
use crate::Isa;
use fearless_simd::{dispatch, mask32x16, prelude::*, u32x16};

/// Some of the rays of each block.
type Masks = [u16; BLOCKS];

/// A tile with no more lit rays than this may owe them to rounding.
const MAX_STRAY_RAYS: u64 = 2;

/// Projected solids.
#[derive(Clone, Copy)]
pub struct SceneTree<'a> {
    /// The instruction set to use.
    pub isa: Isa,
    /// By solid.
    pub projected_solids: &'a [ProjectedSolid],
    /// The leaves of the tree.
    pub outlines: &'a [Outlines],
    /// The tree's shape.
    pub tree: Tree,
    /// The tree's boxes.
    pub nodes: &'a [Bounds],
    /// The triangles of a solid that is a mesh.
    pub mesh: &'a dyn Fn(u32) -> &'a Mesh,
}

/// Some or all of a solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    /// All of it.
    Whole,
    /// One of a mesh's shells.
    Shell(u32),
    /// One of a mesh's triangles: 16 × its cluster + its lane.
    Triangle(u32),
}

/// What is being measured. On a tie, the lower solid wins, and then the lower member.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// Its index among the projected solids.
    pub solid: u32,
    /// How much of it.
    pub member: Member,
    /// `None` skips the normals, forces and torques.
    pub reflection: Option<Reflection>,
}

impl Subject {
    #[inline(always)]
    fn get_member_index(self) -> Option<u32> {
        match self.member {
            Member::Whole => None,
            Member::Shell(index) | Member::Triangle(index) => Some(index),
        }
    }

    /// How its own mesh is cast.
    #[inline(always)]
    fn adjust_job<'a>(self, job: MeshJob<'a>) -> MeshJob<'a> {
        let by_triangle = matches!(self.member, Member::Triangle(_));
        MeshJob { by_triangle, seal: if by_triangle { Seal::Open } else { Seal::Mesh }, ..job }
    }
}

/// What reached a subject from one source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exposed {
    /// Rays that hit the subject first.
    pub rays: u64,
    /// Neighbours within a block of which both hit the subject, and one hits it first.
    pub shadow_edges: u64,
    /// Neighbours within a block of which one hits the subject first, and the other not at all.
    pub outline_edges: u64,
}

/// What a window's rays found.
#[derive(Clone, Copy, Debug, Default)]
pub struct HitCounts {
    /// Rays that hit the subject, first or not.
    pub hits: u64,
    /// For the source and its opposite.
    pub exposed: [Exposed; 2],
    /// For the source and its opposite, with x and y from the anchor.
    pub moments: [Moments; 2],
}

impl SceneTree<'_> {
    /// Finds what each ray of one tile hits first, and gives the blocks that may hold a hit. The
    /// outlines must be in the order of their solids.
    pub fn find_nearest_hits(
        &self,
        window: &Window,
        corner: [u32; 2],
        (side_count, has_normals): (usize, bool),
        tile: &mut Tile,
    ) -> u64 {
        if has_normals {
            self.fill_tile::<true>(window, corner, side_count, tile)
        } else {
            self.fill_tile::<false>(window, corner, side_count, tile)
        }
    }

    fn fill_tile<const NORMALS: bool>(
        &self,
        window: &Window,
        corner: [u32; 2],
        side_count: usize,
        tile: &mut Tile,
    ) -> u64 {
        let mut nearest =
            NearestSink::<NORMALS> { one_sided: side_count == 1, ..Default::default() };
        dispatch!(self.isa.0, simd => {
            tile.init_rays(simd, window, corner);
            self.sweep(simd, None, tile, &mut nearest);
        });
        nearest.touched
    }

    /// Counts the rays of a window that hit a subject, and those that hit it first. The order of
    /// the outlines does not change the result.
    pub fn count_hits(
        &self,
        subject: Subject,
        window: &Window,
        outputs: Outputs,
        tile: &mut Tile,
    ) -> HitCounts {
        let mut counts = HitCounts::default();
        for corner in window.iter_tiles() {
            dispatch!(self.isa.0, simd => {
                tile.init_rays(simd, window, corner);
                self.count_tile_hits(simd, subject, outputs, tile, &mut counts);
            });
        }
        counts
    }

    #[inline(always)]
    fn count_tile_hits<S: Simd>(
        &self,
        simd: S,
        subject: Subject,
        outputs: Outputs,
        tile: &mut Tile,
        counts: &mut HitCounts,
    ) {
        let (hit, live, depths) = self.intersect_subject(simd, subject, tile);
        if live == 0 {
            return;
        }
        let both = outputs.side_count == 2;
        let mut occlusion = OcclusionSink {
            lit: [hit, if both { hit } else { [0; BLOCKS] }],
            live: [live, if both { live } else { 0 }],
            depths,
            solid: subject.solid,
            member: subject.get_member_index(),
            tests_since_refresh: 0,
            within: false,
            depth_bias: 0.0,
        };
        self.sweep(simd, Some(subject), tile, &mut occlusion);
        occlusion.live = [
            find_occupied_blocks(simd, &occlusion.lit[0]),
            find_occupied_blocks(simd, &occlusion.lit[1]),
        ];
        let hits = count_exposed(simd, &hit, &hit).rays;
        counts.hits += hits;
        for side in 0..2 {
            if occlusion.live[side] == 0 {
                continue;
            }
            let mut exposed = count_exposed(simd, &hit, &occlusion.lit[side]);
            if exposed.rays <= MAX_STRAY_RAYS && exposed.rays < hits {
                self.clear_boundary_rays(
                    simd,
                    subject,
                    tile,
                    &mut occlusion.lit[side],
                    occlusion.live[side],
                );
                exposed = count_exposed(simd, &hit, &occlusion.lit[side]);
            }
            counts.exposed[side].rays += exposed.rays;
            counts.exposed[side].shadow_edges += exposed.shadow_edges;
            counts.exposed[side].outline_edges += exposed.outline_edges;
        }
        let side_count = if outputs.positions { outputs.side_count } else { 0 };
        for side in 0..side_count {
            let mut sums = MomentLanes::new(simd);
            for index in Bits(occlusion.live[side]) {
                let lit = mask32x16::from_bitmask(simd, occlusion.lit[side][index].into());
                let (block, weight) =
                    (&tile.blocks[index], lit.select(splat(simd, 1.0), splat(simd, 0.0)));
                let depth = if side == 0 { &block.near } else { &block.far };
                let point = [block.x.load(simd), block.y.load(simd), depth.load(simd)];
                sums.add_positions(point, weight);
                if let Some(reflection) = subject.reflection {
                    let normal = load_vector(simd, &block.normals[side]);
                    sums.add_reflections([point, normal], (side, reflection), weight);
                }
            }
            sums.reduce_into(&mut counts.moments[side], subject.reflection.is_some());
        }
    }

    /// Casts new rays on the subject alone. Gives those that hit, the blocks that have any, and
    /// the depths beyond which something else can shade them.
    #[inline(always)]
    fn intersect_subject<S: Simd>(
        &self,
        simd: S,
        subject: Subject,
        tile: &mut Tile,
    ) -> (Masks, u64, [f32; 2]) {
        let touched = if subject.reflection.is_some() {
            let mut nearest = NearestSink::<true>::default();
            self.cast_subject(simd, subject, tile, tile.layout.blocks, &mut nearest);
            nearest.touched
        } else {
            let mut nearest = NearestSink::<false>::default();
            self.cast_subject(simd, subject, tile, tile.layout.blocks, &mut nearest);
            nearest.touched
        };
        let (mut hit, mut live) = ([0; BLOCKS], 0);
        let (mut floor, mut ceiling) = (splat(simd, f32::MAX), splat(simd, f32::MIN));
        for index in Bits(touched) {
            let (near, far) =
                (tile.blocks[index].near.load(simd), tile.blocks[index].far.load(simd));
            let mask = near.simd_gt(f32::MIN);
            floor = mask.select(floor.min(near), floor);
            ceiling = mask.select(ceiling.max(far), ceiling);
            hit[index] = mask.to_bitmask() as u16;
            live |= u64::from(hit[index] != 0) << index;
        }
        (hit, live, [floor.reduce_min() - 2.0 * TIE, ceiling.reduce_max() + 2.0 * TIE])
    }

    /// Clears lit rays that are within rounding of the subject's outline. Otherwise a part behind
    /// another with the very same outline would now and then read more than 0.
    #[inline(never)]
    fn clear_boundary_rays<S: Simd>(
        &self,
        simd: S,
        subject: Subject,
        tile: &mut Tile,
        lit: &mut Masks,
        live: u64,
    ) {
        let anchor = tile.layout.anchor;
        for [x, y] in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
            tile.layout.anchor = [anchor[0] + x * SLACK, anchor[1] + y * SLACK];
            // Any hit at all puts a ray out, which leaves those that miss.
            let mut missing = OcclusionSink {
                lit: [*lit, [0; BLOCKS]],
                live: [live, 0],
                depths: [f32::MIN, f32::MAX],
                solid: subject.solid,
                member: None,
                tests_since_refresh: 0,
                within: false,
                depth_bias: f32::MIN,
            };
            simd.vectorize(
                #[inline(always)]
                || self.cast_subject(simd, subject, tile, live, &mut missing),
            );
            Bits(live).for_each(|index| lit[index] &= !missing.lit[0][index]);
        }
        tile.layout.anchor = anchor;
    }

    #[inline(always)]
    fn cast_subject<S: Simd>(
        &self,
        simd: S,
        subject: Subject,
        tile: &mut Tile,
        blocks: u64,
        sink: &mut impl Sink,
    ) {
        let projected_solid = &self.projected_solids[subject.solid as usize];
        if projected_solid.get_kind() == Kind::Mesh {
            let job = subject.adjust_job(MeshJob::for_whole_mesh(
                projected_solid,
                (self.mesh)(subject.solid),
                blocks,
            ));
            cast_mesh(simd, MeshJob { only: subject.get_member_index(), ..job }, tile, sink);
        } else {
            cast_convex(simd, projected_solid, tile, blocks, sink);
        }
    }

    /// Passes to the sink the hits of every solid that can matter to it.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        subject: Option<Subject>,
        tile: &mut Tile,
        sink: &mut impl Sink,
    ) {
        let bounds = tile.compute_bounds();
        let mut walk = self.tree.walk(self.nodes);
        while let Some(leaf) = walk.next(
            #[inline(always)]
            |boxes| boxes.find_overlapping(simd, bounds, sink.get_depth_limits()),
        ) {
            let outlines = &self.outlines[leaf];
            let near = outlines.bounds.find_overlapping(simd, bounds, sink.get_depth_limits());
            if near == 0 {
                continue;
            }
            let (crossing, spans) = find_crossing(simd, outlines, &tile.layout);
            for lane in Bits(near & crossing) {
                let (lane, Bounds { low, high }) = (lane % LANES, &outlines.bounds);
                let blocks =
                    spans.get_blocks(lane) & sink.get_blocks(low[2].0[lane], high[2].0[lane]);
                let solid = outlines.solid[lane];
                if (blocks == 0) | !sink.start_solid(solid) {
                    continue;
                }
                let projected_solid = &self.projected_solids[solid as usize];
                if projected_solid.get_kind() == Kind::Mesh {
                    let job = MeshJob::for_whole_mesh(projected_solid, (self.mesh)(solid), blocks);
                    let job = subject
                        .filter(|own| own.solid == solid)
                        .map_or(job, |own| own.adjust_job(job));
                    cast_mesh(simd, job, tile, sink);
                } else {
                    cast_convex(simd, projected_solid, tile, blocks, sink);
                }
                sink.refresh_bounds(simd);
            }
        }
    }
}

/// Passes to the sink the hits of a tile's rays on a mesh.
#[inline(always)]
fn cast_mesh<S: Simd>(simd: S, job: MeshJob, tile: &mut Tile, sink: &mut impl Sink) {
    // Each is compiled once for a sink, however many callers it has.
    #[inline(never)]
    fn as_triangles<S: Simd>(simd: S, job: &MeshJob, tile: &mut Tile, sink: &mut impl Sink) {
        simd.vectorize(
            #[inline(always)]
            || triangles::cast(simd, *job, tile, sink),
        );
    }
    #[inline(never)]
    fn as_shells<S: Simd>(simd: S, job: &MeshJob, tile: &mut Tile, sink: &mut impl Sink) {
        simd.vectorize(
            #[inline(always)]
            || shells::cast(simd, *job, tile, sink),
        );
    }
    if job.mesh.shells.is_empty() || job.by_triangle {
        as_triangles(simd, &job, tile, sink);
    } else {
        as_shells(simd, &job, tile, sink);
    }
}

/// Passes to the sink the hits of some of a tile's `blocks` on a convex `solid`.
#[inline(always)]
fn cast_convex<S: Simd>(
    simd: S,
    solid: &ProjectedSolid,
    tile: &mut Tile,
    blocks: u64,
    sink: &mut impl Sink,
) {
    struct BlockVisitor<'a, S, T>(S, &'a mut Tile, u64, &'a mut T);
    impl<S: Simd, T: Sink> convex::TestVisitor<S> for BlockVisitor<'_, S, T> {
        #[inline(always)]
        fn visit(self, test: impl Test<S>) {
            let Self(simd, tile, blocks, sink) = self;
            sink.add_hits(simd, &mut tile.blocks, blocks, test);
        }
    }
    convex::visit_test(solid, tile.layout.anchor, BlockVisitor(simd, tile, blocks, sink));
}

/// The parallelograms that no side of their own or of the tile separates from it, and their blocks.
#[inline(always)]
fn find_crossing<S: Simd>(simd: S, outlines: &Outlines, layout: &Layout) -> (u64, Spans) {
    let [x, y] = [outlines.centre[0].load(simd), outlines.centre[1].load(simd)];
    let [[a, b], [c, d]] = &outlines.sides;
    let sides = [[a.load(simd), b.load(simd)], [c.load(simd), d.load(simd)]];
    let (x, y) = (x - layout.middle[0], y - layout.middle[1]);
    let margins = layout.compute_margins(SLACK);
    let area = (sides[0][0] * sides[1][1] - sides[0][1] * sides[1][0]).abs();
    let (mut ranges, mut close) = ([[x; 2]; 2], u64::MAX);
    for side in 0..2 {
        let [p, q] = layout.inverse[side];
        let middle = x * p + y * q + (0.5 * layout.cells[side] - 0.5);
        let half = (sides[0][0] * p + sides[0][1] * q).abs()
            + (sides[1][0] * p + sides[1][1] * q).abs()
            + margins[side];
        ranges[side] = [middle - half, middle + half];

        let ([p, q], [first, second]) = (sides[side], layout.sides);
        let max_distance = (p * first[1] - q * first[0]).abs()
            + (p * second[1] - q * second[0]).abs()
            + ((p.abs() + q.abs()) * (2.0 * SLACK) + area);
        close &= (p * y - q * x).abs().simd_le(max_distance).to_bitmask();
    }
    let (touched, spans) = layout.find_touched(ranges);
    (touched & close, spans)
}

/// Counts lit rays, and the edges of the patches that they make.
#[inline(always)]
fn count_exposed<S: Simd>(simd: S, hit: &Masks, lit: &Masks) -> Exposed {
    /// The shift to a ray's neighbour in its block, and the rays that have one, for two blocks.
    const NEIGHBOURS: [(u32, u32); 2] = [(1, 0x7777_7777), (4, 0x0fff_0fff)];
    let halves = |masks: &Masks| bytemuck::cast::<_, [[u32; LANES]; 2]>(*masks);
    let (mut rays, mut edges) = (u32x16::splat(simd, 0), u32x16::splat(simd, 0));
    for (hit, lit) in halves(hit).into_iter().zip(halves(lit)) {
        let (hit, lit) = (u32x16::load_array(simd, hit), u32x16::load_array(simd, lit));
        rays += lit.count_ones();
        for (shift, paired) in NEIGHBOURS {
            let (changes, both_hit) = ((lit ^ (lit >> shift)) & paired, hit & (hit >> shift));
            edges += (changes & both_hit).count_ones() + ((changes & !both_hit).count_ones() << 16);
        }
    }
    let edges = u64::from(edges.reduce_sum());
    Exposed {
        rays: rays.reduce_sum().into(),
        shadow_edges: edges & 0xffff,
        outline_edges: edges >> 16,
    }
}
