//! Each finding of `check`, and the repaired vessel that does not have it.

use crate::{Fixture, as_list, assert_line};
use serde_json::{Value, json};

/// The findings of one kind, in a vessel that has these keys.
pub fn collect_findings(kind: &str, mut vessel: Value) -> Vec<Value> {
    vessel["name"] = "v".into();
    let resources = json!([{"name": "Fuel"}, {"name": "Air"}, {"name": "Mix", "recipe": {"Fuel": 1, "Air": 1}}]);
    let findings = Fixture::with_scenario(&json!({"resources": resources, "vessels": [vessel]}))
        .run_json("check in.json");
    as_list(&findings["findings"])
        .iter()
        .filter(|finding| finding["kind"] == kind)
        .cloned()
        .collect()
}

#[track_caller]
pub fn assert_single_finding(findings: Vec<Value>, words: &[&str]) -> Value {
    assert_eq!(findings.len(), 1, "{findings:#?}");
    assert_line(findings[0]["message"].as_str().unwrap(), words);
    findings[0].clone()
}

/// A tank, a coupling, an adapter and an engine in a row, with one change.
fn build_stack_vessel(change: impl FnOnce(&mut Value)) -> Value {
    let mut vessel = json!({
        "parts": [
            {"id": "tank", "containers": [{"resource": "Fuel", "capacity": 1}, {"resource": "Air", "capacity": 1}]},
            {"id": "coupling", "parent": "tank"}, {"id": "adapter", "parent": "coupling"}, {"id": "nozzle", "parent": "adapter"}],
        "requests": [{"id": "engine", "part": "nozzle", "commands": [{"resource": "Mix", "consume": 1}]}]});
    change(&mut vessel);
    vessel
}

#[test]
fn check_on_samples_reports_no_findings() {
    let fixture = Fixture::new();
    for sample in ["rocket", "base", "satellite"] {
        assert_line(&fixture.run_text(&format!("check {sample}.json")), &["nothing amiss"]);
    }
}

#[test]
fn check_with_blocked_engine_names_joint() {
    assert!(collect_findings("no-supply", build_stack_vessel(|_| ())).is_empty());
    let decoupled = build_stack_vessel(|vessel| vessel["parts"][1]["decoupler_stage"] = 1.into());
    let finding = assert_single_finding(
        collect_findings("no-supply", decoupled.clone()),
        &["engine reaches no Fuel and Air", "coupling allows no crossfeed"],
    );
    assert_eq!(finding["joint"], json!(["coupling", "adapter"]));
    assert!(!finding["message"].as_str().unwrap().contains("obstacle"));

    let closed = build_stack_vessel(|vessel| vessel["parts"][3]["parent_crossfeed"] = false.into());
    assert_eq!(
        assert_single_finding(collect_findings("no-supply", closed), &["joint"])["joint"],
        json!(["adapter", "nozzle"])
    );

    let with_line = |from: &str, to: &str| {
        let mut vessel = decoupled.clone();
        vessel["fuel_lines"] = json!([{"from": from, "to": to}]);
        collect_findings("no-supply", vessel)
    };
    assert!(with_line("tank", "adapter").is_empty());
    assert_single_finding(
        with_line("adapter", "tank"),
        &["fuel line from adapter to tank", "the other way"],
    );
}

#[test]
fn check_without_supply_distinguishes_causes() {
    let collect_shortages =
        |change: fn(&mut Value)| collect_findings("no-supply", build_stack_vessel(change));
    assert_single_finding(
        collect_shortages(|vessel| vessel["parts"][0]["containers"][1]["locked"] = true.into()),
        &["no Air", "locked"],
    );
    assert_single_finding(
        collect_shortages(|vessel| vessel["parts"][0]["containers"][0]["stored"] = 0.into()),
        &["no Fuel", "empty"],
    );
    assert_single_finding(
        collect_shortages(|vessel| vessel["parts"][0]["containers"] = json!([])),
        &["no such container"],
    );
    assert_single_finding(
        collect_shortages(|vessel| {
            vessel["requests"][0]["commands"][0]["ingredients"] = json!({"Air": {"flow": "part"}})
        }),
        &["no Air", "`part`"],
    );
    let anywhere = |vessel: &mut Value| {
        vessel["parts"][1]["crossfeed"] = false.into();
        vessel["requests"][0]["commands"][0]["flow"] = "vessel".into();
    };
    assert!(collect_shortages(anywhere).is_empty());
}

