//! Lets time pass for the components of every plugin in a schedule, and sends their events.
//!
//! `schedule` adds the systems, which call the `driver`. That takes each plugin's `runner` through
//! the step. A runner visits only the entities that its `tracker` knows to have an event to send.

mod bits;
mod changes;
mod component_sync;
mod deadlines;
mod driver;
mod guard;
mod link;
mod runner;
mod schedule;
mod sources;
mod timed;
mod tracker;
mod visits;

pub use driver::send_events;
pub use schedule::StatusSystems;
pub use tracker::StatusOrder;

pub(super) use changes::{ChangeScan, holders, is_disabled, oldest_tick};
pub(super) use component_sync::{ComponentSync, ComponentSyncs, InputScan, catch_panic};
pub(super) use link::ClockLink;
pub(super) use schedule::{Step, add_runner};
pub(super) use sources::SourceList;
pub(super) use timed::{
    Timed, mark_dirty, on_add, on_discard, on_insert, queue_sync, sync_components,
};
