//! The passing of time.

use statusfx::{Change, EndReason, StackExpiry};

use super::instance::{FOREVER, phase_per_period};
use super::magnitudes::Timer;
use super::{Instance, LadderState, Model};

impl Model {
    /// Moves the clock, and fires nothing. It goes back after an instant that was taken early.
    pub fn move_to(&mut self, now: u64) {
        self.move_store_clock(now);
        self.move_own_clock(self.tick_remainder.div_euclid(10));
    }

    fn move_store_clock(&mut self, now: u64) {
        let passed = if self.halted { 0 } else { now as i64 - self.now as i64 };
        (self.now, self.tick_remainder) = (now, self.tick_remainder + passed * self.rate);
        self.count_down(passed, true);
    }

    fn move_own_clock(&mut self, passed: i64) {
        self.tick_remainder -= passed * 10;
        self.count_down(passed, false);
        self.inherited
            .iter_mut()
            .flat_map(|inherited| &mut inherited.triggers)
            .for_each(|state| state.count_down(passed));
        for window in self.ladders.iter_mut().filter_map(|state| state.window.as_mut()) {
            *window -= passed;
        }
    }

    fn count_down(&mut self, passed: i64, ignores_rate: bool) {
        for instance in &mut self.effects {
            if !instance.is_stopped() && instance.spec().ignores_rate == ignores_rate {
                instance.phase += passed * instance.phase_per_tick(&self.scale).unwrap_or(0);
                let counters = instance.timers.iter_mut().map(|stack| &mut stack.remaining);
                counters
                    .filter(|remaining| **remaining != FOREVER)
                    .for_each(|remaining| *remaining -= passed);
                instance.triggers.iter_mut().for_each(|state| state.count_down(passed));
            }
        }
    }

    /// How long it is, on the store's clock, until one of an effect's countdowns runs out.
    pub(super) fn time_until(&self, instance: &Instance, remaining: i64) -> Option<i64> {
        match instance.spec().ignores_rate {
            _ if remaining == FOREVER || instance.is_stopped() || self.halted => None,
            true => Some(remaining),
            false => (self.rate > 0)
                .then(|| -(self.tick_remainder - remaining * 10).div_euclid(self.rate)),
        }
    }

    /// The tolerance, on the entity's own clock.
    pub(super) fn own_margin(&self) -> i64 {
        if self.halted { 0 } else { self.tolerance() * self.rate.min(10) / 10 }
    }

    /// The same, on the clock of an effect.
    pub(super) fn margin(&self, instance: &Instance) -> i64 {
        let keeps_store_time = instance.spec().ignores_rate || instance.is_stopped() || self.halted;
        if keeps_store_time { self.tolerance() } else { self.own_margin() }
    }

    fn is_due(&self, instance: &Instance, remaining: i64) -> bool {
        !instance.is_stopped() && !self.halted && remaining <= self.margin(instance)
    }

    /// The countdowns that are running towards an event.
    fn countdowns(&self) -> impl Iterator<Item = (&Instance, i64)> {
        self.effects.iter().filter(|instance| !instance.is_stopped()).flat_map(|instance| {
            let pulse = instance.until_pulse(&self.scale).filter(|_| !instance.dormant);
            instance
                .timers
                .iter()
                .map(|stack| stack.remaining)
                .chain(pulse)
                .map(move |remaining| (instance, remaining))
        })
    }

    /// When the next instant is.
    pub fn due(&self) -> Option<u64> {
        if self.is_inconclusive {
            return None;
        }
        let waits = self
            .countdowns()
            .filter_map(|(instance, remaining)| self.time_until(instance, remaining));
        waits.min().map(|wait| self.now.saturating_add_signed(wait))
    }

    /// Lets go of the pulses that a dormant effect has missed.
    pub(super) fn skip_missed(&mut self, id: u64) {
        while self.get(id).dormant && self.take_pulse(id) {}
    }

    /// A ladder, which is back at its foot once its window has passed.
    pub(super) fn ladder_state(&self, tag: u8) -> LadderState {
        let state = self.ladders[usize::from(tag)];
        if state.window.is_some_and(|remaining| remaining <= self.own_margin()) {
            LadderState::default()
        } else {
            state
        }
    }

    fn is_pulse_due(&self, id: u64) -> bool {
        let instance = self.find(id).unwrap();
        instance.until_pulse(&self.scale).is_some_and(|remaining| self.is_due(instance, remaining))
    }

    fn take_pulse(&mut self, id: u64) -> bool {
        let is_due = self.is_pulse_due(id);
        self.get(id).phase -= if is_due { phase_per_period(&self.scale) } else { 0 };
        is_due
    }

    /// Goes to the next instant, and through it. One tick can hold several of a fast entity's.
    pub fn fire(&mut self) {
        let now = self.due().unwrap();
        self.move_store_clock(now);
        while self.due().is_some_and(|due| due <= now) {
            let own = self.countdowns().filter(|(instance, _)| !instance.spec().ignores_rate);
            let passed = own
                .fold(self.tick_remainder.div_euclid(10), |min_remaining, (_, remaining)| {
                    min_remaining.min(remaining)
                });
            self.move_own_clock(passed);
            self.run_instant();
        }
        self.report_stats();
    }

    fn run_instant(&mut self) {
        for id in self.ids(|instance| !instance.dormant) {
            while self.take_pulse(id) {
                self.report(id, Change::Pulsed { count: 1, weight: 1.0 });
            }
        }
        self.run_triggers();
        for id in self.ids(|_| true) {
            let instance = self.find(id).unwrap();
            if !instance.is_stopped() && (instance.dormant || !self.is_pulse_due(id)) {
                self.expire_timers(id, true);
            }
        }
        self.settle();
        self.run_triggers();
    }

    /// Drops the timers that have run out, whether time did that or a call.
    pub(super) fn expire_timers(&mut self, id: u64, by_time: bool) {
        let margin = if by_time { self.margin(self.find(id).unwrap()) } else { self.tolerance() };
        let (scale, instance) = (self.scale, self.get(id));
        let is_over = |timer: &Timer| timer.remaining <= margin;
        let (from, are_all_expired) = (instance.stacks, instance.timers.iter().all(is_over));
        if are_all_expired && instance.spec().expiry == StackExpiry::OneAtATime && from > 1 {
            instance.timers[0].remaining =
                instance.last_duration.saturating_add(instance.remaining());
            (instance.peak, instance.stacks) = (instance.last_duration, from - 1);
            instance.shared_stacks.pop();
            return self.report(id, Change::StacksChanged { from });
        }
        let counting = if instance.spec().keeps_magnitudes() {
            instance.strongest().remaining
        } else {
            instance.remaining()
        };
        if by_time && counting <= margin && instance.spec().proportional && !instance.dormant {
            instance.phase += counting.max(0) * instance.phase_per_tick(&scale).unwrap();
            self.emit_partial_pulse(id);
        }
        if are_all_expired {
            self.end(id, EndReason::Expired);
        } else if self.get(id).timers.iter().any(is_over) {
            let charges = self.get(id).charges;
            self.drop_timers(id, is_over);
            self.report_charges(id, charges);
        }
    }
}
