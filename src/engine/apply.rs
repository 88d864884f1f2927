//! Carries out the plan for an application.

use super::Engine;
use super::context::stage;
use crate::call::{Application, Effect, InstanceId};
use crate::event::{Change, EndReason, Event};
use crate::number::decimal_sum;
use crate::refusal::Refusal;
use crate::rules::{CompiledRule, Magnitude, MagnitudePolicy, StackExpiry, uses_option};
use crate::state::{Flag, Join, LadderState, Plan, Refused};
use crate::time::{Countdown, NEVER, Span, Speed, due_limit};

#[inline(always)]
fn to_pulse_speed<const OPTIONS: bool, E, Src>(application: &Application<E, Src>) -> Option<Speed> {
    application.pulse_speed.filter(|_| uses_option::<OPTIONS>(true)).and_then(Speed::of_pulses)
}

impl<'a, E: Effect, Src: Clone + PartialEq> Engine<'a, E, Src> {
    #[inline(never)]
    pub fn apply(&mut self, application: &Application<E, Src>) -> Result<InstanceId, Refusal> {
        match self.rules.rule_for(application) {
            Ok(rule) if rule.needs_options(application, self.state.mask) => {
                self.apply_with_options(application, rule)
            }
            Ok(rule) => self.apply_rule::<false>(application, rule),
            Err(refusal) => Err(self.refuse(application, refusal.into())),
        }
    }

    #[inline(never)]
    fn apply_with_options(
        &mut self,
        application: &Application<E, Src>,
        rule: &'a CompiledRule,
    ) -> Result<InstanceId, Refusal> {
        if self.despawned.is_some_and(|sources| sources.refuses(rule, &application.source)) {
            return Err(self.refuse(application, Refusal::NoSource.into()));
        }
        // A resistance may depend on a stat that an earlier trigger has changed.
        if self.state.mask.intersects(rule.resisted_by) {
            self.update_inputs();
        }
        self.apply_rule::<true>(application, rule)
    }

    #[inline(never)]
    pub(super) fn refuse(
        &mut self,
        application: &Application<E, Src>,
        refused: Refused,
    ) -> Refusal {
        self.emit_application(application.clone(), Change::Refused(refused.refusal));
        if let Some(blocker) = refused.blocker {
            self.emit(blocker, Change::Blocked);
        }
        refused.refusal
    }

    /// The stages of an application. See [`uses_option`] for `OPTIONS`.
    #[inline(always)]
    fn apply_rule<const OPTIONS: bool>(
        &mut self,
        application: &Application<E, Src>,
        rule: &'a CompiledRule,
    ) -> Result<InstanceId, Refusal> {
        let mut plan = Plan::new(rule, application);
        if let Err(refused) = self.view().check::<OPTIONS>(application, &mut plan) {
            return Err(self.refuse(application, refused));
        }
        if uses_option::<OPTIONS>(
            rule.has_preconditions || self.state.mask.intersects(rule.removed),
        ) {
            self.advance_ladder_and_evict(application, &plan);
        }
        if uses_option::<OPTIONS>(rule.instant) {
            return Ok(self.apply_instant(application, &plan));
        }
        let restarts =
            uses_option::<OPTIONS>(application.restart_phase.unwrap_or(rule.restart_phase));
        let index = match plan.join {
            None => self.start::<OPTIONS>(application, &plan),
            Some(join) => {
                if restarts {
                    self.restart_period(join.index);
                }
                self.join::<OPTIONS>(application, &plan, join);
                join.index
            }
        };
        let (id, deadline) = (self.at(index).id(), self.at(index).deadline());
        *self.deadline = deadline.min(*self.deadline);
        if uses_option::<OPTIONS>(self.state.has_local_clock()) {
            self.mark_deadline_dirty();
        }
        if let Some(charges) = plan.charges {
            self.fill_charges(index, charges);
        }
        if uses_option::<OPTIONS>(rule.magnitude_policy == MagnitudePolicy::Sum)
            && self.at(index).strength == 0.0
        {
            self.end(index, EndReason::Depleted);
        }
        self.settle();
        if uses_option::<OPTIONS>(rule.pulse_on_apply)
            && (restarts || plan.join.is_none())
            && let Some(index) = self.state.position(id).filter(|&index| self.at(index).is_active())
        {
            self.emit_pulse(index, 1, 1.0);
        }
        Ok(id)
    }

