//! A vessel's scene, filled when a cast first needs it.

use super::{CastContext, Exposure};
use crate::error::Result;
use crate::jobs::Workers;
use crate::model::{PartRow, Parts, Reflectance};
use crate::raycast::{
    Cast, CastRequest, Instance, Mesh, PartResult, Sampling, Scene, Shape, SurfaceLoad,
};
use crate::storage::{Arena, Scratch, Table, state};
use bumpalo::Bump;
use glam::DVec3;

state! {
    pub(super) struct SceneCache {
        scene: Scene,
        is_filled: bool,
    }
}

impl SceneCache {
    pub(super) fn update_instance(&mut self, meshes: &[Mesh], index: usize, instance: &Instance) {
        if self.is_filled {
            self.scene.update_instance(meshes, index, instance);
        }
    }

    /// The scene must have been filled, if the vessel has colliders.
    pub(super) fn get_caster<'a>(&'a self, meshes: &'a [Mesh], sampling: Sampling) -> Caster<'a> {
        Caster { scene: self.is_filled.then_some(&self.scene), meshes, sampling }
    }
}

/// All that casts for one vessel read. Threads share it.
#[derive(Clone, Copy)]
pub(super) struct Caster<'a> {
    /// `None` for a vessel with no colliders.
    scene: Option<&'a Scene>,
    meshes: &'a [Mesh],
    sampling: Sampling,
}

impl<'a> Caster<'a> {
    /// The scene and a cast toward a unit vector, unless there is nothing to hit.
    pub(super) fn build_cast(
        self,
        toward: DVec3,
        scratch: &'a Bump,
    ) -> Option<(&'a Scene, Cast<'a>)> {
        let Self { scene, meshes, sampling } = self;
        Some((scene?, Cast { meshes, sampling, toward, scratch }))
    }

    /// Calls `report` as [`Scene::cast`] does.
    #[inline]
    pub(super) fn cast(
        self,
        toward: DVec3,
        request: CastRequest,
        scratch: &'a Bump,
        mut report: impl FnMut(usize, PartResult),
    ) {
        if let Some((scene, cast)) = self.build_cast(toward, scratch) {
            scene.cast(cast, request, &mut report);
        }
    }

    /// The areas and centres of the parts in `rows`, in that order.
    pub(super) fn cast_rows(
        self,
        toward: DVec3,
        rows: &[PartRow],
        scratch: &'a Bump,
    ) -> &'a [(f64, [f64; 3])] {
        let results = scratch.alloc_slice_fill_copy(rows.len(), (0.0, [0.0; 3]));
        let request = CastRequest { selected: Some(rows), has_centres: true, ..Default::default() };
        self.cast(toward, request, scratch, |index, result| {
            results[index] = (result.get_area(0), result.compute_centre());
        });
        results
    }

    /// Writes every part's load, and returns their sum.
    pub(super) fn cast_loads(
        self,
        toward: DVec3,
        reflectances: &[Reflectance],
        scratch: &'a Bump,
        loads: &mut [SurfaceLoad],
    ) -> SurfaceLoad {
        let mut total = SurfaceLoad::default();
        loads.fill(total);
        let request = CastRequest { reflectances: Some(reflectances), ..Default::default() };
        self.cast(toward, request, scratch, |part, result| {
            loads[part] = result.compute_load(0, reflectances[part]);
            total.add_scaled(&loads[part], 1.0);
        });
        total
    }
}

impl Exposure {
    /// Those of its colliders, then those of its occluders.
    pub(super) fn iter_shapes(&self) -> impl Iterator<Item = Shape> + Clone {
        let own = self.colliders.shape.iter().map(|&shape| shape.into());
        own.chain(self.occluders.iter_instances().map(|instance| instance.shape))
    }

    /// Empties the scene, and reserves the memory for filling it and casting.
    pub(super) fn reserve_scene(
        &mut self,
        arena: &Arena,
        meshes: &[Mesh],
        part_count: usize,
        workers: &mut Workers,
    ) -> Result<()> {
        self.scene.is_filled = false;
        // A tolerance may start here, and a save from before it does not say what the host read.
        self.cache.clear_watched();
        // An area, a centre and a row for each part, and padding for alignment.
        let mut bytes = part_count * (4 * size_of::<f64>() + size_of::<PartRow>()) + 256;
        if !self.colliders.is_empty() {
            let mut scene = std::mem::take(&mut self.scene.scene);
            let result = scene.reserve(
                arena,
                (meshes, self.settings.sampling),
                part_count,
                self.iter_shapes(),
            );
            self.scene.scene = scene;
            result?;
            bytes += self.scene.scene.count_scratch_bytes(self.settings.sampling);
        }
        workers.reserve_scratch(bytes);
        Ok(())
    }

    /// Fills the scene of a prepared vessel, if no cast has yet, and fits it to any moves.
    pub(super) fn fill_scene(
        &mut self,
        parts: &Parts,
        context: CastContext,
        scratch: &mut Scratch,
    ) {
        if self.colliders.is_empty() {
            return;
        }
        let SceneCache { scene, is_filled } = &mut self.scene;
        if !std::mem::replace(is_filled, true) {
            let own = self.colliders.iter_instances(parts, context.directory);
            scene.rebuild(
                scratch.reset(),
                context.meshes,
                own.chain(self.occluders.iter_instances()),
            );
        }
        scene.fit();
    }

    pub(super) fn get_caster<'a>(&'a self, meshes: &'a [Mesh]) -> Caster<'a> {
        self.scene.get_caster(meshes, self.settings.sampling)
    }

    /// Roughly the duration of a cast for a few parts.
    pub(crate) fn estimate_cast_nanoseconds(&self) -> usize {
        5_000 + 20 * self.colliders.len()
    }

    /// Roughly the duration of casting one of a table's pairs.
    pub(crate) fn estimate_pair_nanoseconds(&self) -> usize {
        let per_collider = if self.settings.sampling == Sampling::Adaptive { 700 } else { 50 };
        30_000 + per_collider * self.colliders.len()
    }
}
