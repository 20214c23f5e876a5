//! What a load could not model, and the messages that say so.

use super::facts::CHARGE;
use super::modules::ModuleKind;
use super::tree::Part;
use crate::error::{Error, quote};
use std::collections::BTreeSet;

/// Names that one message lists.
const MAX_LISTED_NAMES: usize = 100;

/// Sets of part names, unless a field says otherwise.
#[derive(Default)]
pub(super) struct Omissions<'a> {
    pub(super) unknown_parts: BTreeSet<&'a str>,
    pub(super) unknown_resources: BTreeSet<String>,
    pub(super) air_breathing_engines: BTreeSet<&'a str>,
    pub(super) unsupported_engines: BTreeSet<&'a str>,
    /// The line of each fuel line's `tgt` that refers to no part.
    pub(super) dangling_fuel_lines: Vec<u32>,
    /// Resources that modules without a request consume.
    unmodelled_uses: BTreeSet<&'static str>,
}

/// Formats `"a", "b" and 5 more`.
pub(super) fn format_names<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    format_list(names.into_iter().map(|name| quote(name.as_ref())))
}

fn format_list(mut items: impl Iterator<Item = String>) -> String {
    let listed = items.by_ref().take(MAX_LISTED_NAMES).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => listed,
        count => format!("{listed} and {count} more"),
    }
}

pub(super) fn make_unknown_parts_error(subject: &str, names: &BTreeSet<&str>) -> Error {
    Error::from_quoted(format!(
        "{subject} has parts that are not known: {}; --game-data DIRECTORY reads their configs \
         from the game's GameData, and --ignore-missing-parts continues without them",
        format_names(names)
    ))
}

impl Omissions<'_> {
    pub(super) fn add_unmodelled_uses(&mut self, part: &Part) {
        if part.modules.contains(ModuleKind::Rcs) {
            let is_bipropellant = part.name == "vernierEngine";
            let propellants: &[_] =
                if is_bipropellant { &["LiquidFuel", "Oxidizer"] } else { &["MonoPropellant"] };
            self.unmodelled_uses.extend(propellants);
        }
        self.unmodelled_uses
            .extend(part.modules.contains(ModuleKind::Ablator).then_some("Ablator"));
    }

    /// Whether something that the load left out may consume `resource`.
    pub(super) fn has_unmodelled_use(&self, resource: &str) -> bool {
        [CHARGE, "IntakeAir", "EVA Propellant"].contains(&resource)
            || self.unmodelled_uses.contains(resource)
            || self.unknown_resources.contains(resource)
            || (resource == "LiquidFuel" && !self.air_breathing_engines.is_empty())
            || !(self.unknown_parts.is_empty() && self.unsupported_engines.is_empty())
    }

    pub(super) fn add_warnings(&self, is_save: bool, warnings: &mut Vec<String>) {
        let unknown_parts = if is_save {
            "the engines, decouplers, power and shape of these unknown parts are left out"
        } else {
            "the dry mass, engines, decouplers, power and shape of these unknown parts are left out"
        };
        let lists = [
            (unknown_parts, format_names(&self.unknown_parts)),
            (
                "these resources have no mass, since only --game-data has their density",
                format_names(&self.unknown_resources),
            ),
            ("air-breathing engines are left out", format_names(&self.air_breathing_engines)),
            (
                "engines with a mod's own module, or with no propellant of known mass, are left out",
                format_names(&self.unsupported_engines),
            ),
            (
                "fuel lines carry nothing where their tgt refers to no part, at line",
                format_list(self.dangling_fuel_lines.iter().map(u32::to_string)),
            ),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        warnings.extend(lists.map(|(summary, list)| format!("{summary}: {list}")));
    }
}