    /// Takes a step down the ladder, and ends what the newcomer removes or evicts.
    #[inline(never)]
    pub(super) fn advance_ladder_and_evict(
        &mut self,
        application: &Application<E, Src>,
        plan: &Plan<'_>,
    ) {
        let rule = plan.rule;
        if let Some(ladder) = rule.ladder {
            let steps = self.view().ladder(ladder).map_or(0, |state| state.steps).saturating_add(1);
            let effect = application.effect.clone();
            self.state.extension_mut().set_ladder(LadderState {
                ladder,
                effect,
                steps,
                resets_at: 0,
            });
        }
        let joined = plan.join.map(|join| join.index);
        let evicted = match joined {
            None => self.view().evicted(application, plan).unwrap_or_default(),
            Some(_) => Default::default(),
        };
        for index in (0..self.state.instances.len()).filter(|&index| Some(index) != joined) {
            if self.rules.is_target(&self.at(index).effect, &rule.removes, rule) {
                self.end(index, EndReason::Cleansed);
            } else if evicted.contains(&index) {
                self.pulse_partly(index);
                self.end(index, EndReason::Evicted);
            }
        }
    }

    #[inline(never)]
    fn apply_instant(&mut self, application: &Application<E, Src>, plan: &Plan<'_>) -> InstanceId {
        let (id, now) = (self.state.counters.take_id(), self.clocks.now);
        let mut instance = plan.start(id, application, now);
        instance.stacks = application.stacks;
        let timer = Countdown::start(0, Span::ZERO);
        let weight = plan.factor.min(f32::MAX.into()) as f32;
        let pulse = Change::Pulsed { count: 1, weight };
        for change in [Change::Started, pulse, Change::Ended(EndReason::Expired)] {
            self.queue.reserve_one();
            let event = instance.clone().into_event(change, self.rules, plan.rule, now, timer);
            self.queue.push(Event {
                triggered: self.in_trigger,
                party: self.party.clone(),
                ..event
            });
        }
        let [.., pulse, _] = self.queue.pending_mut() else { unreachable!() };
        pulse.set_pulse(1, weight, instance.pulse_amount());
        self.pending |= stage::TRIGGERS * u8::from(plan.rule.has_triggers);
        self.start_ladder_window(plan.rule);
        self.settle();
        id
    }

    /// Returns the index of the new instance.
    #[inline(always)]
    fn start<const OPTIONS: bool>(
        &mut self,
        application: &Application<E, Src>,
        plan: &Plan<'_>,
    ) -> usize {
        let (rule, index, now) = (plan.rule, self.state.instances.len(), self.clocks.now);
        let id = self.state.counters.take_id();
        let mut instance = plan.start(id, application, now);
        self.state.mask.insert(rule.bit);
        instance.set(Flag::WasActive, self.mark_started(rule));
        self.state.push(instance);
        if uses_option::<OPTIONS>(self.state.has_local_clock()) {
            self.change_clock(index, now);
        }
        if rule.has_triggers && self.state.extension.is_some() {
            self.take_over_cooldowns(index);
        }
        if let Some(speed) = to_pulse_speed::<OPTIONS, _, _>(application) {
            self.change_timing(index, |timing| timing.speed = speed);
        }
        if uses_option::<OPTIONS>(rule.stack_expiry != StackExpiry::AllAtOnce) {
            self.time_new_stacks(index, self.at(index).stacks, plan.duration, None);
        }
        self.emit_inline(index, rule, Change::Started);
        if uses_option::<OPTIONS>(self.state.is_halted()) {
            self.emit(index, Change::Paused);
        }
        index
    }

    /// Call it once the mask has the new instance. Returns whether that counts as settled: it does,
    /// unless settling has its tags or its dormancy to follow.
    #[inline(always)]
    pub(super) fn mark_started(&mut self, rule: &CompiledRule) -> bool {
        self.mark_presence_dirty(rule);
        !(rule.grants_tags | self.state.mask.intersects(rule.dormancy_peers))
    }

