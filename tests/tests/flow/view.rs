//! Reading a world through a shared view.

use crate::fixture::Fixture;
use ullage_engine::*;

#[test]
fn get_view_with_pending_edits_returns_none() -> Result<()> {
    let Fixture { mut world, vessel, core, engine, .. } = Fixture::new();
    assert!(world.get_view().is_none());
    world.tick()?;
    world.set_rate(engine, 0, 1.0)?;
    assert!(world.get_view().is_some());
    world.add_part(core, &PartDef::default())?;
    assert_eq!(world.parts(vessel)?.len(), 4);
    assert!(world.get_view().is_none());
    world.prepare()?;
    world.schedule(1.0, Action::Stage { target: Target::Vessel(vessel), stage: 1 })?;
    assert!(world.get_view().is_none());
    world.prepare()?;
    assert_eq!(world.get_view().map(|view| view.scheduled().count()), Some(1));
    Ok(())
}

#[test]
fn view_shared_between_threads_reads_current_state() -> Result<()> {
    let Fixture { mut world, vessel, core, fuel, engine, .. } = Fixture::new();
    world.tick()?;
    let view = world.get_view().expect("a tick prepares the world");
    let check_reads = || {
        let mut routing = [Routing { component: 0, stage: 0, priority: 0 }; 3];
        view.read_routing(vessel, &mut routing)?;
        assert_eq!(routing.map(|part| part.priority), [-10, 10, 10]);
        assert_eq!(view.reachable_amount(core, fuel, None)?.stored, 14.0);
        assert_eq!(view.mass(vessel)?.total, 198.0);
        assert_eq!(view.fractions(vessel)?, [view.status(engine)?.fraction]);
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [scope.spawn(check_reads), scope.spawn(check_reads)];
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
