//! Finds whether a small mesh is a few convex shells, which are far cheaper to cast than triangles.
//!
//! Patches grow across shared edges for as long as they stay convex. A patch is a shell if each face
//! of its hull is either wholly covered by it, a wall, or not at all, an opening. Hulls, tanks, tubes
//! and nozzles are like that. If any patch is not, the mesh stays triangles.

use super::hull;
use bytemuck::Zeroable;
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};
use ullage_kernels::rays::{Edges, LANES, MAX_SHELL_EDGES, MAX_SLABS, Mesh, Shell, Slabs};

/// No larger mesh is examined: the search is quadratic, and would find too many slabs.
const MAX_TRIANGLES: usize = 512;
/// In the unit cube: how far a corner may be from its plane. It allows for a file's rounding.
const PLANE_TOLERANCE: f64 = 2e-7;
/// A product with a unit normal that lies outside the unit cube.
const OUTSIDE: f64 = 4.0;
/// The cosine between the normals at a knife edge, which is one sharper than about 6°.
const KNIFE_EDGE_COSINE: f64 = -0.995;

type Face = [usize; 3];

/// The fields of a mesh that describe its shells, from its triangles in the unit cube and the half
/// sizes that the cube stands for.
pub(super) fn find_shells(
    triangles: impl ExactSizeIterator<Item = [DVec3; 3]>,
    half: DVec3,
) -> Option<Mesh> {
    if triangles.len() > MAX_TRIANGLES {
        return None;
    }
    let (points, faces) = weld(triangles);
    let (mut mesh, mut slabs) = (Mesh::default(), Vec::new());
    for (lane, patch) in find_patches(&points, &faces)?.iter().enumerate() {
        let planes = find_planes(&points, patch)?;
        if has_knife_edge(&points, patch, &planes, half) {
            return None;
        }
        let start = slabs.len();
        add_slabs(&mut slabs, planes.iter().filter(|plane| !plane.is_open()));
        let middle = slabs.len();
        add_slabs(&mut slabs, planes.iter().filter(|plane| plane.is_open()));
        let corners = || patch.as_flattened().iter().map(|&corner| points[corner]);
        let (low, high) = (corners().reduce(DVec3::min)?, corners().reduce(DVec3::max)?);
        let radii =
            corners().map(|point| ((2.0 * point - low - high) / (high - low)).with_y(0.0).length());
        let opening_count = planes.iter().filter(|plane| plane.is_open()).count();
        if opening_count > 2 {
            return None;
        }
        mesh.shells.push(Shell {
            walls: start..middle,
            openings: middle..slabs.len(),
            is_tube: opening_count == 2,
            wall_axes: planes.iter().filter(|plane| !plane.is_open()).fold(0, |axes, plane| {
                axes | plane.normal.abs().cmpgt(DVec3::splat(0.999)).bitmask() as u8
            }),
            edges: pack_edges(&planes)?,
            radius: radii.fold(0.0, f64::max) as f32,
        });
        for axis in 0..3 {
            mesh.shell_boxes.low[axis].0[lane] = low[axis] as f32;
            mesh.shell_boxes.high[axis].0[lane] = high[axis] as f32;
        }
    }
    mesh.slabs = slabs.chunks(LANES).map(pack_slabs).collect();
    (slabs.len() <= MAX_SLABS).then_some(mesh)
}

/// Merges corners at the same position, and drops repeated triangles.
fn weld(triangles: impl Iterator<Item = [DVec3; 3]>) -> (Vec<DVec3>, Vec<Face>) {
    let (mut points, mut known, mut faces) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
    for triangle in triangles {
        let mut face = triangle.map(|corner| {
            *known.entry((corner * 1e12).round().as_i64vec3().to_array()).or_insert_with(|| {
                points.push(corner);
                points.len() - 1
            })
        });
        face.sort_unstable();
        faces.insert(face);
    }
    (points, faces.into_iter().collect())
}

