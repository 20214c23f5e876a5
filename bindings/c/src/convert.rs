//! Conversions between the engine's types and their C forms.

use crate::status::{FfiError, Result, Status};
use crate::{colliders, events, exposure, fittings, requests, resources, staging, values, warp};
use std::mem::MaybeUninit;

/// A value from the host, which may be out of range.
pub(crate) trait ToRust<T> {
    fn to_rust(self) -> Result<T>;
}

/// A value for the host.
pub(crate) trait ToC<C> {
    fn to_c(self) -> C;
}

/// Implements either conversion or both, from an expression each.
macro_rules! convert {
    ($c:ty, $rust:ty $(, rust: |$from_c:pat_param| $to_rust:expr)? $(, c: |$from_rust:pat_param| $to_c:expr)? $(,)?) => {
        $(impl ToRust<$rust> for $c {
            #[inline]
            fn to_rust(self) -> Result<$rust> {
                let $from_c = self;
                Ok($to_rust)
            }
        })?

        $(impl ToC<$c> for $rust {
            #[inline]
            fn to_c(self) -> $c {
                let $from_rust = self;
                $to_c
            }
        })?
    };
}

/// Converts a struct field by field: both ways, `out` to C alone, or both ways and `sealed`. Every
/// field is named, so one that the engine gains is an error here.
macro_rules! convert_struct {
    (out $name:ident: $($field:ident),+) => {
        convert!($name, engine::$name, c: |engine::$name { $($field),+ }| $name { $($field: $field.to_c()),+ });
    };
    (sealed $name:ident: $($field:ident),+) => {
        convert!(
            $name,
            engine::$name,
            rust: |from| {
                check_seal(from.seal, stringify!($name))?;
                engine::$name { $($field: from.$field.to_rust()?),+ }
            },
            c: |from| $name { $($field: from.$field.to_c(),)+ seal: SEAL },
        );
    };
    ($name:ident: $($field:ident),+) => {
        convert_struct!(out $name: $($field),+);
        convert!($name, engine::$name, rust: |from| engine::$name { $($field: from.$field.to_rust()?),+ });
    };
}

/// Converts a one-byte enum to and from the Rust enum with the same variants, which may be itself.
macro_rules! convert_enum {
    ($name:ident, $rust:ty, $subject:literal: $($variant:ident),+) => {
        convert!(
            MaybeUninit<$name>,
            $rust,
            rust: |raw| match read_byte(raw) {
                $(value if value == $name::$variant as u8 => <$rust>::$variant,)+
                other => {
                    let expected = concat!("a value of ", stringify!($name));
                    return Err(FfiError::bad_number($subject, expected, other.into()));
                }
            },
            c: |value| MaybeUninit::new(match value {
                $(<$rust>::$variant => $name::$variant,)+
            }),
        );
    };
}

pub(crate) use {convert, convert_enum, convert_struct};

/// The byte that the host put in an enum or a bool.
#[inline]
pub(crate) fn read_byte<T: Copy>(raw: MaybeUninit<T>) -> u8 {
    const { assert!(size_of::<T>() == 1) };
    // SAFETY: it is one byte long, and this crate never makes one that is uninitialised.
    unsafe { raw.as_ptr().cast::<u8>().read() }
}

/// Marks a struct whose defaults are not all zeros as having started from them.
pub(crate) const SEAL: u32 = 0x756c_6c61;

pub(crate) fn check_seal(seal: u32, name: &'static str) -> Result<()> {
    let problem = "must start from its default or another of its constructors, not from zeros";
    if seal == SEAL { Ok(()) } else { Err(FfiError::Other(Status::Invalid, name, problem)) }
}

macro_rules! convert_identity {
    ($($type:ty),+) => {
        $(convert!($type, $type, rust: |value| value, c: |value| value);)+
    };
}

convert_identity!(u16, u32, u64, usize, i32, f32, f64, bool);
convert!(u64, usize, rust: |value| value.try_into().unwrap_or(usize::MAX), c: |value| value as u64);
convert!(
    MaybeUninit<bool>,
    bool,
    rust: |raw| match read_byte(raw) {
        value @ (0 | 1) => value == 1,
        other => return Err(FfiError::bad_number("a bool", "0 or 1", other.into())),
    },
    c: |value| MaybeUninit::new(value),
);

/// A C form whose unused fields can be left as zeros.
///
/// # Safety
/// All zeros must be a valid value of the type.
pub(crate) unsafe trait Zeroable: Sized {
    fn zeroed() -> Self {
        // SAFETY: the trait's contract.
        unsafe { std::mem::zeroed() }
    }
}

// SAFETY: any bits are a valid `MaybeUninit`.
unsafe impl<T> Zeroable for MaybeUninit<T> {}
// SAFETY: its fields are both `Zeroable`.
unsafe impl<T: Zeroable> Zeroable for values::Optional<T> {}

macro_rules! zeroable {
    ($($type:ty),+) => {$(
        // SAFETY: C forms hold only numbers, and enums and bools inside `MaybeUninit`.
        unsafe impl Zeroable for $type {}
    )+};
}

zeroable!(u16, u32, u64, f64, values::RequestId, values::DirectionKey, resources::ResourceDef);
zeroable!(requests::Limit, staging::ScheduledAction, events::VesselEvent, warp::WarpOptions);
zeroable!(
    fittings::Head,
    fittings::FittingDef,
    colliders::Shape,
    colliders::Occluder,
    exposure::Pixel
);
