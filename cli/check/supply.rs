//! Requests that get no supply, and why.

use super::analysis::VesselAnalysis;
use super::batch::ResourceBatch;
use super::blockers::{AdjacencyList, SupplyPath};
use super::finding::{Finding, FindingKind, Subjects};
use super::pipe_faults::{PipeFault, PipeFaultFinder};
use super::reach::build_use_filter;
use super::usage::{ContainerRef, ResourceUse};
use crate::inspect::JointKind;
use crate::text::{Labelled, deduplicate, format_labels, format_quantity, group_by_key};
use fxhash::FxHashMap;
use std::cell::{Cell, LazyCell, OnceCell};
use ullage_engine::{FlowMode, PartId, RequestId, ResourceId, Verb};
use ullage_formats::Scenario;

/// The budget for fault searches, in parts and fittings visited. Each search visits the whole
/// vessel, so this allows about 250 resources at 60,000 parts.
const SEARCH_BUDGET: usize = 1 << 24;

/// Why a request has no supply of a resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ShortageCause {
    NoContainer,
    AllLocked,
    AllEmpty,
    /// None is stored, and this request, which produces it, never runs.
    NeverProduced(RequestId),
    NotInOwnPart,
    Blocked(Option<SupplyPath>),
    /// Pipes fail to fill the containers of this part.
    Undelivered(usize, PipeFault),
}

struct SupplyChecker<'a> {
    vessel: &'a VesselAnalysis<'a>,
    neighbours: OnceCell<AdjacencyList>,
    fault_finder: OnceCell<PipeFaultFinder<'a>>,
    /// By part, the first fitting that has its containers as a store.
    fitting_by_part: FxHashMap<usize, usize>,
    remaining_searches: Cell<usize>,
}

pub(super) fn collect_findings(vessel: &VesselAnalysis, scenario: &Scenario) -> Vec<Finding> {
    let VesselAnalysis { flow_graph, usage, fluid_graph, supply_state } = vessel;
    let defs = fluid_graph.pipe_graph.defs.iter().enumerate().rev();
    let fitting_by_part = defs
        .filter_map(|(index, def)| Some((flow_graph.part_indices[&def.containers_of()?], index)));
    let checker = SupplyChecker {
        vessel,
        neighbours: OnceCell::new(),
        fault_finder: OnceCell::new(),
        fitting_by_part: fitting_by_part.collect(),
        remaining_searches: Cell::new(SEARCH_BUDGET / fluid_graph.outlets.len()),
    };
    let mut shortages = Vec::new();
    for batch in ResourceBatch::split(&usage.resources) {
        for verb in [Verb::Consume, Verb::Produce] {
            let can_supply = |container: &&ContainerRef| {
                verb == Verb::Produce || supply_state.is_stocked(container)
            };
            let served =
                build_use_filter(flow_graph, batch, usage.containers(batch).filter(can_supply));
            for resource in batch.0 {
                let uses = &usage.by_resource[resource];
                let unmet = uses
                    .resource_uses
                    .iter()
                    .filter(|resource_use| resource_use.verb == verb && !served(resource_use));
                let unmet: Vec<_> = unmet.collect();
                if !unmet.is_empty() {
                    let sources =
                        uses.containers.iter().filter(can_supply).map(|container| container.part);
                    let reasons = checker.find_causes(&unmet, &sources.collect::<Vec<_>>());
                    shortages.extend(unmet.into_iter().zip(reasons));
                }
            }
        }
    }
    shortages
        .sort_by_key(|(resource_use, _)| (resource_use.verb != Verb::Consume, resource_use.part));
    let keyed = shortages.into_iter().map(|(resource_use, shortage)| {
        (
            (resource_use.request, resource_use.part, resource_use.verb == Verb::Consume, shortage),
            resource_use.resource,
        )
    });
    let finding = |((request, part, consumes, shortage), resources): (_, Vec<ResourceId>)| {
        let (request, resources): (RequestId, _) = (request, deduplicate(resources));
        let (kind, predicate) = match shortage {
            ShortageCause::Undelivered(..) => (FindingKind::NoDelivery, "never gets"),
            _ => {
                (FindingKind::NoSupply, if consumes { "reaches no" } else { "reaches no room for" })
            }
        };
        let (subject, resource_names) =
            (request.format_label(scenario), format_labels(&resources, 3, scenario));
        let parts = vec![flow_graph.parts[part]];
        let mut subjects =
            Subjects { request: Some(request), resources, parts, ..Subjects::default() };
        let explanation = checker.describe_cause(shortage, part, &mut subjects, scenario);
        Finding {
            kind,
            message: format!("{subject} {predicate} {resource_names}: {explanation}"),
            subjects,
        }
    };
    group_by_key(keyed).into_iter().map(finding).collect()
}

