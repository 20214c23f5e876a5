//! What a save needs besides the description, once a cap or a tolerance keeps old areas in use.

use super::cache::{CacheEntry, NEVER};
use super::motion::Anchor;
use super::{Exposure, Invalidation};
use crate::error::{Result, check_number, require};
use crate::ids::{ColliderId, DirectionKey, PartId};
use crate::model::{Parts, Pose};
use crate::storage::{Directory, Table};

/// The last area cast for a part toward a named direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeptArea {
    /// The part.
    pub part: PartId,
    /// The direction.
    pub toward: DirectionKey,
    /// Square metres.
    pub area: f64,
    /// In the vessel's frame; 0 where the area is.
    pub centre: [f64; 3],
    /// The world's time when it was cast, or `None` if the cap has yet to allow that.
    pub cast_at: Option<f64>,
    /// It waits to be cast again.
    pub out_of_date: bool,
    /// The host has read it since it was cast, so the next cast for the host includes it.
    pub watched: bool,
}

/// The cached state of a vessel's named directions. With no cap and no tolerance it is empty, since
/// every area then follows from the description. Tables are not part of it: no tick reads them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExposureMemory {
    /// The cached areas.
    pub areas: Vec<KeptArea>,
    /// For each collider that has moved within tolerance, the pose in the vessel's frame that its
    /// movement is measured from.
    pub collider_anchors: Vec<(ColliderId, Pose)>,
    /// The same for occluders, by their index in [`World::occluders`](crate::World::occluders).
    pub occluder_anchors: Vec<(usize, Pose)>,
}

impl Exposure {
    /// The vessel is compiled. `is_capped` says whether the world caps its casts.
    pub(crate) fn save_memory(&self, directory: &Directory, is_capped: bool) -> ExposureMemory {
        let to_saved = |entry: &CacheEntry| KeptArea {
            part: entry.part,
            toward: entry.key,
            area: entry.area,
            centre: entry.centre,
            cast_at: (entry.cast_at != NEVER).then_some(entry.cast_at),
            out_of_date: !self.is_up_to_date(entry),
            watched: entry.watched != 0,
        };
        // With no cap, an area that is out of date is never returned again.
        let is_needed = |area: &KeptArea| is_capped || !area.out_of_date || area.watched;
        let entries = self.cache.get_entries().iter();
        let mut areas: Vec<_> = entries.map(to_saved).filter(is_needed).collect();
        areas.sort_by_key(|area| (area.toward, directory.find(area.part).ok().map(|row| row.1.0)));
        let colliders = self.colliders.id.iter().zip(self.motion.anchors.iter());
        let occluders = self.occluders.entries.iter().enumerate();
        ExposureMemory {
            areas,
            collider_anchors: colliders
                .filter_map(|(&id, anchor)| Some((id, anchor.get_pose(&self.stamps)?)))
                .collect(),
            occluder_anchors: occluders
                .filter_map(|(index, entry)| Some((index, entry.anchor.get_pose(&self.stamps)?)))
                .collect(),
        }
    }

    /// The vessel is compiled.
    pub(crate) fn restore_memory(
        &mut self,
        (parts, directory, vessel_index): (&Parts, &Directory, usize),
        memory: &ExposureMemory,
    ) -> Result<Invalidation> {
        self.check_memory(directory, vessel_index, memory)?;
        for area in &memory.areas {
            let direction = (self.directions.find_index(area.toward)?, area.toward);
            let entry = self.cache.get_entry(parts, direction, directory.find(area.part)?.1);
            (entry.area, entry.centre) = (area.area, area.centre);
            (entry.cast_at, entry.watched) = (area.cast_at.unwrap_or(NEVER), area.watched.into());
            entry.stamp = if area.out_of_date { 0 } else { self.stamps.now };
        }
        self.motion.fill(&self.colliders, parts.len(), directory);
        for &(collider, pose) in &memory.collider_anchors {
            self.motion.anchors[directory.find(collider)?.1] = Anchor::new(pose, &self.stamps);
        }
        for &(index, pose) in &memory.occluder_anchors {
            self.occluders.entries[index].anchor = Anchor::new(pose, &self.stamps);
        }
        Ok(Invalidation::Areas)
    }

    fn check_memory(
        &self,
        directory: &Directory,
        vessel_index: usize,
        memory: &ExposureMemory,
    ) -> Result<()> {
        for area in &memory.areas {
            let is_own = directory.find(area.part)?.0 == vessel_index;
            require(is_own, "a kept area's part must be in its vessel")?;
            self.directions.find_index(area.toward)?;
            // These are results, which may exceed the limit on a host's numbers.
            let is_valid = (0.0..f64::INFINITY).contains(&area.area);
            check_number("a kept area", area.area, is_valid, "finite, and 0 or more")?;
            for value in area.centre.into_iter().chain(area.cast_at) {
                check_number("a kept area's centre or time", value, value.is_finite(), "finite")?;
            }
        }
        for &(collider, pose) in &memory.collider_anchors {
            let is_own = directory.find(collider)?.0 == vessel_index;
            require(is_own, "an anchor's collider must be in its vessel")?;
            pose.checked()?;
        }
        for &(index, pose) in &memory.occluder_anchors {
            require(index < self.occluders.entries.len(), "an anchor's occluder must exist")?;
            pose.checked()?;
        }
        Ok(())
    }
}
