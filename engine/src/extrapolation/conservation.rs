//! Making measured rates conserve each resource.
//!
//! A measurement is off by rounding, or by where in their cycles things stood, and an extrapolation multiplies
//! that by up to billions. So before a trend is used, what the requests move of each resource is made to
//! equal what its stocks gain. Stocks that move take up what their noise explains. Where none can, as
//! when a battery stays full, the requests that are held back do.

use super::trend::Trend;
use super::tuning::{
    MAX_ADJUSTMENT, MAX_IMBALANCE, NEGLIGIBLE_RATE, ROUNDING, ROUNDINGS_PER_TICK, SOLVER_TOLERANCE,
};
use crate::flow::{Term, Variables};
use bumpalo::Bump;

/// One supply's figures, in units a tick.
#[derive(Clone, Copy, Default)]
struct SupplyBalance {
    /// What the flows take out and put in.
    moved: [f64; 2],
    /// What the stocks gain, and the noise of those that move.
    gained: f64,
    noise: f64,
    /// The gap is for the stocks to take up.
    is_absorbed_by_stocks: bool,
    /// Units in all, and the stock that holds the most.
    stored: f64,
    fullest_stock: Option<usize>,
    /// For conjugate gradients. The scale is 0 unless the flows have to close this balance.
    scale: f64,
    residual: f64,
    direction: f64,
    image: f64,
}

impl SupplyBalance {
    fn get_imbalance(&self) -> f64 {
        self.moved[1] - self.moved[0] - self.gained
    }

    fn get_turnover(&self) -> f64 {
        self.moved[0] + self.moved[1]
    }

    fn is_balanced(&self) -> bool {
        self.get_imbalance().abs() <= ROUNDING * self.get_turnover()
    }
}

/// The most roundings that an amount goes through in a tick.
fn count_roundings(terms: &[Term]) -> f64 {
    ROUNDINGS_PER_TICK + terms.len() as f64
}

pub(super) struct ConservationSolver<'a> {
    balances: &'a mut [SupplyBalance],
    /// By flow: the square of how freely it may be adjusted, a direction, and the adjustment.
    adjustments: &'a mut [[f64; 3]],
}

impl<'a> ConservationSolver<'a> {
    pub(super) const BYTES_PER_VARIABLE: usize = size_of::<SupplyBalance>();

    pub(super) fn new(variables: &Variables, scratch: &'a Bump) -> Self {
        Self {
            balances: scratch.alloc_slice_fill_default(variables.demands.len()),
            adjustments: scratch.alloc_slice_fill_default(variables.count_flows()),
        }
    }

    /// Adjusts a trend's rates, and shortens it if they still do not balance.
    pub(super) fn balance_rates(&mut self, trend: &mut Trend, variables: &Variables) {
        let (rates, flows) = trend.rates.split_at_mut(variables.stocks.len());
        self.balances.fill(SupplyBalance::default());
        for (index, (stock, rate)) in variables.stocks.iter().zip(rates.iter_mut()).enumerate() {
            let (balance, level) = (&mut self.balances[stock.supply], trend.levels[index]);
            // What only approaches 0 must not keep an extrapolation short for ever.
            if rate.abs()
                <= NEGLIGIBLE_RATE * variables.demands[stock.supply][0].min(stock.capacity)
            {
                *rate = 0.0;
            }
            balance.gained += *rate;
            balance.noise += if *rate == 0.0 { 0.0 } else { trend.ranges[index].noise };
            balance.stored += level;
            if balance.fullest_stock.is_none_or(|other| trend.levels[other] < level) {
                balance.fullest_stock = Some(index);
            }
        }
        self.sum_flows(variables.terms, flows);
        if self
            .balances
            .iter()
            .any(|balance| !balance.is_balanced() && !balance.is_absorbed_by_stocks)
        {
            self.adjust_flows(variables, flows);
            self.sum_flows(variables.terms, flows);
        }
        for ((stock, rate), range) in
            variables.stocks.iter().zip(rates.iter_mut()).zip(&*trend.ranges)
        {
            let balance = &self.balances[stock.supply];
            if *rate != 0.0 && balance.is_absorbed_by_stocks {
                *rate += balance.get_imbalance() * (range.noise / balance.noise);
            }
            if rate.abs() <= ROUNDING * balance.get_turnover() {
                *rate = 0.0;
            }
        }
        for ((balance, turnover), demand) in
            self.balances.iter().zip(&mut *trend.turnover).zip(variables.demands)
        {
            *turnover = balance.moved[0].min(balance.moved[1]);
            let gap = balance.get_imbalance();
            let imbalance = gap.abs() - MAX_IMBALANCE * balance.get_turnover();
            if imbalance <= 0.0 || balance.is_absorbed_by_stocks {
                continue;
            }
            // A change too small to alter a float is real all the same.
            let absorbing_stock = balance.fullest_stock.filter(|&index| {
                let level = trend.levels[index];
                let has_capacity = gap < 0.0 || level < variables.stocks[index].capacity;
                has_capacity && gap.abs() <= count_roundings(variables.terms) * f64::EPSILON * level
            });
            match absorbing_stock {
                Some(index) => rates[index] += gap,
                None => {
                    let involved = balance.stored + demand[0].min(demand[1]);
                    trend.max_ticks = trend.max_ticks.min(MAX_IMBALANCE * involved / imbalance);
                }
            }
        }
    }

