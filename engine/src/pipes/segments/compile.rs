//! Compiling the segment model: finding the networks and their fluids, and filling in the plan.

use super::SegmentModel;
use super::contents::{ENTRIES, Entry, MAX_ENTRIES};
use super::order::Groups;
use super::plan::{Component, Edge, LinearStore, Plan, SOURCE, Segment, System, TARGET};
use super::topology::{ContainerKey, Inputs, Topology};
use crate::error::{Result, check_limit};
use crate::ids::ResourceId;
use crate::model::{CompileContext, ContainerRow, Containers};
use crate::pipes::adjacency::Adjacency;
use crate::pipes::defs::FluidAmount;
use crate::pipes::table::{Filters, FittingRow, Fittings};
use crate::storage::{Row, Table, find_root};
use bumpalo::collections::Vec as BumpVec;

/// By fitting, as flags: for some fluid its two sides are one segment, and for some it is an edge.
const HAS_LOOP: u8 = 1;
const HAS_EDGE: u8 = 2;

/// The state and container groups that a compile builds in scratch, so that a failure loses none.
struct Draft<'a> {
    entries: BumpVec<'a, Entry>,
    /// By fitting: its span of `entries`, and its flags.
    contents: &'a mut [[u32; 2]],
    flags: &'a mut [u8],
    /// As in `Stores`.
    amounts: BumpVec<'a, f64>,
    capacities: BumpVec<'a, f64>,
    containers: BumpVec<'a, [ContainerRow; 2]>,
}

/// The fittings of the segment model, sorted by network, each with the lowest row of its network.
fn sort_by_network<'a>(
    context: &CompileContext<'a>,
    fittings: &Fittings,
    adjacency: &Adjacency,
) -> &'a [(usize, FittingRow)] {
    let parents = context.scratch.alloc_slice_fill_with(fittings.len(), |row| row as u32);
    adjacency.merge_connected(parents);
    adjacency.merge_container_users(context, parents);
    let rows = (0..fittings.len()).filter(|&row| fittings.shape[row].is_segment());
    let rows = rows.map(|row| (find_root(parents, row), Row::new(row)));
    let mut rows = BumpVec::from_iter_in(rows, context.scratch);
    rows.sort_unstable();
    rows.into_bump_slice()
}

fn list_unlocked_containers<'a>(
    context: &CompileContext<'a>,
    containers: &Containers,
) -> &'a [ContainerKey] {
    let table = &containers.rows;
    let rows = (0..table.len()).map(ContainerRow::new).filter(|&row| table.locked[row] == 0);
    let keys = rows.map(|row| (context.find_row(table.part[row]), table.resource[row], row));
    let mut keys = BumpVec::from_iter_in(keys, context.scratch);
    keys.sort_unstable();
    keys.into_bump_slice()
}

