//! The engine's import rule: a module names only modules of a lower layer, and only `world` names
//! `World`. Comments and unit tests are exempt.

use std::path::{Path, PathBuf};

/// From the lowest. Modules of one layer are peers, which do not name each other.
const LAYERS: &[&[&str]] = &[
    &["ids"],
    &["error"],
    &["storage"],
    &["jobs", "model"],
    &["raycast"],
    &["flow", "pipes", "exposure", "propulsion"],
    &["vessel"],
    &["extrapolation", "cast_scheduler"],
    &["simulation"],
    &["warp"],
    &["forecast"],
    &["world"],
];

fn find_layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The lines that break the rule in a file, given its path within `engine/src`.
fn find_violations<'a>(path: &Path, source: &'a str) -> Vec<&'a str> {
    let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
    let layer = find_layer(module).unwrap_or_else(|| panic!("{module} is in no layer"));
    let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
    let is_allowed = |rest: &str| {
        let target = rest.split(|character| !is_identifier_character(character)).next().unwrap();
        target == module || find_layer(target).is_some_and(|other| other < layer)
    };
    let breaks_rule = |line: &&str| {
        let code = line.split("//").next().unwrap();
        let mut words = code.split(|character| !is_identifier_character(character));
        // An indented `super` may be in an inline module, where it goes one level less far.
        let to_root = "super::".repeat(depth + usize::from(code.starts_with(' ')));
        let mut root_paths = code.split("crate::").skip(1).chain(code.split(&to_root).skip(1));
        !root_paths.all(is_allowed) || (module != "world" && words.any(|word| word == "World"))
    };
    let production_code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    production_code.lines().filter(breaks_rule).collect()
}

#[test]
fn engine_modules_import_only_lower_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../engine/src");
    let mut violations = Vec::new();
    for file in list_files(&root) {
        let path = file.strip_prefix(&root).unwrap();
        if path != Path::new("lib.rs") && !path.ends_with("tests.rs") {
            let source = std::fs::read_to_string(&file).unwrap();
            let lines = find_violations(path, &source).into_iter();
            violations.extend(lines.map(|line| format!("{}: {line}", path.display())));
        }
    }
    assert!(violations.is_empty(), "{}", violations.join("\n"));
}

#[test]
fn find_violations_reports_upward_peer_and_root_imports() {
    let path = Path::new("flow/mod.rs");
    let forbidden = [
        "use crate::vessel::Vessel;",
        "let pipes = crate::pipes::Pipes::default();",
        "use crate::{model, vessel};",
        "use crate::*;",
        "use super::simulation::Simulation;",
        "impl World {",
    ];
    assert_eq!(find_violations(path, &forbidden.join("\n")), forbidden);
    let allowed =
        "use crate::model::Parts; // for crate::World\n    pub use super::links::LinkDef;";
    assert!(find_violations(path, allowed).is_empty());
}
