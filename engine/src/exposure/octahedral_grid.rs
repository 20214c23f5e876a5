//! A table's directions, and the triangle of them around any other.
//!
//! Each face of an octahedron is subdivided into rows, which lie on evenly spaced circles of
//! latitude about z. A row has directions in proportion to its circle's length, so they are evenly
//! spread, any even number of them fits, and the six axes are among them. Consecutive rows are
//! joined by a strip of triangles, and barycentric weights in longitude and latitude interpolate
//! continuously. Only the northern half is stored: direction 2n is point n, and direction 2n + 1 is
//! its opposite. glam's trigonometry is libm's, which has the same bits on every platform.

use crate::error::Result;
use crate::storage::{Arena, Col, state};
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};
use std::f64::consts::{FRAC_PI_2, PI};

/// A smaller weight is a rounding error, which must not cause a cast.
const MIN_WEIGHT: f64 = 1e-9;

/// One circle of latitude.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Ring {
    /// The index of the first point of each quadrant, then the end of the last.
    starts: [u32; 5],
}

/// One of the directions that a look-up interpolates.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Neighbour {
    pub(super) direction: usize,
    /// The three add up to 1.
    pub(super) weight: f32,
}

impl Neighbour {
    pub(super) fn single(direction: usize) -> [Self; 3] {
        [1.0, 0.0, 0.0].map(|weight| Self { direction, weight })
    }
}

state! {
    pub(super) struct OctahedralGrid {
        /// From the pole, which has no segments, to the equator. The equator's third and fourth
        /// quadrants are the opposites of its first two, and their indices are past the last point.
        rings: Col<Ring>,
        pub(super) points: Col<[f64; 3]>,
    }
}

/// The cosine and sine of `share` of a right angle, exact at both ends.
fn compute_quarter_turn(share: f64) -> DVec2 {
    if share == 1.0 { DVec2::Y } else { DVec2::from_angle(FRAC_PI_2 * share) }
}

impl OctahedralGrid {
    /// `pair_count` is at least 3.
    pub(super) fn generate_points(&mut self, arena: &Arena, pair_count: usize) -> Result<()> {
        if self.points.len() == pair_count {
            return Ok(());
        }
        // Rings are then as far apart as the points on them, and each has 4 or more.
        let ring_count = (PI * (pair_count - 1) as f64 / 8.0).sqrt().round() as usize;
        let get_latitude = |ring: usize| compute_quarter_turn(ring as f64 / ring_count as f64);
        let total_length = (1..=ring_count).map(|ring| get_latitude(ring).y).sum::<f64>() - 0.5;
        self.rings.clear();
        self.points.clear();
        self.rings.reserve(arena, ring_count + 1)?;
        self.points.reserve(arena, pair_count)?;
        self.rings.push(Ring::zeroed());
        self.points.push(DVec3::Z.into());
        let mut length = 0.0;
        for ring in 1..=ring_count {
            let (latitude, first) = (get_latitude(ring), self.points.len() as u32);
            length += latitude.y;
            let (count, stored_quadrants) = if ring == ring_count {
                (2 * (pair_count as u32 - first), 2)
            } else {
                (1 + ((pair_count - 1) as f64 * length / total_length).round() as u32 - first, 4)
            };
            let starts = [0, 1, 2, 3, 4].map(|quadrant| first + quadrant * count / 4);
            self.rings.push(Ring { starts });
            for quadrant in 0..stored_quadrants {
                let step_count = starts[quadrant + 1] - starts[quadrant];
                for step in 0..step_count {
                    let longitude = compute_quarter_turn(f64::from(step) / f64::from(step_count));
                    let longitude = (0..quadrant).fold(longitude, |vector, _| vector.perp());
                    self.points.push((longitude * latitude.y).extend(latitude.x).into());
                }
            }
        }
        Ok(())
    }

    pub(super) fn get_direction(&self, direction: usize) -> DVec3 {
        let point = DVec3::from(self.points[direction / 2]);
        // Adding 0 turns −0 into 0.
        (if direction.is_multiple_of(2) { point } else { -point }) + 0.0
    }

    /// The northern direction that is `step` points into a `quadrant` of `ring`.
    fn find_direction(&self, ring: &Ring, quadrant: usize, step: u32) -> usize {
        let index = ring.starts[quadrant] + step;
        let index = if index == ring.starts[4] { ring.starts[0] } else { index } as usize;
        match index.checked_sub(self.points.len()) {
            Some(offset) => 2 * (ring.starts[0] as usize + offset) + 1,
            None => 2 * index,
        }
    }

