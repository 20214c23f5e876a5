// Ullage: a vessel's fuel flow, pipes and exposure. docs/embedding.md is the guide.
//
// - A call that can fail returns an UllageStatus, and then changes nothing. ullage_last_error says why.
// - Handles go by value, and zero is the null handle. They hold through staging, docking and restoring.
// - Start a struct from its _default function or another of its constructors, then set fields.
// - A list is read into (items, capacity, count). *count gets its length, even if the buffer is too
//   short. Pass NULL and 0 to ask for the length alone. Text is a UTF-8 list whose length counts its NUL.
// - A parameter named optional_* may be null. So may an input list of length 0. No other pointer may.
// - A pointer must be to as many live values as the call is told, and a call's buffers must not
//   overlap. Nothing is kept after the call, but for an executor and its context.
// - A world may be used from any thread. Calls that take it as const may run together; one that
//   overlaps any other call on it returns ULLAGE_STATUS_BUSY.
//
// Generated from bindings/c/src by `cargo run -p ullage-generator`. Do not edit.

#ifndef ULLAGE_H
#define ULLAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Stands for these declarations. Pass it to `ullage_check_abi`.
#define ULLAGE_ABI UINT64_C(0x29106efe38a2d184)

// The most points in an isp curve.
#define ULLAGE_MAX_ISP_POINTS 16

// The most rows in one table of one vessel: parts, containers, requests and so on.
#define ULLAGE_MAX_ROWS 65535

// The largest magnitude of an amount, rate, mass or length.
#define ULLAGE_MAX_NUMBER 1e30

// The most threads or jobs of one world.
#define ULLAGE_MAX_THREADS 256

// The most fluids in a fitting's own store.
#define ULLAGE_MAX_FLUIDS 8

// The highest pressure or suction.
#define ULLAGE_MAX_PRESSURE 30000

// How a call went. Anything but OK leaves a message for `ullage_last_error`.
enum UllageStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  ULLAGE_STATUS_OK,
  // A pointer is null or misaligned.
  ULLAGE_STATUS_BAD_POINTER,
  // A number, enum, bool or string is out of its range.
  ULLAGE_STATUS_BAD_VALUE,
  // The handle is null or another world's, or its thing was removed.
  ULLAGE_STATUS_STALE_HANDLE,
  // A buffer is too short, or a column has the wrong length.
  ULLAGE_STATUS_BUFFER_LENGTH,
  // The call or the file breaks a rule.
  ULLAGE_STATUS_INVALID,
  // It would pass one of the engine's limits.
  ULLAGE_STATUS_LIMIT,
  // It would pass the memory ceiling, or the system has no more.
  ULLAGE_STATUS_OUT_OF_MEMORY,
  // A file could not be read or written.
  ULLAGE_STATUS_IO,
  // Another call is using the world or the snapshot.
  ULLAGE_STATUS_BUSY,
  // The header and the library are of different versions.
  ULLAGE_STATUS_WRONG_ABI,
  // A bug in Ullage. A world that it was changing can now only be destroyed.
  ULLAGE_STATUS_PANIC,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageStatus UllageStatus;
#else
typedef int32_t UllageStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One of the things that a tick does, in the order that it does them.
enum UllageTickStep
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Scheduled stagings and dockings.
  ULLAGE_TICK_STEP_EVENTS,
  // The casts that commands need.
  ULLAGE_TICK_STEP_EXPOSURE,
  // One vessel's requests, or the flow and pipes of all vessels where threads share them.
  ULLAGE_TICK_STEP_FLOW,
  // One vessel's pipes.
  ULLAGE_TICK_STEP_PIPES,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageTickStep UllageTickStep;
#else
typedef uint8_t UllageTickStep;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which containers a request reaches.
enum UllageFlowMode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Those of its own part.
  ULLAGE_FLOW_MODE_PART,
  // Those that its part reaches by crossfeed and fuel lines, highest priority first.
  ULLAGE_FLOW_MODE_CROSSFEED,
  // The whole vessel's, highest priority first.
  ULLAGE_FLOW_MODE_VESSEL,
  // The whole vessel's, as one tier.
  ULLAGE_FLOW_MODE_VESSEL_EVEN,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageFlowMode UllageFlowMode;
#else
typedef uint8_t UllageFlowMode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a command does with its resource.
enum UllageVerb
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Takes it from containers.
  ULLAGE_VERB_CONSUME,
  // Puts it in containers, and is held back when they are full.
  ULLAGE_VERB_PRODUCE,
  // Puts it in containers, and throws away what does not fit.
  ULLAGE_VERB_PRODUCE_AND_VENT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageVerb UllageVerb;
#else
typedef uint8_t UllageVerb;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why a request got less than its full rate.
enum UllageCause
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The containers that it reaches hold too little.
  ULLAGE_CAUSE_NONE_LEFT = 1,
  // The containers that it reaches have too little room.
  ULLAGE_CAUSE_NO_ROOM,
  // It reaches no unlocked container of the resource.
  ULLAGE_CAUSE_NONE_REACHABLE,
  // A command's total ran out.
  ULLAGE_CAUSE_TOTAL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageCause UllageCause;
#else
typedef uint8_t UllageCause;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How fluid moves through the fittings of a grid.
enum UllagePipeModel
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Pressure and suction spread from cell to cell, and fluid follows them.
  ULLAGE_PIPE_MODEL_PRESSURE,
  // Connected stores level at once, and pumps move fluid between them in units per second.
  ULLAGE_PIPE_MODEL_SEGMENT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllagePipeModel UllagePipeModel;
#else
typedef uint8_t UllagePipeModel;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a scheduled action does.
enum UllageActionKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Fires `stage` on `vessel`.
  ULLAGE_ACTION_KIND_STAGE,
  // Fires `stage` on whichever vessel holds `part`.
  ULLAGE_ACTION_KIND_STAGE_HOLDING,
  // Docks `guest_part` to `part`, at `pose`.
  ULLAGE_ACTION_KIND_DOCK,
  // Cuts the docking joint at `part`.
  ULLAGE_ACTION_KIND_UNDOCK,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageActionKind UllageActionKind;
#else
typedef uint8_t UllageActionKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What fires a stage while an engine still burns. Any stage fires once nothing burns.
enum UllageStageTrigger
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It fires as soon as what it drops is spent, unless that is a payload.
  ULLAGE_STAGE_TRIGGER_AUTO,
  // Nothing: it waits until no engine burns.
  ULLAGE_STAGE_TRIGGER_BURNOUT,
  // It fires `seconds` after the stage before it.
  ULLAGE_STAGE_TRIGGER_AFTER,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageStageTrigger UllageStageTrigger;
#else
typedef uint8_t UllageStageTrigger;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What happened. Each kind is one bit, so that they can be joined into a set.
enum UllageEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // `request` now gets less than its full rate, because of `limit`.
  ULLAGE_EVENT_KIND_STARVED = 1,
  // `request` runs at its full rate again.
  ULLAGE_EVENT_KIND_RECOVERED = 2,
  // A command of `request` has moved its total.
  ULLAGE_EVENT_KIND_TOTAL_REACHED = 4,
  // All unlocked containers of `resource` and `priority` are now empty.
  ULLAGE_EVENT_KIND_TIER_EMPTY = 8,
  // All unlocked containers of `resource` and `priority` are now full.
  ULLAGE_EVENT_KIND_TIER_FULL = 16,
  // `stage` fired.
  ULLAGE_EVENT_KIND_STAGED = 32,
  // Some parts left, and are now the vessel `other`.
  ULLAGE_EVENT_KIND_SPLIT = 64,
  // The vessel `other` docked.
  ULLAGE_EVENT_KIND_MERGED = 128,
  // The scheduled docking of `part` did not happen: it was in the host's vessel already, or the
  // whole would have passed a limit.
  ULLAGE_EVENT_KIND_NOT_DOCKED = 256,
  // The scheduled undocking of `part` did not happen: it was at no docking joint, or at several.
  ULLAGE_EVENT_KIND_NOT_UNDOCKED = 512,
  // `limit` has kept the fraction of `request` at 0 for its `stop_delay`.
  ULLAGE_EVENT_KIND_STOPPED = 1024,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageEventKind UllageEventKind;
#else
typedef uint32_t UllageEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a fitting is.
enum UllageFittingKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A passive node, open on all six sides.
  ULLAGE_FITTING_KIND_PIPE,
  // A node that is open on one side. Several may share a cell.
  ULLAGE_FITTING_KIND_END,
  // An outlet and an inlet opposite, which share a store.
  ULLAGE_FITTING_KIND_PUMP,
  // A part's containers, with a passive node for each fitting that faces an open side.
  ULLAGE_FITTING_KIND_TANK,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageFittingKind UllageFittingKind;
#else
typedef uint8_t UllageFittingKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A side of a cell.
enum UllageSide
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // -y
  ULLAGE_SIDE_DOWN,
  // +y
  ULLAGE_SIDE_UP,
  // -z
  ULLAGE_SIDE_NORTH,
  // +z
  ULLAGE_SIDE_SOUTH,
  // -x
  ULLAGE_SIDE_WEST,
  // +x
  ULLAGE_SIDE_EAST,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageSide UllageSide;
#else
typedef uint8_t UllageSide;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What is on one side of a pipe, pipe end or pump.
enum UllageCover
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Nothing.
  ULLAGE_COVER_NONE,
  // It closes the side.
  ULLAGE_COVER_SOLID,
  // It leaves the side open.
  ULLAGE_COVER_HOLLOW,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageCover UllageCover;
#else
typedef uint8_t UllageCover;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a shape is.
enum UllageShapeKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Of `size`.
  ULLAGE_SHAPE_KIND_BOX,
  // Of `radius`.
  ULLAGE_SHAPE_KIND_SPHERE,
  // Of `radius` and `height`.
  ULLAGE_SHAPE_KIND_CYLINDER,
  // Of `radius`, with a straight section of `height`.
  ULLAGE_SHAPE_KIND_CAPSULE,
  // Of `radius` at -y, `top_radius` at +y, and `height`.
  ULLAGE_SHAPE_KIND_CONE,
  // The two-sided triangles of `mesh`.
  ULLAGE_SHAPE_KIND_MESH,
  // The convex hull of `mesh`.
  ULLAGE_SHAPE_KIND_HULL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageShapeKind UllageShapeKind;
#else
typedef uint8_t UllageShapeKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How rays are spread over a vessel.
enum UllageSampling
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Each part gets rays to suit its own size.
  ULLAGE_SAMPLING_ADAPTIVE,
  // One grid over the vessel's outline. Parts smaller than a cell may read 0.
  ULLAGE_SAMPLING_GRID,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageSampling UllageSampling;
#else
typedef uint8_t UllageSampling;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a file's bytes are.
enum UllageFileFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A scenario or a KSP2 frame export.
  ULLAGE_FILE_FORMAT_JSON,
  // glTF 2, as text or as GLB.
  ULLAGE_FILE_FORMAT_GLTF,
  // Wavefront OBJ.
  ULLAGE_FILE_FORMAT_OBJ,
  // STL, as text or binary.
  ULLAGE_FILE_FORMAT_STL,
  // A KSP1 craft or save.
  ULLAGE_FILE_FORMAT_KSP1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum UllageFileFormat UllageFileFormat;
#else
typedef uint8_t UllageFileFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A world's state at one moment, without its resources, names and thread settings.
typedef struct UllageSnapshot UllageSnapshot;

// Any number of vessels, and everything that they need.
typedef struct UllageWorld UllageWorld;

// A host's profiler. It must not throw or jump out.
typedef void (*UllageObserver)(void *context, UllageTickStep step);

// A world's time, counted in ticks so that it does not drift.
typedef struct UllageClock {
  // Seconds in one tick.
  double tick;
  // Ticks run so far.
  uint64_t ticks;
  // The time less `ticks * tick`: 0 unless the tick's length has changed.
  double offset;
  // Seconds short of a whole tick that the last warp left for the next.
  double carry;
} UllageClock;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalU64 {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  uint64_t value;
} UllageOptionalU64;

// What a world's arena holds, in bytes.
typedef struct UllageMemory {
  // Taken from the system, until the world is destroyed.
  uint64_t reserved;
  // Held by columns now.
  uint64_t in_use;
  // The most that `reserved` may become.
  struct UllageOptionalU64 ceiling;
} UllageMemory;

