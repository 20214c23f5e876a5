//! glTF skins and morph targets.

use crate::gltf::{assert_corners, build_glb};
use crate::meshes::collect_areas;
use crate::support::*;
use serde_json::{Value, json};
use ullage_formats::MeshFormat::Gltf;
use ullage_formats::{ErrorKind, Result, Scenario};

/// One triangle with two morph targets and two sets of joints, in a node that has no skin yet.
pub fn build_document() -> (Value, Vec<u8>) {
    let translate = |x| [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., x, 0., 0., 1.];
    let arrays: [(&str, usize, &[f32]); 8] = [
        ("VEC3", 3, &[0., 0., 0., 1., 0., 0., 0., 1., 0.]),
        ("VEC3", 3, &[0., 0., 0., 4., 0., 0., 0., 0., 0.]),
        ("VEC3", 3, &[0., 0., 0., 0., 0., 0., 0., 2., 0.]),
        // The first vertex has no weights, the second's add up to 2, and joint 9 has none.
        ("VEC4", 3, &[0., 0., 0., 0., 0., 9., 0., 0., 1., 0., 0., 0.]),
        ("VEC4", 3, &[0., 0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0.]),
        ("VEC4", 3, &[0., 0., 0., 0., 0., 0., 1., 0., 0., 0., 0., 0.]),
        ("VEC4", 3, &[0., 0., 0., 0., 0., 0., 1., 0., 0., 0., 0., 0.]),
        ("MAT4", 2, &[translate(0.), translate(-1.)].concat()),
    ];
    let (mut buffer, mut accessors) = (Vec::new(), Vec::new());
    for (kind, count, values) in arrays {
        accessors.push(json!({"bufferView": 0, "byteOffset": buffer.len(), "componentType": 5126, "type": kind, "count": count}));
        buffer.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    accessors.push(json!({"componentType": 5126, "type": "VEC3", "count": 3}));
    let document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": buffer.len()}],
        "bufferViews": [{"buffer": 0, "byteLength": buffer.len()}],
        "accessors": accessors,
        "meshes": [{"name": "fin", "primitives": [{
            "attributes": {"POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 4, "JOINTS_1": 5, "WEIGHTS_1": 6},
            "targets": [{"POSITION": 1}, {"POSITION": 2}, {"NORMAL": 1}, {"POSITION": 8}]
        }]}],
        "skins": [{"joints": [1, 2], "inverseBindMatrices": 7}],
        "nodes": [
            {"mesh": 0, "translation": [0, 50, 0]},
            {"translation": [0, 0, 3], "children": [2]},
            {"scale": [2, 2, 2], "translation": [5, 0, 0]}
        ],
        "scenes": [{"nodes": [0, 1]}]
    });
    (document, buffer)
}

fn read_edited(edit: impl FnOnce(&mut Value)) -> Result<Scenario> {
    let (mut document, buffer) = build_document();
    edit(&mut document);
    read_mesh(build_glb(document.to_string().as_bytes(), &buffer), Gltf)
}

fn read_skinned(edit: impl FnOnce(&mut Value)) -> Result<Scenario> {
    read_edited(|document| {
        document["nodes"][0]["skin"] = json!(0);
        edit(document);
    })
}

#[track_caller]
fn assert_triangle(result: Result<Scenario>, expected: [[f64; 3]; 3]) {
    assert_corners(collect_triangles(&mut result.unwrap())[0].1[0], expected);
}

#[test]
fn load_morph_weights_of_mesh_and_nodes_shares_equal_shapes() {
    let scenario = read_edited(|document| {
        document["meshes"][0]["weights"] = json!([0.5, 0, 1, 1]);
        document["scenes"] = json!([]);
        document["nodes"] = json!([
            {"mesh": 0}, {"mesh": 0, "weights": [0.5, 0, 1, 1]}, {"mesh": 0, "weights": [0, 0, 0, 0]},
            {"mesh": 0, "weights": [1, -0.25, 0, 0]}, {"mesh": 0, "weights": [1, -0.25, 0, 0]},
        ]);
    });
    let scenario = scenario.unwrap();
    assert_eq!(scenario.world.meshes().count(), 3);
    let actual: Vec<_> = collect_areas(scenario).into_iter().map(|(_, area)| area).collect();
    assert_eq!(actual, [1.5, 1.5, 0.5, 1.25, 1.25]);
}

#[test]
fn load_skin_blends_joints_and_ignores_node_transform() {
    let expected = [[0., 0., 3.], [3., 0., 3.], [3., 2., 3.]];
    assert_triangle(read_skinned(|_| {}), expected);
    // Joints apply even if they are hidden or outside the scene.
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    assert_triangle(read_skinned(|document| document["nodes"][1]["extensions"] = hidden), expected);
    assert_triangle(read_skinned(|document| document["scenes"][0]["nodes"] = json!([0])), expected);
}

#[test]
fn load_skin_with_morph_weights_morphs_first() {
    let result = read_skinned(|document| document["nodes"][0]["weights"] = json!([0, 1, 0, 0]));
    assert_triangle(result, [[0., 0., 3.], [3., 0., 3.], [3., 6., 3.]]);
}

#[test]
fn load_skin_without_inverse_bind_matrices_uses_identity() {
    let result = read_skinned(|document| document["skins"][0] = json!({"joints": [1, 2]}));
    assert_triangle(result, [[0., 0., 3.], [4., 0., 3.], [5., 2., 3.]]);
}

#[test]
fn load_without_skin_or_joints_uses_node_transform() {
    let expected = [[0., 50., 0.], [1., 50., 0.], [0., 51., 0.]];
    assert_triangle(read_edited(|_| {}), expected);
    let result = read_skinned(|document| {
        document["meshes"][0]["primitives"][0]["attributes"] = json!({"POSITION": 0})
    });
    assert_triangle(result, expected);
}

#[test]
fn load_invalid_skin_or_morph_target_is_rejected() {
    let attributes = "/meshes/0/primitives/0/attributes";
    for (pointer, value, fragments) in [
        ("/nodes/0/skin", json!(1), ["node 0", "skin 1 is out of range"]),
        ("/skins/0/joints", json!([1]), ["vertex 1", "joint 1 is out of range"]),
        ("/skins/0/joints/1", json!(3), ["skin 0: joint 1", "node 3 is out of range"]),
        ("/accessors/7/count", json!(1), ["inverseBindMatrices", "out of range"]),
        ("/accessors/7/type", json!("MAT3"), ["skin 0", "16 are needed"]),
        ("/accessors/4/count", json!(2), ["vertex 2", "out of range"]),
        ("/accessors/1/count", json!(2), ["morph target 0", "out of range"]),
        (attributes, json!({"POSITION": 0, "JOINTS_0": 3}), ["\"fin\"", "no WEIGHTS_0"]),
        ("/nodes/0/weights/0", json!(1e38), ["vertex 1", "finite"]),
    ] {
        let result = read_skinned(|document| {
            document["nodes"][0]["weights"] = json!([1, 0, 0, 0]);
            *document.pointer_mut(pointer).unwrap() = value;
        });
        assert_rejected(result, &fragments);
    }
}

#[test]
fn load_too_many_morph_operations_fails_before_reading_buffers() {
    let result = read_edited(|document| {
        document["accessors"][0]["count"] = json!(3_000_000);
        document["meshes"][0]["primitives"][0]["targets"] = vec![json!({"POSITION": 0}); 40].into();
        document["meshes"][0]["weights"] = vec![1; 40].into();
    });
    assert_eq!(assert_rejected(result, &["morph targets and joints"]).kind(), ErrorKind::Limit);
}
