//! Runs triggers. Their causes are the events in the queue, so no other rule has to know of them.

use smallvec::SmallVec;

use super::Engine;
use super::context::stage;
use crate::call::{Application, Effect, Select, Signal};
use crate::event::{Change, EndReason, Event, EventRole};
use crate::kinds::Kind;
use crate::number::{power, round_to_decimal, to_decimal};
use crate::refusal::Refusal;
use crate::rules::{Action, Cause, CompiledRule, Do, EffectRef, SharedData, TimeAmount, Trigger};
use crate::state::{Flag, MAX_EFFECTS, OrphanedCooldowns, TriggerState, TriggerStates, moved_wait};
use crate::time::{NEVER, Span};

/// A chain is cut at this many triggers, each caused by the one before.
const MAX_DEPTH: u32 = 1024;

/// It is also cut once it has run this many actions, plus `FAN_OUT` for each at its root.
const MAX_ACTIONS: usize = 16_384;
const FAN_OUT: usize = 16;

/// What made a trigger fire.
struct Context<'a, E: Effect, Src> {
    /// The effect whose trigger it is, as it was then. It may be gone by now, and may lack its data.
    subject: Event<E, Src>,
    rule: &'a CompiledRule,
    amount: f32,
    party: Option<Src>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Outcome {
    Skipped,
    /// It only came one nearer to its `every`.
    Counted,
    Fired,
}

impl<'a, E: Effect, Src: Clone + PartialEq> Engine<'a, E, Src> {
    /// Signals each active instance in order, or only those from one source. Counts the triggers that fire.
    pub fn signal(
        &mut self,
        signal: Signal<E::Signal, Src>,
        only: Option<&Src>,
    ) -> Result<usize, Refusal> {
        if !signal.amount.is_finite() {
            return Err(Refusal::BadAmount);
        }
        let (cause, newcomers) = (Cause::Signal(signal.kind.kind()), self.state.counters.next_id());
        let (mut index, mut best, mut fired) = (0, None, 0);
        self.party.clone_from(&signal.party);
        while let Some(instance) =
            self.state.instances.get(index).filter(|instance| instance.id().get() < newcomers)
        {
            let (id, rule) = (instance.id(), self.rule(index));
            index += 1;
            let is_addressed = || only.is_none_or(|only| self.state.is_from(instance, only));
            if !(instance.is_active() && rule.listens_for(cause) && is_addressed()) {
                continue;
            }
            let subject = self.view().to_event(instance, rule, Change::Started);
            let context =
                Context { subject, rule, amount: signal.amount, party: signal.party.clone() };
            for (trigger_index, trigger) in
                rule.triggers.iter().enumerate().filter(|entry| entry.1.cause == cause)
            {
                let outcome = self.try_trigger(trigger_index, trigger, &context);
                fired += usize::from(outcome == Outcome::Fired);
                best = if Some(outcome) > best { Some(outcome) } else { best };
            }
            index = self.state.instances.partition_point(|instance| instance.id() <= id);
        }
        match best {
            None => Err(Refusal::NoMatch),
            Some(Outcome::Skipped) => Err(Refusal::NoChange),
            Some(_) => Ok(fired),
        }
    }

