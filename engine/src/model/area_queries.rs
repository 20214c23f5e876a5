//! The areas that flow needs from exposure.

use super::PartRow;
use crate::ids::DirectionKey;
use crate::storage::{Col, state};

state! {
    /// One entry for each command with `per_area_toward`. Flow writes the queries when it
    /// compiles, and exposure the areas at the start of each tick.
    pub(crate) struct AreaQueries {
        pub(crate) part: Col<PartRow>,
        pub(crate) toward: Col<DirectionKey>,
        /// Square metres.
        pub(crate) area: Col<f64>,
        /// Exposure has written a different area. Flow clears it.
        pub(crate) changed: bool,
    }
}
