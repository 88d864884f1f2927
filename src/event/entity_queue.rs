//! A table's queue of events, which knows each event's entity.

use alloc::vec::Vec;
use core::iter::{repeat_n, successors};

use smallvec::SmallVec;

use super::backlog::{Backlog, max_ignored_events};
use super::{Change, Event, EventQueue};
use crate::call::Effect;
use crate::time::MAX_PENDING;

/// An entity's index and generation.
pub(crate) type RawKey = (u32, u32);

/// Set in the entity index of an event that has left with its entity. No hash has this bit.
const REMOVED: u32 = 1 << 31;

/// The most events that a search for one entity scans.
const MAX_UNLINKED: usize = 1024;

/// A table compacts no tick's or call's events while it has up to this many, plus 32 for each entity.
const MIN_PENDING_LIMIT: usize = 16_384;

/// Push events on `queue`, and then `claim` them for their entity.
///
/// A backlog is chained by a hash of the entity's index, so finding one entity's events scans few
/// others. A link is valid if it leads backwards, to a pending event with the same hash. So links never
/// need clearing.
pub(crate) struct EntityQueue<T> {
    pub queue: EventQueue<T>,
    /// The entity of each event in the buffer of `queue`.
    keys: Vec<RawKey>,
    /// For each linked event, the index of the previous one with the same hash. The rest are unlinked.
    previous: Vec<u32>,
    /// By hash: the index of the latest linked event. Its length is zero or a power of two.
    latest: Vec<u32>,
    /// Each entity's compacted events from ignored ticks. They come before all those in `queue`. They are
    /// kept apart, so that a tick costs only as much as the events that it adds.
    backlog: Backlog<T>,
    /// How many pending events remained after they were last compacted.
    compacted_count: usize,
}

impl<T> EntityQueue<T> {
    pub fn new() -> Self {
        let (keys, previous, latest) = Default::default();
        Self {
            queue: EventQueue::new(),
            keys,
            previous,
            latest,
            backlog: Backlog::EMPTY,
            compacted_count: 0,
        }
    }

    #[inline]
    fn hash(&self, entity_index: u32) -> usize {
        entity_index as usize & self.latest.len().wrapping_sub(1)
    }

    /// Gives the events that have no entity yet to the entity `key`.
    #[inline(always)]
    pub fn claim(&mut self, key: RawKey) {
        while self.keys.len() < self.queue.len() {
            self.keys.push(key);
        }
        if self.keys.len() > self.previous.len() + MAX_UNLINKED {
            self.link_all();
        }
    }

    pub fn push(&mut self, key: RawKey, event: T) {
        self.queue.push(event);
        self.claim(key);
    }

    /// Call it before a series of searches.
    #[inline(never)]
    pub fn link_all(&mut self) {
        if self.latest.len() < self.keys.len() {
            self.latest.resize(self.keys.len().next_power_of_two(), 0);
            self.previous.clear();
        }
        let (first, latest) = (self.previous.len(), &mut self.latest[..]);
        self.previous.extend(self.keys[first..].iter().zip(first as u32..).map(|(key, index)| {
            core::mem::replace(&mut latest[key.0 as usize & (latest.len() - 1)], index)
        }));
    }

    /// Call it after events have changed their indices.
    #[cold]
    fn relink(&mut self) {
        self.previous.clear();
        if self.keys.len() > MAX_UNLINKED {
            self.link_all();
        }
    }

    /// The entity of the first pending event, which becomes the front of `queue`.
    #[inline(always)]
    fn seek_pending(&mut self) -> Option<RawKey> {
        loop {
            let key = *self.keys.get(self.queue.head as usize)?;
            if key.0 < REMOVED {
                return Some(key);
            }
            core::hint::cold_path();
            self.queue.head += 1;
        }
    }

