//! Pools: containers that fall in the same tier of every route, stored side by side.
//!
//! Containers are sorted by resource, by priority from the highest, and by their part's position. One
//! resource's are a supply, and those of one priority in it a level. A level is cut into pools wherever
//! a route's span begins or ends. So a tier is a few runs of pools that a binary search finds, and no
//! route keeps a list of them.

use super::balance::FillState;
use super::container_groups::ContainerGroups;
use super::reach::{MAX_SPANS, Reach, SPANS};
use super::steps::Steps;
use crate::error::{Result, check_limit};
use crate::ids::ResourceId;
use crate::model::{CompileContext, ContainerRow, Containers, Tree, compute_container_priority};
use crate::storage::{Col, Table, state, to_range};
use bumpalo::collections::Vec as BumpVec;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use ullage_kernels::flow::{Block, LANES, total};

/// A step's head is one of these sentinels, which hold nothing and have no room, until it is a pool.
pub(super) mod head {
    /// It has to look for its tier.
    pub(in crate::flow) const UNSET: u32 = 0;
    /// Its tier has several pools.
    pub(in crate::flow) const SEVERAL: u32 = 1;
    /// All that it reaches is spent.
    pub(in crate::flow) const SPENT: u32 = 2;
    /// It reaches no container.
    pub(in crate::flow) const NOTHING: u32 = 3;
    pub(in crate::flow) const FIRST_POOL: u32 = 4;
}

/// All of a vessel's unlocked containers of one resource.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Supply {
    pub(super) resource: ResourceId,
    pub(super) group: u16,
    pub(super) levels: [u16; 2],
    /// For drawing and for filling: no step has done that in this level or any later one.
    pub(super) frontier: [u16; 2],
    /// For drawing and for filling: the levels from the other's frontier up to this one are spent.
    pub(super) spent: [u16; 2],
    /// For drawing and for filling: some step has looked for its tier since they last forgot theirs.
    pub(super) searched: [u8; 2],
}

impl Supply {
    pub(super) fn new(resource: ResourceId, group: u16) -> Self {
        Self { resource, group, ..Self::zeroed() }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Level {
    pub(super) pools: [u32; 2],
    pub(super) priority: i32,
}

state! {
    /// The columns by pool begin with the sentinels of [`head`].
    pub(super) struct Pools {
        pub(super) supplies: Col<Supply>,
        pub(super) container_groups: ContainerGroups,
        pub(super) levels: Col<Level>,
        /// By pool: units now, and units that fit.
        pub(super) stored: Col<f64>,
        pub(super) capacity: Col<f64>,
        pub(super) fill_state: Col<FillState>,
        /// By pool: the sum of its containers, which a tick writes only at its end.
        pub(super) start: Col<f64>,
        /// By pool, where its blocks of slots start, and then where the last one's end.
        pub(super) first_block: Col<u32>,
        /// By pool: that of its first container's part.
        pub(super) position: Col<u16>,
        /// By slot of a pool. Padding repeats the one before it. Locked containers come after these.
        pub(super) slot_position: Col<u16>,
    }
}

pub(super) fn blocks(slots: &[f64]) -> &[Block] {
    slots.as_chunks().0
}

/// Where routes and `groups` begin and end, each as a supply in the high half and a position in the
/// low; sorted.
fn collect_cuts<'a>(
    context: &CompileContext<'a>,
    reach: &Reach,
    steps: &Steps,
    (groups, supply_of): (&ContainerGroups, &[u16]),
) -> Result<&'a [u32]> {
    let partial = steps.route.iter().filter(|route| route.spans[1] != 0);
    let keys = partial
        .map(|route| (u64::from(route.supply) << 32 | u64::from(route.spans[0]), route.spans));
    let mut routes = BumpVec::from_iter_in(keys, context.scratch);
    routes.sort_unstable_by_key(|route| route.0);
    routes.dedup();
    check_limit(SPANS, routes.iter().map(|route| to_range(route.1).len()).sum(), MAX_SPANS)?;
    let mut cuts = BumpVec::with_capacity_in(2 * routes.len(), context.scratch);
    for (key, spans) in routes {
        let ends = reach.spans[to_range(spans)].as_flattened();
        cuts.extend(
            ends.iter().map(|&position| (key >> 16) as u32 & !0xFFFF | u32::from(position)),
        );
    }
    for member in groups.members.iter() {
        let start =
            u32::from(supply_of[member.resource.index()]) << 16 | u32::from(member.pool_position);
        cuts.extend([start, start + 1]);
    }
    cuts.sort_unstable();
    Ok(cuts.into_bump_slice())
}

