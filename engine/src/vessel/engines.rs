//! Engines: flow's requests joined with propulsion's nozzles and stage policies.

use super::Vessel;
use crate::error::{Result, check_length};
use crate::flow::{Engine, RequestRow};
use crate::ids::PartId;
use crate::model::{PartRow, Pose, Resources};
use crate::propulsion::public::{IspPoint, Thrust};
use crate::propulsion::{Nozzles, check_pressure};
use crate::storage::{Arena, Directory, Handle};
use glam::DVec3;

/// What a thrust depends on outside its vessel. The pressure is in atmospheres.
#[derive(Clone, Copy)]
pub(crate) struct ThrustContext<'a> {
    directory: &'a Directory,
    resources: &'a Resources,
    pressure: f64,
}

impl<'a> ThrustContext<'a> {
    pub(crate) fn new(
        directory: &'a Directory,
        resources: &'a Resources,
        pressure: f64,
    ) -> Result<Self> {
        Ok(Self { directory, resources, pressure: check_pressure(pressure)? })
    }
}

impl Vessel {
    /// Tells each request where its commands and its nozzle are, after rows have moved.
    pub(crate) fn index_requests(&mut self, directory: &Directory) {
        self.flow.index_commands();
        self.index_nozzles(directory);
    }

    pub(super) fn index_nozzles(&mut self, directory: &Directory) {
        for (nozzle, &request) in (0..).zip(&*self.propulsion.nozzles.request) {
            if let Ok((_, row)) = directory.find(request) {
                self.flow.set_nozzle(row, nozzle);
            }
        }
    }

    /// Asserts that each nozzle's request points back at it.
    pub(super) fn check_nozzles(&self, directory: &Directory) {
        for (nozzle, &request) in (0..).zip(&*self.propulsion.nozzles.request) {
            let row = directory.find(request).expect("a nozzle outlived its request").1;
            assert_eq!(self.flow.get_nozzle(row), Some(nozzle));
        }
    }

    fn find_or_add_nozzle(&mut self, arena: &Arena, row: RequestRow) -> Result<u16> {
        if let Some(nozzle) = self.flow.get_nozzle(row) {
            return Ok(nozzle);
        }
        let (request, part) = (self.flow.get_request_ids()[row], self.flow.get_request_part(row));
        let nozzle = self.propulsion.nozzles.add(arena, request, part)?;
        self.flow.set_nozzle(row, nozzle);
        Ok(nozzle)
    }

    pub(crate) fn set_thrust_direction(
        &mut self,
        arena: &Arena,
        row: RequestRow,
        direction: [f64; 3],
    ) -> Result<()> {
        Nozzles::check_direction(direction)?;
        let nozzle = self.find_or_add_nozzle(arena, row)?;
        self.propulsion.nozzles.set_direction(nozzle, direction);
        Ok(())
    }

    pub(crate) fn set_isp_curve(
        &mut self,
        arena: &Arena,
        row: RequestRow,
        curve: &[IspPoint],
    ) -> Result<()> {
        let max_isp = Nozzles::check_curve(curve)?;
        let nozzle = self.find_or_add_nozzle(arena, row)?;
        self.propulsion.nozzles.set_curve(nozzle, curve);
        self.flow.set_isp(row, Some(max_isp))
    }

    /// Also removes the request's isp curve.
    pub(crate) fn set_isp(&mut self, row: RequestRow, isp: Option<f64>) -> Result<()> {
        self.flow.set_isp(row, isp)?;
        if let Some(nozzle) = self.flow.get_nozzle(row) {
            self.propulsion.nozzles.set_curve(nozzle, &[]);
        }
        Ok(())
    }

    /// Newtons for each kilogram per second that `engine` consumes, in the vessel's frame.
    pub(crate) fn compute_exhaust_velocity(
        &self,
        engine: &Engine,
        part_pose: &Pose,
        pressure: f64,
    ) -> DVec3 {
        let nozzle = self.flow.get_nozzle(engine.row);
        self.propulsion.nozzles.compute_exhaust_velocity(nozzle, (engine.isp, part_pose), pressure)
    }

