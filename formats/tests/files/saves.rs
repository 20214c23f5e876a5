//! A loaded save continues with bit-identical results.

use crate::support::*;
use ullage_bench_data::plumbing::{self, PlumbingConfig};
use ullage_bench_data::random_vessel::RandomVessel;
use ullage_bench_data::vessels::{
    GeneratorResources, Staging, VesselConfig, add_rocket, add_station,
};
use ullage_engine::{Action, Clock, Pose, Target, World};
use ullage_formats::{Options, Scenario};

#[test]
fn save_all_keys_at_any_tick_round_trips() {
    for saved_at in (0..130).step_by(7) {
        let mut scenario = load_text(ALL_KEYS);
        run_ticks(&mut scenario, saved_at);
        assert_round_trip(&mut scenario, 140 - saved_at);
        assert_eq!(scenario.world.vessels().len(), 5);
    }
}

#[test]
fn save_samples_round_trips() {
    for sample in SAMPLES {
        let mut scenario = load_text(sample);
        assert_round_trip(&mut scenario, 2900);
        assert_round_trip(&mut scenario, 5500);
    }
}

#[test]
fn save_generated_vessels_round_trips() {
    let mut world = World::new();
    let supplies = GeneratorResources::add_to(&mut world).unwrap();
    let ship =
        add_rocket(&mut world, &supplies, Staging::Asparagus, VesselConfig::new(300, 1)).unwrap();
    let base = add_station(&mut world, &supplies, VesselConfig::new(120, 2)).unwrap();
    let fluids = [supplies.water, supplies.oxygen, supplies.hydrogen];
    let generators: [plumbing::Generator; 3] =
        [plumbing::add_rings, plumbing::add_lattice, plumbing::add_maze];
    for (generate, height) in generators.into_iter().zip([0, 1000, 2000]) {
        let (root, plan) = (world.vessel(base).unwrap().root, PlumbingConfig::new(200, 3, &fluids));
        generate(&mut world, root, &PlumbingConfig { origin: [0, height, 0], ..plan }).unwrap();
    }
    let top = world.next_stage(ship).unwrap().unwrap();
    for (stage, time) in (0..=top).rev().zip(1..) {
        let action = Action::Stage { target: Target::Vessel(ship), stage };
        world.schedule(f64::from(time) * 0.3, action).unwrap();
    }
    let mut scenario = Scenario::new(world).unwrap();
    (0..4).for_each(|_| assert_round_trip(&mut scenario, 45));
    assert!(scenario.world.vessels().len() > 20);
}

/// Stages, docks, undocks, adds or removes an item, now or by an event. Errors are ignored.
fn apply_random_edit(world: &mut World, generator: &mut RandomVessel) {
    let mut any_part = || {
        let vessel = generator.pick(world.vessels());
        generator.pick(world.parts(vessel).unwrap())
    };
    let (part, other) = (any_part(), any_part());
    let vessel = world.part_place(part).unwrap().vessel;
    let (stage, time) = (generator.random.u16(..4), world.time() + generator.random.f64() * 0.4);
    let pose = Pose { position: [1.0, -0.0, 0.1], rotation: [0.3, 0.0, 0.1, 1.0] };
    let docked = world.dockings(vessel).unwrap().last().map_or(part, |docking| docking.guest_part);
    let _ = match generator.random.u8(..12) {
        0 => world.fire_stage(vessel, stage).map(drop),
        1 | 2 => world.dock(part, other, pose),
        3 => world.undock(docked).map(drop),
        4 if world.vessels().len() > 1 => world.remove_part(part).map(drop),
        5 => world.add_part(part, &generator.part()).map(drop),
        6 => generator.request(world, part).map(drop),
        7 => world.schedule(time, Action::Stage { target: Target::Holding(part), stage }),
        8 => world.schedule(time, Action::Stage { target: Target::Vessel(vessel), stage }),
        9 => world.schedule(time, Action::Dock { host_part: part, guest_part: other, pose }),
        10 => world.schedule(time, Action::Undock { part: docked }),
        _ => world.set_tick_length(generator.pick(&[0.01, 0.02, 0.03])),
    };
}

#[test]
fn save_after_random_edits_round_trips() {
    let mut dockings = 0;
    for seed in 0..120 {
        let mut world = World::new();
        let mut generator = RandomVessel::new(&mut world, seed).unwrap();
        (0..4).for_each(|_| _ = generator.vessel(&mut world, 12).unwrap());
        let mut scenario = Scenario::new(world).unwrap();
        for _ in 0..4 {
            (0..6).for_each(|_| apply_random_edit(&mut scenario.world, &mut generator));
            dockings += scenario.to_text().unwrap().matches("\"dockings\"").count();
            assert_round_trip(&mut scenario, 12);
        }
    }
    assert!(dockings > 100, "{dockings}");
}

