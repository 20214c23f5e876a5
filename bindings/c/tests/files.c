// Saving and loading through the C interface. It writes to the working directory.

#include "check.h"

static void from_bytes_with_to_text_output_loads_same_world(UllageWorld *world) {
  static char text[4096], reloaded_text[4096];
  size_t count, reloaded_count;
  OK(ullage_to_text(world, text, sizeof text, &count));
  // Without the NUL and with it.
  for (size_t byte_count = count - 1; byte_count <= count; byte_count++) {
    UllageWorld *reloaded;
    OK(ullage_world_from_bytes((const uint8_t *)text, byte_count, ULLAGE_FILE_FORMAT_JSON, NULL, NULL, &reloaded));
    OK(ullage_to_text(reloaded, reloaded_text, sizeof reloaded_text, &reloaded_count));
    REQUIRE(strcmp(text, reloaded_text) == 0);
    OK(ullage_world_destroy(reloaded));
  }
}

static void from_bytes_with_data_after_nul_is_rejected(void) {
  const uint8_t bytes[] = "{\"vessels\": []}\0{}";
  UllageWorld *world;
  REQUIRE(ullage_world_from_bytes(bytes, sizeof bytes, ULLAGE_FILE_FORMAT_JSON, NULL, NULL, &world) ==
          ULLAGE_STATUS_INVALID);
}

// The final zero byte belongs to the last character.
static void from_bytes_with_utf16_loads_world(void) {
  const char json[] = "{\"vessels\": []}";
  uint8_t bytes[2 * sizeof json] = {0xff, 0xfe};
  for (size_t index = 0; json[index]; index++) bytes[2 + 2 * index] = (uint8_t)json[index];
  UllageWorld *world;
  OK(ullage_world_from_bytes(bytes, sizeof bytes, ULLAGE_FILE_FORMAT_JSON, NULL, NULL, &world));
  OK(ullage_world_destroy(world));
}

static void save_with_mesh_extension_is_rejected(UllageWorld *world) {
  remove("saved.obj");
  REQUIRE(ullage_save(world, "saved.obj") == ULLAGE_STATUS_INVALID);
  REQUIRE(strstr(ullage_last_error(), ".json") != NULL);
  REQUIRE(fopen("saved.obj", "rb") == NULL);
}

static void from_bytes_with_ksp1_craft_loads_parts_and_warnings(void) {
  const uint8_t bytes[] = "ship = Jet\nPART\n{\npart = JetEngine_1\n}\n";
  UllageWorld *world;
  UllagePartId part;
  char warnings[256];
  size_t count;
  OK(ullage_world_from_bytes(bytes, sizeof bytes, ULLAGE_FILE_FORMAT_KSP1, NULL, NULL, &world));
  OK(ullage_part_named(world, "JetEngine_1", &part));
  OK(ullage_get_load_warnings(world, warnings, sizeof warnings, &count));
  REQUIRE(strstr(warnings, "air-breathing") != NULL);
  OK(ullage_world_destroy(world));
}

int main(void) {
  UllageWorld *world;
  UllagePartDef def = ullage_part_def_default();
  UllagePartId root;
  UllageVesselId vessel;
  OK(ullage_world_create(&world));
  OK(ullage_add_vessel(world, &def, &root, &vessel));
  from_bytes_with_to_text_output_loads_same_world(world);
  from_bytes_with_data_after_nul_is_rejected();
  from_bytes_with_utf16_loads_world();
  from_bytes_with_ksp1_craft_loads_parts_and_warnings();
  save_with_mesh_extension_is_rejected(world);
  OK(ullage_world_destroy(world));
  puts("files: passed");
  return 0;
}
