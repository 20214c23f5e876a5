//! `exposure`, and the files that it writes.

use crate::{Fixture, as_float, as_list, assert_line, assert_near};
use serde_json::json;
use std::collections::HashSet;

/// A 4 m² plate, with a 1 m² one in front of it along −x, and a part with no collider.
fn build_plates_fixture() -> Fixture {
    Fixture::with_scenario(&json!({"vessels": [{"name": "plates", "parts": [
        {"id": "back", "colliders": [{"box": [0.1, 2, 2]}]},
        {"id": "front", "parent": "back", "position": [-1, 0, 0], "colliders": [{"box": [0.1, 1, 1]}]},
        {"id": "ghost", "parent": "back"}]}]}))
}

#[test]
fn exposure_with_negative_components_parses_direction() {
    let fixture = build_plates_fixture();
    for (from, front) in
        [("--from -1,0,0", 1.0), ("--from=-.5,-0,0", 1.0), ("--from 1e-3,0,0", 0.0)]
    {
        let cast = fixture.run_json(&format!("exposure in.json {from}"));
        assert_near(as_float(&cast["total"]), 4.0, 0.04);
        assert_near(as_float(&cast["parts"][1]["area"]), front, 0.05);
    }
}

#[test]
fn exposure_with_missing_colliders_warns_on_stderr() {
    let fixture = build_plates_fixture();
    for options in ["--from 1,0,0", "--table --directions 6"] {
        let [results, messages] =
            fixture.run_expecting(0, &format!("exposure in.json {options} --json"));
        assert_line(&messages, &["warning", "ghost"]);
        assert!(!results.contains("warning") && !messages.contains("front"));
    }
    let ghost = &fixture.run_json("exposure in.json --from 1,0,0")["parts"][2];
    assert_eq!(*ghost, json!({"id": "ghost", "colliders": 0, "area": 0.0, "centre": null}));
    assert_eq!(fixture.run_expecting(0, "exposure satellite.json --from 1,0,0")[1], "");
}

#[test]
fn exposure_with_grid_uses_requested_ray_count() {
    let fixture = build_plates_fixture();
    let front = |options| {
        as_float(
            &fixture.run_json(&format!("exposure in.json --from -1,0,0 {options}"))["parts"][1]["area"],
        )
    };
    assert_near(front("--sampling GRID"), 1.0, 0.05);
    assert_near(front("--rays 1"), 4.0, 0.01);
    assert_near(front("--sampling grid --min-spacing 5"), 4.0, 0.01);
}

#[test]
fn exposure_table_with_csv_writes_row_per_direction() {
    let fixture = build_plates_fixture();
    let table =
        fixture.run_json("exposure in.json --table --directions 40 --out a.csv --threads 2");
    assert_eq!(table, fixture.run_json("exposure in.json --table --directions 40 --threads 1"));
    let (headings, rows) = fixture.read_csv("a.csv");
    assert_eq!(headings, ["x", "y", "z", "total", "back", "front", "ghost"]);
    assert_eq!((rows.len(), &table["directions"]), (40, &json!(40)));
    for (column, part) in (4..).zip(as_list(&table["parts"])) {
        let areas = || rows.iter().map(|row| row[column]);
        assert_near(areas().sum::<f64>() / 40.0, as_float(&part["mean"]), 1e-5);
        assert_near(areas().fold(0.0, f64::max), as_float(&part["greatest"]), 1e-5);
        assert_near(areas().fold(9.0, f64::min), as_float(&part["least"]), 1e-5);
    }
    let [x, y, z, total, ..] = rows[7][..] else { panic!() };
    fixture.run_text(&format!("exposure in.json --from {x},{y},{z} --out one.csv"));
    assert_near(fixture.read_csv("one.csv").1[0][3], total, 0.02 * total);
}

#[test]
fn exposure_with_image_colours_each_part() {
    let fixture = build_plates_fixture();
    let colours = |from: &str| {
        fixture.run_text(&format!("exposure in.json --from {from} --image a.png --image-size 100"));
        let file = std::io::Cursor::new(std::fs::read(fixture.get_path("a.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        let row = &bytes[frame.line_size * (frame.height as usize / 2)..][..frame.line_size];
        let pixels: Vec<_> = row.chunks(3).collect();
        [0, pixels.len() / 5, pixels.len() / 2]
            .map(|index| pixels[index].to_vec())
            .into_iter()
            .collect::<HashSet<_>>()
            .len()
    };
    assert_eq!([colours("-1,0,0"), colours("1,0,0")], [3, 2]);
}

/// A 2,000 × 3,000 plate in the plane z = 100, and a distant vertex that no face uses.
fn build_obj_fixture() -> Fixture {
    let fixture = Fixture::new();
    let obj = "v 0 0 100\nv 2000 0 100\nv 2000 3000 100\nv 0 3000 100\nv 9e5 0 0\nf 1 2 3 4\n";
    std::fs::write(fixture.get_path("plate.obj"), obj).unwrap();
    fixture
}

#[test]
fn exposure_with_scale_and_up_converts_mesh_and_prints_size() {
    let fixture = build_obj_fixture();
    for (options, expected_area, expected_size) in [
        ("--from 0,0,1", 6e6, "2,000 × 3,000 × 0 m"),
        ("--from 0,0,1 --scale 0.001", 6.0, "2 × 3 × 0 m"),
        ("--from 0,1,0 --scale 0.001 --up Z", 6.0, "2 × 0 × 3 m"),
    ] {
        let line = format!("exposure plate.obj {options}");
        assert_near(
            as_float(&fixture.run_json(&line)["total"]),
            expected_area,
            0.02 * expected_area,
        );
        assert_line(&fixture.run_text(&line), &[expected_size]);
    }
    assert_line(
        &fixture.run_text("exposure plate.obj --table --directions 6"),
        &["model is 2,000"],
    );
    assert!(!fixture.run_text("exposure satellite.json --from 1,0,0").contains("model is"));
}

#[test]
fn commands_with_invalid_mesh_options_fail_and_name_cause() {
    let fixture = build_obj_fixture();
    for command in ["run --ticks 1", "stages", "exposure --table", "check", "graph", "bench"] {
        for (arguments, expected_status, expected_cause) in [
            ("plate.obj --scale -1", 1, "scale must be"),
            ("plate.obj --scale nan", 1, "scale must be"),
            ("rocket.json --scale 2", 1, "only to a mesh"),
            ("plate.obj --up x", 2, "y, z"),
        ] {
            let message = fixture.run_failing(expected_status, &format!("{command} {arguments}"));
            assert_line(&message, &[expected_cause]);
        }
    }
    assert_line(&fixture.run_failing(2, "bench --scale 2"), &["<FILE>"]);
}

#[test]
fn exposure_table_with_loads_writes_force_and_torque_by_direction() {
    let fixture = build_plates_fixture();
    let output = fixture
        .run_json("exposure in.json --table --directions 6 --loads --about 0,1,0 --csv a.csv");
    let row = as_list(&output["loads"]).iter().find(|row| row["toward"] == json!([1.0, 0.0, 0.0]));
    assert_near(as_float(&row.unwrap()["force"][0]), -4.0, 0.04);
    assert_near(as_float(&row.unwrap()["torque"][2]), -4.0, 0.04);
    let csv = fixture.read_file("a.csv");
    assert!(
        csv.starts_with(r#""x","y","z","area","force_x""#) && csv.lines().count() == 7,
        "{csv}"
    );
}
