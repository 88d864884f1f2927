//! The end of a call or an instant.

use super::Engine;
use super::context::stage;
use crate::call::{Answer, Effect};
use crate::event::Change;
use crate::number::{Formula, bits};
use crate::refusal::Refusal;

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    /// Records that the current call may move a timer to an earlier time.
    #[inline]
    pub fn mark_deadline_dirty(&mut self) {
        self.pending |= stage::DEADLINE;
    }

    /// Ends one of the game's calls, whose change gave `result`.
    #[inline(always)]
    pub fn answer<T>(&mut self, result: Result<T, Refusal>) -> Answer<T> {
        let has_changed = self.settle_and_trigger() || result.is_ok();
        self.party = None;
        self.finish();
        self.begin_call();
        if has_changed {
            self.state.counters.bump_revision();
            self.catch_up();
        }
        result.into()
    }

    /// Returns whether a trigger fired or counted.
    #[inline(always)]
    pub(super) fn settle_and_trigger(&mut self) -> bool {
        self.settle();
        self.pending & stage::TRIGGERS != 0 && self.run_triggers()
    }

    /// The last stage of every call and instant. The entity must have settled.
    #[inline(always)]
    pub(super) fn finish(&mut self) {
        if self.dirty_stats != 0 || self.rules.checks_past_64 {
            self.refresh_stats();
        }
        if self.pending & stage::DEADLINE != 0 {
            self.update_deadline();
        }
        self.state.debug_check(self.rules, *self.deadline);
    }

    /// Leaves the events so far out of the next call.
    #[inline(always)]
    pub(super) fn begin_call(&mut self) {
        self.pending = 0;
        self.first_event = self.queue.len();
        self.next_for_triggers = self.queue.len();
    }

    #[inline(never)]
    fn update_deadline(&mut self) {
        *self.deadline = self.state.next_deadline();
    }

    /// Brings the cache up to date, and emits an event for each watched stat that differs from it.
    #[inline(never)]
    pub(super) fn refresh_stats(&mut self) {
        self.update_inputs();
        for stat in bits(core::mem::take(&mut self.dirty_stats)) {
            if let Some(formula) = self.cache.refresh(self.state, stat, self.rules) {
                self.emit_stat(stat, formula);
            }
        }
        if self.rules.checks_past_64 {
            self.refresh_stats_past_64();
        }
    }

    /// Brings the stats that others depend on up to date, and marks those others dirty.
    #[inline(always)]
    pub(super) fn update_inputs(&mut self) {
        if !self.rules.inputs.is_empty() {
            self.dirty_stats = self.state.update_inputs(self.dirty_stats, self.rules);
        }
    }

    /// These have no dirty bit, so each call checks them all.
    #[cold]
    fn refresh_stats_past_64(&mut self) {
        for stat in self.rules.watched_past_64() {
            if let Some(formula) = self.cache.refresh(self.state, stat, self.rules) {
                self.emit_stat_with_search(stat, formula);
            }
        }
    }

    /// The cause is usually the latest event.
    #[inline(always)]
    fn emit_stat(&mut self, stat: usize, formula: Formula) {
        self.queue.reserve_one();
        match self.queue.last().filter(|_| self.queue.len() > self.first_event) {
            Some(last) if last.id.is_some() && self.rules.can_change(&last.effect, stat) => {
                let mut event = last.clone();
                event.set_stat_change(
                    self.rules.stat(stat),
                    formula,
                    self.state.base(stat, self.rules),
                );
                self.queue.push(event);
            }
            _ => self.emit_stat_with_search(stat, formula),
        }
    }

    /// The event takes its effect from the last cause in this call or, failing that, from an instance.
    #[inline(never)]
    pub(super) fn emit_stat_with_search(&mut self, stat: usize, formula: Formula) {
        let (view, is_cause) = (self.view(), |effect| self.rules.can_change(effect, stat));
        let mut recent =
            self.queue[self.first_event..].iter().rev().filter(|event| event.id.is_some());
        let to_event = |(_, instance, rule)| view.to_event(instance, rule, Change::Started);
        let template = (recent.clone().find(|event| is_cause(&event.effect)).cloned())
            .or_else(|| view.instances().find(|entry| is_cause(&entry.1.effect)).map(to_event))
            .or_else(|| recent.next().cloned())
            .or_else(|| view.to_placeholder_event());
        if let Some(template) = template {
            let base = self.state.base(stat, self.rules);
            self.queue.push(template).set_stat_change(self.rules.stat(stat), formula, base);
        }
    }
}
