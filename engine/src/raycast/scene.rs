//! One vessel's colliders, laid out for casting.

use super::masks::MaskSampler;
use super::pieces::{PieceSizes, Pieces};
use super::projected_scene::ProjectedScene;
use super::sums::{PartResult, to_reflection};
use super::surface::Surface;
use super::view_frame::ViewFrame;
use super::{Mesh, Sampling, Shape, grid, windows};
use crate::error::Result;
use crate::model::{PartRow, Pose, Reflectance};
use crate::storage::{Arena, Col, plain_state, state};
use bumpalo::{Bump, collections::Vec as BumpVec};
use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, Mat3, Vec3Swizzles};
use ullage_kernels::Isa;
use ullage_kernels::rays::{
    CoverageCaster, Frame, Kind, LANES, Outputs, Solid, Solids, compute_area_tensor,
};

/// A cast for more than 1 in this many solids visits most of them, and so projects all at once.
const DENSE_RATIO: usize = 32;
/// In radii. A longer capsule is narrower than rays can resolve.
const MAX_CAPSULE_LENGTH: f64 = 1e9;

/// A collider in the vessel's frame.
#[derive(Clone, Copy)]
pub(crate) struct Instance {
    /// `PartRow::NONE` for an occluder. On an exact tie the lower row wins.
    pub(crate) owner: PartRow,
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    /// Along the shape's own axes.
    pub(crate) scale: [f64; 3],
    pub(crate) enabled: bool,
}

/// What a cast reads besides the scene.
#[derive(Clone, Copy)]
pub(crate) struct Cast<'a> {
    /// The world's meshes, by [`crate::ids::MeshId::slot`].
    pub(crate) meshes: &'a [Mesh],
    pub(crate) sampling: Sampling,
    /// Toward the source, of about unit length.
    pub(crate) toward: DVec3,
    /// Empty, and with capacity for [`Scene::count_scratch_bytes`].
    pub(crate) scratch: &'a Bump,
}

/// A solid that is a mesh.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MeshRef {
    slot: u32,
    /// 1 for the hull.
    convex: u32,
}

impl MeshRef {
    #[inline]
    pub(super) fn get_surface(self, meshes: &[Mesh]) -> &Surface {
        meshes[self.slot as usize].get_surface(self.convex != 0)
    }
}

/// What a cast computes besides areas toward the source.
#[derive(Clone, Copy, Default)]
pub(crate) struct CastRequest<'a> {
    /// The parts to measure, or `None` for all.
    pub(crate) selected: Option<&'a [PartRow]>,
    pub(crate) has_opposite: bool,
    pub(crate) has_centres: bool,
    /// By part, to compute loads.
    pub(crate) reflectances: Option<&'a [Reflectance]>,
}

/// What depends on all the solids that belong to parts.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// `None` if no part has anything for a ray to hit.
    frame: Option<Frame>,
    /// See [`compute_area_tensor`].
    area_tensor: Mat3,
}

plain_state!(Extent);

state! {
    /// One vessel's colliders and occluders, as solids in the order of their owners.
    pub(crate) struct Scene {
        pub(super) solids: Col<Solids>,
        /// By solid.
        pub(super) owner: Col<PartRow>,
        /// By solid; unused unless it is a mesh.
        pub(super) mesh: Col<MeshRef>,
        /// Each part's first solid, then the first occluder's, then their count.
        first_of_part: Col<u32>,
        /// Each instance's solid, in the order of the rebuild.
        solid_of_instance: Col<u32>,
        /// Empty under grid sampling.
        pieces: Pieces,
        extent: Extent,
        /// `extent` and the tree over `pieces` match the solids.
        is_fitted: bool,
    }
}

