//! Named directions, cast settings and cached areas.

use super::record::{Placement, is_default, omit_default, record};
use super::{Loader, Saver, Vessel};
use crate::error::{Context, Result, bail, check_limit, quote};
use crate::json::Entries;
use fxhash::FxHashMap;
use ullage_engine::{
    self as engine, CastPolicy, DirectionKey, ExposureMemory, ExposureSettings,
    MAX_NAMED_DIRECTIONS, PartDef, PartId, VesselId, World,
};

/// How rays are spread over a vessel.
#[derive(
    Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sampling {
    Adaptive,
    Grid,
}

/// Rays along each side of a grid, unless set.
const GRID_RAYS: u32 = 100;

record! {
    /// How one vessel is cast.
    #[derive(Default)]
    Exposure {
        /// adaptive unless set.
        sampling: Option<Sampling> = default,
        /// For a grid, the rays along each side: 100 unless set.
        rays: Option<u32> = default,
        /// For a grid, the least distance between rays.
        min_spacing: Option<f64> = default,
        /// How far a collider may move before kept areas go out of date.
        tolerance: f64 = default,
        /// Whether it keeps a table of directions.
        table: bool = default,
        /// The size of that table: 2000 unless set.
        table_directions: Option<u32> = default,
        /// Seconds after which a complete table is cast again: 180 unless set, and 0 for never.
        recast_interval: Option<f64> = default,
        /// In a save with a tolerance or a cap on casts, the areas that still serve.
        areas: Vec<KeptArea> = default,
    }
}

record! {
    /// The last area cast for a part toward a named direction.
    KeptArea {
        /// The part's id.
        part: String,
        /// The direction's name.
        toward: String,
        /// Square metres.
        area: f64,
        /// In the vessel's frame.
        centre: [f64; 3],
        /// When it was cast, if it has been.
        cast_at: Option<f64> = default,
        /// It waits to be cast again.
        out_of_date: bool = default,
        /// The host has read it since it was cast.
        watched: bool = default,
    }
}

record! {
    /// How the world shares out its casts.
    #[derive(Default)]
    Casting {
        /// A cap on the casts of one tick.
        casts_per_tick: Option<u32> = default,
        /// In a save, what the cap still allowed before the next tick.
        casts_left: Option<u32> = default,
        /// The name of the vessel whose table comes first.
        active_vessel: Option<String> = default,
        /// The share of a budget, from 0 to 1, that is kept for the other vessels.
        others_share: Option<f64> = default,
    }
}

/// Validates each vessel's settings on a test vessel, before a large fleet is built.
pub(super) fn check_settings(vessels: &[Vessel]) -> Result<()> {
    let mut world = World::new();
    let test_vessel = world.add_vessel(&PartDef::default())?.0;
    vessels.iter().try_for_each(|vessel| {
        check_limit("named directions", vessel.directions.0.len(), MAX_NAMED_DIRECTIONS)
            .and_then(|()| vessel.exposure.apply(&mut world, test_vessel))
            .with_item("vessel", &vessel.name)
    })
}

impl Exposure {
    fn apply(&self, world: &mut World, vessel: VesselId) -> Result<()> {
        let applied = self
            .to_settings()
            .and_then(|settings| Ok(world.set_exposure_settings(vessel, &settings)?));
        applied.with_context(|| "exposure")
    }

    fn to_settings(&self) -> Result<ExposureSettings> {
        let sampling = match (self.sampling, self.rays, self.min_spacing) {
            (Some(Sampling::Grid), rays, min_spacing) => engine::Sampling::Grid {
                rays: rays.unwrap_or(GRID_RAYS),
                min_spacing: min_spacing.unwrap_or(0.0),
            },
            (_, None, None) => engine::Sampling::Adaptive,
            _ => bail!("\"rays\" and \"min_spacing\" need \"sampling\": \"grid\""),
        };
        let default = ExposureSettings::default();
        Ok(ExposureSettings {
            sampling,
            tolerance: self.tolerance,
            table_directions: self.table_directions.unwrap_or(default.table_directions),
            recast_interval: self.recast_interval.unwrap_or(default.recast_interval),
        })
    }
}

