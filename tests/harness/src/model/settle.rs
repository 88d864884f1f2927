//! Dormancy, groups and tags, which follow each change.

use std::cmp::Reverse;

use statusfx::Change;

use super::instance::{FOREVER, phase_per_period, to_countdown};
use super::{Instance, LadderState, Model};
use crate::effect::tags;

impl Model {
    /// Whether `a` is ahead of `b` in their group, even if `b` is newer.
    pub(super) fn beats(&self, a: &Instance, b: &Instance) -> bool {
        let ((a_is_stopped, a_remaining), (b_is_stopped, b_remaining)) =
            (self.tie_breaker(a), self.tie_breaker(b));
        (a.rank(), a_is_stopped, a_remaining)
            > (b.rank(), b_is_stopped, b_remaining.saturating_add(self.tolerance()))
    }

    /// What breaks a tie in rank: whether its timer stands still, and how long it has to go.
    fn tie_breaker(&self, instance: &Instance) -> (bool, i64) {
        match self.time_until(instance, instance.remaining()) {
            _ if !instance.group().unwrap().grouping.ties_to_longer => (false, 0),
            Some(wait) => (false, wait),
            None => (true, instance.remaining()),
        }
    }

    /// Members of a group, best first.
    pub(super) fn ranked<'a>(&self, mut members: Vec<&'a Instance>) -> Vec<&'a Instance> {
        let sort_key = |instance: &Instance| (instance.rank(), self.tie_breaker(instance));
        members.sort_by(|a, b| sort_key(b).partial_cmp(&sort_key(a)).unwrap());
        for tied in members.chunk_by_mut(|a, b| !self.beats(a, b)) {
            tied.sort_by_key(|instance| Reverse(instance.id));
        }
        members
    }

    fn is_suppressed(&self, instance: &Instance) -> bool {
        let mut others = self.effects.iter();
        others.any(|other| {
            other.spec().grants & instance.spec().suppressed_by != 0 && self.should_be_active(other)
        })
    }

    fn should_be_active(&self, instance: &Instance) -> bool {
        let competes = |other: &&Instance| {
            other.spec().group == instance.spec().group && !self.is_suppressed(other)
        };
        !self.is_suppressed(instance)
            && instance.group().is_none_or(|group| {
                let ranking = self.ranked(self.effects.iter().filter(competes).collect());
                let rivals = ranking.into_iter().filter(|other| other.is_rival_of(instance));
                rivals.take(group.grouping.size.into()).any(|other| other.id == instance.id)
            })
    }

    /// A proportional effect pulses for the elapsed share of its period, which starts afresh.
    pub(super) fn emit_partial_pulse(&mut self, id: u64) {
        let (scale, tolerance) = (self.scale, self.tolerance() as f64);
        let instance = self.get(id);
        if !instance.spec().proportional || instance.dormant {
            return;
        }
        let (period, speed) = (instance.period().unwrap() as f64, instance.speed as f64 / 10.0);
        let phase = std::mem::take(&mut instance.phase).min(phase_per_period(&scale));
        let elapsed = phase as f64 / phase_per_period(&scale) as f64 * period;
        let round = (elapsed * 3.0 / 1e6).round() * 1e6 / 3.0;
        let is_drift = (elapsed - round).abs() <= tolerance.min(elapsed / 1000.0);
        let elapsed = if is_drift { round.min(period) } else { elapsed };
        if elapsed > tolerance * speed {
            self.report(id, Change::Pulsed { count: 1, weight: (elapsed / period) as f32 });
        }
    }

    pub(super) fn settle(&mut self) {
        // The model does not follow times that saturate.
        let mut timers = self.effects.iter().flat_map(|instance| &instance.timers);
        self.is_inconclusive |= timers.any(|timer| (1 << 53..FOREVER).contains(&timer.remaining));
        let changed = self.ids(|instance| self.should_be_active(instance) == instance.dormant);
        for &id in &changed {
            self.skip_missed(id);
            if !self.get(id).is_new {
                self.emit_partial_pulse(id);
            }
        }
        self.hand_over(&changed);
        for id in changed {
            let instance = self.get(id);
            instance.dormant = !instance.dormant;
            let change = if instance.dormant { Change::WentDormant } else { Change::Resumed };
            self.report(id, change);
        }
        self.effects.iter_mut().for_each(|instance| instance.is_new = false);
        self.report_tags();
        self.open_windows();
    }

    fn hand_over(&mut self, changed: &[u64]) {
        let mut ceased = std::mem::take(&mut self.ceased);
        let goes_dormant = |instance: &&Instance| {
            changed.contains(&instance.id) && !instance.dormant && !instance.is_new
        };
        ceased.extend(
            self.effects
                .iter()
                .filter(goes_dormant)
                .filter(|instance| !instance.spec().waits)
                .cloned(),
        );
        ceased.retain(|instance| instance.period().is_some());
        ceased.sort_by_key(|instance| instance.id);
        for instance in &mut self.effects {
            let resumes = instance.dormant && changed.contains(&instance.id);
            let begins = resumes || (instance.is_new && !changed.contains(&instance.id));
            if !begins || instance.period().is_none() || (resumes && instance.spec().waits) {
                continue;
            }
            if resumes && instance.spec().proportional {
                instance.phase = 0;
            }
            if let Some(index) = ceased.iter().position(|other| other.is_rival_of(instance)) {
                let predecessor = ceased.remove(index);
                instance.inherit_phase(
                    predecessor.phase.min(phase_per_period(&self.scale)),
                    predecessor.period(),
                    &self.scale,
                );
            }
        }
    }

    pub(super) fn report_tags(&mut self) {
        let (had, has) = (self.tags, self.granted());
        self.tags = has;
        for tag in tags(had & !has) {
            self.report_application(crate::ops::ApplicationSpec::of(0), 0, Change::TagLost(tag));
        }
        for tag in tags(has & !had) {
            let granter =
                self.active().find(|instance| instance.spec().grants >> tag.0 & 1 == 1).unwrap().id;
            self.report(granter, Change::TagGained(tag));
        }
    }

    fn open_windows(&mut self) {
        for ladder in &self.specs.ladders {
            let has_instance =
                self.effects.iter().any(|instance| instance.spec().labels() >> ladder.tag & 1 == 1);
            let LadderState { steps, window, .. } = &mut self.ladders[usize::from(ladder.tag)];
            let is_open = *steps > 0 && !has_instance;
            *window = is_open.then(|| window.unwrap_or(to_countdown(ladder.window)));
        }
    }
}
