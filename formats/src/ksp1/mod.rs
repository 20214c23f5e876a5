//! A KSP1 craft or save, turned into a scenario. `docs/ksp1.md` has the mapping.

mod colliders;
mod config_node;
mod facts;
mod game_data;
mod modules;
mod omissions;
mod part_config;
mod requests;
mod staging;
mod tree;
mod unique_names;
mod vessel;

use crate::LoadOptions;
use crate::disk::{Inputs, decode};
use crate::error::{Context, Error, Result, bail, check_limit, describe_unknown, quote};
use crate::limits::{MAX_KSP1_PARTS, MAX_VESSELS};
use crate::names::truncate_name;
use crate::scenario::File;
use config_node::{Document, Node, Unclosed};
use facts::Catalog;
use omissions::{format_names, make_unknown_parts_error};
use std::collections::BTreeSet;
use tree::Tree;
use unique_names::UniqueNames;
use vessel::Converter;

/// What a load has to report beside the scenario.
#[derive(Default)]
pub(crate) struct LoadReport {
    pub(crate) warnings: Vec<String>,
    /// Why the active vessel of a save was not loaded.
    pub(crate) active_vessel_error: Option<String>,
    /// The resources that something which is not modelled may consume.
    pub(crate) unmodelled_uses: BTreeSet<String>,
}

/// A craft without a name is named `default_name`.
pub(crate) fn read(
    bytes: &[u8],
    default_name: &str,
    options: &LoadOptions,
    inputs: &mut Inputs,
    report: &mut LoadReport,
) -> Result<File> {
    let text = decode(bytes).0;
    let document = Document::parse(&text, Unclosed::Reject)?;
    let root = document.get_root();
    let game = root.find_nodes("GAME").next();
    let flight_state = game.map(|game| game.get_node("FLIGHTSTATE"));
    let mut vessels = match flight_state {
        Some(flight_state) => list_vessels(flight_state, &mut report.warnings, options)?,
        None if root.find_nodes("PART").next().is_some() => {
            vec![(get_name(root, "ship", default_name).to_owned(), root)]
        }
        None => {
            let cause = "the file ends before any PART node of a craft or GAME node of a save";
            return Err(Error::invalid(cause).with_line(text.lines().count().max(1)));
        }
    };
    if let Some(name) = &options.vessel {
        let Some(index) = vessels.iter().position(|vessel| vessel.0 == *name) else {
            bail!("{}", describe_unknown("vessel", name, vessels.iter().map(|vessel| &*vessel.0)));
        };
        vessels = vec![vessels.swap_remove(index)];
    }
    let part_count = vessels.iter().map(|vessel| vessel.1.find_nodes("PART").count()).sum();
    check_limit("parts in one KSP1 file", part_count, MAX_KSP1_PARTS)?;

    let catalog = match &options.game_data {
        Some(directory) => {
            game_data::read(directory, inputs, &mut report.warnings).with_context(|| "game data")?
        }
        None => Catalog::default(),
    };
    let mut converter = Converter::new(catalog);
    let (mut file, mut skipped, mut unknown_parts) = (File::default(), Vec::new(), BTreeSet::new());
    for (index, (name, node)) in vessels.iter().enumerate() {
        let tree = if game.is_some() { Tree::from_save(*node) } else { Tree::from_craft(*node) };
        let tree = tree.with_item("vessel", name)?;
        let (facts, unknown) = converter.find_part_facts(&tree).with_item("vessel", name)?;
        if unknown.is_empty() || options.ignore_missing_parts {
            converter.omissions.unknown_parts.extend(unknown);
            file.vessels.push(converter.convert(name, &tree, &facts).with_item("vessel", name)?);
            continue;
        }
        if vessels.len() == 1 {
            return Err(make_unknown_parts_error(&format!("vessel {}", quote(name)), &unknown));
        } else if index == 0 {
            let error =
                make_unknown_parts_error(&format!("the active vessel {}", quote(name)), &unknown);
            report.active_vessel_error =
                Some(format!("{error}; --vessel NAME picks another vessel"));
        }
        skipped.push(name);
        unknown_parts.extend(unknown);
    }
    if !skipped.is_empty() {
        if file.vessels.is_empty() {
            return Err(make_unknown_parts_error("every vessel", &unknown_parts));
        }
        report.warnings.push(format!(
            "vessels with unknown parts are left out ({} of {}), unless --game-data reads their \
             configs or --ignore-missing-parts is given: {}",
            skipped.len(),
            vessels.len(),
            format_names(skipped)
        ));
    }
    converter.omissions.add_warnings(game.is_some(), &mut report.warnings);
    let resource_names = converter.resources.keys().cloned();
    report.unmodelled_uses =
        resource_names.filter(|name| converter.omissions.has_unmodelled_use(name)).collect();
    file.resources = converter.resources.into_values().collect();
    Ok(file)
}

fn get_name<'a>(node: Node<'a>, key: &str, default: &'a str) -> &'a str {
    truncate_name(node.get_text(key).filter(|name| !name.is_empty()).unwrap_or(default))
}

/// A save's vessels with unique names, the active one first and the others in file order.
fn list_vessels<'a>(
    flight_state: Node<'a>,
    warnings: &mut Vec<String>,
    options: &LoadOptions,
) -> Result<Vec<(String, Node<'a>)>> {
    let nodes: Vec<_> = flight_state.find_nodes("VESSEL").collect();
    check_limit("vessels in one file", nodes.len(), MAX_VESSELS)?;
    let stems: Vec<_> = nodes.iter().map(|&node| get_name(node, "name", "vessel")).collect();
    let names = UniqueNames::default().assign_all(&stems);
    let homonyms: Vec<_> = std::iter::zip(&names, &stems)
        .filter(|(name, stem)| options.vessel.as_deref() == Some(stem) && name != *stem)
        .map(|(name, _)| name)
        .collect();
    if !homonyms.is_empty() {
        let list = format_names(homonyms);
        warnings.push(format!("this is the first vessel of its name; the others are {list}"));
    }
    let mut vessels: Vec<_> = names.into_iter().zip(nodes).collect();
    // The game leaves the index out of range where no vessel is active.
    let active_index = flight_state.get_text("activeVessel").and_then(|text| text.parse().ok());
    if let Some(leading) = active_index.and_then(|index: usize| vessels.get_mut(..=index)) {
        leading.rotate_right(1);
    }
    Ok(vessels)
}
