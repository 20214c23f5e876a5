//! The peers that are Rust crates.

use crate::soup::{Hits, Mode, Rays, Soup};
use obvhs::ray::{Ray, RayHit};
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;
use obvhs::{BvhBuildParams, bvh2, cwbvh};
use parry3d::shape::{CompositeShapeRef, TriMesh};
use std::time::Duration;

/// One triangle mesh.
pub fn build_parry_modes(soup: &Soup) -> Vec<Mode<'static>> {
    let vertices = soup.triangles.as_flattened().iter().map(|&corner| corner.into()).collect();
    let indices =
        (0..soup.triangles.len() as u32).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]);
    let mesh = TriMesh::new(vertices, indices.collect()).expect("a vessel has triangles");
    let cast = move |rays: &Rays, hits: &mut Hits| {
        for origin in rays.origins() {
            let ray = parry3d::query::Ray::new(
                origin.to_array().into(),
                rays.direction.to_array().into(),
            );
            if let Some((triangle, _)) =
                CompositeShapeRef(&mesh).cast_local_ray(&ray, f32::MAX, false)
            {
                hits.record_hit(triangle);
            }
        }
    };
    vec![Mode { name: "mesh".into(), cast: Box::new(cast) }]
}

/// Both kinds of tree, carefully built.
pub fn build_obvhs_modes(soup: &Soup) -> Vec<Mode<'static>> {
    let triangle =
        |&[a, b, c]: &[[f32; 3]; 3]| Triangle { v0: a.into(), v1: b.into(), v2: c.into() };
    let triangles: Vec<_> = soup.triangles.iter().map(triangle).collect();
    let (quality, mut build_time) = (BvhBuildParams::slow_build(), Duration::ZERO);
    let narrow = bvh2::builder::build_bvh2_from_tris(&triangles, quality, &mut build_time);
    let wide = cwbvh::builder::build_cwbvh_from_tris(&triangles, quality, &mut build_time);
    let orders = [narrow.primitive_indices.clone(), wide.primitive_indices.clone()];
    let [narrow_order, wide_order] = orders;
    vec![
        build_obvhs_mode("binary", &triangles, narrow_order, move |ray, hit, leaves| {
            narrow.ray_traverse(ray, hit, |ray, leaf| leaves[leaf].intersect(ray))
        }),
        build_obvhs_mode("wide", &triangles, wide_order, move |ray, hit, leaves| {
            wide.ray_traverse(ray, hit, |ray, leaf| leaves[leaf].intersect(ray))
        }),
    ]
}

fn build_obvhs_mode(
    name: &str,
    triangles: &[Triangle],
    order: Vec<u32>,
    traverse: impl Fn(Ray, &mut RayHit, &[RtTriangle]) -> bool + 'static,
) -> Mode<'static> {
    let leaves = order.iter().map(|&index| triangles[index as usize]);
    let leaves: Vec<_> = leaves.map(|face| RtTriangle::new(face.v0, face.v1, face.v2)).collect();
    let cast = move |rays: &Rays, hits: &mut Hits| {
        let mut ray = Ray::new_inf(Default::default(), rays.direction.to_array().into());
        for origin in rays.origins() {
            ray.origin = origin.to_array().into();
            let mut hit = RayHit::none();
            if traverse(ray, &mut hit, &leaves) {
                hits.record_hit(order[hit.primitive_id as usize]);
            }
        }
    };
    Mode { name: name.into(), cast: Box::new(cast) }
}
