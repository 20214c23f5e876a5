//! Reading a vessel's table.

use super::cache::{Freshness, NEVER};
use super::octahedral_grid::Neighbour;
use super::table::decode_area;
use super::{Exposure, Lookup};
use crate::error::{Result, check_number};
use crate::model::PartRow;
use crate::raycast::SurfaceLoad;

/// How complete a table is, in directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TableStatus {
    /// All of them.
    pub directions: usize,
    /// Those that a look-up would not cast.
    pub up_to_date: usize,
    /// Those that a budget would: the rest, and any that wait for the periodic recast.
    pub to_cast: usize,
}

#[inline]
fn interpolate_area(codes: [u16; 3], neighbours: &[Neighbour; 3]) -> f64 {
    let [a, b, c] = [0, 1, 2].map(|index| decode_area(codes[index], neighbours[index].weight));
    (a + b + c).into()
}

impl Exposure {
    /// `time` is the world's, in seconds.
    pub(crate) fn get_table_status(&mut self, time: f64) -> TableStatus {
        let (pairs, min_stamp) = (&self.table.pairs, self.stamps.invalidated_at);
        TableStatus {
            directions: 2 * pairs.len(),
            up_to_date: 2 * pairs.iter().filter(|pair| pair.stamp >= min_stamp).count(),
            to_cast: 2 * self.count_due_pairs(time),
        }
    }

    pub(crate) fn check_table_direction(&self, direction: usize) -> Result<()> {
        let exists = direction < self.settings.table_directions as usize;
        let expected = "below its number of directions";
        check_number("a table's direction", direction as f64, exists, expected).map(drop)
    }

    /// The vessel has a table, and `direction` has been checked.
    pub(crate) fn get_table_direction(&self, direction: usize) -> [f64; 3] {
        self.table.grid.get_direction(direction).into()
    }
}

