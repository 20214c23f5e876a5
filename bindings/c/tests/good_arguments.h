// A world with one of everything, and arguments with which each function succeeds on it.
//
// The generated cases take GOOD_<function>_<parameter> if it is defined here, and otherwise
// GOOD_<type>. A list has one such item unless GOOD_<function>_<parameter>_list gives them all.

static UllageWorld *world_;
static UllageSnapshot *snapshot_;
static UllageResourceId fuel, air, mix;
static UllageVesselId vessel_, stranger;
static UllagePartId root_, decoupler, port, guest_, stranger_root, removed_part;
static UllageContainerId container_, spare_container;
static UllageRequestId request_;
static UllageLinkId link_;
static UllageFittingId pump_, end, far_end, segment_pump;
static UllageJoinId join_;
static UllageMeshId mesh_;
static UllageColliderId collider_;
static UllageKeptArea kept_area;
static UllageAnchor anchor_;

#define SCENARIO "{\"vessels\": [{\"name\": \"a\", \"parts\": [{\"id\": \"b\"}]}]}"
#define CORNERS (UllageVec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}
#define TRIANGLE (uint32_t[]){0, 1, 2}

static void no_jobs(void *context, const UllageWorld *world, size_t count) {
  (void)context, (void)world, (void)count;
}

static void no_profile(void *context, UllageTickStep step) { (void)context, (void)step; }

#define GOOD_World world_
#define GOOD_Snapshot snapshot_
#define GOOD_Executor no_jobs
#define GOOD_Observer no_profile
#define GOOD_c_void NULL
#define GOOD_c_char "it"
#define GOOD_bool true
#define GOOD_u16 1
#define GOOD_u32 0
#define GOOD_u64 7
#define GOOD_i32 1
#define GOOD_usize 0
#define GOOD_f64 1.0
#define GOOD_OptionalU16 {true, 2}
#define GOOD_OptionalU64 {true, 1 << 30}
#define GOOD_OptionalF64 {true, 300}
#define GOOD_OptionalFlowMode {true, ULLAGE_FLOW_MODE_VESSEL}
#define GOOD_OptionalHead {true, {5, 5}}
#define GOOD_OptionalResourceId {true, fuel}
#define GOOD_VesselId vessel_
#define GOOD_PartId decoupler
#define GOOD_ContainerId container_
#define GOOD_RequestId request_
#define GOOD_LinkId link_
#define GOOD_FittingId pump_
#define GOOD_JoinId join_
#define GOOD_ColliderId collider_
#define GOOD_MeshId mesh_
#define GOOD_ResourceId fuel
#define GOOD_DirectionKey {3}
#define GOOD_Side ULLAGE_SIDE_EAST
#define GOOD_Cover ULLAGE_COVER_HOLLOW
#define GOOD_PipeModel ULLAGE_PIPE_MODEL_SEGMENT
#define GOOD_FileFormat ULLAGE_FILE_FORMAT_JSON
#define GOOD_Vec3 {1, 2, 3}
#define GOOD_Cell {9, 9, 9}
#define GOOD_Pose ullage_pose_at(0, 5, 0)
#define GOOD_Head {5, 5}
#define GOOD_Reflectance {0.25, 0.5}
#define GOOD_Fluid {fuel, 10}
#define GOOD_FluidAmount {fuel, 10}
#define GOOD_Clock {0.5, 4, 0, 0}
#define GOOD_Ingredient {fuel, 1}
#define GOOD_IngredientOverride {0, fuel, {true, 2}, {false, 0}}
#define GOOD_Command ullage_command_consume(mix, 1)
#define GOOD_RequestStatus {true, 1, {true, {fuel, ULLAGE_CAUSE_NONE_LEFT}}, 0, 0, false, 0}
#define GOOD_IspPoint {0, 300}
#define GOOD_StagePolicy {1, ULLAGE_STAGE_TRIGGER_AFTER, 30}
#define GOOD_StagingState {false, {true, 0}}
#define GOOD_Shape ullage_shape_sphere(1)
#define GOOD_Occluder ullage_occluder_of_shape(GOOD_Shape, GOOD_Pose)
#define GOOD_Docking {{0}, root_, port, port, {0}, GOOD_Pose, 0}
#define GOOD_KeptArea kept_area
#define GOOD_Anchor anchor_
#define GOOD_ResourceDef ullage_resource_def_default()
#define GOOD_PartDef ullage_part_def_default()
#define GOOD_ContainerDef ullage_container_def_full(air, 1)
#define GOOD_RequestDef ullage_request_def_default()
#define GOOD_LinkDef ullage_link_def_fuel_line(port, decoupler)
#define GOOD_FittingDef ullage_fitting_def_pipe((UllageCell)GOOD_Cell)
#define GOOD_JoinDef {{end.bits}, {far_end.bits}, 0}
#define GOOD_ColliderDef ullage_collider_def_of(GOOD_Shape)
#define GOOD_DeltaVOptions ullage_delta_v_options_default()
#define GOOD_WarpOptions ullage_warp_options_default()
#define GOOD_ExposureSettings ullage_exposure_settings_default()
#define GOOD_CastPolicy ullage_cast_policy_default()

