//! Firing stages.

use super::Simulation;
use crate::error::Result;
use crate::ids::VesselId;
use crate::model::{EventKind, NO_STAGE};
use crate::propulsion::public::StagePolicy;
use crate::storage::{Handle, Row};

impl Simulation {
    pub(crate) fn set_stage_policies(
        &mut self,
        vessel: VesselId,
        policies: &[StagePolicy],
    ) -> Result<()> {
        let index = self.find(vessel)?.0;
        self.shared.schedule.invalidate_reservation();
        self.vessels[index].propulsion.stages.set_policies(&self.arena, policies)
    }

    /// Ignites the requests that wait for `stage`, then cuts its decouplers.
    pub(crate) fn fire_stage(&mut self, index: usize, stage: u16) -> Result<()> {
        self.compact_rows(index)?;
        let code = i32::from(stage);
        let stages = self.vessels[index].parts.stage.iter();
        let decoupler_count = stages.filter(|&&other| other == code).count();
        if decoupler_count > 0 {
            self.check_migration_headroom(&[index], decoupler_count)?;
        }
        self.vessels[index].flow.ignite(code);
        self.vessels[index].propulsion.stages.record_firing(stage, self.shared.clock.time());
        self.raise_event(self.vessels[index].id, EventKind::Staged { stage });
        if decoupler_count == 0 {
            return Ok(());
        }
        let first_piece = self.vessels.get_live_ids().len();
        let mut next = 0;
        while let Some(skipped) =
            self.vessels[index].parts.stage[next..].iter().position(|&other| other == code)
        {
            let row = Row::new(next + skipped);
            next += skipped + 1;
            let parts = &mut self.vessels[index].parts;
            let (decoupler, cuts) = (parts.id[row], std::mem::take(&mut parts.cuts[row]));
            parts.stage[row] = NO_STAGE;
            let top = self.shared.directory.find_row_in(index, cuts).unwrap_or(row);
            if cuts != decoupler && parts.parent[top].some().is_some() {
                self.detach_subtree(index, top, decoupler, None)?;
            }
        }
        self.migrate_subtrees(index, first_piece)
    }
}
