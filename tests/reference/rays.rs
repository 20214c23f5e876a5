//! Exposure, one ray at a time in `f64`, with the textbook test for each shape.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use std::collections::HashMap;
use ullage_engine::{Pose, Result, Shape, VesselId, World};

/// As a share of the vessel's size. The rules tell surfaces apart from 1e-5, and leave open how close
/// two must be to tie. Faces that a modeller made flush are about 1e-7 apart in a file.
const TIE_TOLERANCE: f64 = 2e-6;
const RESOLUTION: f64 = 1e-5;

/// A primitive that a ray can intersect.
#[derive(Clone, Copy)]
pub enum Body {
    /// Any shape but a mesh, and what takes it to the vessel's frame.
    Solid(Shape, DAffine3),
    /// One of a mesh's triangles, in the vessel's frame.
    Triangle([DVec3; 3]),
}

/// A vessel's enabled colliders.
pub struct Model {
    /// Each with its part's index in [`World::parts`], in that order.
    pub bodies: Vec<(usize, Body)>,
    /// How many parts the vessel has.
    pub parts: usize,
}

fn to_affine(pose: Pose) -> DAffine3 {
    let rotation = DQuat::from_array(pose.rotation).normalize();
    DAffine3::from_rotation_translation(rotation, pose.position.into())
}

impl Model {
    /// Reads a vessel's description.
    pub fn from_world(world: &mut World, vessel: VesselId) -> Result<Self> {
        let part_indices: HashMap<_, _> = world.parts(vessel)?.iter().copied().zip(0..).collect();
        let mut bodies = Vec::new();
        for id in world.colliders(vessel)?.to_vec() {
            let (collider, part) = (world.collider(id)?, world.collider_part(id)?);
            let transform = to_affine(world.part(part)?.pose)
                * to_affine(collider.pose)
                * DAffine3::from_scale(collider.scale.into());
            match collider.shape {
                _ if !collider.enabled => {}
                Shape::Mesh { mesh, convex } => {
                    let mesh = world.mesh(mesh)?;
                    let triangles =
                        if convex { mesh.hull_triangles() } else { mesh.triangles().to_vec() };
                    for triangle in triangles {
                        let local @ [a, b, c] =
                            triangle.map(|index| DVec3::from(mesh.vertices()[index as usize]));
                        if (b - a).cross(c - a).length() > 1e-12 * (b - a).length_squared() {
                            let corners = local.map(|corner| transform.transform_point3(corner));
                            bodies.push((part_indices[&part], Body::Triangle(corners)));
                        }
                    }
                }
                shape => bodies.push((part_indices[&part], Body::Solid(shape, transform))),
            }
        }
        bodies.sort_by_key(|&(part, _)| part);
        Ok(Self { bodies, parts: part_indices.len() })
    }

    fn compute_support(&self, along: DVec3) -> f64 {
        self.bodies.iter().map(|(_, body)| body.compute_support(along)).fold(f64::MIN, f64::max)
    }

    /// The longest side of a box around it.
    fn compute_size(&self) -> f64 {
        DVec3::from(
            DVec3::AXES.map(|axis| self.compute_support(axis) + self.compute_support(-axis)),
        )
        .max_element()
    }

    /// The least rectangle around the vessel as a source sees it, with the rules' number of rays.
    pub fn fit_grid(&self, toward: DVec3, rays: u32, min_spacing: f64) -> Grid {
        let axes = compute_view_axes(toward);
        let support = |along| self.compute_support(along);
        let low = -DVec2::new(support(-axes.x_axis), support(-axes.y_axis));
        let size = DVec2::new(support(axes.x_axis), support(axes.y_axis)) - low;
        let cells = (size / min_spacing + 1e-9).as_uvec2().map(|cells| cells.clamp(1, rays));
        let step = size / cells.as_dvec2();
        Grid {
            axes,
            first: low + step / 2.0,
            step,
            cells: cells.into(),
            front: support(axes.z_axis),
        }
    }
}

