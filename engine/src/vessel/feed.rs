//! A vessel's feed system: which requests draw mass from which tanks.

use super::Vessel;
use super::tanks::{Tank, TankLayout};
use crate::flow::{Instruction, RequestRow};
use crate::model::{CompileContext, NO_STAGE, PartRow};
use crate::storage::{Row, to_range};
use bumpalo::collections::Vec as BumpVec;

/// The ignition stage of a request that runs already, which is above every stage.
pub(crate) const IGNITED: i32 = i32::MAX;

/// A request that consumes mass, now or from its ignition stage on.
#[derive(Clone, Copy)]
pub(crate) struct Consumer {
    pub(crate) row: RequestRow,
    pub(crate) part: PartRow,
    pub(crate) is_engine: bool,
    pub(crate) has_total: bool,
    /// Or `IGNITED`.
    pub(crate) ignition_stage: i32,
    pub(crate) drop_stage: i32,
    /// Its range of [`Feed::draws`].
    pub(crate) draws: [u32; 2],
    /// Kilograms per second: for an engine of its propellants, at full throttle.
    pub(crate) mass_flow: f64,
}

/// One resource with a density that a consumer takes. An engine's draws are its propellants.
#[derive(Clone, Copy)]
pub(crate) struct Draw<'a> {
    /// Units per second, which is above 0.
    pub(crate) rate: f64,
    /// The positions that it reaches, as sorted ranges. There is at least one.
    pub(crate) spans: &'a [[u16; 2]],
    pub(crate) supply: u16,
    /// All that it reaches is one tier.
    pub(crate) is_even: bool,
}

impl Draw<'_> {
    #[inline]
    pub(crate) fn reaches(&self, tank: &Tank) -> bool {
        let index = match self.spans {
            [_] => 0,
            spans => spans.partition_point(|span| span[1] <= tank.position),
        };
        let contains = |span: &[u16; 2]| (span[0]..span[1]).contains(&tank.position);
        tank.supply == self.supply && self.spans.get(index).is_some_and(contains)
    }
}

pub(crate) struct Feed<'a> {
    pub(crate) layout: TankLayout<'a>,
    pub(crate) consumers: &'a [Consumer],
    pub(crate) draws: &'a [Draw<'a>],
    /// Each listed request moves mass only by its draws, at constant rates, until one runs out.
    pub(crate) has_constant_draws: bool,
    /// An engine that consumes something, but no propellant.
    pub(crate) massless_engine: Option<RequestRow>,
}

impl<'a> Feed<'a> {
    #[inline]
    pub(crate) fn get_draws(&self, consumer: &Consumer) -> &'a [Draw<'a>] {
        &self.draws[to_range(consumer.draws)]
    }

    /// Whether a consumer can draw from the tank with that index.
    #[inline]
    pub(crate) fn reaches(&self, consumer: &Consumer, tank: u32) -> bool {
        let tank = &self.layout.tanks[tank as usize];
        self.get_draws(consumer).iter().any(|draw| draw.reaches(tank))
    }

    pub(crate) fn iter_reached_tanks(&self, draw: &Draw) -> impl Iterator<Item = &'a Tank> {
        let tanks = &self.layout.tanks[to_range(self.layout.supplies[usize::from(draw.supply)])];
        tanks.iter().filter(|tank| draw.reaches(tank))
    }
}

/// What may change the stock of one supply.
#[derive(Clone, Copy, Default)]
pub(crate) struct SupplyUse {
    /// Units per second that running requests consume at most.
    pub(crate) max_demand: f64,
    pub(crate) is_produced: bool,
    pub(crate) is_piped: bool,
}

impl SupplyUse {
    pub(crate) fn is_refilled(&self) -> bool {
        self.is_produced || self.is_piped
    }
}

