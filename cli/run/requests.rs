//! The table of request outcomes at the end of a run.

use super::summary::{MAX_UNMERGED_ROWS, Summary};
use crate::inspect::IdleReason;
use crate::text::{
    Labelled, Table, clear_residue, format_cause, format_duration, format_labels, format_percent,
    format_range, group_by_key,
};
use anyhow::Result;
use std::io::Write;
use ullage_engine::{RequestId, RequestStatus, Verb, VesselId};
use ullage_formats::Scenario;

impl Summary<'_> {
    pub(super) fn print_requests(
        &mut self,
        vessels: &[VesselId],
        out: &mut impl Write,
    ) -> Result<()> {
        let mut requests = Vec::new();
        for &vessel in vessels {
            requests.extend(self.scenario.world.requests(vessel)?);
        }
        let (scenario, mut keyed) = (&mut *self.scenario, Vec::new());
        let should_merge = !self.all && requests.len() > MAX_UNMERGED_ROWS;
        for request in requests {
            let unique_key = (!should_merge).then_some(request);
            let key = (
                classify_request(request, scenario)?,
                format_commands(request, scenario)?,
                request.get_category(scenario),
                unique_key,
            );
            keyed.push((key, (request, scenario.world.status(request)?)));
        }
        let mut rows = group_by_key(keyed);
        if should_merge {
            rows.sort_by_key(|(((outcome, _), ..), _)| *outcome);
        }
        Table::new(&["Requests", "Moving", ">Served", "Now"], self.all)
            .add_rows(rows, |(((outcome, detail), uses, ..), members)| {
                let (requests, statuses): (Vec<_>, Vec<_>) = members.into_iter().unzip();
                let range = |field: fn(&RequestStatus) -> f64| {
                    [f64::min, f64::max]
                        .map(|select| statuses.iter().map(field).reduce(select).unwrap_or(0.0))
                };
                let state = match outcome {
                    RequestOutcome::Stopped => format!("stopped: {detail}"),
                    RequestOutcome::Slowed => {
                        format!(
                            "at {}: {detail}",
                            format_range(range(|field| field.fraction).map(format_percent))
                        )
                    }
                    _ => detail,
                };
                let served = format_range(
                    range(|field| clear_residue(field.served, 1.0)).map(format_duration),
                );
                [format_labels(&requests, 1, scenario), uses, served, state]
            })
            .print(out)?;
        Ok(())
    }
}

/// A request's outcome, ordered with failures first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum RequestOutcome {
    Stopped,
    Slowed,
    Running,
    Idle,
}

/// A request's outcome, with its cause or else a description of the outcome.
fn classify_request(
    request: RequestId,
    scenario: &mut Scenario,
) -> Result<(RequestOutcome, String)> {
    let (def, status) = (scenario.world.request(request)?, scenario.world.status(request)?);
    let is_stopped = clear_residue(status.fraction, 1.0) == 0.0;
    Ok(match (status.limit, def.ignition_stage) {
        (_, Some(stage)) => (RequestOutcome::Idle, format!("waits for stage {stage}")),
        _ if !def.active => (RequestOutcome::Idle, "off".into()),
        (Some(limit), _) if is_stopped => (RequestOutcome::Stopped, format_cause(limit, scenario)),
        (Some(limit), _) => (RequestOutcome::Slowed, format_cause(limit, scenario)),
        (None, _) if status.accepted => classify_unlimited_request(request, scenario)?,
        (None, _) => (RequestOutcome::Idle, "yet to run".into()),
    })
}

/// Classifies a request that has no limit.
fn classify_unlimited_request(
    request: RequestId,
    scenario: &mut Scenario,
) -> Result<(RequestOutcome, String)> {
    if let Some(idle) = IdleReason::from_request(request, &mut scenario.world)? {
        return Ok((RequestOutcome::Idle, format!("idle: {}", idle.describe(scenario))));
    }
    let idle_reason = IdleReason::from_any_command(request, &mut scenario.world)?;
    let words = idle_reason.map(|idle| format!("running, with {}", idle.describe(scenario)));
    Ok((RequestOutcome::Running, words.unwrap_or("running".into())))
}

/// What a request moves: "-Water +Oxygen".
fn format_commands(request: RequestId, scenario: &Scenario) -> Result<String> {
    let commands = scenario.world.commands(request)?;
    let more = (commands.len() > 4).then(|| "…".into());
    let words = commands.take(4).map(|command| {
        let sign = if command.verb == Verb::Consume { '-' } else { '+' };
        format!("{sign}{}", command.resource.format_label(scenario))
    });
    Ok(words.chain(more).collect::<Vec<_>>().join(" "))
}
