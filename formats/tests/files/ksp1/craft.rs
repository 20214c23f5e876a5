//! The mapping of a craft's parts. Expected values follow from the game's part figures.

use super::*;
use ullage_engine::{Shape, StageTrigger};

#[test]
fn load_sample_gives_rocket_equation_delta_v() {
    let mut scenario = read(SAMPLE).unwrap();
    assert!(scenario.get_warnings().is_empty());
    let upper = 0.1 + 0.005 + 0.005 + 2.25 + 0.5;
    let core = upper + 0.04 + 4.5 + 1.5;
    let whole = core + 2.0 * (0.025 + 0.75 + 2.8125);
    let expected = [
        (2, 195.0, whole, whole - 5.625),
        (1, 320.0, core, core - 4.0),
        (0, 345.0, upper, upper - 2.0),
    ];
    assert_delta_v(&mut scenario, &expected);
    assert_round_trip(&mut scenario, 3);
}

#[test]
fn load_with_syntax_variants_gives_same_scenario() {
    let expected = read(SAMPLE).unwrap().to_text().unwrap();
    let variants = [
        format!("\u{FEFF}{}", SAMPLE.replace('\n', "\r\n")).into_bytes(),
        SAMPLE.replace('\n', "\r").into(),
        SAMPLE.replace('\n', " // a = { comment\n").into(),
        SAMPLE.replace("\n{", " {").replace("\n}\n", "}").replace(" = ", "=").into(),
        SAMPLE.replace("\n}\n", "\n}\n}\n!EFFECTS {}\na/b-c\n{\n}\n").into(),
        SAMPLE.replace("= 375", "= 3.75E+02").into(),
        [b"author = \xE9\xFF\n", SAMPLE.as_bytes()].concat(),
        encode_utf16(SAMPLE, u16::to_le_bytes),
    ];
    for variant in variants {
        assert_eq!(read(variant).unwrap().to_text().unwrap(), expected);
    }
}

#[test]
fn load_without_ship_name_uses_file_stem() {
    let text = replace_first(SAMPLE, "ship = Kestrel", "ship =");
    let mut scenario = TestDirectory::new().load("Mun lander.CRAFT", text).unwrap();
    assert_eq!(get_vessel_names(&mut scenario), ["Mun lander"]);
}

#[test]
fn load_maps_mass_priority_and_containers() {
    let mut scenario = load_craft(&[
        "launchClamp1_3;istg = 0",
        "fuelTank_1;modMass = -0.05;resPri = 4;link = launchClamp1_3;link = liquidEngine2_2;\
         RESOURCE {;name = LiquidFuel;amount = 100;maxAmount = 180;flowState = false;}",
        "liquidEngine2_2;RESOURCE {;name = ElectricCharge;amount = 0;maxAmount = 0.12;isVisible = False;}",
    ]);
    assert_near(get_part(&scenario, "fuelTank_1").mass, 200.0);
    assert_eq!(get_part(&scenario, "fuelTank_1").priority, 4);
    assert_eq!(get_part(&scenario, "launchClamp1_3").mass, 0.0);
    assert_eq!(list_cuts(&mut scenario), [("launchClamp1_3", 0)]);
    let world = &mut scenario.world;
    let &[container] = world.containers(world.vessels()[0]).unwrap() else { panic!() };
    let container = world.container(container).unwrap();
    assert_eq!((container.stored, container.capacity, container.locked), (100.0, 180.0, true));
}

#[test]
fn load_cuts_joint_at_decoupler_node() {
    let cases: [(_, _, &[_]); 10] = [
        ("Decoupler.1", "attN = top,fuelTank_1_0|1|0", &[("Decoupler.1_2", 3)]),
        ("Decoupler.1", "attN = top,fuelTank_3", &[("fuelTank_3", 3)]),
        ("Decoupler.1", "attN = top,Null_0_0|1|0;attN = bottom,fuelTank_1", &[]),
        (
            "Decoupler.1",
            "attN = top,fuelTank_1;MODULE {;name = ModuleDecouple;stagingEnabled = False;}",
            &[],
        ),
        (
            "Decoupler.1",
            "attN = top,fuelTank_1;MODULE {;name = ModuleDecouple;isDecoupled = True;}",
            &[],
        ),
        ("Separator.1", "attN = top,fuelTank_3", &[("Separator.1_2", 3)]),
        ("HeatShield1", "attN = top,fuelTank_1", &[]),
        ("radialDecoupler", "srfN = srfAttach,fuelTank_1,mesh,0|0|0", &[("radialDecoupler_2", 3)]),
        ("dockingPort2", "attN = top,fuelTank_3", &[]),
        (
            "dockingPort2",
            "attN = top,fuelTank_3;MODULE {;name = ModuleDockingNode;stagingEnabled = True;}",
            &[("fuelTank_3", 3)],
        ),
    ];
    for (name, lines, expected) in cases {
        let mut scenario = load_craft(&[
            &format!("fuelTank_1;link = {name}_2"),
            &format!("{name}_2;istg = 3;link = fuelTank_3;{lines}"),
            // The editor leaves such a reference on a part that was moved.
            "fuelTank_3;srfN = srfAttach,removed_9",
        ]);
        assert_eq!(list_cuts(&mut scenario), expected, "{name} with {lines}");
    }
}