fn list_edges([a, b, c]: Face) -> [[usize; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// Its normal, times twice its area.
fn cross(points: &[DVec3], [a, b, c]: Face) -> DVec3 {
    (points[b] - points[a]).cross(points[c] - points[a])
}

/// `None` if there are more than a mesh can have shells.
fn find_patches(points: &[DVec3], faces: &[Face]) -> Option<Vec<Vec<Face>>> {
    let mut sharing = BTreeMap::<_, Vec<_>>::new();
    for (index, &face) in faces.iter().enumerate() {
        for [from, to] in list_edges(face) {
            sharing.entry([from.min(to), from.max(to)]).or_default().push(index);
        }
    }
    let (mut is_assigned, mut patches) = (vec![false; faces.len()], Vec::new());
    while let Some(seed) = is_assigned.iter().position(|is_assigned| !is_assigned) {
        let (mut patch, mut stack) = (Patch::default(), vec![seed]);
        while let Some(index) = stack.pop() {
            if !is_assigned[index] && patch.try_add(points, faces[index]) {
                is_assigned[index] = true;
                for [from, to] in list_edges(faces[index]) {
                    stack.extend(&sharing[&[from.min(to), from.max(to)]]);
                }
            }
        }
        patches.push(patch.faces);
        if patches.len() > LANES {
            return None;
        }
    }
    Some(patches)
}

#[derive(Default)]
struct Patch {
    faces: Vec<Face>,
    corners: BTreeSet<usize>,
    /// For each face: its unit normal, and whether any corner is below and above it.
    sides: Vec<(DVec3, [bool; 2])>,
}

impl Patch {
    /// Adds a face, unless some face would then have corners on both its sides.
    fn try_add(&mut self, points: &[DVec3], face: Face) -> bool {
        let with =
            |(normal, [below, above]): (DVec3, [bool; 2]), face_corners: &Face, corner: &usize| {
                let height = normal.dot(points[*corner] - points[face_corners[0]]);
                (normal, [below || height < -PLANE_TOLERANCE, above || height > PLANE_TOLERANCE])
            };
        let own = (cross(points, face).normalize_or_zero(), [false; 2]);
        let own = self.corners.iter().fold(own, |sides, corner| with(sides, &face, corner));
        let others = self.faces.iter().zip(&self.sides);
        let others = others.map(|(face_corners, &sides)| {
            face.iter().fold(sides, |sides, corner| with(sides, face_corners, corner))
        });
        let sides: Vec<_> = others.chain([own]).collect();
        let convex = sides.iter().all(|(_, sides)| *sides != [true; 2]);
        if convex {
            self.sides = sides;
            self.faces.push(face);
            self.corners.extend(face);
        }
        convex
    }
}

/// One face of a patch's hull.
struct Plane {
    /// Outward.
    normal: DVec3,
    offset: f64,
    area: f64,
    /// The patch's triangles that lie in it, anticlockwise from outside.
    cover: Vec<Face>,
    /// The hull's triangles that lie in it.
    hull_faces: Vec<Face>,
}

impl Plane {
    fn contains(&self, points: &[DVec3], corners: &[usize]) -> bool {
        corners.iter().all(|&corner| {
            (self.normal.dot(points[corner]) - self.offset).abs() <= 2.0 * PLANE_TOLERANCE
        })
    }

    fn is_open(&self) -> bool {
        self.cover.is_empty()
    }
}

/// The faces of a patch's hull, or `None` if the patch is flat or covers only some of a face.
fn find_planes(points: &[DVec3], patch: &[Face]) -> Option<Vec<Plane>> {
    let used = BTreeSet::from_iter(patch.as_flattened().iter().map(|&corner| corner as u32));
    let hull =
        hull::compute_hull(bytemuck::cast_slice(points), &Vec::from_iter(used.iter().copied()));
    let mut hull: Vec<Face> = hull.iter().map(|face| face.map(|corner| corner as usize)).collect();
    let area = |&face: &Face| cross(points, face).length() / 2.0;
    // Large triangles give the truest normals.
    hull.sort_by(|a, b| area(b).total_cmp(&area(a)));
    let mut planes = Vec::<Plane>::new();
    for face in hull {
        if let Some(plane) = planes.iter_mut().find(|plane| plane.contains(points, &face)) {
            plane.area += area(&face);
            plane.hull_faces.push(face);
        } else {
            let normal = cross(points, face).try_normalize()?;
            let offset =
                used.iter().map(|&corner| normal.dot(points[corner as usize])).reduce(f64::max)?;
            planes.push(Plane {
                normal,
                offset,
                area: area(&face),
                cover: Vec::new(),
                hull_faces: vec![face],
            });
        }
    }
    for &face @ [a, b, c] in patch {
        let plane = planes.iter_mut().find(|plane| plane.contains(points, &face))?;
        plane.cover.push(if cross(points, face).dot(plane.normal) > 0.0 {
            face
        } else {
            [a, c, b]
        });
    }
    let whole = |plane: &Plane| {
        let edges: BTreeSet<_> = plane.cover.iter().flat_map(|&face| list_edges(face)).collect();
        let on_rim =
            |edge: &[usize]| planes.iter().filter(|it| it.contains(points, edge)).count() > 1;
        edges.len() == 3 * plane.cover.len()
            && edges.iter().all(|&[from, to]| edges.contains(&[to, from]) || on_rim(&[from, to]))
            && (plane.cover.iter().map(area).sum::<f64>() - plane.area).abs() <= 1e-5 * plane.area
    };
    (planes.len() >= 4 && planes.iter().all(|plane| plane.is_open() || whole(plane)))
        .then_some(planes)
}

/// Where two planes hit at a knife edge, a rounding of either moves that edge a long way.
fn has_knife_edge(points: &[DVec3], patch: &[Face], planes: &[Plane], half: DVec3) -> bool {
    let corners = BTreeSet::from_iter(patch.as_flattened());
    let sharp = |a: &Plane, b: &Plane| {
        let cosine = |by: DVec3| (a.normal / by).normalize().dot((b.normal / by).normalize());
        let shared = corners
            .iter()
            .filter(|&&&corner| a.contains(points, &[corner]) && b.contains(points, &[corner]));
        cosine(DVec3::ONE).min(cosine(half)) < KNIFE_EDGE_COSINE && shared.count() > 1
    };
    planes.iter().enumerate().any(|(index, a)| planes[..index].iter().any(|b| sharp(a, b)))
}

/// The edges between the `planes` of a hull. `None` if there are too many, or two openings share one.
fn pack_edges(planes: &[Plane]) -> Option<Vec<Edges>> {
    let mut owners = BTreeMap::new();
    for (index, plane) in planes.iter().enumerate() {
        owners.extend(
            plane.hull_faces.iter().flat_map(|&face| list_edges(face)).map(|edge| (edge, index)),
        );
    }
    let pairs = owners.iter().map(|(&[from, to], &index)| Some([index, *owners.get(&[to, from])?]));
    let mut pairs: BTreeSet<_> = pairs.collect::<Option<_>>()?;
    pairs.retain(|[first, second]| first < second);
    let mut batches = vec![Edges::default(); pairs.len().div_ceil(LANES)];
    for (index, pair) in pairs.iter().enumerate() {
        let (batch, lane) = (&mut batches[index / LANES], index % LANES);
        let mut faces = pair.map(|plane| &planes[plane]);
        faces.sort_by_key(|plane| !plane.is_open());
        if faces[1].is_open() {
            return None;
        }
        batch.lanes |= 1 << lane;
        batch.opening_lanes |= u64::from(faces[0].is_open()) << lane;
        for (side, face) in faces.into_iter().enumerate() {
            (0..3).for_each(|axis| batch.normals[side][axis].0[lane] = face.normal[axis] as f32);
            batch.offsets[side].0[lane] = face.offset as f32;
        }
    }
    (pairs.len() <= MAX_SHELL_EDGES).then_some(batches)
}

struct Slab {
    normal: DVec3,
    range: [f64; 2],
    area: f64,
    open: bool,
}

/// Opposite planes share a slab.
fn add_slabs<'a>(slabs: &mut Vec<Slab>, planes: impl Iterator<Item = &'a Plane>) {
    let first = slabs.len();
    for plane @ &Plane { normal, offset, area, .. } in planes {
        let opposite = |slab: &&mut Slab| {
            slab.range[0] == -OUTSIDE && (slab.normal + normal).length() <= PLANE_TOLERANCE
        };
        match slabs[first..].iter_mut().find(opposite) {
            Some(slab) => (slab.range[0], slab.area) = (-offset, slab.area + area),
            None => {
                slabs.push(Slab { normal, range: [-OUTSIDE, offset], area, open: plane.is_open() })
            }
        }
    }
}

fn pack_slabs(slabs: &[Slab]) -> Slabs {
    let mut batch = Slabs::zeroed();
    for (lane, slab) in slabs.iter().enumerate() {
        (0..3).for_each(|axis| batch.normal[axis].0[lane] = slab.normal[axis] as f32);
        (0..2).for_each(|side| batch.range[side].0[lane] = slab.range[side] as f32);
        batch.area.0[lane] = slab.area as f32;
        batch.open.0[lane] = f32::from(slab.open);
    }
    batch
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(faces: &[[DVec3; 3]]) -> Option<Mesh> {
        super::find_shells(faces.iter().copied(), DVec3::ONE)
    }

    /// A unit cube's faces toward +x, +y, +z, −x, −y and −z, as two triangles each.
    fn cube() -> Vec<[DVec3; 3]> {
        let halves = |face: usize| {
            let [out, across, up] = [0, 1, 2].map(|rotation| DVec3::AXES[(face + rotation) % 3]);
            let out = if face < 3 { out } else { -out };
            [1.0, -1.0]
                .map(|side| [out - across - up, out + across + up, out + (across - up) * side])
        };
        (0..6).flat_map(halves).collect()
    }

    #[test]
    fn find_shells_on_box_cup_or_tube_gives_one_shell() {
        for (removed, walls, openings) in [(&[][..], 3, 0), (&[0], 3, 1), (&[0, 3], 2, 1)] {
            let kept =
                cube().into_iter().enumerate().filter(|(index, _)| !removed.contains(&(index / 2)));
            let mesh = find(&kept.map(|(_, face)| face).collect::<Vec<_>>()).unwrap();
            let [shell] = &mesh.shells[..] else { panic!("{} shells", mesh.shells.len()) };
            assert_eq!((shell.walls.len(), shell.openings.len()), (walls, openings));
        }
    }

    #[test]
    fn find_shells_on_sheet_or_partial_face_gives_none() {
        let mut faces = cube();
        assert!(find(&faces[..2]).is_none());
        assert!(find(&faces[1..]).is_none());
        // The two halves of this face now overlap, and their areas still add up to it.
        faces[1][1] = faces[0][2];
        assert!(find(&faces).is_none());
    }
}
