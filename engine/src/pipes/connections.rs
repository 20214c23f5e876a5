//! A list of a vessel's connections, for pictures and for checking a design.

use super::Pipes;
use super::adjacency::Adjacency;
use super::defs::{Head, PipeModel, Side};
use super::table::{FittingRow, Shape};
use crate::ids::FittingId;
use crate::model::{CompileContext, Containers};
use crate::storage::{Handle, Row, Table};
use std::collections::BinaryHeap;
use ullage_kernels::pipes::FADE;

/// One of a connection's two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    /// The fitting that has the node.
    pub fitting: FittingId,
    /// The side that the connection uses, or a joined end's own side.
    pub side: Side,
    /// What the node settles at if every pump that is not cut off runs at full power. Fluid then
    /// runs from the port with the higher [`Head::effective`] to the other. 0 in the segment model.
    pub settled: Head,
}

/// Two nodes that are connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Connection {
    /// The two, in the order of [`World::fittings`](crate::World::fittings).
    pub ports: [Port; 2],
    /// It is a join, and not a shared face.
    pub joined: bool,
    /// It is a join or has a tank on one side, and so is served before the others.
    pub internal: bool,
}

/// Raises each passive node's level to the highest of its neighbours' less `fade`, highest first.
/// `pairs` has each connection in both directions, sorted.
fn propagate_levels(levels: &mut [u16], active: &[bool], pairs: &[[usize; 2]], fade: u16) {
    let mut queue: BinaryHeap<_> =
        levels.iter().copied().zip(0..).filter(|entry| entry.0 > 0).collect();
    while let Some((level, node)) = queue.pop() {
        let (faded, first) =
            (level.saturating_sub(fade), pairs.partition_point(|pair| pair[0] < node));
        for &[_, next] in pairs[first..].iter().take_while(|pair| pair[0] == node) {
            if !active[next] && levels[next] < faded {
                levels[next] = faded;
                queue.push((faded, next));
            }
        }
    }
}

impl Pipes {
    /// The pipes are compiled. Allocates.
    pub(crate) fn collect_connections(
        &self,
        context: &CompileContext,
        containers: &Containers,
    ) -> Vec<Connection> {
        let models = [PipeModel::Pressure, PipeModel::Segment]
            .into_iter()
            .filter(|&model| self.uses_model(model));
        let adjacencies = models.map(|model| self.find_adjacency(context, containers, model));
        adjacencies.flat_map(|adjacency| self.list_connections(&adjacency)).collect()
    }

    fn list_connections(&self, adjacency: &Adjacency) -> Vec<Connection> {
        let fittings = &self.fittings;
        let rows = (0..fittings.len()).map(FittingRow::new);
        let faces =
            rows.clone().flat_map(|row| Side::ALL.map(|side| (row, side))).map(|(row, side)| {
                ([(row, side), (adjacency.across[row][side as usize], side.opposite())], false)
            });
        let joins = adjacency.joined.iter();
        let joins = joins.map(|ends| (ends.map(|row| (row, fittings.shape[row].get_side())), true));
        let is_first_visit = |([first, second], _): &([(FittingRow, Side); 2], bool)| {
            first.0 < second.0 && second.0 != Row::NONE
        };
        let listed: Vec<_> = faces.chain(joins).filter(is_first_visit).collect();

        let slot = |(row, side): (FittingRow, Side)| fittings.slots[row][side as usize] as usize;
        let pairs = listed.iter().map(|(ports, _)| ports.map(slot));
        let mut pairs: Vec<_> = pairs.flat_map(|[a, b]| [[a, b], [b, a]]).collect();
        pairs.sort_unstable();
        let mut active = vec![false; self.pressure.slots.heads.len().max(1)];
        let (mut pressures, mut suctions) = (vec![0; active.len()], vec![0; active.len()]);
        for row in
            rows.filter(|&row| fittings.shape[row].active != 0 && !fittings.shape[row].is_segment())
        {
            let is_cut_off =
                fittings.shape[row].powered != 0 && fittings.powered_by[row].some().is_none();
            let head = if is_cut_off { Head::default() } else { fittings.head[row] };
            for (slot, head) in fittings.get_source_heads(row, head) {
                (active[slot], pressures[slot], suctions[slot]) =
                    (true, head.pressure, head.suction);
            }
        }
        propagate_levels(&mut pressures, &active, &pairs, FADE[0] as u16);
        propagate_levels(&mut suctions, &active, &pairs, FADE[1] as u16);

        let port = |node @ (row, side): (FittingRow, Side)| Port {
            fitting: fittings.id[row],
            side,
            settled: Head { pressure: pressures[slot(node)], suction: suctions[slot(node)] },
        };
        let connection = |(ports, joined): ([(FittingRow, Side); 2], bool)| Connection {
            ports: ports.map(port),
            joined,
            internal: joined || ports.iter().any(|node| fittings.shape[node.0].kind == Shape::TANK),
        };
        listed.into_iter().map(connection).collect()
    }
}
