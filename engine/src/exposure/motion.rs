//! Whether a move is large enough to invalidate a vessel's areas.

use super::colliders::{ColliderRow, Colliders};
use super::{CastContext, Exposure, Invalidation, Stamps};
use crate::error::Result;
use crate::model::{PartRow, Parts, Pose};
use crate::raycast::{Mesh, Shape};
use crate::storage::{Arena, Col, Directory, Row, Table, plain_state, state};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

/// The pose of a collider or occluder when its vessel was last invalidated.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Anchor {
    pose: Pose,
    /// `pose` is recorded at the first move, so it is valid only if this is `invalidated_at`.
    stamp: u64,
}

impl Anchor {
    pub(super) fn new(pose: Pose, stamps: &Stamps) -> Self {
        Self { pose, stamp: stamps.invalidated_at }
    }

    /// `None` if nothing has moved since the vessel was last invalidated.
    pub(super) fn get_pose(&self, stamps: &Stamps) -> Option<Pose> {
        (self.stamp == stamps.invalidated_at).then_some(self.pose)
    }

    /// Whether the move to `pose` may leave a point farther than `tolerance` metres from where it
    /// was. `get_previous` gives the pose before the move, and the bounding radius in metres.
    #[inline]
    pub(super) fn exceeds_tolerance(
        &mut self,
        stamps: &Stamps,
        tolerance: f64,
        pose: &Pose,
        get_previous: impl FnOnce() -> (Pose, f64),
    ) -> bool {
        if tolerance == 0.0 {
            return true;
        }
        let (previous, radius) = get_previous();
        if self.get_pose(stamps).is_none() {
            *self = Self::new(previous, stamps);
        }
        let distance = DVec3::from(pose.position).distance(self.pose.position.into());
        let half_angle_sine =
            (pose.get_rotation() * self.pose.get_rotation().conjugate()).xyz().length();
        distance + 2.0 * half_angle_sine * radius > tolerance
    }
}

/// Metres from a scaled shape's origin to its farthest point, at most.
pub(super) fn compute_bounding_radius(shape: Shape, scale: [f64; 3], meshes: &[Mesh]) -> f64 {
    shape.compute_bounding_radius(meshes) * DVec3::from(scale).abs().max_element()
}

/// How often a vessel's own colliders have changed, for the vessels that it occludes.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ChangeCounts {
    total: u64,
    pub(super) beyond_tolerance: u64,
    /// Those in which colliders may have been added or removed.
    pub(super) structural: u64,
}

plain_state!(ChangeCounts);

state! {
    /// Its columns are reserved by `prepare`, and filled at the first move after it.
    pub(super) struct Motion {
        pub(super) change_counts: ChangeCounts,
        /// The tick count from which casting ahead resumes.
        pub(super) moving_until: u64,
        /// By collider.
        pub(super) anchors: Col<Anchor>,
        /// Each part's linked list of colliders: its head by part, and its links by collider.
        first_collider: Col<ColliderRow>,
        next_collider: Col<ColliderRow>,
    }
}

impl Motion {
    pub(super) fn reserve(
        &mut self,
        arena: &Arena,
        part_count: usize,
        collider_count: usize,
    ) -> Result<()> {
        self.anchors.clear();
        self.first_collider.clear();
        self.next_collider.clear();
        self.anchors.reserve(arena, collider_count)?;
        self.first_collider.reserve(arena, if collider_count == 0 { 0 } else { part_count })?;
        self.next_collider.reserve(arena, collider_count)
    }

    pub(super) fn fill(&mut self, colliders: &Colliders, part_count: usize, directory: &Directory) {
        if self.next_collider.len() == colliders.len() {
            return;
        }
        (0..part_count).for_each(|_| self.first_collider.push(Row::NONE));
        for row in (0..colliders.len()).map(Row::new) {
            let head = &mut self.first_collider[colliders.find_owner(row, directory)];
            self.next_collider.push(std::mem::replace(head, row));
            self.anchors.push(Anchor::zeroed());
        }
    }

    /// Records a move beyond tolerance, between the tick that made the count `ticks` and the next.
    pub(super) fn mark_moving(&mut self, ticks: u64) {
        self.moving_until = ticks + 2;
    }
}

impl Exposure {
    /// Puts all its areas out of date, and those of the vessels that it occludes.
    pub(crate) fn invalidate_areas(&mut self) -> Invalidation {
        self.stamps.invalidate();
        self.motion.change_counts.total += 1;
        self.motion.change_counts.beyond_tolerance += 1;
        Invalidation::Colliders
    }

    /// Whether it moved beyond tolerance in the last tick. `ticks` is the world's tick count.
    pub(crate) fn is_moving(&self, ticks: u64) -> bool {
        // A clock that has been set back must not suspend a vessel's casts for long.
        matches!(self.motion.moving_until.wrapping_sub(ticks), 1 | 2)
    }

    /// Runs `update` if a write in place `has_changed` a value. A vessel that awaits `prepare` is
    /// invalidated then, and needs no update.
    pub(super) fn track_change(
        &mut self,
        has_changed: bool,
        (parts, context): (&Parts, CastContext),
        update: impl FnOnce(&mut Self),
    ) -> Invalidation {
        if !has_changed || self.needs_prepare || self.colliders.is_empty() {
            return Invalidation::None;
        }
        self.motion.fill(&self.colliders, parts.len(), context.directory);
        update(self);
        Invalidation::Colliders
    }

    /// Updates the scene for a collider that has been written in place. `previous_poses` are its
    /// part's and its own before a move, or `None` for a change that no tolerance covers.
    pub(super) fn update_collider(
        &mut self,
        parts: &Parts,
        context: CastContext,
        row: ColliderRow,
        previous_poses: Option<[Pose; 2]>,
    ) {
        let instance = self.colliders.get_instance(row, parts, context.directory);
        self.scene.update_instance(context.meshes, row.index(), &instance);
        if let Some([part_pose, collider_pose]) = previous_poses {
            if !instance.enabled {
                return;
            }
            self.motion.change_counts.total += 1;
            let get_previous = || {
                let radius =
                    compute_bounding_radius(instance.shape, instance.scale, context.meshes);
                (part_pose.compose(&collider_pose), radius)
            };
            let (anchor, tolerance) = (&mut self.motion.anchors[row], self.settings.tolerance);
            if !anchor.exceeds_tolerance(&self.stamps, tolerance, &instance.pose, get_previous) {
                return;
            }
        }
        let _ = self.invalidate_areas();
        self.motion.mark_moving(context.ticks);
    }

    /// Writes the pose of the part in `part_row`, and moves its colliders with it.
    pub(crate) fn set_part_pose(
        &mut self,
        (parts, context): (&mut Parts, CastContext),
        part_row: PartRow,
        pose: Pose,
    ) -> Result<Invalidation> {
        let previous = std::mem::replace(&mut parts.pose[part_row], pose.checked()?);
        Ok(self.track_change(previous != pose, (parts, context), |exposure| {
            let mut next = exposure.motion.first_collider[part_row];
            while let Some(row) = next.some() {
                let previous_poses = [previous, exposure.colliders.pose[row]];
                exposure.update_collider(parts, context, row, Some(previous_poses));
                next = exposure.motion.next_collider[row];
            }
        }))
    }
}
