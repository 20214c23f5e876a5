//! OBJ and STL files.

use crate::support::*;
use ullage_formats::MeshFormat::{Obj, Stl};
use ullage_formats::{FileFormat, LoadOptions, MeshFormat, Scenario, UpAxis};

/// A unit square, an L of area 3 that no fan from its first corner covers, and a dart of area 2.
pub const OBJ: &str = "# three shapes
mtllib absent.mtl
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
vt 0.5
vn 0 0 1
o plate
usemtl steel
f 1/1/1 2/1/1 3//1
g bracket #1
v 5 2 1 0.9 0.9 0.9
v 5 1 1
v 5 1 2 # a corner
v 5 0 2
v 5 0 0
v 5 2 0
s off
f -6 -5 -4 \\
  -3 -2 -1
g no faces
l 1 2
  g plate
f 1 3 4
o dart
v 0 9 0
v 2 9 1
v 4 9 0
v 2 9 2
f 11 12 13 14
";

pub const STL: &str = "solid square
  facet normal 0 0 1
    outer loop
      vertex 0 0 0
      vertex 2 0 0
      vertex 2.0e+00 1 0
    endloop
  endfacet
  facet normal 0 0 1
    outer loop
      vertex 0 0 0
      vertex 2 1 0
      vertex 0 1 0
    endloop
  endfacet
endsolid square
";

