//! Small vessels written out by hand.

use crate::compare::SteppedResult;
use ullage_engine::*;

pub const YEAR: f64 = 31_536_000.0;
pub const UNBOUNDED: &WarpOptions = &WarpOptions { max_work: None, stop_at: EventKinds::NONE };

/// One vessel, to which each container is added on a part of its own.
pub struct Fixture {
    pub world: World,
    pub vessel: VesselId,
    pub root: PartId,
}

impl Fixture {
    pub fn new() -> Self {
        let mut world = World::new();
        let (vessel, root) =
            world.add_vessel(&PartDef { mass: 1000.0, ..PartDef::default() }).unwrap();
        Self { world, vessel, root }
    }

    pub fn add_resource(&mut self, density: f64) -> ResourceId {
        self.world.add_resource(ResourceDef { flow: FlowMode::Vessel, density }).unwrap()
    }

    pub fn add_tank(&mut self, resource: ResourceId, stored: f64, capacity: f64) -> ContainerId {
        let part = self.world.add_part(self.root, &PartDef::default()).unwrap();
        self.world
            .add_container(
                part,
                &ContainerDef { stored, ..ContainerDef::empty(resource, capacity) },
            )
            .unwrap()
    }

    /// A new resource with no mass, in one container.
    pub fn add_stored_resource(&mut self, stored: f64, capacity: f64) -> (ResourceId, ContainerId) {
        let resource = self.add_resource(0.0);
        (resource, self.add_tank(resource, stored, capacity))
    }

    pub fn add_request(&mut self, minimum: f64, commands: &[Command]) -> RequestId {
        self.world
            .add_request(self.root, &RequestDef { minimum, ..RequestDef::default() }, commands)
            .unwrap()
    }

    pub fn get_served(&self, request: RequestId) -> f64 {
        self.world.status(request).unwrap().served
    }

    pub fn get_stored(&self, container: ContainerId) -> f64 {
        self.world.container(container).unwrap().stored
    }

    /// Checks a warp against single ticks, restores the world, and returns the warp's work.
    pub fn assert_warp_matches_ticks(&mut self, ticks: u64) -> u64 {
        let (stepped, start) =
            (SteppedResult::new(&mut self.world, ticks), self.world.snapshot().unwrap());
        let work = self.world.warp_ticks(ticks, UNBOUNDED).unwrap().work;
        assert_eq!(stepped.check_world(&mut self.world), Ok(()));
        self.world.restore(&start).unwrap();
        work
    }

    /// Warps with a bound on the work, which must be enough, and checks conservation.
    pub fn assert_warp_within_work(&mut self, seconds: f64, work: u64) {
        let options = WarpOptions { max_work: Some(2 * work), ..*UNBOUNDED };
        let outcome = crate::compare::run_and_check_conservation(&mut self.world, |world| {
            let warped = world.warp(seconds, &options).unwrap();
            assert!(warped.ticks_left == 0 && warped.work <= work, "{warped:?}");
        });
        assert_eq!(outcome, Ok(()));
    }
}
