//! The calls other than applying.

use statusfx::{Change, EndReason, Refusal};

use super::apply::refuse_if;
use super::cooldowns::TriggerState;
use super::instance::{ELAPSED, FOREVER, to_countdown};
use super::magnitudes::Timer;
use super::{Model, round_to_decimal};
use crate::observed::Approx;
use crate::ops::{Edit, Op, Reply, Selector, SelectorKind};

impl Model {
    pub fn perform(&mut self, op: Op) -> Reply {
        let reply = match op {
            Op::Apply(application) => self.apply(application).map(Reply::Instance),
            Op::Edit(selector, edit) => {
                self.edit_all(self.select(selector), selector.source, edit).map(Reply::Affected)
            }
            Op::Spend(selector, amount) => {
                Ok(Reply::Overflow(Approx(self.spend(selector, amount))))
            }
            Op::EndSource(source) => {
                let ids = self.ids(|instance| {
                    instance.stacks_from(Some(source)) > 0 && instance.spec().ends_with_source
                });
                self.edit_all(ids, Some(source), Edit::Remove).map(Reply::Affected)
            }
            Op::Signal { signal_kind, amount, party, by } => {
                self.party = party;
                self.signal(signal_kind, amount, party, by).map(Reply::Affected)
            }
            Op::SetHalted(halted) => self.set_halted(halted).map(Reply::Affected),
            Op::SetRate(rate) => self.set_rate(rate).map(Reply::Affected),
            Op::SetBase(stat, base) => self.set_base(stat, base).map(Reply::Affected),
            Op::Reset(selector) => self.reset(selector).map(Reply::Affected),
        };
        self.finish_call();
        reply.unwrap_or_else(Reply::Refused)
    }

    pub(super) fn finish_call(&mut self) {
        self.settle();
        self.run_triggers();
        self.party = None;
        self.report_stats();
    }

    pub(super) fn edit_all(
        &mut self,
        ids: Vec<u64>,
        by: Option<u8>,
        edit: Edit,
    ) -> Result<usize, Refusal> {
        refuse_if(matches!(edit, Edit::SetPulseSpeed(1001.0..)), Refusal::BadSpeed)?;
        refuse_if(ids.is_empty(), Refusal::NoMatch)?;
        let affected = ids.into_iter().filter(|&id| self.edit(id, by, edit)).count();
        refuse_if(affected == 0, Refusal::NoChange).map(|()| affected)
    }

    /// Returns whether anything changed. `by` is the source that the selection named.
    pub(super) fn edit(&mut self, id: u64, by: Option<u8>, edit: Edit) -> bool {
        self.skip_missed(id);
        let (halted, scale) = (self.halted, self.scale);
        let instance = self.get(id);
        let old = instance.clone();
        let is_chosen = |timer: &Timer| old.is_from(timer, by);
        let can_move = |timer: &&mut Timer| is_chosen(timer) && timer.remaining != FOREVER;
        match edit {
            Edit::Remove | Edit::Cleanse if !instance.timers.iter().all(is_chosen) => {
                if !self.drop_timers(id, is_chosen) {
                    self.report(id, Change::Retimed);
                }
                self.report_charges(id, old.charges);
            }
            Edit::Remove => self.end(id, EndReason::Removed),
            Edit::Cleanse => self.end(id, EndReason::Cleansed),
            Edit::AddStacks(count) => return self.add_stacks(id, count),
            Edit::Extend(_) | Edit::Shorten(_)
                if instance.timers.iter_mut().filter(can_move).count() == 0 =>
            {
                return false;
            }
            Edit::Extend(time) => {
                for timer in instance.timers.iter_mut().filter(can_move) {
                    timer.remaining = timer.remaining.saturating_add(to_countdown(time));
                }
                instance.peak = instance.peak.max(instance.remaining());
                instance.drop_covered(&scale);
                self.report(id, Change::Retimed);
            }
            Edit::Shorten(time) => {
                for timer in instance.timers.iter_mut().filter(can_move) {
                    timer.remaining = timer.remaining.saturating_sub(to_countdown(time)).max(0);
                }
                instance.drop_covered(&scale);
                self.report(id, Change::Retimed);
                self.expire_timers(id, false);
            }
            Edit::SetPeriod(period)
                if instance.period().is_some() && instance.own_period != Some(period) =>
            {
                let old = instance.period();
                instance.own_period = Some(period);
                instance.inherit_phase(instance.phase, old, &scale);
                self.report(id, Change::Retimed);
            }
            Edit::SetPulseSpeed(speed)
                if instance.period().is_some() && instance.speed as f64 != speed * 10.0 =>
            {
                instance.speed = (speed * 10.0) as i64;
                instance.own_speed = true;
                instance.timers.iter_mut().for_each(|timer| timer.speed = instance.speed);
                instance.set_phase(instance.phase, &scale);
                self.report(id, Change::Retimed);
            }
            Edit::Pause | Edit::Unpause if instance.paused != matches!(edit, Edit::Pause) => {
                instance.paused = !instance.paused;
                let change = if instance.paused { Change::Paused } else { Change::Unpaused };
                if !halted {
                    self.report(id, change);
                }
            }
            _ => return false,
        }
        true
    }

