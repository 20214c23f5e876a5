//! Generates all that follows from the source of `ullage-c`.
//!
//! With no argument it rewrites the generated files in the repository. With `bad-arguments` it prints
//! the cases that `bindings/c/tests/bad_arguments.c` includes.

mod api;
mod bad_arguments;
mod csharp;
mod header;

use api::Api;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// A path under `bindings/`.
fn resolve_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

/// A file's text, with the line ends that it was committed with.
fn read_text(path: &Path) -> String {
    let text = std::fs::read_to_string(path);
    text.unwrap_or_else(|error| panic!("{}: {error}", path.display())).replace("\r\n", "\n")
}

const NOTICE: &str =
    "Generated from bindings/c/src by `cargo run -p ullage-generator`. Do not edit.";

/// Each generated file with the text that it should have.
fn generate_files(api: &Api) -> [(PathBuf, String); 5] {
    let abi = header::hash_abi(api);
    let [high, upper, lower, low] = [48, 32, 16, 0].map(|shift| (abi >> shift) as u16);
    let constant = format!(
        "// {NOTICE}\npub(crate) const ABI: u64 = 0x{high:04x}_{upper:04x}_{lower:04x}_{low:04x};\n"
    );
    [
        ("c/src/abi.rs", constant),
        ("c/include/ullage.h", header::generate_header(api, abi)),
        ("csharp/Ullage/Generated/Types.cs", csharp::generate_types(api)),
        ("csharp/Ullage/Generated/Native.cs", csharp::generate_declarations(api, abi)),
        ("csharp/Ullage/Generated/World.cs", csharp::generate_methods(api)),
    ]
    .map(|(file, text)| (resolve_path(file), text))
}

fn main() -> std::io::Result<ExitCode> {
    let api = Api::read();
    match std::env::args().nth(1).as_deref() {
        None => generate_files(&api)
            .into_iter()
            .try_for_each(|(path, text)| std::fs::write(path, text))?,
        Some("bad-arguments") => print!("{}", bad_arguments::generate_cases(&api)),
        Some(_) => {
            eprintln!("usage: ullage-generator [bad-arguments]");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generate_files_from_current_source_matches_committed_files() {
        for (path, text) in generate_files(&Api::read()) {
            assert!(read_text(&path) == text, "{} is stale. {NOTICE}", path.display());
        }
    }

    #[test]
    fn header_from_current_source_declares_exactly_the_api_functions() {
        let header = read_text(&resolve_path("c/include/ullage.h"));
        let code = header.lines().filter(|line| !line.starts_with(['/', ' ', '#']));
        let mut declared: Vec<_> = code
            .filter_map(|line| Some(line.split_once('(')?.0.split_once("ullage_")?.1))
            .collect();
        let api = Api::read();
        let mut known: Vec<_> = api.functions.iter().map(|function| &function.name).collect();
        declared.sort();
        known.sort();
        assert_eq!(declared, known);
    }

    /// The text of every `.rs` file under `directory`, at any depth.
    fn read_sources(directory: &Path) -> Vec<String> {
        let mut sources = Vec::new();
        for path in std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                sources.extend(read_sources(&path));
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                sources.push(read_text(&path));
            }
        }
        sources
    }

    fn is_world(ty: &syn::Type) -> bool {
        matches!(ty, syn::Type::Path(ty) if ty.path.segments.last().unwrap().ident == "World")
    }

    /// The names of the `pub fn`s in the `impl World` blocks of `items` and their inline modules.
    fn list_world_methods(items: &[syn::Item]) -> Vec<String> {
        let mut methods = Vec::new();
        for item in items {
            match item {
                syn::Item::Mod(module) if let Some((_, items)) = &module.content => {
                    methods.extend(list_world_methods(items));
                }
                syn::Item::Impl(block) if is_world(&block.self_ty) => {
                    for member in &block.items {
                        if let syn::ImplItem::Fn(method) = member
                            && matches!(method.vis, syn::Visibility::Public(_))
                        {
                            methods.push(method.sig.ident.to_string());
                        }
                    }
                }
                _ => {}
            }
        }
        methods
    }

    #[test]
    fn list_world_methods_with_other_types_returns_only_public_world_methods() {
        let source = "
            impl World { pub fn tick() {} pub(crate) fn compile() {} fn validate() {} }
            impl WorldView<'_> { pub fn get_mass() {} }
            mod nested { impl super::World { pub fn warp() {} } }";
        assert_eq!(list_world_methods(&syn::parse_file(source).unwrap().items), ["tick", "warp"]);
    }

    #[test]
    fn bindings_for_public_world_methods_are_complete() {
        let sources = read_sources(&resolve_path("../engine/src"));
        let files = sources.iter().map(|source| syn::parse_file(source).unwrap());
        let mut unbound: Vec<_> = files.flat_map(|file| list_world_methods(&file.items)).collect();
        let calls = read_sources(&resolve_path("c/src")).concat();
        // A `WorldView` borrows the world, which C cannot express.
        unbound.retain(|method| method != "get_view" && !calls.contains(&format!(".{method}(")));
        unbound.sort();
        // C has these as `World::default` and `snapshot_into`.
        assert_eq!(unbound, ["new", "snapshot"]);
    }
}
