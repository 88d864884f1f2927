use super::{Applied, Expired};
use crate::refusal::Refusal;
use crate::time::{
    Countdown, GameTime, Moment, NEVER, Renewal, Span, TimeError, due_limit, step_end,
};

/// A state that an [`ExclusiveSlot`] can hold: usually an enum of the game's.
pub trait ExclusiveState: PartialEq {
    /// The type that durations and `dt` come in.
    type Time: GameTime;

    /// The path by which a Bevy scene names this type, such as `Some("game::Power")`. With `None`, it
    /// is the compiler's name for the type.
    const PATH: Option<&'static str> = None;

    /// Whether applying `other` extends this state, rather than replacing it.
    ///
    /// Override it for a state that carries data, such as who granted it. The newest data stands.
    ///
    /// ```
    /// use statusfx::{Applied, ExclusiveSlot, ExclusiveState};
    ///
    /// #[derive(Debug, PartialEq)]
    /// struct Taunted {
    ///     by: &'static str,
    /// }
    /// impl ExclusiveState for Taunted {
    ///     type Time = f32;
    ///
    ///     fn same_state(&self, _: &Self) -> bool {
    ///         true
    ///     }
    /// }
    ///
    /// let mut slot = ExclusiveSlot::new();
    /// slot.apply(Taunted { by: "knight" }, 2.0);
    /// assert_eq!(slot.apply(Taunted { by: "bard" }, 3.0), Applied::Extended);
    /// assert_eq!((slot.state().unwrap().by, slot.remaining()), ("bard", 5.0));
    /// ```
    fn same_state(&self, other: &Self) -> bool {
        self == other
    }
}

/// At most one timed state. The same state adds to the timer, and another one replaces it.
///
/// A slot never allocates, and takes 24 bytes for a fieldless enum.
///
/// ```
/// use statusfx::{Applied, ExclusiveSlot, ExclusiveState};
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// enum Power {
///     Star,
///     Ghost,
/// }
/// impl ExclusiveState for Power {
///     type Time = f32;
/// }
///
/// let mut slot = ExclusiveSlot::<Power>::new();
/// slot.apply(Power::Star, 5.0);
/// slot.tick(2.0);
/// assert_eq!((slot.remaining(), slot.peak(), slot.fill()), (3.0, 5.0, 0.6));
///
/// assert_eq!(slot.apply(Power::Star, 5.0), Applied::Extended);
/// assert_eq!(slot.apply(Power::Ghost, 1.0), Applied::Replaced(Power::Star));
/// assert_eq!(slot.tick(1.0).unwrap().state, Power::Ghost);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExclusiveSlot<S: ExclusiveState> {
    /// With a peak of zero, it has expired, and the next tick yields it.
    pub(crate) state: Option<S>,
    /// Idle when empty, so that a tick reads nothing else.
    pub(crate) timer: Countdown,
}

impl<S: ExclusiveState> ExclusiveSlot<S> {
    /// An empty slot.
    pub const fn new() -> Self {
        Self { state: None, timer: Countdown::IDLE }
    }

    /// Grants `state` for `duration`. A duration that is NaN, negative or zero is refused.
    #[inline]
    pub fn apply(&mut self, state: S, duration: S::Time) -> Applied<S> {
        self.apply_at(0, state, Span::duration(duration))
    }

    /// Grants `state` until it is cleared or replaced.
    pub fn apply_until_removed(&mut self, state: S) -> Applied<S> {
        self.apply_at(0, state, Ok(Span::ENDLESS))
    }

    /// Empties the slot, and returns what it held.
    #[inline]
    pub fn clear(&mut self) -> Option<S> {
        self.timer = Countdown::IDLE;
        self.state.take()
    }

    /// Takes time off the state, and returns it if that ends it. The peak stays, and so does a
    /// state that lasts until removed.
    pub fn shorten(&mut self, by: S::Time) -> Result<Option<S>, Refusal> {
        self.shorten_at(0, by)
    }

    /// Lets `dt` pass. If `dt` is NaN, negative or too large, no time passes.
    #[inline]
    pub fn tick(&mut self, dt: S::Time) -> Option<Expired<S>> {
        self.run_to(step_end(0, dt).ok()?)
    }

    /// As [`tick`](Self::tick), but says why no time passed.
    pub fn try_tick(&mut self, dt: S::Time) -> Result<Option<Expired<S>>, TimeError> {
        Ok(self.run_to(step_end(0, dt)?))
    }

