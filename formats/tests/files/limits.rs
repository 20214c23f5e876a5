//! Above a limit a file is rejected, and below the limits it loads.

use crate::support::*;
use crate::{gltf, meshes};
use std::fmt::Write;
use ullage_formats::limits::{
    MAX_CORNERS, MAX_FILE_BYTES, MAX_LINES, MAX_NAME_BYTES, MAX_TRIANGLES, MAX_VESSELS,
};
use ullage_formats::{ErrorKind, MeshFormat, Options, Result, Scenario};

#[track_caller]
fn assert_limit_exceeded(result: Result<Scenario>, fragments: &[&str]) {
    assert_eq!(assert_rejected(result, fragments).kind(), ErrorKind::Limit);
}

#[track_caller]
fn assert_edit_exceeds_limit(old: &str, new: &str, fragments: &[&str]) {
    assert_limit_exceeded(
        Scenario::from_text(&replace_first(ALL_KEYS, old, new), &Options::default()),
        fragments,
    );
}

fn join_entries(count: usize, entry: impl Fn(usize) -> String) -> String {
    (0..count).map(entry).collect::<Vec<_>>().join(",")
}

fn load_vessels(count: usize, keys: &str) -> Result<Scenario> {
    let vessel =
        |index| format!(r#"{{"name": "v{index}", "parts": [{{"id": "p{index}"}}]{keys}}}"#);
    Scenario::from_text(
        &format!("{{\"vessels\": [{}]}}", join_entries(count, vessel)),
        &Options::default(),
    )
}

#[test]
fn load_oversized_pipe_box_exceeds_limit() {
    for corner in ["[99999, 99999, 99999]", "[-2147483648, 2147483647, 2147483647]"] {
        assert_edit_exceeds_limit(
            "[3, 0, 0]",
            corner,
            &["pipe at [6, 0, 0]", "the limit is 65535"],
        );
    }
    assert_limit_exceeded(
        load_vessels(40, r#", "pipes": [{"at": [0, 0, 0], "to": [39, 39, 39]}]"#),
        &["in one file"],
    );
}

#[test]
fn load_header_with_four_billion_triangles_exceeds_limit() {
    let mut stl = meshes::build_binary_stl("solid");
    stl[80..84].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    assert_limit_exceeded(read_mesh(stl, MeshFormat::Stl), &["triangles (4000000000)"]);
    let (mut document, buffer) = gltf::build_full_document();
    document["accessors"][1]["count"] = 12_000_000_000_u64.into();
    assert_limit_exceeded(
        read_mesh(gltf::embed_data_uri(document, &buffer), MeshFormat::Gltf),
        &["triangles (4000000000)"],
    );
}

#[test]
fn load_oversized_triangle_list_stops_at_limit() {
    let triangles = "[0,0,0],".repeat(MAX_TRIANGLES + 1);
    assert_edit_exceeds_limit(
        "[[0, 1, 2]]",
        &format!("[{triangles} not read]"),
        &["too many triangles"],
    );
}

#[test]
fn load_oversized_file_exceeds_limit() {
    let directory = TestDirectory::new();
    let path = directory.path().join("huge.json");
    std::fs::File::create(&path).unwrap().set_len(MAX_FILE_BYTES as u64 + 1).unwrap();
    assert_limit_exceeded(
        Scenario::load(path, &Options::default()),
        &["huge.json", "bytes in one file"],
    );
}

#[test]
fn load_deeply_nested_json_exceeds_limit() {
    let nested = "[".repeat(1_000_000) + &"]".repeat(1_000_000);
    assert_edit_exceeds_limit(
        "\"vessels\": ",
        &format!("\"vessels\": {nested}"),
        &["line 13", "nested too deep"],
    );
    assert_text_rejected(&nested, &["line 1"]);
    let text = format!(
        r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"extensions": {{"X": {nested}}}}}]}}"#
    );
    assert_limit_exceeded(read_mesh(text, MeshFormat::Gltf), &["nested too deep"]);
}

#[test]
fn load_oversized_counts_and_names_exceeds_limit() {
    let parts = join_entries(65_536, |index| format!("{{\"id\": \"{index}\"}}"));
    assert_edit_exceeds_limit(
        "{\"id\": \"port\"",
        &format!("{parts}, {{\"id\": \"port\""),
        &["\"buoy\"", "parts"],
    );
    assert_limit_exceeded(load_vessels(MAX_VESSELS + 1, ""), &["vessels"]);
    assert_edit_exceeds_limit("\"rays\": 24", "\"rays\": 1000000", &["rays"]);
    assert_edit_exceeds_limit(
        "\"table_directions\": 12",
        "\"table_directions\": 1000000",
        &["directions"],
    );
    assert_edit_exceeds_limit(
        "\"wind\": [1, 0, 0]",
        &join_entries(100, |index| format!("\"{index}\": [1, 0, 0]")),
        &["directions"],
    );
    assert_edit_exceeds_limit("spare", &"x".repeat(MAX_NAME_BYTES + 1), &["bytes in a name"]);
    let face = format!("v 0 0 0\nf{}", " 1".repeat(MAX_CORNERS + 1));
    assert_limit_exceeded(read_mesh(face, MeshFormat::Obj), &["line 2", "corners"]);
}

