//! Size limits of input files.

/// The size of any one file.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// The lines of one OBJ or STL file.
pub const MAX_LINES: usize = 25_000_000;

/// The memory that the lists and strings of one JSON file may take once parsed.
pub const MAX_PARSED_BYTES: usize = 512 << 20;

/// The entries in all the lists of one JSON file. A vertex or a triangle is one.
pub const MAX_ENTRIES: usize = MAX_TRIANGLES + MAX_VERTICES;

/// The memory that the arena of a world may take while it is loaded.
pub const MAX_ARENA_BYTES: usize = 768 << 20;

/// The vessels in one file.
pub const MAX_VESSELS: usize = 30_000;

/// The sum, over a file's events, of the parts, requests and fittings that each one's vessel may have
/// by then. An event is a pass over its vessel, and the first tick dry-runs them all to reserve memory.
pub const MAX_EVENT_ROWS: usize = 1 << 26;

/// The pipes, pipe ends, pumps and tanks in one file, with each cell of a box.
pub const MAX_FITTINGS: usize = 1_000_000;

/// The length of a name or an id, in UTF-8.
pub const MAX_NAME_BYTES: usize = 1024;

/// The triangles that one load reads, over all its meshes. A mesh that is shared counts once.
pub const MAX_TRIANGLES: usize = 5_000_000;

/// The vertices that one load reads, likewise.
pub const MAX_VERTICES: usize = 7_000_000;

/// The corners of one face of an OBJ file.
pub const MAX_CORNERS: usize = 10_000;

/// The `o` and `g` statements of an OBJ file that faces follow, whether or not their names repeat.
pub const MAX_GROUPS: usize = 500_000;

/// The memory that the compressed buffer views and attributes of one glTF file take once decoded.
pub const MAX_DECODED_BYTES: usize = 512 << 20;

/// The sum, over the vertices of one glTF file, of their joints and weighted morph targets.
pub const MAX_DEFORMATIONS: usize = 100_000_000;

/// The levels of nested nodes in a KSP1 craft, save or config.
pub const MAX_KSP1_DEPTH: usize = 100;

/// The values and nodes in one KSP1 craft, save or config.
pub const MAX_KSP1_ENTRIES: usize = 12_000_000;

/// The parts that are loaded from one KSP1 save.
pub const MAX_KSP1_PARTS: usize = 200_000;

/// The resource rates of all engines, panels and other modules that are loaded from one KSP1 file.
pub const MAX_KSP1_COMMANDS: usize = 1_000_000;

/// The stages of one KSP1 vessel.
pub const MAX_KSP1_STAGES: usize = 256;

/// The length of a list in one KSP1 part config, such as its engines or an engine's propellants.
pub const MAX_KSP1_CONFIG_ENTRIES: usize = 128;

/// The files and directories in KSP1's game data.
pub const MAX_GAME_DATA_FILES: usize = 500_000;

/// The total size of the configs in KSP1's game data.
pub const MAX_GAME_DATA_BYTES: usize = 1 << 30;
