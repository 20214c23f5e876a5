//! Requests, and edits to them other than their commands.

use super::Flow;
use super::commands::Command;
use super::engines::NO_NOZZLE;
use super::stops::check_stop_delay;
use crate::error::{Result, check_finite, check_number, check_positive, require};
use crate::ids::{PartId, RequestId};
use crate::model::{Change, EditContext, NO_STAGE, PartRow, Parts, encode_stage, part_owned};
use crate::storage::{Handle, Row, Table, handle, table};

handle!(RequestId, Requests, "request");

pub(crate) type RequestRow = Row<Requests>;

table! {
    /// In order of creation.
    pub(crate) struct Requests(RequestRecord, "requests in one vessel") {
        id: RequestId => handle,
        part: PartId,
        fraction: f64 => rollback,
        /// Seconds.
        served: f64 => rollback,
        /// An `Outcome`.
        outcome: u32 => rollback,
        /// Units in all, and in the last tick.
        vented: f64 => rollback,
        venting: f64 => rollback,
        /// Switched on, and waiting for no stage.
        runs: u8 => rollback,
        active: u8 => rollback,
        /// Or `NO_STAGE`.
        ignition_stage: i32,
        /// Seconds. See `stops`.
        stop_delay: f64,
        stalled_seconds: f64 => rollback,
        minimum: f64,
        priority: f64,
        throttle: f64,
        /// Seconds, or 0 if it is no engine.
        isp: f64,
        /// Its row of propulsion's nozzles, or `NO_NOZZLE`.
        nozzle: u16,
        /// Its rows of `Commands` and of `Overrides`, as start and end.
        commands: [u16; 2],
        overrides: [u16; 2],
        has_key: u8,
        key: u64,
        /// Those below it in its part's tree of keys.
        branches: [RequestId; 2],
        order: u64,
        user_data: u64,
    }
}
part_owned!(Requests, part, id);

/// A request to add.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RequestDef {
    /// Whether it runs.
    pub active: bool,
    /// The least fraction, from 0 to 1, at which it is accepted.
    pub minimum: f64,
    /// Seconds for which a shortage has to keep its fraction at 0 before it raises
    /// [`EventKind::Stopped`](crate::EventKind::Stopped).
    pub stop_delay: f64,
    /// Higher runs first.
    pub priority: f64,
    /// From 0 to 1. It scales all the request's rates, and the power of the pumps that it drives.
    pub throttle: f64,
    /// Specific impulse in seconds, which makes it an engine.
    pub isp: Option<f64>,
    /// It does not run until this stage fires, which also makes it active.
    pub ignition_stage: Option<u16>,
    /// The host's key, by which [`World::request_by_key`](crate::World::request_by_key) finds it.
    /// One part has each key once.
    pub key: Option<u64>,
    /// Its position in the world's order of creation. Unless set, as by a save, it comes last.
    pub order: Option<u64>,
    /// The host's own.
    pub user_data: u64,
}

impl Default for RequestDef {
    fn default() -> Self {
        Self {
            active: true,
            minimum: 0.0,
            stop_delay: 1.0,
            priority: 0.0,
            throttle: 1.0,
            isp: None,
            ignition_stage: None,
            key: None,
            order: None,
            user_data: 0,
        }
    }
}

fn check_minimum(minimum: f64) -> Result<f64> {
    check_number("a request's minimum", minimum, (0.0..=1.0).contains(&minimum), "from 0 to 1")
}

#[inline]
pub(super) fn check_throttle(throttle: f64) -> Result<f64> {
    check_number("a throttle", throttle + 0.0, (0.0..=1.0).contains(&throttle), "from 0 to 1")
}

/// Adding 0 turns −0 into 0, so that the two sort as equals.
fn check_priority(priority: f64) -> Result<f64> {
    check_finite("a request's priority", priority + 0.0)
}

fn check_isp(isp: Option<f64>) -> Result<f64> {
    isp.map_or(Ok(0.0), |isp| check_positive("an isp", isp))
}

impl Flow {
    pub(crate) fn get_ignition_stages(&self) -> &[i32] {
        &self.requests.ignition_stage
    }

    pub(crate) fn ignite(&mut self, stage: i32) {
        for row in (0..self.requests.len()).map(Row::new) {
            if self.requests.ignition_stage[row] == stage {
                self.set_enabled(row, true, NO_STAGE);
            }
        }
    }

    #[inline]
    pub(super) fn set_enabled(&mut self, row: RequestRow, active: bool, ignition_stage: i32) {
        let requests = &mut self.requests;
        (requests.active[row], requests.ignition_stage[row]) = (active.into(), ignition_stage);
        let runs = u8::from(active && ignition_stage == NO_STAGE);
        if std::mem::replace(&mut requests.runs[row], runs) != runs {
            self.invalidate_fast_path(row);
        }
    }

