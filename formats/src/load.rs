//! The options of a load, and the choice of reader.

use crate::disk::{self, Inputs};
use crate::error::{ErrorKind, Result, bail};
use crate::json::{self, UnknownKeys};
use crate::ksp1::LoadReport;
use crate::mesh::{self, MeshFormat, UpAxis};
use crate::{Options, Scenario, ksp1, ksp2, scenario};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// What a file's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// A scenario or a KSP2 frame export.
    Json,
    /// A KSP1 craft or save.
    Ksp1,
    /// A mesh file.
    Mesh(MeshFormat),
}

impl FileFormat {
    /// The format that a path's extension stands for, in any case. Any other extension is JSON.
    pub fn from_path(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match MeshFormat::of(path) {
            Some(format) => Self::Mesh(format),
            None if extension == "craft" || extension == "sfs" => Self::Ksp1,
            None => Self::Json,
        }
    }
}

/// Every option of a load. One that is set for another kind of file is an error.
///
/// ```no_run
/// let mut options = ullage_formats::LoadOptions::default();
/// options.game_data = Some("KSP/GameData".into());
/// options.vessel = Some("Duna relay".into());
/// let scenario = options.load("KSP/saves/career/persistent.sfs")?;
/// # Ok::<(), ullage_formats::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The directory that paths in the file are relative to. Unless set it is the file's own, or for
    /// bytes the current one.
    pub directory: Option<PathBuf>,
    /// A list of resources for a KSP2 export, in place of the stock ones.
    pub resources: Option<PathBuf>,
    /// Metres per unit of a mesh file, from 1e-9 to 1e9: 0.001 for millimetres. The default is 1.
    pub scale: f64,
    /// The axis that points up in a mesh file.
    pub up_axis: UpAxis,
    /// KSP1's `GameData` directory, whose part configs take precedence over the built-in parts.
    pub game_data: Option<PathBuf>,
    /// Loads a KSP1 vessel with unknown parts, which then only hold their resources.
    pub ignore_missing_parts: bool,
    /// The only vessel to load from a KSP1 file.
    pub vessel: Option<String>,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            directory: None,
            resources: None,
            scale: 1.0,
            up_axis: UpAxis::Y,
            game_data: None,
            ignore_missing_parts: false,
            vessel: None,
        }
    }
}

impl From<Options> for LoadOptions {
    fn from(Options { resources, folder }: Options) -> Self {
        Self { directory: folder, resources, ..Self::default() }
    }
}

impl LoadOptions {
    /// Reads a file in the format of its extension.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Scenario> {
        let (path, mut inputs) = (path.as_ref(), Inputs::default());
        let directory = self.directory.clone().or(path.parent().map(Path::to_owned));
        let options = Self { directory, ..self.clone() };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let scenario = inputs.read(path, |bytes, inputs| {
            options.read(bytes.into(), FileFormat::from_path(path), &stem, inputs)
        })?;
        Ok(Scenario { inputs, ..scenario })
    }

    /// Reads a file's content.
    pub fn load_bytes(&self, bytes: &[u8], format: FileFormat) -> Result<Scenario> {
        disk::check_size(bytes.len())?;
        let mut inputs = Inputs::default();
        let default_name = if format == FileFormat::Ksp1 { "vessel" } else { "part" };
        let scenario = self.read(bytes.into(), format, default_name, &mut inputs)?;
        Ok(Scenario { inputs, ..scenario })
    }

    /// Frees `bytes` before it builds the world. A mesh's part or a craft with no name is named
    /// `default_name`.
    fn read(
        &self,
        bytes: Cow<[u8]>,
        format: FileFormat,
        default_name: &str,
        inputs: &mut Inputs,
    ) -> Result<Scenario> {
        let directory = self.directory.as_deref().unwrap_or(Path::new(""));
        let conversion = mesh::build_conversion(self.scale, self.up_axis)?;
        if conversion.is_some() && !matches!(format, FileFormat::Mesh(_)) {
            bail!("a scale or an up axis applies only to a mesh file (.gltf, .glb, .obj or .stl)");
        }
        if format != FileFormat::Ksp1 && (self.game_data.is_some() || self.ignore_missing_parts) {
            bail!("game data and missing parts apply only to a KSP1 file (.craft or .sfs)");
        } else if format != FileFormat::Ksp1 && self.vessel.is_some() {
            bail!("a single vessel can be loaded only from a KSP1 file (.craft or .sfs)");
        }
        if format != FileFormat::Json {
            self.reject_resources()?;
        }
        let mut report = LoadReport::default();
        let file = match format {
            FileFormat::Json => self.read_json(&bytes, inputs)?,
            FileFormat::Ksp1 => ksp1::read(&bytes, default_name, self, inputs, &mut report)?,
            FileFormat::Mesh(format) => {
                let mut counts = mesh::GeometryCounts::default();
                let mut model = mesh::Model::read(bytes, format, directory, inputs, &mut counts)?;
                if let Some(conversion) = conversion {
                    model.apply_transform(conversion);
                }
                return model.into_scenario(default_name, &mut counts);
            }
        };
        drop(bytes);
        Ok(Scenario { report, ..scenario::build(file, directory, inputs)? })
    }

    fn read_json(&self, bytes: &[u8], inputs: &mut Inputs) -> Result<scenario::File> {
        let text = json::decode_text(bytes)?;
        let error = match json::parse::<scenario::File>(&text, UnknownKeys::Reject) {
            Ok(file) => {
                self.reject_resources()?;
                return scenario::check_format(file.format).map(|()| file);
            }
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) => error,
        };
        // A syntax error takes precedence, since the keys cannot be interpreted without the header.
        let header = json::parse::<Header>(&text, UnknownKeys::Skip)?;
        if header.delta_time.or(header.universal_time).is_some() {
            return ksp2::read(&text, self.resources.as_deref(), inputs);
        }
        scenario::check_format(header.format)?;
        Err(error)
    }

    fn reject_resources(&self) -> Result<()> {
        if self.resources.is_some() {
            bail!("a list of resources is only for a KSP2 export, and this file is none");
        }
        Ok(())
    }
}

/// The keys that identify the kind of a JSON file.
#[derive(serde::Deserialize)]
struct Header {
    format: Option<u64>,
    #[serde(rename = "DeltaTime")]
    delta_time: Option<serde::de::IgnoredAny>,
    #[serde(rename = "UniversalTime")]
    universal_time: Option<serde::de::IgnoredAny>,
}
