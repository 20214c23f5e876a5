//! What tables and pages say to people, where the exact figure would mislead.

use crate::report::extract_section;
use crate::{Fixture, as_float, assert_line, scenarios};
use serde_json::{Value, json};

#[test]
fn run_with_zero_demand_shows_request_as_idle() {
    let sunlit =
        json!({"resource": "Charge", "produce": 1, "vent": true, "per_area_toward": "sun"});
    let draw = |rate: u32| json!({"resource": "Charge", "consume": rate});
    let request = |id, part, commands: Value| json!({"id": id, "part": part, "commands": commands});
    let fixture = Fixture::with_scenario(
        &json!({"resources": [{"name": "Charge"}], "vessels": [{"name": "v",
        "directions": {"sun": [0, 1, 0]},
        "parts": [
            {"id": "roof", "colliders": [{"box": [4, 0.1, 4]}], "containers": [{"resource": "Charge", "capacity": 9}]},
            {"id": "below", "parent": "roof", "position": [0, -1, 0], "colliders": [{"box": [1, 0.1, 1]}]},
            {"id": "ghost", "parent": "roof"}],
        "requests": [
            request("lit", "roof", json!([sunlit])), request("shaded", "below", json!([sunlit])),
            request("bare", "ghost", json!([sunlit])), request("tracker", "below", json!([sunlit, draw(1)])),
            request("throttled", "roof", json!([draw(0)]))]}]}),
    );
    let text = fixture.run_text("run in.json --seconds 1 --report a.html");
    for (id, state) in [
        ("lit", "running"),
        ("shaded", "idle: no area toward sun"),
        ("bare", "idle: no area toward sun"),
        ("tracker", "running, with no area toward sun"),
        ("throttled", "idle: its rates are all 0"),
    ] {
        let is_expected_row =
            |line: &str| line.starts_with(&format!("  {id} ")) && line.ends_with(state);
        assert!(text.lines().any(is_expected_row), "{id}: {text}");
    }
    let page = fixture.read_file("a.html");
    assert_line(
        extract_section(&page, "requests"),
        &[">shaded and bare<", ">idle: no area toward sun<"],
    );
}

#[test]
fn run_with_rounding_residue_shows_zero_and_keeps_small_amounts() {
    let containers = json!([
        {"resource": "Fuel", "capacity": 90, "stored": 1.32e-13}, {"resource": "Gold", "capacity": 1e-6, "stored": 5e-7}]);
    let fixture =
        Fixture::with_scenario(&json!({"resources": [{"name": "Fuel"}, {"name": "Gold"}],
        "vessels": [{"name": "v", "parts": [{"id": "tank", "containers": containers}]}]}));
    let tables = fixture.run_text("run in.json --ticks 1 --report a.html");
    for text in [&tables, &fixture.read_file("a.html"), &fixture.run_text("graph in.json")] {
        assert!(!text.contains("e-1") && text.contains("5.00e-7"), "{text}");
    }
    assert_line(&tables, &["Fuel", " 0 ", " 0%"]);
    assert_line(&fixture.read_file("a.html"), &["Fuel <small>0 → 0<"]);
    let outcome = fixture.run_json("run in.json --ticks 1");
    assert_eq!(as_float(&outcome["vessels"][0]["containers"][0]["stored"]), 1.32e-13);
}

#[test]
fn run_near_unit_boundary_prints_larger_unit() {
    let text = Fixture::with_scenario(&scenarios::build_farm_scenario())
        .run_text("run in.json --seconds 7199.9");
    assert_line(&text, &["to 2 h."]);
    assert!(!text.contains("120 min"), "{text}");
}

#[test]
fn run_with_single_tier_omits_priority() {
    let fixture = Fixture::with_scenario(&scenarios::build_probe_scenario());
    let text = fixture.run_text("run in.json --seconds 1.5");
    assert_line(&text, &["Charge ran empty in probe"]);
    assert_line(&text, &["bus", "Fuel", " -10 "]);
    assert!(!text.lines().any(|line| line.contains("Charge") && line.contains("-10")), "{text}");
    assert_line(&fixture.run_text("run in.json --seconds 20"), &["Fuel ran empty in clamp"]);
    assert_line(&fixture.run_text("run rocket.json --seconds 61"), &["at priority 10 ran empty"]);

    let tables = fixture.run_text("run base.json --seconds 1h --report a.html");
    for text in [tables, fixture.read_file("a.html"), fixture.run_text("graph base.json")] {
        assert!(!text.contains("riority"), "{text}");
    }
}

#[test]
fn run_with_failed_docking_lists_events() {
    let fixture = Fixture::with_scenario(&json!({
        "vessels": [{"name": "tug", "parts": [{"id": "hull"}, {"id": "port", "parent": "hull"}]}],
        "events": [{"at": 1, "dock": {"host": "hull", "guest": "port"}}, {"at": 2, "undock": "port"}],
    }));
    let text = fixture.run_text("run in.json --seconds 3");
    assert!(
        text.contains("port could not dock") && text.contains("port could not undock"),
        "{text}"
    );
    let event = |time, kind| json!({"time": time, "vessel": "tug", "kind": kind, "part": "port"});
    let expected = json!([event(1.0, "not-docked"), event(2.0, "not-undocked")]);
    assert_eq!(fixture.run_json("run in.json --seconds 3")["events"], expected);
}

#[test]
fn stages_without_propellant_density_names_engine() {
    let engine = |id, fuel| json!({"id": id, "part": "hull", "isp": 300, "commands": [{"resource": fuel, "consume": 1}]});
    let fixture = Fixture::with_scenario(&json!({
        "resources": [{"name": "Liquid", "density": 5}, {"name": "Solid"}],
        "vessels": [{"name": "v", "parts": [{"id": "hull", "mass": 100}],
            "requests": [engine("main", "Liquid"), engine("booster", "Solid")]}],
    }));
    let message = fixture.run_failing(1, "stages in.json");
    assert!(message.contains("request \"booster\"") && message.contains("density"), "{message}");
}
