//! Runs the engine and the reference model over the same ticks repeatedly.

use ullage_bench_data::scenes::{VesselKind, build_fleet};
use ullage_bench_data::vessels::VesselConfig;
use ullage_engine::{Snapshot, VesselId, World};
use ullage_reference::description::{Description, Request};
use ullage_reference::flow::Flow;

/// Part counts from a small real rocket's to near the limit.
pub const SIZES: [usize; 4] = [84, 1_000, 10_000, 60_000];

/// Ticks after which a run restarts: 20 s, in which no engine runs out of fuel.
const TICKS_PER_RUN: u32 = 1_000;

/// A prepared world of `vessel_count` vessels with no colliders, and the first of them.
pub fn prepare_fleet(kind: VesselKind, part_count: usize, vessel_count: u64) -> (World, VesselId) {
    let design = VesselConfig::new(part_count, crate::get_seed()).without_colliders();
    let (mut world, vessel) = build_fleet(kind, design, vessel_count).unwrap();
    world.prepare().unwrap();
    (world, vessel)
}

/// Runs the engine over the same interval repeatedly, so that its engines always have fuel.
pub struct EngineRunner {
    /// The running world.
    pub world: World,
    start: Snapshot,
    ticks: u32,
}

impl EngineRunner {
    /// Starts from where the world is now.
    pub fn new(mut world: World) -> Self {
        Self { start: world.snapshot().unwrap(), world, ticks: 0 }
    }

    /// One tick. The restore at the end of each run is counted in the time.
    #[inline]
    pub fn tick(&mut self) {
        if self.ticks == TICKS_PER_RUN {
            self.restart();
        }
        self.ticks += 1;
        self.world.tick().unwrap();
    }

    /// Goes back to the start.
    pub fn restart(&mut self) {
        self.world.restore(&self.start).unwrap();
        self.ticks = 0;
    }
}

/// The reference model over the same interval.
pub struct ReferenceRunner {
    /// The running model.
    pub flow: Flow,
    description: Description,
    start: Vec<f64>,
    ticks: u32,
}

impl ReferenceRunner {
    /// Starts from where the world is now.
    pub fn new(world: &mut World) -> Self {
        let description = Description::from_world(world);
        let flow = Flow::new(&description);
        Self { start: flow.stored.clone(), flow, description, ticks: 0 }
    }

    /// One tick.
    #[inline]
    pub fn tick(&mut self) {
        if self.ticks == TICKS_PER_RUN {
            self.flow.stored.copy_from_slice(&self.start);
            self.ticks = 0;
        }
        self.ticks += 1;
        self.flow.tick();
    }

    /// Panics unless the world holds what the model does, and some engine or converter is running.
    pub fn assert_matches(&self, world: &World) {
        for ((id, ..), stored) in self.description.containers.iter().zip(&self.flow.stored) {
            let actual = world.container(*id).unwrap();
            assert!(
                (actual.stored - stored).abs() <= 1e-9 * actual.capacity,
                "{actual:?} is not {stored}"
            );
        }
        let is_engine_or_converter =
            |request: &Request| request.def.isp.is_some() || request.commands.len() > 1;
        let mut consumers =
            self.description.requests.iter().filter(|request| is_engine_or_converter(request));
        assert!(consumers.any(|request| world.status(request.id).unwrap().fraction == 1.0));
    }
}
