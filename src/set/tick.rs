use super::EffectSet;
use crate::call::Effect;
use crate::event::Event;
use crate::time::{Run, TimeError, due_limit, step_end};

/// A set keeps room for this many events, whatever it has needed lately.
const SPARE_EVENTS: usize = 64;

/// A larger buffer is freed once the queue has emptied this many times without a burst.
const SHRINK_DELAY: u16 = 16;

/// # Time and events
impl<E: Effect, Src: Clone + PartialEq> EffectSet<E, Src> {
    /// Lets `dt` pass. Yields the events that were waiting, and then those that fall due, in order.
    ///
    /// All of `dt` passes whatever is read. If the loop over the events is left early, the rest
    /// wait for the next tick. If it is never begun, [`events`](Self::events) can still take them,
    /// until a later tick is read. If `dt` is NaN, negative or too large for the clock, no time
    /// passes.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0).period(1.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Poison);
    ///
    /// let mut health = 20.0;
    /// for event in orc.tick(2.5) {
    ///     health -= 3.0 * event.potency(); // zero unless it is a pulse
    /// }
    /// assert_eq!(health, 14.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn tick(&mut self, dt: E::Time) -> SetTick<'_, E, Src> {
        self.tick_to(step_end(self.now, dt).unwrap_or(self.now))
    }

    /// As [`tick`](Self::tick), but says why no time passed.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rules, TimeError};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    ///
    /// assert_eq!(orc.try_tick(-1.0).err(), Some(TimeError::Negative));
    /// ```
    pub fn try_tick(&mut self, dt: E::Time) -> Result<SetTick<'_, E, Src>, TimeError> {
        Ok(self.tick_to(step_end(self.now, dt)?))
    }

    #[inline]
    pub(crate) fn tick_to(&mut self, target: u64) -> SetTick<'_, E, Src> {
        let start = core::mem::replace(&mut self.now, target);
        SetTick { set: self, start, is_read: false }
    }

    /// Takes the waiting events, and lets no time pass. Those that are not read go on waiting.
    ///
    /// ```
    /// use statusfx::{Change, Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Stun.lasting(2.0));
    ///
    /// assert!(orc.events().map(|event| event.change).eq([Change::Started]));
    /// assert_eq!(orc.events().count(), 0);
    /// ```
    pub fn events(&mut self) -> impl Iterator<Item = Event<E, Src>> {
        // These events are from calls, which recur.
        self.queue.take_first_burst();
        core::iter::from_fn(|| self.pop_event())
    }

    /// Lets `dt` pass, and lends the set to `react` with each event. The clock stands at the
    /// event's own time, so what the game does in reply is the same at any frame rate.
    ///
    /// ```
    /// use statusfx::{Change, Effect, EffectSet, EndReason, Rules};
    ///
    /// statusfx::effects! { enum Fx { Frozen, Chilled } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Frozen.lasting(2.0));
    ///
    /// orc.step(3.0, |orc, event| {
    ///     if event.effect == Fx::Frozen && event.change == Change::Ended(EndReason::Expired) {
    ///         orc.apply(Fx::Chilled.lasting(4.0)); // from second 2, not from the end of the step
    ///     }
    /// });
    /// assert_eq!(orc.get(Fx::Chilled).unwrap().remaining, 3.0);
    /// ```
    #[inline]
    pub fn step(&mut self, dt: E::Time, react: impl FnMut(&mut Self, Event<E, Src>)) {
        let target = step_end(self.now, dt).unwrap_or(self.now);
        if self.idle_until > due_limit::<E::Time>(target) {
            self.now = target;
        } else {
            self.step_to(target, react);
        }
    }

    /// Kept out of line, so that a loop over idle entities stays small.
    #[inline(never)]
    fn step_to(&mut self, target: u64, mut react: impl FnMut(&mut Self, Event<E, Src>)) {
        let mut run = Run::new(self.now, target, true);
        self.begin_run();
        while let Some(event) = self.next_event(&mut run) {
            let now = self.now;
            self.queue.is_stepping = true;
            react(self, event);
            run.rebase(now, self.now);
        }
        self.queue.is_stepping = false;
        self.now = run.target;
    }

    /// A run that finds nothing pending and nothing due may omit this.
    #[inline]
    fn begin_run(&mut self) {
        self.queue.discard_ignored();
        self.queue.compact();
        self.update_idle_until();
    }

    #[inline(always)]
    fn pop_event(&mut self) -> Option<Event<E, Src>> {
        let event = self.queue.pop()?.take();
        self.queue.compact();
        if self.queue.is_empty() {
            self.idle_until = self.deadline;
            let spare_capacity = if self.queue.take_first_burst() { 1 } else { SPARE_EVENTS };
            self.queue.trim(spare_capacity, SHRINK_DELAY);
        }
        Some(event)
    }

    /// The next event up to the run's target. If the game reacts, the clock stops at it.
    #[inline(always)]
    pub(crate) fn next_event(&mut self, run: &mut Run) -> Option<Event<E, Src>> {
        while !self.queue.has_pending()
            || (run.reacts
                && !run.reactions.may_deliver(self.queue.pending().len(), 1, || self.queue.cut()))
        {
            let at = self.deadline;
            if at > due_limit::<E::Time>(run.target) {
                return None;
            }
            if run.reacts {
                run.reactions.begin_timer(at > self.now);
                self.now = self.now.max(at);
            }
            self.advance_to(at, run);
        }
        self.pop_event()
    }

    #[inline]
    fn advance_to(&mut self, limit: u64, run: &Run) {
        self.lend().0.advance_to(limit, run);
        self.update_idle_until();
    }

    #[inline(never)]
    fn next_of_tick(&mut self, start: u64, has_begun: bool) -> Option<Event<E, Src>> {
        if !has_begun {
            self.begin_run();
        }
        self.next_event(&mut Run::new(start, self.now, false))
    }

    #[inline(never)]
    fn finish_tick(&mut self, start: u64, was_read: bool) {
        if !was_read {
            self.queue.compact();
            self.queue.limit_ignored();
        }
        let run = Run::new(start, self.now, false);
        self.queue.is_stepping = false;
        while self.deadline <= due_limit::<E::Time>(self.now) {
            self.queue.limit_pending();
            self.advance_to(self.deadline, &run);
        }
        self.update_idle_until();
        if !was_read {
            self.queue.ignore_all();
        }
    }
}

/// The events of an [`EffectSet::tick`]. Dropping it lets the rest of the time pass.
pub struct SetTick<'a, E: Effect, Src: Clone + PartialEq = ()> {
    /// Its clock already stands at the end of the tick.
    set: &'a mut EffectSet<E, Src>,
    start: u64,
    is_read: bool,
}

impl<E: Effect, Src: Clone + PartialEq> SetTick<'_, E, Src> {
    #[inline]
    fn is_over(&self) -> bool {
        self.set.idle_until > due_limit::<E::Time>(self.set.now)
    }
}

impl<E: Effect, Src: Clone + PartialEq> Iterator for SetTick<'_, E, Src> {
    type Item = Event<E, Src>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let has_begun = core::mem::replace(&mut self.is_read, true);
        if self.is_over() { None } else { self.set.next_of_tick(self.start, has_begun) }
    }
}

impl<E: Effect, Src: Clone + PartialEq> Drop for SetTick<'_, E, Src> {
    #[inline]
    fn drop(&mut self) {
        if !self.is_over() {
            self.set.finish_tick(self.start, self.is_read);
        }
    }
}
