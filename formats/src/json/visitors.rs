//! The lenient layer's visitors for keys, keywords, integers and skipped values.

use super::UnknownKeys;
use crate::error::describe_unknown;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use std::fmt::{self, Formatter};

pub(super) type Identifiers = &'static [&'static str];

fn find_identifier(identifiers: Identifiers, identifier: &str) -> Option<usize> {
    identifiers.iter().position(|known| known.eq_ignore_ascii_case(identifier))
}

/// Lists every valid identifier, since a synonym need not resemble the correct one.
fn make_unknown_error<E: Error>(kind: &str, identifier: &str, identifiers: Identifiers) -> E {
    E::custom(format_args!(
        "{} (of {})",
        describe_unknown(kind, identifier, identifiers.iter().copied()),
        identifiers.join(", ")
    ))
}

/// Finds a key's index among its object's keys, or `None` if it is to be skipped.
pub(super) struct Key(pub(super) Identifiers, pub(super) UnknownKeys);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Option<usize>, D::Error> {
        parser.deserialize_str(self)
    }
}

impl Visitor<'_> for Key {
    type Value = Option<usize>;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Option<usize>, E> {
        match (find_identifier(self.0, key), self.1) {
            (None, UnknownKeys::Reject) => Err(make_unknown_error("key", key, self.0)),
            // glTF lets "extras" be anything, but the library's types take only an object.
            (_, UnknownKeys::Skip) if key == "extras" => Ok(None),
            (index, _) => Ok(index),
        }
    }
}

/// One of these keywords.
pub(super) struct Keyword(pub(super) Identifiers);

impl Visitor<'_> for Keyword {
    type Value = &'static str;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "one of {}", self.0.join(", "))
    }

    fn visit_str<E: Error>(self, identifier: &str) -> Result<&'static str, E> {
        find_identifier(self.0, identifier)
            .map(|index| self.0[index])
            .ok_or_else(|| make_unknown_error("keyword", identifier, self.0))
    }

    /// A keyword's number stands for it where the keywords are a C# enum's, in capitals.
    fn visit_u64<E: Error>(self, number: u64) -> Result<&'static str, E> {
        let identifier = usize::try_from(number).ok().and_then(|index| self.0.get(index).copied());
        identifier
            .filter(|identifier| !identifier.contains(char::is_lowercase))
            .ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }
}

/// An integer within an inclusive minimum and maximum.
pub(super) struct IntegerRange(pub(super) i128, pub(super) i128);

impl IntegerRange {
    fn check<E: Error>(self, number: i128, unexpected: Unexpected) -> Result<i128, E> {
        let in_range = (self.0..=self.1).contains(&number);
        if in_range { Ok(number) } else { Err(E::invalid_value(unexpected, &self)) }
    }
}

impl Visitor<'_> for IntegerRange {
    type Value = i128;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "a whole number from {} to {}", self.0, self.1)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<i128, E> {
        self.check(number.into(), Unexpected::Unsigned(number))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<i128, E> {
        self.check(number.into(), Unexpected::Signed(number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<i128, E> {
        // From 2^53 on, a float may have lost digits that the file had.
        let exact = number.fract() == 0.0 && number.abs() < (1_u64 << 53) as f64;
        self.check(if exact { number as i128 } else { i128::MAX }, Unexpected::Float(number))
    }
}

/// Skips any value. The parser's own skipping rejects trailing commas.
pub(super) struct Skip;

impl<'de> DeserializeSeed<'de> for Skip {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! skip {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Skip {
    type Value = ();

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    skip! {
        visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str), visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(Self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while map.next_entry_seed(Self, Self)?.is_some() {}
        Ok(())
    }
}
