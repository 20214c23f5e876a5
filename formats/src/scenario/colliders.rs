//! Colliders, occluders and the meshes that they share.

use super::record::{
    Placement, Position, Rotation, is_default, make_pose, omit_default, record, split_pose,
};
use super::{Loader, Saver};
use crate::disk::resolve_relative_path;
use crate::error::{Context, Result, bail, describe_unknown, quote};
use crate::mesh::{Geometry, MeshFormat, Model};
use crate::names::list_meshes_by_creation;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use std::path::Path;
use ullage_engine::{ColliderDef, ColliderId, MeshId, Occluder, OccluderBody, PartId, Shape};

record! {
    /// One solid, centred on its part with its axis along y.
    #[derive(Default)]
    Collider {
        /// Full sizes along x, y and z.
        #[serde(rename = "box")]
        cuboid: Option<[f64; 3]> = default,
        /// The radius.
        sphere: Option<f64> = default,
        cylinder: Option<Round> = default,
        /// Its height is that of the straight section.
        capsule: Option<Round> = default,
        cone: Option<Cone> = default,
        mesh: Option<MeshSource> = default,
        /// In an occluder only, in place of a solid: the name of another vessel.
        vessel: Option<String> = default,
        /// Whether a mesh stands for its convex hull.
        convex: bool = default,
        /// In its part's frame; an occluder's is in the shaded vessel's.
        position: Position = default,
        /// A quaternion x, y, z, w.
        rotation: Rotation = default,
        /// Along its own axes.
        scale: Option<[f64; 3]> = default,
        /// True unless set.
        enabled: Option<bool> = default,
        /// The host's own.
        user_data: u64 = default,
        /// In a save, where it was when its vessel last went out of date.
        anchor: Option<Box<Placement>> = default,
    }
}

record! {
    /// Metres.
    Round {
        radius: f64,
        height: f64,
    }
}

record! {
    /// A cone, whole or cut short.
    Cone {
        /// At −y.
        radius: f64,
        /// At +y.
        top_radius: f64 = default,
        height: f64,
    }
}

/// The name of one of the file's meshes, the path of a mesh file from this file's folder, or triangles.
#[derive(Clone, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub(crate) enum MeshSource {
    Named(String),
    Inline(Box<InlineMesh>),
}

record! {
    /// Two-sided triangles.
    InlineMesh {
        vertices: Vec<[f64; 3]>,
        /// Indices of vertices, counted from 0.
        triangles: Vec<[u32; 3]>,
    }
}

record! {
    /// Triangles that any number of colliders can share.
    SharedMesh {
        /// Unique among meshes.
        name: String,
        vertices: Vec<[f64; 3]>,
        /// Indices of vertices, counted from 0.
        triangles: Vec<[u32; 3]>,
    }
}

/// A manual implementation, since an untagged enum would copy the triangles and lose the line of any error in them.
impl<'de> Deserialize<'de> for MeshSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct MeshSourceVisitor;

        impl<'de> Visitor<'de> for MeshSourceVisitor {
            type Value = MeshSource;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a path or an object")
            }

            fn visit_str<E>(self, name: &str) -> Result<MeshSource, E> {
                Ok(MeshSource::Named(name.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<MeshSource, A::Error> {
                Box::deserialize(MapAccessDeserializer::new(map)).map(MeshSource::Inline)
            }
        }

        deserializer.deserialize_struct("InlineMesh", &["vertices", "triangles"], MeshSourceVisitor)
    }
}

