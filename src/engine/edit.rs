//! The changes other than applying: removing, bases, charges, moving timers, pausing, and the rate.
//!
//! A function that takes an instance's index returns whether it changed anything. One that takes `by`
//! changes only that source's sub timers, if the instance has any and a source is given.

use smallvec::SmallVec;

use super::Engine;
use crate::call::{Effect, InstanceId, Select, SelectorKind};
use crate::event::{Change, EndReason};
use crate::kinds::Kind;
use crate::number::decimal_sum;
use crate::refusal::Refusal;
use crate::rules::{EffectMask, RuleTable};
use crate::state::{Clocks, Flag, SubTimer, TriggerState, moved_wait, stats};
use crate::time::{Countdown, GameTime, LocalClock, Renewal, Span, Speed, due_limit};

/// Less than this is what a division left over, not a charge.
const NO_CHARGE: f64 = 1e-5;

/// A local clock is set back from here, so that a fast one never runs out of range.
const REWIND_AT: u64 = 1 << 58;

fn is_from<E, Src: PartialEq>(timer: &SubTimer<E, Src>, by: Option<&Src>) -> bool {
    by.is_none() || timer.source.as_ref() == by
}

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    pub fn remove(&mut self, index: usize, by: Option<&Src>, reason: EndReason) -> bool {
        let timers = self.state.sub_timers(self.at(index));
        let Some(timers) = timers.filter(|timers| timers.iter().any(|timer| !is_from(timer, by)))
        else {
            self.end(index, reason);
            return true;
        };
        let change = match timers.are_magnitudes {
            false => Change::StacksChanged { from: timers.len() },
            true if timers.iter().next().is_some_and(|timer| is_from(timer, by)) => {
                Change::Weakened
            }
            true => Change::Retimed,
        };
        let charges = self.state.charges(self.at(index));
        self.state
            .change_sub_timers(index, |timers| timers.retain(&mut |timer| !is_from(timer, by)));
        self.reset_endless_peak(index);
        self.activate_strongest_magnitude(index);
        self.mark_power_dirty(self.rule(index));
        self.emit(index, change);
        self.emit_if_charges_changed(index, charges);
        true
    }

    /// Ends the selection without running triggers, and clears every cooldown, count and ladder.
    pub fn reset(&mut self, selector: Select<E, Src>) -> Result<usize, Refusal> {
        let view = self.view();
        let is_waiting =
            |index, state: &TriggerState| state.count > 0 || state.ready_at > self.due_limit(index);
        let had_progress = view.orphaned_cooldowns().next().is_some()
            || (0..=u8::MAX)
                .take(self.rules.ladders.len())
                .any(|ladder| view.ladder(ladder).is_some())
            || view.instances().any(|(index, instance, _)| {
                let mut states = view
                    .state
                    .instance_extension(instance)
                    .into_iter()
                    .flat_map(|extension| &extension.triggers);
                states.any(|state| is_waiting(index, state))
            });
        let result = self.change_each(selector, |engine, index, by| {
            engine.remove(index, by, EndReason::Removed)
        });
        self.next_for_triggers = self.queue.len();
        if let Some(extension) = &mut self.state.extension {
            extension.ladders.clear();
            extension.cooldowns.clear();
            extension.instance_extensions.iter_mut().for_each(|entry| entry.triggers.clear());
        }
        result.or_else(|refusal| had_progress.ok_or(refusal).map(|()| 0))
    }

    pub fn set_base(&mut self, stat: E::Stat, base: f64) -> Result<usize, Refusal> {
        let (kind, rules) = (stat.kind(), self.rules);
        let stat = rules
            .stats
            .get(kind)
            .filter(|&stat| rules.default_base(stat).is_some())
            .ok_or(Refusal::NoBase)?;
        base.is_finite().ok_or(Refusal::BadAmount)?;
        (self.state.find_base(kind) != Some(base)).ok_or(Refusal::NoChange)?;
        let changes = self.state.base(stat, rules) != base;
        // Adding zero makes a negative zero hash as a positive one.
        self.state.set_base(kind, base + 0.0);
        self.dirty_stats |=
            self.state.update_inputs(RuleTable::stat_bit(stat), rules) & !RuleTable::stat_bit(stat);
        // Its formula is the same, so the cache sees no change. Its event goes between the others, in order.
        if changes && rules.watched.binary_search(&stat).is_ok() {
            let later_stats = self.dirty_stats & !RuleTable::stat_bit(stat).wrapping_sub(1);
            self.dirty_stats &= !later_stats;
            self.refresh_stats();
            self.dirty_stats = later_stats;
            let formula =
                stats::compute_formula(self.state, stat, rules).clamped(rules.bounds(stat));
            self.emit_stat_with_search(stat, formula);
        }
        Ok(1)
    }

    pub(super) fn set_charges(&mut self, index: usize, left: f64, spent: f64) {
        self.state.instance_extension_mut(index).charges = Some(left);
        // A shield's rank in its group is its charges.
        self.mark_rank_dirty(self.rule(index));
        self.emit(index, Change::ChargesChanged { left }).set_charges_spent(spent);
    }

    pub(super) fn add_charges(&mut self, index: usize, amount: f64) {
        let Some(charges) = self.state.charges(self.at(index)).filter(|_| amount != 0.0) else {
            return;
        };
        let add = |charges| match decimal_sum(charges, amount).min(f64::MAX) {
            left if amount < 0.0 && left < NO_CHARGE => 0.0,
            left => left,
        };
        let left = add(charges);
        if left > 0.0 {
            self.map_magnitude_charges(index, add);
        }
        self.set_charges(index, left, charges.min(-amount));
        if left == 0.0 {
            self.end(index, EndReason::Depleted);
        }
    }

    /// Takes `requested` from active instances, by declared rank and then oldest first, and returns
    /// what they could not cover. One that resumes as another breaks is included.
    pub fn spend(&mut self, selector: Select<E, Src>, mut requested: f64) -> Result<f64, Refusal> {
        let (mut holders, only_shields) =
            (SmallVec::<(f32, InstanceId), 32>::new(), selector.kind == SelectorKind::All);
        self.change_each(selector, |engine, index, _| {
            let (rule, instance) = (engine.rule(index), engine.at(index));
            let can_spend = if only_shields { rule.is_shield } else { rule.charges.is_some() };
            // Adding zero makes a negative zero tie with a positive one.
            holders.extend(can_spend.then(|| (rule.rank.unwrap_or(0.0) + 0.0, instance.id())));
            can_spend && instance.is_active() && requested > 0.0
        })?;
        // The last in this order is spent first.
        holders.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        while requested > 0.0 {
            let indices = holders
                .iter()
                .enumerate()
                .rev()
                .filter_map(|(turn, holder)| Some((turn, self.state.position(holder.1)?)));
            let Some((turn, index)) = { indices }.find(|&(_, index)| self.at(index).is_active())
            else {
                break;
            };
            let charges = self.state.charges(self.at(index)).unwrap_or(0.0);
            holders.remove(turn);
            self.add_charges(index, -requested.min(charges));
            requested = decimal_sum(requested, -charges).max(0.0);
            self.settle();
        }
        Ok(requested)
    }

    /// Changes the instance's timer or, if it has sub timers, each of them.
    fn change_timers(
        &mut self,
        index: usize,
        by: Option<&Src>,
        change: impl Fn(&mut Countdown),
    ) -> bool {
        let (mut timer, mut changed) = (self.at(index).timer, false);
        let mut change_end = |end| {
            timer.end = end;
            change(&mut timer);
            changed |= timer.end != end;
            timer.end
        };
        if self.at(index).is(Flag::SubTimers) {
            self.state.change_sub_timers(index, |timers| {
                timers.retime(&mut |timer| {
                    if is_from(timer, by) { change_end(timer.end) } else { timer.end }
                })
            });
        } else {
            self.at_mut(index).timer.end = change_end(self.at(index).timer.end);
        }
        self.at_mut(index).timer.peak = timer.peak;
        changed
    }

    /// Moves all of an instance's deadlines, so that they are as far from `to` as from `from`.
    pub(super) fn shift(&mut self, index: usize, from: u64, to: u64) {
        let moved = |deadline| Span::between(from, deadline).after(to);
        self.change_timers(index, None, |timer| timer.end = moved(timer.end));
        self.at_mut(index).next_pulse = moved(self.at(index).next_pulse);
        if self.state.instance_extension(self.at(index)).is_some() {
            for state in &mut self.state.instance_extension_mut(index).triggers {
                state.ready_at = moved_wait(state.ready_at, from, from, to);
            }
        }
    }

    /// Puts an instance whose clock read `from` on the clock that it now belongs on.
    pub(super) fn change_clock(&mut self, index: usize, from: u64) {
        let (rule, instance) = (self.rule(index), self.at(index));
        let frozen = instance.is(Flag::Paused)
            || self.state.is_halted()
            || (instance.is(Flag::Dormant) && rule.waits_while_dormant);
        let local = !frozen && !rule.ignores_rate && self.state.local_clock().is_some();
        self.at_mut(index).set(Flag::Frozen, frozen);
        self.at_mut(index).set(Flag::Local, local);
        if from != self.clock(index) {
            self.shift(index, from, self.clock(index));
        }
    }

    fn emit_retimed(&mut self, index: usize, change: Change<E::Tag>) {
        self.mark_rank_dirty(self.rule(index));
        self.emit(index, change);
    }

    pub fn extend(&mut self, index: usize, by: Option<&Src>, duration: Span) -> bool {
        let clock = self.clock(index);
        let changed =
            self.change_timers(index, by, |timer| timer.renew(clock, duration, Renewal::EXTEND));
        if changed {
            self.drop_covered_magnitudes(index);
            self.emit_retimed(index, Change::Retimed);
        }
        changed
    }

    /// Stacks and magnitudes whose time is up go at once.
    pub fn shorten(&mut self, index: usize, by: Option<&Src>, duration: Span) -> bool {
        let clock = self.clock(index);
        if !self.change_timers(index, by, |timer| timer.shorten(clock, duration))
            && self.at(index).timer.end > clock
        {
            return false;
        }
        self.drop_covered_magnitudes(index);
        self.emit_retimed(index, Change::Retimed);
        // This compares lengths, so it has the whole tolerance even on a clock that stands still.
        let limit = due_limit::<E::Time>(clock);
        if self.at(index).timer.end <= limit && !self.expire_sub_timers(index, limit) {
            self.end(index, EndReason::Expired);
        }
        true
    }

    pub fn set_period(&mut self, index: usize, period: Span) -> bool {
        let is_set = self
            .state
            .instance_extension(self.at(index))
            .is_some_and(|instance_extension| instance_extension.own_period)
            && self.view().timing(self.at(index)).is_some_and(|timing| timing.period == period);
        let pulses = !is_set && self.change_timing(index, |timing| timing.period = period);
        if pulses {
            self.keep_own_period(index);
            self.emit(index, Change::Retimed);
        }
        pulses
    }

    pub fn set_pulse_speed(&mut self, index: usize, speed: Speed) -> bool {
        let changes =
            self.view().timing(self.at(index)).is_some_and(|timing| timing.speed != speed);
        if changes {
            self.change_timing(index, |timing| timing.speed = speed);
            let extension = self.state.instance_extension_mut(index);
            extension.sub_timers.set_pulse_speed(speed);
            extension.own_speed = true;
            self.emit(index, Change::Retimed);
        }
        changes
    }

    pub fn set_paused(&mut self, index: usize, paused: bool) -> bool {
        let clock = self.clock(index);
        if self.at(index).is(Flag::Paused) == paused {
            return false;
        }
        self.skip_dormant_pulses(index);
        self.at_mut(index).set(Flag::Paused, paused);
        self.change_clock(index, clock);
        if !self.state.is_halted() {
            self.emit_retimed(index, if paused { Change::Paused } else { Change::Unpaused });
        }
        true
    }

    pub fn set_halted(&mut self, halted: bool) -> Result<usize, Refusal> {
        if halted == self.state.is_halted() {
            return Err(Refusal::NoChange);
        }
        self.restart_local_clock(self.state.rate(), halted);
        for index in 0..self.state.instances.len() {
            if !self.at(index).is(Flag::Paused) {
                self.emit(index, if halted { Change::Paused } else { Change::Unpaused });
            }
        }
        Ok(self.state.instances.len())
    }

    pub fn set_rate(&mut self, rate: Speed) -> Result<usize, Refusal> {
        if rate == self.state.rate() {
            return Err(Refusal::NoChange);
        }
        self.restart_local_clock(rate, self.state.is_halted());
        Ok(self.view().instances().filter(|(.., rule)| !rule.ignores_rate).count())
    }

    /// If the entity has a clock of its own, reads it at the store's current time.
    #[inline(always)]
    pub(super) fn read_local_clock(&mut self) {
        if self.state.has_local_clock() {
            self.rewind_or_read_local_clock();
        }
    }

    #[cold]
    fn rewind_or_read_local_clock(&mut self) {
        self.clocks = self.state.clocks(self.clocks.now);
        if self.clocks.local >= REWIND_AT {
            self.restart_local_clock(self.state.rate(), self.state.is_halted());
        }
    }

    /// What is over within the tolerance stays over, even if the new clock is too slow to have any.
    #[inline(never)]
    fn restart_local_clock(&mut self, rate: Speed, halted: bool) {
        let old = self.clocks;
        for index in 0..self.state.instances.len() {
            self.skip_dormant_pulses(index);
            let limit = self.due_limit(index);
            if self.state.instance_extension(self.at(index)).is_some() {
                let triggers = self.state.instance_extension_mut(index).triggers.iter_mut();
                triggers
                    .filter(|state| state.ready_at <= limit)
                    .for_each(|state| state.ready_at = 0);
            }
        }
        let tick_fraction = self.state.local_clock().map_or(0, |clock| clock.read(old.now).1);
        self.start_local_clock(rate, halted, tick_fraction);
        self.move_deadlines(old);
    }

    /// Moves every deadline from the `old` clocks to the current ones.
    pub(super) fn move_deadlines(&mut self, old: Clocks) {
        if let Some(extension) = &mut self.state.extension {
            let cooldowns = extension.cooldowns.iter_mut().flat_map(|orphan| &mut orphan.triggers);
            let ladders = extension.ladders.iter_mut().map(|ladder| &mut ladder.resets_at);
            for deadline in ladders.chain(cooldowns.map(|trigger| &mut trigger.ready_at)) {
                *deadline =
                    moved_wait(*deadline, old.local_due_limit(), old.local, self.clocks.local);
            }
        }
        for index in 0..self.state.instances.len() {
            self.change_clock(index, old.of(self.at(index)));
            self.mark_rank_dirty(self.rule(index));
        }
        self.mark_deadline_dirty();
    }

    /// `tick_fraction` is the fraction of a tick that the entity's clock has already run.
    pub(super) fn start_local_clock(&mut self, rate: Speed, halted: bool, tick_fraction: u64) {
        let speed = if halted { Speed::STILL } else { rate };
        // A fraction of a nanosecond is not worth a second clock; a fraction of a turn is.
        let differs = speed != Speed::NORMAL || (tick_fraction != 0 && E::Time::TOLERANCE == 0);
        let (now, extension) = (self.clocks.now, self.state.extension_mut());
        extension.clock = differs.then(|| LocalClock::new(now, tick_fraction, speed));
        (extension.rate, extension.halted) = (rate, halted);
        let flag = if differs { EffectMask::LOCAL_CLOCK } else { EffectMask::EMPTY };
        self.state.mask = self.state.mask.without(EffectMask::LOCAL_CLOCK) | flag;
        self.clocks = self.state.clocks(now);
    }
}