// A plain resource.
typedef struct UllageResourceDef {
  // How it flows unless a command says otherwise.
  UllageFlowMode flow;
  // Kilograms per unit.
  double density;
  // Set by the constructors. Leave it.
  uint32_t seal;
} UllageResourceDef;

// A resource or a recipe.
typedef struct UllageResourceId {
  // Its place, from 0, in the order that the world added them.
  uint16_t index;
} UllageResourceId;

// One resource of a recipe.
typedef struct UllageIngredient {
  // A plain resource.
  struct UllageResourceId resource;
  // Its units per unit of the recipe.
  double share;
} UllageIngredient;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalResourceDef {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  struct UllageResourceDef value;
} UllageOptionalResourceDef;

// A point, a direction, or a size along each axis.
typedef struct UllageVec3 {
  double x;
  double y;
  double z;
} UllageVec3;

// A rotation, of any length but 0. No rotation is 0, 0, 0, 1.
typedef struct UllageQuat {
  double x;
  double y;
  double z;
  double w;
} UllageQuat;

// Where one frame lies in another.
typedef struct UllagePose {
  // Metres.
  struct UllageVec3 position;
  struct UllageQuat rotation;
} UllagePose;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalU16 {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  uint16_t value;
} UllageOptionalU16;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalBool {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  bool value;
} UllageOptionalBool;

// A part to add.
typedef struct UllagePartDef {
  // Dry, in kilograms.
  double mass;
  // In the vessel's frame.
  struct UllagePose pose;
  // Makes it a decoupler, which that stage cuts from its parent.
  struct UllageOptionalU16 decoupler_stage;
  // Whether resources pass through it. Unless set, they do for all but a decoupler.
  struct UllageOptionalBool crossfeed;
  // Whether the joint to its parent allows crossfeed.
  bool parent_crossfeed;
  // Added to 10 times its stage to give its containers' priority.
  int32_t priority;
  // Its place in the order of creation. Unless set, as by a save, it comes last.
  struct UllageOptionalU64 order;
  // The host's own.
  uint64_t user_data;
  // Set by the constructors. Leave it.
  uint32_t seal;
} UllagePartDef;

// A part.
typedef struct UllagePartId {
  // 0 is the null handle.
  uint64_t bits;
} UllagePartId;

// A vessel. A docked guest's handle stands for the two together.
typedef struct UllageVesselId {
  // 0 is the null handle.
  uint64_t bits;
} UllageVesselId;

// What tells a vessel from others.
typedef struct UllageVesselInfo {
  // The vessel itself, or the one that it is docked to as a guest.
  struct UllageVesselId id;
  // The part with no parent.
  struct UllagePartId root;
  // If it split off, the decoupler or the part that lost its parent; else null.
  struct UllagePartId origin;
  // The host's own: 0 in a vessel that has just split off.
  uint64_t user_data;
} UllageVesselInfo;

// Some of a resource that a removal handed back.
typedef struct UllageContent {
  struct UllageResourceId resource;
  double units;
} UllageContent;

// Where a part is.
typedef struct UllagePartPlace {
  // The vessel that holds it.
  struct UllageVesselId vessel;
  // Null for the root.
  struct UllagePartId parent;
  // For a decoupler that docking has turned round, the part that it cuts off; else null.
  struct UllagePartId cuts;
  // Which grid its pipes are on: 0, but for the parts of a docked guest.
  uint32_t grid;
} UllagePartPlace;

// What a vessel weighs.
typedef struct UllageMass {
  // Kilograms, with all that it holds.
  double total;
  // Kilograms of the parts alone.
  double dry;
  // Metres in the vessel's frame.
  struct UllageVec3 centre;
} UllageMass;

// A container to add.
typedef struct UllageContainerDef {
  // A plain resource.
  struct UllageResourceId resource;
  // Units that fit.
  double capacity;
  // Units held.
  double stored;
  // Hides it from requests, pipes and reachability.
  bool locked;
  // The host's own.
  uint64_t user_data;
} UllageContainerDef;

// A part's container of one resource.
typedef struct UllageContainerId {
  // 0 is the null handle.
  uint64_t bits;
} UllageContainerId;

// Units held, and the most that fit.
typedef struct UllageAmount {
  double stored;
  double capacity;
} UllageAmount;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalF64 {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  double value;
} UllageOptionalF64;

// A request to add.
typedef struct UllageRequestDef {
  // Whether it runs.
  bool active;
  // The least fraction, from 0 to 1, at which it is accepted.
  double minimum;
  // Higher runs first.
  double priority;
  // Specific impulse in seconds, which makes it an engine.
  struct UllageOptionalF64 isp;
  // It does not run until this stage fires, which also makes it active.
  struct UllageOptionalU16 ignition_stage;
  // The host's key, for `ullage_request_by_key`. One part has each key once.
  struct UllageOptionalU64 key;
  // Its place in the order of creation. Unless set, as by a save, it comes last.
  struct UllageOptionalU64 order;
  // The host's own.
  uint64_t user_data;
  // From 0 to 1. It scales all the request's rates, and the power of the pumps that it drives.
  double throttle;
  // Set by the constructors. Leave it.
  // Seconds for which a shortage has to keep its fraction at 0 before it raises `Stopped`.
  double stop_delay;
  uint32_t seal;
} UllageRequestDef;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalFlowMode {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  UllageFlowMode value;
} UllageOptionalFlowMode;

// Your name for a direction, such as the sun's. It means the same on every vessel.
typedef struct UllageDirectionKey {
  // Any number.
  uint32_t value;
} UllageDirectionKey;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalDirectionKey {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  struct UllageDirectionKey value;
} UllageOptionalDirectionKey;

// One resource or recipe that a request consumes or produces.
typedef struct UllageCommand {
  // A resource or a recipe.
  struct UllageResourceId resource;
  UllageVerb verb;
  // Units per second.
  double rate;
  // Replaces the flow mode of the resource, or of all the recipe's ingredients.
  struct UllageOptionalFlowMode flow;
  // The most units to move in all, after which the request turns inactive.
  struct UllageOptionalF64 total;
  // Multiplies the rate by the square metres that the part shows that way.
  struct UllageOptionalDirectionKey per_area_toward;
  // What it consumes, such as intake air, adds no thrust and limits no delta-v forecast.
  bool ignore_for_isp;
} UllageCommand;

// A request.
typedef struct UllageRequestId {
  // 0 is the null handle.
  uint64_t bits;
} UllageRequestId;

// A change to one ingredient of one command's recipe.
typedef struct UllageIngredientOverride {
  // The command's place in its request, from 0.
  uint32_t command;
  // An ingredient of its recipe.
  struct UllageResourceId resource;
  // Replaces the ingredient's share.
  struct UllageOptionalF64 share;
  // Replaces its flow mode, and the command's.
  struct UllageOptionalFlowMode flow;
} UllageIngredientOverride;

// What held a request back.
typedef struct UllageLimit {
  // The scarcest resource, or that of the command whose total ran out.
  struct UllageResourceId resource;
  UllageCause cause;
} UllageLimit;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalLimit {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  struct UllageLimit value;
} UllageOptionalLimit;

// How a request fared in the last tick, and so far.
typedef struct UllageRequestStatus {
  // Whether it ran and met its minimum.
  bool accepted;
  // The share of its full rate that it got, from 0 to 1.
  double fraction;
  // What held it back, if anything did.
  struct UllageOptionalLimit limit;
  // Seconds of full-rate service in all.
  double served;
  // Units thrown away in all.
  double vented;
  // Whether it has raised `Stopped` and not run since.
  bool stopped;
  // Seconds for which a shortage has kept its fraction at 0, until it has `stopped`; then 0.
  double stalled_seconds;
} UllageRequestStatus;

// A way for resources between two parts of a vessel, besides the joints of its tree.
typedef struct UllageLinkDef {
  // One end: where a fuel line draws from.
  struct UllagePartId from;
  // The other: what a fuel line feeds.
  struct UllagePartId to;
  // One way whatever its parts allow; else both ways, if both allow crossfeed.
  bool is_fuel_line;
  // The host's own.
  uint64_t user_data;
} UllageLinkDef;

// A link or a fuel line.
typedef struct UllageLinkId {
  // 0 is the null handle.
  uint64_t bits;
} UllageLinkId;

// How resources get to and from a part.
typedef struct UllageRouting {
  // Parts that reach each other have the same number, and reach only lower ones.
  uint32_t component;
  // The stage with which it leaves the root, or -1 if it never does.
  int32_t stage;
  // Its containers' priority: the highest drains and fills first.
  int32_t priority;
} UllageRouting;

// Units per second that a vessel's requests move of one resource.
typedef struct UllageFlowRates {
  // Made, with what was then thrown away.
  double produced;
  // Used.
  double consumed;
  // Thrown away.
  double vented;
} UllageFlowRates;

// A pipe, pipe end, pump or tank.
typedef struct UllageFittingId {
  // 0 is the null handle.
  uint64_t bits;
} UllageFittingId;

// How a pump or a pipe end moves fluid.
typedef struct UllagePumpInfo {
  // Units per second of each fluid, at full power. Only the segment model uses it.
  double rate;
  // Units per second that it moved in the last tick, over all fluids. 0 in the pressure model.
  double flow_rate;
  // The request that powers it, or the null handle.
  struct UllageRequestId powered_by;
  // It has no power: its request was removed, or has left the vessel.
  bool is_cut_off;
  // It is a check valve, and so uses neither a rate nor power.
  bool is_check_valve;
} UllagePumpInfo;

// Some of one fluid, in an amount that the segment model may leave fractional.
typedef struct UllageFluidAmount {
  // A plain resource.
  struct UllageResourceId resource;
  double thousandths;
} UllageFluidAmount;

// Two vessels joined by docking.
typedef struct UllageDocking {
  // The guest's handle, which is its own again when it undocks.
  struct UllageVesselId guest;
  // The host's part at the joint.
  struct UllagePartId host_part;
  // The guest's part at the joint.
  struct UllagePartId guest_part;
  // The root that the guest gets back.
  struct UllagePartId guest_root;
  // The origin that it gets back, or null.
  struct UllagePartId origin;
  // The frame that it gets back, in the frame of the whole.
  struct UllagePose pose;
  // The user data that it gets back.
  uint64_t user_data;
} UllageDocking;

// Something that is still to happen. The fields that its kind does not name are 0.
typedef struct UllageScheduledAction {
  // Seconds.
  double time;
  UllageActionKind kind;
  uint16_t stage;
  struct UllageVesselId vessel;
  struct UllagePartId part;
  struct UllagePartId guest_part;
  struct UllagePose pose;
} UllageScheduledAction;

// One point of an engine's isp curve.
typedef struct UllageIspPoint {
  // Ambient pressure in atmospheres.
  double pressure;
  // Specific impulse in seconds.
  double isp;
} UllageIspPoint;

// The thrust of one engine or of a vessel, in the vessel's frame.
typedef struct UllageThrust {
  // Newtons.
  struct UllageVec3 force;
  // Newton-metres about the frame's origin, with each force at its part's position.
  struct UllageVec3 torque;
} UllageThrust;

// When one stage fires, in a delta-v forecast and under auto-staging.
typedef struct UllageStagePolicy {
  // The stage. It is pending until it fires, even with nothing to cut or to ignite.
  uint16_t stage;
  UllageStageTrigger trigger;
  // The delay of the trigger `After`. The others ignore it.
  double seconds;
} UllageStagePolicy;

// A vessel's staging, apart from its policies.
typedef struct UllageStagingState {
  // Whether ticks fire its stages.
  bool auto_stage;
  // The time from which the trigger `After` counts: that of its last stage, or else the time when
  // auto-staging was switched on.
  struct UllageOptionalF64 staged_at;
} UllageStagingState;

// The conditions of a delta-v forecast.
typedef struct UllageDeltaVOptions {
  // The ambient pressure in atmospheres.
  double pressure;
  // Metres per second squared, for thrust-to-weight ratios.
  double gravity;
  // The part whose vessel is followed through the stages, or null for the root.
  struct UllagePartId follow;
  // All that an engine consumes or produces limits it, and not only its propellants.
  bool limit_power;
  // Set by the constructors. Leave it.
  uint32_t seal;
} UllageDeltaVOptions;

