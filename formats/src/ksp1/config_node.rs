//! ConfigNode, the syntax of KSP1's craft, saves and part configs.

use crate::error::{Error, Result, make_limit_error, quote};
use crate::limits::{MAX_KSP1_DEPTH, MAX_KSP1_ENTRIES};
use std::fmt::Display;

/// A `key = value` line, or a node. A node's descendants follow it in the document.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) key: &'a str,
    /// Empty for a node.
    pub(super) text: &'a str,
    pub(super) line: u32,
    /// The entries of a node, itself included, or 0 for a value.
    subtree_length: u32,
}

/// What the end of the text means for a node that is still open.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unclosed {
    /// The game writes the file, so it is truncated.
    Reject,
    /// People write the file, and the game accepts it.
    Close,
}

/// A parsed file, whose first entry is an unnamed root node.
pub(super) struct Document<'a>(Vec<Entry<'a>>);

impl<'a> Document<'a> {
    pub(super) fn parse(text: &'a str, unclosed: Unclosed) -> Result<Self> {
        let bytes = text.as_bytes();
        let mut entries = vec![Entry { key: "", text: "", line: 1, subtree_length: 1 }];
        let mut open_nodes = vec![0];
        // Text without `=` and its line: the name of a node, if `{` follows.
        let mut name = None;
        let (mut start, mut line) = (0, 1);
        while start < bytes.len() {
            let end = find_delimiter(bytes, start);
            let segment = text[start..end].trim_ascii();
            if let Some(index) = segment.bytes().position(|byte| byte == b'=') {
                let (key, text) = (segment[..index].trim(), segment[index + 1..].trim());
                entries.push(Entry { key, text, line, subtree_length: 0 });
                name = None;
            } else if !segment.trim().is_empty() {
                name = Some((segment.trim(), line));
            }
            start = end + 1;
            match bytes.get(end) {
                Some(b'{') => {
                    let (key, line) = name.take().unwrap_or(("", line));
                    open_nodes.push(entries.len());
                    entries.push(Entry { key, text: "", line, subtree_length: 1 });
                }
                Some(b'}') => {
                    name = None;
                    // The game ignores a surplus brace.
                    if open_nodes.len() > 1 {
                        close_node(&mut entries, &mut open_nodes);
                    }
                }
                Some(b'/') => {
                    let length = memchr::memchr2(b'\n', b'\r', &bytes[end..]);
                    start = length.map_or(bytes.len(), |length| end + length);
                }
                Some(&terminator) => {
                    start += usize::from(terminator == b'\r' && bytes.get(start) == Some(&b'\n'));
                    line += u32::from(start < bytes.len());
                }
                None => {}
            }
            if open_nodes.len() > MAX_KSP1_DEPTH + 1 {
                let error = make_limit_error("levels of nested nodes", None, MAX_KSP1_DEPTH);
                return Err(error.with_line(line as usize));
            } else if entries.len() > MAX_KSP1_ENTRIES + 1 {
                let error = make_limit_error("values and nodes", None, MAX_KSP1_ENTRIES);
                return Err(error.with_line(line as usize));
            }
        }
        if unclosed == Unclosed::Reject
            && let [_, .., innermost] = open_nodes[..]
        {
            let Entry { key, line: first_line, .. } = entries[innermost];
            let cause = format!(
                "the file is truncated or lacks a \"}}\": it ends inside the node {} of line \
                 {first_line}",
                quote(key)
            );
            return Err(Error::invalid(cause).with_line(line as usize));
        }
        while !open_nodes.is_empty() {
            close_node(&mut entries, &mut open_nodes);
        }
        Ok(Self(entries))
    }

    pub(super) fn get_root(&self) -> Node<'_> {
        Node(&self.0)
    }
}

/// The offset of the next line end, brace or `//`, or the length of `bytes`.
fn find_delimiter(bytes: &[u8], start: usize) -> usize {
    let is_delimiter = |&offset: &usize| match bytes[offset] {
        b'\n' | b'\r' | b'{' | b'}' => true,
        b'/' => bytes.get(offset + 1) == Some(&b'/'),
        _ => false,
    };
    (start..bytes.len()).find(is_delimiter).unwrap_or(bytes.len())
}

fn close_node(entries: &mut [Entry], open_nodes: &mut Vec<usize>) {
    if let Some(index) = open_nodes.pop() {
        entries[index].subtree_length = (entries.len() - index) as u32;
    }
}