    /// Gives each new event its turn, breadth first. Returns whether any trigger fired or counted.
    #[inline(never)]
    pub(super) fn run_triggers(&mut self) -> bool {
        let (mut depth, mut layer_end) = (0, self.queue.len());
        let (mut allowance, mut changed) = (MAX_ACTIONS, false);
        while let Some(event) = self.queue.get(self.next_for_triggers) {
            if self.next_for_triggers == layer_end {
                (depth, layer_end) = (depth + 1, self.queue.len());
            }
            self.next_for_triggers += 1;
            let rule = self.rules.rule(&event.effect);
            if !rule.may_react_to(&event.change) {
                continue;
            }
            let stacks_before = match self.queue.get(self.next_for_triggers) {
                Some(&Event { change: Change::StacksChanged { from }, id, .. })
                    if id == event.id =>
                {
                    from
                }
                _ => event.stacks,
            };
            if event.role != EventRole::Ordinary
                || !rule
                    .triggers
                    .iter()
                    .any(|trigger| self.is_called(trigger, event, stacks_before))
            {
                continue;
            }
            if depth >= MAX_DEPTH || allowance == 0 {
                self.queue
                    .push(Event { triggered: true, ..event.clone() })
                    .set_change(Change::ChainCut);
                self.next_for_triggers = self.queue.len();
                break;
            }
            let (amount, party) = match event.change {
                Change::Pulsed { weight, .. } => (weight, event.source.clone()),
                // The event before it is the refusal.
                Change::Blocked => (
                    1.0,
                    self.queue
                        .get(self.next_for_triggers - 2)
                        .and_then(|event| event.source.clone()),
                ),
                _ => (1.0, event.source.clone()),
            };
            let context =
                Context { subject: event.with_data(SharedData::NONE), rule, amount, party };
            for (trigger_index, trigger) in rule.triggers.iter().enumerate() {
                if !self.is_called(trigger, &context.subject, stacks_before) {
                    continue;
                }
                let outcome = self.try_trigger(trigger_index, trigger, &context);
                changed |= outcome != Outcome::Skipped;
                allowance = match (outcome, depth) {
                    (Outcome::Fired, 0) => allowance + FAN_OUT * trigger.actions.len(),
                    (Outcome::Fired, _) => allowance.saturating_sub(trigger.actions.len()),
                    _ => allowance,
                };
            }
        }
        self.pending &= !stage::TRIGGERS;
        if self.state.has_instance_extensions()
            && let Some(extension) = &mut self.state.extension
        {
            extension.last_shares.clear();
        }
        changed
    }

    /// Whether `event` is the cause of `trigger`.
    #[inline(always)]
    fn is_called(&self, trigger: &Trigger, event: &Event<E, Src>, stacks_before: u32) -> bool {
        match (trigger.cause, event.change) {
            _ if trigger.change_bits & event.change.trigger_bit() == 0 => false,
            // A meter that ends when full, and is still there, was held back. It tries again when next
            // applied, since its stacks may never rise again.
            (Cause::Stacks(count), Change::Reapplied) => {
                stacks_before >= count && self.ends_subject(trigger, event)
            }
            (Cause::Stacks(count), Change::StacksChanged { from }) => {
                from < count && event.stacks >= count
            }
            (Cause::Stacks(count), _) => event.stacks >= count,
            (Cause::Ended(Some(expected)), Change::Ended(reason)) => reason == expected,
            _ => true,
        }
    }

    /// Whether an action of `trigger` ends the instance of `event`.
    #[inline(never)]
    fn ends_subject(&self, trigger: &Trigger, event: &Event<E, Src>) -> bool {
        trigger.actions.iter().any(|step| match &step.action {
            Action::End => true,
            Action::Remove(selector) => {
                let mut selector = self.selection(self.rules.rule(&event.effect), selector);
                self.state.instances.iter().any(|instance| {
                    selector.takes(instance, self.state, self.rules)
                        && Some(instance.id()) == event.id
                })
            }
            _ => false,
        })
    }

    #[inline(never)]
    fn selection(&self, rule: &CompiledRule, selector: &Select<EffectRef>) -> Select<E, Src> {
        selector.map(&mut |&named| self.rules.named(rule, named).clone())
    }

    fn find_subject(&self, context: &Context<'_, E, Src>) -> Option<usize> {
        self.state.position(context.subject.id.filter(|_| !context.rule.instant)?)
    }

    /// `trigger_index` is the index of `trigger` in its rule.
    fn try_trigger(
        &mut self,
        trigger_index: usize,
        trigger: &Trigger,
        context: &Context<'_, E, Src>,
    ) -> Outcome {
        let index = self.find_subject(context);
        let is_active = match trigger.cause {
            // These report what an effect did while active, even if it is now inactive.
            Cause::Pulsed | Cause::Ended(_) => !context.subject.dormant,
            _ => {
                context.rule.instant || index.is_some_and(|index| !self.at(index).is(Flag::Dormant))
            }
        };
        let meets_tags = || match self.state.mask.intersects(trigger.granters) {
            true => self.state.tags(self.rules).meets(&trigger.has, &trigger.lacks),
            false => trigger.has.is_empty(),
        };
        if !is_active || trigger.min_amount.is_some_and(|min| context.amount < min) || !meets_tags()
        {
            return Outcome::Skipped;
        }
        if trigger.has_state() {
            let Some(index) = index else { return Outcome::Skipped };
            let (clock, limit) = (self.clock(index), self.due_limit(index));
            let states = &mut self.state.instance_extension_mut(index).triggers;
            states.resize(states.len().max(trigger_index + 1), TriggerState::default());
            let state = &mut states[trigger_index];
            if state.ready_at > limit {
                return Outcome::Skipped;
            }
            state.count = (state.count + 1) % trigger.every;
            if state.count > 0 {
                return Outcome::Counted;
            }
            state.ready_at = trigger.cooldown.map_or(0, |cooldown| cooldown.after(clock));
        }
        self.in_trigger = true;
        self.mark_deadline_dirty();
        for step in &trigger.actions {
            self.act(step, context);
            self.settle();
        }
        self.in_trigger = false;
        Outcome::Fired
    }

