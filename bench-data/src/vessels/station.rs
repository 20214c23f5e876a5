//! Stations: arms of truss and of modules that branch from each other on a lattice.

use super::builder::{PartTemplate, VesselBuilder, align_y_axis, build_pose};
use super::colliders::ColliderKind;
use super::{GeneratorResources, Role, SUN, VesselConfig};
use glam::{DQuat, DVec3, IVec3};
use std::collections::HashSet;
use std::f64::consts::{FRAC_PI_2, TAU};
use ullage_engine::{Command, PartId, RequestDef, Result, Verb, VesselId, World};

/// Metres: the length of a module or of one bay of truss.
const BAY: f64 = 6.0;
const TRUSS_WIDTH: f64 = 1.6;
/// Charge a second from each sunlit square metre.
const PANEL_YIELD: f64 = 0.25;

/// A module or a bay of truss.
#[derive(Clone, Copy)]
struct Bay {
    part: PartId,
    centre: DVec3,
    /// Its own y lies along its arm.
    rotation: DQuat,
    width: f64,
}

struct Station<'a> {
    builder: VesselBuilder<'a>,
    panels: usize,
}

/// Adds a sprawling station: about 200 m across at 1,000 parts, with struts down to 2 cm.
///
/// It has batteries, life support, converters and solar panels. With colliders, the first panel and
/// every fourth after it make power by their area toward [`SUN`], which is set.
pub fn add_station(
    world: &mut World,
    supplies: &GeneratorResources,
    design: VesselConfig,
) -> Result<VesselId> {
    let hub = PartTemplate::new_round(Role::Module, 12_000.0, ColliderKind::Barrel, 4.2, BAY);
    let builder = VesselBuilder::new(world, supplies, design, Role::Station, hub)?;
    let mut station = Station { builder, panels: 0 };
    let root = station.builder.root;
    let hub = Bay { part: root, centre: DVec3::ZERO, rotation: DQuat::IDENTITY, width: 4.2 };
    let toward = [(); 3].map(|()| station.builder.draw_f64(-1.0, 1.0));
    if design.colliders {
        station.builder.world.set_direction(station.builder.vessel, SUN, toward)?;
    }
    station.add_life_support(root)?;
    station.add_solar_panels(hub)?;

    let mut built = vec![(IVec3::ZERO, root)];
    let mut occupied_cells = HashSet::from([IVec3::ZERO]);
    let max_arm_length = 2 + design.parts.isqrt() / 2;
    while station.builder.remaining_parts > 0 {
        let builder = &mut station.builder;
        let (mut cell, mut parent) = built[builder.draw_index(built.len())];
        let step = IVec3::AXES[builder.draw_index(3)] * [1, -1][builder.draw_index(2)];
        let pressurised = builder.draw_index(5) < 2;
        for _ in 0..2 + builder.draw_index(if pressurised { 4 } else { max_arm_length }) {
            cell += step;
            if station.builder.remaining_parts == 0 || !occupied_cells.insert(cell) {
                break;
            }
            let (centre, rotation) = (cell.as_dvec3() * BAY, align_y_axis(step.as_dvec3()));
            parent = if pressurised {
                station.add_module(parent, centre, rotation)?
            } else {
                station.add_truss(parent, centre, rotation)?
            };
            built.push((cell, parent));
        }
    }
    Ok(station.builder.vessel)
}

