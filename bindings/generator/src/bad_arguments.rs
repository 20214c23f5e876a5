//! Generates C code that calls every function with valid arguments, and with each one invalid in
//! turn.

use crate::api::{Api, Argument, Function, Role, Type};

/// C statements that invalidate an argument, and the status that the call must then return.
struct Case {
    mutation: String,
    expected_status: &'static str,
}

fn get_c_type(name: &str) -> String {
    match name {
        "u8" | "u16" | "u32" | "u64" => format!("uint{}_t", &name[1..]),
        "i32" => "int32_t".into(),
        "f64" => "double".into(),
        "usize" => "size_t".into(),
        "c_char" => "char".into(),
        "c_void" => "void".into(),
        "bool" => "bool".into(),
        _ => format!("Ullage{name}"),
    }
}

fn is_callback(name: &str) -> bool {
    matches!(name, "Executor" | "Observer")
}

struct CaseWriter<'a> {
    api: &'a Api,
    /// The test's source, whose `GOOD_` macros are the good arguments.
    source: &'a str,
    function: &'a Function,
    declarations: Vec<String>,
    cases: Vec<Case>,
}

pub fn generate_cases(api: &Api) -> String {
    let source = &crate::read_text(&crate::resolve_path("c/tests/good_arguments.h"));
    let (mut code, mut calls) = (String::new(), String::new());
    for function in &api.functions {
        calls += &format!("    try_{}();\n", function.name);
        code += &CaseWriter { api, source, function, declarations: Vec::new(), cases: Vec::new() }
            .write();
    }
    format!("{code}static void try_every_function(void) {{\n{calls}}}\n")
}