impl SupplyChecker<'_> {
    /// Runs `search`, or returns `None` if the search budget is exhausted.
    fn run_search<T>(&self, search: impl FnOnce() -> T) -> Option<T> {
        self.remaining_searches.set(self.remaining_searches.get().checked_sub(1)?);
        Some(search())
    }

    fn find_paths(&self, parts: &[usize]) -> Option<Vec<Option<SupplyPath>>> {
        self.run_search(|| {
            let neighbours =
                self.neighbours.get_or_init(|| AdjacencyList::from_graph(self.vessel.flow_graph));
            neighbours.find_paths(parts.iter().copied())
        })
    }

    /// The cause for each of `unmet`, which share one resource and verb. `sources` are the parts
    /// whose containers could supply them.
    fn find_causes(&self, unmet: &[&ResourceUse], sources: &[usize]) -> Vec<ShortageCause> {
        let VesselAnalysis { usage, supply_state, .. } = self.vessel;
        let uses = &usage.by_resource[&unmet[0].resource];
        let stalled = |candidate: &&ResourceUse| {
            candidate.verb != Verb::Consume && supply_state.stalled.contains(&candidate.request)
        };
        let common_cause = match uses.resource_uses.iter().find(stalled) {
            _ if !sources.is_empty() => None,
            _ if uses.containers.is_empty() && uses.has_locked => Some(ShortageCause::AllLocked),
            _ if uses.containers.is_empty() => Some(ShortageCause::NoContainer),
            Some(producer) => Some(ShortageCause::NeverProduced(producer.request)),
            None => Some(ShortageCause::AllEmpty),
        };
        let paths = LazyCell::new(|| self.find_paths(sources));
        let reason = |(resource_use, undelivered): (&&ResourceUse, Option<ShortageCause>)| {
            undelivered.or(common_cause).unwrap_or_else(|| match resource_use.mode {
                FlowMode::Part => ShortageCause::NotInOwnPart,
                _ => ShortageCause::Blocked(
                    paths.as_ref().and_then(|paths| paths[resource_use.part]),
                ),
            })
        };
        unmet.iter().zip(self.find_delivery_faults(unmet)).map(reason).collect()
    }

    /// For each of `unmet`, what stops the fluid, if it reaches an empty container with a fitting.
    fn find_delivery_faults(&self, unmet: &[&ResourceUse]) -> Vec<Option<ShortageCause>> {
        let VesselAnalysis { usage, fluid_graph, supply_state, .. } = self.vessel;
        let fluid = unmet[0].resource;
        let empty = usage.by_resource[&fluid]
            .containers
            .iter()
            .filter(|container| !supply_state.is_stocked(container));
        let piped_parts = empty
            .map(|container| container.part)
            .filter(|part| self.fitting_by_part.contains_key(part));
        let piped_parts: Vec<_> = piped_parts.collect();
        let follow = || {
            fluid_graph.trace_fluids(ResourceBatch(&[fluid]), usage, |container| {
                supply_state.is_stocked(container)
            })
        };
        let applies = unmet[0].verb == Verb::Consume && !piped_parts.is_empty();
        let reach = applies.then(|| self.run_search(follow)).flatten();
        let Some(reach) = reach.filter(|reach| reach.arrives.contains(&1)) else {
            return vec![None; unmet.len()];
        };
        let fault_finder = self.fault_finder.get_or_init(|| PipeFaultFinder::new(fluid_graph));
        let arrives = |store: usize| reach.arrives[store] != 0;
        let faults_by_store =
            fault_finder.find_faults(fluid, arrives, |store| reach.containers[store] != 0);
        let get_fault = |part: usize| faults_by_store[fluid_graph.get_part_store(part)];
        let paths = LazyCell::new(|| self.find_paths(&piped_parts));
        let best_part = piped_parts.iter().copied().min_by_key(|&part| get_fault(part).is_none());
        let shortage = |resource_use: &&ResourceUse| {
            let part = match resource_use.mode {
                FlowMode::Part => {
                    piped_parts.binary_search(&resource_use.part).ok().map(|_| resource_use.part)?
                }
                FlowMode::Crossfeed => {
                    paths.as_ref()?[resource_use.part].filter(|path| path.obstacles == 0)?.source
                }
                _ => best_part?,
            };
            let find_nearest = || {
                self.run_search(|| {
                    fault_finder.find_nearest_fitting(self.fitting_by_part[&part], arrives)
                })
            };
            let fault = get_fault(part).or_else(find_nearest);
            Some(ShortageCause::Undelivered(
                part,
                fault.unwrap_or(PipeFault::Disconnected(None, self.fitting_by_part[&part])),
            ))
        };
        unmet.iter().map(shortage).collect()
    }

    /// Describes `shortage`, and stores the responsible joint or cells in `subjects`.
    fn describe_cause(
        &self,
        shortage: ShortageCause,
        part: usize,
        subjects: &mut Subjects,
        scenario: &Scenario,
    ) -> String {
        let parts: &[PartId] = &self.vessel.flow_graph.parts;
        let name = |part: usize| parts[part].format_label(scenario);
        let (source, joint, obstacles) = match shortage {
            ShortageCause::NoContainer => return "the vessel has no such container".into(),
            ShortageCause::AllLocked => return "every such container is locked".into(),
            ShortageCause::AllEmpty => {
                return "every unlocked container is empty, and nothing fills any".into();
            }
            ShortageCause::NeverProduced(producer) => {
                return format!("none is made, as {} never runs", producer.format_label(scenario));
            }
            ShortageCause::NotInOwnPart => {
                return format!("its flow mode is `part`, and {} has none to offer", name(part));
            }
            ShortageCause::Undelivered(store, fault) => {
                let description;
                (description, subjects.cells) = fault.describe(self.vessel.fluid_graph);
                return format!("on the way to {}, {description}", name(store));
            }
            ShortageCause::Blocked(Some(SupplyPath {
                source,
                blocker: Some(joint),
                obstacles,
            })) => (source, joint, obstacles),
            ShortageCause::Blocked(_) => return "no crossfeed or fuel line leads to any".into(),
        };
        let [first, second] = joint.ends.map(name);
        let obstacle = match joint.kind {
            JointKind::FuelLine => {
                format!("the fuel line from {first} to {second}, which runs the other way")
            }
            JointKind::ClosedPart(closed) => {
                format!(
                    "the joint between {first} and {second}, as {} allows no crossfeed",
                    name(closed)
                )
            }
            _ => format!("the joint between {first} and {second}, which allows no crossfeed"),
        };
        let others = match obstacles {
            1 => String::new(),
            _ => format!(
                ", and by {} beyond",
                format_quantity(obstacles as usize - 1, "more obstacle")
            ),
        };
        subjects.joint = joint.ends.map(|end| parts[end]).into();
        format!("the way to {} is blocked by {obstacle}{others}", name(source))
    }
}
