//! Primitives with Draco compression.

use super::accessors::{Attribute, get_normalization};
use super::buffers::Buffers;
use super::document::parse_index;
use crate::error::{Error, Result, bail};
use crate::limits::{MAX_FILE_BYTES, MAX_VERTICES};
use crate::mesh::geometry::GeometryCounts;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};
use serde_json::Value;

pub(super) struct DracoMesh<'a> {
    mesh: draco_core::Mesh,
    /// The id in the stream of each compressed attribute, by semantic.
    attribute_ids: &'a Value,
}

impl<'a> DracoMesh<'a> {
    pub(super) fn decode(
        extension: &'a Value,
        buffers: &Buffers,
        counts: &mut GeometryCounts,
    ) -> Result<Self> {
        let attribute_ids = &extension["attributes"];
        let (Some(view), Some(_)) =
            (parse_index(&extension["bufferView"]), parse_index::<()>(&attribute_ids["POSITION"]))
        else {
            bail!("it needs a bufferView and a POSITION");
        };
        let limits = DecodeLimits::default()
            .with_max_faces(counts.get_remaining_triangles() as u64)
            .with_max_points(MAX_VERTICES as u64)
            .with_max_decoded_bytes(MAX_FILE_BYTES as u64);
        let mut stream = DecoderBuffer::new(buffers.get_view(view)?.0).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new().decode(&mut stream, &mut mesh).map_err(Error::invalid)?;
        counts.add_triangles(mesh.num_faces())?;
        // Points that no face uses take time to decode too.
        counts.add_vertices(mesh.num_points().saturating_sub(3 * mesh.num_faces()))?;
        Ok(Self { mesh, attribute_ids })
    }

    pub(super) fn get_vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub(super) fn iter_triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|point| point.0 as usize))
    }

    /// `None` if the attribute is stored without compression.
    pub(super) fn read_attribute<const N: usize>(
        &self,
        semantic: &str,
        accessor: &gltf_json::Accessor,
        buffers: &Buffers,
    ) -> Result<Option<Attribute<'static, N>>> {
        let Some(id) = parse_index::<()>(&self.attribute_ids[semantic]) else { return Ok(None) };
        let attribute = self.mesh.attribute_by_unique_id(id.value() as u32);
        let Some(attribute) =
            attribute.filter(|attribute| usize::from(attribute.num_components()) == N)
        else {
            bail!("the Draco stream has no {semantic} with the id {id} and {N} components");
        };
        buffers.add_decoded_bytes(self.get_vertex_count() * size_of::<[f32; N]>())?;
        let is_integer = attribute.data_type() != DataType::Float32;
        let normalization = is_integer.then_some(get_normalization(accessor)?);
        Ok(Some(Attribute::Decoded(attribute.read_f32s(self.get_vertex_count(), N), normalization)))
    }
}