impl Station<'_> {
    /// Gives a module its stores and its crew's needs.
    fn add_life_support(&mut self, module: PartId) -> Result<()> {
        let builder = &mut self.builder;
        let GeneratorResources { oxygen, carbon_dioxide, water, charge, .. } = *builder.supplies;
        builder.add_battery(module, 2000.0)?;
        builder.add_container(module, oxygen, 60.0, 0.8)?;
        builder.add_container(module, carbon_dioxide, 20.0, 0.1)?;
        builder.add_container(module, water, 200.0, 0.5)?;
        let crew = 1.0 + builder.draw_index(4) as f64;
        let exhale = Command::produce(carbon_dioxide, 1.2e-5 * crew);
        let commands = [
            Command::consume(oxygen, 1e-5 * crew),
            Command::consume(charge, 0.8 * crew),
            Command { verb: Verb::ProduceAndVent, ..exhale },
        ];
        let high_priority = RequestDef { priority: 1.0, ..RequestDef::default() };
        builder.add_request_with_def(module, Role::LifeSupport, high_priority, &commands)
    }

    fn add_module(&mut self, parent: PartId, centre: DVec3, rotation: DQuat) -> Result<PartId> {
        let width = self.builder.draw_f64(2.5, 4.4);
        let collider_kind = [ColliderKind::Barrel, ColliderKind::Barrel, ColliderKind::Cylinder]
            [self.builder.draw_index(3)];
        let template =
            PartTemplate::new_round(Role::Module, 2800.0 * width, collider_kind, width, BAY);
        let part = self.builder.add_part(parent, template, build_pose(centre, rotation))?;
        self.add_life_support(part)?;
        let fittings = 2 + self.builder.draw_index(4);
        self.add_fittings(Bay { part, centre, rotation, width }, fittings)
    }

    fn add_truss(&mut self, parent: PartId, centre: DVec3, rotation: DQuat) -> Result<PartId> {
        let template =
            PartTemplate::new_round(Role::Truss, 600.0, ColliderKind::Girder, TRUSS_WIDTH, BAY);
        let part = self.builder.add_part(parent, template, build_pose(centre, rotation))?;
        let bay = Bay { part, centre, rotation, width: TRUSS_WIDTH };
        for face in 0..(1 + self.builder.draw_index(3)).min(self.builder.remaining_parts) {
            let face = rotation * DQuat::from_rotation_y(FRAC_PI_2 * face as f64);
            let half = TRUSS_WIDTH / 2.0;
            let ends = [-1.0, 1.0].map(|end| DVec3::new(half, end * BAY / 2.0, end * half));
            let width = self.builder.draw_f64(0.02, 0.1);
            self.builder.add_rod(part, Role::Strut, width, ends.map(|end| centre + face * end))?;
        }
        if self.builder.draw_index(3) == 0 {
            self.add_solar_panels(bay)?;
        }
        let fittings = self.builder.draw_index(3);
        self.add_fittings(bay, fittings)
    }

    /// A pair of solar panels, each tilted about its length.
    fn add_solar_panels(&mut self, bay: Bay) -> Result<()> {
        let builder = &mut self.builder;
        let size = [builder.draw_f64(5.0, 12.0), builder.draw_f64(1.5, 3.5), 0.04];
        let rotation = bay.rotation * DQuat::from_rotation_x(builder.draw_f64(0.0, TAU));
        for side in [1.0, -1.0].into_iter().take(builder.remaining_parts) {
            let centre = bay.centre + rotation * DVec3::X * side * (bay.width + size[0]) / 2.0;
            let area = size[0] * size[1];
            let template = PartTemplate::new_box(Role::SolarPanel, 6.0 * area, size);
            let part = builder.add_part(bay.part, template, build_pose(centre, rotation))?;
            let per_area = Command::produce(builder.supplies.charge, PANEL_YIELD);
            let command = if builder.design.colliders && self.panels.is_multiple_of(4) {
                Command { per_area_toward: Some(SUN), ..per_area }
            } else {
                Command { rate: PANEL_YIELD * area * 0.4, ..per_area }
            };
            builder.add_request(part, Role::SolarPanel, &[command])?;
            self.panels += 1;
        }
        Ok(())
    }

    fn add_fittings(&mut self, bay: Bay, fittings: usize) -> Result<PartId> {
        for _ in 0..fittings.min(self.builder.remaining_parts) {
            self.add_accessory(bay)?;
        }
        Ok(bay.part)
    }

    /// Attaches one part to the side of a bay.
    fn add_accessory(&mut self, bay: Bay) -> Result<()> {
        let builder = &mut self.builder;
        let rotation = bay.rotation * DQuat::from_rotation_y(builder.draw_f64(0.0, TAU));
        let up = builder.draw_f64(-0.4, 0.4) * BAY;
        let attach = |builder: &mut VesselBuilder, template: PartTemplate| {
            let out = DVec3::new((bay.width + template.size[0]) / 2.0, up, 0.0);
            builder.add_part(bay.part, template, build_pose(bay.centre + rotation * out, rotation))
        };
        let GeneratorResources { water, oxygen, hydrogen, .. } = *builder.supplies;
        match builder.draw_index(100) {
            0..25 => {
                let part =
                    attach(builder, PartTemplate::new_box(Role::Battery, 170.0, [0.5, 1.0, 0.9]))?;
                let capacity = [1000.0, 4000.0, 16_000.0][builder.draw_index(3)];
                builder.add_battery(part, capacity)
            }
            25..50 => {
                let width = builder.draw_f64(0.6, 1.4);
                let (collider_kind, height) =
                    [(ColliderKind::Sphere, 1.0), (ColliderKind::Capsule, 2.0)]
                        [builder.draw_index(2)];
                let part = attach(
                    builder,
                    PartTemplate::new_round(Role::Tank, 90.0, collider_kind, width, height * width),
                )?;
                let (resource, unit_capacity) =
                    [(water, 500.0), (oxygen, 150.0), (hydrogen, 20.0)][builder.draw_index(3)];
                let fill_fraction = builder.draw_f64(0.2, 0.9);
                builder.add_container(
                    part,
                    resource,
                    unit_capacity * height * width * width * width,
                    fill_fraction,
                )
            }
            50..65 => {
                let part = attach(
                    builder,
                    PartTemplate::new_round(Role::Converter, 400.0, ColliderKind::Barrel, 0.9, 1.4),
                )?;
                self.add_converter(part)
            }
            65..77 => {
                let part = attach(
                    builder,
                    PartTemplate::new_box(Role::Radiator, 120.0, [3.5, 1.8, 0.05]),
                )?;
                builder.add_power_consumer(part, Role::Radiator, 0.5)
            }
            77..90 => {
                let part = attach(
                    builder,
                    PartTemplate::new_round(Role::Antenna, 25.0, ColliderKind::Dome, 1.5, 0.4),
                )?;
                builder.add_power_consumer(part, Role::Antenna, 0.8)
            }
            _ => {
                let part = attach(
                    builder,
                    PartTemplate::new_round(Role::Light, 2.0, ColliderKind::Cone, 0.2, 0.25),
                )?;
                builder.add_power_consumer(part, Role::Light, 0.05)
            }
        }
    }

    fn add_converter(&mut self, part: PartId) -> Result<()> {
        let builder = &mut self.builder;
        let GeneratorResources { water, oxygen, hydrogen, carbon_dioxide, charge, .. } =
            *builder.supplies;
        // Kilograms of water a second.
        let rate = builder.draw_f64(1e-4, 4e-4);
        let (consume, produce) = (Command::consume, Command::produce);
        let vent =
            |resource, rate| Command { verb: Verb::ProduceAndVent, ..produce(resource, rate) };
        let commands: &[Command] = match builder.draw_index(3) {
            0 => &[
                consume(water, rate),
                consume(charge, 2e4 * rate),
                produce(oxygen, rate * 8.0 / 9.0),
                vent(hydrogen, rate / 9.0),
            ],
            1 => &[
                consume(oxygen, rate * 8.0 / 9.0),
                consume(hydrogen, rate / 9.0),
                produce(charge, 1e4 * rate),
                vent(water, rate),
            ],
            _ => &[
                consume(carbon_dioxide, rate * 11.0 / 9.0),
                consume(hydrogen, rate * 2.0 / 9.0),
                consume(charge, 2e3 * rate),
                produce(water, rate),
            ],
        };
        let def = RequestDef { minimum: 0.25, ..RequestDef::default() };
        builder.add_request_with_def(part, Role::Converter, def, commands)
    }
}
