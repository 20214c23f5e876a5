//! Pipes: ticks against the reference model, compiling, and each kind of edit.

use criterion::{BenchmarkId, Criterion};
use std::collections::HashSet;
use std::hint::black_box;
use ullage_bench_data::plumbing::{Generator, PlumbingConfig, add_lattice, add_maze, add_rings};
use ullage_benches::{get_seed, print_ratio, time_side_by_side};
use ullage_engine::*;
use ullage_kernels::Isa;
use ullage_reference::pipes::ReferencePipes;

const SIZES: [usize; 4] = [80, 1_000, 10_000, 60_000];
const FLUIDS: [ResourceId; 8] = {
    let (mut all, mut next) = ([ResourceId(0); 8], 0);
    while next < all.len() {
        all[next] = ResourceId(next as u16);
        next += 1;
    }
    all
};
/// Ticks after which the pressures have settled and the fluid has found its level.
const WARM_UP: usize = 300;

#[derive(Clone, Copy, PartialEq)]
enum PumpMode {
    Steady,
    /// Off for 3 ticks in every 8, so that no pressure ever settles.
    Intermittent,
}

struct Case {
    name: &'static str,
    generate: Generator,
    fluids: usize,
    pumps: PumpMode,
    /// Times the reference model's speed, from 1,000 pipes up. It is 1 where the only aim is not to lose.
    target: f64,
}

const CASES: [Case; 8] = [
    Case {
        name: "pumped rings",
        generate: add_rings,
        fluids: 1,
        pumps: PumpMode::Steady,
        target: 12.0,
    },
    Case {
        name: "dense lattice",
        generate: add_lattice,
        fluids: 1,
        pumps: PumpMode::Steady,
        target: 2.0,
    },
    Case {
        name: "rings of 3 fluids",
        generate: add_rings,
        fluids: 3,
        pumps: PumpMode::Steady,
        target: 2.0,
    },
    Case {
        name: "rings of 8 fluids",
        generate: add_rings,
        fluids: 8,
        pumps: PumpMode::Steady,
        target: 2.0,
    },
    Case {
        name: "lattice of 3 fluids",
        generate: add_lattice,
        fluids: 3,
        pumps: PumpMode::Steady,
        target: 2.0,
    },
    Case {
        name: "maze on containers",
        generate: add_maze,
        fluids: 1,
        pumps: PumpMode::Steady,
        target: 2.0,
    },
    Case {
        name: "intermittent rings",
        generate: add_rings,
        fluids: 1,
        pumps: PumpMode::Intermittent,
        target: 1.0,
    },
    Case {
        name: "intermittent lattice",
        generate: add_lattice,
        fluids: 1,
        pumps: PumpMode::Intermittent,
        target: 1.0,
    },
];

impl PumpMode {
    fn is_on_at(self, tick: usize) -> bool {
        self == Self::Steady || tick % 8 < 5
    }
}

/// A vessel with plumbing whose pumps follow one request.
struct EngineRunner {
    world: World,
    vessel: VesselId,
    root: PartId,
    pump_request: RequestId,
    pumps: PumpMode,
    ticks: usize,
    /// A stream so steady that it changes no store would become idle and leave nothing to time, so
    /// this fitting is written before each tick with what it already holds. That wakes all of a
    /// lattice, which is one network; rings never become so steady.
    rewritten_fitting: Option<FittingId>,
}

impl EngineRunner {
    fn new(case: &Case, pipes: usize) -> Result<Self> {
        let mut world = World::new();
        FLUIDS.iter().try_for_each(|_| world.add_resource(ResourceDef::default()).map(drop))?;
        let (vessel, root) = world.add_vessel(&PartDef::default())?;
        let pump_request = world.add_request(root, &RequestDef::default(), &[])?;
        let config = PlumbingConfig::new(pipes, get_seed(), &FLUIDS[..case.fluids]);
        (case.generate)(
            &mut world,
            root,
            &PlumbingConfig { power: Power::Request(pump_request), ..config },
        )?;
        Ok(Self {
            world,
            vessel,
            root,
            pump_request,
            pumps: case.pumps,
            ticks: 0,
            rewritten_fitting: None,
        })
    }

