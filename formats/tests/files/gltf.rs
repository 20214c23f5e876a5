//! glTF and GLB files.

use crate::meshes::collect_areas;
use crate::support::*;
use base64::Engine;
use glam::DVec3;
use serde_json::{Value, json};
use ullage_formats::MeshFormat::Gltf;
use ullage_formats::{Result, Scenario};

/// A square of side 2 in 32 triangles, whose middle is raised by 0.5, from Draco's own encoder.
pub const TENT: &[u8] = include_bytes!("fixtures/tent.drc");

/// A document with no nodes, whose meshes each give the unit square in another way, and its buffer.
pub fn build_document() -> (Value, Vec<u8>) {
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let views: [Vec<u8>; 6] = [
        floats(&[0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.]),
        vec![0, 1, 2, 0, 2, 3, 0, 1, 3, 2, 0, 0],
        vec![0, 0, 0, 9, 255, 0, 0, 9, 255, 255, 0, 9, 0, 255, 0, 9],
        floats(&[2., 0., 0., 2., 1., 0.]),
        floats(&[0., 0., 0., 0., 0., 5.]),
        TENT.to_vec(),
    ];
    let mut start = 0;
    let mut listed = views.each_ref().map(|view| {
        start += view.len();
        json!({"buffer": 0, "byteOffset": start - view.len(), "byteLength": view.len()})
    });
    listed[2]["byteStride"] = json!(4);
    let points = |view, count| json!({"bufferView": view, "componentType": 5126, "type": "VEC3", "count": count});
    let indices = |start, count| json!({"bufferView": 1, "byteOffset": start, "componentType": 5121, "type": "SCALAR", "count": count});
    let mut stretched = points(0, 4);
    stretched["sparse"] = json!({"count": 2, "indices": {"bufferView": 1, "byteOffset": 1, "componentType": 5121}, "values": {"bufferView": 3}});
    let mesh = |name, primitive| json!({"name": name, "primitives": [primitive], "extras": "any"});
    let document = json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_mesh_quantization", "KHR_texture_basisu", "KHR_draco_mesh_compression"],
        "buffers": [{"byteLength": start}, {"byteLength": 9, "uri": "absent.bin"}],
        "bufferViews": listed,
        "accessors": [
            points(0, 4), indices(0, 6), indices(6, 4),
            {"bufferView": 2, "componentType": 5121, "normalized": true, "type": "VEC3", "count": 4},
            stretched, points(4, 2), {"componentType": 5126, "type": "VEC3", "count": 25}
        ],
        "meshes": [
            mesh("list", json!({"attributes": {"POSITION": 0}, "indices": 1, "material": 7})),
            mesh("strip", json!({"attributes": {"POSITION": 0}, "indices": 2, "mode": 5})),
            mesh("fan", json!({"attributes": {"POSITION": 0}, "mode": 6})),
            mesh("quantized", json!({"attributes": {"POSITION": 3}, "indices": 1})),
            mesh("sparse", json!({"attributes": {"POSITION": 4}, "indices": 1})),
            mesh("lines", json!({"attributes": {"POSITION": 0}, "mode": 1})),
            mesh("draco", json!({"attributes": {"POSITION": 6}, "extensions": {
                "KHR_draco_mesh_compression": {"bufferView": 5, "attributes": {"POSITION": 0}}}})),
        ],
        "images": [{"uri": "absent.png"}],
        "textures": [{"source": "not even a number"}],
    });
    (document, views.concat())
}

/// Nodes for every mesh, with children, a matrix and copies.
pub fn build_full_document() -> (Value, Vec<u8>) {
    let (mut document, buffer) = build_document();
    document["nodes"] = json!([
        {"mesh": 0, "name": "a", "children": [1, 2], "scale": [2, 1, -1], "translation": [1, 2, 3]},
        {"mesh": 1, "rotation": [0, 0, 0.38, 0.92]},
        {"mesh": 2, "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 4, 5, 6, 1]},
        {"mesh": 3, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 5}}}},
        {"mesh": 4}, {"mesh": 5}, {"mesh": 6}
    ]);
    (document["scene"], document["scenes"]) = (json!(0), json!([{"nodes": [0, 3, 4, 5, 6]}]));
    (document, buffer)
}

pub fn build_glb(json: &[u8], buffer: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8], bytes: &[u8], pad: u8| {
        let mut bytes = bytes.to_vec();
        bytes.resize(bytes.len().next_multiple_of(4), pad);
        [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
    };
    let chunks = [chunk(b"JSON", json, b' '), chunk(b"BIN\0", buffer, 0)].concat();
    [b"glTF", &2_u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks[..]].concat()
}

pub fn embed_data_uri(mut document: Value, buffer: &[u8]) -> String {
    let data = base64::engine::general_purpose::STANDARD.encode(buffer);
    document["buffers"][0]["uri"] = json!(format!("data:application/octet-stream;base64,{data}"));
    format!("{document:#}")
}

