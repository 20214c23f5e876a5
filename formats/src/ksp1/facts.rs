//! What a craft or a save does not hold: the properties of each kind of part and resource.
//! Units are the game's: tonnes, kilonewtons, metres and resource units per second.

use crate::scenario::Flow;
use serde::Deserialize;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PartFacts {
    pub(super) mass: f64,
    /// Unless the vessel's file toggles it.
    pub(super) blocks_crossfeed: bool,
    /// The stack nodes whose joints allow no crossfeed.
    pub(super) blocking_nodes: Vec<String>,
    /// The centre and the size, in the part's frame.
    #[serde(rename = "box")]
    pub(super) bounds: Option<[[f64; 3]; 2]>,
    pub(super) decouplers: Vec<Decoupler>,
    /// For each docking port, the stack node that it releases when staged.
    pub(super) docking_nodes: Vec<Option<String>>,
    pub(super) is_fairing: bool,
    pub(super) is_clamp: bool,
    pub(super) is_fuel_line: bool,
    pub(super) engines: Vec<Engine>,
    /// The ids of the primary and the secondary engine.
    pub(super) engine_modes: Option<[String; 2]>,
    pub(super) alternator: Vec<Rate>,
    pub(super) command_draw: Vec<Rate>,
    pub(super) panels: Vec<Panel>,
    pub(super) generators: Vec<Process>,
    pub(super) converters: Vec<Process>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Decoupler {
    /// Whether its module is `ModuleAnchoredDecoupler`.
    pub(super) is_anchored: bool,
    /// The node whose joint it cuts: a stack node's name, or `srf`.
    pub(super) node: String,
    pub(super) is_omni: bool,
    /// Unless the vessel's file stages it.
    pub(super) is_unstaged: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Engine {
    pub(super) id: String,
    /// At a thrust limiter of 0.
    pub(super) min_thrust: f64,
    pub(super) max_thrust: f64,
    pub(super) is_air_breathing: bool,
    /// Atmospheres and seconds, by rising pressure.
    pub(super) isp_curve: Vec<[f64; 2]>,
    /// Each `rate` is a ratio, in units.
    pub(super) propellants: Vec<Rate>,
    /// Shorter than 1 where canted nozzles lose thrust.
    pub(super) thrust_direction: Option<[f64; 3]>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Rate {
    pub(super) resource: String,
    pub(super) rate: f64,
    /// Overrides the resource's.
    pub(super) flow: Option<Flow>,
    pub(super) ignore_for_isp: bool,
    /// Whether a converter continues when this output has no free capacity.
    pub(super) dumps_excess: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Panel {
    /// Charge in full sunlight at Kerbin.
    pub(super) rate: f64,
    pub(super) is_fixed: bool,
}

/// A generator or a converter.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Process {
    pub(super) is_always_active: bool,
    pub(super) inputs: Vec<Rate>,
    pub(super) outputs: Vec<Rate>,
}

#[derive(Clone, Copy)]
pub(super) struct ResourceFacts {
    /// Tonnes per unit.
    pub(super) density: f64,
    pub(super) flow: Flow,
}

pub(super) const CHARGE: &str = "ElectricCharge";

fn find_stock_resource(name: &str) -> Option<ResourceFacts> {
    let (density, flow) = match name {
        "LiquidFuel" | "Oxidizer" => (0.005, Flow::Crossfeed),
        "SolidFuel" => (0.0075, Flow::Part),
        "MonoPropellant" => (0.004, Flow::Vessel),
        "XenonGas" => (0.0001, Flow::Vessel),
        CHARGE => (0.0, Flow::Vessel),
        "IntakeAir" => (0.005, Flow::Vessel),
        "EVA Propellant" => (0.005, Flow::Part),
        "Ore" => (0.01, Flow::Vessel),
        "Ablator" => (0.001, Flow::Part),
        _ => return None,
    };
    Some(ResourceFacts { density, flow })
}

/// Each stock part's name and JSON, sorted by name. Only the parts that a file uses are parsed.
static STOCK_PARTS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let lines = include_str!("stock_parts.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' ')).collect()
});

pub(super) fn find_stock_part(name: &str) -> Option<PartFacts> {
    // These occur only in saves, which hold their mass.
    if name == "flag" || name.starts_with("kerbalEVA") {
        return Some(PartFacts::default());
    }
    let index = STOCK_PARTS.binary_search_by_key(&name, |part| part.0).ok()?;
    serde_json::from_str(STOCK_PARTS[index].1).ok()
}

/// Facts from part configs, or the error in them. An error matters only if a vessel uses the item.
pub(super) type Definition<T> = Result<T, Rc<str>>;

/// The facts from `GameData`, which take precedence over the built-in ones.
#[derive(Default)]
pub(super) struct Catalog {
    /// Stock parts are added as they are used.
    pub(super) parts: HashMap<String, Definition<Rc<PartFacts>>>,
    pub(super) resources: HashMap<String, Definition<ResourceFacts>>,
}

impl Catalog {
    pub(super) fn find_part(&mut self, name: &str) -> Definition<Option<Rc<PartFacts>>> {
        if !self.parts.contains_key(name) {
            self.parts.extend(find_stock_part(name).map(|facts| (name.into(), Ok(facts.into()))));
        }
        self.parts.get(name).cloned().transpose()
    }

    pub(super) fn find_resource(&self, name: &str) -> Definition<Option<ResourceFacts>> {
        self.resources.get(name).cloned().or_else(|| find_stock_resource(name).map(Ok)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_stock_part_parses_every_line() {
        assert_eq!(STOCK_PARTS.len(), 387);
        for (name, _) in &*STOCK_PARTS {
            let facts = find_stock_part(name).expect(name);
            let propellants = facts.engines.iter().flat_map(|engine| &engine.propellants);
            for Rate { resource, .. } in propellants {
                assert!(find_stock_resource(resource).is_some(), "{name}: {resource}");
            }
        }
    }
}