impl SegmentModel {
    /// Compiles the fittings of the segment model, whose amounts are kept.
    pub(in crate::pipes) fn compile(
        &mut self,
        context: &CompileContext,
        (fittings, accepted, adjacency): (&mut Fittings, &[ResourceId], &Adjacency),
        containers: &Containers,
    ) -> Result<()> {
        let (arena, scratch) = (context.arena, context.scratch);
        let by_network = sort_by_network(context, fittings, adjacency);
        let networks = || by_network.chunk_by(|a, b| a.0 == b.0);
        let local_index = scratch.alloc_slice_fill_copy(fittings.len(), 0);
        for (&(_, row), index) in networks().flat_map(|network| network.iter().zip(0..)) {
            local_index[row] = index;
        }
        let inputs = Inputs {
            context,
            fittings,
            filters: Filters { by_row: &fittings.filter, accepted },
            adjacency,
            containers: list_unlocked_containers(context, containers),
            local_index,
        };
        let mut draft = Draft {
            entries: BumpVec::new_in(scratch),
            contents: scratch.alloc_slice_fill_copy(fittings.len(), [0; 2]),
            flags: scratch.alloc_slice_fill_copy(fittings.len(), 0),
            amounts: BumpVec::new_in(scratch),
            capacities: BumpVec::new_in(scratch),
            containers: BumpVec::new_in(scratch),
        };
        self.plan.clear();
        let (mut topology, mut pair_count) = (Topology::new(scratch), 0);
        let (mut rows, mut fluids) = (BumpVec::new_in(scratch), BumpVec::new_in(scratch));
        let last_network = scratch.alloc_slice_fill_copy(context.resources.all().len(), usize::MAX);
        for network in networks() {
            rows.clear();
            rows.extend(network.iter().map(|member| member.1));
            let is_new = |fluid: &ResourceId| {
                std::mem::replace(&mut last_network[fluid.index()], network[0].0) != network[0].0
            };
            fluids.clear();
            fluids
                .extend(rows.iter().flat_map(|&row| self.iter_fluids(&inputs, row)).filter(is_new));
            fluids.sort_unstable();
            pair_count += rows.len() * fluids.len();
            check_limit(ENTRIES, pair_count, MAX_ENTRIES)?;
            rows.iter()
                .for_each(|&row| self.copy_entries((inputs.fittings, row), &fluids, &mut draft));
            for (fluid_index, &fluid) in fluids.iter().enumerate() {
                topology.build(&inputs, &rows, fluid);
                self.plan.add_system(
                    &inputs,
                    (&mut topology, &rows),
                    (fluid_index, fluid),
                    &mut draft,
                )?;
            }
        }
        let pumps = fittings.shape.iter().zip(&*draft.flags).enumerate();
        for (row, (_, &flags)) in
            pumps.filter(|(_, (shape, _))| shape.is_segment() && shape.active != 0)
        {
            self.plan.pumps.append(arena, Row::new(row))?;
            if flags == HAS_LOOP {
                self.plan.bypassed_pumps.append(arena, Row::new(row))?;
            }
        }
        self.buffers.resize(arena, &self.plan)?;

        let store_count = draft.amounts.len().saturating_sub(self.stores.amount.len());
        self.stores.amount.reserve(arena, store_count)?;
        self.stores.capacity.reserve(arena, store_count)?;
        self.entries.reserve(arena, draft.entries.len().saturating_sub(self.entries.len()))?;
        let container_count = draft.containers.len().saturating_sub(self.plan.containers.len());
        self.plan.containers.reserve(arena, container_count)?;
        fittings.contents.copy_from_slice(draft.contents);
        self.stores.amount.assign(arena, &draft.amounts)?;
        self.stores.capacity.assign(arena, &draft.capacities)?;
        self.entries.assign(arena, &draft.entries)?;
        self.plan.containers.assign(arena, &draft.containers)
    }

    /// The fluids that a fitting offers or has an entry for. An entry counts whatever its amount, so
    /// that the dry run of a staging reserves the memory of the real one.
    fn iter_fluids(&self, inputs: &Inputs, row: FittingRow) -> impl Iterator<Item = ResourceId> {
        let stored = self.iter_amounts(inputs.fittings, row).map(|fluid| fluid.resource);
        let resources = inputs.get_containers(row).iter().map(|key| key.1);
        stored.chain(resources.filter(move |&fluid| inputs.offers(row, fluid)))
    }

    /// Gives a fitting with an own store a detached entry in `draft` for each of `fluids`.
    fn copy_entries(
        &self,
        (fittings, row): (&Fittings, FittingRow),
        fluids: &[ResourceId],
        draft: &mut Draft,
    ) {
        if fittings.shape[row].has_own_store() {
            let (start, mut stored) =
                (draft.entries.len(), self.iter_amounts(fittings, row).peekable());
            draft.entries.extend(fluids.iter().map(|&resource| {
                let fluid = stored.next_if(|fluid| fluid.resource == resource);
                Entry::new_detached(fluid.unwrap_or(FluidAmount { resource, amount: 0.0 }))
            }));
            draft.contents[row] = [start as u32, draft.entries.len() as u32];
        }
    }
}

impl Plan {
    /// Empties all but `containers`, which is replaced when the compile succeeds.
    fn clear(&mut self) {
        self.systems.clear();
        self.components.clear();
        self.clusters.clear();
        self.segments.clear();
        self.edges.clear();
        self.incident.clear();
        self.linear_stores.clear();
        self.pumps.clear();
        self.bypassed_pumps.clear();
    }

