//! The vessels and directions that casting is timed and checked on.

use crate::get_seed;
use std::path::Path;
use ullage_bench_data::scenes::{VesselKind, build_vessel};
use ullage_bench_data::vessels::VesselConfig;
use ullage_engine::{Budget, ExposureSettings, PartArea, Sampling, VesselId, World};
use ullage_formats::{Options, Scenario};
use ullage_reference::rays::Model;

/// A world of one vessel.
pub struct CastScene {
    /// The display name.
    pub name: String,
    /// The world.
    pub world: World,
    /// The vessel.
    pub vessel: VesselId,
    /// The last direct cast.
    pub parts: Vec<PartArea>,
}

impl CastScene {
    /// Takes a world's first vessel.
    pub fn new(name: String, mut world: World) -> Self {
        let vessel = world.vessels()[0];
        let parts = vec![PartArea::default(); world.parts(vessel).unwrap().len()];
        Self { name, world, vessel, parts }
    }

    /// A rocket and a station.
    pub fn generate_pair(parts: usize) -> [Self; 2] {
        [("rocket", VesselKind::ASPARAGUS), ("station", VesselKind::Station)].map(|(name, kind)| {
            let (world, _) = build_vessel(kind, VesselConfig::new(parts, get_seed())).unwrap();
            Self::new(format!("{name} {parts}"), world)
        })
    }

    /// The mesh files in the directory `ULLAGE_MODELS`, or in `shared/real/meshes` beside the
    /// repository. There are none if the folder is absent.
    pub fn load_models() -> Vec<Self> {
        let default_directory =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/real/meshes");
        let directory = std::env::var_os("ULLAGE_MODELS").map_or(default_directory, Into::into);
        let files = std::fs::read_dir(directory).into_iter().flatten();
        let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        paths.sort();
        let load = |path: &Path| {
            let name = path.file_stem().unwrap().to_string_lossy().into_owned();
            Self::new(name, Scenario::load(path, &Options::default()).unwrap().world)
        };
        paths.iter().map(|path| load(path)).collect()
    }

    /// Sets its sampling and the size of its table.
    pub fn configure_exposure(&mut self, sampling: Sampling, table_directions: u32) {
        let settings = ExposureSettings { sampling, table_directions, ..Default::default() };
        self.world.set_exposure_settings(self.vessel, &settings).unwrap();
    }

    /// Casts every part's area and centre, and gives the total.
    pub fn cast(&mut self, toward: [f64; 3]) -> f64 {
        self.world.cast(self.vessel, toward, &mut self.parts).unwrap();
        self.parts.iter().map(|part| part.area).sum()
    }

    /// Casts the whole table again.
    pub fn cast_table(&mut self) {
        self.world.invalidate_exposure(self.vessel).unwrap();
        let before = self.world.cast_count();
        let status = self.world.cast_table(self.vessel, Budget::Directions(usize::MAX)).unwrap();
        assert_eq!(2 * (self.world.cast_count() - before), status.directions as u64);
    }

    /// Its colliders in the reference model.
    pub fn build_model(&mut self) -> Model {
        Model::from_world(&mut self.world, self.vessel).unwrap()
    }
}

/// Seeded directions, uniformly distributed over the sphere.
pub fn generate_directions() -> impl Iterator<Item = [f64; 3]> {
    let mut rng = fastrand::Rng::with_seed(get_seed());
    let points = std::iter::repeat_with(move || [(); 3].map(|()| 2.0 * rng.f64() - 1.0));
    points.filter(|point| (0.01..1.0).contains(&point.iter().map(|x| x * x).sum::<f64>()))
}

/// Whether the row `name` is selected: all are, unless an argument other than `ratios` names part of some.
pub fn is_selected(name: &str) -> bool {
    let arguments = std::env::args().skip(1);
    let mut filters =
        arguments.filter(|argument| !argument.starts_with('-') && argument != "ratios").peekable();
    filters.peek().is_none() || filters.any(|filter| name.contains(&filter))
}
