//! `ullage exposure`.

use crate::colour::Colour;
use crate::input::{CommonOptions, Input, build_count_parser, create_usage_error};
use crate::inspect::{cast_all_parts, find_parts_without_colliders, measure_mesh_size};
use crate::output::{
    Output, OutputFormat, Progress, check_output_paths, print_diagnostic, print_json,
};
use crate::text::{
    Labelled, Table, format_count, format_labels, format_number, format_percent, format_quantity,
    format_vector, print_paragraph,
};
use crate::{csv_writer, image_renderer};
use anyhow::{Context, Result};
use serde::Serialize;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;
use ullage_engine::{
    Budget, MAX_GRID_RAYS, MAX_IMAGE_SIDE, MAX_NUMBER, MAX_TABLE_DIRECTIONS, PartId, Sampling,
    SurfaceLoad, VesselId, World,
};
use ullage_formats::{MeshFormat, Scenario, write_atomically};

/// Finds each part's area toward one direction, or over all directions
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true), after_help = "\
Examples:
  ullage exposure station.json --from 0,1,0
  ullage exposure probe.glb --from -1,0.5,1 --image probe.png
  ullage exposure station.json --table --directions 500 --csv areas.csv
  ullage exposure probe.json --from 1,0,0 --loads --about 0,1.2,0
  ullage exposure probe.json --table --loads --csv loads.csv")]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Casts one direction, which points from the vessel toward the source
    #[arg(long, group = "where", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = parse_direction)]
    from: Option<[f64; 3]>,
    /// Casts directions all round, and gives each part's mean, least and greatest area
    #[arg(long, group = "where")]
    table: bool,
    /// The vessel [default: the first]
    #[arg(long, value_name = "NAME")]
    vessel: Option<String>,
    /// How rays are spread [default: the file's, or else adaptive]
    #[arg(long, ignore_case = true)]
    sampling: Option<SamplingKind>,
    /// Rays along each side of a grid; implies `--sampling grid` [default: 100]
    #[arg(long, value_name = "N", value_parser = build_count_parser(1, MAX_GRID_RAYS as usize))]
    rays: Option<usize>,
    /// The least metres between a grid's rays; implies `--sampling grid` [default: 0]
    #[arg(long, value_name = "M", allow_negative_numbers = true, value_parser = parse_spacing)]
    min_spacing: Option<f64>,
    /// Directions in the table, an even number [default: 2000]
    #[arg(long, value_name = "N", conflicts_with = "from", value_parser = parse_direction_count)]
    directions: Option<u32>,
    /// Adds the force and torque per unit of pressure: each part's, or with `--table` the vessel's
    #[arg(long)]
    loads: bool,
    /// The point that torques are about, in metres [default: the vessel's origin]
    #[arg(long, value_name = "X,Y,Z", requires = "loads", allow_hyphen_values = true, value_parser = parse_point)]
    about: Option<[f64; 3]>,
    /// Adds each part's area averaged over the directions within this angle of `--from`
    #[arg(long, value_name = "DEGREES", conflicts_with = "table", allow_negative_numbers = true, value_parser = parse_cone_angle)]
    cone_angle: Option<f64>,
    /// Writes a spreadsheet with a row for each direction: each part's area, or with `--loads` the
    /// vessel's force and torque
    #[arg(long = "csv", visible_alias = "out", value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Writes the vessel as the source sees it, coloured by part
    #[arg(long, value_name = "FILE.png", conflicts_with = "table")]
    image: Option<PathBuf>,
    /// Pixels along the image's longer side
    #[arg(long, value_name = "N", default_value_t = 1200, requires = "image", value_parser = build_count_parser(16, MAX_IMAGE_SIDE))]
    image_size: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SamplingKind {
    /// Each part gets rays to suit its size
    Adaptive,
    /// One grid over the whole vessel, in which small parts may read 0
    Grid,
}

fn parse_direction(text: &str) -> Result<[f64; 3], &'static str> {
    let toward = parse_point(text)?;
    if toward == [0.0; 3] { Err("a direction must not be zero") } else { Ok(toward) }
}

