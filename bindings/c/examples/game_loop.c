// A small game loop: build a vessel, throttle, stage, pump water, turn toward the sun and warp.
// The Rust and C# examples make the same calls and print the same bits. It is both C99 and C++17.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ullage.h>

static UllageWorld *world;
static const UllageDirectionKey SUN = {0};

static void check(UllageStatus status) {
  if (status != ULLAGE_STATUS_OK) {
    fprintf(stderr, "ullage: %s\n", ullage_last_error());
    exit(1);
  }
}

static void show(const char *what, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  printf("%-18s%10.2f  %016" PRIx64 "\n", what, value, bits);
}

static UllageResourceId add_resource(UllageFlowMode flow, double density) {
  UllageResourceDef def = ullage_resource_def_default();
  UllageResourceId resource;
  def.flow = flow;
  def.density = density;
  check(ullage_add_resource(world, &def, &resource));
  return resource;
}

static UllagePartDef part(double mass, double x, double y) {
  UllagePartDef def = ullage_part_def_default();
  def.mass = mass;
  def.pose = ullage_pose_at(x, y, 0);
  return def;
}

static UllagePartId add_part(UllagePartId parent, UllagePartDef def) {
  UllagePartId added;
  check(ullage_add_part(world, parent, &def, &added));
  return added;
}

static UllageContainerId add_container(UllagePartId holder, UllageContainerDef def) {
  UllageContainerId container;
  check(ullage_add_container(world, holder, &def, &container));
  return container;
}

static UllageRequestId add_request(UllagePartId owner, UllageRequestDef def, UllageCommand command) {
  UllageRequestId request;
  check(ullage_add_request(world, owner, &def, &command, 1, &request));
  return request;
}

static void add_collider(UllagePartId owner, UllageShape shape) {
  UllageColliderDef def = ullage_collider_def_of(shape);
  UllageColliderId collider;
  check(ullage_add_collider(world, owner, &def, &collider));
}

static void add_fitting(UllagePartId owner, UllageFittingDef def) {
  UllageFittingId fitting;
  check(ullage_add_fitting(world, owner, &def, &fitting));
}

static UllageCell cell(int32_t x) {
  UllageCell at = {x, 0, 0};
  return at;
}

static void point_sun(UllageVesselId vessel, double x, double y) {
  UllageVec3 toward = {x, y, 0};
  check(ullage_set_direction(world, vessel, SUN, toward));
}

static void show_stored(const char *what, UllageContainerId container) {
  UllageContainerDef now;
  check(ullage_container(world, container, &now));
  show(what, now.stored);
}

static void show_time(const char *what) {
  double seconds;
  check(ullage_time(world, &seconds));
  show(what, seconds);
}

static double delta_v(UllageVesselId vessel) {
  UllageStageBurn stages[8];
  UllageRequestId endless;
  size_t count;
  double total = 0;
  check(ullage_delta_v(world, vessel, &endless, stages, 8, &count));
  for (size_t i = 0; i < count; i++) total += stages[i].delta_v;
  return total;
}

// One staging can raise any number of events, so this grows to the longest list yet.
static UllageVesselEvent *events;
static size_t event_capacity;

static bool just_starved(UllageRequestId request) {
  size_t count;
  check(ullage_events(world, NULL, 0, &count));
  if (count > event_capacity) {
    events = (UllageVesselEvent *)realloc(events, count * sizeof *events);
    if (!events) abort();
    event_capacity = count;
  }
  check(ullage_events(world, events, event_capacity, &count));
  for (size_t i = 0; i < count; i++) {
    if (events[i].kind == ULLAGE_EVENT_KIND_STARVED && events[i].request.bits == request.bits) return true;
  }
  return false;
}

