//! `run`, `stages` and their tables.

use crate::{Fixture, as_float, as_list, assert_line, assert_near, scenarios};
use serde_json::{Value, json};

#[test]
fn run_with_staging_lists_events_in_time_order() {
    let fixture = Fixture::with_case("warp/staged-burn");
    let events = fixture.run_json("run in.json --seconds 1h")["events"].clone();
    assert!(as_list(&events).is_sorted_by_key(|event| as_float(&event["time"])));
    assert!(as_list(&events).iter().any(|event| event["kind"] == "starved"));

    let [text, messages] = fixture.run_expecting(0, "run rocket.json --seconds 10min");
    assert_eq!(messages, "");
    assert_line(&text, &["30,000 ticks"]);
    assert_line(&text, &["60 s", "west-engine and east-engine starved: out of Methane"]);
    assert_line(&text, &["61 s", "rocket fired stage 1"]);
    assert_line(&text, &["upper", "Methane", "drained"]);
    assert_line(&text, &["upper-engine", "160 s", "stopped: out of Methane"]);
}

#[test]
fn run_with_duration_units_advances_expected_time() {
    let fixture = Fixture::with_case("warp/ten-years");
    for (duration, seconds) in
        [("2.5", 2.5), ("90min", 5400.0), ("3d", 259_200.0), ("10y", 315_576_000.0)]
    {
        assert_near(
            as_float(&fixture.run_json(&format!("run in.json --seconds {duration}"))["time"]),
            seconds,
            1e-6,
        );
    }
}

#[test]
fn run_from_save_matches_uninterrupted_run() {
    let fixture = Fixture::new();
    for sample in ["rocket", "base", "satellite"] {
        fixture.run_text(&format!("run {sample}.json --ticks 3020 --save half.json"));
        let [resumed, straight] =
            ["half.json --ticks 980".into(), format!("{sample}.json --ticks 4000")]
                .map(|line: String| fixture.run_json(&format!("run {line}")));
        assert_eq!(resumed["vessels"], straight["vessels"], "{sample}");
    }
}

#[test]
fn run_with_outputs_or_threads_gives_identical_results() {
    let fixture = Fixture::with_case("warp/refinery");
    for run in [
        "rocket.json --ticks 4000",
        "rocket.json --seconds 400",
        "base.json --seconds 200.013",
        "satellite.json --seconds 1h",
        "in.json --seconds 1d",
    ] {
        for format in ["", "--json"] {
            let plain =
                fixture.run_text(&format!("run {run} {format} --threads 1 --save plain.json"));
            let options = "--threads 2 --save full.json --report a.html --csv a.csv";
            assert_eq!(fixture.run_text(&format!("run {run} {format} {options}")), plain, "{run}");
            assert_eq!(fixture.read_file("full.json"), fixture.read_file("plain.json"), "{run}");
        }
    }
}

#[test]
fn run_with_csv_records_amounts_and_fractions() {
    let fixture = Fixture::new();
    for length in ["--ticks 10000", "--seconds 200"] {
        fixture.run_text(&format!("run rocket.json {length} --csv a.csv --samples 10"));
        let (headings, rows) = fixture.read_csv("a.csv");
        let get_value = |time: f64, heading: &str| {
            let row = rows.iter().find(|row| (row[0] - time).abs() < 1e-9).unwrap();
            row[headings.iter().position(|name| name == heading).unwrap()]
        };
        assert!(rows.is_sorted_by(|a, b| a[0] < b[0]));
        assert_near(get_value(0.0, "Methane in rocket"), 6.8, 1e-9);
        assert_near(get_value(40.0, "Methane in rocket"), 4.8, 1e-6);
        assert_near(get_value(200.0, "Methane in rocket"), 0.61, 1e-6);
        assert_eq!([40.0, 80.0].map(|time| get_value(time, "west-engine fraction")), [1.0, 0.0]);
        assert_eq!(
            [162.0, 162.02].map(|time| get_value(time, "upper-engine fraction")),
            [0.0, 1.0]
        );
    }
}

#[test]
fn run_with_oscillating_request_limits_repeated_events() {
    let fixture = Fixture::with_case("warp/duty-cycle");
    let outcome = fixture.run_json("run in.json --ticks 20000");
    assert!(as_list(&outcome["events"]).len() < 20 && outcome["events_repeat"] == true);
    assert_line(&fixture.run_text("run in.json --ticks 20000"), &["drill", "again and again"]);
}