/// Returns radians.
fn parse_cone_angle(text: &str) -> Result<f64, &'static str> {
    let degrees = text.parse().ok().filter(|degrees| (0.0..=180.0).contains(degrees));
    degrees.map(f64::to_radians).ok_or("give degrees from the cone's axis to its rim, 0 to 180")
}

fn parse_point(text: &str) -> Result<[f64; 3], &'static str> {
    let numbers = text.trim().trim_matches(['[', ']', '(', ')']).split(',');
    let numbers =
        numbers.map(|number| number.trim().parse().ok().filter(|x: &f64| x.abs() <= MAX_NUMBER));
    match numbers.collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
        _ => Err("give three finite numbers with commas between, such as -1,0.5,0"),
    }
}

fn parse_spacing(text: &str) -> Result<f64, &'static str> {
    let metres = text.parse().ok().filter(|metres| (0.0..=MAX_NUMBER).contains(metres));
    metres.ok_or("give a number of metres, 0 or more")
}

fn parse_direction_count(text: &str) -> Result<u32, String> {
    let fits = |count: &u32| count.is_multiple_of(2) && (6..=MAX_TABLE_DIRECTIONS).contains(count);
    text.parse().ok().filter(fits).ok_or_else(|| {
        format!("directions come in opposite pairs: give an even number from 6 to {MAX_TABLE_DIRECTIONS}")
    })
}

impl Arguments {
    fn convert_load(&self, load: &SurfaceLoad) -> Load {
        Load { force: load.force, torque: load.torque_about(self.about.unwrap_or_default()) }
    }

    fn resolve_sampling(&self, file_sampling: Sampling) -> Result<Sampling> {
        let has_grid_options = self.rays.is_some() || self.min_spacing.is_some();
        let mut sampling = match (self.sampling, file_sampling) {
            (Some(SamplingKind::Adaptive), _) if has_grid_options => {
                return Err(create_usage_error(
                    "--rays and --min-spacing are for `--sampling grid`",
                ));
            }
            (Some(SamplingKind::Adaptive), _) => Sampling::Adaptive,
            (kind, Sampling::Adaptive) if kind.is_some() || has_grid_options => Sampling::GRID,
            _ => file_sampling,
        };
        if let Sampling::Grid { rays, min_spacing } = &mut sampling {
            *rays = self.rays.map_or(*rays, |given| given as u32);
            *min_spacing = self.min_spacing.unwrap_or(*min_spacing);
        }
        Ok(sampling)
    }
}

pub fn run(arguments: &Arguments, common: &CommonOptions, out: &mut Output) -> Result<()> {
    let mut scenario = arguments.input.load(common.get_thread_count())?;
    let Arguments { out: csv_path, image, .. } = arguments;
    check_output_paths(
        &scenario,
        &[("--csv", OutputFormat::Csv, csv_path), ("--image", OutputFormat::Png, image)],
    )?;
    let vessel = arguments.input.find_vessel(&scenario, arguments.vessel.as_deref())?;
    let world = &mut scenario.world;
    let mut settings = world.exposure_settings(vessel)?;
    settings.sampling = arguments.resolve_sampling(settings.sampling)?;
    settings.table_directions = arguments.directions.unwrap_or(settings.table_directions);
    world.set_exposure_settings(vessel, &settings)?;
    if arguments.table {
        let keep_table = if arguments.loads { World::keep_load_table } else { World::keep_table };
        keep_table(world, vessel).with_context(|| arguments.input.get_display_name())?;
    }

    let uncovered_parts = find_parts_without_colliders(world, vessel)?;
    let parts = world.parts(vessel)?.to_vec();
    if !uncovered_parts.is_empty() {
        let names = format_labels(
            &uncovered_parts,
            if common.all { uncovered_parts.len() } else { 20 },
            &scenario,
        );
        let part_count = format_quantity(uncovered_parts.len(), "part");
        print_diagnostic(
            "warning",
            format_args!("no colliders, and so no area, on {part_count}: {names}"),
        );
    }
    let mut command = ExposureCommand { arguments, common, scenario, vessel, parts };
    match arguments.from {
        Some(toward) => command.run_direction(toward, out),
        None => command.run_table(out),
    }?;
    command.print_model_size(out)
}

