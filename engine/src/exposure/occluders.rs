//! Other vessels and static shapes that occlude one vessel.
//!
//! An occluded vessel keeps its own copy of their colliders, so that its casts read no other vessel.

use super::motion::{Anchor, ChangeCounts, compute_bounding_radius};
use super::{CastContext, Exposure, Invalidation};
use crate::error::Result;
use crate::ids::VesselId;
use crate::jobs::Workers;
use crate::model::{Change, Parts, Pose};
use crate::raycast::{Instance, PackedShape, Shape};
use crate::storage::{Arena, Col, Handle, Row, Table, state};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

/// What an [`Occluder`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OccluderBody {
    /// Another vessel's colliders, as they move and change. It is dropped from the list when that
    /// vessel is removed, or docks as a guest.
    Vessel(VesselId),
    /// A solid that belongs to no vessel.
    Shape {
        /// The solid.
        shape: Shape,
        /// Along the shape's own axes.
        scale: [f64; 3],
    },
}

/// Something that shades a vessel and is no part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occluder {
    /// What it is.
    pub body: OccluderBody,
    /// Its frame, in that of the vessel that it shades.
    pub pose: Pose,
}

/// A shape in the occluded vessel's frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OccluderSolid {
    shape: PackedShape,
    scale: [f64; 3],
    pose: Pose,
    enabled: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OccluderEntry {
    /// Null for a static shape.
    vessel: VesselId,
    /// For a vessel, only its pose is used.
    solid: OccluderSolid,
    pub(super) anchor: Anchor,
    /// Metres from its origin to its farthest point, at most.
    bounding_radius: f64,
    /// That vessel's, when its colliders were last copied.
    copied_counts: ChangeCounts,
}

impl OccluderEntry {
    fn new(occluder: &Occluder) -> Self {
        let mut entry = Self::zeroed();
        (entry.solid.pose, entry.solid.enabled) = (occluder.pose, 1);
        match occluder.body {
            OccluderBody::Vessel(vessel) => entry.vessel = vessel,
            OccluderBody::Shape { shape, scale } => {
                (entry.solid.shape, entry.solid.scale) = (shape.into(), scale);
            }
        }
        entry
    }

    fn to_occluder(self) -> Occluder {
        let OccluderSolid { shape, scale, pose, .. } = self.solid;
        let static_body = OccluderBody::Shape { shape: shape.into(), scale };
        Occluder { body: self.vessel.some().map_or(static_body, OccluderBody::Vessel), pose }
    }
}

state! {
    pub(super) struct OccluderSet {
        /// Some vessel has listed this one as an occluder.
        occludes_others: bool,
        /// `solids` no longer follows from `entries`.
        needs_copy: bool,
        /// Its shapes may differ too, so the scene has to be reserved again.
        needs_reserve: bool,
        pub(super) entries: Col<OccluderEntry>,
        solids: Col<OccluderSolid>,
    }
}

impl OccluderSet {
    pub(super) fn iter_instances(&self) -> impl Iterator<Item = Instance> + Clone {
        self.solids.iter().map(|&OccluderSolid { shape, scale, pose, enabled }| Instance {
            owner: Row::NONE,
            shape: shape.into(),
            pose,
            scale,
            enabled: enabled != 0,
        })
    }

    fn copy_solids<'a>(
        &mut self,
        context: CastContext,
        get_vessel: impl Fn(usize) -> (&'a Exposure, &'a Parts),
    ) -> Result<()> {
        let CastContext { arena, directory, meshes, .. } = context;
        self.solids.clear();
        for entry in self.entries.iter_mut() {
            let Some(vessel) = entry.vessel.some() else {
                let OccluderSolid { shape, scale, .. } = entry.solid;
                entry.bounding_radius = compute_bounding_radius(shape.into(), scale, meshes);
                self.solids.append(arena, entry.solid)?;
                continue;
            };
            let (exposure, parts) = get_vessel(directory.find(vessel)?.0);
            self.solids.reserve(arena, exposure.colliders.len())?;
            entry.bounding_radius = 0.0;
            for instance in exposure.colliders.iter_instances(parts, directory) {
                let Instance { shape, pose, scale, enabled, .. } = instance;
                if enabled {
                    let radius = DVec3::from(pose.position).length()
                        + compute_bounding_radius(shape, scale, meshes);
                    entry.bounding_radius = entry.bounding_radius.max(radius);
                }
                let (shape, pose) = (shape.into(), entry.solid.pose.compose(&pose));
                self.solids.push(OccluderSolid { shape, scale, pose, enabled: enabled.into() });
            }
        }
        Ok(())
    }
}

