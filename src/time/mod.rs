//! Turns the game's time type into exact integer ticks and back, and holds the one countdown.

mod countdown;
mod error;
mod game_time;
mod moment;
mod reactions;
mod span;
mod speed;
mod step;

pub use error::TimeError;
pub use game_time::{GameTime, Ticks};
pub use moment::Moment;
pub use span::MAX_TICKS;

pub(crate) use countdown::{Countdown, Renewal};
#[cfg(feature = "bevy")]
pub(crate) use reactions::{DEEP_EVENTS_PER_ENTITY, LimitAction, SHALLOW, max_deep_events};
pub(crate) use reactions::{MAX_PENDING, Reactions};
pub(crate) use span::{NEVER, Span, due_limit};
pub(crate) use speed::{LocalClock, PulseTiming, Speed};
pub(crate) use step::{Run, step_end};
