//! The vessel that `--vessel` names, which may have yet to split off.

use super::initial_state::InitialState;
use crate::text::{escape_controls, format_duration, format_labels};
use anyhow::{Context, Result, bail};
use fxhash::FxHashMap;
use ullage_engine::{Action, PartId, Target, VesselId};
use ullage_formats::Scenario;

/// The one vessel that is shown.
#[derive(Clone, Copy)]
pub struct SelectedVessel {
    /// As it is at the start of the run, or at the end if it splits off on the way.
    pub vessel: VesselId,
    /// The decoupler at which it separates. It identifies the vessel in a replay, where handles
    /// differ.
    pub splits_at: Option<PartId>,
}

/// A name that has been checked before the run.
pub enum VesselSelector<'a> {
    Present(VesselId),
    Expected(&'a str),
}

impl<'a> VesselSelector<'a> {
    /// Rejects a `name` that no vessel can have within the next `ticks`.
    pub fn from_name(name: &'a str, ticks: f64, scenario: &mut Scenario) -> Result<Self> {
        let unknown = match scenario.names.find::<VesselId>(name) {
            // A docked guest's name resolves to the vessel that contains it.
            Ok(vessel) => return Ok(Self::Present(scenario.world.vessel(vessel)?.id)),
            Err(unknown) => unknown,
        };
        let (decouplings, clock) = (list_decouplings(scenario)?, scenario.world.clock());
        let is_in_run = |time: f64| ((time - clock.time()) / clock.tick).round().max(0.0) < ticks;
        // A piece gets a number after its decoupler's id where that is taken.
        let numbered = name.rsplit_once('-').filter(|(stem, number)| {
            number.parse::<u32>().is_ok() && scenario.names.find::<VesselId>(stem).is_ok()
        });
        let ids = [Some(name), numbered.map(|(stem, _)| stem)];
        let named = decouplings
            .iter()
            .filter(|decoupling| ids.contains(&Some(scenario.names.of(decoupling.decoupler))));
        let escaped_name = escape_controls(name);
        match named.max_by_key(|decoupling| decoupling.time.is_some_and(is_in_run)) {
            Some(&Decoupling { time: Some(time), .. }) if is_in_run(time) => {
                Ok(Self::Expected(name))
            }
            Some(&Decoupling { time: Some(time), stage, .. }) => bail!(
                "there is no vessel \"{escaped_name}\" until stage {stage} fires at {}, and the run ends before that",
                format_duration(time)
            ),
            Some(Decoupling { stage, .. }) => {
                bail!(
                    "there is no vessel \"{escaped_name}\" until stage {stage} fires, and no event fires it"
                )
            }
            None => {
                let fired =
                    decouplings.iter().filter(|decoupling| decoupling.time.is_some_and(is_in_run));
                match &fired.map(|decoupling| decoupling.decoupler).collect::<Vec<_>>()[..] {
                    [] => Err(unknown.into()),
                    pieces => {
                        bail!(
                            "{unknown}, and the run splits off {}",
                            format_labels(pieces, 5, scenario)
                        )
                    }
                }
            }
        }
    }

    /// Finds the vessel, once the run is over and what split off has been named.
    pub fn resolve(self, start: &InitialState, scenario: &Scenario) -> Result<SelectedVessel> {
        let name = match self {
            Self::Present(vessel) => return Ok(SelectedVessel { vessel, splits_at: None }),
            Self::Expected(name) => name,
        };
        let piece: VesselId = scenario.names.find(name).context("no such vessel split off")?;
        // If it has docked since, it resolves to its host.
        let whole = scenario.world.vessel(piece)?;
        let splits_at =
            whole.origin.filter(|_| start.vessels.iter().all(|vessel| vessel.0 != whole.id));
        Ok(SelectedVessel { vessel: whole.id, splits_at })
    }
}

struct Decoupling {
    decoupler: PartId,
    stage: u16,
    /// Seconds, of the first event that may fire it.
    time: Option<f64>,
}

fn list_decouplings(scenario: &mut Scenario) -> Result<Vec<Decoupling>> {
    let world = &mut scenario.world;
    let actions: Vec<_> = world.scheduled().collect();
    // Docking takes a decoupler to another vessel, whose stages then fire it.
    let docks = actions.iter().any(|(_, action)| matches!(action, Action::Dock { .. }));
    let mut firings = FxHashMap::default();
    for (time, action) in actions {
        if let Action::Stage { target, stage } = action {
            let vessel = match target {
                Target::Vessel(vessel) => world.vessel(vessel)?.id,
                Target::Holding(part) => world.part_place(part)?.vessel,
            };
            let first = firings.entry(((!docks).then_some(vessel), stage)).or_insert(time);
            *first = time.min(*first);
        }
    }
    let mut decouplings = Vec::new();
    for vessel in world.vessels().to_vec() {
        for decoupler in world.parts(vessel)?.to_vec() {
            if let Some(stage) = world.part(decoupler)?.decoupler_stage {
                let time = firings.get(&((!docks).then_some(vessel), stage)).copied();
                decouplings.push(Decoupling { decoupler, stage, time });
            }
        }
    }
    Ok(decouplings)
}