#[test]
fn load_with_root_separator_cuts_children_at_higher_stage() {
    let mut scenario = load_craft(&[
        "Separator.1_1;istg = 1;link = fuelTank_2;link = Separator.1_3",
        "fuelTank_2",
        "Separator.1_3;istg = 2",
    ]);
    assert_eq!(list_cuts(&mut scenario), [("fuelTank_2", 1), ("Separator.1_3", 2)]);
}

#[test]
fn load_prefers_saved_crossfeed_to_facts() {
    for (part, expected) in [
        ("Decoupler.1_1", false),
        ("Decoupler.1_1;MODULE {;name = ModuleToggleCrossfeed;crossfeedStatus = True;}", true),
        ("dockingPort2_1", true),
        ("dockingPort2_1;MODULE {;name = ModuleDockingNode;crossfeed = False;}", false),
        ("structuralPanel1_1", false),
    ] {
        let id = part.split(';').next().unwrap();
        assert_eq!(get_part(&load_craft(&[part]), id).crossfeed, Some(expected), "{part}");
    }
}

#[test]
fn load_runs_fuel_line_from_parent_to_target() {
    let mut scenario = load_craft(&[
        "fuelTank_1;link = fuelTank_2",
        "fuelTank_2;link = fuelLine_3;link = fuelLine_4;link = fuelLine_5;link = strutConnector_6",
        "fuelLine_3;PARTDATA {;tgt = 1;pos = 0,0,2;}",
        "fuelLine_4;PARTDATA {;tgt = 0;}",
        "fuelLine_5;PARTDATA {;tgt = 77;}",
        "strutConnector_6;PARTDATA {;tgt = 1;}",
    ]);
    assert_eq!(list_fuel_lines(&mut scenario), ["fuelTank_2 > fuelTank_1"]);
    assert_warning(&scenario, &["fuel lines carry nothing", "line: 34"]);
    let (world, line) = (&mut scenario.world, scenario.names.find("fuelLine_3").unwrap());
    let mut colliders = world.colliders(world.vessels()[0]).unwrap().to_vec().into_iter();
    let collider = colliders.find(|&collider| world.collider_part(collider) == Ok(line)).unwrap();
    let collider = world.collider(collider).unwrap();
    assert_eq!(collider.pose.position, [0.0, 0.0, 1.0]);
    assert!(matches!(collider.shape, Shape::Box { size: [0.137, 2.0, 0.137] }));
}

#[test]
fn load_keeps_tower_of_tilted_clamp_upright() {
    let tower = "MODULE {;name = LaunchClamp;towerRot = -0.6,0,0,0.8;}";
    let world = &mut load_craft(&[&format!("launchClamp1_1;rot = 0.6,0,0,0.8;{tower}")]).world;
    let collider = world.colliders(world.vessels()[0]).unwrap()[0];
    let [x, _, _, w] = world.collider(collider).unwrap().pose.rotation;
    assert_near(x, -0.6);
    assert_near(w, 0.8);
}

#[test]
fn load_makes_staged_fairing_shell_a_part() {
    let load = |state: &str| {
        load_craft(&[&format!(
            "fairingSize1_1;istg = 1;modMass = 0.3;MODULE {{;name = ModuleProceduralFairing;{state};\
             XSECTION {{;h = 0;r = 0.625;}};XSECTION {{;h = 2;r = 1;}};XSECTION {{;h = 3;r = 0;}};}}"
        )])
    };
    let count_colliders = |scenario: &mut Scenario| {
        scenario.world.colliders(scenario.world.vessels()[0]).unwrap().len()
    };
    let mut staged = load("fsm = st_idle");
    assert_eq!(list_cuts(&mut staged), [("fairingSize1_1/shell", 1)]);
    assert_near(get_part(&staged, "fairingSize1_1/shell").mass, 300.0);
    assert_eq!(count_colliders(&mut staged), 3);
    let policies = staged.world.get_stage_policies(staged.world.vessels()[0]).unwrap();
    let mut triggers: Vec<_> = policies.map(|policy| (policy.stage, policy.when)).collect();
    triggers.sort_by_key(|trigger| trigger.0);
    assert_eq!(triggers, [(0, StageTrigger::Auto), (1, StageTrigger::Burnout)]);

    for (state, collider_count) in [("stagingEnabled = False", 3), ("fsm = st_flight_deployed", 1)]
    {
        let mut scenario = load(state);
        assert_eq!(list_cuts(&mut scenario), []);
        assert_near(get_part(&scenario, "fairingSize1_1").mass, 375.0);
        assert_eq!(count_colliders(&mut scenario), collider_count);
    }
}