int main(void) {
  check(ullage_check_abi(ULLAGE_ABI));
  check(ullage_world_create(&world));
  UllageResourceId fuel = add_resource(ULLAGE_FLOW_MODE_CROSSFEED, 5);
  UllageResourceId charge = add_resource(ULLAGE_FLOW_MODE_VESSEL, 0);
  UllageResourceId water = add_resource(ULLAGE_FLOW_MODE_PART, 1);

  // A core with an engine, on a booster that stage 1 drops.
  UllageVesselId vessel;
  UllagePartId core;
  UllagePartDef def = part(1000, 0, 0);
  check(ullage_add_vessel(world, &def, &core, &vessel));
  def = part(50, 0, -2);
  def.decoupler_stage.is_set = true;
  def.decoupler_stage.value = 1;
  UllagePartId booster = add_part(add_part(core, def), part(300, 0, -4));
  UllageContainerId core_tank = add_container(core, ullage_container_def_full(fuel, 400));
  add_container(booster, ullage_container_def_full(fuel, 100));
  UllageRequestDef motor = ullage_request_def_default();
  motor.isp.is_set = true;
  motor.isp.value = 320;
  UllageRequestId engine = add_request(core, motor, ullage_command_consume(fuel, 2));
  UllageRequestId booster_engine = add_request(booster, motor, ullage_command_consume(fuel, 10));

  // A solar panel, which the core can shade, charges a battery.
  UllagePartId panel = add_part(core, part(20, 3, 0));
  add_collider(core, ullage_shape_cylinder(1.25, 4));
  add_collider(panel, ullage_shape_box(3, 0.05, 1));
  point_sun(vessel, -1, 0);
  UllageContainerId battery = add_container(core, ullage_container_def_empty(charge, 5000));
  UllageCommand sunlight = ullage_command_produce(charge, 0.5);
  sunlight.per_area_toward.is_set = true;
  sunlight.per_area_toward.value = SUN;
  add_request(panel, ullage_request_def_default(), sunlight);

  // An electric pump sends water down three pipes, from a cistern to the galley.
  UllagePartId cistern = add_part(core, part(30, 0, 2));
  UllagePartId galley = add_part(core, part(80, 0, 3));
  add_container(cistern, ullage_container_def_full(water, 200));
  UllageContainerId sink = add_container(galley, ullage_container_def_empty(water, 120));
  UllageFittingDef pump = ullage_fitting_def_pump(cell(1), ULLAGE_SIDE_EAST);
  pump.powered_by = add_request(core, ullage_request_def_default(), ullage_command_consume(charge, 0.4));
  add_fitting(core, ullage_fitting_def_tank(cell(0), cistern));
  add_fitting(core, pump);
  for (int32_t x = 2; x < 5; x++) add_fitting(core, ullage_fitting_def_pipe(cell(x)));
  add_fitting(core, ullage_fitting_def_tank(cell(5), galley));

  show("delta-v", delta_v(vessel));

  for (int frame = 0; frame < 1000; frame++) {
    double throttle = (frame < 100 ? frame : 100) / 100.0;
    check(ullage_set_rate(world, engine, 0, 2 * throttle));
    point_sun(vessel, frame - 1000, frame);
    check(ullage_tick(world));
    if (just_starved(booster_engine)) {
      UllageOptionalU16 next;
      check(ullage_next_stage(world, vessel, &next));
      if (!next.is_set) continue;
      check(ullage_fire_stage(world, vessel, next.value));
      show_time("staged at");
    }
  }
  UllageReading sunlit;
  check(ullage_exposure(world, panel, SUN, &sunlit));
  show_stored("fuel", core_tank);
  show("sunlit area", sunlit.area);
  show_stored("water pumped", sink);

  UllageWarpOptions options = ullage_warp_options_default();
  UllageWarped warped;
  UllageMass mass;
  check(ullage_set_active(world, engine, false));
  check(ullage_warp(world, 3600, &options, &warped));
  check(ullage_mass(world, vessel, &mass));
  show_time("warped to");
  show_stored("charge", battery);
  show_stored("water pumped", sink);
  show("mass", mass.total);
  check(ullage_world_destroy(world));
  free(events);
  return 0;
}
