//! Tells reactions that would never end from ones that are only many.
//!
//! Events are handed out first in, first out, so they come in waves: those of a timer, then those
//! that reactions to them caused, and so on. Honest work can be very wide, or very deep. Only a
//! runaway goes on being both.

/// The most events that wait, before notices are only counted.
pub(crate) const MAX_PENDING: usize = 10 << 20;
/// An event is deep if more reactions than this led to it at one instant. Only deep ones are counted.
pub(crate) const SHALLOW: u32 = 16;
/// A chain may cross every entity, so each one raises the limit on deep events by this much.
pub(crate) const DEEP_EVENTS_PER_ENTITY: usize = 32;

/// How many deep events one instant may have. Once a runaway was cut, the rest of the step gets fewer.
#[inline]
pub(crate) fn max_deep_events(was_cut: bool, entity_count: usize) -> usize {
    entity_count.saturating_mul(DEEP_EVENTS_PER_ENTITY).saturating_add(if was_cut {
        4096
    } else {
        1 << 20
    })
}

/// The reactions of one `step`, at the instant that it has reached.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reactions {
    wave: u32,
    remaining_in_wave: u32,
    deep_events: u32,
    was_cut_at_this_instant: bool,
    was_cut: bool,
    /// Whether all events wait for a later instant, since those that a cut has left would start the runaway
    /// again with each timer.
    is_muted: bool,
}

/// What to do with the events that wait.
#[cfg(feature = "bevy")]
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LimitAction {
    Deliver,
    /// Drop them, and hand out the notice of that.
    Cut,
    /// Drop them, and keep the notice for later, since reactions to the last one ran away too.
    CutQuietly,
}

impl Reactions {
    /// Each timer starts waves of its own, but the limits hold for the whole instant.
    #[inline]
    pub fn begin_timer(&mut self, is_new_instant: bool) {
        (self.wave, self.remaining_in_wave) = (0, 0);
        if is_new_instant {
            (self.deep_events, self.was_cut_at_this_instant, self.is_muted) = (0, false, false);
        }
    }

    /// Counts the first of `pending_count` events, and returns whether it may go to the game. If reactions have
    /// run away, it calls `cut` first, which returns how many events it has left: the notice of that, and
    /// any changes of stats and tags.
    #[inline]
    pub fn may_deliver(
        &mut self,
        pending_count: usize,
        entity_count: usize,
        cut: impl FnOnce() -> usize,
    ) -> bool {
        if self.is_muted {
            return false;
        }
        if self.remaining_in_wave == 0 {
            (self.wave, self.remaining_in_wave) =
                (self.wave.saturating_add(1), pending_count as u32);
        }
        self.remaining_in_wave -= 1;
        self.deep_events = self.deep_events.saturating_add((self.wave > SHALLOW + 1).into());
        let limit = max_deep_events(self.was_cut, entity_count);
        // A timer's own events and the first answers to them are never the runaway's.
        if self.wave <= 2 || (self.deep_events as usize <= limit && pending_count < MAX_PENDING) {
            return true;
        }
        core::hint::cold_path();
        let remaining_count = cut();
        // Reactions to the last notice ran away too, so this one waits.
        if self.was_cut_at_this_instant {
            (self.deep_events, self.is_muted) = (u32::MAX, remaining_count > 1);
            return false;
        }
        *self = Self {
            wave: SHALLOW + 1,
            was_cut: true,
            was_cut_at_this_instant: true,
            ..Self::default()
        };
        true
    }
}