/// Right, up and toward the source.
fn compute_view_axes(toward: DVec3) -> DMat3 {
    let toward = toward.normalize();
    let up = if toward.y.abs() < 0.99 { DVec3::Y } else { DVec3::NEG_Z };
    let right = up.cross(toward).normalize();
    DMat3::from_cols(right, toward.cross(right), toward)
}

/// Rays at the middles of a rectangle's cells. Coordinates are the view's.
#[derive(Clone, Copy)]
pub struct Grid {
    /// Takes the view to the vessel's frame.
    pub axes: DMat3,
    /// The lower left ray.
    pub first: DVec2,
    /// A cell's size.
    pub step: DVec2,
    /// Columns and rows.
    pub cells: [u32; 2],
    /// The z of the vessel's point nearest the source.
    pub front: f64,
}

impl Grid {
    /// Its rays, row by row from the bottom.
    pub fn iter_rays(&self) -> impl Iterator<Item = DVec2> {
        let [columns, rows] = self.cells;
        let cell =
            move |index: u32| DVec2::new(f64::from(index % columns), f64::from(index / columns));
        (0..columns * rows).map(move |index| self.first + cell(index) * self.step)
    }
}

/// The real roots of a·t² + 2b·t + c; others are not a number, or infinite.
fn solve_quadratic(a: f64, b: f64, c: f64) -> [f64; 2] {
    let q = -(b + (b * b - a * c).sqrt().copysign(b));
    [q / a, c / q]
}

/// The greatest t at which `origin + t × along` is on a shape's surface, or −∞.
fn intersect_solid(shape: Shape, origin: DVec3, along: DVec3) -> f64 {
    let mut best = f64::NEG_INFINITY;
    let mut test_candidate = |t: f64, on_surface: &dyn Fn(DVec3) -> bool| {
        if t.is_finite() && t > best && on_surface(origin + along * t) {
            best = t;
        }
    };
    let (bottom, top, height) = match shape {
        Shape::Box { size } => {
            let half = DVec3::from(size) / 2.0;
            for axis in 0..3 {
                let t = (half[axis].copysign(along[axis]) - origin[axis]) / along[axis];
                test_candidate(t, &|point| {
                    (0..3).all(|other| other == axis || point[other].abs() <= half[other])
                });
            }
            return best;
        }
        Shape::Sphere { radius } => (radius, radius, 0.0),
        Shape::Cylinder { radius, height } | Shape::Capsule { radius, height } => {
            (radius, radius, height)
        }
        Shape::Cone { radius, top_radius, height } => (radius, top_radius, height),
        Shape::Mesh { .. } => unreachable!("a mesh is its triangles"),
    };
    for (y, radius) in [(-height / 2.0, bottom), (height / 2.0, top)] {
        if matches!(shape, Shape::Sphere { .. } | Shape::Capsule { .. }) {
            let from = origin - DVec3::Y * y;
            let c = from.length_squared() - radius * radius;
            for t in solve_quadratic(along.length_squared(), from.dot(along), c) {
                test_candidate(t, &|_| true);
            }
        } else {
            test_candidate((y - origin.y) / along.y, &|point| {
                point.x * point.x + point.z * point.z <= radius * radius
            });
        }
    }
    if height > 0.0 {
        let slope = (top - bottom) / height;
        let (radius, growth) = ((top + bottom) / 2.0 + slope * origin.y, slope * along.y);
        let a = along.x * along.x + along.z * along.z - growth * growth;
        let b = origin.x * along.x + origin.z * along.z - radius * growth;
        for t in solve_quadratic(a, b, origin.x * origin.x + origin.z * origin.z - radius * radius)
        {
            test_candidate(t, &|point| point.y.abs() <= height / 2.0);
        }
    }
    best
}

