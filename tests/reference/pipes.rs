//! Pipes, one node and one connection at a time.

use std::collections::{BTreeSet, HashMap};
use ullage_engine::{
    Cover, FittingDef, FittingId, FittingKind, FlowMode, Fluid, Head, MAX_FLUIDS, PartId, Power,
    Resource, ResourceId, Result, Side, VesselId, World,
};

/// Thousandths: the cap on a container's stored amount or free capacity as pipes read it.
const MAX_THOUSANDTHS: i64 = 10_000_000_000_000;

/// An active node.
struct Source {
    node: usize,
    head: Head,
    /// An index into the fractions, and that request's throttle.
    request: Option<(usize, f64)>,
}

/// A fitting's own store.
#[derive(Clone, Copy, Default)]
struct OwnStore {
    capacity: u32,
    share: u32,
    free_capacity: u32,
    len: u8,
    /// `len`, and the new fluids that have arrived in this tick, which lie beyond it with no amount.
    slot_count: u8,
    fluids: [ResourceId; MAX_FLUIDS],
    amounts: [u32; MAX_FLUIDS],
}

/// One unlocked container, in thousandths.
struct ContainerBalance {
    container: usize,
    resource: ResourceId,
    /// It is offered only through a fitting that lists it.
    is_vessel_wide: bool,
    initial: i64,
    remaining: i64,
    free_capacity: i64,
    arrived: i64,
}

/// A part's containers.
struct ContainerStore {
    share: i64,
    balances: Vec<ContainerBalance>,
}

#[derive(Clone, Copy, PartialEq)]
enum StoreRef {
    OwnStore(u32),
    ContainerStore(u32),
}

/// A connection in one direction, between two different stores.
struct DirectedConnection {
    nodes: [u32; 2],
    stores: [StoreRef; 2],
    /// Indices into `filters`, where 0 lets everything pass.
    filters: [u32; 2],
}

struct Fitting {
    id: FittingId,
    def: FittingDef,
    grid: u32,
    /// By side.
    nodes: [usize; 6],
    store: Option<StoreRef>,
    filter: u32,
}

impl Fitting {
    fn is_tank(&self) -> bool {
        matches!(self.def.kind, FittingKind::Tank { .. })
    }

    fn is_pump_facing(&self, side: Side) -> bool {
        matches!(self.def.kind, FittingKind::Pump { facing, .. } if facing == side)
    }

    fn is_open(&self, side: Side) -> bool {
        self.def.covers[side as usize] != Cover::Solid
            && match self.def.kind {
                FittingKind::Pipe { .. } => true,
                FittingKind::End { side: open, .. } => side == open,
                FittingKind::Pump { facing, .. } => side == facing || side == facing.opposite(),
                FittingKind::Tank { sides, .. } => sides[side as usize] && self.store.is_some(),
            }
    }
}

/// One vessel's pipes.
#[derive(Default)]
pub struct ReferencePipes {
    fittings: Vec<Fitting>,
    heads: Vec<Head>,
    next_heads: Vec<Head>,
    effective: Vec<i32>,
    /// Node `n`'s neighbours are `neighbours[first_neighbour[n]..first_neighbour[n + 1]]`.
    first_neighbour: Vec<u32>,
    neighbours: Vec<u32>,
    sources: Vec<Source>,
    /// In the order of the rules.
    connections: Vec<DirectedConnection>,
    filters: Vec<Vec<ResourceId>>,
    own_stores: Vec<OwnStore>,
    container_stores: Vec<ContainerStore>,
    arrivals: Vec<(u32, Fluid)>,
}

