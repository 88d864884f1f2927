//! At most one timed state, and the trait that gives it to any entity.

mod exclusive;
mod has_status;
mod outcome;
mod tick_all;

pub use exclusive::{ExclusiveSlot, ExclusiveState};
pub use has_status::HasStatus;
pub use outcome::{Applied, Expired};
pub use tick_all::{StatusItem, TickAll, tick_all};
