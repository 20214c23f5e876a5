//! A part's engines, power sources, converters and command draw.

use super::config_node::Node;
use super::facts::{CHARGE, Engine, PartFacts, Process, Rate};
use super::modules::ModuleKind;
use super::tree::{Part, Tree};
use super::vessel::Converter;
use crate::error::Result;
use crate::scenario::{Command, Request};
use ullage_engine::STANDARD_GRAVITY;

const NEWTONS_PER_KILONEWTON: f64 = 1000.0;
/// The game's default `hibernationMultiplier`.
const HIBERNATION_FACTOR: f64 = 0.01;

fn build_consume_command(rate: &Rate, factor: f64) -> Command {
    let (resource, consume) = (rate.resource.clone(), Some(rate.rate * factor));
    Command { resource, consume, flow: rate.flow, ..Command::default() }
}

fn build_produce_command(rate: &Rate, vent: bool) -> Command {
    let (resource, produce) = (rate.resource.clone(), Some(rate.rate));
    Command { resource, produce, vent, flow: rate.flow, ..Command::default() }
}

fn build_request(is_active: bool, commands: impl IntoIterator<Item = Command>) -> Request {
    Request { active: Some(is_active), commands: Vec::from_iter(commands), ..Request::default() }
}

/// `always_vents` is set for a generator, whose surplus the game discards.
fn convert_process(process: &Process, is_active: bool, always_vents: bool) -> Request {
    let inputs = process.inputs.iter().map(|rate| build_consume_command(rate, 1.0));
    let outputs = process.outputs.iter();
    let outputs =
        outputs.map(|rate| build_produce_command(rate, always_vents || rate.dumps_excess));
    build_request(process.is_always_active || is_active, inputs.chain(outputs))
}

impl<'a> Converter<'a> {
    /// Each request has a command, and is named `PART_ID/KIND`, with a number from the second on.
    pub(super) fn convert_requests(
        &mut self,
        part_id: &str,
        tree: &Tree,
        part: &Part<'a>,
        facts: &PartFacts,
    ) -> Result<Vec<Request>> {
        let modules = &part.modules;
        let engines = self.convert_engines(tree, part, facts)?;
        let mut panels = Vec::new();
        for (panel, module) in facts.panels.iter().zip(modules.iter_padded(ModuleKind::Panel)) {
            let state = module.get_text("deployState").or(module.get_text("stateString"));
            let is_extended = state.map_or(panel.is_fixed, |state| state.starts_with("EXTEND"));
            let rate = Rate { resource: CHARGE.into(), rate: panel.rate, ..Rate::default() };
            panels.push(build_request(is_extended, [build_produce_command(&rate, true)]));
        }
        let convert_processes = |processes: &[Process], kind, active_key| {
            let convert = |(process, module): (_, Node)| {
                let is_active = module.get_flag(active_key, false)?;
                Ok(convert_process(process, is_active, kind == ModuleKind::Generator))
            };
            processes.iter().zip(modules.iter_padded(kind)).map(convert).collect::<Result<Vec<_>>>()
        };
        let is_hibernating =
            modules.get_first(ModuleKind::Command).get_flag("hibernation", false)?;
        let factor = if is_hibernating { HIBERNATION_FACTOR } else { 1.0 };
        let command_draw =
            facts.command_draw.iter().map(|rate| build_consume_command(rate, factor));
        let groups = [
            ("engine", engines),
            ("panel", panels),
            (
                "generator",
                convert_processes(&facts.generators, ModuleKind::Generator, "generatorIsActive")?,
            ),
            (
                "converter",
                convert_processes(&facts.converters, ModuleKind::Converter, "IsActivated")?,
            ),
            ("command", vec![build_request(true, command_draw)]),
        ];

        let mut requests = Vec::new();
        for (kind, group) in groups {
            let group = group.into_iter().filter(|request| !request.commands.is_empty());
            for (request, number) in group.zip(1..) {
                for command in &request.commands {
                    self.register_resource(&command.resource)?;
                }
                let id = match number {
                    1 => format!("{part_id}/{kind}"),
                    _ => format!("{part_id}/{kind}-{number}"),
                };
                requests.push(Request { id, part: part_id.to_owned(), ..request });
            }
        }
        Ok(requests)
    }

    fn convert_engines(
        &mut self,
        tree: &Tree,
        part: &Part<'a>,
        facts: &PartFacts,
    ) -> Result<Vec<Request>> {
        let modules = &part.modules;
        if modules.contains(ModuleKind::ModEngine) {
            self.omissions.unsupported_engines.insert(part.name);
            return Ok(Vec::new());
        }
        let is_primary =
            modules.get_first(ModuleKind::EngineModes).get_flag("runningPrimary", true)?;
        let mode = facts.engine_modes.as_ref().map(|ids| &ids[usize::from(!is_primary)]);
        let mut requests = Vec::new();
        for (engine, module) in facts.engines.iter().zip(modules.iter_padded(ModuleKind::Engine)) {
            if mode.is_some_and(|id| *id != engine.id) {
                continue;
            }
            let Some(mut request) = self.convert_engine(part, engine, module)? else { continue };
            if requests.is_empty() {
                let alternator = facts.alternator.iter();
                request.commands.extend(alternator.map(|rate| build_produce_command(rate, true)));
            }
            let is_lit = tree.main_throttle.is_some()
                && (module.get_flag("EngineIgnited", false)?
                    || part.stage == Some(tree.pending_stage_count));
            request.ignition_stage = tree.get_pending_stage(part).filter(|_| !is_lit);
            request.active = Some(is_lit || request.ignition_stage.is_some());
            // A solid motor cannot be throttled.
            let is_solid = engine.propellants.iter().any(|rate| rate.resource == "SolidFuel");
            request.throttle = tree.main_throttle.filter(|_| is_lit && !is_solid);
            requests.push(request);
        }
        Ok(requests)
    }

    /// `None` for an engine that is not modelled, or whose limiter leaves it no thrust.
    fn convert_engine(
        &mut self,
        part: &Part<'a>,
        engine: &Engine,
        module: Node,
    ) -> Result<Option<Request>> {
        if engine.is_air_breathing {
            self.omissions.air_breathing_engines.insert(part.name);
            return Ok(None);
        }
        let limiter = module.get_non_negative("thrustPercentage", 100.0)? / 100.0;
        let thrust = engine.min_thrust + (engine.max_thrust - engine.min_thrust) * limiter;
        if thrust <= 0.0 {
            return Ok(None);
        }
        // Kilograms in one unit of each ratio.
        let mut mixture_mass = 0.0;
        for propellant in engine.propellants.iter().filter(|rate| !rate.ignore_for_isp) {
            mixture_mass += propellant.rate * self.register_resource(&propellant.resource)?;
        }
        let is_unknown = |rate: &Rate| self.omissions.unknown_resources.contains(&rate.resource);
        if mixture_mass == 0.0 || engine.propellants.iter().any(is_unknown) {
            self.omissions.unsupported_engines.insert(part.name);
            return Ok(None);
        }
        let vacuum_isp = engine.isp_curve[0][1];
        let mass_flow = thrust * NEWTONS_PER_KILONEWTON / (vacuum_isp * STANDARD_GRAVITY);
        let commands = engine.propellants.iter().map(|propellant| Command {
            ignore_for_isp: propellant.ignore_for_isp,
            ..build_consume_command(propellant, mass_flow / mixture_mass)
        });
        Ok(Some(Request {
            isp_curve: Some(engine.isp_curve.clone()),
            thrust_direction: engine.thrust_direction,
            ..build_request(true, commands)
        }))
    }
}
