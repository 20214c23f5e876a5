//! Parts, and edits to one part.

use super::{Change, EditContext, Pose, Reflectance, part_owned};
use crate::error::{Result, check_non_negative, check_number, require};
use crate::ids::{ContainerId, PartId, RequestId, VesselId};
use crate::storage::{Directory, Handle, Row, Table, handle, table};

handle!(PartId, Parts, "part");

pub(crate) type PartRow = Row<Parts>;

/// The stage of a part that is no decoupler, and of a request that waits for none.
pub(crate) const NO_STAGE: i32 = -1;

table! {
    /// In order of creation. It never has dead rows.
    pub(crate) struct Parts(PartRecord, "parts in one vessel") {
        id: PartId => handle,
        parent: PartId,
        /// As a decoupler, or `NO_STAGE`.
        stage: i32,
        /// The other end of the joint that a decoupler cuts: null for its parent, a child where
        /// docking has turned the joint round, and itself for a docked root, which has no joint.
        cuts: PartId,
        priority: i32,
        crossfeed: u8,
        /// Whether the joint to its parent allows crossfeed.
        joint_crossfeed: u8,
        /// Dry, in kilograms.
        mass: f64,
        pose: Pose,
        reflectance: Reflectance,
        /// Which grid its pipes are on. Each docked guest has its own.
        grid: u32,
        /// Whether the pipes on its grid use the segment model.
        uses_segments: u8,
        /// The head of the list of its containers.
        containers: ContainerId,
        /// The root of the tree of its requests that have keys.
        keyed_requests: RequestId,
        order: u64,
        user_data: u64,
    }
}
part_owned!(Parts, id, id);

/// A part to add.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartDef {
    /// Dry mass in kilograms.
    pub mass: f64,
    /// In the vessel's frame.
    pub pose: Pose,
    /// Makes it a decoupler, which that stage cuts from its parent.
    pub decoupler_stage: Option<u16>,
    /// Whether resources pass through it. Unless set, they do for all but a decoupler.
    pub crossfeed: Option<bool>,
    /// Whether the joint to its parent allows crossfeed.
    pub parent_crossfeed: bool,
    /// Added to 10 × its stage to give its containers' priority. From −1e9 to 1e9.
    pub priority: i32,
    /// Its position in the world's order of creation. Unless set, as by a save, it comes last.
    pub order: Option<u64>,
    /// The host's own.
    pub user_data: u64,
}

impl Default for PartDef {
    fn default() -> Self {
        Self {
            mass: 0.0,
            pose: Pose::default(),
            decoupler_stage: None,
            crossfeed: None,
            parent_crossfeed: true,
            priority: 0,
            order: None,
            user_data: 0,
        }
    }
}

/// Where a part is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartPlace {
    /// The vessel that holds it.
    pub vessel: VesselId,
    /// `None` for the root.
    pub parent: Option<PartId>,
    /// For a decoupler whose joint docking has turned round, the child that it cuts off in place of
    /// itself. For one that was a docked guest's root and so has no joint, itself.
    pub cuts: Option<PartId>,
    /// Which grid its pipes are on: 0, but for the parts of a docked guest.
    pub grid: u32,
}

fn check_priority(priority: i32) -> Result<()> {
    let is_valid = priority.unsigned_abs() <= 1_000_000_000;
    check_number("a part's priority", priority.into(), is_valid, "from -1e9 to 1e9").map(drop)
}

pub(crate) fn encode_stage(stage: Option<u16>) -> i32 {
    stage.map_or(NO_STAGE, i32::from)
}

/// The priority of the containers of a part that leaves with `stage` and has that `offset`.
#[inline]
pub(crate) fn compute_container_priority(stage: i32, offset: i32) -> i32 {
    10 * stage + offset
}

impl PartDef {
    pub(crate) fn check(&self) -> Result<()> {
        check_non_negative("a part's mass", self.mass)?;
        self.pose.checked()?;
        check_priority(self.priority)
    }
}

impl Parts {
    /// Adds a part below the one in `parent_row`, or the root of an empty table.
    pub(crate) fn add(
        &mut self,
        parent_row: Option<PartRow>,
        def: &PartDef,
        context: &mut EditContext,
    ) -> Result<(PartId, Change)> {
        def.check()?;
        let (parent, grid) =
            parent_row.map_or((PartId::null(), 0), |row| (self.id[row], self.grid[row]));
        let uses_segments = parent_row.map_or(0, |row| self.uses_segments[row]);
        let order = def.order.unwrap_or(*context.next_order);
        let needs_compaction = self.order.last().is_some_and(|&last| last > order);
        let id = context.insert_row(self, |id| PartRecord {
            id,
            parent,
            stage: encode_stage(def.decoupler_stage),
            cuts: PartId::null(),
            priority: def.priority,
            crossfeed: def.crossfeed.unwrap_or(def.decoupler_stage.is_none()).into(),
            joint_crossfeed: def.parent_crossfeed.into(),
            mass: def.mass,
            pose: def.pose,
            reflectance: Reflectance::default(),
            grid,
            uses_segments,
            containers: ContainerId::null(),
            keyed_requests: RequestId::null(),
            order,
            user_data: def.user_data,
        })?;
        context.claim_order(order);
        Ok((id, Change::NewPart { needs_compaction }))
    }

