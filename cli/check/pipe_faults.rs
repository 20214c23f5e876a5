//! Locates the fault that stops pipes from delivering a fluid to a part's containers.

use super::fluid_graph::{FluidGraph, get_port_directions};
use crate::text::{format_cell, get_side_name};
use fxhash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use ullage_engine::{Cover, FittingDef, FittingKind, ResourceId, Side};

/// The fault that stops a fluid. Fittings are given by index in the vessel, upstream first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PipeFault {
    /// They connect, but the pressure does not fall from one to the other.
    NoPressureDrop([usize; 2]),
    /// The fluid would have to enter this pump by its outlet, or leave by its inlet.
    Reversed(usize, Side),
    /// This active end of the segment model pumps the other way, or not at all.
    OpposedEnd(usize),
    /// The fluid is vessel-wide, and this fitting does not list it.
    FluidUnlisted(usize),
    /// The fluid is not among those that it accepts.
    FluidRejected(usize),
    /// The fittings are in adjacent cells, and the one at this index in the pair is closed to the
    /// other.
    Closed([usize; 2], usize),
    /// A pipe in this empty cell would connect them.
    Gap([usize; 2], [i32; 3]),
    /// No pipe is adjacent to the second fitting. The first is the nearest that the fluid reaches,
    /// if any.
    Disconnected(Option<usize>, usize),
}

impl PipeFault {
    /// The search weight. The cheapest path is assumed to be the intended one. Gaps weigh most,
    /// because unrelated adjacent lines look like gaps.
    fn get_cost(self) -> u32 {
        match self {
            Self::NoPressureDrop(_) => 0,
            Self::Reversed(..)
            | Self::OpposedEnd(_)
            | Self::FluidRejected(_)
            | Self::FluidUnlisted(_) => 3,
            Self::Closed(..) => 4,
            Self::Gap(..) | Self::Disconnected(..) => 5,
        }
    }

    /// Returns the message and the cells that it names.
    pub fn describe(self, fluid_graph: &FluidGraph) -> (String, Vec<[i32; 3]>) {
        let (name, get_cell) = (
            |fitting| fluid_graph.format_fitting(fitting),
            |fitting: usize| fluid_graph.pipe_graph.defs[fitting].at,
        );
        match self {
            Self::NoPressureDrop(ends @ [from, to]) => (
                format!("no pressure drives it from the {} to the {}", name(from), name(to)),
                ends.map(get_cell).into(),
            ),
            Self::Reversed(pump, facing) => (
                format!(
                    "the {} faces {}, which is the wrong way",
                    name(pump),
                    get_side_name(facing)
                ),
                vec![get_cell(pump)],
            ),
            Self::OpposedEnd(end) => {
                (format!("the {} does not pump that way", name(end)), vec![get_cell(end)])
            }
            Self::FluidUnlisted(fitting) => (
                format!(
                    "the {} offers a vessel-wide resource only if its \"accepts\" lists it",
                    name(fitting)
                ),
                vec![get_cell(fitting)],
            ),
            Self::FluidRejected(fitting) => {
                (format!("the {} does not accept it", name(fitting)), vec![get_cell(fitting)])
            }
            Self::Closed(ends, closed_index) => (
                format!(
                    "the {} is not open toward the {}",
                    name(ends[closed_index]),
                    name(ends[1 - closed_index])
                ),
                ends.map(get_cell).into(),
            ),
            Self::Gap([from, to], gap) => {
                let (from, to) = (name(from), name(to));
                let gap_cell = format_cell(gap);
                (
                    format!("there is a gap at {gap_cell}, between the {from} and the {to}"),
                    vec![gap],
                )
            }
            Self::Disconnected(None, end) => (
                format!("nothing that holds it is piped to the {}", name(end)),
                vec![get_cell(end)],
            ),
            Self::Disconnected(Some(last), end) => (
                format!("it gets no nearer to the {} than the {}", name(end), name(last)),
                vec![get_cell(last), get_cell(end)],
            ),
        }
    }
}

/// An edge between two stores, with its fault if it has one.
struct SearchEdge {
    fittings: [usize; 2],
    fault: Option<PipeFault>,
}

/// The outgoing edges of each store: existing connections, and those that one repair would create.
pub struct PipeFaultFinder<'a> {
    fluid_graph: &'a FluidGraph<'a>,
    steps: Vec<Vec<SearchEdge>>,
}

fn is_open(def: &FittingDef, toward: Side) -> bool {
    def.covers[toward as usize] != Cover::Solid
        && match def.kind {
            FittingKind::Pipe { .. } => true,
            FittingKind::End { side, .. } => side == toward,
            FittingKind::Pump { facing, .. } => facing == toward || facing == toward.opposite(),
            FittingKind::Tank { sides, .. } => sides[toward as usize],
        }
}

impl<'a> PipeFaultFinder<'a> {
    pub fn new(fluid_graph: &'a FluidGraph<'a>) -> Self {
        let mut finder =
            Self { fluid_graph, steps: fluid_graph.outlets.iter().map(|_| Vec::new()).collect() };
        for &(ends, connection) in &fluid_graph.pipe_graph.connections {
            for [from, to] in [[0, 1], [1, 0]] {
                let (fittings, ports) = ([ends[from], ends[to]], connection.ports);
                let find_opposition = |(end, direction): (usize, usize)| {
                    let (fitting, graph) = (ends[end], fluid_graph.pipe_graph);
                    match graph.defs[fitting].kind {
                        kind if get_port_directions(kind, graph.models[fitting], ports[end])
                            [direction] =>
                        {
                            None
                        }
                        FittingKind::Pump { facing, .. } => {
                            Some(PipeFault::Reversed(fitting, facing))
                        }
                        _ => Some(PipeFault::OpposedEnd(fitting)),
                    }
                };
                let is_driven = !fluid_graph.uses_pressure(ends[from])
                    || ports[from].settled.effective() > ports[to].settled.effective();
                let fault = [(to, 1), (from, 0)].into_iter().find_map(find_opposition);
                let fault = fault.or((!is_driven).then_some(PipeFault::NoPressureDrop(fittings)));
                finder.add_step(fittings, fault);
            }
        }
        finder.add_missing_connections();
        finder
    }