// One stage of a delta-v forecast.
typedef struct UllageStageBurn {
  uint32_t stage;
  // From its firing to the next.
  double seconds;
  // Kilograms.
  double start_mass;
  // Kilograms.
  double end_mass;
  // Newtons, at its start.
  double thrust;
  // Metres per second.
  double delta_v;
  // The thrust-to-weight ratio at its start.
  double twr;
  // The highest thrust-to-weight ratio during it.
  double max_twr;
} UllageStageBurn;

// Something that happened. The fields that its kind does not name are 0.
typedef struct UllageVesselEvent {
  // Seconds, at the start of the tick in which or before which it happened.
  double time;
  // Where it happened.
  struct UllageVesselId vessel;
  UllageEventKind kind;
  int32_t priority;
  struct UllageRequestId request;
  struct UllageVesselId other;
  struct UllagePartId part;
  struct UllageLimit limit;
  struct UllageResourceId resource;
  uint16_t stage;
} UllageVesselEvent;

// Kinds of event, joined with `|`.
typedef uint32_t UllageEventKinds;

// Reasons for a warp to end early.
typedef struct UllageWarpOptions {
  // The call costs about this many busy ticks at most. It always makes one tick.
  struct UllageOptionalU64 max_work;
  // The call ends after the first tick that raises one of these.
  UllageEventKinds stop_at;
} UllageWarpOptions;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalVesselEvent {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  struct UllageVesselEvent value;
} UllageOptionalVesselEvent;

// How far a warp got.
typedef struct UllageWarped {
  // Ticks advanced.
  uint64_t ticks;
  // Ticks asked for and not advanced. Pass them to `ullage_warp_ticks` to go on.
  uint64_t ticks_left;
  // What it cost, in the units of `max_work`.
  uint64_t work;
  // The first event of a kind in `stop_at`, if there was one.
  struct UllageOptionalVesselEvent stopped_by;
} UllageWarped;

// When a vessel's stock of a resource will run out or fill up, within the forecast's horizon.
typedef struct UllageResourceForecast {
  struct UllageResourceId resource;
  // Seconds from now.
  struct UllageOptionalF64 empty_in;
  // Seconds from now.
  struct UllageOptionalF64 full_in;
} UllageResourceForecast;

// When a request will first get less than its full rate, and when it will stop.
typedef struct UllageRequestForecast {
  struct UllageRequestId request;
  // Seconds from now.
  double starves_in;
  // What will hold it back.
  struct UllageLimit limit;
  // Seconds until the first run of zeros that raises `Stopped` begins.
  struct UllageOptionalF64 stops_in;
  // What it lacks then.
  struct UllageOptionalLimit stop_limit;
} UllageRequestForecast;

// A cell of the pipes' grid.
typedef struct UllageCell {
  int32_t x;
  int32_t y;
  int32_t z;
} UllageCell;

// A pressure and a suction. Fluid runs toward where pressure less suction is lower.
typedef struct UllageHead {
  // Pushes fluid away. It fades by 1 a node.
  uint16_t pressure;
  // Draws fluid in. It fades by 2 a node.
  uint16_t suction;
} UllageHead;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalHead {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  struct UllageHead value;
} UllageOptionalHead;

// A value for each side of a cell.
typedef struct UllageSidesBool {
  bool down;
  bool up;
  bool north;
  bool south;
  bool west;
  bool east;
} UllageSidesBool;

// A value for each side of a cell.
typedef struct UllageSidesCover {
  UllageCover down;
  UllageCover up;
  UllageCover north;
  UllageCover south;
  UllageCover west;
  UllageCover east;
} UllageSidesCover;

// A pipe, pipe end, pump or tank to add. Fields that are for other kinds are ignored.
typedef struct UllageFittingDef {
  UllageFittingKind kind;
  // On the grid of its part.
  struct UllageCell at;
  // An end's open side, or a pump's outlet.
  UllageSide side;
  // Makes an end active. A pump has 50 and 50 unless it is set.
  struct UllageOptionalHead head;
  // Of its own store, in thousandths of a unit.
  uint32_t capacity;
  // The part whose containers are a tank's store, or an end's if it is not null.
  struct UllagePartId containers_of;
  // The request whose fraction drives a pump, or null for full power.
  struct UllageRequestId powered_by;
  // What `containers_of` or `powered_by` named is gone, so it has no store or no power.
  bool cut_off;
  // A tank's open sides.
  struct UllageSidesBool open;
  // A tank has none.
  struct UllageSidesCover covers;
  // The host's own.
  uint64_t user_data;
  // Set by the constructors. Leave it.
  uint32_t seal;
} UllageFittingDef;

// Some of one fluid.
typedef struct UllageFluid {
  // A plain resource.
  struct UllageResourceId resource;
  // Thousandths of a unit.
  uint32_t amount;
} UllageFluid;

// What one store holds.
typedef struct UllageFluids {
  // How many of the items are in use.
  uint32_t count;
  // Oldest first.
  struct UllageFluid items[ULLAGE_MAX_FLUIDS];
} UllageFluids;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalResourceId {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  struct UllageResourceId value;
} UllageOptionalResourceId;

// A connection between two pipe ends of a vessel, wherever they are.
typedef struct UllageJoinDef {
  struct UllageFittingId first;
  struct UllageFittingId second;
  // The host's own.
  uint64_t user_data;
} UllageJoinDef;

// A join between two pipe ends.
typedef struct UllageJoinId {
  // 0 is the null handle.
  uint64_t bits;
} UllageJoinId;

// One of a connection's two nodes.
typedef struct UllagePort {
  // The fitting that has the node.
  struct UllageFittingId fitting;
  // The side that the connection uses, or a joined end's own side.
  UllageSide side;
  // What the node settles at if every pump that is not cut off has full power.
  struct UllageHead settled;
} UllagePort;

// Two nodes that are connected.
typedef struct UllageConnection {
  struct UllagePort first;
  struct UllagePort second;
  // It is a join, and not a shared face.
  bool is_joined;
  // It is a join or has a tank on one side, and so is served before the others.
  bool is_internal;
} UllageConnection;

// A mesh that colliders share.
typedef struct UllageMeshId {
  // 0 is the null handle.
  uint64_t bits;
} UllageMeshId;

// A solid, centred on its origin with its axis along y, in metres. The fields that its kind does not
// name are ignored.
typedef struct UllageShape {
  UllageShapeKind kind;
  struct UllageVec3 size;
  double radius;
  double top_radius;
  double height;
  struct UllageMeshId mesh;
} UllageShape;

// A collider to add.
typedef struct UllageColliderDef {
  struct UllageShape shape;
  // In its part's frame.
  struct UllagePose pose;
  // Along the shape's own axes. A negative factor mirrors.
  struct UllageVec3 scale;
  // One that is switched off affects nothing.
  bool enabled;
  // The host's own.
  uint64_t user_data;
  // Set by the constructors. Leave it.
  uint32_t seal;
} UllageColliderDef;

// A collider.
typedef struct UllageColliderId {
  // 0 is the null handle.
  uint64_t bits;
} UllageColliderId;

// Something that shades a vessel and is no part of it.
typedef struct UllageOccluder {
  // Another vessel's colliders, or null for `shape`.
  struct UllageVesselId vessel;
  // A solid that belongs to no vessel.
  struct UllageShape shape;
  // Along the shape's own axes.
  struct UllageVec3 scale;
  // Its frame, in that of the vessel that it shades.
  struct UllagePose pose;
} UllageOccluder;

// How one vessel is cast.
typedef struct UllageExposureSettings {
  UllageSampling sampling;
  // Along each side of a grid.
  uint32_t rays;
  // Metres. A grid gets fewer rays where they would be closer than this.
  double min_spacing;
  // Metres that a collider may move before kept areas go out of date.
  double tolerance;
  // The size of its table, if it has one: an even number from 6 up.
  uint32_t table_directions;
  // Seconds after which a complete table is cast again. 0 is never.
  double recast_interval;
  // Set by the constructors. Leave it.
  uint32_t seal;
} UllageExposureSettings;

// A named direction, as it was set.
typedef struct UllageDirection {
  struct UllageDirectionKey key;
  struct UllageVec3 toward;
} UllageDirection;

// Whether an answer is up to date. Only a cap on the casts of a tick keeps one from being so.
typedef struct UllageFreshness {
  // The cap held back a cast that the answer needed.
  bool out_of_date;
  // If so, the seconds since it was cast, and infinite if it never was. Otherwise 0.
  double age;
} UllageFreshness;

// A part's exposure toward a named direction.
typedef struct UllageReading {
  // Square metres.
  double area;
  // The mean of the points hit, in the vessel's frame; 0 where the area is.
  struct UllageVec3 centre;
  struct UllageFreshness freshness;
} UllageReading;

// A part's exposure in one direct cast.
typedef struct UllagePartArea {
  // Square metres.
  double area;
  // The mean of the points hit, in the vessel's frame; 0 where the area is.
  struct UllageVec3 centre;
  // How many of its colliders are switched on.
  uint32_t colliders;
} UllagePartArea;

// Where one ray of an image meets a part.
typedef struct UllagePixel {
  // The part's place in `ullage_parts`.
  uint16_t part;
  // Metres toward the source, from an arbitrary plane.
  float height;
} UllagePixel;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalPixel {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  struct UllagePixel value;
} UllageOptionalPixel;

// The last area cast for a part toward a named direction.
typedef struct UllageKeptArea {
  struct UllagePartId part;
  struct UllageDirectionKey toward;
  // Square metres.
  double area;
  // In the vessel's frame.
  struct UllageVec3 centre;
  // The world's time when it was cast, unless the cap has yet to allow that.
  struct UllageOptionalF64 cast_at;
  // It waits to be cast again.
  bool out_of_date;
  // The host has read it since it was cast.
  bool watched;
} UllageKeptArea;

// The pose that a collider's or an occluder's movement within tolerance is measured from.
typedef struct UllageAnchor {
  // Null for an occluder.
  struct UllageColliderId collider;
  // Its place in `ullage_occluders`.
  uint64_t occluder;
  // In the vessel's frame.
  struct UllagePose pose;
} UllageAnchor;

// How complete a table is, in directions.
typedef struct UllageTableStatus {
  // All of them.
  uint64_t directions;
  // Those that a look-up would not cast.
  uint64_t up_to_date;
  // Those that a budget would: the rest, and any that wait for the periodic recast.
  uint64_t to_cast;
} UllageTableStatus;

// A value that may be absent. All zeros is absent.
typedef struct UllageOptionalU32 {
  // Whether there is a value.
  bool is_set;
  // Ignored unless it is set.
  uint32_t value;
} UllageOptionalU32;

// How a world shares out its casts.
typedef struct UllageCastPolicy {
  // A cap on the casts of a tick and of the look-ups up to the next.
  struct UllageOptionalU32 casts_per_tick;
  // The vessel whose table is cast ahead first, or null.
  struct UllageVesselId active_vessel;
  // The share of that budget, from 0 to 1, which is kept for the other vessels.
  double others_share;
  // Set by the constructors. Leave it.
  uint32_t seal;
} UllageCastPolicy;

// The shares of incoming light or gas that a part reflects: at most 1 together. It absorbs the rest.
typedef struct UllageReflectance {
  // Reflected as by a mirror.
  double specular;
  // Scattered by Lambert's law.
  double diffuse;
} UllageReflectance;

// The push of a source on a part or a vessel. Multiply `force` and `torque` by a pressure.
typedef struct UllageSurfaceLoad {
  // The exposed area, in square metres.
  double area;
  // Square metres, in the vessel's frame.
  struct UllageVec3 force;
  // Cubic metres, about the vessel's origin.
  struct UllageVec3 torque;
} UllageSurfaceLoad;

// A host's job system. It calls `ullage_run_job(world, i)` for each `i` below `count`, in any order
// and on any threads, and returns when those calls have. It must not throw or jump out.
typedef void (*UllageExecutor)(void *context, const struct UllageWorld *world, size_t count);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why the calling thread's latest failed call failed, in UTF-8, or "" if none has. The thread's
// next failure overwrites it.
const char *ullage_last_error(void);

