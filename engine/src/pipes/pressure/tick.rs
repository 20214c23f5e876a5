//! One tick of a vessel's pipes. Each zone takes only the steps that can change something.

use super::PressureModel;
use super::general_transfer::GeneralTransfer;
use super::plan::{CONTAINER_STORE, MAY_REJECT_FLUID, Plan, Zone};
use crate::ids::ResourceId;
use crate::model::Containers;
use crate::pipes::defs::Head;
use crate::pipes::table::{Filters, Fittings};
use crate::storage::{Col, Row};
use bytemuck::{cast_slice, cast_slice_mut};
use ullage_kernels::pipes::{
    NEEDS_GENERAL_TRANSFER, RECEIVES, SENDS, Transfer, drain_marks, find_slopes, relax,
};

/// Ticks between recounts of mixed fluids, in case one has left and a faster kernel applies.
const RECOUNT_TICKS: u16 = 256;

/// A pump's head at a fraction of its power, to the nearest whole number with halves up. The small
/// excess rounds up a half that rounding error has left just below 0.5.
fn scale_head(head: Head, fraction: f64) -> Head {
    let scale = |full: u16| (f64::from(full) * fraction + (0.5 + 1e-9)) as u16;
    Head { pressure: scale(head.pressure), suction: scale(head.suction) }
}

impl PressureModel {
    /// `get_power` gives this tick's power, from 0 to 1, of a request's row.
    #[inline]
    pub(in crate::pipes) fn tick(
        &mut self,
        (fittings, accepted): (&Fittings, &Col<ResourceId>),
        containers: &mut Containers,
        get_power: impl Fn(usize) -> f64,
    ) {
        if !self.plan.zones.is_empty() {
            self.tick_zones((fittings, accepted), containers, get_power);
        }
    }

    fn tick_zones(
        &mut self,
        (fittings, accepted): (&Fittings, &[ResourceId]),
        containers: &mut Containers,
        get_power: impl Fn(usize) -> f64,
    ) {
        self.update_pump_heads(fittings, get_power);
        let filters = Filters { by_row: &fittings.filter, accepted };
        for index in 0..self.plan.zones.len() {
            let mut zone = self.plan.zones[index];
            if zone.needs != 0
                || zone.uses_containers != 0
                    && self.plan.container_stores.needs_wake(&zone, containers)
            {
                self.tick_zone(&mut zone, filters, containers);
                self.plan.zones[index] = zone;
            }
        }
    }

    fn update_pump_heads(&mut self, fittings: &Fittings, get_power: impl Fn(usize) -> f64) {
        let Plan { pump_groups, pumps, zones, needs_pump_update, .. } = &mut self.plan;
        let needs_pump_update = std::mem::take(needs_pump_update);
        for group in pump_groups.iter_mut() {
            let power = get_power(group.request as usize);
            if std::mem::replace(&mut group.power, power) == power && !needs_pump_update {
                continue;
            }
            for &[row, zone] in &pumps[group.pumps.to_range()] {
                let row = Row::new(row.into());
                // A powered pipe end may be passive.
                if fittings.shape[row].active == 0 {
                    continue;
                }
                for (slot, head) in
                    fittings.get_source_heads(row, scale_head(fittings.head[row], power))
                {
                    if std::mem::replace(&mut self.slots.heads[slot], head) != head {
                        zones[usize::from(zone)].needs |= Zone::RELAXING | Zone::ROUTING;
                    }
                }
            }
        }
    }

    /// The host has written the head of `slot`, or changed `is_active`. The plan is up to date.
    pub(in crate::pipes) fn invalidate_head(&mut self, slot: usize, is_active: bool) {
        self.plan.passive[slot] = i32::from(is_active) - 1;
        self.plan.find_zone_mut(slot).needs |= Zone::RELAXING | Zone::ROUTING;
        self.plan.needs_pump_update = true;
    }

    fn tick_zone(&mut self, zone: &mut Zone, filters: Filters, containers: &mut Containers) {
        let needs = zone.needs;
        zone.fingerprint = 0;
        if needs & Zone::FLUID_COUNT != 0 {
            self.count_fluids(zone, filters);
        }
        let relaxed = needs & Zone::RELAXING != 0 && self.relax_heads(zone);
        if relaxed || needs & (Zone::FLUID_COUNT | Zone::ROUTING) != 0 {
            self.route_connections(zone);
        }
        zone.needs = if relaxed { Zone::RELAXING } else { 0 };
        if self.transfer_fluids(zone, filters, containers) {
            zone.ticks_since_count += u16::from(zone.depth > 1);
            zone.needs |= if zone.ticks_since_count < RECOUNT_TICKS {
                Zone::TRANSFER
            } else {
                Zone::FLUID_COUNT
            };
        }
    }

