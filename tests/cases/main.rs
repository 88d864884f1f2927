//! Inputs with known answers. `for_each_backend` runs them at 30, 60 and 144 Hz and in one step
//! from input to input: in own sets, in a table and, with the `bevy` feature, through the plugin.

mod backlog;
mod bad_input;
mod chains;
mod cooldowns;
mod copies;
mod corrections;
mod declarations;
mod defaults;
mod derived_stats;
mod edge_cases;
mod endings;
mod explanations;
mod groups_and_tags;
mod handover;
mod identity;
mod instant;
mod invariants;
mod kinds;
mod levels;
mod limits;
mod long_ticks;
mod magnitudes;
mod memory;
mod numbers;
mod patches;
mod pulses;
mod rule_errors;
mod rule_precision;
mod shields;
#[path = "../sim/mod.rs"]
mod sim;
mod slot;
mod slot_backends;
mod slot_table;
mod sources;
mod stacks;
#[cfg(feature = "starship")]
mod starship;
mod stats;
mod stream;
mod table;
mod time;
mod time_precision;
mod timer_actions;
mod watched_stats;
