//! Saves, the state's hash, rollback and the wire.

mod catalogs;
mod corrections;
mod corruption;
mod game;
mod hash;
mod keys;
mod names;
mod nesting;
mod patches;
mod payloads;
mod prediction;
mod rollback;
mod round_trips;
mod rule_changes;
mod samples;
mod spells;
mod time_units;
mod wire;
