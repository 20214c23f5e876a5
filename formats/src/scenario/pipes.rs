//! Pipes, pipe ends, pumps, tanks and joins.

use super::record::{is_default, keywords, omit_default, record};
use super::{Loader, Saver, Vessel};
use crate::error::{Context, Result, add_within_limit, bail, check_limit, quote};
use crate::limits::MAX_FITTINGS;
use fxhash::{FxHashMap, FxHashSet};
use ullage_engine::{
    self as engine, FittingDef, FittingId, FittingKind, JoinDef, MAX_ROWS, PartId, Power, Store,
    VesselId,
};

keywords! {
    /// A side of a cell: −y, +y, −z, +z, −x, +x.
    Side = engine::Side { Down, Up, North, South, West, East }
}

keywords! {
    /// A solid cover closes its side, and a hollow one does not.
    Cover = engine::Cover { None, Solid, Hollow }
}

keywords! {
    /// How fluid moves: by pressure from cell to cell, or between segments that level at once.
    PipeModel = engine::PipeModel { Pressure, Segment }
}

/// Declares an object with a key for each side.
macro_rules! by_side {
    ($(#[$meta:meta])* $name:ident: $type:ty) => {
        record! {
            $(#[$meta])*
            #[derive(Default)]
            $name {
                down: Option<$type> = default,
                up: Option<$type> = default,
                north: Option<$type> = default,
                south: Option<$type> = default,
                west: Option<$type> = default,
                east: Option<$type> = default,
            }
        }

        impl $name {
            fn new([down, up, north, south, west, east]: [Option<$type>; 6]) -> Self {
                Self { down, up, north, south, west, east }
            }

            fn to_array(&self) -> [Option<$type>; 6] {
                [self.down, self.up, self.north, self.south, self.west, self.east]
            }
        }
    };
}

by_side! {
    /// The cover on each side.
    Covers: Cover
}

by_side! {
    /// The pressure and suction of the node on each side.
    Heads: Head
}

record! {
    /// A node's pressure and suction.
    #[derive(Copy, Default)]
    Head {
        pressure: u16 = default,
        suction: u16 = default,
    }
}

impl Head {
    fn omit_zero(engine::Head { pressure, suction }: engine::Head) -> Option<Self> {
        omit_default(Self::default(), Self { pressure, suction })
    }
}

record! {
    /// Some of one fluid.
    Fluid {
        /// The name of a plain resource.
        resource: String,
        /// Thousandths of a unit: a whole number in the pressure model.
        #[serde(serialize_with = "serialize_thousandths")]
        amount: f64,
    }
}

/// Writes a whole amount as an integer.
fn serialize_thousandths<S: serde::Serializer>(
    amount: &f64,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    match amount.fract() == 0.0 {
        true => serializer.serialize_u32(*amount as u32),
        false => serializer.serialize_f64(*amount),
    }
}

/// The keys that all four kinds of fitting have.
struct Common {
    id: Option<String>,
    at: [i32; 3],
    part: Option<String>,
    covers: Covers,
    accepts: Option<Vec<String>>,
    user_data: u64,
    fluids: Vec<Fluid>,
    head: Option<Head>,
}

/// Declares a kind of fitting, with the common keys around its own.
macro_rules! fitting {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$key_meta:meta])* $key:ident: $type:ty $(= $default:ident)?,)*
    }) => {
        record! {
            $(#[$meta])*
            $name {
                /// Unique among the file's pipes, pipe ends, pumps and tanks.
                id: Option<String> = default,
                /// Its cell.
                at: [i32; 3],
                $($(#[$key_meta])* $key: $type $(= $default)?,)*
                /// The part that it leaves with: its containers_of, or else the root, unless set.
                part: Option<String> = default,
                covers: Covers = default,
                /// The only fluids that it takes in.
                accepts: Option<Vec<String>> = default,
                /// The host's own.
                user_data: u64 = default,
                /// What its own store holds, oldest first.
                fluids: Vec<Fluid> = default,
                /// In a save, the pressure and suction that had reached it.
                head: Option<Head> = default,
            }
        }

        impl $name {
            #[allow(clippy::too_many_arguments, reason = "one for each key")]
            fn new(common: Common, $($key: $type),*) -> Self {
                let Common { id, at, part, covers, accepts, user_data, fluids, head } = common;
                Self { id, at, part, covers, accepts, user_data, fluids, head, $($key),* }
            }

            fn to_common(&self) -> Common {
                let Self { id, at, part, covers, accepts, user_data, fluids, head, .. } = self.clone();
                Common { id, at, part, covers, accepts, user_data, fluids, head }
            }
        }
    };
}

fitting! {
    /// A passive node, open on all six sides.
    Pipe {
        /// Makes it one pipe in every cell of the box from "at" to here.
        to: Option<[i32; 3]> = default,
        /// Thousandths of a unit: 500 unless set.
        capacity: Option<u32> = default,
    }
}

fitting! {
    /// A node that is open on one side.
    PipeEnd {
        /// The open side.
        side: Side,
        /// Makes it active.
        pressure: Option<u16> = default,
        /// Makes it active.
        suction: Option<u16> = default,
        /// Thousandths of a unit: 500 unless set.
        capacity: Option<u32> = default,
        /// The id of a part whose containers are its store.
        containers_of: Option<String> = default,
        /// In a save, true if the part with its containers has left.
        cut_off: bool = default,
        /// In the segment model, the units per second that it moves while active: 2 unless set.
        rate: Option<f64> = default,
        /// The id of a request whose fraction and throttle multiply its rate, or its pressure and suction.
        powered_by: Option<String> = default,
        /// In a save, true if the request that powered it has gone.
        power_cut_off: bool = default,
        /// In a save, the units per second that it moved in the last tick.
        flow_rate: f64 = default,
    }
}

fitting! {
    /// An outlet and an inlet opposite, which share a store.
    Pump {
        /// The outlet's side.
        facing: Side,
        /// The outlet's: 50 unless set.
        pressure: Option<u16> = default,
        /// The inlet's: 50 unless set.
        suction: Option<u16> = default,
        /// Thousandths of a unit: 125 unless set.
        capacity: Option<u32> = default,
        /// The id of a request whose fraction and throttle multiply its rate, or its pressure and suction.
        powered_by: Option<String> = default,
        /// In a save, true if the request that powered it has gone.
        cut_off: bool = default,
        /// In the segment model, the units per second that it moves: 2 unless set.
        rate: Option<f64> = default,
        /// In the segment model, lets fluid level forward only, with no power and no rate.
        check_valve: bool = default,
        /// In a save, the units per second that it moved in the last tick.
        flow_rate: f64 = default,
    }
}

fitting! {
    /// A part's containers, as a cell that pipes connect to.
    Tank {
        /// The id of that part.
        containers_of: Option<String> = default,
        /// The open sides: all six unless set.
        sides: Option<Vec<Side>> = default,
        /// In a save, true if the part with its containers has left.
        cut_off: bool = default,
        /// In a save, the pressure and suction that had reached each side.
        heads: Heads = default,
    }
}

impl Pipe {
    /// The box's first and last cell along each axis.
    fn get_ranges(&self) -> [std::ops::RangeInclusive<i32>; 3] {
        let to = self.to.unwrap_or(self.at);
        [0, 1, 2].map(|axis| self.at[axis].min(to[axis])..=self.at[axis].max(to[axis]))
    }

    fn count_cells(&self) -> usize {
        let lengths = self.get_ranges().map(|range| range.end().abs_diff(*range.start()) as usize);
        lengths.iter().fold(1, |cells, length| cells.saturating_mul(length.saturating_add(1)))
    }
}

/// Rejects too many fittings before any is made, since a few bytes can ask for a huge box.
pub(super) fn count_fittings(vessel: &Vessel, file_count: &mut usize) -> Result<()> {
    let mut count = vessel.pipe_ends.len() + vessel.pumps.len() + vessel.tanks.len();
    let description = "pipes, pipe ends, pumps and tanks in one vessel";
    check_limit(description, count, MAX_ROWS)?;
    for pipe in &vessel.pipes {
        add_within_limit(description, &mut count, pipe.count_cells(), MAX_ROWS)
            .with_context(|| format_label("pipe", &pipe.to_common()))?;
    }
    add_within_limit(
        "pipes, pipe ends, pumps and tanks in one file",
        file_count,
        count,
        MAX_FITTINGS,
    )
}

fn format_label(kind: &str, common: &Common) -> String {
    match &common.id {
        Some(id) => format!("{kind} {} at {:?}", quote(id), common.at),
        None => format!("{kind} at {:?}", common.at),
    }
}

impl Loader<'_> {
    pub(super) fn add_fittings(&mut self, id: VesselId, vessel: &Vessel) -> Result<()> {
        self.set_pipe_models(id, vessel)?;
        for pipe in &vessel.pipes {
            let kind =
                FittingKind::Pipe { capacity: pipe.capacity.unwrap_or(FittingDef::PIPE_CAPACITY) };
            let ([xs, ys, zs], mut common) = (pipe.get_ranges(), pipe.to_common());
            for x in xs {
                for y in ys.clone() {
                    for z in zs.clone() {
                        common.at = [x, y, z];
                        self.add_fitting(id, "pipe", &common, Ok(kind))?;
                    }
                }
            }
        }
        for end in &vessel.pipe_ends {
            let common = end.to_common();
            let fitting = self.add_fitting(id, "pipe end", &common, self.build_end(id, end))?;
            self.configure_end(fitting, end).with_context(|| format_label("pipe end", &common))?;
        }
        for pump in &vessel.pumps {
            let common = pump.to_common();
            let fitting = self.add_fitting(id, "pump", &common, self.build_pump(pump))?;
            self.configure_pump(fitting, pump).with_context(|| format_label("pump", &common))?;
        }
        for tank in &vessel.tanks {
            let fitting =
                self.add_fitting(id, "tank", &tank.to_common(), self.build_tank(id, tank))?;
            self.restore_heads(fitting, tank.heads.to_array())
                .with_context(|| format_label("tank", &tank.to_common()))?;
        }
        Ok(())
    }

    fn set_pipe_models(&mut self, id: VesselId, vessel: &Vessel) -> Result<()> {
        if let Some(model) = vessel.pipe_model {
            self.world.set_pipe_model(id, model.into())?;
        }
        let mut model_by_grid = FxHashMap::default();
        for (part, model) in vessel.parts.iter().filter_map(|part| Some((part, part.pipe_model?))) {
            match model_by_grid.insert(part.grid, model) {
                None => self.world.set_grid_pipe_model(self.names.find(&part.id)?, model.into())?,
                Some(other) if other == model => {}
                Some(_) => bail!(
                    "part {}: another part on its grid has the other \"pipe_model\"",
                    quote(&part.id)
                ),
            }
        }
        Ok(())
    }

    fn configure_end(&mut self, id: FittingId, end: &PipeEnd) -> Result<()> {
        let power = self.find_power(&end.powered_by, ("power_cut_off", end.power_cut_off))?;
        if power != Power::Always {
            self.world.set_power(id, power)?;
            // Only with its power set does an active end take a saved head.
            self.restore_heads(id, [end.head; 6])?;
        }
        self.set_rates(id, end.rate, end.flow_rate)
    }

    fn configure_pump(&mut self, id: FittingId, pump: &Pump) -> Result<()> {
        self.world.set_check_valve(id, pump.check_valve)?;
        self.set_rates(id, pump.rate, pump.flow_rate)
    }

    fn set_rates(&mut self, id: FittingId, rate: Option<f64>, flow_rate: f64) -> Result<()> {
        rate.map(|rate| self.world.set_pump_rate(id, rate)).transpose()?;
        if flow_rate != 0.0 {
            self.world.restore_flow_rate(id, flow_rate)?;
        }
        Ok(())
    }

    /// `key` is the name of the flag `is_cut_off`.
    fn find_power(
        &self,
        powered_by: &Option<String>,
        (key, is_cut_off): (&str, bool),
    ) -> Result<Power> {
        Ok(match (self.find_optional(powered_by)?, is_cut_off) {
            (None, false) => Power::Always,
            (Some(request), false) => Power::Request(request),
            (None, true) => Power::CutOff,
            (Some(_), true) => bail!("it may have only one of \"powered_by\" and \"{key}\""),
        })
    }

    pub(super) fn add_joins(&mut self, joins: &[super::Pair]) -> Result<()> {
        for join in joins {
            let mut add = || -> Result<_> {
                let ends = [self.names.find(&join.0)?, self.names.find(&join.1)?];
                Ok(self.world.add_join(&JoinDef { ends, user_data: join.2 })?)
            };
            add().with_context(|| {
                format!("pipe join of {} and {}", quote(&join.0), quote(&join.1))
            })?;
        }
        Ok(())
    }

    fn build_end(&self, vessel: VesselId, end: &PipeEnd) -> Result<FittingKind> {
        let store = match (end.capacity, &end.containers_of, end.cut_off) {
            (capacity, None, false) => Store::Own(capacity.unwrap_or(FittingDef::PIPE_CAPACITY)),
            (None, Some(part), false) => Store::Containers(self.find_part_in_vessel(vessel, part)?),
            (None, None, true) => Store::CutOff,
            _ => bail!("it may have only one of \"capacity\", \"containers_of\" and \"cut_off\""),
        };
        let (pressure, suction) = (end.pressure.unwrap_or(0), end.suction.unwrap_or(0));
        let head = end.pressure.or(end.suction).map(|_| engine::Head { pressure, suction });
        Ok(FittingKind::End { side: end.side.into(), head, store })
    }

    fn build_pump(&self, pump: &Pump) -> Result<FittingKind> {
        let power = self.find_power(&pump.powered_by, ("cut_off", pump.cut_off))?;
        let head = engine::Head {
            pressure: pump.pressure.unwrap_or(FittingDef::PUMP_HEAD.pressure),
            suction: pump.suction.unwrap_or(FittingDef::PUMP_HEAD.suction),
        };
        let capacity = pump.capacity.unwrap_or(FittingDef::PUMP_CAPACITY);
        Ok(FittingKind::Pump { facing: pump.facing.into(), head, capacity, power })
    }

    fn build_tank(&self, vessel: VesselId, tank: &Tank) -> Result<FittingKind> {
        let containers_of = match (&tank.containers_of, tank.cut_off) {
            (Some(part), false) => Some(self.find_part_in_vessel(vessel, part)?),
            (None, true) => None,
            (None, false) => bail!("it needs \"containers_of\": the part whose containers it is"),
            (Some(_), true) => bail!("it may have only one of \"containers_of\" and \"cut_off\""),
        };
        let open = |side: engine::Side| {
            tank.sides.as_ref().is_none_or(|sides| sides.contains(&side.into()))
        };
        Ok(FittingKind::Tank { sides: engine::Side::ALL.map(open), containers_of })
    }

    fn add_fitting(
        &mut self,
        vessel: VesselId,
        description: &str,
        common: &Common,
        kind: Result<FittingKind>,
    ) -> Result<FittingId> {
        kind.and_then(|kind| self.insert_fitting(vessel, common, kind))
            .with_context(|| format_label(description, common))
    }

    fn insert_fitting(
        &mut self,
        vessel: VesselId,
        common: &Common,
        kind: FittingKind,
    ) -> Result<FittingId> {
        let covers =
            common.covers.to_array().map(|cover| cover.map(Into::into).unwrap_or_default());
        let def = FittingDef { at: common.at, kind, covers, user_data: common.user_data };
        let part = match &common.part {
            Some(part) => self.find_part_in_vessel(vessel, part)?,
            None => def.containers_of().unwrap_or(self.world.vessel(vessel)?.root),
        };
        let id = self.world.add_fitting(part, &def)?;
        if let Some(name) = &common.id {
            self.set_name(id, name)?;
        }
        if let Some(names) = &common.accepts {
            let fluids: Result<Vec<_>> = names.iter().map(|name| self.names.find(name)).collect();
            self.world.set_accepts(id, Some(&fluids?))?;
        }
        let fluid = |fluid: &Fluid| {
            Ok(engine::FluidAmount {
                resource: self.names.find(&fluid.resource)?,
                amount: fluid.amount,
            })
        };
        self.world
            .set_fluid_amounts(id, &common.fluids.iter().map(fluid).collect::<Result<Vec<_>>>()?)?;

        let mut heads = [common.head; 6];
        if let (FittingKind::Pump { facing, .. }, Some(head)) = (kind, common.head) {
            heads = [Some(Head { suction: 0, ..head }); 6];
            heads[facing.opposite() as usize] = Some(Head { pressure: 0, ..head });
        }
        self.restore_heads(id, heads)?;
        Ok(id)
    }

    fn restore_heads(&mut self, id: FittingId, heads: [Option<Head>; 6]) -> Result<()> {
        for (side, head) in engine::Side::ALL.into_iter().zip(heads) {
            if let Some(Head { pressure, suction }) = head {
                self.world.restore_head_at(id, side, engine::Head { pressure, suction })?;
            }
        }
        Ok(())
    }
}

impl Saver<'_> {
    pub(super) fn describe_fittings(&mut self, id: VesselId, vessel: &mut Vessel) -> Result<()> {
        let root = self.world.vessel(id)?.root;
        let model = self.world.get_pipe_model(root)?;
        vessel.pipe_model = omit_default(engine::PipeModel::Pressure, model).map(Into::into);
        let mut grids = FxHashSet::default();
        for (part, record) in self.world.parts(id)?.to_vec().into_iter().zip(&mut vessel.parts) {
            let own_model = omit_default(model, self.world.get_pipe_model(part)?);
            record.pipe_model = own_model.filter(|_| grids.insert(record.grid)).map(Into::into);
        }
        for fitting in self.world.fittings(id)?.to_vec() {
            self.describe_fitting(fitting, root, vessel)?;
        }
        for join in self.world.pipe_joins(id)?.to_vec() {
            let JoinDef { ends: [first, second], user_data } = self.world.pipe_join(join)?;
            vessel.pipe_joins.push(super::Pair(
                self.get_name(first),
                self.get_name(second),
                user_data,
            ));
        }
        Ok(())
    }

    fn describe_fitting(&self, id: FittingId, root: PartId, vessel: &mut Vessel) -> Result<()> {
        let def = self.world.fitting(id)?;
        let (common, capacity) = (self.describe_common(id, &def, root)?, def.capacity());
        let omit_default_capacity =
            |default| capacity.and_then(|capacity| omit_default(default, capacity));
        let containers_of = def.containers_of().map(|part| self.get_name(part));
        let pump = self.world.get_pump(id).ok();
        let rate = pump.and_then(|pump| omit_default(FittingDef::PUMP_RATE, pump.rate));
        let (power, flow_rate) =
            pump.map_or((Power::Always, 0.0), |pump| (pump.power, pump.flow_rate));
        let powered_by =
            if let Power::Request(request) = power { Some(self.get_name(request)) } else { None };
        match def.kind {
            FittingKind::Pipe { .. } => {
                vessel.pipes.push(Pipe::new(
                    common,
                    None,
                    omit_default_capacity(FittingDef::PIPE_CAPACITY),
                ));
            }
            FittingKind::End { side, head, store } => vessel.pipe_ends.push(PipeEnd::new(
                common,
                side.into(),
                head.filter(|head| head.pressure > 0 || head.suction == 0)
                    .map(|head| head.pressure),
                head.and_then(|head| omit_default(0, head.suction)),
                omit_default_capacity(FittingDef::PIPE_CAPACITY),
                containers_of,
                store == Store::CutOff,
                rate,
                powered_by,
                power == Power::CutOff,
                flow_rate,
            )),
            FittingKind::Pump { facing, head, .. } => vessel.pumps.push(Pump::new(
                common,
                facing.into(),
                omit_default(FittingDef::PUMP_HEAD.pressure, head.pressure),
                omit_default(FittingDef::PUMP_HEAD.suction, head.suction),
                omit_default_capacity(FittingDef::PUMP_CAPACITY),
                powered_by,
                power == Power::CutOff,
                rate,
                pump.is_some_and(|pump| pump.is_check_valve),
                flow_rate,
            )),
            FittingKind::Tank { sides, .. } => {
                let open = engine::Side::ALL.into_iter().filter(|&side| sides[side as usize]);
                let sides = (sides != [true; 6]).then(|| open.map(Into::into).collect());
                let head_at = |side| self.world.head_at(id, side).ok().and_then(Head::omit_zero);
                let (heads, cut_off) =
                    (Heads::new(engine::Side::ALL.map(head_at)), containers_of.is_none());
                vessel.tanks.push(Tank::new(common, containers_of, sides, cut_off, heads));
            }
        }
        Ok(())
    }

    fn describe_common(&self, id: FittingId, def: &FittingDef, root: PartId) -> Result<Common> {
        let part = omit_default(def.containers_of().unwrap_or(root), self.world.fitting_part(id)?);
        let cover = |cover| omit_default(engine::Cover::None, cover).map(Into::into);
        let names = |fluids: &[_]| fluids.iter().map(|&fluid| self.get_name(fluid)).collect();
        let fluid = |fluid: engine::FluidAmount| Fluid {
            resource: self.get_name(fluid.resource),
            amount: fluid.amount,
        };
        let head = match def.kind {
            FittingKind::End { head: Some(_), .. } | FittingKind::Pump { .. }
                if self.world.get_pump(id)?.power == Power::Always =>
            {
                None
            }
            FittingKind::Tank { .. } => None,
            _ => Head::omit_zero(self.world.head(id)?),
        };
        Ok(Common {
            id: self.names.get(id).map(str::to_owned),
            at: def.at,
            part: part.map(|part| self.get_name(part)),
            covers: Covers::new(def.covers.map(cover)),
            accepts: self.world.accepts(id)?.map(names),
            user_data: def.user_data,
            fluids: self.world.get_fluid_amounts(id)?.map(fluid).collect(),
            head,
        })
    }
}