/// The vessel has a table, and each slice of areas has one for each part.
impl Lookup<'_> {
    pub(crate) fn read_table_entries(&mut self, direction: usize, areas: &mut [f64]) -> Freshness {
        let mut neighbours = Neighbour::single(direction);
        let freshness = self.cast_nearest_pair(&mut neighbours);
        self.interpolate_areas(&neighbours, areas, |area, estimate| *area = estimate);
        freshness
    }

    #[inline]
    pub(crate) fn estimate_area(
        &mut self,
        row: PartRow,
        toward: [f64; 3],
    ) -> Result<(f64, Freshness)> {
        let (neighbours, freshness) = self.resolve_direction(toward)?;
        let table = &self.exposure.table;
        let codes = neighbours.map(|neighbour| table.get_entries(neighbour.direction)[row]);
        Ok((interpolate_area(codes, &neighbours), freshness))
    }

    pub(crate) fn estimate_areas(
        &mut self,
        toward: [f64; 3],
        areas: &mut [f64],
    ) -> Result<Freshness> {
        let (neighbours, freshness) = self.resolve_direction(toward)?;
        self.interpolate_areas(&neighbours, areas, |area, estimate| *area = estimate);
        Ok(freshness)
    }

    /// The table has loads.
    pub(crate) fn estimate_load(&mut self, toward: [f64; 3]) -> Result<(SurfaceLoad, Freshness)> {
        let (neighbours, freshness) = self.resolve_direction(toward)?;
        let mut load = SurfaceLoad::default();
        for Neighbour { direction, weight } in neighbours {
            load.add_scaled(&self.exposure.table.loads[direction], weight.into());
        }
        Ok((load, freshness))
    }

    /// Calls `write` with each of `areas` and that part's estimate.
    #[inline]
    pub(super) fn interpolate_areas(
        &self,
        neighbours: &[Neighbour; 3],
        areas: &mut [f64],
        write: impl Fn(&mut f64, f64),
    ) {
        let table = &self.exposure.table;
        let [a, b, c] = neighbours.map(|neighbour| table.get_entries(neighbour.direction));
        for (((area, &a), &b), &c) in areas.iter_mut().zip(a).zip(b).zip(c) {
            write(area, interpolate_area([a, b, c], neighbours));
        }
    }

    #[inline]
    fn is_stale(&self, neighbour: &Neighbour) -> bool {
        let stamp = self.exposure.table.pairs[neighbour.direction / 2].stamp;
        neighbour.weight > 0.0 && stamp < self.exposure.stamps.invalidated_at
    }

    /// The entries to interpolate for `toward`, after at most one cast.
    #[inline]
    fn resolve_direction(&mut self, toward: [f64; 3]) -> Result<([Neighbour; 3], Freshness)> {
        let mut neighbours = self.exposure.table.find_neighbours(toward)?;
        let is_stale = neighbours.iter().any(|neighbour| self.is_stale(neighbour));
        let freshness = if is_stale {
            self.resolve_stale(toward, &mut neighbours)
        } else {
            Freshness::default()
        };
        Ok((neighbours, freshness))
    }

    /// A moving vessel is invalidated before its table pays off, so its first look-ups are direct
    /// casts. Once the spare directions are used up, look-ups fill the table.
    #[cold]
    fn resolve_stale(&mut self, toward: [f64; 3], neighbours: &mut [Neighbour; 3]) -> Freshness {
        let spare = self.exposure.find_spare(toward);
        let Some((direction, is_cast)) =
            spare.filter(|spare| spare.1 || self.counter.try_acquire())
        else {
            return self.cast_nearest_pair(neighbours);
        };
        if !is_cast {
            let (inputs, mut scratch) =
                ((self.parts, self.context.meshes), self.workers.lock_scratch());
            self.exposure.fill_scene(self.parts, self.context, &mut scratch);
            if let Some(job) = self.exposure.build_spare_job(inputs, direction, toward) {
                job.run(&mut scratch, self.context.time);
            }
        }
        *neighbours = Neighbour::single(direction);
        Freshness::default()
    }

    /// Casts the out-of-date neighbour with the greatest weight, and gives the weights of the other
    /// such neighbours to those that are up to date. If the cap allows no cast, only those that have
    /// never been cast lose their weights.
    pub(super) fn cast_nearest_pair(&mut self, neighbours: &mut [Neighbour; 3]) -> Freshness {
        let stale = neighbours.iter().filter(|neighbour| self.is_stale(neighbour));
        let Some(nearest) = stale.max_by(|a, b| a.weight.total_cmp(&b.weight)) else {
            return Freshness::default();
        };
        let (pair_index, context) = (nearest.direction / 2, self.context);
        let is_allowed = self.counter.try_acquire();
        if is_allowed {
            let (exposure, mut scratch) = (&mut *self.exposure, self.workers.lock_scratch());
            exposure.fill_scene(self.parts, context, &mut scratch);
            let is_selected = |index, _: &_| index == pair_index;
            if let Some(job) = exposure.iter_jobs((self.parts, context.meshes), is_selected).next()
            {
                job.run(&mut scratch, context.time);
            }
            exposure.recount_due_pairs(context.time);
        }
        let (mut oldest_time, mut is_reweighted) = (f64::INFINITY, false);
        for neighbour in neighbours.iter_mut().filter(|neighbour| self.is_stale(neighbour)) {
            let cast_at = self.exposure.table.pairs[neighbour.direction / 2].cast_at;
            oldest_time = oldest_time.min(cast_at);
            if is_allowed || cast_at == NEVER {
                (neighbour.weight, is_reweighted) = (0.0, true);
            }
        }
        let total_weight: f32 = neighbours.iter().map(|neighbour| neighbour.weight).sum();
        if is_reweighted && total_weight > 0.0 {
            neighbours.iter_mut().for_each(|neighbour| neighbour.weight /= total_weight);
        }
        Freshness::new(is_allowed, oldest_time, context.time)
    }
}
