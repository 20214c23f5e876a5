//! Thrust directions and isp curves. Only a request that has been given either has a nozzle.

use super::Propulsion;
use crate::error::{Result, check_finite, check_limit, check_non_negative, require};
use crate::ids::{PartId, RequestId};
use crate::model::{Pose, RowMigration, part_owned};
use crate::storage::{Arena, Handle, Table, table};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

/// Metres per second squared: the factor from an isp to an exhaust velocity.
pub const STANDARD_GRAVITY: f64 = 9.80665;
/// The most points in an isp curve.
pub const MAX_ISP_POINTS: usize = 16;

/// One point of an engine's isp curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct IspPoint {
    /// Ambient pressure in atmospheres.
    pub pressure: f64,
    /// Specific impulse in seconds.
    pub isp: f64,
}

/// The thrust of one engine or of a vessel, in the vessel's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Thrust {
    /// Newtons.
    pub force: [f64; 3],
    /// Newton-metres about the frame's origin, with each force at its part's position.
    pub torque: [f64; 3],
}

table! {
    pub(crate) struct Nozzles(NozzleRecord, "engines in one vessel") {
        request: RequestId,
        part: PartId,
        /// In the part's frame, as given.
        direction: [f64; 3],
        /// How many points of `curve` are used.
        point_count: u8,
        curve: [IspPoint; MAX_ISP_POINTS],
    }
}
part_owned!(Nozzles, part);

pub(crate) fn check_pressure(pressure: f64) -> Result<f64> {
    check_non_negative("a pressure", pressure)
}

impl Propulsion {
    /// Sends nozzles after their parts, and drops those of removed requests.
    pub(crate) fn migrate_rows<V: AsMut<Self>>(
        &mut self,
        migration: &mut RowMigration<V>,
    ) -> Result<()> {
        let Nozzles { request, part, .. } = &mut self.nozzles;
        for (&request, part) in request.iter().zip(part.iter_mut()) {
            if migration.directory.find(request).is_err() {
                *part = PartId::null();
            }
        }
        migration
            .migrate_table(&mut self.nozzles, |propulsion: &mut Self| &mut propulsion.nozzles)
            .map(drop)
    }
}

/// A `row` is a request's index into the table, or `None` if the request has no nozzle.
impl Nozzles {
    pub(crate) const DEFAULT_DIRECTION: [f64; 3] = [0.0, 1.0, 0.0];

    pub(crate) fn check_direction(direction: [f64; 3]) -> Result<()> {
        direction.iter().try_for_each(|&value| check_finite("a thrust direction", value).map(drop))
    }

    /// Returns the curve's highest isp.
    pub(crate) fn check_curve(curve: &[IspPoint]) -> Result<f64> {
        check_limit("points in one isp curve", curve.len(), MAX_ISP_POINTS)?;
        let mut max_isp = 0.0_f64;
        for point in curve {
            check_non_negative("an isp curve's pressure", point.pressure)?;
            max_isp = max_isp.max(check_non_negative("an isp curve's isp", point.isp)?);
        }
        let is_ascending = curve.is_sorted_by(|low, high| low.pressure < high.pressure);
        require(is_ascending, "an isp curve's points are [pressure, isp], by rising pressure")?;
        require(max_isp > 0.0, "an isp curve needs a point with an isp above 0")?;
        Ok(max_isp)
    }

    /// Adds a nozzle with the default direction and no curve, and returns its row.
    pub(crate) fn add(&mut self, arena: &Arena, request: RequestId, part: PartId) -> Result<u16> {
        self.reserve(arena, 1)?;
        let (direction, curve) = (Self::DEFAULT_DIRECTION, Zeroable::zeroed());
        Ok(self.push(NozzleRecord { request, part, direction, point_count: 0, curve }).0)
    }

    pub(crate) fn get_direction(&self, row: Option<u16>) -> [f64; 3] {
        row.map_or(Self::DEFAULT_DIRECTION, |row| self.direction[usize::from(row)])
    }

    pub(crate) fn set_direction(&mut self, row: u16, direction: [f64; 3]) {
        self.direction[usize::from(row)] = direction;
    }

    pub(crate) fn get_curve(&self, row: Option<u16>) -> &[IspPoint] {
        let Some(row) = row.map(usize::from) else { return &[] };
        &self.curve[row][..self.point_count[row].into()]
    }

    /// `curve` is empty or has passed [`Nozzles::check_curve`].
    pub(crate) fn set_curve(&mut self, row: u16, curve: &[IspPoint]) {
        self.curve[usize::from(row)][..curve.len()].copy_from_slice(curve);
        self.point_count[usize::from(row)] = curve.len() as u8;
    }

    /// Newtons for each kilogram per second, in the vessel's frame. `isp` holds without a curve.
    pub(crate) fn compute_exhaust_velocity(
        &self,
        row: Option<u16>,
        (isp, part_pose): (f64, &Pose),
        pressure: f64,
    ) -> DVec3 {
        let isp = interpolate_isp(self.get_curve(row), pressure).unwrap_or(isp);
        // A length below 1 is the loss of canted nozzles. No nozzle gains thrust.
        let direction = DVec3::from(self.get_direction(row)).clamp_length_max(1.0);
        part_pose.get_rotation() * direction * (isp * STANDARD_GRAVITY)
    }
}

/// Linear between points and constant past the ends. `None` if `curve` is empty.
fn interpolate_isp(curve: &[IspPoint], pressure: f64) -> Option<f64> {
    let above = curve.iter().position(|point| point.pressure > pressure);
    Some(match above {
        None => curve.last()?.isp,
        Some(0) => curve[0].isp,
        Some(index) => {
            let (low, high) = (curve[index - 1], curve[index]);
            let weight = (pressure - low.pressure) / (high.pressure - low.pressure);
            low.isp + weight * (high.isp - low.isp)
        }
    })
}