impl ReferencePipes {
    /// Copies a vessel's pipes as they are now. Build it again after any edit.
    pub fn new(world: &mut World, vessel: VesselId) -> Result<Self> {
        let mut model = Self { filters: vec![Vec::new()], ..Self::default() };
        let store_by_part = model.find_container_stores(world, vessel)?;
        let requests: HashMap<_, _> = world.requests(vessel)?.iter().copied().zip(0..).collect();
        for id in world.fittings(vessel)?.to_vec() {
            let def = world.fitting(id)?;
            let first = model.heads.len();
            let mut source =
                |node, head, request| model.sources.push(Source { node, head, request });
            let (is_cut_off, request) = match world.get_pump(id).map(|pump| pump.power) {
                Ok(Power::Request(request)) => {
                    (false, Some((requests[&request], world.request(request)?.throttle)))
                }
                power => (power == Ok(Power::CutOff), None),
            };
            let limit_head = |head| if is_cut_off { Head::default() } else { head };
            let nodes = match def.kind {
                FittingKind::Tank { .. } => std::array::from_fn(|side| first + side),
                FittingKind::Pump { facing, head, .. } => {
                    source(first, limit_head(Head { suction: 0, ..head }), request);
                    source(first + 1, limit_head(Head { pressure: 0, ..head }), request);
                    Side::ALL.map(|side| first + usize::from(side == facing.opposite()))
                }
                FittingKind::End { head: Some(head), .. } => {
                    source(first, limit_head(head), request);
                    [first; 6]
                }
                _ => [first; 6],
            };
            model.heads.resize(
                nodes.iter().fold(0, |max_node, node| max_node.max(node + 1)),
                Head::default(),
            );
            for side in Side::ALL {
                model.heads[nodes[side as usize]] = world.head_at(id, side)?;
            }
            let mut store = def
                .containers_of()
                .and_then(|part| store_by_part.get(&part))
                .map(|&container_store| StoreRef::ContainerStore(container_store));
            if let Some(capacity) = def.capacity() {
                store = Some(StoreRef::OwnStore(model.own_stores.len() as u32));
                let mut own = OwnStore { capacity, ..OwnStore::default() };
                world.fluids(id)?.iter().for_each(|&fluid| own.add_fluid(fluid));
                model.own_stores.push(own);
            }
            let filter = world.accepts(id)?.map_or(0, |accepted| {
                model.filters.push(accepted.to_vec());
                model.filters.len() as u32 - 1
            });
            let grid = world.part_place(world.fitting_part(id)?)?.grid;
            model.fittings.push(Fitting { id, def, grid, nodes, store, filter });
        }
        model.build_connections(world, vessel)?;
        model.next_heads = model.heads.clone();
        model.effective = vec![0; model.heads.len()];
        Ok(model)
    }

    /// Makes a container store of each part with an unlocked container that some fitting names.
    fn find_container_stores(
        &mut self,
        world: &mut World,
        vessel: VesselId,
    ) -> Result<HashMap<PartId, u32>> {
        let mut referenced_parts = std::collections::HashSet::new();
        for id in world.fittings(vessel)?.to_vec() {
            referenced_parts.extend(world.fitting(id)?.containers_of());
        }
        let mut store_by_part = HashMap::new();
        for (container, id) in world.containers(vessel)?.to_vec().into_iter().enumerate() {
            let (part, def) = (world.container_part(id)?, world.container(id)?);
            if def.locked || !referenced_parts.contains(&part) {
                continue;
            }
            let container_store = *store_by_part.entry(part).or_insert_with(|| {
                self.container_stores.push(ContainerStore { share: 0, balances: Vec::new() });
                self.container_stores.len() as u32 - 1
            });
            let balance = ContainerBalance {
                container,
                resource: def.resource,
                is_vessel_wide: matches!(
                    world.resources()[usize::from(def.resource.0)],
                    Resource::Plain(def) if matches!(def.flow, FlowMode::Vessel | FlowMode::VesselEven)
                ),
                initial: 0,
                remaining: 0,
                free_capacity: 0,
                arrived: 0,
            };
            self.container_stores[container_store as usize].balances.push(balance);
        }
        Ok(store_by_part)
    }

    fn build_connections(&mut self, world: &mut World, vessel: VesselId) -> Result<()> {
        let fittings = &self.fittings;
        let mut faces = HashMap::new();
        for (index, fitting) in fittings.iter().enumerate() {
            for side in Side::ALL.into_iter().filter(|&side| fitting.is_open(side)) {
                faces.insert((fitting.def.at, fitting.grid, side), index);
            }
        }
        // Each connection in each direction: its group, then the sender and the receiver.
        let mut ordered = BTreeSet::new();
        for (&from @ (cell, grid, side), &sender) in &faces {
            let to = (side.of(cell), grid, side.opposite());
            let Some(&receiver) = faces.get(&to) else { continue };
            match (fittings[sender].is_tank(), fittings[receiver].is_tank()) {
                (true, true) => false,
                (false, false) => ordered.insert((Some(side), [(from, sender), (to, receiver)])),
                _ => ordered.insert((None, [(from, sender), (to, receiver)])),
            };
        }
        let index_of: HashMap<_, _> = fittings.iter().map(|fitting| fitting.id).zip(0..).collect();
        let mut joined = BTreeSet::new();
        for join in world.pipe_joins(vessel)?.to_vec() {
            let [first, second] = world.pipe_join(join)?.ends.map(|end| {
                let (index, fitting): (usize, &Fitting) =
                    (index_of[&end], &fittings[index_of[&end]]);
                let FittingKind::End { side, .. } = fitting.def.kind else {
                    panic!("only ends are joined")
                };
                ((fitting.def.at, fitting.grid, side), index)
            });
            joined.extend([(None, [first, second]), (None, [second, first])]);
        }
        let mut neighbours = vec![Vec::new(); self.heads.len()];
        for (_, ends) in ordered.union(&joined) {
            let nodes =
                ends.map(|((_, _, side), index)| fittings[index].nodes[side as usize] as u32);
            neighbours[nodes[0] as usize].push(nodes[1]);
            let [from, to] = ends.map(|end| &fittings[end.1]);
            if let (Some(sender), Some(receiver)) = (from.store, to.store)
                && sender != receiver
                && !from.is_pump_facing(ends[0].0.2.opposite())
                && !to.is_pump_facing(ends[1].0.2)
            {
                let offers =
                    if matches!(sender, StoreRef::ContainerStore(_)) { from.filter } else { 0 };
                self.connections.push(DirectedConnection {
                    nodes,
                    stores: [sender, receiver],
                    filters: [offers, to.filter],
                });
            }
        }
        self.first_neighbour.push(0);
        for list in neighbours {
            self.neighbours.extend(list);
            self.first_neighbour.push(self.neighbours.len() as u32);
        }
        Ok(())
    }