#[test]
fn check_with_unreachable_tank_reports_part() {
    let mut vessel = build_stack_vessel(|vessel| {
        let spare = json!({"id": "spare", "parent": "tank", "crossfeed": false, "containers": [{"resource": "Fuel", "capacity": 1}]});
        vessel["parts"].as_array_mut().unwrap().push(spare);
    });
    assert_eq!(
        assert_single_finding(
            collect_findings("unreachable-tank", vessel.clone()),
            &["Fuel in spare"]
        )["parts"],
        json!(["spare"])
    );
    let mut piped = vessel.clone();
    piped["tanks"] = json!([{"at": [0, 0, 0], "containers_of": "spare"}]);
    piped["pipes"] = json!([{"at": [1, 0, 0]}]);
    assert!(collect_findings("unreachable-tank", piped).is_empty());
    vessel["fuel_lines"] = json!([{"from": "spare", "to": "tank"}]);
    assert!(collect_findings("unreachable-tank", vessel).is_empty());
}

#[test]
fn check_with_over_64_resources_covers_all_batches() {
    let names: Vec<_> = (0..150).map(|number| format!("R{number}")).collect();
    let each = |record: &dyn Fn(&String) -> Value| names.iter().map(record).collect::<Value>();
    let mut near = each(&|name| json!({"resource": name, "capacity": 1}));
    let far = near.as_array_mut().unwrap().remove(140);
    let fixture = Fixture::with_scenario(
        &json!({"resources": each(&|name| json!({"name": name})), "vessels": [{"name": "v",
        "parts": [{"id": "near", "containers": near}, {"id": "far", "parent": "near", "crossfeed": false, "containers": [far]}],
        "requests": each(&|name| json!({"id": name, "part": "near", "commands": [{"resource": name, "consume": 1}]}))}]}),
    );
    let text = fixture.run_text("check in.json");
    assert_line(&text, &["2 findings"]);
    assert_line(&text, &["R140 reaches no R140", "far allows no crossfeed"]);
    assert_line(&text, &["reaches the R140 in far"]);
}

/// A pipe from x = 1 to `length`, fed at x = 0 with both fluids, and with an end that takes them away.
fn build_pipeline_vessel(length: i32, pressure: u32, accepts: Value) -> Value {
    let mut vessel = build_stack_vessel(|_| ());
    vessel["pipes"] = json!([{"at": [1, 0, 0], "to": [length, 0, 0]}]);
    vessel["pipe_ends"] = json!([
        {"at": [0, 0, 0], "side": "east", "pressure": pressure, "containers_of": "tank"},
        {"at": [length + 1, 0, 0], "side": "west", "accepts": accepts}]);
    vessel
}

#[test]
fn check_with_unpressurized_pipes_reports_cells() {
    assert!(collect_findings("no-pressure", build_pipeline_vessel(9, 10, Value::Null)).is_empty());
    let finding = assert_single_finding(
        collect_findings("no-pressure", build_pipeline_vessel(12, 10, Value::Null)),
        &["4 fittings", "pipe at [10, 0, 0]"],
    );
    assert_eq!(finding["cells"], json!([[10, 0, 0], [11, 0, 0], [12, 0, 0], [13, 0, 0]]));
}