// The library's version, such as "0.1.0".
const char *ullage_version(void);

// Fails unless the library was built from the declarations that you compiled against. Call it
// first, with `ULLAGE_ABI`.
UllageStatus ullage_check_abi(uint64_t abi);

// Makes an empty world with a tick of 0.02 s, on one thread.
UllageStatus ullage_world_create(struct UllageWorld **created);

// Frees a world. Its pointer must not be used again.
UllageStatus ullage_world_destroy(struct UllageWorld *world);

// Compiles what edits have outdated, so that ticks allocate nothing until the next change of
// structure. Ticks and queries do so by themselves; this only chooses the moment.
UllageStatus ullage_prepare(struct UllageWorld *world);

// Advances every vessel by one tick. On a prepared world it allocates nothing.
UllageStatus ullage_tick(struct UllageWorld *world);

// As `ullage_tick`, and calls the observer on the calling thread as each step ends.
UllageStatus ullage_tick_observed(struct UllageWorld *world,
                                  UllageObserver observer,
                                  void *context);

// Seconds since the start.
UllageStatus ullage_time(const struct UllageWorld *world, double *seconds);

// The tick's length and how many have run.
UllageStatus ullage_clock(const struct UllageWorld *world, struct UllageClock *clock);

// Sets the whole clock, as when loading a save.
UllageStatus ullage_set_clock(struct UllageWorld *world, const struct UllageClock *clock);

// Sets the seconds in a tick from now on. It may change on every tick.
UllageStatus ullage_set_tick_length(struct UllageWorld *world, double seconds);

// What the arena holds. Scratch, events, meshes, names and about 17 kB a vessel are outside it.
UllageStatus ullage_memory(const struct UllageWorld *world, struct UllageMemory *memory);

// Takes memory from the system now, for the arena to grow into.
UllageStatus ullage_reserve_memory(struct UllageWorld *world, uint64_t bytes);

// Refuses any addition, staging or docking that, with its compile, may grow the arena past a
// ceiling, if one is set. The world then still ticks, saves and shrinks.
UllageStatus ullage_set_memory_ceiling(struct UllageWorld *world, struct UllageOptionalU64 bytes);

// Makes an empty snapshot.
UllageStatus ullage_snapshot_create(struct UllageSnapshot **created);

// Frees a snapshot, before or after its world. Its pointer must not be used again.
UllageStatus ullage_snapshot_destroy(struct UllageSnapshot *snapshot);

// Prepares the world and copies its state over a snapshot. It allocates nothing if the snapshot has
// held as much before.
UllageStatus ullage_take_snapshot(struct UllageWorld *world, struct UllageSnapshot *snapshot);

// Goes back to a snapshot of this world, without allocating. Handles that were valid then are valid
// again, and those made since are stale.
UllageStatus ullage_restore(struct UllageWorld *world, const struct UllageSnapshot *snapshot);

// A resource that flows by crossfeed and weighs nothing.
struct UllageResourceDef ullage_resource_def_default(void);

// Adds a plain resource.
UllageStatus ullage_add_resource(struct UllageWorld *world,
                                 const struct UllageResourceDef *def,
                                 struct UllageResourceId *resource);

// Adds a fixed mix of plain resources.
UllageStatus ullage_add_recipe(struct UllageWorld *world,
                               const struct UllageIngredient *ingredients,
                               size_t ingredient_count,
                               struct UllageResourceId *recipe);

// How many resources and recipes there are.
UllageStatus ullage_resource_count(const struct UllageWorld *world, size_t *count);

// A plain resource as it was added. For a recipe it is absent.
UllageStatus ullage_resource(const struct UllageWorld *world,
                             struct UllageResourceId resource,
                             struct UllageOptionalResourceDef *def);

// A recipe's ingredients. A plain resource has none.
UllageStatus ullage_ingredients(const struct UllageWorld *world,
                                struct UllageResourceId recipe,
                                struct UllageIngredient *ingredients,
                                size_t capacity,
                                size_t *count);

// A part at the origin that weighs nothing and allows crossfeed.
struct UllagePartDef ullage_part_def_default(void);

// Adds a vessel of one part, its root.
UllageStatus ullage_add_vessel(struct UllageWorld *world,
                               const struct UllagePartDef *def,
                               struct UllagePartId *root,
                               struct UllageVesselId *vessel);

// The vessels, in order of creation. A docked guest is not listed.
UllageStatus ullage_vessels(const struct UllageWorld *world,
                            struct UllageVesselId *vessels,
                            size_t capacity,
                            size_t *count);

// A vessel's root, origin and user data.
UllageStatus ullage_vessel(const struct UllageWorld *world,
                           struct UllageVesselId vessel,
                           struct UllageVesselInfo *info);

// Sets a vessel's user data.
UllageStatus ullage_set_vessel_user_data(struct UllageWorld *world,
                                         struct UllageVesselId vessel,
                                         uint64_t user_data);

// Sets a vessel's origin, as when loading a save.
UllageStatus ullage_restore_origin(struct UllageWorld *world,
                                   struct UllageVesselId vessel,
                                   struct UllagePartId origin);

// Removes a vessel with its parts and docked guests. `ullage_removed_contents` lists what it held.
UllageStatus ullage_remove_vessel(struct UllageWorld *world, struct UllageVesselId vessel);

// Adds a part below another.
UllageStatus ullage_add_part(struct UllageWorld *world,
                             struct UllagePartId parent,
                             const struct UllagePartDef *def,
                             struct UllagePartId *part);

// Removes a part with all that it owns. Each of its children becomes the root of a new vessel: see
// `ullage_pieces` and `ullage_removed_contents`. If it was the root, its own vessel is gone.
UllageStatus ullage_remove_part(struct UllageWorld *world, struct UllagePartId part);

// What the containers and pipes of the last part or vessel removed held, in order of resource.
UllageStatus ullage_removed_contents(const struct UllageWorld *world,
                                     struct UllageContent *contents,
                                     size_t capacity,
                                     size_t *count);

// The new vessels made by the last call of `ullage_fire_stage`, `ullage_remove_part` or
// `ullage_remove_vessel`.
UllageStatus ullage_pieces(const struct UllageWorld *world,
                           struct UllageVesselId *pieces,
                           size_t capacity,
                           size_t *count);

// A part as it is now.
UllageStatus ullage_part(const struct UllageWorld *world,
                         struct UllagePartId part,
                         struct UllagePartDef *def);

// A part's vessel and parent.
UllageStatus ullage_part_place(const struct UllageWorld *world,
                               struct UllagePartId part,
                               struct UllagePartPlace *place);

// A vessel's parts in order of creation, which is the order of every column by part.
UllageStatus ullage_parts(struct UllageWorld *world,
                          struct UllageVesselId vessel,
                          struct UllagePartId *parts,
                          size_t capacity,
                          size_t *count);

// Sets a part's dry mass, in place.
UllageStatus ullage_set_part_mass(struct UllageWorld *world,
                                  struct UllagePartId part,
                                  double kilograms);

// Moves a part and its colliders in the vessel's frame, in place. Its children stay.
UllageStatus ullage_set_part_pose(struct UllageWorld *world,
                                  struct UllagePartId part,
                                  const struct UllagePose *pose);

// Sets whether resources pass through a part.
UllageStatus ullage_set_crossfeed(struct UllageWorld *world, struct UllagePartId part, bool allow);

// Sets whether the joint to a part's parent allows crossfeed.
UllageStatus ullage_set_parent_crossfeed(struct UllageWorld *world,
                                         struct UllagePartId part,
                                         bool allow);

// Sets the offset to the priority of a part's containers.
UllageStatus ullage_set_part_priority(struct UllageWorld *world,
                                      struct UllagePartId part,
                                      int32_t priority);

// Makes a part a decoupler of a stage, or no decoupler. Its crossfeed stays as it is.
UllageStatus ullage_set_decoupler_stage(struct UllageWorld *world,
                                        struct UllagePartId part,
                                        struct UllageOptionalU16 stage);

// Puts back `cuts` and `grid` of `ullage_part_place` when loading a save, after the vessel's parts
// and before its pipes.
UllageStatus ullage_restore_part_place(struct UllageWorld *world,
                                       struct UllagePartId part,
                                       struct UllagePartId optional_cuts,
                                       uint32_t grid);

// Moves a part, with all below it, to another parent in the same vessel.
UllageStatus ullage_reattach_part(struct UllageWorld *world,
                                  struct UllagePartId part,
                                  struct UllagePartId parent);

// A vessel's mass and centre of mass.
UllageStatus ullage_mass(struct UllageWorld *world,
                         struct UllageVesselId vessel,
                         struct UllageMass *mass);

// Kilograms of a part with what its containers and pipes hold.
UllageStatus ullage_part_mass(struct UllageWorld *world,
                              struct UllagePartId part,
                              double *kilograms);

// Every part's kilograms with what it holds, in the order of `ullage_parts`.
UllageStatus ullage_read_masses(struct UllageWorld *world,
                                struct UllageVesselId vessel,
                                double *masses,
                                size_t capacity,
                                size_t *count);

// An unlocked container of the first resource, with no room.
struct UllageContainerDef ullage_container_def_default(void);

// A full container.
struct UllageContainerDef ullage_container_def_full(struct UllageResourceId resource,
                                                    double capacity);

// An empty container.
struct UllageContainerDef ullage_container_def_empty(struct UllageResourceId resource,
                                                     double capacity);

// Gives a part a container of a resource that it has none of.
UllageStatus ullage_add_container(struct UllageWorld *world,
                                  struct UllagePartId part,
                                  const struct UllageContainerDef *def,
                                  struct UllageContainerId *container);

// Removes a container, and hands it back with what it held.
UllageStatus ullage_remove_container(struct UllageWorld *world,
                                     struct UllageContainerId container,
                                     struct UllageContainerDef *def);

// A part's container of a resource, or the null handle.
UllageStatus ullage_find_container(const struct UllageWorld *world,
                                   struct UllagePartId part,
                                   struct UllageResourceId resource,
                                   struct UllageContainerId *container);

// A container as it is now.
UllageStatus ullage_container(const struct UllageWorld *world,
                              struct UllageContainerId container,
                              struct UllageContainerDef *def);

// The part that holds a container.
UllageStatus ullage_container_part(const struct UllageWorld *world,
                                   struct UllageContainerId container,
                                   struct UllagePartId *part);

// A vessel's containers, by part and then as added: the order of every column by container.
UllageStatus ullage_containers(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageContainerId *containers,
                               size_t capacity,
                               size_t *count);

// What every container holds, in the order of `ullage_containers`.
UllageStatus ullage_read_stored(struct UllageWorld *world,
                                struct UllageVesselId vessel,
                                double *stored,
                                size_t capacity,
                                size_t *count);

// Every container's capacity, in the order of `ullage_containers`.
UllageStatus ullage_read_capacities(struct UllageWorld *world,
                                    struct UllageVesselId vessel,
                                    double *capacities,
                                    size_t capacity,
                                    size_t *count);

// Sets what a container holds, in place.
UllageStatus ullage_set_stored(struct UllageWorld *world,
                               struct UllageContainerId container,
                               double units);

// Sets a container's capacity in place, and hands back the units that no longer fit.
UllageStatus ullage_set_capacity(struct UllageWorld *world,
                                 struct UllageContainerId container,
                                 double units,
                                 double *spilled);

// Hides a container from requests, pipes and reachability, or shows it again.
UllageStatus ullage_set_locked(struct UllageWorld *world,
                               struct UllageContainerId container,
                               bool locked);

// Moves up to `units` between two containers of one resource, whatever their vessels, routes and
// locks, and gives the units moved.
UllageStatus ullage_transfer(struct UllageWorld *world,
                             struct UllageContainerId from,
                             struct UllageContainerId to,
                             double units,
                             double *moved);

// What one part holds of a resource, locked or not.
UllageStatus ullage_part_amount(const struct UllageWorld *world,
                                struct UllagePartId part,
                                struct UllageResourceId resource,
                                struct UllageAmount *amount);

// What a whole vessel's containers hold of a resource, locked or not.
UllageStatus ullage_vessel_amount(struct UllageWorld *world,
                                  struct UllageVesselId vessel,
                                  struct UllageResourceId resource,
                                  struct UllageAmount *amount);

