//! KSP2 frame exports.

use crate::support::*;
use serde_json::json;
use ullage_engine::PartId;
use ullage_formats::{Options, Scenario};

pub const EXPORT: &str = include_str!("fixtures/export.json");
pub const RESOURCES: &str = include_str!("fixtures/export-resources.json");

#[test]
fn load_export_builds_tree_links_and_fuel_lines() {
    let text = load_text(EXPORT).to_text().unwrap();
    for expected in [
        r#""tick": 0.04"#,
        r#"{"id": "g-pod", "label": "pod", "containers""#,
        r#"{"id": "g-tank", "label": "tank", "parent": "g-pod", "containers""#,
        r#"{"id": "g-radial", "label": "radial", "parent": "g-tank", "decoupler_stage": 2}"#,
        r#""parent": "g-radial", "parent_crossfeed": false"#,
        r#"{"id": "g-spent", "label": "radial", "parent": "g-pod"}"#,
        "\"links\": [\n        [\"g-tank\", \"g-hose-out\"]\n      ]",
        "\"fuel_lines\": [\n        {\"from\": \"g-hose-in\", \"to\": \"g-hose-out\"}\n      ]",
        r#""part": "g-tank", "priority": 2"#,
    ] {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
}

#[test]
fn tick_export_applies_overrides_and_totals() {
    let mut scenario = load_text(EXPORT);
    assert_eq!(scenario.world.time(), 0.0);
    assert_round_trip(&mut scenario, 25);
    assert_stored(&scenario, "g-tank", "Methane", 1.5);
    assert_stored(&scenario, "g-drop", "Oxidizer", 3.2);
    assert_stored(&scenario, "g-pod", "ElectricCharge", 13.0);
}

#[test]
fn load_export_with_lenient_syntax_gives_same_state() {
    let mut text = EXPORT.replace("ResourceID", "resourceId").replace("\"Vessel\"", "\"vessel\"");
    for (name, number) in
        [("FLOW_INBOUND", 0), ("FLOW_OUTBOUND", 1), ("NULL", 0), ("NO_FLOW", 1), ("ALL_VESSEL", 2)]
    {
        text = replace_first(&text, &format!("\"{name}\""), &number.to_string());
    }
    let text = text.replace('}', ",}");
    assert_same_state(&mut load_text(&text), &mut load_text(EXPORT));
}

#[test]
fn load_export_with_resource_list_replaces_stock_resources() {
    let directory = TestDirectory::new();
    let make_options =
        |list: &str| Options { resources: Some(directory.write("list.json", list)), folder: None };
    let mut scenario = Scenario::from_text(EXPORT, &make_options(RESOURCES)).unwrap();
    run_ticks(&mut scenario, 25);
    assert_stored(&scenario, "g-tank", "Peroxide", 6.0);
    assert_stored(&scenario, "g-pod", "Sparks", 13.0);
    let invalid = replace_first(RESOURCES, "\"ResourceId\": 8", "\"ResourceId\": 7");
    assert_rejected(
        Scenario::from_text(EXPORT, &make_options(&invalid)),
        &["list.json", "7 is repeated"],
    );
    assert_rejected(
        Scenario::from_text(ALL_KEYS, &make_options(RESOURCES)),
        &["only for a KSP2 export"],
    );
}

#[test]
fn load_invalid_export_is_rejected() {
    for (old, new, fragments) in [
        ("\"RootPart\": 1", "\"RootPart\": 7", ["RootPart is 7", "7 parts"]),
        ("\"From\": 3", "\"From\": 70", ["From is 70", "7 parts"]),
        ("\"OtherEndAnchor\": 5", "\"OtherEndAnchor\": 9", ["g-hose-in", "OtherEndAnchor is 9"]),
        ("\"From\": 1, \"To\": 6", "\"From\": 6, \"To\": 6", ["g-spent", "no attachments"]),
        ("\"ResourceID\": 12", "\"ResourceID\": 40", ["resource 40", "--resources"]),
        ("\"FlowUnits\"", "\"FlowUnit\"", ["line 35", "nearest is \"FlowUnits\""]),
        ("\"NO_FLOW\"", "6", ["line 36", "one of NULL"]),
        (
            "Guid\": \"g-tank\", \"Uni",
            "Guid\": \"g-tnak\", \"Uni",
            ["\"engine\"", "nearest is \"g-tank\""],
        ),
    ] {
        assert_text_rejected(&replace_first(EXPORT, old, new), &fragments);
    }
    assert_text_rejected(&EXPORT[..EXPORT.len() / 2], &["cut off"]);
}

#[test]
fn load_export_keeps_part_name_as_label() {
    let scenario = load_text(EXPORT);
    assert_eq!(
        scenario.names.label(scenario.names.find::<PartId>("g-drop").unwrap()),
        Some("tank")
    );
}

/// The export with another `FlowUnits`, `FlowModeOverride` and `IngredientOverrides` for its engine.
fn edit_engine(rate: f64, mode: &str, overrides: serde_json::Value) -> String {
    let mut export: serde_json::Value = serde_json::from_str(EXPORT).unwrap();
    let command = &mut export["Requests"][0]["Commands"][0];
    command["FlowUnits"] = rate.into();
    command["FlowModeOverride"] = mode.into();
    command["IngredientOverrides"] = overrides;
    export.to_string()
}

#[test]
fn tick_export_with_unusual_command_consumes_as_plugin_does() {
    let share = |name: &str, units: f64| json!({"name": name, "unitsPerRecipeUnit": units, "flowMode": "NULL"});
    let unnamed = json!({"name": null, "unitsPerRecipeUnit": 1, "flowMode": "NULL"});
    // The drop tank is drained first, from 1 unit of methane and 4 of oxidizer.
    for (rate, mode, overrides, methane, oxidizer) in [
        (1.0, "NULL", json!([]), 0.8, 3.2),
        (1.0, "NO_FLOW", json!([]), 0.8, 3.2),
        (-1.0, "NULL", json!([share("Methane", 0.5)]), 1.0, 4.0),
        (1.0, "NULL", json!([share("Methane", -0.5)]), 1.0, 3.2),
        (1.0, "NULL", json!([share("Methane", -0.5), share("Oxidizer", -1.0)]), 1.0, 4.0),
        (-1.0, "NULL", json!([share("Methane", -0.5)]), 0.5, 4.0),
        (1.0, "NULL", json!([share("Xenon", 3.0), share("Snacks", 3.0), unnamed]), 0.8, 3.2),
        (1.0, "NULL", json!([share("Methane", 0.9), share("Methane", 0.5)]), 0.5, 3.2),
    ] {
        let mut scenario = load_text(&edit_engine(rate, mode, overrides));
        assert_round_trip(&mut scenario, 25);
        assert_stored(&scenario, "g-drop", "Methane", methane);
        assert_stored(&scenario, "g-drop", "Oxidizer", oxidizer);
    }
}

#[test]
fn load_plain_resource_with_overrides_and_negative_target_ignores_them() {
    let overrides =
        r#""IngredientOverrides": [{"name": "ElectricCharge", "unitsPerRecipeUnit": 2}]"#;
    let text = replace_first(EXPORT, r#""IngredientOverrides": null"#, overrides);
    let mut scenario =
        load_text(&replace_first(&text, "\"TargetUnits\": 3.0", "\"TargetUnits\": -3.0"));
    run_ticks(&mut scenario, 25);
    assert_stored(&scenario, "g-pod", "ElectricCharge", 20.0);
}

#[test]
fn load_container_with_rounding_error_is_clamped() {
    let with_stored = |stored: &str| {
        replace_first(EXPORT, "\"StoredUnits\": 10.0", &format!("\"StoredUnits\": {stored}"))
    };
    for (stored, expected) in [("100.00000000000001", 100.0), ("100.00001", 100.0), ("-1e-15", 0.0)]
    {
        assert_stored(&load_text(&with_stored(stored)), "g-pod", "ElectricCharge", expected);
    }
    assert_text_rejected(&with_stored("101"), &["g-pod", "at most the capacity"]);
    assert_text_rejected(&with_stored("-1"), &["g-pod", "ElectricCharge"]);
}
