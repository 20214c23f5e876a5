//! Writing a scenario with one part, request or pipe to a line.

use crate::error::{Error, Result};
use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};
use std::io::{self, Write};

pub(crate) fn to_text(value: &impl Serialize) -> Result<String> {
    let mut text = Vec::new();
    let mut serializer = Serializer::with_formatter(&mut text, LineFormatter::default());
    value.serialize(&mut serializer).map_err(Error::invalid)?;
    text.push(b'\n');
    String::from_utf8(text).map_err(Error::invalid)
}

#[derive(Default)]
struct LineFormatter {
    /// How many lists and objects are open.
    depth: usize,
    /// The latest of the file's own keys is "vessels", whose entries are spread over lines too.
    in_vessels: bool,
    empty: bool,
}

impl LineFormatter {
    fn is_multiline(&self) -> bool {
        self.depth <= if self.in_vessels { 4 } else { 2 }
    }

    fn write_newline<W: Write + ?Sized>(out: &mut W, depth: usize) -> io::Result<()> {
        out.write_all(&b"\n        "[..1 + 2 * depth])
    }

    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.empty = true;
        out.write_all(bracket)
    }

    fn begin_entry<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.empty = false;
        if self.is_multiline() {
            out.write_all(if first { b"" } else { b"," })?;
            Self::write_newline(out, self.depth)
        } else {
            out.write_all(if first { b"" } else { b", " })
        }
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        if !std::mem::take(&mut self.empty) && self.is_multiline() {
            Self::write_newline(out, self.depth - 1)?;
        }
        self.depth -= 1;
        out.write_all(bracket)
    }
}

/// The number as an integer, if that reads back as the same bits.
fn to_integer(number: f64) -> Option<i32> {
    Some(number as i32).filter(|&integer| f64::from(integer).to_bits() == number.to_bits())
}

impl Formatter for LineFormatter {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_entry(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_entry(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }

    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if self.depth == 1 {
            self.in_vessels = text == "vessels";
        }
        out.write_all(text.as_bytes())
    }

    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        match to_integer(number) {
            Some(integer) => self.write_i32(out, integer),
            None => CompactFormatter.write_f64(out, number),
        }
    }
}
