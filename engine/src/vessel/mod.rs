//! One vessel: its systems side by side, and the order in which they compile and tick.

mod docks;
mod engines;
mod feed;
mod mass;
mod set;
mod tanks;

/// What the crate exports.
pub(crate) mod public {
    pub use super::docks::Docking;
    pub use super::mass::Mass;
    pub use super::{TickStep, VesselInfo};
}

pub(crate) use engines::ThrustContext;
pub(crate) use feed::{Consumer, Draw, Feed, IGNITED, SupplyUse};
pub(crate) use set::{Load, VesselSet};
pub(crate) use tanks::{Tank, TankLayout};

use crate::error::{Result, require};
use crate::exposure::{Assets, Exposure};
use crate::flow::public::{Command, RequestDef};
use crate::flow::{Flow, RequestRow, Variables};
use crate::ids::{PartId, RequestId, VesselId};
use crate::jobs::Workers;
use crate::model::{
    AreaQueries, Change, CompileContext, Containers, EditContext, PartRow, Parts, Resources,
    RowMigration, sort_rows,
};
use crate::pipes::Pipes;
use crate::propulsion::Propulsion;
use crate::storage::{Arena, Directory, handle, state};
use bumpalo::Bump;
use docks::Docks;

handle!(VesselId, Docks, "vessel");

/// What tells a vessel from others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VesselInfo {
    /// The vessel itself, or the one that it is docked to as a guest.
    pub id: VesselId,
    /// The part with no parent.
    pub root: PartId,
    /// If it split off, the decoupler that detached it or the part that lost its parent.
    pub origin: Option<PartId>,
    /// The host's own: 0 in a vessel that has just split off.
    pub user_data: u64,
}

/// One of the things that a tick does, in the order that it does them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TickStep {
    /// Scheduled stagings and dockings, with their compiling.
    Events,
    /// The casts that commands need.
    Exposure,
    /// One vessel's requests.
    Flow,
    /// One vessel's pipes.
    Pipes,
}

state! {
    /// One vessel's tables. All are empty where the world has no vessel.
    pub(crate) struct Vessel {
        pub(crate) id: VesselId,
        pub(crate) flow: Flow,
        pub(crate) pipes: Pipes,
        pub(crate) containers: Containers,
        pub(crate) area_queries: AreaQueries,
        pub(crate) exposure: Exposure,
        pub(crate) parts: Parts,
        pub(crate) propulsion: Propulsion,
        tank_columns: tanks::TankColumns,
        docks: Docks,
        pub(crate) root: PartId,
        /// The decoupler or orphaned part that it is named after, if it split off.
        pub(crate) origin: PartId,
        pub(crate) user_data: u64,
        /// It has dead rows, or rows out of order.
        needs_compaction: bool,
    }
}

/// Lets a system's row migration reach the same system of another vessel without naming `Vessel`.
macro_rules! expose_as_mut {
    ($($field:ident: $type:ty),*) => {$(
        impl AsMut<$type> for Vessel {
            fn as_mut(&mut self) -> &mut $type {
                &mut self.$field
            }
        }
    )*};
}
expose_as_mut!(
    flow: Flow, pipes: Pipes, exposure: Exposure, containers: Containers, parts: Parts, docks: Docks,
    propulsion: Propulsion
);

impl Vessel {
    pub(crate) fn get_info(&self) -> VesselInfo {
        let &Self { id, root, origin, user_data, .. } = self;
        VesselInfo { id, root, origin: crate::storage::Handle::some(origin), user_data }
    }

    /// The part of a tick that needs no other vessel. It calls `on_step` as each step ends.
    #[inline]
    pub(crate) fn tick(&mut self, seconds: f64, mut on_step: impl FnMut(TickStep)) {
        self.flow.tick(&mut self.containers, &mut self.area_queries, seconds);
        on_step(TickStep::Flow);
        self.pipes.tick(&mut self.containers, |row| self.flow.get_pump_power(row), seconds);
        on_step(TickStep::Pipes);
    }

    /// Has each system decide what `change` invalidates in it.
    fn invalidate(&mut self, change: Change) {
        self.flow.invalidate(change);
        self.pipes.invalidate(change);
        self.exposure.invalidate(change);
    }

    #[inline]
    pub(crate) fn needs_compaction(&self) -> bool {
        self.needs_compaction
    }