// An active request with no minimum.
struct UllageRequestDef ullage_request_def_default(void);

// Takes `rate` units per second.
struct UllageCommand ullage_command_consume(struct UllageResourceId resource, double rate);

// Makes `rate` units per second.
struct UllageCommand ullage_command_produce(struct UllageResourceId resource, double rate);

// Gives a part a request with these commands.
UllageStatus ullage_add_request(struct UllageWorld *world,
                                struct UllagePartId part,
                                const struct UllageRequestDef *def,
                                const struct UllageCommand *commands,
                                size_t command_count,
                                struct UllageRequestId *request);

// A part's request with that key, or the null handle.
UllageStatus ullage_find_request(const struct UllageWorld *world,
                                 struct UllagePartId part,
                                 uint64_t key,
                                 struct UllageRequestId *request);

// A part's request with that key. If it has none, it gets an active one with no commands.
UllageStatus ullage_request_by_key(struct UllageWorld *world,
                                   struct UllagePartId part,
                                   uint64_t key,
                                   struct UllageRequestId *request);

// Removes a request, and hands back its definition. A pump that it powered has no power.
UllageStatus ullage_remove_request(struct UllageWorld *world,
                                   struct UllageRequestId request,
                                   struct UllageRequestDef *def);

// A request's settings as they are now.
UllageStatus ullage_request(const struct UllageWorld *world,
                            struct UllageRequestId request,
                            struct UllageRequestDef *def);

// The part that a request belongs to.
UllageStatus ullage_request_part(const struct UllageWorld *world,
                                 struct UllageRequestId request,
                                 struct UllagePartId *part);

// A vessel's requests in order of creation, which is the order of every column by request.
UllageStatus ullage_requests(struct UllageWorld *world,
                             struct UllageVesselId vessel,
                             struct UllageRequestId *requests,
                             size_t capacity,
                             size_t *count);

// Switches a request on or off, in place. One that waits for a stage goes on waiting.
UllageStatus ullage_set_active(struct UllageWorld *world,
                               struct UllageRequestId request,
                               bool active);

// Has a request wait for a stage, or stop waiting, in place.
UllageStatus ullage_set_ignition_stage(struct UllageWorld *world,
                                       struct UllageRequestId request,
                                       struct UllageOptionalU16 stage);

// Sets the least fraction at which a request is accepted, in place.
UllageStatus ullage_set_minimum(struct UllageWorld *world,
                                struct UllageRequestId request,
                                double minimum);

// Sets a request's throttle from 0 to 1, in place. It scales all the request's rates.
UllageStatus ullage_set_throttle(struct UllageWorld *world,
                                 struct UllageRequestId request,
                                 double throttle);

// Sets a request's `stop_delay` in seconds, in place.
UllageStatus ullage_set_stop_delay(struct UllageWorld *world,
                                   struct UllageRequestId request,
                                   double seconds);

// Sets which requests run before others: higher first.
UllageStatus ullage_set_request_priority(struct UllageWorld *world,
                                         struct UllageRequestId request,
                                         double priority);

// Sets an engine's specific impulse in seconds, in place. Without one it is no engine.
UllageStatus ullage_set_isp(struct UllageWorld *world,
                            struct UllageRequestId request,
                            struct UllageOptionalF64 isp);

// Replaces a request's commands. If only rates and totals differ, that is done in place.
UllageStatus ullage_set_commands(struct UllageWorld *world,
                                 struct UllageRequestId request,
                                 const struct UllageCommand *commands,
                                 size_t command_count);

// As `ullage_set_commands`, with changes to their recipes, which must be in order of command.
UllageStatus ullage_set_commands_with_overrides(struct UllageWorld *world,
                                                struct UllageRequestId request,
                                                const struct UllageCommand *commands,
                                                size_t command_count,
                                                const struct UllageIngredientOverride *overrides,
                                                size_t override_count);

// A request's commands.
UllageStatus ullage_commands(const struct UllageWorld *world,
                             struct UllageRequestId request,
                             struct UllageCommand *commands,
                             size_t capacity,
                             size_t *count);

// The changes that one of a request's commands, counted from 0, makes to its recipe.
UllageStatus ullage_ingredient_overrides(const struct UllageWorld *world,
                                         struct UllageRequestId request,
                                         size_t command,
                                         struct UllageIngredientOverride *overrides,
                                         size_t capacity,
                                         size_t *count);

// Sets the rate of one of a request's commands, counted from 0, in place.
UllageStatus ullage_set_rate(struct UllageWorld *world,
                             struct UllageRequestId request,
                             size_t command,
                             double rate);

// The rate of every command of a vessel, by request in the order of `ullage_requests`.
UllageStatus ullage_read_rates(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               double *rates,
                               size_t capacity,
                               size_t *count);

// Sets the rate of every command of a vessel in place, in the order of `ullage_read_rates`.
UllageStatus ullage_set_rates(struct UllageWorld *world,
                              struct UllageVesselId vessel,
                              const double *rates,
                              size_t rate_count);

// The units that a command has still to move, if it has a total.
UllageStatus ullage_total_left(const struct UllageWorld *world,
                               struct UllageRequestId request,
                               size_t command,
                               struct UllageOptionalF64 *units);

// Sets the units that a command with a total has still to move, in place.
UllageStatus ullage_set_total_left(struct UllageWorld *world,
                                   struct UllageRequestId request,
                                   size_t command,
                                   double units);

// How a request fared.
UllageStatus ullage_request_status(const struct UllageWorld *world,
                                   struct UllageRequestId request,
                                   struct UllageRequestStatus *status);

// Sets how a request has fared, as when loading a save.
UllageStatus ullage_restore_request_status(struct UllageWorld *world,
                                           struct UllageRequestId request,
                                           const struct UllageRequestStatus *status);

// Every request's fraction of the last tick, in the order of `ullage_requests`.
UllageStatus ullage_read_fractions(struct UllageWorld *world,
                                   struct UllageVesselId vessel,
                                   double *fractions,
                                   size_t capacity,
                                   size_t *count);

// Every request's seconds of full-rate service, in the order of `ullage_requests`.
UllageStatus ullage_read_served(struct UllageWorld *world,
                                struct UllageVesselId vessel,
                                double *served,
                                size_t capacity,
                                size_t *count);

// Whether each request was accepted in the last tick, in the order of `ullage_requests`.
UllageStatus ullage_read_accepted(struct UllageWorld *world,
                                  struct UllageVesselId vessel,
                                  bool *accepted,
                                  size_t capacity,
                                  size_t *count);

// A further joint that allows crossfeed.
struct UllageLinkDef ullage_link_def_joint(struct UllagePartId from, struct UllagePartId to);

// A fuel line, by which `to` reaches whatever `from` reaches.
struct UllageLinkDef ullage_link_def_fuel_line(struct UllagePartId from, struct UllagePartId to);

// Adds a link or a fuel line.
UllageStatus ullage_add_link(struct UllageWorld *world,
                             const struct UllageLinkDef *def,
                             struct UllageLinkId *link);

// Removes a link or a fuel line, and hands it back.
UllageStatus ullage_remove_link(struct UllageWorld *world,
                                struct UllageLinkId link,
                                struct UllageLinkDef *def);

// A link or a fuel line.
UllageStatus ullage_link(const struct UllageWorld *world,
                         struct UllageLinkId link,
                         struct UllageLinkDef *def);

// A vessel's links and fuel lines.
UllageStatus ullage_links(struct UllageWorld *world,
                          struct UllageVesselId vessel,
                          struct UllageLinkId *links,
                          size_t capacity,
                          size_t *count);

// What a request on a part would reach of a resource, in `mode` or else the resource's own.
UllageStatus ullage_reachable_amount(struct UllageWorld *world,
                                     struct UllagePartId part,
                                     struct UllageResourceId resource,
                                     struct UllageOptionalFlowMode mode,
                                     struct UllageAmount *amount);

// Whether a request on `from` reaches the containers of `to` by crossfeed and fuel lines.
UllageStatus ullage_crossfeeds(struct UllageWorld *world,
                               struct UllagePartId from,
                               struct UllagePartId to,
                               bool *reaches);

// Each part's component and priority, in the order of `ullage_parts`.
UllageStatus ullage_read_routing(struct UllageWorld *world,
                                 struct UllageVesselId vessel,
                                 struct UllageRouting *routing,
                                 size_t capacity,
                                 size_t *count);

// How fast a vessel's requests move a resource, at their fractions of the last tick.
UllageStatus ullage_flow_rates(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageResourceId resource,
                               struct UllageFlowRates *rates);

// Sets the model of all of a vessel's fittings, present and future. No fluid is lost: what the
// pressure model's stores cannot hold goes to the vessel's containers, or the call is refused.
UllageStatus ullage_set_pipe_model(struct UllageWorld *world,
                                   struct UllageVesselId vessel,
                                   UllagePipeModel model);

// Like `ullage_set_pipe_model`, for the grid of one part: each docked guest has its own.
UllageStatus ullage_set_grid_pipe_model(struct UllageWorld *world,
                                        struct UllagePartId part,
                                        UllagePipeModel model);

// The model of the fittings on a part's grid.
UllageStatus ullage_get_pipe_model(const struct UllageWorld *world,
                                   struct UllagePartId part,
                                   UllagePipeModel *model);

// A pump's or a pipe end's rate and power, and what it moved in the last tick.
UllageStatus ullage_get_pump(const struct UllageWorld *world,
                             struct UllageFittingId fitting,
                             struct UllagePumpInfo *info);

// Sets the units per second that a pump or an active pipe end moves of each fluid at full power in
// the segment model, in place.
UllageStatus ullage_set_pump_rate(struct UllageWorld *world,
                                  struct UllageFittingId fitting,
                                  double rate);

// Makes a pump of the segment model a check valve, or a pump of the default rate again.
UllageStatus ullage_set_check_valve(struct UllageWorld *world,
                                    struct UllageFittingId pump,
                                    bool is_valve);

// Restores the flow rate that `ullage_get_pump` gave, as when loading a save.
UllageStatus ullage_restore_flow_rate(struct UllageWorld *world,
                                      struct UllageFittingId fitting,
                                      double flow_rate);

// Whether a fitting of the segment model pumps nothing because its two sides are one segment.
UllageStatus ullage_is_pump_bypassed(struct UllageWorld *world,
                                     struct UllageFittingId fitting,
                                     bool *is_bypassed);

// Every fluid in a fitting's own store, with its exact amount.
UllageStatus ullage_get_fluid_amounts(const struct UllageWorld *world,
                                      struct UllageFittingId fitting,
                                      struct UllageFluidAmount *fluids,
                                      size_t capacity,
                                      size_t *count);

// Like `ullage_set_fluids`, for what `ullage_get_fluid_amounts` gave.
UllageStatus ullage_set_fluid_amounts(struct UllageWorld *world,
                                      struct UllageFittingId fitting,
                                      const struct UllageFluidAmount *fluids,
                                      size_t fluid_count);

// Fires a stage: lights the requests that wait for it, then cuts its decouplers. `ullage_pieces`
// lists the new vessels.
UllageStatus ullage_fire_stage(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               uint16_t stage);

// The highest stage that still has a decoupler to cut or a request to light, if any has.
UllageStatus ullage_next_stage(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageOptionalU16 *stage);

// Joins two vessels at a part of each, with the guest's frame at `pose` in the host's.
UllageStatus ullage_dock(struct UllageWorld *world,
                         struct UllagePartId host_part,
                         struct UllagePartId guest_part,
                         const struct UllagePose *pose);

// Cuts the docking joint at a part, and gives the guest, which has its root and frame back.
UllageStatus ullage_undock(struct UllageWorld *world,
                           struct UllagePartId part,
                           struct UllageVesselId *guest);

// The docking joints in a vessel.
UllageStatus ullage_dockings(struct UllageWorld *world,
                             struct UllageVesselId vessel,
                             struct UllageDocking *dockings,
                             size_t capacity,
                             size_t *count);

// Marks a joint that is already there as a docking, as when loading a save, and gives the guest's
// new handle.
UllageStatus ullage_restore_docking(struct UllageWorld *world,
                                    const struct UllageDocking *docking,
                                    struct UllageVesselId *guest);