impl Loader<'_> {
    pub(super) fn set_direction_keys(&mut self, keys: &Entries<u32>) -> Result<()> {
        for (name, key) in &keys.0 {
            if let Some(other) = self.names.get(DirectionKey(*key)) {
                bail!("directions {} and {} have the same key", quote(other), quote(name));
            }
            self.set_name(DirectionKey(*key), name)?;
        }
        Ok(())
    }

    /// A direction with no key yet gets the lowest that is free.
    fn resolve_direction_key(&mut self, name: &str) -> Result<DirectionKey> {
        if let Some(key) = self.names.find_handle(name) {
            return Ok(key);
        }
        while self.names.get(self.next_direction).is_some() {
            self.next_direction.0 += 1;
        }
        self.set_name(self.next_direction, name).map(|()| self.next_direction)
    }

    pub(super) fn add_exposure(&mut self, id: VesselId, vessel: &Vessel) -> Result<()> {
        for (name, toward) in &vessel.directions.0 {
            let key = self.resolve_direction_key(name)?;
            self.world.set_direction(id, key, *toward).with_item("direction", name)?;
        }
        vessel.exposure.apply(&mut self.world, id)?;
        let mut occluders = Vec::new();
        for (occluder, number) in vessel.occluders.iter().zip(1..) {
            occluders
                .push(self.build_occluder(occluder).with_context(|| format!("occluder {number}"))?);
        }
        if !occluders.is_empty() {
            self.world.set_occluders(id, &occluders).with_context(|| "occluders")?;
        }
        Ok(())
    }

    pub(super) fn set_casting(&mut self, casting: &Casting) -> Result<()> {
        self.world.set_cast_policy(&CastPolicy {
            casts_per_tick: casting.casts_per_tick,
            active_vessel: self.find_optional(&casting.active_vessel)?,
            others_share: casting.others_share.unwrap_or(CastPolicy::default().others_share),
        })?;
        casting.casts_left.into_iter().for_each(|left| self.world.set_casts_left(left));
        Ok(())
    }

    /// Runs after every edit that would invalidate a cached area.
    pub(super) fn restore_exposure(&mut self, id: VesselId, vessel: &Vessel) -> Result<()> {
        if vessel.exposure.table {
            self.world.keep_table(id)?;
        }
        let area = |cached: &KeptArea| {
            let &KeptArea { area, centre, cast_at, out_of_date, watched, .. } = cached;
            let (part, toward) = (self.names.find(&cached.part)?, self.names.find(&cached.toward)?);
            Ok(engine::KeptArea { part, toward, area, centre, cast_at, out_of_date, watched })
        };
        let anchors = vessel.occluders.iter().map(|occluder| &occluder.anchor).enumerate();
        let memory = ExposureMemory {
            areas: vessel.exposure.areas.iter().map(area).collect::<Result<_>>()?,
            collider_anchors: self.anchors.remove(&id).unwrap_or_default(),
            occluder_anchors: anchors
                .filter_map(|(index, anchor)| Some((index, anchor.as_ref()?.to_pose())))
                .collect(),
        };
        if memory != ExposureMemory::default() {
            self.world.restore_exposure_memory(id, &memory)?;
        }
        Ok(())
    }
}

impl Saver<'_> {
    /// Adds to a vessel whose parts have the given `indices`.
    pub(super) fn describe_exposure(
        &mut self,
        id: VesselId,
        indices: &FxHashMap<PartId, usize>,
        vessel: &mut Vessel,
    ) -> Result<()> {
        let memory = self.world.exposure_memory(id)?;
        let anchors: FxHashMap<_, _> = memory.collider_anchors.into_iter().collect();
        for id in self.world.colliders(id)?.to_vec() {
            let mut collider = self.describe_collider(&self.world.collider(id)?);
            collider.anchor = anchors.get(&id).map(|&pose| Placement::new(pose).into());
            vessel.parts[indices[&self.world.collider_part(id)?]].colliders.push(collider);
        }
        vessel.occluders =
            self.world.occluders(id)?.map(|occluder| self.describe_occluder(occluder)).collect();
        for (index, pose) in memory.occluder_anchors {
            vessel.occluders[index].anchor = Some(Placement::new(pose).into());
        }
        let directions = self.world.directions(id)?;
        vessel.directions = directions.map(|(key, toward)| (self.get_name(key), toward)).collect();

        let area = |cached: &engine::KeptArea| {
            let &engine::KeptArea { area, centre, cast_at, out_of_date, watched, .. } = cached;
            let (part, toward) = (self.get_name(cached.part), self.get_name(cached.toward));
            KeptArea { part, toward, area, centre, cast_at, out_of_date, watched }
        };
        let (settings, default) = (self.world.exposure_settings(id)?, ExposureSettings::default());
        vessel.exposure = Exposure {
            tolerance: settings.tolerance,
            table: self.world.has_table(id)?,
            table_directions: omit_default(default.table_directions, settings.table_directions),
            recast_interval: omit_default(default.recast_interval, settings.recast_interval),
            areas: memory.areas.iter().map(area).collect(),
            ..Exposure::default()
        };
        if let engine::Sampling::Grid { rays, min_spacing } = settings.sampling {
            let Exposure { sampling, rays: count, min_spacing: spacing, .. } = &mut vessel.exposure;
            (*sampling, *count, *spacing) = (
                Some(Sampling::Grid),
                omit_default(GRID_RAYS, rays),
                Some(min_spacing).filter(|spacing| !is_default(spacing)),
            );
        }
        Ok(())
    }

    /// None, if loading would give the same ones.
    pub(super) fn describe_direction_keys(&self) -> Result<Entries<u32>> {
        let (mut keys, mut seen) = (Vec::new(), fxhash::FxHashSet::default());
        for &vessel in self.world.vessels() {
            keys.extend(
                self.world.directions(vessel)?.map(|(key, _)| key).filter(|&key| seen.insert(key)),
            );
        }
        if keys.iter().map(|key| key.0).eq(0..keys.len() as u32) {
            keys.clear();
        }
        Ok(keys.into_iter().map(|key| (self.get_name(key), key.0)).collect())
    }

    pub(super) fn describe_casting(&self) -> Casting {
        let CastPolicy { casts_per_tick, active_vessel, others_share } = self.world.cast_policy();
        Casting {
            casts_per_tick,
            casts_left: omit_default(casts_per_tick, self.world.casts_left()).flatten(),
            active_vessel: active_vessel.map(|vessel| self.get_name(vessel)),
            others_share: omit_default(CastPolicy::default().others_share, others_share),
        }
    }
}
