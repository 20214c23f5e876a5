//! Facts from the `PART` and `RESOURCE_DEFINITION` nodes of configs.

use super::config_node::{Entry, Node, take_numbers};
use super::facts::{CHARGE, Decoupler, Engine, Panel, PartFacts, Process, Rate, ResourceFacts};
use super::modules::{ModuleKind, Modules};
use crate::error::{Result, check_limit};
use crate::limits::MAX_KSP1_CONFIG_ENTRIES;
use crate::scenario::Flow;

pub(super) fn read_resource(node: Node) -> Result<ResourceFacts> {
    Ok(ResourceFacts {
        density: node.get_non_negative("density", 0.0)?,
        flow: read_flow(node, "flowMode")?.unwrap_or(Flow::Part),
    })
}

pub(super) fn read_part(node: Node) -> Result<PartFacts> {
    use ModuleKind as Kind;
    let modules = Modules::from_part(node);
    let mut crossfeed = node.get_flag("fuelCrossFeed", true)?;
    if let Some(toggle) = modules.find_all(Kind::CrossfeedToggle).next() {
        crossfeed = toggle.get_flag("crossfeedStatus", false)?;
    }
    let mut decouplers = read_list(modules.find_all(Kind::Decoupler), read_decoupler)?;
    decouplers.extend(read_list(modules.find_all(Kind::AnchoredDecoupler), |module| {
        Ok(Decoupler { is_anchored: true, ..read_decoupler(module)? })
    })?);
    let read_module_rates =
        |kind| read_rates(modules.get_first(kind).find_nodes("RESOURCE"), GENERATOR_KEYS);
    let read_engine_modes = |module: Node| {
        ["primaryEngineID", "secondaryEngineID"]
            .map(|key| module.get_text(key).unwrap_or_default().to_owned())
    };
    // `mass` has the game's default.
    Ok(PartFacts {
        mass: node.get_non_negative("mass", 2.0)?,
        blocks_crossfeed: !crossfeed,
        blocking_nodes: read_list(node.iter_values().filter_map(get_blocking_node), Ok)?,
        bounds: read_bounds(node),
        decouplers,
        docking_nodes: read_list(modules.find_all(Kind::DockingPort), |module| {
            Ok(module.get_text("referenceAttachNode").map(str::to_owned))
        })?,
        is_fairing: modules.contains(Kind::Fairing),
        is_clamp: modules.contains(Kind::Clamp),
        is_fuel_line: modules.contains(Kind::FuelLine),
        engines: read_list(modules.find_all(Kind::Engine), read_engine)?,
        engine_modes: modules.find_all(Kind::EngineModes).next().map(read_engine_modes),
        alternator: read_module_rates(Kind::Alternator)?,
        command_draw: read_module_rates(Kind::Command)?,
        panels: read_list(modules.find_all(Kind::Panel), read_panel)?,
        generators: read_list(modules.find_all(Kind::Generator), |module| {
            read_process(module, GENERATOR_KEYS, "isAlwaysActive")
        })?,
        converters: read_list(modules.find_all(Kind::Converter), |module| {
            read_process(module, CONVERTER_KEYS, "AlwaysActive")
        })?,
    })
}

/// Every part of a vessel repeats its config's lists, so their length is limited.
fn read_list<T, U>(
    items: impl Iterator<Item = T>,
    read: impl Fn(T) -> Result<U>,
) -> Result<Vec<U>> {
    let list = items.map(read).collect::<Result<Vec<_>>>()?;
    check_limit("entries of one kind in a part config", list.len(), MAX_KSP1_CONFIG_ENTRIES)?;
    Ok(list)
}

/// The name of a stack node whose ninth number, the crossfeed flag, is 0.
fn get_blocking_node(entry: &Entry) -> Option<String> {
    let name = entry.key.strip_prefix("node_stack_")?;
    (take_numbers(entry.split_fields().skip(8)) == Some([0.0])).then(|| name.to_owned())
}

/// The first drag cube's centre and size. They follow its name and three numbers for each face.
pub(super) fn read_bounds(part: Node) -> Option<[[f64; 3]; 2]> {
    let cube = part.get_node("DRAG_CUBE").get_value("cube")?;
    let mut fields = cube.text.split(',').map(str::trim).skip(1 + 6 * 3);
    let [centre, size] = [take_numbers(&mut fields)?, take_numbers(&mut fields)?];
    size.iter().all(|&length| length > 0.0).then_some([centre, size])
}

