//! Colliders: the solids that rays hit.

use super::{CastContext, Exposure, Invalidation};
use crate::error::Result;
use crate::ids::{ColliderId, PartId};
use crate::model::{Change, EditContext, PartRow, Parts, Pose, part_owned};
use crate::raycast::{Instance, PackedShape, Shape, check_scale};
use crate::storage::{Directory, Handle, Row, Table, handle, table};

handle!(ColliderId, Colliders, "collider");

pub(crate) type ColliderRow = Row<Colliders>;

table! {
    /// Each part's in the order that they were added.
    pub(crate) struct Colliders(ColliderRecord, "colliders in one vessel") {
        id: ColliderId => handle,
        part: PartId,
        shape: PackedShape,
        /// In its part's frame.
        pose: Pose,
        scale: [f64; 3],
        enabled: u8,
        user_data: u64,
    }
}
part_owned!(Colliders, part, id);

/// A collider to add.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColliderDef {
    /// Its solid.
    pub shape: Shape,
    /// In its part's frame.
    pub pose: Pose,
    /// Along the shape's own axes. A negative factor mirrors.
    pub scale: [f64; 3],
    /// One that is switched off affects nothing.
    pub enabled: bool,
    /// The host's own.
    pub user_data: u64,
}

impl ColliderDef {
    /// A collider that is centred on its part, unscaled and switched on.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::at([0.0; 3]), scale: [1.0; 3], enabled: true, user_data: 0 }
    }
}

impl Colliders {
    /// The row of a live collider's part.
    #[inline]
    pub(super) fn find_owner(&self, row: ColliderRow, directory: &Directory) -> PartRow {
        directory.find(self.part[row]).map_or(Row::NONE, |location| location.1)
    }

    /// A live collider in the vessel's frame.
    pub(super) fn get_instance(
        &self,
        row: ColliderRow,
        parts: &Parts,
        directory: &Directory,
    ) -> Instance {
        let owner = self.find_owner(row, directory);
        Instance {
            owner,
            shape: self.shape[row].into(),
            pose: parts.pose[owner].compose(&self.pose[row]),
            scale: self.scale[row],
            enabled: self.enabled[row] != 0,
        }
    }

    /// All of them in the vessel's frame. No row may be dead.
    pub(super) fn iter_instances(
        &self,
        parts: &Parts,
        directory: &Directory,
    ) -> impl Iterator<Item = Instance> + Clone {
        (0..self.len()).map(move |row| self.get_instance(Row::new(row), parts, directory))
    }
}

impl Exposure {
    /// `def.shape` has been checked against the world's meshes.
    pub(crate) fn add_collider(
        &mut self,
        part: PartId,
        def: &ColliderDef,
        context: &mut EditContext,
    ) -> Result<(ColliderId, Change)> {
        let (shape, pose, scale) = (def.shape.into(), def.pose.checked()?, check_scale(def.scale)?);
        let (enabled, user_data) = (def.enabled.into(), def.user_data);
        let make_record = |id| ColliderRecord { id, part, shape, pose, scale, enabled, user_data };
        let id = context.insert_row(&mut self.colliders, make_record)?;
        Ok((id, Change::Colliders { needs_compaction: false }))
    }

    pub(crate) fn remove_collider(
        &mut self,
        row: ColliderRow,
        context: &mut EditContext,
    ) -> (ColliderDef, Change) {
        let def = self.get_collider(row);
        self.colliders.part[row] = PartId::null();
        context.directory.retire(self.colliders.id[row]);
        (def, Change::Colliders { needs_compaction: true })
    }

    pub(crate) fn get_collider(&self, row: ColliderRow) -> ColliderDef {
        let ColliderRecord { shape, pose, scale, enabled, user_data, .. } = self.colliders.get(row);
        ColliderDef { shape: shape.into(), pose, scale, enabled: enabled != 0, user_data }
    }

    pub(crate) fn get_collider_part(&self, row: ColliderRow) -> PartId {
        self.colliders.part[row]
    }

    pub(crate) fn get_collider_ids(&self) -> &[ColliderId] {
        &self.colliders.id
    }

    pub(crate) fn set_collider_pose(
        &mut self,
        (parts, context): (&Parts, CastContext),
        row: ColliderRow,
        pose: Pose,
    ) -> Result<Invalidation> {
        let previous = std::mem::replace(&mut self.colliders.pose[row], pose.checked()?);
        Ok(self.track_change(previous != pose, (parts, context), |exposure| {
            let part_pose = parts.pose[exposure.colliders.find_owner(row, context.directory)];
            exposure.update_collider(parts, context, row, Some([part_pose, previous]));
        }))
    }

    pub(crate) fn set_collider_scale(
        &mut self,
        (parts, context): (&Parts, CastContext),
        row: ColliderRow,
        scale: [f64; 3],
    ) -> Result<Invalidation> {
        let previous = std::mem::replace(&mut self.colliders.scale[row], check_scale(scale)?);
        Ok(self.track_change(previous != scale, (parts, context), |exposure| {
            exposure.update_collider(parts, context, row, None);
        }))
    }

    pub(crate) fn set_collider_enabled(
        &mut self,
        (parts, context): (&Parts, CastContext),
        row: ColliderRow,
        enabled: bool,
    ) -> Invalidation {
        let previous = std::mem::replace(&mut self.colliders.enabled[row], enabled.into());
        self.track_change(previous != u8::from(enabled), (parts, context), |exposure| {
            exposure.update_collider(parts, context, row, None);
        })
    }
}
