//! A host's frame: set every rate, tick, and read every fraction and amount into the host's buffers.
//!
//! `.ci/bindings frame` builds the C and C# hosts and passes each as `NAME=TARGET=COMMAND`, to be timed
//! beside Rust. A host is started with a scenario's path. For each number on its standard input it goes
//! back to the start, runs that many frames, and prints the nanoseconds, a hash of its buffers, and the
//! native allocations and managed bytes that those frames took.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use ullage_bench_data::scenes::VesselKind;
use ullage_benches::runners::{SIZES, prepare_fleet};
use ullage_benches::{compute_median, configure_criterion, is_ratio_mode};
use ullage_engine::{Snapshot, VesselId, World};
use ullage_formats::{Options, Scenario};

/// The most frames in a run: 20 s, in which no engine runs out of fuel.
const TICKS_PER_RUN: usize = 1_000;
const ROUNDS: usize = 101;
/// Runs before the timed ones, in which a runtime compiles its code.
const WARM_UP: usize = 3;
/// The size at which the hosts' targets hold.
const TARGET_PARTS: usize = 1_000;

struct RustHost {
    world: World,
    vessel: VesselId,
    start: Snapshot,
    rates: [Vec<f64>; 2],
    fractions: Vec<f64>,
    stored: Vec<f64>,
}

impl RustHost {
    fn new(mut world: World) -> Self {
        let vessel = world.vessels()[0];
        let full = world.rates(vessel).unwrap().to_vec();
        Self {
            rates: [full.iter().map(|rate| rate * 0.9).collect(), full],
            fractions: vec![0.0; world.requests(vessel).unwrap().len()],
            stored: vec![0.0; world.containers(vessel).unwrap().len()],
            start: world.snapshot().unwrap(),
            world,
            vessel,
        }
    }

    fn run_frames(&mut self, frames: usize) -> Duration {
        let Self { world, vessel, start, rates, fractions, stored } = self;
        world.restore(start).unwrap();
        let start_time = Instant::now();
        for frame in 0..frames {
            world.set_rates(*vessel, &rates[frame % 2]).unwrap();
            world.tick().unwrap();
            fractions.copy_from_slice(world.fractions(*vessel).unwrap());
            world.read_stored(*vessel, stored).unwrap();
            std::hint::black_box((&fractions, &stored));
        }
        let time = start_time.elapsed();
        assert!(
            2 * fractions.iter().filter(|&&fraction| fraction == 1.0).count() > fractions.len()
        );
        time
    }

    fn hash_buffers(&self) -> u64 {
        let values = self.fractions.iter().chain(&self.stored);
        values.fold(0, |hash: u64, value| hash.wrapping_mul(31).wrapping_add(value.to_bits()))
    }
}

struct Host {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Host {
    fn start(command: &str, scenario: &Path) -> Self {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{command} \"$0\"")]).arg(scenario);
        let mut process = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn run_frames(&mut self, frames: usize) -> [u64; 4] {
        writeln!(self.process.stdin.as_ref().unwrap(), "{frames}").unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let numbers: Vec<_> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
        numbers.try_into().expect("a host answers with four numbers")
    }
}

/// Prints one host's row. Its runs alternate with Rust's, and the ratio is the median of the pairs.
fn compare_host(host: &str, parts: usize, scenario: &Path) {
    let [name, target, command] = host.splitn(3, '=').collect::<Vec<_>>()[..] else {
        panic!("a host is NAME=TARGET=COMMAND, not {host}");
    };
    let mut rust = RustHost::new(Scenario::load(scenario, &Options::default()).unwrap().world);
    let mut host = Host::start(command, scenario);
    let frames = TICKS_PER_RUN.min(1_000_000 / parts);
    let (mut engine_value, mut other_value, mut ratios) = (Vec::new(), Vec::new(), Vec::new());
    for round in 0..WARM_UP + ROUNDS {
        let time = rust.run_frames(frames).as_nanos() as f64;
        let [nanoseconds, hash, allocations, managed_bytes] = host.run_frames(frames);
        assert_eq!(hash, rust.hash_buffers(), "{name} gave other bits than Rust");
        if round >= WARM_UP {
            assert_eq!((allocations, managed_bytes), (0, 0), "{name} allocated");
            engine_value.push(time);
            other_value.push(nanoseconds as f64);
            ratios.push(nanoseconds as f64 / time);
        }
    }
    assert!(host.process.wait().unwrap().success());
    let [engine_value, other_value] = [engine_value, other_value]
        .map(|mut times| compute_median(&mut times) / frames as f64 / 1e3);
    let ratio = compute_median(&mut ratios);
    let outcome = if ratio <= target.parse().unwrap() { "met" } else { "MISSED" };
    let target =
        if parts == TARGET_PARTS { format!("at most {target}× {outcome}") } else { String::new() };
    println!(
        "| A frame from {name}, {parts} parts | {other_value:.2} µs | Rust, {engine_value:.2} µs | {ratio:.2}× | {target} |"
    );
}

fn main() {
    let world = |parts| prepare_fleet(VesselKind::ASPARAGUS, parts, 1).0;
    if is_ratio_mode() {
        let hosts: Vec<_> = std::env::args().filter(|argument| argument.contains('=')).collect();
        if hosts.is_empty() {
            return eprintln!("`.ci/bindings frame` times a frame from C and C#.");
        }
        let scenario = Path::new(env!("CARGO_TARGET_TMPDIR")).join("frame.json");
        for parts in SIZES {
            Scenario::new(world(parts)).unwrap().save(&scenario).unwrap();
            hosts.iter().for_each(|host| compare_host(host, parts, &scenario));
        }
        return;
    }
    let mut criterion = configure_criterion();
    for parts in SIZES {
        let mut rust = RustHost::new(world(parts));
        criterion.bench_function(&format!("frame/{parts}"), |bencher| {
            bencher.iter_custom(|frames| {
                let runs = (0..frames as usize).step_by(TICKS_PER_RUN);
                runs.map(|frames_done| {
                    rust.run_frames(TICKS_PER_RUN.min(frames as usize - frames_done))
                })
                .sum()
            });
        });
    }
    criterion.final_summary();
}