#[test]
fn run_describes_stop_only_where_starving_does_not_explain_it() {
    let make_request = |id, resources: &[&str]| {
        let commands = resources.iter().map(|name| json!({"resource": name, "consume": 1}));
        json!({"id": id, "part": "cabin", "commands": Vec::from_iter(commands)})
    };
    let fixture = Fixture::with_scenario(&json!({
        "resources": [{"name": "Charge"}, {"name": "Oxygen"}, {"name": "Fuel"}],
        "vessels": [{
            "name": "station",
            "parts": [{"id": "cabin", "containers": [
                {"resource": "Charge", "capacity": 10, "stored": 0},
                {"resource": "Oxygen", "capacity": 5},
                {"resource": "Fuel", "capacity": 5}]}],
            "requests": [
                {"id": "panel", "part": "cabin", "commands": [{"resource": "Charge", "produce": 0.5}]},
                make_request("crew", &["Charge", "Oxygen"]),
                make_request("burner", &["Fuel"])]}]}));
    let summary = fixture.run_text("run in.json --ticks 1000");
    assert_line(&summary, &["crew stopped", "Oxygen"]);
    assert!(summary.contains("burner starved") && !summary.contains("burner stopped"), "{summary}");
    let outcome = fixture.run_json("run in.json --ticks 1000");
    let stops = as_list(&outcome["events"]).iter().filter(|event| event["kind"] == "stopped");
    assert_eq!(Vec::from_iter(stops.map(|event| &event["request"])), ["burner", "crew"]);
}

#[test]
fn run_on_large_vessel_summarizes_tables() {
    let fixture = Fixture::new();
    fixture.run_text("generate asparagus --parts 3000 --out big.json");
    let summary = fixture.run_text("run big.json --ticks 5000");
    assert!(summary.lines().count() < 110, "{summary}");
    let last =
        fixture.run_json("run big.json --ticks 5000")["events"].as_array().unwrap().last().unwrap()
            ["time"]
            .clone();
    assert_line(&summary, &[&format!("{} s  ", (as_float(&last) * 100.0).round() / 100.0)]);
    assert!(fixture.run_text("run big.json --ticks 1 --all").lines().count() > 3000);
    assert!(
        fixture.run_text("exposure big.json --from 1,0,0 --sampling grid").lines().count() < 40
    );
}

/// A KSP2 export of a pod with a tank and an engine.
fn build_ksp2_export(resource: u32) -> Value {
    let guid = |number: u32| format!("0000000{number}-1111-2222-3333-444444444444");
    let part = |number, name| {
        json!({"Guid": guid(number), "Name": name, "IsDecoupler": false, "ActivationStage": 0,
        "FuelCrossfeed": true, "IsFuelLine": false, "IsFirstAnchor": false, "OtherEndAnchor": -1})
    };
    json!({"UniversalTime": 0, "DeltaTime": 0.02, "Containers": [],
        "Vessel": {"Parts": [part(1, "big_tank"), part(2, "small_motor")], "RootPart": 0,
            "Attachments": [{"From": 1, "To": 0, "AllowCrossfeed": true}],
            "Resources": [{"Node": 0, "ResourceID": resource, "CapacityUnits": 1, "StoredUnits": 1, "NonStageable": false}]},
        "Requests": [{"Handle": 1, "Active": true, "RequestTargetGuid": guid(2), "FlowPriorityOffset": 0,
            "UniqueIdentifier": format!("moduleengine_engine_{0}_request_identifier_{0}", guid(2)),
            "Commands": [{"FlowResource": resource, "FlowUnits": 1, "TargetUnits": 0, "FlowDirection": "FLOW_OUTBOUND",
                "FlowModeOverride": "NULL", "FlowPriorityOffset": 0, "IngredientOverrides": null}]}]})
}

#[test]
fn run_on_ksp2_export_shows_part_labels() {
    let text = Fixture::with_scenario(&build_ksp2_export(1)).run_text("run in.json --ticks 100");
    assert_line(&text, &["big_tank (00000001)", "MonoPropellant", "drained"]);
    assert_line(&text, &["engine of small_motor (00000002)", "stopped: out of MonoPropellant"]);
}

#[test]
fn run_on_ksp2_export_with_resource_file_uses_it() {
    let fixture = Fixture::with_scenario(&build_ksp2_export(77));
    assert_line(&fixture.run_failing(1, "run in.json --ticks 1"), &["77"]);
    let kethane = json!({"ResourceId": 77, "Name": "Kethane", "ResourceProperties": {"FlowMode": "ALL_VESSEL"}});
    std::fs::write(fixture.get_path("list.json"), json!({"Resources": [kethane]}).to_string())
        .unwrap();
    assert_line(
        &fixture.run_text("run in.json --ticks 100 --resources list.json"),
        &["out of Kethane"],
    );
}

#[test]
fn run_with_vessel_option_shows_only_that_vessel() {
    let fixture = Fixture::new();
    fixture.run_text("run rocket.json --seconds 100 --save later.json");
    let text = fixture.run_text("run later.json --ticks 1 --vessel west-mount --csv a.csv");
    assert!(text.contains("west-booster") && !text.contains("east-booster"), "{text}");
    assert!(fixture.read_csv("a.csv").0.contains(&"Methane in west-mount".into()));
    let parts =
        fixture.run_json("exposure later.json --vessel east-mount --from 1,0,0")["parts"].clone();
    assert_eq!(as_list(&parts).len(), 2);
}

