use core::{fmt, marker::PhantomData};

use super::entity_index::EntityIndex;
use super::{BadKey, MAX_ENTITIES, Store, TableKey};
use crate::event::EntityQueue;
use crate::time::{GameTime, Moment};

/// The slots or effect sets of many entities, on one clock.
///
/// A tick costs as much as the events that fall due in it, however many entities there are. No
/// read is ever stale. When an entity dies, [`despawn`](Self::despawn) it, which also ends its auras. Where
/// entities are not the sources of effects, as with slots, [`remove`](Self::remove) is enough. If you forget,
/// its events keep coming, though the next owner of its index inherits nothing.
///
/// ```
/// use slotmap::{DefaultKey, SlotMap};
/// use statusfx::{EffectSet, Rule, Rules, StatusTable};
///
/// statusfx::effects! { enum Fx { Poison } }
/// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0).period(1.0)).build()?;
/// let mut table = StatusTable::<DefaultKey, EffectSet<Fx>>::with_rules(&rules);
///
/// let mut health = SlotMap::new();
/// let orc = health.insert(20.0);
/// table.apply(orc, Fx::Poison);
///
/// for (unit, event) in table.tick(2.0) {
///     health[unit] -= event.potency();
/// }
/// assert_eq!(health[orc], 18.0);
/// assert!(table.has(orc, Fx::Poison));
/// # Ok::<(), statusfx::RuleError>(())
/// ```
pub struct StatusTable<K, S: Store> {
    pub(crate) now: u64,
    pub(crate) rows: EntityIndex<S::State, S::Columns>,
    pub(crate) events: EntityQueue<S::Queued>,
    pub(crate) shared: S::Shared,
    key: PhantomData<fn() -> K>,
}

/// # Entries, of either kind
impl<K: TableKey, S: Store> StatusTable<K, S> {
    pub(crate) fn starting_at(now: u64, (shared, columns): (S::Shared, S::Columns)) -> Self {
        Self {
            now,
            rows: EntityIndex::new(columns, S::Time::TOLERANCE),
            events: EntityQueue::new(),
            shared,
            key: PhantomData,
        }
    }

    /// The table's clock.
    pub fn now(&self) -> Moment<S::Time> {
        Moment::new(self.now)
    }

    /// How many entities have an entry. An entry stays until it is removed, even when empty.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.apply(orc, Fx::Stun.lasting(2.0));
    ///
    /// table.tick(9.0);
    /// assert!(table.len() == 1 && table.contains_key(orc));
    /// table.remove(orc);
    /// assert!(table.is_empty());
    /// ```
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether no entity has an entry.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether this entity has an entry.
    pub fn contains_key(&self, key: K) -> bool {
        self.rows.find(key.to_parts()).is_some()
    }

    /// Takes an entity's slot or set out, along with its waiting events. It can be ticked alone,
    /// saved, or [inserted](Self::insert) in another table. An entity with no entry gives an empty
    /// one, so `None` means that the key was refused already. A slot has no room for events, so the
    /// expiries that wait for it are dropped.
    ///
    /// From then on the table refuses calls on this key, so that a late hit revives nothing. To end
    /// effects on an entity that lives on, use [`remove_effect`](Self::remove_effect).
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Refusal, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.apply(orc, Fx::Poison.lasting(5.0));
    ///
    /// assert!(table.remove(orc).unwrap().has(Fx::Poison));
    /// assert_eq!(table.apply(orc, Fx::Poison.lasting(5.0)).result(), Err(Refusal::NoEntity));
    /// ```
    // The compiler quotes the next line to a caller who adds an effect as an argument.
    #[inline]
    #[rustfmt::skip]
    pub fn remove(&mut self, key: K) -> Option<S> { // To end one effect, call `remove_effect(key, effect)`.
        let key = key.to_parts();
        let row =
            self.rows.find(key).or_else(|| self.rows.accepts(key).then(|| self.add_entity(key)))?;
        Some(self.detach(row))
    }