// Fires a stage at the start of the tick nearest to a time. Memory is set aside ahead, so that tick
// allocates nothing. An action that can no longer be done by then is dropped.
UllageStatus ullage_schedule_stage(struct UllageWorld *world,
                                   double time,
                                   struct UllageVesselId vessel,
                                   uint16_t stage);

// As `ullage_schedule_stage`, on whichever vessel holds a part by then.
UllageStatus ullage_schedule_stage_holding(struct UllageWorld *world,
                                           double time,
                                           struct UllagePartId part,
                                           uint16_t stage);

// As `ullage_dock`, at a set time.
UllageStatus ullage_schedule_dock(struct UllageWorld *world,
                                  double time,
                                  struct UllagePartId host_part,
                                  struct UllagePartId guest_part,
                                  const struct UllagePose *pose);

// As `ullage_undock`, at a set time.
UllageStatus ullage_schedule_undock(struct UllageWorld *world,
                                    double time,
                                    struct UllagePartId part);

// What is still to happen, in the order that it will.
UllageStatus ullage_scheduled(struct UllageWorld *world,
                              struct UllageScheduledAction *actions,
                              size_t capacity,
                              size_t *count);

// Forgets all that is still to happen.
UllageStatus ullage_clear_schedule(struct UllageWorld *world);

// Sets the direction of an engine's thrust in its part's frame, which is +y unless set. A length
// below 1 scales the thrust, and a length above 1 counts as 1.
UllageStatus ullage_set_thrust_direction(struct UllageWorld *world,
                                         struct UllageRequestId request,
                                         struct UllageVec3 direction);

// The direction of an engine's thrust in its part's frame, as it was given.
UllageStatus ullage_get_thrust_direction(const struct UllageWorld *world,
                                         struct UllageRequestId request,
                                         struct UllageVec3 *direction);

// Makes a request an engine whose isp follows the ambient pressure: linear between the points, which
// go by rising pressure, and constant past the ends. `ullage_set_isp` removes the curve.
UllageStatus ullage_set_isp_curve(struct UllageWorld *world,
                                  struct UllageRequestId request,
                                  const struct UllageIspPoint *points,
                                  size_t point_count);

// An engine's isp curve, which is empty if it has none.
UllageStatus ullage_get_isp_curve(const struct UllageWorld *world,
                                  struct UllageRequestId request,
                                  struct UllageIspPoint *points,
                                  size_t capacity,
                                  size_t *count);

// An engine's thrust at an ambient pressure in atmospheres, from its fraction in the last tick and
// its present throttle and rates. It is zero for a request that is no engine.
UllageStatus ullage_compute_thrust(struct UllageWorld *world,
                                   struct UllageRequestId request,
                                   double pressure,
                                   struct UllageThrust *thrust);

// The sum of `ullage_compute_thrust` over a vessel's engines.
UllageStatus ullage_compute_vessel_thrust(struct UllageWorld *world,
                                          struct UllageVesselId vessel,
                                          double pressure,
                                          struct UllageThrust *thrust);

// `ullage_compute_thrust` for every request, in the order of `ullage_requests`.
UllageStatus ullage_read_thrusts(struct UllageWorld *world,
                                 struct UllageVesselId vessel,
                                 double pressure,
                                 struct UllageThrust *thrusts,
                                 size_t capacity,
                                 size_t *count);

// Replaces a vessel's stage policies, which may be in any order. A stage that is not listed has the
// trigger `Auto`. Firing a stage removes its policy.
UllageStatus ullage_set_stage_policies(struct UllageWorld *world,
                                       struct UllageVesselId vessel,
                                       const struct UllageStagePolicy *policies,
                                       size_t policy_count);

// A vessel's stage policies, in firing order.
UllageStatus ullage_get_stage_policies(const struct UllageWorld *world,
                                       struct UllageVesselId vessel,
                                       struct UllageStagePolicy *policies,
                                       size_t capacity,
                                       size_t *count);

// Whether a vessel stages by itself, and when it last staged.
UllageStatus ullage_get_staging_state(const struct UllageWorld *world,
                                      struct UllageVesselId vessel,
                                      struct UllageStagingState *state);

// Sets what `ullage_get_staging_state` gives, as when loading a save.
UllageStatus ullage_restore_staging_state(struct UllageWorld *world,
                                          struct UllageVesselId vessel,
                                          const struct UllageStagingState *state);

// Has each tick or warp fire the vessel's next stage when the staging rule says so. An engine counts
// as burning while it has propellant, so a closed throttle fires nothing.
UllageStatus ullage_set_auto_stage(struct UllageWorld *world,
                                   struct UllageVesselId vessel,
                                   bool auto_stage);

// In vacuum and standard gravity, following the root.
struct UllageDeltaVOptions ullage_delta_v_options_default(void);

// Each stage's burn, in firing order. `endless` gets an engine that never stops, which cuts the
// last stage short, or else the null handle.
UllageStatus ullage_delta_v(struct UllageWorld *world,
                            struct UllageVesselId vessel,
                            struct UllageRequestId *endless,
                            struct UllageStageBurn *stages,
                            size_t capacity,
                            size_t *count);

// As `ullage_delta_v`, under other conditions than the default ones.
UllageStatus ullage_compute_delta_v(struct UllageWorld *world,
                                    struct UllageVesselId vessel,
                                    const struct UllageDeltaVOptions *options,
                                    struct UllageRequestId *endless,
                                    struct UllageStageBurn *stages,
                                    size_t capacity,
                                    size_t *count);

// What happened in the last tick or warp, in order, with the stagings, splits and merges made by
// calls just before it and since. So a call's events are listed at once, and again after the next
// tick: read the list once after each tick.
UllageStatus ullage_events(const struct UllageWorld *world,
                           struct UllageVesselEvent *events,
                           size_t capacity,
                           size_t *count);

// No reason to end early.
struct UllageWarpOptions ullage_warp_options_default(void);

// Advances to the state that single ticks would reach. What falls short of a whole tick is carried
// to the next call. On a prepared world it allocates nothing.
UllageStatus ullage_warp(struct UllageWorld *world,
                         double seconds,
                         const struct UllageWarpOptions *options,
                         struct UllageWarped *warped);

// As `ullage_warp`, by a number of ticks.
UllageStatus ullage_warp_ticks(struct UllageWorld *world,
                               uint64_t ticks,
                               const struct UllageWarpOptions *options,
                               struct UllageWarped *warped);

// As `ullage_warp`, but only the events of `requests` can end it or, if there are none, only those
// of `optional_vessel`. If that is the null handle too, every event can.
UllageStatus ullage_warp_scoped(struct UllageWorld *world,
                                double seconds,
                                const struct UllageWarpOptions *options,
                                struct UllageVesselId optional_vessel,
                                const struct UllageRequestId *requests,
                                size_t request_count,
                                struct UllageWarped *warped);

// As `ullage_warp_scoped`, by a number of ticks.
UllageStatus ullage_warp_ticks_scoped(struct UllageWorld *world,
                                      uint64_t ticks,
                                      const struct UllageWarpOptions *options,
                                      struct UllageVesselId optional_vessel,
                                      const struct UllageRequestId *requests,
                                      size_t request_count,
                                      struct UllageWarped *warped);

// Looks up to `horizon` seconds ahead for a vessel, changing nothing, and gives how far it looked.
// `ullage_resource_forecasts` and `ullage_request_forecasts` list what it saw.
UllageStatus ullage_forecast(struct UllageWorld *world,
                             struct UllageVesselId vessel,
                             double horizon,
                             double *seconds);

// The resources of the last forecast.
UllageStatus ullage_resource_forecasts(const struct UllageWorld *world,
                                       struct UllageResourceForecast *forecasts,
                                       size_t capacity,
                                       size_t *count);

// The requests that starve in the last forecast, soonest first.
UllageStatus ullage_request_forecasts(const struct UllageWorld *world,
                                      struct UllageRequestForecast *forecasts,
                                      size_t capacity,
                                      size_t *count);

// A pipe that holds 500 thousandths.
struct UllageFittingDef ullage_fitting_def_pipe(struct UllageCell at);

// A passive pipe end that holds 500 thousandths.
struct UllageFittingDef ullage_fitting_def_end(struct UllageCell at, UllageSide side);

// A pump at full power that holds 125 thousandths, with a pressure and a suction of 50.
struct UllageFittingDef ullage_fitting_def_pump(struct UllageCell at, UllageSide facing);

// A tank that is open on all sides.
struct UllageFittingDef ullage_fitting_def_tank(struct UllageCell at,
                                                struct UllagePartId containers_of);

// Adds an empty pipe, pipe end, pump or tank. It lies on its part's grid, and leaves with that part.
UllageStatus ullage_add_fitting(struct UllageWorld *world,
                                struct UllagePartId part,
                                const struct UllageFittingDef *def,
                                struct UllageFittingId *fitting);

// Removes a fitting with its joins, and hands back what its own store held.
UllageStatus ullage_remove_fitting(struct UllageWorld *world,
                                   struct UllageFittingId fitting,
                                   struct UllageFluids *held);

// A fitting's settings as they are now.
UllageStatus ullage_fitting(const struct UllageWorld *world,
                            struct UllageFittingId fitting,
                            struct UllageFittingDef *def);

// The part that a fitting leaves with.
UllageStatus ullage_fitting_part(const struct UllageWorld *world,
                                 struct UllageFittingId fitting,
                                 struct UllagePartId *part);

// A vessel's fittings by cell, grid and side: the order of every column by fitting.
UllageStatus ullage_fittings(struct UllageWorld *world,
                             struct UllageVesselId vessel,
                             struct UllageFittingId *fittings,
                             size_t capacity,
                             size_t *count);

// Sets a pipe end's or a pump's pressure and suction, in place. Without them an end is passive.
UllageStatus ullage_set_head(struct UllageWorld *world,
                             struct UllageFittingId fitting,
                             struct UllageOptionalHead head);

// Has a request's fraction and throttle drive a pump or an active pipe end. With the null handle it
// always has full power.
UllageStatus ullage_set_power(struct UllageWorld *world,
                              struct UllageFittingId pump,
                              struct UllageRequestId optional_request);

// Leaves a pump or a pipe end with no power.
UllageStatus ullage_cut_power(struct UllageWorld *world, struct UllageFittingId pump);

// Puts a cover on one side of a pipe, pipe end or pump, or takes it off.
UllageStatus ullage_set_cover(struct UllageWorld *world,
                              struct UllageFittingId fitting,
                              UllageSide side,
                              UllageCover cover);

// Lists the only fluids that a fitting takes in. One whose store is a part's containers also offers
// only those.
UllageStatus ullage_set_accepts(struct UllageWorld *world,
                                struct UllageFittingId fitting,
                                const struct UllageResourceId *fluids,
                                size_t fluid_count);

// Lets a fitting take in any fluid, as it does at first.
UllageStatus ullage_accept_all(struct UllageWorld *world, struct UllageFittingId fitting);

// The only fluids that a fitting accepts. If it accepts all, `all` says so and the list is empty.
UllageStatus ullage_accepts(const struct UllageWorld *world,
                            struct UllageFittingId fitting,
                            bool *all,
                            struct UllageResourceId *fluids,
                            size_t capacity,
                            size_t *count);

// A fitting's pressure and suction. A pump has its outlet's pressure and its inlet's suction, and a
// tank the highest among its nodes.
UllageStatus ullage_head(const struct UllageWorld *world,
                         struct UllageFittingId fitting,
                         struct UllageHead *head);

// The pressure and suction of the node on one side of a fitting.
UllageStatus ullage_head_at(const struct UllageWorld *world,
                            struct UllageFittingId fitting,
                            UllageSide side,
                            struct UllageHead *head);

// Puts back what `ullage_head_at` gave, as when loading a save.
UllageStatus ullage_restore_head_at(struct UllageWorld *world,
                                    struct UllageFittingId fitting,
                                    UllageSide side,
                                    struct UllageHead head);

// What a fitting's own store holds. In the segment model it is the first 8 fluids, rounded down.
UllageStatus ullage_fluids(const struct UllageWorld *world,
                           struct UllageFittingId fitting,
                           struct UllageFluids *fluids);

