//! Keeping occluded vessels up to date with the vessels that occlude them.

use super::{CastBorrows, CastScheduler};
use crate::error::{Result, check_limit, require};
use crate::exposure::public::{ExposureMemory, Occluder, OccluderBody};
use crate::exposure::{Assets, Exposure};
use crate::model::Change;
use crate::raycast::check_scale;
use crate::storage::MAX_ROWS;

/// The most colliders that the vessels listed as one vessel's occluders may have, when listed.
const MAX_OCCLUDING_COLLIDERS: usize = 1 << 20;

impl CastScheduler {
    #[inline]
    pub(crate) fn have_occluders_moved(&self) -> bool {
        self.have_occluders_moved
    }
}

impl CastBorrows<'_> {
    /// Replaces the occluders of the vessel at `index`, in place if only their poses differ.
    pub(crate) fn set_occluders(
        &mut self,
        index: usize,
        occluders: &[Occluder],
        assets: &Assets,
    ) -> Result<()> {
        self.check_occluders(index, occluders, assets)?;
        let exposure = &mut self.vessels[index].exposure;
        let bodies = exposure.iter_occluders().map(|occluder| occluder.body);
        if bodies.eq(occluders.iter().map(|occluder| occluder.body)) {
            self.scheduler.have_occluders_moved |=
                exposure.set_occluder_poses(occluders, self.context.ticks);
            return Ok(());
        }
        let occluded = &mut self.scheduler.occluded_vessels;
        occluded.reserve(self.context.arena, 1)?;
        let change = exposure.replace_occluders(self.context.arena, occluders)?;
        if let Err(position) = occluded.binary_search(&(index as u32)) {
            occluded.push(index as u32);
            occluded[position..].rotate_right(1);
        }
        for occluder in occluders {
            if let OccluderBody::Vessel(id) = occluder.body {
                self.vessels[self.context.directory.find(id)?.0].exposure.mark_as_occluder();
            }
        }
        self.apply_occluder_change(index, change);
        Ok(())
    }

    fn check_occluders(&self, index: usize, occluders: &[Occluder], assets: &Assets) -> Result<()> {
        check_limit("occluders of one vessel", occluders.len(), MAX_ROWS)?;
        let mut collider_count = 0_usize;
        for occluder in occluders {
            occluder.pose.checked()?;
            match occluder.body {
                OccluderBody::Vessel(id) => {
                    let other_index = self.context.directory.find(id)?.0;
                    let other = &self.vessels[other_index];
                    require(other_index != index, "a vessel cannot be its own occluder")?;
                    require(other.id == id, "a docked guest cannot be an occluder: name its host")?;
                    let count = other.exposure.get_collider_ids().len();
                    collider_count = collider_count.saturating_add(count);
                }
                OccluderBody::Shape { shape, scale } => {
                    assets.check_shape(shape)?;
                    check_scale(scale)?;
                }
            }
        }
        check_limit("colliders in one vessel's occluders", collider_count, MAX_OCCLUDING_COLLIDERS)
    }

    fn apply_occluder_change(&mut self, index: usize, change: Change) {
        self.scheduler.have_occluders_moved |= change != Change::None;
        self.vessels.apply_change(index, change);
    }

    /// Removes the vessel at `index` from every list of occluders.
    pub(super) fn remove_from_occluders(&mut self, index: usize) {
        if !self.vessels[index].exposure.occludes_others() {
            return;
        }
        let id = self.vessels[index].id;
        for position in 0..self.scheduler.occluded_vessels.len() {
            let occluded_index = self.scheduler.occluded_vessels[position] as usize;
            let change = self.vessels[occluded_index].exposure.remove_occluder(id);
            self.apply_occluder_change(occluded_index, change);
        }
    }

    /// Brings occluded vessels up to date with their occluders, in a world that is compiled.
    pub(crate) fn update_occluders(&mut self) -> Result<()> {
        for position in 0..self.scheduler.occluded_vessels.len() {
            let index = self.scheduler.occluded_vessels[position] as usize;
            let invalidation = Exposure::update_occluders(
                (self.vessels, index),
                (self.context, self.workers),
                |vessel| (&vessel.exposure, &vessel.parts),
            )?;
            self.scheduler.notify(index, &self.vessels[index], invalidation);
        }
        self.scheduler.have_occluders_moved = false;
        Ok(())
    }

    /// Empty unless a cap, or a tolerance of the vessel at `index` or of one that occludes it, can
    /// keep old areas in use. Occluders are up to date.
    pub(crate) fn save_memory(&self, index: usize) -> ExposureMemory {
        let (exposure, directory) = (&self.vessels[index].exposure, self.context.directory);
        let occluding = exposure.iter_occluders().filter_map(|occluder| match occluder.body {
            OccluderBody::Vessel(id) => Some(&self.vessels[directory.find(id).ok()?.0].exposure),
            OccluderBody::Shape { .. } => None,
        });
        let has_tolerance =
            occluding.chain([exposure]).any(|exposure| exposure.get_settings().tolerance != 0.0);
        let is_capped = self.scheduler.policy.casts_per_tick.is_some();
        if is_capped || has_tolerance {
            exposure.save_memory(directory, is_capped)
        } else {
            ExposureMemory::default()
        }
    }
}
