//! Exposure: one vessel's colliders, and each part's cached area toward a direction.
//!
//! Every cached area carries the stamp that its vessel had when it was cast, and is up to date while
//! none of its dependencies has a later one. So invalidating all of them costs one increment.
//! `prepare` only reserves memory: the scene is filled by the first cast that needs it.

mod assets;
mod cache;
mod colliders;
mod context;
mod direct;
mod directions;
mod estimates;
mod loads;
mod motion;
mod occluders;
mod octahedral_grid;
mod saving;
mod scene_cache;
mod settings;
mod table;
mod view_areas;

/// What the crate exports.
pub(crate) mod public {
    pub use super::cache::{Freshness, Reading};
    pub use super::colliders::ColliderDef;
    pub use super::direct::{MAX_IMAGE_SIDE, PartArea, Pixel};
    pub use super::directions::MAX_NAMED_DIRECTIONS;
    pub use super::estimates::TableStatus;
    pub use super::occluders::{Occluder, OccluderBody};
    pub use super::saving::{ExposureMemory, KeptArea};
    pub use super::settings::{ExposureSettings, MAX_TABLE_DIRECTIONS, MAX_TABLE_ENTRIES};
    pub use crate::raycast::{
        MAX_GRID_RAYS, MAX_MESH_TRIANGLES, Mesh, Sampling, Shape, SurfaceLoad,
    };
}

pub(crate) use assets::Assets;
pub(crate) use context::{CastContext, CastCounter, Lookup};
pub(crate) use directions::normalize_direction;
pub(crate) use view_areas::Cone;

use crate::error::Result;
use crate::jobs::Workers;
use crate::model::{AreaQueries, Change, CompileContext, Pose, RowMigration};
use crate::storage::{Arena, Directory, Table, state};
use cache::AreaCache;
use colliders::Colliders;
use directions::Directions;
use loads::LoadCache;
use motion::Motion;
use occluders::OccluderSet;
use scene_cache::SceneCache;
use settings::ExposureSettings;
use table::AreaTable;

state! {
    /// One vessel's colliders, directions and areas.
    pub(crate) struct Exposure {
        /// Its parts, colliders or sampling have changed since it was prepared.
        needs_prepare: bool,
        stamps: Stamps,
        settings: ExposureSettings,
        directions: Directions,
        cache: AreaCache,
        loads: LoadCache,
        colliders: Colliders,
        motion: Motion,
        occluders: OccluderSet,
        scene: SceneCache,
        table: AreaTable,
    }
}

state! {
    /// One vessel's logical clock. Stamp 0 is older than every valid result.
    struct Stamps {
        now: u64,
        /// The least stamp of a result that is up to date.
        invalidated_at: u64,
    }
}

impl Stamps {
    fn advance(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    fn invalidate(&mut self) {
        self.invalidated_at = self.advance();
    }
}

/// What a write in place has changed, which tells the scheduler which vessels to look at.
#[derive(Clone, Copy, PartialEq)]
#[must_use = "pass it to CastScheduler::notify"]
pub(crate) enum Invalidation {
    /// No cached area is affected.
    None,
    /// The vessel's own areas may be out of date.
    Areas,
    /// So may those of the vessels that it occludes.
    Colliders,
}

impl Exposure {
    /// Sends rows after their parts, and drops dead ones.
    pub(crate) fn migrate_rows<V: AsMut<Self>>(
        &mut self,
        migration: &mut RowMigration<V>,
    ) -> Result<()> {
        migration.migrate_table(&mut self.colliders, |system: &mut Self| &mut system.colliders)?;
        self.cache.migrate_rows(migration)
    }

    /// Refuses a docking that would pass a limit. Neither side has dead rows.
    pub(crate) fn check_merge(&self, guest: &Self) -> Result<()> {
        self.colliders.check_merge(&guest.colliders)?;
        self.directions.check_merge(&guest.directions)
    }

    /// Copies the directions that it lacks from `source`, whose frame is at `pose` in this one's
    /// (`None`: the same frame). A vessel that `is_new`, just split off, also copies its settings.
    pub(crate) fn inherit(
        &mut self,
        arena: &Arena,
        source: &Self,
        pose: Option<&Pose>,
        is_new: bool,
    ) -> Result<()> {
        if is_new {
            self.settings = source.settings;
        }
        self.directions.inherit(arena, &source.directions, pose)
    }

    /// Asserts that handles match rows.
    pub(crate) fn check_invariants(&self, directory: &Directory, vessel_index: usize) {
        directory.check_invariants(vessel_index, &self.colliders.id);
    }

    pub(crate) fn invalidate(&mut self, change: Change) {
        match change {
            Change::NewPart { .. } | Change::Parts => {
                self.needs_prepare = true;
                self.cache.invalidate_layout();
                self.table.invalidate_layout();
            }
            Change::Colliders { .. } => self.needs_prepare = true,
            // The edit has invalidated the layout that it affects.
            Change::Directions
            | Change::None
            | Change::Grids
            | Change::Docks
            | Change::Containers
            | Change::Routing { .. }
            | Change::Requests { .. }
            | Change::RequestRows
            | Change::Fittings { .. } => {}
        }
    }

    /// Runs after flow has compiled, whenever anything in the vessel was invalidated.
    pub(crate) fn prepare(
        &mut self,
        context: &CompileContext,
        area_queries: &AreaQueries,
        assets: &Assets,
        workers: &mut Workers,
    ) -> Result<()> {
        let part_count = context.parts.len();
        self.cache.prepare(context, &self.directions, area_queries)?;
        self.loads.prepare(context.arena, self.directions.len(), part_count)?;
        self.table.prepare(context.arena, part_count, &self.settings, workers)?;
        if self.needs_prepare {
            self.motion.reserve(context.arena, part_count, self.colliders.len())?;
            self.reserve_scene(context.arena, assets.get_meshes(), part_count, workers)?;
            let _ = self.invalidate_areas();
            self.motion.change_counts.structural += 1;
            self.needs_prepare = false;
        }
        Ok(())
    }
}