    /// Consumes the front event. It stays in the buffer, for the caller to take its contents.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(RawKey, &mut T)> {
        Some((self.seek_pending()?, self.queue.pop()?))
    }

    /// See [`EventQueue::compact`].
    #[inline(always)]
    pub fn compact(&mut self) {
        if self.seek_pending().is_none() {
            self.queue.clear_consumed();
            self.keys.clear();
            self.previous.clear();
        } else if self.queue.is_half_consumed() {
            self.shift_pending();
        }
    }

    #[cold]
    fn shift_pending(&mut self) {
        self.keys.drain(..self.queue.compact() as usize);
        self.relink();
    }

    /// The indices of the pending, linked events with the hash of `entity_index`, latest first.
    fn follow_chain(&self, entity_index: u32) -> impl Iterator<Item = usize> {
        let hash = self.hash(entity_index);
        let follow = move |link: u32, end: usize| {
            let is_pending = (self.queue.head as usize..end).contains(&(link as usize));
            (is_pending && self.hash(self.keys[link as usize].0) == hash).then_some(link as usize)
        };
        let latest = self.latest.get(hash).and_then(|&link| follow(link, self.previous.len()));
        successors(latest, move |&index| follow(self.previous[index], index))
    }

    /// The indices of an entity's pending events, latest first.
    fn find_indices(&self, key: RawKey) -> SmallVec<usize, 16> {
        let unlinked = self.previous.len().max(self.queue.head as usize)..self.keys.len();
        let candidates = unlinked.rev().chain(self.follow_chain(key.0));
        candidates.filter(|&index| self.keys[index] == key).collect()
    }

    fn to_item(&self, index: usize) -> (RawKey, &T, bool) {
        (self.keys[index], &self.queue[index], index < self.queue.ignored_end as usize)
    }

    /// Every pending event in order, with its entity and whether it is from an ignored tick.
    #[cfg(feature = "serde")]
    pub fn iter(&self) -> impl Iterator<Item = (RawKey, &T, bool)> {
        let indices = self.queue.head as usize..self.keys.len();
        let backlog = self
            .backlog
            .by_entity
            .iter()
            .flat_map(|(&key, events)| events.iter().map(move |event| (key, event, true)));
        backlog.chain(indices.map(|index| self.to_item(index)).filter(|item| item.0.0 < REMOVED))
    }

    /// The same for one entity.
    pub fn iter_entity(&self, key: RawKey) -> impl Iterator<Item = (RawKey, &T, bool)> {
        let backlog = self
            .backlog
            .by_entity
            .get(&key)
            .into_iter()
            .flatten()
            .map(move |event| (key, event, true));
        backlog.chain(self.find_indices(key).into_iter().rev().map(|index| self.to_item(index)))
    }

    /// See [`EventQueue::insert_around_ignored`]. There must be no backlog.
    #[cfg(feature = "serde")]
    pub fn insert_around_ignored(&mut self, events: [Vec<(RawKey, T)>; 2]) {
        let [(front_keys, front), (back_keys, back)] =
            events.map(|events| events.into_iter().unzip::<_, _, Vec<_>, _>());
        let (head, end) =
            (self.queue.head as usize, self.queue.insert_around_ignored([front, back]));
        self.keys.splice(end..end, back_keys);
        self.keys.splice(head..head, front_keys);
        self.relink();
    }

    #[inline]
    pub fn has_pending(&self) -> bool {
        self.queue.has_pending() || self.backlog.event_count > 0
    }

    #[inline]
    pub fn discard_ignored(&mut self) {
        self.queue.discard_ignored();
        if self.backlog.event_count > 0 {
            core::hint::cold_path();
            self.backlog = Backlog::EMPTY;
        }
    }

    /// Moves the backlog to the front of `queue`, where `pop` finds it.
    #[inline]
    pub fn restore_backlog(&mut self) {
        if self.backlog.event_count > 0 {
            core::hint::cold_path();
            let (keys, events): (Vec<_>, Vec<_>) = self.backlog.take_all().unzip();
            self.queue.ignored_end = self.queue.ignored_count() + keys.len() as u32;
            let head = core::mem::take(&mut self.queue.head) as usize;
            self.queue.events.splice(..head, events);
            self.keys.splice(..head, keys);
            self.relink();
        }
    }

    /// Discards an entity's pending events.
    #[inline(never)]
    pub fn remove(&mut self, key: RawKey) {
        self.backlog.event_count -=
            self.backlog.by_entity.remove(&key).map_or(0, |events| events.len());
        for index in self.find_indices(key) {
            self.keys[index].0 |= REMOVED;
        }
    }

    /// See [`EventQueue::trim`].
    #[inline]
    pub fn trim(&mut self, spare_capacity: usize, shrink_delay: u16) {
        self.compact();
        if self.queue.trim(spare_capacity, shrink_delay) {
            self.shrink_to_fit();
        }
    }

    #[cold]
    pub fn shrink_to_fit(&mut self) {
        self.compact();
        self.queue.events.shrink_to_fit();
        self.keys.shrink_to_fit();
        (self.previous, self.latest) = Default::default();
        self.relink();
    }
}

impl<E: Effect, Src: PartialEq> EntityQueue<Event<E, Src>> {
    /// Call it as another tick is ignored, before that adds its events.
    #[inline]
    pub fn limit_ignored(&mut self, entity_count: usize) {
        self.compact_ignored_past(max_ignored_events(entity_count));
    }

