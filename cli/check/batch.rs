//! Sets of resources as bit masks.

use ullage_engine::ResourceId;

/// Up to 64 resources, which the searches follow at once as the bits of a word.
#[derive(Clone, Copy)]
pub struct ResourceBatch<'a>(pub &'a [ResourceId]);

impl<'a> ResourceBatch<'a> {
    /// `resources` must be in order.
    pub fn split(resources: &'a [ResourceId]) -> impl Iterator<Item = Self> {
        resources.chunks(u64::BITS as usize).map(Self)
    }

    /// 0 for a resource of another batch.
    pub fn get_bit(self, resource: ResourceId) -> u64 {
        let is_in_range = (self.0[0]..=self.0[self.0.len() - 1]).contains(&resource);
        is_in_range
            .then(|| self.0.binary_search(&resource).ok())
            .flatten()
            .map_or(0, |index| 1 << index)
    }

    pub fn iter_resources(self, bits: u64) -> impl Iterator<Item = ResourceId> {
        self.0
            .iter()
            .enumerate()
            .filter(move |(index, _)| bits >> index & 1 != 0)
            .map(|(_, &resource)| resource)
    }
}
