//! A vessel's parts, containers and fuel lines.

use super::colliders::{build_box, build_shell, parse_rotation};
use super::config_node::{Entry, Node};
use super::facts::{CHARGE, Catalog, PartFacts};
use super::modules::ModuleKind;
use super::omissions::Omissions;
use super::staging::{find_cut_stages, find_shell, list_stages};
use super::tree::{Part, Tree};
use super::unique_names::UniqueNames;
use crate::error::{Context, Error, Result, add_within_limit, quote};
use crate::limits::MAX_KSP1_COMMANDS;
use crate::names::check_name;
use crate::scenario::{self, Container, Flow, FuelLine, Resource};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

const KILOGRAMS_PER_TONNE: f64 = 1000.0;

/// Converts the vessels of one file.
#[derive(Default)]
pub(super) struct Converter<'a> {
    catalog: Catalog,
    /// Those that the vessels use, by name.
    pub(super) resources: BTreeMap<String, Resource>,
    pub(super) omissions: Omissions<'a>,
    part_ids: UniqueNames,
    command_count: usize,
}

impl<'a> Converter<'a> {
    pub(super) fn new(catalog: Catalog) -> Self {
        Self { catalog, ..Self::default() }
    }

    /// Each part's facts, and the names of the parts that have none and get the default.
    pub(super) fn find_part_facts(
        &mut self,
        tree: &Tree<'a>,
    ) -> Result<(Vec<Rc<PartFacts>>, BTreeSet<&'a str>)> {
        let (mut all_facts, mut unknown, default) = (Vec::new(), BTreeSet::new(), Rc::default());
        for &Part { name, .. } in &tree.parts {
            let facts = self.catalog.find_part(name).map_err(Error::invalid);
            let facts = facts.with_item("config of part", name)?;
            unknown.extend(facts.is_none().then_some(name));
            all_facts.push(facts.unwrap_or_else(|| Rc::clone(&default)));
        }
        Ok((all_facts, unknown))
    }

    /// Adds a resource to the scenario unless it is there, and returns its kilograms per unit.
    pub(super) fn register_resource(&mut self, name: &str) -> Result<f64> {
        if let Some(resource) = self.resources.get(name) {
            return Ok(resource.density);
        }
        check_name(name)?;
        let facts = self.catalog.find_resource(name).map_err(Error::invalid);
        let facts = facts.with_item("config of resource", name)?;
        self.omissions.unknown_resources.extend(facts.is_none().then(|| name.to_owned()));
        let density = facts.map_or(0.0, |facts| facts.density * KILOGRAMS_PER_TONNE);
        let flow = Some(facts.map_or(Flow::Vessel, |facts| facts.flow));
        let resource = Resource { name: name.to_owned(), flow, density, recipe: None };
        self.resources.insert(name.to_owned(), resource);
        Ok(density)
    }

    pub(super) fn convert(
        &mut self,
        name: &str,
        tree: &Tree<'a>,
        facts: &[Rc<PartFacts>],
    ) -> Result<scenario::Vessel> {
        let ids: Vec<_> = tree.parts.iter().map(|part| &*part.id).collect();
        let ids = self.part_ids.assign_all(&ids);
        let cut_stages = find_cut_stages(tree, facts)?;
        let mut vessel = scenario::Vessel { name: name.to_owned(), ..Default::default() };
        for (index, part) in tree.parts.iter().enumerate() {
            let is_blocked = |[near, far]: [usize; 2]| {
                let mut nodes = facts[near].blocking_nodes.iter();
                nodes.any(|node| {
                    tree.parts[near].find_attached(node).is_ok_and(|other| other == Some(far))
                })
            };
            let joint = scenario::Part {
                id: ids[index].clone(),
                parent: part.parent.map(|parent| ids[parent].clone()),
                parent_crossfeed: part
                    .parent
                    .map(|parent| !is_blocked([index, parent]) && !is_blocked([parent, index])),
                decoupler_stage: cut_stages[index],
                ..Default::default()
            };
            self.add_part(&mut vessel, joint, tree, part, &facts[index])
                .with_item("part", &part.id)?;
        }
        // Stable, so that producers run first and otherwise in part order.
        vessel.requests.sort_by_key(|request| request.commands[0].produce.is_none());
        vessel.fuel_lines = self.convert_fuel_lines(tree, facts, &ids);
        vessel.stages = list_stages(tree, &cut_stages, &vessel.parts);
        Ok(vessel)
    }

