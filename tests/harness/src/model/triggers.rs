//! Triggers and signals.

use statusfx::{Change, EndReason, Refusal};

use super::apply::refuse_if;
use super::instance::{FOREVER, to_countdown};
use super::{Instance, Model, round_to_decimal, to_decimal};
use crate::effect::{ENDLESS, Label};
use crate::observed::InstanceSummary;
use crate::ops::{ApplicationSpec, Edit, Selector};
use crate::spec::{Action, Cause, DurationSpec, ScaledAction};

const MAX_DEPTH: u32 = 1024;
const MAX_ACTIONS: usize = 16_384;

/// With more effects than this the model is too slow.
const MAX_EFFECTS: usize = 60;

/// An event that its effect's triggers have yet to see.
#[derive(Clone, Debug)]
pub struct Pending {
    pub instance: Instance,
    pub change: Change<Label>,
    /// The source that the event named.
    pub source: Option<u8>,
    pub party: Option<u8>,
    pub depth: u32,
}

impl Pending {
    fn fires(&self, cause: Cause) -> bool {
        match (cause, self.change) {
            (Cause::Started | Cause::Applied, Change::Started)
            | (Cause::Applied, Change::Reapplied)
            | (Cause::Pulsed, Change::Pulsed { .. })
            | (Cause::Expired, Change::Ended(EndReason::Expired))
            | (Cause::Ended, Change::Ended(_))
            | (Cause::Blocked, Change::Blocked) => true,
            (Cause::EndedBy(expected), Change::Ended(reason)) => reason == expected,
            (Cause::Stacks(count), Change::Started) => self.instance.stacks >= count,
            (Cause::Stacks(count), Change::StacksChanged { from }) => {
                from < count && self.instance.stacks >= count
            }
            _ => false,
        }
    }
}

impl Model {
    pub(super) fn run_triggers(&mut self) {
        let mut budget = MAX_ACTIONS;
        while let Some(event) = self.pending.pop_front() {
            self.is_inconclusive |= self.effects.len() > MAX_EFFECTS;
            if self.is_inconclusive {
                break;
            }
            let triggers = &event.instance.spec().triggers;
            let before = match self.pending.front().map(|next| (next.instance.id, next.change)) {
                Some((id, Change::StacksChanged { from })) if id == event.instance.id => from,
                _ => event.instance.stacks,
            };
            let fires = |model: &Self, index: usize| {
                let (cause, actions) = (triggers[index].cause, &triggers[index].actions);
                let was_full = matches!(cause, Cause::Stacks(count) if before >= count);
                let ends_instance = actions.iter().any(|step| match step.action {
                    Action::Remove(selector) => model.select(selector).contains(&event.instance.id),
                    action => matches!(action, Action::End),
                });
                event.fires(cause)
                    || (event.change == Change::Reapplied && was_full && ends_instance)
            };
            if (event.depth >= MAX_DEPTH || budget == 0)
                && (0..triggers.len()).any(|index| fires(self, index))
            {
                self.is_triggered = true;
                let instance = match event.change {
                    Change::Pulsed { .. } => event.instance.split_by_source().remove(0),
                    _ => event.instance.clone(),
                };
                let summary = InstanceSummary {
                    source: event.source,
                    stacks: instance.stacks,
                    ..event.instance.summary(&self.scale)
                };
                self.record(Change::ChainCut, summary, 0.0);
                self.pending.clear();
                break;
            }
            self.depth = event.depth + 1;
            let amount =
                if let Change::Pulsed { weight, .. } = event.change { weight } else { 1.0 };
            let looks_back = event.instance.spec().instant
                || matches!(event.change, Change::Pulsed { .. } | Change::Ended(_));
            for (index, trigger) in triggers.iter().enumerate() {
                let subject =
                    if looks_back { Some(&event.instance) } else { self.find(event.instance.id) };
                let is_active = subject.is_some_and(|instance| !instance.dormant);
                if fires(self, index)
                    && is_active
                    && self.is_ready(&event.instance, index, amount)
                    && self.count(&event.instance, index)
                {
                    let mut instance = event.instance.clone();
                    instance.magnitude.source = event.source;
                    self.run_trigger(&instance, index, amount, event.party);
                    budget = match event.depth {
                        0 => budget + 16 * trigger.actions.len(),
                        _ => budget.saturating_sub(trigger.actions.len()),
                    };
                }
            }
        }
        (self.depth, self.is_triggered) = (0, false);
        self.ended.clear();
    }

    pub(super) fn signal(
        &mut self,
        signal_kind: u8,
        amount: f32,
        party: Option<u8>,
        by: Option<u8>,
    ) -> Result<usize, Refusal> {
        refuse_if(!amount.is_finite(), Refusal::BadAmount)?;
        let (mut listeners, mut counted, mut fired) = (0, 0, 0);
        let cause = Cause::Signal(signal_kind);
        for id in self
            .ids(|instance| instance.spec().triggers.iter().any(|trigger| trigger.cause == cause))
        {
            let Some(instance) = self
                .find(id)
                .filter(|instance| !instance.dormant && instance.stacks_from(by) > 0)
                .cloned()
            else {
                continue;
            };
            listeners += 1;
            for (index, trigger) in instance.spec().triggers.iter().enumerate() {
                let is_active = self.find(id).is_some_and(|instance| !instance.dormant);
                if trigger.cause == cause && is_active && self.is_ready(&instance, index, amount) {
                    counted += 1;
                    if self.count(&instance, index) {
                        fired += 1;
                        self.run_trigger(&instance, index, amount, party);
                    }
                }
            }
        }
        refuse_if(listeners == 0, Refusal::NoMatch)?;
        refuse_if(counted == 0, Refusal::NoChange).map(|()| fired)
    }

