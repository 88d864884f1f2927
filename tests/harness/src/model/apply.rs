//! Applying.

use statusfx::{Change, EndReason, Instances, Merge, Reapply, Refusal, TimeError};

use super::cooldowns::TriggerState;
use super::instance::{FOREVER, to_countdown};
use super::magnitudes::{Magnitude, Timer};
use super::{Instance, LadderState, Model, round_to_decimal, to_decimal};
use crate::effect::is_same_effect;
use crate::observed::InstanceSummary;
use crate::ops::ApplicationSpec;
use crate::spec::{Cause, Spec};

/// An accepted application, before it has changed anything.
pub struct Plan {
    /// The instance as it will be.
    pub instance: Instance,
    /// The same as it is, if the application joins one.
    pub joined: Option<Instance>,
    restarts: bool,
    /// What its factor, the resistance and the ladder come to.
    pub factor: f64,
    /// That of the application, after resistance and the cap.
    pub duration: i64,
    cleansed: Vec<u64>,
    evicted: Vec<u64>,
}

impl Model {
    pub(super) fn apply(&mut self, application: ApplicationSpec) -> Result<u64, Refusal> {
        self.ids(|instance| instance.kind == application.kind)
            .into_iter()
            .for_each(|id| self.skip_missed(id));
        let plan = self
            .plan_application(application)
            .inspect_err(|&refusal| self.refuse(application, refusal))?;
        self.make_room(&plan);
        let Plan { mut instance, joined, restarts, factor, .. } = plan;
        let (id, spec) = (instance.id, instance.spec().clone());
        let charges = instance.charges;
        if let Some(old) = &joined {
            let changes_magnitude =
                spec.keeps_magnitudes() && instance.magnitude.compare(&old.magnitude).is_ne();
            let pays = changes_magnitude && spec.proportional && !instance.dormant;
            if restarts || pays {
                self.emit_partial_pulse(id);
            }
            let (scale, phase) = (self.scale, if restarts || pays { 0 } else { instance.phase });
            *self.get(id) = instance;
            self.get(id).set_phase(phase, &scale);
            self.report(id, Change::Reapplied);
            if self.get(id).stacks != old.stacks {
                self.report(id, Change::StacksChanged { from: old.stacks });
            }
        } else if spec.instant {
            self.next_id += 1;
            let pulse = Change::Pulsed { count: 1, weight: factor as f32 };
            for change in [Change::Started, pulse, Change::Ended(EndReason::Expired)] {
                self.report_of(instance.clone(), change, None);
            }
            self.ended.push(instance);
        } else {
            self.next_id += 1;
            self.inherit_cooldowns(&mut instance);
            self.effects.push(instance);
            self.report(id, Change::Started);
            if self.halted {
                self.report(id, Change::Paused);
            }
        }
        if let Some(remaining) =
            charges.filter(|_| charges != joined.as_ref().and_then(|instance| instance.charges))
        {
            self.report(id, Change::ChargesChanged { left: remaining });
        }
        if spec.sums() && self.get(id).magnitude.strength == 0.0 {
            self.end(id, EndReason::Depleted);
        }
        self.settle();
        let is_active = self.find(id).is_some_and(|instance| !instance.dormant);
        if spec.pulse_on_apply && is_active && (joined.is_none() || restarts) {
            self.report(id, Change::Pulsed { count: 1, weight: 1.0 });
        }
        Ok(id)
    }

    /// Ends what the newcomer removes or evicts, and takes a step on its ladder.
    pub(super) fn make_room(&mut self, Plan { instance, cleansed, evicted, .. }: &Plan) {
        for other in self.ids(|_| true) {
            if cleansed.contains(&other) {
                self.end(other, EndReason::Cleansed);
            } else if evicted.contains(&other) {
                self.emit_partial_pulse(other);
                self.end(other, EndReason::Evicted);
            }
        }
        if let Some(ladder) = self.ladder_of(instance.spec()) {
            let order =
                self.ladders.iter().fold(0, |max_order, state| state.order.max(max_order)) + 1;
            let steps = self.ladder_state(ladder.tag).steps + 1;
            self.ladders[usize::from(ladder.tag)] =
                LadderState { steps, window: None, last: instance.kind, order };
        }
    }

    pub(super) fn ladder_of(&self, spec: &Spec) -> Option<crate::spec::Ladder> {
        self.specs.ladders.iter().find(|ladder| spec.labels() >> ladder.tag & 1 == 1).cloned()
    }

    fn find_blocker(&self, new: &Instance) -> Option<&Instance> {
        let blockers = self.active().filter(|instance| {
            new.is_named_by(instance.spec().blocks, instance.spec().blocks_effect)
        });
        blockers.min_by_key(|instance| {
            instance.spec().triggers.iter().any(|trigger| trigger.cause == Cause::Blocked)
        })
    }

