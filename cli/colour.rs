//! The colours of pictures and plots.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const GREY: Self = Self([200, 204, 210]);

    /// A categorical colour. The first few indices, and any two consecutive ones, have distant
    /// hues.
    pub fn from_index(index: usize) -> Self {
        const GOLDEN_ANGLE_TURNS: f64 = 0.381_966;
        let hue = 0.58 + GOLDEN_ANGLE_TURNS * index as f64;
        let middle = [140.0, 165.0, 120.0][index / 5 % 3];
        let wave = |phase: f64| middle + 85.0 * (std::f64::consts::TAU * (hue - phase)).cos();
        Self([0.0, 1.0 / 3.0, 2.0 / 3.0].map(|phase| wave(phase) as u8))
    }

    /// The colour at `fraction`, from 0 to 1, of the way along evenly spaced stops.
    pub fn interpolate(stops: &[[u8; 3]], fraction: f64) -> Self {
        let position = fraction.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
        let index = (position as usize).min(stops.len() - 2);
        let blend = |channel: usize| {
            let [from, to] = [index, index + 1].map(|stop| f64::from(stops[stop][channel]));
            (from + (to - from) * (position - index as f64)).round() as u8
        };
        Self([0, 1, 2].map(blend))
    }

    pub fn scale_brightness(self, brightness: f32) -> Self {
        Self(self.0.map(|channel| (f32::from(channel) * brightness) as u8))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}