struct ExposureCommand<'a> {
    arguments: &'a Arguments,
    common: &'a CommonOptions,
    scenario: Scenario,
    vessel: VesselId,
    parts: Vec<PartId>,
}

#[derive(Serialize)]
struct DirectionOutput<'a> {
    total: f64,
    #[serde(flatten)]
    load: Option<Load>,
    #[serde(skip_serializing_if = "Option::is_none")]
    view_area: Option<f64>,
    parts: Vec<DirectionRow<'a>>,
}

/// Per unit of pressure, with the torque about `--about`.
#[derive(Clone, Copy, Serialize)]
struct Load {
    force: [f64; 3],
    torque: [f64; 3],
}

/// The vessel's area and load from one direction.
#[derive(Serialize)]
struct LoadRow {
    toward: [f64; 3],
    area: f64,
    #[serde(flatten)]
    load: Load,
}

const LOAD_HEADINGS: [&str; 10] =
    ["x", "y", "z", "area", "force_x", "force_y", "force_z", "torque_x", "torque_y", "torque_z"];

fn write_load_rows(path: &Path, rows: &[LoadRow]) -> Result<()> {
    csv_writer::write_csv(path, LOAD_HEADINGS.iter(), |csv_writer| {
        rows.iter().try_for_each(|&LoadRow { toward, area, load }| {
            csv_writer.write_row((toward, area, load.force, load.torque))
        })
    })
}

/// Rounds to about 1% of `magnitude`, which is the precision of the rays.
fn format_rounded_vector(vector: [f64; 3], magnitude: f64) -> String {
    let step = 10f64.powf(magnitude.max(1e-30).log10().floor() - 2.0);
    format_vector(vector.map(|x| (x / step).round() * step + 0.0))
}

fn format_load(Load { force, torque }: Load, area: f64) -> [String; 2] {
    [format_rounded_vector(force, area), format_rounded_vector(torque, area * area.sqrt())]
}

#[derive(Serialize)]
struct DirectionRow<'a> {
    id: &'a str,
    colliders: u32,
    area: f64,
    centre: Option<[f64; 3]>,
    #[serde(flatten)]
    load: Option<Load>,
    #[serde(skip_serializing_if = "Option::is_none")]
    view_area: Option<f64>,
}

#[derive(Serialize)]
struct TableOutput<'a> {
    directions: usize,
    total: AreaStatistics,
    parts: Vec<TableRow<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    loads: Vec<LoadRow>,
}

#[derive(Serialize)]
struct TableRow<'a> {
    id: &'a str,
    #[serde(flatten)]
    areas: AreaStatistics,
}

/// Square metres over all directions.
#[derive(Clone, Copy, Serialize)]
struct AreaStatistics {
    mean: f64,
    least: f64,
    greatest: f64,
}

impl AreaStatistics {
    const EMPTY: Self = Self { mean: 0.0, least: f64::INFINITY, greatest: 0.0 };

    fn add(&mut self, area: f64, weight: f64) {
        self.mean += area * weight;
        self.least = self.least.min(area);
        self.greatest = self.greatest.max(area);
    }
}