#[test]
fn run_with_future_vessel_selects_it_after_split() {
    let fixture = Fixture::with_scenario(&scenarios::build_probe_scenario());
    let text = fixture
        .run_text("run in.json --seconds 4 --vessel clamp --csv a.csv --report a.html --samples 4");
    let tables = text.split_once("clamp: 2 parts").unwrap().1;
    assert!(tables.contains("heater") && !tables.contains("radio"), "{text}");
    let (headings, rows) = fixture.read_csv("a.csv");
    let column = headings.iter().position(|heading| heading == "Fuel in clamp").unwrap();
    for (time, units) in [(1.0, 0.0), (3.0, 7.0), (4.0, 6.0)] {
        assert_near(rows.iter().find(|row| row[0] == time).unwrap()[column], units, 1e-9);
    }
    assert_eq!(headings.last().unwrap(), "heater fraction");
    assert_line(&fixture.read_file("a.html"), &["clamp at the end"]);

    let mut conflicting = scenarios::build_probe_scenario();
    conflicting["vessels"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "clamp", "parts": [{"id": "other"}]}));
    assert_line(
        &Fixture::with_scenario(&conflicting).run_text("run in.json --seconds 4 --vessel clamp-2"),
        &["clamp-2: 2 parts"],
    );
}

#[test]
fn run_with_unknown_vessel_fails_before_advancing() {
    let mut probe = scenarios::build_probe_scenario();
    let fixture = Fixture::with_scenario(&probe);
    let endless = "run in.json --ticks 1000000000000000 --vessel";
    assert_line(
        &fixture.run_failing(1, &format!("{endless} clam")),
        &["unknown vessel", "splits off clamp"],
    );
    assert_line(&fixture.run_failing(1, &format!("{endless} pod")), &["unknown vessel"]);
    assert_line(
        &fixture.run_failing(1, "run in.json --ticks 100 --vessel clamp"),
        &["stage 1 fires at 2 s"],
    );
    assert_line(&fixture.run_text("run in.json --ticks 101 --vessel clamp"), &["clamp: 2 parts"]);
    probe["events"] = json!([]);
    assert_line(
        &Fixture::with_scenario(&probe).run_failing(1, &format!("{endless} clamp")),
        &["no event fires it"],
    );
}

#[test]
fn stages_on_rocket_lists_firing_order() {
    let text = Fixture::with_case("warp/delta-v").run_text("stages in.json");
    let stages: Vec<_> =
        text.lines().skip(3).filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(stages, ["2", "1", "Total"], "{text}");
    assert_line(&text, &["2", "8,550", "5,550", "132.4", "1.58", "2.43", "1,144"]);
    assert_line(&text, &["Total", "5,879"]);
}

#[test]
fn stages_with_isp_curve_lists_vacuum_and_ambient_figures() {
    let fixture = Fixture::with_case("delta-v/sea-level");
    assert_line(&fixture.run_text("stages in.json"), &["1.60", "3.20", "1.25", "2,175", "1,699"]);
    assert_line(&fixture.run_text("stages in.json --pressure 0.5"), &["2,175", "1,937", "0.5 atm"]);
    assert_line(&fixture.run_failing(1, "stages in.json --follow landr"), &["--follow", "lander"]);
}

#[test]
fn run_with_auto_stage_drops_spent_booster_and_reports_thrust() {
    let fixture = Fixture::with_case("delta-v/crossfed-boosters");
    for length in ["--ticks 5000", "--seconds 100"] {
        let output = fixture.run_json(&format!("run in.json {length} --auto-stage"));
        let firings = as_list(&output["events"]).iter().filter(|event| event["kind"] == "staged");
        let times: Vec<_> = firings.map(|event| as_float(&event["time"])).collect();
        assert_eq!(times, [0.0, 60.0], "{length}");
        let force = as_float(&output["vessels"][0]["thrust"]["force"][1]);
        assert!((force - 20.0 * 300.0 * 9.80665).abs() < 1e-6, "{length}: {force}");
    }
}

#[test]
fn commands_on_long_chain_with_many_priorities_succeed() {
    const PARTS: usize = 60_000;
    let part = |index: usize| {
        json!({"id": format!("p{index}"), "parent": index.checked_sub(1).map(|parent| format!("p{parent}")),
        "crossfeed": false, "priority": index % 20_000, "containers": [{"resource": "Fuel", "capacity": 1}]})
    };
    let line = |index: usize| json!({"from": format!("p{index}"), "to": format!("p{}", index - 1)});
    let engine = |index: usize| {
        json!({"id": format!("e{index}"), "part": format!("p{}", 50 * index),
        "commands": [{"resource": "Fuel", "consume": 1}]})
    };
    let fixture = Fixture::with_scenario(
        &json!({"resources": [{"name": "Fuel"}], "vessels": [{"name": "chain",
        "parts": (0..PARTS).map(part).collect::<Value>(), "fuel_lines": (1..PARTS).map(line).collect::<Value>(),
        "requests": (0..1000).map(engine).collect::<Value>()}]}),
    );
    assert_line(&fixture.run_text("run in.json --ticks 50"), &["Fuel", "60,000", "59,000"]);
    assert_line(&fixture.run_text("check in.json"), &["nothing amiss"]);
    assert_line(&fixture.run_expecting(0, "graph in.json")[1], &["60,000 components", "--report"]);
}
