//! Requests compiled into steps, in the order that a tick runs them.
//!
//! A step is one instruction: one plain resource, consumed or produced. Requests that share no
//! resource, even through others, cannot affect each other. They form separate groups, and a group in
//! which a tick changed nothing sleeps until something wakes it.

use super::Flow;
use super::commands::Verb;
use super::pools::Supply;
use super::reach::Reach;
use super::requests::RequestRow;
use crate::error::{Result, check_limit};
use crate::ids::ResourceId;
use crate::model::{AreaQueries, CompileContext, FlowMode, Ingredient, PartRow, Resource};
use crate::storage::{Col, Table, find_root, merge_sets, state, to_range};
use bumpalo::collections::Vec as BumpVec;
use bytemuck::{Pod, Zeroable};

/// The most instructions in one vessel, once recipes are expanded.
const MAX_STEPS: usize = 1 << 20;

pub(super) const NO_QUERY: u16 = u16::MAX;

/// The commonest kinds of request, each of which has a fast path through a tick, and then the rest.
pub(super) mod form {
    pub(in crate::flow) const DRAW_ONE: u8 = 0;
    /// Of two different resources, as an engine does.
    pub(in crate::flow) const DRAW_TWO: u8 = 1;
    pub(in crate::flow) const FILL_ONE: u8 = 2;
    pub(in crate::flow) const GENERAL: u8 = 3;
    /// General, and with a total.
    pub(in crate::flow) const COUNTED: u8 = 4;
}

/// One request's entry in the run order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CompiledRequest {
    pub(super) steps: [u32; 2],
    pub(super) row: RequestRow,
    pub(super) form: u8,
    /// It and the request before it have one step each, on the same route.
    pub(super) shares_route: u8,
}

/// Where a step's amount comes from.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Source {
    pub(super) share: f64,
    pub(super) command: u16,
    /// Its entry in the vessel's `AreaQueries`, or `NO_QUERY`.
    pub(super) query: u16,
    /// It is the one step of a command with a total that counts toward it.
    pub(super) counts: u16,
    /// An index into `Steps::run_order`.
    pub(super) compiled: u16,
}

/// What a step reaches, and how far through it it has got.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Route {
    /// A range of `Reach::spans`; empty for the whole vessel.
    pub(super) spans: [u32; 2],
    /// It reaches nothing in the levels outside this range.
    pub(super) levels: [u16; 2],
    /// All that it reaches in earlier levels is spent.
    pub(super) cursor: u16,
    /// An index into `Pools::supplies`.
    pub(super) supply: u16,
    pub(super) resource: ResourceId,
    /// A `Verb` and a `FlowMode`.
    pub(super) verb: u8,
    pub(super) mode: u8,
}

impl Route {
    #[inline]
    pub(super) fn fills(&self) -> bool {
        self.verb != Verb::Consume as u8
    }

    #[inline]
    pub(super) fn vents(&self) -> bool {
        self.verb == Verb::ProduceAndVent as u8
    }

    #[inline]
    pub(super) fn even(&self) -> bool {
        self.mode == FlowMode::VesselEven as u8
    }
}

/// Requests that affect each other, and the resources through which they do.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Group {
    pub(super) run_order: [u32; 2],
    pub(super) steps: [u32; 2],
    pub(super) supplies: [u16; 2],
    /// Its next tick may differ from its last.
    pub(super) awake: u16,
    /// Its steps' amounts need working out again.
    pub(super) stale: u16,
}

state! {
    pub(super) struct Steps {
        pub(super) groups: Col<Group>,
        pub(super) run_order: Col<CompiledRequest>,
        /// By request row.
        pub(super) group_of: Col<u16>,
        pub(super) order_index: Col<u16>,
        /// By step, as are the rest: units in one tick at the full rate.
        pub(super) amount: Col<f64>,
        /// The one pool that it is working on, or one of the sentinels of `pools::head`.
        pub(super) head: Col<u32>,
        /// See `fast_path::shortcut`.
        pub(super) shortcut: Col<u32>,
        pub(super) route: Col<Route>,
        pub(super) source: Col<Source>,
        /// Units thrown away in the last tick. Empty if no step vents.
        pub(super) vented: Col<f64> => rollback,
    }
}

/// A step before the requests are put in order.
#[derive(Clone, Copy)]
struct Draft {
    route: Route,
    source: Source,
}

