//! Where results, messages and progress go.

use crate::input::create_usage_error;
use crate::text::escape_controls;
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use ullage_formats::Scenario;

/// Standard output.
pub type Output = io::BufWriter<io::StdoutLock<'static>>;

/// Writes a line to standard error, which may be closed.
pub fn print_diagnostic(kind: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{kind}: {}", escape_controls(&message.to_string()));
}

pub fn print_json(out: &mut impl Write, value: &impl serde::Serialize) -> Result<()> {
    serde_json::to_writer(&mut *out, value).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

/// What an output file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum OutputFormat {
    Json,
    Html,
    Csv,
    Png,
}

impl OutputFormat {
    /// Extensions that identify a format, and are rejected for any other.
    const KNOWN_EXTENSIONS: &str = "json html htm csv tsv xls xlsx ods pdf png jpg jpeg gif svg webp gltf glb obj stl craft sfs";

    /// Rejects a `path` whose extension identifies another format. Text formats allow unknown
    /// extensions such as `.txt`; PNG does not.
    pub fn check_extension(self, option: &str, path: &Path) -> Result<()> {
        let Some(extension) = path.extension().map(|name| name.to_string_lossy().to_lowercase())
        else {
            return Ok(());
        };
        let expected_extensions: &[&str] = match self {
            Self::Json => &["json"],
            Self::Html => &["html", "htm"],
            Self::Csv => &["csv"],
            Self::Png => &["png"],
        };
        let is_reserved =
            self == Self::Png || Self::KNOWN_EXTENSIONS.split(' ').any(|name| name == extension);
        if is_reserved && !expected_extensions.contains(&&*extension) {
            let (display_path, expected_extensions) = (path.display(), expected_extensions[0]);
            let format = expected_extensions.to_uppercase();
            let message = format!(
                "{display_path}: {option} writes {format}; end the name in .{expected_extensions}"
            );
            return Err(create_usage_error(&escape_controls(&message)));
        }
        Ok(())
    }
}

/// Rejects output paths that overwrite an input or each other, have no parent directory, or have
/// another format's extension. Each of `targets` includes its option name.
pub fn check_output_paths(
    scenario: &Scenario,
    targets: &[(&str, OutputFormat, &Option<PathBuf>)],
) -> Result<()> {
    let mut seen: Vec<(&str, PathBuf)> = Vec::new();
    for &(option, format, path) in targets {
        let Some(path) = path else { continue };
        let display_path = path.display();
        ensure!(
            option == "--save" || !scenario.was_read_from(path),
            "{display_path}: {option} would overwrite an input; name another file"
        );
        ensure!(!path.is_dir(), "{display_path}: {option} needs a file, and this is a folder");
        let Some(canonical_path) = canonicalize_output_path(path) else {
            anyhow::bail!("{display_path}: cannot write, as its folder does not exist");
        };
        if let Some((other, _)) = seen.iter().find(|(_, other_path)| *other_path == canonical_path)
        {
            anyhow::bail!("{display_path}: both {other} and {option} name this file");
        }
        format.check_extension(option, path)?;
        seen.push((option, canonical_path));
    }
    Ok(())
}

/// The canonical path of a file that may not exist yet.
fn canonicalize_output_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let directory = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        directory.is_dir().then_some(directory.join(path.file_name()?))
    })
}

/// A bar on standard error, if that is a terminal and the work takes long enough to need one.
pub struct Progress {
    label: &'static str,
    start_time: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    const DELAY: Duration = Duration::from_millis(300);
    const STEPS: u64 = 10_000;

    pub fn new(label: &'static str) -> Self {
        Self { label, start_time: Instant::now(), bar: None }
    }

    /// `fraction` is from 0 to 1.
    pub fn set_fraction(&mut self, fraction: f64) {
        if self.start_time.elapsed() < Self::DELAY {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent}%, {eta} left");
            ProgressBar::new(Self::STEPS)
                .with_style(style.expect("the template is well formed"))
                .with_prefix(self.label)
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_position((fraction * Self::STEPS as f64) as u64);
    }
}