impl Body {
    /// The greatest product of `along` with any of its points.
    pub fn compute_support(&self, along: DVec3) -> f64 {
        let (shape, transform) = match self {
            Self::Triangle([a, b, c]) => return a.dot(along).max(b.dot(along)).max(c.dot(along)),
            Self::Solid(shape, transform) => (*shape, transform),
        };
        let local = transform.matrix3.transpose() * along;
        let radial = (local.x * local.x + local.z * local.z).sqrt();
        transform.translation.dot(along)
            + match shape {
                Shape::Box { size } => local.abs().dot(size.into()) / 2.0,
                Shape::Sphere { radius } => radius * local.length(),
                Shape::Cylinder { radius, height } => {
                    radius * radial + local.y.abs() * height / 2.0
                }
                Shape::Capsule { radius, height } => {
                    radius * local.length() + local.y.abs() * height / 2.0
                }
                Shape::Cone { radius, top_radius, height } => {
                    let rise = local.y * height / 2.0;
                    (radius * radial - rise).max(top_radius * radial + rise)
                }
                Shape::Mesh { .. } => unreachable!("a mesh is its triangles"),
            }
    }
}

/// A body in the view's coordinates.
struct ProjectedBody {
    part: usize,
    body: Body,
    /// For a solid, what takes the view to its own frame.
    view_to_local: DAffine3,
    low: DVec3,
    high: DVec3,
}

impl ProjectedBody {
    /// The z at which a ray first meets it, or −∞.
    fn intersect(&self, ray: DVec2) -> f64 {
        if ray.cmplt(self.low.truncate()).any() || ray.cmpgt(self.high.truncate()).any() {
            return f64::NEG_INFINITY;
        }
        match self.body {
            Body::Solid(shape, _) => {
                let middle = (self.low.z + self.high.z) / 2.0;
                let origin = self.view_to_local.transform_point3(ray.extend(middle));
                middle + intersect_solid(shape, origin, self.view_to_local.matrix3.z_axis)
            }
            Body::Triangle(corners) => {
                let [a, b, c] = corners.map(|corner| corner.truncate() - ray);
                let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
                let sum = weights.element_sum();
                if sum == 0.0 || (weights * sum).min_element() < 0.0 {
                    return f64::NEG_INFINITY;
                }
                weights.dot(corners.map(|corner| corner.z).into()) / sum
            }
        }
    }

    /// A corner and two sides of a parallelogram that holds its outline.
    fn compute_window(&self) -> [DVec2; 3] {
        let transform = match self.body {
            Body::Triangle([a, b, c]) => return [a, b - a, c - a].map(DVec3::truncate),
            Body::Solid(_, transform) => transform,
        };
        let rectangles = [0, 1, 2].map(|axis| {
            let across = transform.matrix3.col(axis).truncate().normalize_or(DVec2::X);
            let [(start, first), (shift, second)] = [across, across.perp()].map(|along| {
                let [low, high] =
                    [-along, along].map(|along| self.body.compute_support(along.extend(0.0)));
                (along * -low, along * (low + high))
            });
            [start + shift, first, second]
        });
        let area = |[_, a, b]: &[DVec2; 3]| a.perp_dot(*b).abs();
        rectangles.into_iter().min_by(|a, b| area(a).total_cmp(&area(b))).expect("there are three")
    }
}

/// One part's areas in square metres, and its centre in the vessel's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measurement {
    /// Where rays meet it first.
    pub area: f64,
    /// Where they would if the other parts were gone.
    pub outline: f64,
    /// Whether its outline is narrower than the rules tell surfaces apart.
    pub sliver: bool,
    /// Not a number where the area is 0.
    pub centre: DVec3,
}

/// A model as one source sees it, sorted into the bins of a coarse grid.
pub struct View {
    projected: Vec<ProjectedBody>,
    parts: usize,
    coarse: Grid,
    /// The bodies whose bounds touch each, nearest the source first.
    bins: Vec<Vec<u32>>,
    /// Metres: the vessel's.
    size: f64,
}

