//! Staging and docking, now or at a set time.

use crate::prelude::*;
use engine::{Action, Target};

/// Fires a stage: lights the requests that wait for it, then cuts its decouplers. `ullage_pieces`
/// lists the new vessels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_fire_stage(
    world: *mut World,
    vessel: VesselId,
    stage: u16,
) -> Status {
    write_state(world, |state| {
        state
            .scenario
            .world
            .fire_stage(vessel.to_rust()?, stage)?
            .clone_into(&mut state.removed.pieces);
        Ok(())
    })
}

/// The highest stage that still has a decoupler to cut or a request to light, if any has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_next_stage(
    world: *mut World,
    vessel: VesselId,
    stage: *mut Optional<u16>,
) -> Status {
    write_with_result(world, stage, |world| Ok(world.next_stage(vessel.to_rust()?)?))
}

/// Two vessels joined by docking.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Docking {
    /// The guest's handle, which is its own again when it undocks.
    pub guest: VesselId,
    /// The host's part at the joint.
    pub host_part: PartId,
    /// The guest's part at the joint.
    pub guest_part: PartId,
    /// The root that the guest gets back.
    pub guest_root: PartId,
    /// The origin that it gets back, or null.
    pub origin: PartId,
    /// The frame that it gets back, in the frame of the whole.
    pub pose: Pose,
    /// The user data that it gets back.
    pub user_data: u64,
}
convert_struct!(Docking: guest, host_part, guest_part, guest_root, origin, pose, user_data);

/// Joins two vessels at a part of each, with the guest's frame at `pose` in the host's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_dock(
    world: *mut World,
    host_part: PartId,
    guest_part: PartId,
    pose: *const Pose,
) -> Status {
    write_world(world, |world| {
        Ok(world.dock(host_part.to_rust()?, guest_part.to_rust()?, read_value(pose)?)?)
    })
}

/// Cuts the docking joint at a part, and gives the guest, which has its root and frame back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_undock(
    world: *mut World,
    part: PartId,
    guest: *mut VesselId,
) -> Status {
    write_with_result(world, guest, |world| Ok(world.undock(part.to_rust()?)?))
}

/// The docking joints in a vessel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_dockings(
    world: *mut World,
    vessel: VesselId,
    dockings: *mut Docking,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(dockings, capacity, count)?.collect(world.dockings(vessel.to_rust()?)?)
    })
}

/// Marks a joint that is already there as a docking, as when loading a save, and gives the guest's
/// new handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_restore_docking(
    world: *mut World,
    docking: *const Docking,
    guest: *mut VesselId,
) -> Status {
    write_with_result(world, guest, |world| Ok(world.restore_docking(&read_value(docking)?)?))
}

/// What a scheduled action does.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum ActionKind {
    /// Fires `stage` on `vessel`.
    Stage,
    /// Fires `stage` on whichever vessel holds `part`.
    StageHolding,
    /// Docks `guest_part` to `part`, at `pose`.
    Dock,
    /// Cuts the docking joint at `part`.
    Undock,
}

/// Something that is still to happen. The fields that its kind does not name are 0.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ScheduledAction {
    /// Seconds.
    pub time: f64,
    pub kind: MaybeUninit<ActionKind>,
    pub stage: u16,
    pub vessel: VesselId,
    pub part: PartId,
    pub guest_part: PartId,
    pub pose: Pose,
}
convert!(ScheduledAction, (f64, Action), c: |(time, action)| {
    let with_kind = |kind| ScheduledAction { time, kind: MaybeUninit::new(kind), ..Zeroable::zeroed() };
    match action {
        Action::Stage { target: Target::Vessel(vessel), stage } => {
            ScheduledAction { vessel: vessel.to_c(), stage, ..with_kind(ActionKind::Stage) }
        }
        Action::Stage { target: Target::Holding(part), stage } => {
            ScheduledAction { part: part.to_c(), stage, ..with_kind(ActionKind::StageHolding) }
        }
        Action::Dock { host_part, guest_part, pose } => {
            let (part, guest_part, pose) = (host_part.to_c(), guest_part.to_c(), pose.to_c());
            ScheduledAction { part, guest_part, pose, ..with_kind(ActionKind::Dock) }
        }
        Action::Undock { part } => ScheduledAction { part: part.to_c(), ..with_kind(ActionKind::Undock) },
    }
});

/// Fires a stage at the start of the tick nearest to a time. Memory is set aside ahead, so that tick
/// allocates nothing. An action that can no longer be done by then is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_schedule_stage(
    world: *mut World,
    time: f64,
    vessel: VesselId,
    stage: u16,
) -> Status {
    write_world(world, |world| {
        Ok(world
            .schedule(time, Action::Stage { target: Target::Vessel(vessel.to_rust()?), stage })?)
    })
}

/// As `ullage_schedule_stage`, on whichever vessel holds a part by then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_schedule_stage_holding(
    world: *mut World,
    time: f64,
    part: PartId,
    stage: u16,
) -> Status {
    write_world(world, |world| {
        Ok(world
            .schedule(time, Action::Stage { target: Target::Holding(part.to_rust()?), stage })?)
    })
}

/// As `ullage_dock`, at a set time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_schedule_dock(
    world: *mut World,
    time: f64,
    host_part: PartId,
    guest_part: PartId,
    pose: *const Pose,
) -> Status {
    write_world(world, |world| {
        let (host_part, guest_part, pose) =
            (host_part.to_rust()?, guest_part.to_rust()?, read_value(pose)?);
        Ok(world.schedule(time, Action::Dock { host_part, guest_part, pose })?)
    })
}

/// As `ullage_undock`, at a set time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_schedule_undock(
    world: *mut World,
    time: f64,
    part: PartId,
) -> Status {
    write_world(world, |world| Ok(world.schedule(time, Action::Undock { part: part.to_rust()? })?))
}

/// What is still to happen, in the order that it will.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_scheduled(
    world: *mut World,
    actions: *mut ScheduledAction,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_world(world, |world| {
        borrow_output_list(actions, capacity, count)?.collect(world.scheduled())
    })
}

/// Forgets all that is still to happen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_clear_schedule(world: *mut World) -> Status {
    write_world(world, |world| {
        world.clear_schedule();
        Ok(())
    })
}