    /// One tick. `stored` and `capacities` are in the order of [`World::containers`], and
    /// `fractions` in that of [`World::requests`].
    pub fn tick(&mut self, stored: &mut [f64], capacities: &[f64], fractions: &[f64]) {
        self.relax_heads(fractions);
        self.compute_budgets(stored, capacities);
        self.transfer_fluids();
        self.commit_transfers(stored, capacities);
    }

    fn relax_heads(&mut self, fractions: &[f64]) {
        for source in &self.sources {
            let power =
                source.request.map_or(1.0, |(request, throttle)| fractions[request] * throttle);
            let scale = |full: u16| (f64::from(full) * power + (0.5 + 1e-9)) as u16;
            self.heads[source.node] =
                Head { pressure: scale(source.head.pressure), suction: scale(source.head.suction) };
        }
        for (next, span) in self.next_heads.iter_mut().zip(self.first_neighbour.windows(2)) {
            let (mut pressure, mut suction) = (1, 2);
            for &neighbour in &self.neighbours[span[0] as usize..span[1] as usize] {
                let head = self.heads[neighbour as usize];
                (pressure, suction) = (head.pressure.max(pressure), head.suction.max(suction));
            }
            *next = Head { pressure: pressure - 1, suction: suction - 2 };
        }
        for source in &self.sources {
            self.next_heads[source.node] = self.heads[source.node];
        }
        std::mem::swap(&mut self.heads, &mut self.next_heads);
        self.effective
            .iter_mut()
            .zip(&self.heads)
            .for_each(|(effective, head)| *effective = head.effective());
    }

    fn compute_budgets(&mut self, stored: &[f64], capacities: &[f64]) {
        for own in &mut self.own_stores {
            let total: u32 = own.amounts.iter().sum();
            (own.share, own.free_capacity, own.slot_count) =
                (total.div_ceil(3), own.capacity - total, own.len);
        }
        let thousandths = |units: f64| ((units * 1000.0 + 1e-6) as i64).min(MAX_THOUSANDTHS);
        for container_store in &mut self.container_stores {
            for balance in &mut container_store.balances {
                balance.initial = thousandths(stored[balance.container]);
                balance.free_capacity =
                    thousandths(capacities[balance.container] - stored[balance.container]);
                (balance.remaining, balance.arrived) = (balance.initial, 0);
            }
            container_store.share =
                (container_store.balances.iter().map(|balance| balance.initial).sum::<i64>() + 2)
                    / 3;
        }
    }

    fn transfer_fluids(&mut self) {
        let Self {
            connections, effective, filters, own_stores, container_stores, arrivals, ..
        } = self;
        let (own_stores, container_stores) = (&mut own_stores[..], &mut container_stores[..]);
        for connection in connections.iter() {
            if effective[connection.nodes[0] as usize] <= effective[connection.nodes[1] as usize] {
                continue;
            }
            let passes = |fluid: ResourceId| {
                connection.filters.iter().all(|&filter_index| {
                    filter_index == 0 || filters[filter_index as usize].contains(&fluid)
                })
            };
            match connection.stores[0] {
                StoreRef::OwnStore(from) => {
                    let from = from as usize;
                    let mut remaining_share = own_stores[from].share;
                    for age in 0..usize::from(own_stores[from].len) {
                        let (fluid, offered) = (
                            own_stores[from].fluids[age],
                            own_stores[from].amounts[age].min(remaining_share),
                        );
                        if offered > 0 && passes(fluid) {
                            let taken = offer_fluid(
                                own_stores,
                                container_stores,
                                arrivals,
                                connection.stores[1],
                                fluid,
                                offered.into(),
                            ) as u32;
                            own_stores[from].amounts[age] -= taken;
                            remaining_share -= taken;
                        }
                    }
                }
                StoreRef::ContainerStore(from) => {
                    let from = from as usize;
                    let mut remaining_share = container_stores[from].share;
                    for balance in 0..container_stores[from].balances.len() {
                        let ContainerBalance { resource, remaining, is_vessel_wide, .. } =
                            container_stores[from].balances[balance];
                        if passes(resource) && !(is_vessel_wide && connection.filters[0] == 0) {
                            let taken = offer_fluid(
                                own_stores,
                                container_stores,
                                arrivals,
                                connection.stores[1],
                                resource,
                                remaining.min(remaining_share),
                            );
                            container_stores[from].balances[balance].remaining -= taken;
                            remaining_share -= taken;
                        }
                    }
                }
            }
        }
    }