    /// The force and the torque of the last tick, in a compiled vessel.
    fn compute_loads(&self, engine: &Engine, context: ThrustContext) -> [DVec3; 2] {
        let fraction = self.flow.fractions()[engine.row];
        let (true, Ok((_, part))) = (fraction > 0.0, context.directory.find(engine.part)) else {
            return [DVec3::ZERO; 2];
        };
        let instructions = self.flow.iter_instructions(engine.row, &self.area_queries.area);
        let full_mass_flow: f64 = instructions
            .filter(|instruction| instruction.counts_for_isp)
            .map(|instruction| {
                instruction.rate * context.resources.get_density(instruction.resource)
            })
            .sum();
        let mass_flow = full_mass_flow * self.flow.get_throttles()[engine.row] * fraction;
        let pose = &self.parts.pose[part];
        let force = self.compute_exhaust_velocity(engine, pose, context.pressure) * mass_flow;
        [force, DVec3::from(pose.position).cross(force)]
    }

    /// The summed thrust of `engines` in the last tick.
    pub(crate) fn sum_thrust(
        &self,
        engines: impl Iterator<Item = Engine>,
        context: ThrustContext,
    ) -> Thrust {
        let (mut force, mut torque) = (DVec3::ZERO, DVec3::ZERO);
        for [own_force, own_torque] in engines.map(|engine| self.compute_loads(&engine, context)) {
            (force, torque) = (force + own_force, torque + own_torque);
        }
        Thrust { force: force.into(), torque: torque.into() }
    }

    pub(crate) fn read_thrusts(
        &self,
        context: ThrustContext,
        thrusts: &mut [Thrust],
    ) -> Result<()> {
        check_length(self.flow.get_request_ids().len(), thrusts.len())?;
        thrusts.fill(Thrust::default());
        for engine in self.flow.iter_engines() {
            thrusts[engine.row] = self.sum_thrust(std::iter::once(engine), context);
        }
        Ok(())
    }

    /// Gives a vessel that has just split off from `source` the policies of its own stages.
    pub(crate) fn inherit_staging(&mut self, arena: &Arena, source: &Self) -> Result<()> {
        let stages = self.parts.stage.iter().chain(self.flow.get_ignition_stages());
        let stages = stages.filter_map(|&stage| stage.try_into().ok());
        self.propulsion.stages.state.staged_at = source.propulsion.stages.state.staged_at;
        self.propulsion.stages.inherit_policies(arena, &source.propulsion.stages, stages)
    }

    /// Reroots the vessel, if `stage` would separate `followed` from the root, at the part that would
    /// be the root of its piece. Firing the stage then leaves that piece in this vessel.
    pub(crate) fn reroot_before_stage(
        &mut self,
        followed: PartId,
        stage: u16,
        directory: &Directory,
    ) {
        let parts = &self.parts;
        let find_location = |part| directory.find(part).ok();
        let cuts_joint = |row: PartRow, other_end| {
            parts.stage[row] == i32::from(stage) && parts.cuts[row] == other_end
        };
        let mut location = find_location(followed);
        while let Some((index, row)) = location {
            location = find_location(parts.parent[row]);
            let Some((_, parent)) = location else { return };
            if cuts_joint(row, PartId::null()) || cuts_joint(parent, parts.id[row]) {
                return self.reroot(parts.id[row], directory, index);
            }
        }
    }

    /// Adds a docking guest's policies for the stages that this vessel does not list.
    pub(super) fn merge_staging(&mut self, arena: &Arena, guest: &Self) -> Result<()> {
        let stages = guest.propulsion.stages.iter_policies().map(|policy| policy.stage);
        self.propulsion.stages.inherit_policies(arena, &guest.propulsion.stages, stages)
    }
}