    fn add_stacks(&mut self, id: u64, count: i32) -> bool {
        self.skip_missed(id);
        let (scale, instance) = (self.scale, self.get(id));
        let (from, to) = (
            instance.stacks,
            instance.stacks.saturating_add_signed(count).min(instance.spec().stacks),
        );
        if to == 0 {
            self.end(id, EndReason::Depleted);
        } else if to != from {
            if instance.spec().has_own_timers() && to > from {
                instance.push_stacks(
                    to - from,
                    Timer {
                        remaining: instance.peak,
                        magnitude: instance.magnitude,
                        speed: instance.speed,
                        charges: 0.0,
                    },
                    &scale,
                );
            } else if instance.spec().has_own_timers() {
                instance.keep_newest(to, &scale);
                instance.show_strongest_stack(&scale);
            }
            instance.stacks = to;
            if instance.spec().mixes_stacks() {
                instance.mix_stacks(to.saturating_sub(from), instance.shared_stacks[0]);
            }
            self.report(id, Change::StacksChanged { from });
        }
        to != from
    }

    pub(super) fn add_charges(&mut self, id: u64, amount: f64) {
        let instance = self.get(id);
        let add = |charges: f64| match round_to_decimal(charges + amount) {
            remaining if amount < 0.0 && remaining < 0.00001 => 0.0,
            remaining => remaining,
        };
        let remaining = add(instance.charges.unwrap());
        instance.charges = Some(remaining);
        if instance.spec().keeps_magnitudes() && remaining > 0.0 {
            instance.timers.iter_mut().for_each(|timer| timer.charges = add(timer.charges));
            if instance.timers.iter().any(|timer| timer.charges == 0.0) {
                self.drop_timers(id, |timer| timer.charges == 0.0);
            }
        }
        if amount != 0.0 {
            self.report(id, Change::ChargesChanged { left: remaining });
        }
        if remaining == 0.0 {
            self.end(id, EndReason::Depleted);
        }
    }

    fn spend(&mut self, selector: Selector, mut amount: f64) -> f64 {
        let mut ids = self.select(selector);
        let spends = |spec: &crate::spec::Spec| {
            if selector.selector_kind == SelectorKind::All {
                spec.is_shield()
            } else {
                spec.charges.is_some()
            }
        };
        ids.retain(|&id| spends(self.find(id).unwrap().spec()));
        let rank = |id| self.find(id).unwrap().spec().rank.unwrap_or(0.0);
        ids.sort_by(|&a, &b| rank(b).total_cmp(&rank(a)));
        while amount > 0.0
            && let Some(&id) =
                ids.iter().find(|&&id| self.active().any(|instance| instance.id == id))
        {
            let taken = self.get(id).charges.unwrap().min(amount);
            amount = round_to_decimal(amount - taken);
            self.add_charges(id, -taken);
            self.settle();
        }
        amount
    }

    fn reset(&mut self, selector: Selector) -> Result<usize, Refusal> {
        self.drop_elapsed_timers();
        let mut triggers = self.effects.iter().flat_map(|instance| &instance.triggers);
        let had_progress = triggers.any(|state| state.count > 0 || state.cooldown > 0)
            || !self.inherited.is_empty()
            || self.ladders.iter().any(|state| state.steps > 0);
        let result = self.edit_all(self.select(selector), selector.source, Edit::Remove);
        self.pending.clear();
        self.inherited.clear();
        self.ladders = Default::default();
        self.effects.iter_mut().for_each(|instance| instance.triggers.fill(TriggerState::READY));
        result.or_else(|refusal| refuse_if(!had_progress, refusal).map(|()| 0))
    }

    fn set_halted(&mut self, halted: bool) -> Result<usize, Refusal> {
        refuse_if(self.halted == halted, Refusal::NoChange)?;
        self.drop_elapsed_timers();
        self.halted = halted;
        let ids = self.ids(|instance| !instance.paused);
        for &id in &ids {
            self.report(id, if halted { Change::Paused } else { Change::Unpaused });
        }
        self.drop_fraction();
        Ok(self.effects.len())
    }

    fn set_rate(&mut self, rate: f64) -> Result<usize, Refusal> {
        refuse_if(rate < 0.0, Refusal::BadSpeed)?;
        refuse_if(rate == self.rate(), Refusal::NoChange)?;
        self.drop_elapsed_timers();
        self.rate = (rate * 10.0).round() as i64;
        self.drop_fraction();
        Ok(self.ids(|instance| !instance.spec().ignores_rate).len())
    }

    /// What is over within the tolerance stays over, whatever the scale from here on.
    fn drop_elapsed_timers(&mut self) {
        for id in self.ids(|_| true) {
            self.skip_missed(id);
            let margin = self.margin(self.find(id).unwrap());
            let cooldowns = self.get(id).triggers.iter_mut().map(|state| &mut state.cooldown);
            cooldowns
                .filter(|remaining| **remaining <= margin)
                .for_each(|remaining| *remaining = ELAPSED);
        }
        self.drop_elapsed_cooldowns();
        self.ladders = std::array::from_fn(|tag| self.ladder_state(tag as u8));
    }

    /// Float time keeps no fraction of a nanosecond for an entity that runs at the usual rate.
    fn drop_fraction(&mut self) {
        if self.tolerance() > 0 && self.rate == 10 && !self.halted {
            self.tick_remainder = 0;
        }
    }

    pub fn map_sources(&mut self, map: impl Fn(u8) -> u8) {
        for instance in &mut self.effects {
            let magnitudes = instance
                .timers
                .iter_mut()
                .map(|timer| &mut timer.magnitude)
                .chain([&mut instance.magnitude]);
            magnitudes.for_each(|magnitude| magnitude.source = magnitude.source.map(&map));
        }
        self.inherited
            .iter_mut()
            .for_each(|inherited| inherited.source = inherited.source.map(&map));
    }
}
