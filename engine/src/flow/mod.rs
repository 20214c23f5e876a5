//! Flow: fuel and power between containers and requests.

mod balance;
mod commands;
mod container_groups;
mod engines;
mod events;
mod exhaustion;
mod fast_path;
mod groups;
mod keys;
mod level_index;
mod links;
mod pools;
mod queries;
mod reach;
mod requests;
mod rollback;
mod runner;
mod status;
mod steps;
mod stop_timers;
mod stops;
mod tick;
mod tiers;
mod variables;

/// What the crate exports.
pub(crate) mod public {
    pub use super::commands::{Command, IngredientOverride, Verb};
    pub use super::links::LinkDef;
    pub use super::queries::{FlowRates, Routing};
    pub use super::requests::RequestDef;
    pub use super::status::RequestStatus;
}

pub(crate) use engines::{Engine, Instruction};
pub(crate) use requests::RequestRow;
pub(crate) use variables::{NEGLIGIBLE_FRACTION, StockKind, StockVariable, Term, Variables};

use crate::error::Result;
use crate::ids::RequestId;
use crate::model::{
    AreaQueries, Change, CompileContext, ContainerRow, Containers, RowMigration, Tree, sort_rows,
};
use crate::storage::{Directory, Table, state, to_range};
use bumpalo::Bump;
use commands::{Commands, Overrides};
use links::Links;
use requests::Requests;

state! {
    /// One vessel's requests and links, and the plan compiled from them.
    pub(crate) struct Flow {
        needs_compile: bool,
        /// Some group is awake or stale.
        awake: bool,
        /// Every group is stale, whatever it says itself.
        all_stale: bool,
        /// Some request's fraction may be above 0.
        serving: bool,
        event_buffer: events::EventBuffer,
        steps: steps::Steps,
        pools: pools::Pools,
        reach: reach::Reach,
        level_index: level_index::LevelIndex,
        requests: Requests,
        commands: Commands,
        overrides: Overrides,
        links: Links,
    }
}

impl Flow {
    /// Sends rows after their parts, and returns whether any request left or was dropped.
    pub(crate) fn migrate_rows<V: AsMut<Self>>(
        &mut self,
        migration: &mut RowMigration<V>,
    ) -> Result<bool> {
        self.migrate_links(migration)?;
        migration.migrate_table(&mut self.commands, |flow: &mut Self| &mut flow.commands)?;
        migration.migrate_table(&mut self.overrides, |flow: &mut Self| &mut flow.overrides)?;
        migration.migrate_table(&mut self.requests, |flow: &mut Self| &mut flow.requests)
    }

    /// Puts rows in order after any have come or gone, and returns whether a request moved.
    pub(crate) fn sort(
        &mut self,
        directory: &mut Directory,
        vessel: usize,
        scratch: &Bump,
    ) -> bool {
        let Self { requests, commands, overrides, .. } = self;
        let moved =
            sort_rows(requests, directory, vessel, scratch, |table, _, row| table.order[row]);
        let find_row = |directory: &Directory, id| {
            directory.find_row_in(vessel, id).map(|row: RequestRow| row.0)
        };
        sort_rows(commands, directory, vessel, scratch, |table, directory, row| {
            find_row(directory, table.request[row])
        });
        sort_rows(overrides, directory, vessel, scratch, |table, directory, row| {
            find_row(directory, table.request[row])
        });
        self.index_commands();
        moved
    }

    /// Tells each request where its commands are, after rows have moved.
    pub(crate) fn index_commands(&mut self) {
        let Self { requests, commands, overrides, .. } = self;
        find_spans(&requests.id, &commands.request, &mut requests.commands);
        find_spans(&requests.id, &overrides.request, &mut requests.overrides);
    }

    /// Refuses a docking that would pass a limit.
    pub(crate) fn check_merge(&self, guest: &Self) -> Result<()> {
        self.requests.check_merge(&guest.requests)?;
        self.commands.check_merge(&guest.commands)?;
        self.overrides.check_merge(&guest.overrides)?;
        self.links.check_merge(&guest.links)
    }

