//! Scenarios with known answers. `NAME.expect.json` lists runs of `NAME.json`, each with the values
//! that it must print, or with a `reference` run that must print the same under some `keys`.

use crate::{Fixture, ROOT, as_float, as_list};
use serde_json::Value;
use std::collections::HashMap;
use std::fs;

/// What a command printed, as one value for each key that a case may name.
fn flatten_output(output: &Value) -> HashMap<String, Value> {
    let mut values = HashMap::from([("total".to_owned(), output["total"].clone())]);
    for key in ["force", "torque"] {
        let components = ["x", "y", "z"].iter().zip(as_list(&output[key]));
        values.extend(components.map(|(axis, value)| (format!("{key}/{axis}"), value.clone())));
    }
    if let Some(findings) = output["findings"].as_array() {
        values.insert("finding_count".into(), findings.len().into());
        let kinds = findings.iter().map(|finding| finding["kind"].as_str().unwrap());
        values.extend(kinds.map(|kind| (format!("finding/{kind}"), true.into())));
    }
    let to_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut add = |record: &Value, location: String| {
        for (key, value) in record.as_object().unwrap() {
            values.insert(format!("{key}/{location}"), value.clone());
        }
        for key in ["centre", "force", "torque"] {
            for (axis, value) in ["x", "y", "z"].iter().zip(as_list(&record[key])) {
                values.insert(format!("{key}/{location}/{axis}"), value.clone());
            }
        }
        let fluid =
            |record: &Value| format!("{}={}", to_text(&record["resource"]), record["amount"]);
        let fluids: Vec<_> = as_list(&record["fluids"]).iter().map(fluid).collect();
        values.insert(format!("fluids/{location}"), fluids.join(" ").into());
    };
    as_list(&output["parts"]).iter().for_each(|part| add(part, to_text(&part["id"])));
    as_list(&output["stages"]).iter().for_each(|stage| add(stage, to_text(&stage["stage"])));
    for (list, key) in [("resources", "resource"), ("requests", "id")] {
        let records = as_list(&output[list]).iter().filter(|record| record[key].is_string());
        records.for_each(|record| add(record, to_text(&record[key])));
    }
    for vessel in as_list(&output["vessels"]) {
        for record in as_list(&vessel["containers"]) {
            add(record, format!("{}/{}", to_text(&record["part"]), to_text(&record["resource"])));
        }
        as_list(&vessel["requests"])
            .iter()
            .for_each(|request| add(request, to_text(&request["id"])));
        for fitting in
            ["pipes", "pipe_ends", "pumps"].iter().flat_map(|kind| as_list(&vessel[kind]))
        {
            let cell = as_list(&fitting["at"]).iter().map(to_text).collect::<Vec<_>>().join(",");
            let side = fitting["side"].as_str().map(|side| format!("/{side}"));
            add(fitting, cell + &side.unwrap_or_default());
        }
    }
    values
}

fn run_cases(topic: &str) {
    let (mut runs, mut mismatches) = (0, Vec::new());
    for entry in fs::read_dir(format!("{ROOT}/cli/tests/cases/{topic}")).unwrap() {
        let path = entry.unwrap().path();
        let file = path.file_name().unwrap().to_str().unwrap();
        let Some(name) = file.strip_suffix(".expect.json") else { continue };
        let fixture = Fixture::with_case(&format!("{topic}/{name}"));
        let case: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        for run in as_list(&case["runs"]) {
            let line = format!("{} in.json", run["args"].as_str().unwrap());
            let actual = flatten_output(&fixture.run_json(&line));
            let absolute = run["tolerance"]["absolute"].as_f64().unwrap_or(1e-6);
            let relative = run["tolerance"]["relative"].as_f64().unwrap_or(0.0);
            let expected_values = match run["reference"].as_str() {
                Some(line) => {
                    let mut values = flatten_output(&fixture.run_json(&format!("{line} in.json")));
                    let prefixes = as_list(&run["keys"]).iter().filter_map(Value::as_str);
                    values.retain(|key, _| prefixes.clone().any(|prefix| key.starts_with(prefix)));
                    values
                }
                None => run["expect"].as_object().unwrap().clone().into_iter().collect(),
            };
            assert!(!expected_values.is_empty(), "{name}, {line}: it expects nothing");
            for (key, expected) in &expected_values {
                let matches_expected = match (actual.get(key), expected.as_f64()) {
                    (Some(actual), Some(expected)) => {
                        (as_float(actual) - expected).abs() <= absolute + relative * expected.abs()
                    }
                    (actual, _) => actual == Some(expected),
                };
                if !matches_expected {
                    mismatches.push(format!(
                        "{name}, {line}: {key} is {:?}, not {expected}",
                        actual.get(key)
                    ));
                }
            }
            runs += 1;
        }
    }
    assert!(runs > 0 && mismatches.is_empty(), "in {runs} runs:\n{}", mismatches.join("\n"));
}

macro_rules! topics {
    ($($topic:ident: $test:ident),* $(,)?) => {$(
        #[test]
        fn $test() {
            run_cases(stringify!($topic));
        }
    )*};
}

#[test]
fn commands_on_delta_v_cases_print_expected_values() {
    run_cases("delta-v");
}

#[test]
fn commands_on_pipe_faults_cases_print_expected_values() {
    run_cases("pipe-faults");
}

topics!(
    flow: commands_on_flow_cases_print_expected_values,
    pipes: commands_on_pipes_cases_print_expected_values,
    segments: commands_on_segments_cases_print_expected_values,
    shapes: commands_on_shapes_cases_print_expected_values,
    staging: commands_on_staging_cases_print_expected_values,
    exposure: commands_on_exposure_cases_print_expected_values,
    long_warp: commands_on_long_warp_cases_print_expected_values,
    warp: commands_on_warp_cases_print_expected_values,
    loads: commands_on_loads_cases_print_expected_values,
);
