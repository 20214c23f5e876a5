//! Random calls to every part of the engine, valid and invalid.

use ullage_bench_data::random_vessel::RandomVessel;
use ullage_engine::*;

pub struct RandomCaller {
    pub generator: RandomVessel,
    /// Whether numbers and handles are occasionally invalid.
    pub allow_invalid: bool,
}

const NO_CANDIDATE: Error = Error::Invalid("the vessel has no handle of that kind");

impl RandomCaller {
    /// A world of three small vessels with colliders and plumbing.
    pub fn from_seed(seed: u64, allow_invalid: bool) -> (Self, World) {
        let mut world = World::new();
        let mut caller =
            Self { generator: RandomVessel::new(&mut world, seed).unwrap(), allow_invalid: false };
        for _ in 0..3 {
            caller.generator.vessel(&mut world, 7).unwrap();
        }
        for _ in 0..40 {
            let (vessel, part) = caller.pick_part(&mut world);
            let _ = caller.add_fitting(&mut world, vessel, part);
        }
        for _ in 0..25 {
            let (vessel, part) = caller.pick_part(&mut world);
            let _ = caller.edit_exposure(&mut world, vessel, part);
        }
        (Self { allow_invalid, ..caller }, world)
    }

    fn draw_u8(&mut self, bound: u8) -> u8 {
        self.generator.random.u8(..bound)
    }

    fn draw_number(&mut self, mean: f64) -> f64 {
        let edge_values =
            [0.0, -0.0, -1.0, 5e-324, 1e-200, 1e-12, 1e12, 1e30, 1e300, f64::NAN, f64::INFINITY];
        if self.allow_invalid && self.generator.draw_one_in(8) {
            self.generator.pick(&edge_values)
        } else {
            mean * 2.0 * self.generator.random.f64()
        }
    }

    fn draw_vector(&mut self) -> [f64; 3] {
        [(); 3].map(|()| self.draw_number(2.0) - 2.0 * f64::from(self.draw_u8(2)))
    }

    fn draw_pose(&mut self) -> Pose {
        let [x, y, z] = self.draw_vector();
        Pose { position: self.draw_vector(), rotation: [x, y, z, self.draw_number(1.0)] }
    }

    fn pick_handle<T: Copy + Default>(&mut self, items: &[T]) -> Result<T> {
        match items {
            _ if self.allow_invalid && self.generator.draw_one_in(40) => Ok(T::default()),
            [] => Err(NO_CANDIDATE),
            _ => Ok(self.generator.pick(items)),
        }
    }

    /// Picks by user data, for the lists whose order a save need not keep.
    fn pick_handle_by_key<T: Copy + Default>(
        &mut self,
        mut items: Vec<T>,
        key: impl Fn(T) -> u64,
    ) -> Result<T> {
        items.sort_by_key(|&item| key(item));
        self.pick_handle(&items)
    }

    fn pick_part(&mut self, world: &mut World) -> (VesselId, PartId) {
        let vessel = self.generator.pick(world.vessels());
        (vessel, self.generator.pick(world.parts(vessel).unwrap()))
    }

    fn draw_resource(&mut self) -> ResourceId {
        let resources = self.generator.resources.clone();
        if self.allow_invalid && self.generator.draw_one_in(20) {
            ResourceId(self.draw_u8(9).into())
        } else {
            self.generator.pick(&resources)
        }
    }

    fn draw_head(&mut self) -> Head {
        let value = self.draw_number(15.0) as u16;
        if self.generator.draw_one_in(2) {
            Head { pressure: value, suction: 0 }
        } else {
            Head { pressure: 0, suction: value }
        }
    }

    fn add_fitting(&mut self, world: &mut World, vessel: VesselId, part: PartId) -> Result<()> {
        let (cell, side) =
            ([3, 2, 2].map(|cells| self.draw_u8(cells).into()), self.generator.pick(&Side::ALL));
        let container_part = self.pick_handle(world.parts(vessel)?)?;
        let power = self.pick_handle(world.requests(vessel)?).map_or(Power::Always, Power::Request);
        let head = (!self.generator.draw_one_in(3)).then(|| self.draw_head());
        let def = match self.draw_u8(8) {
            0 => FittingDef::tank(cell, container_part),
            1 => FittingDef::pump(cell, side, power),
            2 => FittingDef::end(cell, side, head),
            3 => FittingDef::new(
                cell,
                FittingKind::End { side, head, store: Store::Containers(container_part) },
            ),
            _ => FittingDef::pipe(cell),
        };
        world
            .add_fitting(
                part,
                &FittingDef { user_data: self.generator.random.u32(..).into(), ..def },
            )
            .map(drop)
    }

