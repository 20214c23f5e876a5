//! What a request consumes and produces.

use super::Flow;
use super::requests::{RequestRow, check_throttle};
use crate::error::{Error, MAX_NUMBER, Result, check_length, check_non_negative, require};
use crate::ids::{DirectionKey, PartId, RequestId, ResourceId};
use crate::model::{Change, EditContext, FlowMode, Resource, part_owned};
use crate::storage::{Handle, MAX_ROWS, Row, Table, table, to_range};
use bytemuck::{Pod, Zeroable};

/// What a command does with its resource, in the order that a request does them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Verb {
    /// Takes it from containers.
    #[default]
    Consume,
    /// Puts it in containers, and is held back when they are full.
    Produce,
    /// Puts it in containers, and throws away what does not fit.
    ProduceAndVent,
}

/// A change to one ingredient of a command's recipe.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IngredientOverride {
    /// An ingredient of the recipe.
    pub resource: ResourceId,
    /// Replaces its share.
    pub share: Option<f64>,
    /// Replaces its flow mode, and the command's.
    pub flow: Option<FlowMode>,
}

/// One resource or recipe that a request consumes or produces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Command<'a> {
    /// A resource or a recipe.
    pub resource: ResourceId,
    /// What to do with it.
    pub verb: Verb,
    /// Units per second, at full throttle.
    pub rate: f64,
    /// Replaces the flow mode of the resource, or of all the recipe's ingredients.
    pub flow: Option<FlowMode>,
    /// The most units to move in all. The request turns inactive when they have moved.
    pub total: Option<f64>,
    /// Multiplies the rate by the part's exposed area, in m², toward this direction.
    pub per_area_toward: Option<DirectionKey>,
    /// What it consumes, such as intake air, is no propellant: it adds no thrust, and limits no
    /// delta-v forecast.
    pub ignore_for_isp: bool,
    /// Changes to the recipe.
    pub ingredients: &'a [IngredientOverride],
}

impl Command<'_> {
    /// Takes `rate` units per second.
    pub fn consume(resource: ResourceId, rate: f64) -> Self {
        Self { resource, rate, ..Self::default() }
    }

    /// Makes `rate` units per second.
    pub fn produce(resource: ResourceId, rate: f64) -> Self {
        Self { resource, verb: Verb::Produce, rate, ..Self::default() }
    }

    #[inline]
    fn get_shape(&self) -> Shape {
        Shape {
            toward: self.per_area_toward.unwrap_or_default(),
            resource: self.resource,
            overrides: self.ingredients.len().min(MAX_ROWS) as u16,
            verb: self.verb as u8,
            flow: FlowMode::code(self.flow),
            per_area: self.per_area_toward.is_some().into(),
            flags: (u8::from(self.total.is_some()) * Shape::HAS_TOTAL)
                | (u8::from(self.ignore_for_isp) * Shape::IGNORE_FOR_ISP),
        }
    }

    #[inline]
    fn check_numbers(&self) -> Result<()> {
        check_non_negative("a rate", self.rate)?;
        self.total.map_or(Ok(()), |total| check_non_negative("a total", total).map(drop))
    }
}

/// All of a command that takes a compile to change.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shape {
    pub(super) toward: DirectionKey,
    pub(super) resource: ResourceId,
    /// How many of its request's rows of `Overrides` are its own.
    pub(super) overrides: u16,
    pub(super) verb: u8,
    pub(super) flow: u8,
    pub(super) per_area: u8,
    flags: u8,
}

impl Shape {
    const HAS_TOTAL: u8 = 1;
    const IGNORE_FOR_ISP: u8 = 2;

    pub(super) fn has_total(&self) -> bool {
        self.flags & Self::HAS_TOTAL != 0
    }

    pub(super) fn is_ignored_for_isp(&self) -> bool {
        self.flags & Self::IGNORE_FOR_ISP != 0
    }

    pub(super) fn get_verb(&self) -> Verb {
        [Verb::Consume, Verb::Produce, Verb::ProduceAndVent][usize::from(self.verb)]
    }
}

table! {
    /// Each request's side by side, and after compaction in the order of the requests.
    pub(crate) struct Commands(CommandRecord, "commands in one vessel") {
        /// Units per second: `full_rate` × `throttle`. Ticks read only this one of the three.
        rate: f64,
        full_rate: f64,
        /// A copy of its request's, which keeps `set_rates` a vector loop.
        throttle: f64,
        shape: Shape,
        /// Units: as given, and still to move.
        total: f64,
        left: f64 => rollback,
        request: RequestId,
        part: PartId,
    }
}
part_owned!(Commands, part);