    fn commit_transfers(&mut self, stored: &mut [f64], capacities: &[f64]) {
        for own in &mut self.own_stores {
            let mut kept = 0;
            for age in 0..usize::from(own.len) {
                let amount = std::mem::take(&mut own.amounts[age]);
                (own.fluids[kept], own.amounts[kept]) = (own.fluids[age], amount);
                kept += usize::from(amount > 0);
            }
            own.len = kept as u8;
        }
        for (own, fluid) in self.arrivals.drain(..) {
            self.own_stores[own as usize].add_fluid(fluid);
        }
        for balance in
            self.container_stores.iter().flat_map(|container_store| &container_store.balances)
        {
            if balance.remaining + balance.arrived != balance.initial {
                let residue = stored[balance.container] - balance.initial as f64 / 1000.0;
                let units = (balance.remaining + balance.arrived) as f64 / 1000.0
                    + if residue < 1e-9 { 0.0 } else { residue };
                stored[balance.container] = units.min(capacities[balance.container]);
            }
        }
    }

    /// The first fitting whose heads or fluids are not the same in `world`, as a message.
    pub fn find_difference(&self, world: &World) -> Result<Option<String>> {
        for Fitting { id, def, nodes, store, .. } in &self.fittings {
            for side in Side::ALL {
                let (expected, actual) =
                    (self.heads[nodes[side as usize]], world.head_at(*id, side)?);
                if expected != actual {
                    return Ok(Some(format!(
                        "{def:?} should have {expected:?} on its {side:?} side, not {actual:?}"
                    )));
                }
            }
            let own = if let Some(StoreRef::OwnStore(own)) = store {
                self.own_stores[*own as usize]
            } else {
                OwnStore::default()
            };
            let expected = (0..own.len.into())
                .map(|age| Fluid { resource: own.fluids[age], amount: own.amounts[age] });
            let actual = world.fluids(*id)?;
            if !expected.clone().eq(actual.iter().copied()) {
                return Ok(Some(format!(
                    "{def:?} should hold {:?}, not {actual:?}",
                    Vec::from_iter(expected)
                )));
            }
        }
        Ok(None)
    }
}

impl OwnStore {
    #[inline]
    fn add_fluid(&mut self, fluid: Fluid) {
        let len = usize::from(self.len);
        let age = self.fluids[..len].iter().position(|&held| held == fluid.resource).unwrap_or(len);
        self.fluids[age] = fluid.resource;
        self.amounts[age] += fluid.amount;
        self.len += u8::from(age == len);
    }
}

/// Offers a fluid to a store, and returns how much it takes.
#[inline(always)]
fn offer_fluid(
    own_stores: &mut [OwnStore],
    container_stores: &mut [ContainerStore],
    arrivals: &mut Vec<(u32, Fluid)>,
    store: StoreRef,
    resource: ResourceId,
    offered: i64,
) -> i64 {
    match store {
        StoreRef::OwnStore(index) => {
            let own = &mut own_stores[index as usize];
            let (amount, slot_count) =
                (offered.min(own.free_capacity.into()) as u32, usize::from(own.slot_count));
            if amount == 0 {
                return 0;
            }
            if !own.fluids[..slot_count].contains(&resource) {
                if slot_count == MAX_FLUIDS {
                    return 0;
                }
                own.fluids[slot_count] = resource;
                own.slot_count += 1;
            }
            own.free_capacity -= amount;
            arrivals.push((index, Fluid { resource, amount }));
            amount.into()
        }
        StoreRef::ContainerStore(index) => {
            let balances = &mut container_stores[index as usize].balances;
            balances.iter_mut().find(|balance| balance.resource == resource).map_or(0, |balance| {
                let amount = offered.min(balance.free_capacity - balance.arrived);
                balance.arrived += amount;
                amount
            })
        }
    }
}