/// A container's supply, priority and position, in an integer that sorts as they are laid out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u64);

impl Key {
    fn new(supply: u16, priority: i32, position: u16) -> Self {
        Self(
            u64::from(supply) << 48
                | u64::from(i32::MAX.abs_diff(priority)) << 16
                | u64::from(position),
        )
    }

    fn get_supply(self) -> usize {
        (self.0 >> 48) as usize
    }

    fn get_priority(self) -> i32 {
        i32::MAX.wrapping_sub_unsigned((self.0 >> 16) as u32)
    }

    fn get_level_key(self) -> u64 {
        self.0 >> 16
    }

    /// As [`collect_cuts`] has them.
    fn get_cut_key(self) -> u32 {
        (self.0 >> 32) as u32 & !0xFFFF | u32::from(self.0 as u16)
    }
}

/// Gives the containers of each group its first's position and its highest priority. `keys` is in the
/// order of its rows.
fn merge_group_keys(keys: &mut [(Key, usize)], groups: &[[ContainerRow; 2]]) {
    for group in groups.chunk_by(|a, b| a[1] == b[1]) {
        let find_index = |keys: &[(Key, usize)], row: ContainerRow| {
            keys.partition_point(|entry| entry.1 < row.index())
        };
        let first = keys[find_index(keys, group[0][1])].0;
        let priorities = group.iter().map(|pair| keys[find_index(keys, pair[0])].0.get_priority());
        let key = Key::new(
            first.get_supply() as u16,
            priorities.fold(i32::MIN, i32::max),
            first.0 as u16,
        );
        group.iter().for_each(|pair| keys[find_index(keys, pair[0])].0 = key);
    }
}

impl Pools {
    /// Lays the containers out, given the supplies and the steps, and tells each step its levels.
    /// `groups` pairs each container of a group with that group's first.
    pub(super) fn compile(
        &mut self,
        context: &CompileContext,
        (tree, reach): (&Tree, &mut Reach),
        steps: &mut Steps,
        supply_of: &[u16],
        (containers, groups): (&mut Containers, &[[ContainerRow; 2]]),
    ) -> Result<()> {
        self.container_groups.compile(context, (groups, containers), (reach, &mut steps.route))?;
        let (arena, scratch, rows) = (context.arena, context.scratch, &containers.rows);
        let stages =
            tree.compute_stages(context.parts, context.directory, context.vessel_index, scratch);
        let (offsets, positions) = (&*context.parts.priority, &*reach.position);
        let mut sorted = BumpVec::with_capacity_in(rows.len(), scratch);
        let mut locked = BumpVec::new_in(scratch);
        for (row, ((&part, resource), &lock)) in
            rows.part.iter().zip(&*rows.resource).zip(&*rows.locked).enumerate()
        {
            if lock != 0 {
                locked.push(row);
                continue;
            }
            let part = context.find_row(part);
            let priority = compute_container_priority(stages[part], offsets[part]);
            sorted.push((Key::new(supply_of[resource.index()], priority, positions[part]), row));
        }
        merge_group_keys(&mut sorted, groups);
        sorted.sort_unstable_by_key(|entry| entry.0);

        let cuts = collect_cuts(context, reach, steps, (&self.container_groups, supply_of))?;
        let mut members = BumpVec::<&[(Key, usize)]>::new_in(scratch);
        self.levels.clear();
        for level in sorted.chunk_by(|a, b| a.0.get_level_key() == b.0.get_level_key()) {
            let first_pool = head::FIRST_POOL + members.len() as u32;
            let mut rest = level;
            while let Some(first) = rest.first() {
                let cut = cuts.get(cuts.partition_point(|&cut| cut <= first.0.get_cut_key()));
                let inside =
                    |entry: &&(Key, usize)| cut.is_none_or(|&cut| entry.0.get_cut_key() < cut);
                let (pool, after) = rest.split_at(rest.iter().take_while(inside).count());
                members.push(pool);
                rest = after;
            }
            let (key, index) = (level[0].0, self.levels.len() as u16);
            let pools = [first_pool, head::FIRST_POOL + members.len() as u32];
            self.levels.append(arena, Level { pools, priority: key.get_priority() })?;
            let levels = &mut self.supplies[key.get_supply()].levels;
            *levels = [if levels[1] == 0 { index } else { levels[0] }, index + 1];
        }
        self.assign_slots(context, &members, &locked, containers)?;

        let supplies = &*self.supplies;
        for route in steps.route.iter_mut() {
            let [first, end] = supplies[usize::from(route.supply)].levels;
            route.levels = [first, if route.even() { end.min(first + 1) } else { end }];
            route.cursor = first;
        }
        Ok(())
    }

