//! Small scenarios that several tests start from.

use serde_json::{Value, json};

/// Brine is pumped east from a lake to a still, and its water south and then up to a tower.
pub fn build_farm_scenario() -> Value {
    let empty = |resource: &str| json!({"resource": resource, "capacity": 50, "stored": 0});
    json!({"resources": [{"name": "Water", "flow": "part"}, {"name": "Brine", "flow": "part"}],
        "vessels": [{"name": "farm",
        "parts": [
            {"id": "lake", "containers": [{"resource": "Brine", "capacity": 5000}]},
            {"id": "still", "parent": "lake", "containers": [empty("Brine"), empty("Water")]},
            {"id": "tower", "parent": "lake", "containers": [empty("Water")]}],
        "requests": [
            {"id": "distil", "part": "still", "commands": [{"resource": "Brine", "consume": 1}, {"resource": "Water", "produce": 0.8}]},
            {"id": "drink", "part": "tower", "commands": [{"resource": "Water", "consume": 0.1}]}],
        "tanks": [
            {"at": [0, 0, 0], "containers_of": "lake"}, {"at": [6, 0, 0], "containers_of": "still"},
            {"at": [6, 2, 5], "containers_of": "tower"}],
        "pumps": [{"at": [1, 0, 0], "facing": "east"}, {"at": [6, 0, 1], "facing": "south", "accepts": ["Water"]}],
        "pipes": [{"at": [2, 0, 0], "to": [5, 0, 0]}, {"at": [6, 0, 2], "to": [6, 0, 5]}, {"at": [6, 1, 5]}]}]})
}

/// A bus that decouples a pod after 2 s. Both have Fuel; only the bus has Charge.
pub fn build_probe_scenario() -> Value {
    let full = |resource: &str, capacity: u32| json!({"resource": resource, "capacity": capacity});
    json!({"resources": [{"name": "Fuel"}, {"name": "Charge"}],
        "vessels": [{"name": "probe",
        "parts": [
            {"id": "bus", "containers": [full("Fuel", 5), full("Charge", 1)]},
            {"id": "clamp", "parent": "bus", "decoupler_stage": 1},
            {"id": "pod", "parent": "clamp", "containers": [full("Fuel", 10)]}],
        "requests": [
            {"id": "radio", "part": "bus", "commands": [{"resource": "Charge", "consume": 1}]},
            {"id": "heater", "part": "pod", "commands": [{"resource": "Fuel", "consume": 1}]}]}],
        "events": [{"at": 2, "vessel": "probe", "stage": 1}]})
}
