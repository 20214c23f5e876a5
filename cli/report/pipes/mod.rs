//! Maps of the pipes, by pressure, by pumps' flow and by fluid.

mod draw;
mod layout;

use super::html::{write_legend, write_note};
use crate::colour::Colour;
use crate::text::{Labelled, format_quantity};
use anyhow::Result;
use indexmap::IndexSet;
use layout::PipeMap;
use ullage_engine::{PipeModel, VesselId};
use ullage_formats::Scenario;

const MAX_FLUIDS: usize = 12;
/// From suction through none to pressure.
const PRESSURE_COLOURS: [[u8; 3]; 5] =
    [[24, 78, 170], [110, 165, 225], [205, 208, 213], [240, 150, 100], [190, 35, 35]];
const SHADE_COUNT: f64 = 16.0;
const OTHER_COLOUR: Colour = Colour([50, 55, 65]);

/// From an idle pump to one at its full rate.
const FLOW_COLOURS: [[u8; 3]; 3] = [[190, 35, 35], [235, 190, 60], [30, 140, 80]];

pub fn draw_view(page: &mut String, vessels: &[VesselId], scenario: &mut Scenario) -> Result<()> {
    let map = PipeMap::from_vessels(vessels, scenario)?;
    if map.nodes.is_empty() {
        write_note(page, "There are no pipes.");
        return Ok(());
    }
    write_note(page, map.format_caption());
    page.push_str(r#"<div class="pair">"#);
    let uses_model = |model| map.nodes.iter().any(|node| node.model == model);
    if uses_model(PipeModel::Pressure) {
        draw_pressures(page, &map);
    }
    if uses_model(PipeModel::Segment) {
        draw_flows(page, &map);
    }
    draw_fluids(page, &map, scenario);
    page.push_str("</div>");
    if map.omitted_count > 0 {
        write_note(
            page,
            format!("Not shown: {}.", format_quantity(map.omitted_count, "more fitting")),
        );
    }
    Ok(())
}

fn draw_flows(page: &mut String, map: &PipeMap) {
    page.push_str("<figure><figcaption>What each pump moves, of its rate</figcaption>");
    let shade = |share: f64| {
        Colour::interpolate(&FLOW_COLOURS, (share.min(1.0) * SHADE_COUNT).ceil() / SHADE_COUNT)
    };
    let entries =
        [(0.0, "nothing, or a closed valve"), (0.5, "half"), (1.0, "all, or an open valve")];
    write_legend(page, entries.map(|(share, label)| (shade(share), label.to_owned())));
    map.draw(page, "Pumps by flow", |node, _| match node.pump {
        None => Colour::GREY,
        Some(pump) if pump.flow_rate == 0.0 => shade(0.0),
        Some(pump) if pump.is_check_valve => shade(1.0),
        Some(pump) => shade(pump.flow_rate / pump.rate),
    });
    page.push_str("</figure>");
}

fn draw_pressures(page: &mut String, map: &PipeMap) {
    page.push_str("<figure><figcaption>Pressure less suction</figcaption>");
    let link_pressures = map.links.iter().flat_map(|link| link.pressures);
    let pressures = map.nodes.iter().map(|node| node.pressure).chain(link_pressures);
    let max_pressure = pressures.map(i32::abs).fold(2, i32::max);
    let shade = |pressure: i32| {
        Colour::interpolate(
            &PRESSURE_COLOURS,
            0.5 + (f64::from(pressure) / f64::from(max_pressure) * SHADE_COUNT).round()
                / SHADE_COUNT
                / 2.0,
        )
    };
    write_legend(
        page,
        [-max_pressure, -max_pressure / 2, 0, max_pressure / 2, max_pressure]
            .map(|pressure| (shade(pressure), pressure.to_string())),
    );
    map.draw(page, "Pipes by pressure", |_, pressure| shade(pressure));
    page.push_str("</figure>");
}

fn draw_fluids(page: &mut String, map: &PipeMap, scenario: &Scenario) {
    page.push_str("<figure><figcaption>The fluid that each holds most of</figcaption>");
    let mut fluids: IndexSet<_> = map.nodes.iter().filter_map(|node| node.dominant_fluid).collect();
    fluids.sort_unstable();
    let named = fluids
        .iter()
        .take(MAX_FLUIDS)
        .enumerate()
        .map(|(index, fluid)| (Colour::from_index(index), fluid.format_label(scenario)));
    let others = (fluids.len() > MAX_FLUIDS).then(|| (OTHER_COLOUR, "others".into()));
    write_legend(page, named.chain(others).chain([(Colour::GREY, "none of its own".into())]));
    map.draw(page, "Pipes by fluid", |node, _| {
        match node.dominant_fluid.and_then(|fluid| fluids.get_index_of(&fluid)) {
            Some(index) if index < MAX_FLUIDS => Colour::from_index(index),
            Some(_) => OTHER_COLOUR,
            None => Colour::GREY,
        }
    });
    page.push_str("</figure>");
}
