//! Mesh files, as a vessel or as one collider's shape.

mod geometry;
mod gltf;
mod obj;
mod options;
mod stl;

pub(crate) use geometry::{Geometry, GeometryCounts};
pub use options::UpAxis;
pub(crate) use options::build_conversion;

use crate::Scenario;
use crate::disk::Inputs;
use crate::error::{Context, Result, bail, check_limit};
use crate::limits::MAX_LINES;
use glam::{DAffine3, DVec3};
use std::borrow::Cow;
use std::path::Path;
use ullage_engine::{ColliderDef, MeshId, PartDef, PartId, Pose, Shape};

/// A format of mesh file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshFormat {
    /// glTF 2, as text or as GLB.
    Gltf,
    /// Wavefront OBJ.
    Obj,
    /// STL, as text or binary.
    Stl,
}

impl MeshFormat {
    /// Detects the format from the extension, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gltf" | "glb" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            _ => None,
        }
    }
}

/// The content of a mesh file.
#[derive(Default)]
pub(crate) struct Model {
    shapes: Vec<Geometry>,
    parts: Vec<ModelPart>,
}

struct ModelPart {
    /// Empty if the file gives none.
    name: String,
    /// An index into the model's shapes.
    shape: usize,
    position: DVec3,
    /// From the shape's frame to the model's, for each instance.
    transforms: Vec<DAffine3>,
}

/// A text file's trimmed lines, for any mix of LF, CRLF and CR line endings.
fn split_lines(text: &str) -> Result<impl Iterator<Item = &str>> {
    for terminator in *b"\n\r" {
        check_limit("lines", memchr::memchr_iter(terminator, text.as_bytes()).count(), MAX_LINES)?;
    }
    Ok(text.split_terminator('\n').flat_map(|line| line.trim_end().split('\r')).map(str::trim))
}

impl Model {
    pub(crate) fn read(
        bytes: Cow<[u8]>,
        format: MeshFormat,
        directory: &Path,
        inputs: &mut Inputs,
        counts: &mut GeometryCounts,
    ) -> Result<Self> {
        if bytes.is_empty() {
            bail!("the file is empty");
        } else if bytes.starts_with(b"version https://git-lfs") {
            bail!("this is a Git LFS pointer, not the model; `git lfs pull` fetches that");
        }
        let model = match format {
            MeshFormat::Gltf => gltf::read(&bytes, directory, inputs, counts)?,
            MeshFormat::Obj => obj::read(bytes, counts)?,
            MeshFormat::Stl => Self::from_shapes([(String::new(), stl::read(&bytes, counts)?)]),
        };
        if model.parts.iter().all(|part| model.shapes[part.shape].triangles.is_empty()) {
            bail!("the file has no triangles");
        }
        Ok(model)
    }

    /// One untransformed part for each named shape.
    fn from_shapes(shapes: impl IntoIterator<Item = (String, Geometry)>) -> Self {
        let mut model = Self::default();
        for (shape, (name, geometry)) in shapes.into_iter().enumerate() {
            let transforms = vec![DAffine3::IDENTITY];
            model.parts.push(ModelPart { name, shape, position: DVec3::ZERO, transforms });
            model.shapes.push(geometry);
        }
        model
    }

    /// Moves every part into another frame.
    pub(crate) fn apply_transform(&mut self, conversion: DAffine3) {
        for part in &mut self.parts {
            part.position = conversion.transform_point3(part.position);
            part.transforms.iter_mut().for_each(|transform| *transform = conversion * *transform);
        }
    }

    /// All the parts as one shape.
    pub(crate) fn merge_parts(&self, counts: &mut GeometryCounts) -> Result<Geometry> {
        let copies = || {
            let parts = self.parts.iter().map(|part| (&self.shapes[part.shape], &part.transforms));
            parts.flat_map(|(shape, transforms)| {
                transforms.iter().map(move |transform| (shape, transform))
            })
        };
        copies().try_for_each(|(shape, _)| counts.add(shape))?;
        let mut merged = Geometry::default();
        copies().for_each(|(shape, transform)| merged.append(shape, transform));
        Ok(merged)
    }