impl Instance {
    fn find_surface<'a>(&self, meshes: &'a [Mesh]) -> Option<&'a Surface> {
        find_surface(self.shape, meshes)
    }

    fn to_solid(self, meshes: &[Mesh]) -> Solid {
        let (rotation, scale) =
            (DMat3::from_quat(self.pose.get_rotation()), DVec3::from(self.scale));
        let round = |radius: f64, height: f64| DVec3::new(radius, height / 2.0, radius);
        let (mut offset, mut fill) = (DVec3::ZERO, 1.0);
        let (kind, half, radii) = match self.shape {
            Shape::Box { size } => (Kind::Box, DVec3::from(size) / 2.0, [1.0; 2]),
            Shape::Sphere { radius } => (Kind::Sphere, DVec3::splat(radius), [0.0; 2]),
            Shape::Cylinder { radius, height } => (Kind::Cylinder, round(radius, height), [1.0; 2]),
            Shape::Capsule { radius, height } => (
                Kind::Capsule,
                DVec3::splat(radius),
                [(height / 2.0 / radius).min(MAX_CAPSULE_LENGTH); 2],
            ),
            Shape::Cone { radius, top_radius, height } => {
                let widest = radius.max(top_radius);
                if height == 0.0 || radius == top_radius {
                    (Kind::Cylinder, round(widest, height), [1.0; 2])
                } else {
                    (Kind::Cone, round(widest, height), [radius / widest, top_radius / widest])
                }
            }
            Shape::Mesh { mesh, convex } => {
                let surface = meshes[mesh.slot()].get_surface(convex);
                (offset, fill) = (surface.centre, surface.fill);
                (if surface.count == 0 { Kind::Absent } else { Kind::Mesh }, surface.half, [1.0; 2])
            }
        };
        Solid {
            kind: if self.enabled { kind } else { Kind::Absent },
            centre: (DVec3::from(self.pose.position) + rotation * (offset * scale)).into(),
            axes: [0, 1, 2]
                .map(|axis| (rotation.col(axis) * scale[axis].signum()).as_vec3().into()),
            half: (half * scale.abs()).into(),
            radii: radii.map(|radius| radius as f32),
            fill: if self.owner == PartRow::NONE { 0.0 } else { fill },
        }
    }
}

/// The first call for a mesh's hull allocates.
fn find_surface(shape: Shape, meshes: &[Mesh]) -> Option<&Surface> {
    let Shape::Mesh { mesh, convex } = shape else { return None };
    Some(meshes[mesh.slot()].get_surface(convex))
}

impl Scene {
    /// Allocates for instances of these `shapes`, and computes their hulls. A rebuild with them must
    /// come before the next cast.
    pub(crate) fn reserve(
        &mut self,
        arena: &Arena,
        (meshes, sampling): (&[Mesh], Sampling),
        part_count: usize,
        shapes: impl Iterator<Item = Shape>,
    ) -> Result<()> {
        let (mut count, mut sizes) = (0_usize, PieceSizes::default());
        for shape in shapes {
            sizes.add_solid(find_surface(shape, meshes).map(|surface| &surface.mesh));
            count += 1;
        }
        self.solids.resize_unfilled(arena, count.div_ceil(LANES))?;
        self.owner.resize_unfilled(arena, count)?;
        self.mesh.resize_unfilled(arena, count)?;
        self.solid_of_instance.resize_unfilled(arena, count)?;
        self.first_of_part.resize_unfilled(arena, part_count + 2)?;
        if sampling == Sampling::Adaptive {
            return self.pieces.reserve(arena, sizes);
        }
        self.pieces = Pieces::default();
        Ok(())
    }

