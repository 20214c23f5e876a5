//! A world to test on, and running it against the reference model.

use std::collections::{BTreeMap, HashMap};
use ullage_engine::*;
use ullage_reference::pipes::ReferencePipes;

pub const WATER: ResourceId = ResourceId(0);
pub const OIL: ResourceId = ResourceId(1);
/// The one resource of mode `vessel`.
pub const VESSEL_WIDE: ResourceId = ResourceId(2);
/// Resources from 0 up to this one, which no container of fluids holds.
pub const CHARGE: ResourceId = ResourceId(12);

pub fn build_pressure(pressure: u16) -> Option<Head> {
    Some(Head { pressure, suction: 0 })
}

pub fn build_suction(suction: u16) -> Option<Head> {
    Some(Head { pressure: 0, suction })
}

pub fn build_fluid(resource: ResourceId, amount: u32) -> Fluid {
    Fluid { resource, amount }
}

/// A fitting's heads by side, and its fluids.
pub type FittingState = ([Head; 6], Fluids);

pub struct Fixture {
    pub world: World,
    pub vessel: VesselId,
    pub root: PartId,
}

impl Fixture {
    pub fn new() -> Self {
        let mut world = World::new();
        for resource in (0..=CHARGE.0).map(ResourceId) {
            let flow = if resource == VESSEL_WIDE { FlowMode::Vessel } else { FlowMode::Part };
            world.add_resource(ResourceDef { flow, density: 700.0 }).unwrap();
        }
        let (vessel, root) = world.add_vessel(&PartDef::default()).unwrap();
        Self { world, vessel, root }
    }

    pub fn add_fitting(&mut self, def: FittingDef, fluids: &[Fluid]) -> FittingId {
        let fitting = self.world.add_fitting(self.root, &def).unwrap();
        self.world.set_fluids(fitting, fluids).unwrap();
        fitting
    }

    /// Empty pipes along x.
    pub fn add_line(&mut self, xs: impl IntoIterator<Item = i32>) -> Vec<FittingId> {
        xs.into_iter().map(|x| self.add_fitting(FittingDef::pipe([x, 0, 0]), &[])).collect()
    }

    /// A child of the root with containers, each as resource, stored and capacity.
    pub fn add_container_part(&mut self, containers: &[(ResourceId, f64, f64)]) -> PartId {
        let part = self.world.add_part(self.root, &PartDef::default()).unwrap();
        for &(resource, stored, capacity) in containers {
            let def = ContainerDef { stored, ..ContainerDef::empty(resource, capacity) };
            self.world.add_container(part, &def).unwrap();
        }
        part
    }

    /// A request on a new child of `parent`, whose fraction is that of its supply of charge.
    pub fn add_pump_request(&mut self, parent: PartId, fraction: f64) -> RequestId {
        let part = self.world.add_part(parent, &PartDef::default()).unwrap();
        self.world.add_container(part, &ContainerDef::empty(CHARGE, 10.0)).unwrap();
        let supply = [Command::produce(CHARGE, 50.0 * fraction)];
        self.world.add_request(part, &RequestDef::default(), &supply).unwrap();
        self.world
            .add_request(part, &RequestDef::default(), &[Command::consume(CHARGE, 50.0)])
            .unwrap()
    }

    pub fn get_stored(&self, part: PartId, resource: ResourceId) -> f64 {
        self.world.part_amount(part, resource).unwrap().stored
    }

    pub fn get_fluids(&self, fitting: FittingId) -> Vec<Fluid> {
        self.world.fluids(fitting).unwrap().to_vec()
    }

    pub fn run_ticks(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.world.tick().unwrap());
    }

    /// The fittings of every vessel.
    pub fn list_fittings(&mut self) -> Vec<FittingId> {
        let vessels = self.world.vessels().to_vec();
        vessels
            .into_iter()
            .flat_map(|vessel| self.world.fittings(vessel).unwrap().to_vec())
            .collect()
    }

    pub fn get_fitting_state(&self, fitting: FittingId) -> FittingState {
        let heads = Side::ALL.map(|side| self.world.head_at(fitting, side).unwrap());
        (heads, self.world.fluids(fitting).unwrap())
    }

    pub fn capture_state(&mut self) -> HashMap<FittingId, FittingState> {
        self.list_fittings()
            .into_iter()
            .map(|fitting| (fitting, self.get_fitting_state(fitting)))
            .collect()
    }

    /// Thousandths of each fluid in all pipes and containers.
    fn sum_fluids(&mut self) -> BTreeMap<ResourceId, i64> {
        let mut totals = BTreeMap::new();
        for fitting in self.list_fittings() {
            let fluids = self.world.fluids(fitting).unwrap();
            assert!(fluids.total() <= self.world.fitting(fitting).unwrap().capacity().unwrap_or(0));
            fluids.iter().for_each(|fluid| {
                *totals.entry(fluid.resource).or_default() += i64::from(fluid.amount)
            });
        }
        for vessel in self.world.vessels().to_vec() {
            for container in self.world.containers(vessel).unwrap().to_vec() {
                let ContainerDef { resource, stored, capacity, .. } =
                    self.world.container(container).unwrap();
                assert!((0.0..=capacity).contains(&stored));
                *totals.entry(resource).or_default() += (stored * 1000.0).round() as i64;
            }
        }
        totals.retain(|&resource, total| resource != CHARGE && *total != 0);
        totals
    }

    /// Runs the world and the reference model, which must agree after every tick. No fluid may be made
    /// or lost. Requests may use only [`CHARGE`].
    #[track_caller]
    pub fn run_checked(&mut self, ticks: usize, label: &str) {
        let before = self.sum_fluids();
        let world = &mut self.world;
        let mut models = Vec::new();
        for vessel in world.vessels().to_vec() {
            let ids = world.containers(vessel).unwrap().to_vec();
            let defs: Vec<_> = ids.iter().map(|&id| world.container(id).unwrap()).collect();
            let stored: Vec<_> = defs.iter().map(|def| def.stored).collect();
            let capacities: Vec<_> = defs.iter().map(|def| def.capacity).collect();
            models.push((
                vessel,
                ReferencePipes::new(world, vessel).unwrap(),
                ids,
                stored,
                capacities,
            ));
        }
        for tick in 0..ticks {
            world.tick().unwrap();
            for (vessel, reference, containers, stored, capacities) in &mut models {
                reference.tick(stored, capacities, world.fractions(*vessel).unwrap());
                assert_eq!(reference.find_difference(world).unwrap(), None, "{label}, tick {tick}");
                for (&container, &stored) in containers.iter().zip(&*stored) {
                    let def = world.container(container).unwrap();
                    assert!(
                        def.resource == CHARGE || def.stored == stored,
                        "{label}, tick {tick}: {def:?}, not {stored}"
                    );
                }
            }
        }
        assert_eq!(self.sum_fluids(), before, "{label}");
    }
}