// Replaces what a fitting's own store holds, oldest first, whatever the fitting accepts.
UllageStatus ullage_set_fluids(struct UllageWorld *world,
                               struct UllageFittingId fitting,
                               const struct UllageFluid *fluids,
                               size_t fluid_count);

// Pours a fluid into a fitting's own store as if by pipe, and gives the thousandths taken.
UllageStatus ullage_fill(struct UllageWorld *world,
                         struct UllageFittingId fitting,
                         struct UllageFluid fluid,
                         uint32_t *taken);

// Takes up to `thousandths` out of a fitting's own store: of `only` that fluid, or oldest first.
UllageStatus ullage_drain(struct UllageWorld *world,
                          struct UllageFittingId fitting,
                          struct UllageOptionalResourceId only,
                          uint32_t thousandths,
                          struct UllageFluids *drained);

// Every fitting's pressure and suction, in the order of `ullage_fittings`.
UllageStatus ullage_read_heads(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageHead *heads,
                               size_t capacity,
                               size_t *count);

// What every fitting's own store holds, in the order of `ullage_fittings`.
UllageStatus ullage_read_fluids(struct UllageWorld *world,
                                struct UllageVesselId vessel,
                                struct UllageFluids *fluids,
                                size_t capacity,
                                size_t *count);

// Joins two pipe ends.
UllageStatus ullage_add_join(struct UllageWorld *world,
                             const struct UllageJoinDef *def,
                             struct UllageJoinId *join);

// Removes a join, and hands it back.
UllageStatus ullage_remove_join(struct UllageWorld *world,
                                struct UllageJoinId join,
                                struct UllageJoinDef *def);

// A join. It is gone once either of its ends is.
UllageStatus ullage_pipe_join(const struct UllageWorld *world,
                              struct UllageJoinId join,
                              struct UllageJoinDef *def);

// A vessel's joins.
UllageStatus ullage_pipe_joins(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageJoinId *joins,
                               size_t capacity,
                               size_t *count);

// A vessel's connections, each once. Allocates.
UllageStatus ullage_connections(struct UllageWorld *world,
                                struct UllageVesselId vessel,
                                struct UllageConnection *connections,
                                size_t capacity,
                                size_t *count);

// A box of these full sizes. One may be 0, which makes a sheet.
struct UllageShape ullage_shape_box(double x, double y, double z);

// A ball.
struct UllageShape ullage_shape_sphere(double radius);

// A cylinder with flat ends.
struct UllageShape ullage_shape_cylinder(double radius, double height);

// A cylinder of that height with half a ball on each end.
struct UllageShape ullage_shape_capsule(double radius, double height);

// A cone, cut short unless `top_radius` is 0.
struct UllageShape ullage_shape_cone(double radius, double top_radius, double height);

// A mesh's triangles.
struct UllageShape ullage_shape_of_mesh(struct UllageMeshId mesh);

// A mesh's convex hull.
struct UllageShape ullage_shape_hull(struct UllageMeshId mesh);

// Copies a mesh for colliders and occluders to share. Each three indices make a triangle.
UllageStatus ullage_add_mesh(struct UllageWorld *world,
                             const struct UllageVec3 *vertices,
                             size_t vertex_count,
                             const uint32_t *indices,
                             size_t index_count,
                             struct UllageMeshId *mesh);

// Every mesh of the world.
UllageStatus ullage_meshes(const struct UllageWorld *world,
                           struct UllageMeshId *meshes,
                           size_t capacity,
                           size_t *count);

// A mesh's vertices, as given.
UllageStatus ullage_mesh_vertices(const struct UllageWorld *world,
                                  struct UllageMeshId mesh,
                                  struct UllageVec3 *vertices,
                                  size_t capacity,
                                  size_t *count);

// A mesh's indices, as given.
UllageStatus ullage_mesh_indices(const struct UllageWorld *world,
                                 struct UllageMeshId mesh,
                                 uint32_t *indices,
                                 size_t capacity,
                                 size_t *count);

// The triangles of a mesh's convex hull, on the same vertices. Allocates.
UllageStatus ullage_mesh_hull_indices(const struct UllageWorld *world,
                                      struct UllageMeshId mesh,
                                      uint32_t *indices,
                                      size_t capacity,
                                      size_t *count);

// Removes a mesh that nothing uses. It looks through the whole world.
UllageStatus ullage_remove_mesh(struct UllageWorld *world, struct UllageMeshId mesh);

// Removes every mesh that nothing uses, and gives how many.
UllageStatus ullage_remove_unused_meshes(struct UllageWorld *world, size_t *removed);

// A collider that is centred on its part, unscaled and switched on.
struct UllageColliderDef ullage_collider_def_of(struct UllageShape shape);

// Gives a part a collider.
UllageStatus ullage_add_collider(struct UllageWorld *world,
                                 struct UllagePartId part,
                                 const struct UllageColliderDef *def,
                                 struct UllageColliderId *collider);

// Removes a collider, and hands it back.
UllageStatus ullage_remove_collider(struct UllageWorld *world,
                                    struct UllageColliderId collider,
                                    struct UllageColliderDef *def);

// A collider as it is now.
UllageStatus ullage_collider(const struct UllageWorld *world,
                             struct UllageColliderId collider,
                             struct UllageColliderDef *def);

// The part that a collider belongs to.
UllageStatus ullage_collider_part(const struct UllageWorld *world,
                                  struct UllageColliderId collider,
                                  struct UllagePartId *part);

// A vessel's colliders.
UllageStatus ullage_colliders(struct UllageWorld *world,
                              struct UllageVesselId vessel,
                              struct UllageColliderId *colliders,
                              size_t capacity,
                              size_t *count);

// Moves a collider in its part's frame, in place.
UllageStatus ullage_set_collider_pose(struct UllageWorld *world,
                                      struct UllageColliderId collider,
                                      const struct UllagePose *pose);

// Sets a collider's scale, in place.
UllageStatus ullage_set_collider_scale(struct UllageWorld *world,
                                       struct UllageColliderId collider,
                                       struct UllageVec3 scale);

// Switches a collider on or off, in place.
UllageStatus ullage_set_collider_enabled(struct UllageWorld *world,
                                         struct UllageColliderId collider,
                                         bool enabled);

// Another vessel, as it moves and changes.
struct UllageOccluder ullage_occluder_of_vessel(struct UllageVesselId vessel,
                                                struct UllagePose pose);

// An unscaled solid.
struct UllageOccluder ullage_occluder_of_shape(struct UllageShape shape, struct UllagePose pose);

// Replaces all that shades a vessel besides its own parts. If only poses differ, they are written in
// place, so it may be called on every tick.
UllageStatus ullage_set_occluders(struct UllageWorld *world,
                                  struct UllageVesselId vessel,
                                  const struct UllageOccluder *occluders,
                                  size_t occluder_count);

// All that shades a vessel besides its own parts.
UllageStatus ullage_occluders(const struct UllageWorld *world,
                              struct UllageVesselId vessel,
                              struct UllageOccluder *occluders,
                              size_t capacity,
                              size_t *count);

// Adaptive sampling with no tolerance, and a table of 2,000 directions that is recast every 180 s.
struct UllageExposureSettings ullage_exposure_settings_default(void);

// How a vessel is cast.
UllageStatus ullage_exposure_settings(const struct UllageWorld *world,
                                      struct UllageVesselId vessel,
                                      struct UllageExposureSettings *settings);

// Sets how a vessel is cast.
UllageStatus ullage_set_exposure_settings(struct UllageWorld *world,
                                          struct UllageVesselId vessel,
                                          const struct UllageExposureSettings *settings);

// Points a vessel's named direction toward the source, in the vessel's frame and with any length.
// Once the key exists it is written in place, and may be set on every tick.
UllageStatus ullage_set_direction(struct UllageWorld *world,
                                  struct UllageVesselId vessel,
                                  struct UllageDirectionKey key,
                                  struct UllageVec3 toward);

// A named direction, as it was set.
UllageStatus ullage_direction(const struct UllageWorld *world,
                              struct UllageVesselId vessel,
                              struct UllageDirectionKey key,
                              struct UllageVec3 *toward);

// A vessel's named directions, in order of key.
UllageStatus ullage_directions(const struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageDirection *directions,
                               size_t capacity,
                               size_t *count);

// Removes a named direction that none of the vessel's commands uses, and hands it back.
UllageStatus ullage_remove_direction(struct UllageWorld *world,
                                     struct UllageVesselId vessel,
                                     struct UllageDirectionKey key,
                                     struct UllageVec3 *toward);

// A part's exposure toward one of its vessel's named directions. It is cast if it has to be, and kept.
UllageStatus ullage_exposure(struct UllageWorld *world,
                             struct UllagePartId part,
                             struct UllageDirectionKey key,
                             struct UllageReading *reading);

// As `ullage_exposure` for some parts of one vessel, with one cast at most.
UllageStatus ullage_exposures_of(struct UllageWorld *world,
                                 const struct UllagePartId *parts,
                                 size_t part_count,
                                 struct UllageDirectionKey key,
                                 struct UllageReading *readings,
                                 size_t capacity,
                                 size_t *count);

// As `ullage_exposure` for every part, in the order of `ullage_parts`.
UllageStatus ullage_exposures(struct UllageWorld *world,
                              struct UllageVesselId vessel,
                              struct UllageDirectionKey key,
                              struct UllageReading *readings,
                              size_t capacity,
                              size_t *count);

// Puts all of a vessel's kept areas out of date, and those of the vessels that it shades.
UllageStatus ullage_invalidate_exposure(struct UllageWorld *world, struct UllageVesselId vessel);

// Casts any direction, unrounded and whatever the cap, for every part in the order of `ullage_parts`.
UllageStatus ullage_cast(struct UllageWorld *world,
                         struct UllageVesselId vessel,
                         struct UllageVec3 toward,
                         struct UllagePartArea *areas,
                         size_t capacity,
                         size_t *count);

// The vessel as the source sees it: a square of `side` pixels each way, row by row from the top.
// Allocates.
UllageStatus ullage_exposure_image(struct UllageWorld *world,
                                   struct UllageVesselId vessel,
                                   struct UllageVec3 toward,
                                   size_t side,
                                   struct UllageOptionalPixel *pixels,
                                   size_t capacity,
                                   size_t *count);

// The areas that a host's own save must keep to carry on to the same bits. With no cap and no
// tolerance there are none. Allocates.
UllageStatus ullage_kept_areas(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageKeptArea *areas,
                               size_t capacity,
                               size_t *count);

// The anchors that such a save must keep too. Allocates.
UllageStatus ullage_anchors(struct UllageWorld *world,
                            struct UllageVesselId vessel,
                            struct UllageAnchor *anchors,
                            size_t capacity,
                            size_t *count);

// Puts back what `ullage_kept_areas` and `ullage_anchors` gave, after every vessel's parts,
// colliders, settings, directions and occluders.
UllageStatus ullage_restore_exposure_memory(struct UllageWorld *world,
                                            struct UllageVesselId vessel,
                                            const struct UllageKeptArea *areas,
                                            size_t area_count,
                                            const struct UllageAnchor *anchors,
                                            size_t anchor_count);

// Gives a vessel a table with nothing cast yet, unless it has one. The first look-up does the same.
UllageStatus ullage_keep_table(struct UllageWorld *world, struct UllageVesselId vessel);

// Frees a vessel's table, if it has one.
UllageStatus ullage_drop_table(struct UllageWorld *world, struct UllageVesselId vessel);

// Whether a vessel has a table.
UllageStatus ullage_has_table(const struct UllageWorld *world,
                              struct UllageVesselId vessel,
                              bool *has_table);

// How complete a vessel's table is. All is 0 if it has none.
UllageStatus ullage_table_status(struct UllageWorld *world,
                                 struct UllageVesselId vessel,
                                 struct UllageTableStatus *status);

// The unit vector of one of a table's directions, counted from 0.
UllageStatus ullage_table_direction(struct UllageWorld *world,
                                    struct UllageVesselId vessel,
                                    size_t direction,
                                    struct UllageVec3 *toward);

// Every part's square metres for one of a table's directions, unblended and in the order of
// `ullage_parts`. It is cast if it has to be.
UllageStatus ullage_table_entries(struct UllageWorld *world,
                                  struct UllageVesselId vessel,
                                  size_t direction,
                                  struct UllageFreshness *freshness,
                                  double *areas,
                                  size_t capacity,
                                  size_t *count);

