//! An invalid scenario is rejected with the location and the cause.

use crate::support::*;
use ullage_formats::{ErrorKind, Options, Scenario};

#[track_caller]
fn assert_edit_rejected(old: &str, new: &str, fragments: &[&str]) {
    assert_eq!(
        assert_text_rejected(&replace_first(ALL_KEYS, old, new), fragments).kind(),
        ErrorKind::Invalid
    );
}

#[test]
fn load_with_wrong_type_reports_file_and_line() {
    let directory = TestDirectory::new();
    let text = replace_first(ALL_KEYS, "\"density\": 800", "\"density\": \"800\"");
    let fragments = ["ship.json: line 6, column", "\"density\"", "expected a number"];
    let error = assert_rejected(directory.load("ship.json", text), &fragments);
    assert_eq!((error.file(), error.line()), (Some(&*directory.path().join("ship.json")), Some(6)));
    let missing = Scenario::load(directory.path().join("absent.json"), &Options::default());
    assert_eq!(assert_rejected(missing, &["absent.json"]).kind(), ErrorKind::Io);
}

#[test]
fn load_with_invalid_mesh_reports_both_files() {
    let directory = TestDirectory::new();
    directory.write("fin.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3\n");
    let load_with_mesh =
        |mesh| directory.load("ship.json", replace_first(ALL_KEYS, "\"mesh\": \"wedge\"", mesh));
    assert_rejected(
        load_with_mesh("\"mesh\": \"fin.obj\""),
        &["ship.json", "part \"vat\"", "fin.obj: line 3", "index 3"],
    );
    assert_rejected(load_with_mesh("\"mesh\": \"fun.obj\""), &["part \"vat\"", "fun.obj"]);
    assert_rejected(load_with_mesh("\"mesh\": \"wedg\""), &["nearest is \"wedge\"", ".obj"]);
}

#[test]
fn load_with_unknown_key_or_keyword_suggests_nearest() {
    for (old, new) in [
        ("vessels", "vesels"),
        ("capacity", "capcity"),
        ("decoupler_stage", "decouplerStage"),
        ("per_area_toward", "per_area_towards"),
        ("triangles", "triangle"),
        ("up", "upp"),
        ("vessel-even", "vessel_even"),
        ("hollow", "holow"),
    ] {
        let [old, new] = [old, new].map(|key| format!("\"{key}\""));
        assert_edit_rejected(&old, &new, &["line ", &new, &format!("the nearest is {old}")]);
    }
    assert_edit_rejected(
        "\"flow\": \"part\"",
        "\"flow\": 0",
        &["line 9", "one of part, crossfeed"],
    );
}

#[test]
fn load_with_unknown_name_suggests_nearest() {
    for (key, old, new, context) in [
        ("parent", "clamp", "clmap", "part \"pod\""),
        ("resource", "Fuel", "fuel", "part \"pod\""),
        ("resource", "Blend", "Bland", "request \"burner\""),
        ("part", "vat", "vats", "request \"vane\""),
        ("from", "pod", "pods", "fuel line"),
        ("per_area_toward", "sun", "Sun", "request \"cells\""),
        ("powered_by", "motor", "moter", "pump \"feed\" at [2, 0, 0]"),
        ("containers_of", "vat", "va", "tank at [0, 0, 0]"),
        ("vessel", "tug", "tugs", "event 1"),
        ("undock", "port", "porte", "event 4"),
    ] {
        let fragments = [context, &format!("\"{new}\"; the nearest is \"{old}\"")];
        assert_edit_rejected(
            &format!("\"{key}\": \"{old}\""),
            &format!("\"{key}\": \"{new}\""),
            &fragments,
        );
    }
    assert_edit_rejected(
        "[\"tap\", \"drain\"]",
        "[\"tap\", \"drian\"]",
        &["pipe join", "nearest is \"drain\""],
    );
    assert_edit_rejected(
        "{\"Fuel\": 0.25",
        "{\"Fule\": 0.25",
        &["resource \"Blend\"", "nearest is \"Fuel\""],
    );
}

