use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use derive_where::derive_where;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

use super::checks::check_event_indices;
use super::envelope::{Envelope, Opened};
use super::label::{Label, LabelWriter};
use super::loader::Loader;
use super::packed::Packed;
use super::table::{SavedEntity, is_key};
use super::time_unit::TimeUnit;
use super::{LoadError, Loaded, SaveStore, SavedSet, version_1, version_2};
use crate::call::Effect;
use crate::event::{EventRecord, RawKey};
use crate::set::EffectSet;
use crate::state::{Record, View};
use crate::table::{StatusTable, TableKey};

/// What a saved table of sets holds. Public in name only.
#[derive(Clone)]
pub struct SavedSets<E, Src>(Result<TableBody<Src>, LoadError>, PhantomData<fn() -> E>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound(serialize = "Src: Clone + Serialize, X: Serialize"))]
#[serde(bound(deserialize = "Src: Deserialize<'de>, X: Deserialize<'de> + Default"))]
struct TableBody<Src, X = TableExtension<Src>> {
    unit: TimeUnit,
    now: u64,
    entities: Vec<SavedEntity<Packed<Src>>>,
    removed: Vec<(u32, u32)>,
    events: Vec<PendingEvent<Src>>,
    /// How many of the first events are left from a tick that nobody read.
    unread: u32,
    /// It is `()` in format 3.
    #[serde(default)]
    extension: X,
}

#[derive(Clone, Serialize, Deserialize)]
#[derive_where(Default)]
#[serde(deny_unknown_fields)]
struct TableExtension<Src> {
    /// The index of each event that is a correction, in rising order, with its entity's generation. That
    /// entity may have no entry.
    corrections: Vec<(u32, u32)>,
    despawned: Vec<(RawKey, Src)>,
    has_unreported_stats: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "Waiting", deny_unknown_fields)]
struct PendingEvent<Src> {
    index: u32,
    event: EventRecord<Label<'static>, Src>,
}

impl<E, Src: Clone + Serialize> Serialize for SavedSets<E, Src> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Envelope::TABLE.encode(self.0.as_ref().map_err(serde::ser::Error::custom)?, serializer)
    }
}

impl<'de, E, Src> Deserialize<'de> for SavedSets<E, Src>
where
    E: Effect + Serialize + DeserializeOwned,
    Src: Clone + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let migrate_event = |version_2::PendingEvent { index, event }| PendingEvent {
            index,
            event: event.migrate(),
        };
        let migrate = |old: version_2::SetTableBody<Src>| TableBody {
            unit: TimeUnit::of::<E::Time>(),
            now: old.now,
            entities: old.entities.into_iter().map(|entity| entity.map(|state| state.0)).collect(),
            removed: Vec::new(),
            unread: 0,
            extension: TableExtension::default(),
            events: old.events.into_iter().map(migrate_event).collect(),
        };
        let body = match Envelope::TABLE.open::<Vec<SavedEntity<_>>, _, _, _, _>(deserializer)? {
            Opened::Version4(body) => body,
            Opened::Version3(TableBody {
                unit,
                now,
                entities,
                removed,
                events,
                unread,
                extension: (),
            }) => TableBody {
                unit,
                now,
                entities,
                removed,
                events,
                unread,
                extension: TableExtension::default(),
            },
            Opened::Version2(old) => migrate(old),
            Opened::Version1(now, old) => {
                let state = version_1::SavedEffects::<E, Src>::migrate;
                let entities = old.into_iter().map(|entity| entity.map(state)).collect();
                migrate(version_2::SetTableBody { now, entities, events: Vec::new() })
            }
        };
        Ok(Self(Ok(body), PhantomData))
    }
}