#[test]
fn load_derives_engine_rates_from_thrust_and_limiter() {
    let limited = "MODULE {;name = ModuleEngines;thrustPercentage = 50;}";
    let scenario = load_craft(&[&format!("liquidEngine2_1;istg = 4;{limited}")]);
    let units = 0.5 * 215_000.0 / (320.0 * GRAVITY) / 5.0;
    let expected =
        [("LiquidFuel", -0.45 * units), ("Oxidizer", -0.55 * units), ("ElectricCharge", 6.0)];
    assert_rates(&scenario, "liquidEngine2_1/engine", &expected);
    assert_eq!(get_request(&scenario, "liquidEngine2_1/engine").ignition_stage, Some(4));

    let xenon = 2000.0 / (4200.0 * GRAVITY) / 0.1;
    let expected = [("ElectricCharge", -18.0 * xenon), ("XenonGas", -xenon)];
    assert_rates(&load_craft(&["ionEngine_1;istg = 0"]), "ionEngine_1/engine", &expected);

    assert!(!get_request(&load_craft(&["Mite_1;istg = -1"]), "Mite_1/engine").active);
    let off = load_craft(&[&format!("Mite_1;istg = 0;{}", limited.replace("50", "0"))]);
    assert!(off.names.find::<RequestId>("Mite_1/engine").is_err());
}

#[test]
fn load_keeps_thrust_loss_of_canted_nozzles() {
    let scenario = load_craft(&["LaunchEscapeSystem_1;istg = 0"]);
    let engine = scenario.names.find("LaunchEscapeSystem_1/engine").unwrap();
    assert_eq!(scenario.world.get_thrust_direction(engine).unwrap(), [0.0276, 0.8909, 0.0]);
}

#[test]
fn load_uses_selected_mode_and_reports_air_breathing_engine() {
    let load = |is_primary| {
        let mode = format!("MODULE {{;name = MultiModeEngine;runningPrimary = {is_primary};}}");
        load_craft(&[&format!("RAPIER_1;istg = 0;{mode};{}", build_propellants(400.0))])
    };
    assert_delta_v(&mut load(false), &[(0, 305.0, 4.0, 2.0)]);
    let jet = load(true);
    assert!(jet.names.find::<RequestId>("RAPIER_1/engine").is_err());
    assert_warning(&jet, &["air-breathing", "RAPIER"]);
    let has_consumers = |name| jet.has_unmodelled_consumers(jet.names.find(name).unwrap());
    assert_eq!([has_consumers("LiquidFuel"), has_consumers("Oxidizer")], [true, false]);
}

#[test]
fn tick_applies_power_modules_in_their_saved_state() {
    let cases = [
        ("rtg_2", 0.75),
        ("solarPanels5_2", 0.35),
        ("largeSolarPanel_2", 0.0),
        (
            "largeSolarPanel_2;MODULE {;name = ModuleDeployableSolarPanel;deployState = EXTENDED;}",
            24.4,
        ),
        (
            "largeSolarPanel_2;MODULE {;name = ModuleDeployableSolarPanel;stateString = EXTENDED;}",
            24.4,
        ),
        ("solarPanels5_2;MODULE {;name = ModuleDeployableSolarPanel;deployState = BROKEN;}", 0.0),
        ("FuelCell_2", 0.0),
        ("FuelCell_2;MODULE {;name = ModuleResourceConverter;IsActivated = True;}", 1.5),
        ("probeStackLarge_2", -0.08),
        ("probeStackLarge_2;MODULE {;name = ModuleCommand;hibernation = True;}", -0.0008),
    ];
    for (part, rate) in cases {
        let root = format!(
            "batteryBank_1;link = {};RESOURCE {{;name = ElectricCharge;amount = 50;maxAmount = 1000;}};{}",
            part.split(';').next().unwrap(),
            build_propellants(10.0)
        );
        let mut scenario = load_craft(&[&root, part]);
        run_ticks(&mut scenario, 50);
        assert_stored(&scenario, "batteryBank_1", "ElectricCharge", 50.0 + rate);
    }
}

#[test]
fn load_with_unknown_parts_lists_them_or_ignores_them() {
    let text = SAMPLE.replace("fuelTank.long", "modTank").replace("batteryPack", "modBattery");
    assert_rejected(read(&text), &["\"modBattery\", \"modTank\"", "--game-data"]);
    let mut scenario = read_with(&text, |options| options.ignore_missing_parts = true).unwrap();
    assert_warning(&scenario, &["dry mass", "\"modBattery\", \"modTank\""]);
    assert_eq!(get_part(&scenario, "modTank_7").mass, 0.0);
    assert_stored(&scenario, "modTank_7", "Oxidizer", 440.0);
    assert_eq!(list_cuts(&mut scenario).len(), 3);
}
