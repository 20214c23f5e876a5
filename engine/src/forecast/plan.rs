//! Which vessels and scheduled actions can affect one vessel's forecast.

use super::sandbox::CopyScope;
use crate::error::Result;
use crate::exposure::public::OccluderBody;
use crate::ids::VesselId;
use crate::simulation::Simulation;
use crate::simulation::public::Action;

#[derive(Default)]
pub(super) struct ForecastPlan {
    /// The index of the vessel.
    index: usize,
    /// By vessel index: it docks with the vessel or shades it, directly or through others.
    is_included: Vec<bool>,
    /// The indices whose flags are set.
    included: Vec<usize>,
    /// Those of the included vessels, in order, each after its tick from now.
    actions: Vec<(u64, Action)>,
    needs_fleet: bool,
    needs_exposure: bool,
}

impl ForecastPlan {
    /// Plans a forecast of `ticks` for `vessel`.
    pub(super) fn update(
        &mut self,
        simulation: &mut Simulation,
        vessel: VesselId,
        ticks: u64,
    ) -> Result<()> {
        self.index = simulation.find_compiled(vessel)?.0;
        let clock = simulation.shared.clock;
        simulation.shared.schedule.sort(&clock);
        let (directory, vessels) = (&simulation.shared.directory, &simulation.vessels);
        let actions = simulation.shared.schedule.iter();
        let actions =
            actions.map(|(time, action)| (clock.tick_at(time).saturating_sub(clock.ticks), action));
        self.actions.clear();
        self.actions.extend(actions.take_while(|&(tick, _)| tick < ticks));

        self.included.drain(..).for_each(|index| self.is_included[index] = false);
        self.is_included.resize(self.is_included.len().max(vessels.len()), false);
        self.include(self.index);
        let (mut visited_count, mut has_docking) = (0, false);
        while let Some(&index) = self.included.get(visited_count) {
            visited_count += 1;
            let has_areas = !vessels[index].area_queries.part.is_empty();
            for occluder in vessels[index].exposure.iter_occluders().filter(|_| has_areas) {
                if let OccluderBody::Vessel(other) = occluder.body {
                    self.include(directory.find(other)?.0);
                }
            }
            for position in 0..self.actions.len() {
                if let action @ Action::Dock { .. } = self.actions[position].1
                    && let Ok(ends) = action.find_vessels(directory)
                    && ends.contains(&index)
                {
                    has_docking = true;
                    ends.into_iter().for_each(|end| self.include(end));
                }
            }
        }
        self.actions.retain(|(_, action)| {
            action.find_vessels(directory).is_ok_and(|[index, _]| self.is_included[index])
        });
        let is_auto_staged = |&index: &usize| vessels[index].propulsion.stages.state.auto_stage;
        let may_change = !self.actions.is_empty() || self.included.iter().any(is_auto_staged);
        let own = &vessels[self.index];
        let is_guest = own.id != vessel;
        self.needs_fleet = may_change && (has_docking || is_guest || self.included.len() > 1);
        self.needs_exposure = may_change && !own.area_queries.part.is_empty();
        Ok(())
    }

    fn include(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_included[index], true) {
            self.included.push(index);
        }
    }

    pub(super) fn get_actions(&self) -> &[(u64, Action)] {
        &self.actions
    }

    pub(super) fn get_scope(&self) -> CopyScope<'_> {
        match (self.needs_fleet, self.needs_exposure) {
            (true, _) => CopyScope::Vessels(&self.is_included),
            (false, true) => CopyScope::VesselWithExposure(self.index),
            (false, false) => CopyScope::Vessel(self.index),
        }
    }
}
