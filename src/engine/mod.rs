//! Every change to one entity's effects.
//!
//! An [`Engine`] borrows an entity's state, its cache, its rules and a queue of events. Every store
//! makes every change through it, in one pipeline:
//!
//! 1. A change: an application (`apply`), another call (`edit`), or the timers that are due (`timers`).
//! 2. `settle`: dormancy, tags, and the removal of ended instances.
//! 3. `triggers`, whose actions go through 1 and 2.
//! 4. `finish`: the changed stats, with an event for each watched one.
//!
//! A change records which stages it needs in `Engine::pending`, so the others cost one test.

mod apply;
mod context;
mod copy;
mod edit;
mod finish;
mod magnitudes;
mod pulses;
mod restore;
mod restore_instance;
mod settle;
mod stacks;
mod timers;
mod triggers;

pub(crate) use context::{Engine, EntityMut};