// An estimate of a part's square metres toward any direction: interpolated in its vessel's table,
// with one cast if that is out of date. It blurs narrow shadows.
UllageStatus ullage_estimate_area(struct UllageWorld *world,
                                  struct UllagePartId part,
                                  struct UllageVec3 toward,
                                  struct UllageFreshness *freshness,
                                  double *area);

// As `ullage_estimate_area` for every part, in the order of `ullage_parts`.
UllageStatus ullage_estimate_areas(struct UllageWorld *world,
                                   struct UllageVesselId vessel,
                                   struct UllageVec3 toward,
                                   struct UllageFreshness *freshness,
                                   double *areas,
                                   size_t capacity,
                                   size_t *count);

// Casts up to that many directions for the tables of the whole world, the active vessel's first, and
// gives how many it cast. They go in opposite pairs. It uses the world's threads.
UllageStatus ullage_cast_ahead(struct UllageWorld *world,
                               size_t directions,
                               size_t *cast);

// As `ullage_cast_ahead`, but starts no cast after that many seconds.
UllageStatus ullage_cast_ahead_for(struct UllageWorld *world, double seconds, size_t *cast);

// Casts up to that many directions of one vessel's table, which it makes if there is none.
UllageStatus ullage_cast_table(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               size_t directions,
                               struct UllageTableStatus *status);

// As `ullage_cast_table`, but starts no cast after that many seconds.
UllageStatus ullage_cast_table_for(struct UllageWorld *world,
                                   struct UllageVesselId vessel,
                                   double seconds,
                                   struct UllageTableStatus *status);

// No cap, no active vessel, and a quarter for the others.
struct UllageCastPolicy ullage_cast_policy_default(void);

// How the world shares out its casts.
UllageStatus ullage_cast_policy(const struct UllageWorld *world, struct UllageCastPolicy *policy);

// Sets how the world shares out its casts, in place.
UllageStatus ullage_set_cast_policy(struct UllageWorld *world,
                                    const struct UllageCastPolicy *policy);

// The casts that the cap still allows before the next tick, if there is a cap.
UllageStatus ullage_casts_left(const struct UllageWorld *world, struct UllageOptionalU32 *casts);

// Sets the casts that the cap still allows, as when loading a save.
UllageStatus ullage_set_casts_left(struct UllageWorld *world, uint32_t casts);

// How many casts the world has made for any reason.
UllageStatus ullage_cast_count(const struct UllageWorld *world, uint64_t *casts);

// How a part reflects.
UllageStatus ullage_reflectance(const struct UllageWorld *world,
                                struct UllagePartId part,
                                struct UllageReflectance *reflectance);

// Sets how a part reflects, in place. It changes loads, and no area.
UllageStatus ullage_set_reflectance(struct UllageWorld *world,
                                    struct UllagePartId part,
                                    struct UllageReflectance reflectance);

// As `ullage_cast`, for every part's load. It also gives their `total`.
UllageStatus ullage_cast_loads(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageVec3 toward,
                               struct UllageSurfaceLoad *total,
                               struct UllageSurfaceLoad *loads,
                               size_t capacity,
                               size_t *count);

// A vessel's load from one of its named directions. It is cast if it has to be, and cached. Only
// the first such read for a vessel allocates.
UllageStatus ullage_vessel_load(struct UllageWorld *world,
                                struct UllageVesselId vessel,
                                struct UllageDirectionKey key,
                                struct UllageSurfaceLoad *load);

// As `ullage_vessel_load` for every part, in the order of `ullage_parts`.
UllageStatus ullage_part_loads(struct UllageWorld *world,
                               struct UllageVesselId vessel,
                               struct UllageDirectionKey key,
                               struct UllageSurfaceLoad *loads,
                               size_t capacity,
                               size_t *count);

// As `ullage_keep_table`, and the table also holds the vessel's load for each direction. A table
// that had no loads is emptied.
UllageStatus ullage_keep_load_table(struct UllageWorld *world, struct UllageVesselId vessel);

// As `ullage_estimate_area` for a vessel's load. The first calls `ullage_keep_load_table`.
UllageStatus ullage_estimate_load(struct UllageWorld *world,
                                  struct UllageVesselId vessel,
                                  struct UllageVec3 toward,
                                  struct UllageFreshness *freshness,
                                  struct UllageSurfaceLoad *load);

// Every part's square metres, averaged over the directions within `cone_angle` radians of `toward`,
// in the order of `ullage_parts`. It makes up to 192 direct casts.
UllageStatus ullage_cast_view_areas(struct UllageWorld *world,
                                    struct UllageVesselId vessel,
                                    struct UllageVec3 toward,
                                    double cone_angle,
                                    double *areas,
                                    size_t capacity,
                                    size_t *count);

// As `ullage_cast_view_areas`, with a look-up in the vessel's table in place of each cast.
UllageStatus ullage_estimate_view_areas(struct UllageWorld *world,
                                        struct UllageVesselId vessel,
                                        struct UllageVec3 toward,
                                        double cone_angle,
                                        struct UllageFreshness *freshness,
                                        double *areas,
                                        size_t capacity,
                                        size_t *count);

// Uses threads of the engine's own for large ticks and the exposure budget, in place of any
// executor. 1, the default, keeps all work on the caller's. Results do not depend on it.
UllageStatus ullage_set_threads(struct UllageWorld *world, size_t threads);

// Has the host's job system run large ticks and the exposure budget, split into `jobs` jobs. The
// executor is called on the thread of the call that has the work. Results do not depend on it.
UllageStatus ullage_set_executor(struct UllageWorld *world,
                                 size_t jobs,
                                 UllageExecutor executor,
                                 void *context);

// Runs one of the jobs that an executor has been handed, on any thread. Jobs share one queue of
// work and never wait for each other; what they leave undone, the calling thread does afterwards.
UllageStatus ullage_run_job(const struct UllageWorld *world, size_t index);

// Makes a world from a scenario, a KSP1 craft or save, a KSP2 frame export or a mesh file. Paths
// in it are relative to its own folder unless another is given. A KSP2 export may be given a file
// of resources.
UllageStatus ullage_world_load(const char *path,
                               const char *optional_folder,
                               const char *optional_resources,
                               struct UllageWorld **created);

// As `ullage_world_load`, for a KSP1 craft or save. `optional_game_data` is the game's GameData
// directory, for parts that are not built in. `optional_vessel` names the only vessel to load. With
// `ignore_missing_parts`, a vessel with unknown parts loads, and those only hold their resources.
UllageStatus ullage_world_load_ksp1(const char *path,
                                    const char *optional_game_data,
                                    const char *optional_vessel,
                                    bool ignore_missing_parts,
                                    struct UllageWorld **created);

// What the load left out of a KSP1 file, one line each, or "". A host should show it to its user.
UllageStatus ullage_get_load_warnings(const struct UllageWorld *world,
                                      char *text,
                                      size_t capacity,
                                      size_t *count);

// As `ullage_world_load`, from a file's content. Its folder is the current one unless given.
// JSON may end in a NUL, as the text of `ullage_to_text` does.
UllageStatus ullage_world_from_bytes(const uint8_t *bytes,
                                     size_t byte_count,
                                     UllageFileFormat format,
                                     const char *optional_folder,
                                     const char *optional_resources,
                                     struct UllageWorld **created);

// Writes a scenario that carries on to the same bits. The file is replaced in one step.
UllageStatus ullage_save(struct UllageWorld *world, const char *path);

// The text that `ullage_save` writes.
UllageStatus ullage_to_text(struct UllageWorld *world, char *text, size_t capacity, size_t *count);

// Makes up names for all that has none, as saving does. A vessel that split off is named after its
// origin.
UllageStatus ullage_update_names(struct UllageWorld *world);

// The vessel of that name.
UllageStatus ullage_vessel_named(const struct UllageWorld *world,
                                 const char *name,
                                 struct UllageVesselId *vessel);

// A vessel's name, or "" if it has never had one.
UllageStatus ullage_vessel_name(const struct UllageWorld *world,
                                struct UllageVesselId vessel,
                                char *name,
                                size_t capacity,
                                size_t *count);

// Gives a vessel a name that no other has.
UllageStatus ullage_set_vessel_name(struct UllageWorld *world,
                                    struct UllageVesselId vessel,
                                    const char *name);

// The part of that name.
UllageStatus ullage_part_named(const struct UllageWorld *world,
                               const char *name,
                               struct UllagePartId *part);

// A part's name, or "" if it has never had one.
UllageStatus ullage_part_name(const struct UllageWorld *world,
                              struct UllagePartId part,
                              char *name,
                              size_t capacity,
                              size_t *count);

// Gives a part a name that no other has.
UllageStatus ullage_set_part_name(struct UllageWorld *world,
                                  struct UllagePartId part,
                                  const char *name);

// The request of that name.
UllageStatus ullage_request_named(const struct UllageWorld *world,
                                  const char *name,
                                  struct UllageRequestId *request);

// A request's name, or "" if it has never had one.
UllageStatus ullage_request_name(const struct UllageWorld *world,
                                 struct UllageRequestId request,
                                 char *name,
                                 size_t capacity,
                                 size_t *count);

// Gives a request a name that no other has.
UllageStatus ullage_set_request_name(struct UllageWorld *world,
                                     struct UllageRequestId request,
                                     const char *name);

// The resource of that name.
UllageStatus ullage_resource_named(const struct UllageWorld *world,
                                   const char *name,
                                   struct UllageResourceId *resource);

// A resource's name, or "" if it has never had one.
UllageStatus ullage_resource_name(const struct UllageWorld *world,
                                  struct UllageResourceId resource,
                                  char *name,
                                  size_t capacity,
                                  size_t *count);

// Gives a resource a name that no other has.
UllageStatus ullage_set_resource_name(struct UllageWorld *world,
                                      struct UllageResourceId resource,
                                      const char *name);

// The direction of that name.
UllageStatus ullage_direction_named(const struct UllageWorld *world,
                                    const char *name,
                                    struct UllageDirectionKey *direction);

// A direction's name, or "" if it has never had one.
UllageStatus ullage_direction_name(const struct UllageWorld *world,
                                   struct UllageDirectionKey direction,
                                   char *name,
                                   size_t capacity,
                                   size_t *count);

// Gives a direction a name that no other has.
UllageStatus ullage_set_direction_name(struct UllageWorld *world,
                                       struct UllageDirectionKey direction,
                                       const char *name);

// The fitting of that name.
UllageStatus ullage_fitting_named(const struct UllageWorld *world,
                                  const char *name,
                                  struct UllageFittingId *fitting);

// A fitting's name, or "" if it has never had one.
UllageStatus ullage_fitting_name(const struct UllageWorld *world,
                                 struct UllageFittingId fitting,
                                 char *name,
                                 size_t capacity,
                                 size_t *count);

// Gives a fitting a name that no other has.
UllageStatus ullage_set_fitting_name(struct UllageWorld *world,
                                     struct UllageFittingId fitting,
                                     const char *name);

// The mesh of that name.
UllageStatus ullage_mesh_named(const struct UllageWorld *world,
                               const char *name,
                               struct UllageMeshId *mesh);

// A mesh's name, or "" if it has never had one.
UllageStatus ullage_mesh_name(const struct UllageWorld *world,
                              struct UllageMeshId mesh,
                              char *name,
                              size_t capacity,
                              size_t *count);

// Gives a mesh a name that no other has.
UllageStatus ullage_set_mesh_name(struct UllageWorld *world,
                                  struct UllageMeshId mesh,
                                  const char *name);

// What to call a part where its name would not help a reader, such as a KSP2 part's title, or "".
UllageStatus ullage_part_label(const struct UllageWorld *world,
                               struct UllagePartId part,
                               char *label,
                               size_t capacity,
                               size_t *count);

// Gives a part a label, which need not be unique, or takes it away.
UllageStatus ullage_set_part_label(struct UllageWorld *world,
                                   struct UllagePartId part,
                                   const char *optional_label);

// At the origin, with no rotation.
struct UllagePose ullage_pose_default(void);

// At a position, with no rotation.
struct UllagePose ullage_pose_at(double x, double y, double z);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ULLAGE_H */
