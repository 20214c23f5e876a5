// The C host of benches/benches/frame.rs, which describes the work and what is read and printed.

#define _POSIX_C_SOURCE 200809L
#include "../tests/check.h"
#include <inttypes.h>
#include <time.h>

uint64_t allocation_count(void);

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static uint64_t fold(uint64_t hash, const double *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t bits;
    memcpy(&bits, &values[i], sizeof bits);
    hash = hash * 31 + bits;
  }
  return hash;
}

int main(int argc, char **argv) {
  UllageWorld *world;
  UllageSnapshot *start;
  UllageVesselId vessel;
  size_t count, commands, requests, containers;
  REQUIRE(argc == 2);
  uint64_t before_loading = allocation_count();
  OK(ullage_world_load(argv[1], NULL, NULL, &world));
  REQUIRE(allocation_count() > before_loading);
  OK(ullage_vessels(world, &vessel, 1, &count));
  OK(ullage_read_rates(world, vessel, NULL, 0, &commands));
  OK(ullage_requests(world, vessel, NULL, 0, &requests));
  OK(ullage_containers(world, vessel, NULL, 0, &containers));
  double *rates[2] = {malloc(commands * sizeof(double)), malloc(commands * sizeof(double))};
  double *fractions = malloc(requests * sizeof(double)), *stored = malloc(containers * sizeof(double));
  OK(ullage_read_rates(world, vessel, rates[1], commands, &count));
  for (size_t i = 0; i < commands; i++) rates[0][i] = rates[1][i] * 0.9;
  OK(ullage_snapshot_create(&start));
  OK(ullage_take_snapshot(world, start));

  for (int frames; scanf("%d", &frames) == 1;) {
    OK(ullage_restore(world, start));
    uint64_t allocations = allocation_count();
    double began = now();
    for (int frame = 0; frame < frames; frame++) {
      OK(ullage_set_rates(world, vessel, rates[frame % 2], commands));
      OK(ullage_tick(world));
      OK(ullage_read_fractions(world, vessel, fractions, requests, &count));
      OK(ullage_read_stored(world, vessel, stored, containers, &count));
    }
    double seconds = now() - began;
    allocations = allocation_count() - allocations;
    uint64_t hash = fold(fold(0, fractions, requests), stored, containers);
    printf("%.0f %" PRIu64 " %" PRIu64 " 0\n", seconds * 1e9, hash, allocations);
    fflush(stdout);
  }
  return 0;
}
