//! Shapes, meshes, colliders and occluders.

use crate::prelude::*;
use engine::OccluderBody;

/// What a shape is.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum ShapeKind {
    /// Of `size`.
    Box,
    /// Of `radius`.
    Sphere,
    /// Of `radius` and `height`.
    Cylinder,
    /// Of `radius`, with a straight section of `height`.
    Capsule,
    /// Of `radius` at -y, `top_radius` at +y, and `height`.
    Cone,
    /// The two-sided triangles of `mesh`.
    Mesh,
    /// The convex hull of `mesh`.
    Hull,
}
convert_enum!(ShapeKind, ShapeKind, "a shape's kind": Box, Sphere, Cylinder, Capsule, Cone, Mesh, Hull);

/// A solid, centred on its origin with its axis along y, in metres. The fields that its kind does not
/// name are ignored.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Shape {
    pub kind: MaybeUninit<ShapeKind>,
    pub size: Vec3,
    pub radius: f64,
    pub top_radius: f64,
    pub height: f64,
    pub mesh: MeshId,
}

impl Shape {
    fn from_kind(kind: ShapeKind) -> Self {
        Self { kind: kind.to_c(), ..Self::zeroed() }
    }
}

convert!(
    Shape,
    engine::Shape,
    rust: |Shape { kind, size, radius, top_radius, height, mesh }| match kind.to_rust()? {
        ShapeKind::Box => engine::Shape::Box { size: size.to_rust()? },
        ShapeKind::Sphere => engine::Shape::Sphere { radius },
        ShapeKind::Cylinder => engine::Shape::Cylinder { radius, height },
        ShapeKind::Capsule => engine::Shape::Capsule { radius, height },
        ShapeKind::Cone => engine::Shape::Cone { radius, top_radius, height },
        ShapeKind::Mesh => engine::Shape::Mesh { mesh: mesh.to_rust()?, convex: false },
        ShapeKind::Hull => engine::Shape::Mesh { mesh: mesh.to_rust()?, convex: true },
    },
    c: |shape| match shape {
        engine::Shape::Box { size: [x, y, z] } => ullage_shape_box(x, y, z),
        engine::Shape::Sphere { radius } => ullage_shape_sphere(radius),
        engine::Shape::Cylinder { radius, height } => ullage_shape_cylinder(radius, height),
        engine::Shape::Capsule { radius, height } => ullage_shape_capsule(radius, height),
        engine::Shape::Cone { radius, top_radius, height } => ullage_shape_cone(radius, top_radius, height),
        engine::Shape::Mesh { mesh, convex: false } => ullage_shape_of_mesh(mesh.to_c()),
        engine::Shape::Mesh { mesh, convex: true } => ullage_shape_hull(mesh.to_c()),
    },
);

/// A box of these full sizes. One may be 0, which makes a sheet.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_shape_box(x: f64, y: f64, z: f64) -> Shape {
    Shape { size: Vec3 { x, y, z }, ..Shape::from_kind(ShapeKind::Box) }
}

/// A ball.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_shape_sphere(radius: f64) -> Shape {
    Shape { radius, ..Shape::from_kind(ShapeKind::Sphere) }
}

/// A cylinder with flat ends.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_shape_cylinder(radius: f64, height: f64) -> Shape {
    Shape { radius, height, ..Shape::from_kind(ShapeKind::Cylinder) }
}

/// A cylinder of that height with half a ball on each end.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_shape_capsule(radius: f64, height: f64) -> Shape {
    Shape { radius, height, ..Shape::from_kind(ShapeKind::Capsule) }
}

/// A cone, cut short unless `top_radius` is 0.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_shape_cone(radius: f64, top_radius: f64, height: f64) -> Shape {
    Shape { radius, top_radius, height, ..Shape::from_kind(ShapeKind::Cone) }
}

/// A mesh's triangles.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_shape_of_mesh(mesh: MeshId) -> Shape {
    Shape { mesh, ..Shape::from_kind(ShapeKind::Mesh) }
}

/// A mesh's convex hull.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_shape_hull(mesh: MeshId) -> Shape {
    Shape { mesh, ..Shape::from_kind(ShapeKind::Hull) }
}

/// Copies a mesh for colliders and occluders to share. Each three indices make a triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_mesh(
    world: *mut World,
    vertices: *const Vec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    mesh: *mut MeshId,
) -> Status {
    write_with_result(world, mesh, |world| {
        let vertices = borrow_slice(vertices, vertex_count)?.iter().map(|vertex| vertex.to_rust());
        let (triangles, []) = borrow_slice(indices, index_count)?.as_chunks() else {
            return Err(FfiError::bad_number(
                "a count of indices",
                "a multiple of 3",
                index_count as f64,
            ));
        };
        Ok(world
            .add_mesh(engine::Mesh::new(vertices.collect::<Result<_>>()?, triangles.to_vec())?)?)
    })
}

/// Every mesh of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_meshes(
    world: *const World,
    meshes: *mut MeshId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| borrow_output_list(meshes, capacity, count)?.collect(world.meshes()))
}

/// A mesh's vertices, as given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_mesh_vertices(
    world: *const World,
    mesh: MeshId,
    vertices: *mut Vec3,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(vertices, capacity, count)?.copy(world.mesh(mesh.to_rust()?)?.vertices())
    })
}

/// A mesh's indices, as given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_mesh_indices(
    world: *const World,
    mesh: MeshId,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(indices, capacity, count)?
            .copy(world.mesh(mesh.to_rust()?)?.triangles().as_flattened())
    })
}

/// The triangles of a mesh's convex hull, on the same vertices. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_mesh_hull_indices(
    world: *const World,
    mesh: MeshId,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(indices, capacity, count)?
            .copy(world.mesh(mesh.to_rust()?)?.hull_triangles().as_flattened())
    })
}

