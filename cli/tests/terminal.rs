//! Output on a pseudo-terminal, which `script` from util-linux provides.

use crate::{Fixture, scenarios};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use unicode_width::UnicodeWidthStr;

/// Starts `ullage` on a terminal of that width. `line` may redirect, as in a shell. The process's
/// id goes to the file `pid`.
fn spawn_on_terminal(fixture: &Fixture, columns: usize, line: &str) -> Child {
    let shell = format!("stty cols {columns} rows 24; echo $$ > pid; exec \"$ULLAGE\" {line}");
    let mut script = Command::new("script");
    script.args(["-qec", &shell, "/dev/null"]).current_dir(fixture.get_path(""));
    script.envs([
        ("TERM", "xterm"),
        ("SHELL", "/bin/sh"),
        ("ULLAGE", env!("CARGO_BIN_EXE_ullage")),
    ]);
    script.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap()
}

fn run_on_terminal(fixture: &Fixture, columns: usize, line: &str) -> String {
    let output = spawn_on_terminal(fixture, columns, &format!("{line} 2> messages"))
        .wait_with_output()
        .unwrap();
    assert!(output.status.success(), "{line}");
    String::from_utf8(output.stdout).unwrap().replace('\r', "")
}

/// Ends the command that [`spawn_on_terminal`] started, and returns what else it showed.
fn kill_command(fixture: &Fixture, script: Child) -> Vec<u8> {
    let killed = Command::new("sh")
        .args(["-c", "kill $(cat pid)"])
        .current_dir(fixture.get_path(""))
        .status();
    assert!(killed.unwrap().success());
    script.wait_with_output().unwrap().stdout
}

#[test]
fn tables_on_narrow_terminal_fit_and_keep_all_numbers() {
    let mut probe = scenarios::build_probe_scenario();
    probe["vessels"][0]["parts"][0]["label"] =
        "fueltank_2v_inline_methalox_水水水水水水_1x4".into();
    probe["vessels"][0]["requests"][0]["id"] = "reactionwheel_of_pod_2v_conical_crew".into();
    let fixture = Fixture::with_scenario(&probe);
    let numbers = |text: &str| {
        let words = text.split([' ', '\n', ';']).filter(|word| word.parse::<f64>().is_ok());
        let mut words: Vec<_> = words.map(str::to_owned).collect();
        words.sort();
        words
    };
    for line in [
        "run in.json --seconds 1.5",
        "run base.json --ticks 100",
        "check in.json",
        "stages rocket.json",
        "exposure rocket.json --from 1,0,0",
    ] {
        let piped = fixture.run_text(line);
        assert_eq!(run_on_terminal(&fixture, 200, line), piped);
        for columns in [30, 60, 80] {
            let text = run_on_terminal(&fixture, columns, line);
            assert!(text.lines().all(|line| line.width() <= columns), "{columns}:\n{text}");
            assert_eq!(numbers(&text), numbers(&piped), "{text}");
        }
    }
    assert!(fixture.run_text("run in.json --seconds 1.5").lines().any(|line| line.width() > 80));
    assert_eq!(
        run_on_terminal(&fixture, 30, "check in.json --json"),
        fixture.run_text("check in.json --json")
    );
}

#[test]
fn progress_bar_without_terminal_is_hidden() {
    /// Draws to wait for. The run with no bar starts first, so by then it is well past its own first.
    const DRAWS: usize = 20;
    // Minutes of work, so that both are stopped long before they end.
    let line = "run base.json --ticks 2000000000 --threads 1";
    let (quiet_fixture, fixture) = (Fixture::new(), Fixture::new());
    let quiet = spawn_on_terminal(&quiet_fixture, 60, &format!("{line} 2> messages"));
    let mut terminal_process = spawn_on_terminal(&fixture, 60, &format!("{line} > results"));
    let draws = BufReader::new(terminal_process.stdout.as_mut().unwrap()).split(b'\r');
    let draws = draws.map(|draw| String::from_utf8_lossy(&draw.unwrap()).into_owned());
    let draws: Vec<_> = draws.filter(|draw| draw.contains("Running")).take(DRAWS).collect();
    kill_command(&fixture, terminal_process);
    let on_quiet_terminal = String::from_utf8(kill_command(&quiet_fixture, quiet)).unwrap();

    assert_eq!(draws.len(), DRAWS);
    assert!(draws.iter().all(|draw| draw.contains("%, ") && draw.contains(" left")), "{draws:?}");
    assert!(!on_quiet_terminal.contains("Running"), "{on_quiet_terminal}");
    assert_eq!([quiet_fixture.read_file("messages"), fixture.read_file("results")], ["", ""]);
}
