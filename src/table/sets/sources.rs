//! Finds the entities that hold a source's effects, without a walk over the table.

use alloc::{collections::BTreeSet, sync::Arc, vec::Vec};
use core::hash::Hash;

use super::SetTable;
use crate::call::{Answer, Effect};
use crate::event::RawKey;
use crate::refusal::Refusal;
use crate::rules::{EffectMask, RuleTable};
use crate::set::{EffectSet, EffectsMut};
use crate::state::{State, hash_source};
use crate::table::TableKey;

/// A table remembers at least this many despawned sources, plus one for each entity.
const MIN_DESPAWNED: usize = 4096;

#[derive(Clone, Default)]
pub(super) struct Sources {
    /// Until a call asks for all, it follows only the effects whose rule tracks their source.
    tracks_all: bool,
    /// The hash of each source, paired with the index of each entity that holds an effect from it.
    pairs: BTreeSet<(u32, u32)>,
    /// The hashes of the sources of the entity being changed, in order of application.
    before: Vec<u32>,
    after: Vec<u32>,
}

#[inline]
fn is_tracked<E, Src>(all: bool, state: &State<E, Src>, rules: &RuleTable) -> bool {
    all || state.mask.intersects(rules.source_tracking)
}

/// Lists the hashes of an entity's sources: `all` of them, or those that a rule tracks.
#[inline]
fn list_hashes<E, Src: Hash>(
    list: &mut Vec<u32>,
    all: bool,
    state: &State<E, Src>,
    rules: &RuleTable,
) {
    list.clear();
    if !is_tracked(all, state, rules) {
        return;
    }
    for instance in
        state.instances.iter().filter(|instance| all || instance.rule(rules).tracks_source)
    {
        state.for_each_source(instance, |source| list.push(hash_source(source)));
    }
}

impl Sources {
    /// Notes an entity's sources before a change.
    #[inline]
    pub fn remember<E, Src: Hash>(&mut self, state: &State<E, Src>, rules: &RuleTable) {
        list_hashes(&mut self.before, self.tracks_all, state, rules);
    }

    /// Takes in what the change did to them.
    #[inline]
    pub fn update<E, Src: Hash>(&mut self, index: u32, state: &State<E, Src>, rules: &RuleTable) {
        if !self.before.is_empty() || is_tracked(self.tracks_all, state, rules) {
            self.update_pairs(index, state, rules);
        }
    }

    #[inline(never)]
    fn update_pairs<E, Src: Hash>(&mut self, index: u32, state: &State<E, Src>, rules: &RuleTable) {
        let Self { tracks_all, pairs, before, after } = self;
        list_hashes(after, *tracks_all, state, rules);
        if before == after {
            return;
        }
        before.sort_unstable();
        after.sort_unstable();
        for &gone in before.iter().filter(|key| after.binary_search(key).is_err()) {
            pairs.remove(&(gone, index));
        }
        pairs.extend(
            after.iter().filter(|key| before.binary_search(key).is_err()).map(|&key| (key, index)),
        );
    }
}

