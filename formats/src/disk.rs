//! Reading and decoding input files.

use crate::error::{Result, check_limit};
use crate::limits::MAX_FILE_BYTES;
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The files that one load has read, by their canonical paths.
#[derive(Debug, Default)]
pub(crate) struct Inputs(Vec<PathBuf>);

impl Inputs {
    /// Reads a file and passes its content to `parse`. An error names the file.
    pub(crate) fn read<T>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(Vec<u8>, &mut Self) -> Result<T>,
    ) -> Result<T> {
        self.0.extend(path.canonicalize());
        read_file(path).and_then(|bytes| parse(bytes, self)).map_err(|error| error.with_file(path))
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.0.contains(&path))
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    check_limit("bytes in one file", bytes, MAX_FILE_BYTES)
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len().try_into().unwrap_or(usize::MAX);
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size);
    // A pipe or a device reports no size.
    file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len())?;
    Ok(bytes)
}

/// Decodes UTF-8, or the encoding of a byte-order mark, without any trailing NUL or Ctrl-Z. Also
/// returns whether any bytes were replaced by U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    const TERMINATORS: [char; 2] = ['\0', '\x1A'];
    let bytes = match bytes {
        // A single terminator byte after UTF-16 is not a code unit.
        [0xFE | 0xFF, .., 0 | 0x1A] if bytes.len() % 2 == 1 => &bytes[..bytes.len() - 1],
        _ => bytes,
    };
    let (mut text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    let is_padding =
        |character: char| character.is_whitespace() || TERMINATORS.contains(&character);
    let content_length = text.trim_end_matches(is_padding).len();
    if let Some(offset) = text[content_length..].find(TERMINATORS) {
        match &mut text {
            Cow::Borrowed(text) => *text = &text[..content_length + offset],
            Cow::Owned(text) => text.truncate(content_length + offset),
        }
    }
    (text, had_errors)
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn get_line_number(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1
}

/// Resolves a path that one file gives for another, with either separator.
pub(crate) fn resolve_relative_path(directory: &Path, relative: &str) -> PathBuf {
    directory.join(relative.replace('\\', "/"))
}
