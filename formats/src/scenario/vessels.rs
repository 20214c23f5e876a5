//! Vessels: their parts, containers, links and dockings.

use super::colliders::Collider;
use super::engines::Stage;
use super::exposure::Exposure;
use super::pipes::{Pipe, PipeEnd, PipeModel, Pump, Tank};
use super::record::{
    Pair, Position, Rotation, deserialize_non_null, is_default, make_pose, omit_default, record,
    split_pose,
};
use super::{Loader, Request, Saver};
use crate::error::{Context, Error, Result, bail, describe_unknown, quote};
use crate::json::Entries;
use fxhash::FxHashMap;
use std::collections::HashMap;
use ullage_engine::{self as engine, ContainerDef, LinkDef, PartDef, PartId, PartPlace, VesselId};

record! {
    /// A tree of parts, with all that they hold.
    #[derive(Default)]
    Vessel {
        /// Unique among vessels.
        name: String,
        /// In a save, the part that it split off at.
        origin: Option<String> = default,
        /// The host's own.
        user_data: u64 = default,
        /// In any order; the one without a parent is the root.
        parts: Vec<Part>,
        /// Pairs of parts with a further joint that allows crossfeed.
        links: Vec<Pair> = default,
        /// One-way paths for resources.
        fuel_lines: Vec<FuelLine> = default,
        /// By name, vectors from the vessel toward sources such as the sun.
        directions: Entries<[f64; 3]> = default,
        /// How it is cast.
        exposure: Exposure = default,
        /// Other vessels and static solids that shade it.
        occluders: Vec<Collider> = default,
        /// Consumers and producers.
        requests: Vec<Request> = default,
        /// When stages fire. One that is not listed is "auto".
        stages: Vec<Stage> = default,
        /// Whether it fires its stages by itself as it runs.
        auto_stage: bool = default,
        /// In a save, the time from which a stage's "after" counts.
        staged_at: Option<f64> = default,
        /// How fluid moves through its pipes: by pressure unless set.
        pipe_model: Option<PipeModel> = default,
        /// Parts' containers, as cells that pipes connect to.
        tanks: Vec<Tank> = default,
        /// Single pipes and boxes of them.
        pipes: Vec<Pipe> = default,
        /// Each pushes toward the side that it faces.
        pumps: Vec<Pump> = default,
        /// Sources, drains and machines' ports.
        pipe_ends: Vec<PipeEnd> = default,
        /// Pairs of pipe ends that connect wherever they are.
        pipe_joins: Vec<Pair> = default,
        /// The joints at which other vessels are docked to it.
        dockings: Vec<Docking> = default,
    }
}

record! {
    /// A part.
    #[derive(Default)]
    Part {
        /// Unique among the file's parts.
        id: String,
        /// What to call it where its id would not help a reader. It need not be unique.
        label: Option<String> = default,
        /// The id of the part that it is attached to.
        parent: Option<String> = default,
        /// Dry, in kilograms.
        mass: f64 = default,
        /// In the vessel's frame.
        position: Position = default,
        /// In the vessel's frame: a quaternion x, y, z, w.
        rotation: Rotation = default,
        /// Makes it a decoupler, which that stage cuts from its parent.
        decoupler_stage: Option<u16> = default,
        /// Whether resources pass through it: false for a decoupler and otherwise true, unless set.
        crossfeed: Option<bool> = default,
        /// Whether the joint to its parent allows crossfeed: true unless set.
        parent_crossfeed: Option<bool> = default,
        /// Added to 10 × its stage to give its containers' priority.
        priority: i32 = default,
        /// In a save, the child that a decoupler cuts off since docking turned its joint round, or
        /// the decoupler itself if it has no joint.
        cuts: Option<String> = default,
        /// In a save, the grid of its pipes. Each docked vessel has its own.
        grid: u32 = default,
        /// In a save, the model of the pipes on its grid, where that is not the vessel's.
        pipe_model: Option<PipeModel> = default,
        /// Its place in the order of creation: just after the part above it, unless set.
        order: Option<u64> = default,
        /// The host's own.
        user_data: u64 = default,
        /// At most one for each resource.
        containers: Vec<Container> = default,
        /// The share of light or gas that it reflects as a mirror does.
        specular: f64 = default,
        /// The share that it scatters. With `specular` it is at most 1.
        diffuse: f64 = default,
        /// The solids that rays meet.
        colliders: Vec<Collider> = default,
    }
}

