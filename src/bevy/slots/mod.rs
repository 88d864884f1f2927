//! Exclusive slots on entities.

mod component;
mod pending_events;
mod plugin;
#[cfg(feature = "serde")]
mod save;

pub use component::StatusSlot;
pub use plugin::SlotPlugin;
