//! Each invalid call names its cause and leaves the world as it was.

use crate::fixture::Fixture;
use crate::support::collect_result_bits;
use ullage_engine::*;
use ullage_reference::description::Description;

fn capture_state(world: &mut World) -> impl PartialEq + std::fmt::Debug + use<> {
    let Description { parts, containers, links, requests, .. } = Description::from_world(world);
    (
        parts,
        containers,
        links,
        requests,
        collect_result_bits(world),
        world.vessels().to_vec(),
        world.resources().len(),
    )
}

#[track_caller]
fn assert_rejected<T>(
    world: &mut World,
    expected_message: &str,
    call: impl FnOnce(&mut World) -> Result<T>,
) {
    let before = capture_state(world);
    let message = call(world).err().expect("the call was accepted").to_string();
    assert!(message.contains(expected_message), "{message}");
    assert_eq!(capture_state(world), before);
}

#[test]
fn call_with_invalid_argument_fails_and_changes_nothing() {
    let Fixture { world, fuel, vessel, core, booster, tanks, engine, .. } = &mut Fixture::new();
    let (fuel, vessel, core, booster, engine) = (*fuel, *vessel, *core, *booster, *engine);
    let recipe = world.add_recipe(&[Ingredient { resource: fuel, share: 1.0 }]).unwrap();
    for invalid in [f64::NAN, f64::INFINITY, -1.0, 1e31] {
        let commands = [Command::consume(fuel, 1.0), Command::consume(fuel, invalid)];
        assert_rejected(world, "a rate", |world| world.set_commands(engine, &commands));
        assert_rejected(world, "a rate", |world| world.set_commands(engine, &commands[1..]));
        assert_rejected(world, "a rate", |world| {
            world.add_request(core, &RequestDef::default(), &commands)
        });
        assert_rejected(world, "a rate", |world| world.set_rate(engine, 0, invalid));
        assert_rejected(world, "a rate", |world| world.set_rates(vessel, &[invalid]));
        assert_rejected(world, "minimum", |world| world.set_minimum(engine, invalid));
        assert_rejected(world, "stored", |world| world.set_stored(tanks[0], invalid));
        assert_rejected(world, "capacity", |world| world.set_capacity(tanks[0], invalid));
        assert_rejected(world, "to move", |world| world.transfer(tanks[0], tanks[1], invalid));
        assert_rejected(world, "mass", |world| {
            world.add_vessel(&PartDef { mass: invalid, ..Default::default() })
        });
        assert_rejected(world, "tick", |world| world.set_tick_length(invalid));
    }
    assert_rejected(world, "at most the capacity", |world| world.set_stored(tanks[0], 10.5));
    assert_rejected(world, "one container of a resource", |world| {
        world.add_container(core, &ContainerDef::full(fuel, 1.0))
    });
    assert_rejected(world, "not a recipe", |world| {
        world.add_container(core, &ContainerDef::full(recipe, 1.0))
    });
    assert_rejected(world, "not another recipe", |world| {
        world.add_recipe(&[Ingredient { resource: recipe, share: 1.0 }])
    });
    assert_rejected(world, "dock to itself", |world| world.dock(core, booster, Pose::default()));
    assert_rejected(world, "not at a docking joint", |world| world.undock(core));
    assert_rejected(world, "below itself", |world| world.reattach_part(core, booster));
    assert_rejected(world, "no command", |world| world.set_rate(engine, 1, 1.0));
    assert_rejected(world, "1 are needed", |world| world.set_rates(vessel, &[]));
    let per_area_command =
        Command { per_area_toward: Some(DirectionKey(3)), ..Command::produce(fuel, 1.0) };
    assert_rejected(world, "direction", |world| world.set_commands(engine, &[per_area_command]));
}

#[test]
fn call_with_stale_foreign_or_mistyped_handle_is_rejected() {
    let (Fixture { world, core, engine, .. }, mut other) = (&mut Fixture::new(), Fixture::new());
    assert_rejected(world, "no such request", |world| world.set_active(other.engine, false));
    assert_rejected(world, "no such request", |world| {
        world.set_active(RequestId::from_bits(core.to_bits()), false)
    });
    assert_rejected(world, "no such part", |world| world.remove_part(PartId::default()));
    assert_rejected(world, "not taken from this world", |world| {
        world.restore(&other.world.snapshot().unwrap())
    });

    let snapshot = world.snapshot().unwrap();
    world.remove_request(*engine).unwrap();
    let successor = world.request_by_key(*core, 1).unwrap();
    assert_rejected(world, "no such request", |world| world.set_active(*engine, false));
    world.restore(&snapshot).unwrap();
    world.set_active(*engine, false).unwrap();
    world.request_by_key(*core, 1).unwrap();
    assert_rejected(world, "no such request", |world| world.set_active(successor, false));
}

#[test]
fn edit_past_row_limit_names_limit() {
    let Fixture { world, core, .. } = &mut Fixture::new();
    let port = world.add_vessel(&PartDef::default()).unwrap().1;
    (3..MAX_ROWS).for_each(|_| _ = world.add_part(*core, &PartDef::default()).unwrap());
    let expected_message = "too many parts in one vessel: the limit is 65535";
    assert_rejected(world, expected_message, |world| world.add_part(*core, &PartDef::default()));
    assert_rejected(world, expected_message, |world| world.dock(*core, port, Pose::default()));
    world.tick().unwrap();
}

#[test]
fn removed_rows_do_not_count_toward_row_limit() {
    let Fixture { mut world, fuel, core, .. } = Fixture::new();
    for _ in 0..2 * MAX_ROWS {
        let request = world
            .add_request(core, &RequestDef::default(), &[Command::consume(fuel, 1.0)])
            .unwrap();
        world.remove_request(request).unwrap();
    }
}

#[test]
fn edit_past_memory_ceiling_is_rejected_and_world_stays_usable() {
    let Fixture { world, vessel, core, .. } = &mut Fixture::new();
    world.prepare().unwrap();
    let ceiling = world.memory().reserved;
    world.set_memory_ceiling(Some(ceiling));
    let error =
        std::iter::repeat_with(|| world.add_part(*core, &PartDef::default())).find_map(Result::err);
    assert!(matches!(error, Some(Error::OutOfMemory { .. })));
    assert_rejected(world, "ceiling", |world| world.fire_stage(*vessel, 1).map(drop));
    assert_eq!(world.memory().reserved, ceiling);
    world.set_memory_ceiling(None);
    world.tick().unwrap();
    assert_eq!(world.fractions(*vessel), Ok(&[1.0][..]));
}

#[test]
fn add_container_past_part_limit_is_rejected() {
    let Fixture { mut world, decoupler, .. } = Fixture::new();
    let mut add = || {
        let resource = world.add_resource(ResourceDef::default()).unwrap();
        world.add_container(decoupler, &ContainerDef::full(resource, 1.0))
    };
    (0..MAX_PART_CONTAINERS).for_each(|_| _ = add().unwrap());
    assert_eq!(add(), Err(Error::Limit { what: "containers in one part", limit: 1024 }));
}
