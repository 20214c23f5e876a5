//! The power, rate and check valve of pumps and pipe ends.

use super::Pipes;
use super::defs::{FittingDef, Power, PumpInfo};
use super::table::{FittingRow, Shape};
use crate::error::{Result, check_non_negative, check_number, require};
use crate::model::{Change, EditContext};
use crate::storage::Directory;

/// Checks that the request of `power`, if any, is in the edited vessel.
pub(super) fn validate_power(power: Power, context: &EditContext) -> Result<()> {
    let Power::Request(request) = power else { return Ok(()) };
    let is_local = context.directory.find(request)?.0 == context.vessel_index;
    require(is_local, "a pump can only be powered by a request of its own vessel")
}

impl Pipes {
    fn can_pump(&self, row: FittingRow) -> bool {
        matches!(self.fittings.shape[row].kind, Shape::PUMP | Shape::END)
    }

    /// A pump is cut off as soon as its request is removed, although compaction clears the handle.
    pub(super) fn get_power(&self, row: FittingRow, directory: &Directory) -> Power {
        match self.fittings.get_power(row) {
            Power::Request(request) if directory.find(request).is_err() => Power::CutOff,
            power => power,
        }
    }

    pub(crate) fn get_pump(&self, row: FittingRow, directory: &Directory) -> Result<PumpInfo> {
        require(self.can_pump(row), "only a pump or a pipe end has a rate and a power")?;
        Ok(PumpInfo {
            rate: self.fittings.rate[row],
            flow_rate: self.fittings.flow_rate[row],
            power: self.get_power(row, directory),
            is_check_valve: self.fittings.shape[row].check_valve != 0,
        })
    }

    /// The pipes are compiled.
    pub(crate) fn is_pump_bypassed(&self, row: FittingRow) -> bool {
        self.segments.get_bypassed_pumps().binary_search(&row).is_ok()
    }

    pub(crate) fn set_power(
        &mut self,
        row: FittingRow,
        power: Power,
        context: &EditContext,
    ) -> Result<Change> {
        require(self.can_pump(row), "only a pump or a pipe end can be powered")?;
        if power == self.get_power(row, context.directory) {
            return Ok(Change::None);
        }
        require(self.fittings.shape[row].check_valve == 0, "a check valve needs no power")?;
        validate_power(power, context)?;
        self.fittings.write_power(row, power);
        self.write_source_heads(row);
        Ok(Change::Fittings { needs_compaction: false })
    }

    pub(crate) fn set_pump_rate(&mut self, row: FittingRow, rate: f64) -> Result<()> {
        require(self.can_pump(row), "only a pump or a pipe end has a rate")?;
        require(self.fittings.shape[row].check_valve == 0, "a check valve has no rate")?;
        self.fittings.rate[row] = check_non_negative("a pump's rate", rate)?;
        Ok(())
    }

    pub(crate) fn restore_flow_rate(&mut self, row: FittingRow, flow_rate: f64) -> Result<()> {
        let shape = self.fittings.shape[row];
        let message = "only a pump or an active pipe end of the segment model has a flow rate";
        require(shape.is_segment() && shape.active != 0, message)?;
        let is_valid = flow_rate >= 0.0 && flow_rate.is_finite();
        let expected = "a finite number of at least 0";
        self.fittings.flow_rate[row] = check_number("a flow rate", flow_rate, is_valid, expected)?;
        Ok(())
    }

    pub(crate) fn set_check_valve(&mut self, row: FittingRow, is_valve: bool) -> Result<Change> {
        let shape = &mut self.fittings.shape[row];
        require(shape.kind == Shape::PUMP, "only a pump can be a check valve")?;
        if (shape.check_valve != 0) == is_valve {
            return Ok(Change::None);
        }
        let message = "the pressure model has no check valves: use the segment model";
        require(shape.is_segment(), message)?;
        require(shape.powered == 0, "a check valve needs no power")?;
        shape.check_valve = is_valve.into();
        self.fittings.rate[row] = FittingDef::PUMP_RATE;
        Ok(Change::Fittings { needs_compaction: false })
    }
}
