//! What a warp needs of the pressure model: the rows that it uses, a state hash, and rollback.

use super::PressureModel;
use super::plan::Zone;
use super::slots::Slots;
use crate::model::ContainerRow;
use crate::pipes::Pipes;
use crate::pipes::defs::MAX_FLUIDS;
use crate::pipes::table::Filters;
use crate::storage::{Rollback, Row, State, mix_hash};
use bytemuck::cast_slice;
use ullage_kernels::pipes::{amount_plane, fluid_plane};

/// Hashes two words and their index. It is 0 if `first` is, so empty planes add nothing to a sum.
#[inline(always)]
fn hash_words(first: u64, second: u64, index: usize) -> u64 {
    let key = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let other = second ^ first.rotate_left(29) ^ key.rotate_left(31) ^ 0xc2b2_ae3d_27d4_eb4f;
    let product = u128::from(first ^ key) * u128::from(other);
    if first == 0 { 0 } else { product as u64 ^ (product >> 64) as u64 }
}

impl Slots {
    /// A hash of a zone's heads and of its fluids up to an age, taken two slots at a time.
    fn hash_zone(&self, zone: &Zone, depth: usize) -> u64 {
        let (slots, mut sum) = (zone.slots.to_range(), 0_u64);
        let heads: &[u64] = cast_slice(&self.heads[slots.clone()]);
        for (&pair, index) in heads.iter().zip(slots.start / 2..) {
            sum = sum.wrapping_add(hash_words(pair, 0, index));
        }
        for age in 0..depth {
            let [amounts, fluids] = [amount_plane(age), fluid_plane(age)].map(|plane| {
                cast_slice::<_, u64>(&self.planes[plane * self.stride..][slots.clone()])
            });
            let indices = (age + 1) * self.stride + slots.start / 2..;
            for ((&pair, &fluids), index) in amounts.iter().zip(fluids).zip(indices) {
                // Amounts are below 2^31, so this sets the top bit of each half that is not 0.
                let nonzero = ((pair + 0x7fff_ffff_7fff_ffff) >> 31) & 0x1_0000_0001;
                sum = sum.wrapping_add(hash_words(pair, fluids & (nonzero * 0xffff), index));
            }
        }
        sum
    }
}

impl Pipes {
    /// Visits every container that a tank or a pipe end of the pressure model can read or write.
    pub(crate) fn for_each_pressure_container(&self, visit: impl FnMut(ContainerRow)) {
        self.pressure
            .plan
            .container_stores
            .balances
            .iter()
            .map(|balance| balance.container)
            .for_each(visit);
    }

    /// Visits the row of every request that powers a pump.
    pub(crate) fn for_each_pump_request<Requests>(&self, visit: impl FnMut(Row<Requests>)) {
        let pump_groups = self.pressure.plan.pump_groups.iter();
        let requests = pump_groups.map(|group| group.request as usize);
        let requests = requests.chain(self.segments.iter_pump_requests()).map(Row::new);
        requests.filter_map(Row::some).for_each(visit);
    }

    /// A hash of every head and every store of the pipes' own, which holds until the next compile.
    /// Of the segment model it has only the regime. A zone that has slept since the last call costs nothing.
    pub(crate) fn compute_state_hash(&mut self) -> u64 {
        let (PressureModel { plan, slots }, mut sum) =
            (&mut self.pressure, self.segments.compute_regime_hash(&self.fittings));
        for zone in plan.zones.iter_mut() {
            if zone.needs != 0 || zone.fingerprint == 0 {
                let counted = zone.needs & Zone::FLUID_COUNT == 0;
                let depth = if counted { zone.depth.into() } else { MAX_FLUIDS };
                zone.fingerprint = slots.hash_zone(zone, depth) | 1;
            }
            sum = sum.wrapping_add(zone.fingerprint);
        }
        sum
    }

