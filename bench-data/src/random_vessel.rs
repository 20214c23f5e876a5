//! Small random vessels that mix every rule of flow, for property tests.

use fastrand::Rng;
use ullage_engine::{
    Command, ContainerDef, FlowMode, Ingredient, IngredientOverride, LinkDef, PartDef, PartId,
    RequestDef, RequestId, ResourceDef, ResourceId, Result, Verb, VesselId, World,
};

const MODES: [FlowMode; 4] =
    [FlowMode::Part, FlowMode::Crossfeed, FlowMode::Vessel, FlowMode::VesselEven];

/// Generates random parts, containers, requests and vessels in one world.
pub struct RandomVessel {
    /// The source of every choice.
    pub random: Rng,
    /// The plain resources that it uses.
    pub resources: Vec<ResourceId>,
    /// A recipe of the first two.
    recipe: ResourceId,
}

impl RandomVessel {
    /// Adds from two to five resources and a recipe to the world.
    pub fn new(world: &mut World, seed: u64) -> Result<Self> {
        let mut random = Rng::with_seed(seed);
        let mut resources = Vec::new();
        for _ in 0..random.usize(2..=5) {
            let flow = [MODES[random.usize(..4)], FlowMode::Crossfeed, FlowMode::Vessel]
                [random.usize(..3)];
            resources
                .push(world.add_resource(ResourceDef { flow, density: random.u8(..3).into() })?);
        }
        let shares = [(resources[0], 0.3), (resources[1], 0.7)];
        let recipe =
            world.add_recipe(&shares.map(|(resource, share)| Ingredient { resource, share }))?;
        Ok(Self { random, resources, recipe })
    }

    /// True with probability 1 / `denominator`.
    pub fn draw_one_in(&mut self, denominator: u32) -> bool {
        self.random.u32(..denominator) == 0
    }

    /// One of `items`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    /// A number from `low` to `high`, log-uniform, and often rounded to an integer.
    pub fn draw_number(&mut self, low: f64, high: f64) -> f64 {
        let number = low * (high / low).powf(self.random.f64());
        if number > 1.0 && self.draw_one_in(2) { number.round() } else { number }
    }

    fn draw_flow_mode(&mut self) -> Option<FlowMode> {
        self.draw_one_in(4).then(|| self.pick(&MODES))
    }

    fn draw_resource(&mut self) -> ResourceId {
        self.resources[self.random.usize(..self.resources.len())]
    }

    /// A part, which may be a decoupler of stage 0 to 3.
    pub fn part(&mut self) -> PartDef {
        PartDef {
            mass: self.draw_number(1.0, 100.0),
            pose: ullage_engine::Pose::at([(); 3].map(|()| self.random.f64() * 10.0)),
            decoupler_stage: self.draw_one_in(4).then(|| self.random.u16(..4)),
            crossfeed: self.draw_one_in(5).then(|| self.draw_one_in(2)),
            parent_crossfeed: !self.draw_one_in(8),
            priority: if self.draw_one_in(4) { self.pick(&[-10, -1, 1, 10]) } else { 0 },
            ..PartDef::default()
        }
    }

    /// A container, often empty or full, and occasionally locked or of no capacity.
    pub fn draw_container_def(&mut self) -> ContainerDef {
        let capacity = if self.draw_one_in(30) { 0.0 } else { self.draw_number(0.02, 30.0) };
        let level = [0.0, 1.0, 1.0, self.random.f64()][self.random.usize(..4)];
        let (resource, locked) = (self.draw_resource(), self.draw_one_in(12));
        ContainerDef { resource, capacity, stored: capacity * level, locked, user_data: 0 }
    }

    /// Units per second, occasionally 0.
    pub fn draw_rate(&mut self) -> f64 {
        if self.draw_one_in(15) { 0.0 } else { self.draw_number(0.3, 30.0) }
    }

    /// Passes up to four random commands to `callback`.
    pub fn with_random_commands<T>(&mut self, callback: impl FnOnce(&[Command]) -> T) -> T {
        let share = self.draw_one_in(2).then(|| self.draw_number(0.1, 2.0));
        let overrides = [IngredientOverride {
            resource: self.resources[1],
            share,
            flow: self.draw_flow_mode(),
        }];
        let count = self.pick(&[0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4]);
        let commands = (0..count).map(|_| {
            let uses_recipe = self.draw_one_in(4);
            Command {
                resource: if uses_recipe { self.recipe } else { self.draw_resource() },
                verb: self.pick(
                    &[[Verb::Consume; 5].as_slice(), &[Verb::Produce; 3], &[Verb::ProduceAndVent]]
                        .concat(),
                ),
                rate: self.draw_rate(),
                flow: self.draw_flow_mode(),
                total: self.draw_one_in(12).then(|| self.draw_number(0.1, 20.0)),
                per_area_toward: None,
                ignore_for_isp: false,
                ingredients: if uses_recipe && self.draw_one_in(3) { &overrides } else { &[] },
            }
        });
        callback(&commands.collect::<Vec<_>>())
    }

    /// Adds a random request to a part.
    pub fn request(&mut self, world: &mut World, part: PartId) -> Result<RequestId> {
        let def = RequestDef {
            active: !self.draw_one_in(10),
            minimum: self.pick(&[0.0, 0.0, 0.0, 0.4, 1.0]),
            priority: self.pick(&[0.0, 0.0, 0.0, 1.0, -2.5]),
            isp: self.draw_one_in(4).then_some(300.0),
            ignition_stage: self.draw_one_in(10).then(|| self.random.u16(..4)),
            key: self.draw_one_in(3).then(|| self.random.u64(..)),
            ..RequestDef::default()
        };
        self.with_random_commands(|commands| world.add_request(part, &def, commands))
    }

    /// Adds a vessel of up to `max_parts` parts.
    pub fn vessel(&mut self, world: &mut World, max_parts: usize) -> Result<VesselId> {
        let (vessel, root) = world.add_vessel(&self.part())?;
        let mut parts = vec![root];
        for _ in 1..self.random.usize(1..=max_parts) {
            let parent =
                if self.draw_one_in(2) { parts[parts.len() - 1] } else { self.pick(&parts) };
            parts.push(world.add_part(parent, &self.part())?);
        }
        for _ in 0..self.random.usize(1..=3 * parts.len()) {
            let (part, def) = (self.pick(&parts), self.draw_container_def());
            if world.find_container(part, def.resource)?.is_none() {
                world.add_container(part, &def)?;
            }
        }
        for _ in 0..self.random.usize(..=parts.len()) {
            let (from, to) = (self.pick(&parts), self.pick(&parts));
            if from != to {
                world.add_link(&LinkDef {
                    from,
                    to,
                    fuel_line: !self.draw_one_in(4),
                    user_data: 0,
                })?;
            }
        }
        for _ in 0..self.random.usize(1..=parts.len() + 2) {
            let part = self.pick(&parts);
            let request = self.request(world, part)?;
            // Real vessels have groups of identical parts.
            for _ in 0..self.pick(&[0, 0, 0, 0, 1, 4]) {
                let commands = world
                    .commands(request)?
                    .map(|command| Command { rate: self.draw_rate(), ..command });
                let commands: Vec<_> = commands.collect();
                world.add_request(
                    part,
                    &RequestDef { key: None, order: None, ..world.request(request)? },
                    &commands,
                )?;
            }
        }
        Ok(vessel)
    }
}
