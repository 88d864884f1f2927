//! Compacts the events that a game has yet to read, so that their memory follows the live state.
//!
//! A *compacted* list of one entity's events has the same potency for each effect and source, and leads
//! to the same stats, tags and instances. A `Dropped` at its front counts the events left out. Compacting
//! it again changes nothing, so a save need not say which events are compacted.

use alloc::{collections::BTreeMap, vec::Vec};
use core::fmt::{self, Write};
use core::hash::Hasher;
use core::mem::discriminant;
use core::ops::Range;

use super::{Change, Event, EventQueue, Numbers, RawKey};
use crate::call::Effect;
use crate::hash::StateHasher;
use crate::kinds::Kind;
use crate::time::Moment;

/// The most pulses, and the most aims, in a compacted list.
const MAX_DISTINCT: usize = 4096;

/// The most events of earlier ignored ticks that a store of `entity_count` entities keeps as they are.
#[inline]
pub(super) fn max_ignored_events(entity_count: usize) -> usize {
    16 + (8 * entity_count).min(4096)
}

/// The same for a set's later events, unless they are already compacted.
const MAX_PENDING_IN_SET: usize = 4096;

/// An effect has no `PartialEq`, so its fields are compared by their `Debug` output.
fn hash_fields(effect: &impl Kind) -> u64 {
    struct TextHasher(StateHasher);
    impl Write for TextHasher {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.write(text.as_bytes());
            Ok(())
        }
    }
    let mut hasher = TextHasher(StateHasher::default());
    _ = write!(hasher, "{effect:?}");
    hasher.0.finish()
}

impl<E: Effect, Src: PartialEq> Event<E, Src> {
    /// The index in `kept` of the pulse that this pulse adds to.
    fn find_total(&self, kept: &[Self]) -> Option<usize> {
        let kind = self.effect.kind();
        let fields = E::from_kind(kind).is_none().then(|| hash_fields(&self.effect));
        let pulses = || {
            kept.iter().enumerate().filter(|(_, old)| matches!(old.change, Change::Pulsed { .. }))
        };
        let mut same_kind = pulses().filter(|(_, old)| old.effect.kind() == kind);
        let same_cause = same_kind.clone().find(|(_, old)| {
            (old.level, &old.source, &old.party) == (self.level, &self.source, &self.party)
                && fields.is_none_or(|fields| fields == hash_fields(&old.effect))
        });
        same_cause
            .or_else(|| same_kind.next().filter(|_| pulses().count() >= MAX_DISTINCT))
            .map(|(index, _)| index)
    }

    /// The sum is kept in an `f64` too, so that rounding errors do not build up.
    fn add_pulse(&mut self, other: &Self) {
        let total: f64 =
            [&*self, other].iter().map(|pulse| pulse.charges().unwrap_or(pulse.dealt.into())).sum();
        self.numbers = Numbers::from_timer(self.timer(), Some(total));
        self.dealt = total as f32;
        if let (Change::Pulsed { count, .. }, Change::Pulsed { count: added, .. }) =
            (&mut self.change, other.change)
        {
            *count = count.saturating_add(added);
        }
    }

    /// Whether this event makes the earlier event `old` redundant.
    fn supersedes(&self, old: &Self) -> bool {
        use Change::*;
        match (self.change, old.change) {
            (TagGained(tag) | TagLost(tag), TagGained(other) | TagLost(other)) => {
                tag.same_as(&other)
            }
            (StatChanged, StatChanged) => {
                self.stat.zip(old.stat).is_some_and(|(a, b)| a.same_as(&b))
            }
            (ChainCut, ChainCut) => self.effect.kind() == old.effect.kind(),
            (
                _,
                Pulsed { .. }
                | Aimed
                | TagGained(_)
                | TagLost(_)
                | StatChanged
                | ChainCut
                | Dropped { .. },
            ) => false,
            // Of an instance that has ended, only what it spent remains.
            (ChargesChanged { .. }, ChargesChanged { .. }) if old.id.is_none() => {
                self.effect.same_as(&old.effect) && self.source == old.source
            }
            _ if self.id != old.id => false,
            // After a load or a prediction, an id can start again.
            (_, Ended(_)) => false,
            (Ended(_), _)
            | (WentDormant | Resumed, WentDormant | Resumed)
            | (Paused | Unpaused, Paused | Unpaused) => true,
            (new, old) => discriminant(&new) == discriminant(&old),
        }
    }

    /// Whether it undoes the event `old`, which it supersedes.
    fn undoes(&self, old: &Self) -> bool {
        match (self.change, old.change) {
            (Change::Ended(_), change) => matches!(change, Change::Started),
            (new, old) => discriminant(&new) != discriminant(&old),
        }
    }
}

