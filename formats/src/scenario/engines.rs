//! Engines' nozzles, and vessels' stage policies.

use super::record::{is_default, omit_default, record};
use super::{Loader, Request, Saver, Vessel};
use crate::error::{Context, Result, bail, describe_unknown};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use ullage_engine::{IspPoint, RequestId, StagePolicy, StageTrigger, StagingState, VesselId};

const DEFAULT_THRUST_DIRECTION: [f64; 3] = [0.0, 1.0, 0.0];

record! {
    /// When one stage fires, in a delta-v forecast and under auto-staging.
    Stage {
        /// It is pending until it fires, even with nothing to cut or to ignite.
        stage: u16,
        when: When = default,
    }
}

/// What fires a stage while an engine still burns. Any stage fires once nothing burns.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum When {
    /// As soon as what it drops is spent, unless that is a payload.
    #[default]
    Auto,
    /// Only when no engine burns.
    Burnout,
    /// This many seconds after the stage before it.
    After(f64),
}

record! {
    Delay {
        after: f64,
    }
}

/// A manual implementation, since the lenient parser reads an enum only from a keyword.
impl<'de> Deserialize<'de> for When {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct WhenVisitor;

        impl<'de> Visitor<'de> for WhenVisitor {
            type Value = When;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(r#""auto", "burnout" or {"after": SECONDS}"#)
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<When, E> {
                let keywords = [("auto", When::Auto), ("burnout", When::Burnout)];
                let known = keywords.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(word));
                known.map(|&(_, when)| when).ok_or_else(|| {
                    E::custom(describe_unknown("keyword", word, keywords.iter().map(|pair| pair.0)))
                })
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<When, A::Error> {
                Ok(When::After(Delay::deserialize(MapAccessDeserializer::new(map))?.after))
            }
        }

        deserializer.deserialize_struct("Delay", &["after"], WhenVisitor)
    }
}

impl Loader<'_> {
    pub(super) fn add_nozzle(&mut self, id: RequestId, request: &Request) -> Result<()> {
        if let Some(direction) = request.thrust_direction {
            self.world.set_thrust_direction(id, direction)?;
        }
        if let Some(curve) = &request.isp_curve {
            if request.isp.is_some() {
                bail!("a request has either \"isp\" or \"isp_curve\", and not both");
            }
            let points = curve.iter().map(|&[pressure, isp]| IspPoint { pressure, isp });
            self.world.set_isp_curve(id, &points.collect::<Vec<_>>())?;
        }
        Ok(())
    }

    pub(super) fn add_staging(&mut self, id: VesselId, vessel: &Vessel) -> Result<()> {
        let convert_stage = |&Stage { stage, when }: &Stage| {
            let when = match when {
                When::Auto => StageTrigger::Auto,
                When::Burnout => StageTrigger::Burnout,
                When::After(seconds) => StageTrigger::After(seconds),
            };
            StagePolicy { stage, when }
        };
        let policies: Vec<_> = vessel.stages.iter().map(convert_stage).collect();
        self.world.set_stage_policies(id, &policies).with_context(|| "stages")?;
        let state = StagingState { auto_stage: vessel.auto_stage, staged_at: vessel.staged_at };
        Ok(self.world.restore_staging_state(id, &state)?)
    }
}

impl Saver<'_> {
    pub(super) fn describe_nozzle(&self, id: RequestId, request: &mut Request) -> Result<()> {
        let direction = self.world.get_thrust_direction(id)?;
        request.thrust_direction = omit_default(DEFAULT_THRUST_DIRECTION, direction);
        if let curve @ [_, ..] = self.world.get_isp_curve(id)? {
            request.isp = None;
            request.isp_curve =
                Some(curve.iter().map(|point| [point.pressure, point.isp]).collect());
        }
        Ok(())
    }

    pub(super) fn describe_staging(&self, id: VesselId, vessel: &mut Vessel) -> Result<()> {
        let describe_policy = |StagePolicy { stage, when }| {
            let when = match when {
                StageTrigger::Auto => When::Auto,
                StageTrigger::Burnout => When::Burnout,
                StageTrigger::After(seconds) => When::After(seconds),
            };
            Stage { stage, when }
        };
        vessel.stages = self.world.get_stage_policies(id)?.map(describe_policy).collect();
        StagingState { auto_stage: vessel.auto_stage, staged_at: vessel.staged_at } =
            self.world.get_staging_state(id)?;
        Ok(())
    }
}
