//! Tells a game how a loaded table differs from the one that it replaces.

use alloc::{collections::BTreeMap, vec::Vec};
use core::hash::Hash;

use super::SetTable;
use crate::call::Effect;
use crate::event::RawKey;
use crate::kinds::Kind;
use crate::state::{State, View};
use crate::table::TableKey;

impl<K: TableKey, E: Effect, Src: Clone + PartialEq + Hash> SetTable<K, E, Src> {
    /// Queues the corrections for a game that has followed `old`, under the same rules.
    pub(crate) fn correct(&mut self, old: &Self) {
        // By entity: its pending events in the old table and in this one, and how many of each are ignored.
        let mut entities = BTreeMap::<RawKey, [(Vec<_>, usize); 2]>::new();
        for (side, table) in [old, &*self].into_iter().enumerate() {
            table
                .rows
                .iter()
                .for_each(|row| _ = entities.entry(table.rows.all[row].key()).or_default());
            for (key, event, is_ignored) in table.events.iter() {
                let (events, ignored_count) = &mut entities.entry(key).or_default()[side];
                events.push(event);
                *ignored_count += usize::from(is_ignored);
            }
        }
        let (blank, rules) = (State::default(), self.rules().compiled());
        let (mut corrections, mut last_corrections) = ([Vec::new(), Vec::new()], Vec::new());
        for (key, [(old_events, _), (events, ignored_count)]) in entities {
            let state = self.rows.find_state(key).map(|entry| entry.1);
            let is_gone = !self.rows.accepts(key) || self.rows.row_at_index(key.0).is_some();
            if state.is_none() && is_gone {
                continue;
            }
            let known = match old.rows.find_state(key) {
                Some((_, state)) => View::new(state, rules, old.now).to_reported(),
                None => old.report_no_entry(),
            };
            let view = View::new(state.unwrap_or(&blank), rules, self.now);
            let lists = view.list_corrections(
                &known.rewind(old_events.into_iter()),
                &events,
                ignored_count,
            );
            // A key with no entry gets no report of a patch, so its pending events may hold outdated stats.
            if state.is_none() {
                let mut unknown = view.to_reported();
                unknown.forget_stats(rules);
                let [_, mut current] = view.list_corrections(&unknown, &[], 0);
                current.retain(|new| {
                    let last = events.iter().rfind(|event| {
                        event.stat.map(|stat| stat.kind()) == new.stat.map(|stat| stat.kind())
                    });
                    last.is_some_and(|last| {
                        (last.numbers, last.stored_base()) != (new.numbers, new.stored_base())
                    })
                });
                last_corrections.extend(current.into_iter().map(|event| (key, event)));
            }
            for (all, events) in corrections.iter_mut().zip(lists) {
                all.extend(events.into_iter().map(|event| (key, event)));
            }
        }
        self.shared.has_unreported_stats |= old.shared.has_unreported_stats;
        self.events.insert_around_ignored(corrections);
        last_corrections.into_iter().for_each(|(key, event)| self.events.push(key, event));
    }
}