    fn sum_flows(&mut self, terms: &[Term], flows: &[f64]) {
        self.balances.iter_mut().for_each(|balance| balance.moved = [0.0; 2]);
        for term in terms {
            let moved = &mut self.balances[term.supply as usize].moved;
            moved[usize::from(term.units > 0.0)] += term.units.abs() * flows[term.flow as usize];
        }
        for balance in self.balances.iter_mut().filter(|balance| balance.noise > 0.0) {
            balance.is_absorbed_by_stocks |=
                balance.get_imbalance().abs() <= count_roundings(terms) * balance.noise;
        }
    }

    /// Makes the least adjustment to the flows that closes the balances which no stock can, by
    /// conjugate gradients. If that is not a small one, it makes none.
    fn adjust_flows(&mut self, variables: &Variables, flows: &mut [f64]) {
        let (balances, adjustments) = (&mut *self.balances, &mut *self.adjustments);
        for (index, (adjustment, &flow)) in adjustments.iter_mut().zip(&*flows).enumerate() {
            let freedom =
                if index < variables.requests.len() { flow.min(1.0 - flow) } else { flow };
            *adjustment = [freedom * freedom, 0.0, 0.0];
        }
        let terms = || {
            variables
                .terms
                .iter()
                .map(|term| (term.supply as usize, term.flow as usize, term.units))
        };
        terms().for_each(|(supply, flow, units)| {
            balances[supply].scale += units * units * adjustments[flow][0]
        });
        for balance in balances.iter_mut() {
            let gap = balance.get_imbalance();
            let is_adjustable = !balance.is_absorbed_by_stocks
                && gap * gap < MAX_ADJUSTMENT * MAX_ADJUSTMENT * balance.scale;
            balance.scale = if is_adjustable { 1.0 / balance.scale } else { 0.0 };
            (balance.residual, balance.direction) = (-gap, -gap * balance.scale);
        }
        let compute_residual_norm = |balances: &[SupplyBalance]| {
            balances
                .iter()
                .map(|balance| balance.residual * balance.residual * balance.scale)
                .sum::<f64>()
        };
        for _ in 0..2 * balances.len() + 8 {
            if balances.iter().all(|balance| {
                balance.scale == 0.0
                    || balance.residual.abs()
                        <= SOLVER_TOLERANCE * ROUNDING * balance.get_turnover()
            }) {
                break;
            }
            adjustments.iter_mut().for_each(|adjustment| adjustment[1] = 0.0);
            balances.iter_mut().for_each(|balance| balance.image = 0.0);
            for (supply, flow, units) in terms() {
                adjustments[flow][1] += adjustments[flow][0] * units * balances[supply].direction;
            }
            terms().for_each(|(supply, flow, units)| {
                balances[supply].image += units * adjustments[flow][1]
            });
            let residual_norm = compute_residual_norm(balances);
            let step_length = residual_norm
                / balances.iter().map(|balance| balance.direction * balance.image).sum::<f64>();
            if !step_length.is_finite() {
                break;
            }
            adjustments
                .iter_mut()
                .for_each(|adjustment| adjustment[2] += step_length * adjustment[1]);
            balances.iter_mut().for_each(|balance| balance.residual -= step_length * balance.image);
            let beta = compute_residual_norm(balances) / residual_norm;
            balances.iter_mut().for_each(|balance| {
                balance.direction = balance.residual * balance.scale + beta * balance.direction
            });
        }
        if adjustments.iter().all(|&[freedom, _, change]| {
            change * change <= MAX_ADJUSTMENT * MAX_ADJUSTMENT * freedom
        }) {
            flows.iter_mut().zip(adjustments).for_each(|(flow, adjustment)| *flow += adjustment[2]);
        }
    }
}
