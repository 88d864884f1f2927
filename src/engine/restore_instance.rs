//! Builds one instance from its record, under rules that may have changed since.

use smallvec::SmallVec;

use super::Engine;
use super::context::stage;
use crate::call::{Effect, InstanceId};
use crate::rules::{CompiledRule, Magnitude, MagnitudePolicy, StackExpiry, TriggerKey};
use crate::state::{
    EffectRecord, EndlessBy, Flag, Instance, MagnitudeRecord, StackRecord, SubTimer, TriggerRecord,
    TriggerState, TriggerStates, full_charges,
};
use crate::time::{Countdown, PulseTiming, Span, Speed, due_limit};

/// A saved magnitude under `rule`, which is at its level. What it took from the old rule follows this one.
fn to_magnitude(
    rule: &CompiledRule,
    strength: f32,
    potency: Option<f32>,
    endless_by_rule: bool,
) -> Magnitude {
    let flags = (Magnitude::OWN_POTENCY * u8::from(potency.is_some()))
        | (Magnitude::ENDLESS_BY_RULE * u8::from(endless_by_rule));
    Magnitude { level: rule.level, strength, potency: potency.unwrap_or(rule.potency), flags }
}

/// The same for a saved time.
fn follow_duration(rule: &CompiledRule, saved: Span, endless_by: EndlessBy) -> Span {
    rule.duration
        .filter(|_| endless_by == EndlessBy::Rule && saved == Span::ENDLESS)
        .unwrap_or(saved)
}

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    /// The instance that a record describes, on a clock that stands at zero.
    fn to_instance<N>(&self, effect: E, saved: &EffectRecord<N, Src>) -> Instance<E, Src> {
        let rule = self.rules.nearest_level(self.rules.rule(&effect), saved.level);
        let end = follow_duration(rule, saved.remaining, saved.endless_by).after(0);
        let timer = Countdown { end, peak: saved.peak };
        let mut instance =
            Instance::new(InstanceId::new(saved.id), effect, saved.source.clone(), rule, timer);
        instance.set_magnitude(
            to_magnitude(
                rule,
                saved.strength,
                saved.potency,
                saved.endless_by.is_that_of(rule, saved.remaining),
            ),
            rule,
        );
        instance.stacks = saved.stacks.min(rule.stack_limit);
        instance.set(Flag::Frozen, true);
        instance.set(Flag::Paused, saved.paused);
        instance.set(Flag::Dormant, saved.dormant);
        instance.set(Flag::WasActive, !saved.dormant);
        instance
    }

    /// What the game knew of a saved instance.
    #[cfg(feature = "serde")]
    pub(super) fn to_reported_instance<N>(
        &self,
        effect: E,
        saved: &EffectRecord<N, Src>,
        is_halted: bool,
    ) -> crate::state::ReportedInstance<E, Src> {
        let instance = self.to_instance(effect, saved);
        let timer = Countdown { end: saved.remaining.after(0), peak: saved.peak };
        let rule = instance.rule(self.rules);
        let mut event = instance.into_event(crate::Change::Started, self.rules, rule, 0, timer);
        (event.level, event.stacks) = (saved.level, saved.stacks);
        let is_paused = saved.paused || is_halted;
        crate::state::ReportedInstance {
            event,
            is_paused,
            charges: saved.charges,
            pending_aspects: 0,
        }
    }

    /// Adds an instance, with only the state that its rule requires. Returns its index.
    pub(super) fn restore_effect<N>(
        &mut self,
        effect: E,
        saved: &EffectRecord<N, Src>,
        value: &dyn Fn(&N) -> Option<E>,
    ) -> usize {
        let index = self.state.instances.len();
        let instance = self.to_instance(effect, saved);
        let rule = instance.rule(self.rules);
        self.state.mask.insert(rule.bit);
        self.state.push(instance);
        match (rule.period, saved.pulse) {
            (None, _) => {}
            (Some(period), None) => self.set_phase(index, PulseTiming::plain(period), period),
            (Some(period), Some(pulse)) => {
                let old =
                    PulseTiming { period: pulse.period, speed: pulse.speed, late: pulse.late };
                let mut timing =
                    if pulse.set_by_game { old } else { PulseTiming { period, ..old } };
                let remaining = if timing == old {
                    pulse.remaining
                } else {
                    timing.take_over(old, pulse.remaining)
                };
                self.set_phase(index, timing, remaining);
                if pulse.set_by_game {
                    self.keep_own_period(index);
                }
                if saved.speed_set_by_game {
                    self.state.instance_extension_mut(index).own_speed = true;
                }
            }
        }
        if let Some(amount) = rule.charges {
            self.state.instance_extension_mut(index).charges =
                saved.charges.or(Some(full_charges(amount, saved.strength)));
        }
        if let [counting, ..] = &saved.magnitudes[..] {
            self.at_mut(index).timer.end =
                follow_duration(rule, counting.remaining, counting.endless_by).after(0);
            if rule.magnitude_policy == MagnitudePolicy::StrongestCounts {
                self.restore_magnitudes(index, &saved.magnitudes, value);
            }
        }
        if rule.stack_expiry == StackExpiry::OwnTimers {
            self.restore_own_timers(index, saved);
        } else if rule.magnitude_policy == MagnitudePolicy::PerStack && !saved.stack_list.is_empty()
        {
            self.restore_mixed_stacks(index, saved);
        }
        self.reset_endless_peak(index);
        if rule.stack_expiry == StackExpiry::OneAtATime {
            let duration = saved.stack_duration.unwrap_or(saved.peak);
            self.state.instance_extension_mut(index).stack_span =
                Some(follow_duration(rule, duration, saved.endless_by));
        }
        if !saved.triggers.is_empty() {
            self.state.instance_extension_mut(index).triggers =
                pair_triggers(rule, &saved.triggers, 0, due_limit::<E::Time>(0));
        }
        self.change_clock(index, 0);
        self.mark_rank_dirty(rule);
        self.pending |= stage::DORMANCY * u8::from(saved.dormant);
        index
    }

    /// The magnitude and the end of a saved stack, whose instance had `level`.
    fn to_stack(&self, index: usize, level: u8, stack: &StackRecord<Src>) -> (Magnitude, u64) {
        let rule = self.rules.nearest_level(self.rule(index), stack.level.unwrap_or(level));
        let end = follow_duration(rule, stack.remaining, stack.endless_by).after(0);
        (
            to_magnitude(
                rule,
                stack.strength,
                stack.potency,
                stack.endless_by.is_that_of(rule, stack.remaining),
            ),
            end,
        )
    }

    fn restore_own_timers<N>(&mut self, index: usize, saved: &EffectRecord<N, Src>) {
        let (rule, instance) = (self.rule(index), self.at(index));
        let alike = self.view().to_sub_timer(instance, instance.timer.end);
        let add = |engine: &mut Self, stack: SubTimer<E, Src>, count: u32| {
            engine.state.change_sub_timers(index, |timers| {
                timers.are_magnitudes = false;
                (0..count.min(rule.stack_limit)).for_each(|_| timers.push(stack.clone()));
                timers.truncate(rule);
            });
        };
        for stack in &saved.stack_list {
            let ((magnitude, end), source) =
                (self.to_stack(index, saved.level, stack), stack.source.clone());
            add(self, SubTimer { end, magnitude, source, ..alike.clone() }, stack.repeats + 1);
        }
        // Under the old rules the stacks were alike, and shared one timer.
        if saved.stack_list.is_empty() {
            add(self, alike, saved.stacks);
        }
        self.show_strongest_stack(index);
    }

    fn restore_mixed_stacks<N>(&mut self, index: usize, saved: &EffectRecord<N, Src>) {
        let mut stacks = crate::state::StackMagnitudes::default();
        for stack in &saved.stack_list {
            stacks.insert(self.to_stack(index, saved.level, stack).0, stack.repeats + 1);
        }
        let flags = self.at(index).magnitude(self.rules).flags;
        self.set_magnitude(index, stacks.0[0].0.with_flag(Magnitude::ENDLESS_BY_RULE, flags), None);
        stacks.truncate(self.at(index).stacks);
        self.at_mut(index).set(Flag::OwnPulse, true);
        self.state.instance_extension_mut(index).stack_magnitudes = stacks;
    }

    fn restore_magnitudes<N>(
        &mut self,
        index: usize,
        saved: &[MagnitudeRecord<N, Src>],
        value: &dyn Fn(&N) -> Option<E>,
    ) {
        let (rules, rule, counting) = (self.rules, self.rule(index), self.at(index).effect.clone());
        self.state.change_sub_timers(index, |magnitudes| {
            magnitudes.are_magnitudes = true;
            // A patch can change which magnitude is the stronger. Equal ones keep their order.
            for entry in saved.iter().rev() {
                let rule = rules.nearest_level(rule, entry.level);
                magnitudes.insert_magnitude(SubTimer {
                    end: follow_duration(rule, entry.remaining, entry.endless_by).after(0),
                    magnitude: to_magnitude(
                        rule,
                        entry.strength,
                        entry.potency,
                        entry.endless_by.is_that_of(rule, entry.remaining),
                    ),
                    source: entry.source.clone(),
                    effect: value(&entry.effect)
                        .filter(|effect| effect.same_as(&counting))
                        .unwrap_or_else(|| counting.clone()),
                    pulse_speed: rule.period.map_or(Speed::NORMAL, |_| entry.pulse_speed),
                    charges: rule.charges.map_or(0.0, |amount| {
                        entry.charges.unwrap_or(full_charges(amount, entry.strength))
                    }),
                });
            }
            magnitudes.drop_covered_magnitudes(0);
        });
        self.activate_strongest_magnitude(index);
    }
}

