//! Error codes, their messages, and the check that header and library match.

use crate::abi::ABI;
use std::cell::Cell;
use std::ffi::c_char;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use ullage_engine::Error;
use ullage_formats::ErrorKind;

/// How a call went. Anything but OK leaves a message for `ullage_last_error`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(i32)]
pub enum Status {
    /// It worked.
    Ok,
    /// A pointer is null or misaligned.
    BadPointer,
    /// A number, enum, bool or string is out of its range.
    BadValue,
    /// The handle is null or another world's, or its thing was removed.
    StaleHandle,
    /// A buffer is too short, or a column has the wrong length.
    BufferLength,
    /// The call or the file breaks a rule.
    Invalid,
    /// It would pass one of the engine's limits.
    Limit,
    /// It would pass the memory ceiling, or the system has no more.
    OutOfMemory,
    /// A file could not be read or written.
    Io,
    /// Another call is using the world or the snapshot.
    Busy,
    /// The header and the library are of different versions.
    WrongAbi,
    /// A bug in Ullage. A world that it was changing can now only be destroyed.
    Panic,
}

/// The error of a failed call.
pub(crate) enum FfiError {
    Engine(Error),
    File(ullage_formats::Error),
    /// A subject and what is wrong with it.
    Other(Status, &'static str, &'static str),
}

pub(crate) type Result<T> = std::result::Result<T, FfiError>;

impl From<Error> for FfiError {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl From<ullage_formats::Error> for FfiError {
    fn from(error: ullage_formats::Error) -> Self {
        Self::File(error)
    }
}

impl FfiError {
    pub(crate) fn bad_number(subject: &'static str, expected: &'static str, value: f64) -> Self {
        Error::BadNumber { what: subject, expected, value }.into()
    }

    #[cold]
    fn report(self) -> Status {
        match self {
            Self::Engine(error) => {
                set_last_error(format_args!("{error}"));
                match error {
                    Error::StaleHandle { .. } => Status::StaleHandle,
                    Error::BadNumber { .. } => Status::BadValue,
                    Error::Limit { .. } => Status::Limit,
                    Error::BufferLength { .. } => Status::BufferLength,
                    Error::OutOfMemory { .. } => Status::OutOfMemory,
                    _ => Status::Invalid,
                }
            }
            Self::File(error) => {
                set_last_error(format_args!("{error}"));
                match error.kind() {
                    ErrorKind::Io => Status::Io,
                    ErrorKind::Invalid => Status::Invalid,
                    ErrorKind::Limit => Status::Limit,
                }
            }
            Self::Other(status, subject, problem) => {
                set_last_error(format_args!("{subject} {problem}"));
                status
            }
        }
    }
}

const MESSAGE_BYTES: usize = 2048;

// A fixed buffer needs no destructor, which would keep a host from unloading the library.
thread_local!(static MESSAGE: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) });

fn set_last_error(message: std::fmt::Arguments) {
    let mut bytes = [0; MESSAGE_BYTES];
    let is_truncated = (&mut bytes[..MESSAGE_BYTES - 1]).write_fmt(message).is_err();
    if is_truncated && let Err(split) = str::from_utf8(&bytes) {
        bytes[split.valid_up_to()] = 0;
    }
    MESSAGE.set(bytes);
}

/// Runs `body`, and converts an error or a panic to a status and a message.
#[inline]
pub(crate) fn catch_errors(body: impl FnOnce() -> Result<()>) -> Status {
    // A panic poisons the lock of whatever it was changing, so no broken state is seen again.
    let outcome =
        catch_unwind(AssertUnwindSafe(|| body().map_or_else(FfiError::report, |()| Status::Ok)));
    outcome.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        set_last_error(format_args!("a bug in Ullage: {text}"));
        Status::Panic
    })
}

/// Why the calling thread's latest failed call failed, in UTF-8, or "" if none has. The thread's
/// next failure overwrites it.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn ullage_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Fails unless the library was built from the declarations that you compiled against. Call it
/// first, with `ULLAGE_ABI`.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_check_abi(abi: u64) -> Status {
    let problem = concat!("does not match this build of Ullage ", env!("CARGO_PKG_VERSION"));
    let mismatch = FfiError::Other(Status::WrongAbi, "the header or binding in use", problem);
    catch_errors(|| if abi == ABI { Ok(()) } else { Err(mismatch) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ffi::write_world;
    use crate::world::{World, ullage_tick};

    fn get_last_error() -> String {
        // SAFETY: the thread's buffer always holds a NUL.
        unsafe { std::ffi::CStr::from_ptr(ullage_last_error()) }.to_str().unwrap().to_owned()
    }

    #[test]
    fn call_with_panic_returns_status_and_poisons_world() {
        let mut world = World::from_scenario(Default::default());
        // SAFETY: the world is live.
        unsafe {
            assert_eq!(write_world(&mut world, |_| panic!("row {}", 7)), Status::Panic);
            assert_eq!(get_last_error(), "a bug in Ullage: row 7");
            assert_eq!(ullage_tick(&mut world), Status::Panic);
        }
    }

    #[test]
    fn set_last_error_with_long_message_truncates_at_char_boundary() {
        set_last_error(format_args!("{}", "é".repeat(MESSAGE_BYTES)));
        assert_eq!(get_last_error(), "é".repeat(MESSAGE_BYTES / 2 - 1));
    }
}