impl Loader<'_> {
    pub(super) fn add_meshes(&mut self, meshes: Vec<SharedMesh>) -> Result<()> {
        for SharedMesh { name, vertices, triangles } in meshes {
            let mesh = self.add_mesh(Geometry { vertices, triangles }).with_item("mesh", &name)?;
            self.set_name(mesh, &name)?;
        }
        Ok(())
    }

    fn add_mesh(&mut self, geometry: Geometry) -> Result<MeshId> {
        self.geometry.add(&geometry)?;
        Ok(self.world.add_mesh(geometry.into_mesh()?)?)
    }

    fn resolve_mesh(&mut self, source: &MeshSource) -> Result<MeshId> {
        let name = match source {
            MeshSource::Named(name) => name,
            MeshSource::Inline(mesh) => {
                let InlineMesh { vertices, triangles } = (**mesh).clone();
                return self.add_mesh(Geometry { vertices, triangles });
            }
        };
        if let Some(mesh) = self.names.find_handle(name) {
            return Ok(mesh);
        }
        let path = resolve_relative_path(self.directory, name);
        let Some(format) = MeshFormat::of(&path) else {
            let shared = describe_unknown("mesh", name, self.names.iter_names::<MeshId>());
            bail!("{shared}, and a mesh file's name ends in .gltf, .glb, .obj or .stl");
        };
        let canonical = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(&(mesh, _)) = self.mesh_files.get(&canonical) {
            return Ok(mesh);
        }
        let (directory, mut counts) = (path.parent().unwrap_or(Path::new("")), self.geometry);
        let geometry = self.inputs.read(&path, |bytes, inputs| {
            let model = Model::read(bytes.into(), format, directory, inputs, &mut counts.clone())?;
            model.merge_parts(&mut counts)
        })?;
        let mesh = self.add_mesh(geometry).map_err(|error| error.with_file(&path))?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.mesh_files.insert(canonical, (mesh, stem));
        Ok(mesh)
    }

    /// Runs last, so that a generated name never shadows one that the file uses.
    pub(super) fn name_meshes(&mut self) {
        let stems: fxhash::FxHashMap<_, _> =
            std::mem::take(&mut self.mesh_files).into_values().collect();
        for mesh in self.world.meshes() {
            self.names.ensure_name(&self.world, mesh, stems.get(&mesh).map(|stem| &**stem));
        }
    }

    fn build_shape(&mut self, collider: &Collider) -> Result<Option<Shape>> {
        let Collider { cuboid, sphere, cylinder, capsule, cone, mesh, convex, .. } = collider;
        if *convex && mesh.is_none() {
            bail!("only a mesh can be \"convex\"");
        }
        let mesh = mesh.as_ref().map(|source| self.resolve_mesh(source)).transpose()?;
        let shapes = [
            cuboid.map(|size| Shape::Box { size }),
            sphere.map(|radius| Shape::Sphere { radius }),
            cylinder.as_ref().map(|&Round { radius, height }| Shape::Cylinder { radius, height }),
            capsule.as_ref().map(|&Round { radius, height }| Shape::Capsule { radius, height }),
            cone.as_ref().map(|&Cone { radius, top_radius, height }| Shape::Cone {
                radius,
                top_radius,
                height,
            }),
            mesh.map(|mesh| Shape::Mesh { mesh, convex: *convex }),
        ];
        let mut present = shapes.into_iter().flatten();
        match (present.next(), present.next(), &collider.vessel) {
            (Some(shape), None, None) => Ok(Some(shape)),
            (None, _, Some(_)) => Ok(None),
            _ => bail!(
                "it needs just one of \"box\", \"sphere\", \"cylinder\", \"capsule\", \"cone\" and \"mesh\""
            ),
        }
    }

    pub(super) fn add_collider(&mut self, part: PartId, collider: &Collider) -> Result<ColliderId> {
        let Some(shape) = self.build_shape(collider)? else {
            bail!("only an occluder can be a \"vessel\"");
        };
        let def = ColliderDef {
            shape,
            pose: make_pose(collider.position, collider.rotation),
            scale: collider.scale.unwrap_or([1.0; 3]),
            enabled: collider.enabled.unwrap_or(true),
            user_data: collider.user_data,
        };
        Ok(self.world.add_collider(part, &def)?)
    }

    pub(super) fn build_occluder(&mut self, occluder: &Collider) -> Result<Occluder> {
        if occluder.enabled.is_some() || occluder.user_data != 0 {
            bail!("an occluder has no \"enabled\" or \"user_data\"");
        }
        let body =
            match (self.build_shape(occluder)?, occluder.vessel.as_deref().unwrap_or_default()) {
                (Some(shape), _) => {
                    OccluderBody::Shape { shape, scale: occluder.scale.unwrap_or([1.0; 3]) }
                }
                (None, name) if occluder.scale.is_some() => {
                    bail!("vessel {} cannot be scaled", quote(name))
                }
                (None, name) => OccluderBody::Vessel(self.names.find(name)?),
            };
        Ok(Occluder { body, pose: make_pose(occluder.position, occluder.rotation) })
    }
}

impl Saver<'_> {
    pub(super) fn describe_meshes(&self) -> Result<Vec<SharedMesh>> {
        let describe = |id| {
            let mesh = self.world.mesh(id)?;
            let (vertices, triangles) = (mesh.vertices().to_vec(), mesh.triangles().to_vec());
            Ok(SharedMesh { name: self.get_name(id), vertices, triangles })
        };
        list_meshes_by_creation(self.world).into_iter().map(describe).collect()
    }

    pub(super) fn describe_collider(&self, def: &ColliderDef) -> Collider {
        let (position, rotation) = split_pose(def.pose);
        let mut collider = Collider {
            position,
            rotation,
            scale: omit_default([1.0; 3], def.scale),
            enabled: omit_default(true, def.enabled),
            user_data: def.user_data,
            ..Collider::default()
        };
        match def.shape {
            Shape::Box { size } => collider.cuboid = Some(size),
            Shape::Sphere { radius } => collider.sphere = Some(radius),
            Shape::Cylinder { radius, height } => {
                collider.cylinder = Some(Round { radius, height })
            }
            Shape::Capsule { radius, height } => collider.capsule = Some(Round { radius, height }),
            Shape::Cone { radius, top_radius, height } => {
                collider.cone = Some(Cone { radius, top_radius, height });
            }
            Shape::Mesh { mesh, convex } => {
                (collider.mesh, collider.convex) =
                    (Some(MeshSource::Named(self.get_name(mesh))), convex);
            }
        }
        collider
    }

    pub(super) fn describe_occluder(&self, Occluder { body, pose }: Occluder) -> Collider {
        match body {
            OccluderBody::Shape { shape, scale } => {
                self.describe_collider(&ColliderDef { pose, scale, ..ColliderDef::new(shape) })
            }
            OccluderBody::Vessel(other) => {
                let (position, rotation) = split_pose(pose);
                Collider {
                    vessel: Some(self.get_name(other)),
                    position,
                    rotation,
                    ..Collider::default()
                }
            }
        }
    }
}