    /// Moves the amounts to their new slots. Nothing moves unless there is memory for all.
    fn assign_slots(
        &mut self,
        context: &CompileContext,
        members: &[&[(Key, usize)]],
        locked: &[usize],
        containers: &mut Containers,
    ) -> Result<()> {
        let arena = context.arena;
        let pooled: usize = members.iter().map(|pool| pool.len().next_multiple_of(LANES)).sum();
        let (slots, pools) = (pooled + locked.len(), head::FIRST_POOL as usize + members.len());
        self.stored.reset(arena, pools, 0.0)?;
        self.capacity.reset(arena, pools, 0.0)?;
        self.fill_state.reset(arena, pools, FillState::NONE)?;
        self.start.reset(arena, pools, 0.0)?;
        self.first_block.reset(arena, pools + 1, 0)?;
        self.position.reset(arena, pools, 0)?;
        self.slot_position.reset(arena, pooled, 0)?;
        let Containers { stored, capacity, written, rows } = containers;
        written.clear();
        written.reserve(arena, rows.len() / 4 + 1)?;
        stored.reserve(arena, slots.saturating_sub(stored.len()))?;
        capacity.reserve(arena, slots.saturating_sub(capacity.len()))?;

        let before = (
            &*context.scratch.alloc_slice_copy(stored),
            &*context.scratch.alloc_slice_copy(capacity),
        );
        stored.reset(arena, slots, 0.0)?;
        capacity.reset(arena, slots, 0.0)?;
        let (stored, capacity, slot_of) = (&mut **stored, &mut **capacity, &mut *rows.slot);
        let mut move_to_slot = |row: usize, slot: usize| {
            let old = std::mem::replace(&mut slot_of[row], slot as u32) as usize;
            (stored[slot], capacity[slot]) = (before.0[old], before.1[old]);
        };
        let (first_block, position, slot_position) =
            (&mut *self.first_block, &mut *self.position, &mut *self.slot_position);
        let mut first = 0;
        for (pool, members) in (head::FIRST_POOL as usize..).zip(members) {
            let end = first + members.len().next_multiple_of(LANES);
            slot_position[end - LANES..end].fill(members[members.len() - 1].0.0 as u16);
            for (slot, &(key, row)) in (first..).zip(*members) {
                move_to_slot(row, slot);
                slot_position[slot] = key.0 as u16;
            }
            position[pool] = slot_position[first];
            first_block[pool + 1] = (end / LANES) as u32;
            first = end;
        }
        (pooled..).zip(locked).for_each(|(slot, &row)| move_to_slot(row, slot));
        self.sum(0..pools, stored, capacity);
        Ok(())
    }

    /// Takes the totals of some pools from their containers.
    pub(super) fn sum(&mut self, pools: Range<usize>, stored: &[f64], capacity: &[f64]) {
        let totals = self.stored[pools.clone()].iter_mut().zip(&mut self.capacity[pools.clone()]);
        for (ends, (pool_stored, pool_capacity)) in
            self.first_block[pools.start..].windows(2).zip(totals)
        {
            *pool_stored = total(&blocks(stored)[to_range([ends[0], ends[1]])]);
            *pool_capacity = total(&blocks(capacity)[to_range([ends[0], ends[1]])]);
        }
        self.start[pools.clone()].copy_from_slice(&self.stored[pools.clone()]);
        self.fill_state[pools].fill(FillState::NONE);
    }

    /// Asserts that each pool's totals are the sums of its containers.
    pub(super) fn check_totals(&self, containers: &Containers) {
        for (pool, ends) in self.first_block.windows(2).enumerate() {
            let sum = |slots| total(&blocks(slots)[to_range([ends[0], ends[1]])]);
            let expected = [sum(&containers.stored), sum(&containers.capacity)];
            assert_eq!([self.stored[pool], self.capacity[pool]], expected, "pool {pool}");
        }
    }

    /// The supply of a resource, if the vessel holds or asks for it.
    pub(super) fn supply(&self, resource: ResourceId) -> Option<&Supply> {
        self.supplies.iter().find(|supply| supply.resource == resource)
    }

    pub(super) fn get_levels(&self, supply: &Supply) -> &[Level] {
        &self.levels[to_range(supply.levels)]
    }
}
