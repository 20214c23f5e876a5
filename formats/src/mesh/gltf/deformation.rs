//! Vertex positions at rest: morph targets with their default weights, and then skinning.

use super::accessors::{Accessor, Attribute, to_index};
use super::buffers::Buffers;
use super::document::get_element;
use super::draco::DracoMesh;
use super::nodes::NodeState;
use crate::error::{Context, Result, bail};
use glam::{DAffine3, DMat4, DVec3};
use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::validation::Checked;
use gltf_json::{self as spec, Index};

/// What one node applies to the vertices of its mesh.
pub(super) struct Deformation<'a> {
    pub(super) morph_weights: Option<&'a [f32]>,
    pub(super) skinning: Option<Skinning<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Skinning<'a> {
    /// For each joint, from the bind pose to the model's frame.
    pub(super) joint_matrices: &'a [DAffine3],
    /// Applies only to a primitive without joints.
    pub(super) node_transform: DAffine3,
}

/// Each joint's transform times its inverse bind matrix.
pub(super) fn compute_joint_matrices(
    index: Index<spec::Skin>,
    states: &[Option<NodeState>],
    buffers: &Buffers,
) -> Result<Vec<DAffine3>> {
    let skin = buffers.document.get_skin(index)?;
    let inverses = skin.inverse_bind_matrices.map(|inverses| Accessor::open(buffers, inverses, 16));
    let inverses = inverses.transpose().with_context(|| format!("skin {index}"))?;
    let compute_matrix = |joint_index: usize, node| {
        get_element("node", &buffers.document.nodes, node)?;
        let Some(NodeState { transform, .. }) = states[node.value()] else {
            bail!("node {node} is its own ancestor, or descends from such a node");
        };
        let Some(inverses) = &inverses else { return Ok(transform) };
        let inverse = inverses.get(joint_index).with_context(|| "inverseBindMatrices")?;
        Ok(transform * DAffine3::from_mat4(DMat4::from_cols_array(&inverse)))
    };
    let joints = skin.joints.iter().enumerate();
    joints
        .map(|(joint_index, &node)| {
            compute_matrix(joint_index, node)
                .with_context(|| format!("skin {index}: joint {joint_index}"))
        })
        .collect()
}

fn find_attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<spec::Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

impl Deformation<'_> {
    /// The index, position offsets and weight of each morph target that moves vertices.
    fn iter_active_targets(
        &self,
        primitive: &Primitive,
    ) -> impl Iterator<Item = (usize, Index<spec::Accessor>, f64)> {
        let targets =
            primitive.targets.iter().flatten().zip(self.morph_weights.unwrap_or_default());
        targets.enumerate().filter_map(|(index, (target, &weight))| {
            Some((index, target.positions.filter(|_| weight != 0.0)?, weight.into()))
        })
    }

    /// The sets of four joints that influence each vertex.
    fn count_joint_sets(&self, primitive: &Primitive) -> u32 {
        let has_set = |&set: &u32| find_attribute(primitive, Semantic::Joints(set)).is_some();
        self.skinning.map_or(0, |_| (0..u32::MAX).take_while(has_set).count() as u32)
    }

    /// The operations that deforming `vertex_count` vertices of `primitive` takes: one for each
    /// vertex and morph target or joint, and the setup.
    pub(super) fn count_operations(&self, primitive: &Primitive, vertex_count: usize) -> usize {
        /// Opening the accessors of a primitive, a target or a joint, in operations.
        const SETUP_COST: usize = 16;
        if self.morph_weights.is_none() && self.skinning.is_none() {
            return 0;
        }
        let per_vertex = self.iter_active_targets(primitive).count()
            + 4 * self.count_joint_sets(primitive) as usize;
        let setup = SETUP_COST + primitive.targets.as_ref().map_or(0, Vec::len);
        per_vertex.saturating_mul(vertex_count.saturating_add(SETUP_COST)).saturating_add(setup)
    }
}