#[test]
fn check_with_rejected_fluid_and_no_outlet_reports_clog() {
    assert!(collect_findings("clog", build_pipeline_vessel(3, 20, Value::Null)).is_empty());
    let mut vessel = build_pipeline_vessel(3, 20, json!(["Fuel"]));
    let finding = assert_single_finding(
        collect_findings("clog", vessel.clone()),
        &["Air will collect in the pipe at [3, 0, 0]"],
    );
    assert_eq!(finding["resources"], json!(["Air"]));

    let mut filtered = vessel.clone();
    filtered["pipe_ends"][0]["accepts"] = json!(["Fuel"]);
    assert!(collect_findings("clog", filtered).is_empty());
    vessel["pipe_ends"].as_array_mut().unwrap().push(json!({"at": [3, 1, 0], "side": "down"}));
    assert!(collect_findings("clog", vessel).is_empty());
}

#[test]
fn check_with_four_outlets_reports_starved_outlet() {
    let mut vessel = build_pipeline_vessel(1, 20, Value::Null);
    let mut with_outlet = |cell: [i32; 3], side: &str| {
        vessel["pipe_ends"].as_array_mut().unwrap().push(json!({"at": cell, "side": side}));
        collect_findings("crowded-junction", vessel.clone())
    };
    with_outlet([1, 1, 0], "down");
    assert!(with_outlet([1, -1, 0], "up").is_empty());
    assert_single_finding(
        with_outlet([1, 0, 1], "north"),
        &["pipe at [1, 0, 0] has 4 outlets", "(east to"],
    );

    vessel["name"] = "v".into();
    vessel["requests"] = json!([]);
    let fixture = Fixture::with_scenario(
        &json!({"resources": [{"name": "Fuel"}, {"name": "Air"}], "vessels": [vessel]}),
    );
    let ends = fixture.run_json("run in.json --ticks 3")["vessels"][0]["pipe_ends"].clone();
    let empty_ends: Vec<_> = as_list(&ends)[1..]
        .iter()
        .filter(|end| end["fluids"] == json!([]))
        .map(|end| &end["at"])
        .collect();
    assert_eq!(empty_ends, [&json!([2, 0, 0])]);
}

#[test]
fn check_with_missing_colliders_reports_parts() {
    let vessel = build_stack_vessel(|vessel| {
        (0..3).for_each(|part| {
            vessel["parts"][part]["colliders"] = json!([{"sphere": 1, "enabled": part != 1}])
        });
    });
    assert_eq!(
        assert_single_finding(collect_findings("no-colliders", vessel), &["coupling and nozzle"])["parts"],
        json!(["coupling", "nozzle"])
    );
}

#[test]
fn check_with_area_request_without_collider_reports_no_area() {
    let with = |colliders: Value| {
        let mut vessel = build_stack_vessel(|vessel| vessel["parts"][3]["colliders"] = colliders);
        vessel["directions"] = json!({"sun": [0, 1, 0]});
        vessel["requests"][0]["commands"][0]["per_area_toward"] = "sun".into();
        collect_findings("no-area", vessel)
    };
    assert!(with(json!([{"sphere": 1}])).is_empty());
    for colliders in [json!([]), json!([{"sphere": 1, "enabled": false}])] {
        let finding = assert_single_finding(
            with(colliders),
            &["engine", "toward sun", "nozzle has no collider"],
        );
        assert_eq!(finding["parts"], json!(["nozzle"]));
    }
}

#[test]
fn check_on_generated_vessels_reports_no_supply_or_staging_findings() {
    let fixture = Fixture::new();
    for kind in ["asparagus", "star", "station", "rings", "lattice", "maze"] {
        fixture.run_text(&format!("generate {kind} --parts 400 --out in.json"));
        for finding in as_list(&fixture.run_json("check in.json")["findings"]) {
            let error_kinds =
                ["no-delivery", "no-supply", "no-area", "dropped-unlit", "dropped-at-ignition"];
            assert!(!error_kinds.contains(&finding["kind"].as_str().unwrap()), "{kind}: {finding}");
        }
    }
}
