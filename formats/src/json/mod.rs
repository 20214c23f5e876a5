//! Lenient JSON parsing, and line-oriented JSON formatting.

mod entries;
mod formatter;
mod lenient;
mod visitors;

pub(crate) use entries::Entries;
pub(crate) use formatter::to_text;
pub(crate) use lenient::UnknownKeys;

use crate::disk::{decode, get_line_number};
use crate::error::{Error, ErrorKind, Result, bail, quote};
use serde::de::DeserializeOwned;
use std::borrow::Cow;

/// A JSON file's text. Invalid byte sequences are rejected, since replacing them would alter names.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, had_errors) = decode(bytes);
    if had_errors || text.get(..2).is_some_and(|start| start.contains('\0')) {
        let line = get_line_number(&text, text.find(['\u{FFFD}', '\0']).unwrap_or(0));
        let cause = "this is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8";
        return Err(Error::invalid(cause).with_line(line));
    }
    Ok(text)
}

/// A few characters on either side of a position in the text. Lines and columns count from 1.
fn get_excerpt(text: &str, line: usize, column: usize) -> &str {
    let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let [start, end] =
        [column.saturating_sub(20), column + 12].map(|offset| line.floor_char_boundary(offset));
    line[start..end].trim()
}

/// Parses JSON that may have comments and trailing commas.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, unknown_keys: UnknownKeys) -> Result<T> {
    if text.trim_start().is_empty() {
        bail!("the file is empty");
    }
    let state = lenient::ParseState::new(unknown_keys);
    let mut parser = serde_json_lenient::Deserializer::from_str(text);
    let value = T::deserialize(state.wrap(&mut parser));
    value.and_then(|value| parser.end().map(|()| value)).map_err(|error| {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
        let kind = if state.is_limit_exceeded() { ErrorKind::Limit } else { ErrorKind::Invalid };
        let ends_in_a_number = text.ends_with(['.', 'e', 'E', '+', '-']);
        let is_truncated = error.is_eof()
            || error.is_syntax() && ends_in_a_number && line == get_line_number(text, text.len());
        let converted = match state.get_key() {
            _ if is_truncated => Error::new(kind, format_args!("the file is cut off ({cause})")),
            Some("rotation") if error.is_data() => Error::new(
                kind,
                format_args!("in \"rotation\", which is a quaternion x, y, z, w: {cause}"),
            ),
            Some(key) if error.is_data() => Error::new(kind, format_args!("in \"{key}\": {cause}")),
            _ if cause == "recursion limit exceeded" => Error::new(
                ErrorKind::Limit,
                "lists and objects are nested too deep: the limit is 127",
            ),
            _ if error.is_syntax() => Error::new(
                kind,
                format_args!("{cause}, near {}", quote(get_excerpt(text, line, column))),
            ),
            _ => Error::new(kind, cause),
        };
        // Line 0 stands for no position.
        if line == 0 { converted } else { converted.with_column(column).with_line(line) }
    })
}
