//! The coordinates of one cast.

use glam::{DMat3, DVec3};
use ullage_kernels::rays::{Frame, View};

/// The view's x is right, its y is up and its z points to the source.
#[derive(Clone, Copy)]
pub(super) struct ViewFrame {
    /// In the vessel's frame.
    pub(super) axes: DMat3,
    pub(super) origin: DVec3,
    /// Metres in the view's unit of length.
    pub(super) unit: f64,
    frame: Frame,
}

impl ViewFrame {
    pub(super) fn new(frame: Frame, toward: DVec3) -> Self {
        let toward = toward.normalize();
        // Up is the vessel's y, unless the source is nearly along that.
        let up = if toward.y.abs() < 0.99 { DVec3::Y } else { DVec3::NEG_Z };
        let right = up.cross(toward).normalize();
        let axes = DMat3::from_cols(right, toward.cross(right), toward);
        Self { axes, origin: frame.centre.into(), unit: frame.size, frame }
    }

    /// `sealed` is [`View::sealed`].
    pub(super) fn to_view(self, sealed: bool) -> View {
        View { frame: self.frame, axes: self.axes.to_cols_array_2d(), sealed }
    }

    #[inline]
    pub(super) fn to_vessel_frame(self, point: DVec3) -> DVec3 {
        self.axes * point * self.unit + self.origin
    }
}
