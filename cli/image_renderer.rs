//! Pictures of a vessel from a direction.

use crate::colour::Colour;
use crate::inspect::cast_all_parts;
use anyhow::Result;
use ullage_engine::{Pixel, VesselId, World};

const BACKGROUND: Colour = Colour([246, 247, 249]);
/// Pixels around the vessel.
const MARGIN: usize = 12;

struct DepthImage {
    pixels: Vec<Option<Pixel>>,
    side: usize,
    /// Metres from one pixel to the next.
    pixel_size: f32,
}

/// Renders a PNG of `vessel` from `toward`, about `side` pixels on its longer side. `colour`
/// receives a part index.
pub fn render_png(
    world: &mut World,
    vessel: VesselId,
    toward: [f64; 3],
    side: usize,
    colour: impl Fn(usize) -> Colour,
) -> Result<Vec<u8>> {
    let pixels = world.exposure_image(vessel, toward, side)?;
    let area: f64 = cast_all_parts(world, vessel, toward)?.iter().map(|part| part.area).sum();
    let hits = || (0..pixels.len()).filter(|&index| pixels[index].is_some());
    let pixel_size = (area / hits().count().max(1) as f64).sqrt() as f32;
    let span = |along: &dyn Fn(usize) -> usize| {
        let (first, last) = (hits().map(along).min(), hits().map(along).max());
        first.unwrap_or(0) as isize - MARGIN as isize..(last.unwrap_or(side) + 1 + MARGIN) as isize
    };
    let (columns, rows) = (span(&|index| index % side), span(&|index| index / side));
    let image = DepthImage { pixels, side, pixel_size };

    let colours: Vec<_> = (0..world.parts(vessel)?.len()).map(colour).collect();
    let mut bytes = Vec::with_capacity(3 * columns.len() * rows.len());
    for y in rows.clone() {
        for x in columns.clone() {
            let shade_pixel = |pixel: Pixel| {
                colours[usize::from(pixel.part)].scale_brightness(image.get_brightness(x, y, pixel))
            };
            bytes.extend(image.get_pixel(x, y).map_or(BACKGROUND, shade_pixel).0);
        }
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, columns.len() as u32, rows.len() as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    writer.finish()?;
    Ok(file)
}

impl DepthImage {
    fn get_pixel(&self, x: isize, y: isize) -> Option<Pixel> {
        let inside = |index: isize| usize::try_from(index).ok().filter(|&index| index < self.side);
        self.pixels[inside(y)? * self.side + inside(x)?]
    }

    /// Brightness from 0 to 1, by the slope of the surface, and darker along a part's outline.
    fn get_brightness(&self, x: isize, y: isize, pixel: Pixel) -> f32 {
        let slope_toward = |dx, dy| {
            let other = self.get_pixel(x + dx, y + dy).filter(|other| other.part == pixel.part)?;
            Some((other.height - pixel.height) / self.pixel_size * (dx + dy) as f32)
        };
        let sides =
            [[slope_toward(-1, 0), slope_toward(1, 0)], [slope_toward(0, -1), slope_toward(0, 1)]];
        // The smaller slope is the one that does not cross a depth discontinuity.
        let [right, down] = sides.map(|slopes| {
            let slopes = slopes.into_iter().flatten().filter(|slope| slope.is_finite());
            slopes.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
        });
        // The light is above and to the left of the viewer.
        let facing = (0.35 * right + 0.45 * down + 0.82) / right.hypot(down).hypot(1.0);
        let outline = sides.iter().any(|[before, after]| before.is_some() && after.is_none());
        (0.55 + 0.45 * facing.clamp(0.0, 1.0)) * if outline { 0.72 } else { 1.0 }
    }
}
