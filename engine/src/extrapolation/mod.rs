//! Advancing one vessel over many ticks, by measuring real ticks and extrapolating what they do.

mod availability;
mod averages;
mod buffers;
mod conservation;
mod extrapolator;
pub(crate) mod journal;
mod mixing;
mod periods;
mod phases;
mod pipe_drift;
mod run;
mod saved_progress;
mod statistics;
mod step_error;
mod stop_filter;
mod subsystem;
mod trend;
mod tuning;
mod vessel_warp;
mod window;

pub(crate) use buffers::{FEW_EVENTS, Pause, WarpBuffers, WarpProgress, count_scratch_bytes};
pub(crate) use stop_filter::{StopCondition, StopTarget};
pub(crate) use tuning::MIN_INTERVAL_TICKS;
pub(crate) use vessel_warp::{RoundSettings, VesselWarp};

use crate::vessel::Vessel;
use run::{Progress, Run, RunLimits};
use stop_filter::StopFilter;
use subsystem::{Subsystem, Workspace};
use tuning::{MAX_SLEEP_TICKS, TICKS_TO_SLEEP};

/// Advances one subsystem within `limits`, by at least one tick.
fn advance_subsystem<'a>(
    vessel: &mut Vessel,
    (subsystem, workspace): (Subsystem<'a>, &mut Workspace<'a>),
    filter: StopFilter,
    limits: RunLimits,
) -> Progress {
    vessel.flow.reset_fill_states(subsystem.groups);
    let saved =
        workspace.saved_progress.as_ref().and_then(|progress| progress.get(subsystem.index));
    let mut run = Run::new(vessel, (subsystem, workspace), filter, limits);
    if saved.is_none() {
        if !run.step(TICKS_TO_SLEEP.min(limits.ticks)) {
            return run.progress;
        }
        let (ticks_left, flow) = (limits.ticks - run.get_tick(), &mut run.vessel.flow);
        let is_asleep = !subsystem.has_pipes() && flow.are_asleep(subsystem.groups);
        if is_asleep && limits.ticks <= MAX_SLEEP_TICKS {
            flow.serve_groups(subsystem.groups, ticks_left as f64, limits.seconds);
            return Progress { ticks: limits.ticks, ..run.progress };
        }
        if limits.ticks < MIN_INTERVAL_TICKS {
            run.step(ticks_left);
            return run.progress;
        }
    }
    let Vessel { flow, pipes, containers, area_queries, .. } = &*run.vessel;
    let store_count = if subsystem.has_pipes() { usize::MAX } else { 0 };
    let piped = (subsystem.piped, pipes.segments.iter_linear_stores().take(store_count));
    let (state, scratch) = ((containers, &*area_queries.area), run.workspace.scratch);
    run.variables = flow.list_variables(subsystem.groups, state, piped, limits.seconds, scratch);
    let saved = saved.filter(|saved| saved.flow_count == run.variables.count_flows());
    if let Some(saved) = &saved {
        run.resume_from(saved.progress);
    }
    averages::advance_run(&mut run, saved);
    run.get_own_progress()
}
