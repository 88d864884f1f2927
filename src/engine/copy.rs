//! Copies an effect of another entity, as an application that keeps its state.

use super::Engine;
use crate::call::{Application, Effect, InstanceId};
use crate::event::{Change, EventRole};
use crate::number::to_decimal;
use crate::refusal::Refusal;
use crate::rules::StackExpiry;
use crate::state::{EffectRecord, EndlessBy, Flag, Plan};
use crate::time::{Span, Speed, TimeError, due_limit};

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    /// Adds a copy of another entity's effect, if an application of it would be accepted.
    pub fn copy(&mut self, mut saved: EffectRecord<E, Src>) -> Result<InstanceId, Refusal> {
        let rules = self.rules;
        let effect = rules.successor(&saved.effect).unwrap_or_else(|| saved.effect.clone());
        let rule = rules.nearest_level(rules.rule(&effect), saved.level);
        let speed = saved
            .pulse
            .filter(|_| rule.period.is_some())
            .map_or(Speed::NORMAL, |pulse| pulse.speed);
        let application = Application {
            source: saved.source.clone(),
            duration: to_duration::<E>(
                saved.remaining,
                saved.endless_by.is_that_of(rule, saved.remaining),
            ),
            potency: saved.potency,
            charges: saved
                .charges
                .filter(|_| rule.charges.is_some())
                .map(|charges| charges / to_decimal(saved.strength)),
            pulse_speed: (speed != Speed::NORMAL).then(|| speed.ratio()),
            ..effect.clone().level(rule.level).strength(saved.strength).stacks(saved.stacks)
        };
        if self.despawned.is_some_and(|sources| sources.refuses(rule, &saved.source)) {
            return self.apply(&application);
        }
        self.update_inputs();
        let plan = match self.view().plan(rules, &application) {
            Ok(plan) if plan.join.is_some() => return self.join_copy(application, saved, &plan),
            Ok(plan) => plan,
            Err(refused) => return Err(self.refuse(&application, refused)),
        };
        self.advance_ladder_and_evict(&application, &plan);
        let id = self.state.counters.take_id();
        (saved.id, saved.paused, saved.dormant) = (id.get(), false, false);
        if plan.factor != 1.0 || plan.duration != saved.remaining {
            let stacks = saved.stack_list.iter_mut().map(|stack| &mut stack.remaining);
            let magnitudes = saved.magnitudes.iter_mut().map(|magnitude| &mut magnitude.remaining);
            for time in stacks.chain(magnitudes).chain([&mut saved.remaining]) {
                *time = resist::<E>(*time, &plan).min(plan.duration);
            }
            saved.peak = resist::<E>(saved.peak, &plan);
            saved.stack_duration =
                saved.stack_duration.map(|duration| resist::<E>(duration, &plan));
        }
        let index = self.restore_effect(effect, &saved, &|effect| rules.successor(effect));
        let is_settled = self.mark_started(self.rule(index));
        self.at_mut(index).set(Flag::WasActive, is_settled);
        self.emit(index, Change::Started).role = EventRole::SkipsTriggers;
        if self.state.is_halted() {
            self.emit(index, Change::Paused);
        }
        if let Some(left) = self.state.charges(self.at(index)) {
            self.emit(index, Change::ChargesChanged { left });
        }
        self.settle();
        Ok(id)
    }

    /// Each magnitude, and each entry in the list of stacks, is an application by itself. As one, they would
    /// all get the longest time and the strongest magnitude. Together they take one step of a ladder.
    fn join_copy(
        &mut self,
        whole: Application<E, Src>,
        saved: EffectRecord<E, Src>,
        plan: &Plan<'_>,
    ) -> Result<InstanceId, Refusal> {
        let (rules, rule) = (self.rules, plan.rule);
        let build = |level, strength, remaining, endless_by: EndlessBy, charges: Option<f64>| {
            let rule = rules.nearest_level(rule, level);
            Application {
                level: rule.level,
                duration: to_duration::<E>(remaining, endless_by.is_that_of(rule, remaining)),
                strength: Some(strength),
                charges: whole.charges.and(charges).map(|charges| charges / to_decimal(strength)),
                ..whole.clone()
            }
        };
        let magnitudes = saved.magnitudes.into_iter().map(|record| Application {
            effect: Some(record.effect)
                .filter(|effect| effect.same_as(&whole.effect))
                .unwrap_or_else(|| whole.effect.clone()),
            source: record.source,
            potency: record.potency,
            pulse_speed: (record.pulse_speed != Speed::NORMAL).then(|| record.pulse_speed.ratio()),
            ..build(
                record.level,
                record.strength,
                record.remaining,
                record.endless_by,
                record.charges,
            )
        });
        let is_list = magnitudes.len() + saved.stack_list.len() > 0;
        let shares_timer =
            !saved.stack_list.is_empty() && rule.stack_expiry != StackExpiry::OwnTimers;
        let stacks = saved.stack_list.into_iter().map(|record| Application {
            source: record.source,
            potency: record.potency,
            stacks: record.repeats + 1,
            ..build(
                record.level.unwrap_or(saved.level),
                record.strength,
                record.remaining,
                record.endless_by,
                saved.charges,
            )
        });
        let steps = rule
            .ladder
            .and_then(|ladder| self.view().ladder(ladder))
            .map_or(0, |state| state.steps);
        let (mut result, joined) = (None::<Result<_, _>>, plan.join.map_or(0, |join| join.index));
        let (joined_id, timer) = (self.at(joined).id(), self.at(joined).timer);
        for application in magnitudes.chain(stacks).chain((!is_list).then(|| whole.clone())) {
            // Stacks that share a timer renew it only once.
            let index = self.state.position(joined_id).filter(|_| shares_timer);
            let renewed =
                index.map(|index| core::mem::replace(&mut self.at_mut(index).timer, timer));
            let answer = self.apply(&application);
            if let (Some(index), Some(renewed), Err(_)) = (index, renewed, answer) {
                self.at_mut(index).timer = renewed;
            }
            self.set_ladder_steps(rule.ladder, steps);
            result = Some(result.map_or(answer, |first| first.or(answer)));
        }
        let id = result.expect("there is at least one application")?;
        self.set_ladder_steps(rule.ladder, steps.saturating_add(1));
        if let (Some(duration), Some(index)) = (saved.stack_duration, self.state.position(id))
            && rule.stack_expiry == StackExpiry::OneAtATime
            && plan.join.is_some_and(|join| join.renewed)
        {
            self.state.instance_extension_mut(index).stack_span = Some(resist::<E>(duration, plan));
        }
        Ok(id)
    }

    fn set_ladder_steps(&mut self, ladder: Option<u8>, steps: u8) {
        let states = self.state.extension.iter_mut().flat_map(|extension| &mut extension.ladders);
        states.filter(|state| Some(state.ladder) == ladder).for_each(|state| state.steps = steps);
    }
}

/// One of the original's times, after the resistance that the copy has met.
fn resist<E: Effect>(time: Span, plan: &Plan<'_>) -> Span {
    time.scaled(plan.factor).max(Span::finite(due_limit::<E::Time>(1)))
}

/// A timer on a slow or stopped clock can have less left than an application may give.
fn to_duration<E: Effect>(remaining: Span, is_the_rules: bool) -> Option<Result<Span, TimeError>> {
    let duration =
        if remaining.is_negligible::<E::Time>() { Err(TimeError::TooShort) } else { Ok(remaining) };
    (!is_the_rules).then_some(duration)
}