    fn tick(&mut self) {
        if self.pumps == PumpMode::Intermittent {
            self.world.set_active(self.pump_request, self.pumps.is_on_at(self.ticks)).unwrap();
        }
        if let Some(fitting) = self.rewritten_fitting {
            self.world.set_fluids(fitting, &self.world.fluids(fitting).unwrap()).unwrap();
        }
        self.world.tick().unwrap();
        self.ticks += 1;
    }

    /// The share of its own stores that a tick as things stand would move fluid out of.
    fn measure_sending_share(&mut self) -> Result<f64> {
        let (connections, world) = (self.world.connections(self.vessel)?, &self.world);
        let mut senders = HashSet::new();
        for Connection { ports: [first, second], .. } in connections {
            for (from, to) in [(first, second), (second, first)] {
                let level =
                    |port: Port| world.head_at(port.fitting, port.side).map(Head::effective);
                let has_free_capacity = world.fitting(to.fitting)?.capacity()
                    != Some(world.fluids(to.fitting)?.total());
                if level(from)? > level(to)?
                    && has_free_capacity
                    && !world.fluids(from.fitting)?.is_empty()
                {
                    senders.insert(from.fitting);
                }
            }
        }
        Ok(senders.len() as f64 / self.world.fittings(self.vessel)?.len() as f64)
    }

    fn assert_busy(&mut self) -> Result<f64> {
        let sending = self.measure_sending_share()?;
        if self.rewritten_fitting.is_none() && self.world.containers(self.vessel)?.is_empty() {
            let mut fluids = [(); 2].map(|()| Vec::new());
            for fluids in &mut fluids {
                fluids.resize(self.world.fittings(self.vessel)?.len(), Fluids::default());
                self.world.read_fluids(self.vessel, fluids)?;
                self.tick();
            }
            let changed = fluids[0].iter().zip(&fluids[1]).filter(|pair| pair.0 != pair.1).count();
            assert!(changed > fluids[0].len() / 2, "the rings are idle");
        }
        assert!(sending > 0.05, "the fluid has stopped moving: {sending}");
        Ok(sending)
    }
}

struct ReferenceRunner {
    model: ReferencePipes,
    stored: Vec<f64>,
    capacities: Vec<f64>,
    pumps: PumpMode,
    ticks: usize,
}

impl ReferenceRunner {
    fn tick(&mut self) {
        let fraction = f64::from(self.pumps.is_on_at(self.ticks));
        self.model.tick(&mut self.stored, &self.capacities, &[fraction]);
        self.ticks += 1;
    }
}

/// The same plumbing in both, warmed up and found to agree.
fn build_runners(case: &Case, pipes: usize) -> Result<(EngineRunner, ReferenceRunner)> {
    let mut engine = EngineRunner::new(case, pipes)?;
    if case.name.contains("lattice") {
        engine.rewritten_fitting = engine.world.fittings(engine.vessel)?.first().copied();
    }
    (0..WARM_UP).for_each(|_| engine.tick());
    let (world, vessel) = (&mut engine.world, engine.vessel);
    let mut stored = vec![0.0; world.containers(vessel)?.len()];
    let mut capacities = stored.clone();
    world.read_stored(vessel, &mut stored)?;
    world.read_capacities(vessel, &mut capacities)?;
    let model = ReferencePipes::new(world, vessel)?;
    let mut reference =
        ReferenceRunner { model, stored, capacities, pumps: case.pumps, ticks: WARM_UP };
    for _ in 0..10 {
        engine.tick();
        reference.tick();
    }
    assert_eq!(reference.model.find_difference(&engine.world)?, None);
    Ok((engine, reference))
}

fn print_ratios() -> Result<()> {
    // Any other argument picks the cases whose names contain it.
    let filter = std::env::args()
        .skip(1)
        .find(|argument| argument != "ratios" && !argument.starts_with('-'));
    for case in CASES.iter().filter(|case| case.name.contains(filter.as_deref().unwrap_or(""))) {
        for pipes in SIZES {
            let (mut engine, mut reference) = build_runners(case, pipes)?;
            let levels = if pipes == 10_000 { usize::MAX } else { 1 };
            for (level, isa) in Isa::available().take(levels) {
                let times = isa.scope(|| time_side_by_side(|| engine.tick(), || reference.tick()));
                let (name, sending) = (case.name, 100.0 * engine.assert_busy()?);
                let label =
                    format!("Pipe tick, {name}, {pipes} pipes, {sending:.0}% sending, {level}");
                let target = if pipes < 1_000 { 1.0 } else { case.target };
                print_ratio(&label, "the reference model", times, target);
            }
        }
    }
    Ok(())
}