    /// Appends the segments of the network's fluid number `fluid_index`.
    fn add_system(
        &mut self,
        &Inputs { context, fittings, .. }: &Inputs,
        (topology, rows): (&mut Topology, &[FittingRow]),
        (fluid_index, fluid): (usize, ResourceId),
        draft: &mut Draft,
    ) -> Result<()> {
        let (arena, scratch) = (context.arena, context.scratch);
        for edge in topology.edges.iter().filter(|edge| edge.ends[SOURCE] == edge.ends[TARGET]) {
            draft.flags[edge.fitting] |= HAS_LOOP;
        }
        topology.prune_edges(scratch);
        topology.edges.iter().for_each(|edge| draft.flags[edge.fitting] |= HAS_EDGE);
        let order = topology.compute_order(scratch);
        let get_lengths = |plan: &Self| {
            [plan.components.len(), plan.clusters.len(), plan.segments.len(), plan.edges.len()]
                .map(|length| length as u32)
        };
        let starts @ [_, mut next_cluster, first_segment, _] = get_lengths(self);
        for &(cluster_count, is_cyclic) in &order.components {
            let clusters = [next_cluster, next_cluster + cluster_count];
            self.components.append(arena, Component { clusters, is_cyclic: is_cyclic.into() })?;
            next_cluster = clusters[1];
        }
        let mut next_segment = first_segment;
        for &size in &order.cluster_sizes {
            self.clusters.append(arena, [next_segment, next_segment + size])?;
            next_segment += size;
        }
        self.add_segments(context, (topology, order.indices), draft)?;

        let stores = 2 * first_segment as usize..2 * self.segments.len();
        draft.amounts.resize(stores.end, 0.0);
        draft.capacities.resize(stores.end, 0.0);
        for &(segment, index, offset) in &topology.stores {
            let store = stores.start + 2 * order.indices[segment as usize] as usize + offset;
            let entry = &mut draft.entries[draft.contents[rows[index]][0] as usize + fluid_index];
            draft.amounts[store] += entry.value;
            (entry.value, entry.store) = (draft.capacities[store], store as u32);
            draft.capacities[store] += f64::from(fittings.capacity[rows[index]]);
        }
        for store in stores.filter(|&store| draft.capacities[store] > 0.0) {
            self.linear_stores
                .append(arena, LinearStore { store: store as u32, fluid, padding: 0 })?;
        }
        let ends = get_lengths(self);
        let [components, clusters, segments, edges] =
            [0, 1, 2, 3].map(|list| [starts[list], ends[list]]);
        self.systems.append(arena, System { components, clusters, segments, edges })
    }

    /// Appends a topology's segments in the order of `indices`, with their edges and containers.
    fn add_segments(
        &mut self,
        context: &CompileContext,
        (topology, indices): (&Topology, &[u32]),
        draft: &mut Draft,
    ) -> Result<()> {
        let (arena, scratch, count) = (context.arena, context.scratch, topology.segment_count);
        let (first_segment, first_edge) = (self.segments.len() as u32, self.edges.len());
        for &edge in &topology.edges {
            let ends = edge.ends.map(|end| first_segment + indices[end as usize]);
            self.edges.append(arena, Edge { ends, ..edge })?;
        }
        let incident = topology.edges.iter().enumerate().flat_map(|(index, edge)| {
            [SOURCE, TARGET].map(|end| {
                let list = if edge.is_valve() { 2 } else { end };
                (3 * indices[edge.ends[end] as usize] as usize + list, (first_edge + index) as u32)
            })
        });
        let incident = Groups::new(3 * count, incident, scratch);
        let containers = topology.containers.iter();
        let containers =
            containers.map(|&(segment, row)| (indices[segment as usize] as usize, row.0.into()));
        let containers = Groups::new(count, containers, scratch);
        let first_incident = self.incident.len() as u32;
        for segment in 0..count {
            let (start, members) = (draft.containers.len() as u32, containers.get_values(segment));
            let pairs =
                members.iter().map(|&row| [row, members[0]].map(|row| Row::new(row as usize)));
            draft.containers.extend(pairs);
            let incident =
                [0, 1, 2, 3].map(|list| first_incident + incident.starts[3 * segment + list]);
            let containers = [start, draft.containers.len() as u32];
            self.segments.append(arena, Segment { containers, incident })?;
        }
        self.incident.extend(arena, incident.values)
    }
}
