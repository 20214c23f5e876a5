//! The definitions of pipes, pipe ends, pumps and tanks, and what they hold.

use crate::prelude::*;
use engine::{Power, Store};

/// A side of a cell.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Side {
    /// -y
    Down,
    /// +y
    Up,
    /// -z
    North,
    /// +z
    South,
    /// -x
    West,
    /// +x
    East,
}
convert_enum!(Side, engine::Side, "a side": Down, Up, North, South, West, East);

/// What is on one side of a pipe, pipe end or pump.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Cover {
    /// Nothing.
    None,
    /// It closes the side.
    Solid,
    /// It leaves the side open.
    Hollow,
}
convert_enum!(Cover, engine::Cover, "a cover": None, Solid, Hollow);

/// A value for each side of a cell.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sides<T> {
    pub down: T,
    pub up: T,
    pub north: T,
    pub south: T,
    pub west: T,
    pub east: T,
}

impl<C: ToRust<T>, T> ToRust<[T; 6]> for Sides<C> {
    fn to_rust(self) -> Result<[T; 6]> {
        let Self { down, up, north, south, west, east } = self;
        Ok([
            down.to_rust()?,
            up.to_rust()?,
            north.to_rust()?,
            south.to_rust()?,
            west.to_rust()?,
            east.to_rust()?,
        ])
    }
}

impl<C, T: ToC<C>> ToC<Sides<C>> for [T; 6] {
    fn to_c(self) -> Sides<C> {
        let [down, up, north, south, west, east] = self.map(T::to_c);
        Sides { down, up, north, south, west, east }
    }
}

/// A cell of the pipes' grid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Cell {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}
convert!(Cell, [i32; 3], rust: |Cell { x, y, z }| [x, y, z], c: |[x, y, z]| Cell { x, y, z });

/// A pressure and a suction. Fluid runs toward where pressure less suction is lower.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Head {
    /// Pushes fluid away. It fades by 1 a node.
    pub pressure: u16,
    /// Draws fluid in. It fades by 2 a node.
    pub suction: u16,
}
convert_struct!(Head: pressure, suction);

/// Some of one fluid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Fluid {
    /// A plain resource.
    pub resource: ResourceId,
    /// Thousandths of a unit.
    pub amount: u32,
}
convert_struct!(Fluid: resource, amount);

/// What one store holds.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Fluids {
    /// How many of the items are in use.
    pub count: u32,
    /// Oldest first.
    pub items: [Fluid; ULLAGE_MAX_FLUIDS],
}
convert!(Fluids, engine::Fluids, c: |fluids| Fluids {
    count: fluids.len() as u32,
    items: std::array::from_fn(|index| fluids.get(index).copied().unwrap_or_default().to_c()),
});

/// What a fitting is.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum FittingKind {
    /// A passive node, open on all six sides.
    Pipe,
    /// A node that is open on one side. Several may share a cell.
    End,
    /// An outlet and an inlet opposite, which share a store.
    Pump,
    /// A part's containers, with a passive node for each fitting that faces an open side.
    Tank,
}
convert_enum!(FittingKind, FittingKind, "a fitting's kind": Pipe, End, Pump, Tank);

/// A pipe, pipe end, pump or tank to add. Fields that are for other kinds are ignored.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FittingDef {
    pub kind: MaybeUninit<FittingKind>,
    /// On the grid of its part.
    pub at: Cell,
    /// An end's open side, or a pump's outlet.
    pub side: MaybeUninit<Side>,
    /// Makes an end active. A pump has 50 and 50 unless it is set.
    pub head: Optional<Head>,
    /// Of its own store, in thousandths of a unit.
    pub capacity: u32,
    /// The part whose containers are a tank's store, or an end's if it is not null.
    pub containers_of: PartId,
    /// The request whose fraction drives a pump, or null for full power.
    pub powered_by: RequestId,
    /// What `containers_of` or `powered_by` named is gone, so it has no store or no power.
    pub cut_off: MaybeUninit<bool>,
    /// A tank's open sides.
    pub open: Sides<MaybeUninit<bool>>,
    /// A tank has none.
    pub covers: Sides<MaybeUninit<Cover>>,
    /// The host's own.
    pub user_data: u64,
    /// Set by the constructors. Leave it.
    pub seal: u32,
}