    /// One vessel, whose root is the first part. A part with no name is named `default_name`.
    pub(crate) fn into_scenario(
        self,
        default_name: &str,
        counts: &mut GeometryCounts,
    ) -> Result<Scenario> {
        let mut scenario = Scenario::default();
        let Scenario { world, names, .. } = &mut scenario;
        let mut ids: Vec<PartId> = Vec::new();
        for part in &self.parts {
            let def = PartDef { pose: Pose::at(part.position.into()), ..PartDef::default() };
            let added = match ids.first() {
                Some(&root) => world.add_part(root, &def),
                None => world.add_vessel(&def).map(|(_, root)| root),
            };
            ids.push(added.with_item("part", &part.name)?);
        }
        // Unique names first, so that no suffix takes a name that the file gives.
        for (part, &id) in self.parts.iter().zip(&ids) {
            if !part.name.is_empty() && names.find_handle::<PartId>(&part.name).is_none() {
                names.ensure_name(world, id, Some(&part.name));
            }
        }
        for (part, &id) in self.parts.iter().zip(&ids) {
            names.ensure_name(
                world,
                id,
                Some(if part.name.is_empty() { default_name } else { &part.name }),
            );
        }
        names.ensure_name(world, world.vessels()[0], Some("vessel"));
        self.add_colliders(&mut scenario, &ids, counts)?;
        Ok(scenario)
    }

    fn add_colliders(
        self,
        scenario: &mut Scenario,
        ids: &[PartId],
        counts: &mut GeometryCounts,
    ) -> Result<()> {
        let Scenario { world, names, .. } = scenario;
        let mut instances = vec![Vec::new(); self.shapes.len()];
        for (part, &id) in self.parts.iter().zip(ids) {
            let from_part = DAffine3::from_translation(-part.position);
            instances[part.shape]
                .extend(part.transforms.iter().map(|&transform| (id, from_part * transform)));
        }
        for (shape, instances) in self.shapes.into_iter().zip(instances) {
            let Some(&(first, _)) = instances.first().filter(|_| !shape.triangles.is_empty())
            else {
                continue;
            };
            let name = names.of(first).to_owned();
            let mut add =
                |geometry: Geometry, instances: Vec<(PartId, Pose, [f64; 3])>| -> Result<()> {
                    let mesh: MeshId = world.add_mesh(geometry.into_mesh()?)?;
                    names.ensure_name(world, mesh, Some(&name));
                    for (part, pose, scale) in instances {
                        let def = ColliderDef::new(Shape::Mesh { mesh, convex: false });
                        world.add_collider(part, &ColliderDef { pose, scale, ..def })?;
                    }
                    Ok(())
                };
            let mut shared_instances = Vec::new();
            for (part, transform) in instances {
                if let Some((pose, scale)) = decompose_transform(&transform) {
                    shared_instances.push((part, pose, scale));
                } else {
                    // No pose and scale give a shear, so the transform is baked into a copy of the vertices.
                    counts.add(&shape)?;
                    let mut baked = Geometry::default();
                    baked.append(&shape, &transform);
                    add(baked, vec![(part, Pose::default(), [1.0; 3])]).with_item("part", &name)?;
                }
            }
            if !shared_instances.is_empty() {
                add(shape, shared_instances).with_item("part", &name)?;
            }
        }
        Ok(())
    }
}

fn decompose_transform(transform: &DAffine3) -> Option<(Pose, [f64; 3])> {
    /// Slightly above the rounding error of the single-precision matrices in files.
    const RELATIVE_TOLERANCE: f64 = 1e-6;
    let (scale, rotation, position) = transform.to_scale_rotation_translation();
    let recomposed =
        DAffine3::from_scale_rotation_translation(scale, rotation.normalize(), position);
    let is_reproduced = |axis| {
        let (length, error) =
            (scale[axis].abs(), (recomposed.matrix3 - transform.matrix3).col(axis).length());
        (1e-12..=1e12).contains(&length) && error <= RELATIVE_TOLERANCE * length
    };
    let pose = Pose { position: position.into(), rotation: rotation.to_array() };
    (0..3).all(is_reproduced).then_some((pose, scale.into()))
}
