//! An instance's period, its phase within that period, and its pulses.

use super::{Engine, EntityMut};
use crate::call::Effect;
use crate::event::{Change, Event, EventRole};
use crate::rules::Cause;
use crate::state::{DueTimers, Flag, SourceShare};
use crate::time::{GameTime, PulseTiming, Run, Span, Speed, due_limit};

/// Once a `tick` has run for this many of an effect's periods, its further pulses fold into events
/// that carry a count.
const FOLD_AFTER: u64 = 64;

/// The most times that one instance comes round, one by one, in one tick: two years of seconds.
pub(super) const MAX_ROUNDS: f64 = (1 << 26) as f64;

/// Whether `run` has lasted more than [`FOLD_AFTER`] times `period` by `now`.
#[inline(always)]
fn has_outlasted(run: &Run, now: u64, period: Span) -> bool {
    now > run.start && (now - run.start - 1) / FOLD_AFTER >= period.ticks()
}

impl<E: Effect, Src: Clone + PartialEq> EntityMut<'_, E, Src> {
    /// The first stage of an instant. An *inert* pulse changes only its instance's phase, so it needs
    /// no later stage. This fires the `due` pulses in order, up to the first that is not inert. If no
    /// timer is then due at `now`, it returns the next deadline.
    #[inline(always)]
    pub(super) fn fire_inert_pulses(&mut self, due: DueTimers, now: u64, run: &Run) -> Option<u64> {
        if self.state.has_local_clock() {
            return None;
        }
        let (limit, mut next) = (due_limit::<E::Time>(now), due.next);
        for instance in &mut self.state.instances[due.indices] {
            if instance.next_pulse <= limit {
                let (rule, change) =
                    (instance.rule(self.rules), Change::Pulsed { count: 1, weight: 1.0 });
                let period = rule.period.filter(|&period| !has_outlasted(run, now, period))?;
                if !instance.is_regular() || rule.may_react_to(&change) {
                    return None;
                }
                let dealt = instance.pulse_amount() as f32;
                self.queue.reserve_one();
                let timer = instance.timer.moved(now, 0);
                let event = instance.clone().into_event(change, self.rules, rule, now, timer);
                self.queue.push(Event { dealt, ..event });
                instance.next_pulse = period.after(instance.next_pulse);
            }
            next = next.min(instance.deadline());
        }
        (next > limit).then_some(next)
    }
}

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    fn set_timing(&mut self, index: usize, mut timing: PulseTiming) {
        // A fraction of a nanosecond is not worth an allocation; a fraction of a turn is.
        if E::Time::TOLERANCE > 0 && timing.speed == Speed::NORMAL {
            timing.late = 0;
        }
        if self.at(index).is(Flag::OwnPulse)
            || Some(timing) != self.rule(index).period.map(PulseTiming::plain)
        {
            self.at_mut(index).set(Flag::OwnPulse, true);
            self.state.instance_extension_mut(index).timing = Some(timing);
        }
    }

    /// Marks its present period as set by the game.
    pub(super) fn keep_own_period(&mut self, index: usize) {
        let timing = self.view().timing(self.at(index));
        self.at_mut(index).set(Flag::OwnPulse, true);
        let instance_extension = self.state.instance_extension_mut(index);
        (instance_extension.timing, instance_extension.own_period) = (timing, true);
    }

    pub(super) fn set_phase(&mut self, index: usize, timing: PulseTiming, remaining: Span) {
        self.set_timing(index, timing);
        self.at_mut(index).next_pulse = remaining.after(self.clock(index));
    }

    pub(super) fn skip_dormant_pulses(&mut self, index: usize) {
        if self.at(index).is(Flag::Dormant)
            && let Some((timing, remaining)) = self.view().phase(self.at(index))
        {
            self.set_phase(index, timing, remaining);
        }
    }

    /// Changes the period or the pulse speed, and keeps the elapsed share. Returns whether the
    /// instance pulses at all.
    pub(super) fn change_timing(
        &mut self,
        index: usize,
        change: impl FnOnce(&mut PulseTiming),
    ) -> bool {
        let Some((old, remaining)) = self.view().phase(self.at(index)) else { return false };
        let mut timing = old;
        change(&mut timing);
        let remaining = timing.take_over(old, remaining);
        self.set_phase(index, timing, remaining);
        true
    }

    pub(super) fn restart_period(&mut self, index: usize) {
        self.pulse_partly(index);
        self.reset_phase(index);
    }

    fn reset_phase(&mut self, index: usize) {
        if let Some(mut timing) = self.view().timing(self.at(index)) {
            let remaining = timing.restart();
            self.set_phase(index, timing, remaining);
        }
    }

    /// Makes an active, proportional effect pulse for the share of its period that has gone by.
    pub(super) fn pulse_partly(&mut self, index: usize) {
        self.pulse_partly_until(index, self.clock(index));
    }

    /// The same up to its own `end`, which may lie a little past the instant that it belongs to.
    pub(super) fn pulse_partly_until(&mut self, index: usize, end: u64) {
        if !(self.rule(index).partial_last_pulse && self.at(index).is_active()) {
            return;
        }
        let Some(timing) = self.view().timing(self.at(index)) else { return };
        let remaining = Span::between(end.max(self.clock(index)), self.at(index).next_pulse);
        if let Some(share) = timing.partial_share(remaining, E::Time::TOLERANCE) {
            self.emit_pulse(index, 1, share as f32);
        }
        self.reset_phase(index);
    }

    #[inline(never)]
    pub(super) fn emit_pulse(&mut self, index: usize, count: u64, weight: f32) {
        if !self.emit_pulse_by_source(index, count, weight) {
            let amount = self.at(index).pulse_amount();
            self.emit(index, Change::Pulsed { count, weight }).set_pulse(count, weight, amount);
        }
    }

    /// Returns `false`, and emits nothing, if the instance's stacks are alike and share a timer.
    fn emit_pulse_by_source(&mut self, index: usize, count: u64, weight: f32) -> bool {
        let Some(shares) = self.state.shares(self.at(index)) else { return false };
        let event = self.view().to_event(self.at(index), self.rule(index), Change::Started);
        self.emit_shares(&event, count, weight, &shares);
        true
    }

    /// One pulse, as an event for each source. Triggers see only the first.
    pub(super) fn emit_shares(
        &mut self,
        about: &Event<E, Src>,
        count: u64,
        weight: f32,
        shares: &[SourceShare<Src>],
    ) {
        for (nth, SourceShare { source, stacks, amount }) in shares.iter().cloned().enumerate() {
            let role = if nth > 0 { EventRole::SkipsTriggers } else { EventRole::Ordinary };
            let share = Event { source, stacks, role, ..about.clone() };
            self.push(share).set_pulse(count, weight, amount);
        }
    }

    /// How many times one of an instance's timers comes round in `ticks` of the store's clock.
    #[inline(never)]
    pub(super) fn rounds_in(&self, index: usize, ticks: u64, duration: Span, speed: Speed) -> f64 {
        let rate = if self.at(index).is(Flag::Local) { self.state.rate() } else { Speed::NORMAL };
        ticks as f64 * speed.ratio() * rate.ratio() / duration.ticks() as f64
    }

    /// Whether `run` has lasted so long that an instance's timer of this `duration` needs watching. One
    /// whose speed would make it recur thousands of times before then is watched sooner.
    #[inline(always)]
    pub(super) fn is_long_for(
        &self,
        index: usize,
        duration: Span,
        speed: Speed,
        run: &Run,
    ) -> bool {
        let elapsed = self.clocks.now.saturating_sub(run.start);
        has_outlasted(run, self.clocks.now, duration)
            || ((speed != Speed::NORMAL || self.state.has_local_clock())
                && self.rounds_in(index, elapsed, duration, speed)
                    > (FOLD_AFTER * FOLD_AFTER) as f64)
    }

    /// Fires the instance's pulses that are due. A high pulse speed can make several due in one instant.
    #[inline(never)]
    pub(super) fn fire_pulses(&mut self, index: usize, run: &Run) {
        while self.is_pulse_due(index) {
            let mut timing =
                self.view().timing(self.at(index)).expect("only a period makes a pulse due");
            let folds = !run.reacts
                && self.is_long_for(index, timing.period, timing.speed, run)
                && !self.rule(index).listens_for(Cause::Pulsed);
            let count = if folds { self.pulses_in_a_row(index, timing, run) } else { 1 };
            let interval = timing.advance(count);
            self.set_timing(index, timing);
            self.emit_pulse(index, count, 1.0);
            self.at_mut(index).next_pulse = interval.after(self.at(index).next_pulse);
        }
    }

    /// How many pulses come in this run, from this one on, before anything else happens to the entity.
    #[cold]
    fn pulses_in_a_row(&self, index: usize, timing: PulseTiming, run: &Run) -> u64 {
        // A pulse earlier in this instant has yet to set off its triggers.
        let mut earlier = self.queue[self.next_for_triggers..].iter();
        if earlier.any(|event| self.rules.rule(&event.effect).listens_for(Cause::Pulsed)) {
            return 1;
        }
        // A fast clock had another instant at this timestamp, whose stat changes are not yet reported.
        if self.dirty_stats != 0 && !self.rules.watched.is_empty() {
            return 1;
        }
        let instance = self.at(index);
        // Past the limit, the pulses are too many to keep in order with those of other effects.
        let duration = run
            .target
            .min(self.state.store_time(instance, instance.timer.end))
            .saturating_sub(run.start);
        let keeps_order =
            self.rounds_in(index, duration, timing.period, timing.speed) <= MAX_ROUNDS;
        let limit = self.view().instances().fold(
            due_limit::<E::Time>(run.target),
            |limit, (other_index, other, rule)| {
                let stops_at_pulses =
                    other_index != index && (keeps_order || rule.has_timed_triggers);
                let next = self.state.store_time(
                    other,
                    if stops_at_pulses { other.deadline() } else { other.timer.end },
                );
                limit.min(next.saturating_sub(due_limit::<E::Time>(1)))
            },
        );
        timing
            .count_within(self.state.clocks(limit).of(instance).saturating_sub(instance.next_pulse))
    }
}
