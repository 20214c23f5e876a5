//! The page's markup. It has no script, and all of a user's text goes in through [`Escaped`].

use crate::colour::Colour;
use crate::text::{escape_controls, truncate_middle};
use std::borrow::Cow;
use std::fmt::{self, Display};

/// HTML-escaped text, for an element or a quoted attribute.
pub struct Escaped<T>(pub T);

impl<T: AsRef<str>> Display for Escaped<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        escape_controls(self.0.as_ref()).chars().try_for_each(|character| match character {
            '<' | '>' | '&' | '"' | '\'' => write!(out, "&#{};", u32::from(character)),
            _ => write!(out, "{character}"),
        })
    }
}

/// Appends formatted markup to a string.
macro_rules! append {
    ($page:expr, $($format:tt)*) => {
        $page.push_str(&format!($($format)*))
    };
}
pub(super) use append;

/// Pixels that text takes at the plots' size of 12, in a font as wide as any that is usual.
pub fn estimate_text_width(text: &str) -> f64 {
    let width = |character: char| match character {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | '\'' => 4.1,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' => 5.0,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 12.0,
        'a'..='z' | '0'..='9' | '_' => 7.7,
        _ if character.is_ascii() => 10.0,
        _ => 13.0,
    };
    text.chars().map(width).sum()
}

/// `text`, with as much of its middle left out as it takes to fit in `max_width` pixels.
pub fn truncate_to_width(text: &str, max_width: f64) -> Cow<'_, str> {
    let mut shorter =
        (3..=text.chars().count()).rev().map(|max_count| truncate_middle(text, max_count));
    shorter
        .find(|short| estimate_text_width(short) <= max_width)
        .unwrap_or_else(|| truncate_middle(text, 3))
}

/// SVG text within `max_width` pixels, with all of it in a tooltip if it is longer.
pub fn write_label(page: &mut String, [x, y]: [f64; 2], class: &str, text: &str, max_width: f64) {
    let short = truncate_to_width(text, max_width);
    let tooltip =
        if short == text { String::new() } else { format!("<title>{}</title>", Escaped(text)) };
    append!(
        page,
        r#"<text x="{x:.0}" y="{y:.0}" class="{class}">{tooltip}{}</text>"#,
        Escaped(short)
    );
}

/// Writes a legend of colours.
pub fn write_legend<T: AsRef<str>>(
    page: &mut String,
    entries: impl IntoIterator<Item = (Colour, T)>,
) {
    page.push_str(r#"<div class="key">"#);
    for (colour, meaning) in entries {
        append!(page, r#"<span><i style="background:{colour}"></i>{}</span>"#, Escaped(meaning));
    }
    page.push_str("</div>");
}

pub fn write_note(page: &mut String, text: impl AsRef<str>) {
    append!(page, "<p>{}</p>", Escaped(text));
}

/// Writes a collapsed table of at most `max_count` rows under `title`. A heading that begins with
/// `>` right-aligns its column.
pub fn write_table<const N: usize>(
    page: &mut String,
    title: &str,
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
    max_count: usize,
) {
    let total = rows.len();
    if total == 0 {
        return;
    }
    let class =
        headings.map(|heading| if heading.starts_with('>') { r#" class="right""# } else { "" });
    append!(page, "<details><summary>{}</summary><table><tr>", Escaped(title));
    for (heading, class) in headings.iter().zip(class) {
        append!(page, "<th{class}>{}", heading.trim_start_matches('>'));
    }
    for row in rows.take(max_count) {
        page.push_str("<tr>");
        row.iter()
            .zip(class)
            .for_each(|(cell, class)| append!(page, "<td{class}>{}", Escaped(cell)));
    }
    page.push_str("</table>");
    if total > max_count {
        write_note(
            page,
            format!("These are the first {max_count} of {}.", crate::text::format_count(total)),
        );
    }
    page.push_str("</details>");
}
