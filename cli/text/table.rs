//! Tables of aligned columns, which leave out what would not fit on a screen or two.

use super::numbers::format_quantity;
use super::terminal::{self, print_paragraph, wrap_text};
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

/// Spaces before each column.
const GAP: usize = 2;
/// A column of words is wrapped to no fewer characters than this.
const MIN_COLUMN_WIDTH: usize = 14;

/// A column's index, and its width in characters.
type Column = (usize, usize);

pub struct Table {
    /// The first is the headings.
    rows: Vec<Vec<String>>,
    is_right_aligned: Vec<bool>,
    /// The row limit, and the count of rows omitted.
    max_rows: usize,
    omitted_count: usize,
}

impl Table {
    /// The rows that a table shows, unless asked for all.
    pub const MAX_ROWS: usize = 30;

    /// A heading that begins with `>` makes its column right-aligned.
    pub fn new(headings: &[&str], all: bool) -> Self {
        Self {
            rows: vec![headings.iter().map(|text| text.trim_start_matches('>').into()).collect()],
            is_right_aligned: headings.iter().map(|text| text.starts_with('>')).collect(),
            max_rows: if all { usize::MAX } else { Self::MAX_ROWS },
            omitted_count: 0,
        }
    }

    /// Adds a row for each item. Those that will not be shown are only counted.
    pub fn add_rows<T, Cells: Into<Vec<String>>>(
        mut self,
        items: impl IntoIterator<Item = T>,
        mut cells: impl FnMut(T) -> Cells,
    ) -> Self {
        for item in items {
            if self.rows.len() > self.max_rows {
                self.omitted_count += 1;
            } else {
                self.rows.push(cells(item).into());
            }
        }
        self
    }

    /// Writes it after a blank line, without the columns that are empty, and within the terminal's
    /// width. With no rows it writes nothing.
    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        if self.rows.len() == 1 {
            return Ok(());
        }
        let mut columns: Vec<Column> = (0..self.is_right_aligned.len())
            .filter(|&index| self.rows[1..].iter().any(|row| !row[index].is_empty()))
            .map(|index| (index, self.rows.iter().map(|row| row[index].width()).max().unwrap_or(0)))
            .collect();
        writeln!(out)?;
        if terminal::get_width()
            .is_none_or(|max_width| self.shrink_columns(&mut columns, max_width))
        {
            self.rows.iter().try_for_each(|row| self.print_row(row, &columns, out))?;
        } else {
            self.rows[1..].iter().try_for_each(|row| self.print_record(row, out))?;
        }
        if self.omitted_count > 0 {
            let more = format_quantity(self.omitted_count, "more row");
            print_paragraph(out, &format!("  … and {more} (--all lists them)"))?;
        }
        Ok(())
    }

    /// Narrows the widest columns until all fit in `max_width`, if they can. Numbers are never wrapped,
    /// though their headings may be.
    fn shrink_columns(&self, columns: &mut [Column], max_width: usize) -> bool {
        let min_widths = |&(index, width): &Column| {
            let words = self.rows[0][index].split(' ');
            let whole = words.chain(self.rows[1..].iter().map(|row| &*row[index])).map(str::width);
            if self.is_right_aligned[index] {
                whole.max().unwrap_or(0)
            } else {
                width.min(MIN_COLUMN_WIDTH)
            }
        };
        let min_widths: Vec<_> = columns.iter().map(min_widths).collect();
        while columns.iter().map(|column| GAP + column.1).sum::<usize>() > max_width {
            let shrinkable = columns
                .iter_mut()
                .zip(&min_widths)
                .filter(|(column, min_widths)| column.1 > **min_widths);
            let Some((widest, _)) = shrinkable.max_by_key(|(column, _)| column.1) else {
                return false;
            };
            widest.1 -= 1;
        }
        true
    }

    fn print_row(
        &self,
        row: &[String],
        columns: &[Column],
        out: &mut impl Write,
    ) -> io::Result<()> {
        let cells: Vec<_> =
            columns.iter().map(|&(index, width)| wrap_text(&row[index], width, "")).collect();
        for depth in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = String::new();
            for (&(index, width), cell) in columns.iter().zip(&cells) {
                let text = cell.get(depth).map_or("", |text| text);
                let gap = &*" ".repeat(width.saturating_sub(text.width()));
                let [first, second] =
                    if self.is_right_aligned[index] { [gap, text] } else { [text, gap] };
                line.extend([&" ".repeat(GAP), first, second]);
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }

    /// Where columns do not fit: the first cell, and below it the others with their headings.
    fn print_record(&self, row: &[String], out: &mut impl Write) -> io::Result<()> {
        let named = |(heading, cell): (&String, &String)| match &**heading {
            "" => cell.clone(),
            _ => format!("{heading}: {cell}"),
        };
        let first = if self.is_right_aligned[0] {
            named((&self.rows[0][0], &row[0]))
        } else {
            row[0].clone()
        };
        print_paragraph(out, &format!("  {first}"))?;
        let mut line = String::new();
        for pair in
            self.rows[0].iter().zip(row).skip(1).filter(|pair| !pair.1.is_empty()).map(named)
        {
            let longer =
                if line.is_empty() { format!("    {pair}") } else { format!("{line}; {pair}") };
            if line.is_empty()
                || terminal::get_width().is_none_or(|max_width| longer.width() <= max_width)
            {
                line = longer;
            } else {
                print_paragraph(out, &std::mem::replace(&mut line, format!("    {pair}")))?;
            }
        }
        if line.is_empty() { Ok(()) } else { print_paragraph(out, &line) }
    }
}
