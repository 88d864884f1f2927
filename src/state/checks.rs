//! Decides whether an application is accepted, and makes its plan. `can_apply` and `apply` share this.

use core::cmp::Ordering;

use smallvec::SmallVec;

use super::ranking::{Candidate, Candidates, Rank, sort_candidates};
use super::{Flag, Join, MAX_EFFECTS, Plan, SubTimers, View, full_charges, stats};
use crate::call::{Application, Effect};
use crate::number::{power, to_decimal};
use crate::refusal::Refusal;
use crate::rules::{
    Cause, CompiledRule, CompiledRules, Instances, Magnitude, MagnitudePolicy, Membership,
    StackExpiry, uses_option,
};
use crate::time::{NEVER, Renewal, due_limit};

/// Why an application is refused, and the index of the instance that blocked it, if one did.
pub(crate) struct Refused {
    pub refusal: Refusal,
    pub blocker: Option<usize>,
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self { refusal, blocker: None }
    }
}

impl<E: Effect, Src: Clone + PartialEq> View<'_, E, Src> {
    /// Decides an application, and completes its `plan`. The checks go in this order: numbers, `requires`,
    /// resistance, `blocks`, rank, change and room. See [`uses_option`] for `OPTIONS`.
    #[inline(always)]
    pub fn check<const OPTIONS: bool>(
        self,
        application: &Application<E, Src>,
        plan: &mut Plan<'_>,
    ) -> Result<(), Refused> {
        let (rule, mask) = (plan.rule, self.state.mask);
        plan.duration = rule.check::<OPTIONS, _, _>(application)?;
        if uses_option::<OPTIONS>(rule.charges.is_some()) {
            plan.charges = application
                .charges
                .or(rule.charges)
                .map(|amount| full_charges(amount, plan.magnitude.strength));
        }
        let is_opposed = mask.intersects(rule.blocked_by | rule.resisted_by);
        if uses_option::<OPTIONS>(is_opposed || rule.has_preconditions || application.factor != 1.0)
        {
            self.check_tags_and_resistance(application, plan)?;
        }
        if let Renewal::Extend { cap } = rule.renewal {
            plan.duration = plan.duration.min(cap);
        }
        if mask.intersects(rule.bit)
            && !(uses_option::<OPTIONS>(mask.intersects(rule.removed))
                && self.restarts(application, rule))
            && let Some(index) = plan.find_joined(application, &self.state.instances, self.rules)
        {
            return Ok(self.check_join::<OPTIONS>(application, plan, index)?);
        }
        Ok(self.check_start::<OPTIONS>(application, plan)?)
    }

    /// Whether the effect removes by name the only instance of itself that an entity can have.
    #[inline(never)]
    fn restarts(self, application: &Application<E, Src>, rule: &CompiledRule) -> bool {
        rule.instances == Instances::PerTarget
            && !rule.separates_sources
            && self.rules.is_named(&application.effect, &rule.removes, rule)
    }

    /// Makes the plan for an application, and changes nothing. The `rules` are the view's own, passed apart
    /// so that the plan does not borrow the state.
    #[inline(never)]
    pub fn plan<'a>(
        self,
        rules: &'a CompiledRules<E>,
        application: &Application<E, Src>,
    ) -> Result<Plan<'a>, Refused> {
        let mut plan = Plan::new(rules.rule_for(application)?, application);
        self.check::<true>(application, &mut plan).map(|()| plan)
    }

    /// Lets the live effects refuse it or shorten it.
    #[inline(never)]
    fn check_tags_and_resistance(
        self,
        application: &Application<E, Src>,
        plan: &mut Plan<'_>,
    ) -> Result<(), Refused> {
        let (rule, rules) = (plan.rule, self.rules);
        if !rule.requires.is_empty() && !self.state.tags(rules).covers(&rule.requires) {
            return Err(Refusal::MissingTag.into());
        }
        let mut factor = application.factor;
        if self.state.mask.intersects(rule.resisted_by) {
            factor = (factor * stats::resistance(self.state, &rule.labels, rules)).min(f64::MAX);
        }
        if let Some(ladder) = rule.ladder {
            factor *= self.next_ladder_step(ladder).1;
        }
        (plan.duration, plan.factor) = (plan.duration.scaled(factor), factor);
        if if rule.instant {
            factor as f32 == 0.0
        } else {
            plan.duration.is_negligible::<E::Time>()
        } {
            return Err(Refusal::Immune.into());
        }
        if !self.state.mask.intersects(rule.blocked_by) {
            return Ok(());
        }
        // The oldest blocks, but one with no trigger on a block goes before any other.
        let blockers = self.instances().filter(|&(_, instance, by)| {
            instance.is_active() && rules.is_target(&application.effect, &by.blocks, by)
        });
        match blockers.min_by_key(|(.., by)| by.listens_for(Cause::Blocked)) {
            Some((index, ..)) => Err(Refused { refusal: Refusal::Immune, blocker: Some(index) }),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn check_start<const OPTIONS: bool>(
        self,
        application: &Application<E, Src>,
        plan: &Plan<'_>,
    ) -> Result<(), Refusal> {
        let rule = plan.rule;
        let evicts = uses_option::<OPTIONS>(rule.has_preconditions)
            && !self.evicted(application, plan)?.is_empty();
        if uses_option::<OPTIONS>(rule.magnitude_policy == MagnitudePolicy::Sum)
            && plan.magnitude.strength == 0.0
        {
            return Err(Refusal::NoChange);
        }
        let needs_no_room = || OPTIONS && (rule.instant || evicts || self.removes_any(rule, None));
        let fits = self.state.has_room() || (self.state.has_ids_left() && needs_no_room());
        if fits { Ok(()) } else { Err(Refusal::TooManyEffects) }
    }

    #[inline(always)]
    fn check_join<const OPTIONS: bool>(
        self,
        application: &Application<E, Src>,
        plan: &mut Plan<'_>,
        index: usize,
    ) -> Result<(), Refusal> {
        let (rule, instance) = (plan.rule, &self.state.instances[index]);
        let (policy, current) = (rule.magnitude_policy, instance.magnitude(self.rules));
        let charges = plan.charges.and_then(|_| self.state.charges(instance));
        let order = match uses_option::<OPTIONS>(rule.is_shield)
            && policy == MagnitudePolicy::StrongerReplaces
        {
            true => (plan.magnitude.level, plan.charges)
                .partial_cmp(&(current.level, charges))
                .unwrap_or(Ordering::Equal),
            false => plan.magnitude.compare(current),
        };
        let mut join = plan.join::<OPTIONS, _, _>(
            (index, instance),
            (current, order),
            application.stacks,
            self.clocks.of(instance),
        );
        let is_outranked = match policy {
            MagnitudePolicy::StrongerReplaces => order.is_lt(),
            // Otherwise the application takes the place of the only magnitude, and needs no list.
            MagnitudePolicy::StrongestCounts
                if !join.takes_payload
                    || instance.is_any([Flag::SubTimers, Flag::OwnPulse])
                    || (OPTIONS && plan.charges < charges)
                    || (join.timer.end == NEVER && instance.source != application.source) =>
            {
                let new = self.to_new_magnitude(instance, application, plan);
                join.adds_magnitude = self.adds_magnitude(instance, &new)?;
                (join.renewed, join.takes_payload, join.timer) = (false, false, instance.timer);
                false
            }
            MagnitudePolicy::PerStack
                if instance.is_any([Flag::SubTimers, Flag::OwnPulse])
                    || plan.magnitude != current =>
            {
                self.check_stack(plan, &mut join)?;
                false
            }
            // In an evicting group, an instance is the rival of an application that would weaken it.
            MagnitudePolicy::Newest | MagnitudePolicy::NewestUnlessLower
                if uses_option::<OPTIONS>(rule.has_preconditions)
                    && rule.stack_expiry != StackExpiry::OwnTimers
                    && let Some(member) = rule.evicting_group() =>
            {
                let (rival, newcomer) =
                    (Candidate::of(self, index, member), self.newcomer(plan, join.stacks, member));
                match join.stacks > instance.stacks {
                    true => rival.rank > newcomer.rank,
                    false => rival.beats(&newcomer, due_limit::<E::Time>(0)),
                }
            }
            _ => false,
        };
        let has_side_effect = || {
            (rule.period.is_some() && application.restart_phase.unwrap_or(rule.restart_phase))
                || plan.charges > charges
                || self.removes_any(rule, Some(index))
        };
        if is_outranked {
            return Err(Refusal::Outranked);
        }
        if !(join.renewed
            || join.takes_payload
            || join.adds_magnitude
            || join.mixes_stacks
            || (OPTIONS && has_side_effect()))
        {
            return Err(Refusal::NoChange);
        }
        plan.join = Some(join);
        Ok(())
    }

    /// Decides on stacks that may differ from those of the instance. At the limit, they replace the weakest.
    #[inline(never)]
    fn check_stack(self, plan: &Plan<'_>, join: &mut Join) -> Result<(), Refusal> {
        let instance = &self.state.instances[join.index];
        let has_room = join.stacks > instance.stacks;
        if let Some((_, weakest)) =
            self.state.own_timers(instance).and_then(SubTimers::find_weakest)
        {
            let is_taken = has_room || plan.magnitude.compare(weakest).is_ge();
            return if is_taken { Ok(()) } else { Err(Refusal::Outranked) };
        }
        let mixed = self.state.mixed_stacks(instance).map_or(&[][..], |stacks| &stacks.0);
        let weakest = mixed.last().map_or(instance.magnitude(self.rules), |entry| entry.0);
        let order = plan.magnitude.compare(weakest);
        join.mixes_stacks = has_room
            || (plan.rule.renewal != Renewal::Ignore
                && (order.is_gt() || (order.is_eq() && join.renewed)));
        let is_new = || mixed.iter().all(|entry| entry.0 != plan.magnitude);
        if has_room && mixed.len() >= MAX_EFFECTS && is_new() {
            return Err(Refusal::TooManyEffects);
        }
        Ok(())
    }

    fn removes_any(self, rule: &CompiledRule, joined: Option<usize>) -> bool {
        self.state.mask.intersects(rule.removed)
            && self.instances().any(|(index, other, _)| {
                Some(index) != joined && self.rules.is_target(&other.effect, &rule.removes, rule)
            })
    }

    fn newcomer(self, plan: &Plan<'_>, stacks: u32, member: Membership) -> Candidate {
        let end = match self.state.local_clock() {
            _ if self.state.is_halted() => NEVER,
            Some(clock) if !plan.rule.ignores_rate => {
                clock.when(plan.duration.after(self.clocks.local))
            }
            _ => plan.duration.after(self.clocks.now),
        };
        let Magnitude { strength, potency, .. } = plan.magnitude;
        let power = power(strength, stacks);
        let rank = Rank::new(plan.rule, power, power * to_decimal(potency), potency, plan.charges);
        Candidate::new(member, rank, end, plan.duration, usize::MAX)
    }

    /// The index and the factor of the step that an application on this ladder would take.
    pub fn next_ladder_step(self, ladder: u8) -> (usize, f64) {
        let factors = &self.rules.ladders[usize::from(ladder)].factors;
        let step =
            self.ladder(ladder).map_or(0, |state| usize::from(state.steps)).min(factors.len() - 1);
        (step, factors[step])
    }

    /// Whether an application under `rule` competes with the instance at `index` in an evicting group.
    pub fn is_rival(
        self,
        index: usize,
        application: &Application<E, Src>,
        rule: &CompiledRule,
    ) -> bool {
        let instance = &self.state.instances[index];
        instance.rule(self.rules).group == rule.group
            && rule.evicting_group().is_some_and(|member| {
                !member.grouping.per_source || instance.source == application.source
            })
            && !self.rules.is_target(&instance.effect, &rule.removes, rule)
    }

    /// The members of its evicting group that a new instance evicts, by index.
    #[inline(never)]
    pub fn evicted(
        self,
        application: &Application<E, Src>,
        plan: &Plan<'_>,
    ) -> Result<SmallVec<usize, 4>, Refusal> {
        let Some(member) = plan.rule.evicting_group() else { return Ok(SmallVec::new()) };
        let rivals =
            self.instances().filter(|entry| self.is_rival(entry.0, application, plan.rule));
        let mut ranked = Candidates::new();
        rivals.for_each(|(index, ..)| ranked.push(Candidate::of(self, index, member)));
        let tolerance = due_limit::<E::Time>(0);
        sort_candidates(&mut ranked, tolerance);
        let losers = ranked.get(usize::from(member.grouping.size) - 1..).unwrap_or(&[]);
        let newcomer = self.newcomer(plan, application.stacks.min(plan.rule.stack_limit), member);
        if losers.first().is_some_and(|best| best.beats(&newcomer, tolerance)) {
            return Err(Refusal::Outranked);
        }
        Ok(losers.iter().map(|loser| loser.index).collect())
    }
}
