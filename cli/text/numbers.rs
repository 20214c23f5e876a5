//! Numbers and durations, to and from text.

pub const MINUTE: f64 = 60.0;
pub const HOUR: f64 = 3600.0;
pub const DAY: f64 = 86_400.0;
/// A Julian year.
pub const YEAR: f64 = 365.25 * DAY;

/// Below this a number is written with an exponent.
const MIN_FIXED_POINT: f64 = 1e-4;

/// A whole number with its thousands marked.
pub fn format_count(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// "1 part", "2 parts".
pub fn format_quantity(amount: usize, noun: &str) -> String {
    format!("{} {noun}{}", format_count(amount), if amount == 1 { "" } else { "s" })
}

/// "1st", "12th".
pub fn format_ordinal(rank: usize) -> String {
    let suffix = match (rank % 10, rank / 10 % 10) {
        (_, 1) | (0 | 4.., _) => "th",
        (last, _) => ["st", "nd", "rd"][last - 1],
    };
    format_count(rank) + suffix
}

/// Four significant digits, or all of the whole part. Only 0 reads as 0.
pub fn format_number(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".into()
    } else if !(MIN_FIXED_POINT..1e12).contains(&size) {
        format!("{value:.2e}")
    } else if size >= 999.95 {
        format!(
            "{}{}",
            if value < 0.0 { "-" } else { "" },
            indicatif::HumanCount(size.round() as u64)
        )
    } else {
        format_decimals(value, (3.0 - size.log10().floor()) as usize)
    }
}

/// An amount, or 0 if it is only what rounding left of about `whole`: too small to write without an
/// exponent, and within the part in 1e9 to which flow is exact.
pub fn clear_residue(amount: f64, whole: f64) -> f64 {
    if amount.abs() < (1e-9 * whole).min(MIN_FIXED_POINT) { 0.0 } else { amount }
}

pub fn format_vector(components: [f64; 3]) -> String {
    format!("[{}]", components.map(|x| format_number(x).replace(',', "")).join(", "))
}

/// With no zeros at the end.
fn format_decimals(value: f64, decimal_count: usize) -> String {
    let text = format!("{value:.decimal_count$}");
    if decimal_count == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// Only none reads as 0%, and only all as 100%.
pub fn format_percent(share: f64) -> String {
    match 100.0 * share {
        percentage if percentage > 0.0 && percentage < 0.5 => "<1%".into(),
        percentage if (99.5..100.0 - 1e-7).contains(&percentage) => ">99%".into(),
        percentage => format!("{percentage:.0}%"),
    }
}

/// Seconds, in the unit that suits them. Each unit ends where its four digits would round up to the
/// next one's first value, so that no duration has two spellings.
pub fn format_duration(seconds: f64) -> String {
    let (size, unit) = match seconds {
        0.0 => (1.0, "s"),
        ..999.95e-9 => (1e-9, "ns"),
        ..999.95e-6 => (1e-6, "µs"),
        ..99.995e-3 => (1e-3, "ms"),
        ..1.0 => (1.0, "s"),
        ..599.995 => return format!("{} s", format_decimals(seconds, 2)),
        _ if seconds < 119.95 * MINUTE => (MINUTE, "min"),
        _ if seconds < 47.995 * HOUR => (HOUR, "h"),
        _ if seconds < 365.15 * DAY => (DAY, "d"),
        _ => (YEAR, "y"),
    };
    format!("{} {unit}", format_number(seconds / size))
}

/// Reads seconds, or a number with a unit: `90min`, `3 days`.
pub fn parse_duration(text: &str) -> Result<f64, String> {
    let digits = text.trim().trim_end_matches(char::is_alphabetic);
    let size = match text.trim()[digits.len()..].to_lowercase().as_str() {
        "ms" => 1e-3,
        "" | "s" | "sec" | "second" | "seconds" => 1.0,
        "m" | "min" | "minute" | "minutes" => MINUTE,
        "h" | "hr" | "hour" | "hours" => HOUR,
        "d" | "day" | "days" => DAY,
        "w" | "week" | "weeks" => 7.0 * DAY,
        "y" | "yr" | "year" | "years" => YEAR,
        _ => f64::NAN,
    };
    match digits.trim().parse::<f64>().map(|number| number * size) {
        Ok(seconds) if seconds < 0.0 => Err("time runs only forward".into()),
        Ok(seconds) if seconds.is_finite() => Ok(seconds),
        _ => Err("give seconds, or one number with ms, s, min, h, d, w or y, such as 90min".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_number_across_magnitudes_keeps_four_digits() {
        let cases = [0.0, 1e-7, 0.012344, 71.5, 100.0, 999.96, -12_345.6, 3e20];
        let expected = ["0", "1.00e-7", "0.01234", "71.5", "100", "1,000", "-12,346", "3.00e20"];
        assert_eq!(cases.map(format_number), expected);
        assert_eq!(
            [0.0, 1e-9, 0.37, 0.9999, 1.0].map(format_percent),
            ["0%", "<1%", "37%", ">99%", "100%"]
        );
    }

    #[test]
    fn format_duration_at_unit_boundary_uses_larger_unit() {
        let ends = [1e-6, 1e-3, 0.1, 600.0, 2.0 * HOUR, 2.0 * DAY, YEAR];
        let expected = ["1 µs", "1 ms", "0.1 s", "10 min", "2 h", "2 d", "1 y"];
        assert_eq!(ends.map(format_duration), expected);
        assert_eq!(ends.map(|end| format_duration(end * (1.0 - 1e-6))), expected);
    }

    #[test]
    fn parse_duration_with_units_returns_seconds() {
        let cases = ["12.5", "1e3", "90min", "3d", "10Y", " 2 hours", "20ms"];
        let expected = [12.5, 1e3, 5400.0, 259_200.0, 315_576_000.0, 7200.0, 0.02];
        assert_eq!(cases.map(|text| parse_duration(text).unwrap()), expected);
        for bad in ["", "-1", "inf", "nan", "1e400", "3 fortnights", "1h30min", "1,5"] {
            assert!(parse_duration(bad).is_err(), "{bad}");
        }
        assert_eq!(
            [123.44, 5400.0, 10.0 * YEAR].map(format_duration),
            ["123.44 s", "90 min", "10 y"]
        );
    }
}
