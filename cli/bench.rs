//! `ullage bench`.

use crate::generate::{self, VesselKind};
use crate::input::{CommonOptions, Input, LoadOptions, build_count_parser};
use crate::output::{Output, Progress, print_json};
use crate::text::{Table, format_count, format_duration, format_quantity, print_paragraph};
use anyhow::Result;
use indicatif::HumanBytes;
use serde::Serialize;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use ullage_bench_data::counting::get_allocation_count;
use ullage_bench_data::vessels::VesselConfig;
use ullage_engine::{PartArea, TickStep, World};

/// The maximum count and total duration of the timed casts.
const CAST_LIMITS: (usize, Duration) = (200, Duration::from_secs(2));

/// Times each system, on your vessel or on generated ones
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ullage bench
  ullage bench --parts 10000
  ullage bench rocket.json --ticks 5000 --json")]
pub struct Arguments {
    /// A scenario, a KSP1 file, a KSP2 frame export or a mesh [default: a rocket, a station and pumped rings]
    file: Option<PathBuf>,
    #[command(flatten)]
    options: LoadOptions,
    /// How many ticks to time
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = build_count_parser(1, 10_000_000))]
    ticks: usize,
    /// The parts or pipes of each generated vessel
    #[arg(long, value_name = "N", default_value_t = 1000, conflicts_with = "file", value_parser = generate::build_size_parser())]
    parts: usize,
    /// Each seed gives other vessels
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "file")]
    seed: u64,
}

/// The timings of one world.
#[derive(Serialize)]
pub struct WorldTimings {
    name: String,
    #[serde(flatten)]
    size: EntityCounts,
    arena_bytes: usize,
    systems: Vec<SystemTiming>,
}

/// Entity counts, which decide the systems that are timed.
#[derive(Default, Serialize)]
struct EntityCounts {
    parts: usize,
    requests: usize,
    fittings: usize,
    colliders: usize,
}

/// In seconds, and in allocations over all the samples.
#[derive(Serialize)]
struct SystemTiming {
    system: &'static str,
    samples: usize,
    median: f64,
    p99: f64,
    worst: f64,
    allocations: u64,
}

#[derive(Serialize)]
struct Results {
    threads: usize,
    worlds: Vec<WorldTimings>,
}

pub fn run(arguments: &Arguments, common: &CommonOptions, out: &mut Output) -> Result<()> {
    let mut results = Results { threads: common.threads.unwrap_or(1), worlds: Vec::new() };
    if let Some(file) = arguments.file.clone() {
        let input = Input { file, options: arguments.options.clone() };
        let world = &mut input.load(results.threads)?.world;
        results.worlds.push(measure_world(
            &input.get_display_name(),
            world,
            arguments.ticks,
            |_| Ok(()),
        )?);
    } else {
        let kinds = [
            ("asparagus rocket", VesselKind::Asparagus),
            ("station", VesselKind::Station),
            ("pumped rings", VesselKind::Rings),
        ];
        for (name, kind) in kinds {
            let world = &mut generate::build_scenario(
                kind,
                VesselConfig::new(arguments.parts, arguments.seed),
                1,
            )?
            .world;
            world.set_threads(results.threads)?;
            results.worlds.push(measure_world(name, world, arguments.ticks, rotate_directions)?);
        }
    }
    if common.json {
        return print_json(out, &results);
    }
    print_paragraph(
        out,
        &format!(
            "Timed {} on {}.",
            format_quantity(arguments.ticks, "tick"),
            format_quantity(results.threads, "thread")
        ),
    )?;
    results.worlds.iter().try_for_each(|timings| timings.print(out))
}

/// The direction at `step` for a vessel that rolls once a minute.
fn get_roll_direction(step: f64) -> [f64; 3] {
    let (sin, cos) = (step * std::f64::consts::TAU / 3000.0).sin_cos();
    [cos, 0.4, sin]
}

/// Rotates the first vessel's named directions, as a game does before each tick.
pub fn rotate_directions(world: &mut World) -> Result<()> {
    let (vessel, toward) = (world.vessels()[0], get_roll_direction(world.clock().ticks as f64));
    let directions: Vec<_> = world.directions(vessel)?.collect();
    for (key, _) in directions {
        world.set_direction(vessel, key, toward)?;
    }
    Ok(())
}

/// One system's samples.
#[derive(Clone, Default)]
struct Samples {
    times: Vec<Duration>,
    allocations: u64,
}

impl Samples {
    fn measure(&mut self, operation: impl FnOnce() -> ullage_engine::Result<()>) -> Result<()> {
        let (allocations, start_time) = (get_allocation_count(), Instant::now());
        operation()?;
        let time = start_time.elapsed();
        self.allocations += get_allocation_count() - allocations;
        self.times.push(time);
        Ok(())
    }