table! {
    /// In the order of their commands.
    pub(crate) struct Overrides(OverrideRecord, "ingredient overrides in one vessel") {
        resource: ResourceId,
        /// Negative if the recipe's holds.
        share: f64,
        flow: u8,
        request: RequestId,
        part: PartId,
    }
}
part_owned!(Overrides, part);

impl Overrides {
    pub(super) fn read(&self, row: usize) -> IngredientOverride {
        IngredientOverride {
            resource: self.resource[row],
            share: Some(self.share[row]).filter(|&share| share >= 0.0),
            flow: FlowMode::from_code(self.flow[row]),
        }
    }
}

impl Flow {
    /// Into reserved capacity.
    pub(super) fn append_commands(&mut self, row: RequestRow, commands: &[Command]) {
        let (request, part) = (self.requests.id[row], self.requests.part[row]);
        let first = (self.commands.len() as u16, self.overrides.len() as u16);
        for command in commands {
            let (full_rate, total) = (command.rate + 0.0, command.total.unwrap_or(0.0));
            let throttle = self.requests.throttle[row];
            self.commands.push(CommandRecord {
                rate: full_rate * throttle,
                full_rate,
                throttle,
                shape: command.get_shape(),
                total,
                left: total,
                request,
                part,
            });
            for &IngredientOverride { resource, share, flow } in command.ingredients {
                let (share, flow) = (share.unwrap_or(-1.0), FlowMode::code(flow));
                self.overrides.push(OverrideRecord { resource, share, flow, request, part });
            }
        }
        self.requests.commands[row] = [first.0, self.commands.len() as u16];
        self.requests.overrides[row] = [first.1, self.overrides.len() as u16];
    }

    pub(super) fn remove_commands(&mut self, row: RequestRow) {
        self.commands.part[to_range(self.requests.commands[row])].fill(PartId::null());
        self.overrides.part[to_range(self.requests.overrides[row])].fill(PartId::null());
    }

    #[inline]
    pub(crate) fn has_shape(&self, row: RequestRow, commands: &[Command]) -> bool {
        let shapes = &self.commands.shape[to_range(self.requests.commands[row])];
        let same = |(shape, command): (&Shape, &Command)| *shape == command.get_shape();
        shapes.len() == commands.len()
            && shapes.iter().zip(commands).all(same)
            && (shapes.iter().all(|shape| shape.overrides == 0) || {
                let given = commands.iter().flat_map(|command| command.ingredients).copied();
                given
                    .eq(to_range(self.requests.overrides[row])
                        .map(|index| self.overrides.read(index)))
            })
    }

    #[inline]
    fn find_command_row(&self, row: RequestRow, command: usize) -> Result<usize> {
        let index = to_range(self.requests.commands[row]).nth(command);
        index.ok_or(Error::Invalid("the request has no command with that index"))
    }

    #[inline]
    fn write_rate(&mut self, row: RequestRow, command: usize, rate: f64) {
        if std::mem::replace(&mut self.commands.full_rate[command], rate) != rate {
            self.commands.rate[command] = rate * self.commands.throttle[command];
            self.invalidate_request(row);
        }
    }

    #[inline]
    pub(crate) fn set_throttle(&mut self, row: RequestRow, throttle: f64) -> Result<()> {
        let throttle = check_throttle(throttle)?;
        if std::mem::replace(&mut self.requests.throttle[row], throttle) != throttle {
            for command in to_range(self.requests.commands[row]) {
                self.commands.throttle[command] = throttle;
                self.commands.rate[command] = self.commands.full_rate[command] * throttle;
            }
            self.invalidate_request(row);
        }
        Ok(())
    }

    /// Checks commands and reserves their rows.
    pub(super) fn reserve_commands(
        &mut self,
        commands: &[Command],
        context: &EditContext,
    ) -> Result<()> {
        let mut override_count = 0;
        for command in commands {
            command.check_numbers()?;
            let recipe = match context.resources.get(command.resource)? {
                Resource::Recipe(ingredients) => &**ingredients,
                Resource::Plain(_) => &[],
            };
            for (index, change) in command.ingredients.iter().enumerate() {
                let is_listed = recipe.iter().any(|listed| listed.resource == change.resource);
                require(
                    is_listed,
                    "an override names a resource that is not in the command's recipe",
                )?;
                let mut earlier = command.ingredients[..index].iter();
                let is_first = earlier.all(|other| other.resource != change.resource);
                require(is_first, "an ingredient is overridden twice")?;
                check_non_negative("an ingredient's share", change.share.unwrap_or(0.0))?;
            }
            override_count += command.ingredients.len();
        }
        if !commands.is_empty() {
            context.admission?;
        }
        self.commands.reserve(context.arena, commands.len())?;
        self.overrides.reserve(context.arena, override_count)
    }

