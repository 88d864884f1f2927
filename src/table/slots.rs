//! A table of exclusive slots.

use super::{StatusTable, Store, TableKey};
use crate::event::RawKey;
use crate::refusal::Refusal;
use crate::slot::{Applied, ExclusiveSlot, ExclusiveState, Expired};
use crate::time::{Run, Span, TimeError, due_limit};

const ROWS_IN_CACHE: usize = 16_384;

impl<S: ExclusiveState> Store for ExclusiveSlot<S> {
    type Time = S::Time;
    type Event = Expired<S>;
    type State = Self;
    type Shared = ();
    /// It is `None` once it is consumed, since a state need not be `Clone`.
    type Queued = Option<Expired<S>>;
    type Columns = ();

    #[inline(always)]
    fn next_event<K: TableKey>(
        table: &mut StatusTable<K, Self>,
        run: &mut Run,
    ) -> Option<(RawKey, Expired<S>)> {
        if table.events.queue.has_pending()
            && let Some((key, expired)) = table.events.pop()
        {
            core::hint::cold_path();
            return Some((key, expired.take()?));
        }
        table.next_expiry(run)
    }

    #[inline]
    fn finish<K: TableKey>(table: &mut StatusTable<K, Self>, run: &mut Run, is_ignored: bool) {
        if is_ignored || !table.rows.is_quiet_through(due_limit::<S::Time>(run.target)) {
            table.expire_unread(run, is_ignored);
        }
    }

    #[inline(always)]
    fn detach<K: TableKey>(table: &mut StatusTable<K, Self>, row: usize) -> Self {
        table.rows.vacate(row).moved(table.now, 0)
    }

    fn attach<K: TableKey>(self, table: &mut StatusTable<K, Self>, row: usize, _: Option<Self>) {
        table.set_slot(row, self.moved(0, table.now));
    }

    fn emptied((): &()) -> ((), ()) {
        ((), ())
    }
}

/// # A table of slots
impl<K: TableKey, S: ExclusiveState> StatusTable<K, ExclusiveSlot<S>> {
    /// An empty table of slots, with its clock at zero.
    pub fn new() -> Self {
        Self::starting_at(0, ((), ()))
    }

    /// [`ExclusiveSlot::apply`] on an entity's slot, which it gets if it has none.
    ///
    /// ```
    /// use statusfx::{EntityId, ExclusiveSlot, ExclusiveState, StatusTable};
    ///
    /// #[derive(PartialEq)]
    /// struct Star;
    /// impl ExclusiveState for Star {
    ///     type Time = f32;
    /// }
    ///
    /// let mut table = StatusTable::<_, ExclusiveSlot<Star>>::new();
    /// let ship = EntityId { index: 0, generation: 0 };
    /// table.apply(ship, Star, 5.0);
    /// assert!(table.has(ship, &Star));
    ///
    /// let (key, expired) = table.tick(9.0).next().unwrap();
    /// assert_eq!((key, expired.at.elapsed()), (ship, 5.0));
    /// ```
    #[inline]
    pub fn apply(&mut self, key: K, state: S, duration: S::Time) -> Applied<S> {
        self.apply_span(key, state, Span::duration(duration))
    }

    /// [`ExclusiveSlot::apply_until_removed`] on an entity's slot.
    pub fn apply_until_removed(&mut self, key: K, state: S) -> Applied<S> {
        self.apply_span(key, state, Ok(Span::ENDLESS))
    }

    #[inline]
    fn apply_span(&mut self, key: K, state: S, duration: Result<Span, TimeError>) -> Applied<S> {
        self.change(key, move |slot, now| match slot {
            Some(slot) => slot.apply_at(now, state, duration),
            None => Applied::Refused(Refusal::NoEntity),
        })
    }

    /// [`ExclusiveSlot::clear`] on an entity's slot.
    ///
    /// ```
    /// use statusfx::{EntityId, ExclusiveSlot, ExclusiveState, StatusTable};
    ///
    /// #[derive(PartialEq)]
    /// struct Cloak;
    /// impl ExclusiveState for Cloak {
    ///     type Time = f32;
    /// }
    ///
    /// let mut table = StatusTable::<_, ExclusiveSlot<Cloak>>::new();
    /// let ship = EntityId { index: 0, generation: 0 };
    /// table.apply_until_removed(ship, Cloak);
    ///
    /// table.clear(ship);
    /// assert!(!table.has(ship, &Cloak));
    /// ```
    pub fn clear(&mut self, key: K) -> Option<S> {
        self.change(key, |slot, _| slot?.clear())
    }

