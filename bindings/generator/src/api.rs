//! The C interface, read from its Rust source.

use heck::ToUpperCamelCase;
use syn::{Expr, Item, Lit};

/// A type as C sees it: `MaybeUninit<T>` is `T`, and each use of a generic struct is a struct.
#[derive(Clone, Debug)]
pub enum Type {
    Named(String),
    /// Of that many items, given as a constant's name.
    Array(Box<Type>, String),
    Pointer {
        to: Box<Type>,
        mutable: bool,
    },
}

impl Type {
    /// The name behind any pointers and arrays.
    pub fn get_name(&self) -> &str {
        match self {
            Self::Named(name) => name,
            Self::Array(to, _) | Self::Pointer { to, .. } => to.get_name(),
        }
    }
}

/// A field or a parameter.
#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub doc: String,
    pub ty: Type,
}

pub struct Struct {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Member>,
}

pub struct Enum {
    pub name: String,
    pub doc: String,
    /// Its integer type.
    pub repr: String,
    pub variants: Vec<Constant>,
}

pub struct Constant {
    pub name: String,
    pub doc: String,
    pub ty: String,
    pub value: String,
}

pub struct Function {
    /// Without `ullage_`.
    pub name: String,
    pub doc: String,
    pub parameters: Vec<Member>,
    pub result: Type,
}

/// What one parameter, or the two or three of a list, are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Value,
    /// A pointer to a world or a snapshot.
    Object,
    /// The host's own pointer, which is not looked at.
    Context,
    Text,
    In,
    Out,
    InList,
    OutList,
}

pub struct Argument<'a> {
    pub role: Role,
    pub name: &'a str,
    /// The name of its type, or of its items'.
    pub ty: &'a str,
    /// The parameters that it takes up.
    pub parameters: &'a [Member],
}

impl Argument<'_> {
    pub fn may_be_null(&self) -> bool {
        self.name.starts_with("optional_")
    }
}

impl Function {
    pub fn group_arguments(&self) -> Vec<Argument<'_>> {
        let (mut arguments, mut remaining) = (Vec::new(), &self.parameters[..]);
        while let [first, rest @ ..] = remaining {
            let next = rest
                .first()
                .filter(|next| next.ty.get_name() == "usize")
                .map_or("", |next| &next.name);
            let (role, len) = match (&first.ty, first.ty.get_name()) {
                (Type::Named(_) | Type::Array(..), _) => (Role::Value, 1),
                (Type::Pointer { to, .. }, "World" | "Snapshot")
                    if matches!(**to, Type::Named(_)) =>
                {
                    (Role::Object, 1)
                }
                (_, "c_void") => (Role::Context, 1),
                (Type::Pointer { mutable: true, .. }, _) if next == "capacity" => {
                    (Role::OutList, 3)
                }
                (Type::Pointer { mutable: true, .. }, _) => (Role::Out, 1),
                (_, "c_char") => (Role::Text, 1),
                _ if next.ends_with("_count") => (Role::InList, 2),
                _ => (Role::In, 1),
            };
            arguments.push(Argument {
                role,
                name: &first.name,
                ty: first.ty.get_name(),
                parameters: &remaining[..len],
            });
            remaining = &remaining[len..];
        }
        arguments
    }
}

#[derive(Default)]
pub struct Api {
    pub constants: Vec<Constant>,
    pub enums: Vec<Enum>,
    pub structs: Vec<Struct>,
    pub functions: Vec<Function>,
    generics: Vec<syn::ItemStruct>,
}

impl Api {
    pub fn read() -> Self {
        let parse_module = |module: &str| {
            let source = crate::read_text(&crate::resolve_path(&format!("c/src/{module}.rs")));
            syn::parse_file(&source).unwrap_or_else(|error| panic!("{module}.rs: {error}")).items
        };
        let modules = parse_module("lib").into_iter().filter_map(|item| match item {
            Item::Mod(module) if module.content.is_none() => Some(module.ident.to_string()),
            _ => None,
        });
        let items: Vec<_> = modules.flat_map(|module| parse_module(&module)).collect();
        let mut api = Self::default();
        for item in &items {
            if let Item::Struct(item) = item
                && !item.generics.params.is_empty()
            {
                api.generics.push(item.clone());
            }
        }
        items.iter().for_each(|item| api.add_item(item));
        api
    }

    pub fn find_struct(&self, name: &str) -> Option<&Struct> {
        self.structs.iter().find(|item| item.name == name)
    }

    pub fn find_enum(&self, name: &str) -> Option<&Enum> {
        self.enums.iter().find(|item| item.name == name)
    }

    /// What an `Optional` holds.
    pub fn get_optional_type(&self, name: &str) -> Option<&str> {
        self.find_struct(name)
            .filter(|_| name.starts_with("Optional"))
            .map(|item| item.fields[1].ty.get_name())
    }

    pub fn is_handle(&self, name: &str) -> bool {
        self.find_struct(name).is_some_and(|item| item.fields[0].name == "bits")
    }