    fn edit_pipes(&mut self, world: &mut World, vessel: VesselId, part: PartId) -> Result<()> {
        let fittings = world.fittings(vessel)?.to_vec();
        let [one, other] = [(); 2].map(|()| {
            self.pick_handle_by_key(fittings.clone(), |id| world.fitting(id).unwrap().user_data)
        });
        let (resource, amount) = (self.draw_resource(), self.draw_number(200.0) as u32);
        match self.draw_u8(12) {
            0 => world.remove_fitting(one?).map(drop),
            1 | 2 => world.fill(one?, Fluid { resource, amount }).map(drop),
            3 => world
                .drain(one?, self.generator.draw_one_in(2).then_some(resource), amount)
                .map(drop),
            4 => world.set_head(one?, Some(self.draw_head())),
            5 => world.set_cover(
                one?,
                self.generator.pick(&Side::ALL),
                self.generator.pick(&[Cover::None, Cover::Solid]),
            ),
            6 => world.set_accepts(one?, self.generator.draw_one_in(2).then_some(&[resource])),
            7 | 8 => world.add_join(&JoinDef { ends: [one?, other?], user_data: 0 }).map(drop),
            _ => self.add_fitting(world, vessel, part),
        }
    }

    fn draw_shape(&mut self, world: &mut World) -> Result<Shape> {
        let (radius, height) = (self.draw_number(1.0), self.draw_number(2.0));
        Ok(match self.draw_u8(7) {
            0 => Shape::Sphere { radius },
            1 => Shape::Cylinder { radius, height },
            2 => Shape::Capsule { radius, height },
            3 => Shape::Cone { radius, top_radius: self.draw_number(0.5), height },
            4 => {
                let vertices = (0..6).map(|_| self.draw_vector()).collect();
                let triangles = (0..5).map(|_| [(); 3].map(|()| self.draw_u8(6).into())).collect();
                Shape::Mesh {
                    mesh: world.add_mesh(Mesh::new(vertices, triangles)?)?,
                    convex: self.generator.draw_one_in(2),
                }
            }
            _ => Shape::Box { size: [radius, height, self.draw_number(1.0)] },
        })
    }

    fn edit_exposure(&mut self, world: &mut World, vessel: VesselId, part: PartId) -> Result<()> {
        let colliders = world.colliders(vessel)?.to_vec();
        let collider =
            self.pick_handle_by_key(colliders, |id| world.collider(id).unwrap().user_data);
        let key = DirectionKey(self.draw_u8(2).into());
        match self.draw_u8(16) {
            0 => world.remove_collider(collider?).map(drop),
            1 => world.set_collider_pose(collider?, self.draw_pose()),
            2 => world.set_collider_enabled(collider?, self.generator.draw_one_in(2)),
            3 => world.set_part_pose(part, self.draw_pose()),
            4..7 => world.set_direction(vessel, key, self.draw_vector()),
            7 | 8 => {
                let panel = Command {
                    per_area_toward: Some(key),
                    ..Command::produce(self.draw_resource(), self.draw_number(1.0))
                };
                world.add_request(part, &RequestDef::default(), &[panel]).map(drop)
            }
            9 => {
                let grid = Sampling::Grid {
                    rays: self.draw_number(20.0) as u32 % 300,
                    min_spacing: self.draw_number(0.1),
                };
                let sampling = self.generator.pick(&[grid, Sampling::Adaptive]);
                let tolerance = self.draw_number(1.0) * f64::from(self.draw_u8(2));
                let settings = ExposureSettings {
                    sampling,
                    tolerance,
                    table_directions: 24,
                    ..Default::default()
                };
                world.set_exposure_settings(vessel, &settings)
            }
            10 => {
                let other = OccluderBody::Vessel(self.pick_handle(world.vessels())?);
                let shape = OccluderBody::Shape { shape: self.draw_shape(world)?, scale: [1.0; 3] };
                world.set_occluders(
                    vessel,
                    &[Occluder {
                        body: self.generator.pick(&[other, shape]),
                        pose: self.draw_pose(),
                    }],
                )
            }
            _ => {
                let def = ColliderDef {
                    pose: self.draw_pose(),
                    user_data: self.generator.random.u32(..).into(),
                    ..ColliderDef::new(self.draw_shape(world)?)
                };
                world.add_collider(part, &def).map(drop)
            }
        }
    }