    /// The corners of the triangle that holds the unit vector `toward`, with barycentric weights.
    pub(super) fn find_neighbours(&self, toward: DVec3) -> [Neighbour; 3] {
        let is_southern = toward.z < 0.0;
        let northern = if is_southern { -toward } else { toward };
        let split = |position: f64, count: usize| {
            let index = (position as usize).min(count - 1);
            (index, (position - index as f64).min(1.0))
        };
        let ring_count = self.rings.len() - 1;
        let polar_angle = DVec2::new(northern.z, northern.truncate().length()).to_angle();
        let (ring, v) = split(polar_angle / FRAC_PI_2 * ring_count as f64, ring_count);
        let (quadrant, u) = split((northern.truncate().to_angle() / FRAC_PI_2).rem_euclid(4.0), 4);
        let rings = [&self.rings[ring], &self.rings[ring + 1]];
        let step_counts = rings.map(|ring| ring.starts[quadrant + 1] - ring.starts[quadrant]);
        find_strip_triangle(step_counts, u, v).map(|(row, step, weight)| Neighbour {
            direction: self.find_direction(rings[row], quadrant, step) ^ usize::from(is_southern),
            weight: if weight < MIN_WEIGHT { 0.0 } else { weight as f32 },
        })
    }
}

/// The row, step and weight of each corner of the triangle that holds (`u`, `v`), in the unit square
/// between two rows of `step_counts` segments. Triangles are ordered by the middles of their bases.
fn find_strip_triangle(step_counts: [u32; 2], u: f64, v: f64) -> [(usize, u32, f64); 3] {
    let ([a, b], row_weights) = (step_counts, [1.0 - v, v]);
    // The pole is a row of one point, which spans every longitude.
    if a == 0 {
        let step = ((u * f64::from(b)) as u32).min(b - 1);
        let share = u * f64::from(b) - f64::from(step);
        return [(0, 0, 1.0 - v), (1, step, v * (1.0 - share)), (1, step + 1, v * share)];
    }
    let widths = [(1.0 - v) / f64::from(a), v / f64::from(b)];
    let (mut steps, mut offset) = ([0, 0], u);
    loop {
        let row = usize::from((2 * steps[0] + 1) * b > (2 * steps[1] + 1) * a);
        if offset <= widths[row] || steps[0] + steps[1] + 1 == a + b {
            let weight = (offset * f64::from(step_counts[row])).min(row_weights[row]);
            let apex = (1 - row, steps[1 - row], row_weights[1 - row]);
            return [
                apex,
                (row, steps[row], row_weights[row] - weight),
                (row, steps[row] + 1, weight),
            ];
        }
        offset -= widths[row];
        steps[row] += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_grid(pair_count: usize) -> OctahedralGrid {
        let mut grid = OctahedralGrid::default();
        grid.generate_points(&Arena::default(), pair_count).unwrap();
        assert_eq!(grid.points.len(), pair_count);
        grid
    }

    fn interpolate_direction(grid: &OctahedralGrid, toward: DVec3) -> DVec3 {
        let neighbours = grid.find_neighbours(toward.normalize());
        assert!((neighbours.iter().map(|one| one.weight).sum::<f32>() - 1.0).abs() < 1e-6);
        neighbours.iter().map(|one| grid.get_direction(one.direction) * f64::from(one.weight)).sum()
    }

    #[test]
    fn grid_of_any_size_has_axes_and_is_exact_at_own_directions() {
        for pair_count in (3..120).chain([250, 1000]) {
            let grid = build_grid(pair_count);
            let own = (0..2 * pair_count).map(|direction| grid.get_direction(direction));
            for toward in own.chain(DVec3::AXES).chain(DVec3::AXES.map(|axis| -axis)) {
                let actual = interpolate_direction(&grid, toward);
                assert!(actual.distance(toward) < 1e-12, "{pair_count} pairs, toward {toward}");
            }
        }
    }

    #[test]
    fn interpolation_along_great_circles_is_continuous() {
        const STEP: f64 = 2e-3;
        let circles =
            [[DVec3::X, DVec3::Y], [DVec3::Z, DVec3::X], [DVec3::X, DVec3::new(0.0, 0.6, 0.8)]];
        for pair_count in [3, 4, 7, 20, 61, 1000, 32_768] {
            let grid = build_grid(pair_count);
            for [first, second] in circles {
                let angles = (0..3200).map(|step| DVec2::from_angle(STEP * f64::from(step)));
                let path = angles
                    .map(|angle| interpolate_direction(&grid, first * angle.x + second * angle.y));
                let path: Vec<_> = path.collect();
                assert!(
                    path.array_windows().all(|[a, b]| a.distance(*b) < 3.0 * STEP),
                    "{pair_count}"
                );
            }
        }
    }

    #[test]
    fn grid_of_default_size_is_evenly_spread() {
        let grid = build_grid(1000);
        for direction in 0..2000 {
            let others = (0..2000).filter(|&other| other != direction);
            let cosines =
                others.map(|other| grid.get_direction(other).dot(grid.get_direction(direction)));
            let degrees = cosines.fold(0.0, f64::max).acos().to_degrees();
            assert!((3.0..5.0).contains(&degrees), "{direction} is {degrees}° from the next");
        }
    }
}