    /// Marks every event as ignored. Call it as an ignored tick adds events, and at its end.
    #[inline]
    pub fn ignore_all(&mut self, entity_count: usize) {
        self.queue.ignore_all();
        self.compact_ignored_past(self.max_pending_events(entity_count));
    }

    #[inline]
    fn max_pending_events(&self, entity_count: usize) -> usize {
        (MIN_PENDING_LIMIT + entity_count.saturating_mul(32).min(MAX_PENDING))
            .max(2 * self.compacted_count)
    }

    fn compact_ignored_past(&mut self, limit: usize) {
        let ignored =
            self.queue.head as usize..self.queue.head.max(self.queue.ignored_end) as usize;
        let keys = self.keys[ignored.clone()].iter().filter(|key| key.0 < REMOVED);
        let room = limit.saturating_sub(self.backlog.event_count);
        if ignored.len() > room && keys.count() > room {
            for index in ignored.filter(|&index| self.keys[index].0 < REMOVED) {
                self.backlog.add(self.keys[index], self.queue.events[index].take());
            }
            self.queue.discard_ignored();
            self.compact();
        }
    }

    /// Call it before a call or a timer adds events.
    #[inline(always)]
    pub fn limit_pending(&mut self, entity_count: impl FnOnce() -> usize) {
        if self.queue.len() > MIN_PENDING_LIMIT {
            self.compact_pending_past(self.max_pending_events(entity_count()));
        }
    }

    #[inline(never)]
    fn compact_pending_past(&mut self, limit: usize) {
        let start = self.queue.head.max(self.queue.ignored_end) as usize;
        if self.queue.len() - start > limit && !self.queue.is_stepping {
            let mut compacted = self.take_compacted(start);
            self.compacted_count = compacted.event_count;
            compacted.take_all().for_each(|(key, event)| self.push(key, event));
        }
    }

    /// Takes the events from the index `start` on.
    fn take_compacted(&mut self, start: usize) -> Backlog<Event<E, Src>> {
        let mut compacted = Backlog::EMPTY;
        let events = self.keys.drain(start..).zip(self.queue.events.drain(start..));
        events
            .filter(|(key, _)| key.0 < REMOVED)
            .for_each(|(key, event)| compacted.add(key, event));
        self.relink();
        compacted
    }

    /// As [`EventQueue::cut`]. One `Dropped` comes first, and counts for all entities.
    #[cold]
    pub fn cut(&mut self) -> usize {
        self.queue.pending_mut().iter_mut().for_each(Event::drop_unless_state);
        self.queue.ignored_end = 0;
        let (notices, kept): (Vec<_>, Vec<_>) = (self.take_compacted(self.queue.head as usize))
            .take_all()
            .partition(|(_, event)| matches!(event.change, Change::Dropped { .. }));
        let count = notices.iter().map(|(_, event)| event.weight()).fold(0, u64::saturating_add);
        let notice = notices
            .into_iter()
            .next()
            .map(|(key, event)| (key, Event { change: Change::Dropped { count }, ..event }));
        notice.into_iter().chain(kept).for_each(|(key, event)| self.push(key, event));
        self.queue.pending().len()
    }
}

impl<T: Clone> EntityQueue<T> {
    /// Adds one of an entity's events from an ignored tick, in front of all others.
    pub fn push_ignored(&mut self, key: RawKey, event: &T) {
        self.queue.ignored_end = self.queue.ignored_end.max(self.queue.head);
        if self.queue.head == 0 {
            // The room doubles, so that a whole crowd can arrive in linear time.
            let room = self.queue.len() + 1;
            self.queue.events.splice(..0, repeat_n(event.clone(), room));
            self.keys.splice(..0, repeat_n((REMOVED, 0), room));
            self.queue.head += room as u32;
            self.queue.ignored_end += room as u32;
            self.previous.clear();
        }
        self.link_all();
        let (oldest, hash) = (self.follow_chain(key.0).last(), self.hash(key.0));
        self.queue.head -= 1;
        self.queue.pending_mut()[0].clone_from(event);
        self.keys[self.queue.head as usize] = key;
        self.previous[self.queue.head as usize] = u32::MAX;
        *oldest.map_or(&mut self.latest[hash], |oldest| &mut self.previous[oldest]) =
            self.queue.head;
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.queue.clone_from(&source.queue);
        self.keys.clear();
        self.keys.extend_from_slice(&source.keys[source.queue.head as usize..]);
        self.backlog.clone_from(&source.backlog);
        self.compacted_count = source.compacted_count;
        self.relink();
    }
}
