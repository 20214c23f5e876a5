//! Rockets, written out by hand or drawn at random.

use fastrand::Rng;
use ullage_engine::*;

pub const EXHAUST_VELOCITY: f64 = 300.0 * STANDARD_GRAVITY;

/// One vessel with a root of 1,000 kg, fuel of 1 kg a unit, and charge.
pub struct Fixture {
    pub world: World,
    pub vessel: VesselId,
    pub root: PartId,
    pub fuel: ResourceId,
    pub charge: ResourceId,
}

impl Fixture {
    pub fn new() -> Self {
        let mut world = World::new();
        let fuel =
            world.add_resource(ResourceDef { flow: FlowMode::Crossfeed, density: 1.0 }).unwrap();
        let charge =
            world.add_resource(ResourceDef { flow: FlowMode::Vessel, density: 0.0 }).unwrap();
        let (vessel, root) =
            world.add_vessel(&PartDef { mass: 1000.0, ..PartDef::default() }).unwrap();
        Self { world, vessel, root, fuel, charge }
    }

    /// A decoupler of 500 kg.
    pub fn add_decoupler(&mut self, parent: PartId, stage: u16, crossfeed: bool) -> PartId {
        let (decoupler_stage, crossfeed) = (Some(stage), Some(crossfeed));
        let def = PartDef { mass: 500.0, decoupler_stage, crossfeed, ..PartDef::default() };
        self.world.add_part(parent, &def).unwrap()
    }

    pub fn add_fuel(&mut self, part: PartId, units: f64) -> ContainerId {
        self.world.add_container(part, &ContainerDef::full(self.fuel, units)).unwrap()
    }

    /// An engine with an isp of 300 s.
    pub fn add_engine(
        &mut self,
        part: PartId,
        ignition_stage: Option<u16>,
        rate: f64,
    ) -> RequestId {
        let def = RequestDef { isp: Some(300.0), ignition_stage, ..RequestDef::default() };
        self.world.add_request(part, &def, &[Command::consume(self.fuel, rate)]).unwrap()
    }

    /// Stage 2 burns for 60 s, stage 1 drops it and burns for 200 s, and stage 0 drops a payload.
    pub fn with_two_stages() -> (Self, [RequestId; 2]) {
        let mut fixture = Self::new();
        let (upper, lower) = (fixture.root, fixture.add_decoupler(fixture.root, 1, false));
        fixture.add_decoupler(upper, 0, false);
        fixture.add_fuel(upper, 1000.0);
        fixture.add_fuel(lower, 3000.0);
        let engines =
            [fixture.add_engine(lower, Some(2), 50.0), fixture.add_engine(upper, Some(1), 5.0)];
        (fixture, engines)
    }

    pub fn compute_burns(&mut self, options: &DeltaVOptions) -> Vec<StageBurn> {
        self.world.compute_delta_v(self.vessel, options).unwrap().stages.to_vec()
    }

    /// A tree with random decouplers, links, tanks, engines and policies, and sometimes a docked guest.
    pub fn from_seed(seed: u64) -> Self {
        let (mut fixture, random) = (Self::new(), &mut Rng::with_seed(seed));
        let oxidizer = ResourceDef { flow: FlowMode::Crossfeed, density: 2.5 };
        let resources = [fixture.fuel, fixture.world.add_resource(oxidizer).unwrap()];
        let mut parts = fixture.add_random_parts(fixture.root, random);
        if random.u8(..4) == 0 {
            let root = fixture.world.add_vessel(&draw_part(random)).unwrap().1;
            let guest_parts = fixture.add_random_parts(root, random);
            let [host, guest] = [&parts, &guest_parts].map(|parts| *random.choice(parts).unwrap());
            fixture.world.dock(host, guest, Pose::default()).unwrap();
            parts.extend(guest_parts);
        }
        let world = &mut fixture.world;
        for &part in &parts {
            for resource in resources.into_iter().take(random.usize(..4)) {
                let def = ContainerDef::full(resource, 20.0 + 300.0 * random.f64());
                world
                    .add_container(part, &ContainerDef { locked: random.u8(..15) == 0, ..def })
                    .unwrap();
            }
        }
        for _ in 0..random.usize(..=parts.len() / 2) {
            let [from, to] = [(); 2].map(|()| *random.choice(&parts).unwrap());
            if from != to {
                let def = LinkDef { fuel_line: random.u8(..5) > 0, ..LinkDef::joint(from, to) };
                world.add_link(&def).unwrap();
            }
        }
        for index in 0..random.usize(1..=parts.len()) {
            let part = *random.choice(&parts).unwrap();
            add_random_consumer(world, part, resources, index == 0, random);
        }
        let mut policies = Vec::new();
        for stage in 0..7 {
            let after = StageTrigger::After(f64::from(random.u8(..30)));
            let triggers = [StageTrigger::Auto, StageTrigger::Burnout, after];
            policies
                .extend(triggers.get(random.usize(..20)).map(|&when| StagePolicy { stage, when }));
        }
        world.set_stage_policies(fixture.vessel, &policies).unwrap();
        fixture
    }

    fn add_random_parts(&mut self, root: PartId, random: &mut Rng) -> Vec<PartId> {
        let mut parts = vec![root];
        for _ in 0..random.usize(1..12) {
            let parent = *random.choice(&parts).unwrap();
            parts.push(self.world.add_part(parent, &draw_part(random)).unwrap());
        }
        parts
    }
}

fn draw_part(random: &mut Rng) -> PartDef {
    PartDef {
        mass: 50.0 + 500.0 * random.f64(),
        pose: Pose { rotation: [0.3 * random.f64(), 0.0, 0.0, 1.0], ..Pose::default() },
        decoupler_stage: (random.u8(..5) < 2).then(|| random.u16(..6)),
        crossfeed: (random.u8(..3) == 0).then(|| random.bool()),
        priority: random.choice([0, 0, 0, 0, 0, 0, 1, -10, 10]).unwrap(),
        ..PartDef::default()
    }
}

fn add_random_consumer(
    world: &mut World,
    part: PartId,
    resources: [ResourceId; 2],
    must_be_engine: bool,
    random: &mut Rng,
) {
    let is_engine = must_be_engine || random.u8(..6) > 0;
    let def = RequestDef {
        active: random.u8(..10) > 0,
        isp: is_engine.then(|| 200.0 + 200.0 * random.f64()),
        ignition_stage: (random.u8(..4) > 0).then(|| random.u16(..7)),
        throttle: if is_engine { 1.0 } else { random.f64() },
        ..RequestDef::default()
    };
    let modes = [FlowMode::Part, FlowMode::Vessel, FlowMode::VesselEven];
    let commands: Vec<_> = (resources.into_iter().take(random.usize(1..=2)))
        .map(|resource| Command {
            flow: modes.get(random.usize(..10)).copied(),
            ..Command::consume(resource, 1.0 + 9.0 * random.f64())
        })
        .collect();
    let request = world.add_request(part, &def, &commands).unwrap();
    if is_engine && random.u8(..4) == 0 {
        world.set_thrust_direction(request, [(); 3].map(|()| 2.0 * random.f64() - 1.0)).unwrap();
        let curve = [(0.0, 320.0), (1.0, 250.0), (6.0, 0.0)];
        world
            .set_isp_curve(request, &curve.map(|(pressure, isp)| IspPoint { pressure, isp }))
            .unwrap();
    }
}
