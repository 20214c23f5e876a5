//! Loading and saving scenarios, and loading meshes and KSP1 files.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use std::fmt::Write;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use ullage_bench_data::scenes::{VesselKind, build_vessel};
use ullage_bench_data::vessels::VesselConfig;
use ullage_benches::{compute_median, get_seed, is_ratio_mode, time_side_by_side};
use ullage_formats::{LoadOptions, MeshFormat, Options, Scenario};

const PARTS: [usize; 4] = [80, 1_000, 10_000, 60_000];
/// Squares along each side of a sheet of 10,000, 100,000 and 1,000,000 triangles.
const SIDES: [u32; 3] = [71, 224, 708];

type Writer = fn(&GridMesh) -> Vec<u8>;
const MESH_FILES: [(&str, MeshFormat, Writer); 4] = [
    ("GLB", MeshFormat::Gltf, GridMesh::to_glb),
    ("OBJ", MeshFormat::Obj, GridMesh::to_obj),
    ("binary STL", MeshFormat::Stl, GridMesh::to_binary_stl),
    ("text STL", MeshFormat::Stl, GridMesh::to_text_stl),
];

/// A rocket some ticks into its burn, and its save.
fn build_running_rocket(parts: usize) -> (Scenario, String) {
    let (mut world, _) =
        build_vessel(VesselKind::ASPARAGUS, VesselConfig::new(parts, get_seed())).unwrap();
    (0..5).for_each(|_| world.tick().unwrap());
    let mut scenario = Scenario::new(world).unwrap();
    let text = scenario.to_text().unwrap();
    assert_eq!(load_scenario(&text).to_text().unwrap(), text);
    (scenario, text)
}

fn load_scenario(text: &str) -> Scenario {
    Scenario::from_text(text, &Options::default()).unwrap()
}

/// A square height field.
struct GridMesh {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl GridMesh {
    fn new(side: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(get_seed());
        let grid = |count| (0..count).flat_map(move |y| (0..count).map(move |x| (x, y)));
        let vertices =
            grid(side + 1).map(|(x, y)| [x as f32 * 0.01, y as f32 * 0.01, random.f32() * 0.01]);
        let squares = grid(side).map(|(x, y)| y * (side + 1) + x);
        let split_quad = |index| {
            [[index, index + 1, index + side + 2], [index, index + side + 2, index + side + 1]]
        };
        Self { vertices: vertices.collect(), triangles: squares.flat_map(split_quad).collect() }
    }

    fn iter_corners(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]))
    }

    fn to_obj(&self) -> Vec<u8> {
        let mut text = String::new();
        self.vertices.iter().for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}").unwrap());
        for [a, b, c] in &self.triangles {
            writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap();
        }
        text.into()
    }

    fn to_text_stl(&self) -> Vec<u8> {
        let mut text = String::from("solid sheet\n");
        for corners in self.iter_corners() {
            text += "facet normal 0 0 1\nouter loop\n";
            corners.iter().for_each(|[x, y, z]| writeln!(text, "vertex {x} {y} {z}").unwrap());
            text += "endloop\nendfacet\n";
        }
        (text + "endsolid sheet\n").into()
    }

    fn to_binary_stl(&self) -> Vec<u8> {
        let mut bytes = vec![0; 80];
        bytes.extend((self.triangles.len() as u32).to_le_bytes());
        for corners in self.iter_corners() {
            bytes.extend([0; 12]);
            bytes.extend(
                corners.as_flattened().iter().flat_map(|coordinate| coordinate.to_le_bytes()),
            );
            bytes.extend([0; 2]);
        }
        bytes
    }

    fn to_glb(&self) -> Vec<u8> {
        let (points, indices) = (self.vertices.len(), 3 * self.triangles.len());
        let (start, length) = (12 * points, 12 * points + 4 * indices);
        let mut json = format!(
            r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}],
            "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}],
            "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {points}}},
              {{"bufferView": 0, "byteOffset": {start}, "componentType": 5125, "type": "SCALAR", "count": {indices}}}],
            "bufferViews": [{{"buffer": 0, "byteLength": {length}}}], "buffers": [{{"byteLength": {length}}}]}}"#
        );
        json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
        let word = |number: usize| (number as u32).to_le_bytes();
        let mut bytes =
            [*b"glTF", word(2), word(28 + json.len() + length), word(json.len()), *b"JSON"]
                .concat();
        bytes.extend(json.bytes().chain(word(length)).chain(*b"BIN\0"));
        bytes.extend(
            self.vertices.as_flattened().iter().flat_map(|coordinate| coordinate.to_le_bytes()),
        );
        bytes.extend(self.triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()));
        bytes
    }

    /// Loads one of its files, and checks that all of it arrived.
    fn load_and_check(&self, bytes: &[u8], format: MeshFormat) {
        let world = Scenario::from_bytes(bytes, Some(format), &Options::default()).unwrap().world;
        let mesh = world.mesh(world.meshes().next().unwrap()).unwrap();
        assert_eq!(mesh.triangles().len(), self.triangles.len());
        assert_eq!(mesh.vertices().len(), self.vertices.len());
    }
}

