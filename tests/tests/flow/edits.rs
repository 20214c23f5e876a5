//! Random edits, stagings, dockings and restores between ticks, done to the engine and to the reference
//! model alike.

use crate::differential::{assert_same_flow, copy_stored_amounts, sum_stored};
use crate::support::{assert_close, get_seeds};
use ullage_bench_data::random_vessel::RandomVessel;
use ullage_engine::{LinkDef, PartId, Pose, Snapshot, World};
use ullage_reference::description::{Description, Part, Request};
use ullage_reference::flow::Flow;

pub struct DifferentialEditor {
    pub world: World,
    pub model: Description,
    pub generator: RandomVessel,
    saved: Option<(Snapshot, Description)>,
}

impl DifferentialEditor {
    pub fn new(seed: u64) -> Self {
        let mut world = World::new();
        let mut generator = RandomVessel::new(&mut world, seed).unwrap();
        for _ in 0..3 {
            generator.vessel(&mut world, 9).unwrap();
        }
        Self { model: Description::from_world(&mut world), world, generator, saved: None }
    }

    fn pick_part(&mut self) -> PartId {
        let mut parts: Vec<_> = self.model.parts.keys().copied().collect();
        parts.sort_by_key(|&part| self.world.part(part).unwrap().order);
        self.generator.pick(&parts)
    }

    fn edit_part(&mut self) {
        let (part, other) = (self.pick_part(), self.pick_part());
        let Self { world, model, generator, .. } = self;
        let (allow, def) = (generator.draw_one_in(2), generator.part());
        match generator.random.u8(..8) {
            0 => {
                let id = world.add_part(part, &def).unwrap();
                model.parts.insert(id, Part::from_world(world, id));
            }
            1 => {
                world.set_crossfeed(part, allow).unwrap();
                model.part_mut(part).crossfeed = allow;
            }
            2 if model.parts[&part].parent.is_some() => {
                world.set_parent_crossfeed(part, allow).unwrap();
                model.part_mut(part).parent_crossfeed = allow;
            }
            3 => {
                world.set_part_priority(part, def.priority).unwrap();
                model.part_mut(part).priority = def.priority;
            }
            4 => {
                world.set_decoupler_stage(part, def.decoupler_stage).unwrap();
                let part = model.part_mut(part);
                let cuts = part.decoupler.map_or(part.parent, |decoupler| decoupler.1);
                part.decoupler = def.decoupler_stage.map(|stage| (stage, cuts));
            }
            5 => {
                let is_valid = model.find_root(part) == model.find_root(other)
                    && model.path_to_root(other).all(|entry| entry != part);
                assert_eq!(world.reattach_part(part, other).is_ok(), is_valid);
                let old = model.parts[&part].parent;
                if is_valid && old != Some(other) {
                    model.part_mut(old.unwrap()).decoupler.take_if(|cuts| cuts.1 == Some(part));
                    let part = model.part_mut(part);
                    part.parent = Some(other);
                    part.decoupler
                        .iter_mut()
                        .filter(|cuts| cuts.1 == old)
                        .for_each(|cuts| cuts.1 = Some(other));
                }
            }
            6 if !model.links.is_empty() => {
                let (id, def) = model.links.remove(generator.random.usize(..model.links.len()));
                assert_eq!(world.remove_link(id), Ok(def));
            }
            _ => {
                let def = LinkDef { from: part, to: other, fuel_line: allow, user_data: 7 };
                let added = world.add_link(&def);
                assert_eq!(
                    added.is_ok(),
                    part != other && model.find_root(part) == model.find_root(other)
                );
                model.links.extend(added.map(|id| (id, def)));
            }
        }
    }