impl<E, Src> SaveStore for EffectSet<E, Src>
where
    E: Effect + Serialize + DeserializeOwned,
    Src: Clone + PartialEq + Hash,
{
    type Saved = SavedSets<E, Src>;

    fn save<K: TableKey>(table: &StatusTable<K, Self>) -> Self::Saved {
        let (rules, now, mut labels) =
            (table.rules().compiled(), table.now, LabelWriter::default());
        let entities = table.save_entities(|state| {
            Packed::new(Record::for_save(View::new(state, rules, now), |effect| {
                labels.label(effect)
            }))
        });
        let (mut corrections, mut unread) = (Vec::new(), 0);
        let events = table.events.iter().zip(0..).map(|((key, event, is_ignored), position)| {
            corrections.extend(event.is_correction().then_some((position, key.1)));
            unread += u32::from(is_ignored);
            PendingEvent { index: key.0, event: event.record(labels.label(&event.effect)) }
        });
        let events = events.collect();
        // A key that does not survive a save may go to a new entity, unless an effect still names it.
        let despawned = (table.shared.despawned.iter().flat_map(|all| all.list()))
            .filter(|(_, source)| K::SURVIVES_SAVE || table.may_have_holders(source))
            .map(|(key, source)| (key, source.clone()));
        let has_unreported_stats = table.shared.has_unreported_stats;
        let extension =
            TableExtension { corrections, despawned: despawned.collect(), has_unreported_stats };
        let (unit, removed) = (TimeUnit::of::<E::Time>(), table.removed_keys());
        let body = TableBody { unit, now, entities, removed, events, unread, extension };
        SavedSets(labels.finish(body), PhantomData)
    }

    fn load<K: TableKey>(
        saved: Self::Saved,
        like: &StatusTable<K, Self>,
    ) -> Result<(StatusTable<K, Self>, Loaded), LoadError> {
        let TableBody { unit, now, entities, removed, events, unread, extension } = saved.0?;
        let TableExtension { corrections, despawned, has_unreported_stats } = extension;
        unit.check::<E::Time>()?;
        check_event_indices(unread, corrections.iter().map(|entry| entry.0), events.len())?;
        let mut loader = Loader::new(like.rules().compiled());
        let mut table = like.with_rows_for(now, &entities, &removed)?;
        despawned.into_iter().for_each(|(key, source)| table.remember_despawned(key, source));
        let mut corrections = corrections.into_iter().peekable();
        for (PendingEvent { index, event }, position) in events.into_iter().zip(0..) {
            let generation = corrections.next_if(|entry| entry.0 == position).map(|entry| entry.1);
            let key = generation
                .map_or_else(|| table.key_of_event(index), |generation| Ok((index, generation)))?;
            LoadError::ensure(
                is_key::<K>(key),
                "a correction's `index` and generation must make a key",
            )?;
            let event = loader.event(event, now, generation.is_some())?;
            event.into_iter().for_each(|event| table.events.push(key, event));
            if position < unread {
                table.events.queue.ignore_all();
            }
        }
        let saved_event_count = table.events.queue.len();
        for entity in &entities {
            let record =
                loader.record(&entity.state).map_err(|error| error.within_entity(entity.index))?;
            let row = table.rows.row_at_index(entity.index).expect("each entity has a row");
            table.with_engine(row, now, |engine, _| {
                engine.restore(record, |label| loader.value(label))
            });
        }
        // If a patch has changed any entity's stats, it may have changed those of keys with no entry.
        table.shared.has_unreported_stats = has_unreported_stats
            || table.events.queue[saved_event_count..].iter().any(|event| event.stat.is_some());
        if like.now != 0 || !like.is_empty() {
            table.correct(like);
        }
        Ok((table, loader.finish()))
    }
}

impl<K: TableKey, E: Effect, Src: Clone + PartialEq + Hash> StatusTable<K, EffectSet<E, Src>> {
    /// One entity's effects and waiting events, as [`EffectSet::save`] gives them, while it stays in
    /// the table. `None` if it has no entry.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! {
    ///     #[derive(serde::Serialize, serde::Deserialize)]
    ///     enum Fx { Blessed }
    /// }
    /// let hero = EntityId { index: 0, generation: 0 };
    /// let mut world = StatusTable::<EntityId, EffectSet<Fx>>::with_rules(&Rules::default());
    /// world.apply(hero, Fx::Blessed.lasting(60.0));
    ///
    /// let mut copy = EffectSet::with_rules(world.rules());
    /// copy.load(world.save_entity(hero).unwrap())?;
    /// assert!(copy.has(Fx::Blessed) && world.has(hero, Fx::Blessed));
    /// # Ok::<(), statusfx::LoadError>(())
    /// ```
    pub fn save_entity(&self, key: K) -> Option<SavedSet<E, Src>>
    where
        E: Serialize,
    {
        let row = self.rows.find(key.to_parts())?;
        let events = self.events.iter_entity(key.to_parts()).map(|(_, event, _)| event);
        Some(SavedSet::new(&self.rows.all[row].state, events, 0, self.rules().compiled(), self.now))
    }

    /// A hash of the clock, the entities and the waiting events, for peers to detect a desync.
    /// It is the same on every platform, and allocates nothing.
    pub fn state_hash(&self) -> u64
    where
        E: Hash,
    {
        let rules = self.rules().compiled();
        let mut hasher = self.hash_entities(|state| state.state_hash(rules, self.now));
        for (key, event, is_ignored) in self.events.iter().filter(|item| !item.1.is_correction()) {
            (key.0, is_ignored).hash(&mut hasher);
            event.state_hash(rules, &mut hasher);
        }
        hasher.finish()
    }
}
