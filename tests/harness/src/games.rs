//! The random games. Each takes a seed, panics at the first difference, and counts the events that
//! it compared. None is generic, so the engine is compiled once for all who play them.

use crate::effect::TimeScale;
pub use crate::fight::compare_frame_rates;
pub use crate::follower::follow_events;
pub use crate::prediction::{confirm_prediction, predict_over_link};
use crate::run::Run;
use crate::slicing::compare_slicings;
pub use crate::slicing::{compare_folding, compare_long_ticks, compare_wide_steps};

/// How long a game beside the model is.
pub const MOVES: u32 = 400;

pub fn model_in_turns(seed: u64) -> u64 {
    Run::<u64>::new(seed, TimeScale::turns()).play(MOVES)
}

pub fn model_in_seconds(seed: u64) -> u64 {
    // Other rules than the same seed has in turns.
    Run::<f32>::new(seed + (1 << 32), TimeScale::seconds()).play(MOVES)
}

pub fn sliced_turns(seed: u64) -> u64 {
    compare_slicings::<u64>(seed + (2 << 32), TimeScale::turns())
}

pub fn sliced_seconds(seed: u64) -> u64 {
    compare_slicings::<f32>(seed, TimeScale::instants())
}
