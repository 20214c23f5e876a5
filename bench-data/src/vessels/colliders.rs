//! The colliders of generated parts: primitives, and a few meshes that they share.

use glam::DVec2;
use std::f64::consts::TAU;
use ullage_engine::{ColliderDef, Mesh, MeshId, Result, Shape, World};

/// The kind of a part's collider.
#[derive(Clone, Copy)]
pub(super) enum ColliderKind {
    Box,
    Sphere,
    Cylinder,
    Capsule,
    Cone,
    /// A closed mesh of twelve sides.
    Barrel,
    /// A mesh that flares downward, open at both ends.
    Bell,
    /// A rounded mesh, open below.
    Dome,
    /// A mesh of four beams that one can see between.
    Girder,
}

/// Each fills a cube of side 1, with 48 triangles or, for the dome, 50.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meshes {
    barrel: MeshId,
    bell: MeshId,
    dome: MeshId,
    girder: MeshId,
}

#[derive(Default)]
struct MeshBuilder {
    vertices: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl MeshBuilder {
    /// Revolves an outline of (radius, y) about an upright axis through `centre`.
    fn revolve(mut self, centre: DVec2, sides: u32, outline: &[(f64, f64)]) -> Self {
        let first = self.vertices.len() as u32;
        for &(radius, y) in outline {
            for side in 0..sides {
                let angle = TAU * (f64::from(side) + 0.5) / f64::from(sides);
                let point = centre + DVec2::from_angle(angle) * radius;
                self.vertices.push([point.x, y, point.y]);
            }
        }
        for (ring, ends) in (0..).zip(outline.windows(2)) {
            let vertex_index = |up: u32, side: u32| {
                let on_axis = ends[up as usize].0 == 0.0;
                first + (ring + up) * sides + if on_axis { 0 } else { side % sides }
            };
            for side in 0..sides {
                if ends[0].0 > 0.0 {
                    self.triangles.push([
                        vertex_index(0, side),
                        vertex_index(1, side),
                        vertex_index(0, side + 1),
                    ]);
                }
                if ends[1].0 > 0.0 {
                    self.triangles.push([
                        vertex_index(0, side + 1),
                        vertex_index(1, side),
                        vertex_index(1, side + 1),
                    ]);
                }
            }
        }
        self
    }

    fn add_to(self, world: &mut World) -> Result<MeshId> {
        world.add_mesh(Mesh::new(self.vertices, self.triangles)?)
    }
}

impl Meshes {
    pub(super) fn add_to(world: &mut World) -> Result<Self> {
        let revolve_outline =
            |sides, outline| MeshBuilder::default().revolve(DVec2::ZERO, sides, outline);
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
        let girder = corners.into_iter().fold(MeshBuilder::default(), |mesh_builder, corner| {
            mesh_builder.revolve(DVec2::from(corner) * 0.44, 6, &[(0.06, -0.5), (0.06, 0.5)])
        });
        Ok(Self {
            barrel: revolve_outline(12, &[(0.0, -0.5), (0.5, -0.5), (0.5, 0.5), (0.0, 0.5)])
                .add_to(world)?,
            bell: revolve_outline(8, &[(0.5, -0.5), (0.4, -0.1), (0.15, 0.25), (0.3, 0.5)])
                .add_to(world)?,
            dome: revolve_outline(10, &[(0.5, -0.5), (0.44, -0.05), (0.26, 0.33), (0.0, 0.5)])
                .add_to(world)?,
            girder: girder.add_to(world)?,
        })
    }

    /// A collider with these full sizes.
    pub(super) fn build_collider(
        &self,
        collider_kind: ColliderKind,
        size: [f64; 3],
    ) -> ColliderDef {
        let (radius, height) = (size[0] / 2.0, size[1]);
        let scaled = |mesh| ColliderDef {
            scale: size,
            ..ColliderDef::new(Shape::Mesh { mesh, convex: false })
        };
        match collider_kind {
            ColliderKind::Box => ColliderDef::new(Shape::Box { size }),
            ColliderKind::Sphere => ColliderDef::new(Shape::Sphere { radius }),
            ColliderKind::Cylinder => ColliderDef::new(Shape::Cylinder { radius, height }),
            ColliderKind::Capsule => {
                ColliderDef::new(Shape::Capsule { radius, height: height - size[0] })
            }
            ColliderKind::Cone => {
                ColliderDef::new(Shape::Cone { radius, top_radius: radius / 3.0, height })
            }
            ColliderKind::Barrel => scaled(self.barrel),
            ColliderKind::Bell => scaled(self.bell),
            ColliderKind::Dome => scaled(self.dome),
            ColliderKind::Girder => scaled(self.girder),
        }
    }
}
