//! What happens when timers fall due.

use core::range::Range;

use super::context::stage;
use super::pulses::MAX_ROUNDS;
use super::{Engine, EntityMut};
use crate::call::Effect;
use crate::event::{Change, EndReason};
use crate::rules::StackExpiry;
use crate::state::{Flag, MAX_EFFECTS, Rounds};
use crate::time::{Countdown, NEVER, Run, Speed, due_limit};

/// In a long tick, the pace of an effect's timed triggers is judged each time they have come round
/// this often.
const ROUNDS_BETWEEN_CHECKS: u32 = 1 << 20;

impl<E: Effect, Src: Clone + PartialEq> EntityMut<'_, E, Src> {
    /// Fires the entity's instants in order, up to the time `limit` on the store's clock. This is the
    /// only event loop: each store decides when to call it, and with which `limit`.
    #[inline(never)]
    pub fn advance_to(self, limit: u64, run: &Run) {
        self.advance_to_inline(limit, run);
    }

    /// For a table's loop over its due rows.
    #[inline(always)]
    pub fn advance_to_inline(mut self, limit: u64, run: &Run) {
        while *self.deadline <= limit {
            let (at, due) = (*self.deadline, self.state.find_due(due_limit::<E::Time>(0)));
            // The store's deadline may have been early.
            if due.first > at {
                *self.deadline = due.first;
            } else if let Some(next) = self.fire_inert_pulses(due, at, run) {
                *self.deadline = next;
            } else {
                let Self { state, rules, cache, queue, deadline, despawned } = &mut self;
                let entity = EntityMut {
                    state,
                    rules,
                    cache: cache.reborrow(),
                    queue,
                    deadline,
                    despawned: *despawned,
                };
                Engine::new(entity, at).fire_instants(due.indices, due.next, run);
            }
        }
    }
}

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    /// A fast clock or pulse speed can have several instants within one tick of the store's. See
    /// [`DueTimers`](crate::state::DueTimers) for `indices` and `next`.
    #[inline(never)]
    fn fire_instants(&mut self, mut indices: Range<usize>, mut next: u64, run: &Run) {
        loop {
            if self.state.has_local_clock() {
                self.read_local_clock();
                self.clocks.local = self.clocks.local.min(self.state.first_deadline(true));
            }
            next = self.fire_instant(indices, next, run);
            if next > self.clocks.now {
                break;
            }
            indices = (0..self.state.instances.len()).into();
            next = NEVER;
        }
        *self.deadline = next;
        self.finish();
    }

    /// Fires the timers that are within the tolerance of now. A call can bring one there, and in a
    /// reaction those of the current instant come before the call.
    #[inline(always)]
    pub fn catch_up(&mut self) {
        if *self.deadline <= due_limit::<E::Time>(self.clocks.now) {
            self.fire_overdue();
        }
    }

    #[inline(never)]
    fn fire_overdue(&mut self) {
        let now = self.clocks.now;
        let Self { state, rules, cache, queue, deadline, despawned, .. } = self;
        // The game cannot react within a call, so very fast pulses may fold.
        EntityMut { state, rules, cache: cache.reborrow(), queue, deadline, despawned: *despawned }
            .advance_to(due_limit::<E::Time>(now), &Run::new(now, now, false));
        self.read_local_clock();
        self.begin_call();
    }

    /// Fires pulses and then endings, each in order of application. Returns the next deadline.
    #[inline(always)]
    fn fire_instant(&mut self, mut indices: Range<usize>, mut next: u64, run: &Run) -> u64 {
        if self.rules.has_timed_triggers {
            self.stop_runaways(indices, run);
        }
        for index in indices {
            if self.is_pulse_due(index) {
                self.fire_pulses(index, run);
            }
        }
        if self.pending != 0 {
            self.settle_and_trigger();
            indices = (0..self.state.instances.len()).into();
            next = NEVER;
        }
        for index in indices {
            let (instance, limit) = (self.at(index), self.due_limit(index));
            // A trigger may have made a pulse due, and the end waits for that.
            if instance.timer.end <= limit
                && !instance.is(Flag::Frozen)
                && !self.is_pulse_due(index)
            {
                let rule = self.rule(index);
                let is_simple = !instance.is(Flag::SubTimers) && !rule.expires_in_steps();
                if is_simple || self.expire_in_steps(index, limit) {
                    self.end_inline(index, rule, EndReason::Expired);
                    continue;
                }
            }
            next = next.min(self.at(index).deadline());
        }
        self.settle_and_trigger();
        if self.pending & stage::DEADLINE != 0 || self.state.has_local_clock() {
            self.pending &= !stage::DEADLINE;
            return self.state.next_deadline();
        }
        next
    }

    #[inline(always)]
    pub(super) fn is_pulse_due(&self, index: usize) -> bool {
        let instance = self.at(index);
        instance.next_pulse <= self.due_limit(index)
            && !instance.is_any([Flag::Frozen, Flag::Dormant])
    }

    /// For a timer that is up by `limit`: gives any proportional pulse, and takes off a stack or a
    /// magnitude. Returns whether the whole instance is to end.
    #[inline(never)]
    fn expire_in_steps(&mut self, index: usize, limit: u64) -> bool {
        let instance = self.at(index);
        let end = match self.state.magnitudes(instance).and_then(|list| list.iter().next()) {
            Some(counting) => counting.end,
            None if self.rule(index).stack_expiry == StackExpiry::OneAtATime
                && instance.stacks > 1 =>
            {
                NEVER
            }
            None => self.state.last_end(instance),
        };
        if end <= limit {
            self.pulse_partly_until(index, end);
        }
        !self.expire_sub_timers(index, limit)
    }

    /// Takes stacks or magnitudes off an instance whose timer is up by `limit`. Returns `false` if the
    /// whole instance is to end instead.
    pub(super) fn expire_sub_timers(&mut self, index: usize, limit: u64) -> bool {
        let (rule, instance) = (self.rule(index), self.at(index));
        let charges = self.state.charges(instance);
        let mut change = Some(Change::StacksChanged { from: instance.stacks });
        if rule.stack_expiry == StackExpiry::OneAtATime && instance.stacks > 1 {
            let (start, peak) = (instance.timer.end.max(self.clock(index)), instance.timer.peak);
            let duration = self.state.instance_extension_mut(index).stack_span.unwrap_or(peak);
            self.at_mut(index).timer = Countdown::start(start, duration);
            self.set_stack_count(index, self.at(index).stacks - 1);
        } else if let Some(timers) =
            self.state.sub_timers(instance).filter(|timers| timers.last_end() > limit)
        {
            if timers.are_magnitudes {
                change = timers
                    .iter()
                    .next()
                    .filter(|counting| counting.end <= limit)
                    .map(|_| Change::Weakened);
            }
            self.state.change_sub_timers(index, |timers| timers.expire(limit));
            self.activate_strongest_magnitude(index);
        } else {
            return false;
        }
        self.mark_power_dirty(rule);
        change.into_iter().for_each(|change| _ = self.emit(index, change));
        self.emit_if_charges_changed(index, charges);
        true
    }

    /// Keeps effects that renew each other from making a tick of centuries hang.
    #[inline(never)]
    fn stop_runaways(&mut self, indices: Range<usize>, run: &Run) {
        for index in indices {
            let (rule, instance) = (self.rule(index), self.at(index));
            let is_long = |duration, speed| self.is_long_for(index, duration, speed, run);
            if rule.has_timed_triggers
                && instance.deadline() <= self.due_limit(index)
                && (is_long(instance.timer.peak, Speed::NORMAL)
                    || self
                        .view()
                        .timing(instance)
                        .is_some_and(|timing| is_long(timing.period, timing.speed)))
                && self.count_round(index, run)
            {
                self.skip_rest_of_tick(index, run);
            }
        }
    }

    /// Returns whether the effect is on course to pass the limit in this run.
    fn count_round(&mut self, index: usize, run: &Run) -> bool {
        let (effect_index, now) = (self.rule(index).effect_index, self.clocks.now);
        let first =
            (self.at(index).id(), self.state.store_time(self.at(index), self.at(index).timer.end));
        let fresh = Rounds { effect_index, tick_start: run.start, count: 0, since: now, first };
        let all = &mut self.state.extension_mut().rounds;
        all.retain(|rounds| rounds.tick_start == run.start);
        let Some(rounds) = all.iter_mut().find(|rounds| rounds.effect_index == effect_index) else {
            all.push(fresh);
            return false;
        };
        rounds.count += 1;
        if rounds.count < ROUNDS_BETWEEN_CHECKS {
            return false;
        }
        let Rounds { since, first: (id, end), .. } = core::mem::replace(rounds, fresh);
        let instances =
            self.view().instances().filter(|(.., rule)| rule.effect_index == effect_index).count();
        // An instance that nothing has renewed all this while will stop at its own end.
        let unrenewed = self
            .state
            .position(id)
            .map(|index| self.at(index))
            .filter(|other| self.state.store_time(other, other.timer.end) == end);
        let duration =
            unrenewed.map_or(run.target, |_| run.target.min(end)).saturating_sub(run.start);
        let pace = f64::from(ROUNDS_BETWEEN_CHECKS) / now.saturating_sub(since).max(1) as f64;
        // An effect that has multiplied until it filled the entity gets no allowance for its number.
        let has_multiplied = unrenewed.is_none() && instances > MAX_EFFECTS / 2;
        pace * duration as f64 > MAX_ROUNDS * if has_multiplied { 1.0 } else { instances as f64 }
    }

    /// Lets the rest of the run pass by every instance of one effect, as if they were paused.
    #[cold]
    fn skip_rest_of_tick(&mut self, runaway: usize, run: &Run) {
        self.emit(runaway, Change::ChainCut);
        let end = self.state.clocks(due_limit::<E::Time>(run.target.max(self.clocks.now)));
        for index in 0..self.state.instances.len() {
            if self.rule(index).effect_index == self.rule(runaway).effect_index
                && !self.at(index).is(Flag::Frozen)
            {
                self.skip_dormant_pulses(index);
                let to = end.of(self.at(index)).saturating_add(1).min(NEVER - 1);
                self.shift(index, self.clock(index), to);
                self.mark_rank_dirty(self.rule(index));
            }
        }
        self.mark_deadline_dirty();
        // A replica with a smaller `dt` does not skip this interval, so it needs a new revision.
        self.state.counters.bump_revision();
    }
}
