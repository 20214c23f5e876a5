//! Requests and their commands.

use super::record::{deserialize_non_null, is_default, keywords, omit_default, record};
use super::{Flow, Loader, Saver};
use crate::error::{Context, Result, bail};
use crate::json::Entries;
use ullage_engine::{
    self as engine, IngredientOverride, RequestDef, RequestId, RequestStatus, Verb, VesselId,
};

record! {
    /// Commands that run together, all at the same fraction of their rates.
    #[derive(Default)]
    Request {
        /// Unique among the file's requests.
        id: String,
        /// The id of its part.
        part: String,
        /// Whether it runs: true unless set.
        active: Option<bool> = default,
        /// The least fraction, from 0 to 1, at which it is accepted.
        minimum: f64 = default,
        /// Seconds for which a shortage has to keep its fraction at 0 before it counts as stopped: 1
        /// unless set.
        stop_delay: Option<f64> = default,
        /// Higher runs first.
        priority: f64 = default,
        /// From 0 to 1, and 1 unless set. It scales all the request's rates.
        #[serde(deserialize_with = "deserialize_non_null")]
        #[schemars(with = "f64")]
        throttle: Option<f64> = default,
        /// Specific impulse in seconds, which makes it an engine.
        isp: Option<f64> = default,
        /// In place of isp: pairs of a pressure in atmospheres and an isp, by rising pressure.
        isp_curve: Option<Vec<[f64; 2]>> = default,
        /// In its part's frame: [0, 1, 0] unless set. A length below 1 scales the thrust.
        thrust_direction: Option<[f64; 3]> = default,
        /// It does not run until this stage fires.
        ignition_stage: Option<u16> = default,
        /// The host's key, unique among its part's requests.
        key: Option<u64> = default,
        /// Its place in the order of creation: just after the request above it, unless set.
        order: Option<u64> = default,
        /// The host's own.
        user_data: u64 = default,
        /// What it consumes and produces.
        commands: Vec<Command> = default,
        /// In a save, whether it was accepted in the last tick.
        accepted: bool = default,
        /// In a save, its fraction in the last tick.
        fraction: f64 = default,
        /// In a save, what held it back in the last tick.
        limit: Option<Limit> = default,
        /// In a save, its seconds of full-rate service.
        served: f64 = default,
        /// In a save, the units that it has thrown away.
        vented: f64 = default,
        /// In a save, whether it has stopped.
        stopped: bool = default,
        /// In a save, the seconds of its `stop_delay` that have passed.
        stalled_seconds: f64 = default,
    }
}

record! {
    /// One resource or recipe to consume or to produce.
    #[derive(Default)]
    Command {
        /// The name of a resource or a recipe.
        resource: String,
        /// Units per second to take.
        consume: Option<f64> = default,
        /// Units per second to make.
        produce: Option<f64> = default,
        /// Throws away what is produced and does not fit.
        vent: bool = default,
        /// Replaces the flow of the resource, or of all the recipe's ingredients.
        flow: Option<Flow> = default,
        /// The most units to move in all.
        total: Option<f64> = default,
        /// In a save, the units of the total still to move.
        #[serde(deserialize_with = "deserialize_non_null")]
        #[schemars(with = "f64")]
        left: Option<f64> = default,
        /// Multiplies the rate by the part's exposed area toward the direction of this name.
        per_area_toward: Option<String> = default,
        /// What it consumes, such as intake air, adds no thrust and limits no delta-v forecast.
        ignore_for_isp: bool = default,
        /// Changes to the recipe, by ingredient.
        ingredients: Entries<IngredientChange> = default,
    }
}

record! {
    /// A change to one ingredient of a recipe.
    #[derive(Default)]
    IngredientChange {
        /// Replaces its share.
        #[serde(deserialize_with = "deserialize_non_null")]
        #[schemars(with = "f64")]
        share: Option<f64> = default,
        /// Replaces its flow.
        flow: Option<Flow> = default,
    }
}

record! {
    /// What held a request back.
    Limit {
        /// The name of the scarcest resource.
        resource: String,
        cause: Cause,
    }
}

keywords! {
    /// Why a request got less than its full rate.
    Cause = engine::Cause { NoneLeft, NoRoom, NoneReachable, Total }
}

