//! A frame of KSP2, as the ResourceFlowMod plugin exports it, turned into a scenario.

mod resources;

use crate::disk::Inputs;
use crate::error::{Context, Error, Result, add_within_limit, bail, check_limit, quote};
use crate::json::{self, Entries, UnknownKeys};
use crate::names::check_name;
use crate::scenario::{self, Container, File, FuelLine, IngredientChange, Pair};
use resources::{Mode, ResourceCatalog};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use ullage_engine::MAX_ROWS;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Frame {
    delta_time: f64,
    vessel: Vessel,
    #[serde(default)]
    requests: Vec<Request>,
    #[serde(default, rename = "UniversalTime")]
    _time: IgnoredAny,
    /// Repeats the vessel's resources.
    #[serde(default, rename = "Containers")]
    _containers: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Vessel {
    parts: Vec<Part>,
    root_part: u32,
    #[serde(default)]
    attachments: Vec<Attachment>,
    #[serde(default)]
    resources: Vec<StoredResource>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Part {
    guid: String,
    name: Option<String>,
    #[serde(default)]
    is_decoupler: bool,
    #[serde(default)]
    activation_stage: i32,
    fuel_crossfeed: bool,
    #[serde(default)]
    is_first_anchor: bool,
    other_end_anchor: Option<i32>,
    #[serde(default, rename = "IsFuelLine")]
    _is_fuel_line: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Attachment {
    from: u32,
    to: u32,
    allow_crossfeed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct StoredResource {
    node: u32,
    resource_id: u16,
    capacity_units: f64,
    stored_units: f64,
    #[serde(default, rename = "NonStageable")]
    _non_stageable: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Request {
    active: bool,
    request_target_guid: String,
    unique_identifier: String,
    #[serde(default)]
    flow_priority_offset: f64,
    commands: Option<Vec<Command>>,
    #[serde(default, rename = "Handle")]
    _handle: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Command {
    flow_resource: u16,
    flow_units: f64,
    #[serde(default)]
    target_units: f64,
    flow_direction: Direction,
    #[serde(default)]
    flow_mode_override: Mode,
    ingredient_overrides: Option<Vec<Override>>,
    #[serde(default, rename = "FlowPriorityOffset")]
    _priority: IgnoredAny,
}

/// In the order of the game's enum.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Direction {
    FlowInbound,
    FlowOutbound,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Override {
    name: Option<String>,
    units_per_recipe_unit: Option<f64>,
    #[serde(default)]
    flow_mode: Mode,
}

pub(crate) fn read(text: &str, resources: Option<&Path>, inputs: &mut Inputs) -> Result<File> {
    let frame: Frame = json::parse(text, UnknownKeys::Reject)?;
    let catalog = match resources {
        Some(path) => inputs.read(path, |bytes, _| ResourceCatalog::read(&bytes))?,
        None => ResourceCatalog::from_stock(),
    };
    let mut vessel = frame.vessel.convert(&catalog)?;
    check_limit("requests in one vessel", frame.requests.len(), MAX_ROWS)?;
    let mut override_count = 0;
    for request in &frame.requests {
        let converted = request.convert(&catalog, &mut override_count);
        vessel.requests.push(converted.with_item("request", &request.unique_identifier)?);
    }
    Ok(File {
        tick: Some(frame.delta_time),
        resources: catalog.resources,
        vessels: vec![vessel],
        ..File::default()
    })
}

impl Vessel {
    fn check_part_index(&self, key: &str, number: u32) -> Result<usize> {
        let count = self.parts.len();
        if number as usize >= count {
            bail!("{key} is {number}, but there are {count} parts, counted from 0");
        }
        Ok(number as usize)
    }

    fn get_part_id(&self, index: usize) -> String {
        self.parts[index].guid.clone()
    }

    fn convert(&self, catalog: &ResourceCatalog) -> Result<scenario::Vessel> {
        check_limit("parts in one vessel", self.parts.len(), MAX_ROWS)?;
        check_limit("containers in one vessel", self.resources.len(), MAX_ROWS)?;
        self.parts.iter().try_for_each(|part| check_name(&part.guid))?;
        let mut vessel = scenario::Vessel { name: "vessel".into(), ..Default::default() };
        let mut joints = Vec::new();
        // The pairs of parts, the earlier first, between which some attachment allows crossfeed.
        let mut crossfeed_pairs = BTreeSet::new();
        for attachment in &self.attachments {
            let from = self.check_part_index("an attachment's From", attachment.from)?;
            let to = self.check_part_index("an attachment's To", attachment.to)?;
            joints.push((from, to));
            if attachment.allow_crossfeed && from != to {
                crossfeed_pairs.insert((from.min(to), from.max(to)));
            }
        }
        for (index, parent) in self.find_parents(&joints)?.into_iter().enumerate() {
            let parent_crossfeed = parent
                .map(|parent| crossfeed_pairs.remove(&(index.min(parent), index.max(parent))));
            let part = &self.parts[index];
            vessel.parts.push(scenario::Part {
                id: self.get_part_id(index),
                label: part.name.clone(),
                parent: parent.map(|parent| self.get_part_id(parent)),
                decoupler_stage: part.get_decoupler_stage().with_item("part", &part.guid)?,
                crossfeed: Some(part.fuel_crossfeed),
                parent_crossfeed,
                ..Default::default()
            });
            let other_end = part.other_end_anchor.and_then(|end| u32::try_from(end).ok());
            if let Some(end) = other_end.filter(|_| part.is_first_anchor) {
                let to = self.get_part_id(
                    self.check_part_index("OtherEndAnchor", end).with_item("part", &part.guid)?,
                );
                vessel.fuel_lines.push(FuelLine {
                    from: self.get_part_id(index),
                    to,
                    user_data: 0,
                });
            }
        }
        check_limit("links and fuel lines in one vessel", crossfeed_pairs.len(), MAX_ROWS)?;
        vessel.links = crossfeed_pairs
            .into_iter()
            .map(|(a, b)| Pair(self.get_part_id(a), self.get_part_id(b), 0))
            .collect();
        for store in &self.resources {
            let part = &mut vessel.parts[self.check_part_index("a resource's Node", store.node)?];
            let resource = catalog.get_name(store.resource_id).with_item("part", &part.id)?;
            let (capacity, stored) = (store.capacity_units, Some(store.get_stored_units()));
            part.containers.push(Container { resource, capacity, stored, ..Container::default() });
        }
        Ok(vessel)
    }

    /// Searches from the root along `To` → `From`. Only when that finds no more does it cross a joint
    /// the other way, so a surface joint keeps its direction wherever it can.
    fn find_parents(&self, joints: &[(usize, usize)]) -> Result<Vec<Option<usize>>> {
        let mut children = vec![Vec::new(); self.parts.len()];
        let mut others = children.clone();
        for &(from, to) in joints {
            children[to].push(from);
            others[from].push(to);
        }
        let mut parents = vec![None; self.parts.len()];
        let mut forward =
            VecDeque::from([(self.check_part_index("RootPart", self.root_part)?, None)]);
        let mut backward = VecDeque::new();
        while let Some((part, parent)) = forward.pop_front().or_else(|| backward.pop_front()) {
            if parents[part].is_none() {
                parents[part] = Some(parent);
                forward.extend(children[part].iter().map(|&child| (child, Some(part))));
                backward.extend(others[part].iter().map(|&other| (other, Some(part))));
            }
        }
        let make_unattached_error = |part: &Part| {
            Error::invalid(format_args!(
                "no attachments join part {} to the root",
                quote(&part.guid)
            ))
        };
        parents
            .iter()
            .zip(&self.parts)
            .map(|(parent, part)| parent.ok_or_else(|| make_unattached_error(part)))
            .collect()
    }
}

impl StoredResource {
    /// Clamps an amount that rounding has put just outside the container. The engine rejects the rest.
    fn get_stored_units(&self) -> f64 {
        /// Relative to the capacity: a few roundings in the game's single precision.
        const TOLERANCE: f64 = 1e-6;
        let clamped = self.stored_units.min(self.capacity_units).max(0.0);
        let error = (self.stored_units - clamped).abs();
        if error > 0.0 && error <= TOLERANCE * self.capacity_units {
            clamped
        } else {
            self.stored_units
        }
    }
}

impl Part {
    fn get_decoupler_stage(&self) -> Result<Option<u16>> {
        match self.activation_stage {
            stage if !self.is_decoupler || stage < 0 => Ok(None),
            stage => match stage.try_into() {
                Ok(stage) => Ok(Some(stage)),
                Err(_) => {
                    bail!("its ActivationStage is {stage}, and the highest is {}", u16::MAX)
                }
            },
        }
    }
}

impl Request {
    fn convert(
        &self,
        catalog: &ResourceCatalog,
        override_count: &mut usize,
    ) -> Result<scenario::Request> {
        let commands = self.commands.iter().flatten().map(|command| {
            let converted = command.convert(catalog)?;
            let listed = command.ingredient_overrides.as_ref().map_or(0, Vec::len);
            let count = listed.max(converted.ingredients.0.len());
            add_within_limit(
                "ingredient overrides in one vessel",
                override_count,
                count,
                MAX_ROWS,
            )?;
            Ok(converted)
        });
        Ok(scenario::Request {
            id: self.unique_identifier.clone(),
            part: self.request_target_guid.clone(),
            active: Some(self.active),
            priority: self.flow_priority_offset,
            commands: commands.collect::<Result<_>>()?,
            ..Default::default()
        })
    }
}

impl Command {
    /// The plugin clamps each rate, which is `FlowUnits` times any ingredient's share, to at least 0.
    fn convert(&self, catalog: &ResourceCatalog) -> Result<scenario::Command> {
        let resource = catalog.get_resource(self.flow_resource)?;
        let recipe = resource.recipe.as_ref().map_or(&[][..], |recipe| &recipe.0);
        let override_count = self.ingredient_overrides.as_ref().map_or(0, Vec::len);
        check_limit("ingredient overrides in one vessel", override_count, MAX_ROWS)?;
        let mut changes = self.match_overrides(recipe);
        let is_negative = |change: &IngredientChange| change.share.is_some_and(|share| share < 0.0);
        let mut rate = clamp_negative(self.flow_units);
        if self.flow_units < 0.0 && changes.iter().any(|(_, change)| is_negative(change)) {
            // Only the ingredients with a negative share then have a positive rate.
            rate = -self.flow_units;
            for (name, _) in recipe {
                if !changes.iter().any(|(changed, _)| changed == name) {
                    changes.push((name.clone(), IngredientChange::default()));
                }
            }
            for (_, change) in &mut changes {
                change.share = Some(change.share.map_or(0.0, |share| -share));
            }
        }
        changes.iter_mut().for_each(|(_, change)| change.share = change.share.map(clamp_negative));
        let get_rate = |direction| (self.flow_direction == direction).then_some(rate);
        Ok(scenario::Command {
            resource: resource.name.clone(),
            consume: get_rate(Direction::FlowOutbound),
            produce: get_rate(Direction::FlowInbound),
            // The plugin ignores it for a recipe.
            flow: self.flow_mode_override.to_flow().filter(|_| resource.recipe.is_none()),
            total: (self.target_units > 0.0).then_some(self.target_units),
            ingredients: Entries(changes),
            ..Default::default()
        })
    }

    /// The overrides that name an ingredient of `recipe`. Of several for one ingredient, the last wins.
    fn match_overrides(&self, recipe: &[(String, f64)]) -> Vec<(String, IngredientChange)> {
        let mut changes: Vec<(String, IngredientChange)> = Vec::new();
        for Override { name, units_per_recipe_unit, flow_mode } in
            self.ingredient_overrides.iter().flatten()
        {
            let Some((name, _)) = recipe.iter().find(|(known, _)| Some(known) == name.as_ref())
            else {
                continue;
            };
            changes.retain(|(changed, _)| changed != name);
            let change =
                IngredientChange { share: *units_per_recipe_unit, flow: flow_mode.to_flow() };
            changes.push((name.clone(), change));
        }
        changes
    }
}

fn clamp_negative(value: f64) -> f64 {
    if value < 0.0 { 0.0 } else { value }
}