impl Flow {
    /// Expands every request's steps, and returns them with each request's range of them.
    fn draft_steps<'a>(
        &mut self,
        context: &CompileContext<'a>,
        area_queries: &mut AreaQueries,
    ) -> Result<(&'a [Draft], &'a [[u32; 2]])> {
        let Self { requests, commands, overrides, reach, .. } = self;
        let mut drafts = BumpVec::with_capacity_in(2 * commands.len(), context.scratch);
        let ranges = context.scratch.alloc_slice_fill_copy(requests.len(), [0; 2]);
        area_queries.part.clear();
        area_queries.toward.clear();
        let shapes = &*commands.shape;
        let described = requests.part.iter().zip(&*requests.commands).zip(&*requests.overrides);
        for (range, ((&part, &own_commands), &own_overrides)) in ranges.iter_mut().zip(described) {
            let (part, first) = (context.find_row(part), drafts.len());
            let mut changes = to_range(own_overrides);
            for command in to_range(own_commands) {
                let shape = shapes[command];
                let query =
                    if shape.per_area == 0 { NO_QUERY } else { area_queries.part.len() as u16 };
                if query != NO_QUERY {
                    area_queries.part.append(context.arena, part)?;
                    area_queries.toward.append(context.arena, shape.toward)?;
                }
                let own_changes = changes.start..changes.start + usize::from(shape.overrides);
                changes.start = own_changes.end;
                let whole = [Ingredient { resource: shape.resource, share: 1.0 }];
                let ingredients = match context.resources.get(shape.resource)? {
                    Resource::Recipe(ingredients) => ingredients,
                    Resource::Plain(_) => &whole[..],
                };
                for (index, &Ingredient { resource, share }) in ingredients.iter().enumerate() {
                    let change = own_changes.clone().map(|index| overrides.read(index));
                    let change = change
                        .into_iter()
                        .find(|candidate| candidate.resource == resource)
                        .unwrap_or_default();
                    let default_mode = context.resources.get_plain(resource)?.flow;
                    let mode =
                        change.flow.or(FlowMode::from_code(shape.flow)).unwrap_or(default_mode);
                    let spans = reach.add_route_spans(context, part, mode)?;
                    let route = Route {
                        spans,
                        resource,
                        verb: shape.verb,
                        mode: mode as u8,
                        ..Route::zeroed()
                    };
                    let counts = u16::from(index == 0 && shape.has_total());
                    let share = change.share.unwrap_or(share);
                    drafts.push(Draft {
                        route,
                        source: Source {
                            share,
                            command: command as u16,
                            query,
                            counts,
                            compiled: 0,
                        },
                    });
                }
                check_limit("instructions in one vessel's requests", drafts.len(), MAX_STEPS)?;
            }
            // Only steps on one resource affect each other, so each resource's can go together.
            drafts[first..].sort_unstable_by_key(|Draft { route, source }| {
                (route.resource, route.verb, route.mode.min(FlowMode::Vessel as u8), source.command)
            });
            *range = [first as u32, drafts.len() as u32];
        }
        area_queries.area.reset(context.arena, area_queries.part.len(), 0.0)?;
        Ok((drafts.into_bump_slice(), ranges))
    }

    /// Compiles the steps, and lists the supplies by group. `held` is the resource of each container.
    /// Returns each of the world's resources' index among the supplies.
    pub(super) fn compile_steps<'a>(
        &mut self,
        context: &CompileContext<'a>,
        held: &[ResourceId],
        area_queries: &mut AreaQueries,
    ) -> Result<&'a [u16]> {
        let (arena, scratch) = (context.arena, context.scratch);
        let (drafts, ranges) = self.draft_steps(context, area_queries)?;
        let resources = context.resources.all().len();
        let parents = scratch.alloc_slice_fill_with(resources, |resource| resource as u32);
        let present = scratch.alloc_slice_fill_copy(resources, false);
        held.iter().for_each(|resource| present[resource.index()] = true);
        drafts.iter().for_each(|draft| present[draft.route.resource.index()] = true);
        for pair in ranges.iter().flat_map(|&own| drafts[to_range(own)].windows(2)) {
            merge_sets(parents, [0, 1].map(|end| pair[end].route.resource.index()));
        }
        let mut listed = BumpVec::new_in(scratch);
        listed.extend(
            (0..resources)
                .filter(|&index| present[index])
                .map(|index| (find_root(parents, index), index)),
        );
        listed.sort_unstable();

        let (steps, supplies) = (&mut self.steps, &mut self.pools.supplies);
        let supply_of = scratch.alloc_slice_fill_copy(resources, 0);
        supplies.clear();
        steps.groups.clear();
        // The first group has no supplies, and is for the requests with no commands.
        for members in [&[][..]].into_iter().chain(listed.chunk_by(|a, b| a.0 == b.0)) {
            let (group, first) = (steps.groups.len() as u16, supplies.len() as u16);
            for &(_, resource) in members {
                supply_of[resource] = supplies.len() as u16;
                supplies.append(arena, Supply::new(ResourceId(resource as u16), group))?;
            }
            let supplies = [first, supplies.len() as u16];
            steps
                .groups
                .append(arena, Group { supplies, awake: 1, stale: 1, ..Group::zeroed() })?;
        }
        steps.group_of.reset(arena, ranges.len(), 0)?;
        for (group, &own) in steps.group_of.iter_mut().zip(ranges) {
            if let Some(draft) = drafts[to_range(own)].first() {
                *group = supplies[usize::from(supply_of[draft.route.resource.index()])].group;
            }
        }
        steps.sort_requests(context, drafts, ranges, &self.requests.priority, supply_of)?;
        Ok(supply_of)
    }
}

