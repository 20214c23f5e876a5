//! Where each fitting goes on a map. A network is cut into flat layers, each in a frame of its own.

use crate::inspect::{PipeGraph, get_segment_pump};
use crate::report::html::estimate_text_width;
use crate::text::{Labelled, format_cell, group_by_key, truncate_middle};
use anyhow::Result;
use fxhash::FxHashMap;
use ullage_engine::{FittingDef, FittingKind, PipeModel, PumpInfo, ResourceId, Side, VesselId};
use ullage_formats::Scenario;

const MAX_FITTINGS: usize = 12_000;
/// Past this many frames their titles would take more of the map than the pipes do.
const MAX_TITLES: usize = 60;
/// Characters of a vessel's name in a title.
const MAX_OWNER_LENGTH: usize = 24;
/// Units of the map from one cell to the next, and between frames.
const CELL: i32 = 4;
const GUTTER: i32 = 2;
/// The least width of a map, and its width in the heights of a title's letters.
const MIN_WIDTH: i32 = 16 * CELL;
const WIDTH_IN_EMS: f64 = 42.0;

pub struct MapNode {
    /// Within its layer at first, and then on the map.
    pub position: [i32; 2],
    layer: usize,
    pub def: FittingDef,
    /// Pressure less suction; for a pump, at its outlet.
    pub pressure: i32,
    /// Where a pump's outlet is: a step to the right, down, and to the next higher layer.
    pub facing: [i32; 3],
    /// The fluid that its own store holds most of.
    pub dominant_fluid: Option<ResourceId>,
    pub model: PipeModel,
    /// For a pump or an active end of the segment model.
    pub pump: Option<PumpInfo>,
}

/// A connection, with pressure minus suction at each of its nodes.
pub struct Link {
    pub nodes: [usize; 2],
    pub pressures: [i32; 2],
    pub kind: LinkKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LinkKind {
    WithinLayer,
    /// The first node is in the lower layer.
    BetweenLayers,
    Joined,
}

pub struct Layer {
    /// The vessel or docked guest whose grid it is on.
    owner: VesselId,
    /// Such as "y = 2", and then with its owner's name if the map has several.
    pub title: String,
    pub corner: [i32; 2],
    pub size: [i32; 2],
}

#[derive(Default)]
pub struct PipeMap {
    pub nodes: Vec<MapNode>,
    pub links: Vec<Link>,
    pub layers: Vec<Layer>,
    pub size: [i32; 2],
    /// The height of a title's letters, if there are titles.
    pub font_size: Option<f64>,
    pub omitted_count: usize,
}

impl PipeMap {
    pub fn from_vessels(vessels: &[VesselId], scenario: &mut Scenario) -> Result<Self> {
        let mut map = Self::default();
        vessels.iter().try_for_each(|&vessel| map.add_vessel(vessel, scenario))?;
        if vessels.len() > 1 || map.layers.windows(2).any(|pair| pair[0].owner != pair[1].owner) {
            for layer in &mut map.layers {
                let owner = layer.owner.format_label(scenario);
                layer.title =
                    format!("{}: {}", truncate_middle(&owner, MAX_OWNER_LENGTH), layer.title);
            }
        }
        map.pack_layers();
        Ok(map)
    }

    fn add_vessel(&mut self, vessel: VesselId, scenario: &mut Scenario) -> Result<()> {
        let world = &mut scenario.world;
        let pipe_graph = PipeGraph::from_world(world, vessel)?;
        let mut owners = FxHashMap::default();
        let dockings: Vec<_> = world.dockings(vessel)?.collect();
        for docking in dockings {
            owners.insert(world.part_place(docking.guest_root)?.grid, docking.guest);
        }
        let mut node_by_fitting = vec![None; pipe_graph.fittings.len()];
        for mut network in pipe_graph.find_networks(|_| true) {
            let spare_capacity = MAX_FITTINGS - self.nodes.len();
            self.omitted_count += network.len().saturating_sub(spare_capacity);
            network.truncate(spare_capacity);
            for (grid, members) in group_by_key(
                network.into_iter().map(|fitting| (pipe_graph.grids[fitting], fitting)),
            ) {
                let defs: Vec<_> =
                    members.iter().map(|&fitting| pipe_graph.defs[fitting]).collect();
                let first = self.nodes.len();
                self.split_into_layers(&defs, owners.get(&grid).copied().unwrap_or(vessel));
                for (&member, node_index) in members.iter().zip(first..) {
                    let (fitting, node) =
                        (pipe_graph.fittings[member], &mut self.nodes[node_index]);
                    let head = match node.def.kind {
                        FittingKind::Pump { facing, .. } => world.head_at(fitting, facing)?,
                        _ => world.head(fitting)?,
                    };
                    (node.pressure, node.model) = (head.effective(), pipe_graph.models[member]);
                    let fluids = world.get_fluid_amounts(fitting)?;
                    node.dominant_fluid = fluids
                        .max_by(|a, b| a.amount.total_cmp(&b.amount))
                        .map(|fluid| fluid.resource);
                    node.pump = get_segment_pump(world, fitting)?;
                    node_by_fitting[member] = Some(node_index);
                }
            }
        }
        for (ends, connection) in &pipe_graph.connections {
            let [Some(first), Some(second)] = ends.map(|fitting| node_by_fitting[fitting]) else {
                continue;
            };
            let [from, to] = connection.ports.map(|port| world.head_at(port.fitting, port.side));
            let (mut nodes, mut pressures) =
                ([first, second], [from?.effective(), to?.effective()]);
            let [lower, higher] = nodes.map(|node| self.nodes[node].layer);
            if lower > higher {
                nodes.reverse();
                pressures.reverse();
            }
            let kind = match () {
                () if connection.joined => LinkKind::Joined,
                () if lower == higher => LinkKind::WithinLayer,
                () => LinkKind::BetweenLayers,
            };
            self.links.push(Link { nodes, pressures, kind });
        }
        Ok(())
    }

