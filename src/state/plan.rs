//! What an accepted application does: the instance that it starts, or what becomes of the one that it joins.

use core::cmp::Ordering;

use super::Instance;
use crate::call::{Application, Effect, InstanceId};
use crate::number::{decimal_sum, round_to_decimal, to_decimal};
use crate::rules::{
    CompiledRule, Instances, Magnitude, MagnitudePolicy, RuleTable, StackExpiry, uses_option,
};
use crate::time::{Countdown, NEVER, Renewal, Span, due_limit};

/// What an accepted application brings.
pub(crate) struct Plan<'a> {
    /// At the application's level.
    pub rule: &'a CompiledRule,
    pub magnitude: Magnitude,
    /// The duration after resistance and the cap.
    pub duration: Span,
    /// What resistance leaves of the duration, or of an instant effect's pulse.
    pub factor: f64,
    pub charges: Option<f64>,
    pub join: Option<Join>,
}

/// What becomes of the instance that an application joins.
#[derive(Clone, Copy)]
pub(crate) struct Join {
    pub index: usize,
    pub timer: Countdown,
    pub stacks: u32,
    pub magnitude: Magnitude,
    /// Whether it gets a new timer or more stacks.
    pub renewed: bool,
    /// Whether it takes the application's payload and source.
    pub takes_payload: bool,
    /// Whether the application becomes one of several magnitudes instead. The fields above then do not hold.
    pub adds_magnitude: bool,
    /// Whether its stacks share a timer, and are not all like those of the application.
    pub mixes_stacks: bool,
}

impl<'a> Plan<'a> {
    /// A plan for [`View::check`](super::View::check) to complete.
    #[inline]
    pub fn new<E, Src>(rule: &'a CompiledRule, application: &Application<E, Src>) -> Self {
        Self {
            rule,
            magnitude: rule.magnitude(application),
            duration: Span::ZERO,
            factor: 1.0,
            charges: None,
            join: None,
        }
    }

    /// The instance that it starts, on the store's clock.
    #[inline(always)]
    pub fn start<E: Clone, Src: Clone>(
        &self,
        id: InstanceId,
        application: &Application<E, Src>,
        now: u64,
    ) -> Instance<E, Src> {
        let mut instance = Instance::new(
            id,
            application.effect.clone(),
            application.source.clone(),
            self.rule,
            Countdown::start(now, self.duration),
        );
        instance.next_pulse = self.rule.period.map_or(NEVER, |period| period.after(now));
        instance.set_magnitude(self.magnitude, self.rule);
        instance.stacks = application.stacks.min(self.rule.stack_limit);
        instance
    }

    /// The index of the instance that it would join.
    #[inline(always)]
    pub fn find_joined<E: Effect, Src: PartialEq>(
        &self,
        application: &Application<E, Src>,
        instances: &[Instance<E, Src>],
        rules: &RuleTable,
    ) -> Option<usize> {
        let rule = self.rule;
        if rule.instances == Instances::PerApplication {
            return None;
        }
        instances.iter().position(|instance| {
            instance.effect.same_as(&application.effect)
                && (!rule.separates_sources || instance.source == application.source)
                && (rule.instances != Instances::PerStrength
                    || instance.magnitude(rules).has_same_numbers(self.magnitude))
        })
    }

    /// Joins `instance`, whose clock reads `clock`. `order` says how the application's magnitude compares with it.
    #[inline(always)]
    pub fn join<const OPTIONS: bool, E: Effect, Src>(
        &self,
        (index, instance): (usize, &Instance<E, Src>),
        (current_magnitude, order): (Magnitude, Ordering),
        stacks: u32,
        clock: u64,
    ) -> Join {
        let (rule, tolerance) = (self.rule, due_limit::<E::Time>(0));
        let fresh = Countdown::start(clock, self.duration);
        let covers_the_rest = !Countdown::outlasts(instance.timer.end, fresh.end, tolerance);
        let replaces = rule.magnitude_policy == MagnitudePolicy::StrongerReplaces && order.is_gt();
        let timer = match rule.renewal {
            Renewal::Refresh => Some(fresh),
            Renewal::Ignore => None,
            Renewal::KeepLonger => (covers_the_rest || replaces).then_some(fresh),
            renewal => {
                let mut timer = instance.timer;
                timer.renew(clock, self.duration, renewal);
                let gains = Countdown::outlasts(timer.end, instance.timer.end, tolerance);
                (gains || covers_the_rest).then_some(timer)
            }
        };
        let stacks = instance.stacks.saturating_add(stacks).min(rule.stack_limit);
        let renewed = timer.is_some()
            || stacks != instance.stacks
            || uses_option::<OPTIONS>(rule.stack_expiry == StackExpiry::OwnTimers);
        let takes_payload = match rule.magnitude_policy {
            MagnitudePolicy::NewestUnlessLower | MagnitudePolicy::PerStack
                if self.magnitude.level < current_magnitude.level =>
            {
                false
            }
            MagnitudePolicy::Newest
            | MagnitudePolicy::NewestUnlessLower
            | MagnitudePolicy::PerStack => {
                renewed
                    || (self.magnitude.level > current_magnitude.level
                        && rule.renewal != Renewal::Ignore)
            }
            MagnitudePolicy::Strongest => order.is_gt() || (renewed && order.is_eq()),
            MagnitudePolicy::Sum => renewed || self.magnitude.strength != 0.0,
            MagnitudePolicy::StrongestCounts => {
                renewed && (order.is_ge() || instance.timer.end == NEVER)
            }
            MagnitudePolicy::StrongerReplaces => renewed && order.is_ge(),
        };
        let magnitude = match rule.magnitude_policy {
            MagnitudePolicy::Sum if OPTIONS && takes_payload => {
                sum(current_magnitude, self.magnitude)
            }
            MagnitudePolicy::PerStack
                if (order.is_ge() && renewed)
                    || (order.is_gt() && rule.renewal != Renewal::Ignore) =>
            {
                self.magnitude
            }
            MagnitudePolicy::PerStack => current_magnitude,
            _ if takes_payload => self.magnitude,
            _ => current_magnitude,
        };
        let timed_by = if timer.is_some() { self.magnitude } else { current_magnitude };
        let magnitude = magnitude.with_flag(Magnitude::ENDLESS_BY_RULE, timed_by.flags);
        Join {
            index,
            timer: timer.unwrap_or(instance.timer),
            stacks,
            magnitude,
            renewed,
            takes_payload,
            adds_magnitude: false,
            mixes_stacks: false,
        }
    }
}

/// The potency is weighted by strength, so that a pulse deals what the two would have apart.
#[inline(never)]
fn sum(instance: Magnitude, new: Magnitude) -> Magnitude {
    let narrow = |number: f64| (number as f32).clamp(f32::MIN, f32::MAX);
    let [a, b] = [instance.strength, new.strength].map(to_decimal);
    let strength = decimal_sum(a, b);
    let potency = match instance.potency == new.potency || strength == 0.0 {
        true => instance.potency,
        false => {
            narrow((a * to_decimal(instance.potency) + b * to_decimal(new.potency)) / strength)
        }
    };
    let flags = instance.flags
        | new.flags
        | (Magnitude::OWN_POTENCY * u8::from(instance.potency != new.potency));
    Magnitude { level: instance.level.max(new.level), strength: narrow(strength), potency, flags }
}

#[inline(never)]
pub(crate) fn full_charges(amount: f64, strength: f32) -> f64 {
    let charges = amount * to_decimal(strength);
    round_to_decimal(charges, charges).clamp(f64::MIN_POSITIVE, f64::MAX)
}