#[test]
fn load_millions_of_empty_objects_exceeds_limit() {
    let colliders = "{},".repeat(3_000_000);
    assert_edit_exceeds_limit(
        "\"colliders\": [",
        &format!("\"colliders\": [{colliders}"),
        &["too many things"],
    );
}

#[test]
fn save_above_load_limits_keeps_old_file() {
    let (directory, mut scenario) = (TestDirectory::new(), load_text(SAMPLES[0]));
    let action = scenario.world.scheduled().next().unwrap().1;
    (0..65_535).for_each(|_| scenario.world.schedule(1.0, action).unwrap());
    let path = directory.write("save.json", "old");
    let error = scenario.save(&path).unwrap_err();
    assert!(error.to_string().contains("could not be loaded again: too many events"), "{error}");
    assert_eq!(std::fs::read(path).unwrap(), b"old");
}

#[test]
fn load_reversed_chain_of_60000_parts_round_trips() {
    let mut text =
        String::from(r#"{"resources": [{"name": "F"}], "vessels": [{"name": "v", "parts": ["#);
    for index in (0..60_000).rev() {
        let parent =
            if index > 0 { format!("\"parent\": \"p{}\",", index - 1) } else { String::new() };
        let rest = r#""crossfeed": false, "containers": [{"resource": "F", "capacity": 1}]"#;
        write!(text, r#"{{"id": "p{index}", {parent} "priority": {}, {rest}}},"#, index % 20_000)
            .unwrap();
    }
    let lines =
        join_entries(59_999, |index| format!(r#"{{"from": "p{}", "to": "p{index}"}}"#, index + 1));
    let commands = r#""commands": [{"resource": "F", "consume": 1}]"#;
    let engines = join_entries(1000, |index| {
        format!(r#"{{"id": "e{index}", "part": "p{}", {commands}}}"#, index * 60)
    });
    write!(text, r#"], "fuel_lines": [{lines}], "requests": [{engines}]}}]}}"#).unwrap();
    let mut scenario = load_text(&text);
    run_ticks(&mut scenario, 5);
    let mut scenario = load_text(&scenario.to_text().unwrap());
    let served: f64 =
        scenario.world.served(scenario.names.find("v").unwrap()).unwrap().iter().sum();
    assert!((served - 100.0).abs() < 1e-6, "{served}");
}

#[test]
fn load_oversized_model_fails_before_reading_buffers() {
    let (mut document, buffer) = gltf::build_full_document();
    // Reading the first mesh would fail on this.
    document["bufferViews"][0]["byteLength"] = 1.into();
    document["meshes"][2]["primitives"][0]["mode"] = 4.into();
    for (accessor, fragments) in [(0, "too many vertices"), (2, "too many triangles")] {
        document["accessors"][accessor]["count"] = 7_500_000.into();
        let text = gltf::embed_data_uri(document.clone(), &buffer);
        assert_limit_exceeded(read_mesh(text, MeshFormat::Gltf), &[fragments]);
    }
}

#[test]
fn load_millions_of_empty_lines_exceeds_limit() {
    assert_limit_exceeded(
        read_mesh("\n".repeat(MAX_LINES + 1), MeshFormat::Obj),
        &["too many lines"],
    );
}

#[test]
fn load_costly_schedule_exceeds_limit() {
    let vessels = join_entries(9000, |index| {
        format!(r#"{{"name": "v{index}", "parts": [{{"id": "p{index}"}}]}}"#)
    });
    let docking = |guest: fn(usize) -> usize| {
        let event = |index| {
            format!(r#"{{"at": 1, "dock": {{"host": "p{index}", "guest": "p{}"}}}}"#, guest(index))
        };
        let text =
            format!(r#"{{"vessels": [{vessels}], "events": [{}]}}"#, join_entries(9000, event));
        Scenario::from_text(&text, &Options::default())
    };
    assert_limit_exceeded(docking(|index| (index + 1) % 9000), &["too many events", "(81000000)"]);
    assert_eq!(docking(|index| index ^ 1).unwrap().world.scheduled().count(), 9000);
}

#[test]
fn load_oversized_settings_fails_before_building_vessels() {
    let directions = join_entries(65, |index| format!("\"{index}\": [1, 0, 0]"));
    for keys in [
        r#""exposure": {"sampling": "grid", "rays": 9000}"#,
        r#""exposure": {"table_directions": 70000}"#,
        &format!(r#""directions": {{{directions}}}"#),
    ] {
        // Building the first would fail for its lack of parts.
        let last = format!(r#"{{"name": "last", "parts": [{{"id": "p"}}], {keys}}}"#);
        let text = format!(r#"{{"vessels": [{{"name": "first", "parts": []}}, {last}]}}"#);
        assert_limit_exceeded(Scenario::from_text(&text, &Options::default()), &["\"last\""]);
    }
}