#define GOOD_check_abi_abi ULLAGE_ABI
#define GOOD_set_threads_threads 1
#define GOOD_set_executor_jobs 2
// Outside an executor there is no job. jobs.c runs them inside one.
#define GOOD_run_job_verdict ULLAGE_STATUS_INVALID
#define GOOD_ingredients_recipe mix
#define GOOD_reattach_part_parent port
#define GOOD_restore_part_place_optional_cuts decoupler
#define GOOD_transfer_to spare_container
#define GOOD_set_check_valve_pump segment_pump
#define GOOD_restore_flow_rate_fitting segment_pump
#define GOOD_get_fluid_amounts_fitting far_end
#define GOOD_dock_guest_part stranger_root
#define GOOD_schedule_dock_guest_part stranger_root
#define GOOD_undock_part guest_
#define GOOD_schedule_undock_part guest_
#define GOOD_forecast_horizon 100
#define GOOD_exposure_image_side 4
#define GOOD_add_mesh_vertices_list CORNERS
#define GOOD_add_mesh_vertex_count 3
#define GOOD_add_mesh_indices_list TRIANGLE
#define GOOD_add_mesh_index_count 3
#define GOOD_world_from_bytes_bytes_list (uint8_t[]){SCENARIO}
#define GOOD_world_from_bytes_byte_count (sizeof SCENARIO - 1)
#define GOOD_world_load_path "loaded.json"
#define GOOD_world_load_ksp1_path "loaded.craft"
#define GOOD_world_load_ksp1_optional_game_data NULL
#define GOOD_save_path "saved.json"

static void build_flow(void) {
  UllageResourceDef resource = GOOD_ResourceDef;
  resource.density = 1;
  OK(ullage_add_resource(world_, &resource, &fuel));
  OK(ullage_add_resource(world_, &resource, &air));
  OK(ullage_add_recipe(world_, &(UllageIngredient)GOOD_Ingredient, 1, &mix));

  UllagePartDef part = GOOD_PartDef;
  part.mass = 10;
  UllageVesselId visitor;
  OK(ullage_add_vessel(world_, &part, &root_, &vessel_));
  OK(ullage_add_vessel(world_, &part, &stranger_root, &stranger));
  OK(ullage_add_vessel(world_, &part, &guest_, &visitor));
  OK(ullage_add_part(world_, root_, &part, &port));
  OK(ullage_dock(world_, port, guest_, &part.pose));
  OK(ullage_add_part(world_, stranger_root, &part, &removed_part));
  UllagePartId orphan;
  OK(ullage_add_part(world_, removed_part, &part, &orphan));
  part.decoupler_stage = (UllageOptionalU16){true, 1};
  OK(ullage_add_part(world_, root_, &part, &decoupler));

  UllageContainerDef container = ullage_container_def_full(fuel, 10);
  OK(ullage_add_container(world_, removed_part, &container, &container_));
  OK(ullage_remove_part(world_, removed_part));
  OK(ullage_add_container(world_, decoupler, &container, &container_));
  OK(ullage_add_container(world_, root_, &container, &spare_container));
  UllageLinkDef link = GOOD_LinkDef;
  OK(ullage_add_link(world_, &link, &link_));

  UllageRequestDef request = GOOD_RequestDef;
  request.isp = (UllageOptionalF64)GOOD_OptionalF64;
  UllageCommand command = GOOD_Command;
  command.total = (UllageOptionalF64){true, 1000};
  UllageIngredientOverride change = GOOD_IngredientOverride;
  OK(ullage_add_request(world_, root_, &request, NULL, 0, &request_));
  OK(ullage_set_commands_with_overrides(world_, request_, &command, 1, &change, 1));
  OK(ullage_set_isp_curve(world_, request_, &(UllageIspPoint)GOOD_IspPoint, 1));
  OK(ullage_set_stage_policies(world_, vessel_, &(UllageStagePolicy)GOOD_StagePolicy, 1));
}

