//! C#'s constants, enums and structs.

use super::*;
use crate::api::{Enum, Function, Member, Struct};
use heck::ToSnakeCase;

pub fn generate_types(api: &Api) -> String {
    let constants = api.constants.iter().map(|constant| {
        let (doc, ty) =
            (format_summary(&constant.doc, to_pascal_case), get_public_type(api, &constant.ty));
        format!("{doc}public const {ty} {} = {};", to_pascal_case(&constant.name), constant.value)
    });
    let head = "/// <summary>The engine's limits.</summary>\npublic static class Limits";
    let mut items = vec![format_block(head, &constants.collect::<Vec<_>>())];
    items.extend(api.enums.iter().map(format_enum));
    items.extend(api.structs.iter().map(|item| format_struct(api, item)));
    format_file(&items)
}

fn format_enum(item: &Enum) -> String {
    let flags = if item.name == "EventKind" { "[Flags]\n" } else { "" };
    let head = format!(
        "{}{flags}public enum {} : {}",
        format_summary(&item.doc, to_pascal_case),
        item.name,
        get_native_type(&item.repr)
    );
    let variants = item.variants.iter().map(|variant| {
        format!(
            "{}{} = {},",
            format_summary(&variant.doc, to_pascal_case),
            variant.name,
            variant.value
        )
    });
    format_block(&head, &variants.collect::<Vec<_>>())
}

fn format_struct(api: &Api, item: &Struct) -> String {
    let name = &item.name;
    let mut head = format!(
        "{}[StructLayout(LayoutKind.Sequential)]\npublic partial struct {name}",
        format_summary(&item.doc, to_pascal_case)
    );
    let mut members: Vec<_> = item.fields.iter().map(|member| format_field(api, member)).collect();
    let factories: Vec<_> =
        api.functions.iter().filter(|function| function.result.get_name() == name).collect();
    let settable: Vec<_> = item.fields.iter().filter(|field| field.name != "seal").collect();
    if let Some(inner) = api.get_optional_type(name) {
        let inner = get_public_type(api, inner);
        members.push(format!(
            "\ninternal {name}({inner}? from) : this() {{ IsSet = from.HasValue; Value = from.GetValueOrDefault(); }}\n\n\
             /// <summary>The value, or null.</summary>\n\
             public {inner}? ToNullable() => IsSet ? Value : default({inner}?);"
        ));
    } else if item
        .fields
        .iter()
        .all(|field| field.name != "seal" && matches!(field.ty, Type::Named(_)))
    {
        members.push(format_constructor(api, item));
    }
    members.extend(factories.iter().map(|function| format_factory(api, function)));
    if !factories.is_empty() {
        members.push(format_with_method(api, name, &settable));
    }
    if let [only] = &item.fields[..] {
        head += &format!(" : IEquatable<{name}>");
        members.push(format_equality(name, &to_pascal_case(&only.name), api.is_handle(name)));
    }
    format_block(&head, &members)
}

/// A public field, or where memory and users need different types, a private one and a property.
fn format_field(api: &Api, field: &Member) -> String {
    let (ty, doc) = (field.ty.get_name(), format_summary(&field.doc, to_pascal_case));
    let (native_type, public_type) = (get_native_type(ty), get_public_type(api, ty));
    let (private, name) = (format!("_{}", to_camel_case(&field.name)), to_pascal_case(&field.name));
    if let Type::Array(_, len) = &field.ty {
        let len = api.constants.iter().find(|constant| constant.name == *len).expect("a constant");
        let items = (0..len.value.parse().unwrap()).map(|index: u32| format!("{private}{index}"));
        format!("internal {native_type} {};", join_with_commas(items))
    } else if field.name == "seal" {
        format!("internal {native_type} {private};")
    } else if native_type == public_type {
        format!("{doc}public {public_type} {name};")
    } else {
        let (get, set) = (to_public(api, ty, &private), to_native(api, ty, "value"));
        format!(
            "private {native_type} {private};\n{doc}public {public_type} {name} {{ get => {get}; set => {private} = {set}; }}"
        )
    }
}

fn format_parameter(api: &Api, member: &Member) -> String {
    format!("{} {}", get_public_type(api, member.ty.get_name()), to_camel_case(&member.name))
}

/// A flag at the end may be left out, so that adding one to a struct breaks no caller.
fn format_constructor(api: &Api, item: &Struct) -> String {
    let mut parameters =
        join_with_commas(item.fields.iter().map(|field| format_parameter(api, field)));
    if item.fields.last().is_some_and(|last| get_public_type(api, last.ty.get_name()) == "bool") {
        parameters += " = false";
    }
    let sets = item
        .fields
        .iter()
        .map(|field| format!("{} = {}; ", to_pascal_case(&field.name), to_camel_case(&field.name)));
    format!(
        "\n/// <summary>Sets every field.</summary>\npublic {}({parameters}) : this() {{ {}}}",
        item.name,
        sets.collect::<String>()
    )
}

/// A static member for one of C's constructors: `ullage_shape_box` is `Shape.Box`.
fn format_factory(api: &Api, function: &Function) -> String {
    let ty = function.result.get_name();
    let name = function
        .name
        .strip_prefix(&ty.to_snake_case())
        .expect("a constructor is named after its type");
    let parameters = match &function.parameters[..] {
        [] => String::new(),
        all => format!(
            "({})",
            join_with_commas(all.iter().map(|member| format_parameter(api, member)))
        ),
    };
    let values = join_with_commas(
        function
            .parameters
            .iter()
            .map(|member| to_native(api, member.ty.get_name(), &to_camel_case(&member.name))),
    );
    let (doc, name, call) =
        (format_summary(&function.doc, to_camel_case), to_pascal_case(name), &function.name);
    format!("\n{doc}public static {ty} {name}{parameters} => Native.ullage_{call}({values});")
}

fn format_with_method(api: &Api, name: &str, fields: &[&Member]) -> String {
    let parameters = fields.iter().map(|field| {
        format!(
            "{}? {} = null",
            get_public_type(api, field.ty.get_name()).trim_end_matches('?'),
            to_camel_case(&field.name)
        )
    });
    let mut body = vec!["var copy = this;".to_owned()];
    body.extend(fields.iter().map(|field| {
        format!("copy.{0} = {1} ?? {0};", to_pascal_case(&field.name), to_camel_case(&field.name))
    }));
    body.push("return copy;".into());
    let doc = "/// <summary>A copy with the fields that are given replaced.</summary>";
    format_block(&format!("\n{doc}\npublic {name} With({})", join_with_commas(parameters)), &body)
}

/// Equality members that do not allocate, so that a handle can be a dictionary key.
fn format_equality(name: &str, field: &str, nullable: bool) -> String {
    let is_null = "\n/// <summary>Whether it is the null handle.</summary>\npublic bool IsNull => Bits == 0;\n";
    let members = [
        format!("bool Equals({name} other) => {field} == other.{field}"),
        format!("override bool Equals(object other) => other is {name} && Equals(({name})other)"),
        format!("override int GetHashCode() => {field}.GetHashCode()"),
        format!("override string ToString() => \"{name}(\" + {field} + \")\""),
        format!("static bool operator ==({name} left, {name} right) => left.Equals(right)"),
        format!("static bool operator !=({name} left, {name} right) => !left.Equals(right)"),
    ];
    let members = members.map(|member| format!("\npublic {member};")).concat();
    format!("{}{members}", if nullable { is_null } else { "" })
}