    /// Fills it with the `instances` that it was reserved for, in any order. It takes no memory but
    /// [`Scene::count_scratch_bytes`] of `scratch`.
    pub(crate) fn rebuild(
        &mut self,
        scratch: &Bump,
        meshes: &[Mesh],
        instances: impl Iterator<Item = Instance>,
    ) {
        let mut collected = BumpVec::with_capacity_in(self.owner.len(), scratch);
        instances.for_each(|instance| collected.push(instance));
        let (part_count, first) = (self.count_parts(), &mut *self.first_of_part);
        let get_group = |instance: &Instance| instance.owner.index().min(part_count);
        first.fill(0);
        collected.iter().for_each(|instance| first[get_group(instance) + 1] += 1);
        (1..first.len()).for_each(|group| first[group] += first[group - 1]);
        let next = scratch.alloc_slice_copy(first);
        let by_solid = scratch.alloc_slice_fill_copy(collected.len(), None);
        self.solids.last_mut().into_iter().for_each(|batch| *batch = Solids::zeroed());
        for (index, instance) in collected.iter().enumerate() {
            let (solid_index, solid) =
                (next[get_group(instance)] as usize, instance.to_solid(meshes));
            next[get_group(instance)] += 1;
            (self.solid_of_instance[index], self.owner[solid_index]) =
                (solid_index as u32, instance.owner);
            if let Shape::Mesh { mesh, convex } = instance.shape {
                self.mesh[solid_index] =
                    MeshRef { slot: mesh.slot() as u32, convex: convex.into() };
            }
            self.solids[solid_index / LANES].set(solid_index % LANES, &solid);
            by_solid[solid_index] =
                Some((solid, instance.find_surface(meshes).map(|surface| &surface.mesh)));
        }
        if !self.pieces.is_empty() {
            self.pieces.rebuild(by_solid.iter().flatten().copied(), scratch);
        }
        self.is_fitted = false;
    }

    /// Rewrites the pose, scale and flag of the instance that came at `index` in the rebuild. Its
    /// owner and shape must be the same.
    pub(crate) fn update_instance(&mut self, meshes: &[Mesh], index: usize, instance: &Instance) {
        let (solid_index, solid) =
            (self.solid_of_instance[index] as usize, instance.to_solid(meshes));
        self.solids[solid_index / LANES].set(solid_index % LANES, &solid);
        if !self.pieces.is_empty() {
            let mesh = instance.find_surface(meshes).map(|surface| &surface.mesh);
            self.pieces.update_solid(solid_index, solid, mesh);
        }
        self.is_fitted = false;
    }

    /// Call it between a rebuild or an update and the next cast.
    #[inline]
    pub(crate) fn fit(&mut self) {
        if std::mem::replace(&mut self.is_fitted, true) {
            return;
        }
        self.extent.frame = Frame::from_solids(Isa::current(), &self.solids);
        if let Some(frame) = self.extent.frame.filter(|_| !self.pieces.is_empty()) {
            let tensor = compute_area_tensor(Isa::current(), &self.solids, frame);
            self.extent.area_tensor = Mat3::from_cols_array_2d(&tensor);
            self.pieces.refit(frame);
        }
    }

    fn count_parts(&self) -> usize {
        self.first_of_part.len() - 2
    }

    /// How many solids belong to parts. The occluders' follow them.
    pub(super) fn count_own_solids(&self) -> usize {
        self.first_of_part[self.count_parts()] as usize
    }

    /// The most scratch that a rebuild or one cast takes, wherever the colliders move. A grid's
    /// loads take more.
    pub(crate) fn count_scratch_bytes(&self, sampling: Sampling) -> usize {
        let (batch_count, row_bytes) =
            (self.solids.len(), self.first_of_part.len() * size_of::<usize>());
        let rebuild_bytes =
            (self.owner.len() + 1) * size_of::<(Instance, Option<(Solid, usize)>)>();
        let sampling_bytes = match sampling {
            Sampling::Adaptive => windows::count_scratch_bytes(batch_count),
            Sampling::Grid { .. } => grid::count_scratch_bytes(batch_count),
        };
        let cast_bytes = ProjectedScene::count_scratch_bytes(batch_count) + sampling_bytes;
        rebuild_bytes.max(cast_bytes) + self.pieces.get_scratch_bytes() + row_bytes
    }

    fn get_view_frame(&self, toward: DVec3) -> Option<ViewFrame> {
        debug_assert!(self.is_fitted);
        Some(ViewFrame::new(self.extent.frame?, toward))
    }