/// Removes a mesh that nothing uses. It looks through the whole world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_mesh(world: *mut World, mesh: MeshId) -> Status {
    write_world(world, |world| Ok(world.remove_mesh(mesh.to_rust()?).map(drop)?))
}

/// Removes every mesh that nothing uses, and gives how many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_unused_meshes(
    world: *mut World,
    removed: *mut usize,
) -> Status {
    write_with_result(world, removed, |world| Ok(world.remove_unused_meshes()?))
}

/// A collider to add.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ColliderDef {
    pub shape: Shape,
    /// In its part's frame.
    pub pose: Pose,
    /// Along the shape's own axes. A negative factor mirrors.
    pub scale: Vec3,
    /// One that is switched off affects nothing.
    pub enabled: MaybeUninit<bool>,
    /// The host's own.
    pub user_data: u64,
    /// Set by the constructors. Leave it.
    pub seal: u32,
}
convert_struct!(sealed ColliderDef: shape, pose, scale, enabled, user_data);

/// A collider that is centred on its part, unscaled and switched on.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_collider_def_of(shape: Shape) -> ColliderDef {
    ColliderDef { shape, ..engine::ColliderDef::new(engine::Shape::Sphere { radius: 1.0 }).to_c() }
}

/// Gives a part a collider.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_collider(
    world: *mut World,
    part: PartId,
    def: *const ColliderDef,
    collider: *mut ColliderId,
) -> Status {
    write_with_result(world, collider, |world| {
        Ok(world.add_collider(part.to_rust()?, &read_value(def)?)?)
    })
}

/// Removes a collider, and hands it back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_collider(
    world: *mut World,
    collider: ColliderId,
    def: *mut ColliderDef,
) -> Status {
    write_with_result(world, def, |world| Ok(world.remove_collider(collider.to_rust()?)?))
}

/// A collider as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_collider(
    world: *const World,
    collider: ColliderId,
    def: *mut ColliderDef,
) -> Status {
    read_with_result(world, def, |world| Ok(world.collider(collider.to_rust()?)?))
}

/// The part that a collider belongs to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_collider_part(
    world: *const World,
    collider: ColliderId,
    part: *mut PartId,
) -> Status {
    read_with_result(world, part, |world| Ok(world.collider_part(collider.to_rust()?)?))
}

/// A vessel's colliders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_colliders(
    world: *mut World,
    vessel: VesselId,
    colliders: *mut ColliderId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(colliders, capacity, count)?.copy(world.colliders(vessel.to_rust()?)?)
    })
}

/// Moves a collider in its part's frame, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_collider_pose(
    world: *mut World,
    collider: ColliderId,
    pose: *const Pose,
) -> Status {
    write_world(world, |world| Ok(world.set_collider_pose(collider.to_rust()?, read_value(pose)?)?))
}

/// Sets a collider's scale, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_collider_scale(
    world: *mut World,
    collider: ColliderId,
    scale: Vec3,
) -> Status {
    write_world(world, |world| Ok(world.set_collider_scale(collider.to_rust()?, scale.to_rust()?)?))
}

/// Switches a collider on or off, in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_collider_enabled(
    world: *mut World,
    collider: ColliderId,
    enabled: MaybeUninit<bool>,
) -> Status {
    write_world(world, |world| {
        Ok(world.set_collider_enabled(collider.to_rust()?, enabled.to_rust()?)?)
    })
}

/// Something that shades a vessel and is no part of it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Occluder {
    /// Another vessel's colliders, or null for `shape`.
    pub vessel: VesselId,
    /// A solid that belongs to no vessel.
    pub shape: Shape,
    /// Along the shape's own axes.
    pub scale: Vec3,
    /// Its frame, in that of the vessel that it shades.
    pub pose: Pose,
}
convert!(
    Occluder,
    engine::Occluder,
    rust: |occluder| {
        let vessel: Option<_> = occluder.vessel.to_rust()?;
        let solid = OccluderBody::Shape { shape: occluder.shape.to_rust()?, scale: occluder.scale.to_rust()? };
        engine::Occluder { body: vessel.map_or(solid, OccluderBody::Vessel), pose: occluder.pose.to_rust()? }
    },
    c: |engine::Occluder { body, pose }| match body {
        OccluderBody::Vessel(vessel) => ullage_occluder_of_vessel(vessel.to_c(), pose.to_c()),
        OccluderBody::Shape { shape, scale } => {
            Occluder { scale: scale.to_c(), ..ullage_occluder_of_shape(shape.to_c(), pose.to_c()) }
        }
    },
);

/// Another vessel, as it moves and changes.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_occluder_of_vessel(vessel: VesselId, pose: Pose) -> Occluder {
    Occluder { vessel, pose, ..Occluder::zeroed() }
}

/// An unscaled solid.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_occluder_of_shape(shape: Shape, pose: Pose) -> Occluder {
    Occluder { shape, scale: [1.0; 3].to_c(), pose, ..Occluder::zeroed() }
}

/// Replaces all that shades a vessel besides its own parts. If only poses differ, they are written in
/// place, so it may be called on every tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_occluders(
    world: *mut World,
    vessel: VesselId,
    occluders: *const Occluder,
    occluder_count: usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        Ok(world
            .set_occluders(vessel.to_rust()?, read_slice(scratch, occluders, occluder_count)?)?)
    })
}

/// All that shades a vessel besides its own parts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_occluders(
    world: *const World,
    vessel: VesselId,
    occluders: *mut Occluder,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(occluders, capacity, count)?.collect(world.occluders(vessel.to_rust()?)?)
    })
}
