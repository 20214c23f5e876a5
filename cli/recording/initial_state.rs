//! The state before a run, which its results are compared with.

use crate::inspect::list_containers;
use anyhow::Result;
use fxhash::FxHashMap;
use ullage_engine::{Clock, ContainerId, RequestId, VesselId};
use ullage_formats::Scenario;

/// The world before the run.
pub struct InitialState {
    pub clock: Clock,
    /// Each vessel, with its requests.
    pub(super) vessels: Vec<(VesselId, Vec<RequestId>)>,
    pub stored: FxHashMap<ContainerId, f64>,
}

impl InitialState {
    pub fn from_scenario(scenario: &mut Scenario) -> Result<Self> {
        let world = &mut scenario.world;
        let (mut stored, mut vessels) = (FxHashMap::default(), Vec::new());
        for vessel in world.vessels().to_vec() {
            stored.extend(
                list_containers(world, vessel)?
                    .iter()
                    .map(|container| (container.id, container.get_displayed_units())),
            );
            vessels.push((vessel, world.requests(vessel)?.to_vec()));
        }
        Ok(Self { clock: world.clock(), vessels, stored })
    }
}