fn read_edited(edit: impl FnOnce(&mut Value, &mut Vec<u8>)) -> Result<Scenario> {
    let (mut document, mut buffer) = build_document();
    document["nodes"] = json!([{"mesh": 0, "name": "wing"}]);
    edit(&mut document, &mut buffer);
    read_mesh(build_glb(document.to_string().as_bytes(), &buffer), Gltf)
}

fn read_nodes(nodes: Value) -> Scenario {
    read_edited(|document, _| document["nodes"] = nodes).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn assert_corners(triangle: [DVec3; 3], expected: [[f64; 3]; 3]) {
    let is_close = triangle
        .iter()
        .zip(expected)
        .all(|(actual, expected)| actual.abs_diff_eq(expected.into(), 1e-6));
    assert!(is_close, "{triangle:?} is not {expected:?}");
}

#[test]
fn load_each_topology_and_accessor_type_gives_expected_area() {
    let actual = collect_areas(read_nodes((0..6).map(|mesh| json!({"mesh": mesh})).collect()));
    let expected = [
        ("list", 1.),
        ("strip", 1.),
        ("fan", 1.),
        ("quantized", 1.),
        ("sparse", 2.),
        ("lines", 0.),
    ];
    assert_eq!(actual, expected.map(|(name, area)| (name.to_owned(), area)));
    let strip = &collect_triangles(&mut read_nodes(json!([{"mesh": 1}])))[0].1;
    assert_corners(strip[1], [[1., 0., 0.], [0., 1., 0.], [1., 1., 0.]]);
}

#[test]
fn load_draco_stream_gives_expected_triangles() {
    let tent = &collect_triangles(&mut read_nodes(json!([{"mesh": 6}])))[0].1;
    let flat: Vec<_> =
        tent.iter().map(|triangle| triangle.map(|corner| corner.with_z(0.0))).collect();
    let top = tent.as_flattened().iter().max_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
    assert_eq!(tent.len(), 32);
    assert!(
        (sum_areas(&flat) - 4.0).abs() < 1e-3 && top.abs_diff_eq(DVec3::new(1.0, 1.0, 0.5), 1e-3)
    );
}

#[test]
fn load_mirrored_and_sheared_nodes_composes_transforms() {
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let mut scenario = read_nodes(json!([
        {"translation": [10, 0, 0], "scale": [2, 1, 1], "children": [1, 2, 3]},
        {"mesh": 0, "rotation": [0, 0, half, half], "translation": [0, 0, 3]},
        {"mesh": 0, "matrix": [-1, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]},
        {"mesh": 0, "rotation": [0, 0, 0.382683432, 0.923879533]},
    ]));
    let parts = collect_triangles(&mut scenario);
    assert_corners(parts[0].1[0], [[10., 0., 3.], [10., 1., 3.], [8., 1., 3.]]);
    assert_corners(parts[1].1[0], [[12., 0., 0.], [10., 0., 0.], [10., 3., 0.]]);
    assert_corners(
        parts[2].1[0],
        [[10., 0., 0.], [10. + 2. * half, half, 0.], [10., 2. * half, 0.]],
    );
    assert_eq!(scenario.world.meshes().count(), 2, "only the sheared copy has a mesh of its own");
}

#[test]
fn load_instances_shares_mesh_and_suffixes_names() {
    let copies = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 5}}});
    let mut scenario = read_nodes(json!([
        {"mesh": 0, "name": "fin"}, {"mesh": 0, "name": "fin"}, {"mesh": 0, "name": "fin-2"},
        {"mesh": 0, "name": "rivets", "scale": [1, 1, 2], "extensions": copies},
    ]));
    let parts = collect_triangles(&mut scenario);
    assert_eq!(
        parts.iter().map(|part| &part.0).collect::<Vec<_>>(),
        ["fin", "fin-3", "fin-2", "rivets"]
    );
    assert_corners(parts[3].1[2], [[0., 0., 10.], [1., 0., 10.], [1., 1., 10.]]);
    assert_eq!(scenario.world.meshes().count(), 1);
    assert_round_trip(&mut scenario, 1);
}

#[test]
fn load_with_several_scenes_reads_default_scene() {
    let scenario = read_edited(|document, _| {
        document["nodes"] = json!([{"mesh": 0}, {"mesh": 1}]);
        (document["scene"], document["scenes"]) = (json!(1), json!([{}, {"nodes": [1]}]));
    });
    assert_eq!(collect_areas(scenario.unwrap()), [("strip".into(), 1.0)]);
}

#[test]
fn load_with_any_buffer_source_gives_same_state() {
    let (directory, (mut document, buffer)) = (TestDirectory::new(), build_full_document());
    let binary =
        &mut directory.load("a.GLB", build_glb(document.to_string().as_bytes(), &buffer)).unwrap();
    assert_same_state(
        binary,
        &mut directory.load("a.gltf", embed_data_uri(document.clone(), &buffer)).unwrap(),
    );
    document["buffers"][0]["uri"] = json!("data\\my%20model.bin");
    let text = encode_utf16(&document.to_string(), u16::to_le_bytes);
    assert_rejected(directory.load("a.gltf", &text), &["a.gltf", "buffer 0", "my model.bin"]);
    directory.write("data/my model.bin", &buffer);
    assert_same_state(binary, &mut directory.load("a.gltf", &text).unwrap());

    let whole: f64 = collect_triangles(binary).iter().map(|part| sum_areas(&part.1)).sum();
    let text = r#"{"vessels": [{"name": "v", "parts": [{"id": "p", "colliders": [{"mesh": "a.gltf"}]}]}]}"#;
    assert!((collect_areas(directory.load("a.json", text).unwrap())[0].1 - whole).abs() < 1e-3);
}

