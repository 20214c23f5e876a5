//! Errors, with their lines, and limits.

use super::*;
use ullage_formats::{ErrorKind, limits};

/// Replaces `old` with `new`, and expects an error on the line of `new`.
#[track_caller]
fn assert_rejected_at_change(valid: &str, old: &str, new: &str, fragment: &str) {
    let line = valid[..valid.find(old).unwrap()].matches('\n').count() + 1;
    let error = assert_rejected(read(replace_first(valid, old, new)), &[fragment]);
    assert_eq!(error.line(), Some(line), "{error}");
}

#[test]
fn load_truncated_file_is_rejected_with_line() {
    for valid in [SAMPLE, SAVE] {
        for length in 0..valid.trim_end().len() {
            let error = assert_rejected(read(&valid[..length]), &[]);
            assert!(error.line().is_some(), "{length} bytes: {error}");
        }
    }
    let error =
        assert_rejected(read("ship = a\r\nPART\r\n{\r\npos = 1\r\n"), &["truncated", "of line 2"]);
    assert_eq!(error.line(), Some(4));
}

#[test]
fn load_with_invalid_value_is_rejected_with_line() {
    for (old, new, fragment) in [
        ("link = fuelTank_2", "link = fuelTank_99", "does not have"),
        ("attN = bottom,fuelTank_2", "attN = bottom,fuelTank_99", "does not have"),
        ("srfN = srfAttach,fuelTank.long_7", "srfN = srfAttach,fuelTank_99", "does not have"),
        ("attN = top,fuelTank.long_7", "link = Decoupler.1_6", "cycle"),
        ("part = batteryPack_3", "part = fuelTank_2", "repeats that of line"),
        ("part = batteryPack_3", "part = batteryPack", "NAME_ID"),
        ("pos = 0,10,0", "pos = 0,10", "3 numbers"),
        ("pos = 0,10,0", "pos = 0,NaN,0", "3 numbers"),
        ("rot = 0,0,0,1", "rot = 0,0,0,0", "quaternion"),
        ("istg = 0", "istg = 0.5", "whole number"),
        ("istg = 0", "istg = 256", "the limit is 256"),
        ("amount = 180", "amount = 180,5", "a number such as 1.5, not \"180,5\""),
        ("amount = 180", "amount = -1", "0 or more"),
        ("name = Oxidizer", "name = LiquidFuel", "repeated"),
    ] {
        assert_rejected_at_change(SAMPLE, old, new, fragment);
    }
    for (old, new, fragment) in [
        ("parent = 1", "parent = 3", "does not have"),
        ("parent = 1", "parent = 2", "cycle"),
        ("root = 0", "root = -1", "does not have"),
        ("attN = top, 1", "attN = top, 9", "does not have"),
        ("EngineIgnited = True", "EngineIgnited = 1", "True or False"),
    ] {
        assert_rejected_at_change(SAVE, old, new, fragment);
    }
}

#[test]
fn load_without_single_root_is_rejected_with_line() {
    let cycle = build_craft(&["rtg_1;link = rtg_2", "rtg_2;link = rtg_1"]);
    assert_eq!(assert_rejected(read(cycle), &["rtg_1", "cycle"]).line(), Some(10));
    let forest = build_craft(&["rtg_1", "rtg_2"]);
    assert_eq!(assert_rejected(read(forest), &["rtg_2", "one root"]).line(), Some(6));
}

#[test]
fn load_past_limit_is_rejected() {
    let nest = |depth| format!("{SAMPLE}{}{}", "A {".repeat(depth), "}".repeat(depth));
    assert!(read(nest(limits::MAX_KSP1_DEPTH)).is_ok());
    for (text, fragment) in [
        (nest(limits::MAX_KSP1_DEPTH + 1), "nested nodes"),
        ("PART {}".repeat(ullage_engine::MAX_ROWS + 1), "parts in one vessel"),
        (
            format!(
                "GAME {{ FLIGHTSTATE {{ VESSEL {{ {} }} }} }}",
                "PART {}".repeat(limits::MAX_KSP1_PARTS + 1)
            ),
            "parts in one KSP1 file",
        ),
    ] {
        assert_eq!(assert_rejected(read(text), &[fragment]).kind(), ErrorKind::Limit);
    }
}

#[test]
fn save_over_ksp1_file_is_rejected() {
    let directory = TestDirectory::new();
    let path = directory.write("persistent.sfs", SAVE);
    let error = LoadOptions::default().load(&path).unwrap().save(&path).unwrap_err();
    assert!(error.to_string().contains("end the name in .json"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), SAVE);
}
