//! What a collider can be, and how rays are spread over a vessel.

use crate::error::{
    Result, check_limit, check_non_negative, check_number, check_positive, require,
};
use crate::ids::MeshId;
use bytemuck::{Pod, Zeroable};

/// The most rays along one side of a [`Sampling::Grid`].
pub const MAX_GRID_RAYS: u32 = 8192;

/// A collider's solid, centred on its own origin with its axis along y. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A box. One size may be 0, which makes a sheet.
    Box {
        /// Its full sizes along x, y and z.
        size: [f64; 3],
    },
    /// A ball.
    Sphere {
        /// Above 0.
        radius: f64,
    },
    /// A cylinder with flat ends.
    Cylinder {
        /// Above 0.
        radius: f64,
        /// From end to end; 0 makes a disc.
        height: f64,
    },
    /// A cylinder with half a ball on each end.
    Capsule {
        /// Above 0.
        radius: f64,
        /// Of the straight section alone.
        height: f64,
    },
    /// A cone, whole or cut short.
    Cone {
        /// At −y.
        radius: f64,
        /// At +y; 0 makes a point.
        top_radius: f64,
        /// From end to end.
        height: f64,
    },
    /// Two-sided triangles, in the mesh's own coordinates.
    Mesh {
        /// The asset.
        mesh: MeshId,
        /// Whether it stands for its convex hull.
        convex: bool,
    },
}

impl Shape {
    /// Refuses bad sizes. Whether a mesh exists is for the caller to check.
    pub(crate) fn check(self) -> Result<()> {
        match self {
            Self::Box { size } => {
                for length in size {
                    check_non_negative("a box's size", length)?;
                }
                let flat = size.iter().filter(|&&length| length == 0.0).count();
                require(flat < 2, "at most one of a box's sizes may be 0")?;
            }
            Self::Sphere { radius } => {
                check_positive("a sphere's radius", radius)?;
            }
            Self::Cylinder { radius, height } => {
                check_positive("a cylinder's radius", radius)?;
                check_non_negative("a cylinder's height", height)?;
            }
            Self::Capsule { radius, height } => {
                check_positive("a capsule's radius", radius)?;
                check_non_negative("a capsule's height", height)?;
            }
            Self::Cone { radius, top_radius, height } => {
                check_non_negative("a cone's radius", radius)?;
                check_non_negative("a cone's top radius", top_radius)?;
                check_non_negative("a cone's height", height)?;
                require(radius + top_radius > 0.0, "one of a cone's radii must be above 0")?;
            }
            Self::Mesh { .. } => {}
        }
        Ok(())
    }
}

/// Refuses a bad collider scale. A negative factor mirrors.
pub(crate) fn check_scale(scale: [f64; 3]) -> Result<[f64; 3]> {
    for factor in scale {
        let is_valid = (1e-12..=1e12).contains(&factor.abs());
        check_number("a collider's scale", factor, is_valid, "from 1e-12 to 1e12, of either sign")?;
    }
    Ok(scale)
}

/// A [`Shape`] as a column can hold it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedShape {
    sizes: [f64; 3],
    mesh: MeshId,
    kind: u64,
}

impl From<Shape> for PackedShape {
    fn from(shape: Shape) -> Self {
        let solid = |kind, sizes| Self { sizes, mesh: MeshId::default(), kind };
        match shape {
            Shape::Box { size } => solid(0, size),
            Shape::Sphere { radius } => solid(1, [radius, 0.0, 0.0]),
            Shape::Cylinder { radius, height } => solid(2, [radius, 0.0, height]),
            Shape::Capsule { radius, height } => solid(3, [radius, 0.0, height]),
            Shape::Cone { radius, top_radius, height } => solid(4, [radius, top_radius, height]),
            Shape::Mesh { mesh, convex } => {
                Self { sizes: [0.0; 3], mesh, kind: 5 + u64::from(convex) }
            }
        }
    }
}

impl From<PackedShape> for Shape {
    fn from(PackedShape { sizes, mesh, kind }: PackedShape) -> Self {
        let [radius, top_radius, height] = sizes;
        match kind {
            0 => Self::Box { size: sizes },
            1 => Self::Sphere { radius },
            2 => Self::Cylinder { radius, height },
            3 => Self::Capsule { radius, height },
            4 => Self::Cone { radius, top_radius, height },
            _ => Self::Mesh { mesh, convex: kind == 6 },
        }
    }
}

/// How rays are spread over a vessel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sampling {
    /// Each part gets rays to suit its own size, however large the vessel.
    #[default]
    Adaptive,
    /// One grid over the vessel's outline. It is right for the whole vessel, but parts smaller than
    /// a cell may read 0.
    Grid {
        /// Rays along each side, from 1 to [`MAX_GRID_RAYS`].
        rays: u32,
        /// Metres. A side gets fewer rays where they would be closer than this.
        min_spacing: f64,
    },
}

crate::storage::plain_state!(Sampling);

impl Sampling {
    /// The usual grid: 100 × 100 rays, however close.
    pub const GRID: Self = Self::Grid { rays: 100, min_spacing: 0.0 };

    pub(crate) fn check(self) -> Result<()> {
        if let Self::Grid { rays, min_spacing } = self {
            require(rays > 0, "a grid needs at least 1 ray along each side")?;
            check_limit("rays along a side of the grid", rays as usize, MAX_GRID_RAYS as usize)?;
            check_non_negative("the least spacing of rays", min_spacing)?;
        }
        Ok(())
    }
}