fn bench_scenarios(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scenario");
    group.sampling_mode(SamplingMode::Flat);
    for parts in PARTS {
        let (mut scenario, text) = build_running_rocket(parts);
        group.throughput(Throughput::Elements(parts as u64));
        group.bench_function(BenchmarkId::new("load", parts), |bench| {
            bench.iter(|| load_scenario(&text))
        });
        group.bench_function(BenchmarkId::new("save", parts), |bench| {
            bench.iter(|| assert_eq!(scenario.to_text().unwrap().len(), text.len()));
        });
    }
}

fn bench_meshes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("mesh");
    group.sampling_mode(SamplingMode::Flat);
    for grid_mesh in SIDES.map(GridMesh::new) {
        group.throughput(Throughput::Elements(grid_mesh.triangles.len() as u64));
        for (name, format, write) in MESH_FILES {
            let (id, bytes) = (
                BenchmarkId::new(name, grid_mesh.triangles.len()),
                std::cell::LazyCell::new(|| write(&grid_mesh)),
            );
            group.bench_function(id, |bench| {
                let bytes = &*bytes;
                bench.iter(|| grid_mesh.load_and_check(bytes, format));
            });
        }
    }
}

/// Real KSP1 files, each with the parts that load and the target in milliseconds.
const KSP1_FILES: [(&str, usize, f64); 2] =
    [("craft/garage-base-626-parts.craft", 626, 20.0), ("career.sfs", 552, 50.0)];

/// The files are other people's, so they are read in place from `ULLAGE_KSP1_FILES` or its default.
fn print_ksp1_times() {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/real/ksp1");
    let directory = std::env::var_os("ULLAGE_KSP1_FILES").map_or_else(default, PathBuf::from);
    if !directory.is_dir() {
        return println!("KSP1 files are skipped: {} is absent", directory.display());
    }
    println!("| KSP1 file | Size | Parts | Load from disk, median of 31 | Target |");
    let mut options = LoadOptions::default();
    options.ignore_missing_parts = true;
    for (name, expected_part_count, target) in KSP1_FILES {
        let path = directory.join(name);
        let measure_load = |_| {
            let start = std::time::Instant::now();
            let mut world = options.load(&path).unwrap().world;
            let milliseconds = start.elapsed().as_secs_f64() * 1e3;
            let vessels = world.vessels().to_vec().into_iter();
            let part_count: usize = vessels.map(|vessel| world.parts(vessel).unwrap().len()).sum();
            assert_eq!(part_count, expected_part_count, "{name}");
            milliseconds
        };
        let time = compute_median(&mut std::array::from_fn::<_, 31, _>(measure_load));
        let kilobytes = path.metadata().unwrap().len() / 1000;
        let outcome = if time < target { "met" } else { "MISSED" };
        println!(
            "| {name} | {kilobytes} kB | {expected_part_count} | {time:.2} ms | {target} ms {outcome} |"
        );
    }
}

/// The least of three runs, in seconds. A large load is too long for batches.
fn measure_min_time(mut workload: impl FnMut()) -> f64 {
    let once = |_| {
        let start = std::time::Instant::now();
        workload();
        start.elapsed().as_secs_f64()
    };
    (0..3).map(once).fold(f64::INFINITY, f64::min)
}

/// Time per part or triangle should stay about the same as files grow.
fn print_growth() {
    println!("| Parts | File | Load | Per part | Parsing alone, to `serde_json::Value` | Save |");
    for parts in PARTS {
        let (mut scenario, text) = build_running_rocket(parts);
        let parse = || _ = black_box(serde_json::from_str::<serde_json::Value>(&text).unwrap());
        let (loading, parsing) = time_side_by_side(|| _ = black_box(load_scenario(&text)), parse);
        let saving = measure_min_time(|| _ = black_box(scenario.to_text()));
        let (kilobytes, time_per_part) = (text.len() / 1000, loading / parts as f64 * 1e6);
        let [loading, parsing, saving] = [loading, parsing, saving].map(|seconds| seconds * 1e3);
        println!(
            "| {parts} | {kilobytes} kB | {loading:.2} ms | {time_per_part:.1} µs | {parsing:.2} ms | {saving:.2} ms |"
        );
    }
    println!("\n| Nanoseconds per triangle | 10,000 | 100,000 | 1,000,000 |");
    let sheets = SIDES.map(GridMesh::new);
    for (name, format, write) in MESH_FILES {
        let [small, medium, large] = sheets.each_ref().map(|grid_mesh| {
            let bytes = write(grid_mesh);
            measure_min_time(|| grid_mesh.load_and_check(&bytes, format))
                / grid_mesh.triangles.len() as f64
                * 1e9
        });
        println!("| {name} | {small:.0} | {medium:.0} | {large:.0} |");
    }
}

fn main() {
    if std::env::args().any(|argument| argument == "ksp1") {
        return print_ksp1_times();
    } else if is_ratio_mode() {
        print_ksp1_times();
        println!();
        return print_growth();
    }
    let mut criterion = ullage_benches::configure_criterion();
    bench_scenarios(&mut criterion);
    bench_meshes(&mut criterion);
    criterion.final_summary();
}
