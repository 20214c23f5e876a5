//! Conversion of a mesh file's units and axes.

use crate::error::{Result, bail};
use glam::{DAffine3, DMat3, DVec3};

/// The axis that points up in a mesh file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpAxis {
    /// The axes stay as they are.
    #[default]
    Y,
    /// The model is rotated about x, so that (x, y, z) becomes (x, z, −y).
    Z,
}

/// The transform from the file's frame to metres with y up, or `None` for the identity.
pub(crate) fn build_conversion(scale: f64, up_axis: UpAxis) -> Result<Option<DAffine3>> {
    if !(1e-9..=1e9).contains(&scale) {
        bail!("scale must be from 1e-9 to 1e9, not {scale:?}");
    }
    let rotation = match up_axis {
        UpAxis::Y if scale == 1.0 => return Ok(None),
        UpAxis::Y => DMat3::IDENTITY,
        UpAxis::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
    };
    Ok(Some(DAffine3::from_mat3(rotation * scale)))
}
