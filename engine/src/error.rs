//! Why a call was refused.

/// A refused call. The world is as it was before it.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The handle's thing has been removed, or the handle is null or another world's.
    #[error("no such {kind} in this world: it was removed, or the handle is not this world's")]
    StaleHandle {
        /// What the handle should stand for, such as `"part"`.
        kind: &'static str,
    },
    /// A number is out of its range.
    #[error("{what} must be {expected}, not {value:?}")]
    BadNumber {
        /// What the number is.
        what: &'static str,
        /// The range that it must be in.
        expected: &'static str,
        /// The number given.
        value: f64,
    },
    /// The call breaks a rule, which the text states.
    #[error("{0}")]
    Invalid(&'static str),
    /// The call would pass one of the engine's limits.
    #[error("too many {what}: the limit is {limit}")]
    Limit {
        /// What is counted.
        what: &'static str,
        /// The most that there may be.
        limit: usize,
    },
    /// A slice has the wrong length for the column that it sets or receives.
    #[error("the buffer has {given} entries, but {needed} are needed")]
    BufferLength {
        /// The length of the column.
        needed: usize,
        /// The length of the slice.
        given: usize,
    },
    /// A delta-v forecast has met an engine that can give no thrust.
    #[error("an engine consumes nothing that has a density: give its propellant one")]
    NoPropellant {
        /// The request with an `isp`.
        engine: crate::ids::RequestId,
    },
    /// The arena cannot grow.
    #[error(
        "{needed} more bytes would pass the {ceiling} that the memory ceiling or the system allows"
    )]
    OutOfMemory {
        /// Bytes asked for.
        needed: usize,
        /// The host's ceiling in bytes, or what the arena held when the system refused more.
        ceiling: usize,
    },
}

/// The result of a call that may be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The largest magnitude of any amount, rate, mass or length. Sums and products of such numbers
/// stay finite.
pub const MAX_NUMBER: f64 = 1e30;

/// Passes `value` on if `is_valid`, and otherwise says what it should have been.
#[inline]
pub(crate) fn check_number(
    what: &'static str,
    value: f64,
    is_valid: bool,
    expected: &'static str,
) -> Result<f64> {
    if is_valid { Ok(value) } else { Err(Error::BadNumber { what, expected, value }) }
}

#[inline]
pub(crate) fn check_finite(what: &'static str, value: f64) -> Result<f64> {
    check_number(what, value, value.abs() <= MAX_NUMBER, "a finite number from -1e30 to 1e30")
}

/// Also turns −0 into 0.
#[inline]
pub(crate) fn check_non_negative(what: &'static str, value: f64) -> Result<f64> {
    let is_valid = (0.0..=MAX_NUMBER).contains(&value);
    check_number(what, value + 0.0, is_valid, "a finite number from 0 to 1e30")
}

#[inline]
pub(crate) fn check_positive(what: &'static str, value: f64) -> Result<f64> {
    check_number(what, value, value > 0.0 && value <= MAX_NUMBER, "a number above 0, up to 1e30")
}

#[inline]
pub(crate) fn require(is_valid: bool, message: &'static str) -> Result<()> {
    if is_valid { Ok(()) } else { Err(Error::Invalid(message)) }
}

#[inline]
pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(Error::Limit { what, limit }) }
}

#[inline]
pub(crate) fn check_length(needed: usize, given: usize) -> Result<()> {
    if needed == given { Ok(()) } else { Err(Error::BufferLength { needed, given }) }
}
