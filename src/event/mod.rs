//! Events, and the queues in which they wait for the game.

mod backlog;
mod change;
mod entity_queue;
mod instance_event;
mod queue;
mod stat_record;
#[cfg(test)]
mod tests;
#[cfg(feature = "serde")]
mod wire;

pub use change::{Change, EndReason};
pub use instance_event::Event;

pub(crate) use entity_queue::{EntityQueue, RawKey};
pub(crate) use instance_event::{EventRole, Numbers};
pub(crate) use queue::EventQueue;
pub(crate) use stat_record::StatRecord;
#[cfg(feature = "serde")]
pub(crate) use wire::EventRecord;
