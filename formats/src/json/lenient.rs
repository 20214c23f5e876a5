//! A layer between the parser and the serde types that describe a file.
//!
//! It lets keys and keywords be in any letter case and integers be written as `500.0`, names the
//! nearest key or keyword to a wrong one, and counts memory as it is allocated.

use super::visitors::{Identifiers, IntegerRange, Key, Keyword, Skip};
use crate::error::{make_limit_error, quote};
use crate::limits::{MAX_ENTRIES, MAX_PARSED_BYTES, MAX_TRIANGLES, MAX_VERTICES};
use serde::de::{
    DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Unexpected,
    Visitor,
};
use std::cell::Cell;
use std::fmt::{self, Formatter};

/// The policy for a key that its struct does not declare.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UnknownKeys {
    Reject,
    /// For glTF, of which only the geometry is read.
    Skip,
}

/// The layer's state during one parse.
pub(super) struct ParseState {
    unknown_keys: UnknownKeys,
    /// The key whose value is being read.
    key: Cell<Option<&'static str>>,
    bytes: Cell<usize>,
    entries: Cell<usize>,
    limit_exceeded: Cell<bool>,
}

impl ParseState {
    pub(super) fn new(unknown_keys: UnknownKeys) -> Self {
        Self {
            unknown_keys,
            key: Cell::new(None),
            bytes: Cell::new(0),
            entries: Cell::new(0),
            limit_exceeded: Cell::new(false),
        }
    }

    pub(super) fn wrap<T>(&self, inner: T) -> Lenient<'_, T> {
        Lenient { inner, state: self }
    }

    pub(super) fn get_key(&self) -> Option<&'static str> {
        self.key.get()
    }

    pub(super) fn is_limit_exceeded(&self) -> bool {
        self.limit_exceeded.get()
    }

    fn check_limit<E: Error>(
        &self,
        description: &str,
        count: usize,
        limit: usize,
    ) -> Result<(), E> {
        if count <= limit {
            return Ok(());
        }
        self.limit_exceeded.set(true);
        Err(E::custom(make_limit_error(description, None, limit)))
    }

    fn count_bytes<E: Error>(&self, bytes: usize) -> Result<(), E> {
        self.bytes.set(self.bytes.get() + bytes);
        self.check_limit("things, in bytes once parsed", self.bytes.get(), MAX_PARSED_BYTES)
    }

    /// Counts the entry that brings a list to that length.
    fn count_entry<E: Error>(&self, length: usize) -> Result<(), E> {
        self.entries.set(self.entries.get() + 1);
        match self.get_key() {
            Some(key @ "triangles") => self.check_limit(key, length, MAX_TRIANGLES)?,
            Some(key @ "vertices") => self.check_limit(key, length, MAX_VERTICES)?,
            _ => {}
        }
        self.check_limit("entries in all the file's lists", self.entries.get(), MAX_ENTRIES)
    }

    fn wrap_visitor<V>(&self, expected: &'static str, visitor: V) -> Value<'_, V> {
        Value { visitor, expected, fixed_length: None, state: self }
    }
}

/// A deserializer, a seed or a map, with the layer applied recursively.
pub(super) struct Lenient<'r, T> {
    inner: T,
    state: &'r ParseState,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Lenient<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(self.state.wrap(parser))
    }
}

macro_rules! forward {
    ($($method:ident => $expected:literal),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method(self.state.wrap_visitor($expected, visitor))
        }
    )*};
}

macro_rules! integers {
    ($($method:ident => $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            let range = IntegerRange(<$type>::MIN.into(), <$type>::MAX.into());
            let number = self.inner.deserialize_f64(range)?;
            match u64::try_from(number) {
                Ok(number) => visitor.visit_u64(number),
                Err(_) => visitor.visit_i64(number as i64),
            }
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Lenient<'_, D> {
    type Error = D::Error;

    forward! {
        deserialize_any => "a value", deserialize_bool => "true or false",
        deserialize_f32 => "a number", deserialize_f64 => "a number",
        deserialize_str => "text in quotes", deserialize_string => "text in quotes",
        deserialize_option => "a value", deserialize_seq => "a list", deserialize_map => "an object"
    }

    integers! {
        deserialize_u8 => u8, deserialize_u16 => u16, deserialize_u32 => u32, deserialize_u64 => u64,
        deserialize_i16 => i16, deserialize_i32 => i32, deserialize_i64 => i64
    }

    serde::forward_to_deserialize_any!(i8 char bytes byte_buf unit unit_struct identifier);

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        Skip.deserialize(self.inner)?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let value = self.state.wrap_visitor("a list", visitor);
        self.inner.deserialize_seq(Value { fixed_length: Some(length), ..value })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: Identifiers,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(Object { visitor, keys, state: self.state })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        keywords: Identifiers,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        visitor.visit_enum(self.inner.deserialize_any(Keyword(keywords))?.into_deserializer())
    }
}

/// Forwards any value, with a non-Rust description of the expected type.
struct Value<'r, V> {
    visitor: V,
    expected: &'static str,
    fixed_length: Option<usize>,
    state: &'r ParseState,
}