impl Entry<'_> {
    /// An error on this entry's line.
    pub(super) fn make_error(&self, cause: impl Display) -> Error {
        Error::invalid(cause).with_line(self.line as usize)
    }

    /// An error that says what the value must be.
    pub(super) fn make_value_error(&self, expected: impl Display) -> Error {
        self.make_error(format_args!("{} must be {expected}, not {}", self.key, quote(self.text)))
    }

    pub(super) fn parse_number(&self) -> Result<f64> {
        parse_finite(self.text).ok_or_else(|| self.make_value_error("a number such as 1.5"))
    }

    pub(super) fn parse_non_negative(&self) -> Result<f64> {
        Some(self.parse_number()?)
            .filter(|&number| number >= 0.0)
            .ok_or_else(|| self.make_value_error("0 or more"))
    }

    pub(super) fn parse_integer(&self) -> Result<i32> {
        self.text.parse().map_err(|_| self.make_value_error("a whole number"))
    }

    pub(super) fn parse_flag(&self) -> Result<bool> {
        match self.text {
            text if text.eq_ignore_ascii_case("true") => Ok(true),
            text if text.eq_ignore_ascii_case("false") => Ok(false),
            _ => Err(self.make_value_error("True or False")),
        }
    }

    /// The fields of a list, which commas or spaces separate.
    pub(super) fn split_fields(&self) -> impl Iterator<Item = &str> {
        self.text.split([',', ' ', '\t']).filter(|field| !field.is_empty())
    }

    pub(super) fn parse_vector<const N: usize>(&self) -> Result<[f64; N]> {
        let mut fields = self.split_fields();
        let vector = take_numbers(&mut fields).filter(|_| fields.next().is_none());
        vector.ok_or_else(|| self.make_value_error(format_args!("{N} numbers")))
    }
}

fn parse_finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Parses the next `N` fields.
pub(super) fn take_numbers<'a, const N: usize>(
    mut fields: impl Iterator<Item = &'a str>,
) -> Option<[f64; N]> {
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        *number = parse_finite(fields.next()?)?;
    }
    Some(numbers)
}

/// A node's own entry, followed by its descendants.
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(&'a [Entry<'a>]);

impl<'a> Node<'a> {
    /// Stands for a node that the file omits, so that every key has its default.
    pub(super) const EMPTY: Self = Self(&[Entry { key: "", text: "", line: 1, subtree_length: 1 }]);

    /// The node's name and line.
    pub(super) fn get_header(self) -> &'a Entry<'a> {
        &self.0[0]
    }

    /// The direct children, each with its descendants.
    fn iter_children(self) -> impl Iterator<Item = &'a [Entry<'a>]> {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || rest.split_off(..rest.first()?.subtree_length.max(1) as usize))
    }

    pub(super) fn iter_values(self) -> impl Iterator<Item = &'a Entry<'a>> {
        self.iter_children().map(|child| &child[0]).filter(|entry| entry.subtree_length == 0)
    }

    pub(super) fn iter_nodes(self) -> impl Iterator<Item = Self> {
        self.iter_children().filter(|child| child[0].subtree_length > 0).map(Self)
    }

    pub(super) fn find_values(self, key: &str) -> impl Iterator<Item = &'a Entry<'a>> {
        self.iter_values().filter(move |entry| entry.key == key)
    }

    pub(super) fn find_nodes(self, name: &str) -> impl Iterator<Item = Self> {
        self.iter_nodes().filter(move |node| node.get_header().key == name)
    }

    /// The first node of that name, or [`Self::EMPTY`].
    pub(super) fn get_node(self, name: &str) -> Self {
        self.find_nodes(name).next().unwrap_or(Self::EMPTY)
    }

    /// The first value of that key.
    pub(super) fn get_value(self, key: &str) -> Option<&'a Entry<'a>> {
        self.find_values(key).next()
    }

    pub(super) fn get_text(self, key: &str) -> Option<&'a str> {
        self.get_value(key).map(|entry| entry.text)
    }

    pub(super) fn require_value(self, key: &str) -> Result<&'a Entry<'a>> {
        let header = self.get_header();
        self.get_value(key)
            .filter(|entry| !entry.text.is_empty())
            .ok_or_else(|| header.make_error(format_args!("{} has no \"{key}\"", header.key)))
    }

    pub(super) fn get_number(self, key: &str, default: f64) -> Result<f64> {
        self.get_value(key).map_or(Ok(default), Entry::parse_number)
    }

    pub(super) fn get_non_negative(self, key: &str, default: f64) -> Result<f64> {
        self.get_value(key).map_or(Ok(default), Entry::parse_non_negative)
    }

    pub(super) fn get_flag(self, key: &str, default: bool) -> Result<bool> {
        self.get_value(key).map_or(Ok(default), Entry::parse_flag)
    }
}