    fn act(&mut self, step: &Do<EffectRef>, context: &Context<'_, E, Src>) {
        let (subject, index) = (&context.subject, self.find_subject(context));
        let factor_if = |chosen, number| if chosen { to_decimal(number) } else { 1.0 };
        let factor = factor_if(step.times_strength, subject.strength)
            * factor_if(step.times_amount, context.amount);
        let scaled = |number: f64| match factor {
            1.0 => number,
            _ => round_to_decimal(number * factor, number * factor),
        };
        let level = step.inherits_level.then_some(subject.level);
        match (&step.action, index) {
            (Action::Apply(spec), _) => {
                _ = self.apply(&self.application(
                    context.rule,
                    spec,
                    &subject.source,
                    level,
                    scaled,
                ))
            }
            (Action::Aim(application), _) if context.party.is_some() => {
                let application =
                    self.application(context.rule, application, &context.party, level, scaled);
                self.emit_application(application, Change::Aimed);
            }
            (Action::Remove(selector), _) => {
                let selector = self.selection(context.rule, selector);
                _ = self.change_each(selector, |engine, index, _| {
                    engine.remove(index, None, EndReason::Removed)
                });
            }
            (Action::End, Some(index)) => self.end(index, EndReason::Removed),
            (&Action::AddStacks(count), Some(index)) => {
                let count = scaled(count.into());
                self.add_stacks(index, (count + 0.5f64.copysign(count)) as i64);
            }
            (&Action::AddCharges(amount), Some(index)) => self.add_charges(index, scaled(amount)),
            (Action::Pulse, Some(index)) => self.emit_pulse(index, 1, factor as f32),
            (Action::Pulse, None) => self.pulse_after_end(subject, factor as f32),
            (&(Action::Shorten(by) | Action::Extend(by)), _) if factor > 0.0 => {
                let duration = self.compute_duration(by, factor, step, context);
                let target = step.target.as_ref().map_or_else(
                    || subject.id.into(),
                    |target| self.selection(context.rule, target),
                );
                let change = if matches!(step.action, Action::Extend(_)) {
                    Self::extend
                } else {
                    Self::shorten
                };
                if !duration.is_negligible::<E::Time>() {
                    _ = self.change_each(target, |engine, index, _| {
                        change(engine, index, None, duration)
                    });
                }
            }
            _ => {}
        }
    }

    /// What an action applies or aims. `scaled` acts on the potency and the charges that it names or,
    /// if it names neither, on its strength.
    fn application(
        &self,
        by: &CompiledRule,
        written: &Application<EffectRef>,
        source: &Option<Src>,
        inherited_level: Option<u8>,
        scaled: impl Fn(f64) -> f64,
    ) -> Application<E, Src> {
        let mut result = written.with(self.rules.named(by, written.effect).clone(), source.clone());
        result.level = inherited_level
            .map_or(result.level, |level| level.min(self.rules.rule(&result.effect).levels));
        if result.potency.is_none() && result.charges.is_none() {
            let strength = result.strength.unwrap_or(self.rules.rule(&result.effect).strength);
            result.strength = Some(scaled(to_decimal(strength)) as f32);
        }
        result.potency = result.potency.map(|potency| scaled(to_decimal(potency)) as f32);
        result.charges = result.charges.map(scaled);
        result
    }

    /// Scales only once, so that whole turns are rounded only once.
    fn compute_duration(
        &self,
        by: TimeAmount,
        factor: f64,
        step: &Do<EffectRef>,
        context: &Context<'_, E, Src>,
    ) -> Span {
        let share = match by {
            TimeAmount::Fixed(duration) => return duration.unwrap_or(Span::ZERO).scaled(factor),
            TimeAmount::Share(share) => share,
        };
        let remaining = |instance| self.state.shown_timer(instance, &self.clocks).remaining(0);
        let whole = match (&step.of, self.find_subject(context)) {
            (Some(of), _) => {
                let mut of = self.selection(context.rule, of);
                let others = self
                    .state
                    .instances
                    .iter()
                    .filter(|other| of.takes(other, self.state, self.rules));
                others.map(remaining).max().unwrap_or(Span::ZERO)
            }
            (None, Some(index)) => remaining(self.at(index)),
            (None, None) => self.at_its_end(&context.subject).timer().remaining(0),
        };
        whole.without_drift::<E::Time>().scaled((share * factor).min(f64::MAX))
    }

