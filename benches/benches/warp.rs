//! Time warp and forecasts, counted in the engine's own single ticks of the same vessel.

use criterion::{BenchmarkId, Criterion};
use std::hint::black_box;
use std::time::{Duration, Instant};
use ullage_bench_data::long_warp::{BaseRates, build_drill_fleet, build_pumped_base};
use ullage_bench_data::scenes::VesselKind;
use ullage_bench_data::warp_scenario::build_warp_scenario;
use ullage_benches::runners::{SIZES, prepare_fleet};
use ullage_benches::{compute_median, get_seed, is_ratio_mode};
use ullage_engine::{Action, EventKinds, Snapshot, Target, VesselId, WarpOptions, World};

/// Ticks: a year, and one frame at 100,000×.
const YEAR: u64 = 1_576_800_000;
const FRAME: u64 = 100_000;
const UNBOUNDED: &WarpOptions = &WarpOptions { max_work: None, stop_at: EventKinds::NONE };

/// A world, and the state that each measurement starts from.
struct Scene {
    world: World,
    vessel: VesselId,
    start: Snapshot,
}

impl Scene {
    fn new(mut world: World, first_ticks: u64) -> Self {
        world.warp_ticks(first_ticks, UNBOUNDED).unwrap();
        Self { vessel: world.vessels()[0], start: world.snapshot().unwrap(), world }
    }

    /// An asparagus rocket just after lift-off.
    fn build_rocket(parts: usize) -> Self {
        Self::new(prepare_fleet(VesselKind::ASPARAGUS, parts, 1).0, 2)
    }

    /// A station whose batteries have filled.
    fn build_station(parts: usize) -> Self {
        Self::new(prepare_fleet(VesselKind::Station, parts, 1).0, FRAME)
    }

    /// Seconds for `workload`, from the start.
    fn time_workload(&mut self, workload: impl FnOnce(&mut World)) -> f64 {
        self.world.restore(&self.start).unwrap();
        let start_time = Instant::now();
        workload(&mut self.world);
        start_time.elapsed().as_secs_f64()
    }

    /// The median seconds of two workloads, taken by turns.
    fn time_alternately(
        &mut self,
        rounds: usize,
        first: impl Fn(&mut World),
        second: impl Fn(&mut World),
    ) -> (f64, f64) {
        let (mut first_times, mut seconds): (Vec<_>, Vec<_>) =
            (0..rounds).map(|_| (self.time_workload(&first), self.time_workload(&second))).unzip();
        (compute_median(&mut first_times), compute_median(&mut seconds))
    }

    /// The cost of `workload` in ticks like the first thousand.
    fn measure_tick_cost(&mut self, rounds: usize, workload: impl Fn(&mut World)) -> (f64, f64) {
        let (workload, ticks) =
            self.time_alternately(rounds, workload, |world| step_ticks(world, 1000));
        (workload, workload / (ticks / 1000.0))
    }
}

fn step_ticks(world: &mut World, ticks: u64) {
    (0..ticks).for_each(|_| world.tick().unwrap());
}

fn warp_exactly(world: &mut World, ticks: u64) {
    assert_eq!(world.warp_ticks(ticks, UNBOUNDED).unwrap().ticks, ticks);
}

fn print_row(workload: &str, seconds: f64, figure: f64, unit: &str, limit: f64) {
    let outcome = if figure <= limit { "met" } else { "MISSED" };
    println!(
        "| {workload} | {:.1} µs | {figure:.3} {unit} | at most {limit}, {outcome} |",
        seconds * 1e6
    );
}

fn print_quantiles(workload: &str, mut figures: Vec<(f64, u64)>) {
    figures.sort_by(|a, b| a.0.total_cmp(&b.0));
    let quantile = |share: f64| figures[((figures.len() - 1) as f64 * share) as usize].0;
    let worst = figures[figures.len() - 1].1;
    println!(
        "| {workload} | {:.4} | {:.4} | {:.4} | {:.4} (seed {worst}) |",
        quantile(0.5),
        quantile(0.9),
        quantile(0.99),
        quantile(1.0)
    );
}

fn print_targets() {
    let (mut rocket, mut station) = (Scene::build_rocket(1000), Scene::build_station(1000));
    let (seconds, ticks) = rocket.measure_tick_cost(9, |world| warp_exactly(world, YEAR));
    print_row("A year, 1,000-part asparagus rocket", seconds, ticks, "ticks", 50_000.0);
    let (seconds, ticks) = station.measure_tick_cost(51, |world| warp_exactly(world, FRAME));
    print_row("A 100,000× frame, 1,000-part station", seconds, ticks, "ticks", 20.0);

    for (name, scene) in [("rocket", &mut rocket), ("station", &mut station)] {
        let ratios = [1, 10, 100, 130, 300, 1000, 10_000].map(|ticks| {
            let (warped, stepped) = scene.time_alternately(
                15,
                |world| warp_exactly(world, ticks),
                |world| step_ticks(world, ticks),
            );
            (warped / stepped, warped, ticks)
        });
        let (ratio, seconds, ticks) =
            ratios.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        print_row(
            &format!("The {name}'s worst duration, {ticks} ticks"),
            seconds,
            ratio,
            "of stepping",
            1.2,
        );
    }
}