macro_rules! forward_visits {
    ($($method:ident($($value:ident: $type:ty)?)),*) => {$(
        fn $method<E: Error>(self $(, $value: $type)?) -> Result<V::Value, E> {
            self.visitor.$method($($value)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Value<'_, V> {
    type Value = V::Value;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.expected)
    }

    forward_visits! {
        visit_bool(value: bool), visit_i64(value: i64), visit_u64(value: u64), visit_f64(value: f64),
        visit_unit(), visit_none()
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        /// Bytes in the allocator's smallest block.
        const MIN_ALLOCATION_BYTES: usize = 32;
        self.state.count_bytes(text.len().max(MIN_ALLOCATION_BYTES))?;
        self.visitor.visit_str(text)
    }

    fn visit_some<D: Deserializer<'de>>(self, parser: D) -> Result<V::Value, D::Error> {
        self.visitor.visit_some(self.state.wrap(parser))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        let on_heap = self.fixed_length.is_none();
        let mut list = List { inner, on_heap, length: 0, ended: false, state: self.state };
        let value = self.visitor.visit_seq(&mut list)?;
        if let Some(max_length) = self.fixed_length
            && list.next_element_seed(Skip)?.is_some()
        {
            return Err(A::Error::custom(format_args!(
                "the list has more than {max_length} entries"
            )));
        }
        Ok(value)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.visitor.visit_map(self.state.wrap(map))
    }
}

struct List<'r, A> {
    inner: A,
    on_heap: bool,
    length: usize,
    ended: bool,
    state: &'r ParseState,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for List<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if self.ended {
            return Ok(None);
        }
        let element = self.inner.next_element_seed(self.state.wrap(seed))?;
        self.ended = element.is_none();
        let capacity_growth = match self.length {
            0 => 1,
            1 => 3,
            length if length >= 4 && length.is_power_of_two() => length,
            _ => 0,
        };
        if self.on_heap && !self.ended {
            self.state.count_entry(self.length + 1)?;
            self.state.count_bytes(capacity_growth * size_of::<S::Value>())?;
        } else if self.on_heap && self.length == 0 {
            self.state.count_bytes(size_of::<S::Value>())?;
        }
        self.length += 1;
        Ok(element)
    }

    /// Most lists have one entry. A vector then has capacity 1, then 4, and doubles.
    fn size_hint(&self) -> Option<usize> {
        Some(1)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Lenient<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(self.state.wrap(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        // With capacity for four entries, or for a copy of the key and the spare capacity of a growing table.
        self.state.count_bytes(4 * size_of::<(String, S::Value)>())?;
        self.inner.next_value_seed(self.state.wrap(seed))
    }
}

/// An object with a fixed set of keys.
struct Object<'r, V> {
    visitor: V,
    keys: Identifiers,
    state: &'r ParseState,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Object<'_, V> {
    type Value = V::Value;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("an object in braces")
    }

    /// For the types that take a name in place of an object.
    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        self.state.count_bytes(text.len())?;
        let make_error = |_: E| E::invalid_type(Unexpected::Str(text), &"an object in braces");
        self.visitor.visit_str(text).map_err(make_error)
    }

    fn visit_map<A: MapAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        let Self { visitor, keys, state } = self;
        visitor.visit_map(Members { inner, keys, seen: 0, current: "", state })
    }
}

struct Members<'r, A> {
    inner: A,
    keys: Identifiers,
    /// One bit for each key.
    seen: u64,
    current: &'static str,
    state: &'r ParseState,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Members<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        while let Some(key) = self.inner.next_key_seed(Key(self.keys, self.state.unknown_keys))? {
            let Some(index) = key else {
                self.inner.next_value_seed(Skip)?;
                continue;
            };
            self.current = self.keys[index];
            if self.seen & 1 << index != 0 {
                let key = quote(self.current);
                return Err(A::Error::custom(format_args!("the key {key} is repeated")));
            }
            self.seen |= 1 << index;
            return seed.deserialize(self.current.into_deserializer()).map(Some);
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let outer = self.state.key.replace(Some(self.current));
        let value = self.inner.next_value_seed(self.state.wrap(seed))?;
        self.state.key.set(outer);
        Ok(value)
    }
}