/// Compacts one entity's `events`, of which all but the last are compacted already. Returns how many
/// remain, at the front.
fn compact_last<E: Effect, Src: PartialEq>(events: &mut [Event<E, Src>]) -> usize {
    let Some((new, kept)) = events.split_last_mut() else { return 0 };
    let (last, mut len, mut dropped_count) = (kept.len(), kept.len(), 0);
    let is_aim = |event: &&Event<E, Src>| matches!(event.change, Change::Aimed);
    let stays = match new.change {
        Change::Started => true,
        Change::Refused(_) | Change::Blocked | Change::Dropped { .. } => false,
        Change::Aimed => kept.iter().filter(is_aim).count() < MAX_DISTINCT,
        Change::Pulsed { .. } => {
            new.find_total(kept).map(|index| kept[index].add_pulse(new)).is_none()
        }
        _ => {
            let mut stays = true;
            len = 0;
            for index in 0..last {
                let spent = kept[index].charges_spent();
                if spent > 0.0 && matches!(new.change, Change::Ended(_)) && new.id == kept[index].id
                {
                    kept[index].id = None;
                }
                if new.supersedes(&kept[index]) {
                    if spent > 0.0 {
                        new.set_charges_spent(new.charges_spent() + spent);
                    }
                    stays &= !new.undoes(&kept[index]);
                    if let [Change::StacksChanged { .. }, Change::StacksChanged { .. }] =
                        [new.change, kept[index].change]
                    {
                        new.change = kept[index].change;
                    }
                    dropped_count += 1;
                } else {
                    kept.swap(len, index);
                    len += 1;
                }
            }
            stays
        }
    };
    if stays {
        events.swap(len, last);
        len += 1;
    } else {
        dropped_count += events[last].weight();
    }
    if let [Event { change: Change::Dropped { count }, .. }, ..] = &mut events[..len] {
        *count = count.saturating_add(dropped_count);
    } else if dropped_count > 0 {
        events[len].set_change(Change::Dropped { count: dropped_count });
        events[len].at = Moment::new(events[0].at.ticks().min(events[len].at.ticks()));
        len += 1;
        events[..len].rotate_right(1);
    }
    len
}

impl<E: Effect, Src> Event<E, Src> {
    /// How many events it stands for.
    pub(super) fn weight(&self) -> u64 {
        if let Change::Dropped { count } = self.change { count } else { 1 }
    }

    /// Makes it a `Dropped`, unless it reports a stat or a tag. Any other event could feed a runaway again.
    pub(super) fn drop_unless_state(&mut self) {
        if !matches!(self.change, Change::StatChanged | Change::TagGained(_) | Change::TagLost(_)) {
            self.set_change(Change::Dropped { count: self.weight() });
        }
    }
}

/// The compacted events of each entity of a table.
#[derive(Clone)]
pub(super) struct Backlog<T> {
    pub by_entity: BTreeMap<RawKey, Vec<T>>,
    pub event_count: usize,
}

impl<T> Backlog<T> {
    pub const EMPTY: Self = Self { by_entity: BTreeMap::new(), event_count: 0 };

    pub fn take_all(&mut self) -> impl Iterator<Item = (RawKey, T)> + use<T> {
        let by_entity = core::mem::replace(self, Self::EMPTY).by_entity.into_iter();
        by_entity.flat_map(|(key, events)| events.into_iter().map(move |event| (key, event)))
    }
}

impl<E: Effect, Src: PartialEq> Backlog<Event<E, Src>> {
    pub fn add(&mut self, key: RawKey, event: Event<E, Src>) {
        let events = self.by_entity.entry(key).or_default();
        self.event_count -= events.len();
        events.push(event);
        let len = compact_last(events);
        events.truncate(len);
        self.event_count += len;
    }
}

impl<E: Effect, Src: PartialEq> EventQueue<Event<E, Src>> {
    /// For a set. Call it as another tick is ignored, before that adds its events.
    #[inline]
    pub fn limit_ignored(&mut self) {
        if self.ignored_count() as usize > max_ignored_events(1) {
            self.compact_range(self.head as usize..self.ignored_end as usize);
        }
    }

    /// For a set. Call it before a call or an instant adds its events.
    #[inline]
    pub fn limit_pending(&mut self) {
        if self.len() > max_ignored_events(1) {
            self.compact_pending_past_limit();
        }
    }

    #[cold]
    fn compact_pending_past_limit(&mut self) {
        let range = self.head.max(self.ignored_end) as usize..self.len();
        let is_compacted =
            matches!(self.get(range.start), Some(Event { change: Change::Dropped { .. }, .. }));
        let limit = if is_compacted { max_ignored_events(1) } else { MAX_PENDING_IN_SET };
        if range.len() > limit && !self.is_stepping {
            self.compact_range(range);
        }
    }

    #[inline(never)]
    fn compact_range(&mut self, Range { start, end }: Range<usize>) {
        let [known_start, known_end] = self.compacted.map(|index| index as usize);
        let first_new = if known_start == start { known_end.clamp(start, end) } else { start };
        let mut kept_end = first_new;
        for index in first_new..end {
            self.events.swap(kept_end, index);
            kept_end = start + compact_last(&mut self.events[start..=kept_end]);
        }
        self.events.drain(kept_end..end);
        if self.ignored_end as usize == end {
            self.ignored_end = kept_end as u32;
        }
        self.compacted = [start as u32, kept_end as u32];
        if self.events.capacity() > 8 * (self.len() + max_ignored_events(1)) {
            self.events.shrink_to_fit();
        }
    }

    /// Cuts a runaway: see [`Event::drop_unless_state`]. Returns how many events remain.
    #[cold]
    pub fn cut(&mut self) -> usize {
        self.pending_mut().iter_mut().for_each(Event::drop_unless_state);
        (self.ignored_end, self.compacted) = (0, [0; 2]);
        self.compact_range(self.head as usize..self.len());
        self.pending().len()
    }
}
