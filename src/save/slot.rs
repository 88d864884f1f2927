use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::checks::check_stamp;
use super::envelope::{Envelope, Opened};
use super::slot_record::SlotRecord;
use super::table::SavedEntity;
use super::time_unit::TimeUnit;
use super::version_2::SlotTableBody;
use super::{LoadError, Loaded, SaveStore};
use crate::encoding::{Maybe, or_unit};
use crate::hash::StateHasher;
use crate::slot::{ExclusiveSlot, ExclusiveState, Expired};
use crate::table::{StatusTable, TableKey};
use crate::time::Moment;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SlotBody<H> {
    unit: TimeUnit,
    state: Maybe<H>,
}

/// A slot needs no rules, so it goes through serde like any other field.
impl<S: ExclusiveState + Serialize> Serialize for ExclusiveSlot<S> {
    fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
        let body = SlotBody { unit: TimeUnit::of::<S::Time>(), state: self.to_record_ref() };
        Envelope::SLOT.encode(&body, serializer)
    }
}

impl<'de, S: ExclusiveState + Deserialize<'de>> Deserialize<'de> for ExclusiveSlot<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = match Envelope::SLOT.open(deserializer)? {
            Opened::Version1(_, saved) | Opened::Version2(saved) => Ok(saved),
            Opened::Version4(SlotBody { unit, state })
            | Opened::Version3(SlotBody { unit, state }) => unit.check::<S::Time>().map(|()| state),
        };
        saved.and_then(|saved| Self::from_record(saved, 0)).map_err(D::Error::custom)
    }
}

impl<S: ExclusiveState + Hash> ExclusiveSlot<S> {
    /// A hash of all that a save holds, the same on every platform, for peers to detect a desync.
    pub fn state_hash(&self) -> u64 {
        self.digest(0)
    }

    #[inline]
    fn digest(&self, now: u64) -> u64 {
        StateHasher::of(
            self.state.as_ref().map(|state| (state, self.timer.remaining(now), self.timer.peak)),
        )
    }
}

/// What a saved table of slots holds. Public in name only.
#[derive(Clone)]
pub struct SavedSlots<S>(TableBody<S>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TableBody<S> {
    unit: TimeUnit,
    now: u64,
    entities: Vec<SavedEntity<Maybe<SlotRecord<S>>>>,
    removed: Vec<(u32, u32)>,
    events: Vec<PendingEvent<S>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "Waiting", deny_unknown_fields)]
#[serde(bound(serialize = "S: Serialize", deserialize = "S: Deserialize<'de>"))]
struct PendingEvent<S> {
    at: u64,
    index: u32,
    #[serde(with = "or_unit")]
    expired: S,
}

impl<S: Serialize> Serialize for SavedSlots<S> {
    fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
        Envelope::TABLE.encode(&self.0, serializer)
    }
}

impl<'de, S: ExclusiveState + Deserialize<'de>> Deserialize<'de> for SavedSlots<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match Envelope::TABLE.open(deserializer)? {
            Opened::Version4(body) | Opened::Version3(body) => body,
            Opened::Version1(now, entities) | Opened::Version2(SlotTableBody { now, entities }) => {
                let unit = TimeUnit::of::<S::Time>();
                TableBody { unit, now, entities, removed: Vec::new(), events: Vec::new() }
            }
        }))
    }
}

impl<S: ExclusiveState + Clone> SaveStore for ExclusiveSlot<S> {
    type Saved = SavedSlots<S>;

    fn save<K: TableKey>(table: &StatusTable<K, Self>) -> Self::Saved {
        let pending = table.events.iter().filter_map(|((index, _), event, _)| {
            event.clone().map(|Expired { state, at }| PendingEvent {
                at: at.ticks(),
                index,
                expired: state,
            })
        });
        let mut events: Vec<_> = pending.collect();
        events.sort_by_key(|event| (event.at, event.index));
        SavedSlots(TableBody {
            unit: TimeUnit::of::<S::Time>(),
            now: table.now,
            entities: table.save_entities(|slot| slot.to_record(table.now)),
            removed: table.removed_keys(),
            events,
        })
    }

    fn load<K: TableKey>(
        SavedSlots(TableBody { unit, now, entities, removed, events }): Self::Saved,
        like: &StatusTable<K, Self>,
    ) -> Result<(StatusTable<K, Self>, Loaded), LoadError> {
        unit.check::<S::Time>()?;
        let mut table = like.with_rows_for(now, &entities, &removed)?;
        for SavedEntity { index, state, .. } in entities {
            let slot = Self::from_record(state, now).map_err(|error| error.within_entity(index))?;
            table.set_slot(table.rows.row_at_index(index).expect("each entity has a row"), slot);
        }
        let in_order = events.is_sorted_by(|a, b| (a.at, a.index) < (b.at, b.index));
        LoadError::ensure(in_order, "`events` must be in rising order of `at` and `index`")?;
        for PendingEvent { at, index, expired } in events {
            let key = table.key_of_event(index)?;
            check_stamp::<S::Time>(at, now)?;
            table.events.push(key, Some(Expired { state: expired, at: Moment::new(at) }));
        }
        Ok((table, Loaded::default()))
    }
}

impl<K: TableKey, S: ExclusiveState + Hash> StatusTable<K, ExclusiveSlot<S>> {
    /// A hash of all that a save holds, the same on every platform, for peers to detect a desync.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = self.hash_entities(|slot| slot.digest(self.now));
        for ((index, _), event, _) in self.events.iter() {
            event.as_ref().map(|event| (event.at.ticks(), index, &event.state)).hash(&mut hasher);
        }
        hasher.finish()
    }
}
