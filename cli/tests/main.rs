//! Runs the built `ullage` as a user would. The tests that need Chromium or Graphviz are ignored
//! unless asked for, with `--include-ignored`.

mod cases;
mod check;
mod check_lines;
mod check_stages;
mod exposure;
mod generated;
mod ksp1;
mod names;
mod pipe_map;
mod report;
mod run;
mod scenarios;
mod segments;
#[cfg(target_os = "linux")]
mod terminal;
mod usage;
mod wording;

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A temporary working directory with copies of the samples.
struct Fixture(tempfile::TempDir);

impl Fixture {
    fn new() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        for sample in ["rocket.json", "base.json", "satellite.json"] {
            fs::copy(Path::new(ROOT).join("samples").join(sample), fixture.get_path(sample))
                .unwrap();
        }
        fixture
    }

    /// A fixture that also has `scenario` as `in.json`.
    fn with_scenario(scenario: &Value) -> Self {
        let fixture = Self::new();
        fs::write(fixture.get_path("in.json"), scenario.to_string()).unwrap();
        fixture
    }

    /// A fixture that has the case `name` as `in.json`.
    fn with_case(name: &str) -> Self {
        let fixture = Self::new();
        fs::copy(format!("{ROOT}/cli/tests/cases/{name}.json"), fixture.get_path("in.json"))
            .unwrap();
        fixture
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    fn count_files(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// `line` is the arguments, with spaces between.
    fn build_command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ullage"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Standard output and standard error, of a command that must end with `status`.
    #[track_caller]
    fn run_expecting(&self, status: i32, line: &str) -> [String; 2] {
        let Output { status: exit_status, stdout, stderr } =
            self.build_command(line).output().unwrap();
        let streams = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(exit_status.code(), Some(status), "ullage {line}: {}", streams[1]);
        streams
    }

    #[track_caller]
    fn run_text(&self, line: &str) -> String {
        let [stdout, _] = self.run_expecting(0, line);
        stdout
    }

    #[track_caller]
    fn run_json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run_text(&format!("{line} --json"))).unwrap()
    }

    /// The message of a command that must fail, and print no result.
    #[track_caller]
    fn run_failing(&self, status: i32, line: &str) -> String {
        let [stdout, stderr] = self.run_expecting(status, line);
        assert_eq!(stdout, "", "ullage {line}");
        stderr
    }

    /// A spreadsheet's headings and its rows.
    fn read_csv(&self, name: &str) -> (Vec<String>, Vec<Vec<f64>>) {
        let mut reader = csv::Reader::from_path(self.get_path(name)).unwrap();
        let headings = reader.headers().unwrap().iter().map(str::to_owned).collect();
        (headings, reader.deserialize().map(Result::unwrap).collect())
    }
}

fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[track_caller]
fn as_float(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

/// Asserts that some line has all of `words`.
#[track_caller]
fn assert_line(text: &str, words: &[&str]) {
    let has_match = text.lines().any(|line| words.iter().all(|word| line.contains(word)));
    assert!(has_match, "no line has {words:?} in:\n{text}");
}
