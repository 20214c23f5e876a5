//! Display names of entities.

use super::numbers::format_count;
use super::strings::{escape_controls, format_list, truncate_middle};
use ullage_engine::{Cause, DirectionKey, Limit, PartId, RequestId, ResourceId, Side, VesselId};
use ullage_formats::Scenario;

/// Characters of a name that are shown.
const MAX_NAME_LENGTH: usize = 48;
/// Characters of an id that tell apart the parts of one label.
const SHORT_ID_LENGTH: usize = 8;

fn format_name(name: &str) -> String {
    escape_controls(&truncate_middle(name, MAX_NAME_LENGTH)).into_owned()
}

/// An entity with a display name, which is one line of bounded length.
pub trait Labelled: Copy {
    fn format_label(self, scenario: &Scenario) -> String;

    /// The label that it shares with similar entities, if the file gives one.
    fn get_category(self, _scenario: &Scenario) -> Option<String> {
        None
    }
}

macro_rules! labelled_by_name {
    ($($type:ty),*) => {$(
        impl Labelled for $type {
            fn format_label(self, scenario: &Scenario) -> String {
                format_name(scenario.names.of(self))
            }
        }
    )*};
}

labelled_by_name!(VesselId, ResourceId, DirectionKey);

/// An id as it follows a label: a GUID is cut to its first group of digits.
fn format_short_id(part: PartId, scenario: &Scenario) -> String {
    let id = scenario.names.of(part);
    let is_guid = id.len() >= 32 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    format_name(if is_guid { &id[..SHORT_ID_LENGTH] } else { id })
}

/// Whether `id` is `LABEL_NUMBER`, which needs no label before it.
fn is_ksp1_id(id: &str, label: &str) -> bool {
    id.rsplit_once('_').is_some_and(|(name, _)| name == label)
}

impl Labelled for PartId {
    fn format_label(self, scenario: &Scenario) -> String {
        let id = scenario.names.of(self);
        match self.get_category(scenario).filter(|label| !is_ksp1_id(id, label)) {
            Some(label) => format!("{label} ({})", format_short_id(self, scenario)),
            None => format_name(scenario.names.of(self)),
        }
    }

    fn get_category(self, scenario: &Scenario) -> Option<String> {
        scenario.names.label(self).map(format_name)
    }
}

impl Labelled for RequestId {
    fn format_label(self, scenario: &Scenario) -> String {
        match (self.get_category(scenario), scenario.world.request_part(self)) {
            (Some(category), Ok(part)) => {
                format!("{category} ({})", format_short_id(part, scenario))
            }
            _ => format_name(scenario.names.of(self)),
        }
    }

    /// KSP2 names a request by its module and its part's GUID, among much else.
    fn get_category(self, scenario: &Scenario) -> Option<String> {
        let (id, part) = (scenario.names.of(self), scenario.world.request_part(self).ok()?);
        let label = part.get_category(scenario).filter(|_| id.len() > MAX_NAME_LENGTH)?;
        let module = id.strip_prefix("module")?.split('_').next()?;
        Some(format!("{} of {label}", format_name(module.trim_end_matches("request"))))
    }
}

/// Formats `items` as "a, b and 5 more", or as "7 × tank" if all share a category.
pub fn format_labels<T: Labelled>(items: &[T], max_count: usize, scenario: &Scenario) -> String {
    if let [first, _, ..] = items
        && let category @ Some(name) = &first.get_category(scenario)
        && items.iter().all(|item| item.get_category(scenario) == *category)
    {
        return format!("{} × {name}", format_count(items.len()));
    }
    format_list(items.iter().map(|item| item.format_label(scenario)), max_count)
}

/// The form of a verb that agrees with `items`.
pub fn select_plural<'a, T>(items: &[T], one: &'a str, many: &'a str) -> &'a str {
    if items.len() == 1 { one } else { many }
}

/// Why a request is held back.
pub fn format_cause(limit: Limit, scenario: &Scenario) -> String {
    let resource = limit.resource.format_label(scenario);
    match limit.cause {
        Cause::NoneLeft => format!("out of {resource}"),
        Cause::NoRoom => format!("no room for {resource}"),
        Cause::NoneReachable => format!("reaches no container of {resource}"),
        Cause::Total => format!("moved its total of {resource}"),
    }
}

pub fn format_cell([x, y, z]: [i32; 3]) -> String {
    format!("[{x}, {y}, {z}]")
}

pub fn get_side_name(side: Side) -> &'static str {
    ["down", "up", "north", "south", "west", "east"][side as usize]
}