impl Reach {
    fn add_route_spans(
        &mut self,
        context: &CompileContext,
        part: PartRow,
        mode: FlowMode,
    ) -> Result<[u32; 2]> {
        Ok(match mode {
            FlowMode::Part => {
                let (position, first) = (self.position[part], self.spans.len() as u32);
                self.spans.append(context.arena, [position, position + 1])?;
                [first, first + 1]
            }
            FlowMode::Crossfeed => self.get_spans(part),
            FlowMode::Vessel | FlowMode::VesselEven => [0, 0],
        })
    }
}

impl Steps {
    fn sort_requests(
        &mut self,
        context: &CompileContext,
        drafts: &[Draft],
        ranges: &[[u32; 2]],
        priority: &[f64],
        supply_of: &[u16],
    ) -> Result<()> {
        let (arena, count) = (context.arena, drafts.len());
        self.run_order.reset(arena, ranges.len(), CompiledRequest::zeroed())?;
        self.amount.reset(arena, count, 0.0)?;
        self.head.reset(arena, count, 0)?;
        self.shortcut.reset(arena, count, super::fast_path::shortcut::NONE)?;
        self.order_index.reset(arena, ranges.len(), 0)?;
        self.route.reset(arena, count, Route::zeroed())?;
        self.source.reset(arena, count, Source::zeroed())?;
        let vents = drafts.iter().any(|draft| draft.route.vents());
        self.vented.reset(arena, if vents { count } else { 0 }, 0.0)?;

        let (groups, group_of) = (&mut *self.groups, &*self.group_of);
        for (&group, &own) in group_of.iter().zip(ranges) {
            groups[usize::from(group)].run_order[1] += 1;
            groups[usize::from(group)].steps[1] += own[1] - own[0];
        }
        let mut next = (0, 0);
        for Group { run_order, steps, .. } in groups.iter_mut() {
            let start = next;
            next = (start.0 + run_order[1], start.1 + steps[1]);
            (*run_order, *steps) = ([start.0; 2], [start.1; 2]);
        }
        let order = context.scratch.alloc_slice_fill_with(ranges.len(), RequestRow::new);
        order.sort_unstable_by(|&a, &b| priority[b].total_cmp(&priority[a]).then(a.cmp(&b)));
        let (run_order, routes, sources) =
            (&mut *self.run_order, &mut *self.route, &mut *self.source);
        for &row in &*order {
            let (group, own) =
                (&mut groups[usize::from(group_of[row])], &drafts[to_range(ranges[row])]);
            let steps = [group.steps[1], group.steps[1] + own.len() as u32];
            let compiled = group.run_order[1] as u16;
            self.order_index[row] = compiled;
            let form = classify_steps(own);
            let route_key = |route: &Route| (route.spans, route.resource, route.mode);
            let shares_route = matches!(form, form::DRAW_ONE | form::FILL_ONE)
                && group.run_order[1] > group.run_order[0]
                && run_order[usize::from(compiled) - 1].form == form
                && route_key(&routes[steps[0] as usize - 1]) == route_key(&own[0].route);
            run_order[usize::from(compiled)] =
                CompiledRequest { steps, row, form, shares_route: shares_route.into() };
            (group.run_order[1], group.steps[1]) = (group.run_order[1] + 1, steps[1]);
            for (step, draft) in to_range(steps).zip(own) {
                routes[step] =
                    Route { supply: supply_of[draft.route.resource.index()], ..draft.route };
                sources[step] = Source { compiled, ..draft.source };
            }
        }
        Ok(())
    }
}

fn classify_steps(steps: &[Draft]) -> u8 {
    match steps {
        _ if steps.iter().any(|step| step.source.counts != 0) => form::COUNTED,
        _ if steps.iter().any(|step| step.route.vents()) => form::GENERAL,
        [one] if one.route.fills() => form::FILL_ONE,
        [_] => form::DRAW_ONE,
        [a, b] if !a.route.fills() && !b.route.fills() && a.route.resource != b.route.resource => {
            form::DRAW_TWO
        }
        _ => form::GENERAL,
    }
}
