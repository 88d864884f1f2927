//! A slot's pending events, and what the plugin needs in order to run it.

use bevy_ecs::prelude::{Entity, World};

use super::StatusSlot;
use crate::bevy::run::{ClockLink, Timed};
use crate::bevy::{Refused, SlotChange, SlotEvent};
use crate::event::{Change, EndReason};
use crate::prefetch::prefetch;
use crate::slot::{ExclusiveSlot, ExclusiveState};
use crate::time::{MAX_PENDING, Moment, due_limit};

/// A slot keeps room for this many events, so that steady play allocates nothing.
const SPARE_EVENTS: usize = 4;

impl<S: ExclusiveState + Clone + Send + Sync> StatusSlot<S> {
    /// Comes before each call. An expiry at this same instant goes first.
    pub(super) fn begin_call(&mut self) {
        self.link.report_call();
        let now = self.update_clock();
        self.expire_by(now).into_iter().for_each(|expiry| self.push(expiry));
    }

    #[inline]
    fn expire_by(&mut self, now: u64) -> Option<SlotChange<S>> {
        let due = Some(self.due()).filter(|&due| due <= due_limit::<S::Time>(now))?;
        let (state, change) = (self.slot.clear()?, Change::Ended(EndReason::Expired));
        Some(SlotChange { state, at: Moment::new(due), change })
    }

    pub(super) fn report(&mut self, state: &S, change: Change) {
        self.push(SlotChange { state: state.clone(), at: Moment::new(self.now), change });
    }

    pub(super) fn push(&mut self, event: SlotChange<S>) {
        self.pending.push_back(event);
        self.truncate_events(MAX_PENDING);
    }

    /// Leaves `count` pending events, and then one that counts the rest.
    fn truncate_events(&mut self, count: usize) {
        if self.pending.len() > count {
            let weights = self.pending.range(count..).map(|event| match event.change {
                Change::Dropped { count } => count,
                _ => 1,
            });
            let dropped = weights.fold(0, u64::saturating_add);
            self.pending[count].change = Change::Dropped { count: dropped };
            self.pending.truncate(count + 1);
        }
    }
}

impl<S: ExclusiveState + Clone + Send + Sync> Timed for StatusSlot<S> {
    type Store = ExclusiveSlot<S>;
    type Message = SlotEvent<S>;
    type Refused = Refused<S>;
    type Setup = ();

    fn setup(_: &World) -> Option<()> {
        Some(())
    }

    fn is_set_up(&self, (): &()) -> bool {
        !self.is_new
    }

    fn set_up(&mut self, (): &(), clock: u64) {
        self.slot.timer = self.slot.timer.moved(self.now, clock);
        for event in &mut self.pending {
            event.at = Moment::new((event.at.ticks() + clock).saturating_sub(self.now));
        }
        (self.now, self.is_new) = (clock, false);
    }

    #[inline]
    fn link(&self) -> &ClockLink {
        &self.link
    }

    #[inline]
    fn clock_and_link(&mut self) -> (&mut u64, &mut ClockLink) {
        (&mut self.now, &mut self.link)
    }

    #[inline]
    fn due(&self) -> u64 {
        self.slot.timer.end
    }

    #[inline]
    fn pending_count(&self) -> usize {
        self.pending.len()
    }

    fn drop_pending_events(&mut self) {
        self.truncate_events(0);
    }

    #[inline]
    fn next_event(
        &mut self,
        entity: Entity,
        _: u64,
        target: u64,
        _: bool,
    ) -> Option<(u64, SlotEvent<S>)> {
        let change = self.pending.pop_front().or_else(|| {
            self.pending.shrink_to(SPARE_EVENTS);
            self.expire_by(target)
        })?;
        Some((change.at.ticks(), SlotEvent { entity, what: change }))
    }

    #[inline]
    fn prefetch(&self) {
        prefetch(self);
    }
}