impl<K: TableKey, E: Effect, Src: Clone + PartialEq + Hash> SetTable<K, E, Src> {
    /// Removes, from every entity, the effects from `source` whose rule
    /// [ends with it](crate::Rule::ends_with_source). The answer counts them.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rule, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Aura, Poison } }
    /// let rules =
    ///     Rules::builder().effect(Fx::Aura, Rule::until_removed().ends_with_source()).build()?;
    /// let mut table = StatusTable::<_, EffectSet<Fx, _>>::with_rules(&rules);
    /// let [caster, ally, foe] = [0, 1, 2].map(|index| EntityId { index, generation: 0 });
    /// table.apply(ally, Fx::Aura.by(caster));
    /// table.apply(foe, Fx::Poison.by(caster).lasting(9.0));
    ///
    /// table.end_source(caster);
    /// assert!(!table.has(ally, Fx::Aura) && table.has(foe, Fx::Poison));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn end_source(&mut self, source: Src) -> Answer {
        self.edit_holders(&source, |effects| effects.end_source(source.clone()))
    }

    /// Does all that an entity's death needs, in a table whose sources are its keys. It
    /// [removes](Self::remove) the entity, and [ends](Self::end_source) what ends with it elsewhere.
    /// From then on such an effect is refused as [`NoSource`](Refusal::NoSource), whether a call or a
    /// trigger applies it. If an inserted set holds one, that ends.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rule, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Aura } }
    /// let rules =
    ///     Rules::builder().effect(Fx::Aura, Rule::until_removed().ends_with_source()).build()?;
    /// let mut table = StatusTable::<EntityId, EffectSet<Fx, EntityId>>::with_rules(&rules);
    /// let [paladin, squire] = [0, 1].map(|index| EntityId { index, generation: 0 });
    /// table.apply(squire, Fx::Aura.by(paladin));
    ///
    /// table.despawn(paladin);
    /// assert!(!table.has(squire, Fx::Aura));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn despawn(&mut self, key: K) -> Option<EffectSet<E, Src>>
    where
        Src: From<K>,
    {
        let set = self.remove(key);
        if self.shared.rules.compiled().source_tracking != EffectMask::EMPTY {
            self.forget_old_sources();
            self.remember_despawned(key.to_parts(), key.into());
        }
        self.end_source(key.into());
        set
    }

    pub(crate) fn remember_despawned(&mut self, key: RawKey, source: Src) {
        Arc::make_mut(self.shared.despawned.get_or_insert_default()).insert(key, source);
    }

    /// Whether an effect from `source` may be live, and its triggers may yet apply one that ends with it.
    pub(crate) fn may_have_holders(&self, source: &Src) -> bool {
        let hash = hash_source(source);
        let mut sources = self.shared.sources.iter();
        sources.any(|sources| sources.pairs.range((hash, 0)..=(hash, u32::MAX)).next().is_some())
    }

    /// Once there are twice as many as the table has to remember, drops the older ones that have
    /// no holders.
    fn forget_old_sources(&mut self) {
        let kept_count = MIN_DESPAWNED + self.len();
        let holder_count = self.shared.sources.as_ref().map_or(0, |sources| sources.pairs.len());
        let Some(all) =
            self.shared.despawned.take_if(|all| all.len() >= 2 * (kept_count + holder_count))
        else {
            return;
        };
        for (age, (key, source)) in (0..all.len()).rev().zip(all.list()) {
            if age < kept_count || self.may_have_holders(source) {
                self.remember_despawned(key, source.clone());
            }
        }
    }

    /// Makes a change to what `source` has applied, wherever that is. A selection in `edit` covers
    /// only that source's effects. The answers are added up.
    ///
    /// It visits only the entities concerned, by index. A table keeps track of them from the first
    /// such call, which makes each later application dearer.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Curse } }
    /// let mut table = StatusTable::<_, EffectSet<Fx, _>>::with_rules(&Rules::default());
    /// let [witch, orc, troll] = [0, 1, 2].map(|index| EntityId { index, generation: 0 });
    /// table.apply(orc, Fx::Curse.by(witch).lasting(5.0));
    /// table.apply(troll, Fx::Curse.by(witch).lasting(5.0));
    ///
    /// let extended = table.edit_by(witch, |effects| effects.extend(Fx::Curse, 2.0));
    /// assert_eq!(extended.result(), Ok(2));
    /// ```
    pub fn edit_by(
        &mut self,
        source: Src,
        edit: impl FnMut(&mut EffectsMut<'_, E, Src>) -> Answer,
    ) -> Answer {
        if !self.shared.sources.as_ref().is_some_and(|sources| sources.tracks_all) {
            let rules = self.shared.rules.compiled();
            let (mut pairs, mut own) = (Vec::new(), Vec::new());
            for row in &self.rows.all {
                list_hashes(&mut own, true, &row.state, rules);
                pairs.extend(own.iter().map(|&key| (key, row.index)));
            }
            self.shared.sources = Some(Sources {
                tracks_all: true,
                pairs: pairs.into_iter().collect(),
                ..Sources::default()
            });
        }
        self.edit_holders(&source, edit)
    }

    fn edit_holders(
        &mut self,
        source: &Src,
        mut edit: impl FnMut(&mut EffectsMut<'_, E, Src>) -> Answer,
    ) -> Answer {
        let (source_hash, mut all) = (hash_source(source), Answer::Refused(Refusal::NoMatch));
        self.events.limit_pending(|| self.rows.len());
        let Some(sources) = &self.shared.sources else { return all };
        let holders = sources.pairs.range((source_hash, 0)..=(source_hash, u32::MAX));
        for index in holders.map(|&(_, index)| index).collect::<Vec<_>>() {
            let Some(row) = self.rows.row_at_index(index) else { continue };
            let state = &self.rows.all[row].state;
            if state.instances.iter().any(|instance| state.is_from(instance, source)) {
                all = match (all, self.edit_row(row, Some(source.clone()), &mut edit)) {
                    (Answer::Done(sum), Answer::Done(count)) => Answer::Done(sum + count),
                    (Answer::Done(_), _) | (_, Answer::Refused(Refusal::NoMatch)) => all,
                    (_, answer) => answer,
                };
            }
        }
        all
    }

    /// [`EffectSet::map_sources`](crate::EffectSet::map_sources) on every set.
    pub fn map_sources(&mut self, mut map: impl FnMut(&Src) -> Src) {
        for (key, source) in self.shared.despawned.take().iter().flat_map(|all| all.list()) {
            self.remember_despawned(key, map(source));
        }
        self.events.restore_backlog();
        self.events.queue.pending_mut().iter_mut().for_each(|event| event.map_sources(&mut map));
        for row in self.rows.iter().collect::<Vec<_>>() {
            self.with_engine(row, self.now, |engine, _| engine.map_sources(&mut map));
        }
    }
}
