//! Rockets: a capsule and an upper stage on a core, inside rings of boosters.

use super::builder::{PartTemplate, VesselBuilder, build_pose};
use super::colliders::ColliderKind;
use super::supplies::METHANE_SHARE;
use super::{GeneratorResources, Role, VesselConfig};
use glam::{DQuat, DVec3};
use std::f64::consts::TAU;
use ullage_engine::{Command, LinkDef, PartId, Pose, RequestDef, Result, VesselId, World};

/// Where boosters' fuel lines lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staging {
    /// Each feeds the core.
    Star,
    /// Each feeds a booster of the next stage to go, and the last feed the core.
    Asparagus,
}

/// Metres across.
const CORE_WIDTH: f64 = 2.5;
const BOOSTER_WIDTH: f64 = 1.25;
/// Metres between the axes of neighbouring boosters.
const BOOSTER_PITCH: f64 = 1.7;
/// Stage 0 frees the capsule and stage 1 the upper stage.
const LAST_BOOSTER_STAGE: usize = 2;
/// A booster's decoupler, engine, nose and the two ends of its fuel line.
const BOOSTER_FITTINGS: usize = 5;
/// The core's parts, less its main tanks.
const CORE_FITTINGS: usize = 8;

/// A tank that other parts can be attached to.
#[derive(Clone, Copy)]
struct Tank {
    part: PartId,
    centre: DVec3,
    width: f64,
    height: f64,
}

/// The lower end of a stack of parts.
struct Stack {
    last: PartId,
    bottom: DVec3,
}

struct Rocket<'a> {
    builder: VesselBuilder<'a>,
    /// The core's come first.
    tanks: Vec<Tank>,
}

/// Adds a rocket at lift-off, with its axis along y and all but its upper engine burning.
///
/// Per 1,000 parts it has about 930 containers, 290 active requests and 90 boosters, which leave in
/// eight stages or more, the outermost first. With 84 parts it has eight boosters of three tanks.
pub fn add_rocket(
    world: &mut World,
    supplies: &GeneratorResources,
    staging: Staging,
    design: VesselConfig,
) -> Result<VesselId> {
    let pod = PartTemplate::new_round(Role::Pod, 2600.0, ColliderKind::Cone, CORE_WIDTH, 2.0);
    let builder = VesselBuilder::new(world, supplies, design, Role::Rocket, pod)?;
    let mut rocket = Rocket { builder, tanks: Vec::new() };
    rocket.add_core((2 + design.parts / 300).min(8))?;
    let core_tanks = rocket.tanks.len();
    rocket.add_boosters(staging)?;
    for index in 0..rocket.builder.remaining_parts {
        let candidate_count = if index < 8 * core_tanks { core_tanks } else { rocket.tanks.len() };
        let tank = rocket.tanks[rocket.builder.draw_index(candidate_count)];
        rocket.add_accessory(tank)?;
    }
    Ok(rocket.builder.vessel)
}

