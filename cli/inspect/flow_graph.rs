//! A vessel's flow graph: its parts, the ways between them, and the components that they form.

use super::containers::{ContainerInfo, find_tiered, list_containers, read_routing_by_part};
use fxhash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use ullage_engine::{PartDef, PartId, RequestId, ResourceId, Result, Routing, VesselId, World};

/// Parts are given by index in the vessel.
pub struct FlowGraph {
    pub parts: Vec<PartId>,
    pub defs: Vec<PartDef>,
    pub routing: Vec<Routing>,
    pub part_indices: FxHashMap<PartId, usize>,
    pub joints: Vec<Joint>,
    pub containers: Vec<ContainerInfo>,
    /// Each with its part.
    pub requests: Vec<(RequestId, usize)>,
    /// By number. Resources run only from lower numbers to higher.
    pub components: Vec<Component>,
    /// The fuel lines between components, in order, as how many run from one to another.
    pub fuel_line_counts: BTreeMap<[usize; 2], usize>,
    /// The priorities of the unlocked containers, the first to drain first.
    pub tiers: Vec<i32>,
    /// The resources that have more than one of those.
    pub tiered: FxHashSet<ResourceId>,
}

/// A joint from a parent to its child, a link, or a fuel line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Joint {
    pub ends: [usize; 2],
    pub kind: JointKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum JointKind {
    BothWays,
    /// From the first end to the second.
    FuelLine,
    /// The joint itself allows no crossfeed.
    ClosedJoint,
    /// This part, at one of its ends, allows none.
    ClosedPart(usize),
}

/// Parts that all reach each other.
#[derive(Clone, Default)]
pub struct Component {
    /// Those with containers come first.
    pub parts: Vec<PartId>,
    /// The priority of each of its unlocked containers, highest first.
    pub priorities: Vec<i32>,
    /// Units in its unlocked containers.
    pub stored: BTreeMap<ResourceId, f64>,
    pub requests: Vec<RequestId>,
    pub has_fuel_lines: bool,
}

impl Component {
    /// False for a component with no containers, requests or fuel lines, such as a lone decoupler.
    pub fn affects_flow(&self) -> bool {
        !self.priorities.is_empty() || !self.requests.is_empty() || self.has_fuel_lines
    }
}

impl FlowGraph {
    pub fn from_world(world: &mut World, vessel: VesselId) -> Result<Self> {
        let parts = world.parts(vessel)?.to_vec();
        let part_indices: FxHashMap<_, _> = parts.iter().copied().zip(0..).collect();
        let defs = parts.iter().map(|&part| world.part(part)).collect::<Result<Vec<_>>>()?;
        let routing = read_routing_by_part(world, &[vessel])?;
        let routing: Vec<_> = parts.iter().map(|part| routing[part]).collect();

        let joint = |ends: [usize; 2], open: bool| {
            let kind = match ends.into_iter().find(|&end| defs[end].crossfeed == Some(false)) {
                _ if !open => JointKind::ClosedJoint,
                Some(part) => JointKind::ClosedPart(part),
                None => JointKind::BothWays,
            };
            Joint { ends, kind }
        };
        let mut joints = Vec::new();
        for (child, &part) in parts.iter().enumerate() {
            let parent = world.part_place(part)?.parent;
            joints.extend(
                parent.map(|parent| {
                    joint([part_indices[&parent], child], defs[child].parent_crossfeed)
                }),
            );
        }
        for link in world.links(vessel)?.to_vec() {
            let link = world.link(link)?;
            let ends = [part_indices[&link.from], part_indices[&link.to]];
            let line = Joint { ends, kind: JointKind::FuelLine };
            joints.push(if link.fuel_line { line } else { joint(ends, true) });
        }
        let mut requests = Vec::new();
        for request in world.requests(vessel)?.to_vec() {
            requests.push((request, part_indices[&world.request_part(request)?]));
        }

        let containers = list_containers(world, vessel)?;
        let unlocked = containers.iter().filter(|container| !container.def.locked);
        let tiered = find_tiered(unlocked.map(|container| {
            (container.def.resource, routing[part_indices[&container.part]].priority)
        }));
        let (components, fuel_line_counts, tiers) = Default::default();
        let mut flow_graph = Self {
            parts,
            defs,
            routing,
            part_indices,
            joints,
            containers,
            requests,
            components,
            fuel_line_counts,
            tiers,
            tiered,
        };
        flow_graph.build_components();
        Ok(flow_graph)
    }

    pub fn get_component_index(&self, part: usize) -> usize {
        self.routing[part].component as usize
    }

    /// When containers of a priority drain, counted from 1.
    pub fn get_drain_rank(&self, priority: i32) -> usize {
        self.tiers.partition_point(|&tier| tier > priority) + 1
    }

    fn build_components(&mut self) {
        let count = (0..self.parts.len()).map(|part| self.get_component_index(part) + 1).max();
        let mut components = vec![Component::default(); count.unwrap_or(0)];
        let mut holds = vec![false; self.parts.len()];
        for container in self.containers.iter().filter(|container| !container.def.locked) {
            let part = self.part_indices[&container.part];
            let component = &mut components[self.get_component_index(part)];
            holds[part] = true;
            component.priorities.push(self.routing[part].priority);
            *component.stored.entry(container.def.resource).or_default() +=
                container.get_displayed_units();
            self.tiers.push(self.routing[part].priority);
        }
        let (container_parts, others): (Vec<_>, Vec<_>) =
            (0..holds.len()).partition(|&part| holds[part]);
        for part in container_parts.into_iter().chain(others) {
            components[self.get_component_index(part)].parts.push(self.parts[part]);
        }
        for &(request, part) in &self.requests {
            components[self.get_component_index(part)].requests.push(request);
        }
        for line in self.joints.iter().filter(|joint| joint.kind == JointKind::FuelLine) {
            let ends = line.ends.map(|end| self.get_component_index(end));
            if ends[0] != ends[1] {
                ends.into_iter().for_each(|end| components[end].has_fuel_lines = true);
                *self.fuel_line_counts.entry(ends).or_default() += 1;
            }
        }
        for priorities in components
            .iter_mut()
            .map(|component| &mut component.priorities)
            .chain([&mut self.tiers])
        {
            priorities.sort_unstable_by(|a, b| b.cmp(a));
        }
        self.tiers.dedup();
        self.components = components;
    }

    /// "drains 2nd, at priority 30", for containers whose priorities span this range.
    pub fn format_drain_order(&self, highest: i32, lowest: i32) -> String {
        let [first, last] =
            [highest, lowest].map(|tier| crate::text::format_ordinal(self.get_drain_rank(tier)));
        if highest == lowest {
            format!("drains {first}, at priority {highest}")
        } else {
            format!("drains {first} to {last}, at priorities {highest} to {lowest}")
        }
    }
}
