//! What a game that follows events knows of an entity, and the events that take it to another state.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::{Flag, View, stats};
use crate::call::{Effect, InstanceId};
use crate::event::{Change, EndReason, Event, EventRole};
use crate::kinds::Kind;
use crate::number::Formula;
use crate::time::{Countdown, Moment, due_limit};

pub(crate) struct Reported<E: Effect, Src> {
    /// By id.
    pub instances: Vec<ReportedInstance<E, Src>>,
    /// Each tag's kind, and an instance that grants it.
    pub tags: Vec<(u64, InstanceId)>,
    /// By kind: each watched stat that is not [`UNMODIFIED`]. It is `None` if a pending event reports it.
    pub stats: BTreeMap<u64, Option<ReportedStat>>,
}

/// A clamped formula, and the stored base.
type ReportedStat = (Formula, f64);

const UNMODIFIED: ReportedStat = (Formula::NONE, 0.0);

pub(crate) struct ReportedInstance<E: Effect, Src> {
    pub event: Event<E, Src>,
    pub is_paused: bool,
    pub charges: Option<f64>,
    /// The [aspects](to_aspects) that pending events report.
    pub pending_aspects: u8,
}

const TIMER: u8 = 1;

/// A bit for each part of an instance's state that `change` reports.
fn to_aspects<Tag>(change: &Change<Tag>) -> u8 {
    match change {
        Change::Retimed => TIMER,
        Change::Reapplied | Change::Weakened => 2 | TIMER,
        Change::StacksChanged { .. } => 4 | TIMER,
        Change::ChargesChanged { .. } => 8,
        Change::Paused | Change::Unpaused => 16,
        Change::WentDormant | Change::Resumed => 32,
        _ => 0,
    }
}

