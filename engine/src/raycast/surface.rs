//! A mesh as the kernels take it: within a unit cube, in clusters of neighbouring triangles.

use super::shells;
use bytemuck::Zeroable;
use glam::{DVec3, Vec3};
use ullage_kernels::Isa;
use ullage_kernels::rays::{self, Bounds, Cluster, LANES, Tree};

/// A triangle is flat if its height is below this share of its longest side: collinear corners that
/// were written as decimals are a few roundings apart.
const FLAT: f64 = 1e-12;
/// No side of the cube stands for less than this share of the longest.
const MIN_ASPECT_RATIO: f64 = 1e-9;

pub(super) fn get_corners(vertices: &[[f64; 3]], triangle: &[u32; 3]) -> [DVec3; 3] {
    triangle.map(|index| DVec3::from(vertices[index as usize]))
}

pub(super) fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    let longest = (b - a).length_squared().max((c - a).length_squared());
    (b - a).cross(c - a).length() > FLAT * longest
}

#[derive(Debug, Default)]
pub(super) struct Surface {
    /// Metres: the middle and the half sizes of the box that the unit cube stands for.
    pub(super) centre: DVec3,
    pub(super) half: DVec3,
    /// Metres from the mesh's origin to its farthest corner.
    pub(super) radius: f64,
    /// About how much of its box's outline it covers.
    pub(super) fill: f32,
    /// How many triangles have an area. They take the first lanes of the clusters.
    pub(super) count: usize,
    pub(super) mesh: rays::Mesh,
}

impl Surface {
    pub(super) fn new(vertices: &[[f64; 3]], triangles: &[[u32; 3]]) -> Self {
        let mut kept = Vec::with_capacity(triangles.len());
        let (mut low, mut high, mut radius) = (DVec3::MAX, DVec3::MIN, 0.0_f64);
        let mut area = 0.0;
        for (index, triangle) in (0..).zip(triangles) {
            let corners @ [a, b, c] = get_corners(vertices, triangle);
            if has_area(corners) {
                (low, high) = (low.min(a).min(b).min(c), high.max(a).max(b).max(c));
                radius = corners.iter().fold(radius, |max, point| max.max(point.length_squared()));
                area += (b - a).cross(c - a).length() / 2.0;
                kept.push((Vec3::ZERO, index));
            }
        }
        if kept.is_empty() {
            return Self::default();
        }
        let (centre, half) = ((low + high) / 2.0, (high - low) / 2.0);
        let longest = half.max_element();
        let half = half.max(DVec3::splat(longest * MIN_ASPECT_RATIO));
        for (middle, index) in &mut kept {
            let [a, b, c] = get_corners(vertices, &triangles[*index as usize]);
            *middle = (((a.min(b).min(c) + a.max(b).max(c)) / 2.0 - centre) / longest).as_vec3();
        }
        sort_spatially(&mut kept);
        let in_cube = |index: u32| {
            get_corners(vertices, &triangles[index as usize]).map(|point| (point - centre) / half)
        };
        let cluster = |members: &[(Vec3, u32)]| {
            let mut cluster = Cluster::zeroed();
            for lane in 0..LANES {
                let (_, index) = members[lane.min(members.len() - 1)];
                let unit @ [a, b, c] = in_cube(index);
                let spare = lane >= members.len();
                let normal =
                    if spare { DVec3::ZERO } else { (b - a).cross(c - a).normalize_or_zero() };
                let rows = cluster.corners.iter_mut().chain([&mut cluster.normal]);
                for (row, value) in rows.zip(unit.into_iter().chain([normal])) {
                    (0..3).for_each(|axis| row[axis].0[lane] = value[axis] as f32);
                }
            }
            cluster
        };
        let clusters: Vec<_> = kept.chunks(LANES).map(cluster).collect();
        let tree = Tree::from_leaf_count(clusters.len());
        let mut nodes = vec![Bounds::EMPTY; tree.get_node_count()];
        tree.fit(Isa::current(), &mut nodes, &|leaf| clusters[leaf].compute_bounds());
        let box_area = 8.0 * (half.x * half.y + half.y * half.z + half.z * half.x);
        let fill = (area / box_area).clamp(1e-12, 1.0) as f32;
        let faces = kept.iter().map(|&(_, index)| in_cube(index));
        let mesh = rays::Mesh {
            clusters,
            tree,
            nodes,
            ..shells::find_shells(faces, half).unwrap_or_default()
        };
        Self { centre, half, radius: radius.sqrt(), fill, count: kept.len(), mesh }
    }
}

/// Orders points so that each aligned run of 16, 256, 4,096... lies close together, by halving runs
/// across their longest extent.
pub(super) fn sort_spatially(points: &mut [(Vec3, u32)]) {
    if points.len() <= LANES {
        // The order within a leaf must not depend on how the library selects.
        return points.sort_unstable_by_key(|&(_, index)| index);
    }
    let (low, high) = points
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), &(point, _)| (low.min(point), high.max(point)));
    let axis = (high - low).max_position();
    let unit = LANES.pow((points.len() - 1).ilog(LANES));
    let half = points.len().div_ceil(unit) / 2 * unit;
    points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let (first, second) = points.split_at_mut(half);
    sort_spatially(first);
    sort_spatially(second);
}
