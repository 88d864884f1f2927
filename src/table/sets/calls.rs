//! The calls on one entity of a table of sets.

use alloc::vec::Vec;
use core::{hash::Hash, mem};

use super::SetTable;
use super::shared::Shared;
use crate::cache::{CacheMut, CacheRef, InlineCache, RowColumns};
use crate::call::{Answer, Effect, InstanceId, IntoApplication, IntoSelect, Signal};
use crate::engine::EntityMut;
use crate::event::RawKey;
use crate::number::Number;
use crate::refusal::Refusal;
use crate::rules::Rules;
use crate::set::{Effects, EffectsMut};
use crate::state::{Reported, State, View};
use crate::table::TableKey;
use crate::time::NEVER;

/// # A table of sets
impl<K: TableKey, E: Effect, Src: Clone + PartialEq + Hash> SetTable<K, E, Src> {
    /// [`EffectSet::signal`](crate::EffectSet::signal) on an entity's set.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, EntityId, Rule, Rules, StatusTable, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Sleep }
    ///     enum Word: Signal { Damaged }
    /// }
    /// let sleep = Rule::lasting(30.0).on(When::signal(Word::Damaged), [Do::end()]);
    /// let rules = Rules::builder().effect(Fx::Sleep, sleep).build()?;
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&rules);
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.apply(orc, Fx::Sleep);
    ///
    /// table.signal(orc, Word::Damaged);
    /// assert!(!table.has(orc, Fx::Sleep));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn signal(&mut self, key: K, signal: impl Into<Signal<E::Signal, Src>>) -> Answer {
        self.edit(key, |effects| effects.signal(signal))
    }

    /// [`EffectSet::spend`](crate::EffectSet::spend) on an entity's set. It returns what the charges
    /// could not cover.
    ///
    /// ```
    /// use statusfx::{EffectSet, EntityId, Rule, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Shield } }
    /// let rules = Rules::builder().effect(Fx::Shield, Rule::lasting(9.0).charges(30.0)).build()?;
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&rules);
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.apply(orc, Fx::Shield);
    ///
    /// assert_eq!(table.spend(orc, Fx::Shield, 50), 20);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn spend<N: Number>(&mut self, key: K, selector: impl IntoSelect<E, Src>, amount: N) -> N {
        self.edit(key, |effects| effects.spend(selector, amount))
    }

    /// [`EffectSet::remove`](crate::EffectSet::remove) on an entity's set. The table's own
    /// [`remove`](Self::remove) takes the whole entity out.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.apply(orc, Fx::Stun.lasting(2.0));
    ///
    /// table.remove_effect(orc, Fx::Stun);
    /// assert!(!table.has(orc, Fx::Stun) && table.contains_key(orc));
    /// ```
    pub fn remove_effect(&mut self, key: K, selector: impl IntoSelect<E, Src>) -> Answer {
        self.edit(key, |effects| effects.remove(selector))
    }

    /// Makes any other change to an entity's set, through [`EffectsMut`].
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.apply(orc, Fx::Stun.lasting(2.0));
    ///
    /// table.edit(orc, |effects| effects.shorten(Fx::Stun, 2.0));
    /// assert!(!table.has(orc, Fx::Stun));
    /// ```
    #[inline(always)]
    pub fn edit<R>(&mut self, key: K, edit: impl FnOnce(&mut EffectsMut<'_, E, Src>) -> R) -> R {
        self.events.limit_pending(|| self.rows.len());
        match self.rows.find(key.to_parts()) {
            Some(row) => self.edit_row(row, None, edit),
            None => self.edit_without_row(key.to_parts(), edit),
        }
    }

    /// With `only`, selections cover only that source's effects.
    #[inline(always)]
    pub(super) fn edit_row<R>(
        &mut self,
        row: usize,
        only: Option<Src>,
        edit: impl FnOnce(&mut EffectsMut<'_, E, Src>) -> R,
    ) -> R {
        self.with_engine(
            row,
            self.now,
            #[inline(always)]
            |engine, rules| EffectsMut::lend(engine, rules, only, edit),
        )
    }

    /// An accepted key gets a row only if the call does something.
    #[inline(never)]
    fn edit_without_row<R>(
        &mut self,
        key: RawKey,
        edit: impl FnOnce(&mut EffectsMut<'_, E, Src>) -> R,
    ) -> R {
        let (rules, first_event) = (&self.shared.rules, self.events.queue.len());
        if !self.rows.accepts(key) {
            return edit(&mut EffectsMut { engine: None, rules, only: None });
        }
        let (mut state, mut cache, mut deadline) = (State::default(), InlineCache::EMPTY, NEVER);
        let (mut cache, queue) = (CacheMut::Set(&mut cache), &mut self.events.queue);
        if !rules.compiled().shared_modifiers.is_empty() {
            cache.reload(&mut state, rules.compiled().always_modified, rules.compiled());
        }
        let result = EntityMut {
            state: &mut state,
            rules: rules.compiled(),
            cache,
            queue,
            deadline: &mut deadline,
            despawned: self.shared.despawned.as_deref(),
        }
        .with_engine(rules, self.now, |engine, rules| EffectsMut::lend(engine, rules, None, edit));
        if !state.is_blank() || self.events.queue.len() != first_event {
            self.insert_state(key, state);
        }
        result
    }

    /// Gives `key` a row with `state`, and the events that have no entity yet.
    #[inline(never)]
    fn insert_state(&mut self, key: RawKey, state: State<E, Src>) {
        if self.shared.has_unreported_stats {
            let view = View::new(&state, self.shared.rules.compiled(), self.now);
            let mut old = view.to_reported();
            old.forget_stats(view.rules);
            let [_, corrections] = view.list_corrections(&old, &[], 0);
            corrections.into_iter().for_each(|event| _ = self.events.queue.push(event));
        }
        self.events.claim(key);
        let row = self.add_entity(key);
        self.with_engine(row, self.now, |engine, _| engine.replace_state(state));
    }

    /// An entity's effects, to read; none if it has no entry.
    ///
    /// ```
    /// use statusfx::{EffectSet, EntityId, Modifier, Rule, Rules, StatusTable};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Slow }
    ///     enum Attr: Stat { Speed }
    /// }
    /// let slow = Rule::lasting(2.0).modifies(Attr::Speed, Modifier::Percent(-25.0));
    /// let rules = Rules::builder().effect(Fx::Slow, slow).build()?;
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&rules);
    /// let [orc, troll] = [0, 1].map(|index| EntityId { index, generation: 0 });
    /// table.apply(orc, Fx::Slow);
    ///
    /// assert_eq!(table.get(orc).stat(Attr::Speed, 100), 75);
    /// assert_eq!(table.get(troll).stat(Attr::Speed, 100), 100);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn get(&self, key: K) -> Effects<'_, E, Src> {
        let key = key.to_parts();
        if self.rows.columns.has_key(key.0 as usize, key) {
            return self.view(key.0 as usize);
        }
        core::hint::cold_path();
        self.view(self.rows.find(key).unwrap_or(usize::MAX))
    }

    /// Whether any such effect is active on the entity.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let [orc, troll] = [0, 1].map(|index| EntityId { index, generation: 0 });
    /// table.apply(orc, Fx::Stun.lasting(2.0));
    ///
    /// assert!(table.has(orc, Fx::Stun) && !table.has(troll, Fx::Stun));
    /// ```
    #[inline]
    pub fn has(&self, key: K, selector: impl IntoSelect<E, Src>) -> bool {
        self.get(key).has(selector)
    }

    /// What [`apply`](Self::apply) would answer, by the same decision.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    ///
    /// assert!(table.can_apply(orc, Fx::Stun.lasting(2.0)).is_done());
    /// assert!(!table.has(orc, Fx::Stun)); // asking changes nothing
    /// ```
    pub fn can_apply(
        &self,
        key: K,
        application: impl IntoApplication<E, Src>,
    ) -> Answer<InstanceId> {
        if self.rows.accepts(key.to_parts()) {
            self.get(key).can_apply(application)
        } else {
            Answer::Refused(Refusal::NoEntity)
        }
    }

    /// Every entity that has an entry, by index, with its effects.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun, Burn } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let [orc, troll] = [0, 1].map(|index| EntityId { index, generation: 0 });
    /// table.apply(orc, Fx::Stun.lasting(2.0));
    /// table.apply(troll, Fx::Burn.lasting(3.0));
    ///
    /// let burning = table.iter().filter(|(_, effects)| effects.has(Fx::Burn));
    /// assert!(burning.map(|(unit, _)| unit).eq([troll]));
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = (K, Effects<'_, E, Src>)> {
        self.keyed_rows().map(|(key, row)| (key, self.view(row)))
    }

    #[inline]
    fn view(&self, row: usize) -> Effects<'_, E, Src> {
        Effects {
            state: self.rows.all.get(row).map(|entry| &entry.state),
            rules: &self.shared.rules,
            now: self.now,
            cache: CacheRef::Table(&self.rows.columns, row),
            despawned: self.shared.despawned.as_deref(),
        }
    }

    /// What the game knows of an entity that has no entry.
    pub(crate) fn report_no_entry(&self) -> Reported<E, Src> {
        let mut reported = View::new(&State::default(), self.rules().compiled(), 0).to_reported();
        if self.shared.has_unreported_stats {
            reported.forget_stats(self.rules().compiled());
        }
        reported
    }

    /// The rules that its sets are under.
    pub fn rules(&self) -> &Rules<E> {
        &self.shared.rules
    }

    /// [`EffectSet::set_rules`](crate::EffectSet::set_rules) on every set.
    ///
    /// ```
    /// use statusfx::{EffectSet, EntityId, Rule, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    ///
    /// table.set_rules(&Rules::builder().effect(Fx::Stun, Rule::lasting(2.0)).build()?);
    /// assert!(table.apply(orc, Fx::Stun).is_done()); // the rule gives the duration
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn set_rules(&mut self, rules: &Rules<E>) {
        if self.shared.rules.is(rules) {
            return;
        }
        let (shared, old_stats);
        (old_stats, (shared, self.rows.columns)) =
            (self.report_no_entry().stats, Shared::with_columns(rules));
        let old = mem::replace(&mut self.shared, shared);
        self.shared.has_unreported_stats =
            old.has_unreported_stats || self.report_no_entry().stats != old_stats;
        self.shared.despawned = old.despawned;
        let mut states: Vec<_> =
            self.rows.all.iter_mut().map(|row| mem::take(&mut row.state)).collect();
        self.rows.all.iter().for_each(|row| self.rows.columns.push(row.key(), states.len()));
        for row in self.rows.iter().collect::<Vec<_>>() {
            let (state, now) = (mem::take(&mut states[row]), self.now);
            self.with_engine(row, now, |engine, _| engine.adopt(state, old.rules.compiled(), now));
            self.rows.all[row].state.counters.bump_revision();
        }
    }
}
