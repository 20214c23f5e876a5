//! The table of fittings, and how a definition is packed into it.

use super::defs::{Cover, FittingDef, FittingKind, Head, Power, Side, Store};
use crate::ids::{FittingId, PartId, RequestId, ResourceId};
use crate::model::part_owned;
use crate::storage::{Handle, Row, handle, table};
use bytemuck::{Pod, Zeroable};

handle!(FittingId, Fittings, "pipe, pipe end, pump or tank");

pub(crate) type FittingRow = Row<Fittings>;

table! {
    /// By cell, grid and side, so that nothing depends on the order of insertion.
    pub(crate) struct Fittings(FittingRecord, "pipes, pipe ends, pumps and tanks in one vessel") {
        id: FittingId => handle,
        part: PartId,
        cell: Cell,
        shape: Shape,
        /// The slot of the node that is on each side, whether or not that side is open. All 0 in the
        /// segment model.
        slots: [u32; 6],
        /// Its span of the segment model's entries.
        contents: [u32; 2],
        /// Thousandths; 0 if it has no store of its own.
        capacity: u32,
        /// As set, if it is active.
        head: Head,
        /// Null if it has none or is cut off, and likewise its request.
        containers_of: PartId,
        powered_by: RequestId,
        filter: Filter,
        /// Units per second: at full power, and in the last tick.
        rate: f64,
        flow_rate: f64 => rollback,
        user_data: u64,
    }
}
part_owned!(Fittings, part, id);

/// A cell's x, y and z in 21 bits each, so that cells sort as the rules order them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Cell(u64);

impl Cell {
    const BITS: u32 = 21;
    const ORIGIN: i32 = 1 << (Self::BITS - 1);

    pub(super) fn new(coordinates: [i32; 3]) -> Self {
        let append = |bits, coordinate| bits << Self::BITS | (coordinate + Self::ORIGIN) as u64;
        Self(coordinates.into_iter().fold(0, append))
    }

    /// The next cell up, south or east.
    #[inline]
    pub(super) fn get_next(self, side: Side) -> Self {
        Self(self.0 + (1 << ([1, 0, 2][side as usize / 2] * Self::BITS)))
    }

    fn to_coordinates(self) -> [i32; 3] {
        let extract = |field| (self.0 >> (field * Self::BITS)) as i32 & (2 * Self::ORIGIN - 1);
        [2, 1, 0].map(|field| extract(field) - Self::ORIGIN)
    }
}

/// A fitting's span of `Pipes::accepted`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Filter {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Filter {
    pub(super) const NONE: Self = Self { start: u32::MAX, len: 0 };

    #[inline]
    pub(super) fn is_set(self) -> bool {
        self.start != Self::NONE.start
    }

    /// In ascending order; `None` if everything is accepted.
    #[inline]
    pub(super) fn get_list(self, accepted: &[ResourceId]) -> Option<&[ResourceId]> {
        self.is_set().then(|| &accepted[self.start as usize..][..self.len as usize])
    }

    #[inline]
    pub(super) fn accepts(self, accepted: &[ResourceId], fluid: ResourceId) -> bool {
        self.get_list(accepted).is_none_or(|list| list.binary_search(&fluid).is_ok())
    }
}

/// Every fitting's filter, with the lists that they index.
#[derive(Clone, Copy)]
pub(super) struct Filters<'a> {
    pub(super) by_row: &'a [Filter],
    pub(super) accepted: &'a [ResourceId],
}

impl Filters<'_> {
    #[inline]
    pub(super) fn accepts(self, row: FittingRow, fluid: ResourceId) -> bool {
        self.by_row[row].accepts(self.accepted, fluid)
    }
}

/// A fitting's kind, sides and flags. Sets of sides have a bit for each.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shape {
    pub(super) kind: u8,
    /// An end's side or a pump's facing, and otherwise 0. Its own store is in this side's slot.
    side: u8,
    /// The sides that are open unless covered.
    faces: u8,
    solid: u8,
    hollow: u8,
    own_store: u8,
    pub(super) active: u8,
    /// It has a request, or has been cut off from one.
    pub(super) powered: u8,
    /// It is in the segment model, as is its part.
    pub(super) segment: u8,
    pub(super) check_valve: u8,
}

impl Shape {
    pub(super) const PIPE: u8 = 0;
    pub(super) const END: u8 = 1;
    pub(super) const PUMP: u8 = 2;
    pub(super) const TANK: u8 = 3;

    pub(super) fn new(def: &FittingDef) -> Self {
        let (kind, side, faces, active) = match def.kind {
            FittingKind::Pipe { .. } => (Self::PIPE, Side::Down, build_side_mask(|_| true), false),
            FittingKind::End { side, head, .. } => (Self::END, side, side.to_bit(), head.is_some()),
            FittingKind::Pump { facing, .. } => {
                (Self::PUMP, facing, facing.to_bit() | facing.opposite().to_bit(), true)
            }
            FittingKind::Tank { sides: open, .. } => {
                (Self::TANK, Side::Down, build_side_mask(|side| open[side]), false)
            }
        };
        let powered = matches!(def.kind, FittingKind::Pump { power, .. } if power != Power::Always);
        Self {
            kind,
            side: side as u8,
            faces,
            solid: build_side_mask(|side| def.covers[side] == Cover::Solid),
            hollow: build_side_mask(|side| def.covers[side] == Cover::Hollow),
            own_store: def.capacity().is_some().into(),
            active: active.into(),
            powered: powered.into(),
            segment: 0,
            check_valve: 0,
        }
    }

