//! `run --report` and `graph`.

use crate::{Fixture, as_float, as_list, assert_line, scenarios};
use serde_json::json;
use std::process::Command;

const MAX_PAGE_BYTES: usize = 5_000_000;

pub fn extract_section<'a>(page: &'a str, id: &str) -> &'a str {
    page.split_once(&format!("<section id=\"{id}\">"))
        .unwrap()
        .1
        .split_once("</section>")
        .unwrap()
        .0
}

/// Ignores data URLs, because base64 can contain any letters.
fn contains_nan(page: &str) -> bool {
    page.split('"').any(|piece| !piece.starts_with("data:") && piece.contains("NaN"))
}

/// The page as Chromium has parsed it.
pub fn render_in_chromium(fixture: &Fixture, file: &str) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // Chromium's sandbox does not start as root. The fixture's owner is the current user.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fixture.0.path().metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", fixture.get_path("profile").display()));
    let output =
        chromium.arg(format!("file://{}", fixture.get_path(file).display())).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The graph as Graphviz draws it, in SVG.
pub fn render_in_graphviz(fixture: &Fixture, line: &str) -> String {
    std::fs::write(fixture.get_path("a.dot"), fixture.run_text(line)).unwrap();
    let output = Command::new("dot").arg("-Tsvg").arg(fixture.get_path("a.dot")).output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn report_on_samples_has_five_self_contained_views() {
    let fixture = Fixture::new();
    fixture.run_text("run rocket.json --seconds 400 --report rocket.html");
    let page = fixture.read_file("rocket.html");
    assert_eq!(extract_section(&page, "resources").matches("class=\"staging\"").count(), 3 * 3);
    assert_eq!(extract_section(&page, "resources").matches("class=\"starved\"").count(), 3);
    assert_line(extract_section(&page, "requests"), &["core-engine", "out of Methane"]);
    assert_eq!(extract_section(&page, "flow").matches("class=\"feed\"").count(), 2);
    assert_line(extract_section(&page, "flow"), &["west-booster", "drains 1st", "drains 3rd"]);
    assert_eq!(extract_section(&page, "exposure").matches("src=\"data:image/png").count(), 3);
    assert!(!page.contains("://") && !page.contains("<script") && !contains_nan(&page));

    fixture.run_text("run base.json --ticks 100 --report base.html");
    assert_line(
        extract_section(&fixture.read_file("base.html"), "pipes"),
        &["Pipes by pressure", "Pipes by fluid", "Water"],
    );
    fixture.run_text("run base.json --ticks 0 --report none.html --csv none.csv");
    assert!(
        !contains_nan(&fixture.read_file("none.html")) && fixture.read_csv("none.csv").1.len() == 1
    );
}

#[test]
fn report_on_large_inputs_has_bounded_size() {
    let fixture = Fixture::with_case("warp/duty-cycle");
    fixture.run_text("generate asparagus --parts 10000 --out rocket.json");
    fixture.run_text("generate lattice --pipes 20000 --fluids 8 --out lattice.json");
    for run in ["rocket.json --ticks 2000", "lattice.json --ticks 3", "in.json --seconds 10y"] {
        fixture.run_text(&format!("run {run} --report a.html"));
        let page = fixture.read_file("a.html");
        assert!(page.len() < MAX_PAGE_BYTES, "{run}: {}", page.len());
        assert!(page.matches("<text").count() < 600 && !page.contains("more request"), "{run}");
    }
}

#[test]
fn report_with_early_events_uses_logarithmic_axis() {
    let fixture = Fixture::new();
    let is_logarithmic = |length: &str| {
        fixture.run_text(&format!("run rocket.json --seconds {length} --report a.html"));
        fixture.read_file("a.html").contains("logarithmic")
    };
    assert_eq!(["10min", "10y"].map(is_logarithmic), [false, true]);
}

#[test]
#[ignore = "needs chromium"]
fn report_in_chromium_has_expected_elements() {
    let fixture = Fixture::new();
    fixture.run_text("run base.json --seconds 400 --report a.html");
    let page = render_in_chromium(&fixture, "a.html");
    for (id, element, count) in [
        ("resources", "<svg", 3),
        ("requests", "<svg", 1),
        ("flow", "<rect", 1),
        ("pipes", "<svg", 2),
        ("exposure", "<img", 3),
    ] {
        assert_eq!(extract_section(&page, id).matches(element).count(), count, "{id}");
    }
}

#[test]
fn graph_on_rocket_lists_components_fuel_lines_and_drain_order() {
    let fixture = Fixture::new();
    let graph = fixture.run_json("graph rocket.json");
    assert_eq!(graph["drain_order"], json!([10, 0, -10]));
    let first_part = |number: &serde_json::Value| {
        &graph["components"][number.as_u64().unwrap() as usize]["parts"][0]
    };
    let mut lines: Vec<_> = as_list(&graph["fuel_lines"])
        .iter()
        .map(|line| format!("{} {}", first_part(&line["from"]), first_part(&line["to"])))
        .collect();
    lines.sort();
    assert_eq!(lines, [r#""east-booster" "core""#, r#""west-booster" "core""#]);
    assert_eq!(fixture.run_text("graph rocket.json").matches("->").count(), 7 + 2);
    assert_eq!(fixture.run_text("graph rocket.json --nodes components").matches("->").count(), 2);
}

#[test]
#[ignore = "needs dot"]
fn graph_in_graphviz_renders_all_nodes() {
    let fixture = Fixture::new();
    assert_eq!(
        render_in_graphviz(&fixture, "graph rocket.json").matches("class=\"node\"").count(),
        8
    );
    fixture.run_text("generate asparagus --parts 500 --out big.json");
    assert_line(&render_in_graphviz(&fixture, "graph big.json"), &["drains 1st"]);
}

#[test]
fn report_after_recovery_shows_shortage_end_time() {
    let fixture = Fixture::with_scenario(&scenarios::build_farm_scenario());
    let events = fixture.run_json("run in.json --seconds 20 --report a.html")["events"].clone();
    let recovered = as_list(&events).iter().rfind(|event| event["request"] == "drink").unwrap();
    assert_eq!(recovered["kind"], "recovered");
    let until = (as_float(&recovered["time"]) * 100.0).round() / 100.0;
    assert_line(
        extract_section(&fixture.read_file("a.html"), "requests"),
        &[&format!(">out of Water until {until} s<")],
    );
    fixture.run_text("run rocket.json --seconds 400 --report a.html");
    assert_eq!(
        extract_section(&fixture.read_file("a.html"), "requests")
            .matches(">out of Methane<")
            .count(),
        3
    );
}

#[test]
fn report_with_several_series_sums_them_in_heading() {
    let vessel = |name: &str, stored: u32| json!({"name": name, "parts": [{"id": name, "containers": [{"resource": "Water", "capacity": 100, "stored": stored}]}]});
    let fixture = Fixture::with_scenario(
        &json!({"resources": [{"name": "Water"}], "vessels": [vessel("a", 0), vessel("b", 80)]}),
    );
    fixture.run_text("run in.json --ticks 5 --report a.html");
    assert_line(&fixture.read_file("a.html"), &["Water <small>80 → 80 in all<"]);
}

#[test]
fn report_with_wide_characters_truncates_label_earlier() {
    let shown = |letter: &str| {
        let mut farm = scenarios::build_farm_scenario();
        farm["vessels"][0]["requests"] =
            json!([{"id": letter.repeat(40), "part": "lake", "commands": []}]);
        let fixture = Fixture::with_scenario(&farm);
        fixture.run_text("run in.json --ticks 5 --report a.html");
        let page = fixture.read_file("a.html");
        let label =
            page.split_once("class=\"end name\">").unwrap().1.split_once("</text>").unwrap().0;
        label.rsplit('>').next().unwrap().chars().count()
    };
    // There are 282 pixels, and a letter may be as wide as the font's size of 12.
    assert_eq!(["i", "W", "水"].map(shown), [40, 23, 21]);
}