    /// Adds a node for each of `defs`, in order, and their layers from the lowest up.
    fn split_into_layers(&mut self, defs: &[FittingDef], owner: VesselId) {
        let positions =
            [0, 1, 2].map(|axis| compress_coordinates(defs.iter().map(|def| def.at[axis])));
        let extents =
            positions.each_ref().map(|positions| positions.iter().max().map_or(0, |last| last + 1));
        // Seen from above, unless the network is thinner along another axis.
        let [depth, across, down] = [[1, 0, 2], [2, 0, 1], [0, 2, 1]]
            .into_iter()
            .min_by_key(|axes| extents[axes[0]])
            .expect("there are three");
        let flip = if down == 1 { -1 } else { 1 };
        let project = |side: Side| {
            let step = side.of([0; 3]);
            [step[across], flip * step[down], step[depth]]
        };
        let first = self.nodes.len();
        self.nodes.extend(defs.iter().map(|&def| {
            // Ends that share a cell are offset toward their open sides.
            let (offset, facing) = match def.kind {
                FittingKind::End { side, .. } => (project(side), [0; 3]),
                FittingKind::Pump { facing, .. } => ([0; 3], project(facing)),
                _ => ([0; 3], [0; 3]),
            };
            let (position, model) = ([offset[0], offset[1]], PipeModel::default());
            MapNode {
                position,
                layer: 0,
                def,
                pressure: 0,
                facing,
                dominant_fluid: None,
                model,
                pump: None,
            }
        }));
        let mut layers =
            group_by_key(defs.iter().enumerate().map(|(member, def)| (def.at[depth], member)));
        layers.sort_by_key(|layer| layer.0);
        for (level, members) in layers {
            let get_position =
                |member: usize| [positions[across][member], flip * positions[down][member]];
            let bound = |axis: usize, sign: i32| {
                members.iter().map(|&member| sign * get_position(member)[axis]).max().unwrap_or(0)
            };
            let corner = [0, 1].map(|axis| -bound(axis, -1));
            for &member in &members {
                let node = &mut self.nodes[first + member];
                node.position = [0, 1].map(|axis| {
                    node.position[axis] + CELL * (get_position(member)[axis] - corner[axis])
                });
                node.layer = self.layers.len();
            }
            let title = match defs {
                [selected] => format_cell(selected.at),
                _ => format!("{} = {level}", ["x", "y", "z"][depth]),
            };
            let size = [0, 1].map(|axis| CELL * (bound(axis, 1) - corner[axis] + 2));
            self.layers.push(Layer { owner, title, corner: [0; 2], size });
        }
    }

    /// Reserves space for the titles, and shelf-packs the frames into an approximate square.
    fn pack_layers(&mut self) {
        let get_shelf_width = |layers: &[Layer]| {
            let area = |layer: &Layer| {
                f64::from(layer.size[0] + GUTTER) * f64::from(layer.size[1] + GUTTER)
            };
            let square = 1.2 * layers.iter().map(area).sum::<f64>().sqrt();
            layers
                .iter()
                .map(|layer| layer.size[0] + 2 * GUTTER)
                .fold(MIN_WIDTH.max(square as i32), i32::max)
        };
        self.font_size = (self.layers.len() <= MAX_TITLES)
            .then(|| f64::from(get_shelf_width(&self.layers)) / WIDTH_IN_EMS);
        let (font_size, mut heading) = (self.font_size.unwrap_or(0.0), 0);
        for layer in self.layers.iter_mut().filter(|_| font_size > 0.0) {
            heading = (1.2 * font_size).ceil() as i32;
            let title = (estimate_text_width(&layer.title) / 12.0 + 1.0) * font_size;
            layer.size = [layer.size[0].max(title.ceil() as i32), layer.size[1] + heading];
        }
        let (shelf_width, mut next) = (get_shelf_width(&self.layers), [GUTTER; 2]);
        self.size = [MIN_WIDTH, 0];
        for layer in &mut self.layers {
            if next[0] + layer.size[0] + GUTTER > shelf_width {
                next = [GUTTER, self.size[1]];
            }
            layer.corner = next;
            self.size =
                [0, 1].map(|axis| self.size[axis].max(next[axis] + layer.size[axis] + GUTTER));
            next[0] += layer.size[0] + GUTTER;
        }
        for node in &mut self.nodes {
            let [left, top] = self.layers[node.layer].corner;
            node.position =
                [node.position[0] + left + CELL, node.position[1] + top + heading + CELL];
        }
    }
}

/// Maps `coordinates` to indices from 0, with each gap reduced to one cell.
fn compress_coordinates(coordinates: impl Iterator<Item = i32> + Clone) -> Vec<i32> {
    let mut occupied: Vec<_> =
        coordinates.clone().flat_map(|coordinate| [coordinate, coordinate + 1]).collect();
    occupied.sort_unstable();
    occupied.dedup();
    coordinates
        .map(|coordinate| occupied.partition_point(|&before| before < coordinate) as i32)
        .collect()
}
