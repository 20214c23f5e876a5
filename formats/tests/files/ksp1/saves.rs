//! Vessels in flight.

use super::*;

fn read_vessel(text: &str, name: &str) -> Result<Scenario> {
    read_with(text, |options| options.vessel = Some(name.into()))
}

#[test]
fn load_skips_only_vessels_with_unknown_parts() {
    let mut scenario = read(SAVE).unwrap();
    assert_eq!(get_vessel_names(&mut scenario), ["Relay", "Landers", "Relay-2"]);
    assert_warning(&scenario, &["1 of 4", "\"Rover\"", "--game-data"]);
    assert_warning(&scenario, &["no mass", "\"Snacks\""]);
    let error = scenario.find_default_vessel().unwrap_err().to_string();
    assert!(
        ["\"Rover\"", "modWheel", "--vessel"].iter().all(|word| error.contains(word)),
        "{error}"
    );
    assert_round_trip(&mut scenario, 3);
}

#[test]
fn load_puts_active_vessel_first() {
    let mut scenario = read_with(SAVE, |options| options.ignore_missing_parts = true).unwrap();
    assert_eq!(get_vessel_names(&mut scenario), ["Rover", "Relay", "Landers", "Relay-2"]);
    assert_near(get_part(&scenario, "modWheel_31").mass, 70.0);
    let mut scenario = read(replace_first(SAVE, "activeVessel = 2", "activeVessel = -1")).unwrap();
    assert_eq!(scenario.find_default_vessel().ok(), scenario.names.find("Relay").ok());
    assert_eq!(get_vessel_names(&mut scenario).len(), 3);
}

#[test]
fn load_with_vessel_name_reads_only_that_vessel() {
    let mut scenario = read_vessel(SAVE, "Relay").unwrap();
    assert_eq!(get_vessel_names(&mut scenario), ["Relay"]);
    assert_eq!(scenario.get_warnings().len(), 1);
    assert_warning(&scenario, &["first vessel of its name", "\"Relay-2\""]);
    assert!(read_vessel(SAVE, "Relay-2").unwrap().get_warnings().is_empty());
    assert_rejected(read_vessel(SAVE, "Rover"), &["\"modWheel\"", "--game-data"]);
    assert_rejected(read_vessel(SAVE, "lander"), &["the nearest is \"Landers\""]);
}

#[test]
fn delta_v_reports_burn_in_progress_as_current_stage() {
    assert_delta_v(&mut read_vessel(SAVE, "Relay").unwrap(), &[(2, 345.0, 1.85, 0.85)]);
}

#[test]
fn tick_runs_lit_engine_at_saved_throttle() {
    for throttle in [0.0, 0.5] {
        let text = replace_first(SAVE, "mainThrottle = 0", &format!("mainThrottle = {throttle}"));
        let mut scenario = read_vessel(&text, "Relay").unwrap();
        run_ticks(&mut scenario, 50);
        let burned = throttle * 0.45 * 60_000.0 / (345.0 * GRAVITY) / 5.0;
        assert_stored(&scenario, "fuelTank_12", "LiquidFuel", 90.0 - burned);
    }
}

#[test]
fn load_lights_engine_by_state_and_stage() {
    for (stage, is_ignited, expected) in [
        (0, true, (true, None)),
        (0, false, (true, Some(0))),
        (2, false, (true, None)),
        (3, false, (false, None)),
    ] {
        let text = replace_first(SAVE, "istg = 0", &format!("istg = {stage}"));
        let text = replace_first(&text, "Ignited = True", &format!("Ignited = {is_ignited}"));
        let engine = get_request(&read(text).unwrap(), "liquidEngine3.v2_13/engine");
        assert_eq!((engine.active, engine.ignition_stage), expected, "stage {stage}");
    }
}

#[test]
fn load_matches_fuel_line_target_by_mission_id() {
    let mut scenario = read_vessel(SAVE, "Landers").unwrap();
    assert_eq!(list_fuel_lines(&mut scenario), ["fuelTank_22 > fuelTank_21"]);
    // The other decoupler's stage has fired.
    assert_eq!(list_cuts(&mut scenario), [("Decoupler.1_25", 0)]);
}

#[test]
fn load_with_repeated_uid_adds_suffix() {
    let scenario = read(replace_first(SAVE, "uid = 22", "uid = 12")).unwrap();
    assert_stored(&scenario, "fuelTank_12", "Oxidizer", 110.0);
    assert_stored(&scenario, "fuelTank_12-2", "Snacks", 5.0);
}
