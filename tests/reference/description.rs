//! A world's parts, containers, links and requests as flat lists, with the rules of staging and
//! docking. A vessel is not stored: it is the tree under one root.

use std::collections::HashMap;
use ullage_engine::{
    Command, ContainerDef, ContainerId, IngredientOverride, LinkDef, LinkId, PartId, RequestDef,
    RequestId, RequestStatus, Resource, World,
};

/// A part.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// `None` for a root.
    pub parent: Option<PartId>,
    /// A decoupler's stage, and the other end of the joint that it cuts if it has one.
    pub decoupler: Option<(u16, Option<PartId>)>,
    /// Whether the part allows crossfeed.
    pub crossfeed: bool,
    /// Whether the joint to its parent does. True for a root.
    pub parent_crossfeed: bool,
    /// The offset to its containers' priority.
    pub priority: i32,
}

/// A request.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// The engine's handle.
    pub id: RequestId,
    /// Its part.
    pub part: PartId,
    /// Its settings.
    pub def: RequestDef,
    /// Each command, with `total` as what is left of it, and its overrides.
    pub commands: Vec<(Command<'static>, Vec<IngredientOverride>)>,
    /// Its status. The model leaves `limit` alone.
    pub status: RequestStatus,
}

/// Everything that flow depends on.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// Seconds.
    pub tick: f64,
    /// By resource id.
    pub resources: Vec<Resource>,
    /// By the engine's handles.
    pub parts: HashMap<PartId, Part>,
    /// Each with its part.
    pub containers: Vec<(ContainerId, PartId, ContainerDef)>,
    /// Links and fuel lines.
    pub links: Vec<(LinkId, LinkDef)>,
    /// In order of creation.
    pub requests: Vec<Request>,
}

impl Part {
    /// Reads one part of a world.
    pub fn from_world(world: &World, id: PartId) -> Self {
        let (def, location) = (world.part(id).unwrap(), world.part_place(id).unwrap());
        let cuts = location.cuts.or(location.parent).filter(|&other| other != id);
        Self {
            parent: location.parent,
            decoupler: def.decoupler_stage.map(|stage| (stage, cuts)),
            crossfeed: def.crossfeed.unwrap(),
            parent_crossfeed: def.parent_crossfeed || location.parent.is_none(),
            priority: def.priority,
        }
    }
}

impl Request {
    /// Reads one request of a world.
    pub fn from_world(world: &World, id: RequestId) -> Self {
        let command = |(index, command)| {
            let total = world.total_left(id, index).unwrap();
            (Command { total, ..command }, world.ingredient_overrides(id, index).unwrap().collect())
        };
        Self {
            id,
            part: world.request_part(id).unwrap(),
            def: world.request(id).unwrap(),
            commands: world.commands(id).unwrap().enumerate().map(command).collect(),
            status: world.status(id).unwrap(),
        }
    }
}

impl Description {
    /// Reads a whole world.
    pub fn from_world(world: &mut World) -> Self {
        let (tick, resources) = (world.clock().tick, world.resources().to_vec());
        let mut description = Self { tick, resources, ..Self::default() };
        for vessel in world.vessels().to_vec() {
            for id in world.parts(vessel).unwrap().to_vec() {
                description.parts.insert(id, Part::from_world(world, id));
            }
            for id in world.containers(vessel).unwrap().to_vec() {
                description.containers.push((
                    id,
                    world.container_part(id).unwrap(),
                    world.container(id).unwrap(),
                ));
            }
            for id in world.links(vessel).unwrap().to_vec() {
                description.links.push((id, world.link(id).unwrap()));
            }
            for id in world.requests(vessel).unwrap().to_vec() {
                description.requests.push(Request::from_world(world, id));
            }
        }
        description.requests.sort_by_key(|request| request.def.order);
        description
    }