    fn add_item(&mut self, item: &Item) {
        match item {
            Item::Const(item) if matches!(item.vis, syn::Visibility::Public(_)) => {
                let (name, doc, value) =
                    (item.ident.to_string(), read_doc(&item.attrs), read_number(&item.expr));
                let ty = self.convert_type(&item.ty, None).get_name().to_owned();
                self.constants.push(Constant { name, doc, ty, value });
            }
            Item::Enum(item) => {
                let Some(repr) = read_repr(&item.attrs) else { return };
                let mut next = 0_u32;
                let variants = item
                    .variants
                    .iter()
                    .map(|variant| {
                        let value = variant
                            .discriminant
                            .as_ref()
                            .map_or(next, |(_, value)| read_number(value).parse().unwrap());
                        next = value + 1;
                        let (name, doc) = (variant.ident.to_string(), read_doc(&variant.attrs));
                        Constant { name, doc, ty: repr.clone(), value: value.to_string() }
                    })
                    .collect();
                self.enums.push(Enum {
                    name: item.ident.to_string(),
                    doc: read_doc(&item.attrs),
                    repr,
                    variants,
                });
            }
            Item::Struct(item)
                if item.generics.params.is_empty() && read_repr(&item.attrs).is_some() =>
            {
                self.add_struct(item.ident.to_string(), item, None);
            }
            Item::Fn(item) if item.sig.abi.is_some() => {
                let parameters = item
                    .sig
                    .inputs
                    .iter()
                    .map(|input| match input {
                        syn::FnArg::Typed(input) if let syn::Pat::Ident(name) = &*input.pat => {
                            Member {
                                name: name.ident.to_string(),
                                doc: String::new(),
                                ty: self.convert_type(&input.ty, None),
                            }
                        }
                        _ => panic!("{}: a parameter needs a plain name", item.sig.ident),
                    })
                    .collect();
                let syn::ReturnType::Type(_, result) = &item.sig.output else {
                    panic!("{} returns nothing", item.sig.ident);
                };
                let name = item.sig.ident.to_string().trim_start_matches("ullage_").to_owned();
                let result = self.convert_type(result, None);
                self.functions.push(Function {
                    name,
                    doc: read_doc(&item.attrs),
                    parameters,
                    result,
                });
            }
            _ => {}
        }
    }

    fn add_struct(&mut self, name: String, item: &syn::ItemStruct, generic: Option<&Type>) {
        let fields = item
            .fields
            .iter()
            .map(|field| Member {
                name: field.ident.as_ref().expect("a field has a name").to_string(),
                doc: read_doc(&field.attrs),
                ty: self.convert_type(&field.ty, generic),
            })
            .collect();
        self.structs.push(Struct { name, doc: read_doc(&item.attrs), fields });
    }

    /// `generic` is what `T` stands for.
    fn convert_type(&mut self, ty: &syn::Type, generic: Option<&Type>) -> Type {
        let segment = match ty {
            syn::Type::Ptr(ty) => {
                let to = Box::new(self.convert_type(&ty.elem, generic));
                let mutable = matches!(ty.mutability, syn::PointerMutability::Mut(_));
                return Type::Pointer { to, mutable };
            }
            syn::Type::Array(ty) if let Expr::Path(len) = &ty.len => {
                let len = len.path.segments[0].ident.to_string();
                return Type::Array(Box::new(self.convert_type(&ty.elem, generic)), len);
            }
            syn::Type::Path(ty) => &ty.path.segments[0],
            _ => panic!("a type that cannot cross to C"),
        };
        let name = segment.ident.to_string();
        let syn::PathArguments::AngleBracketed(arguments) = &segment.arguments else {
            return generic.filter(|_| name == "T").cloned().unwrap_or(Type::Named(name));
        };
        let syn::GenericArgument::Type(inner) = &arguments.args[0] else {
            panic!("{name} needs a type")
        };
        let inner = self.convert_type(inner, generic);
        if name == "MaybeUninit" {
            return inner;
        }
        let instance = format!("{name}{}", inner.get_name().to_upper_camel_case());
        if self.find_struct(&instance).is_none() {
            let item = self.generics.iter().find(|item| item.ident == name).cloned();
            self.add_struct(
                instance.clone(),
                &item.expect("a generic struct of the crate"),
                Some(&inner),
            );
        }
        Type::Named(instance)
    }
}

fn read_doc(attributes: &[syn::Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        syn::Meta::NameValue(syn::MetaNameValue { value: Expr::Lit(value), .. })
            if let Lit::Str(line) = &value.lit =>
        {
            Some(line.value().trim().to_owned())
        }
        _ => None,
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn read_repr(attributes: &[syn::Attribute]) -> Option<String> {
    let attribute = attributes.iter().find(|attribute| attribute.path().is_ident("repr"))?;
    Some(attribute.parse_args::<syn::Ident>().ok()?.to_string())
}

fn read_number(expression: &Expr) -> String {
    match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(value), .. }) => value.base10_digits().to_owned(),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(value), .. }) => value.base10_digits().to_owned(),
        _ => panic!("a constant must be a plain number"),
    }
}
