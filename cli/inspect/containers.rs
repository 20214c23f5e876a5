//! A vessel's containers and their priorities.

use crate::text::clear_residue;
use fxhash::{FxHashMap, FxHashSet};
use std::hash::Hash;
use ullage_engine::{
    ContainerDef, ContainerId, PartId, ResourceId, Result, Routing, VesselId, World,
};

/// A container as it is now.
pub struct ContainerInfo {
    pub id: ContainerId,
    pub part: PartId,
    pub def: ContainerDef,
}

impl ContainerInfo {
    /// The stored units, with rounding residue cleared for display.
    pub fn get_displayed_units(&self) -> f64 {
        clear_residue(self.def.stored, self.def.capacity)
    }
}

/// The keys that come with more than one priority. Only there does a priority decide anything.
pub fn find_tiered<K: Copy + Eq + Hash>(
    priorities: impl Iterator<Item = (K, i32)>,
) -> FxHashSet<K> {
    let mut first = FxHashMap::default();
    let differs =
        priorities.filter(|&(key, priority)| *first.entry(key).or_insert(priority) != priority);
    differs.map(|(key, _)| key).collect()
}

/// The vessel, resource and priority of each unlocked container.
pub fn list_priorities(
    world: &mut World,
    vessels: &[VesselId],
) -> Result<Vec<((VesselId, ResourceId), i32)>> {
    let (routing, mut priorities) = (read_routing_by_part(world, vessels)?, Vec::new());
    for &vessel in vessels {
        let unlocked =
            list_containers(world, vessel)?.into_iter().filter(|container| !container.def.locked);
        priorities.extend(unlocked.map(|container| {
            ((vessel, container.def.resource), routing[&container.part].priority)
        }));
    }
    Ok(priorities)
}

pub fn list_containers(world: &mut World, vessel: VesselId) -> Result<Vec<ContainerInfo>> {
    let ids = world.containers(vessel)?.to_vec();
    let container =
        |id| Ok(ContainerInfo { id, part: world.container_part(id)?, def: world.container(id)? });
    ids.into_iter().map(container).collect()
}

pub fn read_routing_by_part(
    world: &mut World,
    vessels: &[VesselId],
) -> Result<FxHashMap<PartId, Routing>> {
    let mut by_part = FxHashMap::default();
    for &vessel in vessels {
        let parts = world.parts(vessel)?.to_vec();
        let mut routing = vec![Routing { component: 0, stage: 0, priority: 0 }; parts.len()];
        world.read_routing(vessel, &mut routing)?;
        by_part.extend(parts.into_iter().zip(routing));
    }
    Ok(by_part)
}
