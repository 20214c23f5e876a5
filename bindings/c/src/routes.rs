//! Links, fuel lines, and what reaches what.

use crate::containers::Amount;
use crate::prelude::*;
use crate::resources::FlowMode;

/// A way for resources between two parts of a vessel, besides the joints of its tree.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct LinkDef {
    /// One end: where a fuel line draws from.
    pub from: PartId,
    /// The other: what a fuel line feeds.
    pub to: PartId,
    /// One way whatever its parts allow; else both ways, if both allow crossfeed.
    pub is_fuel_line: MaybeUninit<bool>,
    /// The host's own.
    pub user_data: u64,
}
convert!(
    LinkDef,
    engine::LinkDef,
    rust: |LinkDef { from, to, is_fuel_line, user_data }| {
        engine::LinkDef { from: from.to_rust()?, to: to.to_rust()?, fuel_line: is_fuel_line.to_rust()?, user_data }
    },
    c: |engine::LinkDef { from, to, fuel_line, user_data }| {
        LinkDef { from: from.to_c(), to: to.to_c(), is_fuel_line: fuel_line.to_c(), user_data }
    },
);

/// A further joint that allows crossfeed.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_link_def_joint(from: PartId, to: PartId) -> LinkDef {
    LinkDef { from, to, ..engine::LinkDef::default().to_c() }
}

/// A fuel line, by which `to` reaches whatever `from` reaches.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_link_def_fuel_line(from: PartId, to: PartId) -> LinkDef {
    LinkDef { is_fuel_line: true.to_c(), ..ullage_link_def_joint(from, to) }
}

/// How resources get to and from a part.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Routing {
    /// Parts that reach each other have the same number, and reach only lower ones.
    pub component: u32,
    /// The stage with which it leaves the root, or -1 if it never does.
    pub stage: i32,
    /// Its containers' priority: the highest drains and fills first.
    pub priority: i32,
}
convert_struct!(out Routing: component, stage, priority);

/// Units per second that a vessel's requests move of one resource.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlowRates {
    /// Made, with what was then thrown away.
    pub produced: f64,
    /// Used.
    pub consumed: f64,
    /// Thrown away.
    pub vented: f64,
}
convert_struct!(out FlowRates: produced, consumed, vented);

/// Adds a link or a fuel line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_link(
    world: *mut World,
    def: *const LinkDef,
    link: *mut LinkId,
) -> Status {
    write_with_result(world, link, |world| Ok(world.add_link(&read_value(def)?)?))
}

/// Removes a link or a fuel line, and hands it back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_remove_link(
    world: *mut World,
    link: LinkId,
    def: *mut LinkDef,
) -> Status {
    write_with_result(world, def, |world| Ok(world.remove_link(link.to_rust()?)?))
}

/// A link or a fuel line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_link(
    world: *const World,
    link: LinkId,
    def: *mut LinkDef,
) -> Status {
    read_with_result(world, def, |world| Ok(world.link(link.to_rust()?)?))
}

/// A vessel's links and fuel lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_links(
    world: *mut World,
    vessel: VesselId,
    links: *mut LinkId,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(links, capacity, count)?.copy(world.links(vessel.to_rust()?)?)
    })
}

/// What a request on a part would reach of a resource, in `mode` or else the resource's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_reachable_amount(
    world: *mut World,
    part: PartId,
    resource: ResourceId,
    mode: Optional<MaybeUninit<FlowMode>>,
    amount: *mut Amount,
) -> Status {
    write_with_result(world, amount, |world| {
        Ok(world.reachable_amount(part.to_rust()?, resource.to_rust()?, mode.to_rust()?)?)
    })
}

/// Whether a request on `from` reaches the containers of `to` by crossfeed and fuel lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_crossfeeds(
    world: *mut World,
    from: PartId,
    to: PartId,
    reaches: *mut bool,
) -> Status {
    write_with_result(world, reaches, |world| Ok(world.crossfeeds(from.to_rust()?, to.to_rust()?)?))
}

/// Each part's component and priority, in the order of `ullage_parts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_read_routing(
    world: *mut World,
    vessel: VesselId,
    routing: *mut Routing,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        let (vessel, initial_value) =
            (vessel.to_rust()?, engine::Routing { component: 0, stage: 0, priority: 0 });
        borrow_output_list(routing, capacity, count)?.convert(
            scratch,
            world.parts(vessel)?.len(),
            initial_value,
            |column| world.read_routing(vessel, column),
        )
    })
}

/// How fast a vessel's requests move a resource, at their fractions of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_flow_rates(
    world: *mut World,
    vessel: VesselId,
    resource: ResourceId,
    rates: *mut FlowRates,
) -> Status {
    write_with_result(world, rates, |world| {
        Ok(world.flow_rates(vessel.to_rust()?, resource.to_rust()?)?)
    })
}
