//! Copying effects from another entity under the same rules.

use statusfx::{Change, Refusal};

use super::instance::FOREVER;
use super::magnitudes::{Magnitude, Timer};
use super::{Instance, Model, round_to_decimal, to_decimal};
use crate::effect::ENDLESS;
use crate::ops::{ApplicationSpec, Reply, Selector};

fn to_application_spec(
    instance: &Instance,
    magnitude: Magnitude,
    remaining: i64,
    stacks: u32,
    charges: Option<f64>,
    speed: i64,
) -> ApplicationSpec {
    ApplicationSpec {
        payload: magnitude.payload,
        source: magnitude.source,
        duration: Some(if remaining == FOREVER { ENDLESS } else { remaining as u64 }),
        level: magnitude.level,
        strength: Some(magnitude.strength),
        potency: magnitude.own_potency.then_some(magnitude.potency),
        pulse_speed: (speed != 10 && instance.period().is_some()).then(|| speed as f64 / 10.0),
        charges: charges.map(|charges| charges / to_decimal(magnitude.strength)),
        stacks,
        ..ApplicationSpec::of(instance.kind)
    }
}

impl Model {
    pub fn copy_from(&mut self, from: &Self, selector: Selector) -> Reply {
        let mut from = from.clone();
        let mut results = Vec::new();
        for id in from.select(selector) {
            from.skip_missed(id);
            results.push(self.copy(from.get(id)));
        }
        self.finish_call();
        match results.iter().flatten().count() {
            0 => Reply::Refused(
                results.first().and_then(|result| result.err()).unwrap_or(Refusal::NoMatch),
            ),
            copied => Reply::Affected(copied),
        }
    }

    fn copy(&mut self, original: &Instance) -> Result<u64, Refusal> {
        let combined = to_application_spec(
            original,
            original.magnitude,
            original.remaining(),
            original.stacks,
            original.charges,
            original.speed,
        );
        let Ok(plan) = self.plan_application(combined) else { return self.apply(combined) };
        let min_time = self.tolerance() + 1;
        let resist = |time: i64| match time {
            FOREVER => FOREVER,
            _ => {
                (round_to_decimal(time as f64 * plan.factor).round().min(9e18) as i64).max(min_time)
            }
        };
        if let Some(joined) = &plan.joined {
            let result = self.join_copy(original, combined, joined);
            let renews = plan.instance.stacks > joined.stacks
                || self.would_renew(joined, plan.duration, original);
            if let Ok(id) = result
                && renews
                && self.find(id).is_some()
            {
                self.get(id).last_duration = resist(original.last_duration);
            }
            return result;
        }
        self.make_room(&plan);
        let id = plan.instance.id;
        let mut instance =
            Instance { id, paused: false, dormant: false, is_new: true, ..original.clone() };
        if plan.factor != 1.0 || plan.duration != original.remaining() {
            instance
                .timers
                .iter_mut()
                .for_each(|timer| timer.remaining = resist(timer.remaining).min(plan.duration));
            (instance.peak, instance.last_duration) =
                (resist(instance.peak), resist(instance.last_duration));
            if instance.peak == FOREVER {
                instance.peak = instance.remaining();
            }
            instance.drop_covered_within(0, &self.scale);
        }
        self.next_id += 1;
        self.effects.push(instance);
        self.report(id, Change::Started);
        // This event fires none of the copy's own triggers.
        self.pending.pop_back();
        if self.halted {
            self.report(id, Change::Paused);
        }
        if let Some(remaining) = original.charges {
            self.report(id, Change::ChargesChanged { left: remaining });
        }
        self.settle();
        Ok(id)
    }

    /// Applies each magnitude, each stack with its own timer, or each run of equal stacks by itself.
    fn join_copy(
        &mut self,
        original: &Instance,
        combined: ApplicationSpec,
        joined: &Instance,
    ) -> Result<u64, Refusal> {
        let spec = original.spec();
        let to_part = |timer: &Timer| {
            let Timer { remaining, magnitude, speed, charges } = *timer;
            let payload = original.magnitude.payload;
            match spec.keeps_magnitudes() {
                true => to_application_spec(
                    original,
                    magnitude,
                    remaining,
                    1,
                    original.charges.and(Some(charges)),
                    speed,
                ),
                false => to_application_spec(
                    original,
                    Magnitude { payload, ..magnitude },
                    remaining,
                    1,
                    original.charges,
                    original.speed,
                ),
            }
        };
        let runs = original.shared_stacks.chunk_by(|a, b| a.like(*b) == *a).rev().map(|run| {
            let magnitude = original.magnitude.like(run[0]);
            to_application_spec(
                original,
                magnitude,
                original.remaining(),
                run.len() as u32,
                original.charges,
                original.speed,
            )
        });
        let parts = match () {
            () if spec.keeps_magnitudes() || spec.has_own_timers() => {
                original.timers.iter().map(to_part).collect()
            }
            () if spec.mixes_stacks() => runs.collect(),
            () => vec![combined],
        };
        let ladder = self.ladder_of(spec).map(|ladder| usize::from(ladder.tag));
        let steps = ladder.map_or(0, |tag| self.ladder_state(tag as u8).steps);
        let mut results = Vec::new();
        for part in parts {
            // Stacks that share a timer renew it only once.
            let renewed = self
                .find(joined.id)
                .filter(|_| spec.mixes_stacks())
                .map(|instance| (instance.timers[0], instance.peak));
            let set_timer = |model: &mut Self, timer| {
                (model.get(joined.id).timers[0], model.get(joined.id).peak) = timer
            };
            renewed.inspect(|_| set_timer(self, (joined.timers[0], joined.peak)));
            let result = *results.push_mut(self.apply(part));
            renewed.filter(|_| result.is_err()).inspect(|&timer| set_timer(self, timer));
            ladder.inspect(|&tag| self.ladders[tag].steps = steps);
        }
        let result = results.into_iter().reduce(Result::or).unwrap();
        ladder.filter(|_| result.is_ok()).inspect(|&tag| self.ladders[tag].steps = steps + 1);
        result
    }
}
