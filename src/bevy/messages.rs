use core::ops::Deref;

use bevy_ecs::prelude::{Entity, EntityEvent, Message};

use crate::call::Effect;
use crate::event::{Change, Event};
use crate::refusal::Refusal;
use crate::slot::ExclusiveState;
use crate::time::Moment;

/// An [`Event`] on an entity, sent both as a message and to observers.
///
/// An observer runs at the event's own time: what it applies starts then, whatever the frame rate.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
pub struct EffectEvent<E: Effect + Send + Sync + 'static> {
    /// Whose effect changed.
    pub entity: Entity,
    /// The change. Its fields can be read straight from this struct.
    pub what: Event<E, Entity>,
}

impl<E: Effect + Send + Sync> Deref for EffectEvent<E> {
    type Target = Event<E, Entity>;

    fn deref(&self) -> &Self::Target {
        &self.what
    }
}

/// What happened to a state in an entity's slot.
#[derive(Clone, Debug, PartialEq)]
pub struct SlotChange<S: ExclusiveState> {
    /// The state.
    pub state: S,
    /// When, on the slot's clock.
    pub at: Moment<S::Time>,
    /// It `Started`, was `Reapplied` or `Retimed`, or `Ended` as expired, evicted or removed.
    /// `Dropped` counts the events past the stream's limit.
    pub change: Change,
}

/// A [`SlotChange`] on an entity, sent as an [`EffectEvent`] is.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
pub struct SlotEvent<S: ExclusiveState + Send + Sync + 'static> {
    /// Whose slot changed.
    pub entity: Entity,
    /// The change. Its fields can be read straight from this struct.
    pub what: SlotChange<S>,
}

impl<S: ExclusiveState + Send + Sync> Deref for SlotEvent<S> {
    type Target = SlotChange<S>;

    fn deref(&self) -> &Self::Target {
        &self.what
    }
}

/// The answer to `apply_effect` or `apply_status`, as a message, if it is a refusal. `T` is the
/// effect or state.
#[derive(Message, Clone, Debug)]
pub struct Refused<T> {
    /// The target, which may have been despawned.
    pub entity: Entity,
    /// What was not applied.
    pub what: T,
    /// Why not.
    pub reason: Refusal,
}
