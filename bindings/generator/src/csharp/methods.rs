//! The methods of C#'s `World`: one for each function that takes a world, with overloads for lists.

use super::*;
use crate::api::{Argument, Function, Role};

const HANDWRITTEN_FUNCTIONS: [&str; 4] =
    ["world_destroy", "tick_observed", "set_executor", "run_job"];

pub fn generate_methods(api: &Api) -> String {
    let mut members = Vec::new();
    for function in
        api.functions.iter().filter(|function| !HANDWRITTEN_FUNCTIONS.contains(&&*function.name))
    {
        let arguments = function.group_arguments();
        if let [world, arguments @ ..] = &arguments[..]
            && world.name == "world"
        {
            Method::new(api, function, arguments).write(&mut members);
        }
    }
    format_file(&[format_block("public sealed unsafe partial class World", &members)])
}

/// How an overload takes lists.
#[derive(Clone, Copy, PartialEq)]
enum ListStyle {
    Pointers,
    Arrays,
    /// The first so many of an array are read.
    ArrayAndCount,
    /// The list that is written is returned in a new array.
    Returned,
}

struct Method<'a> {
    api: &'a Api,
    function: &'a Function,
    /// All but the world and the single result that is returned.
    arguments: &'a [Argument<'a>],
    returned: Option<&'a Argument<'a>>,
    written: Option<&'a Argument<'a>>,
}

