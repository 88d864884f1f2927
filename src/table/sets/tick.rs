//! Lends a row to the engine, and fires the rows that are due.

use alloc::sync::Arc;
use core::hash::Hash;

use super::SetTable;
use super::shared::Shared;
use crate::cache::{CacheMut, Columns};
use crate::call::Effect;
use crate::engine::{Engine, EntityMut};
use crate::event::{Event, EventQueue, RawKey};
use crate::rules::Rules;
use crate::set::EffectSet;
use crate::state::{State, stats};
use crate::table::{Store, TableKey};
use crate::time::{Run, due_limit};

/// A table with more rows than this prefetches those that are due next.
const ROWS_IN_CACHE: usize = 512;

/// A `tick` fires timers until this many events are pending, and then yields them.
const EVENTS_PER_CHUNK: usize = 128;

impl<E: Effect, Src: Clone + PartialEq + Hash> Store for EffectSet<E, Src> {
    type Time = E::Time;
    type Event = Event<E, Src>;
    type State = State<E, Src>;
    type Shared = Shared<E, Src>;
    type Queued = Event<E, Src>;
    type Columns = Columns;

    #[inline(always)]
    fn next_event<K: TableKey>(
        table: &mut SetTable<K, E, Src>,
        run: &mut Run,
    ) -> Option<(RawKey, Self::Event)> {
        loop {
            if (!run.reacts || table.may_deliver(run))
                && let Some((key, event)) = table.events.pop()
            {
                return Some((key, event.take()));
            }
            if !table.fire_timers(run, if run.reacts { 1 } else { EVENTS_PER_CHUNK }) {
                return None;
            }
        }
    }

    #[inline]
    fn finish<K: TableKey>(table: &mut SetTable<K, E, Src>, run: &mut Run, is_ignored: bool) {
        if is_ignored {
            table.events.limit_ignored(table.len());
            table.events.ignore_all(table.len());
        }
        while !table.rows.is_quiet_through(due_limit::<E::Time>(run.target))
            && table.fire_timers(run, EVENTS_PER_CHUNK)
        {
            if is_ignored {
                table.events.ignore_all(table.len());
            } else {
                table.events.limit_pending(|| table.rows.len());
            }
        }
    }

    fn detach<K: TableKey>(table: &mut SetTable<K, E, Src>, row: usize) -> Self {
        let (key, rules) = (table.rows.all[row].key(), table.shared.rules.compiled());
        let mut queue = EventQueue::new();
        for (_, event, is_ignored) in table.events.iter_entity(key) {
            queue.push(event.clone());
            if is_ignored {
                queue.ignore_all();
            }
        }
        let (blank, state) = (&mut State::<E, Src>::default(), &table.rows.all[row].state);
        if let Some(sources) = &mut table.shared.sources {
            sources.remember(state, rules);
            sources.update(key.0, blank, rules);
        }
        let modified = stats::modified(state, rules);
        CacheMut::Table(&mut table.rows.columns, row).reload(blank, modified, rules);
        Self::from_parts(table.rows.vacate(row), queue, &table.shared.rules, table.now)
    }

    fn attach<K: TableKey>(
        mut self,
        table: &mut SetTable<K, E, Src>,
        row: usize,
        replaced: Option<Self>,
    ) {
        let (key, then, now) = (table.rows.all[row].key(), self.now, table.now);
        if let Some(all) = table.shared.despawned.as_mut().filter(|all| all.contains_key(key)) {
            Arc::make_mut(all).remove(key);
        }
        self.set_rules(&table.shared.rules);
        self.correct(&replaced.as_ref().map_or_else(|| table.report_no_entry(), Self::to_reported));
        let ignored_count = self.queue.ignored_count() as usize;
        for event in self.queue.pending()[..ignored_count].iter().rev() {
            table.events.push_ignored(key, &event.clone().moved(then, now));
        }
        self.events()
            .skip(ignored_count)
            .for_each(|event| table.events.push(key, event.moved(then, now)));
        if !self.state.is_blank() || !self.rules.compiled().shared_modifiers.is_empty() {
            table.with_engine(row, now, |engine, _| {
                engine.adopt(self.state, self.rules.compiled(), then)
            });
        }
        // Whoever has seen the replaced set must see a change.
        if let Some(replaced) = replaced {
            table.rows.all[row].state.counters.bump_revision_past(replaced.revision());
        }
    }