    fn edit_flow(&mut self, world: &mut World, vessel: VesselId, part: PartId) -> Result<()> {
        let (container, request) = (
            self.pick_handle(world.containers(vessel)?),
            self.pick_handle(world.requests(vessel)?),
        );
        let (other, number) = (self.pick_handle(world.parts(vessel)?)?, self.draw_number(1.0));
        match self.draw_u8(16) {
            0 => world.add_part(part, &PartDef { mass: number, ..self.generator.part() }).map(drop),
            1 => world
                .add_container(part, &ContainerDef::full(self.draw_resource(), number))
                .map(drop),
            2 => world.remove_container(container?).map(drop),
            3 => world.set_stored(container?, number),
            4 => world.set_capacity(container?, 5.0 * number).map(drop),
            5 => world.set_locked(container?, self.generator.draw_one_in(3)),
            6 => self.generator.request(world, part).map(drop),
            7 => world.remove_request(request?).map(drop),
            8 => world.set_active(request?, !self.generator.draw_one_in(3)),
            9 => self
                .generator
                .with_random_commands(|commands| world.set_commands(request?, commands)),
            10 => world.add_link(&LinkDef::fuel_line(part, other)).map(drop),
            11 => world.reattach_part(part, other),
            12 => world.set_decoupler_stage(part, self.generator.part().decoupler_stage),
            13 => world.set_tick_length(0.01 + number / 20.0),
            _ => world.set_rate(request?, 0, number),
        }
    }

    /// Staging, docking or undocking, at once or scheduled. Each conserves every resource.
    pub fn edit_topology(&mut self, world: &mut World) -> Result<()> {
        let ((vessel, part), guest_part) = (self.pick_part(world), self.pick_part(world).1);
        let (stage, pose) = (self.draw_u8(4).into(), self.draw_pose());
        let mut joints: Vec<_> =
            world.dockings(vessel)?.map(|docking| docking.guest_part).collect();
        joints.sort_by_key(|&part| world.part(part).unwrap().order);
        let time = world.time() + self.draw_number(0.1);
        match self.draw_u8(9) {
            0 | 1 => world.fire_stage(vessel, stage).map(drop),
            2..5 => world.dock(part, guest_part, pose),
            5 => world.undock(self.pick_handle(&joints)?).map(drop),
            6 => world.schedule(
                time,
                Action::Stage {
                    target: self.generator.pick(&[Target::Vessel(vessel), Target::Holding(part)]),
                    stage,
                },
            ),
            7 => world.schedule(time, Action::Dock { host_part: part, guest_part, pose }),
            _ => world.schedule(time, Action::Undock { part: self.pick_handle(&joints)? }),
        }
    }

    /// Runs a random query, whose result must be finite.
    fn run_query(&mut self, world: &mut World, vessel: VesselId, part: PartId) -> Result<()> {
        let result = match self.draw_u8(10) {
            0 => world.mass(vessel)?.total,
            1 => world.reachable_amount(part, self.draw_resource(), None)?.stored,
            2 => world.flow_rates(vessel, self.draw_resource())?.net(),
            3 => world.exposure(part, DirectionKey(0))?.area,
            4 => {
                let mut areas = vec![PartArea::default(); world.parts(vessel)?.len()];
                world.cast(vessel, self.draw_vector(), &mut areas)?;
                areas
                    .iter()
                    .map(|part| part.area + part.centre.map_or(0.0, |centre| centre[0]))
                    .sum()
            }
            5 if world.exposure_settings(vessel)?.table_directions < 100 => {
                world.estimate_area(part, self.draw_vector())?.0
            }
            6 => world.forecast(vessel, self.draw_number(2.0).min(10.0))?.seconds,
            8 => world.delta_v(vessel)?.stages.iter().map(|stage| stage.seconds).sum(),
            7 => world.cast_ahead(Budget::Directions(4))? as f64,
            _ => world.connections(vessel)?.len() as f64,
        };
        assert!(result.is_finite(), "{result}");
        Ok(())
    }

    pub fn make_random_call(&mut self, world: &mut World) -> Result<()> {
        let (vessel, part) = self.pick_part(world);
        match self.draw_u8(40) {
            0..10 => self.edit_flow(world, vessel, part),
            10..18 => self.edit_pipes(world, vessel, part),
            18..25 => self.edit_exposure(world, vessel, part),
            25..33 => self.edit_topology(world),
            33 if world.vessels().len() > 1 => world.remove_part(part).map(drop),
            34 if world.vessels().len() > 4 => world.remove_vessel(vessel).map(drop),
            35 => {
                let options = WarpOptions { max_work: Some(3_000), ..Default::default() };
                world.warp(self.draw_number(3.0), &options).map(drop)
            }
            _ => self.run_query(world, vessel, part),
        }
    }
}
