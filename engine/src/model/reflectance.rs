//! How a part's surface reflects.

use crate::error::{Result, check_number};
use bytemuck::{Pod, Zeroable};

/// The shares of incoming light or gas that a part reflects. It absorbs the rest, and by default all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Reflectance {
    /// Reflected as by a mirror, from 0 to 1.
    pub specular: f64,
    /// Scattered by Lambert's law, from 0 to 1 − `specular`.
    pub diffuse: f64,
}

impl Reflectance {
    pub(crate) fn check(self) -> Result<()> {
        /// Two decimals that add up to 1 may exceed it by a rounding, even as `f32`s.
        const MAX_SUM: f64 = 1.0 + 1e-6;
        for (name, share) in [("specular", self.specular), ("diffuse", self.diffuse)] {
            check_number(name, share, (0.0..=1.0).contains(&share), "from 0 to 1")?;
        }
        let sum = self.specular + self.diffuse;
        check_number("specular + diffuse", sum, sum <= MAX_SUM, "at most 1").map(drop)
    }
}
