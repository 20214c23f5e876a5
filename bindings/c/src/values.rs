//! Handles, vectors, optional values and limits.

use crate::prelude::*;

/// The most rows in one table of one vessel: parts, containers, requests and so on.
pub const ULLAGE_MAX_ROWS: u32 = 65_535;
/// The largest magnitude of an amount, rate, mass or length.
pub const ULLAGE_MAX_NUMBER: f64 = 1e30;
/// The most threads or jobs of one world.
pub const ULLAGE_MAX_THREADS: u32 = 256;
/// The most fluids in a fitting's own store.
pub const ULLAGE_MAX_FLUIDS: usize = 8;
/// The highest pressure or suction.
pub const ULLAGE_MAX_PRESSURE: u16 = 30_000;
const _: () = assert!(
    ULLAGE_MAX_ROWS as usize == engine::MAX_ROWS
        && ULLAGE_MAX_NUMBER == engine::MAX_NUMBER
        && ULLAGE_MAX_THREADS as usize == engine::MAX_THREADS
        && ULLAGE_MAX_FLUIDS == engine::MAX_FLUIDS
        && ULLAGE_MAX_PRESSURE == engine::MAX_PRESSURE
);

/// A vessel. A docked guest's handle stands for the two together.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct VesselId {
    /// 0 is the null handle.
    pub bits: u64,
}

/// A part.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PartId {
    /// 0 is the null handle.
    pub bits: u64,
}

/// A part's container of one resource.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ContainerId {
    /// 0 is the null handle.
    pub bits: u64,
}

/// A request.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RequestId {
    /// 0 is the null handle.
    pub bits: u64,
}

/// A link or a fuel line.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct LinkId {
    /// 0 is the null handle.
    pub bits: u64,
}

/// A pipe, pipe end, pump or tank.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FittingId {
    /// 0 is the null handle.
    pub bits: u64,
}

/// A join between two pipe ends.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct JoinId {
    /// 0 is the null handle.
    pub bits: u64,
}

/// A collider.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ColliderId {
    /// 0 is the null handle.
    pub bits: u64,
}

/// A mesh that colliders share.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct MeshId {
    /// 0 is the null handle.
    pub bits: u64,
}

macro_rules! handles {
    ($($name:ident),+) => {$(
        convert!(
            $name,
            engine::$name,
            rust: |id| engine::$name::from_bits(id.bits),
            c: |id| $name { bits: id.to_bits() },
        );
        convert!(
            $name,
            Option<engine::$name>,
            rust: |id| (id.bits != 0).then_some(id.to_rust()?),
            c: |id| id.unwrap_or_default().to_c(),
        );
    )+};
}

handles!(VesselId, PartId, ContainerId, RequestId, LinkId, FittingId, JoinId, ColliderId, MeshId);

/// A resource or a recipe.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ResourceId {
    /// Its place, from 0, in the order that the world added them.
    pub index: u16,
}
convert!(ResourceId, engine::ResourceId, rust: |id| engine::ResourceId(id.index), c: |id| ResourceId { index: id.0 });

/// Your name for a direction, such as the sun's. It means the same on every vessel.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DirectionKey {
    /// Any number.
    pub value: u32,
}
convert!(
    DirectionKey,
    engine::DirectionKey,
    rust: |key| engine::DirectionKey(key.value),
    c: |key| DirectionKey { value: key.0 },
);

/// A value that may be absent. All zeros is absent.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Optional<T> {
    /// Whether there is a value.
    pub is_set: MaybeUninit<bool>,
    /// Ignored unless it is set.
    pub value: T,
}

impl<C: ToRust<T>, T> ToRust<Option<T>> for Optional<C> {
    fn to_rust(self) -> Result<Option<T>> {
        self.is_set.to_rust()?.then(|| self.value.to_rust()).transpose()
    }
}

impl<C: Zeroable, T: ToC<C>> ToC<Optional<C>> for Option<T> {
    fn to_c(self) -> Optional<C> {
        self.map_or(Optional::zeroed(), |value| Optional {
            is_set: true.to_c(),
            value: value.to_c(),
        })
    }
}

/// A point, a direction, or a size along each axis.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}
convert!(Vec3, [f64; 3], rust: |Vec3 { x, y, z }| [x, y, z], c: |[x, y, z]| Vec3 { x, y, z });
// A centre that does not exist, because its area is 0, reads as the origin.
convert!(Vec3, Option<[f64; 3]>, c: |centre| centre.unwrap_or_default().to_c());

/// A rotation, of any length but 0. No rotation is 0, 0, 0, 1.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Quat {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}
convert!(Quat, [f64; 4], rust: |Quat { x, y, z, w }| [x, y, z, w], c: |[x, y, z, w]| Quat { x, y, z, w });

/// Where one frame lies in another.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pose {
    /// Metres.
    pub position: Vec3,
    pub rotation: Quat,
}
convert_struct!(Pose: position, rotation);

/// At the origin, with no rotation.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_pose_default() -> Pose {
    engine::Pose::default().to_c()
}

/// At a position, with no rotation.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_pose_at(x: f64, y: f64, z: f64) -> Pose {
    engine::Pose::at([x, y, z]).to_c()
}