static void build_pipes(void) {
  UllageFittingDef def = ullage_fitting_def_pump((UllageCell){0, 0, 0}, ULLAGE_SIDE_EAST);
  OK(ullage_add_fitting(world_, root_, &def, &pump_));
  OK(ullage_set_grid_pipe_model(world_, guest_, GOOD_PipeModel));
  OK(ullage_add_fitting(world_, guest_, &def, &segment_pump));
  def = ullage_fitting_def_end((UllageCell){1, 0, 0}, ULLAGE_SIDE_WEST);
  OK(ullage_add_fitting(world_, root_, &def, &end));
  def.at.x = 5;
  OK(ullage_add_fitting(world_, root_, &def, &far_end));
  OK(ullage_add_join(world_, &(UllageJoinDef)GOOD_JoinDef, &join_));
  OK(ullage_set_accepts(world_, pump_, &fuel, 1));
  OK(ullage_set_fluids(world_, far_end, &(UllageFluid){.resource = fuel, .amount = 100}, 1));
}

static void build_exposure(void) {
  OK(ullage_add_mesh(world_, CORNERS, 3, TRIANGLE, 3, &mesh_));
  UllageColliderDef collider = GOOD_ColliderDef;
  OK(ullage_add_collider(world_, decoupler, &collider, &collider_));
  UllageOccluder occluder = GOOD_Occluder;
  OK(ullage_set_occluders(world_, vessel_, &occluder, 1));
  UllageExposureSettings settings = GOOD_ExposureSettings;
  settings.tolerance = 1;
  settings.table_directions = 6;
  settings.sampling = ULLAGE_SAMPLING_GRID;
  settings.rays = 8;
  OK(ullage_set_exposure_settings(world_, vessel_, &settings));
  UllageDirectionKey key = GOOD_DirectionKey;
  OK(ullage_set_direction(world_, vessel_, key, (UllageVec3)GOOD_Vec3));

  // An area that is kept, and a collider that has since moved within tolerance.
  UllageReading reading;
  size_t count;
  OK(ullage_exposure(world_, decoupler, key, &reading));
  collider.pose.position.x = 0.1;
  OK(ullage_set_collider_pose(world_, collider_, &collider.pose));
  OK(ullage_kept_areas(world_, vessel_, &kept_area, 1, &count));
  OK(ullage_anchors(world_, vessel_, &anchor_, 1, &count));
}

static void build(void) {
  OK(ullage_world_create(&world_));
  build_flow();
  build_pipes();
  build_exposure();
  OK(ullage_set_vessel_name(world_, vessel_, "it"));
  OK(ullage_set_part_name(world_, decoupler, "it"));
  OK(ullage_set_request_name(world_, request_, "it"));
  OK(ullage_set_resource_name(world_, fuel, "it"));
  OK(ullage_set_direction_name(world_, (UllageDirectionKey)GOOD_DirectionKey, "it"));
  OK(ullage_set_fitting_name(world_, pump_, "it"));
  OK(ullage_set_mesh_name(world_, mesh_, "it"));
  double seconds;
  OK(ullage_forecast(world_, vessel_, 100, &seconds));
  OK(ullage_schedule_stage(world_, 1000, vessel_, 1));
  OK(ullage_snapshot_create(&snapshot_));
  OK(ullage_take_snapshot(world_, snapshot_));
}