    pub(crate) fn get_def(&self, row: PartRow) -> PartDef {
        let part = self.get(row);
        PartDef {
            mass: part.mass,
            pose: part.pose,
            decoupler_stage: part.stage.try_into().ok(),
            crossfeed: Some(part.crossfeed != 0),
            parent_crossfeed: part.joint_crossfeed != 0,
            priority: part.priority,
            order: Some(part.order),
            user_data: part.user_data,
        }
    }

    pub(crate) fn get_location(&self, row: PartRow, vessel: VesselId) -> PartPlace {
        let (parent, cuts, grid) = (self.parent[row].some(), self.cuts[row].some(), self.grid[row]);
        PartPlace { vessel, parent, cuts, grid }
    }

    pub(crate) fn set_mass(&mut self, row: PartRow, mass: f64) -> Result<()> {
        self.mass[row] = check_non_negative("a part's mass", mass)?;
        Ok(())
    }

    pub(crate) fn set_crossfeed(&mut self, row: PartRow, allow: bool) -> Change {
        Change::write_routing(&mut self.crossfeed[row], allow.into())
    }

    pub(crate) fn set_joint_crossfeed(&mut self, row: PartRow, allow: bool) -> Change {
        Change::write_routing(&mut self.joint_crossfeed[row], allow.into())
    }

    pub(crate) fn set_priority(&mut self, row: PartRow, priority: i32) -> Result<Change> {
        check_priority(priority)?;
        Ok(Change::write_routing(&mut self.priority[row], priority))
    }

    pub(crate) fn set_decoupler_stage(&mut self, row: PartRow, stage: Option<u16>) -> Change {
        // Only a decoupler has `cuts`, so clearing it goes with a change of stage.
        if stage.is_none() {
            self.cuts[row] = PartId::null();
        }
        Change::write_routing(&mut self.stage[row], encode_stage(stage))
    }

    /// Sets the joint that a decoupler cuts and the part's grid, which cannot change if the vessel
    /// `has_pipes`.
    pub(crate) fn restore_location(
        &mut self,
        row: PartRow,
        (cuts, grid): (Option<PartId>, u32),
        has_pipes: bool,
        context: &EditContext,
    ) -> Result<Change> {
        check_number("a grid", grid.into(), grid < 1 << 30, "below 2^30")?;
        if let Some(child) = cuts {
            let (vessel_index, child_row) = context.directory.find(child)?;
            let is_adjacent = vessel_index == context.vessel_index
                && (child_row == row || self.parent[child_row] == self.id[row]);
            require(is_adjacent, "a decoupler can only cut the joint to its parent or to a child")?;
            require(self.stage[row] != NO_STAGE, "only a decoupler cuts a joint")?;
        }
        let is_same_grid = self.grid[row] == grid;
        require(is_same_grid || !has_pipes, "a part's grid must be set before there are pipes")?;
        self.grid[row] = grid;
        let change = Change::write_routing(&mut self.cuts[row], cuts.unwrap_or_default());
        Ok(if is_same_grid { change } else { Change::Grids })
    }

    /// Moves a part, with its subtree, below another of the same vessel.
    pub(crate) fn reattach(
        &mut self,
        row: PartRow,
        parent: PartId,
        context: &EditContext,
    ) -> Result<Change> {
        let (vessel_index, parent_row) = context.directory.find(parent)?;
        let is_same_vessel = vessel_index == context.vessel_index;
        require(is_same_vessel, "a part can only be reattached within its vessel")?;
        let find_parent =
            |&row: &PartRow| context.directory.find_row_in(vessel_index, self.parent[row]);
        let is_cycle =
            std::iter::successors(Some(parent_row), find_parent).any(|above| above == row);
        require(!is_cycle, "a part cannot be attached below itself")?;
        self.parent[row] = parent;
        Ok(Change::Routing { needs_compaction: false })
    }

    /// Clears the stage of each decoupler whose joint no longer exists.
    pub(crate) fn repair_decouplers(&mut self, directory: &Directory, vessel_index: usize) {
        for row in (0..self.len()).map(PartRow::new) {
            let Some(cuts) = self.cuts[row].some() else { continue };
            if cuts == self.id[row] {
                if self.parent[row].some().is_none() {
                    self.cuts[row] = PartId::null();
                }
            } else if directory
                .find_row_in(vessel_index, cuts)
                .is_none_or(|child| self.parent[child] != self.id[row])
            {
                (self.stage[row], self.cuts[row]) = (NO_STAGE, PartId::null());
            }
        }
    }
}
