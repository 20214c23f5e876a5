//! A vessel's parts and joints, in one form for craft and saves.

use super::config_node::{Entry, Node};
use super::modules::Modules;
use crate::error::{Result, check_limit, quote};
use crate::limits::MAX_KSP1_STAGES;
use std::collections::HashMap;
use ullage_engine::MAX_ROWS;

pub(super) struct Part<'a> {
    pub(super) node: Node<'a>,
    pub(super) modules: Modules<'a>,
    /// The key of its facts.
    pub(super) name: &'a str,
    /// `NAME_NUMBER`.
    pub(super) id: String,
    /// What a fuel line's `tgt` refers to: the craft id and, in a save, the mission id.
    pub(super) target_key: [&'a str; 2],
    pub(super) parent: Option<usize>,
    /// The name of each occupied stack node, and the index of the part on it.
    pub(super) stack_nodes: Vec<(&'a str, usize)>,
    /// The index of the part that it is surface-attached to, or the entry if no such part exists.
    /// The editor leaves stale entries on parts that were moved to a stack node.
    pub(super) surface_node: Result<Option<usize>, &'a Entry<'a>>,
    /// Its `istg`.
    pub(super) stage: Option<u16>,
}

pub(super) struct Tree<'a> {
    pub(super) parts: Vec<Part<'a>>,
    /// Stages below this number have yet to fire.
    pub(super) pending_stage_count: u16,
    /// From 0 to 1 for a vessel in flight, and `None` for a craft.
    pub(super) main_throttle: Option<f64>,
}

impl<'a> Part<'a> {
    fn new(node: Node<'a>, name: &'a str, id: String, target_key: [&'a str; 2]) -> Result<Self> {
        Ok(Self {
            node,
            modules: Modules::from_part(node),
            name,
            id,
            target_key,
            parent: None,
            stack_nodes: Vec::new(),
            surface_node: Ok(None),
            stage: node.get_value("istg").map_or(Ok(None), parse_stage)?,
        })
    }

    /// Reads `attN` and `srfN`. `resolve` gives the index that a reference stands for, if any, or
    /// `Err` if there is no such part.
    fn read_attachments(
        &mut self,
        resolve: impl Fn(&str) -> Result<Option<usize>, ()>,
    ) -> Result<()> {
        let split = |entry: &'a Entry<'a>| {
            let mut fields = entry.text.split(',').map(str::trim);
            let (name, reference) = (fields.next().unwrap_or_default(), fields.next());
            (name, reference.ok_or(()).and_then(&resolve).map_err(|()| entry))
        };
        for (name, index) in self.node.find_values("attN").map(split) {
            self.stack_nodes.extend(index.map_err(make_dangling_error)?.map(|index| (name, index)));
        }
        self.surface_node = self.node.get_value("srfN").map_or(Ok(None), |entry| split(entry).1);
        Ok(())
    }

    /// The index of the part on a stack node, or on the surface node if `name` is `srf`.
    pub(super) fn find_attached(&self, name: &str) -> Result<Option<usize>> {
        if name == "srf" {
            return self.surface_node.map_err(make_dangling_error);
        }
        Ok(self.stack_nodes.iter().find(|node| node.0 == name).map(|node| node.1))
    }
}

fn make_dangling_error(entry: &Entry) -> crate::Error {
    let (key, text) = (entry.key, quote(entry.text));
    entry.make_error(format_args!("{key} {text} refers to a part that the vessel does not have"))
}

/// A negative stage is none.
fn parse_stage(entry: &Entry) -> Result<Option<u16>> {
    let Ok(stage) = usize::try_from(entry.parse_integer()?) else { return Ok(None) };
    check_limit("stages in one vessel", stage + 1, MAX_KSP1_STAGES)
        .map_err(|error| error.with_line(entry.line as usize))?;
    Ok(Some(stage as u16))
}

fn read_parts<'a>(
    vessel: Node<'a>,
    read: impl Fn(Node<'a>) -> Result<Part<'a>>,
) -> Result<Vec<Part<'a>>> {
    check_limit("parts in one vessel", vessel.find_nodes("PART").count(), MAX_ROWS)?;
    vessel.find_nodes("PART").map(read).collect()
}

