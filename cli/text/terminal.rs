//! Fitting text to the terminal. Output that goes anywhere else is left as it is.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::LazyLock;
use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};
use unicode_width::UnicodeWidthStr;

/// Characters across, if standard output is a terminal that tells.
pub fn get_width() -> Option<usize> {
    static WIDTH: LazyLock<Option<usize>> = LazyLock::new(|| {
        console::Term::stdout().size_checked().map(|(_, column_count)| column_count.into())
    });
    *WIDTH
}

/// `text` in lines of at most `width`, with `indent` before all but the first.
pub fn wrap_text<'a>(text: &'a str, width: usize, indent: &'a str) -> Vec<Cow<'a, str>> {
    if text.width() <= width {
        return vec![text.into()];
    }
    // Long ids, as in a KSP2 export, read best when broken after an underscore.
    let words =
        WordSeparator::Custom(|line| Box::new(line.split_inclusive([' ', '_']).map(Word::from)));
    let options = Options::new(width).subsequent_indent(indent).word_separator(words);
    textwrap::wrap(text, options.word_splitter(WordSplitter::NoHyphenation))
}

/// Writes a line. What the terminal has no room for goes below, in line with its first word.
pub fn print_paragraph(out: &mut impl Write, text: &str) -> io::Result<()> {
    let Some(width) = get_width() else { return writeln!(out, "{text}") };
    for line in text.split('\n') {
        let indent = " ".repeat(line.len() - line.trim_start_matches([' ', '-']).len());
        wrap_text(line, width, &indent).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    }
    Ok(())
}
