//! The scenario file. Each module has the records of one topic, and converts them to and from a world.

mod colliders;
mod engines;
mod events;
mod exposure;
mod pipes;
mod record;
mod requests;
mod resources;
mod vessels;

pub(crate) use colliders::{Collider, Cone};
pub(crate) use engines::{Stage, When};
pub(crate) use record::Pair;
pub(crate) use requests::{Command, IngredientChange, Request};
pub(crate) use resources::{Flow, Resource};
pub(crate) use vessels::{Container, FuelLine, Part, Vessel};

use crate::Scenario;
use crate::disk::Inputs;
use crate::error::{Context, Result, bail, check_limit, quote};
use crate::json::Entries;
use crate::limits::{MAX_ARENA_BYTES, MAX_VESSELS};
use crate::mesh::GeometryCounts;
use crate::names::{Named, Names};
use fxhash::FxHashMap;
use record::{Orders, deserialize_non_null, is_default, omit_default, record};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use ullage_engine::{
    self as engine, ColliderId, DirectionKey, MAX_ROWS, MeshId, PartId, Pose, VesselId, World,
};

/// The newest `format` of scenario file that this version reads, and the one that it writes.
pub const FORMAT: u64 = 1;

/// A JSON Schema of the scenario file, for editors to check and complete from.
pub fn schema() -> String {
    let settings = schemars::generate::SchemaSettings::draft07();
    format!("{:#}\n", settings.into_generator().into_root_schema_for::<File>().as_value())
}

record! {
    /// Vessels and what is to happen to them, in metres, kilograms and seconds.
    #[schemars(title = "Ullage scenario")]
    #[derive(Default)]
    File {
        /// Where an editor finds this schema.
        #[serde(rename = "$schema")]
        schema: Option<String> = default,
        /// The version of the file's layout: 1.
        format: Option<u64> = default,
        /// Seconds in a tick: 0.02 unless set.
        #[serde(deserialize_with = "deserialize_non_null")]
        #[schemars(with = "f64")]
        tick: Option<f64> = default,
        /// How far a save had run.
        clock: Clock = default,
        /// What containers and pipes hold, and recipes of those.
        resources: Vec<Resource> = default,
        /// The host's key for each named direction. Unless set, they count from 0 as they appear.
        direction_keys: Entries<u32> = default,
        /// How the world shares out its casts.
        casting: exposure::Casting = default,
        /// In order of creation.
        vessels: Vec<Vessel>,
        /// Stagings, dockings and undockings at set times.
        events: Vec<events::Event> = default,
        /// Meshes that colliders refer to by name.
        meshes: Vec<colliders::SharedMesh> = default,
    }
}

record! {
    /// The time is offset + ticks × tick.
    #[derive(Default)]
    Clock {
        /// Ticks run so far.
        ticks: u64 = default,
        /// Seconds; 0 unless the tick's length has changed.
        offset: f64 = default,
        /// Seconds short of a whole tick that the last time warp left over.
        carry: f64 = default,
    }
}

impl File {
    /// Rejects a file that exceeds a per-file limit, before any of it is built or saved.
    pub(crate) fn check_limits(&self) -> Result<()> {
        check_limit("vessels in one file", self.vessels.len(), MAX_VESSELS)?;
        check_limit("events in one file", self.events.len(), MAX_ROWS)?;
        let (mut fittings, mut geometry) = (0, GeometryCounts::default());
        let mut rows = Vec::new();
        for vessel in &self.vessels {
            let before = fittings;
            check_limit("parts in one vessel", vessel.parts.len(), MAX_ROWS)
                .and_then(|()| pipes::count_fittings(vessel, &mut fittings))
                .with_item("vessel", &vessel.name)?;
            rows.push(vessel.parts.len() + vessel.requests.len() + fittings - before);
        }
        events::check_cost(&self.events, &self.vessels, rows)?;
        self.meshes.iter().try_for_each(|mesh| {
            geometry.add_triangles(mesh.triangles.len())?;
            geometry.add_vertices(mesh.vertices.len())
        })
    }
}

pub(crate) fn check_format(format: Option<u64>) -> Result<()> {
    match format {
        Some(0) => bail!("there is no format 0: the first is 1"),
        Some(newer) if newer > FORMAT => bail!(
            "this file is in format {newer}, which is newer than format {FORMAT}, the latest that \
             this version of Ullage reads"
        ),
        _ => Ok(()),
    }
}

/// A world that is being built from a file.
struct Loader<'a> {
    world: World,
    names: Names,
    next_direction: DirectionKey,
    geometry: GeometryCounts,
    /// By canonical path, each mesh that came from a file, and that file's name.
    mesh_files: HashMap<PathBuf, (MeshId, String)>,
    /// Colliders' anchors, deferred until their vessel is complete.
    anchors: FxHashMap<VesselId, Vec<(ColliderId, Pose)>>,
    directory: &'a Path,
    inputs: &'a mut Inputs,
}

