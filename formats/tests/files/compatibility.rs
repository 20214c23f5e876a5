//! Saves that version 0.1.0 wrote load completely and continue correctly. Never regenerate them.

use crate::support::*;

/// A save after a warp, with an adaptively cast area, a vessel as occluder and pending events.
const FORMAT_1_WARP_SAVE: &str = include_str!("fixtures/format-1-warp-save.json");

#[test]
fn load_format_1_save_keeps_every_value() {
    for save in [FORMAT_1_SAVE, FORMAT_1_WARP_SAVE] {
        assert_eq!(load_text(save).to_text().unwrap(), save.replace('\r', ""));
    }
}

/// The expected values are those of version 0.1.0.
#[test]
fn tick_format_1_save_continues_flow_pipes_and_schedule() {
    let mut scenario = load_text(FORMAT_1_SAVE);
    assert_eq!(scenario.world.time(), 3.0);
    run_ticks(&mut scenario, 80);
    assert_eq!(get_vessel_names(&mut scenario), ["tug", "clamp", "latch", "buoy", "ring"]);
    assert_stored(&scenario, "hull", "Fuel", 5.625);
    assert_stored(&scenario, "hull", "Air", 35.5);
    assert_stored(&scenario, "vat", "Brine", 8.134);
    assert_stored(&scenario, "pod", "Fuel", 2.631);
    for (request, expected) in [("burner", 6.0), ("kicker", 3.0), ("lamp", 2.55)] {
        let actual = scenario.world.status(scenario.names.find(request).unwrap()).unwrap().served;
        assert!((actual - expected).abs() < 1e-9, "{request}: {actual} is not {expected}");
    }
}

#[test]
fn tick_format_1_warp_save_uses_cached_area_and_runs_events() {
    let mut scenario = load_text(FORMAT_1_WARP_SAVE);
    run_ticks(&mut scenario, 50);
    // 15 s at the saved area, which differs from the exact 6 m².
    assert_stored(&scenario, "panel", "Power", 15.0 * 6.000_000_367_335_192_5);
    run_ticks(&mut scenario, 75);
    assert_eq!(get_vessel_names(&mut scenario), ["probe", "shade", "ring"]);
    run_ticks(&mut scenario, 75);
    assert_eq!(get_vessel_names(&mut scenario), ["probe", "ring"]);
    // The engine took 2 units a second for the 20 s until the tank was staged.
    assert_stored(&scenario, "tank", "Fuel", 60.0);
}
