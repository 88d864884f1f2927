//! Other rules for live effects.

use std::rc::Rc;

use statusfx::{Change, EndReason, StackExpiry};

use super::cooldowns::carry_over;
use super::instance::FOREVER;
use super::magnitudes::{Magnitude, Timer};
use super::{Instance, LadderState, Model, round_to_decimal, to_decimal};
use crate::effect::{ENDLESS, TAGS};
use crate::spec::Specs;

impl Model {
    pub fn set_rules(&mut self, specs: &Rc<Specs>) {
        self.ids(|_| true).into_iter().for_each(|id| self.skip_missed(id));
        self.drop_elapsed_cooldowns();
        for inherited in &mut self.inherited {
            let [old, new] =
                [&self.specs, specs].map(|all| &all.kinds[usize::from(inherited.kind)].triggers);
            inherited.triggers = carry_over(old, &inherited.triggers, new, &self.scale);
        }
        self.specs = specs.clone();
        let mut ladders: Vec<_> = (0..TAGS).map(|tag| self.ladder_state(tag)).collect();
        ladders.sort_by_key(|state| state.order);
        self.ladders = Default::default();
        // A ladder goes with the effect that took its last step. Where two meet, the later counts.
        for state in ladders.into_iter().filter(|state| state.steps > 0) {
            if let Some(ladder) = self.ladder_of(&specs.kinds[usize::from(state.last)]) {
                let window = state.window.or(Some(0));
                self.ladders[usize::from(ladder.tag)] = LadderState { window, ..state };
            }
        }
        let (before, had_tags, log_len) = (self.effects.clone(), self.tags, self.log.len());
        self.effects.retain(|instance| !specs.kinds[usize::from(instance.kind)].instant);
        self.ids(|_| true).into_iter().for_each(|id| self.convert(id, specs));
        self.settle();
        // Apart from pulses, only the net changes are reported.
        self.log
            .extract_if(log_len.., |observed| !matches!(observed.change, Change::Pulsed { .. }))
            .for_each(drop);
        let (kept, retired): (Vec<_>, Vec<_>) =
            before.into_iter().partition(|old| self.find(old.id).is_some());
        retired
            .into_iter()
            .for_each(|old| self.report_of(old, Change::Ended(EndReason::Retired), None));
        kept.iter().for_each(|old| self.report_conversion(old));
        self.tags = had_tags;
        self.report_tags();
        self.pending.clear();
        self.report_stats();
    }

    fn report_conversion(&mut self, old: &Instance) {
        let (id, new) = (old.id, self.get(old.id).clone());
        let [was, is] = [old, &new].map(|Instance { magnitude, .. }| {
            (magnitude.level, magnitude.strength, magnitude.source)
        });
        if (was.0, was.2) != (is.0, is.2) || (was.1 != is.1 && old.stacks.max(new.stacks) == 1) {
            self.report(id, if is.0 < was.0 { Change::Weakened } else { Change::Reapplied });
        }
        if new.stacks != old.stacks {
            self.report(id, Change::StacksChanged { from: old.stacks });
        }
        self.report_charges(id, old.charges);
        if old.remaining().max(0).abs_diff(new.remaining().max(0)) > self.scale.tolerance {
            self.report(id, Change::Retimed);
        }
        if new.dormant != old.dormant {
            self.report(id, if new.dormant { Change::WentDormant } else { Change::Resumed });
        }
    }

    fn convert(&mut self, id: u64, specs: &Rc<Specs>) {
        let (scale, before) = (self.scale, self.get(id).clone());
        let (old, spec) = (before.spec(), &specs.kinds[usize::from(before.kind)]);
        // The model does not know whether an endless effect took that from its rule.
        let gets_an_end = |level: u8| {
            old.duration_at(level) == Some(ENDLESS)
                && spec
                    .duration_at(level.min(spec.highest_level()))
                    .is_some_and(|duration| duration != ENDLESS)
        };
        self.is_inconclusive |=
            before.remaining() == FOREVER && (1..=old.highest_level()).any(gets_an_end);
        let instance = self.get(id);
        instance.specs = specs.clone();
        let follow_patch = |magnitude: Magnitude| {
            let level = magnitude.level.min(spec.highest_level());
            let potency =
                if magnitude.own_potency { magnitude.potency } else { spec.potency_at(level) };
            Magnitude { level, potency, ..magnitude }
        };
        let remaining =
            if old.keeps_magnitudes() { before.strongest().remaining } else { before.remaining() };
        let only = Timer {
            remaining,
            magnitude: before.magnitude,
            speed: before.speed,
            charges: before.charges.unwrap_or(0.0),
        };
        // Oldest first.
        let to_stack = |magnitude| Timer { magnitude: before.magnitude.like(magnitude), ..only };
        let stacks = match old.has_own_timers() {
            true => before.timers.clone(),
            false => before.magnitudes().into_iter().rev().map(to_stack).collect(),
        };
        if spec.has_own_timers() {
            instance.timers = stacks.clone();
        } else if !(old.keeps_magnitudes() && spec.keeps_magnitudes()) {
            instance.timers = vec![only];
        }
        instance
            .timers
            .iter_mut()
            .for_each(|timer| timer.magnitude = follow_patch(timer.magnitude));
        (instance.magnitude, instance.stacks) =
            (follow_patch(before.magnitude), before.stacks.min(spec.stacks));
        instance.shared_stacks.clear();
        if spec.has_own_timers() {
            instance.drop_surplus_stacks();
        } else if spec.mixes_stacks() {
            stacks.iter().for_each(|stack| instance.mix_stacks(1, follow_patch(stack.magnitude)));
        }
        instance.recount(&scale);
        if old.expiry != StackExpiry::OneAtATime {
            instance.last_duration = instance.peak;
        }
        if old.period.is_none() || spec.period.is_none() {
            (instance.phase, instance.own_period, instance.speed) = (0, None, 10);
            instance.timers.iter_mut().for_each(|timer| timer.speed = 10);
            instance.own_speed = false;
        }
        instance.inherit_phase(instance.phase, before.period(), &scale);
        let shown = instance.magnitude;
        instance.show_strongest_stack(&scale);
        let to_charges = |magnitude: Magnitude, kept: f64| {
            let brought = round_to_decimal(
                spec.charges_at(magnitude.level)? * to_decimal(magnitude.strength),
            );
            Some(if before.charges.is_some() { kept } else { brought.max(f64::MIN_POSITIVE) })
        };
        instance.charges = to_charges(shown, before.charges.unwrap_or(0.0));
        for timer in &mut instance.timers {
            timer.charges = to_charges(timer.magnitude, timer.charges).unwrap_or(0.0);
        }
        // A swap keeps every magnitude that ends later, as a load must.
        instance.drop_covered_within(0, &scale);
        instance.triggers = carry_over(&old.triggers, &before.triggers, &spec.triggers, &scale);
    }
}
