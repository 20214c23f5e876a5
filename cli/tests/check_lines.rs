//! `check` on pipes that fail to deliver, each confirmed by a run.

use crate::check::assert_single_finding;
use crate::{Fixture, as_float, as_list, scenarios};
use serde_json::{Value, json};

/// The findings in the farm after one change.
fn check_farm(change: impl FnOnce(&mut Value)) -> Vec<Value> {
    let mut farm = scenarios::build_farm_scenario();
    change(&mut farm["vessels"][0]);
    let fixture = Fixture::with_scenario(&farm);
    let findings = as_list(&fixture.run_json("check in.json")["findings"]).to_vec();
    for request in as_list(&fixture.run_json("run in.json --ticks 500")["vessels"][0]["requests"]) {
        let is_reported = findings.iter().any(|finding| finding["request"] == request["id"]);
        assert_eq!(is_reported, as_float(&request["served"]) == 0.0, "{request}: {findings:#?}");
    }
    findings
}

#[track_caller]
fn get_reported_cells(change: impl FnOnce(&mut Value), words: &[&str]) -> Value {
    let mut findings = check_farm(change);
    findings.retain(|finding| finding["kind"] == "no-delivery");
    assert_single_finding(findings, words)["cells"].clone()
}

#[test]
fn check_on_valid_pipes_reports_no_findings() {
    assert_eq!(check_farm(|_| ()), [] as [Value; 0]);
}

#[test]
fn check_with_pipe_gap_reports_cell() {
    let short = |vessel: &mut Value| vessel["pipes"][0]["to"] = json!([4, 0, 0]);
    assert_eq!(
        get_reported_cells(short, &["distil never gets Brine", "gap at"]),
        json!([[5, 0, 0]])
    );
    let no_riser = |vessel: &mut Value| drop(vessel["pipes"].as_array_mut().unwrap().pop());
    assert_eq!(
        get_reported_cells(no_riser, &["drink never gets Water", "gap"]),
        json!([[6, 1, 5]])
    );
    let shorter = |vessel: &mut Value| vessel["pipes"][0]["to"] = json!([3, 0, 0]);
    assert_eq!(get_reported_cells(shorter, &["no nearer"]), json!([[3, 0, 0], [6, 0, 0]]));
}

#[test]
fn check_with_reversed_pump_reports_pump_and_no_clog() {
    let findings = check_farm(|vessel| vessel["pumps"][0]["facing"] = "west".into());
    let messages: Vec<_> = findings.iter().map(|finding| &finding["message"]).collect();
    assert_eq!(
        messages,
        [
            "distil never gets Brine: on the way to still, the pump at [1, 0, 0] faces west, which is the wrong way",
            "drink reaches no Water: none is made, as distil never runs"
        ]
    );
}

#[test]
fn check_with_pipe_faults_distinguishes_causes() {
    let sideways = |vessel: &mut Value| vessel["pumps"][0]["facing"] = "up".into();
    get_reported_cells(
        sideways,
        &["the pump at [1, 0, 0] is not open toward the tank at [0, 0, 0]"],
    );
    let covered = |vessel: &mut Value| vessel["pipes"][2]["covers"] = json!({"down": "solid"});
    get_reported_cells(
        covered,
        &["the pipe at [6, 1, 5] is not open toward the pipe at [6, 0, 5]"],
    );
    let filtered = |vessel: &mut Value| vessel["pumps"][0]["accepts"] = json!(["Water"]);
    assert_eq!(get_reported_cells(filtered, &["does not accept it"]), json!([[1, 0, 0]]));
    let weak = |vessel: &mut Value| vessel["pumps"][0]["pressure"] = 2.into();
    assert_eq!(get_reported_cells(weak, &["no pressure drives it"]), json!([[3, 0, 0], [4, 0, 0]]));
}

#[test]
fn check_with_crossfed_container_traces_its_pipe() {
    let moved = |vessel: &mut Value| {
        vessel["parts"][1]["parent_crossfeed"] = false.into();
        vessel["parts"].as_array_mut().unwrap().push(json!({"id": "tap", "parent": "tower"}));
        vessel["requests"][1]["part"] = "tap".into();
        vessel["requests"][1]["commands"][0]["flow"] = "crossfeed".into();
    };
    assert_eq!(check_farm(moved), [] as [Value; 0]);
    let reversed = |vessel: &mut Value| {
        moved(vessel);
        vessel["pumps"][1]["facing"] = "north".into();
    };
    assert_eq!(get_reported_cells(reversed, &["drink", "way to tower"]), json!([[6, 0, 1]]));
}
