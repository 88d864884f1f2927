//! Making a table of sets, and applying effects to it.

use core::hash::Hash;

use super::SetTable;
use super::shared::Shared;
use crate::call::{Answer, Application, Effect, InstanceId, IntoApplication};
use crate::rules::Rules;
use crate::table::TableKey;
use crate::table::entity_index::Row;

/// How many applications `apply_all` looks ahead.
const RING_LEN: usize = 8;

impl<K: TableKey, E: Effect, Src: Clone + PartialEq + Hash> SetTable<K, E, Src> {
    /// An empty table of sets under these rules, with its clock at zero.
    ///
    /// ```
    /// use statusfx::{EffectSet, EntityId, Rule, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0)).build()?;
    ///
    /// // The key, and then what each entity has: here a set whose sources are entities too.
    /// let table = StatusTable::<EntityId, EffectSet<Fx, EntityId>>::with_rules(&rules);
    /// assert!(table.is_empty());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn with_rules(rules: &Rules<E>) -> Self {
        Self::starting_at(0, Shared::with_columns(rules))
    }

    /// [`EffectSet::apply`](crate::EffectSet::apply) on an entity's set, which it gets if it has
    /// none.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let mut table = StatusTable::<_, EffectSet<Fx, _>>::with_rules(&Rules::default());
    /// let [orc, rogue] = [0, 1].map(|index| EntityId { index, generation: 0 });
    ///
    /// table.apply(orc, Fx::Poison.by(rogue).lasting(5.0));
    /// assert!(table.has(orc, Fx::Poison));
    /// ```
    #[inline]
    pub fn apply(
        &mut self,
        key: K,
        application: impl IntoApplication<E, Src>,
    ) -> Answer<InstanceId> {
        let application = application.into();
        self.prefetch_instances(key);
        self.rows.columns.prefetch_watched(self.rows.candidate_row(key.to_parts().0));
        self.apply_prefetched(key, &application)
    }

    #[inline(always)]
    fn prefetch_row(&self, key: K, effect: &E) {
        let row = self.rows.candidate_row(key.to_parts().0);
        self.rows.all.get(row).into_iter().for_each(Row::prefetch);
        self.rows.columns.prefetch_changed(row, self.shared.rules.compiled().rule(effect));
    }

    #[inline(always)]
    fn prefetch_instances(&self, key: K) {
        let row = self.rows.all.get(self.rows.candidate_row(key.to_parts().0));
        row.into_iter().for_each(|row| row.state.prefetch_instances());
    }

    #[inline(never)]
    fn apply_prefetched(
        &mut self,
        key: K,
        application: &Application<E, Src>,
    ) -> Answer<InstanceId> {
        self.edit(
            key,
            #[inline(always)]
            |effects| effects.apply_borrowed(application),
        )
    }

    /// Makes many applications, in order, with the same result as [`apply`](Self::apply) on each. In a
    /// large table this is faster, because it fetches the coming entities from memory ahead of time.
    ///
    /// It returns how many were accepted. Each refusal is an event, as it always is.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let in_the_blast = (0..100).map(|index| EntityId { index, generation: 0 });
    ///
    /// let accepted = table.apply_all(in_the_blast.map(|unit| (unit, Fx::Burn.lasting(3.0))));
    /// assert_eq!(accepted, 100);
    /// ```
    pub fn apply_all<A: IntoApplication<E, Src>>(
        &mut self,
        applications: impl IntoIterator<Item = (K, A)>,
    ) -> usize {
        // An application's row is prefetched as it enters the ring, and its instances halfway through.
        let mut ring = [const { None::<(K, Application<E, Src>)> }; RING_LEN];
        let (mut applications, mut accepted_count) = (applications.into_iter().fuse(), 0);
        for position in 0.. {
            if let Some((key, _)) = ring[(position + RING_LEN / 2) % RING_LEN] {
                self.prefetch_instances(key);
            }
            let entry = &mut ring[position % RING_LEN];
            if let Some((key, application)) = entry {
                accepted_count += usize::from(self.apply_prefetched(*key, application).is_done());
            } else if position >= RING_LEN {
                break;
            }
            *entry = applications.next().map(|(key, application)| (key, application.into()));
            entry
                .iter()
                .for_each(|(key, application)| self.prefetch_row(*key, &application.effect));
        }
        accepted_count
    }
}
