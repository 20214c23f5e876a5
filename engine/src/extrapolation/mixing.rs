//! The containers inside a pool, across an extrapolation.
//!
//! Ticks take every container of a pool to `keep·stored + fill·capacity`, so an extrapolation does too. The
//! pool's new total fixes one of the two numbers. Drawing alone, or filling alone, fixes the other; what
//! passes through the pool evens its containers out further, at a rate that is measured.

use super::tuning::MIN_SPREAD;
use crate::flow::StockVariable;
use crate::model::Containers;
use libm::{exp, log};
use ullage_kernels::flow::{balance, unevenness};

/// How far a pool's containers are from all being equally full, in units. Ticks scale it by `keep`.
pub(super) fn compute_spread(stock: &StockVariable, level: f64, containers: &Containers) -> f64 {
    if level <= 0.0 || level >= stock.capacity {
        return 0.0;
    }
    let stored = containers.stored[stock.slots.clone()].as_chunks().0;
    let capacity = containers.capacity[stock.slots.clone()].as_chunks().0;
    let spread = unevenness(stored, capacity, level / stock.capacity);
    if spread > MIN_SPREAD * stock.capacity { spread } else { 0.0 }
}

/// The mean of 1 / x as x goes evenly from one positive number to another.
fn compute_mean_inverse(from: f64, to: f64) -> f64 {
    if (from - to).abs() <= 1e-4 * from { 2.0 / (from + to) } else { log(from / to) / (from - to) }
}

/// The `keep` of going from one level to another by draws alone or fills alone.
fn compute_direct_keep(from: f64, to: f64, capacity: f64) -> f64 {
    if to < from {
        to / from
    } else if to > from {
        (capacity - to) / (capacity - from)
    } else {
        1.0
    }
}

/// The mean of 1 / stock + 1 / room from one level to another, which evening out goes with.
fn compute_sensitivity(from: f64, to: f64, capacity: f64) -> f64 {
    compute_mean_inverse(from, to) + compute_mean_inverse(capacity - from, capacity - to)
}

/// Units that pass through a pool in a tick, going by its levels and spreads `ticks` apart. It is
/// infinite if the spread has vanished.
pub(super) fn estimate_throughput(
    stock: &StockVariable,
    levels: [f64; 2],
    spreads: [f64; 2],
    ticks: f64,
) -> f64 {
    let keep =
        spreads[1] / (spreads[0] * compute_direct_keep(levels[0], levels[1], stock.capacity));
    let units = -log(keep) / (ticks * compute_sensitivity(levels[0], levels[1], stock.capacity));
    if units.is_nan() { f64::INFINITY } else { units.max(0.0) }
}

/// The share of a container by which an extrapolation between two levels may be off, given what was found to
/// pass at each end. That differs most within a few ticks of empty or full.
pub(super) fn estimate_error(
    stock: &StockVariable,
    [from, to]: [f64; 2],
    throughput: [f64; 2],
    ticks: f64,
) -> f64 {
    let exposure = ticks * compute_sensitivity(from, to, stock.capacity);
    let [first, last] =
        throughput.map(|units| if units > 0.0 { exp(-units * exposure) } else { 1.0 });
    (first - last).abs()
}

/// Moves a stock from one level to another over `ticks`, with `throughput` units going through in each.
pub(super) fn move_stock(
    stock: &StockVariable,
    [from, to]: [f64; 2],
    throughput: f64,
    ticks: f64,
    containers: &mut Containers,
) {
    let stored = &mut containers.stored[stock.slots.clone()];
    if stock.is_one_container() {
        return stored.fill(to);
    }
    let mut keep = compute_direct_keep(from, to, stock.capacity);
    if throughput > 0.0 {
        keep *= exp(-throughput * ticks * compute_sensitivity(from, to, stock.capacity));
    } else if to == from {
        return;
    }
    let drawn_only = throughput == 0.0 && to < from;
    let fill = if drawn_only { 0.0 } else { ((to - keep * from) / stock.capacity).max(0.0) };
    let capacity = containers.capacity[stock.slots.clone()].as_chunks().0;
    balance(stored.as_chunks_mut().0, capacity, keep, fill);
}
