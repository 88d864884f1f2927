//! Decides what an application adds to an instance in which the strongest magnitude counts.

use super::{Instance, MAX_EFFECTS, Plan, SubTimer, SubTimers, View};
use crate::call::{Application, Effect};
use crate::refusal::Refusal;
use crate::time::{Speed, due_limit};

impl<E: Effect, Src: Clone + PartialEq> View<'_, E, Src> {
    /// The instance's own values, as one sub timer that ends at `end`.
    pub fn to_sub_timer(self, instance: &Instance<E, Src>, end: u64) -> SubTimer<E, Src> {
        SubTimer {
            end,
            magnitude: instance.magnitude(self.rules),
            source: instance.source.clone(),
            effect: instance.effect.clone(),
            pulse_speed: self.timing(instance).map_or(Speed::NORMAL, |timing| timing.speed),
            charges: self.state.charges(instance).unwrap_or(0.0),
        }
    }

    /// Visits the instance's magnitudes, strongest first, even if it has only one.
    pub fn for_each_magnitude(
        self,
        instance: &Instance<E, Src>,
        mut visit: impl FnMut(&SubTimer<E, Src>),
    ) {
        match self.state.magnitudes(instance).map(SubTimers::iter) {
            Some(magnitudes) => magnitudes.for_each(visit),
            None => visit(&self.to_sub_timer(instance, instance.timer.end)),
        }
    }

    /// The magnitude that an application brings to `instance`, under its plan.
    #[inline(never)]
    pub fn to_new_magnitude(
        self,
        instance: &Instance<E, Src>,
        application: &Application<E, Src>,
        &Plan { magnitude, duration, charges, .. }: &Plan<'_>,
    ) -> SubTimer<E, Src> {
        let keeps_speed =
            self.state.instance_extension(instance).is_some_and(|extension| extension.own_speed);
        let pulse_speed = self.timing(instance).and_then(|timing| {
            application
                .pulse_speed
                .and_then(Speed::of_pulses)
                .or(keeps_speed.then_some(timing.speed))
        });
        let mut new = SubTimer {
            end: duration.after(self.clocks.of(instance)),
            magnitude,
            source: application.source.clone(),
            effect: application.effect.clone(),
            pulse_speed: pulse_speed.unwrap_or(Speed::NORMAL),
            charges: charges.unwrap_or(0.0),
        };
        // Applying again never lowers the charges.
        self.for_each_magnitude(instance, |old| {
            if new.shares_endless_source(old) {
                new.charges = new.charges.max(old.charges);
            }
        });
        new
    }

    /// Whether the magnitude `new` could ever count. It is `Ok(false)` if an equal one covers it.
    #[inline(never)]
    pub(super) fn adds_magnitude(
        self,
        instance: &Instance<E, Src>,
        new: &SubTimer<E, Src>,
    ) -> Result<bool, Refusal> {
        // Fields cannot be compared, so between equal magnitudes the newer fields count.
        let (has_fields, tolerance) =
            (E::from_kind(new.effect.kind()).is_none(), due_limit::<E::Time>(0));
        let (mut kept_count, mut result) = (0, Ok(true));
        self.for_each_magnitude(instance, |old| {
            if new.replaces(old, tolerance) {
                return;
            }
            kept_count += 1;
            match old.magnitude.compare(new.magnitude).is_eq() {
                true if !has_fields && old.covers(new, tolerance) => result = Ok(false),
                false if old.covers(new, tolerance) => result = Err(Refusal::Outranked),
                _ => {}
            }
        });
        if result == Ok(true) && kept_count >= MAX_EFFECTS {
            Err(Refusal::TooManyEffects)
        } else {
            result
        }
    }
}
