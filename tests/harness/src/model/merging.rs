//! What an instance becomes when an application joins it.

use std::cmp::Ordering;

use statusfx::{Merge, Reapply, Refusal};

use super::apply::refuse_if;
use super::instance::to_countdown;
use super::magnitudes::{Magnitude, Timer};
use super::{Instance, Model, round_to_decimal, to_decimal};
use crate::ops::ApplicationSpec;

impl Model {
    /// What `old` becomes when `new` joins it, and whether that counts as a change.
    pub(super) fn merge_instances(
        &self,
        old: &Instance,
        new: &Instance,
        application: ApplicationSpec,
    ) -> Result<(Instance, bool), Refusal> {
        let (spec, mut instance) = (old.spec(), old.clone());
        let speed = application.pulse_speed.map_or(old.speed, |_| new.speed);
        if spec.keeps_magnitudes() {
            let speed = if old.own_speed || spec.period.is_none() { speed } else { new.speed };
            instance.push_magnitude(Timer { speed, ..new.timers[0] }, &self.scale)?;
            return Ok((instance, true));
        }
        let order = new.magnitude.compare(&old.magnitude);
        let reapply = match spec.reapply.unwrap_or(Reapply::KeepLonger) {
            Reapply::StrongerReplaces => match Self::compare_for_replacing(new, old) {
                Ordering::Greater => Reapply::Refresh,
                Ordering::Equal => Reapply::KeepLonger,
                Ordering::Less => return Err(Refusal::Outranked),
            },
            other => other,
        };

        instance.stacks = (old.stacks + new.stacks).min(spec.stacks);
        let weakest = old.magnitudes().into_iter().min_by(Magnitude::compare).unwrap();
        let renews = if spec.has_own_timers() {
            let is_full = old.stacks == spec.stacks && spec.keeps_stack_magnitudes();
            refuse_if(is_full && new.magnitude.compare(&weakest).is_lt(), Refusal::Outranked)?;
            instance.push_stacks(new.stacks, new.timers[0], &self.scale);
            true
        } else {
            let timer = self.renew_timer(old, new.last_duration, reapply);
            (instance.timers[0].remaining, instance.peak) =
                timer.unwrap_or((old.remaining(), old.peak));
            timer.is_some() || instance.stacks > old.stacks
        };
        if renews {
            instance.last_duration = new.last_duration;
        }
        let upgrades = new.magnitude.level > old.magnitude.level;
        let takes_payload = match spec.merge.unwrap_or_default() {
            Merge::Newest if spec.merge.is_none() && new.magnitude.level < old.magnitude.level => {
                false
            }
            Merge::Newest => renews || (upgrades && reapply != Reapply::Ignore),
            Merge::Strongest => order.is_gt() || (order.is_eq() && renews),
            Merge::Sum => renews || new.magnitude.strength != 0.0,
        };
        if takes_payload {
            let magnitude = if spec.sums() {
                sum_magnitudes(old.magnitude, new.magnitude)
            } else {
                new.magnitude
            };
            let shown = if spec.keeps_stack_magnitudes() {
                magnitude.like(old.magnitude)
            } else {
                magnitude
            };
            instance.set_magnitude(shown, speed, &self.scale);
        }
        let replaces = reapply != Reapply::Ignore && new.magnitude.compare(&weakest).is_gt();
        let mixes = spec.mixes_stacks() && (renews || replaces);
        if mixes {
            let count =
                if reapply == Reapply::Ignore { instance.stacks - old.stacks } else { new.stacks };
            instance.mix_stacks(count, new.magnitude);
        }
        instance.show_strongest_stack(&self.scale);
        let add = |(had, more): (f64, f64)| if spec.sums() { had + more } else { had.max(more) };
        instance.charges = old.charges.zip(new.charges).map(add).map(round_to_decimal);
        let changes = renews || takes_payload || mixes || instance.charges != old.charges;
        Ok((instance, changes))
    }

    /// Whether an application like `new`, of this `duration`, renews the timer of `old`.
    pub(super) fn would_renew(&self, old: &Instance, duration: i64, new: &Instance) -> bool {
        let reapply = match old.spec().reapply.unwrap_or(Reapply::KeepLonger) {
            Reapply::StrongerReplaces if Self::compare_for_replacing(new, old).is_gt() => {
                Reapply::Refresh
            }
            other => other,
        };
        self.renew_timer(old, duration, reapply).is_some()
    }

    fn compare_for_replacing(new: &Instance, old: &Instance) -> Ordering {
        let shield = |instance: &Instance| (instance.magnitude.level, instance.charges);
        let by_charges = shield(new).partial_cmp(&shield(old)).unwrap();
        if old.spec().is_shield() { by_charges } else { new.magnitude.compare(&old.magnitude) }
    }

    /// The remaining time and the peak, if an application renews the timer.
    fn renew_timer(
        &self,
        old: &Instance,
        duration: i64,
        reapply: Reapply<u64>,
    ) -> Option<(i64, i64)> {
        let remaining = old.remaining();
        let extended = |to: i64| (to.max(remaining), old.peak.max(to).max(remaining));
        let timer = match reapply {
            Reapply::Refresh => return Some((duration, duration)),
            Reapply::Ignore => return None,
            Reapply::Extend => extended(remaining.saturating_add(duration)),
            Reapply::ExtendUpTo(cap) => {
                extended(remaining.saturating_add(duration).min(to_countdown(cap)))
            }
            Reapply::CarryOver(share) => {
                let to = duration
                    .saturating_add(remaining.min((duration as f64 * share).round() as i64));
                if to >= remaining { (to, to) } else { (remaining, old.peak) }
            }
            _ => (duration, duration),
        };
        let would_last = duration.saturating_add(self.tolerance()) >= remaining;
        (would_last || timer.0 > remaining.saturating_add(self.tolerance())).then_some(timer)
    }
}

fn sum_magnitudes(old: Magnitude, new: Magnitude) -> Magnitude {
    let strength = round_to_decimal(to_decimal(old.strength) + to_decimal(new.strength));
    let pulse =
        |magnitude: Magnitude| to_decimal(magnitude.strength) * to_decimal(magnitude.potency);
    let potency = match old.potency == new.potency || strength == 0.0 {
        true => new.potency,
        false => round_to_decimal((pulse(old) + pulse(new)) / strength) as f32,
    };
    let own_potency = old.own_potency || new.own_potency || old.potency != new.potency;
    Magnitude {
        level: old.level.max(new.level),
        strength: strength as f32,
        potency,
        own_potency,
        ..new
    }
}
