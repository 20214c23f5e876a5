//! Shared fixtures and assertions.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use ullage_engine::{
    FittingId, MeshId, PartDef, PartId, RequestDef, RequestId, Shape, Side, VesselId,
};
use ullage_formats::{Error, MeshFormat, Options, Result, Scenario};

pub const SAMPLES: [&str; 3] = [
    include_str!("../../../samples/rocket.json"),
    include_str!("../../../samples/base.json"),
    include_str!("../../../samples/satellite.json"),
];

/// Uses every key that a person would write.
pub const ALL_KEYS: &str = include_str!("fixtures/all-keys.json");

/// [`ALL_KEYS`] after 60 ticks, in format 1.
pub const FORMAT_1_SAVE: &str = include_str!("fixtures/format-1-save.json");

pub fn get_repository_root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

pub fn load_text(text: &str) -> Scenario {
    Scenario::from_text(text, &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

pub fn read_mesh(bytes: impl AsRef<[u8]>, format: MeshFormat) -> Result<Scenario> {
    Scenario::from_bytes(bytes.as_ref(), Some(format), &Options::default())
}

/// Checks that a load failed, with one line that has all the `fragments`.
#[track_caller]
pub fn assert_rejected(result: Result<Scenario>, fragments: &[&str]) -> Error {
    let Err(error) = result else { panic!("it loaded, where {fragments:?} was expected") };
    let message = error.to_string();
    assert!(!message.contains('\n'), "{message}");
    assert!(
        fragments.iter().all(|fragment| message.contains(fragment)),
        "{fragments:?} are not all in: {message}"
    );
    error
}

#[track_caller]
pub fn assert_text_rejected(text: &str, fragments: &[&str]) -> Error {
    assert_rejected(Scenario::from_text(text, &Options::default()), fragments)
}

/// The text with its first `old` replaced, which must be there.
#[track_caller]
pub fn replace_first(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old} is not in the text");
    text.replacen(old, new, 1)
}

pub fn run_ticks(scenario: &mut Scenario, ticks: usize) {
    (0..ticks).for_each(|_| scenario.world.tick().unwrap());
}

pub fn encode_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(to_bytes).collect()
}

/// A temporary directory, which is removed when the test ends.
pub struct TestDirectory(tempfile::TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Scenario> {
        Scenario::load(self.write(name, bytes), &Options::default())
    }
}

/// Each part's id, and its mesh colliders' triangles in the vessel's frame.
pub fn collect_triangles(scenario: &mut Scenario) -> Vec<(String, Vec<[glam::DVec3; 3]>)> {
    use glam::{DQuat, DVec3};
    let Scenario { world, names, .. } = scenario;
    let vessel = world.vessels()[0];
    let parts = world.parts(vessel).unwrap().to_vec();
    let mut part_list: Vec<_> =
        parts.iter().map(|&part| (names.of(part).to_owned(), Vec::new())).collect();
    for id in world.colliders(vessel).unwrap().to_vec() {
        let (collider, part) = (world.collider(id).unwrap(), world.collider_part(id).unwrap());
        let Shape::Mesh { mesh, .. } = collider.shape else { continue };
        let (mesh, poses) =
            (world.mesh(mesh).unwrap(), [collider.pose, world.part(part).unwrap().pose]);
        let transform_vertex = |index: u32| {
            let scaled = DVec3::from(mesh.vertices()[index as usize]) * DVec3::from(collider.scale);
            poses.iter().fold(scaled, |point, pose| {
                DQuat::from_array(pose.rotation).normalize() * point + DVec3::from(pose.position)
            })
        };
        let part_triangles =
            &mut part_list[parts.iter().position(|&other| other == part).unwrap()].1;
        part_triangles
            .extend(mesh.triangles().iter().map(|triangle| triangle.map(transform_vertex)));
    }
    part_list
}

