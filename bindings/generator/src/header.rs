//! `ullage.h`, by cbindgen.

use crate::api::Api;
use cbindgen::{Config, DocumentationStyle, Language, RenameRule, SortKey, Style};
use std::hash::{Hash, Hasher};

const CONVENTIONS: &str = "\
// Ullage: a vessel's fuel flow, pipes and exposure. docs/embedding.md is the guide.
//
// - A call that can fail returns an UllageStatus, and then changes nothing. ullage_last_error says why.
// - Handles go by value, and zero is the null handle. They hold through staging, docking and restoring.
// - Start a struct from its _default function or another of its constructors, then set fields.
// - A list is read into (items, capacity, count). *count gets its length, even if the buffer is too
//   short. Pass NULL and 0 to ask for the length alone. Text is a UTF-8 list whose length counts its NUL.
// - A parameter named optional_* may be null. So may an input list of length 0. No other pointer may.
// - A pointer must be to as many live values as the call is told, and a call's buffers must not
//   overlap. Nothing is kept after the call, but for an executor and its context.
// - A world may be used from any thread. Calls that take it as const may run together; one that
//   overlaps any other call on it returns ULLAGE_STATUS_BUSY.";

/// A hash of every declaration, without the comments.
pub fn hash_abi(api: &Api) -> u64 {
    let mut words: Vec<String> = Vec::new();
    let members = api.structs.iter().map(|item| (&item.name, &item.fields));
    for (name, members) in
        members.chain(api.functions.iter().map(|item| (&item.name, &item.parameters)))
    {
        words.push(name.clone());
        words.extend(members.iter().map(|member| format!("{} {:?}", member.name, member.ty)));
    }
    words.extend(api.functions.iter().map(|function| format!("{:?}", function.result)));
    for constant in api.enums.iter().flat_map(|item| &item.variants).chain(&api.constants) {
        words.push(format!("{} {} {}", constant.name, constant.ty, constant.value));
    }
    let mut hasher = fxhash::FxHasher64::default();
    words.join(",").bytes().for_each(|byte| byte.hash(&mut hasher));
    hasher.finish()
}

pub fn generate_header(api: &Api, abi: u64) -> String {
    let mut config = Config {
        language: Language::C,
        style: Style::Both,
        header: Some(format!("{CONVENTIONS}\n//\n// {}", crate::NOTICE)),
        include_guard: Some("ULLAGE_H".into()),
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(Into::into).into(),
        after_includes: Some(format!(
            "\n// Stands for these declarations. Pass it to `ullage_check_abi`.\n\
         #define ULLAGE_ABI UINT64_C({abi:#018x})"
        )),
        cpp_compat: true,
        usize_is_size_t: true,
        sort_by: SortKey::None,
        documentation_style: DocumentationStyle::C99,
        ..Config::default()
    };
    config.enumeration.rename_variants = RenameRule::QualifiedScreamingSnakeCase;
    config.export.prefix = Some("Ullage".into());
    config.export.renaming_overrides_prefixing = true;
    config.export.rename =
        api.constants.iter().map(|item| (item.name.clone(), item.name.clone())).collect();
    config.export.mangle.remove_underscores = true;
    config.export.mangle.rename_types = RenameRule::PascalCase;
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(crate::resolve_path("c/src/lib.rs"));
    let mut text = Vec::new();
    builder.generate().expect("cbindgen reads the crate").write(&mut text);
    String::from_utf8(text).expect("the source is UTF-8")
}
