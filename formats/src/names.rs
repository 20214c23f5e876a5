//! The names that files give to a world's items.

use crate::error::{Context, Error, Result, bail, check_limit, describe_unknown, quote};
use crate::limits::MAX_NAME_BYTES;
use fxhash::FxHashMap;
use std::collections::HashMap;
use std::sync::Arc;
use ullage_engine::{
    DirectionKey, FittingId, MeshId, PartId, RequestId, ResourceId, VesselId, World,
};

/// A handle to an item that has a name in files. Names are unique among the items of one kind.
pub trait Named: sealed::Kind {}

/// The kind of item in each name table.
const KIND_NAMES: [&str; 7] =
    ["vessel", "part", "request", "resource", "direction", "fitting", "mesh"];

mod sealed {
    pub trait Kind: Copy {
        const TABLE: usize;
        const NAME: &'static str = super::KIND_NAMES[Self::TABLE];
        fn to_key(self) -> u64;
        fn from_key(key: u64) -> Self;
        fn exists(self, world: &ullage_engine::World) -> bool;
    }
}

macro_rules! named {
    ($type:ty, $table:literal, $to_key:expr, $from_key:expr, $exists:expr) => {
        impl Named for $type {}

        impl sealed::Kind for $type {
            const TABLE: usize = $table;

            fn to_key(self) -> u64 {
                $to_key(self)
            }

            fn from_key(key: u64) -> Self {
                $from_key(key)
            }

            fn exists(self, world: &World) -> bool {
                let exists: fn(&World, Self) -> bool = $exists;
                exists(world, self)
            }
        }
    };
    ($type:ty, $table:literal, $getter:ident) => {
        named!($type, $table, Self::to_bits, Self::from_bits, |world, id| {
            world.$getter(id).is_ok()
        });
    };
}

named!(VesselId, 0, vessel);
named!(PartId, 1, part_place);
named!(RequestId, 2, request_part);
named!(FittingId, 5, fitting_part);
named!(MeshId, 6, mesh);
named!(ResourceId, 3, |id: Self| id.0.into(), |key| Self(key as u16), |world, id| {
    usize::from(id.0) < world.resources().len()
});
named!(DirectionKey, 4, |id: Self| id.0.into(), |key| Self(key as u32), |_, _| true);

pub(crate) fn check_name(name: &str) -> Result<()> {
    check_limit("bytes in a name", name.len(), MAX_NAME_BYTES).with_context(|| quote(name))
}

/// The world lists meshes by slot, and which slots are free is no part of a save. A handle's
/// generation, which is its high half, rises with time.
pub(crate) fn list_meshes_by_creation(world: &World) -> Vec<MeshId> {
    let mut meshes: Vec<_> = world.meshes().collect();
    meshes.sort_unstable_by_key(|mesh| mesh.to_bits());
    meshes
}

/// Truncates a name to leave space for a numeric suffix.
pub(crate) fn truncate_name(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES - 24)]
}

/// The names of vessels, parts, requests, resources, directions, fittings and meshes, both ways.
/// Of fittings, only the pipe ends that are joined need a name, and only they are given one.
///
/// A removed item keeps its name, for the events that refer to it and for a snapshot that
/// restores it, but another may take that name.
#[derive(Debug, Default)]
pub struct Names {
    tables: [Table; KIND_NAMES.len()],
    labels: FxHashMap<PartId, Box<str>>,
}

#[derive(Debug, Default)]
struct Table {
    names: FxHashMap<u64, Arc<str>>,
    keys: HashMap<Arc<str>, u64>,
    /// The last numeric suffix that this update gave each stem.
    last_suffixes: HashMap<Box<str>, usize>,
}

impl Names {
    /// An item's name, or `"?"` if it has none yet: see
    /// [`Scenario::update_names`](crate::Scenario::update_names).
    pub fn of<T: Named>(&self, id: T) -> &str {
        self.get(id).unwrap_or("?")
    }

    /// An item's name, if it has one.
    pub fn get<T: Named>(&self, id: T) -> Option<&str> {
        self.tables[T::TABLE].names.get(&id.to_key()).map(|name| &**name)
    }

    /// The item of that name. The error suggests the nearest name that there is.
    pub fn find<T: Named>(&self, name: &str) -> Result<T> {
        self.find_handle(name).ok_or_else(|| {
            let nearest = describe_unknown(T::NAME, name, self.iter_names::<T>());
            match self
                .tables
                .iter()
                .zip(KIND_NAMES)
                .find(|(table, _)| table.keys.contains_key(name))
            {
                Some((_, kind)) => {
                    Error::invalid(format_args!("{nearest}, and {} is a {kind}", quote(name)))
                }
                None => Error::invalid(nearest),
            }
        })
    }

    /// A part's display name, where its id would not help a reader, such as a KSP2 part's name.
    /// Labels need not be unique.
    pub fn label(&self, part: PartId) -> Option<&str> {
        self.labels.get(&part).map(|label| &**label)
    }