    /// Lets `dt` pass, and lends the slot to `react` at the instant of each expiry. What it
    /// applies starts then, whatever the frame rate.
    ///
    /// ```
    /// use statusfx::{ExclusiveSlot, ExclusiveState};
    ///
    /// #[derive(PartialEq)]
    /// enum Cold {
    ///     Frozen,
    ///     Chilled,
    /// }
    /// impl ExclusiveState for Cold {
    ///     type Time = f32;
    /// }
    ///
    /// let mut slot = ExclusiveSlot::new();
    /// slot.apply(Cold::Frozen, 2.0);
    /// slot.step(3.0, |slot, expired| {
    ///     if expired.state == Cold::Frozen {
    ///         slot.apply(Cold::Chilled, 4.0); // from second 2, not from the end of the step
    ///     }
    /// });
    /// assert_eq!(slot.remaining(), 3.0);
    /// ```
    pub fn step(&mut self, dt: S::Time, mut react: impl FnMut(&mut Self, Expired<S>)) {
        let Ok(target) = step_end(0, dt) else { return };
        let mut now = 0;
        loop {
            let timer = self.timer.moved(0, now);
            if timer.end > due_limit::<S::Time>(target) {
                self.timer = timer.moved(target, 0);
                return;
            }
            now = timer.end;
            let Some(expired) = self.expire(now) else { return };
            react(self, expired);
        }
    }

    /// Whether the slot holds this state.
    #[inline]
    pub fn has(&self, state: &S) -> bool {
        self.state.as_ref().is_some_and(|current| current.same_state(state)) && !self.is_empty()
    }

    /// The state that the slot holds.
    pub fn state(&self) -> Option<&S> {
        self.state.as_ref().filter(|_| !self.is_empty())
    }

    /// Whether the slot holds nothing.
    pub fn is_empty(&self) -> bool {
        self.timer.peak == Span::ZERO
    }

    /// Remaining time: zero when empty, and [`GameTime::ENDLESS`] for an endless state.
    pub fn remaining(&self) -> S::Time {
        if self.is_empty() { Span::ZERO } else { self.timer.remaining(0) }.to_time()
    }

    /// The maximum remaining time that the state has had; zero when empty.
    pub fn peak(&self) -> S::Time {
        self.timer.peak.to_time()
    }

    /// Remaining time as a share of the peak, for a HUD bar: within `0..=1`, and 0 when empty.
    pub fn fill(&self) -> f32 {
        if self.is_empty() { 0.0 } else { self.timer.fill(0) }
    }

    #[inline]
    pub(crate) fn apply_at(
        &mut self,
        now: u64,
        state: S,
        duration: Result<Span, TimeError>,
    ) -> Applied<S> {
        let duration = match duration {
            Ok(duration) => duration,
            Err(error) => return Applied::Refused(error.into()),
        };
        if self.has(&state) {
            self.state = Some(state);
            self.timer.renew(now, duration, Renewal::EXTEND);
            return Applied::Extended;
        }
        self.timer = Countdown::start(now, duration);
        self.state.replace(state).map_or(Applied::Started, Applied::Replaced)
    }

    pub(crate) fn shorten_at(&mut self, now: u64, by: S::Time) -> Result<Option<S>, Refusal> {
        self.timer.shorten(now, Span::duration(by)?);
        let over = self.timer.end <= due_limit::<S::Time>(now);
        Ok(if over { self.clear() } else { None })
    }

    /// The same remaining time, counted from `to` in place of `from`.
    #[inline]
    pub(crate) fn moved(self, from: u64, to: u64) -> Self {
        Self { timer: self.timer.moved(from, to), ..self }
    }

    #[inline]
    pub(crate) fn run_to(&mut self, target: u64) -> Option<Expired<S>> {
        if self.timer.end <= due_limit::<S::Time>(target) {
            return self.expire(self.timer.end);
        }
        if self.timer.end != NEVER {
            self.timer.end -= target;
        }
        None
    }

    #[inline]
    pub(crate) fn expire(&mut self, at: u64) -> Option<Expired<S>> {
        self.clear().map(|state| Expired { state, at: Moment::new(at) })
    }

    /// As [`run_to`](Self::run_to), but leaves an expiry for the next tick to yield.
    pub(super) fn run_to_deferring(&mut self, target: u64) {
        if let Some(Expired { state, .. }) = self.run_to(target) {
            *self = Self { state: Some(state), timer: Countdown::start(0, Span::ZERO) };
        }
    }
}

impl<S: ExclusiveState> Default for ExclusiveSlot<S> {
    fn default() -> Self {
        Self::new()
    }
}