    fn edit_container(&mut self) {
        let part = self.pick_part();
        let Self { world, model, generator, .. } = self;
        let new = generator.draw_container_def();
        if model.containers.is_empty() || generator.draw_one_in(5) {
            let added = world.add_container(part, &new);
            let is_duplicate = model
                .containers
                .iter()
                .any(|entry| entry.1 == part && entry.2.resource == new.resource);
            assert_eq!(added.is_err(), is_duplicate);
            return model.containers.extend(added.map(|id| (id, part, new)));
        }
        let [index, other] = [(); 2].map(|()| generator.random.usize(..model.containers.len()));
        let (to, _, target) = model.containers[other];
        let (id, _, def) = &mut model.containers[index];
        match generator.random.u8(..6) {
            0 => {
                world.set_locked(*id, !def.locked).unwrap();
                def.locked ^= true;
            }
            1 => {
                assert_eq!(
                    world.set_capacity(*id, new.capacity),
                    Ok((def.stored - new.capacity).max(0.0))
                );
                (def.capacity, def.stored) = (new.capacity, def.stored.min(new.capacity));
            }
            2 => {
                assert_eq!(world.remove_container(*id), Ok(*def));
                model.containers.remove(index);
            }
            3 if index != other && target.resource == def.resource => {
                let moved = new.capacity.min(def.stored).min(target.capacity - target.stored);
                assert_eq!(world.transfer(*id, to, new.capacity), Ok(moved));
                def.stored -= moved;
                model.containers[other].2.stored += moved;
            }
            _ => {
                def.stored = def.capacity * generator.pick(&[0.0, 0.5, 1.0]);
                world.set_stored(*id, def.stored).unwrap();
            }
        }
    }

    fn edit_request(&mut self) {
        let part = self.pick_part();
        let Self { world, model, generator, .. } = self;
        if model.requests.is_empty() || generator.draw_one_in(6) {
            let id = generator.request(world, part).unwrap();
            return model.requests.push(Request::from_world(world, id));
        }
        let index = generator.random.usize(..model.requests.len());
        let Request { id, part, def, commands, .. } = &mut model.requests[index];
        match generator.random.u8(..9) {
            7 | 8 => {
                def.throttle = generator.pick(&[0.0, 0.3, 0.75, 1.0]);
                world.set_throttle(*id, def.throttle).unwrap();
            }
            0 => {
                def.active ^= true;
                world.set_active(*id, def.active).unwrap();
            }
            1 => {
                def.minimum = generator.pick(&[0.0, 0.4, 1.0]);
                world.set_minimum(*id, def.minimum).unwrap();
            }
            2 => {
                def.priority = generator.pick(&[0.0, 1.0, -1.0]);
                world.set_request_priority(*id, def.priority).unwrap();
            }
            3 => {
                assert_eq!(world.remove_request(*id), Ok(*def));
                assert_eq!(world.find_request(*part, def.key.unwrap_or(0)), Ok(None));
                model.requests.remove(index);
            }
            4 if !commands.is_empty() => {
                commands[0].0.rate = generator.draw_rate();
                world.set_rate(*id, 0, commands[0].0.rate).unwrap();
            }
            _ => generator.with_random_commands(|given| {
                world.set_commands(*id, given).unwrap();
                *commands = Request::from_world(world, *id).commands;
                assert_eq!(commands.len(), given.len());
                for ((actual, overrides), given) in commands.iter().zip(given) {
                    assert_eq!(
                        ullage_engine::Command {
                            ingredients: overrides,
                            total: given.total,
                            ..*actual
                        },
                        *given
                    );
                }
            }),
        }
    }

