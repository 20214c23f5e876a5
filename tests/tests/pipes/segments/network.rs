//! Random graphs of segments, and a check of one tick against the rules that does not solve them.

use super::build_fixture;
use crate::fixture::{Fixture, WATER};
use fastrand::Rng;
use ullage_engine::*;

/// Units up to which amounts count as equal, and likewise shares of a rate.
const TOLERANCE: f64 = 1e-7;

#[derive(Clone, Copy, Debug)]
pub struct SegmentSpec {
    /// Units in its container, if it has one: stored, and capacity.
    pub container: Option<[f64; 2]>,
    /// Thousandths in its pipe: stored, and capacity.
    pub pipe: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct EdgeSpec {
    pub ends: [usize; 2],
    /// `None` for a check valve.
    pub rate: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct NetworkSpec {
    pub segments: Vec<SegmentSpec>,
    pub edges: Vec<EdgeSpec>,
}

pub struct Network {
    pub fixture: Fixture,
    spec: NetworkSpec,
    pub parts: Vec<PartId>,
    pipes: Vec<FittingId>,
    pumps: Vec<FittingId>,
}

impl NetworkSpec {
    /// Most segments start empty or full, where pumps have to share.
    pub fn draw(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (count, valve_share) = (rng.usize(2..12), [0.0, 0.2, 0.6][rng.usize(..3)]);
        let draw_segment = |_| {
            let capacity = [0.05, 1.0, 30.0][rng.usize(..3)] * (0.5 + rng.f64());
            let (level, pipe_capacity) =
                ([0.0, 0.0, 2.0, 2.0 * rng.f64()][rng.usize(..4)], [0, 20, 500][rng.usize(..3)]);
            SegmentSpec {
                container: (rng.f64() < 0.6).then_some([level.min(1.0) * capacity, capacity]),
                pipe: [((level - 1.0).max(0.0) * f64::from(pipe_capacity)) as u32, pipe_capacity],
            }
        };
        let segments = (0..count).map(draw_segment).collect();
        let edge_count = rng.usize(1..2 * count);
        let draw_edge = |_| EdgeSpec {
            ends: [rng.usize(..count), rng.usize(..count)],
            rate: (rng.f64() >= valve_share)
                .then(|| [2.0, 2.0, 0.0, 0.1 + 20.0 * rng.f64()][rng.usize(..4)]),
        };
        Self { segments, edges: (0..edge_count).map(draw_edge).collect() }
    }

    /// The segments that fluid can reach from those that `is_start` selects, or else come from.
    fn find_reachable(
        &self,
        is_start: impl Fn(usize) -> bool,
        is_usable: impl Fn(&EdgeSpec) -> bool,
        from: usize,
    ) -> Vec<bool> {
        let mut is_reached: Vec<_> = (0..self.segments.len()).map(is_start).collect();
        for _ in 0..self.segments.len() {
            for edge in self.edges.iter().filter(|edge| is_usable(edge)) {
                is_reached[edge.ends[1 - from]] |= is_reached[edge.ends[from]];
            }
        }
        is_reached
    }

    /// Each segment is a pipe between two ends, and each pump has an end without a store on each side.
    /// Joins connect them. `order_seed` shuffles the order of building.
    pub fn build(&self, order_seed: u64) -> Network {
        let mut fixture = build_fixture();
        let add_part = |segment: &SegmentSpec| {
            let container = segment.container.map(|[stored, capacity]| (WATER, stored, capacity));
            fixture.add_container_part(container.as_slice())
        };
        let parts: Vec<_> = self.segments.iter().map(add_part).collect();
        let middles =
            self.segments.iter().map(|segment| FittingKind::Pipe { capacity: segment.pipe[1] });
        let pump = FittingKind::Pump {
            facing: Side::East,
            head: Head::default(),
            capacity: 0,
            power: Power::Always,
        };
        let mut defs = Vec::new();
        for (line, middle) in middles.chain(self.edges.iter().map(|_| pump)).enumerate() {
            let store = parts.get(line).map_or(Store::CutOff, |&part| Store::Containers(part));
            let [west, east] = [(Side::East, store), (Side::West, Store::CutOff)]
                .map(|(side, store)| FittingKind::End { side, head: None, store });
            defs.extend(
                [west, middle, east]
                    .into_iter()
                    .zip(0..)
                    .map(|(kind, x)| FittingDef::new([x, 2 * line as i32, 0], kind)),
            );
        }
        let rng = &mut Rng::with_seed(order_seed);
        let (mut order, mut ids) =
            (Vec::from_iter(0..defs.len()), vec![FittingId::default(); defs.len()]);
        rng.shuffle(&mut order);
        order.into_iter().for_each(|index| ids[index] = fixture.add_fitting(defs[index], &[]));
        let (segment_ids, edge_ids) = ids.as_chunks::<3>().0.split_at(self.segments.len());

        let (world, mut joins) = (&mut fixture.world, Vec::new());
        for (segment, ids) in self.segments.iter().zip(segment_ids) {
            world
                .set_fluids(ids[1], &[Fluid { resource: WATER, amount: segment.pipe[0] }])
                .unwrap();
        }
        for (edge, ids) in self.edges.iter().zip(edge_ids) {
            joins.extend([
                [segment_ids[edge.ends[0]][2], ids[0]],
                [ids[2], segment_ids[edge.ends[1]][2]],
            ]);
            match edge.rate {
                Some(rate) => world.set_pump_rate(ids[1], rate).unwrap(),
                None => world.set_check_valve(ids[1], true).unwrap(),
            }
        }
        rng.shuffle(&mut joins);
        joins
            .into_iter()
            .for_each(|ends| _ = world.add_join(&JoinDef { ends, user_data: 0 }).unwrap());
        let [pipes, pumps] =
            [segment_ids, edge_ids].map(|ids| ids.iter().map(|ids| ids[1]).collect());
        Network { fixture, spec: self.clone(), parts, pipes, pumps }
    }
}

impl Network {
    /// By segment, the units in its container and in its pipe.
    pub fn read_amounts(&self) -> Vec<[f64; 2]> {
        let world = &self.fixture.world;
        let read = |(&part, &pipe)| {
            let thousandths: f64 =
                world.get_fluid_amounts(pipe).unwrap().map(|fluid| fluid.amount).sum();
            [
                world.part_amount(part, WATER).map_or(0.0, |amount| amount.stored),
                thousandths / 1000.0,
            ]
        };
        self.parts.iter().zip(&self.pipes).map(read).collect()
    }

    pub fn read_flow_rates(&self) -> Vec<f64> {
        self.pumps
            .iter()
            .map(|&pump| self.fixture.world.get_pump(pump).unwrap().flow_rate)
            .collect()
    }

    /// The lowest and highest level that a segment's amounts allow. They differ where it has no
    /// container or no pipe capacity.
    fn get_level_range(&self, segment: usize, amounts: [f64; 2]) -> [f64; 2] {
        let SegmentSpec { container, pipe } = self.spec.segments[segment];
        let capacities =
            [container.map_or(0.0, |container| container[1]), f64::from(pipe[1]) / 1000.0];
        assert!(
            amounts[1] == 0.0 || amounts[0] == capacities[0],
            "pipes hold fluid that containers could"
        );
        let get_level = |total: f64| match () {
            () if total < 0.0 => 0.0,
            () if total < capacities[0] => total / capacities[0],
            () if total < capacities[0] + capacities[1] => {
                1.0 + (total - capacities[0]) / capacities[1]
            }
            () => 2.0,
        };
        [-1e-10, 1e-10].map(|error| get_level(amounts[0] + amounts[1] + error))
    }

    /// Ticks once, and asserts every rule of the model on the amounts and flow rates that result.
    pub fn tick_checked(&mut self, label: &str) {
        let before = self.read_amounts();
        self.fixture.run_ticks(1);
        let (spec, after, flows) = (&self.spec, self.read_amounts(), self.read_flow_rates());
        let label =
            format!("{label}\n{spec:?}\nbefore {before:?}\nafter {after:?}\nflows {flows:?}");
        let (seconds, edges) =
            (self.fixture.world.clock().tick, || spec.edges.iter().zip(flows.iter().copied()));
        let mut changes: Vec<_> =
            before.iter().zip(&after).map(|(old, new)| new[0] + new[1] - old[0] - old[1]).collect();
        for (edge, flow) in edges() {
            changes[edge.ends[0]] += flow * seconds;
            changes[edge.ends[1]] -= flow * seconds;
        }
        assert!(
            changes.iter().all(|change| change.abs() < 1e-11),
            "flows and amounts disagree: {label}"
        );

        let has_outlet =
            spec.find_reachable(|segment| spec.segments[segment].container.is_some(), |_| true, 1);
        let is_usable = |edge: &EdgeSpec| {
            edge.ends[0] != edge.ends[1] && has_outlet[edge.ends[1]] && edge.rate != Some(0.0)
        };
        let is_wet = spec.find_reachable(|segment| before[segment] != [0.0; 2], is_usable, 0);
        let levels: Vec<_> = after
            .iter()
            .enumerate()
            .map(|(segment, &amounts)| self.get_level_range(segment, amounts))
            .collect();
        // Narrow the ranges until they are consistent with every valve.
        let mut narrowed = levels.clone();
        for _ in 0..2 * levels.len() {
            for (edge, flow) in edges().filter(|(edge, _)| edge.rate.is_none() && is_usable(edge)) {
                let directions = [edge.ends, [edge.ends[1], edge.ends[0]]];
                for &[lower, upper] in &directions[..if flow > TOLERANCE { 2 } else { 1 }] {
                    narrowed[upper][0] = narrowed[upper][0].max(narrowed[lower][0]);
                    narrowed[lower][1] = narrowed[lower][1].min(narrowed[upper][1]);
                }
            }
        }
        assert!(
            narrowed.iter().all(|range| range[0] <= range[1]),
            "no levels satisfy the valves: {label}"
        );

        for (index, (edge, flow)) in edges().enumerate() {
            assert!(flow >= 0.0, "edge {index} runs backward: {label}");
            if !is_usable(edge) || !is_wet[edge.ends[0]] {
                assert_eq!(flow, 0.0, "edge {index} must be idle: {label}");
            } else if let Some(rate) = edge.rate {
                let is_limited_by = |end: usize| {
                    let rivals = edges()
                        .filter(|(other, _)| other.ends[end] == edge.ends[end] && is_usable(other));
                    let mut shares = rivals.filter_map(|(other, flow)| Some(flow / other.rate?));
                    narrowed[edge.ends[end]][end] == 2.0 * end as f64
                        && shares.all(|share| share <= flow / rate + TOLERANCE)
                };
                let is_justified = (flow / rate - 1.0).abs() <= TOLERANCE
                    || flow < rate && (is_limited_by(0) || is_limited_by(1));
                assert!(is_justified, "edge {index} has an unfair flow: {label}");
            }
        }
    }
}