    /// Writes the rates and totals of commands that pass [`Flow::has_shape`], in place.
    #[inline]
    pub(crate) fn write_commands(&mut self, row: RequestRow, commands: &[Command]) -> Result<()> {
        commands.iter().try_for_each(Command::check_numbers)?;
        for (index, command) in to_range(self.requests.commands[row]).zip(commands) {
            self.write_rate(row, index, command.rate + 0.0);
            if let Some(total) = command.total
                && (total != self.commands.total[index] || self.requests.active[row] == 0)
            {
                (self.commands.total[index], self.commands.left[index]) = (total, total);
                self.invalidate_request(row);
            }
        }
        Ok(())
    }

    pub(crate) fn replace_commands(
        &mut self,
        row: RequestRow,
        commands: &[Command],
        context: &EditContext,
    ) -> Result<Change> {
        self.reserve_commands(commands, context)?;
        self.remove_commands(row);
        self.append_commands(row, commands);
        Ok(Change::Requests { needs_compaction: true })
    }

    #[inline]
    pub(crate) fn set_rate(&mut self, row: RequestRow, command: usize, rate: f64) -> Result<()> {
        let index = self.find_command_row(row, command)?;
        self.write_rate(row, index, check_non_negative("a rate", rate)?);
        Ok(())
    }

    pub(crate) fn get_rates(&self) -> &[f64] {
        &self.commands.full_rate
    }

    pub(crate) fn set_rates(&mut self, rates: &[f64]) -> Result<()> {
        check_length(self.commands.len(), rates.len())?;
        // With no early exit, the check is a vector loop.
        if !rates.iter().fold(true, |valid, &rate| valid & (0.0..=MAX_NUMBER).contains(&rate)) {
            rates.iter().try_for_each(|&rate| check_non_negative("a rate", rate).map(drop))?;
        }
        let Commands { rate, full_rate, throttle, .. } = &mut self.commands;
        if **full_rate != *rates {
            let columns = full_rate.iter_mut().zip(rate.iter_mut()).zip(throttle.iter());
            for (((full_rate, rate), throttle), new_rate) in columns.zip(rates) {
                *full_rate = new_rate + 0.0;
                *rate = *full_rate * throttle;
            }
            self.invalidate_rates();
        }
        Ok(())
    }

    /// Their `ingredients` are left empty.
    pub(crate) fn iter_commands(
        &self,
        row: RequestRow,
    ) -> impl ExactSizeIterator<Item = Command<'static>> {
        to_range(self.requests.commands[row]).map(|index| {
            let CommandRecord { full_rate: rate, shape, total, .. } =
                self.commands.get(Row::new(index));
            Command {
                resource: shape.resource,
                verb: shape.get_verb(),
                rate,
                flow: FlowMode::from_code(shape.flow),
                total: shape.has_total().then_some(total),
                ignore_for_isp: shape.is_ignored_for_isp(),
                per_area_toward: (shape.per_area != 0).then_some(shape.toward),
                ingredients: &[],
            }
        })
    }

    pub(crate) fn iter_overrides(
        &self,
        row: RequestRow,
        command: usize,
    ) -> Result<impl ExactSizeIterator<Item = IngredientOverride>> {
        let index = self.find_command_row(row, command)?;
        let count = usize::from(self.commands.shape[index].overrides);
        // Most commands have none, and finding where they start is a pass over the earlier ones.
        let earlier = if count == 0 { &[] } else { &self.commands.shape[index - command..index] };
        let skipped: u16 = earlier.iter().map(|shape| shape.overrides).sum();
        let first = usize::from(self.requests.overrides[row][0] + skipped);
        Ok((first..first + count).map(|index| self.overrides.read(index)))
    }

    pub(crate) fn get_total_left(&self, row: RequestRow, command: usize) -> Result<Option<f64>> {
        let index = self.find_command_row(row, command)?;
        Ok(self.commands.shape[index].has_total().then_some(self.commands.left[index]))
    }

    pub(crate) fn set_total_left(
        &mut self,
        row: RequestRow,
        command: usize,
        left: f64,
    ) -> Result<()> {
        let index = self.find_command_row(row, command)?;
        require(self.commands.shape[index].has_total(), "the command has no total")?;
        self.commands.left[index] = check_non_negative("what is left of a total", left)?;
        self.invalidate_request(row);
        Ok(())
    }
}
