//! The result of one check.

use serde::Serialize;
use ullage_engine::{PartId, RequestId, ResourceId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    NoDelivery,
    NoSupply,
    NoArea,
    DroppedUnlit,
    DroppedAtIgnition,
    UnreachableTank,
    BlockedPump,
    BypassedPump,
    UnfilledTank,
    NoPressure,
    Clog,
    CrowdedJunction,
    NoColliders,
}

impl FindingKind {
    pub fn get_heading(self) -> &'static str {
        match self {
            Self::NoDelivery => "Fluids that never arrive",
            Self::NoSupply => "Requests that reach no supply",
            Self::NoArea => "Requests that have no area to work with",
            Self::DroppedUnlit => "Stages that drop what is not yet lit",
            Self::DroppedAtIgnition => "Stages that drop the engine that they light",
            Self::UnreachableTank => "Tanks that nothing reaches",
            Self::BlockedPump => "Pumps that another's pressure blocks",
            Self::BypassedPump => "Pumps whose two sides are one segment",
            Self::UnfilledTank => "Tanks that stay empty while others fill",
            Self::NoPressure => "Pipes that no pressure reaches",
            Self::Clog => "Lines that a refused fluid will clog",
            Self::CrowdedJunction => "Junctions with more than three outlets",
            Self::NoColliders => "Parts without colliders",
        }
    }
}

pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    pub subjects: Subjects,
}

/// The entities that a finding names.
#[derive(Default)]
pub struct Subjects {
    pub request: Option<RequestId>,
    pub resources: Vec<ResourceId>,
    pub parts: Vec<PartId>,
    /// The parts at the ends of the joint that blocks a request.
    pub joint: Vec<PartId>,
    pub cells: Vec<[i32; 3]>,
}
