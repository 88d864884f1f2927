//! The component in serde. It is written as a set is, and read with no rules at hand.

use alloc::boxed::Box;
use core::hash::Hash;

use bevy_ecs::prelude::Entity;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::StatusEffects;
use crate::call::Effect;
use crate::rules::Rules;
use crate::save::{LoadError, Loaded, SavedSet};
use crate::set::EffectSet;

type Saved<E> = SavedSet<E, Entity>;
type Load<E> = fn(&mut EffectSet<E, Entity>, Saved<E>) -> Result<Loaded, LoadError>;
type MapEffects<E> = fn(&mut Saved<E>, &Rules<E>, &mut dyn FnMut(&mut E));

/// A save, with its functions: the plugin asks for no serde of `E`.
#[derive(Clone)]
pub(super) struct PendingLoad<E: Effect + Send + Sync + 'static> {
    pub saved: Saved<E>,
    pub save: fn(&StatusEffects<E>) -> Saved<E>,
    pub map_effects: MapEffects<E>,
    load: Load<E>,
}

impl<E: Effect + Send + Sync> StatusEffects<E> {
    /// Loads the save that waits, if there is one.
    pub(super) fn finish_load(&mut self, rules: &Rules<E>) -> Result<(), LoadError> {
        let Some(pending_load) = &self.pending_load else { return Ok(()) };
        let mut set = EffectSet::with_rules(rules);
        (pending_load.load)(&mut set, pending_load.saved.clone())?;
        set.take_events_of(&mut self.set);
        (self.set, self.pending_load) = (set, None);
        Ok(())
    }
}

impl<E: Effect + Serialize + DeserializeOwned + Send + Sync> StatusEffects<E> {
    /// As [`EffectSet::save`]. The component's own serde form is the same.
    pub fn save(&self) -> SavedSet<E, Entity> {
        match &self.pending_load {
            Some(pending_load) => pending_load.saved.clone(),
            None => self.set.save_at(self.now().ticks()),
        }
    }
}

impl<E: Effect + Hash + Send + Sync> StatusEffects<E> {
    /// As [`EffectSet::state_hash`]. It takes in the sources' `Entity` ids, and of a component that
    /// [waits](Self::is_waiting) only what needs no rules.
    pub fn state_hash(&self) -> u64 {
        self.set.state_hash_at(self.now().ticks())
    }
}

impl<E: Effect + Serialize + DeserializeOwned + Send + Sync> Serialize for StatusEffects<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.save().serialize(serializer)
    }
}

/// It keeps the clock that it was saved with, and [waits](Self::is_waiting) for its plugin's rules.
impl<'de, E> Deserialize<'de> for StatusEffects<E>
where
    E: Effect + Serialize + DeserializeOwned + Send + Sync,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (saved, mut this) = (Saved::deserialize(deserializer)?, Self::default());
        if saved == this.save() {
            return Ok(this);
        }
        this.set.load(saved.clone()).map_err(D::Error::custom)?;
        // They come with the save, in `finish_load`.
        this.set.events().for_each(drop);
        let (save, map_effects, load) = (Self::save, Saved::map_effects, EffectSet::load);
        this.pending_load = Some(Box::new(PendingLoad { saved, save, map_effects, load }));
        this.is_new = false;
        Ok(this)
    }
}