    /// Puts a slot or set in, in place of what the entity had, even if the entity was removed. Its
    /// timers carry on from this table's clock. A set takes on the table's rules, and brings its
    /// waiting events. [Corrections](crate::Event::is_correction) come first, and say how it differs from what
    /// the entity had.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let mut town = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let mut cave = StatusTable::with_rules(town.rules());
    /// let hero = EntityId { index: 0, generation: 0 };
    /// town.apply(hero, Fx::Poison.lasting(5.0));
    ///
    /// cave.insert(hero, town.remove(hero).unwrap()).unwrap();
    /// assert!(cave.has(hero, Fx::Poison));
    /// ```
    ///
    /// # Errors
    ///
    /// Hands `store` back if the key is null, past the limit, or older than the entity at its
    /// index.
    pub fn insert(&mut self, key: K, store: S) -> Result<(), BadKey<S>> {
        let key = key.to_parts();
        if key.0 >= MAX_ENTITIES
            || (self.rows.row_at_index(key.0).is_some() && !self.rows.accepts(key))
        {
            return Err(BadKey(store));
        }
        let is_same_entity = self.rows.find(key).is_some();
        let replaced = self.evict(key.0).filter(|_| is_same_entity);
        let row = self.rows.insert(key, self.now);
        store.attach(self, row, replaced);
        Ok(())
    }

    /// Forgets every entity, living or removed, for a world whose ids start again. The clock and
    /// the rules stay.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.remove(orc);
    ///
    /// table.clear_all(); // the next level uses the same ids
    /// assert!(table.apply(orc, Fx::Poison.lasting(5.0)).is_done());
    /// ```
    pub fn clear_all(&mut self) {
        *self = Self::starting_at(self.now, S::emptied(&self.shared));
    }

    /// Gives back the memory that a spike has left. An index that was once in use keeps eight
    /// bytes.
    pub fn shrink_to_fit(&mut self) {
        self.rows.shrink_to_fit(self.now);
        self.events.shrink_to_fit();
    }

    /// Takes out the living entity at an index, whatever its generation.
    #[inline]
    fn evict(&mut self, index: u32) -> Option<S> {
        let row = self.rows.row_at_index(index)?;
        Some(self.detach(row))
    }

    #[inline(always)]
    fn detach(&mut self, row: usize) -> S {
        let key = self.rows.all[row].key();
        let has_pending = self.events.has_pending();
        if has_pending {
            self.events.link_all();
        }
        let store = S::detach(self, row);
        if has_pending {
            self.events.remove(key);
        }
        store
    }

    /// Gives a row to an accepted key that has none.
    #[inline]
    pub(crate) fn add_entity(&mut self, key: (u32, u32)) -> usize {
        self.evict(key.0);
        self.rows.insert(key, self.now)
    }

    /// Every key with its row, by index.
    pub(crate) fn keyed_rows(&self) -> impl Iterator<Item = (K, usize)> {
        let to_key = |(index, generation)| K::from_parts(index, generation);
        self.rows.iter().map(move |row| (to_key(self.rows.all[row].key()), row))
    }
}

impl<K: TableKey, S: Store<State: Clone, Shared: Clone, Queued: Clone>> Clone
    for StatusTable<K, S>
{
    fn clone(&self) -> Self {
        let mut copy = Self::starting_at(self.now, S::emptied(&self.shared));
        copy.clone_from(self);
        copy
    }

    /// A snapshot for rollback, which reuses the memory of the one it overwrites.
    fn clone_from(&mut self, source: &Self) {
        self.now = source.now;
        self.rows.copy_from(&source.rows);
        self.events.copy_from(&source.events);
        self.shared.clone_from(&source.shared);
    }
}

impl<K, S: Store> fmt::Debug for StatusTable<K, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("StatusTable");
        fields.field("now", &self.now).field("len", &self.rows.len()).finish_non_exhaustive()
    }
}
