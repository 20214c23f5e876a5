//! Requests that are fully served only because their demand is zero.

use crate::text::Labelled;
use ullage_engine::{DirectionKey, RequestId, Result, World};
use ullage_formats::Scenario;

/// Why a request moves nothing, whatever its fraction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum IdleReason {
    NoArea(DirectionKey),
    NoRate,
}

impl IdleReason {
    /// `None` if any command of `request` has non-zero demand.
    pub fn from_request(request: RequestId, world: &mut World) -> Result<Option<Self>> {
        let mut directions = Vec::new();
        for command in world.commands(request)?.filter(|command| command.rate > 0.0) {
            let Some(toward) = command.per_area_toward else { return Ok(None) };
            directions.push(toward);
        }
        for &toward in &directions {
            if has_area(request, toward, world)? {
                return Ok(None);
            }
        }
        Ok(Some(directions.first().map_or(Self::NoRate, |&toward| Self::NoArea(toward))))
    }

    /// The reason that any one command of `request` is idle; others may run.
    pub fn from_any_command(request: RequestId, world: &mut World) -> Result<Option<Self>> {
        let commands = world.commands(request)?;
        for toward in commands.filter_map(|command| command.per_area_toward).collect::<Vec<_>>() {
            if !has_area(request, toward, world)? {
                return Ok(Some(Self::NoArea(toward)));
            }
        }
        Ok(None)
    }

    pub fn describe(self, scenario: &Scenario) -> String {
        match self {
            Self::NoArea(toward) => format!("no area toward {}", toward.format_label(scenario)),
            Self::NoRate => "its rates are all 0".into(),
        }
    }
}

fn has_area(request: RequestId, toward: DirectionKey, world: &mut World) -> Result<bool> {
    let part = world.request_part(request)?;
    let is_named = world.direction(world.part_place(part)?.vessel, toward).is_ok();
    Ok(is_named && world.exposure(part, toward)?.area > 0.0)
}