#[test]
fn save_before_docking_keeps_creation_order() {
    let mut scenario = load_text(
        r#"{"resources": [{"name": "Power", "flow": "vessel"}], "vessels": [
          {"name": "a", "parts": [{"id": "a", "containers": [{"resource": "Power", "capacity": 0.02}]}]},
          {"name": "b", "parts": [{"id": "b"}],
           "requests": [{"id": "elder", "part": "b", "commands": [{"resource": "Power", "consume": 1}]}]}],
          "events": [{"at": 0, "dock": {"host": "a", "guest": "b"}}]}"#,
    );
    let (part, power) = (scenario.names.find("a").unwrap(), scenario.names.find("Power").unwrap());
    let commands = [ullage_engine::Command::consume(power, 1.0)];
    scenario.world.add_request(part, &Default::default(), &commands).unwrap();
    let mut reloaded = load_text(&scenario.to_text().unwrap());
    run_ticks(&mut reloaded, 1);
    let fraction = |id| reloaded.world.status(reloaded.names.find(id).unwrap()).unwrap().fraction;
    assert_eq!((fraction("elder"), fraction("request-1")), (1.0, 0.0));
}

#[test]
fn save_negative_zero_round_trips() {
    let mut text = ALL_KEYS.to_owned();
    for (key, value) in [("top_radius", "0.5"), ("mass", "900"), ("min_spacing", "0.01")] {
        text = replace_first(&text, &format!("\"{key}\": {value}"), &format!("\"{key}\": -0.0"));
    }
    assert_round_trip(&mut load_text(&text), 1);
}

#[test]
fn save_clock_keeps_every_field() {
    let mut scenario = load_text(SAMPLES[0]);
    let clock = Clock { tick: 0.1 + 0.2, ticks: (1 << 60) + 1, offset: -1e-3, carry: 0.011 };
    scenario.world.set_clock(clock).unwrap();
    assert_eq!(load_text(&scenario.to_text().unwrap()).world.clock(), clock);
}

#[test]
fn save_with_tolerance_keeps_cached_areas() {
    let mut scenario = load_text(ALL_KEYS);
    run_ticks(&mut scenario, 5);
    let shift = |scenario: &mut Scenario, x: f64| {
        let world = &mut scenario.world;
        let tug = world.vessels()[0];
        let collider = world.colliders(tug).unwrap()[1];
        world.set_collider_pose(collider, Pose::at([x, 0.0, 0.0])).unwrap();
        run_ticks(scenario, 3);
    };
    shift(&mut scenario, 0.06);
    let text = scenario.to_text().unwrap();
    assert!(text.contains("\"anchor\"") && text.contains("\"areas\""));
    let mut reloaded = load_text(&text);
    for x in [0.08, 0.14] {
        shift(&mut scenario, x);
        shift(&mut reloaded, x);
        assert_same_state(&mut scenario, &mut reloaded);
    }
}

#[test]
fn save_omits_defaults_and_writes_one_item_per_line() {
    let text = r#"{
  "format": 1,
  "resources": [
    {"name": "Fuel"}
  ],
  "vessels": [
    {
      "name": "probe",
      "parts": [
        {"id": "ring", "parent": "tank", "decoupler_stage": 0},
        {"id": "tank", "mass": 0.5, "containers": [{"resource": "Fuel", "capacity": 10}]}
      ],
      "requests": [
        {"id": "engine", "part": "tank", "commands": [{"resource": "Fuel", "consume": 1}]}
      ],
      "pipes": [
        {"at": [1, 0, 0]}
      ]
    }
  ]
}
"#;
    assert_eq!(load_text(text).to_text().unwrap(), text);
}

#[test]
fn load_newer_format_reports_version() {
    assert_text_rejected(
        &replace_first(SAMPLES[0], "\"format\": 1", "\"format\": 2"),
        &["format 2", "newer"],
    );
    assert_text_rejected(
        r#"{"wormholes": [], "vessels": {"a": 1}, "format": 7}"#,
        &["format 7", "newer"],
    );
}

#[test]
fn load_save_without_mesh_files_gives_same_state() {
    let (old, new) = (TestDirectory::new(), TestDirectory::new());
    old.write("models/fin.obj", "v 0 0 0\nv 0.1 0 0\nv 0 1 0\nf 1 2 3\n");
    let text = r#"{"vessels": [{"name": "v", "parts": [{"id": "p", "colliders": [
        {"mesh": "models/fin.obj"}, {"mesh": "./models/fin.obj", "position": [1, 0, 0]}]}]}]}"#;
    let mut scenario = old.load("in.json", text).unwrap();
    assert_eq!(scenario.world.meshes().count(), 1);
    assert!(scenario.was_read_from(old.path().join("models/../models/fin.obj")));
    assert!(scenario.was_read_from(old.path().join("in.json")));
    let path = new.path().join("out.json");
    scenario.save(&path).unwrap();
    assert!(!scenario.was_read_from(&path));
    drop(old);
    assert_same_state(&mut scenario, &mut Scenario::load(path, &Options::default()).unwrap());
}

/// With `ULLAGE_UPDATE_SCHEMA` set, it writes the file first.
#[test]
fn generate_schema_matches_published_file() {
    let path = get_repository_root().join("docs/scenario.schema.json");
    if std::env::var_os("ULLAGE_UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, ullage_formats::schema()).unwrap();
    }
    let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let published = parse(&std::fs::read_to_string(path).unwrap());
    assert!(published == parse(&ullage_formats::schema()), "run with ULLAGE_UPDATE_SCHEMA=1");
    assert_eq!(published["definitions"]["Part"]["required"], serde_json::json!(["id"]));
}