pub fn build_binary_stl(title: &str) -> Vec<u8> {
    let mut bytes = format!("{title:80}").into_bytes();
    bytes.extend(2_u32.to_le_bytes());
    for corners in [[0_u8, 0, 0, 2, 0, 0, 2, 1, 0], [0, 0, 0, 2, 1, 0, 0, 1, 0]] {
        bytes.extend([0; 12]);
        bytes
            .extend(corners.into_iter().flat_map(|coordinate| f32::from(coordinate).to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

pub fn collect_areas(mut scenario: Scenario) -> Vec<(String, f64)> {
    let rounded = |area: f64| (area * 1e4).round() / 1e4;
    collect_triangles(&mut scenario)
        .into_iter()
        .map(|(id, triangles)| (id, rounded(sum_areas(&triangles))))
        .collect()
}

#[track_caller]
fn assert_same_mesh(format: MeshFormat, clean: &str, saved: impl AsRef<[u8]>) {
    let saved = &mut read_mesh(saved, format).unwrap_or_else(|error| panic!("{error}"));
    assert_same_state(saved, &mut read_mesh(clean, format).unwrap());
}

#[test]
fn load_obj_with_groups_gives_one_part_per_name() {
    let expected = [("plate".into(), 1.0), ("bracket #1".into(), 3.0), ("dart".into(), 2.0)];
    assert_eq!(collect_areas(read_mesh(OBJ, Obj).unwrap()), expected);
}

#[test]
fn load_concave_face_in_any_order_keeps_area() {
    let corners = ["0 0 0", "3 0 0", "3 2 0", "2 2 0", "2 1 0", "1 1 0", "1 2 0", "0 2 0"];
    let vertices: String = corners.map(|corner| format!("v {corner}\n")).concat();
    for (start, step) in (0..8).flat_map(|start| [(start, 1), (start, 7)]) {
        let face: String =
            (0..8).map(|index| format!(" {}", (start + index * step) % 8 + 1)).collect();
        assert_eq!(collect_areas(read_mesh(format!("{vertices}f{face}"), Obj).unwrap())[0].1, 5.0);
    }
}

#[test]
fn load_unnamed_part_uses_file_stem() {
    let directory = TestDirectory::new();
    assert_eq!(collect_areas(directory.load("Hull.STL", STL).unwrap()), [("Hull".into(), 2.0)]);
    let text = replace_first(OBJ, "o plate\n", "");
    assert_eq!(collect_areas(directory.load("dart.obj", text).unwrap())[0], ("dart-2".into(), 0.5));
}

#[test]
fn load_text_mesh_in_any_encoding_gives_same_state() {
    for (format, text) in [(Obj, OBJ), (Stl, STL)] {
        assert_same_mesh(format, text, format!("\u{FEFF}{text}"));
        assert_same_mesh(format, text, encode_utf16(text, u16::to_le_bytes));
        assert_same_mesh(format, text, text.replace('\n', " \r\n"));
        assert_same_mesh(format, text, text.replace('\n', "\r"));
        assert_same_mesh(format, text, text.replacen('\n', "\r", 5));
        for terminator in ["\0", "\x1A", "\0\0\0\r\n"] {
            assert_same_mesh(format, text, format!("{text}{terminator}"));
            assert_same_mesh(format, text, format!("{}{terminator}", text.trim_end()));
        }
        assert_same_mesh(format, text, format!("\n{}", text.trim_end().replace(" 0", "\t0")));
    }
    assert_same_mesh(Obj, OBJ, [b"# W\xFCrfel\n", OBJ.as_bytes()].concat());
    assert_same_mesh(Stl, STL, STL.to_uppercase());
    assert_same_mesh(Stl, STL, STL.replace(" square", ""));
    assert_same_mesh(Stl, STL, STL.replace("normal 0 0 1", "normal -1.#IND nan nan"));
    assert_same_mesh(Stl, STL, replace_first(STL, "endfacet\n", "endfacet\nendsolid a\nsolid b\n"));
}

#[test]
fn load_binary_stl_with_solid_header_matches_text() {
    for title in ["made by hand", "solid square", "solid square\nfacet normal 0 0 1\n"] {
        assert_same_mesh(Stl, STL, build_binary_stl(title));
    }
}

#[test]
fn load_invalid_obj_reports_line() {
    for (old, new, fragments) in [
        ("f 1 3 4", "f 1 3 40", ["line 25", "index 40 is out of range"]),
        ("f 1 3 4", "f 0 3 4", ["line 25", "index 0 is out of range"]),
        ("f 1 3 4", "f 1 3 -11", ["line 25", "index -11 is out of range"]),
        ("f 1 3 4", "f 1 3 x", ["line 25", "\"x\""]),
        ("f 1 3 4", "f 1 3", ["line 25", "at least 3"]),
        ("v 1 1 0", "v 1 nan 0", ["line 5", "finite"]),
        ("v 1 1 0", "v 1 1e999 0", ["line 5", "finite"]),
        ("v 1 1 0", "v 1,0 1,0 0", ["line 5", "three numbers"]),
        ("v 1 1 0", "v 1 1", ["line 5", "three numbers"]),
        ("s off", "call other.obj", ["line 19", "another file"]),
        ("s off", "bzp 1 2 3 4", ["line 19", "free-form"]),
        ("s off", "v1 0 0", ["line 19", "\"v1\""]),
        ("s off", "f-1 -2 -3", ["line 19", "\"f-1\""]),
        ("s off", "4 5 6", ["line 19", "keyword"]),
        ("s off", "v\0 \x001\0", ["line 19", "keyword"]),
        ("s off", "surf 0 1 0 1 1 2 3 4", ["line 19", "free-form"]),
    ] {
        assert_rejected(read_mesh(replace_first(OBJ, old, new), Obj), &fragments);
    }
    assert_rejected(read_mesh("v 0 0 0\n", Obj), &["no triangles"]);
    assert_rejected(read_mesh("", Obj), &["empty"]);
    assert_rejected(read_mesh("version https://git-lfs.github.com/spec/v1\n", Obj), &["Git LFS"]);
}

#[test]
fn load_invalid_stl_is_rejected() {
    assert_rejected(
        read_mesh(replace_first(STL, "vertex 0 1 0", "vertex 0 inf 0"), Stl),
        &["line 13", "finite"],
    );
    assert_rejected(
        read_mesh(replace_first(STL, "      vertex 2 0 0\n", ""), Stl),
        &["line 6", "vertex"],
    );
    assert_rejected(
        read_mesh(replace_first(STL, "outer loop", &"a ".repeat(9999)), Stl),
        &["line 3", "expected \"outer loop\""],
    );
    for end in "solid".len()..STL.find("endsolid").unwrap() {
        assert_rejected(read_mesh(&STL[..end], Stl), &["cut off"]);
    }
    let mut bytes = build_binary_stl("solid square");
    for end in 1..bytes.len() {
        assert_rejected(read_mesh(&bytes[..end], Stl), &["cut off"]);
    }
    bytes[146..150].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_rejected(read_mesh(&bytes, Stl), &["triangle 1", "finite"]);
    bytes[80] = 1;
    assert_rejected(read_mesh(&bytes, Stl), &["claims 1 triangles", "holds 2"]);
}

#[test]
fn load_obj_with_forward_reference_and_unused_nan_gives_same_state() {
    let clean = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    assert_same_mesh(Obj, clean, "f 1 2 4\nv -0 0 0\nv 1 0 0\nv nan 0 0\nv 0 1 0\n");
}

#[test]
fn load_with_scale_and_z_up_converts_positions() {
    let load = |text: &str, format, scale| {
        let mut options = LoadOptions::default();
        (options.scale, options.up_axis) = (scale, UpAxis::Z);
        options
            .load_bytes(text.as_bytes(), Option::map_or(format, FileFormat::Json, FileFormat::Mesh))
    };
    let (document, buffer) = crate::gltf::build_full_document();
    let gltf = crate::gltf::embed_data_uri(document, &buffer);
    for (format, text) in [(Obj, OBJ), (Stl, STL), (MeshFormat::Gltf, &*gltf)] {
        let [original, converted] =
            [read_mesh(text, format), load(text, Some(format), 0.001)].map(|result| {
                let parts = collect_triangles(&mut result.unwrap());
                parts.into_iter().flat_map(|part| part.1).flatten().collect::<Vec<_>>()
            });
        assert_eq!(original.len(), converted.len());
        for (point, actual) in original.into_iter().zip(converted) {
            let expected = glam::DVec3::new(point.x, point.z, -point.y) * 0.001;
            assert!(actual.abs_diff_eq(expected, 1e-8), "{actual} is not {expected}");
        }
    }
    for scale in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_rejected(load(OBJ, Some(Obj), scale), &["scale must be"]);
    }
    assert_rejected(load(ALL_KEYS, None, 1.0), &["only to a mesh file"]);
}

#[test]
fn load_obj_with_vendor_statements_gives_same_state() {
    let statements = "vw 0 0 1.0\nt crease 2/1/0 0 1 2.5\nfe 1 2\n$custom\nusemtll a";
    assert_same_mesh(Obj, OBJ, replace_first(OBJ, "s off", statements));
    assert_same_mesh(Obj, OBJ, replace_first(OBJ, "f 1 3 4", "fo 1 3 4"));
}