impl CaseWriter<'_> {
    /// The macro for this function's parameter if there is one, or else `fallback`.
    fn get_valid_value(&self, parameter: &str, fallback: &str) -> String {
        let own = format!("GOOD_{}_{parameter}", self.function.name);
        if self.source.contains(&format!("#define {own} ")) { own } else { fallback.into() }
    }

    fn add_case(&mut self, mutation: String, expected_status: &'static str) {
        self.cases.push(Case { mutation, expected_status });
    }

    fn write(mut self) -> String {
        let name = &self.function.name;
        let values: Vec<_> =
            self.function.parameters.iter().map(|parameter| &*parameter.name).collect();
        let mut call = format!("ullage_{name}({})", values.join(", "));
        for argument in self.function.group_arguments() {
            self.add_argument_cases(&argument, &call);
        }
        let mut valid_value = self.get_valid_value("verdict", "ULLAGE_STATUS_OK");
        if self.function.result.get_name() != "Status" {
            // A constructor only has to return; its value is validated where it is used.
            self.cases.iter_mut().for_each(|case| case.expected_status = "SURVIVED");
            (call, valid_value) = (format!("((void){call}, ULLAGE_STATUS_OK)"), "SURVIVED".into());
        }
        // Calls that succeed come last, because the world is rebuilt after each.
        self.cases.sort_by_key(|case| case.expected_status == "SURVIVED");
        let mut code = format!(
            "static void try_{name}(void) {{\n  for (int turn = 0; turn <= {}; turn++) {{\n",
            self.cases.len()
        );
        code += &self.declarations.iter().map(|line| format!("    {line};\n")).collect::<String>();
        code += "    switch (turn) {\n";
        for (case_index, Case { mutation, expected_status }) in self.cases.iter().enumerate() {
            code += &format!(
                "    case {case_index}: {mutation}; plan(\"{name}\", {mutation:?}, {expected_status}); break;\n"
            );
        }
        code + &format!(
            "    default: plan(\"{name}\", \"good arguments\", {valid_value});\n    }}\n    judge({call});\n  }}\n}}\n\n"
        )
    }

    fn add_argument_cases(&mut self, argument: &Argument, call: &str) {
        let Argument { role, name, ty, parameters } = *argument;
        let c = get_c_type(ty);
        let valid_value = self.get_valid_value(name, &format!("GOOD_{ty}"));
        let value = format!("{name}_value");
        self.declarations.push(match role {
            Role::Value => format!("{c} {name} = {valid_value}"),
            Role::Object | Role::Context => format!("{c} *{name} = {valid_value}"),
            Role::Text => format!("const char *{name} = {}", self.get_valid_value(name, if argument.may_be_null() { "NULL" } else { &valid_value })),
            Role::In => format!("{c} {value} = {valid_value}, *{name} = &{value}"),
            Role::Out if name == "created" => format!("{c} **{name} = &made_{ty}"),
            Role::Out => format!("{c} *{name} = buffer(sizeof({c}))"),
            Role::InList => {
                let count = &parameters[1].name;
                let (len, items) = (self.get_valid_value(count, "1"), format!("({c}[]){{{valid_value}}}"));
                format!("size_t {count} = {len}; {c} *{name} = {}", self.get_valid_value(&format!("{name}_list"), &items))
            }
            Role::OutList => format!("size_t capacity = ROOM / sizeof({c}), *count = buffer(sizeof(size_t)); {c} *{name} = buffer(ROOM)"),
        });
        let pointer = !matches!(role, Role::Value | Role::Context);
        if (pointer || is_callback(ty)) && !argument.may_be_null() {
            self.add_case(format!("{name} = NULL"), "ULLAGE_STATUS_BAD_POINTER");
        }
        if pointer && matches!(ty, "World" | "Snapshot" | "f64" | "Pose") {
            self.add_case(format!("{name} = misaligned({name})"), "ULLAGE_STATUS_BAD_POINTER");
        }
        match role {
            Role::Value => self.add_value_cases(name, ty, true, argument.may_be_null()),
            Role::In => self.add_value_cases(&value, ty, false, false),
            Role::Text => self.add_case(format!("{name} = \"\\xff\""), "ULLAGE_STATUS_BAD_VALUE"),
            Role::InList => {
                self.add_case(
                    format!("{} = SIZE_MAX", parameters[1].name),
                    "ULLAGE_STATUS_BUFFER_LENGTH",
                );
                self.add_value_cases(&format!("{name}[0]"), ty, true, false);
            }
            Role::OutList => {
                self.add_case("count = NULL".into(), "ULLAGE_STATUS_BAD_POINTER");
                self.add_case("capacity = SIZE_MAX".into(), "ULLAGE_STATUS_BUFFER_LENGTH");
                let measure = format!("{name} = NULL; capacity = 0; OK({call})");
                let one_short =
                    format!("capacity = *count - 1; {name} = buffer(capacity * sizeof({c}))");
                self.add_case(format!("{measure}; {one_short}"), "ULLAGE_STATUS_BUFFER_LENGTH");
            }
            Role::Object | Role::Context | Role::Out => {}
        }
    }

    /// Adds the cases that invalidate `expression`. A `used` value must be rejected; a struct field
    /// may be ignored.
    fn add_value_cases(&mut self, expression: &str, ty: &str, used: bool, nullable: bool) {
        let rejected_status = if used { "REFUSED" } else { "SURVIVED" };
        if ty == "bool" || self.api.find_enum(ty).is_some() {
            // C would turn any other byte of a `bool` argument back into 1.
            if ty != "bool" || expression.contains('.') {
                self.add_case(format!("memset(&{expression}, 99, 1)"), "ULLAGE_STATUS_BAD_VALUE");
            }
        } else if self.api.is_handle(ty) {
            let stale = if used { "ULLAGE_STATUS_STALE_HANDLE" } else { rejected_status };
            let other_kind = if ty == "LinkId" { "GOOD_PartId.bits" } else { "GOOD_LinkId.bits" };
            let wrong = ["UINT64_MAX", "removed_part.bits", other_kind, "0"];
            for bits in &wrong[..if used { 4 - usize::from(nullable) } else { 1 }] {
                self.add_case(format!("{expression}.bits = {bits}"), stale);
            }
        } else if let Some(inner) = self.api.get_optional_type(ty) {
            self.add_value_cases(&format!("{expression}.is_set"), "bool", used, false);
            let first = self.cases.len();
            self.add_value_cases(&format!("{expression}.value"), inner, used, false);
            for case in &mut self.cases[first..] {
                case.mutation += &format!("; {expression}.is_set = true");
            }
        } else if let Some(item) = self.api.find_struct(ty) {
            let used = used && matches!(ty, "Vec3" | "ResourceId" | "Fluid" | "Ingredient");
            for field in item.fields.iter().filter(|field| matches!(field.ty, Type::Named(_))) {
                let expression = format!("{expression}.{}", field.name);
                match &*field.name {
                    "seal" => self.add_case(format!("{expression} = 0"), "ULLAGE_STATUS_INVALID"),
                    "index" => self.add_case(
                        format!("{expression} = UINT16_MAX"),
                        if used { "REFUSED" } else { "SURVIVED" },
                    ),
                    "user_data" => {}
                    _ => self.add_value_cases(&expression, field.ty.get_name(), used, false),
                }
            }
        } else if ty == "f64" {
            self.add_case(format!("{expression} = NAN"), rejected_status);
        } else if !is_callback(ty) {
            self.add_case(format!("memset(&{expression}, 0xff, sizeof {expression})"), "SURVIVED");
        }
    }
}
