//! Groups of containers that requests use as one, as they do those of a pipe segment.
//!
//! A group's containers are all laid out at the position of its first, with its highest priority, so
//! they are one pool. A route that reaches the part of any member is extended to that position.

use super::reach::{MAX_SPANS, Reach, SPANS, Span, spans_contain};
use super::steps::Route;
use crate::error::{Result, check_limit};
use crate::ids::ResourceId;
use crate::model::{CompileContext, ContainerRow, Containers};
use crate::storage::{Col, state, to_range};
use bumpalo::collections::Vec as BumpVec;
use bytemuck::{Pod, Zeroable};

/// One container of a group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Member {
    pub(super) resource: ResourceId,
    pub(super) pool_position: u16,
    part_position: u16,
}

state! {
    pub(super) struct ContainerGroups {
        /// Sorted.
        pub(super) members: Col<Member>,
    }
}

impl ContainerGroups {
    /// `groups` pairs each container of a group with that group's first.
    pub(super) fn compile(
        &mut self,
        context: &CompileContext,
        (groups, containers): (&[[ContainerRow; 2]], &Containers),
        (reach, routes): (&mut Reach, &mut [Route]),
    ) -> Result<()> {
        self.members.clear();
        if groups.is_empty() {
            return Ok(());
        }
        for pair in groups {
            let [part_position, pool_position] =
                pair.map(|row| reach.position[context.find_row(containers.rows.part[row])]);
            let resource = containers.rows.resource[pair[0]];
            self.members
                .append(context.arena, Member { resource, pool_position, part_position })?;
        }
        self.members.sort_unstable();
        self.extend_routes(context, reach, routes)
    }

    fn extend_routes(
        &self,
        context: &CompileContext,
        reach: &mut Reach,
        routes: &mut [Route],
    ) -> Result<()> {
        let get_key = |member: &Member| (member.resource, member.part_position);
        let by_part = context.scratch.alloc_slice_copy(&self.members);
        by_part.sort_unstable_by_key(get_key);
        let partial = routes.iter_mut().filter(|route| route.spans[1] != 0);
        let mut partial = BumpVec::from_iter_in(partial, context.scratch);
        partial.sort_unstable_by_key(|route| (route.resource, route.spans));
        let mut spans = BumpVec::<Span>::new_in(context.scratch);
        for equal in partial.chunk_by_mut(|a, b| (a.resource, a.spans) == (b.resource, b.spans)) {
            let (resource, own) = (equal[0].resource, &reach.spans[to_range(equal[0].spans)]);
            let find_index =
                |position| by_part.partition_point(|member| get_key(member) < (resource, position));
            let members =
                own.iter().flat_map(|span| &by_part[find_index(span[0])..find_index(span[1])]);
            let positions = members.map(|member| member.pool_position);
            spans.clear();
            spans.extend(
                positions
                    .filter(|&position| !spans_contain(own, position))
                    .map(|position| [position, position + 1]),
            );
            if spans.is_empty() {
                continue;
            }
            spans.extend_from_slice_copy(own);
            spans.sort_unstable();
            spans.dedup();
            let start = reach.spans.len();
            check_limit(SPANS, start + spans.len(), MAX_SPANS)?;
            reach.spans.extend(context.arena, &spans)?;
            equal
                .iter_mut()
                .for_each(|route| route.spans = [start as u32, reach.spans.len() as u32]);
        }
        Ok(())
    }

    /// Whether the pool of `resource` at `position` is a group.
    pub(super) fn has_pool(&self, resource: ResourceId, position: u16) -> bool {
        let get_key = |member: &Member| (member.resource, member.pool_position);
        self.members.binary_search_by_key(&(resource, position), get_key).is_ok()
    }

    /// The positions, outside `spans`, of the groups of `resource` that have a member within them.
    pub(super) fn iter_reached_positions(
        &self,
        resource: ResourceId,
        spans: &[Span],
    ) -> impl Iterator<Item = u16> {
        let following =
            &self.members[self.members.partition_point(|member| member.resource < resource)..];
        let members = &following[..following.partition_point(|member| member.resource == resource)];
        let groups = members.chunk_by(|a, b| a.pool_position == b.pool_position);
        let reached = groups
            .filter(|group| group.iter().any(|member| spans_contain(spans, member.part_position)));
        reached
            .map(|group| group[0].pool_position)
            .filter(|&position| !spans_contain(spans, position))
    }
}
