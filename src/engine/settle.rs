//! What follows once effects have come, gone or changed: dormancy, the lead of a group, and tags.

use smallvec::SmallVec;

use super::Engine;
use super::context::stage;
use crate::call::Effect;
use crate::event::Change;
use crate::rules::TagSet;
use crate::state::{Flag, Instance, ranking};
use crate::time::{PulseTiming, Span};

/// The phase of a member that has ceased to count, for its successor to take over.
struct FreedPhase {
    from: usize,
    timing: PulseTiming,
    remaining: Span,
}

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    #[inline(always)]
    pub(super) fn settle(&mut self) {
        if self.pending & stage::SETTLE != 0 {
            self.settle_changes();
        }
    }

    #[inline(never)]
    fn settle_changes(&mut self) {
        if self.pending & stage::DORMANCY != 0 {
            self.update_dormancy();
        }
        if self.pending & stage::TAGS != 0 {
            self.update_tags();
        }
        if self.pending & (stage::DORMANCY | stage::TAGS) != 0 {
            let instances = self.state.instances.iter_mut();
            instances.for_each(|instance| _ = instance.set(Flag::WasActive, instance.is_active()));
        }
        if self.pending & stage::PURGE != 0 {
            self.state.purge(self.rules);
        }
        self.pending &= !stage::SETTLE;
    }

    #[inline(never)]
    fn update_dormancy(&mut self) {
        self.mark_deadline_dirty();
        ranking::update_source_keys(self.state, self.rules);
        let dormant = ranking::dormant(self.view());
        let mut freed = SmallVec::<FreedPhase, 8>::new();
        for index in 0..self.state.instances.len() {
            let (rule, ended) = (self.rule(index), self.at(index).is(Flag::Ended));
            if !self.at(index).is(Flag::WasActive) || !(ended || dormant.contains(index)) {
                continue;
            }
            if !ended {
                self.pulse_partly(index);
            }
            // One that waits keeps its phase for when it resumes.
            if rule.group.is_some() && (ended || !rule.waits_while_dormant) {
                let phase = self.view().phase(self.at(index));
                freed.extend(phase.map(|(timing, remaining)| FreedPhase {
                    from: index,
                    timing,
                    remaining,
                }));
            }
        }
        for index in 0..self.state.instances.len() {
            let (rule, instance) = (self.rule(index), self.at(index));
            let (was_dormant, is_dormant) = (instance.is(Flag::Dormant), dormant.contains(index));
            if instance.is(Flag::Ended) {
                continue;
            }
            let takes_the_lead = !(is_dormant
                || instance.is(Flag::WasActive)
                || (was_dormant && rule.waits_while_dormant));
            if was_dormant != is_dormant {
                self.set_dormant(index, is_dormant);
            }
            if takes_the_lead {
                self.take_over_phase(index, &mut freed);
            }
        }
    }

    fn set_dormant(&mut self, index: usize, dormant: bool) {
        let (rule, clock) = (self.rule(index), self.clock(index));
        self.skip_dormant_pulses(index);
        // Exclude dormant time from the partial pulse.
        if !dormant && rule.partial_last_pulse && !rule.waits_while_dormant {
            self.restart_period(index);
        }
        self.at_mut(index).set(Flag::Dormant, dormant);
        self.change_clock(index, clock);
        self.mark_presence_dirty(rule);
        self.emit(index, if dormant { Change::WentDormant } else { Change::Resumed });
    }

    fn take_over_phase(&mut self, index: usize, freed: &mut SmallVec<FreedPhase, 8>) {
        let rule = self.rule(index);
        let (Some(member), Some(mut timing)) = (rule.group, self.view().timing(self.at(index)))
        else {
            return;
        };
        let passed = freed.iter().position(|phase| {
            self.rule(phase.from).group == rule.group
                && (!member.grouping.per_source
                    || self.at(phase.from).source == self.at(index).source)
        });
        if let Some(phase) = passed.map(|position| freed.remove(position)) {
            let remaining = timing.take_over(phase.timing, phase.remaining);
            self.set_phase(index, timing, remaining);
        }
    }

    #[inline(never)]
    fn update_tags(&mut self) {
        let was_active = |instance: &Instance<E, Src>| instance.is(Flag::WasActive);
        let (mut before, mut after) = (TagSet::EMPTY, TagSet::EMPTY);
        for (_, instance, rule) in self.view().instances().filter(|(.., rule)| rule.grants_tags) {
            before = if was_active(instance) { before.union(rule.grants) } else { before };
            after = if instance.is_active() { after.union(rule.grants) } else { after };
        }
        if before != after {
            self.cache.set_tags(after.first_word());
            self.emit_tags(before.without(after), was_active, Change::TagLost);
            self.emit_tags(after.without(before), Instance::is_active, Change::TagGained);
        }
    }

    /// Credits each tag to the first instance that grants it and passes `counts`.
    fn emit_tags(
        &mut self,
        tags: TagSet,
        counts: impl Fn(&Instance<E, Src>) -> bool,
        change: impl Fn(E::Tag) -> Change<E::Tag>,
    ) {
        for tag in tags.iter() {
            let granter = (0..self.state.instances.len())
                .find(|&index| counts(self.at(index)) && self.rule(index).grants.contains(tag));
            if let (Some(index), Some(tag)) = (granter, self.rules.tag(tag)) {
                self.emit(index, change(tag));
            }
        }
    }
}