fn read_flow(node: Node, key: &str) -> Result<Option<Flow>> {
    let Some(entry) = node.get_value(key) else { return Ok(None) };
    Ok(Some(match &*entry.text.to_ascii_uppercase() {
        "" | "NULL" => return Ok(None),
        "NO_FLOW" => Flow::Part,
        "STACK_PRIORITY_SEARCH" | "STAGE_STACK_FLOW" | "STAGE_STACK_FLOW_BALANCE" => {
            Flow::Crossfeed
        }
        "ALL_VESSEL" | "STAGE_PRIORITY_FLOW" | "STAGE_PRIORITY_FLOW_BALANCE" => Flow::Vessel,
        "ALL_VESSEL_BALANCE" => Flow::VesselEven,
        _ => return Err(entry.make_value_error("a flow mode such as ALL_VESSEL")),
    }))
}

fn read_decoupler(module: Node) -> Result<Decoupler> {
    Ok(Decoupler {
        is_anchored: false,
        node: module.get_text("explosiveNodeID").unwrap_or("top").to_owned(),
        is_omni: module.get_flag("isOmniDecoupler", false)?,
        is_unstaged: !module.get_flag("stagingEnabled", true)?,
    })
}

/// The keys of a resource's name, its rate and its flow mode.
type RateKeys = [&'static str; 3];
const PROPELLANT_KEYS: RateKeys = ["name", "ratio", "resourceFlowMode"];
const GENERATOR_KEYS: RateKeys = ["name", "rate", "resourceFlowMode"];
const CONVERTER_KEYS: RateKeys = ["ResourceName", "Ratio", "FlowMode"];

fn read_rates<'a>(
    nodes: impl Iterator<Item = Node<'a>>,
    [name, rate, flow]: RateKeys,
) -> Result<Vec<Rate>> {
    read_list(nodes, |node| {
        Ok(Rate {
            resource: node.require_value(name)?.text.to_owned(),
            rate: node.get_non_negative(rate, 0.0)?,
            flow: read_flow(node, flow)?,
            ignore_for_isp: node.get_flag("ignoreForIsp", false)?,
            dumps_excess: node.get_flag("DumpExcess", false)?,
        })
    })
}

fn read_engine(module: Node) -> Result<Engine> {
    let keys = module.get_node("atmosphereCurve").find_values("key");
    let mut isp_curve = read_list(keys, |key| {
        // Two tangents may follow.
        take_numbers(key.split_fields())
            .filter(|point: &[f64; 2]| point.iter().all(|&number| number >= 0.0))
            .ok_or_else(|| key.make_value_error("a pressure and an isp, both 0 or more"))
    })?;
    isp_curve.sort_by(|a, b| a[0].total_cmp(&b[0]));
    isp_curve.dedup_by_key(|point| point[0]);
    let is_air_breathing = module.get_flag("atmChangeFlow", false)?;
    if !is_air_breathing && isp_curve.first().is_none_or(|point| point[1] == 0.0) {
        return Err(module.get_header().make_error("atmosphereCurve has no vacuum isp above 0"));
    }
    Ok(Engine {
        id: module.get_text("engineID").unwrap_or("Engine").to_owned(),
        min_thrust: module.get_non_negative("minThrust", 0.0)?,
        max_thrust: module.require_value("maxThrust")?.parse_non_negative()?,
        is_air_breathing,
        isp_curve,
        propellants: read_rates(module.find_nodes("PROPELLANT"), PROPELLANT_KEYS)?,
        thrust_direction: None,
    })
}

fn read_panel(module: Node) -> Result<Panel> {
    let produces_charge = module.get_text("resourceName").is_none_or(|name| name == CHARGE);
    Ok(Panel {
        rate: if produces_charge { module.get_non_negative("chargeRate", 0.0)? } else { 0.0 },
        is_fixed: !module.get_flag("isTracking", true)?,
    })
}

fn read_process(module: Node, keys: RateKeys, always_active_key: &str) -> Result<Process> {
    Ok(Process {
        is_always_active: module.get_flag(always_active_key, false)?,
        inputs: read_rates(module.find_nodes("INPUT_RESOURCE"), keys)?,
        outputs: read_rates(module.find_nodes("OUTPUT_RESOURCE"), keys)?,
    })
}