impl<'a> Tree<'a> {
    pub(super) fn from_craft(craft: Node<'a>) -> Result<Self> {
        let mut parts = read_parts(craft, |node| {
            let entry = node.require_value("part")?;
            let (name, craft_id) =
                entry.text.rsplit_once('_').ok_or_else(|| entry.make_value_error("NAME_ID"))?;
            Part::new(node, name, entry.text.to_owned(), [craft_id, ""])
        })?;
        let mut indices = HashMap::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            let entry = part.node.require_value("part")?;
            if let Some(first) = indices.insert(entry.text, index) {
                let (id, line) = (quote(entry.text), parts[first].node.get_header().line);
                return Err(entry.make_error(format_args!("part {id} repeats that of line {line}")));
            }
        }
        let resolve = |reference: &str| {
            // Vectors may follow `NAME_ID`, after another underscore.
            let id =
                reference.match_indices('_').nth(1).map_or(reference, |end| &reference[..end.0]);
            if id.starts_with("Null_") {
                Ok(None)
            } else {
                indices.get(id).copied().map(Some).ok_or(())
            }
        };
        let mut links: Vec<Option<&Entry>> = vec![None; parts.len()];
        for index in 0..parts.len() {
            for link in parts[index].node.find_values("link") {
                let &child = indices.get(link.text).ok_or_else(|| make_dangling_error(link))?;
                if let Some(Entry { line, .. }) = links[child].replace(link) {
                    return Err(link.make_error(format_args!(
                        "part {} has a second link to it, after that of line {line}: links must \
                         form a tree, without a cycle",
                        quote(link.text)
                    )));
                }
                parts[child].parent = Some(index);
            }
            parts[index].read_attachments(resolve)?;
        }
        check_acyclic(&parts, &links)?;
        let mut roots = parts.iter().filter(|part| part.parent.is_none());
        if let (Some(first), Some(second)) = (roots.next(), roots.next()) {
            return Err(second.node.get_header().make_error(format_args!(
                "no link leads to part {} or to part {}, and a craft has only one root",
                quote(&first.id),
                quote(&second.id)
            )));
        }
        let highest_stage = parts.iter().filter_map(|part| part.stage).max();
        let pending_stage_count = highest_stage.map_or(0, |stage| stage + 1);
        Ok(Self { parts, pending_stage_count, main_throttle: None })
    }

    pub(super) fn from_save(vessel: Node<'a>) -> Result<Self> {
        let mut parts = read_parts(vessel, |node| {
            let name = node.require_value("name")?.text;
            let id = format!("{name}_{}", node.get_text("uid").unwrap_or("0"));
            Part::new(node, name, id, ["cid", "mid"].map(|key| node.get_text(key).unwrap_or("")))
        })?;
        let part_count = parts.len();
        let resolve = |reference: &str| match reference.parse() {
            Ok(index) if index < part_count => Ok(Some(index)),
            _ if reference == "-1" => Ok(None),
            _ => Err(()),
        };
        let read_index = |entry: &Entry| {
            resolve(entry.text).ok().flatten().ok_or_else(|| make_dangling_error(entry))
        };
        let root = read_index(vessel.require_value("root")?)?;
        let mut links = vec![None; part_count];
        for (index, part) in parts.iter_mut().enumerate() {
            if index != root {
                let entry = part.node.require_value("parent")?;
                (part.parent, links[index]) = (Some(read_index(entry)?), Some(entry));
            }
            part.read_attachments(resolve)?;
        }
        check_acyclic(&parts, &links)?;
        let throttle = vessel.get_node("CTRLSTATE").get_number("mainThrottle", 0.0)?;
        Ok(Self {
            parts,
            pending_stage_count: parse_stage(vessel.require_value("stg")?)?.unwrap_or(0),
            main_throttle: Some(throttle.clamp(0.0, 1.0)),
        })
    }

    /// The stage at which a part acts, if that has yet to fire.
    pub(super) fn get_pending_stage(&self, part: &Part) -> Option<u16> {
        part.stage.filter(|&stage| stage < self.pending_stage_count)
    }

    /// The index of the child end of the joint between two parts, if they have one.
    pub(super) fn find_child_end(&self, first: usize, second: usize) -> Option<usize> {
        [(first, second), (second, first)]
            .into_iter()
            .find_map(|(child, parent)| (self.parts[child].parent == Some(parent)).then_some(child))
    }
}

/// `links` has the entry that gave each part its parent.
fn check_acyclic(parts: &[Part], links: &[Option<&Entry>]) -> Result<()> {
    let mut visited_by = vec![None; parts.len()];
    for traversal in 0..parts.len() {
        let mut next = Some(traversal);
        while let Some(index) = next.filter(|&index| visited_by[index].is_none()) {
            visited_by[index] = Some(traversal);
            next = parts[index].parent;
        }
        if let Some(index) = next.filter(|&index| visited_by[index] == Some(traversal))
            && let Some(link) = links[index]
        {
            let (id, key) = (quote(&parts[index].id), link.key);
            return Err(link.make_error(format_args!(
                "part {id} is its own ancestor: this {key} is in a cycle"
            )));
        }
    }
    Ok(())
}
