//! Amounts and requests over time, for the page and the spreadsheet.

use super::driver::{AdvanceMode, Driver};
use super::event_log::EventLog;
use super::initial_state::InitialState;
use super::selection::SelectedVessel;
use crate::inspect::IdleReason;
use crate::output::Progress;
use crate::text::{HOUR, clear_residue};
use anyhow::Result;
use fxhash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use ullage_engine::{
    Event, EventKind, Limit, PartId, RequestId, RequestStatus, ResourceId, Snapshot, VesselId,
    World,
};
use ullage_formats::Scenario;

/// These keep a spreadsheet within 16,384 columns.
const MAX_VESSELS: usize = 8;
pub(super) const MAX_RESOURCES: usize = 500;
pub(super) const MAX_REQUESTS: usize = 10_000;
/// The maximum event ticks at which samples are added.
const MAX_EVENT_TICKS: usize = 300;
/// A run of an hour or more gets a logarithmic time axis if 90% of its events fall within this
/// initial fraction.
const EARLY_FRACTION: f64 = 0.01;

/// What holds the units of one series.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// The containers of one of [`Recording::vessels`].
    Vessel(usize),
    /// Those of all the rest, and of whatever splits off.
    Others,
    Pipes,
}

/// Why a request moves less than its commands say.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Restriction {
    Limited(Limit),
    Idle(IdleReason),
}

/// Consecutive samples with the same fraction and restriction.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    /// The last of them.
    pub last: u32,
    /// Its mean fraction since the sample before.
    pub fraction: f32,
    pub restriction: Option<Restriction>,
}

pub struct RequestSeries {
    pub request: RequestId,
    pub spans: Vec<Span>,
    served: f64,
    /// Its most recent limit.
    limit: Option<Limit>,
}

/// By followed resource: each vessel's units, then the others', then the pipes' thousandths.
type Sums = Vec<[Option<f64>; MAX_VESSELS + 2]>;

/// The world's state at one sample tick.
struct Sample {
    time: f64,
    sums: Sums,
    /// In the order of `Recording::request_series`.
    statuses: Vec<(RequestStatus, Option<IdleReason>)>,
}

pub struct Recording {
    /// The ticks at which samples are taken.
    sample_ticks: Vec<u64>,
    /// Seconds, of the samples taken.
    pub times: Vec<f64>,
    /// The seconds within which the first event falls, if most fall at the very start.
    pub log_scale_seconds: Option<f64>,
    pub vessels: Vec<VesselId>,
    /// Where the only one of those splits off, if it is not there from the start.
    splits_at: Option<PartId>,
    /// Units at each sample.
    pub series: BTreeMap<(ResourceId, Holder), Vec<f64>>,
    pub request_series: Vec<RequestSeries>,
    pub omitted_request_count: usize,
    /// By resource, its index in `resources` if it is recorded.
    resource_indices: Vec<Option<usize>>,
    pub(super) resources: Vec<ResourceId>,
    /// By resource, the units that its largest container can hold.
    capacities: Vec<f64>,
}