/// Reads the deformed positions of one primitive.
pub(super) struct VertexReader<'a> {
    positions: Attribute<'a, 3>,
    /// The index, position offsets and weight of each.
    morph_targets: Vec<(usize, Accessor<'a>, f64)>,
    /// Joint indices, and their weights.
    joint_sets: Vec<[Attribute<'a, 4>; 2]>,
    skinning: Option<Skinning<'a>>,
}

fn open_attribute<'a, const N: usize>(
    primitive: &Primitive,
    semantic: Semantic,
    draco: Option<&DracoMesh>,
    buffers: &'a Buffers,
) -> Result<Attribute<'a, N>> {
    let Some(index) = find_attribute(primitive, semantic.clone()) else {
        bail!("it has no {}", semantic.to_string());
    };
    let definition = get_element("accessor", &buffers.document.accessors, index)?;
    if let Some(draco) = draco
        && let Some(decoded) = draco.read_attribute(&semantic.to_string(), definition, buffers)?
    {
        return Ok(decoded);
    }
    Accessor::open(buffers, index, N).map(Attribute::Stored)
}

impl<'a> VertexReader<'a> {
    pub(super) fn open(
        primitive: &Primitive,
        deformation: &Deformation<'a>,
        draco: Option<&DracoMesh>,
        buffers: &'a Buffers,
    ) -> Result<Self> {
        let positions = open_attribute(primitive, Semantic::Positions, draco, buffers)?;
        let mut morph_targets = Vec::new();
        for (index, offsets, weight) in deformation.iter_active_targets(primitive) {
            let offsets = Accessor::open_unless_zero(buffers, offsets, 3)
                .with_context(|| format!("morph target {index}"))?;
            morph_targets.extend(offsets.map(|offsets| (index, offsets, weight)));
        }
        let mut joint_sets = Vec::new();
        for set in 0..deformation.count_joint_sets(primitive) {
            let joints = open_attribute(primitive, Semantic::Joints(set), draco, buffers)?;
            let weights = open_attribute(primitive, Semantic::Weights(set), draco, buffers)?;
            joint_sets.push([joints, weights]);
        }
        Ok(Self { positions, morph_targets, joint_sets, skinning: deformation.skinning })
    }

    pub(super) fn read_vertex(&self, index: usize) -> Result<[f64; 3]> {
        let mut position = DVec3::from(self.positions.get(index)?);
        for (target_index, offsets, weight) in &self.morph_targets {
            let offset =
                offsets.get(index).with_context(|| format!("morph target {target_index}"))?;
            position += DVec3::from(offset) * weight;
        }
        if let Some(skinning) = &self.skinning {
            position = self
                .apply_skin(skinning, index, position)
                .with_context(|| format!("the joints of vertex {index}"))?;
        }
        Ok(position.into())
    }

    /// As in viewers, weights are scaled to a sum of 1, and a vertex with none follows its first joint.
    fn apply_skin(&self, skinning: &Skinning, index: usize, position: DVec3) -> Result<DVec3> {
        let Some([first_joints, _]) = self.joint_sets.first() else {
            return Ok(skinning.node_transform.transform_point3(position));
        };
        let apply_joint = |joint: f64| {
            let (joint, count) = (to_index(joint)?, skinning.joint_matrices.len());
            match skinning.joint_matrices.get(joint) {
                Some(matrix) => Ok(matrix.transform_point3(position)),
                None => {
                    bail!("joint {joint} is out of range: the skin has {count}, counted from 0")
                }
            }
        };
        let (mut weighted_sum, mut total_weight) = (DVec3::ZERO, 0.0);
        for [joints, weights] in &self.joint_sets {
            for (joint, weight) in joints.get(index)?.into_iter().zip(weights.get(index)?) {
                if weight != 0.0 {
                    weighted_sum += apply_joint(joint)? * weight;
                    total_weight += weight;
                }
            }
        }
        if total_weight == 0.0 {
            return apply_joint(first_joints.get(index)?[0]);
        }
        Ok(weighted_sum / total_weight)
    }
}
