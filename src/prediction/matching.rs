//! Decides which instance of a replay is which of the client's, and how much later it runs.

use alloc::{vec, vec::Vec};

use super::history::{ClientTime, Entry, History, ID_GAP, Origin};
use crate::call::{Effect, InstanceId};

#[derive(Clone, Copy)]
pub(super) struct Match {
    /// The index of the client's entry.
    pub old_index: usize,
    /// That entry's [`shown_until`](Entry::shown_until), moved into the replay's timeline.
    pub shown_until: Option<ClientTime>,
}

pub(super) struct Matcher {
    pub acknowledged: Option<u64>,
    /// How much later the server's clock runs than the last packet said, if it is the same clock.
    pub clock_shift: Option<ClientTime>,
    /// The most that an error in `age` can move an instance.
    pub max_shift: ClientTime,
}

impl Matcher {
    /// For each entry of `new`. The server's ids decide first, and then the predicted calls.
    pub fn match_all<E: Effect, Src: PartialEq>(
        &self,
        old: &History<E, Src>,
        new: &History<E, Src>,
    ) -> Vec<Option<Match>> {
        let (mut matches, mut is_taken) =
            (vec![None; new.entries.len()], vec![false; old.entries.len()]);
        for is_exact in [true, false] {
            for (entry, found) in
                new.entries.iter().zip(&mut matches).filter(|pair| pair.1.is_none())
            {
                let candidates = old.entries.iter().enumerate().filter(|&(index, candidate)| {
                    !is_taken[index]
                        && candidate.effect.same_as(&entry.effect)
                        && (!is_exact
                            || (candidate.origin == entry.origin && entry.origin != Origin::Timer))
                });
                let best = candidates
                    .filter_map(|(index, candidate)| {
                        Some((index, self.estimate_shift(candidate, entry)?))
                    })
                    .min_by_key(|&(index, shift)| {
                        let error = shift - self.clock_shift.unwrap_or(0);
                        (
                            old.entries[index].source != entry.source,
                            if is_exact { 0 } else { error.abs() },
                        )
                    });
                if let Some((old_index, shift)) = best {
                    is_taken[old_index] = true;
                    let shown_until = old.entries[old_index].shown_until.map(|time| time + shift);
                    *found = Some(Match { old_index, shown_until });
                }
            }
        }
        matches
    }

    /// How much later `new` runs than `old`, or `None` if they cannot be the same instance. Where it is
    /// unknown the estimate is high, which can skip a pulse but not repeat one.
    fn estimate_shift<E, Src: PartialEq>(
        &self,
        old: &Entry<E, Src>,
        new: &Entry<E, Src>,
    ) -> Option<ClientTime> {
        let is_small = |shift: &ClientTime| shift.abs() <= self.max_shift;
        let end_shift = new.ends_at.zip(old.ends_at).map(|(new, old)| new - old);
        let start_shift = new.started_at - old.started_at;
        match (old.origin, new.origin) {
            (Origin::Server(_), _) => (old.origin == new.origin)
                .then(|| self.clock_shift.or(end_shift.filter(is_small)).unwrap_or(0)),
            (_, Origin::Server(_)) => {
                // It started no later than the packet's state, which makes `start_shift` an upper bound.
                let shift =
                    end_shift.filter(|shift| (-self.max_shift..=start_shift + 1).contains(shift));
                let is_confirmed =
                    matches!(old.origin, Origin::Call(number) if Some(number) <= self.acknowledged);
                let is_same = match old.is_live() {
                    true => is_confirmed || old.source == new.source,
                    false => shift.is_some_and(|shift| {
                        is_confirmed || (old.origin == Origin::Timer && is_small(&shift))
                    }),
                };
                is_same.then(|| shift.map_or(start_shift, |shift| shift.max(0).min(start_shift)))
            }
            (Origin::Call(_), Origin::Call(_)) if old.origin == new.origin || old.is_live() => {
                Some(start_shift)
            }
            _ => Some(start_shift)
                .filter(|shift| old.source == new.source && (old.is_live() || is_small(shift))),
        }
    }
}

/// The client's id and [`first_free_id`](Entry::first_free_id) for each of `matches`, in rising order. A
/// matched instance keeps its id unless that would be out of order. `next_id` follows a gap.
pub(super) fn assign_ids<E, Src>(
    old: &History<E, Src>,
    matches: &[Option<Match>],
    next_id: &mut u64,
) -> Vec<(InstanceId, u64)> {
    let mut kept =
        Vec::from_iter(matches.iter().map(|found| Some(&old.entries[(*found)?.old_index])));
    // Of two that have changed order, a predicted call's instance keeps its id.
    let mut min_call_id = None;
    for slot in kept.iter_mut().rev() {
        slot.take_if(|entry| min_call_id.is_some_and(|id| id < entry.id));
        min_call_id = slot
            .filter(|entry| matches!(entry.origin, Origin::Call(_)))
            .map(|entry| entry.id)
            .or(min_call_id);
    }
    let mut ids: Vec<(InstanceId, u64)> = Vec::with_capacity(kept.len());
    for (index, previous) in kept.iter().enumerate() {
        let Some(Entry { id, first_free_id, .. }) = previous else { continue };
        let first = ids.last().map_or(0, |last| last.0.get() + 1).max(*first_free_id);
        let end = first + (index - ids.len()) as u64;
        if end <= id.get() {
            ids.extend((first..end).map(|id| (InstanceId::new(id), id)));
            ids.push((*id, end));
        }
    }
    ids.resize_with(kept.len(), || {
        let id = core::mem::replace(next_id, *next_id + 1 + ID_GAP);
        (InstanceId::new(id), id - ID_GAP)
    });
    ids
}