    fn emptied(shared: &Self::Shared) -> (Self::Shared, Columns) {
        Shared::with_columns(&shared.rules)
    }
}

impl<K: TableKey, E: Effect, Src: Clone + PartialEq + Hash> SetTable<K, E, Src> {
    /// Takes the pending events, and lets no time pass. Those that are not read stay pending.
    ///
    /// ```
    /// use statusfx::{Change, Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.apply(orc, Fx::Stun.lasting(2.0));
    ///
    /// let (unit, event) = table.events().next().unwrap();
    /// assert_eq!((unit, event.change), (orc, Change::Started));
    /// ```
    pub fn events(&mut self) -> impl Iterator<Item = (K, Event<E, Src>)> {
        self.events.restore_backlog();
        core::iter::from_fn(|| {
            self.events.compact();
            self.events.pop().map(|(key, event)| (K::from_parts(key.0, key.1), event.take()))
        })
    }

    /// Whether a step may deliver the front event. If its reactions have run away, it cuts the
    /// pending events.
    #[inline]
    fn may_deliver(&mut self, run: &mut Run) -> bool {
        if !self.events.has_pending() {
            return false;
        }
        // A reaction may have ticked the table, or swapped it.
        self.events.restore_backlog();
        self.events.compact();
        let pending_count = self.events.queue.pending().len();
        pending_count > 0
            && run.reactions.may_deliver(pending_count, self.rows.len(), || self.events.cut())
    }

    /// Fires timers in order, until `run` ends or they have added at least `event_count` events. Returns
    /// whether they added any.
    #[inline(never)]
    fn fire_timers(&mut self, run: &mut Run, event_count: usize) -> bool {
        self.events.compact();
        let (horizon, initial_len) = (due_limit::<E::Time>(run.target), self.events.queue.len());
        while let Some((at, row)) =
            self.rows.pop_due(horizon, ROWS_IN_CACHE, |state, columns, row| {
                state.prefetch_instances();
                columns.prefetch_watched(row);
            })
        {
            self.with_entity(
                row,
                at,
                #[inline(always)]
                |entity, _| entity.advance_to_inline(at, run),
            );
            if run.reacts {
                run.reactions.begin_timer(at > self.now);
            }
            if self.events.queue.len() - initial_len >= event_count {
                self.now = self.now.max(at);
                break;
            }
        }
        self.events.queue.len() > initial_len
    }

    /// Lets `work` change a row at the time `now`.
    #[inline(always)]
    pub(crate) fn with_engine<R>(
        &mut self,
        row: usize,
        now: u64,
        work: impl for<'e> FnOnce(&'e mut Engine<'e, E, Src>, &'e Rules<E>) -> R,
    ) -> R {
        self.with_entity(
            row,
            self.rows.all[row].deadline,
            #[inline(always)]
            |entity, rules| entity.with_engine(rules, now, work),
        )
    }

    /// Lends a row that has no timer before `deadline` to `work`. Afterwards it brings the index of
    /// sources, the event queue, the columns and the scheduler up to date.
    #[inline(always)]
    fn with_entity<R>(
        &mut self,
        row: usize,
        mut deadline: u64,
        work: impl FnOnce(EntityMut<'_, E, Src>, &Rules<E>) -> R,
    ) -> R {
        let (rules, entry) = (&self.shared.rules, &mut self.rows.all[row]);
        if let Some(sources) = &mut self.shared.sources {
            sources.remember(&entry.state, rules.compiled());
        }
        let (queue, cache) = (&mut self.events.queue, CacheMut::Table(&mut self.rows.columns, row));
        let (state, despawned) = (&mut entry.state, self.shared.despawned.as_deref());
        let result = work(
            EntityMut {
                state,
                rules: rules.compiled(),
                cache,
                queue,
                deadline: &mut deadline,
                despawned,
            },
            rules,
        );
        if let Some(sources) = &mut self.shared.sources {
            sources.update(entry.index, &entry.state, rules.compiled());
        }
        self.events.claim(entry.key());
        if self.rows.columns.has_requests() {
            let states = self.rows.all.iter().map(|row| &row.state);
            self.rows.columns.add_requested(states, rules.compiled());
        }
        self.rows.schedule(row, deadline);
        result
    }
}
