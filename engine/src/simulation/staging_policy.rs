//! The rule for when the next stage fires. Delta-v forecasts and auto-staging both follow it.

use crate::propulsion::public::StageTrigger;
use crate::vessel::{Consumer, Feed};

/// The stage that fires next. Every higher one has fired, though a `Feed` may still list what they
/// dropped or ignited.
#[derive(Clone, Copy)]
pub(crate) struct NextStage {
    pub(crate) stage: u16,
    pub(crate) trigger: StageTrigger,
    pub(crate) drops_parts: bool,
}

/// Why a stage does not fire yet.
#[derive(Clone, Copy)]
pub(crate) enum StagingBlocker<'a> {
    /// It waits while any engine burns, unless its delay ends or another engine starts to burn.
    AnyEngine,
    /// It waits while this engine burns.
    Engine(&'a Consumer),
    /// It waits while this engine burns and the tank with this index holds propellant.
    Tank(&'a Consumer, u32),
}

impl NextStage {
    /// Seconds from the stage before it after which it fires whatever burns, or infinity.
    pub(crate) fn get_delay(&self) -> f64 {
        if let StageTrigger::After(seconds) = self.trigger { seconds } else { f64::INFINITY }
    }

    /// `None` if it fires now. The caller also fires it when [`NextStage::get_delay`] has passed.
    /// `burning` lists the burning engines, and `holds_propellant` takes a tank's index.
    pub(crate) fn find_blocker<'a>(
        &self,
        feed: &Feed<'a>,
        burning: impl Iterator<Item = &'a Consumer> + Clone,
        holds_propellant: impl Fn(u32) -> bool,
    ) -> Option<StagingBlocker<'a>> {
        burning.clone().next()?;
        if self.trigger != StageTrigger::Auto || !self.drops_parts {
            return Some(StagingBlocker::AnyEngine);
        }
        let stage = i32::from(self.stage);
        let dropped_tanks = feed.layout.find_dropped_tanks(stage, stage);

        // It drops no propellant that a burning engine reaches.
        for &tank in dropped_tanks.iter().filter(|&&tank| holds_propellant(tank)) {
            if let Some(engine) = burning.clone().find(|engine| feed.reaches(engine, tank)) {
                return Some(StagingBlocker::Tank(engine, tank));
            }
        }
        // Each burning engine that it drops reaches a tank that drops with it.
        let mut last_drop_stage = stage;
        for engine in burning.clone() {
            if engine.drop_stage == stage
                && !dropped_tanks.iter().any(|&tank| feed.reaches(engine, tank))
            {
                return Some(StagingBlocker::Engine(engine));
            }
            last_drop_stage = last_drop_stage.min(engine.drop_stage);
        }
        let engines = || feed.consumers.iter().filter(|consumer| consumer.is_engine);
        // An engine waits: this stage or a later one ignites it before it is dropped.
        if engines().any(|engine| (engine.drop_stage + 1..=stage).contains(&engine.ignition_stage))
        {
            return None;
        }
        // With none waiting, it drops a payload unless one of the stages that keep a burning engine
        // drops an ignited engine, or a tank that a burning engine reaches.
        let keeping_stages = last_drop_stage + 1..=stage;
        let drops_engine = engines().any(|engine| {
            engine.ignition_stage > stage && keeping_stages.contains(&engine.drop_stage)
        });
        let drops_tank = || {
            let tanks = feed.layout.find_dropped_tanks(last_drop_stage + 1, stage);
            tanks.iter().any(|&tank| burning.clone().any(|engine| feed.reaches(engine, tank)))
        };
        (!drops_engine && !drops_tank()).then_some(StagingBlocker::AnyEngine)
    }
}
