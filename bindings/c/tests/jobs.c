// A host's own threads run the exposure budget, and give the bits that one thread does.

#include "check.h"
#include <pthread.h>

enum { JOBS = 3, PARTS = 50, DIRECTIONS = 2000 };

typedef struct {
  const UllageWorld *world;
  size_t index;
} Job;

static void *run_job(void *job) {
  OK(ullage_run_job(((Job *)job)->world, ((Job *)job)->index));
  return NULL;
}

static void run_on_threads(void *runs, const UllageWorld *world, size_t count) {
  pthread_t threads[JOBS];
  Job jobs[JOBS];
  double seconds;
  REQUIRE(count == JOBS);
  REQUIRE(ullage_run_job(world, JOBS) == ULLAGE_STATUS_INVALID);
  REQUIRE(ullage_time(world, &seconds) == ULLAGE_STATUS_BUSY);
  REQUIRE(ullage_world_destroy((UllageWorld *)world) == ULLAGE_STATUS_BUSY);
  for (size_t i = 0; i < JOBS; i++) {
    jobs[i] = (Job){world, i};
    REQUIRE(pthread_create(&threads[i], NULL, run_job, &jobs[i]) == 0);
  }
  for (size_t i = 0; i < JOBS; i++) pthread_join(threads[i], NULL);
  ++*(int *)runs;
}

// Casts a whole table, with the host's threads if `runs` is there to count their use.
static void cast_table(int *runs, double areas[DIRECTIONS][PARTS]) {
  UllageWorld *world;
  UllageVesselId vessel;
  UllagePartId part;
  UllagePartDef def = ullage_part_def_default();
  UllageColliderDef ball = ullage_collider_def_of(ullage_shape_sphere(1));
  OK(ullage_world_create(&world));
  OK(ullage_add_vessel(world, &def, &part, &vessel));
  for (int i = 1; i < PARTS; i++) {
    UllageColliderId collider;
    def.pose = ullage_pose_at(i % 4, i % 7, i / 5);
    OK(ullage_add_part(world, part, &def, &part));
    OK(ullage_add_collider(world, part, &ball, &collider));
  }
  if (runs) OK(ullage_set_executor(world, JOBS, run_on_threads, runs));
  size_t count;
  OK(ullage_keep_table(world, vessel));
  OK(ullage_cast_ahead(world, SIZE_MAX, &count));
  REQUIRE(count == DIRECTIONS);
  REQUIRE(ullage_run_job(world, 0) == ULLAGE_STATUS_INVALID);
  for (size_t direction = 0; direction < DIRECTIONS; direction++) {
    UllageFreshness freshness;
    OK(ullage_table_entries(world, vessel, direction, &freshness, areas[direction], PARTS, &count));
  }
  OK(ullage_world_destroy(world));
}

int main(void) {
  static double alone[DIRECTIONS][PARTS], shared[DIRECTIONS][PARTS];
  int runs = 0;
  cast_table(NULL, alone);
  cast_table(&runs, shared);
  REQUIRE(runs > 0 && alone[0][PARTS - 1] + alone[1][PARTS - 1] > 0);
  REQUIRE(memcmp(alone, shared, sizeof alone) == 0);
  printf("jobs: the same bits from %d rounds on the host's threads\n", runs);
  return 0;
}