    /// Visits the bytes of all the state that ticks write. No tick changes their lengths, but
    /// filling a store with a new fluid may. After writing them, call [`Pipes::reset_caches`].
    pub(crate) fn visit_rollback_state(&mut self, mut visit: impl FnMut(&mut [u8])) {
        let filters = Filters { by_row: &self.fittings.filter, accepted: &self.accepted };
        let model = &mut self.pressure;
        for index in 0..model.plan.zones.len() {
            let mut zone = model.plan.zones[index];
            if zone.needs & Zone::FLUID_COUNT != 0 {
                model.count_fluids(&mut zone, filters);
                zone.needs = zone.needs & !Zone::FLUID_COUNT | Zone::ROUTING;
                model.plan.zones[index] = zone;
            }
        }
        // The first range is every slot of a column. Only `planes` is long enough for the second.
        let slot_count = model.slots.heads.len();
        let planes_in_use = amount_plane(model.plan.max_depth) * model.slots.stride;
        let ranges = [0..slot_count, slot_count..planes_in_use];
        model.slots.visit_rollback_ranges(ranges.into_iter(), &mut visit);
    }

    /// A hash of all that decides what the pipes' next ticks do.
    pub(crate) fn compute_input_checksum(&mut self) -> u64 {
        let tables = [self.fittings.compute_checksum(), self.joins.compute_checksum()];
        let columns = tables
            .into_iter()
            .chain([self.accepted.compute_checksum(), self.segments.compute_store_checksum()]);
        columns.fold(self.compute_state_hash(), mix_hash)
    }

    /// The most bytes that [`Pipes::visit_rollback_state`] visits, until the next compile.
    pub(crate) fn count_rollback_bytes(&self) -> usize {
        self.pressure.slots.count_rollback_bytes()
            + self.segments.count_rollback_bytes(&self.fittings)
    }

    /// Discards all that was derived from the state.
    pub(crate) fn reset_caches(&mut self) {
        self.pressure.reset_caches();
    }
}

impl PressureModel {
    /// Discards all that was derived from the heads and fluids.
    pub(super) fn reset_caches(&mut self) {
        self.plan.zones.iter_mut().for_each(|zone| zone.needs = Zone::FLUID_COUNT | Zone::RELAXING);
        self.plan.needs_pump_update = true;
    }
}

#[cfg(test)]
mod tests {
    use crate::*;

    #[test]
    fn state_hash_depends_only_on_heads_and_fluids() -> Result<()> {
        let mut world = World::new();
        let [water, oil] = [(); 2].map(|()| world.add_resource(ResourceDef::default()).unwrap());
        let root = world.add_vessel(&PartDef::default())?.1;
        let head = Some(Head { pressure: 30, suction: 0 });
        let source_end = world.add_fitting(root, &FittingDef::end([0; 3], Side::East, head))?;
        for x in 1..20 {
            world.add_fitting(root, &FittingDef::pipe([x, 0, 0]))?;
        }
        let mut hash_with_fluids = |fluids: &[ResourceId]| {
            let fluids =
                Vec::from_iter(fluids.iter().map(|&resource| Fluid { resource, amount: 200 }));
            world.set_fluids(source_end, &fluids).and_then(|()| world.prepare()).unwrap();
            world.simulation.vessels[0].pipes.visit_rollback_state(|_| {});
            world.simulation.vessels[0].pipes.compute_state_hash()
        };
        let hashes = [&[][..], &[water], &[oil], &[oil, water], &[], &[water, oil]]
            .map(&mut hash_with_fluids);
        assert_eq!(hashes[0], hashes[4]);
        assert_eq!(std::collections::HashSet::from(hashes).len(), 5);

        let mut saved = Vec::new();
        world.simulation.vessels[0].pipes.visit_rollback_state(|bytes| saved.push(bytes.to_vec()));
        let collect_hashes = |world: &mut World| {
            let tick =
                |_| world.tick().map(|()| world.simulation.vessels[0].pipes.compute_state_hash());
            (0..400).map(tick).collect::<Result<Vec<_>>>()
        };
        let first = collect_hashes(&mut world)?;
        assert!(first[..50].windows(2).all(|pair| pair[0] != pair[1]) && first[398] == first[399]);
        let mut saved = saved.iter();
        let pipes = &mut world.simulation.vessels[0].pipes;
        pipes.visit_rollback_state(|bytes| bytes.copy_from_slice(saved.next().unwrap()));
        pipes.reset_caches();
        assert_eq!(collect_hashes(&mut world)?, first);
        Ok(())
    }
}
