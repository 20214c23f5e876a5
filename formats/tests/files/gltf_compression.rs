//! glTF files with meshopt and Draco compression.

use crate::gltf::build_glb;
use crate::meshes::collect_areas;
use crate::support::*;
use glam::DVec3;
use serde_json::{Value, json};
use ullage_formats::ErrorKind;
use ullage_formats::MeshFormat::Gltf;

/// A 2 × 1 plate of 16 triangles, which a skin and a morph target stretch to 4 × 1.5. Written by
/// `gltfpack -cc`, by `gltfpack -cz -ce khr -vpf`, and by glTF Transform with Draco.
pub const BOOMS: [&[u8]; 3] = [
    include_bytes!("fixtures/boom-ext-meshopt.glb"),
    include_bytes!("fixtures/boom-khr-meshopt.glb"),
    include_bytes!("fixtures/boom-draco.glb"),
];

/// A 2.5 × 4 panel whose indices are compressed in the mode `INDICES`.
pub const PANEL: &str = include_str!("fixtures/panel-meshopt-indices.gltf");

/// The JSON and the buffer of a GLB file with just those two chunks.
pub fn split_glb(bytes: &[u8]) -> (&[u8], &[u8]) {
    let json_length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let (json, rest) = bytes[20..].split_at(json_length);
    (json, &rest[8..])
}

#[test]
fn load_compressed_model_with_skin_and_morph_gives_expected_geometry() {
    for bytes in BOOMS {
        let triangles = &collect_triangles(&mut read_mesh(bytes, Gltf).unwrap())[0].1;
        let corners = triangles.as_flattened().iter().copied();
        let (min, max) =
            (corners.clone().reduce(DVec3::min).unwrap(), corners.reduce(DVec3::max).unwrap());
        assert_eq!(triangles.len(), 16);
        assert!(
            min.abs_diff_eq(DVec3::ZERO, 1e-3) && max.abs_diff_eq(DVec3::new(4.0, 1.5, 0.0), 1e-3),
            "{min} {max}"
        );
        assert!((sum_areas(triangles) - 6.0).abs() < 1e-2);
    }
}

#[test]
fn load_meshopt_index_sequence_gives_expected_area() {
    assert_eq!(collect_areas(read_mesh(PANEL, Gltf).unwrap()), [("panel".into(), 10.0)]);
}

#[test]
fn load_invalid_meshopt_view_is_rejected() {
    let (json, buffer) = split_glb(BOOMS[0]);
    for (key, value, fragment, kind) in [
        ("count", json!(1_u64 << 40), "decompressed bytes", ErrorKind::Limit),
        ("count", json!(1), "byteLength", ErrorKind::Invalid),
        ("count", json!(-1), "-1", ErrorKind::Invalid),
        ("byteOffset", json!(1 << 20), "cut off", ErrorKind::Invalid),
        ("byteLength", json!(3), "truncated", ErrorKind::Invalid),
        ("buffer", json!(1), "no data", ErrorKind::Invalid),
        ("mode", json!("LINES"), "LINES", ErrorKind::Invalid),
        ("filter", json!("LOG"), "LOG", ErrorKind::Invalid),
    ] {
        let mut document: Value = serde_json::from_slice(json).unwrap();
        document["bufferViews"][0]["extensions"]["EXT_meshopt_compression"][key] = value;
        let result = read_mesh(build_glb(document.to_string().as_bytes(), buffer), Gltf);
        assert_eq!(assert_rejected(result, &["buffer view 0", fragment]).kind(), kind);
    }
}
