use super::{Clocks, Flag, Instance, LadderState, OrphanedCooldowns, State, SubTimers};
use crate::call::{Application, Effect, InstanceId};
use crate::event::{Change, Event, Numbers};
use crate::rules::{CompiledRule, CompiledRules, Magnitude};
use crate::time::{Countdown, GameTime, PulseTiming, Span, due_limit};

/// An entity's state under its rules at one instant: all that it takes to answer a question.
pub(crate) struct View<'a, E: Effect, Src> {
    pub state: &'a State<E, Src>,
    pub rules: &'a CompiledRules<E>,
    pub clocks: Clocks,
}

impl<E: Effect, Src> Clone for View<'_, E, Src> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Effect, Src> Copy for View<'_, E, Src> {}

impl<'a, E: Effect, Src: Clone + PartialEq> View<'a, E, Src> {
    #[inline]
    pub fn new(state: &'a State<E, Src>, rules: &'a CompiledRules<E>, now: u64) -> Self {
        Self { state, rules, clocks: state.clocks(now) }
    }

    /// Each instance with its index and its rule.
    #[inline]
    pub fn instances(
        self,
    ) -> impl Iterator<Item = (usize, &'a Instance<E, Src>, &'a CompiledRule)> {
        self.state
            .instances
            .iter()
            .enumerate()
            .map(move |(index, instance)| (index, instance, instance.rule(self.rules)))
    }

    #[inline(always)]
    pub fn to_event(
        self,
        instance: &Instance<E, Src>,
        rule: &CompiledRule,
        change: Change<E::Tag>,
    ) -> Event<E, Src> {
        let timer = self.state.shown_timer(instance, &self.clocks);
        instance.clone().into_event(change, self.rules, rule, self.clocks.now, timer)
    }

    /// An event about an application that has no instance here.
    pub fn to_application_event(
        self,
        application: Application<E, Src>,
        change: Change<E::Tag>,
    ) -> Event<E, Src> {
        let Application { level, stacks, duration, charges, .. } = application;
        let rule = self.rules.nearest_level(self.rules.rule(&application.effect), level);
        let mut timer =
            Countdown::start(0, duration.map_or(rule.duration, Result::ok).unwrap_or(Span::ZERO));
        // A NaN would make the event unequal to itself.
        let finite = |number: f32| if number.is_finite() { number } else { 0.0 };
        let magnitude = rule.magnitude(&application);
        let mut potency = finite(magnitude.potency);
        // What an aim leaves to the rule follows a patch.
        if matches!(change, Change::Aimed) {
            potency = application.potency.map_or(f32::INFINITY, finite);
            if magnitude.flags & Magnitude::ENDLESS_BY_RULE != 0 {
                timer.peak = Span::ZERO;
            }
        }
        let placeholder =
            Instance::new(InstanceId::new(0), application.effect, application.source, rule, timer);
        Event {
            id: None,
            level,
            strength: finite(magnitude.strength),
            potency,
            stacks,
            numbers: Numbers::from_timer(timer, charges.filter(|charges| charges.is_finite())),
            ..placeholder.into_event(change, self.rules, rule, self.clocks.now, timer)
        }
    }

    /// An event to take an effect from, for a change that no instance has caused.
    pub fn to_placeholder_event(self) -> Option<Event<E, Src>> {
        let listed = self.rules.listed().find_map(|rule| self.rules.effect(rule).cloned());
        let effect = listed.or_else(|| E::from_kind(0))?;
        Some(self.to_application_event(effect.into(), Change::Started))
    }

    #[inline]
    pub fn timing(self, instance: &Instance<E, Src>) -> Option<PulseTiming> {
        let own =
            instance.is(Flag::OwnPulse).then(|| self.state.instance_extension(instance)?.timing);
        own.flatten().or_else(|| instance.rule(self.rules).period.map(PulseTiming::plain))
    }

    /// Its timing and the time to its next pulse, past those that it has missed while dormant.
    #[inline]
    pub fn phase(self, instance: &Instance<E, Src>) -> Option<(PulseTiming, Span)> {
        let (mut timing, mut next) = (self.timing(instance)?, instance.next_pulse);
        if instance.is(Flag::Dormant)
            && !instance.is(Flag::Frozen)
            && let Some(behind) = self.clocks.due_limit(instance).checked_sub(next)
        {
            core::hint::cold_path();
            next = timing.advance(timing.count_within(behind)).after(next);
        }
        Some((timing, Span::between(self.clocks.of(instance), next)))
    }

    /// The time to its next pulse and the number that it has left, if it has any. Each magnitude pulses at
    /// its own pace while it counts.
    pub fn coming_pulses(self, instance: &Instance<E, Src>) -> Option<(Span, f64)> {
        let (mut timing, mut next) = self.phase(instance)?;
        let (rule, now) = (instance.rule(self.rules), self.clocks.of(instance));
        let keeps_period =
            self.state.instance_extension(instance).is_some_and(|extension| extension.own_period);
        let magnitudes = self.state.magnitudes(instance);
        let alone =
            magnitudes.is_none().then(|| (self.state.last_end(instance), rule.level, timing.speed));
        let magnitudes = magnitudes
            .into_iter()
            .flat_map(SubTimers::iter)
            .map(|timer| (timer.end, timer.magnitude.level, timer.pulse_speed));
        let (mut start, mut first, mut count) = (now, None, 0.0);
        for (index, (end, level, speed)) in magnitudes.chain(alone).enumerate() {
            if index > 0 && end <= start {
                continue;
            }
            let (old, period) =
                (timing, self.rules.nearest_level(rule, level).period.filter(|_| !keeps_period));
            timing = PulseTiming { period: period.unwrap_or(old.period), speed, ..old };
            if timing != old {
                next = timing.take_over(old, next);
            }
            let remaining = Span::between(start, end);
            let pulse = Span::between(now, next.min(remaining).after(start));
            if remaining == Span::ENDLESS {
                return Some((first.unwrap_or(pulse), f64::INFINITY));
            }
            let after_next = due_limit::<E::Time>(remaining.ticks()).checked_sub(next.ticks());
            let whole = after_next.map_or(0, |ticks| timing.count_within(ticks));
            (start, next) =
                (end, Span::between(remaining.ticks(), timing.advance(whole).after(next.ticks())));
            count += whole as f64;
            if rule.partial_last_pulse {
                count += timing.partial_share(next, E::Time::TOLERANCE).unwrap_or(0.0);
                next = timing.restart();
            }
            first = first.or((count > 0.0).then_some(pulse));
        }
        Some((first?, count))
    }

    pub fn is_on_ladder(self, ladder: u8) -> bool {
        self.instances().any(|(.., rule)| rule.ladder == Some(ladder))
    }

    /// The entity's state on a ladder, unless the ladder has reset.
    pub fn ladder(self, ladder: u8) -> Option<&'a LadderState<E>> {
        let state =
            self.state.extension.as_ref()?.ladders.iter().find(|state| state.ladder == ladder)?;
        (state.resets_at > self.clocks.local_due_limit() || self.is_on_ladder(ladder))
            .then_some(state)
    }

    /// The cooldowns of ended instances that are still running.
    pub fn orphaned_cooldowns(self) -> impl Iterator<Item = &'a OrphanedCooldowns<E, Src>> {
        let all = self.state.extension.iter().flat_map(|extension| &extension.cooldowns);
        all.filter(move |orphaned| {
            orphaned.triggers.iter().any(|state| state.ready_at > self.clocks.local_due_limit())
        })
    }
}
