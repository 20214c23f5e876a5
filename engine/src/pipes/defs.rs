//! The public types and limits of pipes.

use crate::error::{Result, check_number, require};
use crate::ids::{PartId, RequestId, ResourceId};
use bytemuck::{Pod, Zeroable};

/// The most fluids in one store of a fitting's own.
pub const MAX_FLUIDS: usize = ullage_kernels::pipes::LAYERS;
/// The highest pressure or suction.
pub const MAX_PRESSURE: u16 = 30_000;
/// The largest store of a fitting's own, in thousandths of a unit.
pub const MAX_PIPE_CAPACITY: u32 = 1_000_000_000;
/// The farthest that a cell may be from the origin along each axis.
pub const MAX_CELL: i32 = 1_000_000;
/// The most fluids in one fitting's list of those that it accepts.
pub const MAX_ACCEPTED: usize = 256;

/// How fluid moves through the fittings of a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PipeModel {
    /// Pressure and suction spread from cell to cell, and fluid follows them.
    #[default]
    Pressure,
    /// Connected stores level at once, and pumps move fluid between them in units per second.
    Segment,
}

/// A side of a cell. Arrays by side are in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Side {
    /// −y
    #[default]
    Down,
    /// +y
    Up,
    /// −z
    North,
    /// +z
    South,
    /// −x
    West,
    /// +x
    East,
}

impl Side {
    /// The six, in order.
    pub const ALL: [Self; 6] =
        [Self::Down, Self::Up, Self::North, Self::South, Self::West, Self::East];

    /// The side across the cell.
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The cell that lies on this side of `cell`.
    pub fn of(self, mut cell: [i32; 3]) -> [i32; 3] {
        let axis = &mut cell[[1, 2, 0][self as usize / 2]];
        *axis = axis.saturating_add(self as i32 % 2 * 2 - 1);
        cell
    }

    pub(super) fn to_bit(self) -> u8 {
        1 << self as u8
    }
}

/// What is on one side of a pipe, pipe end or pump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Cover {
    /// Nothing.
    #[default]
    None,
    /// It closes the side.
    Solid,
    /// It leaves the side open.
    Hollow,
}

/// A pressure and a suction, each from 0 to [`MAX_PRESSURE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Head {
    /// Pushes fluid away. It fades by 1 a node.
    pub pressure: u16,
    /// Draws fluid in. It fades by 2 a node.
    pub suction: u16,
}

impl Head {
    /// Pressure less suction. Fluid runs toward where this is lower.
    pub fn effective(self) -> i32 {
        i32::from(self.pressure) - i32::from(self.suction)
    }

    /// The higher pressure and the higher suction of the two.
    pub(super) fn max_by_field(self, other: Self) -> Self {
        Self {
            pressure: self.pressure.max(other.pressure),
            suction: self.suction.max(other.suction),
        }
    }

    pub(super) fn validate(self) -> Result<()> {
        for (name, value) in [("a pressure", self.pressure), ("a suction", self.suction)] {
            check_number(name, value.into(), value <= MAX_PRESSURE, "from 0 to 30000")?;
        }
        Ok(())
    }
}

/// Some of one fluid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Fluid {
    /// A plain resource.
    pub resource: ResourceId,
    /// Thousandths of a unit.
    pub amount: u32,
}

/// Some of one fluid, in an amount that the segment model may leave fractional.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FluidAmount {
    /// A plain resource.
    pub resource: ResourceId,
    /// Thousandths of a unit.
    pub amount: f64,
}

impl From<Fluid> for FluidAmount {
    fn from(Fluid { resource, amount }: Fluid) -> Self {
        Self { resource, amount: amount.into() }
    }
}

/// Up to [`MAX_FLUIDS`] fluids, oldest first. It dereferences to a slice.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Fluids {
    len: u8,
    fluids: [Fluid; MAX_FLUIDS],
}

impl Fluids {
    /// Thousandths of a unit, of all of them together.
    pub fn total(&self) -> u32 {
        self.iter().fold(0, |total, fluid| total.saturating_add(fluid.amount))
    }

    /// Adds to a fluid that is there, or else appends it as the youngest. Returns `false` if it
    /// would exceed [`MAX_FLUIDS`].
    pub(super) fn add(&mut self, fluid: Fluid) -> bool {
        let index = self.iter().position(|stored| stored.resource == fluid.resource);
        match (index, self.fluids.get_mut(usize::from(self.len))) {
            (Some(index), _) => self.fluids[index].amount += fluid.amount,
            _ if fluid.amount == 0 => {}
            (None, Some(free)) => (*free, self.len) = (fluid, self.len + 1),
            (None, None) => return false,
        }
        true
    }
}

impl std::ops::Deref for Fluids {
    type Target = [Fluid];

    fn deref(&self) -> &[Fluid] {
        &self.fluids[..self.len.into()]
    }
}

impl std::fmt::Debug for Fluids {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        (**self).fmt(formatter)
    }
}

/// Where a pipe end holds fluid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    /// In a store of its own, of this many thousandths.
    Own(u32),
    /// In a part's containers.
    Containers(PartId),
    /// Nowhere: the part with its containers has left the vessel.
    CutOff,
}

/// What drives a pump or an active pipe end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Power {
    /// It always has its whole rate, or pressure and suction.
    #[default]
    Always,
    /// Those are multiplied by this request's fraction and throttle.
    Request(RequestId),
    /// Nothing: its request was removed, or has left the vessel.
    CutOff,
}

