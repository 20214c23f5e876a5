//! The tables of pipe fittings that `run` prints.

use crate::inspect::{format_fitting, get_segment_pump};
use crate::text::{Labelled, Table, format_count, format_number, format_quantity, print_paragraph};
use anyhow::Result;
use std::io::Write;
use ullage_engine::{FittingDef, FluidAmount, Head, PipeModel, PumpInfo, VesselId};
use ullage_formats::Scenario;

struct FittingState {
    def: FittingDef,
    head: Head,
    pump: Option<PumpInfo>,
    fluids: Vec<FluidAmount>,
}

impl FittingState {
    fn format_contents(&self, scenario: &Scenario, format_amount: fn(f64) -> String) -> String {
        if let Some(part) = self.def.containers_of() {
            return format!("in the containers of {}", part.format_label(scenario));
        }
        let fluids = self.fluids.iter().map(|fluid| {
            format!("{} {}", format_amount(fluid.amount), fluid.resource.format_label(scenario))
        });
        fluids.collect::<Vec<_>>().join(", ")
    }
}

pub fn print_fittings(
    scenario: &mut Scenario,
    vessels: &[VesselId],
    lists_all: bool,
    out: &mut impl Write,
) -> Result<()> {
    let (world, mut pressure, mut segments) = (&mut scenario.world, Vec::new(), Vec::new());
    for &vessel in vessels {
        for fitting in world.fittings(vessel)?.to_vec() {
            let state = FittingState {
                def: world.fitting(fitting)?,
                head: world.head(fitting)?,
                pump: get_segment_pump(world, fitting)?,
                fluids: world.get_fluid_amounts(fitting)?.collect(),
            };
            match world.get_pipe_model(world.fitting_part(fitting)?)? {
                PipeModel::Pressure => pressure.push(state),
                // A segment's pipes are all alike, and usually empty.
                PipeModel::Segment if lists_all || state.pump.is_some() => segments.push(state),
                PipeModel::Segment => {}
            }
        }
    }
    if pressure.len() > Table::MAX_ROWS && !lists_all {
        print_pressure_counts(&pressure, out)?;
    } else {
        Table::new(
            &["Fitting", ">Pressure", ">Suction", "Holds (thousandths, oldest first)"],
            lists_all,
        )
        .add_rows(pressure, |state| {
            let contents = state.format_contents(scenario, |amount| amount.to_string());
            [
                format_fitting(&state.def),
                state.head.pressure.to_string(),
                state.head.suction.to_string(),
                contents,
            ]
        })
        .print(out)?;
    }
    Table::new(&["Fitting", ">Moves per second", ">Rate", "Holds (thousandths)"], lists_all)
        .add_rows(segments, |state| {
            let [flow_rate, rate] = match state.pump {
                None => Default::default(),
                Some(pump) if pump.is_check_valve => {
                    [format_number(pump.flow_rate), "check valve".into()]
                }
                Some(pump) => [pump.flow_rate, pump.rate].map(format_number),
            };
            [
                format_fitting(&state.def),
                flow_rate,
                rate,
                state.format_contents(scenario, format_number),
            ]
        })
        .print(out)?;
    Ok(())
}

fn print_pressure_counts(states: &[FittingState], out: &mut impl Write) -> Result<()> {
    let stores = || states.iter().filter_map(|state| Some((state.def.capacity()?, &state.fluids)));
    let is_full = |(capacity, fluids): &(u32, &Vec<FluidAmount>)| {
        fluids.iter().map(|fluid| fluid.amount).sum::<f64>() == f64::from(*capacity)
    };
    let [full, empty, mixed, unpressurized] = [
        stores().filter(is_full).count(),
        stores().filter(|(_, fluids)| fluids.is_empty()).count(),
        stores().filter(|(_, fluids)| fluids.len() > 1).count(),
        states.iter().filter(|state| state.head == Head::default()).count(),
    ]
    .map(format_count);
    let total = format_quantity(states.len(), "pipe fitting");
    let text = format!(
        "\n  {total}: {full} full, {empty} empty, {mixed} with mixed fluids, {unpressurized} with no pressure (--all lists them)"
    );
    Ok(print_paragraph(out, &text)?)
}
