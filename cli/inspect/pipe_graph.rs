//! A vessel's pipe fittings and the connections between them.

use crate::text::{format_cell, get_side_name};
use fxhash::FxHashMap;
use ullage_engine::{
    Connection, FittingDef, FittingId, FittingKind, PipeModel, PumpInfo, Result, VesselId, World,
};

/// Fittings are given by index in the vessel.
pub struct PipeGraph {
    pub fittings: Vec<FittingId>,
    pub defs: Vec<FittingDef>,
    /// The grid that each one's cell is on: 0, but for a docked guest's.
    pub grids: Vec<u32>,
    pub models: Vec<PipeModel>,
    /// The pumps and active ends whose two sides are one segment.
    pub bypassed_pumps: Vec<usize>,
    /// Each with the fittings of its two ports.
    pub connections: Vec<([usize; 2], Connection)>,
}

impl PipeGraph {
    pub fn from_world(world: &mut World, vessel: VesselId) -> Result<Self> {
        let fittings = world.fittings(vessel)?.to_vec();
        let defs = fittings.iter().map(|&fitting| world.fitting(fitting)).collect::<Result<_>>()?;
        let grid = |&fitting| Ok(world.part_place(world.fitting_part(fitting)?)?.grid);
        let grids = fittings.iter().map(grid).collect::<Result<_>>()?;
        let get_model = |&fitting| world.get_pipe_model(world.fitting_part(fitting)?);
        let models = fittings.iter().map(get_model).collect::<Result<_>>()?;
        let mut bypassed_pumps = Vec::new();
        for (index, &fitting) in fittings.iter().enumerate() {
            bypassed_pumps.extend(world.is_pump_bypassed(fitting)?.then_some(index));
        }
        let fitting_indices: FxHashMap<_, _> = fittings.iter().copied().zip(0..).collect();
        let with_indices = |connection: Connection| {
            (connection.ports.map(|port| fitting_indices[&port.fitting]), connection)
        };
        let connections = world.connections(vessel)?.into_iter().map(with_indices).collect();
        Ok(Self { fittings, defs, grids, models, bypassed_pumps, connections })
    }

    /// The `is_selected` fittings, in groups that connect without passing through any other.
    pub fn find_networks(&self, is_selected: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut neighbours = vec![Vec::new(); self.fittings.len()];
        for &([first, second], _) in &self.connections {
            neighbours[first].push(second);
            neighbours[second].push(first);
        }
        let mut unvisited: Vec<_> = (0..self.fittings.len()).map(is_selected).collect();
        let mut networks = Vec::new();
        for first in 0..unvisited.len() {
            let (mut network, mut next) = (Vec::new(), vec![first]);
            while let Some(fitting) = next.pop() {
                if std::mem::take(&mut unvisited[fitting]) {
                    network.push(fitting);
                    next.extend(&neighbours[fitting]);
                }
            }
            network.sort_unstable();
            networks.extend(Some(network).filter(|network| !network.is_empty()));
        }
        networks
    }
}

/// The settings and flow of a pump or an active end of the segment model.
pub fn get_segment_pump(world: &World, fitting: FittingId) -> Result<Option<PumpInfo>> {
    let is_active = matches!(
        world.fitting(fitting)?.kind,
        FittingKind::Pump { .. } | FittingKind::End { head: Some(_), .. }
    );
    let is_segment = world.get_pipe_model(world.fitting_part(fitting)?)? == PipeModel::Segment;
    (is_active && is_segment).then(|| world.get_pump(fitting)).transpose()
}

/// "pipe at [1, 0, 0]".
pub fn format_fitting(def: &FittingDef) -> String {
    let cell = format_cell(def.at);
    match def.kind {
        FittingKind::Pipe { .. } => format!("pipe at {cell}"),
        FittingKind::End { side: open, .. } => format!("{} end at {cell}", get_side_name(open)),
        FittingKind::Pump { .. } => format!("pump at {cell}"),
        FittingKind::Tank { .. } => format!("tank at {cell}"),
    }
}
