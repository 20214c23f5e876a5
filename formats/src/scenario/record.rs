//! Macros and types shared by the file's records.

use super::Vessel;
use ullage_engine::Pose;

/// Declares an object of the file. A key marked `= default` may be left out, and a save does so.
/// The comments become the schema's descriptions.
macro_rules! record {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$key_meta:meta])* $key:ident: $type:ty $(= $default:ident)?,)*
    }) => {
        #[derive(Clone, Debug, PartialEq)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        $(#[$meta])*
        pub(crate) struct $name {$(
            $(#[$key_meta])*
            $(#[serde($default, skip_serializing_if = "is_default")])?
            pub(crate) $key: $type,
        )*}
    };
}
pub(super) use record;

/// Declares the keywords that stand for an enum of the engine's.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident = $engine:ty { $($word:ident),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        $(#[$meta])*
        pub(crate) enum $name { $($word),* }

        impl From<$name> for $engine {
            fn from(word: $name) -> Self {
                match word { $($name::$word => Self::$word),* }
            }
        }

        impl From<$engine> for $name {
            fn from(value: $engine) -> Self {
                match value { $(<$engine>::$word => Self::$word),* }
            }
        }
    };
}
pub(super) use keywords;

/// Two ids, and optionally the host's user data.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(expecting = "two ids")]
#[schemars(extend("minItems" = 2))]
pub(crate) struct Pair(
    pub(crate) String,
    pub(crate) String,
    #[serde(default, skip_serializing_if = "is_default")] pub(crate) u64,
);

/// For an amount that has a default. JavaScript writes NaN as null, which must not be read as the default.
pub(super) fn deserialize_non_null<'de, D: serde::Deserializer<'de>>(
    parser: D,
) -> Result<Option<f64>, D::Error> {
    serde::Deserialize::deserialize(parser).map(Some)
}

/// −0 is not the default, though it equals it.
pub(super) fn is_default<T: Default + PartialEq + 'static>(value: &T) -> bool {
    let number = (value as &dyn std::any::Any).downcast_ref::<f64>();
    number.map_or_else(|| *value == T::default(), |number| number.to_bits() == 0)
}

/// `None` where the value is the default.
pub(super) fn omit_default<T: PartialEq>(default: T, value: T) -> Option<T> {
    (value != default).then_some(value)
}

pub(super) type Position = Option<[f64; 3]>;
pub(super) type Rotation = Option<[f64; 4]>;

record! {
    /// A pose.
    Placement {
        position: Position = default,
        /// A quaternion x, y, z, w.
        rotation: Rotation = default,
    }
}

impl Placement {
    pub(super) fn new(pose: Pose) -> Self {
        let (position, rotation) = split_pose(pose);
        Self { position, rotation }
    }

    pub(super) fn to_pose(&self) -> Pose {
        make_pose(self.position, self.rotation)
    }
}

pub(super) fn make_pose(position: Position, rotation: Rotation) -> Pose {
    let default = Pose::default();
    Pose {
        position: position.unwrap_or(default.position),
        rotation: rotation.unwrap_or(default.rotation),
    }
}

pub(super) fn split_pose(pose: Pose) -> (Position, Rotation) {
    /// By bits, so that −0 is kept.
    fn omit_default<const N: usize>(default: [f64; N], value: [f64; N]) -> Option<[f64; N]> {
        (value.map(f64::to_bits) != default.map(f64::to_bits)).then_some(value)
    }
    let default = Pose::default();
    (omit_default(default.position, pose.position), omit_default(default.rotation, pose.rotation))
}

/// The `order` of every part, or of every request, as the file lists them. One that has none comes
/// just after the one above it.
pub(super) struct Orders<'a>(Vec<&'a mut Option<u64>>);

impl<'a> Orders<'a> {
    /// Those of the parts, and those of the requests.
    pub(super) fn from_vessels(vessels: &'a mut [Vessel]) -> [Self; 2] {
        let (mut parts, mut requests) = (Vec::new(), Vec::new());
        for vessel in vessels {
            parts.extend(vessel.parts.iter_mut().map(|part| &mut part.order));
            requests.extend(vessel.requests.iter_mut().map(|request| &mut request.order));
        }
        [Self(parts), Self(requests)]
    }

    /// Gives each a unique rank from 0. Where two are equal, as when a save has been edited, the one
    /// above comes first.
    pub(super) fn assign_ranks(&mut self) {
        let mut next = 0;
        let resolve_order = |(index, order): (usize, &&mut Option<u64>)| {
            let order = order.unwrap_or(next);
            next = order.saturating_add(1);
            (order, index)
        };
        let mut sorted: Vec<_> = self.0.iter().enumerate().map(resolve_order).collect();
        sorted.sort_unstable();
        (0..).zip(sorted).for_each(|(rank, (_, index))| *self.0[index] = Some(rank));
    }

    /// Ranks them, and omits the ranks that the file order implies.
    pub(super) fn omit_implied_ranks(mut self) {
        self.assign_ranks();
        let mut next = Some(0);
        for order in self.0 {
            (*order, next) = (omit_default(next, *order).flatten(), order.map(|rank| rank + 1));
        }
    }
}
