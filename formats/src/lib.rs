//! Scenario, KSP1 craft and save, KSP2 export and mesh files, to and from the engine's public types.
//!
//! [`Scenario::load`] reads any of them into a [`World`] with the [`Names`] of its items, and
//! [`Scenario::save`] writes a scenario that continues with bit-identical results.
//!
//! ```
//! use ullage_formats::{Options, Scenario};
//!
//! let text = r#"{
//!   "resources": [{"name": "Fuel"}],
//!   "vessels": [{
//!     "name": "probe",
//!     "parts": [{"id": "tank", "containers": [{"resource": "Fuel", "capacity": 10}]}],
//!     "requests": [{"id": "engine", "part": "tank", "commands": [{"resource": "Fuel", "consume": 1}]}]
//!   }]
//! }"#;
//! let mut scenario = Scenario::from_text(text, &Options::default())?;
//! scenario.world.tick()?;
//! let engine = scenario.names.find("engine")?;
//! assert_eq!(scenario.world.status(engine)?.served, 0.02);
//! # Ok::<(), ullage_formats::Error>(())
//! ```

mod atomic_write;
mod disk;
mod error;
mod json;
mod ksp1;
mod ksp2;
pub mod limits;
mod load;
mod mesh;
mod names;
mod scenario;

pub use atomic_write::write_atomically;
pub use error::{Error, ErrorKind, Result};
pub use load::{FileFormat, LoadOptions};
pub use mesh::{MeshFormat, UpAxis};
pub use names::{Named, Names};
pub use scenario::{FORMAT, schema};

use disk::Inputs;
use error::Context;
use json::UnknownKeys;
use std::path::{Path, PathBuf};
use ullage_engine::{ResourceId, VesselId, World};

/// Where a load finds other files. [`LoadOptions`] has these and all further options.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A list of resources for a KSP2 export, in place of the stock ones.
    pub resources: Option<PathBuf>,
    /// The directory that paths in the file are relative to. Unless set it is the file's own, or for
    /// text and bytes the current one.
    pub folder: Option<PathBuf>,
}

/// A world, and the names that its items have in files.
#[derive(Default)]
pub struct Scenario {
    /// The host may tick and edit it freely.
    pub world: World,
    /// Everything has a name after a load, and after [`Scenario::update_names`].
    pub names: Names,
    inputs: Inputs,
    report: ksp1::LoadReport,
}

impl Scenario {
    /// Takes a world that was built by calls, and generates names for its items: `part-1` and so on.
    pub fn new(world: World) -> Result<Self> {
        let mut scenario = Self { world, ..Self::default() };
        scenario.update_names()?;
        Ok(scenario)
    }

    /// Reads a scenario, a KSP1 craft or save, a KSP2 frame export or a mesh file.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        LoadOptions::from(options.clone()).load(path)
    }

    /// Reads the text of a scenario or of a KSP2 frame export.
    pub fn from_text(text: &str, options: &Options) -> Result<Self> {
        Self::from_bytes(text.as_bytes(), None, options)
    }

    /// Reads the content of a mesh file of that format, or with none, of a scenario or a KSP2 export.
    pub fn from_bytes(bytes: &[u8], mesh: Option<MeshFormat>, options: &Options) -> Result<Self> {
        let format = mesh.map_or(FileFormat::Json, FileFormat::Mesh);
        LoadOptions::from(options.clone()).load_bytes(bytes, format)
    }

    /// What the load left out of a KSP1 file, one line each. A host should show these to its user.
    pub fn get_warnings(&self) -> &[String] {
        &self.report.warnings
    }

    /// Whether a KSP1 file had consumers of `resource` that are not modelled, such as RCS thrusters.
    /// A container of it that no request reaches is then no design fault.
    pub fn has_unmodelled_consumers(&self, resource: ResourceId) -> bool {
        self.report.unmodelled_uses.contains(self.names.of(resource))
    }

    /// The vessel to use where none is named: the first, which for a KSP1 save is the active one.
    /// It is an error if there is none, or if the active vessel was left out for its unknown parts.
    pub fn find_default_vessel(&self) -> Result<VesselId> {
        if let Some(cause) = &self.report.active_vessel_error {
            return Err(Error::from_quoted(cause.clone()));
        }
        self.world.vessels().first().copied().ok_or_else(|| Error::invalid("there are no vessels"))
    }

    /// Writes a self-contained scenario that continues with bit-identical results. The target is
    /// replaced atomically, and is unchanged on an error. A world that exceeds the [`limits`] is
    /// rejected, and so is a path that fails [`Scenario::check_save_path`].
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_save_path(&path)?;
        let text = self.to_text().map_err(|error| error.with_file(path.as_ref()))?;
        write_atomically(path, |out| out.write_all(text.as_bytes()))
    }

    /// Rejects a path with the extension of a mesh or a KSP1 file, from which a save could not be
    /// loaded again.
    pub fn check_save_path(path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let format = match FileFormat::from_path(path) {
            FileFormat::Json => return Ok(()),
            FileFormat::Ksp1 => "a KSP1 file",
            FileFormat::Mesh(_) => "a mesh",
        };
        let cause = format!(
            "a save is JSON, but this extension is loaded as {format}; end the name in .json"
        );
        Err(Error::invalid(cause).with_file(path))
    }

    /// The text that [`Scenario::save`] writes.
    pub fn to_text(&mut self) -> Result<String> {
        self.update_names()?;
        let file = scenario::describe(&mut self.world, &self.names)?;
        write_json(file).with_context(|| "a save of this world could not be loaded again")
    }

    /// Names or renames an item. Another of its kind must not have that name.
    pub fn set_name<T: Named>(&mut self, id: T, name: &str) -> Result<()> {
        self.names.set(&self.world, id, name)
    }

    /// Names every item that ticks and edits have added. A vessel that split off is named after its
    /// [`origin`](ullage_engine::VesselInfo::origin), with a number if that is taken.
    pub fn update_names(&mut self) -> Result<()> {
        self.names.update(&mut self.world)
    }

    /// As [`Scenario::update_names`] for vessels alone, which are all that a tick can add. Its cost
    /// is proportional to the number of vessels, not of parts.
    pub fn update_vessel_names(&mut self) -> Result<()> {
        self.names.update_vessels(&mut self.world)
    }

    /// Whether loading read that file, by whatever path: the input itself, a mesh, a glTF buffer, a
    /// list of resources or a part config. An output should not overwrite one by default.
    pub fn was_read_from(&self, path: impl AsRef<Path>) -> bool {
        self.inputs.contains(path.as_ref())
    }
}

/// Rejects a file that a load would reject.
fn write_json(file: scenario::File) -> Result<String> {
    /// No record takes more than this many times its text, once parsed.
    const MAX_GROWTH_FACTOR: usize = 64;
    file.check_limits()?;
    let text = json::to_text(&file)?;
    drop(file);
    disk::check_size(text.len())?;
    if text.len() > limits::MAX_PARSED_BYTES / MAX_GROWTH_FACTOR {
        json::parse::<scenario::File>(&text, UnknownKeys::Reject)?;
    }
    Ok(text)
}
