//! `check` on the order of stages.

use crate::check::{assert_single_finding, collect_findings};
use crate::{Fixture, assert_line};
use serde_json::{Value, json};

const KINDS: [&str; 2] = ["dropped-unlit", "dropped-at-ignition"];

/// A booster that stage 1 drops, with 60 s of fuel and an engine that stage `ignition_stage` lights.
fn build_rocket(ignition_stage: u16) -> Value {
    let fuel = json!([{"resource": "Fuel", "capacity": 60}]);
    json!({"name": "v",
        "parts": [
            {"id": "core", "containers": fuel},
            {"id": "clamp", "parent": "core", "decoupler_stage": 1, "crossfeed": true},
            {"id": "booster", "parent": "clamp", "containers": fuel}],
        "requests": [{"id": "motor", "part": "booster", "isp": 200, "ignition_stage": ignition_stage,
            "commands": [{"resource": "Fuel", "consume": 1}]}]})
}

fn run_check(vessel: Value, events: Value) -> String {
    let resources = json!([{"name": "Fuel", "density": 2}]);
    let scenario = json!({"resources": resources, "vessels": [vessel], "events": events});
    Fixture::with_scenario(&scenario).run_text("check in.json --json")
}

#[track_caller]
fn assert_no_staging_findings(vessel: Value, events: Value) {
    let report = run_check(vessel, events);
    assert!(!KINDS.iter().any(|kind| report.contains(kind)), "{report}");
}

#[test]
fn check_with_engine_dropped_at_ignition_reports_it() {
    assert_no_staging_findings(build_rocket(2), json!([]));
    let words = ["stage 1 lights motor", "fires clamp", "60 s still to burn"];
    assert_eq!(
        assert_single_finding(collect_findings(KINDS[1], build_rocket(1)), &words)["parts"],
        json!(["booster", "clamp"])
    );
    let mut dry = build_rocket(1);
    dry["parts"][2]["containers"] = json!([]);
    assert_single_finding(collect_findings(KINDS[1], dry), &["no Fuel to burn"]);
}

#[test]
fn check_with_separation_motor_reports_no_findings() {
    let changed = |pointer: &str, key: &str, value: f64| {
        let mut vessel = build_rocket(1);
        vessel.pointer_mut(pointer).unwrap()[key] = value.into();
        vessel
    };
    assert_no_staging_findings(changed("/parts/2/containers/0", "stored", 5.0), json!([]));
    assert_no_staging_findings(changed("/requests/0/commands/0", "total", 2.0), json!([]));
    assert_no_staging_findings(changed("/parts/2", "mass", 1300.0), json!([]));
    assert_line(&run_check(changed("/parts/2", "mass", 1100.0), json!([])), &[KINDS[1]]);
}

#[test]
fn check_with_engine_dropped_unlit_reports_it_unless_staged_later() {
    assert_single_finding(
        collect_findings(KINDS[0], build_rocket(0)),
        &["stage 1 fires clamp", "drops motor", "waits for stage 0"],
    );
    let mut nested = build_rocket(2);
    let upper = json!({"id": "upper", "parent": "core", "decoupler_stage": 9, "crossfeed": true});
    nested["parts"].as_array_mut().unwrap().push(upper);
    nested["parts"][1]["parent"] = "upper".into();
    assert_single_finding(
        collect_findings(KINDS[0], nested),
        &["stage 9 fires upper", "waits for stage 2"],
    );

    let events =
        json!([{"at": 1, "vessel": "v", "stage": 1}, {"at": 2, "vessel": "clamp", "stage": 0}]);
    assert_no_staging_findings(build_rocket(0), events.clone());
    assert_no_staging_findings(build_rocket(1), events);
}
