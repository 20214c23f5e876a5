//! The pressure model: pressure and suction spread one node per tick, and fluid runs down their
//! gradient in whole thousandths.

mod compile;
mod container_stores;
mod fluid_count;
mod general_transfer;
mod layout;
mod plan;
mod rollback;
mod slots;
mod tick;
mod transfer_order;

use crate::storage::state;

state! {
    /// The nodes' state, and the plan compiled from the fittings.
    pub(super) struct PressureModel {
        plan: plan::Plan,
        pub(super) slots: slots::Slots,
    }
}