impl<E: Effect, Src: Clone + PartialEq> View<'_, E, Src> {
    pub fn list_tags(self) -> impl Iterator<Item = (u64, InstanceId)> {
        self.state.tags(self.rules).iter().filter_map(move |tag| {
            let (_, granter, _) = self
                .instances()
                .find(|(_, instance, rule)| instance.is_active() && rule.grants.contains(tag))?;
            Some((self.rules.tags.kind(tag), granter.id()))
        })
    }

    /// Each watched stat that is not [`UNMODIFIED`], with its kind.
    pub fn list_stats(self) -> impl Iterator<Item = (u64, ReportedStat)> {
        let Self { state, rules, .. } = self;
        let stats = rules.watched.iter().map(move |&stat| {
            let formula = stats::compute_formula(state, stat, rules).clamped(rules.bounds(stat));
            (rules.stats.kind(stat), (formula, state.base(stat, rules)))
        });
        stats.filter(|entry| entry.1 != UNMODIFIED)
    }

    /// What a game knows once it has read every event.
    #[inline(never)]
    pub fn to_reported(self) -> Reported<E, Src> {
        let instances = self.instances().map(|(_, instance, rule)| ReportedInstance {
            event: self.to_event(instance, rule, Change::Started),
            is_paused: instance.is(Flag::Paused) || self.state.is_halted(),
            charges: self.state.charges(instance),
            pending_aspects: 0,
        });
        let mut stats = BTreeMap::new();
        self.list_stats().for_each(|(kind, formula)| _ = stats.insert(kind, Some(formula)));
        Reported { instances: instances.collect(), tags: self.list_tags().collect(), stats }
    }

    /// The events for a replaced state. They take a game from `old` to `new`, which is this view's state,
    /// perhaps [rewound](Reported::rewind). An instance that is gone ends with `reason`.
    #[inline(never)]
    pub fn list_differences(
        self,
        old: &Reported<E, Src>,
        new: &Reported<E, Src>,
        reason: EndReason,
    ) -> Vec<Event<E, Src>> {
        let (rules, at, mut events) = (self.rules, Moment::new(self.clocks.now), Vec::new());
        let mut emit =
            |template: &Event<E, Src>, change, formula: Option<(usize, ReportedStat)>| {
                let role = EventRole::Ordinary;
                let event = events.push_mut(Event {
                    at,
                    role,
                    party: None,
                    triggered: false,
                    ..template.clone()
                });
                event.set_change(change);
                formula.inspect(|&(stat, (formula, base))| {
                    event.set_stat_change(rules.stat(stat), formula, base)
                });
            };
        let is_same = |old: &ReportedInstance<E, Src>, new: &ReportedInstance<E, Src>| {
            let (old, new) = (&old.event.effect, &new.event.effect);
            old.same_as(new) || rules.successor(old).is_some_and(|effect| effect.same_as(new))
        };
        for instance in &old.instances {
            if !new.find(instance.event.id).is_some_and(|other| is_same(instance, other)) {
                emit(&instance.event, Change::Ended(reason), None);
            }
        }
        for instance in &new.instances {
            let before = old.find(instance.event.id).filter(|other| is_same(other, instance));
            instance.for_each_change(before, |change| emit(&instance.event, change, None));
        }
        let mut placeholder = None;
        let mut emit_with_cause = |cause: Option<&ReportedInstance<E, Src>>, change, formula| {
            let cause = cause.or(new.instances.first()).or(old.instances.first());
            let template = cause.map(|cause| &cause.event);
            template
                .or_else(|| placeholder.get_or_insert_with(|| self.to_placeholder_event()).as_ref())
                .inspect(|template| emit(template, change, formula));
        };
        let (lost, gained) = (Change::TagLost as fn(_) -> _, Change::TagGained as fn(_) -> _);
        for (with, without, to_change) in [(old, new, lost), (new, old, gained)] {
            for &(kind, granter) in &with.tags {
                if without.tags.iter().all(|tag| tag.0 != kind)
                    && let Some(tag) = Kind::from_kind(kind)
                {
                    emit_with_cause(with.find(Some(granter)), to_change(tag), None);
                }
            }
        }
        for &stat in &rules.watched {
            let [before, after] = [old, new].map(|side| {
                side.stats.get(&rules.stats.kind(stat)).map_or(Some(UNMODIFIED), |&entry| entry)
            });
            if let Some(formula) = after.filter(|_| before != after) {
                let mut all = new.instances.iter().chain(&old.instances);
                let cause = all.find(|instance| rules.can_change(&instance.event.effect, stat));
                emit_with_cause(cause, Change::StatChanged, Some((stat, formula)));
            }
        }
        events
    }

    /// The [corrections](Event::is_correction) for a game that knows `old`, and has yet to read this state's
    /// `pending` events. The first `ignored_count` of those are from an ignored tick. The first list has to
    /// precede them. The second goes after them, so that it is not discarded with them.
    pub fn list_corrections(
        self,
        old: &Reported<E, Src>,
        pending: &[&Event<E, Src>],
        ignored_count: usize,
    ) -> [Vec<Event<E, Src>>; 2] {
        let new = self.to_reported().rewind(pending.iter().copied());
        let mut events = self.list_differences(old, &new, EndReason::Removed);
        events.iter_mut().for_each(|event| event.role = EventRole::Correction);
        let subject = |event: &Event<E, Src>| match event.change {
            Change::TagGained(tag) | Change::TagLost(tag) => Some(Err(tag.kind())),
            Change::Pulsed { .. } | Change::StatChanged | Change::Dropped { .. } => None,
            _ => event.id.map(Ok),
        };
        let subjects =
            BTreeSet::from_iter(pending[..ignored_count].iter().filter_map(|event| subject(event)));
        let front = events
            .extract_if(.., |event| subject(event).is_some_and(|key| subjects.contains(&key)));
        [front.collect(), events]
    }
}