record! {
    /// A part's store of one resource.
    #[derive(Default)]
    Container {
        /// The name of a plain resource.
        resource: String,
        /// Units that fit.
        capacity: f64,
        /// Units held: the capacity unless set.
        #[serde(deserialize_with = "deserialize_non_null")]
        #[schemars(with = "f64")]
        stored: Option<f64> = default,
        /// Hides it from requests and pipes.
        locked: bool = default,
        /// The host's own.
        user_data: u64 = default,
    }
}

record! {
    /// Lets one part reach whatever another reaches.
    FuelLine {
        /// The id of the part that it draws from.
        from: String,
        /// The id of the part that it feeds.
        to: String,
        /// The host's own.
        user_data: u64 = default,
    }
}

record! {
    /// A joint made by docking, and what the guest gets back when it undocks.
    Docking {
        /// The guest's name as a vessel.
        name: String,
        /// The id of the host's part at the joint.
        host: String,
        /// The id of the guest's part at the joint.
        guest: String,
        /// The id of the guest's own root: its part at the joint unless set.
        root: Option<String> = default,
        /// The part that the guest once split off at.
        origin: Option<String> = default,
        /// Of the guest's frame, in this vessel's.
        position: Position = default,
        /// Of the guest's frame, in this vessel's.
        rotation: Rotation = default,
        /// The host's own, for the guest.
        user_data: u64 = default,
    }
}

/// Each part's parent index, and the indices with every parent before its children.
fn sort_topologically(parts: &[Part]) -> Result<(Vec<Option<usize>>, Vec<usize>)> {
    let mut indices = HashMap::with_capacity(parts.len());
    for (index, part) in parts.iter().enumerate() {
        if indices.insert(&*part.id, index).is_some() {
            bail!("{} is repeated: another part has that name", quote(&part.id));
        }
    }
    let find_index = |id: &String| {
        let missing = || describe_unknown("parent", id, parts.iter().map(|part| &*part.id));
        indices.get(&**id).copied().ok_or_else(|| Error::invalid(missing()))
    };
    let find_parent =
        |part: &Part| part.parent.as_ref().map(find_index).transpose().with_item("part", &part.id);
    let parents = parts.iter().map(find_parent).collect::<Result<Vec<_>>>()?;
    let mut roots = parts.iter().filter(|part| part.parent.is_none()).map(|part| quote(&part.id));
    if let (Some(first), Some(second)) = (roots.next(), roots.next()) {
        bail!("parts {first} and {second} both have no parent, and only the root may have none");
    }

    // Walks up from each part to a visited one. A part visited by the same traversal means a cycle.
    let mut visited_by = vec![None; parts.len()];
    let mut topological_order = Vec::with_capacity(parts.len());
    for traversal in 0..parts.len() {
        let (start, mut next) = (topological_order.len(), Some(traversal));
        while let Some(index) = next.filter(|&index| visited_by[index].is_none()) {
            visited_by[index] = Some(traversal);
            topological_order.push(index);
            next = parents[index];
        }
        if let Some(index) = next.filter(|&index| visited_by[index] == Some(traversal)) {
            bail!("part {} is its own ancestor: its parents form a cycle", quote(&parts[index].id));
        }
        topological_order[start..].reverse();
    }
    Ok((parents, topological_order))
}

impl Part {
    fn to_definition(&self) -> PartDef {
        PartDef {
            mass: self.mass,
            pose: make_pose(self.position, self.rotation),
            decoupler_stage: self.decoupler_stage,
            crossfeed: self.crossfeed,
            parent_crossfeed: self.parent_crossfeed.unwrap_or(true),
            priority: self.priority,
            order: self.order,
            user_data: self.user_data,
        }
    }
}

