//! The ray kernels, each on a scene of 100 colliders of its own kind.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use ullage_benches::cast_scene::CastScene;
use ullage_engine::{ColliderDef, Mesh, PartDef, Pose, Sampling, Shape, World};

const TOWARD: [f64; 3] = [0.48, 0.6, 0.64];
const BOX: Shape = Shape::Box { size: [1.0, 2.0, 1.5] };

#[derive(Clone, Copy)]
enum Kind {
    Solid(Shape),
    /// A twisted strip of triangles, or its hull, which is one shell.
    Strip {
        convex: bool,
    },
}

fn build_collider_scene(kind: Kind, sampling: Sampling) -> CastScene {
    let mut world = World::new();
    let shape = match kind {
        Kind::Solid(shape) => shape,
        Kind::Strip { convex } => {
            let vertex = |index: u32| {
                [index % 2, index / 2, index * index % 5].map(|steps| 0.3 * f64::from(steps))
            };
            let triangles = (0..20).map(|index| [index, index + 1, index + 2]).collect();
            let mesh = Mesh::new((0..22).map(vertex).collect(), triangles).unwrap();
            Shape::Mesh { mesh: world.add_mesh(mesh).unwrap(), convex }
        }
    };
    let (_, root) = world.add_vessel(&PartDef::default()).unwrap();
    for index in 0..100 {
        let pose =
            Pose::at([index % 5, index / 5 % 5, index / 25].map(|steps| 2.5 * f64::from(steps)));
        let part = world.add_part(root, &PartDef { pose, ..PartDef::default() }).unwrap();
        world.add_collider(part, &ColliderDef::new(shape)).unwrap();
    }
    let mut scene = CastScene::new(String::new(), world);
    scene.configure_exposure(sampling, 6);
    scene.cast(TOWARD);
    scene
}

#[library_benchmark]
#[bench::boxes(build_collider_scene(Kind::Solid(BOX), Sampling::GRID))]
#[bench::capsules(build_collider_scene(Kind::Solid(Shape::Capsule { radius: 0.5, height: 1.0 }), Sampling::GRID))]
#[bench::cones(build_collider_scene(Kind::Solid(Shape::Cone { radius: 1.0, top_radius: 0.2, height: 2.0 }), Sampling::GRID))]
#[bench::triangles(build_collider_scene(Kind::Strip { convex: false }, Sampling::GRID))]
#[bench::shells(build_collider_scene(Kind::Strip { convex: true }, Sampling::GRID))]
#[bench::adaptive_boxes(build_collider_scene(Kind::Solid(BOX), Sampling::Adaptive))]
fn cast(mut scene: CastScene) -> CastScene {
    assert!(scene.cast(TOWARD) > 1.0);
    scene
}

library_benchmark_group!(name = ray_kernels; benchmarks = cast);
