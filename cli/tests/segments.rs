//! The commands on the segment model, and the findings that recommend it.

use crate::check::assert_single_finding;
use crate::{Fixture, ROOT, as_float, as_list, assert_line};
use serde_json::{Value, json};

/// A case's scenario, after `change` to its vessel.
fn load_case(name: &str, change: impl FnOnce(&mut Value)) -> Fixture {
    let text = std::fs::read(format!("{ROOT}/cli/tests/cases/{name}.json")).unwrap();
    let mut scenario: Value = serde_json::from_slice(&text).unwrap();
    change(&mut scenario["vessels"][0]);
    Fixture::with_scenario(&scenario)
}

fn list_findings(fixture: &Fixture) -> Vec<Value> {
    as_list(&fixture.run_json("check in.json")["findings"]).to_vec()
}

#[test]
fn check_with_dry_pump_on_a_main_reports_blocked_pump_until_cured() {
    let findings = list_findings(&load_case("pipe-faults/blocked-main", |_| ()));
    let finding =
        assert_single_finding(findings, &["pump at [1, 0, 0]", "pump at [8, 0, 1]", "segment"]);
    assert_eq!(
        (&finding["kind"], &finding["cells"]),
        (&json!("blocked-pump"), &json!([[1, 0, 0], [5, 0, 0], [8, 0, 1]]))
    );
    let cures: [fn(&mut Value); 2] = [
        |vessel| vessel["pipe_model"] = "segment".into(),
        |vessel| vessel["pumps"][0]["pressure"] = 70.into(),
    ];
    for cure in cures {
        let fixture = load_case("pipe-faults/blocked-main", cure);
        assert_eq!(list_findings(&fixture), [] as [Value; 0]);
        let sink = &fixture.run_json("run in.json --ticks 500")["vessels"][0]["containers"][2];
        assert!(as_float(&sink["stored"]) > 10.0, "{sink}");
    }
}

#[test]
fn check_with_manifold_reports_the_tanks_that_a_run_leaves_empty() {
    assert_eq!(list_findings(&load_case("segments/manifold", |_| ())), [] as [Value; 0]);
    let fixture = load_case("segments/manifold", |vessel| vessel["pipe_model"] = "pressure".into());
    let finding = assert_single_finding(
        list_findings(&fixture),
        &["no Water reaches", "t0 fills", "segment"],
    );
    let output = fixture.run_json("run in.json --ticks 1300");
    let containers = as_list(&output["vessels"][0]["containers"]).iter();
    let empty: Vec<_> = containers
        .filter(|container| container["stored"] == 0.0)
        .map(|container| &container["part"])
        .collect();
    assert_eq!((&finding["kind"], &finding["parts"]), (&json!("unfilled-tank"), &json!(empty)));
    assert_eq!(as_list(&finding["cells"]).last(), Some(&json!([17, 0, 1])));
}

#[test]
fn check_with_way_round_a_pump_reports_bypassed_pump() {
    let fixture = load_case("segments/half-power", |vessel| {
        vessel["pipes"] = json!([{"at": [0, 0, 1], "to": [2, 0, 1]}])
    });
    let finding =
        assert_single_finding(list_findings(&fixture), &["pump at [1, 0, 0] moves nothing"]);
    assert_eq!(finding["kind"], "bypassed-pump");
}

#[test]
fn check_with_unlisted_vessel_wide_resource_names_the_fitting() {
    let fixture = load_case("pipe-faults/charge-stays", |vessel| {
        vessel["requests"] = json!([{"id": "lamp", "part": "sink", "commands": [{"resource": "Charge", "consume": 1, "flow": "part"}]}]);
    });
    assert_single_finding(
        list_findings(&fixture),
        &["lamp never gets Charge", "tank at [0, 0, 0] offers"],
    );
}

#[test]
fn load_with_invalid_segment_keys_names_the_fitting_and_the_cause() {
    type EditVessel = fn(&mut Value);
    let cases: [(EditVessel, &str); 3] = [
        (|vessel| vessel["pipe_model"] = "pressure".into(), "no check valves"),
        (|vessel| vessel["pumps"][0]["rate"] = 3.into(), "has no rate"),
        (
            |vessel| vessel["pumps"][0]["fluids"] = json!([{"resource": "Water", "amount": 125.5}]),
            "capacity",
        ),
    ];
    for (change, cause) in cases {
        let output = load_case("segments/two-valves", change)
            .build_command("check in.json")
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr)
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            output.status.code() == Some(1)
                && message.contains("pump at [1, 0, 0]")
                && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn commands_on_generated_base_show_flow_rates_and_no_pressure() {
    let fixture = Fixture::new();
    fixture.run_text("generate base --pipes 400 --fluids 2 --out in.json");
    assert_eq!(list_findings(&fixture), [] as [Value; 0]);
    let output = fixture.run_json("run in.json --ticks 10 --save saved.json");
    let pump = &output["vessels"][0]["pumps"][0];
    assert!(pump["flow_rate"] == 2.0 && pump.get("pressure").is_none(), "{pump}");
    assert_eq!(fixture.run_json("run saved.json --ticks 0")["vessels"], output["vessels"]);
    assert_line(
        &fixture.run_text("run in.json --ticks 10 --all"),
        &["pump at [2, 0, -1]", "check valve"],
    );
    fixture.run_text("run in.json --ticks 10 --report report.html");
    let page = fixture.read_file("report.html");
    assert!(page.contains("Pumps by flow") && !page.contains("Pipes by pressure"));
    assert!(
        fixture
            .run_text("generate rings --pipes 60 --segments")
            .contains(r#""pipe_model": "segment""#)
    );
}
