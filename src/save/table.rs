use alloc::vec::Vec;
use core::fmt;
use core::hash::{Hash, Hasher};

use derive_where::derive_where;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::checks::check_clock;
use super::{LoadError, Loaded};
use crate::hash::{StateHasher, pair};
use crate::table::{StatusTable, Store, TableKey};

/// A [`Store`] whose table can be saved: a slot of a `Clone` state, or a set of effects that serde
/// can write and read.
///
/// Name it for code that serves both. Other crates cannot implement it.
pub trait SaveStore: Store {
    #[doc(hidden)]
    type Saved;

    #[doc(hidden)]
    fn save<K: TableKey>(table: &StatusTable<K, Self>) -> Self::Saved;

    /// Makes a table under the rules of `like`.
    #[doc(hidden)]
    fn load<K: TableKey>(
        saved: Self::Saved,
        like: &StatusTable<K, Self>,
    ) -> Result<(StatusTable<K, Self>, Loaded), LoadError>;
}

/// A table as plain data, for any serde format. See [`StatusTable::save`].
#[derive_where(Clone; S::Saved)]
pub struct SavedTable<S: SaveStore>(S::Saved);

impl<S: SaveStore> fmt::Debug for SavedTable<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedTable").finish_non_exhaustive()
    }
}

impl<S: SaveStore<Saved: Serialize>> Serialize for SavedTable<S> {
    fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, S: SaveStore<Saved: Deserialize<'de>>> Deserialize<'de> for SavedTable<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        S::Saved::deserialize(deserializer).map(Self)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedEntity<T> {
    pub index: u32,
    pub generation: u32,
    pub state: T,
}

pub(super) fn is_key<K: TableKey>(key: (u32, u32)) -> bool {
    key.0 < crate::table::MAX_ENTITIES && K::from_parts(key.0, key.1).to_parts() == key
}

impl<T> SavedEntity<T> {
    pub fn map<To>(self, map: impl FnOnce(T) -> To) -> SavedEntity<To> {
        SavedEntity { index: self.index, generation: self.generation, state: map(self.state) }
    }
}

impl<K: TableKey, S: SaveStore> StatusTable<K, S> {
    /// The living entities and the waiting events as plain data, for any serde format. It holds no
    /// rules. It remembers removed keys if they [survive a save](TableKey::SURVIVES_SAVE).
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! {
    ///     #[derive(serde::Serialize, serde::Deserialize)]
    ///     enum Fx { Stun }
    /// }
    /// let orc = EntityId { index: 7, generation: 0 };
    /// let mut table = StatusTable::<EntityId, EffectSet<Fx>>::with_rules(&Rules::default());
    /// table.apply(orc, Fx::Stun.lasting(5.0));
    /// let text = toml::to_string(&table.save())?;
    ///
    /// table.tick(9.0);
    /// table.load(toml::from_str(&text)?)?;
    /// assert!(table.has(orc, Fx::Stun));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> SavedTable<S> {
        SavedTable(S::save(self))
    }

    /// Becomes the saved table, with its clock and its waiting events, under this table's rules. Unless this
    /// table is new, [corrections](crate::Event::is_correction) come first in a table of sets, and say how the
    /// save differs from what it held. They can name an entity that was spawned after the save.
    ///
    /// # Errors
    ///
    /// If the save is damaged, counts time in another unit, or needs rules and the table has none.
    /// The table is then unchanged.
    pub fn load(&mut self, saved: SavedTable<S>) -> Result<Loaded, LoadError> {
        let loaded;
        (*self, loaded) = S::load(saved.0, self)?;
        Ok(loaded)
    }
}

impl<K: TableKey, S: Store> StatusTable<K, S> {
    pub(super) fn save_entities<T>(
        &self,
        mut save: impl FnMut(&S::State) -> T,
    ) -> Vec<SavedEntity<T>> {
        let mut entities = Vec::with_capacity(self.len());
        entities.extend(self.rows.iter().map(|row| &self.rows.all[row]).map(|row| SavedEntity {
            index: row.index,
            generation: row.generation,
            state: save(&row.state),
        }));
        entities
    }

    /// The last key removed at each index that has no entry, if a load can still meet such keys.
    pub(super) fn removed_keys(&self) -> Vec<(u32, u32)> {
        if K::SURVIVES_SAVE { self.rows.removed() } else { Vec::new() }
    }

    pub(super) fn key_of_event(&self, index: u32) -> Result<(u32, u32), LoadError> {
        let stray = || LoadError::new("a waiting event's `index` must be that of an entity");
        self.rows.row_at_index(index).map(|row| self.rows.all[row].key()).ok_or_else(stray)
    }

    /// A table under the same rules, with an empty row for each of `entities`.
    pub(super) fn with_rows_for<T>(
        &self,
        now: u64,
        entities: &[SavedEntity<T>],
        removed: &[(u32, u32)],
    ) -> Result<Self, LoadError> {
        check_clock::<S::Time>(now)?;
        let in_order = entities.is_sorted_by(|a, b| a.index < b.index);
        LoadError::ensure(in_order, "`entities` must be in rising order of `index`, each once")?;
        let mut table = Self::starting_at(now, S::emptied(&self.shared));
        for entity in entities {
            let key = (entity.index, entity.generation);
            LoadError::ensure(
                is_key::<K>(key),
                "its index and generation make no key of this table",
            )
            .map_err(|error| error.within_entity(entity.index))?;
            table.add_entity(key);
        }
        let in_order = removed.is_sorted_by(|a, b| a.0 < b.0);
        LoadError::ensure(in_order, "`removed` must be in rising order of index, each once")?;
        for &key in removed {
            let is_free = table.rows.accepts(key) && table.rows.row_at_index(key.0).is_none();
            LoadError::ensure(
                is_free,
                "a `removed` key must have an index that is valid and free",
            )?;
            if K::SURVIVES_SAVE {
                table.rows.mark_removed(key);
            }
        }
        Ok(table)
    }

    /// A sum over the rows, since their order is not part of the state.
    #[inline]
    pub(super) fn hash_entities(&self, digest: impl Fn(&S::State) -> u64) -> StateHasher {
        let sum = self.rows.all.iter().filter(|row| !row.is_vacant()).fold(0_u64, |sum, row| {
            let key = u64::from(row.generation) << 32 | u64::from(row.index);
            sum.wrapping_add(pair::<2>(key, digest(&row.state)))
        });
        let mut hasher = StateHasher::default();
        hasher.write_u64(sum);
        self.now.hash(&mut hasher);
        if K::SURVIVES_SAVE {
            hasher.write_u64(self.rows.removed_hash());
        }
        hasher
    }
}
