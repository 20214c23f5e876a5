//! What reaches a part, as sampling sums it and as a cast reports it.

use super::view_frame::ViewFrame;
use crate::model::Reflectance;
use glam::DVec3;
use std::ops::AddAssign;
use ullage_kernels::rays::{Moments, Reflection};

/// Integrals over the area of a part that one source reaches, in the view.
#[derive(Clone, Copy, Default)]
pub(super) struct SideSum {
    pub(super) area: f64,
    pub(super) position: DVec3,
    /// From reflection alone.
    pub(super) force: DVec3,
    pub(super) torque: DVec3,
}

impl SideSum {
    /// For `ray_count` rays of `ray_area` each, whose `moments` have x and y from `anchor`.
    #[inline]
    pub(super) fn from_rays(
        ray_count: f64,
        moments: &Moments,
        anchor: [f32; 2],
        ray_area: f64,
    ) -> Self {
        let anchor = DVec3::new(anchor[0].into(), anchor[1].into(), 0.0);
        let force = DVec3::from(moments.force);
        Self {
            area: ray_count * ray_area,
            position: (anchor * ray_count + DVec3::from(moments.position)) * ray_area,
            force: force * ray_area,
            torque: (anchor.cross(force) + DVec3::from(moments.torque)) * ray_area,
        }
    }
}

/// For the source and its opposite.
#[derive(Clone, Copy, Default)]
pub(super) struct PartSum(pub(super) [SideSum; 2]);

impl AddAssign for PartSum {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        for (sum, other) in self.0.iter_mut().zip(other.0) {
            sum.area += other.area;
            sum.position += other.position;
            sum.force += other.force;
            sum.torque += other.torque;
        }
    }
}

/// `None` for a surface that absorbs every ray, whose load needs no normals.
pub(super) fn to_reflection(reflectance: Reflectance) -> Option<Reflection> {
    let Reflectance { specular, diffuse } = reflectance;
    let reflection =
        Reflection { specular: (2.0 * specular) as f32, diffuse: (2.0 / 3.0 * diffuse) as f32 };
    (specular + diffuse > 0.0).then_some(reflection)
}

/// The push of a source on a part or a vessel, per unit of pressure. Multiply `force` and `torque`
/// by 4.56e-6 Pa for sunlight at 1 AU, or by density × speed² for free-molecular drag.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SurfaceLoad {
    /// The exposed area, in square metres.
    pub area: f64,
    /// Square metres, in the vessel's frame.
    pub force: [f64; 3],
    /// Cubic metres, about the vessel's origin.
    pub torque: [f64; 3],
}

impl SurfaceLoad {
    /// The torque about `point` in the vessel's frame, such as the centre of mass.
    pub fn torque_about(&self, point: [f64; 3]) -> [f64; 3] {
        (DVec3::from(self.torque) - DVec3::from(point).cross(self.force.into())).into()
    }

    pub(crate) fn add_scaled(&mut self, other: &Self, weight: f64) {
        let terms: &[f64; 7] = bytemuck::cast_ref(other);
        let sums: &mut [f64; 7] = bytemuck::cast_mut(self);
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * weight);
    }
}

/// One part's result in a cast. `side` is 0 for the source and 1 for its opposite.
pub(crate) struct PartResult<'a> {
    pub(super) sum: &'a PartSum,
    pub(super) view: &'a ViewFrame,
}

impl PartResult<'_> {
    /// Square metres.
    #[inline]
    pub(crate) fn get_area(&self, side: usize) -> f64 {
        self.sum.0[side].area * (self.view.unit * self.view.unit)
    }

    /// Toward the source; 0 where the area is. The cast must have asked for centres or loads.
    #[inline]
    pub(crate) fn compute_centre(&self) -> [f64; 3] {
        let SideSum { area, position, .. } = self.sum.0[0];
        if area > 0.0 {
            self.view.to_vessel_frame(position * area.recip()).into()
        } else {
            [0.0; 3]
        }
    }

    /// The cast must have asked for loads, with this `reflectance` for the part.
    #[inline]
    pub(crate) fn compute_load(&self, side: usize, reflectance: Reflectance) -> SurfaceLoad {
        let (sum, ViewFrame { axes, origin, unit, .. }) = (self.sum.0[side], *self.view);
        if sum.area == 0.0 {
            return SurfaceLoad::default();
        }
        let incident = DVec3::Z * (1.0 - reflectance.specular) * if side == 0 { -1.0 } else { 1.0 };
        let force = axes * (sum.force + incident * sum.area) * (unit * unit);
        let torque = axes * (sum.torque + sum.position.cross(incident)) * (unit * unit * unit);
        let (area, torque) = (self.get_area(side), torque + origin.cross(force));
        SurfaceLoad { area, force: force.into(), torque: torque.into() }
    }
}
