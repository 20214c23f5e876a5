//! The requests that are engines, and the compiled routes as staging and delta-v read them.

use super::Flow;
use super::commands::Verb;
use super::requests::RequestRow;
use crate::ids::{PartId, ResourceId};
use crate::model::{FlowMode, Resources};
use crate::storage::{Row, to_range};

pub(super) const NO_NOZZLE: u16 = u16::MAX;

/// A request with an `isp`.
#[derive(Clone, Copy)]
pub(crate) struct Engine {
    pub(crate) row: RequestRow,
    pub(crate) part: PartId,
    /// Seconds.
    pub(crate) isp: f64,
}

/// One plain resource that a request consumes or produces.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub(crate) resource: ResourceId,
    /// The index of its resource among those that the vessel holds or uses.
    pub(crate) supply: u16,
    /// Units per second at full throttle.
    pub(crate) rate: f64,
    /// The positions of the parts that it reaches, as sorted ranges.
    pub(crate) spans: &'a [[u16; 2]],
    /// All that it reaches is one tier.
    pub(crate) is_even: bool,
    pub(crate) is_consumed: bool,
    /// It consumes, and is not marked `ignore_for_isp`.
    pub(crate) counts_for_isp: bool,
    pub(crate) has_total: bool,
    pub(crate) is_per_area: bool,
}

/// The unlocked containers of one resource and priority that every instruction reaches alike.
pub(crate) struct PoolSlots<'a> {
    pub(crate) supply: u16,
    /// It is the first pool of its priority. Pools go by falling priority, then by position.
    pub(crate) starts_level: bool,
    pub(crate) first_slot: usize,
    /// By slot, the position of the container's part.
    pub(crate) positions: &'a [u16],
}

impl Flow {
    pub(crate) fn find_engine(&self, row: RequestRow) -> Option<Engine> {
        let (requests, isp) = (&self.requests, self.requests.isp[row]);
        (isp > 0.0).then(|| Engine { row, part: requests.part[row], isp })
    }

    pub(crate) fn iter_engines(&self) -> impl Iterator<Item = Engine> {
        let rows = self.requests.isp.iter().enumerate().filter(|(_, isp)| **isp > 0.0);
        rows.filter_map(|(row, _)| self.find_engine(Row::new(row)))
    }

    pub(crate) fn get_nozzle(&self, row: RequestRow) -> Option<u16> {
        Some(self.requests.nozzle[row]).filter(|&nozzle| nozzle != NO_NOZZLE)
    }

    pub(crate) fn set_nozzle(&mut self, row: RequestRow, nozzle: u16) {
        self.requests.nozzle[row] = nozzle;
    }

    /// By request row.
    #[inline]
    pub(crate) fn get_throttles(&self) -> &[f64] {
        &self.requests.throttle
    }

    /// A compiled request's instructions, with `areas` multiplied in.
    #[inline]
    pub(crate) fn iter_instructions(
        &self,
        row: RequestRow,
        areas: &[f64],
    ) -> impl Iterator<Item = Instruction<'_>> {
        let Self { steps, commands, .. } = self;
        let range = to_range(steps.run_order[steps.order_index[row] as usize].steps);
        let (shapes, rates, spans) = (&*commands.shape, &*commands.full_rate, &*self.reach.spans);
        steps.route[range.clone()].iter().zip(&steps.source[range]).map(move |(route, source)| {
            let shape = &shapes[usize::from(source.command)];
            let is_vessel_wide = route.spans[1] == 0;
            Instruction {
                resource: route.resource,
                supply: route.supply,
                rate: source.units(rates, areas, 1.0) * source.share,
                spans: if is_vessel_wide {
                    &[[0, u16::MAX]]
                } else {
                    &spans[to_range(route.spans)]
                },
                is_even: route.mode == FlowMode::VesselEven as u8,
                is_consumed: !route.fills(),
                counts_for_isp: !route.fills() && !shape.is_ignored_for_isp(),
                has_total: shape.has_total(),
                is_per_area: shape.per_area != 0,
            }
        })
    }

    /// By part row, the position that [`Instruction::spans`] refer to.
    pub(crate) fn get_positions(&self) -> &[u16] {
        &self.reach.position
    }

    /// Visits the pools of each resource that has a density.
    pub(crate) fn for_each_massive_pool(
        &self,
        resources: &Resources,
        mut visit: impl FnMut(PoolSlots),
    ) {
        let pools = &self.pools;
        let (levels, positions) = (&*pools.levels, &*pools.slot_position);
        let supplies = (0..).zip(&*pools.supplies);
        for (index, supply) in supplies.filter(|pair| resources.get_density(pair.1.resource) > 0.0)
        {
            for level in &levels[to_range(supply.levels)] {
                for pool in to_range(level.pools) {
                    let slots = self.get_slot_range(pool..pool + 1);
                    visit(PoolSlots {
                        supply: index,
                        starts_level: pool == level.pools[0] as usize,
                        first_slot: slots.start,
                        positions: &positions[slots],
                    });
                }
            }
        }
    }

    pub(crate) fn get_supply_resource(&self, supply: u16) -> ResourceId {
        self.pools.supplies[usize::from(supply)].resource
    }

    pub(crate) fn get_minimum(&self, row: RequestRow) -> f64 {
        self.requests.minimum[row]
    }

    /// Each link's `from` and `to`, and whether it is a fuel line.
    pub(crate) fn iter_link_ends(&self) -> impl Iterator<Item = (PartId, PartId, bool)> {
        let ends = self.links.from.iter().zip(&*self.links.to).zip(&*self.links.fuel_line);
        ends.map(|((&from, &to), &fuel_line)| (from, to, fuel_line != 0))
    }

    /// Readies a compiled copy for a delta-v forecast, after which it needs a compile. Each rate takes
    /// in its area, and engines get full throttle and, if `vents_products`, vent what they produce.
    pub(crate) fn configure_for_delta_v(&mut self, areas: &[f64], vents_products: bool) {
        for source in self.steps.source.iter() {
            let command = usize::from(source.command);
            if std::mem::take(&mut self.commands.shape[command].per_area) != 0 {
                self.commands.full_rate[command] =
                    source.units(&self.commands.full_rate, areas, 1.0);
                self.commands.rate[command] = source.units(&self.commands.rate, areas, 1.0);
            }
        }
        for row in (0..self.requests.isp.len()).filter(|&row| self.requests.isp[row] > 0.0) {
            self.requests.throttle[row] = 1.0;
            for command in to_range(self.requests.commands[row]) {
                self.commands.throttle[command] = 1.0;
                self.commands.rate[command] = self.commands.full_rate[command];
                let verb = &mut self.commands.shape[command].verb;
                if vents_products && *verb == Verb::Produce as u8 {
                    *verb = Verb::ProduceAndVent as u8;
                }
            }
        }
    }

    /// Has engines consume only their propellants, until the next compile. It edits steps and not
    /// commands, since one recipe may hold both propellant and charge.
    pub(crate) fn exempt_non_propellants(&mut self, resources: &Resources) {
        let Self { steps, requests, commands, .. } = self;
        for compiled in steps.run_order.iter().filter(|compiled| requests.isp[compiled.row] > 0.0) {
            for step in to_range(compiled.steps).filter(|&step| !steps.route[step].fills()) {
                let source = &mut steps.source[step];
                if commands.shape[usize::from(source.command)].is_ignored_for_isp()
                    || resources.get_density(steps.route[step].resource) == 0.0
                {
                    source.share = 0.0;
                }
            }
        }
        self.invalidate_rates();
    }
}