pub(crate) fn convert_power(request: RequestId) -> Result<Power> {
    let request: Option<_> = request.to_rust()?;
    Ok(request.map_or(Power::Always, Power::Request))
}

impl ToRust<engine::FittingDef> for FittingDef {
    fn to_rust(self) -> Result<engine::FittingDef> {
        check_seal(self.seal, "FittingDef")?;
        let Self { capacity, user_data, .. } = self;
        let (side, head, sides) =
            (self.side.to_rust()?, self.head.to_rust()?, self.open.to_rust()?);
        let (part, cut_off): (Option<_>, bool) =
            (self.containers_of.to_rust()?, self.cut_off.to_rust()?);
        let kind = match self.kind.to_rust()? {
            FittingKind::Pipe => engine::FittingKind::Pipe { capacity },
            FittingKind::End => {
                let store = part.map_or(Store::Own(capacity), Store::Containers);
                engine::FittingKind::End {
                    side,
                    head,
                    store: if cut_off { Store::CutOff } else { store },
                }
            }
            FittingKind::Pump => engine::FittingKind::Pump {
                facing: side,
                head: head.unwrap_or(engine::FittingDef::PUMP_HEAD),
                capacity,
                power: if cut_off { Power::CutOff } else { convert_power(self.powered_by)? },
            },
            FittingKind::Tank => engine::FittingKind::Tank {
                sides,
                containers_of: (!cut_off).then_some(self.containers_of.to_rust()?),
            },
        };
        Ok(engine::FittingDef {
            at: self.at.to_rust()?,
            kind,
            covers: self.covers.to_rust()?,
            user_data,
        })
    }
}

impl ToC<FittingDef> for engine::FittingDef {
    fn to_c(self) -> FittingDef {
        let Self { at, kind, covers, user_data } = self;
        let with_kind = |kind: FittingKind, cut_off: bool| FittingDef {
            kind: kind.to_c(),
            at: at.to_c(),
            capacity: self.capacity().unwrap_or(0),
            containers_of: self.containers_of().to_c(),
            cut_off: cut_off.to_c(),
            covers: covers.to_c(),
            user_data,
            seal: SEAL,
            ..Zeroable::zeroed()
        };
        match kind {
            engine::FittingKind::Pipe { .. } => with_kind(FittingKind::Pipe, false),
            engine::FittingKind::End { side, head, store } => FittingDef {
                side: side.to_c(),
                head: head.to_c(),
                ..with_kind(FittingKind::End, store == Store::CutOff)
            },
            engine::FittingKind::Pump { facing, head, power, .. } => FittingDef {
                side: facing.to_c(),
                head: Some(head).to_c(),
                powered_by: if let Power::Request(id) = power {
                    id.to_c()
                } else {
                    Zeroable::zeroed()
                },
                ..with_kind(FittingKind::Pump, power == Power::CutOff)
            },
            engine::FittingKind::Tank { sides, containers_of } => FittingDef {
                open: sides.to_c(),
                ..with_kind(FittingKind::Tank, containers_of.is_none())
            },
        }
    }
}

/// A pipe that holds 500 thousandths.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_fitting_def_pipe(at: Cell) -> FittingDef {
    FittingDef { at, ..engine::FittingDef::pipe([0; 3]).to_c() }
}

/// A passive pipe end that holds 500 thousandths.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_fitting_def_end(at: Cell, side: MaybeUninit<Side>) -> FittingDef {
    FittingDef { at, side, ..engine::FittingDef::end([0; 3], engine::Side::Down, None).to_c() }
}

/// A pump at full power that holds 125 thousandths, with a pressure and a suction of 50.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_fitting_def_pump(at: Cell, facing: MaybeUninit<Side>) -> FittingDef {
    FittingDef {
        at,
        side: facing,
        ..engine::FittingDef::pump([0; 3], engine::Side::Down, Power::Always).to_c()
    }
}

/// A tank that is open on all sides.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_fitting_def_tank(at: Cell, containers_of: PartId) -> FittingDef {
    FittingDef { at, containers_of, ..engine::FittingDef::tank([0; 3], Default::default()).to_c() }
}
