//! KSP1 craft and saves in every command.

use super::*;

fn build_fixture() -> Fixture {
    let fixture = Fixture::new();
    fs::create_dir(fixture.get_path("GameData")).unwrap();
    for (source, name) in [
        ("samples/kestrel.craft", "kestrel.craft"),
        ("formats/tests/files/fixtures/fleet.sfs", "fleet.sfs"),
        ("formats/tests/files/fixtures/mod-parts.craft", "mod.craft"),
        ("formats/tests/files/fixtures/mod-parts.cfg", "GameData/parts.cfg"),
    ] {
        fs::copy(Path::new(ROOT).join(source), fixture.get_path(name)).unwrap();
    }
    fixture
}

#[test]
fn every_command_reads_sample_craft() {
    let fixture = build_fixture();
    let stages = fixture.run_json("stages kestrel.craft");
    assert_near(as_float(&stages["stages"][0]["start_mass"]), 16_075.0, 1e-6);
    assert_line(&fixture.run_text("check kestrel.craft"), &["nothing amiss", "Kestrel"]);
    assert_line(&fixture.run_text("graph kestrel.craft"), &["Decoupler.1_6", "stage 0"]);
    // From below, the boxes of the two boosters and the core hide nearly all else.
    let area = as_float(&fixture.run_json("exposure kestrel.craft --from 0,-1,0")["total"]);
    assert_near(area, 3.0 * 1.267 * 1.267, 0.4);
    let run = fixture.run_text("run kestrel.craft --seconds 1h --report page.html --save out.json");
    assert_line(&run, &["solarPanels5_4/panel", "running"]);
    assert!(fixture.read_file("page.html").contains("ElectricCharge"));
    assert_eq!(fixture.run_json("stages out.json")["stages"][0]["stage"], 2);
}

#[test]
fn vessel_option_loads_one_vessel_of_save() {
    let fixture = build_fixture();
    for command in ["stages", "check", "graph", "exposure --from 1,0,0", "run --ticks 1"] {
        let [stdout, stderr] =
            fixture.run_expecting(0, &format!("{command} fleet.sfs --vessel Relay"));
        assert!(stdout.contains("Relay") && !stderr.contains("Rover"), "{command}: {stderr}");
    }
    let [stdout, stderr] = fixture.run_expecting(0, "run fleet.sfs --ticks 1");
    assert!(stdout.contains("Landers") && !stdout.contains("Rover"));
    assert_line(&stderr, &["warning", "left out", "Rover"]);
    assert_line(&fixture.run_failing(1, "stages fleet.sfs"), &["error", "modWheel", "--vessel"]);
}

#[test]
fn unknown_parts_need_game_data_or_ignore_option() {
    let fixture = build_fixture();
    assert_line(&fixture.run_failing(1, "stages mod.craft"), &["test.engine", "--game-data"]);
    let stages = fixture.run_json("stages mod.craft --game-data GameData");
    let expected = 400.0 * 9.80665 * (1.7_f64 / 0.7).ln();
    assert_near(as_float(&stages["stages"][0]["delta_v"]), expected, 0.1);
    let [_, stderr] = fixture.run_expecting(0, "check mod.craft --ignore-missing-parts");
    assert_line(&stderr, &["warning", "left out", "test.engine"]);
}

#[test]
fn output_with_ksp1_extension_is_rejected() {
    let fixture = build_fixture();
    let before = fixture.read_file("fleet.sfs");
    for option in ["--save", "--report", "--csv"] {
        fixture.run_failing(2, &format!("run kestrel.craft --ticks 1 {option} fleet.sfs"));
    }
    fixture.run_failing(2, "run fleet.sfs --ticks 1 --save fleet.sfs");
    assert_eq!(fixture.read_file("fleet.sfs"), before);
}

#[test]
fn check_reports_monopropellant_only_without_rcs() {
    let fixture = build_fixture();
    let tank = "RESOURCE\n{\nname = MonoPropellant\namount = 5\nmaxAmount = 5\n}";
    for (module, expected_count) in [("ModuleLight", 1), ("ModuleRCSFX", 0)] {
        let craft =
            format!("PART\n{{\npart = mk1pod.v2_1\n{tank}\nMODULE\n{{\nname = {module}\n}}\n}}");
        fs::write(fixture.get_path("pod.craft"), craft).unwrap();
        let findings = fixture.run_json("check pod.craft");
        assert_eq!(as_list(&findings["findings"]).len(), expected_count, "{module}");
    }
}