    /// Adds a part, its fairing shell and its requests. `joint` has its id and its joint.
    fn add_part(
        &mut self,
        vessel: &mut scenario::Vessel,
        joint: scenario::Part,
        tree: &Tree<'a>,
        part: &Part<'a>,
        facts: &PartFacts,
    ) -> Result<()> {
        let (node, is_in_flight) = (part.node, tree.main_throttle.is_some());
        let tonnes = match (facts.is_clamp, is_in_flight) {
            (true, _) => 0.0,
            (false, true) => node.require_value("mass")?.parse_non_negative()?,
            (false, false) => (facts.mass + node.get_number("modMass", 0.0)?).max(0.0),
        };
        let (mut shell_stage, mut shell_colliders) = (None, Vec::new());
        if let Some(module) = find_shell(part, facts) {
            let is_staged = module.get_flag("stagingEnabled", true)? && tonnes > facts.mass;
            shell_stage = tree.get_pending_stage(part).filter(|_| is_staged);
            shell_colliders = build_shell(module)?;
        }
        let shell_tonnes = if shell_stage.is_some() { tonnes - facts.mass } else { 0.0 };
        let [position_key, rotation_key] =
            if is_in_flight { ["position", "rotation"] } else { ["pos", "rot"] };
        let mut converted = scenario::Part {
            label: Some(part.name.to_owned()),
            mass: (tonnes - shell_tonnes) * KILOGRAMS_PER_TONNE,
            position: node.get_value(position_key).map(Entry::parse_vector).transpose()?,
            rotation: node.get_value(rotation_key).map(parse_rotation).transpose()?,
            crossfeed: Some(read_crossfeed(part, facts)?),
            priority: node.get_value("resPri").map_or(Ok(0), Entry::parse_integer)?,
            containers: self.convert_containers(node)?,
            colliders: Vec::from_iter(build_box(part, facts)?),
            ..joint
        };
        if shell_stage.is_none() {
            converted.colliders.append(&mut shell_colliders);
        }
        self.omissions.add_unmodelled_uses(part);
        let requests = self.convert_requests(&converted.id, tree, part, facts)?;
        let count = requests.iter().map(|request| request.commands.len()).sum();
        add_within_limit(
            "commands in one KSP1 file",
            &mut self.command_count,
            count,
            MAX_KSP1_COMMANDS,
        )?;
        vessel.requests.extend(requests);
        let shell = shell_stage.map(|stage| scenario::Part {
            id: format!("{}/shell", converted.id),
            parent: Some(converted.id.clone()),
            mass: shell_tonnes * KILOGRAMS_PER_TONNE,
            position: converted.position,
            rotation: converted.rotation,
            decoupler_stage: Some(stage),
            colliders: shell_colliders,
            ..Default::default()
        });
        vessel.parts.extend([converted].into_iter().chain(shell));
        Ok(())
    }

    fn convert_containers(&mut self, part: Node) -> Result<Vec<Container>> {
        let (mut containers, mut names) = (Vec::new(), BTreeSet::new());
        for node in part.find_nodes("RESOURCE") {
            let name = node.require_value("name")?;
            if !names.insert(name.text) {
                return Err(
                    name.make_error(format_args!("RESOURCE {} is repeated", quote(name.text)))
                );
            }
            // The game's rounding leaves amounts slightly outside of their range.
            let amount = node.require_value("amount")?;
            let stored = match amount.parse_number()? {
                -1e-6..0.0 => 0.0,
                _ => amount.parse_non_negative()?,
            };
            let capacity = node.require_value("maxAmount")?.parse_non_negative()?.max(stored);
            // An alternator has a hidden buffer, which is no battery.
            let is_buffer = name.text == CHARGE && !node.get_flag("isVisible", true)?;
            if capacity > 0.0 && !is_buffer {
                self.register_resource(name.text)?;
                containers.push(Container {
                    resource: name.text.to_owned(),
                    capacity,
                    stored: Some(stored),
                    locked: !node.get_flag("flowState", true)?,
                    user_data: 0,
                });
            }
        }
        Ok(containers)
    }

    fn convert_fuel_lines(
        &mut self,
        tree: &Tree,
        facts: &[Rc<PartFacts>],
        ids: &[String],
    ) -> Vec<FuelLine> {
        let targets: HashMap<_, _> =
            tree.parts.iter().map(|part| part.target_key).zip(0..).collect();
        let mut fuel_lines = Vec::new();
        for (part, _) in tree.parts.iter().zip(facts).filter(|(_, facts)| facts.is_fuel_line) {
            let target = part.node.get_node("PARTDATA").get_value("tgt");
            let Some((from, target)) = part.parent.zip(target.filter(|entry| entry.text != "0"))
            else {
                continue;
            };
            match targets.get(&[target.text, part.target_key[1]]) {
                Some(&to) if to != from => {
                    let [from, to] = [from, to].map(|index| ids[index].clone());
                    fuel_lines.push(FuelLine { from, to, user_data: 0 });
                }
                // In flight, the target may have been staged off.
                None if tree.main_throttle.is_none() => {
                    self.omissions.dangling_fuel_lines.push(target.line)
                }
                _ => {}
            }
        }
        fuel_lines
    }
}

fn read_crossfeed(part: &Part, facts: &PartFacts) -> Result<bool> {
    let toggle = part.modules.get_first(ModuleKind::CrossfeedToggle).get_value("crossfeedStatus");
    let port = || part.modules.get_first(ModuleKind::DockingPort).get_value("crossfeed");
    toggle.or_else(port).map_or(Ok(!facts.blocks_crossfeed), Entry::parse_flag)
}
