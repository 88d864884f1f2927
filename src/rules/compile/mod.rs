//! Checks rules and compiles them. Nothing here is generic, so it is built only once.

mod checks;
mod cycles;
mod derived_stats;
mod indices;
mod link;
mod rule;
mod rule_table;
#[cfg(feature = "serde")]
mod rules_hash;
mod trigger_key;

pub(super) use indices::{KindNames, TypeNames};
pub(super) use rule_table::compile;
