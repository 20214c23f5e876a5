//! Invalid input is rejected with its cause, and changes nothing.

use crate::fixture::*;
use ullage_engine::Side::*;
use ullage_engine::*;

#[test]
fn edit_with_invalid_argument_names_cause_and_changes_nothing() {
    let mut fixture = Fixture::new();
    let (root, vessel) = (fixture.root, fixture.vessel);
    let pipe = fixture.add_fitting(FittingDef::pipe([0; 3]), &[build_fluid(WATER, 9)]);
    let end = fixture.add_fitting(FittingDef::end([1, 0, 0], West, build_pressure(9)), &[]);
    let pump = fixture.add_fitting(FittingDef::pump([2, 0, 0], Up, Power::Always), &[]);
    let tank = fixture.add_fitting(FittingDef::tank([3, 0, 0], root), &[]);
    let removed = fixture.add_line([4])[0];
    fixture.world.remove_fitting(removed).unwrap();
    let other = fixture.world.add_vessel(&PartDef::default()).unwrap().1;
    let foreign_power = Power::Request(fixture.add_pump_request(other, 1.0));
    let foreign_end = fixture.world.add_fitting(other, &FittingDef::end([0; 3], Up, None)).unwrap();
    let recipe = fixture.world.add_recipe(&[Ingredient { resource: WATER, share: 1.0 }]).unwrap();
    fixture.run_ticks(3);
    let describe = |fixture: &mut Fixture| {
        let fittings = fixture.list_fittings().into_iter();
        let defs = fittings
            .map(|id| (fixture.world.fitting(id), fixture.world.accepts(id).unwrap().is_some()));
        (
            Vec::from_iter(defs),
            fixture.capture_state(),
            fixture.world.pipe_joins(vessel).unwrap().len(),
        )
    };
    let before = describe(&mut fixture);

    let (world, free) = (&mut fixture.world, [7; 3]);
    let nine = Vec::from_iter((0..9).map(|id| build_fluid(ResourceId(id), 1)));
    let mut add = |def| world.add_fitting(root, &def).err();
    let added = [
        (add(FittingDef::pipe([0; 3])), "two things are in one cell"),
        (add(FittingDef::end([0; 3], Up, None)), "two things are in one cell"),
        (add(FittingDef::tank([1, 0, 0], root)), "two things are in one cell"),
        (add(FittingDef::end([1, 0, 0], West, None)), "on the same side"),
        (add(FittingDef::pipe([0, MAX_CELL + 1, 0])), "coordinate must be from -1000000"),
        (add(FittingDef::pipe([i32::MIN; 3])), "coordinate"),
        (add(FittingDef::new(free, FittingKind::Pipe { capacity: u32::MAX })), "capacity"),
        (
            add(FittingDef::end(free, Up, build_suction(MAX_PRESSURE + 1))),
            "a suction must be from 0 to 30000",
        ),
        (add(FittingDef::tank(free, other)), "containers of its own vessel"),
        (add(FittingDef::tank(free, PartId::default())), "no such part"),
        (add(FittingDef::pump(free, Up, foreign_power)), "a request of its own vessel"),
        (add(FittingDef::pump(free, Up, Power::Request(RequestId::default()))), "no such request"),
    ];
    let mut join = |ends| world.add_join(&JoinDef { ends, user_data: 0 }).err();
    let joined = [
        (join([end, end]), "to itself"),
        (join([end, pipe]), "only pipe ends"),
        (join([end, foreign_end]), "two vessels"),
        (join([end, removed]), "no such pipe"),
    ];
    let changed = [
        (world.set_head(pipe, build_pressure(1)).err(), "only a pipe end or a pump"),
        (world.set_head(pump, None).err(), "cannot be passive"),
        (world.set_head(end, build_pressure(u16::MAX)).err(), "a pressure must be"),
        (
            world.restore_head_at(pipe, Up, build_pressure(u16::MAX).unwrap()).err(),
            "a pressure must be",
        ),
        (world.set_power(pipe, Power::CutOff).err(), "only a pump"),
        (world.set_power(pump, foreign_power).err(), "its own vessel"),
        (world.set_cover(tank, Up, Cover::Solid).err(), "a tank has no covers"),
        (world.set_accepts(pipe, Some(&[OIL, WATER, OIL])).err(), "twice"),
        (world.set_accepts(pipe, Some(&[recipe])).err(), "not a recipe"),
        (world.set_accepts(pipe, Some(&[WATER; MAX_ACCEPTED + 1])).err(), "the limit is 256"),
        (world.set_fluids(pipe, &[build_fluid(WATER, 501)]).err(), "at most its capacity"),
        (
            world.set_fluids(pipe, &[build_fluid(WATER, u32::MAX), build_fluid(OIL, 2)]).err(),
            "at most its capacity",
        ),
        (world.set_fluids(pipe, &[build_fluid(OIL, 1); 2]).err(), "twice"),
        (world.set_fluids(pipe, &nine).err(), "the limit is 8"),
        (world.set_fluids(tank, &nine[..1]).err(), "no store of its own"),
        (world.fill(pipe, build_fluid(ResourceId(999), 1)).err(), "no such resource"),
        (world.fill(tank, build_fluid(WATER, 1)).err(), "no store of its own"),
        (world.drain(pipe, Some(recipe), 1).err(), "not a recipe"),
        (world.remove_fitting(removed).err(), "no such pipe"),
        (world.head(FittingId::from_bits(root.to_bits())).err(), "no such pipe"),
        (world.remove_join(JoinId::from_bits(end.to_bits())).err(), "no such pipe join"),
        (world.read_heads(vessel, &mut []).err(), "4 are needed"),
        (world.read_fluids(vessel, &mut [Fluids::default(); 5]).err(), "4 are needed"),
    ];
    for (error, cause) in added.into_iter().chain(joined).chain(changed) {
        assert!(
            error.is_some_and(|error| error.to_string().contains(cause)),
            "{error:?} for {cause}"
        );
    }
    assert_eq!(describe(&mut fixture), before);
}