impl Loader<'_> {
    /// Adds a vessel with its parts and links.
    pub(super) fn add_vessel(&mut self, vessel: &Vessel) -> Result<VesselId> {
        let parts = &vessel.parts;
        if parts.is_empty() {
            bail!("a vessel needs at least one part");
        }

        let (parents, topological_order) = sort_topologically(parts)?;
        let (mut id, mut ids) = (VesselId::default(), vec![PartId::default(); parts.len()]);
        for index in topological_order {
            let def = parts[index].to_definition();
            let added = match parents[index] {
                Some(parent) => self.world.add_part(ids[parent], &def),
                None => self.world.add_vessel(&def).map(|(vessel, root)| {
                    id = vessel;
                    root
                }),
            };
            ids[index] = added.with_item("part", &parts[index].id)?;
            self.set_name(ids[index], &parts[index].id)?;
        }
        self.set_name(id, &vessel.name)?;
        self.world.set_vessel_user_data(id, vessel.user_data)?;
        for (part, &part_id) in parts.iter().zip(&ids) {
            self.add_part_contents(id, part_id, part).with_item("part", &part.id)?;
        }
        for Pair(from, to, user_data) in &vessel.links {
            self.add_link(id, [from, to], false, *user_data)?;
        }
        for FuelLine { from, to, user_data } in &vessel.fuel_lines {
            self.add_link(id, [from, to], true, *user_data)?;
        }
        Ok(id)
    }

    fn add_part_contents(&mut self, vessel: VesselId, id: PartId, part: &Part) -> Result<()> {
        self.names.set_label(id, part.label.as_deref())?;
        let &Part { specular, diffuse, .. } = part;
        self.world.set_reflectance(id, engine::Reflectance { specular, diffuse })?;
        for (collider, number) in part.colliders.iter().zip(1..) {
            let added =
                self.add_collider(id, collider).with_context(|| format!("collider {number}"))?;
            if let Some(anchor) = &collider.anchor {
                self.anchors.entry(vessel).or_default().push((added, anchor.to_pose()));
            }
        }
        if part.cuts.is_some() || part.grid != 0 {
            self.world.restore_part_place(id, self.find_optional(&part.cuts)?, part.grid)?;
        }
        for container in &part.containers {
            let &Container { capacity, stored, locked, user_data, .. } = container;
            let (resource, stored) =
                (self.names.find(&container.resource)?, stored.unwrap_or(capacity));
            let def = ContainerDef { resource, capacity, stored, locked, user_data };
            self.world.add_container(id, &def).with_item("container of", &container.resource)?;
        }
        Ok(())
    }

    fn add_link(
        &mut self,
        vessel: VesselId,
        [from, to]: [&str; 2],
        fuel_line: bool,
        user_data: u64,
    ) -> Result<()> {
        let mut add = || -> Result<()> {
            let (from, to) =
                (self.find_part_in_vessel(vessel, from)?, self.find_part_in_vessel(vessel, to)?);
            self.world.add_link(&LinkDef { from, to, fuel_line, user_data })?;
            Ok(())
        };
        let kind = if fuel_line { "fuel line" } else { "link" };
        add().with_context(|| format!("{kind} from {} to {}", quote(from), quote(to)))
    }

    /// Restores the origin and the dockings, which may name parts of any vessel.
    pub(super) fn restore_history(&mut self, id: VesselId, vessel: &Vessel) -> Result<()> {
        if let Some(origin) = self.find_optional(&vessel.origin).with_context(|| "origin")? {
            self.world.restore_origin(id, origin)?;
        }
        vessel
            .dockings
            .iter()
            .try_for_each(|dock| self.add_docking(id, dock).with_item("docking", &dock.name))
    }

    fn add_docking(&mut self, vessel: VesselId, docking: &Docking) -> Result<()> {
        let guest_part = self.find_part_in_vessel(vessel, &docking.guest)?;
        let guest = self.world.restore_docking(&engine::Docking {
            guest: VesselId::default(),
            host_part: self.find_part_in_vessel(vessel, &docking.host)?,
            guest_part,
            guest_root: self.find_optional(&docking.root)?.unwrap_or(guest_part),
            origin: self.find_optional(&docking.origin)?,
            pose: make_pose(docking.position, docking.rotation),
            user_data: docking.user_data,
        })?;
        self.set_name(guest, &docking.name)
    }
}