    #[inline]
    pub(super) fn is_segment(self) -> bool {
        self.segment != 0
    }

    #[inline]
    pub(super) fn get_side(self) -> Side {
        Side::ALL[usize::from(self.side)]
    }

    #[inline]
    pub(super) fn get_open_sides(self) -> u8 {
        self.faces & !self.solid
    }

    #[inline]
    pub(super) fn has_own_store(self) -> bool {
        self.own_store != 0
    }

    #[inline]
    pub(super) fn is_outlet(self, side: Side) -> bool {
        self.kind == Self::PUMP && side == self.get_side()
    }

    #[inline]
    pub(super) fn is_inlet(self, side: Side) -> bool {
        self.is_outlet(side.opposite())
    }

    /// How many nodes it has. A tank has one on every side, connected or not.
    #[inline]
    pub(super) fn count_nodes(self) -> usize {
        [1, 1, 2, 6][usize::from(self.kind)]
    }

    /// The open sides of the node whose slot holds its own store; none if it has no such store.
    #[inline]
    pub(super) fn get_store_sides(self) -> u8 {
        let inlet = if self.kind == Self::PUMP { self.get_side().opposite().to_bit() } else { 0 };
        if self.has_own_store() { self.get_open_sides() & !inlet } else { 0 }
    }

    /// Its slots by side, given that of its first node and the first of those of its others.
    #[inline]
    pub(super) fn assign_slots(self, first: u32, others: u32) -> [u32; 6] {
        let mut slots = [first; 6];
        match self.kind {
            Self::TANK => slots[1..].iter_mut().zip(others..).for_each(|(slot, new)| *slot = new),
            Self::PUMP => slots[self.get_side().opposite() as usize] = others,
            _ => {}
        }
        slots
    }
}

fn build_side_mask(is_selected: impl Fn(usize) -> bool) -> u8 {
    (0..6).map(|side| u8::from(is_selected(side)) << side).sum()
}

impl Fittings {
    /// The slot of its own store, if it has one in the pressure model.
    #[inline]
    pub(super) fn get_store_slot(&self, row: FittingRow) -> Option<usize> {
        let shape = self.shape[row];
        (shape.has_own_store() && !shape.is_segment())
            .then(|| self.slots[row][shape.get_side() as usize] as usize)
    }

    pub(super) fn get_def(&self, row: FittingRow) -> FittingDef {
        let (shape, capacity, head) = (self.shape[row], self.capacity[row], self.head[row]);
        let (side, containers_of) = (shape.get_side(), self.containers_of[row].some());
        let kind = match shape.kind {
            Shape::PIPE => FittingKind::Pipe { capacity },
            Shape::END => {
                let store = match containers_of {
                    Some(part) => Store::Containers(part),
                    None if shape.has_own_store() => Store::Own(capacity),
                    None => Store::CutOff,
                };
                FittingKind::End { side, head: (shape.active != 0).then_some(head), store }
            }
            Shape::PUMP => {
                FittingKind::Pump { facing: side, head, capacity, power: self.get_power(row) }
            }
            _ => {
                let sides = Side::ALL.map(|side| shape.faces & side.to_bit() != 0);
                FittingKind::Tank { sides, containers_of }
            }
        };
        let covers = Side::ALL.map(|side| {
            match (shape.solid & side.to_bit(), shape.hollow & side.to_bit()) {
                (0, 0) => Cover::None,
                (0, _) => Cover::Hollow,
                _ => Cover::Solid,
            }
        });
        FittingDef {
            at: self.cell[row].to_coordinates(),
            kind,
            covers,
            user_data: self.user_data[row],
        }
    }

    pub(super) fn get_power(&self, row: FittingRow) -> Power {
        match self.powered_by[row].some() {
            Some(request) => Power::Request(request),
            None if self.shape[row].powered == 0 => Power::Always,
            None => Power::CutOff,
        }
    }

    pub(super) fn write_power(&mut self, row: FittingRow, power: Power) {
        self.shape[row].powered = (power != Power::Always).into();
        self.powered_by[row] =
            if let Power::Request(request) = power { request } else { RequestId::null() };
    }

    /// Writes the covers and the head of `def`.
    pub(super) fn write_settings(&mut self, row: FittingRow, def: &FittingDef) {
        let Shape { solid, hollow, active, .. } = Shape::new(def);
        self.shape[row] = Shape { solid, hollow, active, ..self.shape[row] };
        self.head[row] = def.get_head().unwrap_or_default();
        if active == 0 {
            self.flow_rate[row] = 0.0;
        }
    }

    /// The slots of an end's or a pump's nodes, each with its head if the fitting has `head`.
    pub(super) fn get_source_heads(&self, row: FittingRow, head: Head) -> [(usize, Head); 2] {
        let (shape, slots) = (self.shape[row], self.slots[row]);
        let [front, back] = [shape.get_side(), shape.get_side().opposite()]
            .map(|side| slots[side as usize] as usize);
        match shape.kind {
            Shape::PUMP => {
                [(front, Head { suction: 0, ..head }), (back, Head { pressure: 0, ..head })]
            }
            _ => [(front, head); 2],
        }
    }
}