    /// Whether a trigger's conditions hold, and its cooldown is over.
    fn is_ready(&self, instance: &Instance, index: usize, amount: f32) -> bool {
        let (trigger, tags) = (&instance.spec().triggers[index], self.granted());
        let is_off_cooldown = !trigger.has_state()
            || self
                .find(instance.id)
                .is_some_and(|instance| instance.triggers[index].cooldown <= self.margin(instance));
        let is_enough = trigger.min_amount.is_none_or(|min_amount| amount >= min_amount);
        trigger.has & !tags == 0 && trigger.lacks & tags == 0 && is_off_cooldown && is_enough
    }

    /// Counts one more time that a trigger is ready, and says whether it fires this time.
    fn count(&mut self, instance: &Instance, index: usize) -> bool {
        let Some(every) = instance.spec().triggers[index].every else { return true };
        let count = &mut self.get(instance.id).triggers[index].count;
        *count = (*count + 1) % every;
        *count == 0
    }

    fn run_trigger(&mut self, instance: &Instance, index: usize, amount: f32, party: Option<u8>) {
        self.is_triggered = true;
        let trigger = &instance.spec().triggers[index];
        if let Some(cooldown) = trigger.cooldown {
            self.get(instance.id).triggers[index].cooldown = to_countdown(cooldown);
        }
        for step in &trigger.actions {
            self.run_action(instance, step, amount, party);
            self.settle();
        }
    }

    fn run_action(
        &mut self,
        instance: &Instance,
        step: &ScaledAction,
        amount: f32,
        party: Option<u8>,
    ) {
        // Whether a multiple of a subnormal strength underflows to zero depends on rounding.
        self.is_inconclusive |= step.times_strength && instance.magnitude.strength.is_subnormal();
        let by_strength =
            if step.times_strength { to_decimal(instance.magnitude.strength) } else { 1.0 };
        let factor = round_to_decimal(
            by_strength * if step.times_amount { to_decimal(amount) } else { 1.0 },
        );
        let times = |number: f32| round_to_decimal(to_decimal(number) * factor) as f32;
        let scaled = |application: ApplicationSpec, source| {
            let spec = &instance.specs.kinds[usize::from(application.kind)];
            let strength = application.strength.or(spec.strength).unwrap_or(1.0);
            let inherited_level = instance.magnitude.level.min(spec.highest_level());
            let scales_strength = application.potency.is_none() && application.charges.is_none();
            ApplicationSpec {
                strength: Some(if scales_strength { times(strength) } else { strength }),
                potency: application.potency.map(times),
                charges: application.charges.map(|charges| round_to_decimal(charges * factor)),
                source,
                level: if step.inherits_level { inherited_level } else { application.level },
                ..application
            }
        };
        let is_live = self.find(instance.id).is_some();
        match step.action {
            Action::Apply(application) => {
                _ = self.apply(scaled(application, instance.magnitude.source))
            }
            Action::Aim(application) if party.is_some() => {
                let level = scaled(application, party).level;
                let duration =
                    self.check_numbers(ApplicationSpec { level, ..application }).unwrap();
                self.report_application(scaled(application, party), duration, Change::Aimed);
            }
            Action::Remove(selector) => {
                _ = self.edit_all(self.select(selector), None, Edit::Remove)
            }
            Action::End if is_live => self.end(instance.id, EndReason::Removed),
            Action::AddStacks(count) if is_live => {
                self.edit(
                    instance.id,
                    None,
                    Edit::AddStacks((f64::from(count) * factor).round() as i32),
                );
            }
            Action::AddCharges(amount) if is_live => self.add_charges(instance.id, amount * factor),
            Action::Pulse => {
                let pulse = Change::Pulsed { count: 1, weight: factor as f32 };
                self.report_of(self.latest_instance(instance.id).clone(), pulse, None);
            }
            Action::Shorten(by, target) => {
                self.retime(instance.id, by, factor, target, Edit::Shorten)
            }
            Action::Extend(by, target) => {
                self.retime(instance.id, by, factor, target, Edit::Extend)
            }
            _ => {}
        }
    }

    /// An instance as it is, or as it was at its end.
    fn latest_instance(&self, id: u64) -> &Instance {
        self.effects.iter().chain(&self.ended).find(|instance| instance.id == id).unwrap()
    }

    fn retime(
        &mut self,
        id: u64,
        by: DurationSpec,
        factor: f64,
        target: Option<Selector>,
        edit: fn(u64) -> Edit,
    ) {
        let chosen = |selector: Option<Selector>| {
            selector.map_or(vec![id], |selector| self.select(selector))
        };
        let (time, factor) = match by {
            DurationSpec::Fixed(time) => (to_countdown(time), factor),
            DurationSpec::Share(share, of) => {
                let longest =
                    chosen(of).into_iter().map(|id| self.latest_instance(id).remaining()).max();
                (self.round_off_drift(longest.unwrap_or(0).max(0)), share * factor)
            }
        };
        let time = match time {
            FOREVER if factor > 0.0 => ENDLESS,
            _ => round_to_decimal(time as f64 * factor).round() as u64,
        };
        let mut ids = chosen(target);
        ids.retain(|&id| self.find(id).is_some());
        if time > self.scale.tolerance {
            _ = self.edit_all(ids, None, edit(time));
        }
    }
}
