//! Stops reactions that would never end, and lets all finite work through.
//!
//! Reactions of any width are fine. Only a chain that is deep at one instant can be endless, so only
//! deep events are counted. Once they are too many, the entities that keep coming back are cut.
//! A table has one queue, and so can count its waves. Here each component has its own.

use bevy_ecs::prelude::Entity;
use bevy_platform::collections::{HashMap, HashSet};

use crate::time::{DEEP_EVENTS_PER_ENTITY, LimitAction, MAX_PENDING, SHALLOW, max_deep_events};

/// How many calls the reactions of one instant may make. This stops a runaway that is so wide that it
/// would fill the memory before it got deep.
const CALLS: usize = MAX_PENDING;

/// How long a chain of aims may be, beside those for each entity that has aimed at this instant. So
/// two mirrors stop soon, while a chain that keeps reaching new entities goes on.
const AIMS: usize = 1024;
const AIMS_EACH: usize = 4;

/// How far down a chain of reactions an event is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Depth {
    /// Within an instant, all causes go before any of their consequences.
    pub reactions: u32,
    /// How many of those reactions were triggers aimed at another entity.
    pub aims: u32,
}

#[derive(Default)]
pub(super) struct Guard {
    entity_count: usize,
    has_cut: bool,
    /// The rest is about the present instant.
    limit: usize,
    deep_events: usize,
    calls: usize,
    /// Bevy's `EntityHashMap` would be quadratic here, as it puts an index's generations together.
    events_of: HashMap<Entity, usize>,
    cut: HashSet<Entity>,
    aimers: HashSet<Entity>,
}

impl Guard {
    pub fn new(entity_count: usize) -> Self {
        let mut guard = Self { entity_count, ..Self::default() };
        guard.begin_instant();
        guard
    }

    #[inline]
    pub fn begin_instant(&mut self) {
        self.limit = max_deep_events(self.has_cut, self.entity_count);
        (self.deep_events, self.calls) = (0, 0);
        if !self.events_of.is_empty() || !self.aimers.is_empty() {
            (self.events_of, self.cut, self.aimers) = Default::default();
        }
    }

    pub fn count_calls(&mut self, calls: usize) {
        self.calls += calls;
    }

    /// False if observers go on making calls even after their entities were cut. The events of this
    /// instant then go out as messages only.
    #[inline]
    pub fn can_run_observers(&self, uncounted_calls: usize) -> bool {
        self.calls + uncounted_calls < CALLS + CALLS / 8
    }

    /// Decides on the events that wait in one component.
    #[inline]
    pub fn check_limits(&mut self, entity: Entity, depth: Depth, pending: usize) -> LimitAction {
        if depth.reactions <= SHALLOW && self.calls <= CALLS {
            return LimitAction::Deliver;
        }
        let (count, entity_total) = (pending.max(1), self.events_of.entry(entity).or_default());
        *entity_total += count;
        let total = self.deep_events + count;
        let is_over = total > self.limit || self.calls > CALLS;
        // A runaway that spawns an entity for each reaction never comes back to one.
        let is_offender = *entity_total > DEEP_EVENTS_PER_ENTITY || total > 2 * self.limit;
        if !(is_over && is_offender) {
            self.deep_events = total;
            return LimitAction::Deliver;
        }
        self.has_cut = true;
        if self.cut.insert(entity) && total <= 3 * self.limit + count {
            self.deep_events += 1;
            return LimitAction::Cut;
        }
        LimitAction::CutQuietly
    }

    /// Whether a chain of aims may go on from this entity.
    pub fn can_aim(&mut self, entity: Entity, depth: Depth) -> bool {
        if depth.aims > SHALLOW {
            self.aimers.insert(entity);
        }
        (depth.aims as usize) < AIMS + AIMS_EACH * self.aimers.len()
    }
}