    /// Sets or removes a part's label.
    pub fn set_label(&mut self, part: PartId, label: Option<&str>) -> Result<()> {
        match label {
            Some(label) => check_name(label).map(|()| self.labels.insert(part, label.into()))?,
            None => self.labels.remove(&part),
        };
        Ok(())
    }

    pub(crate) fn iter_names<T: Named>(&self) -> impl Iterator<Item = &str> {
        self.tables[T::TABLE].keys.keys().map(|name| &**name)
    }

    pub(crate) fn find_handle<T: Named>(&self, name: &str) -> Option<T> {
        self.tables[T::TABLE].keys.get(name).copied().map(T::from_key)
    }

    fn is_free<T: Named>(&self, world: &World, id: T, name: &str) -> bool {
        self.find_handle::<T>(name)
            .is_none_or(|handle| handle.to_key() == id.to_key() || !handle.exists(world))
    }

    fn insert<T: Named>(&mut self, id: T, name: &str) {
        let (table, key, name) = (&mut self.tables[T::TABLE], id.to_key(), Arc::<str>::from(name));
        if let Some(old) = table.names.insert(key, name.clone())
            && table.keys.get(&old) == Some(&key)
        {
            table.keys.remove(&old);
        }
        table.keys.insert(name, key);
    }

    pub(crate) fn set<T: Named>(&mut self, world: &World, id: T, name: &str) -> Result<()> {
        if !id.exists(world) {
            return Err(ullage_engine::Error::StaleHandle { kind: T::NAME }.into());
        }
        check_name(name)?;
        if name.is_empty() {
            bail!("the name of a {} must not be empty", T::NAME);
        } else if !self.is_free(world, id, name) {
            bail!("{} is repeated: another {} has that name", quote(name), T::NAME);
        }
        self.insert(id, name);
        Ok(())
    }

    /// Gives an item a unique name unless it has one: `preferred` if that is free, and otherwise
    /// `preferred` or the name of its kind with a number after it.
    pub(crate) fn ensure_name<T: Named>(&mut self, world: &World, id: T, preferred: Option<&str>) {
        let current = self.get(id);
        if current
            .and_then(|current| self.find_handle::<T>(current))
            .is_some_and(|handle| handle.to_key() == id.to_key())
        {
            return;
        }
        let preferred = current
            .or(preferred)
            .filter(|name| !name.is_empty())
            .map(|name| truncate_name(name).to_owned());
        if let Some(name) = preferred.as_deref().filter(|name| self.is_free(world, id, name)) {
            return self.insert(id, name);
        }
        let stem = preferred.clone().unwrap_or_else(|| T::NAME.into());
        let last = self.tables[T::TABLE].last_suffixes.get(&*stem).copied();
        let mut suffix = last.unwrap_or(preferred.is_some().into());
        let name = loop {
            suffix += 1;
            let name = format!("{stem}-{suffix}");
            if self.is_free(world, id, &name) {
                break name;
            }
        };
        self.tables[T::TABLE].last_suffixes.insert(stem.into(), suffix);
        self.insert(id, &name);
    }

    /// Names every unnamed item of the world.
    pub(crate) fn update(&mut self, world: &mut World) -> Result<()> {
        for resource in 0..world.resources().len() {
            self.ensure_name(world, ResourceId(resource as u16), None);
        }
        list_meshes_by_creation(world)
            .into_iter()
            .for_each(|mesh| self.ensure_name(world, mesh, None));
        for vessel in world.vessels().to_vec() {
            world.directions(vessel)?.for_each(|(key, _)| self.ensure_name(world, key, None));
            for part in world.parts(vessel)?.to_vec() {
                self.ensure_name(world, part, None);
            }
            for join in world.pipe_joins(vessel)?.to_vec() {
                world
                    .pipe_join(join)?
                    .ends
                    .into_iter()
                    .for_each(|end| self.ensure_name(world, end, None));
            }
            for request in world.requests(vessel)?.to_vec() {
                self.ensure_name(world, request, None);
            }
        }
        self.update_vessels(world)
    }

    pub(crate) fn update_vessels(&mut self, world: &mut World) -> Result<()> {
        for vessel in world.vessels().to_vec() {
            let mut vessels = vec![(vessel, world.vessel(vessel)?.origin)];
            vessels.extend(world.dockings(vessel)?.map(|docking| (docking.guest, docking.origin)));
            for (vessel, origin) in vessels {
                let preferred = origin.and_then(|part| self.get(part)).map(str::to_owned);
                self.ensure_name(world, vessel, preferred.as_deref());
            }
        }
        // So that the next name follows from the world alone, as it does after a reload or a restore.
        self.tables.iter_mut().for_each(|table| table.last_suffixes.clear());
        Ok(())
    }
}
