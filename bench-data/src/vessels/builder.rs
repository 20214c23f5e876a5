//! The builder that the rocket and station generators share.

use super::colliders::ColliderKind;
use super::{GeneratorResources, PARTS, Role, VesselConfig};
use fastrand::Rng;
use glam::{DQuat, DVec3};
use ullage_engine::{
    Command, ContainerDef, Error, PartDef, PartId, Pose, RequestDef, ResourceId, Result, VesselId,
    World,
};

/// A part to build, with its axis along y.
#[derive(Clone, Copy)]
pub(super) struct PartTemplate {
    pub(super) role: Role,
    /// Kilograms.
    pub(super) mass: f64,
    pub(super) collider_kind: ColliderKind,
    /// Full sizes in metres.
    pub(super) size: [f64; 3],
}

impl PartTemplate {
    pub(super) const fn new_round(
        role: Role,
        mass: f64,
        collider_kind: ColliderKind,
        width: f64,
        height: f64,
    ) -> Self {
        Self { role, mass, collider_kind, size: [width, height, width] }
    }

    pub(super) const fn new_box(role: Role, mass: f64, size: [f64; 3]) -> Self {
        Self { role, mass, collider_kind: ColliderKind::Box, size }
    }

    fn build_def(&self, pose: Pose) -> PartDef {
        PartDef { mass: self.mass, pose, user_data: self.role.user_data(), ..PartDef::default() }
    }
}

pub(super) fn build_pose(position: DVec3, rotation: DQuat) -> Pose {
    Pose { position: position.into(), rotation: rotation.to_array() }
}

/// The rotation that aligns the y axis with `axis`.
pub(super) fn align_y_axis(axis: DVec3) -> DQuat {
    DQuat::from_rotation_arc(DVec3::Y, axis.normalize())
}

/// One vessel under construction.
pub(super) struct VesselBuilder<'a> {
    pub(super) world: &'a mut World,
    pub(super) supplies: &'a GeneratorResources,
    pub(super) design: VesselConfig,
    pub(super) vessel: VesselId,
    pub(super) root: PartId,
    /// Parts still to add.
    pub(super) remaining_parts: usize,
    rng: Rng,
}

impl<'a> VesselBuilder<'a> {
    /// Starts a vessel with its root at the origin.
    pub(super) fn new(
        world: &'a mut World,
        supplies: &'a GeneratorResources,
        design: VesselConfig,
        role: Role,
        template: PartTemplate,
    ) -> Result<Self> {
        if !PARTS.contains(&design.parts) {
            let (what, value) = ("a generated vessel's part count", design.parts as f64);
            return Err(Error::BadNumber { what, expected: "from 10 to 60,000", value });
        }
        let (vessel, root) = world.add_vessel(&template.build_def(Pose::default()))?;
        world.set_vessel_user_data(vessel, role.user_data())?;
        let (remaining_parts, rng) = (design.parts - 1, Rng::with_seed(design.seed));
        let mut builder = Self { world, supplies, design, vessel, root, remaining_parts, rng };
        builder.build_collider(root, template)?;
        Ok(builder)
    }

    pub(super) fn draw_f64(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.f64()
    }

    /// Drawn as a `u32`, so that it is the same whatever the width of `usize`.
    pub(super) fn draw_index(&mut self, count: usize) -> usize {
        self.rng.u32(..count as u32) as usize
    }

    pub(super) fn add_part(
        &mut self,
        parent: PartId,
        template: PartTemplate,
        pose: Pose,
    ) -> Result<PartId> {
        self.add_staged_part(parent, template, pose, None)
    }

    pub(super) fn add_staged_part(
        &mut self,
        parent: PartId,
        template: PartTemplate,
        pose: Pose,
        decoupler_stage: Option<u16>,
    ) -> Result<PartId> {
        let part = self
            .world
            .add_part(parent, &PartDef { decoupler_stage, ..template.build_def(pose) })?;
        self.remaining_parts -= 1;
        self.build_collider(part, template)?;
        Ok(part)
    }

    /// A thin rod from one point to another.
    pub(super) fn add_rod(
        &mut self,
        parent: PartId,
        role: Role,
        width: f64,
        [from, to]: [DVec3; 2],
    ) -> Result<PartId> {
        let length = from.distance(to);
        let template =
            PartTemplate::new_round(role, 4.0 * length, ColliderKind::Cylinder, width, length);
        self.add_part(parent, template, build_pose(from.midpoint(to), align_y_axis(to - from)))
    }

    fn build_collider(&mut self, part: PartId, template: PartTemplate) -> Result<()> {
        if self.design.colliders {
            self.world.add_collider(
                part,
                &self.supplies.meshes.build_collider(template.collider_kind, template.size),
            )?;
        }
        Ok(())
    }

    /// Gives a part a container, with the share `fill_fraction` of it in use.
    pub(super) fn add_container(
        &mut self,
        part: PartId,
        resource: ResourceId,
        capacity: f64,
        fill_fraction: f64,
    ) -> Result<()> {
        let def = ContainerDef {
            stored: capacity * fill_fraction,
            ..ContainerDef::full(resource, capacity)
        };
        self.world.add_container(part, &def).map(drop)
    }

    pub(super) fn add_battery(&mut self, part: PartId, capacity: f64) -> Result<()> {
        let fill_fraction = self.draw_f64(0.6, 1.0);
        self.add_container(part, self.supplies.charge, capacity, fill_fraction)
    }

    pub(super) fn add_request(
        &mut self,
        part: PartId,
        role: Role,
        commands: &[Command],
    ) -> Result<()> {
        self.add_request_with_def(part, role, RequestDef::default(), commands)
    }

    pub(super) fn add_request_with_def(
        &mut self,
        part: PartId,
        role: Role,
        def: RequestDef,
        commands: &[Command],
    ) -> Result<()> {
        let def = RequestDef { user_data: role.user_data(), ..def };
        self.world.add_request(part, &def, commands).map(drop)
    }

    /// A request for about `rate` units of charge a second.
    pub(super) fn add_power_consumer(&mut self, part: PartId, role: Role, rate: f64) -> Result<()> {
        let rate = rate * self.draw_f64(0.5, 1.5);
        self.add_request(part, role, &[Command::consume(self.supplies.charge, rate)])
    }
}
