//! The data collected during a run: its initial state, its events and its time series.

mod csv_export;
mod driver;
mod event_log;
mod initial_state;
mod samples;
mod selection;

pub use driver::{AdvanceMode, Driver};
pub use event_log::{EventGroup, EventLog};
pub use initial_state::InitialState;
pub use samples::{Holder, Recording, RequestSeries, Restriction};
pub use selection::{SelectedVessel, VesselSelector};
