//! The generated vessels have the sizes and the composition that they document.

use ullage_bench_data::vessels::{
    GeneratorResources, Role, Staging, VesselConfig, add_rocket, add_station,
};
use ullage_engine::{Result, VesselId, World};

fn count_parts_with_role(world: &mut World, vessel: VesselId, role: Role) -> usize {
    let parts = world.parts(vessel).unwrap().to_vec();
    let role_of = |&part| Role::from_user_data(world.part(part).unwrap().user_data);
    parts.iter().filter(|part| role_of(part) == Some(role)).count()
}

#[test]
fn generate_with_part_count_builds_exactly_that_many() -> Result<()> {
    let mut world = World::new();
    let supplies = GeneratorResources::add_to(&mut world)?;
    for parts in (10..130).chain([60_000]) {
        let design = VesselConfig::new(parts, parts as u64);
        let staging = [Staging::Star, Staging::Asparagus][parts % 2];
        let rocket = add_rocket(&mut world, &supplies, staging, design)?;
        for vessel in [rocket, add_station(&mut world, &supplies, design)?] {
            assert_eq!(world.parts(vessel)?.len(), parts);
        }
    }
    for parts in [9, 60_001] {
        assert!(add_station(&mut world, &supplies, VesselConfig::new(parts, 1)).is_err());
    }
    Ok(())
}

#[test]
fn generate_rocket_has_realistic_composition() -> Result<()> {
    let mut world = World::new();
    let supplies = GeneratorResources::add_to(&mut world)?;
    for (parts, boosters, containers, requests, first_stage) in
        [(84, 8, 58..72, 22..31, 5), (1000, 90, 880..980, 270..310, 9)]
    {
        let vessel =
            add_rocket(&mut world, &supplies, Staging::Asparagus, VesselConfig::new(parts, 3))?;
        assert_eq!(count_parts_with_role(&mut world, vessel, Role::NoseCone), boosters);
        let actual = (world.containers(vessel)?.len(), world.requests(vessel)?.len());
        assert!(containers.contains(&actual.0) && requests.contains(&actual.1), "{actual:?}");
        assert_eq!(world.next_stage(vessel)?, Some(first_stage));
    }
    Ok(())
}