/// The seconds that each request of the world has been served.
fn list_served(world: &mut World) -> Vec<f64> {
    let mut served = Vec::new();
    for vessel in world.vessels().to_vec() {
        let requests = world.requests(vessel).unwrap().to_vec();
        served.extend(requests.iter().map(|&request| world.status(request).unwrap().served));
    }
    served
}

fn assert_served_near(actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        assert!(
            (actual - expected).abs() <= 0.005 * expected + 0.021,
            "{actual} s, not {expected} s"
        );
    }
}

fn print_pumped_base_years() {
    const SPRING_RATES: [f64; 15] =
        [0.02, 0.05, 0.0731, 0.1, 0.137, 0.2, 0.25, 0.3137, 0.4, 0.45, 0.5, 0.618, 0.75, 1.0, 2.0];
    const CHECKED_TICKS: u64 = 200_000;
    let mut times = SPRING_RATES.map(|spring| {
        let world = build_pumped_base(BaseRates { spring, ..BaseRates::SAMPLE }).unwrap().0;
        let mut scene = Scene::new(world, 0);
        let seconds = scene.time_workload(|world| warp_exactly(world, YEAR));
        // The base settles within hours, so its year goes at the pace of the ticks that follow.
        let year = list_served(&mut scene.world);
        step_ticks(&mut scene.world, CHECKED_TICKS);
        let gains =
            list_served(&mut scene.world).into_iter().zip(&year).map(|(end, start)| end - start);
        let expected = Vec::from_iter(gains.map(|gain| gain * YEAR as f64 / CHECKED_TICKS as f64));
        let is_near = |(actual, expected): (&f64, &f64)| {
            (actual - expected).abs() <= 0.005 * expected + 3600.0
        };
        assert!(
            year.iter().zip(&expected).all(is_near),
            "spring {spring}: {year:?}, not {expected:?}"
        );
        seconds
    });
    let (worst, median) = (times.into_iter().fold(0.0, f64::max), compute_median(&mut times));
    print_row("A year, pumped base, median of 15 spring rates", median, 1e3 * median, "ms", 50.0);
    print_row("A year, pumped base, worst of 15 spring rates", worst, worst, "s", 2.0);
}

fn print_bounded_calls() {
    let (world, drills) = build_drill_fleet(1).unwrap();
    let warp_year = |world: &mut World, max_work| {
        let mut ticks_left = YEAR;
        while ticks_left > 0 {
            ticks_left = world
                .warp_ticks(ticks_left, &WarpOptions { max_work, ..*UNBOUNDED })
                .unwrap()
                .ticks_left;
        }
        for &(drill, share) in &drills {
            assert_served_near(&[world.status(drill).unwrap().served], &[share * world.time()]);
        }
    };
    let (bounded, unbounded) = Scene::new(world, 0).time_alternately(
        9,
        |world| warp_year(world, Some(10_000)),
        |world| warp_year(world, None),
    );
    print_row(
        "A year of irregular cycles, `max_work` 10,000",
        bounded,
        bounded / unbounded,
        "of one call",
        2.0,
    );
}

