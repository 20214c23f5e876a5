//! The `ullage` command.

mod bench;
mod check;
mod colour;
mod csv_writer;
mod demo;
mod exposure;
mod forecast;
mod generate;
mod graph;
mod image_renderer;
mod input;
mod inspect;
mod output;
mod recording;
mod report;
mod run;
mod stages;
mod text;

use clap::{Parser, Subcommand};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use ullage_bench_data::counting::CountingAllocator;

/// Runs, checks and times vessels' fuel flow, pipes and exposure.
///
/// FILE is a scenario (JSON), a KSP1 craft or save, a KSP2 frame export, or a mesh (glTF, GLB, OBJ
/// or STL). Results go to standard output and all else to standard error. The exit status is 0, 1
/// for bad input, or 2 for bad usage.
#[derive(Parser)]
#[command(name = "ullage", version, max_term_width = 100, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: input::CommonOptions,
}

const EXAMPLES: &str = "\
Examples:
  ullage demo
  ullage generate asparagus --parts 200 --staged --out rocket.json
  ullage check rocket.json
  ullage stages rocket.json
  ullage run rocket.json --seconds 10min --report flight.html
  ullage exposure rocket.json --from 1,0.5,-1 --image rocket.png

`ullage help COMMAND` has more for each command.";

#[derive(Subcommand)]
enum Command {
    /// Flies a 1,000-part rocket with all three systems, and tells what happened and how fast
    #[command(after_help = "Examples:\n  ullage demo\n  ullage demo --json")]
    Demo,
    Run(run::Arguments),
    Forecast(forecast::Arguments),
    Stages(stages::Arguments),
    Exposure(exposure::Arguments),
    Check(check::Arguments),
    Graph(graph::Arguments),
    Generate(generate::Arguments),
    Bench(bench::Arguments),
    /// Prints the JSON Schema of the scenario file, for editors to complete from
    #[command(after_help = "Examples:\n  ullage schema > scenario.schema.json")]
    Schema,
}

/// For `bench` and `demo`, which report how often a tick allocates.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    let Arguments { command, common } = Arguments::parse();
    let out = &mut BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let result = match command {
        Command::Demo => demo::run(&common, out),
        Command::Run(arguments) => run::run(&arguments, &common, out),
        Command::Forecast(arguments) => forecast::run(&arguments, &common, out),
        Command::Stages(arguments) => stages::run(&arguments, &common, out),
        Command::Exposure(arguments) => exposure::run(&arguments, &common, out),
        Command::Check(arguments) => check::run(&arguments, &common, out),
        Command::Graph(arguments) => graph::run(&arguments, &common, out),
        Command::Generate(arguments) => generate::run(&arguments, out),
        Command::Bench(arguments) => bench::run(&arguments, &common, out),
        Command::Schema => {
            writeln!(out, "{}", ullage_formats::schema().trim_end()).map_err(Into::into)
        }
    };
    match result.and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            if let Some(usage) = error.downcast_ref::<clap::Error>() {
                usage.exit();
            }
            output::print_diagnostic("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Whether the reader closed standard output. Files are written first, so nothing is lost.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
