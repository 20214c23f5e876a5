//! The options that commands share, and loading what they name.

use crate::output::print_diagnostic;
use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use std::path::PathBuf;
use ullage_engine::{MAX_THREADS, VesselId};
use ullage_formats::{Scenario, UpAxis};

/// The options of every command.
#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct CommonOptions {
    /// Prints JSON in place of the tables for people
    #[arg(long, global = true)]
    pub json: bool,
    /// Lists every row, where a table would summarise
    #[arg(long, global = true)]
    pub all: bool,
    /// Threads to use, which changes no result [default: one per core; for bench, 1]
    #[arg(long, global = true, value_name = "N", value_parser = build_count_parser(1, MAX_THREADS))]
    pub threads: Option<usize>,
}

impl CommonOptions {
    pub fn get_thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.unwrap_or_else(|| cores().min(MAX_THREADS))
    }
}

/// Parses a whole number from `min` to `max`.
pub fn build_count_parser(min: usize, max: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(min as u64..=max as u64)
}

/// The file that a command works on.
#[derive(clap::Args)]
pub struct Input {
    /// A scenario, a KSP1 craft or save, a KSP2 frame export, or a mesh (glTF, GLB, OBJ or STL)
    pub file: PathBuf,
    #[command(flatten)]
    pub options: LoadOptions,
}

/// How the argument `file` is read.
#[derive(Clone, clap::Args)]
pub struct LoadOptions {
    /// KSP1's GameData directory, for the parts of mods and expansions [default: stock parts only]
    #[arg(long, value_name = "DIRECTORY", requires = "file")]
    game_data: Option<PathBuf>,
    /// Loads a KSP1 vessel with unknown parts, and lists what is left out
    #[arg(long, requires = "file")]
    ignore_missing_parts: bool,
    /// The list of resources for a KSP2 export [default: the stock ones]
    #[arg(long, value_name = "FILE", requires = "file")]
    resources: Option<PathBuf>,
    /// Metres per unit of a mesh file, such as 0.001 for millimetres
    #[arg(
        long,
        value_name = "FACTOR",
        default_value_t = 1.0,
        requires = "file",
        allow_negative_numbers = true
    )]
    scale: f64,
    /// The axis that points up in a mesh file
    #[arg(long, value_name = "AXIS", default_value = "y", requires = "file", ignore_case = true)]
    up: Axis,
    #[command(flatten)]
    vessel: VesselArgument,
}

/// The value of `--vessel`, which each command defines with its own help text. Only that vessel is
/// loaded from a KSP1 save.
#[derive(Clone)]
struct VesselArgument(Option<String>);

impl clap::FromArgMatches for VesselArgument {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.try_get_one("vessel").ok().flatten().cloned()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|argument| *self = argument)
    }
}

impl clap::Args for VesselArgument {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    Y,
    Z,
}

impl Input {
    pub fn load(&self, threads: usize) -> Result<Scenario> {
        let LoadOptions { game_data, ignore_missing_parts, resources, scale, up, vessel } =
            self.options.clone();
        let mut options = ullage_formats::LoadOptions::default();
        (options.game_data, options.ignore_missing_parts) = (game_data, ignore_missing_parts);
        (options.resources, options.scale) = (resources, scale);
        options.up_axis = match up {
            Axis::Y => UpAxis::Y,
            Axis::Z => UpAxis::Z,
        };
        let is_ksp1_save =
            self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sfs"));
        options.vessel = vessel.0.filter(|_| is_ksp1_save);
        let mut scenario = options.load(&self.file)?;
        scenario.get_warnings().iter().for_each(|warning| print_diagnostic("warning", warning));
        scenario.world.set_threads(threads)?;
        scenario.world.prepare().with_context(|| self.get_display_name())?;
        Ok(scenario)
    }

    /// The vessel of that name, or else the first.
    pub fn find_vessel(&self, scenario: &Scenario, name: Option<&str>) -> Result<VesselId> {
        let vessel = match name {
            Some(name) => scenario.names.find(name),
            None => scenario.find_default_vessel(),
        };
        let vessel = vessel.with_context(|| self.get_display_name())?;
        // A docked guest's name resolves to the vessel that contains it.
        Ok(scenario.world.vessel(vessel)?.id)
    }

    pub fn get_display_name(&self) -> String {
        self.file.display().to_string()
    }
}

/// A usage error that clap cannot detect. The exit status is 2.
pub fn create_usage_error(message: &str) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).into()
}
