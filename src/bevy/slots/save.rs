//! The component in serde: its slot, its clock and its pending events.

use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::StatusSlot;
use crate::bevy::{SlotChange, run::Timed};
use crate::encoding::{maybe, or_unit};
use crate::event::Change;
use crate::slot::{ExclusiveSlot, ExclusiveState};
use crate::time::{MAX_TICKS, Moment, due_limit};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedSlot<S: ExclusiveState> {
    slot: ExclusiveSlot<S>,
    /// `None` if it has not joined a plugin yet.
    #[serde(with = "maybe")]
    now: Option<u64>,
    events: Vec<SavedChange<S>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(bound(serialize = "S: Serialize", deserialize = "S: Deserialize<'de>"))]
struct SavedChange<S> {
    #[serde(with = "or_unit")]
    state: S,
    at: u64,
    change: Change<()>,
}

impl<S: ExclusiveState + Clone + Send + Sync + Serialize> Serialize for StatusSlot<S> {
    fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
        let events = self.pending.iter().filter_map(|SlotChange { state, at, change }| {
            let change = change.map_tag(|_| None)?;
            Some(SavedChange { state: state.clone(), at: at.ticks(), change })
        });
        let now = (!self.is_new).then_some(self.present());
        SavedSlot { slot: self.get(), now, events: events.collect() }.serialize(serializer)
    }
}

impl<'de, S> Deserialize<'de> for StatusSlot<S>
where
    S: ExclusiveState + Clone + Send + Sync + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedSlot { slot, now, events } = SavedSlot::deserialize(deserializer)?;
        let (mut this, clock) = (Self::from(slot), now.unwrap_or(0));
        if clock > due_limit::<S::Time>(MAX_TICKS) {
            return Err(D::Error::custom("`now` is past the clock's range"));
        }
        this.set_up(&(), clock);
        this.is_new = now.is_none();
        for SavedChange { state, at, change } in events {
            let change = change.map_tag(|()| None).filter(|_| at <= due_limit::<S::Time>(clock));
            let error = || D::Error::custom("a waiting event is after `now`, or is not a slot's");
            this.push(SlotChange { state, at: Moment::new(at), change: change.ok_or_else(error)? });
        }
        Ok(this)
    }
}
