//! KSP1 craft, saves and game data.

mod craft;
mod game_data;
mod invalid_input;
mod saves;

use crate::support::*;
use std::path::PathBuf;
use ullage_engine::{PartDef, RequestDef, RequestId, Verb};
use ullage_formats::{FileFormat, LoadOptions, Result, Scenario};

pub const SAMPLE: &str = include_str!("../../../../samples/kestrel.craft");
/// A relay in orbit, two docked landers, and a rover with a mod part, which is the active vessel.
pub const SAVE: &str = include_str!("../fixtures/fleet.sfs");
/// One part of each kind that [`MOD_CRAFT`] uses, and their resource.
pub const MOD_CONFIG: &str = include_str!("../fixtures/mod-parts.cfg");
pub const MOD_CRAFT: &str = include_str!("../fixtures/mod-parts.craft");

const GRAVITY: f64 = 9.80665;

pub fn read(bytes: impl AsRef<[u8]>) -> Result<Scenario> {
    LoadOptions::default().load_bytes(bytes.as_ref(), FileFormat::Ksp1)
}

fn read_with(text: &str, configure: impl FnOnce(&mut LoadOptions)) -> Result<Scenario> {
    let mut options = LoadOptions::default();
    configure(&mut options);
    options.load_bytes(text.as_bytes(), FileFormat::Ksp1)
}

pub fn read_with_game_data(text: &str, directory: impl Into<PathBuf>) -> Result<Scenario> {
    read_with(text, |options| options.game_data = Some(directory.into()))
}

/// A craft with a `PART` for each of `parts`, which is its id and its further lines, between `;`.
fn build_craft(parts: &[&str]) -> String {
    let nodes = parts.iter().map(|part| format!("PART;{{;part = {part};}};"));
    format!("ship = Test;{}", nodes.collect::<String>()).replace(';', "\n")
}

#[track_caller]
fn load_craft(parts: &[&str]) -> Scenario {
    read(build_craft(parts)).unwrap()
}

/// The `RESOURCE` nodes of a full tank with `units` of fuel and oxidizer together.
fn build_propellants(units: f64) -> String {
    [("LiquidFuel", 0.45 * units), ("Oxidizer", 0.55 * units)]
        .map(|(name, units)| {
            format!("RESOURCE {{;name = {name};amount = {units};maxAmount = {units};}}")
        })
        .join(";")
}

#[track_caller]
fn get_part(scenario: &Scenario, id: &str) -> PartDef {
    scenario.world.part(scenario.names.find(id).unwrap()).unwrap()
}

#[track_caller]
fn get_request(scenario: &Scenario, id: &str) -> RequestDef {
    scenario.world.request(scenario.names.find(id).unwrap()).unwrap()
}

/// Each command's resource and rate, which is negative for consumption.
#[track_caller]
fn assert_rates(scenario: &Scenario, id: &str, expected: &[(&str, f64)]) {
    let request: RequestId = scenario.names.find(id).unwrap();
    let commands: Vec<_> = scenario.world.commands(request).unwrap().collect();
    assert_eq!(commands.len(), expected.len());
    for (command, &(resource, rate)) in commands.iter().zip(expected) {
        assert_eq!(scenario.names.of(command.resource), resource);
        assert_near(if command.verb == Verb::Consume { -command.rate } else { command.rate }, rate);
    }
}

/// The ids of the first vessel's parts that have a decoupler stage, with that stage.
fn list_cuts(scenario: &mut Scenario) -> Vec<(&str, u16)> {
    let Scenario { world, names, .. } = scenario;
    let parts = world.parts(world.vessels()[0]).unwrap().to_vec();
    let get_cut = |part| Some((names.of(part), world.part(part).unwrap().decoupler_stage?));
    parts.into_iter().filter_map(get_cut).collect()
}

/// The first vessel's fuel lines, as `FROM > TO`.
fn list_fuel_lines(scenario: &mut Scenario) -> Vec<String> {
    let Scenario { world, names, .. } = scenario;
    let links = world.links(world.vessels()[0]).unwrap().to_vec();
    let links = links.into_iter().map(|link| world.link(link).unwrap());
    links.map(|link| format!("{} > {}", names.of(link.from), names.of(link.to))).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-6 * expected.abs(), "{actual} is not {expected}");
}

/// `expected` has each burning stage, its isp, and its start and end mass in tonnes.
#[track_caller]
fn assert_delta_v(scenario: &mut Scenario, expected: &[(u32, f64, f64, f64)]) {
    let vessel = scenario.find_default_vessel().unwrap();
    let forecast = scenario.world.delta_v(vessel).unwrap();
    let burns: Vec<_> = forecast.stages.iter().filter(|burn| burn.delta_v > 0.01).collect();
    assert_eq!(burns.len(), expected.len(), "{burns:?}");
    for (burn, &(stage, isp, start, end)) in burns.iter().zip(expected) {
        assert_eq!(burn.stage, stage);
        assert_near(burn.start_mass, start * 1000.0);
        let delta_v = isp * GRAVITY * (start / end).ln();
        assert!((burn.delta_v / delta_v - 1.0).abs() < 1e-4, "{burn:?} is not {delta_v} m/s");
    }
}

#[track_caller]
fn assert_warning(scenario: &Scenario, fragments: &[&str]) {
    let warnings = scenario.get_warnings();
    let is_match = |warning: &String| fragments.iter().all(|fragment| warning.contains(fragment));
    assert!(warnings.iter().any(is_match), "{fragments:?} are in none of {warnings:?}");
}