#[test]
fn load_with_duplicate_key_is_rejected() {
    for (old, key) in [
        ("\"tick\": 0.05", "\"tick\""),
        ("\"mass\": 900", "\"mass\""),
        ("\"Air\": 0.75", "\"Air\""),
        ("\"wind\": [1, 0, 0]", "\"wind\""),
        ("\"up\": \"solid\"", "\"up\""),
        ("\"Air\": {\"share\": 0.5, \"flow\": \"vessel\"}", "\"Air\""),
    ] {
        assert_edit_rejected(old, &format!("{old}, {old}"), &["line ", key, "repeated"]);
    }
    assert_edit_rejected("\"mass\": 900", "\"mass\": 900, \"MASS\": 1", &["\"mass\" is repeated"]);
}

#[test]
fn load_with_trailing_commas_reports_actual_error() {
    let text = replace_first(ALL_KEYS, "\"stage\": 5", "\"stgae\": 5")
        .replace(']', ",]")
        .replace('}', ",}");
    assert_text_rejected(&text, &["the nearest is \"stage\""]);
}

#[test]
fn load_with_duplicate_name_is_rejected() {
    assert_edit_rejected("\"id\": \"latch\"", "\"id\": \"vat\"", &["\"vat\" is repeated"]);
    assert_edit_rejected(
        "\"id\": \"port\"",
        "\"id\": \"vat\"",
        &["vessel \"buoy\"", "\"vat\" is repeated"],
    );
    assert_edit_rejected("\"id\": \"lamp\"", "\"id\": \"motor\"", &["\"motor\" is repeated"]);
    assert_edit_rejected("\"id\": \"drain\"", "\"id\": \"tap\"", &["\"tap\" is repeated"]);
    assert_edit_rejected("\"name\": \"buoy\"", "\"name\": \"tug\"", &["\"tug\" is repeated"]);
    assert_edit_rejected("\"name\": \"Brine\"", "\"name\": \"Air\"", &["\"Air\" is repeated"]);
}

#[test]
fn load_with_truncated_file_reports_truncation() {
    for end in 1..ALL_KEYS.trim_end().len() {
        assert_text_rejected(&ALL_KEYS[..end], &["line ", "cut off"]);
    }
    assert_text_rejected(" \n", &["empty"]);
    assert_text_rejected(&format!("{ALL_KEYS}{ALL_KEYS}"), &["line ", "trailing"]);
}

#[test]
fn load_with_legacy_encoding_is_rejected() {
    let read = |bytes: &[u8]| Scenario::from_bytes(bytes, None, &Options::default());
    assert_rejected(read(b"{\n\"vessels\": [{\"name\": \"F\xE4hre\"}]}"), &["line 2", "UTF-8"]);
    assert_rejected(read(&encode_utf16(ALL_KEYS, u16::to_le_bytes)[2..]), &["byte-order mark"]);
}

#[test]
fn load_with_invalid_part_tree_is_rejected() {
    assert_edit_rejected(
        "\"id\": \"hull\",",
        "\"id\": \"hull\", \"parent\": \"latch\",",
        &["\"tug\"", "cycle"],
    );
    assert_edit_rejected(
        "\"id\": \"clamp\", \"parent\": \"hull\"",
        "\"id\": \"clamp\", \"parent\": \"latch\"",
        &["\"pod\"", "cycle"],
    );
    assert_edit_rejected("\"parent\": \"ring\"", "\"parent\": \"port\"", &["\"port\"", "cycle"]);
    assert_edit_rejected("\"parent\": \"ring\", ", "", &["\"float\" and \"port\"", "no parent"]);
    assert_text_rejected(
        r#"{"vessels": [{"name": "v", "parts": []}]}"#,
        &["\"v\"", "at least one part"],
    );
    assert_edit_rejected(
        "\"part\": \"float\"",
        "\"part\": \"hull\"",
        &["\"lamp\"", "another vessel, \"tug\""],
    );
}