    fn refuse(&mut self, application: ApplicationSpec, refusal: Refusal) {
        self.report_application(application, 0, Change::Refused(refusal));
        let is_blocked = refusal == Refusal::Immune && self.apply_resistance(application).is_ok();
        if let Some(blocker) =
            self.find_blocker(&self.new_instance(application, 0)).filter(|_| is_blocked).cloned()
        {
            self.report_of(blocker, Change::Blocked, Some(application.source));
        }
    }

    /// Reports an application that has no instance.
    pub(super) fn report_application(
        &mut self,
        application: ApplicationSpec,
        duration: i64,
        change: Change<crate::effect::Label>,
    ) {
        let summary = self.new_instance(application, duration).summary(&self.scale);
        let mut summary = InstanceSummary { id: None, stacks: application.stacks, ..summary };
        if change == Change::Aimed && duration == FOREVER && application.duration.is_none() {
            summary.peak = 0;
        }
        self.record(change, summary, 0.0);
    }

    /// The instance that `application` would start.
    fn new_instance(&self, application: ApplicationSpec, duration: i64) -> Instance {
        let spec = &self.specs.kinds[usize::from(application.kind)];
        let strength = application.strength.or(spec.strength).unwrap_or(1.0);
        let potency = application.potency.unwrap_or(spec.potency_at(application.level));
        let magnitude = Magnitude {
            payload: application.payload,
            source: application.source,
            level: application.level,
            strength,
            potency,
            own_potency: application.potency.is_some(),
        };
        let speed = application.pulse_speed.map_or(10, |speed| (speed * 10.0).round() as i64);
        let charges = application.charges.or(spec.charges_at(application.level));
        let charges = charges.map(|amount| round_to_decimal(amount * to_decimal(strength)));
        let stacks = application.stacks.clamp(1, if spec.instant { u32::MAX } else { spec.stacks });
        let timers = if spec.has_own_timers() { stacks as usize } else { 1 };
        Instance {
            specs: self.specs.clone(),
            id: self.next_id,
            kind: application.kind,
            magnitude,
            stacks,
            timers: vec![
                Timer {
                    remaining: duration,
                    magnitude,
                    speed,
                    charges: charges.unwrap_or(0.0)
                };
                timers
            ],
            shared_stacks: vec![magnitude; if spec.mixes_stacks() { stacks as usize } else { 0 }],
            peak: duration,
            last_duration: duration,
            own_period: None,
            speed,
            phase: 0,
            charges,
            own_speed: false,
            triggers: vec![TriggerState::READY; spec.triggers.len()],
            dormant: false,
            paused: false,
            is_new: true,
        }
    }

    /// Checks the application's numbers, and gives its duration.
    pub(super) fn check_numbers(&self, application: ApplicationSpec) -> Result<i64, Refusal> {
        let spec = &self.specs.kinds[usize::from(application.kind)];
        refuse_if(!(1..=spec.highest_level()).contains(&application.level), Refusal::BadLevel)?;
        let strength = application.strength.unwrap_or(1.0);
        let is_too_low = strength < 0.0 || (strength == 0.0 && spec.charges.is_some());
        refuse_if(!strength.is_finite() || (is_too_low && !spec.signed), Refusal::BadStrength)?;
        let is_bad = |potency: f32| !potency.is_finite() || (potency < 0.0 && !spec.signed);
        refuse_if(application.potency.is_some_and(is_bad), Refusal::BadPotency)?;
        let is_bad =
            |charges: f64| !charges.is_finite() || charges <= 0.0 || spec.charges.is_none();
        refuse_if(application.charges.is_some_and(is_bad), Refusal::BadCharges)?;
        refuse_if(application.factor < 0.0, Refusal::BadFactor)?;
        refuse_if(application.stacks == 0, Refusal::BadAmount)?;
        refuse_if(application.pulse_speed.is_some_and(|speed| speed < 0.001), Refusal::BadSpeed)?;
        if spec.instant {
            let is_timed = application.duration.is_some() || application.pulse_speed.is_some();
            return refuse_if(is_timed, Refusal::Instant).map(|()| 0);
        }
        let duration = to_countdown(
            application
                .duration
                .or(spec.duration_at(application.level))
                .ok_or(Refusal::NoDuration)?,
        );
        refuse_if(duration <= self.tolerance(), Refusal::BadTime(TimeError::TooShort))?;
        Ok(duration)
    }

