//! The node hierarchy: transforms, visibility and instances.

use super::accessors::Accessor;
use super::buffers::Buffers;
use super::document::{Document, format_label, get_element, parse_index};
use super::extensions::{INSTANCING, VISIBILITY};
use crate::error::{Result, bail, check_limit};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf_json::{Index, Node};
use serde_json::Value;
use std::collections::HashSet;
use ullage_engine::MAX_ROWS;

#[derive(Clone, Copy)]
pub(super) struct NodeState {
    /// From the node's frame to the model's.
    pub(super) transform: DAffine3,
    /// False if the node or an ancestor is hidden, or if it is a joint outside the scene.
    pub(super) is_visible: bool,
}

/// The state of each node, or `None` for a node that the default scene does not need.
pub(super) fn resolve_scene(document: &Document) -> Result<Vec<Option<NodeState>>> {
    let Some(scene) = document.scene.or((!document.scenes.is_empty()).then(|| Index::new(0)))
    else {
        return traverse_nodes(document, &find_roots(document));
    };
    let mut states =
        traverse_nodes(document, &get_element("scene", &document.scenes, scene)?.nodes)?;

    // Some exporters leave a skin's joints out of the scene.
    let nodes = document.nodes.iter().zip(&states);
    let skins: HashSet<_> = nodes.filter_map(|(node, state)| state.and(node.skin)).collect();
    let skins = skins.into_iter().filter_map(|skin| document.skins.get(skin.value()));
    let is_missing = |joint: &Index<Node>| matches!(states.get(joint.value()), Some(None));
    if skins.flat_map(|skin| &skin.joints).any(is_missing) {
        for (state, outside) in
            states.iter_mut().zip(traverse_nodes(document, &find_roots(document))?)
        {
            *state = state.or(outside.map(|outside| NodeState { is_visible: false, ..outside }));
        }
    }
    Ok(states)
}

fn find_roots(document: &Document) -> Vec<Index<Node>> {
    let children: HashSet<_> =
        document.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
    let all = (0..document.nodes.len() as u32).map(Index::new);
    all.filter(|node| !children.contains(node)).collect()
}

fn traverse_nodes(document: &Document, roots: &[Index<Node>]) -> Result<Vec<Option<NodeState>>> {
    let mut states = vec![None; document.nodes.len()];
    let mut pending = vec![(roots, NodeState { transform: DAffine3::IDENTITY, is_visible: true })];
    while let Some((children, parent)) = pending.pop() {
        for &index in children {
            let node = get_element("node", &document.nodes, index)?;
            let get_label = || format_label("node", index.value(), &node.name);
            let is_visible = match get_extension(node, VISIBILITY).map(|value| &value["visible"]) {
                None | Some(Value::Null) => parent.is_visible,
                Some(&Value::Bool(is_visible)) => parent.is_visible && is_visible,
                Some(_) => bail!("{}: \"visible\" must be true or false", get_label()),
            };
            let state =
                NodeState { transform: parent.transform * get_local_transform(node), is_visible };
            if states[index.value()].replace(state).is_some() {
                bail!("{} has two parents, or is its own ancestor", get_label());
            } else if !state.transform.is_finite() {
                bail!("{}: its transform is not finite, or its rotation is all zeros", get_label());
            }
            pending.extend(node.children.as_deref().map(|children| (children, state)));
        }
    }
    Ok(states)
}

fn get_extension<'a>(node: &'a Node, name: &str) -> Option<&'a Value> {
    node.extensions.as_ref()?.others.get(name)
}

fn compose_transform(
    scale: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    translation: Option<[f64; 3]>,
) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation).normalize()),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

fn get_local_transform(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from))),
        None => compose_transform(
            node.scale.map(|scale| scale.map(f64::from)),
            node.rotation.map(|rotation| rotation.0.map(f64::from)),
            node.translation.map(|translation| translation.map(f64::from)),
        ),
    }
}

/// The transform of each instance of a node's mesh, in the node's frame. Without the instancing
/// extension there is one, the identity.
pub(super) fn read_instances(node: &Node, buffers: &Buffers) -> Result<Vec<DAffine3>> {
    let Some(extension) = get_extension(node, INSTANCING) else {
        return Ok(vec![DAffine3::IDENTITY]);
    };
    let open_attribute = |name: &str, components| {
        let index = parse_index(&extension["attributes"][name]);
        index.map(|index| Accessor::open(buffers, index, components)).transpose()
    };
    let scales = open_attribute("SCALE", 3)?;
    let rotations = open_attribute("ROTATION", 4)?;
    let translations = open_attribute("TRANSLATION", 3)?;
    let attributes = [&scales, &rotations, &translations].into_iter().flatten();
    let instance_count = attributes.map(|accessor| accessor.count).max().unwrap_or(1);
    check_limit("colliders in one vessel", instance_count, MAX_ROWS)?;
    let read_instance = |index| {
        Ok(compose_transform(
            scales.as_ref().map(|accessor| accessor.get(index)).transpose()?,
            rotations.as_ref().map(|accessor| accessor.get(index)).transpose()?,
            translations.as_ref().map(|accessor| accessor.get(index)).transpose()?,
        ))
    };
    (0..instance_count).map(read_instance).collect()
}
