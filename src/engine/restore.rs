//! Replaces an entity's state, under rules that may have changed since: for a swap of rules, a move to
//! another table, and a load.

use alloc::vec::Vec;

use super::Engine;
use super::restore_instance::pair_triggers;
use crate::call::Effect;
use crate::event::{Change, EndReason};
use crate::rules::{CompiledRules, EffectMask};
use crate::state::{
    Bases, CooldownRecord, Counters, LadderRecord, LadderState, OrphanedCooldowns, Record,
    Reported, State, View, recorded_clocks, stats,
};
use crate::time::{Speed, due_limit};

impl<'a, E: Effect, Src: Clone + PartialEq> Engine<'a, E, Src> {
    /// Takes over `state`, which was under `rules` at the time `then`, in place of a blank one. It reports
    /// what the change of rules does.
    pub fn adopt(&mut self, state: State<E, Src>, rules: &CompiledRules<E>, then: u64) {
        let old = View::new(&state, rules, then);
        if core::ptr::eq(rules, self.rules) && !state.has_local_clock() {
            let clocks = core::mem::replace(&mut self.clocks, old.clocks);
            *self.state = state;
            (0..self.state.instances.len()).for_each(|index| self.skip_dormant_pulses(index));
            let old_clocks = core::mem::replace(&mut self.clocks, clocks);
            self.move_deadlines(old_clocks);
            self.settle();
            self.reload_cache();
        } else {
            let reported = View { clocks: recorded_clocks(old).0, ..old }.to_reported();
            self.rebuild(Record::of(old, E::clone), state.bases().into(), &|effect| {
                Some(effect.clone())
            });
            self.report_patch(&reported);
        }
        self.end_with_despawned_sources();
        self.catch_up();
    }

    /// Takes over a settled `state` on the same clock and rules, in place of a blank one. It emits nothing.
    pub fn replace_state(&mut self, state: State<E, Src>) {
        *self.state = state;
        self.reload_cache();
    }

    fn reload_cache(&mut self) {
        self.cache.reload(self.state, stats::modified(self.state, self.rules), self.rules);
        self.dirty_stats = 0;
        *self.deadline = self.state.next_deadline();
    }

    /// Becomes a saved state. Under the rules that it was saved with, this reports nothing. What
    /// `value` has no effect for is left out.
    #[cfg(feature = "serde")]
    pub fn restore<N>(&mut self, record: Record<N, Src>, value: impl Fn(&N) -> Option<E>) {
        let (event_count, instance_count) = (self.queue.len(), record.effects.len());
        let (mut reported, is_untold) = (record.to_reported(), record.untold);
        reported.instances.reserve_exact(instance_count);
        for saved in &record.effects {
            let effect = value(&saved.effect);
            reported.instances.extend(
                effect.map(|effect| self.to_reported_instance(effect, saved, record.halted)),
            );
        }
        let own = record.list_bases::<E>().filter(|entry| !entry.1.is_default);
        let bases = own.map(|(kind, record)| (kind, record.base + 0.0)).collect();
        self.rebuild(record, bases, &value);
        if is_untold {
            reported.tags = self.view().list_tags().collect();
            let blank = State::<E, Src>::default();
            reported.stats = View::new(&blank, self.rules, 0).to_reported().stats;
        }
        self.report_patch(&reported);
        self.end_with_despawned_sources();
        if self.queue.len() != event_count || self.state.instances.len() != instance_count {
            self.state.counters.bump_revision();
        }
    }

    fn report_patch(&mut self, old: &Reported<E, Src>) {
        let view = self.view();
        let events = view.list_differences(old, &view.to_reported(), EndReason::Retired);
        events.into_iter().for_each(|event| _ = self.queue.push(event));
    }

    /// The last stage of a replacement.
    fn end_with_despawned_sources(&mut self) {
        self.begin_call();
        for index in 0..self.state.instances.len() {
            if self
                .despawned
                .is_some_and(|all| all.refuses(self.rule(index), &self.at(index).source))
            {
                self.end(index, EndReason::Removed);
                self.mark_deadline_dirty();
            }
        }
        self.settle_and_trigger();
        self.finish();
    }

    /// Leaves out the effects that these rules no longer hold. It emits only the pulses of proportional
    /// effects that go dormant.
    fn rebuild<N>(
        &mut self,
        record: Record<N, Src>,
        bases: Bases,
        value: &dyn Fn(&N) -> Option<E>,
    ) {
        let (rules, first_event) = (self.rules, self.queue.len());
        *self.state = State {
            instances: Vec::with_capacity(record.effects.len()),
            extension: None,
            mask: EffectMask::EMPTY,
            counters: Counters::new(record.next_id, record.revision),
        };
        self.clocks = self.state.clocks(self.clocks.now);
        if record.halted || record.rate != Speed::NORMAL || record.tick_fraction != 0 {
            self.start_local_clock(record.rate, record.halted, record.tick_fraction);
            self.clocks.local -= record.tick_fraction / Speed::SCALE;
        }
        bases.into_iter().for_each(|(kind, base)| self.state.set_base(kind, base));
        let successor = |name: &N| rules.successor(&value(name)?);
        for LadderRecord { effect, steps, window_left } in record.ladders {
            let Some(effect) = successor(&effect) else { continue };
            let Some(ladder) = rules.rule(&effect).ladder else { continue };
            let resets_at = window_left.after(self.clocks.local);
            self.state.extension_mut().set_ladder(LadderState { ladder, effect, steps, resets_at });
        }
        for CooldownRecord { effect, source, triggers } in record.cooldowns {
            let Some(effect) = successor(&effect) else { continue };
            let triggers = pair_triggers(
                rules.rule(&effect),
                &triggers,
                self.clocks.local,
                due_limit::<E::Time>(0),
            );
            self.state.extension_mut().cooldowns.push(OrphanedCooldowns {
                effect,
                source,
                triggers,
            });
        }
        for saved in &record.effects {
            if let Some(effect) =
                successor(&saved.effect).filter(|effect| !rules.rule(effect).instant)
            {
                self.restore_effect(effect, saved, &successor);
            }
        }
        self.settle();
        self.queue.retain_from(first_event, |event| matches!(event.change, Change::Pulsed { .. }));
        self.reload_cache();
    }
}