impl Vessel {
    /// Lists the consumers among the requests in `rows`. The vessel is compiled.
    pub(crate) fn list_feed<'a>(
        &'a self,
        context: &CompileContext<'a>,
        layout: TankLayout<'a>,
        rows: impl Iterator<Item = RequestRow>,
    ) -> Feed<'a> {
        let (flow, sizes) = (&self.flow, self.flow.get_sizes());
        let (areas, ignition_stages) = (&*self.area_queries.area, flow.get_ignition_stages());
        let mut consumers = BumpVec::with_capacity_in(sizes.requests, context.scratch);
        let mut draws = BumpVec::with_capacity_in(sizes.steps, context.scratch);
        let (mut has_constant_draws, mut massless_engine) = (true, None);
        for row in rows {
            let (is_engine, first_draw) = (flow.find_engine(row).is_some(), draws.len());
            let throttle = if is_engine { 1.0 } else { flow.get_throttles()[row] };
            let (mut mass_flow, mut has_total, mut has_massless_step) = (0.0, false, false);
            let (mut consumes, mut has_propellant, mut is_irregular) = (false, false, false);
            for instruction in flow.iter_instructions(row, areas) {
                let Instruction { supply, spans, is_even, is_consumed, is_per_area, .. } =
                    instruction;
                let density = context.resources.get_density(instruction.resource);
                let rate = instruction.rate * throttle;
                consumes |= is_consumed;
                has_total |= instruction.has_total;
                if density == 0.0 || is_engine && is_consumed && !instruction.counts_for_isp {
                    has_massless_step |= rate > 0.0 || is_per_area;
                    continue;
                }
                has_propellant |= is_consumed;
                is_irregular |= is_per_area || !is_consumed && rate > 0.0;
                if is_consumed && rate > 0.0 {
                    mass_flow += rate * density;
                    draws.push(Draw { rate, spans, supply, is_even });
                }
            }
            if is_engine && consumes && !has_propellant {
                massless_engine.get_or_insert(row);
            }
            let has_draws = draws.len() > first_draw;
            let ignition_stage = match ignition_stages[row] {
                NO_STAGE if flow.is_running(row) => IGNITED,
                NO_STAGE => {
                    draws.truncate(first_draw);
                    continue;
                }
                stage => stage,
            };
            is_irregular |= has_draws && (has_total || has_massless_step && !is_engine);
            has_constant_draws &= !is_irregular;
            if has_draws {
                let part = context.find_row(flow.get_request_part(row));
                consumers.push(Consumer {
                    row,
                    part,
                    is_engine,
                    has_total,
                    ignition_stage,
                    drop_stage: layout.drop_stages[part],
                    draws: [first_draw as u32, draws.len() as u32],
                    mass_flow,
                });
            }
        }
        let (consumers, draws) = (consumers.into_bump_slice(), draws.into_bump_slice());
        Feed { layout, consumers, draws, has_constant_draws, massless_engine }
    }

    /// Like [`Vessel::list_feed`], for the engines alone.
    pub(crate) fn list_engine_feed<'a>(
        &'a self,
        context: &CompileContext<'a>,
        layout: TankLayout<'a>,
    ) -> Feed<'a> {
        self.list_feed(context, layout, self.flow.iter_engines().map(|engine| engine.row))
    }

    /// By supply, for a compiled vessel.
    pub(crate) fn list_supply_uses<'a>(&self, context: &CompileContext<'a>) -> &'a [SupplyUse] {
        let (flow, sizes) = (&self.flow, self.flow.get_sizes());
        let uses = context.scratch.alloc_slice_fill_default::<SupplyUse>(sizes.supplies);
        for row in (0..sizes.requests).map(Row::new).filter(|&row| flow.is_running(row)) {
            for instruction in flow.iter_instructions(row, &self.area_queries.area) {
                let supply = &mut uses[usize::from(instruction.supply)];
                let rate = instruction.rate * flow.get_throttles()[row];
                if instruction.is_consumed {
                    supply.max_demand += rate;
                } else {
                    supply.is_produced |= rate > 0.0 || instruction.is_per_area;
                }
            }
        }
        if !self.pipes.is_empty() {
            let is_piped =
                context.scratch.alloc_slice_fill_copy(context.resources.all().len(), false);
            self.pipes.for_each_container(|row| {
                is_piped[self.containers.rows.resource[row].index()] = true
            });
            for (supply, supply_use) in (0..).zip(uses.iter_mut()) {
                supply_use.is_piped = is_piped[flow.get_supply_resource(supply).index()];
            }
        }
        uses
    }
}
