//! glTF 2 and GLB, as a viewer shows the model at rest. Each visible node with a mesh is a part.

mod accessors;
mod buffers;
mod deformation;
mod document;
mod draco;
mod extensions;
mod glb;
mod nodes;
mod primitives;

use super::geometry::GeometryCounts;
use super::{Model, ModelPart};
use crate::disk::Inputs;
use crate::error::{Context, Result, add_within_limit, check_limit};
use crate::names::truncate_name;
use buffers::Buffers;
use deformation::{Deformation, Skinning, compute_joint_matrices};
use document::{Document, format_label, get_element};
use glam::DAffine3;
use gltf_json::{Mesh, Node};
use nodes::NodeState;
use primitives::Budget;
use std::collections::HashMap;
use std::path::Path;
use ullage_engine::MAX_ROWS;

/// A visible node with a mesh.
struct MeshNode<'a> {
    index: usize,
    node: &'a Node,
    transform: DAffine3,
    mesh_index: usize,
    mesh: &'a Mesh,
    /// An index into the model's shapes.
    shape: usize,
    /// Whether it is the first node with that shape.
    defines_shape: bool,
}

pub(super) fn read(
    bytes: &[u8],
    directory: &Path,
    inputs: &mut Inputs,
    counts: &mut GeometryCounts,
) -> Result<Model> {
    let (json, embedded) = glb::split_chunks(bytes)?;
    let document = Document::parse(json)?;
    let states = nodes::resolve_scene(&document)?;
    let mesh_nodes = list_mesh_nodes(&document, &states)?;

    // Rejects too much geometry before any of it is read.
    let mut budget = Budget::new(*counts);
    let mut declared = budget;
    for item in mesh_nodes.iter().filter(|item| item.defines_shape) {
        primitives::add_declared_counts(
            item.mesh,
            &item.get_deformation(&[]),
            &document,
            &mut declared,
        )
        .with_context(|| item.format_mesh_label())?;
    }

    let buffers = Buffers::new(&document, embedded, directory, inputs);
    let (mut model, mut joint_matrices, mut collider_count) = (Model::default(), HashMap::new(), 0);
    for item in mesh_nodes {
        let MeshNode { index, node, mesh, shape, .. } = item;
        let get_label = || format_label("node", index, &node.name);
        if let Some(skin) = node.skin.filter(|skin| !joint_matrices.contains_key(&Some(*skin))) {
            let matrices =
                compute_joint_matrices(skin, &states, &buffers).with_context(get_label)?;
            joint_matrices.insert(node.skin, matrices);
        }
        if item.defines_shape {
            let matrices = joint_matrices.get(&node.skin).map(Vec::as_slice).unwrap_or_default();
            let geometry =
                primitives::read(mesh, &item.get_deformation(matrices), &buffers, &mut budget);
            model.shapes.push(geometry.with_context(|| item.format_mesh_label())?);
        }
        let instances = nodes::read_instances(node, &buffers).with_context(get_label)?;
        add_within_limit(
            "colliders in one vessel",
            &mut collider_count,
            instances.len(),
            MAX_ROWS,
        )?;
        // Skinning gives vertices in the model's frame.
        let transform = if node.skin.is_some() { DAffine3::IDENTITY } else { item.transform };
        let names = [&node.name, &mesh.name].into_iter().flatten();
        let name = names.map(|name| name.trim()).find(|name| !name.is_empty()).unwrap_or_default();
        model.parts.push(ModelPart {
            name: truncate_name(name).to_owned(),
            shape,
            position: transform.translation,
            transforms: instances.into_iter().map(|instance| transform * instance).collect(),
        });
    }
    *counts = budget.geometry;
    Ok(model)
}

/// Nodes share a shape if they have the same mesh and morph weights, and no skin.
fn list_mesh_nodes<'a>(
    document: &'a Document,
    states: &[Option<NodeState>],
) -> Result<Vec<MeshNode<'a>>> {
    let (mut mesh_nodes, mut shapes) = (Vec::new(), HashMap::new());
    for (index, (node, state)) in document.nodes.iter().zip(states).enumerate() {
        let (Some(mesh_index), &Some(NodeState { transform, is_visible: true })) =
            (node.mesh, state)
        else {
            continue;
        };
        let mesh = get_element("mesh", &document.meshes, mesh_index)
            .with_context(|| format_label("node", index, &node.name))?;
        let weights = node.weights.as_ref().filter(|_| node.weights != mesh.weights);
        let weight_bits: Option<Vec<_>> =
            weights.map(|weights| weights.iter().map(|weight| weight.to_bits()).collect());
        let (mesh_index, new_shape) = (mesh_index.value(), shapes.len());
        let key = (mesh_index, weight_bits, node.skin.and(Some(index)));
        let shape = *shapes.entry(key).or_insert(new_shape);
        let defines_shape = shape == new_shape;
        mesh_nodes.push(MeshNode {
            index,
            node,
            transform,
            mesh_index,
            mesh,
            shape,
            defines_shape,
        });
        check_limit("parts in one vessel", mesh_nodes.len(), MAX_ROWS)?;
    }
    Ok(mesh_nodes)
}

impl<'a> MeshNode<'a> {
    fn get_deformation(&self, joint_matrices: &'a [DAffine3]) -> Deformation<'a> {
        let weights = self.node.weights.as_deref().or(self.mesh.weights.as_deref());
        let skinning = Skinning { joint_matrices, node_transform: self.transform };
        Deformation { morph_weights: weights, skinning: self.node.skin.and(Some(skinning)) }
    }

    fn format_mesh_label(&self) -> String {
        format_label("mesh", self.mesh_index, &self.mesh.name)
    }
}