impl Exposure {
    pub(crate) fn iter_occluders(&self) -> impl ExactSizeIterator<Item = Occluder> {
        self.occluders.entries.iter().map(|entry| entry.to_occluder())
    }

    /// Whether some vessel has listed this one as an occluder.
    #[inline]
    pub(crate) fn occludes_others(&self) -> bool {
        self.occluders.occludes_others
    }

    pub(crate) fn mark_as_occluder(&mut self) {
        self.occluders.occludes_others = true;
    }

    /// Writes the poses of `occluders`, whose bodies are those that it has. Returns whether any
    /// differs. `ticks` is the world's tick count.
    pub(crate) fn set_occluder_poses(&mut self, occluders: &[Occluder], ticks: u64) -> bool {
        let mut has_moved = false;
        for (entry, Occluder { pose, .. }) in self.occluders.entries.iter_mut().zip(occluders) {
            let previous = std::mem::replace(&mut entry.solid.pose, *pose);
            if previous != *pose {
                has_moved = true;
                let get_previous = || (previous, entry.bounding_radius);
                let tolerance = self.settings.tolerance;
                if entry.anchor.exceeds_tolerance(&self.stamps, tolerance, pose, get_previous) {
                    self.stamps.invalidate();
                    self.motion.mark_moving(ticks);
                }
            }
        }
        self.occluders.needs_copy |= has_moved;
        has_moved
    }

    /// `occluders` have been checked.
    pub(crate) fn replace_occluders(
        &mut self,
        arena: &Arena,
        occluders: &[Occluder],
    ) -> Result<Change> {
        let entries = &mut self.occluders.entries;
        entries.reserve(arena, occluders.len().saturating_sub(entries.len()))?;
        entries.clear();
        occluders.iter().for_each(|occluder| entries.push(OccluderEntry::new(occluder)));
        Ok(self.invalidate_occluders())
    }

    pub(crate) fn remove_occluder(&mut self, vessel: VesselId) -> Change {
        let was_listed = self.occluders.entries.retain(|entry| entry.vessel != vessel);
        if was_listed { self.invalidate_occluders() } else { Change::None }
    }

    fn invalidate_occluders(&mut self) -> Change {
        self.occluders.solids.clear();
        (self.occluders.needs_copy, self.occluders.needs_reserve) = (true, true);
        self.stamps.invalidate();
        Change::Directions
    }

    /// Brings the vessel at `index` up to date with the vessels that occlude it. All are compiled.
    pub(crate) fn update_occluders<V>(
        (vessels, index): (&mut [V], usize),
        (context, workers): (CastContext, &mut Workers),
        get_vessel: fn(&V) -> (&Self, &Parts),
    ) -> Result<Invalidation>
    where
        V: AsMut<Self>,
    {
        for entry_index in 0..vessels[index].as_mut().occluders.entries.len() {
            let Some(vessel) = vessels[index].as_mut().occluders.entries[entry_index].vessel.some()
            else {
                continue;
            };
            let motion = &get_vessel(&vessels[context.directory.find(vessel)?.0]).0.motion;
            let (counts, moving_until) = (motion.change_counts, motion.moving_until);
            let Self { occluders, stamps, motion, .. } = vessels[index].as_mut();
            let copied =
                std::mem::replace(&mut occluders.entries[entry_index].copied_counts, counts);
            occluders.needs_copy |= copied != counts;
            occluders.needs_reserve |= copied.structural != counts.structural;
            if copied.beyond_tolerance != counts.beyond_tolerance {
                stamps.invalidate();
                motion.moving_until = motion.moving_until.max(moving_until);
            }
        }
        if !vessels[index].as_mut().occluders.needs_copy {
            return Ok(Invalidation::None);
        }
        let mut occluders = std::mem::take(&mut vessels[index].as_mut().occluders);
        let result = occluders.copy_solids(context, |index| get_vessel(&vessels[index]));
        let part_count = get_vessel(&vessels[index]).1.len();
        let exposure = vessels[index].as_mut();
        exposure.occluders = occluders;
        result?;
        if exposure.occluders.needs_reserve {
            exposure.reserve_scene(context.arena, context.meshes, part_count, workers)?;
        }
        let instances = exposure.occluders.iter_instances();
        for (instance_index, instance) in (exposure.colliders.len()..).zip(instances) {
            exposure.scene.update_instance(context.meshes, instance_index, &instance);
        }
        (exposure.occluders.needs_copy, exposure.occluders.needs_reserve) = (false, false);
        Ok(Invalidation::Areas)
    }
}
