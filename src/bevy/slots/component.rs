use alloc::collections::VecDeque;
use core::fmt;

use bevy_ecs::entity::{EntityMapper, MapEntities};
use bevy_ecs::prelude::Component;

use crate::bevy::SlotChange;
use crate::bevy::per_type::field_mapper;
#[cfg(feature = "serde")]
use crate::bevy::reflect::{
    ReflectComponent, ReflectDefault, ReflectDeserialize, ReflectSerialize,
};
use crate::bevy::run::{ClockLink, Timed, on_add, on_discard, on_insert};
use crate::event::{Change, EndReason};
use crate::refusal::Refusal;
use crate::slot::{Applied, ExclusiveSlot, ExclusiveState};
use crate::time::{Span, TimeError};

/// The component that holds an entity's exclusive state of type `S`.
///
/// It is plain data, as [`StatusEffects`](crate::bevy::StatusEffects) is. Its calls are those of an
/// [`ExclusiveSlot`], and what they do goes out as [`SlotEvent`](crate::bevy::SlotEvent)s when the
/// plugin next runs.
///
/// ```
/// use statusfx::ExclusiveState;
/// use statusfx::bevy::StatusSlot;
///
/// #[derive(Clone, PartialEq)]
/// struct Star;
/// impl ExclusiveState for Star {
///     type Time = f32;
/// }
///
/// let mut slot = StatusSlot::default();
/// slot.apply(Star, 5.0);
/// assert_eq!(slot.get().remaining(), 5.0);
/// ```
#[derive(Component)]
#[component(summary_tick, map_entities, on_add = on_add::<Self>)]
#[component(on_insert = on_insert::<Self>, on_discard = on_discard::<Self>)]
#[cfg_attr(
    feature = "serde",
    derive(bevy_reflect::Reflect),
    reflect(opaque, type_path = false, no_field_bounds, Component, Default, Clone, Serialize, Deserialize, PartialEq),
    reflect(where S: serde::Serialize + serde::de::DeserializeOwned)
)]
pub struct StatusSlot<S: ExclusiveState + Clone + Send + Sync + 'static> {
    /// Its timer is on the clock `now`.
    pub(super) slot: ExclusiveSlot<S>,
    pub(super) now: u64,
    /// A set's queue would not do: it ranks pulses above notices, and holds events four times as large.
    pub(super) pending: VecDeque<SlotChange<S>>,
    pub(super) link: ClockLink,
    /// Whether it has yet to set its clock by a plugin's.
    pub(super) is_new: bool,
}

impl<S: ExclusiveState + Clone + Send + Sync> StatusSlot<S> {
    /// One that has just entered `state`, for a bundle: `commands.spawn(StatusSlot::with(Star, 5.0))`.
    /// It is empty if [`apply`](Self::apply) would refuse the duration.
    pub fn with(state: S, duration: S::Time) -> Self {
        let mut slot = Self::default();
        slot.apply(state, duration);
        slot
    }

    /// A copy of the slot as it stands now, for its remaining time and the other reads.
    #[inline]
    pub fn get(&self) -> ExclusiveSlot<S> {
        self.slot.clone().moved(self.present(), 0)
    }

    /// As [`ExclusiveSlot::has`].
    #[inline]
    pub fn has(&self, state: &S) -> bool {
        self.slot.has(state)
    }

    /// As [`ExclusiveSlot::apply`].
    pub fn apply(&mut self, state: S, duration: S::Time) -> Applied<S> {
        self.apply_span(state, Span::duration(duration))
    }

    /// As [`ExclusiveSlot::apply_until_removed`].
    pub fn apply_until_removed(&mut self, state: S) -> Applied<S> {
        self.apply_span(state, Ok(Span::ENDLESS))
    }

    /// As [`ExclusiveSlot::clear`].
    pub fn clear(&mut self) -> Option<S> {
        self.begin_call();
        self.slot.clear().inspect(|state| self.report(state, Change::Ended(EndReason::Removed)))
    }

    /// As [`ExclusiveSlot::shorten`].
    pub fn shorten(&mut self, by: S::Time) -> Result<Option<S>, Refusal> {
        self.begin_call();
        let (due, ended) = (self.due(), self.slot.shorten_at(self.now, by)?);
        match (&ended, self.slot.state.clone()) {
            (Some(state), _) => self.report(state, Change::Ended(EndReason::Expired)),
            (None, Some(state)) if self.due() != due => self.report(&state, Change::Retimed),
            (None, _) => {}
        }
        Ok(ended)
    }

    pub(crate) fn apply_span(&mut self, state: S, duration: Result<Span, TimeError>) -> Applied<S> {
        self.begin_call();
        let applied = self.slot.apply_at(self.now, state.clone(), duration);
        match &applied {
            Applied::Started => self.report(&state, Change::Started),
            Applied::Extended => self.report(&state, Change::Reapplied),
            Applied::Replaced(old) => {
                self.report(old, Change::Ended(EndReason::Evicted));
                self.report(&state, Change::Started);
            }
            Applied::Refused(_) => {}
        }
        applied
    }

    pub(super) fn present(&self) -> u64 {
        self.link.present(self.now)
    }
}

/// It maps the state's own fields, if its plugin was added
/// [`with_mapped_fields`](crate::bevy::SlotPlugin::with_mapped_fields).
impl<S: ExclusiveState + Clone + Send + Sync> MapEntities for StatusSlot<S> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Some(map) = field_mapper::<S>() {
            let of_events = self.pending.iter_mut().map(|event| &mut event.state);
            self.slot.state.iter_mut().chain(of_events).for_each(|state| map(state, mapper));
        }
    }
}

impl<S: ExclusiveState + Clone + Send + Sync> From<ExclusiveSlot<S>> for StatusSlot<S> {
    fn from(slot: ExclusiveSlot<S>) -> Self {
        Self { slot, now: 0, pending: VecDeque::new(), link: ClockLink::NONE, is_new: true }
    }
}

impl<S: ExclusiveState + Clone + Send + Sync> Default for StatusSlot<S> {
    fn default() -> Self {
        ExclusiveSlot::new().into()
    }
}

impl<S: ExclusiveState + Clone + Send + Sync> Clone for StatusSlot<S> {
    fn clone(&self) -> Self {
        let (slot, pending) = (self.slot.clone(), self.pending.clone());
        Self { slot, now: self.present(), pending, link: ClockLink::NONE, is_new: self.is_new }
    }
}

/// The same state, clock and pending events.
impl<S: ExclusiveState + Clone + Send + Sync> PartialEq for StatusSlot<S> {
    fn eq(&self, other: &Self) -> bool {
        (&self.slot, self.present(), &self.pending)
            == (&other.slot, other.present(), &other.pending)
    }
}

impl<S: ExclusiveState + Clone + Send + Sync + fmt::Debug> fmt::Debug for StatusSlot<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slot = self.get();
        f.debug_tuple("StatusSlot").field(&slot.state()).field(&slot.remaining()).finish()
    }
}