    /// Compiles each system that is out of date. The vessel has no dead rows.
    pub(crate) fn compile(
        &mut self,
        memory: (&Arena, &Bump),
        (directory, resources, assets): (&Directory, &Resources, &Assets),
        vessel_index: usize,
        workers: &mut Workers,
    ) -> Result<()> {
        let Self { parts, containers, area_queries, flow, pipes, exposure, .. } = self;
        let context = CompileContext::new(memory, (directory, resources), vessel_index, parts);
        if pipes.prepare(&context, containers)? {
            flow.invalidate(Change::Containers);
        }
        flow.prepare(&context, (containers, pipes.get_container_groups()), area_queries)?;
        exposure.prepare(&context, area_queries, assets, workers)?;
        if self.propulsion.stages.state.auto_stage {
            let shared = (directory, resources);
            let context = CompileContext::new(memory, shared, vessel_index, &self.parts);
            let layout = self.list_tanks(&context, context.find_row(self.root), memory.1);
            self.tank_columns.store_layout(memory.0, layout)?;
        }
        self.check_invariants(directory, vessel_index);
        self.flow.check_pool_totals(&self.containers);
        Ok(())
    }

    /// Sends every row after its part, and drops dead rows.
    fn migrate_rows(&mut self, migration: &mut RowMigration<Self>) -> Result<()> {
        migration.migrate_table(&mut self.parts, |parts: &mut Parts| parts)?;
        migration.migrate_table(&mut self.docks, |docks: &mut Docks| docks)?;
        if self.containers.migrate_rows(migration)? {
            self.invalidate(Change::Containers);
        }
        if self.flow.migrate_rows(migration)? {
            self.invalidate(Change::RequestRows);
        }
        self.propulsion.migrate_rows(migration)?;
        self.pipes.migrate_rows(migration)?;
        self.exposure.migrate_rows(migration)
    }

    /// Puts the rows of a vessel with no dead ones in order.
    pub(crate) fn sort_rows(&mut self, directory: &mut Directory, index: usize, scratch: &Bump) {
        if sort_rows(&mut self.parts, directory, index, scratch, |parts, _, row| parts.order[row]) {
            self.invalidate(Change::Parts);
        }
        if self.containers.sort(directory, index, scratch) {
            self.invalidate(Change::Containers);
        }
        if self.flow.sort(directory, index, scratch) {
            self.invalidate(Change::RequestRows);
        }
        self.index_nozzles(directory);
        self.pipes.sort(directory, index, &self.parts, scratch);
        self.needs_compaction = false;
        self.check_invariants(directory, index);
    }

    /// In a debug build, asserts what each owner guarantees of a vessel with no dead rows.
    pub(crate) fn check_invariants(&self, directory: &Directory, index: usize) {
        if cfg!(debug_assertions) {
            directory.check_invariants(index, &self.parts.id);
            directory.check_invariants(index, &self.docks.guest);
            self.containers.check_invariants(directory, index);
            self.flow.check_invariants(directory, index);
            self.check_nozzles(directory);
            self.pipes.check_invariants(directory, index);
            self.exposure.check_invariants(directory, index);
        }
    }

    /// The highest stage that still has a decoupler to cut, a request to ignite or a policy.
    pub(crate) fn find_next_stage(&self) -> Option<u16> {
        let stages = self.parts.stage.iter().chain(self.flow.get_ignition_stages());
        let listed = self.propulsion.stages.iter_policies().next().map(|policy| policy.stage);
        stages.max().and_then(|&stage| stage.try_into().ok()).max(listed)
    }

    /// Reads the units in each stock of `variables`.
    #[inline]
    pub(crate) fn read_levels(&self, variables: &Variables, levels: &mut [f64]) {
        let get_pipe_store = |index| self.pipes.segments.get_linear_store(index);
        self.flow.read_levels(variables, (&self.containers, get_pipe_store), levels);
    }

    /// The most bytes that a warp saves of it in order to roll back.
    pub(crate) fn count_rollback_bytes(&self) -> usize {
        self.flow.count_rollback_bytes(&self.containers) + self.pipes.count_rollback_bytes()
    }

    fn check_directions(&self, commands: &[Command]) -> Result<()> {
        let mut directions = commands.iter().filter_map(|command| command.per_area_toward);
        let are_known = directions.all(|key| self.exposure.has_direction(key));
        require(are_known, "per_area_toward names a direction that the vessel does not have")
    }

    pub(crate) fn add_request(
        &mut self,
        part_row: PartRow,
        (def, commands): (&RequestDef, &[Command]),
        context: &mut EditContext,
    ) -> Result<(RequestId, Change)> {
        self.check_directions(commands)?;
        self.flow.add_request((&mut self.parts, part_row), (def, commands), context)
    }

    pub(crate) fn replace_commands(
        &mut self,
        row: RequestRow,
        commands: &[Command],
        context: &EditContext,
    ) -> Result<Change> {
        self.check_directions(commands)?;
        self.flow.replace_commands(row, commands, context)
    }
}