fn print_fleets() {
    const PARTS: usize = 30;
    const STAGED_TICKS: u64 = 100_000;
    for (label, stop_at) in [("", EventKinds::NONE), (", with `stop_at`", EventKinds::MERGED)] {
        let [few, many] = [100, 1000].map(|vessel_count| {
            let mut world = prepare_fleet(VesselKind::ASPARAGUS, PARTS, vessel_count).0;
            for (index, vessel) in world.vessels().to_vec().into_iter().enumerate() {
                let (stage, share) = (
                    world.next_stage(vessel).unwrap().unwrap(),
                    index as f64 / vessel_count as f64,
                );
                let time =
                    world.time() + 1.0 + 0.9 * share * STAGED_TICKS as f64 * world.clock().tick;
                world
                    .schedule(time, Action::Stage { target: Target::Vessel(vessel), stage })
                    .unwrap();
            }
            let mut scene = Scene::new(world, 2);
            let mut times = [(); 5].map(|()| {
                scene.time_workload(|world| {
                    let warped = world
                        .warp_ticks(STAGED_TICKS, &WarpOptions { stop_at, ..*UNBOUNDED })
                        .unwrap();
                    let stagings = world
                        .events()
                        .iter()
                        .filter(|event| EventKinds::STAGED.contains(&event.kind));
                    assert_eq!(
                        (warped.ticks, stagings.count() as u64),
                        (STAGED_TICKS, vessel_count)
                    );
                })
            });
            compute_median(&mut times)
        });
        print_row(
            &format!("1,000 vessels with a stage each{label}"),
            many,
            many / few,
            "of 100",
            12.0,
        );
    }

    let mut fleet = Scene::new(prepare_fleet(VesselKind::Station, PARTS, 1000).0, FRAME);
    fleet.time_workload(|world| step_ticks(world, 500));
    let expected = list_served(&mut fleet.world);
    let (stepped, warped) =
        fleet.time_alternately(9, |world| step_ticks(world, 500), |world| warp_exactly(world, 500));
    assert_served_near(&list_served(&mut fleet.world), &expected);
    print_row("500 ticks, 1,000 steady stations", warped, warped / stepped, "of stepping", 0.1);

    let options = WarpOptions { max_work: Some(10_000), stop_at: EventKinds::MERGED };
    let [(one, expected), (two, actual)] = [1, 2].map(|thread_count| {
        fleet.world.set_threads(thread_count).unwrap();
        let mut times = [(); 5]
            .map(|()| fleet.time_workload(|world| _ = world.warp_ticks(YEAR, &options).unwrap()));
        (compute_median(&mut times), list_served(&mut fleet.world))
    });
    assert_eq!(actual, expected);
    print_row(
        "Those stations with `max_work` and `stop_at`, 2 threads",
        two,
        two / one,
        "of 1 thread",
        0.75,
    );
}

fn print_random_world_quantiles() {
    let seeds = || 1000 * get_seed()..1000 * get_seed() + 200;
    println!("\n| Random worlds | Median | 90% | 99% | Worst |");
    for (ticks, rounds) in [(20, 31), (150, 15), (1000, 9), (10_000, 3), (FRAME, 1)] {
        let ratio = |seed| {
            let mut scene = Scene::new(build_warp_scenario(seed, ticks).unwrap(), 0);
            let (warped, stepped) = scene.time_alternately(
                rounds,
                |world| warp_exactly(world, ticks),
                |world| step_ticks(world, ticks),
            );
            (warped / stepped, seed)
        };
        print_quantiles(&format!("{ticks} ticks, over stepping"), seeds().map(ratio).collect());
    }
    let bounded = WarpOptions { max_work: Some(1 << 19), ..*UNBOUNDED };
    let years = seeds().map(|seed| {
        (build_warp_scenario(seed, YEAR).unwrap().warp_ticks(YEAR, &bounded).unwrap(), seed)
    });
    let (complete, incomplete): (Vec<_>, Vec<_>) = years.partition(|year| year.0.ticks_left == 0);
    let workload =
        format!("A year, in ticks of work ({} that take over 2^19 left out)", incomplete.len());
    print_quantiles(
        &workload,
        complete.iter().map(|(year, seed)| (year.work as f64, *seed)).collect(),
    );
}

fn bench_scenes(
    criterion: &mut Criterion,
    name: &str,
    scene: fn(usize) -> Scene,
    sizes: &[usize],
    workload: fn(&mut World, VesselId),
) {
    let mut group = criterion.benchmark_group(name);
    for &parts in sizes {
        let mut cached_scene = None;
        group.bench_function(BenchmarkId::from_parameter(parts), |bencher| {
            let scene = cached_scene.get_or_insert_with(|| scene(parts));
            let vessel = scene.vessel;
            bencher.iter_custom(|rounds| {
                Duration::from_secs_f64(
                    (0..rounds).map(|_| scene.time_workload(|world| workload(world, vessel))).sum(),
                )
            });
        });
    }
}

fn main() {
    if is_ratio_mode() {
        print_targets();
        print_pumped_base_years();
        print_bounded_calls();
        print_fleets();
        return print_random_world_quantiles();
    }
    let criterion = &mut ullage_benches::configure_criterion();
    bench_scenes(criterion, "warp/rocket's year", Scene::build_rocket, &SIZES, |world, _| {
        warp_exactly(world, YEAR)
    });
    bench_scenes(criterion, "warp/station's frame", Scene::build_station, &SIZES, |world, _| {
        warp_exactly(world, FRAME)
    });
    bench_scenes(
        criterion,
        "warp/station's day forecast",
        Scene::build_station,
        &SIZES,
        |world, vessel| {
            assert_eq!(black_box(world.forecast(vessel, 86_400.0).unwrap()).seconds, 86_400.0);
        },
    );
    criterion.final_summary();
}