    #[inline(always)]
    fn join<const OPTIONS: bool>(
        &mut self,
        application: &Application<E, Src>,
        plan: &Plan<'_>,
        mut join: Join,
    ) {
        let (rule, index) = (plan.rule, join.index);
        let speed = to_pulse_speed::<OPTIONS, _, _>(application);
        // Its remaining time and its source bear on its rank too.
        self.mark_rank_dirty(rule);
        if join.adds_magnitude {
            return self.add_magnitude(index, application, plan);
        }
        if join.mixes_stacks {
            self.mix_stacks(index, plan.magnitude, application.stacks, join.stacks);
            // Of equal stacks it shows the newest, which may have the other sign.
            if plan.magnitude.compare(join.magnitude).is_eq() {
                join.magnitude =
                    plan.magnitude.with_flag(Magnitude::ENDLESS_BY_RULE, join.magnitude.flags);
            }
        }
        if uses_option::<OPTIONS>(rule.partial_last_pulse)
            && rule.magnitude_policy == MagnitudePolicy::StrongestCounts
        {
            self.pulse_before_magnitude_change(index, join.magnitude);
        }
        // The instance may keep a level other than the application's.
        let rule = self.set_magnitude(index, join.magnitude, speed.filter(|_| join.takes_payload));
        let instance = &mut self.state.instances[index];
        let from = core::mem::replace(&mut instance.stacks, join.stacks);
        instance.timer = join.timer;
        if join.takes_payload {
            instance.effect.clone_from(&application.effect);
            instance.source.clone_from(&application.source);
        }
        if uses_option::<OPTIONS>(rule.stack_expiry != StackExpiry::AllAtOnce) && join.renewed {
            let own = Some((plan.magnitude, application.source.clone()));
            self.time_new_stacks(index, application.stacks, plan.duration, own);
        }
        self.emit_inline(index, rule, Change::Reapplied);
        if join.stacks != from {
            self.dirty_stats |= rule.stats;
            self.emit_inline(index, rule, Change::StacksChanged { from });
        }
    }

    /// A proportional effect pulses at the magnitude that has counted so far, before another takes over.
    pub(super) fn pulse_before_magnitude_change(&mut self, index: usize, next: Magnitude) {
        if self.rule(index).partial_last_pulse
            && next.compare(self.at(index).magnitude(self.rules)).is_ne()
        {
            self.pulse_partly(index);
        }
    }

    /// Gives an instance another magnitude, and the pulse `speed` if there is one. Returns its new rule.
    #[inline(always)]
    pub(super) fn set_magnitude(
        &mut self,
        index: usize,
        magnitude: Magnitude,
        speed: Option<Speed>,
    ) -> &'a CompiledRule {
        let (rules, instance) = (self.rules, &mut self.state.instances[index]);
        let rule = instance.rule(rules);
        if instance.strength != magnitude.strength {
            self.dirty_stats |= rule.stats;
        }
        instance.set_magnitude(magnitude, rule);
        if magnitude.level == rule.level && speed.is_none() {
            return rule;
        }
        self.set_level(index, magnitude, speed);
        self.rule(index)
    }

    /// Keeps the elapsed share of the period, if the new level or speed changes its length.
    #[inline(never)]
    fn set_level(&mut self, index: usize, magnitude: Magnitude, speed: Option<Speed>) {
        let (old, instance) = (self.rule(index), self.at(index));
        let new = self.rules.nearest_level(old, magnitude.level);
        let may_retime = speed.is_some() || old.period != new.period;
        let phase = may_retime.then(|| self.view().phase(instance)).flatten();
        let keeps_period =
            self.state.instance_extension(instance).is_some_and(|extension| extension.own_period);
        self.at_mut(index).set_magnitude(magnitude, new);
        self.dirty_stats |= old.stats | new.stats;
        if let Some((before, remaining)) = phase {
            let mut timing = before;
            timing.period = new.period.filter(|_| !keeps_period).unwrap_or(before.period);
            timing.speed = speed.unwrap_or(before.speed);
            let remaining = timing.take_over(before, remaining);
            self.set_phase(index, timing, remaining);
        }
    }

    /// The bar fills again only for a new sub timer whose `end` is the last.
    pub(super) fn refill_bar(&mut self, index: usize, end: u64) {
        let last_end = self.state.last_end(self.at(index));
        if !Countdown::outlasts(last_end, end, due_limit::<E::Time>(0))
            || self.at(index).timer.peak == Span::ENDLESS
        {
            self.at_mut(index).timer.peak = Span::between(self.clock(index), last_end);
        }
    }

    /// A bar cannot drain against a peak that never ends, once the endless part has gone.
    pub(super) fn reset_endless_peak(&mut self, index: usize) {
        let last_end = self.state.last_end(self.at(index));
        if self.at(index).timer.peak == Span::ENDLESS && last_end != NEVER {
            let min_peak = Span::finite(due_limit::<E::Time>(1));
            self.at_mut(index).timer.peak =
                Span::between(self.clock(index), last_end).max(min_peak);
        }
    }

    #[inline(never)]
    fn fill_charges(&mut self, index: usize, brought: f64) {
        let left = match self.state.charges(self.at(index)) {
            Some(instance) if self.rule(index).magnitude_policy == MagnitudePolicy::Sum => {
                decimal_sum(instance, brought).min(f64::MAX)
            }
            Some(instance) if instance >= brought => return,
            _ => brought,
        };
        self.set_charges(index, left, 0.0);
    }
}