impl Saver<'_> {
    pub(super) fn describe_vessel(&mut self, id: VesselId) -> Result<Vessel> {
        let info = self.world.vessel(id)?;
        let dockings: Vec<_> = self.world.dockings(id)?.collect();
        let parts = self.world.parts(id)?.to_vec();
        let indices: FxHashMap<PartId, usize> = parts.iter().copied().zip(0..).collect();
        let mut vessel = Vessel {
            name: self.get_name(id),
            origin: info.origin.and_then(|part| self.get_live_name(part)),
            user_data: info.user_data,
            parts: parts.iter().map(|&part| self.describe_part(part)).collect::<Result<_>>()?,
            requests: self.describe_requests(id)?,
            dockings: dockings.iter().map(|docking| self.describe_docking(docking)).collect(),
            ..Vessel::default()
        };
        for link in self.world.links(id)?.to_vec() {
            let LinkDef { from, to, fuel_line, user_data } = self.world.link(link)?;
            let (from, to) = (self.get_name(from), self.get_name(to));
            if fuel_line {
                vessel.fuel_lines.push(FuelLine { from, to, user_data });
            } else {
                vessel.links.push(Pair(from, to, user_data));
            }
        }
        self.describe_containers(id, &indices, &mut vessel.parts)?;
        self.describe_exposure(id, &indices, &mut vessel)?;
        self.describe_staging(id, &mut vessel)?;
        self.describe_fittings(id, &mut vessel)?;
        Ok(vessel)
    }

    fn describe_containers(
        &mut self,
        vessel: VesselId,
        indices: &FxHashMap<PartId, usize>,
        parts: &mut [Part],
    ) -> Result<()> {
        for id in self.world.containers(vessel)?.to_vec() {
            let ContainerDef { resource, capacity, stored, locked, user_data } =
                self.world.container(id)?;
            let (resource, stored) = (self.get_name(resource), omit_default(capacity, stored));
            let container = Container { resource, capacity, stored, locked, user_data };
            parts[indices[&self.world.container_part(id)?]].containers.push(container);
        }
        Ok(())
    }

    fn describe_part(&self, id: PartId) -> Result<Part> {
        let def = self.world.part(id)?;
        let engine::Reflectance { specular, diffuse } = self.world.reflectance(id)?;
        let PartPlace { parent, cuts, grid, .. } = self.world.part_place(id)?;
        let (position, rotation) = split_pose(def.pose);
        Ok(Part {
            id: self.get_name(id),
            label: self.names.label(id).map(str::to_owned),
            parent: parent.map(|parent| self.get_name(parent)),
            mass: def.mass,
            position,
            rotation,
            decoupler_stage: def.decoupler_stage,
            crossfeed: def
                .crossfeed
                .and_then(|allow| omit_default(def.decoupler_stage.is_none(), allow)),
            parent_crossfeed: omit_default(true, def.parent_crossfeed),
            priority: def.priority,
            specular,
            diffuse,
            cuts: cuts.map(|child| self.get_name(child)),
            grid,
            order: def.order,
            user_data: def.user_data,
            ..Part::default()
        })
    }

    fn describe_docking(&self, docking: &engine::Docking) -> Docking {
        let (position, rotation) = split_pose(docking.pose);
        Docking {
            name: self.get_name(docking.guest),
            host: self.get_name(docking.host_part),
            guest: self.get_name(docking.guest_part),
            root: omit_default(docking.guest_part, docking.guest_root)
                .and_then(|root| self.get_live_name(root)),
            origin: docking.origin.and_then(|part| self.get_live_name(part)),
            position,
            rotation,
            user_data: docking.user_data,
        }
    }
}
