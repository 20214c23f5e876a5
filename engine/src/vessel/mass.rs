//! Mass and centre of mass.

use super::Vessel;
use crate::error::{Result, check_length};
use crate::ids::{PartId, ResourceId};
use crate::model::{PartRow, Resources, convert_to_units};
use crate::storage::{Directory, Row, Table};
use glam::DVec3;

/// What a vessel weighs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Mass {
    /// Kilograms, with all that it holds.
    pub total: f64,
    /// Kilograms of the parts alone.
    pub dry: f64,
    /// Metres in the vessel's frame, with each part's mass and contents at its position. The origin
    /// if it weighs nothing.
    pub centre: [f64; 3],
}

impl Vessel {
    /// Visits the units in each container and pipe of a vessel with no dead rows.
    fn for_each_content(&self, mut visit: impl FnMut(PartId, ResourceId, f64)) {
        let rows = &self.containers.rows;
        for row in (0..rows.len()).map(Row::new) {
            visit(rows.part[row], rows.resource[row], self.containers.get_amount(row).stored);
        }
        self.pipes.for_each_fluid(|part, resource, thousandths| {
            visit(part, resource, convert_to_units(thousandths));
        });
    }

    /// The units of each resource that the selected parts hold, in order of resource. Allocates.
    pub(crate) fn collect_contents(
        &self,
        is_selected: impl Fn(PartId) -> bool,
    ) -> Vec<(ResourceId, f64)> {
        let mut totals = std::collections::BTreeMap::new();
        self.for_each_content(|part, resource, units| {
            if is_selected(part) && units > 0.0 {
                *totals.entry(resource).or_insert(0.0) += units;
            }
        });
        totals.into_iter().collect()
    }

    /// Visits the kilograms in each container and pipe.
    fn for_each_content_mass(
        &self,
        directory: &Directory,
        resources: &Resources,
        mut visit: impl FnMut(PartRow, f64),
    ) {
        self.for_each_content(|part, resource, units| {
            if let Ok((_, row)) = directory.find(part) {
                visit(row, units * resources.get_density(resource));
            }
        });
    }

    pub(crate) fn compute_mass(&self, directory: &Directory, resources: &Resources) -> Mass {
        let poses = &*self.parts.pose;
        let (mut dry, mut moment) = (0.0, DVec3::ZERO);
        for (&mass, pose) in self.parts.mass.iter().zip(poses) {
            dry += mass;
            moment += mass * DVec3::from(pose.position);
        }
        let mut total = dry;
        self.for_each_content_mass(directory, resources, |part, mass| {
            total += mass;
            moment += mass * DVec3::from(poses[part].position);
        });
        let centre = if total > 0.0 { moment / total } else { DVec3::ZERO };
        Mass { total, dry, centre: centre.into() }
    }

    pub(crate) fn read_masses(
        &self,
        directory: &Directory,
        resources: &Resources,
        masses: &mut [f64],
    ) -> Result<()> {
        check_length(self.parts.len(), masses.len())?;
        masses.copy_from_slice(&self.parts.mass);
        self.for_each_content_mass(directory, resources, |part, mass| masses[part] += mass);
        Ok(())
    }

    pub(crate) fn compute_part_mass(
        &self,
        row: PartRow,
        directory: &Directory,
        resources: &Resources,
    ) -> f64 {
        let (part, mut mass) = (self.parts.id[row], self.parts.mass[row]);
        for (resource, units) in
            self.containers.iter_contents(self.parts.containers[row], directory)
        {
            mass += units * resources.get_density(resource);
        }
        self.pipes.for_each_fluid(|owner, resource, thousandths| {
            if owner == part {
                mass += convert_to_units(thousandths) * resources.get_density(resource);
            }
        });
        mass
    }
}
