//! The stage that drops each part, and the containers with mass, grouped for staging.

use super::Vessel;
use crate::error::Result;
use crate::model::{CompileContext, NO_STAGE, PartRow, Tree};
use crate::storage::{Arena, Col, Row, Table, state, to_range};
use bumpalo::{Bump, collections::Vec as BumpVec};
use bytemuck::{Pod, Zeroable};

/// A share of a tank's capacity that is only rounding residue.
const MAX_RESIDUE: f64 = 1e-12;

/// The containers of one of flow's pools that the same stage drops. They drain in proportion.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tank {
    pub(crate) slots: [u32; 2],
    /// Or `NO_STAGE`.
    pub(crate) drop_stage: i32,
    /// The index of the first tank of the next priority.
    pub(crate) level_end: u32,
    /// The lowest and the highest position among it and the later tanks of its supply.
    pub(crate) later_positions: [u16; 2],
    pub(crate) position: u16,
    pub(crate) supply: u16,
}

/// One compiled vessel's tanks, as seen from one of its parts.
#[derive(Clone, Copy)]
pub(crate) struct TankLayout<'a> {
    /// By part row: the first stage that separates it from that part, or `NO_STAGE`.
    pub(crate) drop_stages: &'a [i32],
    /// By supply, then falling priority, then position.
    pub(crate) tanks: &'a [Tank],
    /// By supply: its range of `tanks`.
    pub(crate) supplies: &'a [[u32; 2]],
    /// Indices of `tanks`, by rising drop stage.
    by_drop_stage: &'a [u32],
}

state! {
    /// The [`TankLayout`] from the root, which only a vessel under auto-staging keeps.
    pub(super) struct TankColumns {
        drop_stages: Col<i32>,
        tanks: Col<Tank>,
        supplies: Col<[u32; 2]>,
        by_drop_stage: Col<u32>,
    }
}

impl TankColumns {
    pub(super) fn store_layout(&mut self, arena: &Arena, layout: TankLayout) -> Result<()> {
        self.drop_stages.assign(arena, layout.drop_stages)?;
        self.tanks.assign(arena, layout.tanks)?;
        self.supplies.assign(arena, layout.supplies)?;
        self.by_drop_stage.assign(arena, layout.by_drop_stage)
    }
}

impl<'a> TankLayout<'a> {
    /// The indices of the tanks that the stages from `first` to `last` drop.
    pub(crate) fn find_dropped_tanks(&self, first: i32, last: i32) -> &'a [u32] {
        let count_below = |stage| {
            self.by_drop_stage.partition_point(|&tank| self.tanks[tank as usize].drop_stage < stage)
        };
        &self.by_drop_stage[count_below(first)..count_below(last + 1)]
    }
}

/// By part row, the highest stage that cuts a joint on its path to `followed`.
fn compute_drop_stages<'a>(
    context: &CompileContext,
    followed: PartRow,
    scratch: &'a Bump,
) -> &'a [i32] {
    let &CompileContext { parts, directory, vessel_index, .. } = context;
    // First the stage that cuts each part from its parent.
    let stages = scratch.alloc_slice_fill_copy(parts.len(), NO_STAGE);
    let mut has_cuts = false;
    for (decoupler, below, stage) in parts.iter_decouplers(directory, vessel_index) {
        if parts.cuts[decoupler] != parts.id[decoupler] {
            (stages[below], has_cuts) = (stages[below].max(stage), true);
        }
    }
    if !has_cuts {
        return stages;
    }
    let tree = Tree::new(parts, directory, vessel_index, scratch);
    let is_on_path = scratch.alloc_slice_fill_copy(parts.len(), false);
    let (mut part, mut stage) = (followed, NO_STAGE);
    while part != Row::NONE {
        is_on_path[part] = true;
        stage = stage.max(std::mem::replace(&mut stages[part], stage));
        part = tree.parent[part];
    }
    for &part in tree.topological_order.iter().filter(|&&part| !is_on_path[part]) {
        stages[part] = stages[part].max(stages[tree.parent[part]]);
    }
    stages
}

impl Vessel {
    /// Lays out the tanks of a compiled vessel, for stages that keep the part in `followed`.
    /// The layout lives in `scratch`, and may outlive `context`.
    pub(crate) fn list_tanks<'a>(
        &self,
        context: &CompileContext,
        followed: PartRow,
        scratch: &'a Bump,
    ) -> TankLayout<'a> {
        let sizes = self.flow.get_sizes();
        let drop_stages = compute_drop_stages(context, followed, scratch);
        let stage_by_position = scratch.alloc_slice_fill_copy(drop_stages.len(), NO_STAGE);
        for (&position, &stage) in self.flow.get_positions().iter().zip(drop_stages) {
            stage_by_position[usize::from(position)] = stage;
        }
        let get_stage = |position: u16| stage_by_position[usize::from(position)];
        let supplies = scratch.alloc_slice_fill_copy(sizes.supplies, [0; 2]);
        let mut tanks = BumpVec::with_capacity_in(sizes.pools, scratch);
        let mut level_start = 0;
        self.flow.for_each_massive_pool(context.resources, |pool| {
            let (first_tank, mut slot) = (tanks.len() as u32, pool.first_slot as u32);
            level_start = if pool.starts_level { first_tank } else { level_start };
            for run in pool.positions.chunk_by(|&a, &b| get_stage(a) == get_stage(b)) {
                tanks.push(Tank {
                    slots: [slot, slot + run.len() as u32],
                    drop_stage: get_stage(run[0]),
                    // The pass below turns this into the end.
                    level_end: level_start,
                    later_positions: [run[0]; 2],
                    position: run[0],
                    supply: pool.supply,
                });
                slot += run.len() as u32;
            }
            let range = &mut supplies[usize::from(pool.supply)];
            *range = [if range[1] == 0 { first_tank } else { range[0] }, tanks.len() as u32];
        });
        let (mut later, mut later_level_start) = (None::<Tank>, u32::MAX);
        for (index, tank) in tanks.iter_mut().enumerate().rev() {
            let level_start = std::mem::replace(&mut tank.level_end, index as u32 + 1);
            if let Some(later) = later.filter(|later| later.supply == tank.supply) {
                let [lowest, highest] = later.later_positions;
                tank.later_positions = [lowest.min(tank.position), highest.max(tank.position)];
                if level_start == later_level_start {
                    tank.level_end = later.level_end;
                }
            }
            (later, later_level_start) = (Some(*tank), level_start);
        }
        let by_drop_stage = scratch.alloc_slice_fill_iter((0..tanks.len() as u32).rev());
        by_drop_stage.sort_unstable_by_key(|&tank| tanks[tank as usize].drop_stage);
        TankLayout { drop_stages, tanks: tanks.into_bump_slice(), supplies, by_drop_stage }
    }

    /// The layout that the last compile stored, if the vessel is under auto-staging.
    pub(crate) fn get_stored_layout(&self) -> TankLayout<'_> {
        let TankColumns { drop_stages, tanks, supplies, by_drop_stage } = &self.tank_columns;
        TankLayout { drop_stages, tanks, supplies, by_drop_stage }
    }

    /// Units in a tank, less what rounding may have left in an empty one. It may be negative.
    pub(crate) fn sum_usable_units(&self, tank: &Tank) -> f64 {
        let sum_slots = |column: &[f64]| column[to_range(tank.slots)].iter().sum::<f64>();
        sum_slots(&self.containers.stored) - MAX_RESIDUE * sum_slots(&self.containers.capacity)
    }
}
