//! Spreadsheets of numbers under named columns.

use crate::text::escape_controls;
use anyhow::Result;
use std::io::{self, Write};
use std::path::Path;

pub struct CsvWriter<'a>(csv::Writer<&'a mut dyn Write>);

impl CsvWriter<'_> {
    pub fn write_row(&mut self, numbers: impl serde::Serialize) -> io::Result<()> {
        Ok(self.0.serialize(numbers)?)
    }
}

/// Writes a CSV file, whole or not at all.
pub fn write_csv(
    path: &Path,
    headings: impl Iterator<Item = impl AsRef<str>>,
    rows: impl FnOnce(&mut CsvWriter) -> io::Result<()>,
) -> Result<()> {
    Ok(ullage_formats::write_atomically(path, |out| {
        // Quotes keep a name whole where a spreadsheet also splits at semicolons.
        let mut quoting = csv::WriterBuilder::new();
        let mut heading = quoting.quote_style(csv::QuoteStyle::Always).from_writer(&mut *out);
        heading.write_record(headings.map(|heading| escape_formula(heading.as_ref())))?;
        heading.into_inner().map_err(csv::IntoInnerError::into_error)?;
        let mut csv_writer = CsvWriter(csv::Writer::from_writer(out));
        rows(&mut csv_writer)?;
        csv_writer.0.flush()
    })?)
}

/// A spreadsheet runs what looks like a formula, unless an apostrophe comes first.
fn escape_formula(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("{}{}", if is_formula { "'" } else { "" }, escape_controls(name))
}