/// Gives each saved cooldown and count to the trigger of `rule` that is most like its old one.
pub(super) fn pair_triggers(
    rule: &CompiledRule,
    saved: &[TriggerRecord],
    clock: u64,
    tolerance: u64,
) -> TriggerStates {
    let mut pairs: SmallVec<Option<usize>, 8> = rule.triggers.iter().map(|_| None).collect();
    for mask in TriggerKey::LIKENESSES {
        for (old, record) in saved.iter().enumerate() {
            let is_free = |&new: &usize| pairs[new].is_none() && rule.triggers[new].has_state();
            let is_alike = |&new: &usize| {
                record.key.map_or(new == old, |key| (key.0 ^ rule.triggers[new].key.0) & mask == 0)
            };
            if !pairs.contains(&Some(old))
                && let Some(new) = (0..pairs.len()).filter(is_free).find(is_alike)
            {
                pairs[new] = Some(old);
            }
        }
    }
    // A trigger that fired just past the end of a step has up to the tolerance more to wait, which
    // is that many times more on a fast clock.
    let slack = Span::finite(tolerance * Speed::MAX_RATIO);
    let states = rule.triggers.iter().zip(pairs).map(|(trigger, old)| {
        let Some(&TriggerRecord { cooldown_left: remaining, count, .. }) =
            old.map(|old| &saved[old])
        else {
            return TriggerState::default();
        };
        let remaining = trigger
            .cooldown
            .map_or(Span::ZERO, |max| if remaining > max.plus(slack) { max } else { remaining });
        let ready_at = if remaining == Span::ZERO { 0 } else { remaining.after(clock) };
        TriggerState { ready_at, count: count.min(trigger.every - 1) }
    });
    states.collect()
}