    /// Asserts that handles match rows, and that each request's span holds its own commands.
    pub(crate) fn check_invariants(&self, directory: &Directory, vessel_index: usize) {
        directory.check_invariants(vessel_index, &self.requests.id);
        directory.check_invariants(vessel_index, &self.links.id);
        let spans = self.requests.id.iter().zip(&*self.requests.commands);
        let expected = spans.flat_map(|(id, &span)| to_range(span).map(move |_| id));
        assert!(expected.eq(self.commands.request.iter()), "commands are not in request order");
    }

    /// In a debug build, asserts that pool totals match the containers, unless writes are pending.
    pub(crate) fn check_pool_totals(&self, containers: &Containers) {
        if cfg!(debug_assertions) && containers.written.is_empty() {
            self.pools.check_totals(containers);
        }
    }

    pub(crate) fn invalidate(&mut self, change: Change) {
        match change {
            Change::NewPart { .. }
            | Change::Parts
            | Change::Grids
            | Change::Containers
            | Change::Routing { .. }
            | Change::Requests { .. }
            | Change::RequestRows => self.needs_compile = true,
            Change::None
            | Change::Docks
            | Change::Fittings { .. }
            | Change::Colliders { .. }
            | Change::Directions => {}
        }
    }

    /// By request row.
    #[inline]
    pub(crate) fn fractions(&self) -> &[f64] {
        &self.requests.fraction
    }

    /// The power that the request in `row` gives its pumps in this tick. It is 0 beyond the last row.
    #[inline]
    pub(crate) fn get_pump_power(&self, row: usize) -> f64 {
        self.fractions().get(row).map_or(0.0, |fraction| fraction * self.requests.throttle[row])
    }

    /// Any rate, area or the tick's length may have changed.
    #[inline]
    pub(crate) fn invalidate_rates(&mut self) {
        (self.all_stale, self.awake) = (true, true);
    }

    /// Something of one request's has been written in place.
    #[inline]
    fn invalidate_request(&mut self, row: RequestRow) {
        if !self.needs_compile {
            self.steps.groups[usize::from(self.steps.group_of[row])].stale = 1;
            self.awake = true;
        }
    }

    /// Whether a request runs, its minimum or its last outcome, has been written in place.
    fn invalidate_fast_path(&mut self, row: RequestRow) {
        if !self.needs_compile {
            let steps = to_range(self.steps.run_order[self.steps.order_index[row] as usize].steps);
            self.steps.shortcut[steps].fill(fast_path::shortcut::NONE);
        }
        self.invalidate_request(row);
    }

    /// Roughly the nanoseconds of a busy tick.
    pub(crate) fn estimate_tick_nanoseconds(&self) -> usize {
        100 + 2 * (self.steps.amount.len() + self.pools.stored.len())
    }

    /// `groups` are the containers that requests use as one, each paired with its group's first.
    pub(crate) fn prepare(
        &mut self,
        context: &CompileContext,
        (containers, groups): (&mut Containers, &[[ContainerRow; 2]]),
        area_queries: &mut AreaQueries,
    ) -> Result<()> {
        if !self.needs_compile {
            return Ok(());
        }
        let tree =
            Tree::new(context.parts, context.directory, context.vessel_index, context.scratch);
        self.reach.compile(context, &tree, &self.links)?;
        let supply_of = self.compile_steps(context, &containers.rows.resource, area_queries)?;
        self.pools.compile(
            context,
            (&tree, &mut self.reach),
            &mut self.steps,
            supply_of,
            (containers, groups),
        )?;
        self.level_index.compile(context, &self.pools)?;
        self.event_buffer
            .reserve_capacity(context.arena, 2 * self.requests.len() + self.pools.levels.len())?;
        self.requests.venting.fill(0.0);
        (self.needs_compile, self.awake) = (false, true);
        Ok(())
    }
}

/// Finds each request's rows in a table that is in the order of the requests.
fn find_spans(requests: &[RequestId], owners: &[RequestId], spans: &mut [[u16; 2]]) {
    let mut end = 0;
    for (request, span) in requests.iter().zip(spans) {
        let start = end;
        end += owners[start..].iter().take_while(|owner| *owner == request).count();
        *span = [start as u16, end as u16];
    }
}
