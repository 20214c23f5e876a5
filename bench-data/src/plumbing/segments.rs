//! Plumbing for the segment model: a base, a ring of long segments, and networks of many pumps.

use super::{Builder, PlumbingConfig};
use ullage_engine::{
    Command, ContainerDef, FittingDef, FittingId, FittingKind, FlowMode, Head, JoinDef, PartDef,
    PartId, PipeModel, RequestDef, ResourceId, Result, Side, Store, World,
};

impl Builder<'_> {
    /// A child part with one container.
    fn add_container_part(
        &mut self,
        resource: ResourceId,
        [stored, capacity]: [f64; 2],
    ) -> Result<PartId> {
        let part = self.world.add_part(self.part, &PartDef::default())?;
        let def = ContainerDef { stored, ..ContainerDef::empty(resource, capacity) };
        self.world.add_container(part, &def)?;
        Ok(part)
    }

    /// A request on `part` that reaches only that part's containers.
    fn add_local_request(&mut self, part: PartId, command: Command) -> Result<()> {
        let commands = [Command { flow: Some(FlowMode::Part), ..command }];
        self.world.add_request(part, &RequestDef::default(), &commands).map(drop)
    }

    fn join_ends(&mut self, ends: [FittingId; 2]) -> Result<()> {
        self.world.add_join(&JoinDef { ends, user_data: 0 }).map(drop)
    }
}

/// Gives a part's grid the segment model, and mains of about 200 pipes. Each has a well with a pump,
/// a reservoir behind a check valve, and a machine for every 20 pipes, half of them with a suction end.
/// The wells yield from 90% to 110% of what the machines use, so reservoirs fill or empty over months.
pub fn build_base(world: &mut World, part: PartId, config: &PlumbingConfig) -> Result<()> {
    const MAIN_PIPES: usize = 200;
    const MACHINE_SPACING: usize = 20;
    world.set_grid_pipe_model(part, PipeModel::Segment)?;
    let mut builder = Builder::new(world, part, config);
    let main_count = config.pipes.div_ceil(MAIN_PIPES);
    for (main, &fluid) in (0..main_count).zip(config.fluids.iter().cycle()) {
        let (length, y) = ((config.pipes / main_count) as i32, 2 * main as i32);
        let mut demand = 0.0;
        for x in 2..length + 2 {
            builder.add_fitting(FittingDef::pipe([x, y, 0]))?;
        }
        for (index, x) in (3..length + 2).step_by(MACHINE_SPACING).enumerate() {
            let (machine, rate) =
                (builder.add_container_part(fluid, [0.0, 5.0])?, 0.01 + 0.1 * builder.rng.f64());
            builder.add_local_request(machine, Command::consume(fluid, rate))?;
            let head = (index % 2 == 0).then_some(Head { pressure: 0, suction: 10 });
            let kind =
                FittingKind::End { side: Side::North, head, store: Store::Containers(machine) };
            builder.add_fitting(FittingDef::new([x, y, 1], kind))?;
            demand += rate;
        }
        let (well, yield_rate) = (
            builder.add_container_part(fluid, [50.0, 100.0])?,
            demand * (0.9 + 0.2 * builder.rng.f64()),
        );
        builder.add_local_request(well, Command::produce(fluid, yield_rate))?;
        builder.add_fitting(FittingDef::tank([0, y, 0], well))?;
        builder.add_pump([1, y, 0])?;
        for (x, stored) in [(2, 1e5), (length + 1, 0.0)] {
            let reservoir = builder.add_container_part(fluid, [stored, 2e5])?;
            let valve = if stored > 0.0 {
                FittingDef::pump([x, y, -1], Side::South, Default::default())
            } else {
                FittingDef::pipe([x, y, -1])
            };
            let fitting = builder.add_fitting(valve)?;
            if stored > 0.0 {
                builder.world.set_check_valve(fitting, true)?;
            }
            builder.add_fitting(FittingDef::tank([x, y, -2], reservoir))?;
        }
    }
    Ok(())
}

/// Gives a part one closed ring of `segment_count` lines of pipes, each with a pump, for either model.
pub fn build_segment_ring(
    world: &mut World,
    part: PartId,
    config: &PlumbingConfig,
    segment_count: usize,
) -> Result<()> {
    let mut builder = Builder::new(world, part, config);
    let length = (config.pipes / segment_count) as i32;
    let head = Head { pressure: 2 * length as u16 + 10, suction: 10 };
    let mut ends = Vec::new();
    for y in (0..segment_count as i32).map(|line| 2 * line) {
        let inlet = builder.add_fitting(FittingDef::end([0, y, 0], Side::East, None))?;
        let pump = builder.add_pump([1, y, 0])?;
        builder.world.set_head(pump, Some(head))?;
        (2..length + 2)
            .try_for_each(|x| builder.add_fitting(FittingDef::pipe([x, y, 0])).map(drop))?;
        ends.push([
            inlet,
            builder.add_fitting(FittingDef::end([length + 2, y, 0], Side::West, None))?,
        ]);
    }
    (0..segment_count).try_for_each(|line| {
        builder.join_ends([ends[line][1], ends[(line + 1) % segment_count][0]])
    })
}

/// How the pumps of [`build_pump_network`] connect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PumpLayout {
    /// One after another, from a source to a sink.
    Chain,
    /// A binary tree from a source, with a sink at each leaf.
    Tree,
    /// One after another, back to the source.
    Ring,
}

/// Gives a part's grid the segment model, and `config.pipes` pumps with only pipe ends between them.
/// The first has a rate of 1 and the rest from 2 to 3, so every segment but the source's is empty.
/// Returns the pumps.
pub fn build_pump_network(
    world: &mut World,
    part: PartId,
    config: &PlumbingConfig,
    layout: PumpLayout,
) -> Result<Vec<FittingId>> {
    world.set_grid_pipe_model(part, PipeModel::Segment)?;
    let (fluid, empty) = (config.fluids[0], PlumbingConfig { fluids: &[], ..*config });
    let mut builder = Builder::new(world, part, &empty);
    let source = builder.add_container_part(fluid, [1e9, 2e9])?;
    let sink = builder.add_container_part(fluid, [0.0, 1e12])?;
    let (mut pumps, mut outlets) = (Vec::new(), Vec::new());
    for index in 0..config.pipes {
        let build_end = |x, side, part: Option<PartId>| {
            let store = part.map_or(Store::Own(FittingDef::PIPE_CAPACITY), Store::Containers);
            FittingDef::new([x, 2 * index as i32, 0], FittingKind::End { side, head: None, store })
        };
        let target = match layout {
            PumpLayout::Chain => (index + 1 == config.pipes).then_some(sink),
            PumpLayout::Tree => (2 * index + 1 >= config.pipes).then_some(sink),
            PumpLayout::Ring => (index + 1 == config.pipes).then_some(source),
        };
        let inlet =
            builder.add_fitting(build_end(0, Side::East, (index == 0).then_some(source)))?;
        let (pump, rate) = (builder.add_pump([1, 2 * index as i32, 0])?, 2.0 + builder.rng.f64());
        builder.world.set_pump_rate(pump, if index == 0 { 1.0 } else { rate })?;
        pumps.push(pump);
        outlets.push(builder.add_fitting(build_end(2, Side::West, target))?);
        if index > 0 {
            let previous = if layout == PumpLayout::Tree { (index - 1) / 2 } else { index - 1 };
            builder.join_ends([outlets[previous], inlet])?;
        }
    }
    Ok(pumps)
}
