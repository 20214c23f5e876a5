//! The report's maps of pipes.

use crate::report::extract_section;
use crate::{Fixture, assert_line, scenarios};
use serde_json::{Value, json};

/// The caption and the map by pressure.
fn render_pressure_map(scenario: &Value, ticks: u32) -> String {
    let fixture = Fixture::with_scenario(scenario);
    fixture.run_text(&format!("run in.json --ticks {ticks} --report a.html"));
    extract_section(&fixture.read_file("a.html"), "pipes").split_once("</svg>").unwrap().0.into()
}

fn extract_titles(map: &str) -> Vec<&str> {
    map.split("</text>")
        .filter_map(|text| Some(text.rsplit_once("<text")?.1.split_once('>')?.1))
        .collect()
}

/// The one path of a class, from its attributes to its end.
fn extract_path<'a>(map: &'a str, class: &str) -> &'a str {
    let after = map.split_once(&format!("<path class=\"{class}\"")).unwrap().1;
    after.split_once("/>").unwrap().0
}

#[test]
fn pipe_map_with_layers_draws_frames_titles_and_links() {
    let map = render_pressure_map(&scenarios::build_farm_scenario(), 100);
    assert_eq!(extract_titles(&map), ["y = 0", "y = 1", "y = 2"]);
    let pieces = |class| extract_path(&map, class).matches('M').count();
    assert_eq!(["frame", "crossing", "rise"].map(pieces), [3, 2, 4]);
    assert_line(&map, &["Squares are tanks", "Dashed lines"]);
    assert!(!map.contains("pipe ends"));
}

#[test]
fn pipe_map_with_pump_shows_outlet_colour_and_direction() {
    let tip_and_tail = |facing: &str| {
        let vessel = json!({"name": "v", "parts": [{"id": "a"}], "pumps": [{"at": [0, 0, 0], "facing": facing}]});
        let map = render_pressure_map(&json!({"vessels": [vessel]}), 1);
        let (attributes, outline) = extract_path(&map, "fitting pump").split_once("d=\"M").unwrap();
        assert_line(attributes, &["#be2323"]);
        let numbers: Vec<f64> =
            outline.split(['L', ' ', 'z']).map_while(|text| text.parse().ok()).collect();
        [0, 1].map(|axis| (numbers[axis] - (numbers[2 + axis] + numbers[4 + axis]) / 2.0).round())
    };
    assert_eq!(["east", "west", "south"].map(tip_and_tail), [[4.0, 0.0], [-4.0, 0.0], [0.0, 4.0]]);
}

#[test]
fn pipe_map_after_docking_titles_layers_by_vessel() {
    let vessel = |name: &str| json!({"name": name, "parts": [{"id": name}], "pipe_ends": [{"at": [0, 0, 0], "side": "up"}]});
    let fleet = json!({"vessels": [vessel("station"), vessel("<tug>")],
        "events": [{"at": 1, "dock": {"host": "station", "guest": "<tug>"}}]});
    for ticks in [1, 100] {
        let map = render_pressure_map(&fleet, ticks);
        assert_eq!(extract_titles(&map), ["station: [0, 0, 0]", "&#60;tug&#62;: [0, 0, 0]"]);
        assert!(map.contains("Circles are pipe ends") && !map.contains("pump"));
    }
}
