//! Small vessels whose areas are known, and shared helpers.

pub use ullage_bench_data::scenes::build_station;
pub use ullage_bench_data::vessels::SUN;
use ullage_engine::*;

pub const UP: [f64; 3] = [0.0, 1.0, 0.0];
pub const UNLIMITED_BUDGET: Budget = Budget::Directions(usize::MAX);

/// A plate of 4 m by 2 m that faces up.
pub const PLATE: Shape = Shape::Box { size: [4.0, 0.02, 2.0] };

/// A solar panel of 8 m² that makes 1 unit a second per m², and a plate above half of it.
#[derive(Clone, Copy)]
pub struct PanelFixture {
    pub vessel: VesselId,
    pub panel: PartId,
    pub battery: ContainerId,
    /// A decoupler of stage 0.
    pub shade: PartId,
    pub shade_collider: ColliderId,
}

impl PanelFixture {
    pub fn add_to(world: &mut World) -> Result<Self> {
        let charge = match world.resources() {
            [] => world.add_resource(ResourceDef { flow: FlowMode::Part, density: 0.0 })?,
            _ => ResourceId(0),
        };
        let (vessel, panel) = world.add_vessel(&PartDef::default())?;
        world.add_collider(panel, &ColliderDef::new(PLATE))?;
        world.set_direction(vessel, SUN, UP)?;
        let battery = add_solar_request(world, panel, charge)?;
        let above = PartDef { pose: Pose::at([2.0, 1.0, 0.0]), ..PartDef::default() };
        let shade = world.add_part(panel, &PartDef { decoupler_stage: Some(0), ..above })?;
        let shade_collider = world.add_collider(shade, &ColliderDef::new(PLATE))?;
        Ok(Self { vessel, panel, battery, shade, shade_collider })
    }

    pub fn build_world() -> Result<(World, Self)> {
        let mut world = World::new();
        let fixture = Self::add_to(&mut world)?;
        Ok((world, fixture))
    }

    /// Ticks, and returns the area that the panel's command used.
    pub fn tick(&self, world: &mut World) -> Result<f64> {
        tick_and_measure_area(world, self.battery)
    }
}

/// Makes a part a solar panel, and returns its battery.
pub fn add_solar_request(
    world: &mut World,
    part: PartId,
    charge: ResourceId,
) -> Result<ContainerId> {
    let cells = Command { per_area_toward: Some(SUN), ..Command::produce(charge, 1.0) };
    world.add_request(part, &RequestDef::default(), &[cells])?;
    world.add_container(part, &ContainerDef::empty(charge, 1e4))
}

pub fn tick_and_measure_area(world: &mut World, battery: ContainerId) -> Result<f64> {
    let before = world.container(battery)?.stored;
    world.tick()?;
    Ok((world.container(battery)?.stored - before) / world.clock().tick)
}

/// Within what adaptive sampling promises for a plate of 8 m².
#[track_caller]
pub fn assert_area(actual: f64, expected: f64) {
    let tolerance = if expected == 0.0 { 0.0 } else { 0.4 };
    assert!((actual - expected).abs() <= tolerance, "{actual} m², not {expected}");
}

pub fn update_settings(
    world: &mut World,
    vessel: VesselId,
    change: impl FnOnce(&mut ExposureSettings),
) -> Result<()> {
    let mut settings = world.exposure_settings(vessel)?;
    change(&mut settings);
    world.set_exposure_settings(vessel, &settings)
}

pub fn set_cast_limit(world: &mut World, casts: u32) -> Result<()> {
    world.set_cast_policy(&CastPolicy { casts_per_tick: Some(casts), ..world.cast_policy() })
}

pub fn count_casts(
    world: &mut World,
    operation: impl FnOnce(&mut World) -> Result<()>,
) -> Result<u64> {
    let before = world.cast_count();
    operation(world)?;
    Ok(world.cast_count() - before)
}

/// A source that has gone `radians` round a slanted circle.
pub fn compute_orbit_direction(radians: f64) -> [f64; 3] {
    [radians.sin(), radians.cos(), 0.4 * radians.sin()]
}
