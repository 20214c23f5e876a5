//! `generate`, `bench` and `demo`.

use crate::{Fixture, as_float, as_list, assert_line};
use serde_json::Value;

#[test]
fn generate_with_seed_writes_deterministic_runnable_scenario() {
    let fixture = Fixture::new();
    for kind in ["asparagus", "star", "station", "rings", "lattice", "maze"] {
        fixture.run_text(&format!("generate {kind} --parts 300 --out in.json"));
        assert_eq!(
            fixture.run_text(&format!("generate {kind} --parts 300")),
            fixture.read_file("in.json")
        );
        assert_ne!(
            fixture.run_text(&format!("generate {kind} --parts 300 --seed 2")),
            fixture.read_file("in.json")
        );
        let [before, after] =
            [0, 20].map(|ticks| fixture.run_json(&format!("run in.json --ticks {ticks}")));
        assert_ne!(before["vessels"], after["vessels"], "{kind}");
    }
}

#[test]
fn generate_with_staged_schedules_all_stages() {
    let fixture = Fixture::new();
    fixture.run_text("generate star --parts 84 --staged --no-colliders --out in.json");
    assert!(!fixture.read_file("in.json").contains("colliders"));
    let outcome = fixture.run_json("run in.json --seconds 1h");
    let stages: Vec<_> =
        as_list(&outcome["events"]).iter().filter_map(|event| event["stage"].as_u64()).collect();
    assert!(
        stages.len() > 2 && stages.iter().rev().copied().eq(0..stages.len() as u64),
        "{stages:?}"
    );
}

/// The names of the systems, none of which may have allocated.
fn assert_system_timings(costs: &Value) -> Vec<&str> {
    assert!(as_float(&costs["arena_bytes"]) > 0.0);
    for cost in as_list(&costs["systems"]) {
        assert!(["median", "p99", "worst"].map(|key| as_float(&cost[key])).is_sorted(), "{cost}");
        assert!(cost["system"] != "whole tick" || as_float(&cost["median"]) > 0.0, "{cost}");
        assert_eq!(cost["allocations"], 0, "{cost}");
    }
    as_list(&costs["systems"]).iter().map(|cost| cost["system"].as_str().unwrap()).collect()
}

#[test]
fn bench_with_active_systems_times_each() {
    let fixture = Fixture::new();
    let generated = fixture.run_json("bench --parts 50 --ticks 20");
    assert_eq!(
        assert_system_timings(&generated["worlds"][1]),
        ["exposure", "flow", "whole tick", "cast of every part"]
    );
    assert_eq!(assert_system_timings(&generated["worlds"][2]), ["pipes", "whole tick"]);
    let own = fixture.run_json("bench rocket.json --ticks 4000");
    assert_eq!(assert_system_timings(&own["worlds"][0])[0], "staging");
    assert_line(&fixture.run_text("bench base.json --ticks 5"), &["base.json", "4 parts", "arena"]);
}

#[test]
fn demo_with_defaults_times_all_three_systems() {
    let text = Fixture::new().run_text("demo");
    assert_line(&text, &["1,000 parts"]);
    assert_line(&text, &["Stage fired"]);
    for system in ["  exposure ", "  flow ", "  pipes "] {
        assert!(
            text.lines().any(|line| line.starts_with(system) && line.ends_with(" 0")),
            "{text}"
        );
    }
}
