//! Saving and restoring all that the ticks of some groups write.

use super::Flow;
use super::fast_path::shortcut;
use super::steps::form;
use crate::model::Containers;
use crate::storage::{Rollback, State, mix_hash, to_range};

impl Flow {
    /// The most bytes that [`Flow::visit_rollback_state`] visits, over all groups.
    pub(crate) fn count_rollback_bytes(&self, containers: &Containers) -> usize {
        containers.count_rollback_bytes()
            + self.steps.count_rollback_bytes()
            + self.requests.count_rollback_bytes()
            + self.commands.count_rollback_bytes()
    }

    /// Visits some groups' part of each column that is marked `rollback`. After writing the bytes,
    /// call [`Flow::reset_caches`].
    pub(crate) fn visit_rollback_state(
        &mut self,
        groups: &[u16],
        containers: &mut Containers,
        visit: &mut impl FnMut(&mut [u8]),
    ) {
        use std::iter::once;
        let request_count = self.requests.id.len();
        let count_requests =
            |&group: &u16| to_range(self.steps.groups[usize::from(group)].run_order).len();
        let has_all_requests = groups.iter().map(count_requests).sum::<usize>() == request_count;
        if has_all_requests {
            self.requests.visit_rollback_ranges(once(0..request_count), visit);
        }
        for &index in groups {
            let group = self.steps.groups[usize::from(index)];
            containers.visit_rollback_ranges(
                once(self.get_slot_range(self.get_group_pools(index))),
                visit,
            );
            self.steps.visit_rollback_ranges(once(to_range(group.steps)), visit);
            let compiled = self.steps.run_order[to_range(group.run_order)].iter();
            if !has_all_requests {
                let rows = compiled.clone().map(|request| request.row.index());
                self.requests.visit_rollback_ranges(rows.map(|row| row..row + 1), visit);
            }
            // Ticks write only the commands that have a total.
            let counted = compiled.filter(|request| request.form == form::COUNTED);
            let commands = counted.map(|request| to_range(self.requests.commands[request.row]));
            self.commands.visit_rollback_ranges(commands, visit);
        }
    }

    /// A hash of every column of the requests, commands and containers, marked or not. A rollback
    /// that leaves it different has missed a column that ticks write.
    pub(crate) fn compute_state_checksum(&self, containers: &Containers) -> u64 {
        let Containers { stored, capacity, .. } = containers;
        let tables = [self.requests.compute_checksum(), self.commands.compute_checksum()];
        tables.into_iter().chain([stored, capacity].map(State::compute_checksum)).fold(0, mix_hash)
    }

    /// A hash of all that decides what the next ticks do, with which requests reach which pools.
    pub(crate) fn compute_input_checksum(&self, containers: &Containers) -> u64 {
        let (steps, pools) = (&self.steps, &self.pools);
        let reach = (0..steps.route.len()).flat_map(|step| self.iter_reached_pools(step));
        let levels = pools.levels.iter().map(|level| to_range(level.pools));
        let ranges = reach.chain(levels).map(|pools| (pools.start as u64) << 32 | pools.end as u64);
        let columns = [steps.source.compute_checksum(), containers.rows.compute_checksum()];
        ranges.chain(columns).fold(self.compute_state_checksum(containers), mix_hash)
    }

    /// Has some groups go on from state that has been written back.
    pub(crate) fn reset_caches(&mut self, groups: &[u16], containers: &Containers) {
        for &group in groups {
            let steps = to_range(self.steps.groups[usize::from(group)].steps);
            self.steps.shortcut[steps].fill(shortcut::NONE);
        }
        self.resum_pools(groups, containers);
    }
}