#[test]
fn add_fitting_past_row_limit_is_rejected() {
    let mut fixture = Fixture::new();
    let line = fixture.add_line(1..MAX_ROWS as i32);
    let pipe_end = fixture.add_fitting(
        FittingDef::end([0; 3], East, build_pressure(MAX_PRESSURE)),
        &[build_fluid(WATER, 1)],
    );
    let too_many = |result: Result<()>| matches!(result, Err(Error::Limit { limit: MAX_ROWS, .. }));
    let extra = FittingDef::pipe([-9; 3]);
    assert!(too_many(fixture.world.add_fitting(fixture.root, &extra).map(drop)));
    let guest = fixture.world.add_vessel(&PartDef::default()).unwrap().1;
    fixture.world.add_fitting(guest, &extra).unwrap();
    assert!(too_many(fixture.world.dock(fixture.root, guest, Pose::default())));
    fixture.run_ticks(3);
    assert_eq!(
        (fixture.get_fluids(pipe_end), fixture.get_fluids(line[2])),
        (vec![], vec![build_fluid(WATER, 1)])
    );
    fixture.world.remove_fitting(pipe_end).unwrap();
    fixture.add_fitting(extra, &[]);
    fixture.run_ticks(1);
}

#[test]
fn compile_past_memory_ceiling_preserves_state() {
    let mut rejection_count = 0;
    for headroom in (0..60).map(|step| step * 10_000) {
        let mut fixture = Fixture::new();
        fixture.add_fitting(
            FittingDef::end([0; 3], East, build_pressure(90)),
            &[build_fluid(WATER, 400), build_fluid(OIL, 9)],
        );
        fixture.add_line(1..20);
        fixture.run_ticks(10);
        let added = fixture.add_line(20..2000);
        fixture.world.set_accepts(added[0], Some(&[OIL])).unwrap();
        let before = fixture.capture_state();
        fixture.world.set_memory_ceiling(Some(fixture.world.memory().reserved + headroom));
        rejection_count += usize::from(fixture.world.prepare().is_err());
        assert_eq!(fixture.capture_state(), before);
        fixture.world.set_memory_ceiling(None);
        assert_eq!(fixture.world.accepts(added[0]), Ok(Some(&[OIL][..])));
        fixture.run_checked(3, "");
    }
    assert!((1..60).contains(&rejection_count), "{rejection_count}");
}

#[test]
fn add_fitting_fails_only_in_occupied_cell() {
    let (mut fixture, mut rng) = (Fixture::new(), fastrand::Rng::with_seed(1));
    let mut occupied = std::collections::HashMap::new();
    for _ in 0..20_000 {
        let (cell, side) = ([(); 3].map(|()| rng.i32(-2..2)), Side::ALL[rng.usize(..6)]);
        let added = fixture.world.add_fitting(fixture.root, &FittingDef::end(cell, side, None));
        match occupied.remove(&(cell, side)) {
            None => _ = occupied.insert((cell, side), added.unwrap()),
            Some(old) => assert!(added.is_err() && fixture.world.remove_fitting(old).is_ok()),
        }
        fixture.run_ticks(usize::from(rng.u32(..500) == 0));
    }
}
