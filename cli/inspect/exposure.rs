//! A vessel's colliders and exposed areas.

use crate::text::clear_residue;
use fxhash::FxHashSet;
use glam::{DAffine3, DQuat, DVec3};
use ullage_engine::{PartArea, PartId, Pose, Result, Shape, VesselId, World};

/// Every part's exposure toward a direction, in the order of the vessel's parts.
pub fn cast_all_parts(
    world: &mut World,
    vessel: VesselId,
    toward: [f64; 3],
) -> Result<Vec<PartArea>> {
    let mut areas = vec![PartArea::default(); world.parts(vessel)?.len()];
    world.cast(vessel, toward, &mut areas)?;
    Ok(areas)
}

/// The parts with no collider that is switched on.
pub fn find_parts_without_colliders(world: &mut World, vessel: VesselId) -> Result<Vec<PartId>> {
    let mut solid = FxHashSet::default();
    for collider in world.colliders(vessel)?.to_vec() {
        if world.collider(collider)?.enabled {
            solid.insert(world.collider_part(collider)?);
        }
    }
    Ok(world.parts(vessel)?.iter().copied().filter(|part| !solid.contains(part)).collect())
}

/// The size in metres, along the axes of `vessel`, of the bounding box of its mesh colliders.
pub fn measure_mesh_size(world: &mut World, vessel: VesselId) -> Result<[f64; 3]> {
    let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for collider in world.colliders(vessel)?.to_vec() {
        let def = world.collider(collider)?;
        let Shape::Mesh { mesh, .. } = def.shape else { continue };
        let part_pose = world.part(world.collider_part(collider)?)?.pose;
        let transform =
            to_affine(part_pose) * to_affine(def.pose) * DAffine3::from_scale(def.scale.into());
        let mesh = world.mesh(mesh)?;
        // A vertex that no triangle uses is not part of the surface.
        for &index in mesh.triangles().as_flattened() {
            let point = transform.transform_point3(mesh.vertices()[index as usize].into());
            (min, max) = (min.min(point), max.max(point));
        }
    }
    let size = (max - min).max(DVec3::ZERO);
    Ok(size.to_array().map(|length| clear_residue(length, size.max_element())))
}

fn to_affine(pose: Pose) -> DAffine3 {
    let rotation = DQuat::from_array(pose.rotation).normalize();
    DAffine3::from_rotation_translation(rotation, pose.position.into())
}
