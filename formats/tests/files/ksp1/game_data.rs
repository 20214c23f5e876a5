//! Part configs and ModuleManager's cache.

use super::*;

fn write_game_data() -> (TestDirectory, PathBuf) {
    let directory = TestDirectory::new();
    directory.write("GameData/Mod/Parts/parts.CFG", MOD_CONFIG);
    let game_data = directory.path().join("GameData");
    (directory, game_data)
}

/// The plate and the engine stay when the lower tank leaves. That tank's 100 units cannot pass the
/// plate's bottom node, and the upper tank has 500 units of 2 kg.
fn assert_mod_craft_delta_v(scenario: &mut Scenario, isp: f64) {
    let start = 0.2 + 1.0 + 0.1 + 0.4;
    assert_delta_v(scenario, &[(0, isp, start, start - 1.0)]);
}

#[test]
fn load_with_configs_maps_mod_parts() {
    let (directory, game_data) = write_game_data();
    assert_rejected(read(MOD_CRAFT), &["test.engine", "test.plate", "test.tank"]);
    for path in [&game_data, directory.path()] {
        let mut scenario = read_with_game_data(MOD_CRAFT, path).unwrap();
        assert_mod_craft_delta_v(&mut scenario, 400.0);
        assert_eq!(list_cuts(&mut scenario), [("test.tank_4", 0)]);
        assert!(!get_part(&scenario, "test.tank_4").parent_crossfeed);
        assert!(get_part(&scenario, "test.engine_3").parent_crossfeed);
        // The limiter of 50% is halfway from 20 kN to 100 kN.
        let units = 60_000.0 / (400.0 * GRAVITY) / 2.0;
        let expected = [("Methane", -units), ("IntakeAir", -units / 2.0), ("ElectricCharge", 3.0)];
        assert_rates(&scenario, "test.engine_3/engine", &expected);
        assert_rates(&scenario, "test.plate_2/command", &[("ElectricCharge", -0.04)]);
        assert_rates(&scenario, "test.plate_2/panel", &[("ElectricCharge", 2.0)]);
        assert_rates(&scenario, "test.plate_2/generator", &[("ElectricCharge", 0.5)]);
        assert_rates(
            &scenario,
            "test.plate_2/converter",
            &[("Methane", -0.1), ("ElectricCharge", 9.0)],
        );
        assert_eq!(scenario.world.colliders(scenario.world.vessels()[0]).unwrap().len(), 2);
        assert!(scenario.was_read_from(game_data.join("Mod/Parts/parts.CFG")));
        assert!(scenario.get_warnings().is_empty());
    }
}

#[test]
fn load_with_patches_warns_unless_cache_exists() {
    let (directory, game_data) = write_game_data();
    directory.write("GameData/patch.cfg", "@PART[test_engine]:FINAL\n{\n@mass = 9\n}\n");
    let mut scenario = read_with_game_data(MOD_CRAFT, &game_data).unwrap();
    assert_warning(&scenario, &["patches", "(1)", "ModuleManager.ConfigCache"]);
    assert_mod_craft_delta_v(&mut scenario, 400.0);

    let patched = replace_first(MOD_CONFIG, "key = 0 400", "key = 0 450");
    let wrap = |node| format!("UrlConfig\n{{\nparentUrl = Mod/parts.cfg\n{node}\n}}\n");
    let cache: String = patched.split("\n\n").map(wrap).collect();
    directory.write("GameData/ModuleManager.ConfigCache", &cache);
    let mut scenario = read_with_game_data(MOD_CRAFT, &game_data).unwrap();
    assert!(scenario.get_warnings().is_empty());
    assert_mod_craft_delta_v(&mut scenario, 450.0);

    directory.write("GameData/ModuleManager.ConfigCache", &cache[..cache.len() - 3]);
    assert_rejected(
        read_with_game_data(MOD_CRAFT, &game_data),
        &["ConfigCache: line", "truncated"],
    );
}

#[test]
fn load_with_stock_config_overrides_facts_and_keeps_box() {
    let directory = TestDirectory::new();
    // The game accepts a config without its last brace.
    directory.write("tank.cfg", "PART\n{\nname = fuelTank_long\nmass = 0.75\n");
    let mut scenario = read_with_game_data(SAMPLE, directory.path()).unwrap();
    assert_near(get_part(&scenario, "fuelTank.long_7").mass, 750.0);
    assert_eq!(scenario.world.colliders(scenario.world.vessels()[0]).unwrap().len(), 12);
}