    fn summarize(mut self, system: &'static str) -> SystemTiming {
        self.times.sort_unstable();
        let samples = self.times.len();
        let [median, p99, worst] =
            [50, 99, 100].map(|rank| self.times[(samples * rank).div_ceil(100) - 1].as_secs_f64());
        SystemTiming { system, samples, median, p99, worst, allocations: self.allocations }
    }
}

/// The cost of one `Instant::now`. It is subtracted from each step, because steps are timed per
/// vessel and it would dominate in a fleet.
fn measure_clock_overhead() -> Duration {
    let readings: Vec<_> = (0..1001).map(|_| Instant::now()).collect();
    readings.windows(101).map(|run| (run[100] - run[0]) / 100).min().unwrap_or_default()
}

/// Times `ticks` ticks, and leaves the world as it was. `before_tick` is not timed.
pub fn measure_world(
    name: &str,
    world: &mut World,
    ticks: usize,
    before_tick: impl Fn(&mut World) -> Result<()>,
) -> Result<WorldTimings> {
    let (mut size, mut progress) = (EntityCounts::default(), Progress::new("Timing"));
    for vessel in world.vessels().to_vec() {
        size.parts += world.parts(vessel)?.len();
        size.requests += world.requests(vessel)?.len();
        size.fittings += world.fittings(vessel)?.len();
        size.colliders += world.colliders(vessel)?.len();
    }
    let (start, has_events) = (world.snapshot()?, world.scheduled().next().is_some());

    let clock_overhead = measure_clock_overhead();
    // The whole tick is timed in a separate pass, without the clock reads between steps.
    let (mut steps, mut tick_samples) = (<[Samples; 4]>::default(), Samples::default());
    for tick in 0..ticks {
        before_tick(world)?;
        let (mut times, mut last) = ([Duration::ZERO; 4], (get_allocation_count(), Instant::now()));
        world.tick_observed(|step| {
            let now = (get_allocation_count(), Instant::now());
            steps[step as usize].allocations += now.0 - last.0;
            times[step as usize] += (now.1 - last.1).saturating_sub(clock_overhead);
            last = now;
        })?;
        steps.iter_mut().zip(times).for_each(|(samples, time)| samples.times.push(time));
        progress.set_fraction(tick as f64 / ticks as f64 / 2.0);
    }
    world.restore(&start)?;
    for tick in 0..ticks {
        before_tick(world)?;
        tick_samples.measure(|| world.tick())?;
        progress.set_fraction(0.5 + tick as f64 / ticks as f64 / 2.0);
    }
    let arena_bytes = world.memory().in_use;
    world.restore(&start)?;

    let mut systems = Vec::new();
    for (step, system, has_work) in [
        (TickStep::Events, "staging", has_events),
        (TickStep::Exposure, "exposure", size.colliders > 0),
        (TickStep::Flow, "flow", size.requests > 0),
        (TickStep::Pipes, "pipes", size.fittings > 0),
    ] {
        systems
            .extend(has_work.then(|| std::mem::take(&mut steps[step as usize]).summarize(system)));
    }
    systems.push(tick_samples.summarize("whole tick"));
    if size.colliders > 0 {
        systems.push(time_casts(world)?.summarize("cast of every part"));
    }
    Ok(WorldTimings { name: name.into(), size, arena_bytes, systems })
}

/// Times casts of all the first vessel's parts, in varied directions.
fn time_casts(world: &mut World) -> Result<Samples> {
    let (vessel, start_time, mut samples) =
        (world.vessels()[0], Instant::now(), Samples::default());
    let mut areas = vec![PartArea::default(); world.parts(vessel)?.len()];
    while samples.times.len() < CAST_LIMITS.0 && start_time.elapsed() < CAST_LIMITS.1 {
        let step = samples.times.len() as f64;
        let [x, _, z] = get_roll_direction(step * 1146.0);
        samples.measure(|| world.cast(vessel, [x, (step * 0.7).sin(), z], &mut areas))?;
    }
    Ok(samples)
}

impl WorldTimings {
    pub fn print(&self, out: &mut Output) -> Result<()> {
        let EntityCounts { parts, requests, fittings, colliders } = self.size;
        let sizes = [
            (parts, "part"),
            (requests, "request"),
            (fittings, "pipe fitting"),
            (colliders, "collider"),
        ];
        let sizes: Vec<_> = sizes
            .iter()
            .filter(|size| size.0 > 0)
            .map(|size| format_quantity(size.0, size.1) + ", ")
            .collect();
        let (name, arena) =
            (crate::text::escape_controls(&self.name), HumanBytes(self.arena_bytes as u64));
        print_paragraph(out, &format!("\n{name}: {}{arena} of arena", sizes.concat()))?;
        Table::new(&["System", ">Median", ">99th percentile", ">Worst", ">Allocations"], true)
            .add_rows(&self.systems, |timing| {
                let [median, p99, worst] =
                    [timing.median, timing.p99, timing.worst].map(format_duration);
                [
                    timing.system.into(),
                    median,
                    p99,
                    worst,
                    format_count(timing.allocations as usize),
                ]
            })
            .print(out)?;
        Ok(())
    }
}