    pub(crate) fn add_request(
        &mut self,
        (parts, part_row): (&mut Parts, PartRow),
        (def, commands): (&RequestDef, &[Command]),
        context: &mut EditContext,
    ) -> Result<(RequestId, Change)> {
        let (minimum, priority) = (check_minimum(def.minimum)?, check_priority(def.priority)?);
        let (throttle, isp) = (check_throttle(def.throttle)?, check_isp(def.isp)?);
        let stop_delay = check_stop_delay(def.stop_delay)?;
        let find_slot = |key| self.find_slot((parts, part_row), key, context.directory);
        let (slot, holder) = def.key.map(find_slot).transpose()?.unzip();
        require(holder.flatten().is_none(), "the part already has a request with that key")?;
        self.reserve_commands(commands, context)?;

        let order = def.order.unwrap_or(*context.next_order);
        let needs_compaction = self.requests.order.last().is_some_and(|&last| last > order);
        let id = context.insert_row(&mut self.requests, |id| RequestRecord {
            id,
            part: parts.id[part_row],
            fraction: 0.0,
            served: 0.0,
            outcome: 0,
            vented: 0.0,
            venting: 0.0,
            runs: (def.active && def.ignition_stage.is_none()).into(),
            active: def.active.into(),
            ignition_stage: encode_stage(def.ignition_stage),
            stop_delay,
            stalled_seconds: 0.0,
            minimum,
            priority,
            throttle,
            isp,
            nozzle: NO_NOZZLE,
            commands: [0; 2],
            overrides: [0; 2],
            has_key: def.key.is_some().into(),
            key: def.key.unwrap_or(0),
            branches: [RequestId::null(); 2],
            order,
            user_data: def.user_data,
        })?;
        self.append_commands(Row::new(self.requests.len() - 1), commands);
        if let Some(slot) = slot {
            self.set_slot(parts, slot, id);
        }
        context.claim_order(order);
        Ok((id, Change::Requests { needs_compaction }))
    }

    pub(crate) fn remove_request(
        &mut self,
        row: RequestRow,
        parts: &mut Parts,
        context: &mut EditContext,
    ) -> Result<(RequestDef, Change)> {
        let def = self.get_request(row);
        if def.key.is_some() {
            self.remove_key(row, parts, context.directory)?;
        }
        self.remove_commands(row);
        self.requests.part[row] = PartId::null();
        context.directory.retire(self.requests.id[row]);
        Ok((def, Change::Requests { needs_compaction: true }))
    }

    pub(crate) fn get_request(&self, row: RequestRow) -> RequestDef {
        let record = self.requests.get(row);
        RequestDef {
            active: record.active != 0,
            minimum: record.minimum,
            stop_delay: record.stop_delay,
            priority: record.priority,
            throttle: record.throttle,
            isp: (record.isp > 0.0).then_some(record.isp),
            ignition_stage: record.ignition_stage.try_into().ok(),
            key: (record.has_key != 0).then_some(record.key),
            order: Some(record.order),
            user_data: record.user_data,
        }
    }

    pub(crate) fn get_request_part(&self, row: RequestRow) -> PartId {
        self.requests.part[row]
    }

    pub(crate) fn get_request_ids(&self) -> &[RequestId] {
        &self.requests.id
    }

    /// Whether a request is switched on and waits for no stage.
    pub(crate) fn is_running(&self, row: RequestRow) -> bool {
        self.requests.runs[row] != 0
    }

    #[inline]
    pub(crate) fn set_active(&mut self, row: RequestRow, active: bool) {
        self.set_enabled(row, active, self.requests.ignition_stage[row]);
    }

    pub(crate) fn set_ignition_stage(&mut self, row: RequestRow, stage: Option<u16>) {
        self.set_enabled(row, self.requests.active[row] != 0, encode_stage(stage));
    }

    pub(crate) fn set_minimum(&mut self, row: RequestRow, minimum: f64) -> Result<()> {
        if std::mem::replace(&mut self.requests.minimum[row], check_minimum(minimum)?) != minimum {
            self.invalidate_fast_path(row);
        }
        Ok(())
    }

    pub(crate) fn set_priority(&mut self, row: RequestRow, priority: f64) -> Result<Change> {
        Ok(Change::write_routing(&mut self.requests.priority[row], check_priority(priority)?))
    }

    pub(crate) fn set_isp(&mut self, row: RequestRow, isp: Option<f64>) -> Result<()> {
        self.requests.isp[row] = check_isp(isp)?;
        Ok(())
    }
}
