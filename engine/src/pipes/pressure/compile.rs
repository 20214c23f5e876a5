//! Compiling a vessel's pipes: moving the state to its new slots, and filling in the plan.

use super::PressureModel;
use super::fluid_count::FluidSet;
use super::layout::Layout;
use super::plan::{CONTAINER_STORE, FILTERED, Network, OUTLET, Plan, PumpGroup, Span, Zone};
use super::slots::Slots;
use super::transfer_order::TransferOrderBuilder;
use crate::error::Result;
use crate::model::{CompileContext, Containers};
use crate::pipes::adjacency::Adjacency;
use crate::pipes::table::{Fittings, Shape};
use crate::storage::Row;
use bumpalo::collections::Vec as BumpVec;
use ullage_kernels::pipes::SCRATCH_PLANES;

impl PressureModel {
    /// Compiles one or more fittings, and writes their new slots. Heads and fluids are kept.
    pub(in crate::pipes) fn compile(
        &mut self,
        context: &CompileContext,
        (fittings, adjacency): (&mut Fittings, &Adjacency),
        containers: &Containers,
    ) -> Result<()> {
        let mut layout = Layout::new(context, &fittings.shape, adjacency);
        self.describe_slots(context, (fittings, adjacency), &layout)?;
        // Slot 0 is a margin, so only the fittings of the segment model are assigned it.
        let moves = fittings.slots.iter().zip(layout.slots).filter(|(_, new)| new[0] != 0);
        self.slots.rearrange(context, moves, layout.len)?;
        fittings.slots.copy_from_slice(layout.slots);
        let shapes = &fittings.shape;
        TransferOrderBuilder { context, shapes, adjacency, layout: &mut layout }
            .compile(&mut self.plan)?;
        self.group_pumps(context, fittings, &layout)?;

        let Layout { zones, networks, .. } = layout;
        let plan = &mut self.plan;
        plan.container_stores.compile(
            context,
            containers,
            adjacency.containers_of,
            &plan.row,
            &plan.traits,
            zones,
        )?;
        plan.networks.reset(
            context.arena,
            networks.len(),
            Network { slots: Span::default(), fluid_set: FluidSet::EMPTY },
        )?;
        plan.networks.iter_mut().zip(networks).for_each(|(network, &slots)| network.slots = slots);
        let find_max = |size: fn(&Zone) -> usize| zones.iter().map(size).max().unwrap_or(0);
        let stride = Slots::compute_stride(find_max(|zone| zone.get_window().len()));
        plan.scratch.reset(context.arena, SCRATCH_PLANES * stride, 0)?;
        plan.marks.reset(
            context.arena,
            find_max(|zone| zone.transfer_order.to_range().len()).div_ceil(64),
            [0; 64],
        )?;

        plan.zones.assign(context.arena, zones)?;
        plan.max_depth = 0;
        self.reset_caches();
        Ok(())
    }

    fn describe_slots(
        &mut self,
        context: &CompileContext,
        (fittings, adjacency): (&Fittings, &Adjacency),
        layout: &Layout,
    ) -> Result<()> {
        let Plan { row, capacity, traits, passive, linked, slopes, link_ranks, .. } =
            &mut self.plan;
        for column in [&mut *capacity, traits, passive, linked, slopes] {
            column.reset(context.arena, layout.len, 0)?;
        }
        row.reset(context.arena, layout.len, Row::NONE)?;
        link_ranks.reset(context.arena, layout.len, [0; 2])?;
        let (rows, capacity, traits, passive) =
            (&mut **row, &mut **capacity, &mut **traits, &mut **passive);
        let records =
            fittings.shape.iter().zip(fittings.capacity.iter()).zip(fittings.filter.iter());
        for (row, ((&shape, &size), filter)) in
            records.enumerate().filter(|(_, ((shape, _), _))| !shape.is_segment())
        {
            let container_flag =
                if adjacency.containers_of[row] == Row::NONE { 0 } else { CONTAINER_STORE };
            let filtered = if filter.is_set() { FILTERED } else { 0 };
            let slots = layout.slots[row].map(|slot| slot as usize);
            capacity[slots[shape.get_side() as usize]] = size as i32;
            for &slot in &slots[..if shape.count_nodes() == 1 { 1 } else { 6 }] {
                (rows[slot], traits[slot]) = (Row::new(row), container_flag | filtered);
                passive[slot] = i32::from(shape.active) - 1;
            }
            if shape.kind == Shape::PUMP {
                traits[slots[shape.get_side() as usize]] |= OUTLET;
            }
        }
        Ok(())
    }

    /// Groups the pumps that have a request by that request.
    fn group_pumps(
        &mut self,
        context: &CompileContext,
        fittings: &Fittings,
        layout: &Layout,
    ) -> Result<()> {
        let plan = &mut self.plan;
        let powered = fittings
            .shape
            .iter()
            .enumerate()
            .filter(|(_, shape)| shape.powered != 0 && !shape.is_segment());
        let pumps = powered.map(|(row, _)| (context.find_row(fittings.powered_by[row]).0, row));
        let mut pumps = BumpVec::from_iter_in(pumps, context.scratch);
        pumps.sort_unstable();
        plan.pump_groups.clear();
        plan.pumps.clear();
        for group in pumps.chunk_by(|a, b| a.0 == b.0) {
            let start = plan.pumps.len();
            for &(_, row) in group {
                plan.pumps.append(context.arena, [row as u16, layout.zone[row]])?;
            }
            let pumps = Span::new(start, plan.pumps.len());
            plan.pump_groups.append(
                context.arena,
                PumpGroup { power: 0.0, pumps, request: group[0].0.into() },
            )?;
        }

        Ok(())
    }
}
