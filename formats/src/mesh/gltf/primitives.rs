//! A glTF mesh's triangles, from lists, strips, fans and Draco streams.

use super::accessors::{Accessor, to_index};
use super::buffers::Buffers;
use super::deformation::{Deformation, VertexReader};
use super::document::{Document, get_element, to_usize};
use super::draco::DracoMesh;
use super::extensions::DRACO;
use crate::error::{Context, Result, add_within_limit, bail};
use crate::limits::MAX_DEFORMATIONS;
use crate::mesh::geometry::{Geometry, GeometryCounts, check_vertex};
use gltf_json::Mesh;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// What a model has used of the limits.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub(super) geometry: GeometryCounts,
    deformations: usize,
}

impl Budget {
    pub(super) fn new(geometry: GeometryCounts) -> Self {
        Self { geometry, deformations: 0 }
    }

    fn add_deformations(&mut self, count: usize) -> Result<()> {
        let description = "vertices times their morph targets and joints";
        add_within_limit(description, &mut self.deformations, count, MAX_DEFORMATIONS)
    }
}

pub(super) fn read(
    mesh: &Mesh,
    deformation: &Deformation,
    buffers: &Buffers,
    budget: &mut Budget,
) -> Result<Geometry> {
    let mut reader = Reader { deformation, buffers, budget, geometry: Geometry::default() };
    for (index, primitive) in mesh.primitives.iter().enumerate() {
        reader.add_primitive(primitive).with_context(|| format!("primitive {index}"))?;
    }
    Ok(reader.geometry)
}

/// Counts the geometry that a mesh declares, without reading its buffers.
pub(super) fn add_declared_counts(
    mesh: &Mesh,
    deformation: &Deformation,
    document: &Document,
    budget: &mut Budget,
) -> Result<()> {
    let mut add_primitive = |primitive| {
        let Some(topology) = Topology::from_primitive(primitive, document)? else {
            return budget.add_deformations(deformation.count_operations(primitive, 0));
        };
        budget.geometry.add_triangles(topology.triangle_count)?;
        // With indices, the number of used vertices is unknown.
        if primitive.indices.is_none() {
            budget.geometry.add_vertices(topology.max_vertex_count)?;
        }
        budget.add_deformations(deformation.count_operations(primitive, topology.max_vertex_count))
    };
    let mut primitives = mesh.primitives.iter().enumerate();
    primitives.try_for_each(|(index, primitive)| {
        add_primitive(primitive).with_context(|| format!("primitive {index}"))
    })
}

/// How a primitive's triangles are listed.
struct Topology {
    triangle_count: usize,
    /// An upper bound on the vertices that the triangles use.
    max_vertex_count: usize,
    /// From a triangle to the indices of its corners in the list.
    get_corners: fn(usize) -> [usize; 3],
}

impl Topology {
    /// `None` if it has no area.
    fn from_primitive(primitive: &Primitive, document: &Document) -> Result<Option<Self>> {
        let get_corners: fn(usize) -> [usize; 3] = match primitive.mode {
            Checked::Valid(Mode::Triangles) => |index| [3 * index, 3 * index + 1, 3 * index + 2],
            Checked::Valid(Mode::TriangleStrip) => |index| [index, index + 1, index + 2],
            Checked::Valid(Mode::TriangleFan) => |index| [0, index + 1, index + 2],
            // Points and lines.
            Checked::Valid(_) => return Ok(None),
            Checked::Invalid => bail!("its mode is not one of glTF's"),
        };
        let Some(&positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions))
        else {
            // The specification has readers skip these.
            return Ok(None);
        };
        let get_count = |index| {
            get_element("accessor", &document.accessors, index)
                .map(|accessor| to_usize(accessor.count))
        };
        let corner_count = get_count(primitive.indices.unwrap_or(positions))?;
        let is_list = primitive.mode == Checked::Valid(Mode::Triangles);
        let triangle_count =
            if is_list { corner_count / 3 } else { corner_count.saturating_sub(2) };
        let used_corners = triangle_count.checked_sub(1).map_or(0, |last| get_corners(last)[2] + 1);
        let max_vertex_count = used_corners.min(get_count(positions)?);
        Ok(Some(Self { triangle_count, max_vertex_count, get_corners }))
    }
}

struct Reader<'a, 'b> {
    deformation: &'a Deformation<'a>,
    buffers: &'a Buffers<'b>,
    budget: &'a mut Budget,
    geometry: Geometry,
}

impl Reader<'_, '_> {
    fn add_primitive(&mut self, primitive: &Primitive) -> Result<()> {
        let Self { deformation, buffers, .. } = *self;
        let Some(topology) = Topology::from_primitive(primitive, buffers.document)? else {
            return Ok(());
        };
        if let Some(extension) =
            primitive.extensions.as_ref().and_then(|extensions| extensions.others.get(DRACO))
        {
            return self.add_draco(primitive, extension).with_context(|| "Draco");
        }
        self.budget.geometry.add_triangles(topology.triangle_count)?;
        self.budget
            .add_deformations(deformation.count_operations(primitive, topology.max_vertex_count))?;

        let vertex_reader = VertexReader::open(primitive, deformation, None, buffers)?;
        let indices =
            primitive.indices.map(|indices| Accessor::open(buffers, indices, 1)).transpose()?;
        let read_index = |corner: usize| match &indices {
            Some(indices) => to_index(indices.get::<1>(corner)?[0]),
            None => Ok(corner),
        };
        let read_triangle = |index| {
            let [a, b, c] = (topology.get_corners)(index).map(read_index);
            Ok([a?, b?, c?])
        };
        self.add_triangles((0..topology.triangle_count).map(read_triangle), &vertex_reader)
    }

    fn add_draco(&mut self, primitive: &Primitive, extension: &serde_json::Value) -> Result<()> {
        let Self { deformation, buffers, .. } = *self;
        let draco = DracoMesh::decode(extension, buffers, &mut self.budget.geometry)?;
        self.budget
            .add_deformations(deformation.count_operations(primitive, draco.get_vertex_count()))?;
        let vertex_reader = VertexReader::open(primitive, deformation, Some(&draco), buffers)?;
        self.add_triangles(draco.iter_triangles().map(Ok), &vertex_reader)
    }

    /// Takes only the vertices that the triangles use.
    fn add_triangles(
        &mut self,
        triangles: impl Iterator<Item = Result<[usize; 3]>>,
        vertex_reader: &VertexReader,
    ) -> Result<()> {
        let Geometry { vertices, triangles: out } = &mut self.geometry;
        let (previous_count, mut remapping) = (vertices.len(), HashMap::new());
        let mut remap_index = |index: usize| -> Result<u32> {
            Ok(match remapping.entry(index) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let vertex = vertex_reader.read_vertex(index)?;
                    check_vertex(vertex).with_context(|| format!("vertex {index}"))?;
                    vertices.push(vertex);
                    *new.insert(vertices.len() as u32 - 1)
                }
            })
        };
        for (number, triangle) in triangles.enumerate() {
            let remapped = triangle
                .and_then(|[a, b, c]| Ok([remap_index(a)?, remap_index(b)?, remap_index(c)?]));
            out.push(remapped.with_context(|| format!("triangle {number}"))?);
        }
        self.budget.geometry.add_vertices(vertices.len() - previous_count)
    }
}