    /// A part, its parent, and so on to the root.
    pub fn path_to_root(&self, part: PartId) -> impl Iterator<Item = PartId> {
        std::iter::successors(Some(part), |part| self.parts[part].parent)
    }

    /// The root of a part's vessel.
    pub fn find_root(&self, part: PartId) -> PartId {
        self.path_to_root(part).last().unwrap()
    }

    /// The highest stage that would detach it from its root, or −1.
    pub fn find_stage(&self, part: PartId) -> i32 {
        let stage_above = |below: PartId| {
            let parent = self.parts[&below].parent;
            let find_decoupler =
                |owner: PartId, other| self.parts[&owner].decoupler.filter(|cuts| cuts.1 == other);
            let from_above = parent.and_then(|parent| find_decoupler(parent, Some(below)));
            find_decoupler(below, parent)
                .into_iter()
                .chain(from_above)
                .map(|cuts| i32::from(cuts.0))
        };
        self.path_to_root(part).flat_map(stage_above).max().unwrap_or(-1)
    }

    /// The part to edit.
    pub fn part_mut(&mut self, part: PartId) -> &mut Part {
        self.parts.get_mut(&part).unwrap()
    }

    /// Fires a stage of the vessel that holds `part`.
    pub fn fire_stage(&mut self, part: PartId, stage: u16) {
        let root = self.find_root(part);
        let vessel_parts: Vec<_> =
            self.parts.keys().copied().filter(|&id| self.find_root(id) == root).collect();
        for request in
            self.requests.iter_mut().filter(|request| vessel_parts.contains(&request.part))
        {
            if request.def.ignition_stage == Some(stage) {
                (request.def.ignition_stage, request.def.active) = (None, true);
            }
        }
        for id in vessel_parts {
            if let Some((_, Some(other))) =
                self.part_mut(id).decoupler.take_if(|cuts| cuts.0 == stage)
            {
                self.cut_joint(id, other);
            }
        }
    }

    /// Cuts the joint between two parts, and the links across it.
    pub fn cut_joint(&mut self, a: PartId, b: PartId) {
        for (below, above) in [(a, b), (b, a)] {
            if self.parts[&below].parent == Some(above) {
                let part = self.part_mut(below);
                (part.parent, part.parent_crossfeed) = (None, true);
                part.decoupler
                    .iter_mut()
                    .for_each(|cuts| cuts.1 = cuts.1.filter(|&to| to != above));
                self.part_mut(above).decoupler.take_if(|cuts| cuts.1 == Some(below));
            }
        }
        let links = std::mem::take(&mut self.links).into_iter();
        self.links = links
            .filter(|(_, link)| self.find_root(link.from) == self.find_root(link.to))
            .collect();
    }

    /// Makes a part its vessel's root.
    pub fn reroot(&mut self, part: PartId) {
        let path: Vec<_> = self.path_to_root(part).collect();
        for pair in path.windows(2).rev() {
            let parent_crossfeed = self.parts[&pair[0]].parent_crossfeed;
            let above = self.part_mut(pair[1]);
            (above.parent, above.parent_crossfeed) = (Some(pair[0]), parent_crossfeed);
        }
        let root = self.part_mut(part);
        (root.parent, root.parent_crossfeed) = (None, true);
    }

    /// Docks two vessels.
    pub fn dock(&mut self, host_part: PartId, guest_part: PartId) {
        self.reroot(guest_part);
        self.part_mut(guest_part).parent = Some(host_part);
    }

    /// Removes a part, and detaches its children.
    pub fn remove_part(&mut self, part: PartId) {
        let children = self.parts.iter().filter(|child| child.1.parent == Some(part));
        let neighbours: Vec<_> =
            children.map(|child| *child.0).chain(self.parts[&part].parent).collect();
        neighbours.into_iter().for_each(|other| self.cut_joint(part, other));
        self.parts.remove(&part);
        self.containers.retain(|container| container.1 != part);
        self.requests.retain(|request| request.part != part);
    }
}
