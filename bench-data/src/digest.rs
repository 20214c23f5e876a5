//! Hashes of the engine's results on fixed scenarios. `digests.txt` pins them, so that a change
//! to any result bit is deliberate.

use crate::plumbing::{Generator, PlumbingConfig, add_lattice, add_maze, add_rings};
use crate::vessels::{GeneratorResources, SUN, Staging, VesselConfig, add_rocket, add_station};
use crate::warp_scenario::build_warp_scenario;
use ullage_engine::*;

/// 64-bit FNV-1a, which is the same in every build, unlike the standard hasher.
struct Digest(u64);

impl Digest {
    fn add_integer(&mut self, value: u64) {
        for byte in value.to_le_bytes() {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    fn add_floats(&mut self, values: impl IntoIterator<Item = f64>) {
        values.into_iter().for_each(|value| self.add_integer(value.to_bits()));
    }

    /// Adds every amount, status, head and fluid in the world.
    fn add_state(&mut self, world: &mut World) -> Result<()> {
        for vessel in world.vessels().to_vec() {
            self.add_floats(world.served(vessel)?.iter().copied());
            self.add_floats(world.fractions(vessel)?.iter().copied());
            let mass = world.mass(vessel)?;
            self.add_floats(mass.centre.into_iter().chain([mass.total]));
            for container in world.containers(vessel)?.to_vec() {
                self.add_floats([world.container(container)?.stored]);
            }
            for fitting in world.fittings(vessel)?.to_vec() {
                self.add_floats([world.head(fitting)?.effective().into()]);
                self.add_floats(world.fluids(fitting)?.iter().map(|fluid| fluid.amount.into()));
            }
        }
        Ok(())
    }

    /// Adds each event's time, kind and subject. Handles differ between runs, so they go in by position.
    fn add_events(&mut self, world: &World) -> Result<()> {
        for event in world.events() {
            let vessel_index = world.vessels().iter().position(|&vessel| vessel == event.vessel);
            self.add_floats([event.time]);
            self.add_integer(vessel_index.map_or(u64::MAX, |index| index as u64));
            let get_order = |request| world.request(request).map(|def| def.order.unwrap_or(0));
            let (kind, subject) = match event.kind {
                EventKind::Starved { request, .. } => (0, get_order(request)?),
                EventKind::Recovered { request } => (1, get_order(request)?),
                EventKind::TotalReached { request } => (2, get_order(request)?),
                EventKind::TierEmpty { priority, .. } => (3, priority as u64),
                EventKind::TierFull { priority, .. } => (4, priority as u64),
                EventKind::Staged { stage } => (5, stage.into()),
                EventKind::Split { .. } => (6, 0),
                EventKind::Merged { .. } => (7, 0),
                EventKind::Stopped { request, .. } => (9, get_order(request)?),
                _ => (8, 0),
            };
            [kind, subject].into_iter().for_each(|value| self.add_integer(value));
        }
        Ok(())
    }

    fn add_ticks(&mut self, world: &mut World, tick_count: u32) -> Result<()> {
        for _ in 0..tick_count {
            world.tick()?;
            self.add_events(world)?;
        }
        self.add_state(world)
    }
}

/// Two rockets, a station, and six pipe networks.
fn build_fleet() -> Result<World> {
    let mut world = World::new();
    let supplies = GeneratorResources::add_to(&mut world)?;
    add_rocket(&mut world, &supplies, Staging::Star, VesselConfig::new(300, 1))?;
    add_rocket(&mut world, &supplies, Staging::Asparagus, VesselConfig::new(300, 2))?;
    add_station(&mut world, &supplies, VesselConfig::new(300, 3))?;
    let fluids = [supplies.methane, supplies.oxidizer, supplies.monopropellant];
    for generator in [add_rings as Generator, add_lattice, add_maze] {
        for fluid_count in [1, 3] {
            let root = world.add_vessel(&PartDef::default())?.1;
            generator(&mut world, root, &PlumbingConfig::new(333, 4, &fluids[..fluid_count]))?;
        }
    }
    Ok(world)
}

/// The seeds of the random worlds, and the ticks over which those worlds change.
const SEEDS: std::ops::Range<u64> = 0..40;
const SCENARIO_TICKS: u64 = 20_000;

fn hash_ticks(digest: &mut Digest) -> Result<()> {
    let mut world = build_fleet()?;
    for step in 0..30 {
        world.set_direction(world.vessels()[2], SUN, [1.0, f64::from(step), -7.0])?;
        digest.add_ticks(&mut world, 10)?;
    }
    SEEDS
        .into_iter()
        .try_for_each(|seed| digest.add_ticks(&mut build_warp_scenario(seed, 400)?, 400))
}

fn hash_casts(digest: &mut Digest) -> Result<()> {
    let mut world = build_fleet()?;
    for vessel in [0, 1, 2].map(|index| world.vessels()[index]) {
        let mut areas = vec![PartArea::default(); world.parts(vessel)?.len()];
        let mut estimates = vec![0.0; areas.len()];
        for sampling in [Sampling::Adaptive, Sampling::GRID] {
            let settings =
                ExposureSettings { sampling, table_directions: 40, ..Default::default() };
            world.set_exposure_settings(vessel, &settings)?;
            for toward in [[0.48, 0.6, 0.64], [0.0, -1.0, 0.0]] {
                world.cast(vessel, toward, &mut areas)?;
                for part in &areas {
                    digest.add_floats(part.centre.into_iter().flatten().chain([part.area]));
                }
                world.estimate_areas(vessel, toward, &mut estimates)?;
                digest.add_floats(estimates.iter().copied());
            }
        }
    }
    Ok(())
}

/// Staging, docking, undocking and removal, run once and then again from a snapshot.
fn hash_edits(digest: &mut Digest) -> Result<()> {
    let mut world = build_fleet()?;
    let [star, asparagus, host, network] = [0, 1, 2, 3].map(|index| world.vessels()[index]);
    let (host_part, guest_part) = (world.parts(host)?[150], world.parts(asparagus)?[7]);
    let pose = Pose { position: [3.0, 40.0, -2.0], rotation: [0.1, 0.7, 0.2, 0.6] };
    world.schedule(0.1, Action::Dock { host_part, guest_part, pose })?;
    world.schedule(0.5, Action::Undock { part: guest_part })?;
    digest.add_ticks(&mut world, 2)?;
    let snapshot = world.snapshot()?;
    for _ in 0..2 {
        while let Some(stage) = world.next_stage(star)? {
            world.fire_stage(star, stage)?;
            digest.add_ticks(&mut world, 6)?;
        }
        let (port, root) = (world.parts(host)?[20], world.vessel(network)?.root);
        world.dock(port, root, Pose::default())?;
        let removed_part = world.parts(host)?[40];
        let removed = world.remove_part(removed_part)?;
        digest.add_floats(removed.contents.iter().map(|&(_, units)| units));
        digest.add_ticks(&mut world, 30)?;
        world.restore(&snapshot)?;
    }
    Ok(())
}

fn hash_warps(digest: &mut Digest) -> Result<()> {
    let mut fleet = build_fleet()?;
    fleet.warp(240.0, &WarpOptions::default())?;
    digest.add_state(&mut fleet)?;
    let bounded = WarpOptions { max_work: Some(3000), stop_at: EventKinds::TIER_EMPTY };
    for seed in SEEDS {
        let mut world = build_warp_scenario(seed, SCENARIO_TICKS)?;
        for options in [bounded, WarpOptions::default()] {
            digest.add_integer(world.warp_ticks(SCENARIO_TICKS, &options)?.ticks);
            digest.add_events(&world)?;
            digest.add_state(&mut world)?;
        }
    }
    Ok(())
}

fn hash_forecasts(digest: &mut Digest) -> Result<()> {
    for seed in SEEDS {
        let mut world = build_warp_scenario(seed, SCENARIO_TICKS)?;
        let horizon = SCENARIO_TICKS as f64 * world.clock().tick;
        let forecast = world.forecast(world.vessels()[0], horizon)?;
        let times = forecast.resources.iter().flat_map(|entry| [entry.empty_in, entry.full_in]);
        digest.add_floats(times.map(|seconds| seconds.unwrap_or(-1.0)));
        digest.add_floats(forecast.requests.iter().map(|entry| entry.starves_in));
    }
    Ok(())
}

fn hash_delta_v(digest: &mut Digest) -> Result<()> {
    let mut world = build_fleet()?;
    for vessel in [0, 1].map(|index| world.vessels()[index]) {
        for burn in world.delta_v(vessel)?.stages {
            digest.add_integer(burn.stage.into());
            digest.add_floats([burn.seconds, burn.start_mass, burn.end_mass]);
            digest.add_floats([burn.thrust, burn.delta_v]);
        }
    }
    Ok(())
}

/// One line for each topic, with its name and hash: the contents of `digests.txt`.
pub fn compute_digests() -> Result<String> {
    type HashTopic = fn(&mut Digest) -> Result<()>;
    let topics: [(&str, HashTopic); 6] = [
        ("ticks", hash_ticks),
        ("casts", hash_casts),
        ("edits", hash_edits),
        ("warps", hash_warps),
        ("forecasts", hash_forecasts),
        ("delta-v", hash_delta_v),
    ];
    let lines = topics.into_iter().map(|(name, hash_topic)| {
        let mut digest = Digest(0xcbf2_9ce4_8422_2325);
        hash_topic(&mut digest)?;
        Ok(format!("{name} {:016x}\n", digest.0))
    });
    lines.collect()
}