impl View {
    /// Projects a model, which must have a body.
    pub fn new(model: &Model, toward: DVec3) -> Self {
        let coarse = model.fit_grid(toward, 3 * model.bodies.len().isqrt().min(200) as u32, 0.0);
        let to_view = DAffine3::from_mat3(coarse.axes.transpose());
        let project = |&(part, body): &(usize, Body)| {
            let (body, view_to_local) = match body {
                Body::Solid(shape, transform) => {
                    (Body::Solid(shape, to_view * transform), (to_view * transform).inverse())
                }
                Body::Triangle(corners) => {
                    (Body::Triangle(corners.map(|point| to_view.transform_point3(point))), to_view)
                }
            };
            let support =
                |sign: f64| DVec3::from(DVec3::AXES.map(|axis| body.compute_support(axis * sign)));
            ProjectedBody { part, body, view_to_local, low: -support(-1.0), high: support(1.0) }
        };
        let projected: Vec<_> = model.bodies.iter().map(project).collect();
        let size = model.compute_size();
        let mut view = Self { projected, parts: model.parts, coarse, bins: Vec::new(), size };
        let mut order: Vec<_> = (0..view.projected.len()).collect();
        order.sort_by(|&a, &b| view.projected[b].high.z.total_cmp(&view.projected[a].high.z));
        view.bins = vec![Vec::new(); (coarse.cells[0] * coarse.cells[1]) as usize];
        for body in order {
            let ProjectedBody { low, high, .. } = view.projected[body];
            let ([left, bottom], [right, top]) =
                (view.find_bin(low.truncate()), view.find_bin(high.truncate()));
            for row in bottom..=top {
                let bins = &mut view.bins[row * coarse.cells[0] as usize..][left..=right];
                bins.iter_mut().for_each(|bin| bin.push(body as u32));
            }
        }
        view
    }

    fn find_bin(&self, ray: DVec2) -> [usize; 2] {
        let cell = (ray - self.coarse.first) / self.coarse.step + 0.5;
        [0, 1].map(|axis| (cell[axis] as usize).min(self.coarse.cells[axis] as usize - 1))
    }

    fn list_candidates(&self, ray: DVec2) -> impl Iterator<Item = (usize, &ProjectedBody)> {
        let [column, row] = self.find_bin(ray);
        let bin = &self.bins[row * self.coarse.cells[0] as usize + column];
        bin.iter().map(|&body| (body as usize, &self.projected[body as usize]))
    }

    /// Whether a body's hit comes before another's.
    fn is_nearer(&self, (body, depth): (usize, f64), (other, other_depth): (usize, f64)) -> bool {
        depth > other_depth + if body < other { -TIE_TOLERANCE } else { TIE_TOLERANCE } * self.size
    }

    /// The part that a ray meets first, and the point in the vessel's frame.
    pub fn find_first_hit(&self, ray: DVec2) -> Option<(usize, DVec3)> {
        let mut best = (usize::MAX, f64::NEG_INFINITY);
        for (body, projected) in self.list_candidates(ray) {
            if projected.high.z < best.1 - TIE_TOLERANCE * self.size {
                break;
            }
            let hit = (body, projected.intersect(ray));
            best = if self.is_nearer(hit, best) { hit } else { best };
        }
        Some((self.projected.get(best.0)?.part, self.coarse.axes * ray.extend(best.1)))
    }