    /// The event that shows an instance which is gone as it was at its end.
    fn at_its_end<'e>(&'e self, subject: &'e Event<E, Src>) -> &'e Event<E, Src> {
        let is_end = |event: &&Event<E, Src>| {
            event.id == subject.id && matches!(event.change, Change::Ended(_))
        };
        core::iter::once(subject)
            .chain(self.queue[self.next_for_triggers..].iter())
            .find(is_end)
            .unwrap_or(subject)
    }

    fn pulse_after_end(&mut self, subject: &Event<E, Src>, weight: f32) {
        let last = self.at_its_end(subject);
        let rule = self.rules.nearest_level(self.rules.rule(&last.effect), last.level);
        let last = last.with_data(self.rules.share_data(rule));
        let kept = self.state.extension.iter().flat_map(|extension| &extension.last_shares);
        let shares: SmallVec<_, 8> =
            kept.filter(|entry| Some(entry.0) == last.id).map(|entry| entry.1.clone()).collect();
        if shares.is_empty() {
            let amount = power(last.strength, last.stacks) * to_decimal(last.potency);
            return self.push(last).set_pulse(1, weight, amount);
        }
        self.emit_shares(&last, 1, weight, &shares);
    }

    /// Keeps what triggers may still need of an instance that has just ended.
    #[inline(never)]
    pub(super) fn keep_for_triggers(&mut self, index: usize) {
        let (instance, clocks) = (self.at(index), self.clocks);
        let (id, Some(instance_extension)) =
            (instance.id(), self.state.instance_extension(instance))
        else {
            return;
        };
        let shares = self.state.shares(instance);
        let (mut triggers, limit) =
            (instance_extension.triggers.clone(), clocks.due_limit(instance));
        for state in &mut triggers {
            // An endless cooldown ends with its instance.
            let end = if state.ready_at == NEVER { 0 } else { state.ready_at };
            *state = TriggerState {
                ready_at: moved_wait(end, limit, clocks.of(instance), clocks.local),
                count: 0,
            };
        }
        if triggers.iter().any(|state| state.ready_at > 0) {
            let orphaned = OrphanedCooldowns {
                effect: instance.effect.clone(),
                source: instance.source.clone(),
                triggers,
            };
            self.forget_old_cooldowns();
            let all = &mut self.state.extension_mut().cooldowns;
            if all.len() >= MAX_EFFECTS {
                all.remove(0);
            }
            all.push(orphaned);
        }
        for share in shares.iter().flatten() {
            self.state.extension_mut().last_shares.push((id, share.clone()));
        }
    }

    /// One that is over only within the tolerance stays, since the clock steps back from an early instant.
    fn forget_old_cooldowns(&mut self) {
        let limit = self.clocks.local;
        self.state
            .extension_mut()
            .cooldowns
            .retain(|orphaned| orphaned.triggers.iter().any(|state| state.ready_at > limit));
    }

    /// Gives a new instance the cooldowns that an earlier one of the same effect left running.
    #[inline(never)]
    pub(super) fn take_over_cooldowns(&mut self, index: usize) {
        self.forget_old_cooldowns();
        let (instance, any_source) = (self.at(index), !self.rule(index).separates_sources);
        let is_its = |entry: &OrphanedCooldowns<E, Src>| {
            entry.effect.same_as(&instance.effect)
                && (any_source || entry.source == instance.source)
                && entry.triggers.iter().any(|state| state.ready_at > self.clocks.local_due_limit())
        };
        let mut all = self.state.extension.iter().flat_map(|extension| &extension.cooldowns);
        let Some(position) = all.position(is_its) else { return };
        let (local, clock) = (self.clocks.local, self.clock(index));
        let mut triggers: TriggerStates =
            self.state.extension_mut().cooldowns.remove(position).triggers;
        for state in &mut triggers {
            state.ready_at = moved_wait(state.ready_at, local, local, clock);
        }
        self.state.instance_extension_mut(index).triggers = triggers;
    }
}
