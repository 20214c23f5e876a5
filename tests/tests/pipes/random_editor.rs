//! Random plumbing and random edits.

use crate::fixture::{Fixture, build_fluid};
use fastrand::Rng;
use ullage_bench_data::plumbing::{PlumbingConfig, add_rings};
use ullage_engine::*;

/// A fixture and a copy of its handles. Querying the world would compact its rows, and hide bugs in edits
/// that follow one another.
pub struct RandomEditor {
    pub fixture: Fixture,
    pub rng: Rng,
    /// Some of these may have been removed.
    pub fittings: Vec<FittingId>,
    parts: Vec<PartId>,
    containers: Vec<ContainerId>,
    pump_requests: Vec<RequestId>,
    joins: Vec<JoinId>,
    /// How many different fluids there are.
    fluids: u16,
    /// Cells along each axis.
    size: [i32; 3],
    /// Out of 100 fittings, how many are not pipes.
    non_pipe_percent: u32,
}

impl RandomEditor {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let fluids = [1, 1, 2, 3, 4, 6, 8, 12][rng.usize(..8)];
        let size =
            [[70, 1, 1], [24, 2, 1], [9, 1, 9], [4, 4, 4], [3, 2, 2], [6, 5, 7]][rng.usize(..6)];
        let non_pipe_percent = [8, 25, 70][rng.usize(..3)];
        let fixture = Fixture::new();
        let parts = vec![fixture.root];
        let (fittings, containers, pump_requests, joins) = Default::default();
        let mut editor = Self {
            fixture,
            rng,
            fittings,
            parts,
            containers,
            pump_requests,
            joins,
            fluids,
            size,
            non_pipe_percent,
        };
        (0..5).for_each(|_| editor.add_part());
        for _ in 0..size.iter().product::<i32>() * editor.rng.i32(1..=4) / 2 {
            _ = editor.add_fitting();
        }
        (0..20).for_each(|_| _ = editor.add_join());
        editor
    }

    /// Adds enough rings for several zones, which edits then reach too.
    pub fn add_rings(&mut self) {
        for layer in 1..4 {
            let (part, power, fluids) =
                (self.pick_part(), self.draw_power(), self.draw_resources());
            let config = PlumbingConfig {
                power,
                origin: [0, 10 * layer, 0],
                ..PlumbingConfig::new(700, self.rng.u64(..), &fluids)
            };
            add_rings(&mut self.fixture.world, part, &config).unwrap();
        }
        self.fittings.extend(self.fixture.list_fittings().into_iter().step_by(20));
    }

    fn pick_or_default<T: Copy + Default>(rng: &mut Rng, items: &[T]) -> T {
        rng.choice(items).copied().unwrap_or_default()
    }

    fn pick_part(&mut self) -> PartId {
        Self::pick_or_default(&mut self.rng, &self.parts)
    }

    fn draw_resource(&mut self) -> ResourceId {
        ResourceId(self.rng.u16(..self.fluids))
    }

    fn draw_resources(&mut self) -> Vec<ResourceId> {
        let mut all: Vec<_> = (0..self.fluids).map(ResourceId).collect();
        self.rng.shuffle(&mut all);
        all.truncate(self.rng.usize(..=all.len()));
        all
    }

    fn draw_side(&mut self) -> Side {
        let along_x = self.size[0] > 20 && self.rng.u8(..4) > 0;
        Side::ALL[self.rng.usize(if along_x { 4..6 } else { 0..6 })]
    }

    fn draw_head(&mut self) -> Head {
        let mut level = || [0, 0, 3, 9, 20, 21, 60, MAX_PRESSURE][self.rng.usize(..8)];
        Head { pressure: level(), suction: level() }
    }

    fn draw_power(&mut self) -> Power {
        match self.rng.choice(&self.pump_requests) {
            Some(&pump_request) if self.rng.bool() => Power::Request(pump_request),
            _ => Power::Always,
        }
    }

    fn add_part(&mut self) {
        let (parent, decoupler_stage) =
            (self.pick_part(), self.rng.bool().then(|| self.rng.u16(..3)));
        let Ok(part) =
            self.fixture.world.add_part(parent, &PartDef { decoupler_stage, ..PartDef::default() })
        else {
            return;
        };
        self.parts.push(part);
        for resource in self.draw_resources() {
            let capacity = [0.0, 0.002, 0.3, 4.0, 3e6][self.rng.usize(..5)];
            let stored = capacity * [0.0, 0.5, 1.0][self.rng.usize(..3)];
            let def = ContainerDef { stored, ..ContainerDef::empty(resource, capacity) };
            self.containers.push(self.fixture.world.add_container(part, &def).unwrap());
        }
        self.pump_requests
            .push(self.fixture.add_pump_request(part, [0.25, 0.5, 1.0][self.rng.usize(..3)]));
    }

    fn add_fitting(&mut self) -> Result<()> {
        let capacity =
            [500, 500, 500, 125, 0, 1, 7, 40_000, MAX_PIPE_CAPACITY][self.rng.usize(..9)];
        let (side, head) = (self.draw_side(), self.draw_head());
        let kind =
            match if self.rng.u32(..100) < self.non_pipe_percent { self.rng.u8(..6) } else { 6 } {
                0 => FittingKind::Pump { facing: side, head, capacity, power: self.draw_power() },
                1 => FittingKind::Tank {
                    sides: [(); 6].map(|()| self.rng.u8(..4) > 0),
                    containers_of: Some(self.pick_part()),
                },
                2 => FittingKind::End {
                    side,
                    head: self.rng.bool().then_some(head),
                    store: Store::Containers(self.pick_part()),
                },
                3..6 => FittingKind::End {
                    side,
                    head: self.rng.bool().then_some(head),
                    store: Store::Own(capacity),
                },
                _ => FittingKind::Pipe { capacity },
            };
        let (part, cell) =
            (self.pick_part(), self.size.map(|size| self.rng.i32(0..size) - size / 2));
        let fitting = self.fixture.world.add_fitting(part, &FittingDef::new(cell, kind))?;
        self.fittings.push(fitting);
        if self.rng.u8(..10) == 0 {
            let accepted = self.draw_resources();
            self.fixture.world.set_accepts(fitting, Some(&accepted))?;
        }
        if self.rng.u8(..5) == 0 {
            let side = self.draw_side();
            self.fixture.world.set_cover(fitting, side, Cover::Solid)?;
        }
        for resource in self.draw_resources() {
            self.fixture.world.fill(
                fitting,
                build_fluid(resource, self.rng.u32(..=capacity / u32::from(self.fluids) + 1)),
            )?;
        }
        Ok(())
    }

    fn add_join(&mut self) -> Result<()> {
        let is_end = |&&id: &&FittingId| {
            self.fixture
                .world
                .fitting(id)
                .is_ok_and(|def| matches!(def.kind, FittingKind::End { .. }))
        };
        let all: Vec<_> = self.fittings.iter().filter(is_end).copied().collect();
        let ends = [(); 2].map(|()| Self::pick_or_default(&mut self.rng, &all));
        self.joins.push(self.fixture.world.add_join(&JoinDef { ends, user_data: 0 })?);
        Ok(())
    }

    /// Tries one edit, which may be rejected. Returns the fitting whose state it may change.
    pub fn apply_random_edit(&mut self, in_place: bool) -> Result<Option<FittingId>> {
        let (fitting, container) = (
            Self::pick_or_default(&mut self.rng, &self.fittings),
            Self::pick_or_default(&mut self.rng, &self.containers),
        );
        let pump_request = Self::pick_or_default(&mut self.rng, &self.pump_requests);
        let (part, other, side, head) =
            (self.pick_part(), self.pick_part(), self.draw_side(), self.draw_head());
        let (resource, accepted, power) =
            (self.draw_resource(), self.draw_resources(), self.draw_power());
        let (world, rng) = (&mut self.fixture.world, &mut self.rng);
        let choice = rng.u8(..if in_place { 7 } else { 24 });
        match choice {
            0 | 1 => world.set_head(fitting, (rng.u8(..3) > 0).then_some(head))?,
            2 => {
                _ = world.fill(
                    fitting,
                    build_fluid(ResourceId(resource.0.max(rng.u16(..2))), rng.u32(..300)),
                )?
            }
            3 => _ = world.drain(fitting, rng.bool().then_some(resource), rng.u32(..900))?,
            4 => world.restore_head_at(fitting, side, head)?,
            5 => world.set_stored(
                container,
                world.container(container)?.capacity * f64::from(rng.u8(..3)) / 2.0,
            )?,
            6 => world.set_active(pump_request, rng.bool())?,
            7 => world.set_power(fitting, power)?,
            8 => world.set_cover(
                fitting,
                side,
                [Cover::None, Cover::Solid, Cover::Hollow][rng.usize(..3)],
            )?,
            9 => world.set_accepts(fitting, rng.bool().then_some(&accepted))?,
            10 | 11 => _ = world.remove_fitting(fitting)?,
            12 => _ = world.remove_join(Self::pick_or_default(rng, &self.joins))?,
            13 => world.set_locked(container, rng.bool())?,
            14 => _ = world.fire_stage(world.part_place(part)?.vessel, rng.u16(..3))?,
            15 | 16 => world.dock(part, other, Pose::default())?,
            17 => {
                let docking = world.dockings(world.part_place(part)?.vessel)?.last();
                world.undock(docking.map_or(part, |docking| docking.guest_part))?;
            }
            18 => match rng.u8(..4) {
                0 => _ = world.remove_part(part)?,
                1 => _ = world.remove_request(pump_request)?,
                2 => _ = world.remove_container(container)?,
                _ => self.add_part(),
            },
            19 | 20 => self.add_join()?,
            // It may be rejected after the fitting has been added.
            _ => _ = self.add_fitting(),
        }
        Ok(matches!(choice, 0..=4 | 7).then_some(fitting))
    }
}
