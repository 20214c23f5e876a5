//! A world that has met its memory ceiling still ticks, saves and shrinks.

use crate::fixture::Fixture;
use ullage_engine::*;
use ullage_formats::Scenario;

/// Adds something to the new `part`, which is the vessel's `index`th addition.
type AddToPart = fn(&mut World, PartId, i32) -> Result<()>;

const FUEL: ResourceId = ResourceId(0);

/// Adds a chain of parts until an edit is refused, and returns them.
fn add_until_refused(fixture: &mut Fixture, add_to_part: AddToPart) -> Vec<PartId> {
    let mut parts = vec![fixture.core];
    for index in 0.. {
        let part = fixture.world.add_part(parts[parts.len() - 1], &PartDef::default());
        parts.extend(part);
        if let Err(error) = part.and_then(|part| add_to_part(&mut fixture.world, part, index)) {
            assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");
            break;
        }
    }
    parts
}

fn assert_ticks_saves_and_shrinks(world: World, parts: &[PartId]) {
    let mut scenario = Scenario::new(world).unwrap();
    scenario.world.tick().unwrap();
    assert!(Scenario::from_text(&scenario.to_text().unwrap(), &Default::default()).is_ok());
    for part in [parts[parts.len() - 1], parts[parts.len() / 2]] {
        scenario.world.remove_part(part).unwrap();
        scenario.world.tick().unwrap();
    }
}

#[test]
fn refused_edit_of_each_system_leaves_usable_world_under_ceiling() {
    let additions: [AddToPart; 5] = [
        |_, _, _| Ok(()),
        |world, part, _| world.add_container(part, &ContainerDef::full(FUEL, 1.0)).map(drop),
        |world, part, _| {
            let commands = [Command::consume(FUEL, 1.0)];
            world.add_request(part, &RequestDef::default(), &commands).map(drop)
        },
        |world, part, x| world.add_fitting(part, &FittingDef::pipe([x, 0, 0])).map(drop),
        |world, part, _| {
            world.add_collider(part, &ColliderDef::new(Shape::Sphere { radius: 1.0 })).map(drop)
        },
    ];
    for (kind, add_to_part) in additions.into_iter().enumerate() {
        for (ceiling, has_schedule) in [(300_000, false), (700_000, true), (1_000_000, false)] {
            let mut fixture = Fixture::new();
            fixture.world.set_memory_ceiling(Some(ceiling));
            if has_schedule {
                let action = Action::Stage { target: Target::Vessel(fixture.vessel), stage: 1 };
                fixture.world.schedule(0.02, action).unwrap();
            }
            let parts = add_until_refused(&mut fixture, add_to_part);
            fixture.run_ticks(2);
            let memory = fixture.world.memory();
            assert!(memory.reserved <= ceiling, "addition {kind}: {memory:?}");
            assert!(memory.in_use > ceiling / 12, "addition {kind} was refused early: {memory:?}");
            assert_ticks_saves_and_shrinks(fixture.world, &parts);
        }
    }
}

#[test]
fn accepted_edits_that_compile_larger_than_estimated_still_tick() {
    let mut fixture = Fixture::new();
    let world = &mut fixture.world;
    let add_ingredient = |_| Ingredient {
        resource: world.add_resource(ResourceDef::default()).unwrap(),
        share: 1.0,
    };
    let ingredients: Vec<_> = (0..MAX_INGREDIENTS).map(add_ingredient).collect();
    world.add_recipe(&ingredients).unwrap();
    world.prepare().unwrap();
    world.set_memory_ceiling(Some(300_000));
    let parts = add_until_refused(&mut fixture, |world, part, _| {
        let recipe = ResourceId(world.resources().len() as u16 - 1);
        world
            .add_request(part, &RequestDef::default(), &[Command::consume(recipe, 1.0); 8])
            .map(drop)
    });
    assert_ticks_saves_and_shrinks(fixture.world, &parts);
}