#[test]
fn load_invalid_gltf_is_rejected() {
    for (pointer, value, fragments) in [
        (
            "/extensionsRequired/0",
            json!("KHR_accessor_float64"),
            ["\"KHR_accessor_float64\"", "cannot be read"],
        ),
        ("/asset/version", json!("1.0"), ["\"1.0\"", "version 2"]),
        ("/nodes/0/mesh", json!(7), ["\"wing\"", "mesh 7 is out of range"]),
        ("/nodes/0", json!({"mesh": 0, "rotation": [0, 0, 0, 0]}), ["node 0", "all zeros"]),
        ("/nodes", json!([{"children": [1]}, {"children": [1]}]), ["node 1", "own ancestor"]),
        ("/nodes/0/mesh", json!(5), ["no triangles", ""]),
        ("/accessors/0/count", json!(3), ["triangle 1", "index 3 is out of range"]),
        ("/accessors/0/count", json!(5), ["accessor 0", "do not fit"]),
        ("/accessors/0/type", json!("VEC2"), ["accessor 0", "2 components"]),
        ("/accessors/0/bufferView", json!(null), ["accessor 0", "no data"]),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), ["buffer view 0", "cut off"]),
    ] {
        assert_rejected(
            read_edited(|document, _| *document.pointer_mut(pointer).unwrap() = value),
            &fragments,
        );
    }
    let non_finite =
        read_edited(|_, buffer| buffer[12..16].copy_from_slice(&f32::NAN.to_le_bytes()));
    assert_rejected(non_finite, &["\"list\"", "vertex 1", "finite"]);
    let (document, buffer) = build_full_document();
    let bytes = build_glb(document.to_string().as_bytes(), &buffer);
    for end in (4..bytes.len()).step_by(7) {
        assert_rejected(read_mesh(&bytes[..end], Gltf), &["cut off"]);
    }
}

#[test]
fn load_with_required_extension_depends_on_its_effect_on_geometry() {
    let require =
        |name: &str| read_edited(|document, _| document["extensionsRequired"] = json!([name]));
    for name in [
        "ADOBE_materials_thin_transparency",
        "KHR_animation_pointer",
        "KHR_interactivity",
        "KHR_xmp_json_ld",
        "EXT_structural_metadata",
        "KHR_node_selectability",
        "MSFT_audio_emitter",
        "KHR_techniques_webgl",
    ] {
        assert_eq!(collect_areas(require(name).unwrap()), [("wing".into(), 1.0)]);
    }
    for name in
        ["ACME_mesh_texture_packing", "KHR_materials_displacement", "AGI_articulations", "X", ""]
    {
        assert_rejected(require(name), &[name, "cannot be read"]);
    }
}

#[test]
fn load_with_hidden_node_omits_its_subtree() {
    let visibility = |visible: Value| json!({"KHR_node_visibility": {"visible": visible}});
    let scenario = read_nodes(json!([
        {"children": [1], "mesh": 0, "extensions": visibility(json!(false))},
        {"mesh": 1, "extensions": visibility(json!(true))},
        {"mesh": 2, "children": [3], "extensions": visibility(json!(true))},
        {"mesh": 3, "extensions": {"KHR_node_visibility": {}}},
    ]));
    assert_eq!(collect_areas(scenario), [("fan".into(), 1.0), ("quantized".into(), 1.0)]);
    for (visible, fragment) in [(json!(false), "no triangles"), (json!(0), "true or false")] {
        let result =
            read_edited(|document, _| document["nodes"][0]["extensions"] = visibility(visible));
        assert_rejected(result, &[fragment]);
    }
}

#[test]
fn load_glb_with_unknown_chunks_gives_same_state() {
    let (document, buffer) = build_full_document();
    let clean = build_glb(document.to_string().as_bytes(), &buffer);
    let json_end = 20 + document.to_string().len().next_multiple_of(4);
    for offset in [json_end, clean.len()] {
        let mut bytes = [&clean[..offset], b"\x04\0\0\0XYZ\0data", &clean[offset..]].concat();
        let length = bytes.len() as u32;
        bytes[8..12].copy_from_slice(&length.to_le_bytes());
        assert_same_state(
            &mut read_mesh(&bytes, Gltf).unwrap(),
            &mut read_mesh(&clean, Gltf).unwrap(),
        );
    }
    for (offset, fragment) in [(4, "GLB version"), (14, "chunk at byte 12"), (16, "no JSON chunk")]
    {
        let mut bytes = clean.clone();
        bytes[offset] = 1;
        assert_rejected(read_mesh(bytes, Gltf), &[fragment]);
    }
}