    fn relax_heads(&mut self, zone: &Zone) -> bool {
        let Plan { linked, passive, crossings, scratch, .. } = &mut self.plan;
        let heads = cast_slice_mut(&mut self.slots.heads[zone.get_window()]);
        let crossings = &crossings[zone.crossings.to_range()];
        relax(heads, &linked[zone.get_window()], &passive[zone.get_window()], crossings, scratch)
    }

    /// Finds the direction of each connection, and lists in order those that no stencil serves.
    fn route_connections(&mut self, zone: &mut Zone) {
        let (plan, window) = (&mut self.plan, zone.get_window());
        let (heads, transfer_order) = (
            &self.slots.heads[window.clone()],
            &plan.transfer_order[zone.transfer_order.to_range()],
        );
        let marks = &mut plan.marks[..transfer_order.len().div_ceil(64)];
        let (flags, raw) = plan.scratch.split_at_mut(window.len());
        flags.copy_from_slice(&plan.traits[window.clone()]);

        let (crossings, marks_by_rank) =
            (&plan.crossings[zone.crossings.to_range()], marks.as_flattened_mut());
        for (ends, rank_pair) in
            crossings.iter().zip(&plan.crossing_ranks[zone.crossings.to_range()])
        {
            let gradient =
                heads[ends[0] as usize].effective() - heads[ends[1] as usize].effective();
            let rank = rank_pair[usize::from(gradient < 0)] as usize;
            let [from, to] = transfer_order[rank];
            // A mask, since which connections are level is hard to predict while pressures change.
            let runs = -i32::from((gradient != 0) & (from != to));
            flags[from as usize] |= SENDS & runs;
            flags[to as usize] |= RECEIVES & runs;
            marks_by_rank[rank] = runs as u8;
        }
        let (linked, link_ranks) = (&plan.linked[window.clone()], &plan.link_ranks[window.clone()]);
        let outputs = (&mut plan.slopes[window], raw);
        find_slopes(cast_slice(heads), linked, flags, outputs, (link_ranks, marks_by_rank));

        let (listed, mut end, mut combined_flags) = (&mut *plan.listed, zone.listed.start, 0);
        drain_marks(marks, |rank| {
            let [from, to] = transfer_order[rank];
            if from == to {
                return;
            }
            let general = flags[from as usize] & CONTAINER_STORE
                | flags[to as usize] & (CONTAINER_STORE | MAY_REJECT_FLUID);
            listed[end as usize] =
                [if general == 0 { from } else { from | NEEDS_GENERAL_TRANSFER }, to];
            (end, combined_flags) = (end + 1, combined_flags | general);
        });
        (zone.listed.end, zone.uses_containers) =
            (end, (combined_flags & CONTAINER_STORE != 0).into());
    }

    /// Moves the fluid. Returns `false` only if another such tick would change nothing.
    fn transfer_fluids(
        &mut self,
        zone: &Zone,
        filters: Filters,
        containers: &mut Containers,
    ) -> bool {
        let (plan, window, depth) = (&mut self.plan, zone.get_window(), usize::from(zone.depth));
        let (planes, capacity) =
            (&mut self.slots.planes[window.start..], &plan.capacity[window.clone()]);
        let planes = (planes, self.slots.stride);
        let mut stores = Transfer::begin(depth, planes, capacity, &mut plan.scratch);
        let mut listed = &plan.listed[zone.listed.to_range()];
        listed = &listed[stores.transfer_listed(listed)..];
        if zone.uses_containers != 0 {
            plan.container_stores.read_balances(zone, containers);
        }
        if !listed.is_empty() {
            let mut general = GeneralTransfer {
                depth,
                traits: &plan.traits[window.clone()],
                rows: &plan.row[window.clone()],
                filters,
                store_index_by_slot: &plan.container_stores.index_by_slot[window.clone()],
                container_stores: &mut plan.container_stores.stores,
                balances: &mut plan.container_stores.balances,
            };
            while let [[from, to], remaining @ ..] = listed {
                general.transfer_share(
                    &mut stores,
                    (from & !NEEDS_GENERAL_TRANSFER) as usize,
                    *to as usize,
                );
                listed = &remaining[stores.transfer_listed(remaining)..];
            }
        }
        let changed = stores.finish(&plan.slopes[window], capacity);
        let containers_changed =
            zone.uses_containers != 0 && plan.container_stores.write_balances(zone, containers);
        changed || containers_changed
    }
}