impl<E: Effect, Src: Clone + PartialEq> Reported<E, Src> {
    fn search(&self, id: Option<InstanceId>) -> Result<usize, usize> {
        self.instances.binary_search_by_key(&id, |instance| instance.event.id)
    }

    fn find(&self, id: Option<InstanceId>) -> Option<&ReportedInstance<E, Src>> {
        Some(&self.instances[self.search(id).ok()?])
    }

    /// What a game knows while these events are still `pending`.
    pub fn rewind<'e>(mut self, pending: impl DoubleEndedIterator<Item = &'e Event<E, Src>>) -> Self
    where
        E: 'e,
        Src: 'e,
    {
        pending.rev().for_each(|event| self.undo(event));
        self
    }

    fn undo(&mut self, event: &Event<E, Src>) {
        match (event.change, self.search(event.id)) {
            (Change::StatChanged, _) => {
                self.stats.extend(event.stat.map(|stat| (stat.kind(), None)))
            }
            (Change::TagGained(tag), _) => self.tags.retain(|entry| entry.0 != tag.kind()),
            (Change::TagLost(tag), _) if self.tags.iter().all(|entry| entry.0 != tag.kind()) => {
                self.tags.push((tag.kind(), event.id.unwrap_or(InstanceId::new(0))));
            }
            (Change::Started, Ok(index)) => _ = self.instances.remove(index),
            (Change::Ended(_), Err(index)) => {
                let event = event.clone();
                let instance = ReportedInstance {
                    event,
                    is_paused: false,
                    charges: None,
                    pending_aspects: !0,
                };
                self.instances.insert(index, instance);
            }
            (change, Ok(index)) => self.instances[index].pending_aspects |= to_aspects(&change),
            _ => {}
        }
    }

    /// Makes every watched stat count as changed.
    pub fn forget_stats(&mut self, rules: &crate::rules::RuleTable) {
        self.stats.extend(rules.watched.iter().map(|&stat| (rules.stats.kind(stat), None)));
    }
}

impl<E: Effect, Src: PartialEq> ReportedInstance<E, Src> {
    /// Visits what has changed since `old` or, if there is none, since before it started.
    fn for_each_change(&self, old: Option<&Self>, mut visit: impl FnMut(Change<E::Tag>)) {
        if old.is_none() {
            visit(Change::Started);
        }
        let (after, before) = (&self.event, &old.unwrap_or(self).event);
        let (was_paused, was_dormant, charges, stale_aspects) = old
            .map_or((false, false, None, 0), |old| {
                (old.is_paused, before.dormant, old.charges, old.pending_aspects)
            });
        let is_later = |a: &Event<E, Src>, b: &Event<E, Src>| {
            Countdown::outlasts(a.timer().end, b.timer().end, due_limit::<E::Time>(0))
        };
        let changes = [
            (
                (before.level, &before.source) != (after.level, &after.source)
                    || (before.strength != after.strength && before.stacks.max(after.stacks) == 1),
                Some(if after.level < before.level { Change::Weakened } else { Change::Reapplied }),
            ),
            (
                was_paused != self.is_paused,
                Some(if self.is_paused { Change::Paused } else { Change::Unpaused }),
            ),
            (before.stacks != after.stacks, Some(Change::StacksChanged { from: before.stacks })),
            (charges != self.charges, self.charges.map(|left| Change::ChargesChanged { left })),
            (is_later(before, after) || is_later(after, before), Some(Change::Retimed)),
            (
                was_dormant != after.dormant,
                Some(if after.dormant { Change::WentDormant } else { Change::Resumed }),
            ),
        ];
        for (differs, change) in changes {
            let Some(change) = change else { continue };
            // Only `Retimed` stands for the timer alone.
            let aspect = if matches!(change, Change::Retimed) {
                TIMER
            } else {
                to_aspects(&change) & !TIMER
            };
            if self.pending_aspects & aspect == 0 && (differs || stale_aspects & aspect != 0) {
                visit(change);
            }
        }
    }
}
