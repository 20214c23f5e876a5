// Calls every function with each argument spoiled in turn, and once with none spoiled. A refused call
// must give the right code and a message, and leave the world as it was.
//
// `cargo run -p ullage-generator bad-arguments` prints cases.h, so a new function cannot be missed.
// It writes two files in the current folder.

#include "check.h"
#include "good_arguments.h"
#include <math.h>

// Verdicts besides one exact status: any error, and anything at all. A panic is neither.
enum { REFUSED = -1, SURVIVED = -2 };
// Bytes in a buffer that is long enough.
enum { ROOM = 16384 };

static UllageWorld *made_World;
static UllageSnapshot *made_Snapshot;
static void *buffers[8];
static size_t buffer_count;
static char text_as_built[ROOM], last_message[ROOM];
static const char *function, *spoiled;
static int verdict, calls, refusals, failures;
static bool unchecked_refusals;

// Memory of an exact size, so that valgrind sees a write past its end.
static void *buffer(size_t bytes) {
  REQUIRE(bytes <= ROOM && buffer_count < 8);
  return buffers[buffer_count++] = malloc(bytes ? bytes : 1);
}

static void *misaligned(const void *pointer) { return (char *)pointer + 1; }

static void fail(const char *problem, int status) {
  fprintf(stderr, "ullage_%s, with %s: %s (status %d: %s)\n", function, spoiled, problem, status, ullage_last_error());
  failures++;
}

static void set_up(void) {
  size_t count;
  build();
  OK(ullage_to_text(world_, text_as_built, ROOM, &count));
}

static void tear_down(void) {
  if (world_) OK(ullage_world_destroy(world_));
  if (snapshot_) OK(ullage_snapshot_destroy(snapshot_));
  if (made_World) OK(ullage_world_destroy(made_World));
  if (made_Snapshot) OK(ullage_snapshot_destroy(made_Snapshot));
  made_World = NULL;
  made_Snapshot = NULL;
}

static void plan(const char *name, const char *how, int wanted) {
  function = name, spoiled = how, verdict = wanted;
  if (unchecked_refusals && (wanted == SURVIVED || wanted == ULLAGE_STATUS_OK)) {
    static char text[ROOM];
    size_t count;
    OK(ullage_to_text(world_, text, ROOM, &count));
    if (strcmp(text, text_as_built) != 0) fail("an earlier refusal changed the world", 0);
    unchecked_refusals = false;
  }
  // A failure that no other case has, to show whether the next leaves its own message.
  REQUIRE(ullage_set_tick_length(world_, -12345) == ULLAGE_STATUS_BAD_VALUE);
  strcpy(last_message, ullage_last_error());
}

static void judge(UllageStatus status) {
  bool went_through = status == ULLAGE_STATUS_OK;
  bool as_planned = verdict == SURVIVED || (verdict == REFUSED ? !went_through : status == verdict);
  calls++;
  if (!as_planned || status == ULLAGE_STATUS_PANIC) fail("the wrong status", status);
  if (!went_through && strcmp(last_message, ullage_last_error()) == 0) fail("no message", status);
  while (buffer_count > 0) free(buffers[--buffer_count]);
  if (!went_through) {
    refusals++;
    unchecked_refusals = true;
    return;
  }
  if (strcmp(function, "world_destroy") == 0) world_ = NULL;
  if (strcmp(function, "snapshot_destroy") == 0) snapshot_ = NULL;
  tear_down();
  set_up();
}

#include "cases.h"

int main(void) {
  set_up();
  OK(ullage_save(world_, GOOD_world_load_path));
  FILE *craft = fopen(GOOD_world_load_ksp1_path, "w");
  REQUIRE(craft != NULL && fputs("ship = it\nPART\n{\npart = rtg_1\n}\n", craft) >= 0 && fclose(craft) == 0);
  try_every_function();
  REQUIRE(ullage_check_abi(ULLAGE_ABI + 1) == ULLAGE_STATUS_WRONG_ABI);
  tear_down();
  printf("bad arguments: %d calls, %d refused, %d failures\n", calls, refusals, failures);
  return failures > 0;
}
