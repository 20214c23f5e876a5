//! Escaping, truncating and joining strings, and grouping the items that they list.

use super::numbers::format_count;
use std::borrow::Cow;
use std::hash::Hash;

/// Escapes line breaks, terminal controls and bidirectional overrides in `text`.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_control) {
        return text.into();
    }
    let escape =
        |c: char| if is_control(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// At most `max_count` characters, with the middle left out, since names often differ only at an end.
pub fn truncate_middle(text: &str, max_count: usize) -> Cow<'_, str> {
    if text.chars().nth(max_count).is_none() {
        return text.into();
    }
    let head: String = text.chars().take(max_count / 2).collect();
    let tail =
        text.char_indices().nth_back(max_count - max_count / 2 - 2).map_or(0, |(index, _)| index);
    format!("{head}…{}", &text[tail..]).into()
}

/// The first few of `items` in a phrase: "a", "a and b", "a, b and 5 more".
pub fn format_list<T: AsRef<str>>(
    items: impl ExactSizeIterator<Item = T>,
    max_count: usize,
) -> String {
    let total = items.len();
    let shown_count = if total <= max_count + 1 { total } else { max_count };
    let mut words: Vec<String> =
        items.take(shown_count).map(|item| item.as_ref().to_owned()).collect();
    if shown_count < total {
        words.push(format!("{} more", format_count(total - shown_count)));
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// Gathers the values of equal keys, in the order that the keys first come.
pub fn group_by_key<K: Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups = indexmap::IndexMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups.into_iter().collect()
}

/// Each item once, in the order that they first come.
pub fn deduplicate<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// "a to b", or "a" if the two read the same.
pub fn format_range([first, last]: [String; 2]) -> String {
    if first == last { first } else { format!("{first} to {last}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_controls_with_mixed_text_escapes_only_controls() {
        assert_eq!(escape_controls("Бак \"1\" \\ 水"), "Бак \"1\" \\ 水");
        assert_eq!(escape_controls("a\nb\x1b[2J\u{9b}\u{202e}"), r"a\nb\u{1b}[2J\u{9b}\u{202e}");
    }

    #[test]
    fn truncate_middle_with_long_name_keeps_both_ends() {
        assert_eq!(truncate_middle("水水水水水", 5), "水水水水水");
        assert_eq!(truncate_middle("αβγδεζηθ", 5), "αβ…ηθ");
    }

    #[test]
    fn format_list_with_one_extra_item_lists_it() {
        let list = |items: &[&str]| format_list(items.iter(), 2);
        assert_eq!(list(&[]), "");
        assert_eq!(list(&["a"]), "a");
        assert_eq!(list(&["a", "b", "c"]), "a, b and c");
        assert_eq!(list(&["a", "b", "c", "d"]), "a, b and 2 more");
    }
}