    /// Measures every part by brute force: about `rays_per_part` rays over each part's own bodies, and
    /// `shared_ray_count` more that are shared by area.
    pub fn measure_parts(&self, rays_per_part: usize, shared_ray_count: usize) -> Vec<Measurement> {
        let windows: Vec<_> = self.projected.iter().map(ProjectedBody::compute_window).collect();
        let area_of = |body: usize| windows[body][1].perp_dot(windows[body][2]).abs();
        let mut sums = vec![0.0; self.parts];
        self.projected
            .iter()
            .enumerate()
            .for_each(|(body, projected)| sums[projected.part] += area_of(body));
        let all: f64 = sums.iter().sum();
        let mut parts = vec![Measurement::default(); self.parts];
        // Steps of the golden ratio leave no gaps, whatever the count.
        let mut golden = 0.0_f64;
        for (body, (projected, &[corner, across, up])) in
            self.projected.iter().zip(&windows).enumerate()
        {
            let density =
                rays_per_part as f64 / sums[projected.part] + shared_ray_count as f64 / all;
            let rays = (area_of(body) * density).ceil() as usize;
            let triangle = matches!(projected.body, Body::Triangle(_));
            let weight = area_of(body) / rays as f64 / if triangle { 2.0 } else { 1.0 };
            let offset = (body as f64 * std::f64::consts::SQRT_2 + 0.3).fract();
            for step in 0..rays {
                golden = (golden + 0.618_033_988_749_894_9).fract();
                let transform = DVec2::new((step as f64 + offset) / rays as f64, golden);
                let transform = if triangle && transform.element_sum() > 1.0 {
                    1.0 - transform
                } else {
                    transform
                };
                let ray = corner + across * transform.x + up * transform.y;
                let depth = projected.intersect(ray);
                let shaded = |own: bool| {
                    self.list_candidates(ray)
                        .take_while(|(_, occluder)| {
                            occluder.high.z >= depth - TIE_TOLERANCE * self.size
                        })
                        .filter(|&(other, occluder)| {
                            other != body && (occluder.part == projected.part) == own
                        })
                        .any(|(other, occluder)| {
                            self.is_nearer((other, occluder.intersect(ray)), (body, depth))
                        })
                };
                if depth.is_finite() && !shaded(true) {
                    let part = &mut parts[projected.part];
                    part.outline += weight;
                    if !shaded(false) {
                        part.area += weight;
                        part.centre += self.coarse.axes * ray.extend(depth) * weight;
                    }
                }
            }
        }
        for own in self.projected.chunk_by(|a, b| a.part == b.part) {
            let low = own.iter().fold(DVec3::MAX, |low, projected| low.min(projected.low));
            let high = own.iter().fold(DVec3::MIN, |high, projected| high.max(projected.high));
            let part = &mut parts[own[0].part];
            part.sliver = part.outline < RESOLUTION * self.size * (high - low).truncate().length();
            part.centre /= part.area;
        }
        parts
    }
}

/// How far areas are from the reference.
#[derive(Clone, Debug, Default)]
pub struct AreaErrors {
    /// Each part's, as a share of its own outline, from the least to the greatest.
    pub parts: Vec<f64>,
    /// The worst of any total, as a share of it.
    pub total: f64,
    /// How many parts were left out as slivers, such as sheets seen edge-on.
    pub slivers: usize,
}

impl AreaErrors {
    /// Adds the errors of one cast.
    pub fn add_cast(&mut self, areas: &[f64], reference: &[Measurement]) {
        let total: f64 = reference.iter().map(|part| part.area).sum();
        self.total = self.total.max((areas.iter().sum::<f64>() / total - 1.0).abs());
        self.slivers += reference.iter().filter(|part| part.sliver).count();
        let projected =
            areas.iter().zip(reference).filter(|(_, part)| part.outline > 0.0 && !part.sliver);
        self.parts.extend(projected.map(|(area, part)| (area - part.area).abs() / part.outline));
        self.parts.sort_by(f64::total_cmp);
    }

    /// The error that this share of the parts are within.
    pub fn get_quantile(&self, share: f64) -> f64 {
        self.parts[((self.parts.len() - 1) as f64 * share).ceil() as usize]
    }

    /// Whether they are what the rules promise of adaptive sampling.
    pub fn is_within_tolerance(&self) -> bool {
        self.get_quantile(0.95) <= 0.05 && self.get_quantile(1.0) <= 0.15 && self.total <= 0.01
    }
}
