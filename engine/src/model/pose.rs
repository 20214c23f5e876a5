//! Positions and rotations.

use crate::error::{MAX_NUMBER, Result, check_finite, require};
use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3};

/// Where one frame lies in another.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pose {
    /// Metres.
    pub position: [f64; 3],
    /// A quaternion x, y, z, w, of any length but 0.
    pub rotation: [f64; 4],
}

impl Default for Pose {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

crate::storage::plain_state!(Pose);

impl Pose {
    /// A pose with no rotation.
    pub const fn at(position: [f64; 3]) -> Self {
        Self { position, rotation: [0.0, 0.0, 0.0, 1.0] }
    }

    /// Poses are kept as given and normalised when used, so that a save reads back the same bits.
    pub(crate) fn checked(self) -> Result<Self> {
        for value in self.position {
            check_finite("a position", value)?;
        }
        for value in self.rotation {
            check_finite("a rotation", value)?;
        }
        let length = DQuat::from_array(self.rotation).length();
        require(length > 1e-30, "a rotation must not be all zeros; no rotation is [0, 0, 0, 1]")?;
        Ok(self)
    }

    pub(crate) fn get_rotation(&self) -> DQuat {
        DQuat::from_array(self.rotation).normalize()
    }

    /// A point of this frame, in the outer frame.
    pub(crate) fn transform_point(&self, point: DVec3) -> DVec3 {
        self.get_rotation() * point + DVec3::from(self.position)
    }

    /// A pose given in this frame, in the outer frame.
    pub(crate) fn compose(&self, inner: &Self) -> Self {
        // Within the limit on numbers, so that a save of it loads.
        let limit = DVec3::splat(MAX_NUMBER);
        Self {
            position: self.transform_point(inner.position.into()).clamp(-limit, limit).into(),
            rotation: (self.get_rotation() * inner.get_rotation()).to_array(),
        }
    }

    pub(crate) fn inverse(&self) -> Self {
        let conjugate = self.get_rotation().conjugate();
        Self {
            position: (conjugate * -DVec3::from(self.position)).into(),
            rotation: conjugate.to_array(),
        }
    }
}
