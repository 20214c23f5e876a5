//! The stages of a vessel, and the joints that each cuts.

use super::config_node::Node;
use super::facts::PartFacts;
use super::modules::ModuleKind;
use super::tree::{Part, Tree};
use crate::error::{Context, Result};
use crate::scenario::{self, Stage, When};
use std::rc::Rc;

/// For each part, the stage that cuts it from its parent.
pub(super) fn find_cut_stages(tree: &Tree, facts: &[Rc<PartFacts>]) -> Result<Vec<Option<u16>>> {
    let mut cut_stages = vec![None; tree.parts.len()];
    for (index, (part, facts)) in tree.parts.iter().zip(facts).enumerate() {
        let stage @ Some(_) = tree.get_pending_stage(part) else { continue };
        for child in list_cut_parts(tree, index, facts).with_item("part", &part.id)? {
            // The higher stage fires first.
            cut_stages[child] = cut_stages[child].max(stage);
        }
    }
    Ok(cut_stages)
}

/// The child end of each joint that the part at `index` cuts when it is staged.
fn list_cut_parts(tree: &Tree, index: usize, facts: &PartFacts) -> Result<Vec<usize>> {
    let part = &tree.parts[index];
    let (mut nodes, mut is_omni) = (Vec::new(), false);
    for (kind, is_anchored) in
        [(ModuleKind::Decoupler, false), (ModuleKind::AnchoredDecoupler, true)]
    {
        let decouplers = facts.decouplers.iter().filter(|facts| facts.is_anchored == is_anchored);
        for (decoupler, module) in decouplers.zip(part.modules.iter_padded(kind)) {
            if module.get_flag("stagingEnabled", !decoupler.is_unstaged)?
                && !module.get_flag("isDecoupled", false)?
            {
                is_omni |= decoupler.is_omni;
                nodes.extend((!decoupler.is_omni).then_some(&decoupler.node));
            }
        }
    }
    for (node, module) in
        facts.docking_nodes.iter().zip(part.modules.iter_padded(ModuleKind::DockingPort))
    {
        if module.get_flag("stagingEnabled", false)? {
            nodes.extend(node);
        }
    }

    let mut children = Vec::new();
    for node in nodes {
        let attached = part.find_attached(node)?;
        children.extend(attached.and_then(|other| tree.find_child_end(index, other)));
    }
    if part.parent.is_some() {
        children.extend((is_omni || facts.is_clamp).then_some(index));
    } else if is_omni {
        let indices = 0..tree.parts.len();
        children.extend(indices.filter(|&child| tree.parts[child].parent == Some(index)));
    }
    Ok(children)
}

/// The module of a fairing that still has its shell.
pub(super) fn find_shell<'a>(part: &Part<'a>, facts: &PartFacts) -> Option<Node<'a>> {
    let module = part.modules.get_first(ModuleKind::Fairing);
    (facts.is_fairing && module.get_text("fsm") != Some("st_flight_deployed")).then_some(module)
}

/// Every pending stage, in firing order. One that drops only fairing shells waits for burnout.
pub(super) fn list_stages(
    tree: &Tree,
    cut_stages: &[Option<u16>],
    parts: &[scenario::Part],
) -> Vec<Stage> {
    let mut triggers = vec![When::Auto; tree.pending_stage_count.into()];
    // `parts` includes the shells, and `cut_stages` does not.
    for stage in parts.iter().filter_map(|part| part.decoupler_stage) {
        triggers[usize::from(stage)] = When::Burnout;
    }
    for &stage in cut_stages.iter().flatten() {
        triggers[usize::from(stage)] = When::Auto;
    }
    let stages = (0..tree.pending_stage_count).zip(triggers);
    stages.rev().map(|(stage, when)| Stage { stage, when }).collect()
}
