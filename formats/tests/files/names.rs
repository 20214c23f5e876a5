//! Names, as vessels split, dock and are edited.

use crate::support::*;
use ullage_engine::{Mesh, PartDef, PartId, Pose, Snapshot, VesselId, World};
use ullage_formats::Scenario;

const PAIR: &str = r#"{"vessels": [
  {"name": "ship", "parts": [{"id": "core"}, {"id": "probe", "parent": "core", "decoupler_stage": 0},
                             {"id": "lander", "parent": "core", "decoupler_stage": 0}]},
  {"name": "probe", "parts": [{"id": "dock"}]}]}"#;

#[test]
fn update_names_after_staging_uses_unique_decoupler_id() {
    let mut scenario = load_text(PAIR);
    scenario.world.fire_stage(scenario.names.find("ship").unwrap(), 0).unwrap();
    assert_eq!(get_vessel_names(&mut scenario), ["ship", "probe", "probe-2", "lander"]);
}

#[test]
fn undock_with_unnamed_guest_restores_name() {
    let mut scenario = load_text(PAIR);
    scenario.world.fire_stage(scenario.names.find("ship").unwrap(), 0).unwrap();
    let [core, dock, lander] =
        ["core", "dock", "lander"].map(|id| scenario.names.find(id).unwrap());
    scenario.world.dock(core, dock, Pose::default()).unwrap();
    scenario.world.dock(core, lander, Pose::default()).unwrap();
    let mut scenario = load_text(&scenario.to_text().unwrap());
    assert_eq!(get_vessel_names(&mut scenario), ["ship", "probe-2"]);
    for part in ["lander", "dock"] {
        scenario.world.undock(scenario.names.find(part).unwrap()).unwrap();
    }
    assert_eq!(get_vessel_names(&mut scenario), ["ship", "probe-2", "lander", "probe"]);
}

#[test]
fn update_names_after_replayed_staging_gives_same_name() {
    let (mut scenario, mut before) = (load_text(PAIR), Snapshot::default());
    scenario.world.snapshot_into(&mut before).unwrap();
    for _ in 0..2 {
        scenario.world.fire_stage(scenario.names.find("ship").unwrap(), 0).unwrap();
        assert_eq!(get_vessel_names(&mut scenario), ["ship", "probe", "probe-2", "lander"]);
        scenario.world.restore(&before).unwrap();
    }
}

#[test]
fn save_with_reused_mesh_slots_keeps_creation_order() {
    let mesh = |x| Mesh::new(vec![[x, 0.0, 0.0]], Vec::new()).unwrap();
    let mut original = load_text(PAIR);
    (0..2).for_each(|_| _ = original.world.add_mesh(mesh(0.0)).unwrap());
    original.world.remove_unused_meshes().unwrap();
    let reloaded = load_text(&original.to_text().unwrap());
    let [first, second] = [original, reloaded].map(|mut scenario| {
        for x in [1.0, 2.0] {
            scenario.world.add_mesh(mesh(x)).unwrap();
        }
        scenario.to_text().unwrap()
    });
    assert_eq!(first, second);
}

#[test]
fn set_name_on_generated_name_renames_item() {
    let mut world = World::new();
    let (vessel, root) = world.add_vessel(&PartDef::default()).unwrap();
    let mut scenario = Scenario::new(world).unwrap();
    assert_eq!((scenario.names.of(vessel), scenario.names.of(root)), ("vessel-1", "part-1"));
    scenario.set_name(root, "part-2").unwrap();
    assert!(scenario.names.find::<PartId>("part-1").is_err());

    let child = scenario.world.add_part(root, &PartDef::default()).unwrap();
    assert_eq!(scenario.names.get(child), None);
    assert!(scenario.set_name(child, "part-2").unwrap_err().to_string().contains("repeated"));
    assert!(scenario.set_name(child, "").is_err());
    assert!(scenario.set_name(VesselId::default(), "ghost").is_err());
    scenario.update_names().unwrap();
    assert_eq!(scenario.names.find::<PartId>(scenario.names.of(child)).unwrap(), child);
    assert_ne!(scenario.names.of(child), "part-2");
}
