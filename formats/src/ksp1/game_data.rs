//! Reading a `GameData` directory.

use super::config_node::{Document, Node, Unclosed};
use super::facts::{Catalog, Definition, PartFacts, find_stock_part};
use super::part_config::{read_bounds, read_part, read_resource};
use crate::disk::{Inputs, decode};
use crate::error::{Error, Result, add_within_limit, make_limit_error};
use crate::limits::{MAX_GAME_DATA_BYTES, MAX_GAME_DATA_FILES};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Every config with ModuleManager's patches applied.
const CACHE_FILE: &str = "ModuleManager.ConfigCache";
/// The drag cubes that the game has computed. It is beside `GameData`.
const DRAG_CUBE_FILE: &str = "PartDatabase.cfg";

#[derive(Default)]
struct Reader {
    catalog: Catalog,
    /// From [`DRAG_CUBE_FILE`], by part name.
    bounds: HashMap<String, [[f64; 3]; 2]>,
    patch_count: usize,
    byte_count: usize,
}

/// `directory` is `GameData`, one of its subdirectories, or the game's own directory.
pub(super) fn read(
    directory: &Path,
    inputs: &mut Inputs,
    warnings: &mut Vec<String>,
) -> Result<Catalog> {
    let nested = directory.join("GameData");
    let directory = if nested.is_dir() { &nested } else { directory };
    std::fs::read_dir(directory).map_err(|error| Error::from(error).with_file(directory))?;
    let mut reader = Reader::default();
    let (drag_cubes, cache) =
        (directory.join("..").join(DRAG_CUBE_FILE), directory.join(CACHE_FILE));
    if drag_cubes.is_file() {
        reader.read_file(&drag_cubes, Unclosed::Close, inputs, Reader::add_drag_cubes)?;
    }
    if cache.is_file() {
        reader.read_file(&cache, Unclosed::Reject, inputs, |reader, root| {
            root.find_nodes("UrlConfig").for_each(|config| reader.add_configs(config, &cache));
        })?;
    } else {
        for path in list_configs(directory, warnings)? {
            reader.read_file(&path, Unclosed::Close, inputs, |reader, root| {
                reader.add_configs(root, &path);
            })?;
        }
    }
    if reader.patch_count > 0 {
        warnings.push(format!(
            "ModuleManager patches of parts are not applied ({}), since {} has no {CACHE_FILE}; \
             the game writes it when it starts",
            reader.patch_count,
            directory.display()
        ));
    } else if reader.catalog.parts.is_empty() && reader.catalog.resources.is_empty() {
        let cause = "no .cfg file in this directory defines a PART or a RESOURCE_DEFINITION";
        return Err(Error::invalid(cause).with_file(directory));
    }
    Ok(reader.catalog)
}

/// In order of their names. Mods are often installed as symbolic links, so those are followed.
fn list_configs(directory: &Path, warnings: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let entries = WalkDir::new(directory).follow_links(true).sort_by_file_name();
    for (index, entry) in entries.into_iter().enumerate() {
        if index > MAX_GAME_DATA_FILES {
            let error = make_limit_error("files and directories", None, MAX_GAME_DATA_FILES);
            return Err(error.with_file(directory));
        }
        match entry {
            Ok(entry) => {
                let extension = entry.path().extension().unwrap_or_default();
                if entry.file_type().is_file() && extension.eq_ignore_ascii_case("cfg") {
                    paths.push(entry.into_path());
                }
            }
            Err(error) => warnings.push(format!("skipped in the game data: {error}")),
        }
    }
    Ok(paths)
}

impl Reader {
    fn read_file(
        &mut self,
        path: &Path,
        unclosed: Unclosed,
        inputs: &mut Inputs,
        add: impl FnOnce(&mut Self, Node),
    ) -> Result<()> {
        inputs.read(path, |bytes, _| {
            let (sum, length) = (&mut self.byte_count, bytes.len());
            add_within_limit("bytes of configs in all", sum, length, MAX_GAME_DATA_BYTES)?;
            add(self, Document::parse(&decode(&bytes).0, unclosed)?.get_root());
            Ok(())
        })
    }

    fn add_drag_cubes(&mut self, root: Node) {
        self.bounds.extend(root.find_nodes("PART").filter_map(|part| {
            let name = part.get_text("url")?.rsplit('/').next()?;
            Some((normalize_part_name(name), read_bounds(part)?))
        }));
    }

    /// The first definition of a name is kept.
    fn add_configs(&mut self, parent: Node, path: &Path) {
        for node in parent.iter_nodes() {
            match (node.get_header().key, node.get_text("name")) {
                ("PART", Some(name)) => {
                    let name = normalize_part_name(name);
                    let facts = read_part(node).map(|facts| self.add_geometry(&name, facts).into());
                    self.catalog.parts.entry(name).or_insert(to_definition(facts, path));
                }
                ("RESOURCE_DEFINITION", Some(name)) => {
                    let facts = to_definition(read_resource(node), path);
                    self.catalog.resources.entry(name.to_owned()).or_insert(facts);
                }
                (key, _) => {
                    let is_patch = key.trim_start_matches(['@', '+', '$', '-', '!', '%']);
                    let is_patch = is_patch.starts_with("PART[") || is_patch.starts_with("PART:");
                    self.patch_count += usize::from(is_patch);
                }
            }
        }
    }

    /// Adds what comes from a part's model, which no config holds.
    fn add_geometry(&self, name: &str, mut facts: PartFacts) -> PartFacts {
        let stock = find_stock_part(name).unwrap_or_default();
        facts.bounds = self.bounds.get(name).copied().or(facts.bounds).or(stock.bounds);
        for (engine, stock_engine) in facts.engines.iter_mut().zip(stock.engines) {
            engine.thrust_direction = stock_engine.thrust_direction;
        }
        facts
    }
}

/// The name as vessels have it.
fn normalize_part_name(name: &str) -> String {
    name.replace('_', ".")
}

fn to_definition<T>(facts: Result<T>, path: &Path) -> Definition<T> {
    facts.map_err(|error| error.with_file(path).to_string().into())
}