/// How a pump or a pipe end moves fluid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PumpInfo {
    /// Units per second of each fluid, at full power. Only the segment model uses it.
    pub rate: f64,
    /// Units per second that it moved in the last tick, over all fluids. 0 in the pressure model.
    pub flow_rate: f64,
    /// What drives it.
    pub power: Power,
    /// It is a check valve, and so uses neither `rate` nor `power`.
    pub is_check_valve: bool,
}

/// The four kinds of fitting, each with its own settings. Capacities are thousandths of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FittingKind {
    /// A passive node, open on all six sides.
    Pipe {
        /// Of its own store.
        capacity: u32,
    },
    /// A node that is open on one side. Several may share a cell, on different sides.
    End {
        /// The open side.
        side: Side,
        /// What it keeps if it is active; `None` if it is passive.
        head: Option<Head>,
        /// Where it holds fluid.
        store: Store,
    },
    /// An outlet and an inlet opposite, which share a store.
    Pump {
        /// The outlet's side.
        facing: Side,
        /// The outlet's pressure and the inlet's suction, at full power.
        head: Head,
        /// Of its own store.
        capacity: u32,
        /// What drives it.
        power: Power,
    },
    /// A part's containers, with a passive node for each fitting that faces an open side.
    Tank {
        /// Which sides are open.
        sides: [bool; 6],
        /// `None` if that part has left the vessel.
        containers_of: Option<PartId>,
    },
}

/// A pipe, pipe end, pump or tank to add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FittingDef {
    /// Its cell, on the grid of its part.
    pub at: [i32; 3],
    /// What it is.
    pub kind: FittingKind,
    /// By side. A tank has none.
    pub covers: [Cover; 6],
    /// The host's own.
    pub user_data: u64,
}

impl FittingDef {
    /// Thousandths that a pipe or a pipe end holds unless set.
    pub const PIPE_CAPACITY: u32 = 500;
    /// Thousandths that a pump holds unless set.
    pub const PUMP_CAPACITY: u32 = 125;
    /// Units per second of a pump or an active pipe end in the segment model, unless set.
    pub const PUMP_RATE: f64 = 2.0;
    /// A pump's pressure and suction unless set.
    pub const PUMP_HEAD: Head = Head { pressure: 50, suction: 50 };

    /// A fitting with no covers.
    pub fn new(at: [i32; 3], kind: FittingKind) -> Self {
        Self { at, kind, covers: [Cover::None; 6], user_data: 0 }
    }

    /// A pipe of the usual capacity.
    pub fn pipe(at: [i32; 3]) -> Self {
        Self::new(at, FittingKind::Pipe { capacity: Self::PIPE_CAPACITY })
    }

    /// A pipe end with its own store of the usual capacity. It is active if given a head.
    pub fn end(at: [i32; 3], side: Side, head: Option<Head>) -> Self {
        Self::new(at, FittingKind::End { side, head, store: Store::Own(Self::PIPE_CAPACITY) })
    }

    /// A pump of the usual head and capacity.
    pub fn pump(at: [i32; 3], facing: Side, power: Power) -> Self {
        let (head, capacity) = (Self::PUMP_HEAD, Self::PUMP_CAPACITY);
        Self::new(at, FittingKind::Pump { facing, head, capacity, power })
    }

    /// A tank that is open on all sides.
    pub fn tank(at: [i32; 3], containers_of: PartId) -> Self {
        Self::new(at, FittingKind::Tank { sides: [true; 6], containers_of: Some(containers_of) })
    }

    /// The size of its own store in thousandths, if it has one.
    pub fn capacity(&self) -> Option<u32> {
        match self.kind {
            FittingKind::Pipe { capacity }
            | FittingKind::Pump { capacity, .. }
            | FittingKind::End { store: Store::Own(capacity), .. } => Some(capacity),
            _ => None,
        }
    }

    /// The part whose containers are its store, if there is one.
    pub fn containers_of(&self) -> Option<PartId> {
        match self.kind {
            FittingKind::End { store: Store::Containers(part), .. } => Some(part),
            FittingKind::Tank { containers_of, .. } => containers_of,
            _ => None,
        }
    }

    /// Its pressure and suction, if it is active.
    pub(super) fn get_head(&self) -> Option<Head> {
        match self.kind {
            FittingKind::End { head, .. } => head,
            FittingKind::Pump { head, .. } => Some(head),
            _ => None,
        }
    }

    /// Checks all but its handles.
    pub(super) fn validate(&self) -> Result<()> {
        for coordinate in self.at {
            let is_valid = (-MAX_CELL..=MAX_CELL).contains(&coordinate);
            check_number(
                "a cell's coordinate",
                coordinate.into(),
                is_valid,
                "from -1000000 to 1000000",
            )?;
        }
        let capacity = self.capacity().unwrap_or(0);
        let is_valid = capacity <= MAX_PIPE_CAPACITY;
        check_number("a capacity in thousandths", capacity.into(), is_valid, "at most 1000000000")?;
        self.get_head().map(Head::validate).transpose()?;
        require(
            !matches!(self.kind, FittingKind::Tank { .. }) || self.covers == [Cover::None; 6],
            "a tank has no covers: leave out the sides that should be closed",
        )
    }
}