    /// [`ExclusiveSlot::shorten`] on an entity's slot.
    pub fn shorten(&mut self, key: K, by: S::Time) -> Result<Option<S>, Refusal> {
        self.change(key, |slot, now| slot.ok_or(Refusal::NoEntity)?.shorten_at(now, by))
    }

    /// Whether the entity holds this state.
    #[inline]
    pub fn has(&self, key: K, state: &S) -> bool {
        self.slot(key).is_some_and(|slot| slot.has(state))
    }

    #[inline]
    fn slot(&self, key: K) -> Option<&ExclusiveSlot<S>> {
        Some(self.rows.find_state(key.to_parts())?.1)
    }

    /// Lends `change` an entity's slot, or `None` if the key is not accepted.
    #[inline]
    fn change<R>(
        &mut self,
        key: K,
        change: impl FnOnce(Option<&mut ExclusiveSlot<S>>, u64) -> R,
    ) -> R {
        let Some(row) = self.rows.find(key.to_parts()) else {
            return self.change_without_entry(key, change);
        };
        let slot = &mut self.rows.all[row].state;
        let result = change(Some(slot), self.now);
        let due = slot.timer.end;
        self.rows.schedule(row, due);
        result
    }

    /// The entity gets an entry only if the call leaves it a state.
    #[inline(never)]
    fn change_without_entry<R>(
        &mut self,
        key: K,
        change: impl FnOnce(Option<&mut ExclusiveSlot<S>>, u64) -> R,
    ) -> R {
        let mut slot = ExclusiveSlot::new();
        let result = change(self.rows.accepts(key.to_parts()).then_some(&mut slot), self.now);
        if !slot.is_empty() {
            let row = self.add_entity(key.to_parts());
            self.set_slot(row, slot);
        }
        result
    }

    /// Fills a row with a slot whose timer is on the table's clock.
    #[inline]
    pub(crate) fn set_slot(&mut self, row: usize, slot: ExclusiveSlot<S>) {
        self.rows.schedule(row, slot.timer.end);
        self.rows.all[row].state = slot;
    }

    #[inline(always)]
    fn next_expiry(&mut self, run: &Run) -> Option<(RawKey, Expired<S>)> {
        loop {
            let horizon = due_limit::<S::Time>(run.target);
            let (at, row) = self.rows.pop_due(horizon, ROWS_IN_CACHE, |_, _, _| {})?;
            let entry = &mut self.rows.all[row];
            let due = entry.state.timer.end;
            if due > at {
                self.rows.schedule(row, due);
            } else if let Some(expired) = entry.state.expire(at) {
                self.now = self.now.max(at);
                return Some((entry.key(), expired));
            }
        }
    }

    /// Lets the rest of a run pass. Its expiries stay pending, unless the whole run `is_ignored`.
    #[inline(never)]
    fn expire_unread(&mut self, run: &Run, is_ignored: bool) {
        while is_ignored && self.events.pop().is_some() {}
        while let Some((key, expired)) = self.next_expiry(run) {
            if !is_ignored {
                self.events.push(key, Some(expired));
            }
        }
    }
}

impl<K: TableKey, S: ExclusiveState> Default for StatusTable<K, ExclusiveSlot<S>> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: TableKey, S: ExclusiveState + Clone> StatusTable<K, ExclusiveSlot<S>> {
    /// A copy of the entity's slot as it stands now; an empty one if it has none.
    ///
    /// ```
    /// use statusfx::{EntityId, ExclusiveSlot, ExclusiveState, StatusTable};
    ///
    /// #[derive(Clone, PartialEq)]
    /// struct Star;
    /// impl ExclusiveState for Star {
    ///     type Time = f32;
    /// }
    ///
    /// let mut table = StatusTable::<_, ExclusiveSlot<Star>>::new();
    /// let ship = EntityId { index: 0, generation: 0 };
    /// table.apply(ship, Star, 4.0);
    ///
    /// table.tick(1.0);
    /// assert_eq!(table.get(ship).fill(), 0.75);
    /// ```
    #[inline]
    pub fn get(&self, key: K) -> ExclusiveSlot<S> {
        self.slot(key).cloned().unwrap_or_default().moved(self.now, 0)
    }

    /// Every entity that has an entry, by index, with a copy of its slot.
    pub fn iter(&self) -> impl Iterator<Item = (K, ExclusiveSlot<S>)> {
        self.keyed_rows()
            .map(|(key, row)| (key, self.rows.all[row].state.clone().moved(self.now, 0)))
    }
}
