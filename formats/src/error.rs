//! The cause and location of a read or write error.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A file that could not be read or written. It prints as one line: the file, the line or the item
/// that is invalid, and the cause.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<PathBuf>,
    line: Option<usize>,
    column: Option<usize>,
    /// The contexts from outermost to innermost, then the cause.
    message: String,
}

/// The category of the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The system could not read or write a file.
    Io,
    /// The content is invalid.
    Invalid,
    /// The content exceeds a limit.
    Limit,
}

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The category of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that was being read or written.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line of that file, counted from 1, if the error has a position in its text.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// A library's message may repeat any of the file, so it is truncated and kept to one line.
    pub(crate) fn new(kind: ErrorKind, cause: impl Display) -> Self {
        let message = truncate_text(&cause.to_string(), 600).replace(char::is_control, " ");
        Self(Box::new(Details { kind, file: None, line: None, column: None, message }))
    }

    /// For a `message` of bounded length, in which all of the file's text has passed [`quote`].
    pub(crate) fn from_quoted(message: String) -> Self {
        let mut error = Self::invalid("");
        error.0.message = message;
        error
    }

    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub(crate) fn with_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn with_column(mut self, column: usize) -> Self {
        self.0.column = Some(column);
        self
    }

    pub(crate) fn with_file(self, file: &Path) -> Self {
        let mut error = self.flatten_location();
        error.0.file = Some(file.to_owned());
        error
    }

    /// Prefixes `context`. If the error is in another file, that file's name and line follow it.
    pub(crate) fn add_context(self, context: impl Display) -> Self {
        let mut error = self.flatten_location();
        error.0.message = format!("{context}: {}", error.0.message);
        error
    }

    fn flatten_location(mut self) -> Self {
        if self.0.file.is_some() {
            self.0.message = self.to_string();
            (self.0.file, self.0.line, self.0.column) = (None, None, None);
        }
        self
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(
                out,
                "{}: ",
                truncate_text(&file.to_string_lossy(), 600).replace(char::is_control, " ")
            )?;
        }
        match (self.0.line, self.0.column) {
            (Some(line), Some(column)) => write!(out, "line {line}, column {column}: ")?,
            (Some(line), None) => write!(out, "line {line}: ")?,
            (None, _) => {}
        }
        out.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<ullage_engine::Error> for Error {
    fn from(error: ullage_engine::Error) -> Self {
        use ullage_engine::Error::{Limit, OutOfMemory};
        let limit = matches!(error, Limit { .. } | OutOfMemory { .. });
        Self::new(if limit { ErrorKind::Limit } else { ErrorKind::Invalid }, error)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error)
    }
}

/// Adds context to a result's error.
pub(crate) trait Context<T> {
    fn with_context<D: Display>(self, context: impl FnOnce() -> D) -> Result<T>;

    /// Adds the item's `kind` and `name` as context.
    fn with_item(self, kind: &str, name: &str) -> Result<T>
    where
        Self: Sized,
    {
        self.with_context(|| format!("{kind} {}", quote(name)))
    }
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    fn with_context<D: Display>(self, context: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| error.into().add_context(context()))
    }
}

/// Returns an error with a formatted cause.
macro_rules! bail {
    ($($cause:tt)*) => {
        return Err($crate::error::Error::invalid(format_args!($($cause)*)))
    };
}
pub(crate) use bail;

pub(crate) fn check_limit(description: &str, count: usize, limit: usize) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(make_limit_error(description, Some(count), limit))
}

/// `count` is `None` where reading stopped at the limit, so that the total is unknown.
pub(crate) fn make_limit_error(description: &str, count: Option<usize>, limit: usize) -> Error {
    let count = count.map(|count| format!(" ({count})")).unwrap_or_default();
    Error::new(
        ErrorKind::Limit,
        format_args!("too many {description}{count}: the limit is {limit}"),
    )
}

/// Adds `count` to `sum`, which must stay within `limit`.
pub(crate) fn add_within_limit(
    description: &str,
    sum: &mut usize,
    count: usize,
    limit: usize,
) -> Result<()> {
    *sum = sum.saturating_add(count);
    check_limit(description, *sum, limit)
}

fn truncate_text(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A user's text in quotes. Only what would break the line is escaped, so every script stays legible.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(truncate_text(text, 160)).to_string()
}

/// The message for an unknown `name`, with the most similar of the `known` names.
pub(crate) fn describe_unknown<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> String {
    let fold_case = |text: &str| truncate_text(text, 160).to_lowercase();
    let folded_name = fold_case(name);
    let similarity = |other: &str| strsim::jaro_winkler(&folded_name, &fold_case(other));
    let scored = known.map(|other| (similarity(other), other));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1))) {
        Some((_, nearest)) => {
            format!("unknown {kind} {}; the nearest is {}", quote(name), quote(nearest))
        }
        None => format!("unknown {kind} {}; none is defined", quote(name)),
    }
}