    /// The duration of an application after resistance, and the factor behind that.
    fn apply_resistance(&self, application: ApplicationSpec) -> Result<(i64, f64), Refusal> {
        let (spec, duration) =
            (&self.specs.kinds[usize::from(application.kind)], self.check_numbers(application)?);
        let step = self.ladder_of(spec).map_or(1.0, |ladder| {
            ladder.factors[self.ladder_state(ladder.tag).steps.min(ladder.factors.len() - 1)]
        });
        let factor = round_to_decimal(
            application.factor * round_to_decimal(self.resistance(spec.labels())) * step,
        );
        let duration = match duration {
            FOREVER if factor > 1e-12 => FOREVER,
            FOREVER => 0,
            _ => round_to_decimal(duration as f64 * factor).round().min(9e18) as i64,
        };
        let duration = match spec.reapply {
            Some(Reapply::ExtendUpTo(cap)) => duration.min(to_countdown(cap)),
            _ => duration,
        };
        let is_fully_resisted =
            if spec.instant { factor <= 1e-12 } else { duration <= self.tolerance() };
        refuse_if(is_fully_resisted, Refusal::Immune).map(|()| (duration, factor))
    }

    fn find_merge_target(&self, new: &Instance) -> Option<&Instance> {
        self.effects.iter().find(|instance| {
            is_same_effect(instance.effect(), new.effect())
                && (!instance.keeps_sources_apart()
                    || instance.magnitude.source == new.magnitude.source)
                && match instance.spec().instances {
                    Instances::PerTarget => {
                        instance.keeps_sources_apart()
                            || !new.is_named_by(0, new.spec().removes_effect)
                    }
                    Instances::PerSource => true,
                    Instances::PerStrength => {
                        let key = |magnitude: Magnitude| {
                            (magnitude.level, magnitude.strength, magnitude.potency)
                        };
                        key(instance.magnitude) == key(new.magnitude)
                    }
                    Instances::PerApplication => false,
                }
        })
    }

    pub(super) fn plan_application(&self, application: ApplicationSpec) -> Result<Plan, Refusal> {
        let spec = &self.specs.kinds[usize::from(application.kind)];
        self.check_numbers(application)?;
        refuse_if(spec.requires & !self.granted() != 0, Refusal::MissingTag)?;
        let (duration, factor) = self.apply_resistance(application)?;
        let new = self.new_instance(application, duration);
        refuse_if(self.find_blocker(&new).is_some(), Refusal::Immune)?;

        let joined = self.find_merge_target(&new);
        let (instance, changes) = match joined {
            Some(old) => self.merge_instances(old, &new, application)?,
            None => (new.clone(), !spec.sums() || new.magnitude.strength != 0.0),
        };
        let cleansed = self.ids(|other| {
            other.id != instance.id && other.is_named_by(spec.removes, spec.removes_effect)
        });
        let evicted = self.find_evictions(&instance, &new, joined, &cleansed)?;
        let restarts = joined.is_some()
            && spec.period.is_some()
            && application.restart_phase.unwrap_or(spec.restart_phase);
        let is_void = joined.is_none() && !changes;
        refuse_if(is_void || !(changes || restarts || !cleansed.is_empty()), Refusal::NoChange)?;
        Ok(Plan {
            instance,
            joined: joined.cloned(),
            restarts,
            factor,
            duration,
            cleansed,
            evicted,
        })
    }

    /// The ids that `instance` evicts, if its evicting group admits it.
    fn find_evictions(
        &self,
        instance: &Instance,
        new: &Instance,
        joined: Option<&Instance>,
        cleansed: &[u64],
    ) -> Result<Vec<u64>, Refusal> {
        let Some(group) = instance.group().filter(|group| group.evicts) else {
            return Ok(Vec::new());
        };
        if let Some(old) = joined {
            let spec = instance.spec();
            let compares_magnitudes =
                spec.keeps_magnitudes() || spec.reapply == Some(Reapply::StrongerReplaces);
            if spec.merge.unwrap_or_default() == Merge::Newest
                && !spec.has_own_timers()
                && !spec.keeps_stack_magnitudes()
                && !compares_magnitudes
            {
                let offered = Instance { stacks: instance.stacks, ..new.clone() };
                let loses = offered.rank() < old.rank()
                    || (instance.stacks == old.stacks && self.beats(old, &offered));
                refuse_if(loses, Refusal::Outranked)?;
            }
            return Ok(Vec::new());
        }
        let stays =
            |other: &&Instance| other.is_rival_of(instance) && !cleansed.contains(&other.id);
        let ranking = self.ranked(self.effects.iter().filter(stays).collect());
        let losers = ranking.get(usize::from(group.grouping.size) - 1..).unwrap_or_default();
        refuse_if(
            losers.first().is_some_and(|best| self.beats(best, instance)),
            Refusal::Outranked,
        )?;
        Ok(losers.iter().map(|loser| loser.id).collect())
    }
}

pub fn refuse_if(is_refused: bool, refusal: Refusal) -> Result<(), Refusal> {
    if is_refused { Err(refusal) } else { Ok(()) }
}
