//! Scenarios as people type and save them read the same as clean ones.

use crate::support::*;
use ullage_formats::{Options, Scenario};

#[track_caller]
fn assert_same_scenario(bytes: impl AsRef<[u8]>) {
    let read = Scenario::from_bytes(bytes.as_ref(), None, &Options::default());
    assert_same_state(
        &mut read.unwrap_or_else(|error| panic!("{error}")),
        &mut load_text(ALL_KEYS),
    );
}

#[test]
fn load_with_trailing_nul_or_ctrl_z_gives_same_state() {
    for terminator in ["\0", "\x1A", "\r\n\x1A\r\n", "\0\0\0"] {
        let text = format!("{ALL_KEYS}{terminator}");
        assert_same_scenario(&text);
        assert_same_scenario(encode_utf16(&text, u16::to_le_bytes));
    }
    assert_same_scenario([encode_utf16(ALL_KEYS, u16::to_be_bytes), vec![0x1A]].concat());
}

#[test]
fn load_with_byte_order_mark_gives_same_state() {
    assert_same_scenario(format!("\u{FEFF}{ALL_KEYS}"));
    assert_same_scenario(encode_utf16(ALL_KEYS, u16::to_le_bytes));
    assert_same_scenario(encode_utf16(ALL_KEYS, u16::to_be_bytes));
}

#[test]
fn load_with_crlf_comments_and_trailing_commas_gives_same_state() {
    let commented =
        ALL_KEYS.replace(",\n", ", // a note, with \"quotes\"\n").replace(": [", ": /* ** */ [");
    assert_same_scenario(format!("// first\n{commented}// last").replace('\n', "\r\n"));
    assert_same_scenario(ALL_KEYS.replace(']', ",]").replace('}', ",}"));
}

#[test]
fn load_with_any_letter_case_gives_same_state() {
    let mut text = ALL_KEYS.to_owned();
    for fragment in ["crossfeed", "vessel-even", "east", "up", "solid", "grid", "parts", "vertices"]
    {
        text =
            text.replace(&format!("\"{fragment}\""), &format!("\"{}\"", fragment.to_uppercase()));
    }
    assert_same_scenario(replace_first(&text, "\"hollow\"", "\"Hollow\""));
}

#[test]
fn load_with_integers_as_decimals_gives_same_state() {
    let mut text = ALL_KEYS.to_owned();
    for (whole, decimal) in [
        ("\"format\": 1", "\"format\": 1.0"),
        ("\"capacity\": 300", "\"capacity\": 300.0"),
        ("\"capacity\": 4000", "\"capacity\": 4e3"),
        ("\"at\": [1, 0, 0]", "\"at\": [1.0, -0.0, 0.00]"),
        ("\"decoupler_stage\": 2", "\"decoupler_stage\": 2.0"),
        ("[[0, 1, 2]]", "[[0.0, 1.0, 2.0]]"),
    ] {
        text = replace_first(&text, whole, decimal);
    }
    assert_same_scenario(text);
}

#[test]
fn save_with_unicode_names_round_trips() {
    for name in ["топливо", "燃料🚀", "وقود", "ईंधन", "a \\\"b\\\" // c", "</script>=1+1"]
    {
        let text = ALL_KEYS
            .replace("\"Fuel\"", &format!("\"{name}\""))
            .replace("\"hull\"", &format!("\"{name}\""));
        let bytes = encode_utf16(&text, u16::to_le_bytes);
        let mut scenario = Scenario::from_bytes(&bytes, None, &Options::default()).unwrap();
        let reloaded = load_text(&scenario.to_text().unwrap());
        let part = reloaded.names.find(&name.replace('\\', "")).unwrap();
        assert_eq!(reloaded.world.part(part).unwrap().mass, 900.0);
        assert_eq!(reloaded.names.label(part), Some("Main hull"));
    }
}

#[test]
fn load_with_windows_path_finds_mesh() {
    let directory = TestDirectory::new();
    directory.write("my models/FIN.OBJ", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n");
    let text = r#"{"vessels": [{"name": "v", "parts": [{"id": "p", "colliders": [{"mesh": "my models\\FIN.OBJ"}]}]}]}"#;
    let mut scenario = directory.load("SHIP.JSON", text).unwrap();
    assert_eq!(sum_areas(&collect_triangles(&mut scenario)[0].1), 1.0);
}

#[test]
fn load_with_child_before_parent_keeps_file_order() {
    let mut scenario = load_text(ALL_KEYS);
    let parts = scenario.world.parts(scenario.names.find("tug").unwrap()).unwrap();
    let ids: Vec<_> = parts.iter().map(|&part| scenario.names.of(part)).collect();
    assert_eq!(ids, ["pod", "hull", "clamp", "latch", "vat"]);
}

#[test]
fn load_with_equal_order_keeps_file_order() {
    let mut scenario =
        load_text(&replace_first(ALL_KEYS, "\"id\": \"hull\",", "\"id\": \"hull\", \"order\": 0,"));
    assert_same_state(&mut scenario, &mut load_text(ALL_KEYS));
}

#[test]
fn load_event_for_future_vessel_stages_it() {
    let mut scenario = load_text(ALL_KEYS);
    let kicker = scenario.names.find("kicker").unwrap();
    run_ticks(&mut scenario, 80);
    assert_eq!(scenario.world.status(kicker).unwrap().fraction, 0.0);
    run_ticks(&mut scenario, 1);
    assert_eq!(scenario.world.status(kicker).unwrap().fraction, 1.0);
}