impl ExposureCommand<'_> {
    /// Prints the size of a mesh file's model, because wrong units give plausible areas.
    fn print_model_size(&mut self, out: &mut Output) -> Result<()> {
        if self.common.json || MeshFormat::of(&self.arguments.input.file).is_none() {
            return Ok(());
        }
        let [x, y, z] =
            measure_mesh_size(&mut self.scenario.world, self.vessel)?.map(format_number);
        let text = format!(
            "\nThe model is {x} × {y} × {z} m along x, y and z. `--scale` and `--up` convert it."
        );
        Ok(print_paragraph(out, &text)?)
    }

    fn run_direction(&mut self, toward: [f64; 3], out: &mut Output) -> Result<()> {
        let world = &mut self.scenario.world;
        let areas = cast_all_parts(world, self.vessel, toward)
            .with_context(|| self.arguments.input.get_display_name())?;
        let total: f64 = areas.iter().map(|part| part.area).sum();
        if let Some(path) = &self.arguments.image {
            let png = image_renderer::render_png(
                world,
                self.vessel,
                toward,
                self.arguments.image_size,
                Colour::from_index,
            )?;
            write_atomically(path, |file| file.write_all(&png))?;
        }
        let (arguments, mut part_loads, mut view_areas) = (self.arguments, Vec::new(), Vec::new());
        let mut load = None;
        if arguments.loads {
            part_loads.resize(areas.len(), SurfaceLoad::default());
            load = Some(arguments.convert_load(&world.cast_loads(
                self.vessel,
                toward,
                &mut part_loads,
            )?));
        }
        if let Some(angle) = arguments.cone_angle {
            view_areas.resize(areas.len(), 0.0);
            world.cast_view_areas(self.vessel, toward, angle, &mut view_areas)?;
        }
        let view_area = arguments.cone_angle.map(|_| view_areas.iter().sum());
        match (&arguments.out, load) {
            (Some(path), Some(load)) => {
                write_load_rows(path, &[LoadRow { toward, area: total, load }])?
            }
            (Some(path), None) => {
                let row: Vec<_> = areas.iter().map(|part| part.area).collect();
                csv_writer::write_csv(path, self.build_headings().iter(), |csv_writer| {
                    csv_writer.write_row((toward, total, row))
                })?;
            }
            (None, _) => {}
        }
        let parts = self.parts.iter().zip(areas).enumerate().map(|(index, (&part, exposure))| {
            DirectionRow {
                id: self.scenario.names.of(part),
                colliders: exposure.colliders,
                area: exposure.area,
                centre: exposure.centre,
                load: part_loads.get(index).map(|load| arguments.convert_load(load)),
                view_area: view_areas.get(index).copied(),
            }
        });
        let output = DirectionOutput { total, load, view_area, parts: parts.collect() };
        if self.common.json {
            print_json(out, &output)
        } else {
            self.print_direction(toward, output, out)
        }
    }

    fn print_direction(
        &self,
        toward: [f64; 3],
        output: DirectionOutput,
        out: &mut Output,
    ) -> Result<()> {
        let (DirectionOutput { total, load, view_area, parts }, scenario) =
            (output, &self.scenario);
        let mut rows: Vec<_> = self.parts.iter().copied().zip(parts).collect();
        rows.retain(|(_, row)| row.colliders > 0);
        rows.sort_by(|a, b| b.1.area.total_cmp(&a.1.area));
        let exposed_count = rows.partition_point(|(_, row)| row.area > 0.0);
        let mut text = format!(
            "{} shows {} m² toward {}, with {} exposed and {} hidden.",
            self.vessel.format_label(scenario),
            format_number(total),
            format_vector(toward),
            format_quantity(exposed_count, "part"),
            format_count(rows.len() - exposed_count)
        );
        let mut headings = vec!["Part", ">Area (m²)", ">Share", "Centre (m)"];
        if let Some(area) = view_area {
            text += &format!(" Averaged over the cone, it shows {} m².", format_number(area));
            headings.push(">View area (m²)");
        }
        if let Some([force, torque]) = load.map(|load| format_load(load, total)) {
            text += &format!(
                " Per unit of pressure, its force is {force} m² and its torque {torque} m³."
            );
            headings.extend(["Force (m²)", "Torque (m³)"]);
        }
        print_paragraph(out, &text)?;
        Table::new(&headings, self.common.all)
            .add_rows(rows, |(part, row)| {
                let share =
                    if total > 0.0 { format_percent(row.area / total) } else { String::new() };
                let centre =
                    row.centre.map(|centre| format_rounded_vector(centre, row.area.sqrt()));
                let cells = [
                    part.format_label(scenario),
                    format_number(row.area),
                    share,
                    centre.unwrap_or("hidden".into()),
                ];
                let load = row.load.into_iter().flat_map(|load| format_load(load, row.area));
                cells
                    .into_iter()
                    .chain(row.view_area.map(format_number))
                    .chain(load)
                    .collect::<Vec<_>>()
            })
            .print(out)?;
        Ok(())
    }

    fn run_table(&mut self, out: &mut Output) -> Result<()> {
        let (vessel, mut progress) = (self.vessel, Progress::new("Casting"));
        let directions = loop {
            let budget = Budget::Time(Duration::from_millis(200));
            let status = self.scenario.world.cast_table(vessel, budget)?;
            progress.set_fraction(status.up_to_date as f64 / status.directions as f64);
            if status.to_cast == 0 {
                break status.directions;
            }
        };
        drop(progress);

        let mut areas = vec![0.0; self.parts.len()];
        let mut loads = Vec::new();
        if self.arguments.loads {
            for direction in 0..directions {
                let toward = self.scenario.world.table_direction(vessel, direction)?;
                let load = self.scenario.world.estimate_load(vessel, toward)?.0;
                loads.push(LoadRow {
                    toward,
                    area: load.area,
                    load: self.arguments.convert_load(&load),
                });
            }
            self.arguments.out.as_deref().map_or(Ok(()), |path| write_load_rows(path, &loads))?;
        } else if let Some(path) = &self.arguments.out {
            let (headings, world) = (self.build_headings(), &mut self.scenario.world);
            csv_writer::write_csv(path, headings.iter(), |csv_writer| {
                (0..directions).try_for_each(|direction| {
                    let toward =
                        world.table_direction(vessel, direction).map_err(io::Error::other)?;
                    world.table_entries(vessel, direction, &mut areas).map_err(io::Error::other)?;
                    let row: Vec<_> = areas.iter().map(|&area| area as f32).collect();
                    csv_writer.write_row((toward, areas.iter().sum::<f64>() as f32, row))
                })
            })?;
        }
        let (mut total, mut part_statistics) =
            (AreaStatistics::EMPTY, vec![AreaStatistics::EMPTY; areas.len()]);
        let weight = 1.0 / directions as f64;
        for direction in 0..directions {
            self.scenario.world.table_entries(vessel, direction, &mut areas)?;
            part_statistics
                .iter_mut()
                .zip(&areas)
                .for_each(|(statistics, &area)| statistics.add(area, weight));
            total.add(areas.iter().sum(), weight);
        }

        let scenario = &self.scenario;
        let mut rows: Vec<_> = self.parts.iter().copied().zip(part_statistics).collect();
        if self.common.json {
            let parts =
                rows.iter().map(|&(part, areas)| TableRow { id: scenario.names.of(part), areas });
            return print_json(
                out,
                &TableOutput { directions, total, parts: parts.collect(), loads },
            );
        }
        rows.sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
        let [mean, least, greatest] = [total.mean, total.least, total.greatest].map(format_number);
        let (name, directions) =
            (vessel.format_label(scenario), format_quantity(directions, "direction"));
        print_paragraph(
            out,
            &format!(
                "{name} shows {mean} m² on average over {directions}, from {least} to {greatest}."
            ),
        )?;
        if self.arguments.loads {
            let find_max = |select: fn(&Load) -> [f64; 3]| {
                let lengths = loads.iter().map(|row| glam::DVec3::from(select(&row.load)).length());
                format_number(lengths.fold(0.0, f64::max))
            };
            let (force, torque) = (find_max(|load| load.force), find_max(|load| load.torque));
            let text = format!(
                "Per unit of pressure, its greatest force is {force} m² and its greatest torque {torque} m³."
            );
            print_paragraph(out, &text)?;
        }
        Table::new(&["Part", ">Mean (m²)", ">Least", ">Greatest"], self.common.all)
            .add_rows(rows, |(part, exposure)| {
                [
                    part.format_label(scenario),
                    format_number(exposure.mean),
                    format_number(exposure.least),
                    format_number(exposure.greatest),
                ]
            })
            .print(out)?;
        Ok(())
    }

    fn build_headings(&self) -> Vec<String> {
        let parts = self.parts.iter().map(|&part| self.scenario.names.of(part));
        ["x", "y", "z", "total"].into_iter().chain(parts).map(str::to_owned).collect()
    }
}