#[test]
fn load_with_invalid_number_reports_item() {
    assert_edit_rejected(
        "\"stored\": 7.5",
        "\"stored\": 11",
        &["\"hull\"", "\"Fuel\"", "at most the capacity"],
    );
    assert_edit_rejected("\"mass\": 900", "\"mass\": -1", &["\"hull\"", "mass", "-1"]);
    assert_edit_rejected("\"mass\": 900", "\"mass\": 1e999", &["line 21", "out of range"]);
    assert_edit_rejected("\"mass\": 900", "\"mass\": NaN", &["line 21", "NaN"]);
    assert_edit_rejected("\"stored\": 7.5", "\"stored\": null", &["\"stored\"", "null"]);
    assert_edit_rejected("\"tick\": 0.05", "\"tick\": 0", &["tick"]);
    assert_edit_rejected(
        "\"amount\": 40",
        "\"amount\": 40.5",
        &["pipe at [1, 0, 0]", "amount", "a whole number"],
    );
    assert_edit_rejected("\"stage\": 2", "\"stage\": 65536", &["\"stage\"", "0 to 65535"]);
    assert_edit_rejected("\"wind\": [1, 0, 0]", "\"wind\": [0, 0, 0]", &["\"wind\"", "zero"]);
    assert_edit_rejected("[4, 0, 0]", "[4, 0]", &["\"position\"", "length 3"]);
    assert_edit_rejected("[4, 0, 0]", "[4, 0, 0, 1]", &["\"position\"", "more than 3"]);
    assert_edit_rejected("[[0, 1, 2]]", "[[0, 1, 3]]", &["\"float\"", "triangle 0", "index 3"]);
    assert_edit_rejected(
        "[0, 0, 1]], \"tri",
        "[0, 0, 1e40]], \"tri",
        &["\"float\"", "vertex 2", "finite"],
    );
}

#[test]
fn load_with_conflicting_keys_is_rejected() {
    assert_edit_rejected(
        "\"consume\": 3",
        "\"consume\": 3, \"produce\": 1",
        &["\"motor\"", "not both"],
    );
    assert_edit_rejected(
        "\"consume\": 3",
        "\"consume\": 3, \"vent\": true",
        &["\"motor\"", "vent"],
    );
    assert_edit_rejected(
        "\"box\": [2, 1, 1]",
        "\"box\": [2, 1, 1], \"sphere\": 1",
        &["\"hull\"", "just one"],
    );
    assert_edit_rejected(
        "\"box\": [2, 1, 1]",
        "\"box\": [2, 1, 1], \"convex\": true",
        &["only a mesh"],
    );
    assert_edit_rejected(
        "\"capacity\": 4000",
        "\"capacity\": 4000, \"containers_of\": \"vat\"",
        &["\"tap\"", "only one"],
    );
    assert_edit_rejected("\"sampling\": \"grid\", ", "", &["\"rays\"", "\"grid\""]);
    assert_edit_rejected(
        "\"name\": \"Blend\"",
        "\"name\": \"Blend\", \"density\": 1",
        &["\"Blend\"", "density"],
    );
    assert_edit_rejected(
        "\"undock\": \"port\"",
        "\"undock\": \"port\", \"stage\": 1",
        &["event 4", "just one"],
    );
}

#[test]
fn load_with_rule_violation_is_rejected() {
    assert_edit_rejected("\"Air\": 0.75", "\"Blend\": 0.75", &["\"Blend\" is a recipe"]);
    assert_edit_rejected("\"to\": [3, 0, 0]", "\"to\": [2, 0, 0]", &["[2, 0, 0]", "one cell"]);
    assert_edit_rejected(
        "\"at\": 4, \"vessel\"",
        "\"at\": 0.5, \"vessel\"",
        &["no vessel \"clamp\" until stage 2"],
    );
    assert_edit_rejected(
        "{\"id\": \"spare\", \"part\": \"pod\", \"active\": false}",
        "[\"spare\", \"pod\"]",
        &["an object"],
    );
    assert_edit_rejected("{\"id\": \"spare\", ", "{", &["missing", "id"]);
}

#[test]
fn load_with_name_of_wrong_kind_explains_error() {
    assert_edit_rejected(
        "\"stored\": 7.5",
        "\"amount\": 7.5",
        &["(of resource, capacity, stored, locked"],
    );
    let fragments = ["unknown request \"hull\"", "\"hull\" is a part"];
    assert_edit_rejected("\"powered_by\": \"motor\"", "\"powered_by\": \"hull\"", &fragments);
    assert_edit_rejected("\"position\": [4, 0, 0]", "\"rotation\": [0, 90, 0]", &["quaternion"]);
    let vessel = |name: &str, joins: &str| {
        let end = format!(r#"{{"id": "{name}", "at": [0, 0, 0], "side": "up"}}"#);
        let parts = format!(r#""parts": [{{"id": "{name}"}}]"#);
        format!(r#"{{"name": "{name}", {parts}, "pipe_ends": [{end}], "pipe_joins": [{joins}]}}"#)
    };
    let vessels = [vessel("a", r#"["a", "b"]"#), vessel("b", "")].join(",");
    assert_text_rejected(&format!(r#"{{"vessels": [{vessels}]}}"#), &["pipe join", "two vessels"]);
}