fn bench_ticks(criterion: &mut Criterion) -> Result<()> {
    for (index, case) in CASES.iter().enumerate() {
        let mut group = criterion.benchmark_group(format!("pipes/{}", case.name));
        for pipes in SIZES {
            let (mut engine, mut reference) = build_runners(case, pipes)?;
            group.bench_function(BenchmarkId::new("engine", pipes), |b| b.iter(|| engine.tick()));
            if index < 3 {
                group.bench_function(BenchmarkId::new("reference", pipes), |b| {
                    b.iter(|| reference.tick())
                });
            }
            engine.assert_busy()?;
        }
    }
    let mut group = criterion.benchmark_group("pipes/at rest");
    for pipes in SIZES {
        let mut engine = build_runners(&CASES[0], pipes)?.0;
        engine.world.set_active(engine.pump_request, false)?;
        (0..WARM_UP).for_each(|_| engine.tick());
        assert_eq!(engine.measure_sending_share()?, 0.0);
        group.bench_function(BenchmarkId::new("engine", pipes), |b| b.iter(|| engine.tick()));
    }
    Ok(())
}

fn bench_edits(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group("pipes/edit");
    for pipes in [SIZES[0], SIZES[3]] {
        let mut time = |name: &str, edit: &mut dyn FnMut() -> Result<()>| {
            group.bench_function(BenchmarkId::new(name, pipes), |b| b.iter(|| edit().unwrap()));
        };
        time("generate rings", &mut || EngineRunner::new(&CASES[0], pipes).map(drop));
        for case in &CASES[..2] {
            let EngineRunner { mut world, vessel, root, .. } = build_runners(case, pipes)?.0;
            let count = world.fittings(vessel)?.len();
            let mut fitting = world.fittings(vessel)?[count / 2];
            time(&format!("replace a pipe and tick, {}", case.name), &mut || {
                let (def, fluids) = (world.fitting(fitting)?, world.remove_fitting(fitting)?);
                fitting = world.add_fitting(root, &def)?;
                world.set_fluids(fitting, &fluids)?;
                world.tick()
            });
            let mut covers = [Cover::Solid, Cover::None].into_iter().cycle();
            time(&format!("cover and compile, {}", case.name), &mut || {
                world.set_cover(fitting, Side::Up, covers.next().unwrap_or_default())?;
                world.prepare()
            });
            assert_eq!(world.fittings(vessel)?.len(), count);
        }
        let EngineRunner { mut world, vessel, .. } = build_runners(&CASES[0], pipes)?.0;
        let fittings = world.fittings(vessel)?.to_vec();
        let is_pump = |id: &&FittingId| {
            matches!(world.fitting(**id), Ok(FittingDef { kind: FittingKind::Pump { .. }, .. }))
        };
        let pump = *fittings.iter().find(is_pump).expect("every ring has a pump");
        let mut pressure = 0;
        time("set a pump's head", &mut || {
            pressure = (pressure + 1) % 50;
            world.set_head(pump, Some(Head { pressure, suction: 50 }))
        });
        time("drain and fill", &mut || {
            let taken = world.drain(pump, None, 1)?;
            assert_eq!(world.fill(pump, taken[0])?, 1);
            Ok(())
        });
        let (mut heads, mut fluids) =
            (vec![Head::default(); fittings.len()], vec![Fluids::default(); fittings.len()]);
        time("read every head", &mut || world.read_heads(vessel, black_box(&mut heads)));
        time("read every fluid", &mut || world.read_fluids(vessel, black_box(&mut fluids)));
        time("list the connections", &mut || {
            world.connections(vessel).map(|all| assert!(all.len() > pipes / 2))
        });
    }
    Ok(())
}

fn main() -> Result<()> {
    if ullage_benches::is_ratio_mode() {
        return print_ratios();
    }
    let mut criterion = ullage_benches::configure_criterion();
    bench_ticks(&mut criterion)?;
    bench_edits(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
