//! What each stage of a vessel does, worked out once for all of them.

use super::VesselConfig;
use crate::model::{NO_STAGE, PartRow, convert_to_units};
use crate::storage::Row;
use crate::vessel::Vessel;

#[derive(Clone, Copy, Default)]
pub(super) struct StageEntry {
    /// Kilograms of the parts that are attached just before it fires.
    pub(super) dry_mass: f64,
    /// The same, with their locked containers and the fluid in their pipes.
    pub(super) fixed_mass: f64,
    /// It has a policy, or acts on a part that no earlier stage drops.
    pub(super) is_pending: bool,
    pub(super) drops_parts: bool,
    /// A link has an end on a part that it drops.
    drops_link: bool,
    /// By such a link, a part that stays reaches one that it drops; and the reverse.
    links_to_dropped: bool,
    links_from_dropped: bool,
    cuts_crossfeed: bool,
}

pub(super) struct StageTable<'a> {
    /// By stage + 1. The first is for what is left after the last stage.
    entries: &'a [StageEntry],
    /// The first stage after which the compiled routes or priorities may be wrong for what stays.
    pub(super) rerouting_stage: Option<u16>,
}

fn to_entry_index(stage: i32) -> usize {
    (stage - NO_STAGE) as usize
}

impl<'a> StageTable<'a> {
    pub(super) fn from_design(design: &VesselConfig<'a>) -> Self {
        let VesselConfig { vessel, context, feed } = design;
        let Vessel { parts, flow, containers, .. } = vessel;
        let drop_stages = feed.layout.drop_stages;
        let highest_stage = vessel.find_next_stage().map_or(NO_STAGE, i32::from);
        let entries: &mut [StageEntry] =
            context.scratch.alloc_slice_fill_default(to_entry_index(highest_stage) + 1);

        for ((&mass, &stage), &drop_stage) in parts.mass.iter().zip(&*parts.stage).zip(drop_stages)
        {
            let entry = &mut entries[to_entry_index(drop_stage)];
            entry.dry_mass += mass;
            entry.drops_parts = true;
            if stage != NO_STAGE && stage >= drop_stage {
                entries[to_entry_index(stage)].is_pending = true;
            }
        }
        for (row, &stage) in flow.get_ignition_stages().iter().enumerate() {
            if stage != NO_STAGE {
                let part = context.find_row(flow.get_request_part(Row::new(row)));
                entries[to_entry_index(stage)].is_pending |= stage >= drop_stages[part];
            }
        }
        for policy in vessel.propulsion.stages.iter_policies() {
            entries[to_entry_index(policy.stage.into())].is_pending = true;
        }
        let rows = &containers.rows;
        for (row, _) in rows.locked.iter().enumerate().filter(|(_, locked)| **locked != 0) {
            let units = containers.get_amount(Row::new(row)).stored;
            entries[to_entry_index(drop_stages[context.find_row(rows.part[row])])].fixed_mass +=
                units * context.resources.get_density(rows.resource[row]);
        }
        vessel.pipes.for_each_fluid(|part, resource, thousandths| {
            entries[to_entry_index(drop_stages[context.find_row(part)])].fixed_mass +=
                convert_to_units(thousandths) * context.resources.get_density(resource);
        });
        let (mut dry_mass, mut held_mass) = (0.0, 0.0);
        for entry in entries.iter_mut() {
            (dry_mass, held_mass) = (dry_mass + entry.dry_mass, held_mass + entry.fixed_mass);
            (entry.dry_mass, entry.fixed_mass) = (dry_mass, dry_mass + held_mass);
        }

        // Priorities are relative to the root, and take in a stage that the root has itself.
        let root = context.find_row(vessel.root);
        let root_stage = drop_stages[root].max(parts.stage[root]);
        let rerouting_stage = find_path_cutting_stage(design, entries).max(root_stage);
        Self { entries, rerouting_stage: rerouting_stage.try_into().ok() }
    }

    /// `None` stands for the time after the last stage.
    pub(super) fn get_entry(&self, stage: Option<u16>) -> &StageEntry {
        &self.entries[stage.map_or(0, |stage| usize::from(stage) + 1)]
    }

    /// The highest pending stage below `fired_stage`, or of all if that is `None`.
    pub(super) fn find_next_stage(&self, fired_stage: Option<u16>) -> Option<u16> {
        let end = fired_stage.map_or(self.entries.len(), |stage| usize::from(stage) + 1);
        self.entries[1..end].iter().rposition(|entry| entry.is_pending).map(|stage| stage as u16)
    }
}

/// The highest stage that may drop a part through which one part that stays reaches another, or
/// `NO_STAGE`. Such a path both enters and leaves what is dropped, and the tree alone has none.
fn find_path_cutting_stage(design: &VesselConfig, entries: &mut [StageEntry]) -> i32 {
    let VesselConfig { vessel: Vessel { parts, flow, .. }, context, feed } = design;
    if flow.get_link_ids().is_empty() {
        return NO_STAGE;
    }
    let allows_crossfeed = |part: PartRow| part.some().is_some() && parts.crossfeed[part] != 0;
    for (from, to, is_fuel_line) in flow.iter_link_ends() {
        let ends = [from, to].map(|part| context.find_row(part));
        if is_fuel_line || ends.into_iter().all(allows_crossfeed) {
            let [from_stage, to_stage] = ends.map(|part| feed.layout.drop_stages[part]);
            let entry = &mut entries[to_entry_index(from_stage.max(to_stage))];
            let is_two_way = !is_fuel_line && from_stage != to_stage;
            entry.drops_link = true;
            entry.links_to_dropped |= from_stage > to_stage || is_two_way;
            entry.links_from_dropped |= to_stage > from_stage || is_two_way;
        }
    }
    for (_, below, stage) in parts.iter_decouplers(context.directory, context.vessel_index) {
        entries[to_entry_index(stage)].cuts_crossfeed |= allows_crossfeed(below)
            && parts.joint_crossfeed[below] != 0
            && allows_crossfeed(context.find_row(parts.parent[below]));
    }
    let cuts_path = |entry: &StageEntry| {
        entry.links_to_dropped && entry.links_from_dropped
            || entry.drops_link && entry.cuts_crossfeed
    };
    entries[1..].iter().rposition(cuts_path).map_or(NO_STAGE, |stage| stage as i32)
}
