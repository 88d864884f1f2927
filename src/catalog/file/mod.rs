//! All that a catalog file may hold.
//!
//! `tests/schema` compiles this folder and `read` on their own to write the JSON schema, so they
//! import nothing else of the crate but `folded`. The comments on fields are what a designer's editor
//! shows.

mod collections;
mod effect;
mod sections;
mod trigger;
mod values;

pub(crate) use collections::{List, Named};
pub(crate) use effect::{
    EffectEntry, Expiry, Joining, LevelEntry, Merging, ModifierEntry, Sharing,
};
pub(crate) use sections::Sections;
pub(crate) use trigger::{ActionEntry, Occasion, Selection, TimeEntry, TriggerEntry};
pub(crate) use values::{
    Amount, Count, Data, Length, LevelNumber, Lifetime, Short, Shorthand, Text,
};