#[test]
fn load_with_part_database_adds_boxes() {
    let (directory, game_data) = write_game_data();
    let cube = format!("cube = Default, {} 0,0,0, 1,2,1", "1,1,1, ".repeat(6));
    let url = "url = Mod/Parts/parts/test_engine";
    directory
        .write("PartDatabase.cfg", format!("PART\n{{\n{url}\nDRAG_CUBE\n{{\n{cube}\n}}\n}}\n"));
    let mut scenario = read_with_game_data(MOD_CRAFT, game_data).unwrap();
    assert_eq!(scenario.world.colliders(scenario.world.vessels()[0]).unwrap().len(), 3);
}

#[test]
fn load_with_invalid_config_fails_only_for_its_part() {
    let (directory, game_data) = write_game_data();
    let invalid = replace_first(MOD_CONFIG, "maxThrust = 100", "maxThrust = 100,5");
    let line = invalid.lines().position(|line| line.contains("100,5")).unwrap() + 1;
    directory.write("GameData/Mod/Parts/parts.CFG", invalid);
    assert!(read_with_game_data(SAMPLE, &game_data).is_ok());
    let location = format!("parts.CFG: line {line}: maxThrust");
    assert_rejected(read_with_game_data(MOD_CRAFT, &game_data), &["test.engine", &location]);
}

#[test]
fn load_with_unsupported_engine_warns() {
    let (directory, game_data) = write_game_data();
    let craft = replace_first(MOD_CRAFT, "ModuleEnginesFX", "ModuleEnginesRF");
    assert_warning(&read_with_game_data(&craft, &game_data).unwrap(), &["left out", "test.engine"]);
    directory.write("GameData/Mod/Parts/parts.CFG", MOD_CONFIG.replace("RESOURCE_DEF", "DEF"));
    let scenario = read_with_game_data(MOD_CRAFT, &game_data).unwrap();
    assert_warning(&scenario, &["left out", "test.engine"]);
    assert_warning(&scenario, &["no mass", "Methane"]);
}

#[test]
fn load_with_wrong_directory_is_rejected() {
    let directory = TestDirectory::new();
    assert_rejected(read_with_game_data(SAMPLE, directory.path()), &["no .cfg file"]);
    assert_rejected(read_with_game_data(SAMPLE, directory.path().join("absent")), &["absent"]);
    let mut options = LoadOptions::default();
    options.game_data = Some(directory.path().into());
    assert_rejected(options.load_bytes(ALL_KEYS.as_bytes(), FileFormat::Json), &[".craft or .sfs"]);
}

#[cfg(unix)]
#[test]
fn load_follows_symbolic_links_and_skips_cycles() {
    let (directory, game_data) = write_game_data();
    let linked = directory.path().join("linked");
    std::fs::create_dir(&linked).unwrap();
    std::os::unix::fs::symlink(game_data.join("Mod"), linked.join("Mod")).unwrap();
    std::os::unix::fs::symlink(&linked, linked.join("cycle")).unwrap();
    let mut scenario = read_with_game_data(MOD_CRAFT, linked).unwrap();
    assert_warning(&scenario, &["skipped", "cycle"]);
    assert_mod_craft_delta_v(&mut scenario, 400.0);
}

/// From the mod's configs: the Pug has 0.2 t, 40 units of propellant and an isp of 330 s, the
/// Valiant 0.75 t and 270 s, and the engine plate 0.0625 t.
#[test]
fn load_with_restock_plus_gives_rocket_equation_delta_v() {
    let game_data = get_repository_root().join("../shared/real/ksp1/GameData");
    if !game_data.is_dir() {
        return eprintln!("skipped: {} with ReStockPlus is absent", game_data.display());
    }
    let plate = "restock-engineplate-125-1_2";
    let text = build_craft(&[
        &format!("fuelTank_1;link = {plate};{}", build_propellants(400.0)),
        &format!(
            "{plate};istg = 0;link = restock-engine-125-pug_3;link = fuelTank.long_4;\
             attN = top,fuelTank_1;attN = N1_1,restock-engine-125-pug_3;attN = bottom,fuelTank.long_4"
        ),
        &format!("restock-engine-125-pug_3;istg = 0;{}", build_propellants(40.0)),
        &format!(
            "fuelTank.long_4;link = restock-engine-125-valiant_5;{}",
            build_propellants(800.0)
        ),
        "restock-engine-125-valiant_5;istg = 1",
    ]);
    let upper = 2.25 + 0.0625 + 0.2 + 0.2;
    let whole = upper + 4.5 + 0.75;
    let expected = [(1, 270.0, whole, whole - 4.0), (0, 330.0, upper, upper - 2.2)];
    assert_delta_v(&mut read_with_game_data(&text, game_data).unwrap(), &expected);
}