impl Loader<'_> {
    fn set_name<T: Named>(&mut self, id: T, name: &str) -> Result<()> {
        self.names.set(&self.world, id, name)
    }

    fn find_optional<T: Named>(&self, name: &Option<String>) -> Result<Option<T>> {
        name.as_deref().map(|name| self.names.find(name)).transpose()
    }

    fn find_part_in_vessel(&self, vessel: VesselId, name: &str) -> Result<PartId> {
        let part = self.names.find(name)?;
        let owner = self.world.part_place(part)?.vessel;
        if owner != vessel {
            bail!("part {} is in another vessel, {}", quote(name), quote(self.names.of(owner)));
        }
        Ok(part)
    }
}

pub(crate) fn build<'a>(
    mut file: File,
    directory: &'a Path,
    inputs: &'a mut Inputs,
) -> Result<Scenario> {
    file.check_limits()?;
    exposure::check_settings(&file.vessels)?;
    Orders::from_vessels(&mut file.vessels).iter_mut().for_each(Orders::assign_ranks);
    let mut loader = Loader {
        world: World::new(),
        names: Names::default(),
        next_direction: DirectionKey(0),
        geometry: GeometryCounts::default(),
        mesh_files: HashMap::new(),
        anchors: FxHashMap::default(),
        directory,
        inputs,
    };
    loader.world.set_memory_ceiling(Some(MAX_ARENA_BYTES));
    let Clock { ticks, offset, carry } = file.clock;
    let tick = file.tick.unwrap_or(engine::Clock::default().tick);
    loader.world.set_clock(engine::Clock { tick, ticks, offset, carry })?;
    loader.add_resources(&file.resources)?;
    loader.add_meshes(file.meshes)?;
    loader.set_direction_keys(&file.direction_keys)?;

    // Each kind of item is added for all vessels, since the next kind may name one further down.
    let mut vessels = Vec::new();
    for vessel in &file.vessels {
        vessels.push(loader.add_vessel(vessel).with_item("vessel", &vessel.name)?);
    }
    let for_each_vessel =
        |loader: &mut Loader<'a>, add: fn(&mut Loader<'a>, VesselId, &Vessel) -> Result<()>| {
            let mut pairs = file.vessels.iter().zip(&vessels);
            pairs.try_for_each(|(vessel, &id)| {
                add(loader, id, vessel).with_item("vessel", &vessel.name)
            })
        };
    for_each_vessel(&mut loader, Loader::add_exposure)?;
    for_each_vessel(&mut loader, |loader, id, vessel| loader.add_requests(id, &vessel.requests))?;
    for_each_vessel(&mut loader, Loader::add_staging)?;
    for_each_vessel(&mut loader, Loader::add_fittings)?;
    for_each_vessel(&mut loader, |loader, _, vessel| loader.add_joins(&vessel.pipe_joins))?;
    for_each_vessel(&mut loader, Loader::restore_history)?;
    loader.set_casting(&file.casting).with_context(|| "casting")?;
    for_each_vessel(&mut loader, Loader::restore_exposure)?;
    loader.add_events(&file.events)?;
    loader.name_meshes();

    let Loader { mut world, names, .. } = loader;
    world.set_memory_ceiling(None);
    Ok(Scenario { world, names, ..Scenario::default() })
}

/// A world that is being described, in which everything has a name.
struct Saver<'a> {
    world: &'a mut World,
    names: &'a Names,
}

impl Saver<'_> {
    fn get_name<T: Named>(&self, id: T) -> String {
        self.names.of(id).to_owned()
    }

    /// `None` if the item has been removed.
    fn get_live_name<T: Named>(&self, id: T) -> Option<String> {
        id.exists(self.world).then(|| self.get_name(id))
    }
}

pub(crate) fn describe(world: &mut World, names: &Names) -> Result<File> {
    let engine::Clock { tick, ticks, offset, carry } = world.clock();
    let ids = world.vessels().to_vec();
    let mut saver = Saver { world, names };
    let mut vessels =
        ids.iter().map(|&id| saver.describe_vessel(id)).collect::<Result<Vec<_>>>()?;
    Orders::from_vessels(&mut vessels).into_iter().for_each(Orders::omit_implied_ranks);
    Ok(File {
        schema: None,
        format: Some(FORMAT),
        tick: omit_default(engine::Clock::default().tick, tick),
        clock: Clock { ticks, offset, carry },
        resources: saver.describe_resources(),
        direction_keys: saver.describe_direction_keys()?,
        casting: saver.describe_casting(),
        vessels,
        events: saver.describe_events(),
        meshes: saver.describe_meshes()?,
    })
}