    /// Each of these must conserve every resource.
    fn edit_topology(&mut self) {
        let (part, other) = (self.pick_part(), self.pick_part());
        let Self { world, model, generator, .. } = self;
        let mut expected: Vec<_> =
            generator.resources.iter().map(|&item| sum_stored(world, item)).collect();
        let vessel = world.part_place(part).unwrap().vessel;
        let dockings: Vec<_> = world.dockings(vessel).unwrap().collect();
        match generator.random.u8(..8) {
            0 | 1 => {
                let stage = generator.random.u16(..4);
                world.fire_stage(vessel, stage).unwrap();
                model.fire_stage(part, stage);
            }
            2 if model.parts.len() > 3 => {
                for (resource, units) in world.remove_part(part).unwrap().contents {
                    expected[usize::from(resource.0)] -= units;
                }
                model.remove_part(part);
            }
            3 | 4 if !dockings.is_empty() => {
                let docking = generator.pick(&dockings);
                assert_eq!(world.undock(docking.guest_part), Ok(docking.guest));
                model.cut_joint(docking.guest_part, docking.host_part);
                let old_root = docking.guest_root;
                if model.parts.contains_key(&old_root)
                    && model.find_root(old_root) == docking.guest_part
                {
                    model.reroot(old_root);
                }
                assert_eq!(
                    world.vessel(docking.guest).unwrap().root,
                    model.find_root(docking.guest_part)
                );
            }
            _ => {
                let is_valid = model.find_root(part) != model.find_root(other);
                let pose = Pose { position: [1.0, 2.0, 3.0], rotation: [0.5, 0.5, 0.5, 0.5] };
                assert_eq!(world.dock(part, other, pose).is_ok(), is_valid);
                if is_valid {
                    model.dock(part, other);
                }
            }
        }
        for (&resource, expected) in generator.resources.iter().zip(expected) {
            assert_close(sum_stored(world, resource), expected, "what is stored");
        }
    }

    pub fn apply_random_edit(&mut self) {
        match self.generator.random.u8(..21) {
            0..4 => self.edit_part(),
            4..8 => self.edit_container(),
            8..13 => self.edit_request(),
            13..19 => self.edit_topology(),
            19 => self.saved = Some((self.world.snapshot().unwrap(), self.model.clone())),
            _ => {
                if let Some((snapshot, model)) = &self.saved {
                    self.world.restore(snapshot).unwrap();
                    self.model = model.clone();
                }
            }
        }
        // The model checks the engine's rounding, and then adopts its value.
        for (id, _, def) in &mut self.model.containers {
            let actual = self.world.container(*id).unwrap().stored;
            assert_close(actual, std::mem::replace(&mut def.stored, actual), "an edited amount");
        }
    }

    pub fn tick(&mut self, ticks: usize, context: (u64, usize)) {
        let mut flow = Flow::new(&self.model);
        for _ in 0..ticks {
            copy_stored_amounts(&self.world, &self.model, &mut flow);
            self.world.tick().unwrap();
            flow.tick();
            flow.write_back(&mut self.model);
            assert_same_flow(&self.world, &self.model, context);
        }
        copy_stored_amounts(&self.world, &self.model, &mut flow);
        flow.write_back(&mut self.model);
    }

    fn assert_same_structure(&mut self, context: (u64, usize)) {
        let (actual, model) = (Description::from_world(&mut self.world), &self.model);
        for (id, part) in &model.parts {
            assert_eq!(&actual.parts[id], part, "{context:?}");
            let vessel = self.world.part_place(*id).unwrap().vessel;
            assert_eq!(
                self.world.vessel(vessel).unwrap().root,
                model.find_root(*id),
                "{context:?}"
            );
        }
        let sizes = |item: &Description| {
            [item.parts.len(), item.containers.len(), item.links.len(), item.requests.len()]
        };
        assert_eq!(sizes(&actual), sizes(model), "{context:?}");
        assert!(model.links.iter().all(|link| actual.links.contains(link)), "{context:?}");
        assert!(
            model.containers.iter().all(|container| actual.containers.contains(container)),
            "{context:?}"
        );
        for Request { id, part, def, .. } in &model.requests {
            assert!(def.key.is_none_or(|key| self.world.find_request(*part, key) == Ok(Some(*id))));
        }
    }
}

#[test]
fn tick_after_random_edits_matches_reference() {
    for seed in get_seeds(200) {
        let mut editor = DifferentialEditor::new(seed);
        for round in 0..50 {
            (0..editor.generator.random.usize(1..4)).for_each(|_| editor.apply_random_edit());
            let ticks = editor.generator.random.usize(..6);
            editor.tick(ticks, (seed, round));
            if round % 3 == 0 {
                editor.assert_same_structure((seed, round));
            }
        }
    }
}