pub fn sum_areas(triangles: &[[glam::DVec3; 3]]) -> f64 {
    triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// Everything that the engine's getters return, bit-exact and with names for handles. It shares
/// no code with saving, so whatever a save omits shows as a difference.
pub fn dump_state(scenario: &mut Scenario) -> String {
    scenario.update_names().unwrap();
    let text = dump_world(&mut scenario.world).unwrap();
    let (world, names) = (&scenario.world, &scenario.names);
    let mut segments = text.split("Id(");
    let mut named = segments.next().unwrap().to_owned();
    for segment in segments {
        let (number, rest) = segment.split_once(')').unwrap();
        let bits = number.parse().unwrap();
        let name = match named.rsplit(|character: char| !character.is_alphabetic()).next().unwrap()
        {
            "Part" if world.part(PartId::from_bits(bits)).is_err() => "removed",
            "Part" => names.of(PartId::from_bits(bits)),
            "Vessel" => names.of(VesselId::from_bits(bits)),
            "Request" => names.of(RequestId::from_bits(bits)),
            "Fitting" => names.of(FittingId::from_bits(bits)),
            "Mesh" => names.of(MeshId::from_bits(bits)),
            _ => number,
        };
        named.extend(["(", name, ")", rest]);
    }
    named
}

fn dump_world(world: &mut ullage_engine::World) -> ullage_engine::Result<String> {
    let mut text = String::new();
    macro_rules! dump {
        ($($value:expr),*) => { writeln!(text, "{:?}", ($($value,)*)).unwrap() };
    }
    dump!(world.clock(), world.resources(), world.cast_policy(), world.casts_left());
    for mesh in world.meshes() {
        dump!(mesh, world.mesh(mesh)?.vertices(), world.mesh(mesh)?.triangles());
    }
    for vessel in world.vessels().to_vec() {
        let mut info = world.vessel(vessel)?;
        info.origin = info.origin.filter(|&part| world.part(part).is_ok());
        dump!(info, world.exposure_settings(vessel)?, world.has_table(vessel)?);
        dump!(
            world.directions(vessel)?.collect::<Vec<_>>(),
            world.occluders(vessel)?.collect::<Vec<_>>()
        );
        let dockings: Vec<_> = world.dockings(vessel)?.collect();
        for docking in dockings {
            let root = Some(docking.guest_root).filter(|&root| world.part(root).is_ok());
            dump!(
                docking.guest,
                docking.host_part,
                docking.guest_part,
                docking.pose,
                docking.user_data
            );
            dump!(root.unwrap_or(docking.guest_part));
        }
        for part in world.parts(vessel)?.to_vec() {
            dump!(part, PartDef { order: None, ..world.part(part)? }, world.part_place(part)?);
        }
        for container in world.containers(vessel)?.to_vec() {
            dump!(world.container_part(container)?, world.container(container)?);
        }
        for request in world.requests(vessel)?.to_vec() {
            let def = RequestDef { order: None, ..world.request(request)? };
            dump!(request, world.request_part(request)?, def, world.status(request)?);
            for (index, command) in world.commands(request)?.enumerate() {
                let changes: Vec<_> = world.ingredient_overrides(request, index)?.collect();
                dump!(command, changes, world.total_left(request, index)?);
            }
        }
        for fitting in world.fittings(vessel)?.to_vec() {
            dump!(world.fitting_part(fitting)?, world.fitting(fitting)?, world.accepts(fitting)?);
            dump!(world.fluids(fitting)?, Side::ALL.map(|side| world.head_at(fitting, side)));
        }
        for join in world.pipe_joins(vessel)?.to_vec() {
            dump!(world.pipe_join(join)?);
        }
        // Their order changes no result, so a save need not keep it.
        let mut links = Vec::new();
        for link in world.links(vessel)?.to_vec() {
            links.push(world.link(link)?);
        }
        links.sort_by_key(|link| link.fuel_line);
        let mut colliders = Vec::new();
        for collider in world.colliders(vessel)?.to_vec() {
            colliders.push((world.collider_part(collider)?, world.collider(collider)?));
        }
        colliders.sort_by_key(|(part, _)| world.part(*part).map(|def| def.order).ok());
        dump!(links);
        colliders.iter().for_each(|collider| dump!(collider));
    }
    Ok(text)
}

#[track_caller]
pub fn assert_same_state(first: &mut Scenario, second: &mut Scenario) {
    let (first, second) = (dump_state(first), dump_state(second));
    first.lines().zip(second.lines()).for_each(|(one, other)| assert_eq!(one, other));
    assert_eq!(first.lines().count(), second.lines().count());
}

/// Saves and reloads, and checks that the two worlds agree now and after more ticks.
#[track_caller]
pub fn assert_round_trip(original: &mut Scenario, ticks: usize) {
    let text = original.to_text().unwrap();
    let mut reloaded = load_text(&text);
    assert_same_state(original, &mut reloaded);
    assert_eq!(reloaded.to_text().unwrap(), text);
    for _ in 0..ticks {
        assert_eq!(original.world.tick(), reloaded.world.tick());
    }
    assert_same_state(original, &mut reloaded);
}

#[track_caller]
pub fn assert_stored(scenario: &Scenario, part: &str, resource: &str, expected: f64) {
    let (part, resource) =
        (scenario.names.find(part).unwrap(), scenario.names.find(resource).unwrap());
    let stored = scenario.world.part_amount(part, resource).unwrap().stored;
    assert!((stored - expected).abs() < 1e-9, "{stored} is not {expected}");
}

pub fn get_vessel_names(scenario: &mut Scenario) -> Vec<&str> {
    scenario.update_vessel_names().unwrap();
    scenario.world.vessels().iter().map(|&id| scenario.names.of(id)).collect()
}
