//! The solids of a part and of a fairing's shell.

use super::config_node::{Entry, Node};
use super::facts::PartFacts;
use super::modules::ModuleKind;
use super::tree::Part;
use crate::error::Result;
use crate::scenario::{Collider, Cone};
use glam::{DQuat, DVec3, DVec4};

pub(super) fn parse_rotation(entry: &Entry) -> Result<[f64; 4]> {
    let rotation = DVec4::from(entry.parse_vector()?).try_normalize();
    rotation.map(Into::into).ok_or_else(|| entry.make_value_error("a quaternion of length 1"))
}

/// The part's box, if its facts have one.
pub(super) fn build_box(part: &Part, facts: &PartFacts) -> Result<Option<Collider>> {
    let Some([mut centre, mut size]) = facts.bounds else { return Ok(None) };
    // A launch clamp's tower stays upright while its head is rotated.
    let tower = part.modules.get_first(ModuleKind::Clamp).get_value("towerRot");
    let mut rotation = None;
    if let Some(tower) = tower.map(parse_rotation).transpose()? {
        let tilt = DQuat::from_rotation_arc(DVec3::Y, DQuat::from_array(tower) * DVec3::Y);
        (centre, rotation) = ((tilt * DVec3::from(centre)).into(), Some(tilt.into()));
    }
    // A strut or a fuel line stretches to `pos`, which is in its own frame.
    let part_data = part.node.get_node("PARTDATA");
    if let Some((target, end)) = part_data.get_value("tgt").zip(part_data.get_value("pos")) {
        let end = if target.text == "0" { DVec3::ZERO } else { end.parse_vector()?.into() };
        let thickness = DVec3::from(size).min_element();
        (centre, size) = ((end / 2.0).into(), [thickness, end.length().max(thickness), thickness]);
        rotation = end.try_normalize().map(|axis| DQuat::from_rotation_arc(DVec3::Y, axis).into());
    }
    Ok(Some(Collider {
        cuboid: Some(size),
        position: Some(centre),
        rotation,
        ..Collider::default()
    }))
}

/// A truncated cone between each two `XSECTION`s of a fairing's module.
pub(super) fn build_shell(module: Node) -> Result<Vec<Collider>> {
    let read_section =
        |section: Node| Ok([section.get_number("h", 0.0)?, section.get_non_negative("r", 0.0)?]);
    let sections = module.find_nodes("XSECTION").map(read_section).collect::<Result<Vec<_>>>()?;
    let build_cone = |&[[bottom, radius], [top, top_radius]]: &[[f64; 2]; 2]| {
        (top > bottom && radius > 0.0).then(|| Collider {
            cone: Some(Cone { radius, top_radius, height: top - bottom }),
            position: Some([0.0, f64::midpoint(bottom, top), 0.0]),
            ..Collider::default()
        })
    };
    Ok(sections.array_windows().filter_map(build_cone).collect())
}