    fn add_step(&mut self, fittings: [usize; 2], fault: Option<PipeFault>) {
        if let [Some(from), Some(_)] = fittings.map(|fitting| self.fluid_graph.stores[fitting]) {
            self.steps[from].push(SearchEdge { fittings, fault });
        }
    }

    fn add_missing_connections(&mut self) {
        let pipe_graph = self.fluid_graph.pipe_graph;
        let mut cells = FxHashMap::<_, Vec<usize>>::default();
        for (fitting, def) in pipe_graph.defs.iter().enumerate() {
            cells.entry((pipe_graph.grids[fitting], def.at)).or_default().push(fitting);
        }
        for (from, def) in pipe_graph.defs.iter().enumerate() {
            let fittings_at =
                |cell| cells.get(&(pipe_graph.grids[from], cell)).map_or(&[][..], Vec::as_slice);
            let faces = |to: usize, toward: Side| is_open(&pipe_graph.defs[to], toward.opposite());
            for toward in Side::ALL {
                let (next, open) = (toward.of(def.at), is_open(def, toward));
                for &to in fittings_at(next).iter().filter(|&&to| !(open && faces(to, toward))) {
                    self.add_step(
                        [from, to],
                        Some(PipeFault::Closed([from, to], usize::from(open))),
                    );
                }
                if open && fittings_at(next).is_empty() {
                    for onward in Side::ALL.into_iter().filter(|&side| side != toward.opposite()) {
                        for &to in
                            fittings_at(onward.of(next)).iter().filter(|&&to| faces(to, onward))
                        {
                            self.add_step([from, to], Some(PipeFault::Gap([from, to], next)));
                        }
                    }
                }
            }
        }
    }

    /// For each store, the first fault on the cheapest path from the stores that `fluid` reaches.
    /// `has_container` tests whether a part's store has a container for `fluid`.
    pub fn find_faults(
        &self,
        fluid: ResourceId,
        arrives: impl Fn(usize) -> bool,
        has_container: impl Fn(usize) -> bool,
    ) -> Vec<Option<PipeFault>> {
        let fluid_graph = self.fluid_graph;
        let rejects = |&fitting: &usize| {
            fluid_graph.accepts[fitting].is_some_and(|list| !list.contains(&fluid))
        };
        let mut faults_by_store = vec![None::<PipeFault>; self.steps.len()];
        // The cost and then the length of the best path to each store.
        let mut best_costs = vec![(u32::MAX, 0); self.steps.len()];
        let sources = (0..self.steps.len()).filter(|&store| arrives(store));
        let mut queue: BinaryHeap<_> = sources.map(|store| Reverse(((0, 0), store))).collect();
        queue.iter().for_each(|&Reverse((distance, store))| best_costs[store] = distance);
        while let Some(Reverse((distance @ (cost, length), store))) = queue.pop() {
            if distance > best_costs[store] {
                continue;
            }
            for &SearchEdge { fittings: fittings @ [_, receiver], fault } in &self.steps[store] {
                let next = fluid_graph.stores[receiver].expect("a step has a store at each end");
                // An accept list filters outflow only if the store is a part's containers.
                let filters = &fittings[usize::from(store == fittings[0])..];
                let rejection = filters.iter().copied().find(rejects).map(PipeFault::FluidRejected);
                let is_unlisted = store != fittings[0]
                    && fluid_graph.accepts[fittings[0]].is_none()
                    && fluid_graph.needs_listing(fluid);
                let rejection =
                    rejection.or(is_unlisted.then_some(PipeFault::FluidUnlisted(fittings[0])));
                let faults = [fault, rejection].into_iter().flatten();
                let distance =
                    (cost + faults.clone().map(PipeFault::get_cost).sum::<u32>(), length + 1);
                if distance < best_costs[next] && (next == receiver || has_container(next)) {
                    // Any other fault causes a missing pressure drop, so that is reported last.
                    let faults = faults_by_store[store].into_iter().chain(faults);
                    (best_costs[next], faults_by_store[next]) =
                        (distance, faults.min_by_key(|fitting| fitting.get_cost() == 0));
                    queue.push(Reverse((distance, next)));
                }
            }
        }
        faults_by_store
    }

    /// The fault for a fitting `end` that no edge reaches.
    pub fn find_nearest_fitting(&self, end: usize, arrives: impl Fn(usize) -> bool) -> PipeFault {
        let pipe_graph = self.fluid_graph.pipe_graph;
        let distance = |fitting: &usize| {
            let along = |axis: usize| {
                pipe_graph.defs[*fitting].at[axis].abs_diff(pipe_graph.defs[end].at[axis])
            };
            (0..3).map(along).sum::<u32>()
        };
        let supplied_fittings = (0..pipe_graph.defs.len()).filter(|&fitting| {
            pipe_graph.grids[fitting] == pipe_graph.grids[end]
                && self.fluid_graph.stores[fitting].is_some_and(&arrives)
        });
        PipeFault::Disconnected(supplied_fittings.min_by_key(distance), end)
    }
}