impl<'a> Method<'a> {
    fn new(api: &'a Api, function: &'a Function, all: &'a [Argument<'a>]) -> Self {
        let returned = all.last().filter(|last| last.role == Role::Out);
        let written = all.last().filter(|last| last.role == Role::OutList);
        let arguments = &all[..all.len() - usize::from(returned.is_some())];
        Self { api, function, arguments, returned, written }
    }

    fn write(&self, members: &mut Vec<String>) {
        let read = self.arguments.iter().filter(|argument| argument.role == Role::InList).count();
        members.push(format_block(
            &self.format_signature(ListStyle::Pointers),
            &self.format_native_call(),
        ));
        if read > 0 || self.written.is_some() {
            members.push(self.format_array_overload(ListStyle::Arrays));
        }
        match self.written {
            Some(list) => members.push(self.format_returning_overload(list)),
            None if read == 1 => members.push(self.format_array_overload(ListStyle::ArrayAndCount)),
            None => {}
        }
    }

    fn returns_text(&self) -> bool {
        self.written.is_some_and(|list| list.ty == "c_char")
    }

    /// The type of a list's items. A C# `bool` in an array is one byte too.
    fn get_item_type(list: &Argument<'a>) -> &'a str {
        if list.ty == "bool" { "bool" } else { get_native_type(list.ty) }
    }

    fn format_signature(&self, lists: ListStyle) -> String {
        let parameters = self.arguments.iter().enumerate().filter_map(|(index, argument)| {
            let (name, ty, item) = (
                to_camel_case(argument.name),
                get_public_type(self.api, argument.ty),
                Self::get_item_type(argument),
            );
            Some(match (argument.role, lists) {
                (Role::Text, _) => format!("string {name}"),
                (Role::Out, _) => format!("out {ty} {name}"),
                (Role::OutList, ListStyle::Returned) => return None,
                (Role::InList | Role::OutList, ListStyle::Pointers) => {
                    format!("{item}* {name}, int {}", Self::get_length_name(argument))
                }
                (Role::InList, ListStyle::ArrayAndCount) => {
                    format!("{item}[] {name}, int {}", Self::get_length_name(argument))
                }
                // `params` makes garbage, so it is only for calls that add something.
                (Role::InList, _)
                    if self.function.name.starts_with("add_")
                        && index + 1 == self.arguments.len() =>
                {
                    format!("params {item}[] {name}")
                }
                (Role::InList | Role::OutList, _) => format!("{item}[] {name}"),
                _ => format!("{ty} {name}"),
            })
        });
        let (result, remark) = match (self.returned, self.written, lists) {
            (Some(value), ..) => (get_public_type(self.api, value.ty), ""),
            (_, Some(_), ListStyle::Returned) if self.returns_text() => ("string".into(), ""),
            (_, Some(list), ListStyle::Returned) => {
                (format!("{}[]", Self::get_item_type(list)), "\nReturns a new array.")
            }
            (_, Some(_), _) => ("int".into(), "\nFills the buffer and returns the count."),
            _ => ("void".into(), ""),
        };
        let signature = format!(
            "{result} {}({})",
            to_pascal_case(&self.function.name),
            join_with_commas(parameters)
        );
        if self.returns_text() && lists != ListStyle::Returned {
            return format!("private {signature}");
        }
        format!(
            "{}public {signature}",
            format_summary(&format!("{}{remark}", self.function.doc), to_camel_case)
        )
    }

    fn get_length_name(list: &Argument) -> String {
        to_camel_case(&list.parameters[1].name)
    }

    /// The body of the overload that calls the library.
    fn format_native_call(&self) -> Vec<String> {
        let (mut before, mut pins, mut after) = (Vec::new(), String::new(), Vec::new());
        let mut values = vec!["Pointer".to_owned()];
        for argument in self.arguments.iter().chain(self.returned) {
            let (name, ty) = (to_camel_case(argument.name), argument.ty);
            values.push(match argument.role {
                Role::Value | Role::Context => to_native(self.api, ty, &name),
                Role::In => format!("&{name}"),
                Role::Object => {
                    after.push(format!("GC.KeepAlive({name});"));
                    format!("Interop.NotNull({name}, nameof({name})).Pointer")
                }
                Role::Text => {
                    let text = if argument.may_be_null() {
                        name.clone()
                    } else {
                        format!("Interop.NotNull({name}, nameof({name}))")
                    };
                    pins += &format!("fixed (byte* {name}Bytes = Interop.Utf8({text}))\n");
                    format!("{name}Bytes")
                }
                Role::Out => {
                    before.push(format!("{} {name}Value;", get_native_type(ty)));
                    let value = to_public(self.api, ty, &format!("{name}Value"));
                    let returned =
                        self.returned.is_some_and(|returned| returned.name == argument.name);
                    after.push(if returned {
                        format!("return {value};")
                    } else {
                        format!("{name} = {value};")
                    });
                    format!("&{name}Value")
                }
                Role::InList => {
                    format!("{name}, Interop.Size({})", Self::get_length_name(argument))
                }
                Role::OutList => {
                    before.push("UIntPtr count;".into());
                    after.push("return Interop.Count(count);".into());
                    format!(
                        "{}{name}, Interop.Size(capacity), &count",
                        if ty == "bool" { "(byte*)" } else { "" }
                    )
                }
            });
        }
        before.push(format!(
            "{pins}Check(Native.ullage_{}({}));",
            self.function.name,
            join_with_commas(values)
        ));
        [before, after].concat()
    }

    /// A call of another overload, with `list` giving the arguments for each list.
    fn format_forwarding_call(&self, list: impl Fn(&Argument, &str) -> String) -> String {
        let values = self.arguments.iter().map(|argument| match argument.role {
            Role::InList | Role::OutList => list(argument, &to_camel_case(argument.name)),
            Role::Out => format!("out {}", to_camel_case(argument.name)),
            _ => to_camel_case(argument.name),
        });
        format!("{}({})", to_pascal_case(&self.function.name), join_with_commas(values))
    }

    fn format_array_overload(&self, lists: ListStyle) -> String {
        let arrays = self
            .arguments
            .iter()
            .filter(|argument| matches!(argument.role, Role::InList | Role::OutList));
        let mut body: Vec<_> = arrays
            .map(|list| {
                format!(
                    "fixed ({}* {1}Pinned = Interop.NotNull({1}, nameof({1})))",
                    Self::get_item_type(list),
                    to_camel_case(list.name)
                )
            })
            .collect();
        let call = self.format_forwarding_call(|list, name| match lists {
            ListStyle::ArrayAndCount => {
                format!(
                    "{name}Pinned, Interop.Within({}, {name}.Length)",
                    Self::get_length_name(list)
                )
            }
            _ => format!("{name}Pinned, {name}.Length"),
        });
        body.push(match (self.written, self.returned) {
            (Some(list), _) => {
                format!("    return Interop.Filled({call}, {}.Length);", to_camel_case(list.name))
            }
            (_, Some(_)) => format!("    return {call};"),
            _ => format!("    {call};"),
        });
        format_block(&self.format_signature(lists), &body)
    }

    fn format_returning_overload(&self, list: &Argument<'a>) -> String {
        let (name, item) = (to_camel_case(list.name), Self::get_item_type(list));
        let mut body = Vec::new();
        for read in self.arguments.iter().filter(|argument| argument.role == Role::InList) {
            body.push(format!(
                "fixed ({}* {1}Pinned = Interop.NotNull({1}, nameof({1})))",
                Self::get_item_type(read),
                to_camel_case(read.name)
            ));
        }
        let count = self.format_forwarding_call(|list, name| match list.role {
            Role::InList => format!("{name}Pinned, {name}.Length"),
            _ => "null, 0".into(),
        });
        body.insert(0, format!("{item}[] {name};"));
        body.push(format!("{name} = new {item}[{count}];"));
        body.push(format!("{};", self.format_forwarding_call(|_, name| name.into())));
        body.push(if self.returns_text() {
            format!("return Interop.Text({name});")
        } else {
            format!("return {name};")
        });
        format_block(&self.format_signature(ListStyle::Returned), &body)
    }
}
