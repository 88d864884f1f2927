//! The effects of real games as declared rules, in every backend and at several frame rates.

mod elements;
mod real_time;
#[path = "../sim/mod.rs"]
mod sim;
mod turns;
#[cfg(feature = "serde")]
mod veloren;
