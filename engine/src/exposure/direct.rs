//! Casts that are made at once and not cached.

use super::scene_cache::Caster;
use super::{Lookup, normalize_direction};
use crate::error::{Result, check_length, check_limit, require};
use crate::model::AreaQueries;
use crate::raycast::CastRequest;
use crate::storage::{Row, Table};
use bumpalo::{Bump, collections::Vec as BumpVec};

/// The most pixels along one side of [`World::exposure_image`](crate::World::exposure_image).
pub const MAX_IMAGE_SIDE: usize = 8192;

/// A part's exposure in one direct cast.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PartArea {
    /// Square metres.
    pub area: f64,
    /// The mean of the points hit, in the vessel's frame. `None` where the area is 0.
    pub centre: Option<[f64; 3]>,
    /// How many of its colliders are switched on. With none, it has no area from any side.
    pub colliders: u32,
}

/// Where one ray of an image meets a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pixel {
    /// The part's index in [`World::parts`](crate::World::parts).
    pub part: u16,
    /// Metres toward the source, from an arbitrary plane.
    pub height: f32,
}

impl Lookup<'_> {
    /// Counts one cast outside the cap, and calls `cast` with a filled scene and empty scratch.
    pub(super) fn cast_once<T>(&mut self, cast: impl FnOnce(Caster, &Bump) -> T) -> T {
        let mut scratch = self.workers.lock_scratch();
        self.exposure.fill_scene(self.parts, self.context, &mut scratch);
        self.counter.add_uncapped(1);
        cast(self.exposure.get_caster(self.context.meshes), scratch.reset())
    }

    pub(crate) fn cast_areas(&mut self, toward: [f64; 3], areas: &mut [PartArea]) -> Result<()> {
        let toward = normalize_direction(toward)?;
        check_length(self.parts.len(), areas.len())?;
        areas.fill(PartArea::default());
        let request = CastRequest { has_centres: true, ..CastRequest::default() };
        self.cast_once(|caster, scratch| {
            caster.cast(toward, request, scratch, |part, result| {
                let area = result.get_area(0);
                areas[part].area = area;
                areas[part].centre = (area > 0.0).then(|| result.compute_centre());
            });
        });
        let colliders = &self.exposure.colliders;
        for (row, &enabled) in colliders.enabled.iter().enumerate() {
            let owner = colliders.find_owner(Row::new(row), self.context.directory);
            areas[owner].colliders += u32::from(enabled);
        }
        Ok(())
    }

    /// Reads the area that each of `queries` would get with no cap. It caches none of them, so later
    /// ticks are unaffected.
    pub(crate) fn read_queried_areas(&mut self, queries: &AreaQueries, areas: &mut [f64]) {
        areas.fill(0.0);
        for index in 0..self.exposure.directions.len() {
            let direction = self.exposure.directions.get(index);
            for query in (0..areas.len()).filter(|&query| queries.toward[query] == direction.key) {
                let cache = &mut self.exposure.cache;
                let entry =
                    *cache.get_entry(self.parts, (index, direction.key), queries.part[query]);
                areas[query] =
                    if self.exposure.is_up_to_date(&entry) { entry.area } else { f64::NAN };
            }
            if areas.iter().any(|area| area.is_nan()) {
                self.cast_once(|caster, scratch| {
                    let stale = queries.part.iter().zip(&*areas).filter(|query| query.1.is_nan());
                    let rows = BumpVec::from_iter_in(stale.map(|query| *query.0), scratch);
                    let results = caster.cast_rows(direction.to_unit_vector(), &rows, scratch);
                    let stale = areas.iter_mut().filter(|area| area.is_nan());
                    stale.zip(results).for_each(|(area, result)| *area = result.0);
                });
            }
        }
    }

    pub(crate) fn render_image(
        &mut self,
        toward: [f64; 3],
        side: usize,
    ) -> Result<Vec<Option<Pixel>>> {
        let toward = normalize_direction(toward)?;
        require(side > 0, "an image needs at least 1 pixel along each side")?;
        check_limit("pixels along a side of an image", side, MAX_IMAGE_SIDE)?;
        let mut pixels = vec![None; side * side];
        self.cast_once(|caster, _| {
            if let Some((scene, cast)) = caster.build_cast(toward, &Bump::new()) {
                scene.render_image(cast, side, |index, part, height| {
                    pixels[index] = part.some().map(|row| Pixel { part: row.0, height });
                });
            }
        });
        Ok(pixels)
    }
}