impl Loader<'_> {
    pub(super) fn add_requests(&mut self, vessel: VesselId, requests: &[Request]) -> Result<()> {
        requests.iter().try_for_each(|request| {
            self.add_request(vessel, request).with_item("request", &request.id)
        })
    }

    fn add_request(&mut self, vessel: VesselId, request: &Request) -> Result<()> {
        let part = self.find_part_in_vessel(vessel, &request.part)?;
        let mut overrides = Vec::new();
        for (name, change) in request.commands.iter().flat_map(|command| &command.ingredients.0) {
            let (resource, flow) = (self.names.find(name)?, change.flow.map(Into::into));
            overrides.push(IngredientOverride { resource, share: change.share, flow });
        }
        let (mut commands, mut rest) = (Vec::new(), &overrides[..]);
        for command in &request.commands {
            if let Some(name) = &command.per_area_toward {
                self.world
                    .direction(vessel, self.names.find(name)?)
                    .with_item("direction", name)?;
            }
            let command_overrides;
            (command_overrides, rest) = rest.split_at(command.ingredients.0.len());
            commands.push(self.build_command(command, command_overrides)?);
        }
        let &Request { minimum, priority, isp, ignition_stage, key, order, user_data, .. } =
            request;
        let (active, throttle) = (request.active.unwrap_or(true), request.throttle.unwrap_or(1.0));
        let def = RequestDef {
            throttle,
            active,
            minimum,
            stop_delay: request.stop_delay.unwrap_or(RequestDef::default().stop_delay),
            priority,
            isp,
            ignition_stage,
            key,
            order,
            user_data,
        };
        let id = self.world.add_request(part, &def, &commands)?;
        self.set_name(id, &request.id)?;
        self.add_nozzle(id, request)?;
        self.restore_progress(id, request)
    }

    fn build_command<'a>(
        &self,
        command: &Command,
        ingredients: &'a [IngredientOverride],
    ) -> Result<engine::Command<'a>> {
        let (verb, rate) = match (command.consume, command.produce, command.vent) {
            (Some(rate), None, false) => (Verb::Consume, rate),
            (None, Some(rate), false) => (Verb::Produce, rate),
            (None, Some(rate), true) => (Verb::ProduceAndVent, rate),
            (Some(_), None, true) => bail!("only a command that has \"produce\" can \"vent\""),
            _ => bail!("a command needs either \"consume\" or \"produce\", and not both"),
        };
        Ok(engine::Command {
            resource: self.names.find(&command.resource)?,
            verb,
            rate,
            flow: command.flow.map(Into::into),
            total: command.total,
            per_area_toward: self.find_optional(&command.per_area_toward)?,
            ignore_for_isp: command.ignore_for_isp,
            ingredients,
        })
    }

    fn restore_progress(&mut self, id: RequestId, request: &Request) -> Result<()> {
        for (index, command) in request.commands.iter().enumerate() {
            if let Some(left) = command.left {
                self.world.set_total_left(id, index, left)?;
            }
        }
        let limit = match &request.limit {
            Some(Limit { resource, cause }) => {
                Some(engine::Limit { resource: self.names.find(resource)?, cause: (*cause).into() })
            }
            None => None,
        };
        let &Request { accepted, fraction, served, vented, stopped, stalled_seconds, .. } = request;
        Ok(self.world.restore_status(
            id,
            &RequestStatus { accepted, fraction, limit, served, vented, stopped, stalled_seconds },
        )?)
    }
}

impl Saver<'_> {
    pub(super) fn describe_requests(&mut self, vessel: VesselId) -> Result<Vec<Request>> {
        self.world
            .requests(vessel)?
            .to_vec()
            .into_iter()
            .map(|id| self.describe_request(id))
            .collect()
    }

    fn describe_request(&self, id: RequestId) -> Result<Request> {
        let RequestDef {
            stop_delay,
            throttle,
            active,
            minimum,
            priority,
            isp,
            ignition_stage,
            key,
            order,
            user_data,
        } = self.world.request(id)?;
        let RequestStatus { accepted, fraction, limit, served, vented, stopped, stalled_seconds } =
            self.world.status(id)?;
        let commands = self.world.commands(id)?.enumerate();
        let mut request = Request {
            id: self.get_name(id),
            part: self.get_name(self.world.request_part(id)?),
            active: omit_default(true, active),
            minimum,
            priority,
            stop_delay: omit_default(RequestDef::default().stop_delay, stop_delay),
            throttle: omit_default(1.0, throttle),
            isp,
            isp_curve: None,
            thrust_direction: None,
            ignition_stage,
            key,
            order,
            user_data,
            commands: commands
                .map(|(index, command)| self.describe_command(id, index, &command))
                .collect::<Result<_>>()?,
            accepted,
            fraction,
            limit: limit.map(|limit| Limit {
                resource: self.get_name(limit.resource),
                cause: limit.cause.into(),
            }),
            served,
            vented,
            stopped,
            stalled_seconds,
        };
        self.describe_nozzle(id, &mut request)?;
        Ok(request)
    }

    fn describe_command(
        &self,
        id: RequestId,
        index: usize,
        command: &engine::Command,
    ) -> Result<Command> {
        let change = |IngredientOverride { resource, share, flow }| {
            (self.get_name(resource), IngredientChange { share, flow: flow.map(Into::into) })
        };
        Ok(Command {
            resource: self.get_name(command.resource),
            consume: (command.verb == Verb::Consume).then_some(command.rate),
            produce: (command.verb != Verb::Consume).then_some(command.rate),
            vent: command.verb == Verb::ProduceAndVent,
            flow: command.flow.map(Into::into),
            total: command.total,
            left: omit_default(command.total, self.world.total_left(id, index)?).flatten(),
            per_area_toward: command.per_area_toward.map(|direction| self.get_name(direction)),
            ignore_for_isp: command.ignore_for_isp,
            ingredients: self.world.ingredient_overrides(id, index)?.map(change).collect(),
        })
    }
}
