//! Named directions.

use super::{Exposure, Invalidation};
use crate::error::{Error, Result, check_finite, check_limit, require};
use crate::ids::DirectionKey;
use crate::model::{AreaQueries, Change, Pose};
use crate::storage::{Arena, Col, state};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

/// The most named directions of one vessel.
pub const MAX_NAMED_DIRECTIONS: usize = 64;

/// A named direction's components are rounded to multiples of 1 / this.
const QUANTIZATION_STEPS: f64 = 1024.0;

/// A host's direction, of any length, as a unit vector.
#[inline]
pub(crate) fn normalize_direction(toward: [f64; 3]) -> Result<DVec3> {
    for component in toward {
        check_finite("a direction's component", component)?;
    }
    let max_component = DVec3::from(toward).abs().max_element();
    require(max_component > 0.0, "a direction must not be zero")?;
    Ok((DVec3::from(toward) / max_component).normalize())
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Direction {
    /// As the host set it, so that a save rounds the same way.
    original: [f64; 3],
    /// The stamp at which `rounded` last changed.
    pub(super) changed_at: u64,
    rounded: [i32; 3],
    pub(super) key: DirectionKey,
}

impl Direction {
    fn new(key: DirectionKey, original: [f64; 3]) -> Result<Self> {
        let rounded = (normalize_direction(original)? * QUANTIZATION_STEPS).round();
        Ok(Self { original, changed_at: 0, rounded: rounded.as_ivec3().into(), key })
    }

    /// The vector that is cast.
    pub(super) fn to_unit_vector(self) -> DVec3 {
        IVec3::from(self.rounded).as_dvec3().normalize()
    }
}

state! {
    pub(super) struct Directions {
        /// In order of key.
        list: Col<Direction>,
    }
}

impl Directions {
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Direction {
        self.list[index]
    }

    #[inline]
    pub(super) fn find_index(&self, key: DirectionKey) -> Result<usize> {
        let index = self.list.binary_search_by_key(&key, |direction| direction.key);
        index.map_err(|_| Error::Invalid("the vessel has no direction with that key"))
    }

    pub(super) fn iter_unit_vectors(&self) -> impl Iterator<Item = DVec3> {
        self.list.iter().map(|direction| direction.to_unit_vector())
    }

    fn insert(&mut self, arena: &Arena, direction: Direction) -> Result<()> {
        check_count(self.list.len() + 1)?;
        let index = self.list.partition_point(|other| other.key < direction.key);
        self.list.append(arena, direction)?;
        self.list[index..].rotate_right(1);
        Ok(())
    }

    pub(super) fn check_merge(&self, guest: &Self) -> Result<()> {
        let new = guest.list.iter().filter(|direction| self.find_index(direction.key).is_err());
        check_count(self.list.len() + new.count())
    }

    pub(super) fn inherit(
        &mut self,
        arena: &Arena,
        source: &Self,
        pose: Option<&Pose>,
    ) -> Result<()> {
        for &Direction { key, original, .. } in source.list.iter() {
            if self.find_index(key).is_err() {
                let toward = match pose {
                    Some(pose) => (pose.get_rotation() * normalize_direction(original)?).into(),
                    None => original,
                };
                self.insert(arena, Direction::new(key, toward)?)?;
            }
        }
        Ok(())
    }
}

fn check_count(count: usize) -> Result<()> {
    check_limit("named directions of one vessel", count, MAX_NAMED_DIRECTIONS)
}

impl Exposure {
    #[inline]
    pub(crate) fn has_direction(&self, key: DirectionKey) -> bool {
        self.directions.find_index(key).is_ok()
    }

    /// The vessel has no direction with `key`.
    pub(crate) fn add_direction(
        &mut self,
        arena: &Arena,
        key: DirectionKey,
        toward: [f64; 3],
    ) -> Result<Change> {
        self.directions.insert(arena, Direction::new(key, toward)?)?;
        self.cache.invalidate_layout();
        Ok(Change::Directions)
    }

    /// Writes an existing direction in place.
    pub(crate) fn update_direction(
        &mut self,
        key: DirectionKey,
        toward: [f64; 3],
    ) -> Result<Invalidation> {
        let (index, new) = (self.directions.find_index(key)?, Direction::new(key, toward)?);
        let direction = &mut self.directions.list[index];
        direction.original = toward;
        if direction.rounded == new.rounded {
            return Ok(Invalidation::None);
        }
        (direction.rounded, direction.changed_at) = (new.rounded, self.stamps.advance());
        Ok(Invalidation::Areas)
    }

    pub(crate) fn get_direction(&self, key: DirectionKey) -> Result<[f64; 3]> {
        Ok(self.directions.list[self.directions.find_index(key)?].original)
    }

    pub(crate) fn iter_directions(
        &self,
    ) -> impl ExactSizeIterator<Item = (DirectionKey, [f64; 3])> {
        self.directions.list.iter().map(|direction| (direction.key, direction.original))
    }

    /// `area_queries` are compiled.
    pub(crate) fn remove_direction(
        &mut self,
        key: DirectionKey,
        area_queries: &AreaQueries,
    ) -> Result<([f64; 3], Change)> {
        let original = self.get_direction(key)?;
        let is_unused = !area_queries.toward.contains(&key);
        require(is_unused, "a command's per_area_toward still names that direction")?;
        self.directions.list.retain(|direction| direction.key != key);
        self.cache.remove_direction(key);
        Ok((original, Change::Directions))
    }
}
