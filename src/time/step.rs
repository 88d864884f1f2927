use super::{GameTime, MAX_TICKS, Reactions, Ticks, TimeError};

/// Where `dt` takes a clock that stands at `now`.
#[inline]
pub(crate) fn step_end<T: GameTime>(now: u64, dt: T) -> Result<u64, TimeError> {
    match dt.to_ticks()? {
        Ticks::Finite(step_ticks) if step_ticks <= MAX_TICKS.saturating_sub(now) => {
            Ok(now + step_ticks)
        }
        _ => Err(TimeError::TooLong),
    }
}

/// One `tick` or `step` under way.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub(crate) start: u64,
    pub(crate) target: u64,
    /// Whether the game can react to events as they come, so that pulses must not fold.
    pub(crate) reacts: bool,
    pub(crate) reactions: Reactions,
}

impl Run {
    #[inline]
    pub(crate) fn new(start: u64, target: u64, reacts: bool) -> Self {
        Self { start, target, reacts, reactions: Reactions::default() }
    }

    /// Keeps the time still to pass, after a reaction moved the clock by ticking or loading.
    #[inline]
    pub(crate) fn rebase(&mut self, from: u64, to: u64) {
        if from != to {
            core::hint::cold_path();
            let target = (self.target + to).saturating_sub(from).min(MAX_TICKS);
            *self = Self { start: to, target, ..*self };
        }
    }
}
