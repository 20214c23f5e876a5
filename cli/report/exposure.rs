//! Pictures of the vessel, with each part coloured by its exposed area.

use super::html::{Escaped, append, write_legend, write_note, write_table};
use crate::colour::Colour;
use crate::image_renderer;
use crate::inspect::cast_all_parts;
use crate::text::{Labelled, format_number, format_percent, format_quantity, format_vector};
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use ullage_engine::VesselId;
use ullage_formats::Scenario;

/// Pixels.
const IMAGE_SIDE: usize = 640;
/// The size limit of one image. At half the side, even an incompressible image is smaller.
const MAX_IMAGE_BYTES: usize = 400_000;
const MAX_LISTED_PARTS: usize = 100;
/// Where the source is for a vessel with no named direction.
const DEFAULT_DIRECTION: [f64; 3] = [1.0, 0.5, 1.0];
/// From the least area to the most.
const AREA_COLOURS: [[u8; 3]; 4] = [[120, 60, 150], [215, 75, 90], [250, 155, 50], [255, 232, 90]];
const HIDDEN: Colour = Colour([105, 125, 155]);
/// The colours span this many powers of ten at most.
const MAX_DECADES: f64 = 3.0;

/// Draws the first of `vessels` that has colliders.
pub fn draw_view(
    page: &mut String,
    vessels: &[VesselId],
    time_label: &str,
    scenario: &mut Scenario,
) -> Result<()> {
    let world = &mut scenario.world;
    let Some(&vessel) =
        vessels.iter().find(|&&vessel| world.colliders(vessel).is_ok_and(|all| !all.is_empty()))
    else {
        write_note(page, "No part has colliders, so there is nothing to draw.");
        return Ok(());
    };
    let named = world.directions(vessel)?.next();
    let toward @ [x, y, z] = named.map_or(DEFAULT_DIRECTION, |(_, toward)| toward);
    let areas = cast_all_parts(world, vessel, toward)?;
    let mut exposed: Vec<_> = world
        .parts(vessel)?
        .iter()
        .zip(&areas)
        .map(|(&part, exposure)| (part, exposure.area))
        .collect();
    exposed.retain(|part| part.1 > 0.0);
    exposed.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f64 = exposed.iter().map(|part| part.1).sum();

    let source = named.map_or(String::new(), |(key, _)| key.format_label(scenario) + ", at ")
        + &format_vector(toward);
    let (name, parts) = (vessel.format_label(scenario), format_quantity(exposed.len(), "part"));
    write_note(
        page,
        format!(
            "{name} {time_label} shows {} m² toward {source}, on {parts}. Each part is coloured by its own area.",
            format_number(total)
        ),
    );
    let max_area = exposed.first().map_or(1.0, |part| part.1);
    let decades =
        exposed.last().map_or(0.0, |part| (max_area / part.1).log10()).clamp(0.5, MAX_DECADES);
    let shade = |area: f64| {
        if area > 0.0 {
            Colour::interpolate(&AREA_COLOURS, 1.0 + (area / max_area).log10() / decades)
        } else {
            HIDDEN
        }
    };
    let steps = [3.0, 2.0, 1.0, 0.0].map(|step| max_area / 10f64.powf(decades * step / 3.0));
    write_legend(
        page,
        [(HIDDEN, "in shadow".into())]
            .into_iter()
            .chain(steps.map(|area| (shade(area), format!("{} m²", format_number(area))))),
    );

    let side_direction = if x == 0.0 && z == 0.0 { [1.0, 0.0, 0.0] } else { [-z, 0.0, x] };
    page.push_str(r#"<div class="trio">"#);
    for (title, from) in [
        ("From the source", toward),
        ("From the side", side_direction),
        ("From behind", [-x, -y, -z]),
    ] {
        let mut render = |side| {
            image_renderer::render_png(&mut scenario.world, vessel, from, side, |part| {
                shade(areas[part].area)
            })
        };
        let mut png = render(IMAGE_SIDE)?;
        if png.len() > MAX_IMAGE_BYTES {
            png = render(IMAGE_SIDE / 2)?;
        }
        let (alt, data) = (Escaped(format!("{name}: {title}")), BASE64_STANDARD.encode(png));
        append!(
            page,
            r#"<figure><figcaption>{title}</figcaption><img alt="{alt}" src="data:image/png;base64,{data}"></figure>"#
        );
    }
    page.push_str("</div>");
    let rows = exposed.iter().map(|&(part, area)| {
        [part.format_label(scenario), format_number(area), format_percent(area / total)]
    });
    write_table(
        page,
        "The most exposed parts",
        ["Part", ">Area (m²)", ">Share"],
        rows,
        MAX_LISTED_PARTS,
    );
    Ok(())
}
