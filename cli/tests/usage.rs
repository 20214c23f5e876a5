//! Exit statuses, streams, help and output path validation.

use crate::{Fixture, as_list, assert_line};
use serde_json::json;
use std::fs;
use std::io::Read;
use std::process::Stdio;

const COMMANDS: [&str; 9] =
    ["demo", "run", "stages", "exposure", "check", "graph", "generate", "bench", "schema"];

#[test]
fn command_with_invalid_usage_exits_with_status_2() {
    let fixture = Fixture::new();
    for (line, hint) in [
        ("", "Usage"),
        ("stage", "stages"),
        ("run rocket.json", "--ticks"),
        ("run rocket.json --ticks 1 --seconds 1", "cannot be used with"),
        ("run rocket.json --ticks -1", "--ticks"),
        ("run rocket.json --seconds 3fortnights", "90min"),
        ("run rocket.json --seconds -5min", "forward"),
        ("run rocket.json --ticks 1 --threads 0", "--threads"),
        ("exposure rocket.json", "--from"),
        ("exposure rocket.json --from 0,-0,0", "zero"),
        ("exposure rocket.json --from 1,nan,0", "three finite numbers"),
        ("exposure rocket.json --from 1,2", "three finite numbers"),
        ("exposure rocket.json --from 1,0,0 --rays 99999999", "8192"),
        ("exposure rocket.json --from 1,0,0 --sampling adaptive --rays 9", "grid"),
        ("exposure rocket.json --table --directions 4000000000", "65536"),
        ("exposure rocket.json --table --directions 7", "even"),
        ("exposure rocket.json --table --image a.png", "cannot be used with"),
        ("generate station --parts 70000", "60000"),
        ("generate station --staged", "rockets"),
    ] {
        assert_line(&fixture.run_failing(2, line), &[hint]);
    }
}

#[test]
fn command_with_invalid_input_exits_with_status_1_and_names_file() {
    let fixture = Fixture::with_scenario(
        &json!({"vessels": [{"name": "v", "parts": [{"id": "a", "mas": 1}]}]}),
    );
    for command in ["run --ticks 1", "stages", "exposure --table", "check", "graph", "bench"] {
        assert_line(&fixture.run_failing(1, &format!("{command} in.json")), &["in.json", "mass"]);
        assert_line(&fixture.run_failing(1, &format!("{command} absent.json")), &["absent.json"]);
    }
    assert_line(
        &fixture.run_failing(1, "stages rocket.json --vessel rockit"),
        &["rockit", "rocket\""],
    );
    assert_line(&fixture.run_failing(1, "stages base.json"), &["base.json", "engine"]);
    assert_line(&fixture.run_failing(1, "run base.json --seconds 1e30"), &["longest run"]);
}

#[test]
fn run_with_oversized_pipe_box_reports_limit() {
    let pipes = json!([{"at": [0, 0, 0], "to": [99_999, 99_999, 99_999]}]);
    let fixture = Fixture::with_scenario(
        &json!({"vessels": [{"name": "v", "parts": [{"id": "a"}], "pipes": pipes}]}),
    );
    assert_line(&fixture.run_failing(1, "run in.json --ticks 1"), &["in.json", "limit"]);
}

#[test]
fn commands_without_vessels_do_not_panic() {
    let fixture = Fixture::with_scenario(&json!({"vessels": []}));
    for command in [
        "run --ticks 2 --report a.html --csv a.csv",
        "stages",
        "exposure --table",
        "check",
        "graph",
        "bench",
    ] {
        let status = fixture.build_command(&format!("{command} in.json")).output().unwrap().status;
        assert!(matches!(status.code(), Some(0 | 1)), "{command}");
    }
}

#[test]
fn help_for_each_command_has_valid_examples() {
    let fixture = Fixture::new();
    for command in COMMANDS.into_iter().chain([""]) {
        let help = fixture.run_text(&format!("{command} --help"));
        let examples = help.split_once("Examples:").unwrap().1.lines();
        let examples: Vec<_> = examples.filter_map(|line| line.strip_prefix("  ullage ")).collect();
        assert!(!examples.is_empty(), "{command}");
        for example in examples {
            fixture.run_text(&format!("{} --help", example.split(['|', '>']).next().unwrap()));
        }
    }
}

#[test]
fn command_with_broken_pipe_succeeds_and_writes_files() {
    let fixture = Fixture::new();
    fixture.run_text("generate station --parts 3000 --out big.json");
    for line in [
        "generate station",
        "run big.json --ticks 1 --json --save saved.json",
        "run big.json --ticks 1 --all",
        "graph big.json --nodes parts",
    ] {
        let mut command = fixture.build_command(line);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]), "{line}");
    }
    assert!(fixture.get_path("saved.json").exists());
}

#[test]
fn output_to_input_path_is_rejected_except_for_save() {
    let mesh = json!([{"id": "a", "colliders": [{"mesh": "plate.obj"}]}]);
    let fixture = Fixture::with_scenario(&json!({"vessels": [{"name": "v", "parts": mesh}]}));
    fs::write(fixture.get_path("plate.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let inputs = || ["in.json", "plate.obj"].map(|name| fixture.read_file(name));
    let before = inputs();
    for command in [
        "run --ticks 1 --csv",
        "run --ticks 1 --report",
        "exposure --table --out",
        "exposure --from 0,0,1 --image",
    ] {
        for target in ["in.json", "./in.json", "plate.obj"] {
            assert_line(
                &fixture.run_failing(1, &format!("{command} {target} in.json")),
                &["overwrite"],
            );
        }
    }
    assert_eq!(inputs(), before);
    fixture.run_text("run in.json --ticks 50 --save in.json");
    assert_eq!(fixture.run_json("run in.json --ticks 50")["time"], 2.0);
}

#[test]
fn output_to_invalid_path_fails_before_writing() {
    let fixture = Fixture::new();
    let before = fixture.count_files();
    for (options, cause) in [
        ("--save a.json --report absent/a.html", "folder does not exist"),
        ("--save a.json --csv .", "is a folder"),
        ("--save a.json --csv ./a.json", "both --save and --csv"),
    ] {
        assert_line(
            &fixture.run_failing(1, &format!("run rocket.json --ticks 1 {options}")),
            &[cause],
        );
    }
    assert_eq!(fixture.count_files(), before);
}

#[test]
fn output_with_mismatched_extension_is_rejected() {
    let fixture = Fixture::new();
    let before = fixture.count_files();
    for (line, extension) in [
        ("exposure rocket.json --from 1,0,0 --image a.jpg", ".png"),
        ("exposure rocket.json --from 1,0,0 --image a.exr", ".png"),
        ("exposure rocket.json --from 1,0,0 --out a.json", ".csv"),
        ("run rocket.json --ticks 1 --report a.PDF", ".html"),
        ("run rocket.json --ticks 1 --csv a.xlsx", ".csv"),
        ("run rocket.json --ticks 1 --save a.glb", ".json"),
        ("generate star --out a.obj", ".json"),
    ] {
        assert_line(&fixture.run_failing(2, line), &["end the name in", extension]);
    }
    assert_eq!(fixture.count_files(), before);
    fixture.run_text("exposure rocket.json --from 1,0,0 --image a.PNG --image-size 16 --out a.txt");
    assert_eq!(fixture.count_files(), before + 2);
}

#[test]
fn schema_with_defaults_requires_vessels() {
    let schema = Fixture::new().run_json("schema");
    assert!(as_list(&schema["required"]).contains(&json!("vessels")));
}
