//! User-supplied names are escaped in every output format.

use crate::report::{render_in_chromium, render_in_graphviz};
use crate::{Fixture, as_list};
use serde_json::{Value, json};

const NAMES: [&str; 12] = [
    "</script><script>a()</script>",
    "</title></svg><marquee>",
    "\"quoted\" 'twice' onload=\"",
    "=1+1",
    " @SUM(A1);=2",
    "-2+3",
    "back\\slash\\N\\",
    "two\r\nlines",
    "\u{1b}[2J\u{1b}]0;title\u{7}\u{9b}",
    "&lt;&amp;",
    "\u{202e}txet",
    "Бак 水 🚀",
];

/// Each of the names is given to a vessel, and to a resource, a part and a request of the first.
fn build_fixture() -> Fixture {
    let each = |record: &dyn Fn(usize, &str) -> Value| {
        NAMES.iter().enumerate().map(|(index, name)| record(index, name)).collect::<Value>()
    };
    let mut vessels =
        each(&|index, name| json!({"name": name, "parts": [{"id": format!("root{index}")}]}));
    vessels[0] = json!({"name": NAMES[0], "directions": {NAMES[1]: [1, 0, 0]},
        "parts": each(&|index, name| json!({"id": name, "parent": (index > 0).then_some(NAMES[0]), "crossfeed": false, "position": [0, index, 0],
            "mass": 1, "colliders": [{"sphere": 0.5, "enabled": index != 8}], "containers": [{"resource": name, "capacity": 0.1}]})),
        "requests": each(&|index, name| json!({"id": name, "part": NAMES[index / 2 * 2], "isp": 100, "commands": [{"resource": name, "consume": 1}]})),
        "pipes": each(&|index, name| json!({"at": [index, 0, 0], "fluids": [{"resource": name, "amount": 5}]}))});
    Fixture::with_scenario(
        &json!({"resources": each(&|_, name| json!({"name": name, "density": 1})), "vessels": vessels}),
    )
}

fn is_control(character: char) -> bool {
    character != '\n' && character.is_control() || character == '\u{202e}'
}

#[test]
fn text_output_with_control_characters_escapes_them() {
    let fixture = build_fixture();
    for command in [
        "run --ticks 10 --all",
        "exposure --from 1,0,0",
        "exposure --table --directions 6",
        "check --all",
        "graph",
        "stages",
    ] {
        let text = fixture.run_expecting(0, &format!("{command} in.json")).concat();
        assert!(
            !text.contains(is_control) && !text.lines().any(|line| line.starts_with("lines")),
            "{command}: {text:?}"
        );
        assert!(text.contains("</script>"), "{command}");
    }
    let output =
        fixture.build_command("stages in.json --vessel").arg("\u{1b}[31m").output().unwrap();
    assert!(!output.status.success() && !output.stderr.contains(&0x1b));
}

#[test]
fn json_output_with_special_names_preserves_them() {
    let outcome = build_fixture().run_json("run in.json --ticks 1");
    assert!(as_list(&outcome["vessels"]).iter().map(|vessel| &vessel["name"]).eq(NAMES.iter()));
}

#[test]
fn csv_output_with_formula_names_escapes_them() {
    let fixture = build_fixture();
    fixture.run_text("run in.json --ticks 10 --csv run.csv");
    fixture.run_text("exposure in.json --from 1,0,0 --out areas.csv");
    for file in ["run.csv", "areas.csv"] {
        let (headings, _) = fixture.read_csv(file);
        assert!(headings.len() > NAMES.len() && !fixture.read_file(file).contains(is_control));
        assert!(
            !headings.iter().any(|heading| heading.trim_start().starts_with(['=', '+', '-', '@']))
        );
    }
    let (headings, _) = fixture.read_csv("areas.csv");
    assert_eq!(headings[6..8], [NAMES[2], "'=1+1"]);
}

#[test]
fn report_with_markup_names_escapes_them() {
    let fixture = build_fixture();
    fixture.run_text("run in.json --ticks 10 --report a.html");
    let page = fixture.read_file("a.html");
    assert!(
        !["<script", "<marquee", "onload=\"", "&lt;"].iter().any(|markup| page.contains(markup))
    );
    assert!(page.contains(NAMES[11]) && !page.contains(is_control));
}

#[test]
#[ignore = "needs chromium"]
fn report_in_chromium_renders_names_as_text() {
    let fixture = build_fixture();
    fixture.run_text("run in.json --ticks 10 --report a.html");
    let page = render_in_chromium(&fixture, "a.html");
    assert_eq!(page.matches("</section>").count(), 5);
    for name in [
        "&lt;/script&gt;&lt;script&gt;a()&lt;/script&gt;",
        "&amp;lt;&amp;amp;",
        NAMES[2],
        NAMES[11],
    ] {
        assert!(page.contains(&format!("<figcaption>{name} <small>")), "{name}");
    }
}

#[test]
#[ignore = "needs dot"]
fn graph_in_graphviz_renders_names_as_text() {
    let fixture = build_fixture();
    for nodes in ["parts", "components"] {
        let picture = render_in_graphviz(&fixture, &format!("graph in.json --nodes {nodes}"));
        assert_eq!(picture.matches("class=\"node\"").count(), NAMES.len());
        for name in [
            "&lt;/title&gt;&lt;/svg&gt;&lt;marquee&gt;",
            "&amp;lt;&amp;amp;",
            NAMES[6],
            r"two\r\nlines",
            NAMES[11],
        ] {
            assert!(picture.contains(&format!(">{name}</text>")), "{name} in {picture}");
        }
    }
}
