//! Forces and torques: direct casts, and a cache for named directions.

use super::{Exposure, Lookup, normalize_direction};
use crate::error::{Result, check_length};
use crate::ids::DirectionKey;
use crate::model::{PartRow, Parts, Reflectance};
use crate::raycast::SurfaceLoad;
use crate::storage::{Arena, Col, Table, state};
use bytemuck::{Pod, Zeroable};

/// The last cast of loads at one index of the vessel's directions.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LoadEntry {
    total: SurfaceLoad,
    stamp: u64,
}

state! {
    /// Empty until the host first reads a named direction's loads.
    pub(super) struct LoadCache {
        is_enabled: bool,
        /// By direction.
        entries: Col<LoadEntry>,
        /// By direction and then by part.
        part_loads: Col<SurfaceLoad>,
    }
}

impl LoadCache {
    /// Empties it, since directions may have changed index.
    pub(super) fn prepare(
        &mut self,
        arena: &Arena,
        direction_count: usize,
        part_count: usize,
    ) -> Result<()> {
        if self.is_enabled {
            self.entries.clear();
            self.part_loads.resize_unfilled(arena, direction_count * part_count)?;
            self.entries.reset(arena, direction_count, LoadEntry::zeroed())?;
        }
        Ok(())
    }
}

impl Exposure {
    pub(crate) fn set_reflectance(
        &mut self,
        parts: &mut Parts,
        row: PartRow,
        reflectance: Reflectance,
    ) -> Result<()> {
        reflectance.check()?;
        if std::mem::replace(&mut parts.reflectance[row], reflectance) != reflectance {
            self.loads.entries.fill(LoadEntry::zeroed());
            self.table.invalidate_loads();
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn has_load_cache(&self) -> bool {
        self.loads.is_enabled
    }

    pub(crate) fn create_load_cache(&mut self, arena: &Arena, part_count: usize) -> Result<()> {
        let mut cache = LoadCache { is_enabled: true, ..LoadCache::default() };
        cache.prepare(arena, self.directions.len(), part_count)?;
        self.loads = cache;
        Ok(())
    }
}

impl<'a> Lookup<'a> {
    /// Writes every part's load, and returns their sum.
    pub(crate) fn cast_loads(
        &mut self,
        toward: [f64; 3],
        loads: &mut [SurfaceLoad],
    ) -> Result<SurfaceLoad> {
        let (toward, parts) = (normalize_direction(toward)?, self.parts);
        check_length(parts.len(), loads.len())?;
        Ok(self.cast_once(|caster, scratch| {
            caster.cast_loads(toward, &parts.reflectance, scratch, loads)
        }))
    }

    /// The vessel's load toward a named direction, and each part's. The vessel has a load cache.
    pub(crate) fn read_loads(
        mut self,
        key: DirectionKey,
    ) -> Result<(SurfaceLoad, &'a [SurfaceLoad])> {
        let (index, parts) = (self.exposure.directions.find_index(key)?, self.parts);
        let range = index * parts.len()..(index + 1) * parts.len();
        if self.exposure.loads.entries[index].stamp < self.exposure.get_min_valid_stamp(index) {
            let toward = self.exposure.directions.get(index).to_unit_vector();
            let mut cache = std::mem::take(&mut self.exposure.loads);
            let loads = &mut cache.part_loads[range.clone()];
            let total = self.cast_once(|caster, scratch| {
                caster.cast_loads(toward, &parts.reflectance, scratch, loads)
            });
            cache.entries[index] = LoadEntry { total, stamp: self.exposure.stamps.now };
            self.exposure.loads = cache;
        }
        let cache = &self.exposure.loads;
        Ok((cache.entries[index].total, &cache.part_loads[range]))
    }
}
