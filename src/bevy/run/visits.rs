//! The entities that have an event to send in a step that stops at each event.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use bevy_ecs::entity::{Entity, EntityIndex};

/// Visits go in the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Visit {
    /// On the shared clock.
    pub time: u64,
    pub reactions: u32,
    pub order_key: u64,
    /// A number, since an `EntityIndex` sorts backwards.
    pub index: u32,
    pub aims: u32,
    /// The visit is void if a later one has been queued for the entity since.
    pub sequence_number: u32,
}

impl Visit {
    #[inline]
    pub fn index(&self) -> EntityIndex {
        EntityIndex::from_raw_u32(self.index).unwrap_or(Entity::PLACEHOLDER.index())
    }
}

/// Most visits are known when the step begins. They are sorted once, and can be prefetched.
#[derive(Default)]
pub(super) struct VisitQueue {
    planned: Vec<Visit>,
    /// How many of those have been made, and how many prefetched.
    popped: usize,
    prefetched: usize,
    added: BinaryHeap<Reverse<Visit>>,
}

impl VisitQueue {
    /// Starts again with these, which are in order apart from their times.
    pub fn fill(&mut self, visits: impl Iterator<Item = Visit>) {
        self.added.clear();
        self.planned.clear();
        self.planned.extend(visits);
        self.planned.sort_by_key(|visit| visit.time);
        (self.popped, self.prefetched) = (0, 0);
    }

    #[inline]
    pub fn push(&mut self, visit: Visit) {
        self.added.push(Reverse(visit));
    }

    #[inline]
    fn is_planned_first(&self) -> bool {
        let planned = self.planned.get(self.popped);
        self.added.peek().is_none_or(|added| planned.is_some_and(|planned| *planned <= added.0))
    }

    #[inline]
    pub fn peek(&self) -> Option<&Visit> {
        if self.is_planned_first() {
            self.planned.get(self.popped)
        } else {
            self.added.peek().map(|visit| &visit.0)
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Visit> {
        if !self.is_planned_first() {
            return self.added.pop().map(|visit| visit.0);
        }
        self.popped += 1;
        self.planned.get(self.popped - 1).copied()
    }

    /// The next entities to prefetch, once the last ones have had their visits.
    #[inline]
    pub fn next_batch(&mut self, size: usize) -> Option<impl Iterator<Item = EntityIndex>> {
        let rest = self.planned.get(self.popped..).filter(|_| self.popped == self.prefetched)?;
        self.prefetched += size;
        Some(rest.iter().take(size).map(Visit::index))
    }
}
