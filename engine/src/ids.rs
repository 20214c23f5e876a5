//! The identifiers that a host holds.

use bytemuck::{Pod, Zeroable};

/// Declares handles to rows. The module of each table binds its handle with `storage::handle!`.
macro_rules! declare_handles {
    ($($(#[$meta:meta])* $name:ident,)*) => {$(
        $(#[$meta])*
        ///
        /// It stays valid through staging, docking and restoring. The default is a null handle.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(u64);

        impl $name {
            /// The handle as an integer, which is 0 for a null handle.
            pub const fn to_bits(self) -> u64 {
                self.0
            }

            /// The handle that `to_bits` gave. Any other integer gives a stale handle.
            pub const fn from_bits(bits: u64) -> Self {
                Self(bits)
            }
        }
    )*};
}

declare_handles! {
    /// A part.
    PartId,
    /// A part's container of one resource.
    ContainerId,
    /// A request. It follows its part from vessel to vessel.
    RequestId,
    /// A link or a fuel line.
    LinkId,
    /// A join between two pipe ends.
    JoinId,
    /// A pipe, pipe end, pump or tank.
    FittingId,
    /// A vessel. While it is docked to another as the guest, it stands for the two together.
    VesselId,
    /// A collider. It follows its part from vessel to vessel.
    ColliderId,
}

/// A resource or a recipe: its index in the order that its world added them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ResourceId(pub u16);

impl ResourceId {
    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A host's name for a direction, such as the sun's. It means the same on every vessel, so it
/// holds through staging and docking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct DirectionKey(pub u32);

/// A mesh that a world holds. The default is a null handle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct MeshId(u64);

impl MeshId {
    /// The handle as an integer, which is 0 for a null handle.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that `to_bits` gave. Any other integer gives a stale handle.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Its index in the world's list of meshes: the low half. The high half is a generation.
    pub(crate) fn slot(self) -> usize {
        self.0 as u32 as usize
    }
}