impl Recording {
    /// Selects the series and the sample ticks. `world` is at the end of its run.
    pub fn plan(
        world: &mut World,
        start: &InitialState,
        selected: Option<SelectedVessel>,
        event_log: &EventLog,
        samples: usize,
    ) -> Result<Self> {
        let (clock, end) = (start.clock, world.clock().ticks);
        let length = (end - clock.ticks) as f64;
        // In ticks from the start.
        let event_tick = |event: &Event| ((event.time - clock.time()) / clock.tick).round() as u64;
        let event_ticks =
            Vec::from_iter(event_log.events.iter().map(event_tick).collect::<BTreeSet<_>>());
        let nonzero_ticks =
            &event_ticks[event_ticks.partition_point(|&event_tick| event_tick == 0)..];
        let is_front_loaded =
            nonzero_ticks.get(nonzero_ticks.len() * 9 / 10).is_some_and(|&percentile_90| {
                (percentile_90 as f64) < EARLY_FRACTION * length && length * clock.tick >= HOUR
            });

        let shares = (0..=samples).map(|step| step as f64 / samples as f64);
        let mut sample_ticks: BTreeSet<_> =
            shares.clone().map(|share| (share * length).round() as u64).collect();
        if is_front_loaded {
            sample_ticks.extend(shares.step_by(2).map(|share| length.powf(share) as u64));
        }
        let spacing = event_ticks.len().div_ceil(MAX_EVENT_TICKS).max(1);
        sample_ticks.extend(
            event_ticks
                .iter()
                .step_by(spacing)
                .flat_map(|&event_tick| [event_tick, event_tick + 1]),
        );

        let (mut vessels, mut requests) = (Vec::new(), Vec::<RequestId>::new());
        for (vessel, vessel_requests) in &start.vessels {
            if selected.is_none_or(|selected| selected.vessel == *vessel) {
                vessels.push(*vessel);
                requests.extend(vessel_requests);
            }
        }
        if let Some(SelectedVessel { vessel, splits_at: Some(_) }) = selected {
            vessels.push(vessel);
            requests.extend(world.requests(vessel)?);
        }
        let series =
            |request| RequestSeries { request, spans: Vec::new(), served: 0.0, limit: None };
        let mut request_series: Vec<_> = requests.into_iter().map(series).collect();
        let omitted_request_count = request_series.len().saturating_sub(MAX_REQUESTS);
        request_series.truncate(MAX_REQUESTS);
        vessels.truncate(MAX_VESSELS);
        Ok(Self {
            sample_ticks: sample_ticks
                .into_iter()
                .map(|stop| clock.ticks + stop)
                .filter(|&stop| stop < end)
                .chain([end])
                .collect(),
            times: Vec::new(),
            log_scale_seconds: is_front_loaded.then(|| nonzero_ticks[0] as f64 * clock.tick),
            vessels,
            splits_at: selected.and_then(|selected| selected.splits_at),
            series: BTreeMap::new(),
            request_series,
            omitted_request_count,
            resource_indices: vec![None; world.resources().len()],
            resources: Vec::new(),
            capacities: vec![0.0; world.resources().len()],
        })
    }

    /// Takes the last sample from the world as it is, and the others from a second run.
    pub fn replay(
        &mut self,
        world: &mut World,
        initial_snapshot: &Snapshot,
        mode: AdvanceMode,
    ) -> Result<()> {
        let final_sample = self.take_sample(world)?;
        world.restore(initial_snapshot)?;
        let mut driver = Driver::new(world, mode, Progress::new("Recording"))?;
        let series_indices: FxHashMap<_, _> =
            self.request_series.iter().map(|series_entry| series_entry.request).zip(0..).collect();
        let sample_ticks = std::mem::take(&mut self.sample_ticks);
        let (&end, earlier) = sample_ticks.split_last().expect("the end is always a stop");
        for &stop in earlier {
            driver.advance(world, stop, end, |events| {
                for event in events {
                    if let EventKind::Starved { request, limit } = event.kind
                        && let Some(&series_entry) = series_indices.get(&request)
                    {
                        self.request_series[series_entry as usize].limit = Some(limit);
                    }
                }
            })?;
            let sample = self.take_sample(world)?;
            self.add_sample(sample);
        }
        self.add_sample(final_sample);
        Ok(())
    }

    fn take_sample(&mut self, world: &mut World) -> Result<Sample> {
        let mut statuses = Vec::new();
        for &RequestSeries { request, .. } in &self.request_series {
            let status = world.status(request)?;
            statuses.push((
                status,
                if status.accepted { IdleReason::from_request(request, world)? } else { None },
            ));
        }
        Ok(Sample { time: world.time(), sums: self.sum_amounts(world)?, statuses })
    }