impl Rocket<'_> {
    fn append_part(
        &mut self,
        stack: &mut Stack,
        template: PartTemplate,
        stage: Option<u16>,
    ) -> Result<PartId> {
        let half = DVec3::Y * template.size[1] / 2.0;
        let part_pose = Pose::at((stack.bottom - half).into());
        stack.last = self.builder.add_staged_part(stack.last, template, part_pose, stage)?;
        stack.bottom -= 2.0 * half;
        Ok(stack.last)
    }

    fn add_propellant(&mut self, part: PartId, tonnes: f64) -> Result<()> {
        let GeneratorResources { methane, oxidizer, .. } = *self.builder.supplies;
        self.builder.add_container(part, methane, tonnes * METHANE_SHARE, 1.0)?;
        self.builder.add_container(part, oxidizer, tonnes * (1.0 - METHANE_SHARE), 1.0)
    }

    fn add_tank(&mut self, stack: &mut Stack, width: f64, height: f64) -> Result<Tank> {
        let tonnes = 0.68 * width * width * height;
        let collider_kind = [ColliderKind::Barrel, ColliderKind::Barrel, ColliderKind::Cylinder]
            [self.builder.draw_index(3)];
        let template =
            PartTemplate::new_round(Role::Tank, 125.0 * tonnes, collider_kind, width, height);
        let part = self.append_part(stack, template, None)?;
        self.add_propellant(part, tonnes)?;
        let tank = Tank { part, centre: stack.bottom + DVec3::Y * height / 2.0, width, height };
        self.tanks.push(tank);
        Ok(tank)
    }

    /// `rate` is in tonnes a second.
    fn add_engine(
        &mut self,
        stack: &mut Stack,
        width: f64,
        rate: f64,
        ignition_stage: Option<u16>,
    ) -> Result<()> {
        let template = PartTemplate::new_round(
            Role::Engine,
            22_000.0 * rate,
            ColliderKind::Bell,
            width,
            1.2 * width,
        );
        let part = self.append_part(stack, template, None)?;
        let GeneratorResources { methalox, charge, .. } = *self.builder.supplies;
        let base_def = RequestDef { ignition_stage, ..RequestDef::default() };
        let engine =
            RequestDef { isp: Some(self.builder.draw_f64(280.0, 320.0).round()), ..base_def };
        self.builder.add_request_with_def(
            part,
            Role::Engine,
            engine,
            &[Command::consume(methalox, rate)],
        )?;
        self.builder.add_request_with_def(
            part,
            Role::Alternator,
            base_def,
            &[Command::produce(charge, 10.0 * rate)],
        )
    }

    fn add_core(&mut self, main_tanks: usize) -> Result<()> {
        let (pod, supplies) = (self.builder.root, *self.builder.supplies);
        self.builder.add_battery(pod, 150.0)?;
        self.builder.add_container(pod, supplies.monopropellant, 0.12, 1.0)?;
        self.builder.add_power_consumer(pod, Role::ReactionWheel, 0.3)?;
        let parachute =
            PartTemplate::new_round(Role::Parachute, 100.0, ColliderKind::Dome, 1.0, 0.6);
        self.builder.add_part(pod, parachute, Pose::at([0.0, 0.8, 0.0]))?;

        let stack = &mut Stack { last: pod, bottom: DVec3::NEG_Y };
        let shield = PartTemplate::new_round(
            Role::HeatShield,
            500.0,
            ColliderKind::Barrel,
            CORE_WIDTH,
            0.25,
        );
        let shield = self.append_part(stack, shield, None)?;
        self.builder.add_container(shield, supplies.ablator, 0.8, 1.0)?;
        let ring = PartTemplate::new_round(
            Role::Decoupler,
            160.0,
            ColliderKind::Cylinder,
            CORE_WIDTH,
            0.3,
        );
        self.append_part(stack, ring, Some(0))?;
        self.add_tank(stack, CORE_WIDTH, 1.9)?;
        self.add_engine(stack, 1.9, 0.06, Some(1))?;
        self.append_part(stack, ring, Some(1))?;
        for _ in 0..main_tanks {
            self.add_tank(stack, CORE_WIDTH, 3.75)?;
        }
        self.add_engine(stack, 2.2, 0.08 * main_tanks as f64, None)?;
        debug_assert_eq!(
            self.builder.design.parts - self.builder.remaining_parts,
            CORE_FITTINGS + main_tanks
        );
        Ok(())
    }

    fn add_boosters(&mut self, staging: Staging) -> Result<()> {
        let count =
            ((self.builder.design.parts * 9 + 50) / 100).min(self.builder.remaining_parts / 9);
        let stages = match staging {
            Staging::Star if count <= 8 => 1,
            _ => (count / 2).clamp(1, 8 + count / 100),
        };
        let per_stage = count.div_ceil(stages);
        let core = self.tanks[self.tanks.len() - 1];
        let mut top_tanks: Vec<Tank> = Vec::with_capacity(count);
        let (mut radius, mut inner) = (CORE_WIDTH / 2.0 + 1.0, 0..0);
        while top_tanks.len() < count {
            let ring = ((TAU * radius / BOOSTER_PITCH) as usize).min(count - top_tanks.len());
            for ring_index in 0..ring {
                let index = top_tanks.len();
                let parent_tank = match inner.len() {
                    0 => core,
                    len => top_tanks[inner.start + ring_index * len / ring],
                };
                let fed_tank = match index.checked_sub(per_stage) {
                    Some(next) if staging == Staging::Asparagus => top_tanks[next],
                    _ => core,
                };
                let spare_parts =
                    self.builder.remaining_parts - (count - index) * (BOOSTER_FITTINGS + 3);
                let tanks =
                    3 + if count <= 8 { 0 } else { self.builder.draw_index(3).min(spare_parts) };
                let rotation = DQuat::from_rotation_y(TAU * ring_index as f64 / ring as f64);
                let base =
                    rotation * DVec3::X * radius + DVec3::Y * (core.centre.y - core.height / 2.0);
                let stage = (LAST_BOOSTER_STAGE + index / per_stage) as u16;
                top_tanks.push(self.add_booster(
                    build_pose(base, rotation),
                    tanks,
                    stage,
                    parent_tank,
                    fed_tank,
                )?);
            }
            (radius, inner) = (radius + BOOSTER_PITCH, top_tanks.len() - ring..top_tanks.len());
        }
        Ok(())
    }

    /// Builds a booster whose lowest tank ends at `base`, with x outward, and returns its top tank.
    fn add_booster(
        &mut self,
        base: Pose,
        tanks: usize,
        stage: u16,
        parent_tank: Tank,
        fed_tank: Tank,
    ) -> Result<Tank> {
        let heights: Vec<_> =
            (0..tanks).map(|_| [1.25, 1.875, 1.875, 3.75][self.builder.draw_index(4)]).collect();
        let length: f64 = heights.iter().sum();
        let (rotation, base) = (DQuat::from_array(base.rotation), DVec3::from(base.position));
        let inward = rotation * DVec3::NEG_X;
        let clamp = PartTemplate::new_box(Role::Decoupler, 50.0, [0.4, 1.2, 0.35]);
        let part_pose = build_pose(base + inward * 0.82 + DVec3::Y * 2.0, rotation);
        let decoupler =
            self.builder.add_staged_part(parent_tank.part, clamp, part_pose, Some(stage))?;

        let head = base + DVec3::Y * length;
        let stack = &mut Stack { last: decoupler, bottom: head };
        let top = self.add_tank(stack, BOOSTER_WIDTH, heights[0])?;
        for &height in &heights[1..] {
            self.add_tank(stack, BOOSTER_WIDTH, height)?;
        }
        // It would empty its own tanks in about three minutes.
        let rate = length * self.builder.draw_f64(0.005, 0.007);
        self.add_engine(stack, 1.1, rate, None)?;
        let collider_kind = [ColliderKind::Dome, ColliderKind::Cone][self.builder.draw_index(2)];
        let nose = PartTemplate::new_round(Role::NoseCone, 30.0, collider_kind, BOOSTER_WIDTH, 1.2);
        self.builder.add_part(top.part, nose, build_pose(head + DVec3::Y * 0.6, rotation))?;

        let line =
            [0.6, 0.85, 1.1].map(|distance| base + inward * distance + DVec3::Y * (2.6 + distance));
        self.builder.add_rod(top.part, Role::FuelLine, 0.08, [line[0], line[1]])?;
        self.builder.add_rod(top.part, Role::FuelLine, 0.08, [line[1], line[2]])?;
        self.builder.world.add_link(&LinkDef::fuel_line(top.part, fed_tank.part))?;
        Ok(top)
    }

    /// Attaches one small part to the side of a tank.
    fn add_accessory(&mut self, tank: Tank) -> Result<()> {
        let rotation = DQuat::from_rotation_y(self.builder.draw_f64(0.0, TAU));
        let up = self.builder.draw_f64(-0.4, 0.4) * tank.height;
        let attach = |builder: &mut VesselBuilder, template: PartTemplate| {
            let out = DVec3::new((tank.width + template.size[0]) / 2.0, up, 0.0);
            builder.add_part(
                tank.part,
                template,
                build_pose(tank.centre + rotation * out, rotation),
            )
        };
        let builder = &mut self.builder;
        let GeneratorResources { charge, monopropellant, .. } = *builder.supplies;
        match builder.draw_index(100) {
            0..18 => {
                let part =
                    attach(builder, PartTemplate::new_box(Role::Battery, 20.0, [0.12, 0.4, 0.25]))?;
                let capacity = [100.0, 400.0, 1000.0][builder.draw_index(3)];
                builder.add_battery(part, capacity)
            }
            18..36 => {
                let part = attach(
                    builder,
                    PartTemplate::new_round(Role::Tank, 25.0, ColliderKind::Capsule, 0.4, 1.6),
                )?;
                self.add_propellant(part, 0.16)
            }
            36..60 => {
                let part = attach(
                    builder,
                    PartTemplate::new_round(Role::Thruster, 40.0, ColliderKind::Sphere, 0.3, 0.3),
                )?;
                builder.add_container(part, monopropellant, 0.04, 1.0)?;
                let rate = builder.draw_f64(2e-5, 1e-4);
                builder.add_request(part, Role::Thruster, &[Command::consume(monopropellant, rate)])
            }
            60..84 => {
                let wheel = PartTemplate::new_round(
                    Role::ReactionWheel,
                    50.0,
                    ColliderKind::Barrel,
                    0.35,
                    0.2,
                );
                let part = attach(builder, wheel)?;
                builder.add_battery(part, 50.0)?;
                builder.add_power_consumer(part, Role::ReactionWheel, 0.6)
            }
            84..92 => {
                let part = attach(
                    builder,
                    PartTemplate::new_round(Role::Light, 2.0, ColliderKind::Dome, 0.15, 0.15),
                )?;
                builder.add_power_consumer(part, Role::Light, 0.04)
            }
            _ => {
                let part = attach(
                    builder,
                    PartTemplate::new_box(Role::SolarPanel, 5.0, [0.03, 0.5, 0.35]),
                )?;
                let rate = builder.draw_f64(0.03, 0.35);
                builder.add_request(part, Role::SolarPanel, &[Command::produce(charge, rate)])
            }
        }
    }
}