    /// Roughly, the area of the vessel's outline in the view's units. It takes no projection, so
    /// a part's samples do not depend on which other parts are cast.
    fn estimate_vessel_area(&self, view: &ViewFrame) -> f32 {
        let toward = view.axes.z_axis.as_vec3();
        let sides = DVec3::from(self.extent.frame.unwrap_or_default().sides) / view.unit;
        let box_area = (sides.yzx() * sides.zxy()).dot(view.axes.z_axis.abs());
        toward.dot(self.extent.area_tensor * toward).max(0.0).min(box_area as f32)
    }

    /// Calls `report` with each requested part's index in the request and its result, in no set
    /// order. It reports none if no part has a solid.
    pub(crate) fn cast(
        &self,
        cast: Cast,
        request: CastRequest,
        report: &mut impl FnMut(usize, PartResult),
    ) {
        let Some(view) = &self.get_view_frame(cast.toward) else { return };
        let CastRequest { selected, has_opposite, has_centres, reflectances } = request;
        let positions = has_centres || reflectances.is_some();
        let outputs = Outputs { side_count: 1 + usize::from(has_opposite), positions };
        let (first, count) =
            (&*self.first_of_part, selected.map_or(self.count_parts(), <[_]>::len));
        let get_part = |index: usize| {
            let part = selected.map_or(index, |selected| selected[index].index());
            (first[part]..first[part + 1], reflectances.and_then(|all| to_reflection(all[part])))
        };
        if let Sampling::Grid { rays, min_spacing } = cast.sampling {
            let projected = ProjectedScene::new(self, cast, view);
            let sampler = grid::cast(&projected, (outputs, reflectances), rays, min_spacing);
            for index in 0..count {
                report(index, PartResult { sum: &sampler.measure_part(get_part(index).0), view });
            }
            return;
        }

        let mesh_refs = &*self.mesh;
        let get_mesh = |solid: u32| &mesh_refs[solid as usize].get_surface(cast.meshes).mesh;
        let (tree, is_dense) =
            (self.pieces.get_tree(&get_mesh), count * DENSE_RATIO > self.owner.len());
        let caster =
            CoverageCaster::new((tree, view.to_view(false)), outputs, is_dense, cast.scratch);
        let mut sampler = MaskSampler {
            caster,
            pieces: &self.pieces,
            vessel_area: self.estimate_vessel_area(view),
        };
        let mut unresolved = BumpVec::with_capacity_in(count, cast.scratch);
        for index in 0..count {
            let (solids, reflection) = get_part(index);
            match &sampler.measure_part(solids, reflection) {
                Some(sum) => report(index, PartResult { sum, view }),
                None => unresolved.push(index),
            }
        }
        if !unresolved.is_empty() {
            let projected = ProjectedScene::new(self, cast, view);
            windows::cast(&projected, outputs, unresolved.len(), |mut sampler| {
                for &index in &unresolved {
                    let (solids, reflection) = get_part(index);
                    report(
                        index,
                        PartResult { sum: &sampler.measure_part(solids, reflection), view },
                    );
                }
            });
        }
    }

    /// The part that each ray of a square image hits first, by its index counting row by row
    /// from the top, and how far toward the source it hits it, in metres. `PartRow::NONE` where a
    /// ray hits no part. Each index comes once, in no set order. The image just holds the
    /// vessel. It ignores the sampling, and may outgrow the scratch.
    pub(crate) fn render_image(
        &self,
        cast: Cast,
        side: usize,
        mut pixel: impl FnMut(usize, PartRow, f32),
    ) {
        match self.get_view_frame(cast.toward) {
            Some(view) => {
                grid::render_image(&ProjectedScene::new(self, cast, &view), side, &mut pixel)
            }
            None => (0..side * side).for_each(|index| pixel(index, PartRow::NONE, 0.0)),
        }
    }
}