    fn add_sample(&mut self, Sample { time, sums, statuses }: Sample) {
        self.add_amounts(sums);
        let (sample, seconds) =
            (self.times.len() as u32, self.times.last().map(|last| time - last));
        for (series, (status, idle)) in self.request_series.iter_mut().zip(statuses) {
            let mean = seconds
                .map_or(status.fraction, |seconds| (status.served - series.served) / seconds);
            // Rounding makes steady intervals equal despite floating-point error in `served`.
            let fraction = ((mean * 1e4).round() / 1e4).clamp(0.0, 1.0) as f32;
            let is_running = status.accepted || status.limit.is_some();
            (series.served, series.limit) =
                (status.served, status.limit.or(series.limit).filter(|_| is_running));
            let limit = series.limit.filter(|_| fraction < 1.0);
            let restriction = limit.map(Restriction::Limited).or(idle.map(Restriction::Idle));
            let span = Span { last: sample, fraction, restriction };
            match series.spans.last_mut() {
                Some(open) if *open == (Span { last: open.last, ..span }) => open.last = sample,
                _ => series.spans.push(span),
            }
        }
        self.times.push(time);
    }

    fn sum_amounts(&mut self, world: &mut World) -> Result<Sums> {
        let mut sums = vec![[None::<f64>; MAX_VESSELS + 2]; self.resources.len()];
        let mut add = |resource: ResourceId, column: usize, units: f64| {
            let index = &mut self.resource_indices[usize::from(resource.0)];
            if index.is_none() && sums.len() < MAX_RESOURCES {
                *index = Some(sums.len());
                sums.push(Default::default());
                self.resources.push(resource);
            }
            if let Some(index) = *index {
                *sums[index][column].get_or_insert(0.0) += units;
            }
        };
        for vessel in world.vessels().to_vec() {
            let column = match self.splits_at {
                None => {
                    self.vessels.iter().position(|&resource_indices| resource_indices == vessel)
                }
                origin => (world.vessel(vessel)?.origin == origin).then_some(0),
            };
            for container in world.containers(vessel)?.to_vec() {
                let def = world.container(container)?;
                add(def.resource, column.unwrap_or(MAX_VESSELS), def.stored);
                let largest = &mut self.capacities[usize::from(def.resource.0)];
                *largest = largest.max(def.capacity);
            }
            for fitting in world.fittings(vessel)?.to_vec() {
                for fluid in world.get_fluid_amounts(fitting)? {
                    add(fluid.resource, MAX_VESSELS + 1, fluid.amount);
                }
            }
        }
        Ok(sums)
    }

    fn add_amounts(&mut self, sums: Sums) {
        let earlier = self.times.len();
        for (&resource, sums) in self.resources.iter().zip(sums) {
            let holders =
                (0..MAX_VESSELS).map(Holder::Vessel).chain([Holder::Others, Holder::Pipes]);
            for (holder, units) in
                holders.zip(sums).filter_map(|(holder, sum)| Some((holder, sum?)))
            {
                // Pipes' thousandths are summed first, since that is exact.
                let units = if holder == Holder::Pipes { units / 1000.0 } else { units };
                self.series
                    .entry((resource, holder))
                    .or_insert_with(|| vec![0.0; earlier])
                    .push(units);
            }
        }
        self.series.values_mut().for_each(|series| series.resize(earlier + 1, 0.0));
    }

    /// `units` of `resource`, with rounding residue cleared for display.
    pub fn clear_residue(&self, resource: ResourceId, units: f64) -> f64 {
        clear_residue(units, self.capacities[usize::from(resource.0)])
    }

    pub fn get_holder_name<'a>(&self, holder: Holder, scenario: &'a Scenario) -> &'a str {
        match holder {
            Holder::Vessel(index) => scenario.names.of(self.vessels[index]),
            Holder::Others => "other vessels",
            Holder::Pipes => "pipes",
        }
    }
}
