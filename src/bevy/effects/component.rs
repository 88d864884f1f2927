use core::fmt;

use bevy_ecs::entity::{EntityMapper, MapEntities};
use bevy_ecs::prelude::{Component, Entity};

use crate::bevy::per_type::{field_mapper, get_or_insert};
#[cfg(feature = "serde")]
use crate::bevy::reflect::{
    ReflectComponent, ReflectDefault, ReflectDeserialize, ReflectSerialize,
};
use crate::bevy::run::{ClockLink, Timed, on_add, on_discard, on_insert, queue_sync};
use crate::call::Effect;
use crate::rules::Rules;
use crate::set::{EffectSet, Effects, EffectsMut};
use crate::time::Moment;

/// The component that holds an entity's effects of type `E`. Their sources are entities.
///
/// It has the calls and reads of an [`EffectSet`], and the plugin ticks it. It is plain data with
/// its own clock and pending events, so it can be assigned, swapped, cloned and compared. With the
/// `serde` feature it is `Serialize`, `Deserialize` and `Reflect`, if `E` is the first two. It counts
/// as changed when something happens to it, not when time passes.
///
/// ```
/// use bevy_ecs::prelude::Query;
/// use statusfx::Effect;
/// use statusfx::bevy::StatusEffects;
///
/// statusfx::effects! { enum Fx { Wet, Chilled } }
///
/// fn frost_nova(mut targets: Query<&mut StatusEffects<Fx>>) {
///     for mut effects in &mut targets {
///         if effects.remove(Fx::Wet).is_done() {
///             effects.apply(Fx::Chilled.lasting(4.0));
///         }
///     }
/// }
/// ```
///
/// One from `default()` or from a save [waits](Self::is_waiting) until its plugin gives it rules.
// Fields in this order, so that a call finds the link beside the start of the set.
#[derive(Component)]
#[component(summary_tick, map_entities, on_add = on_add::<Self>, on_discard = on_discard::<Self>)]
#[component(on_insert = on_insert::<Self>, on_remove = queue_sync::<Self>)]
#[cfg_attr(
    feature = "serde",
    derive(bevy_reflect::Reflect),
    reflect(opaque, type_path = false, no_field_bounds, Component, Default, Clone, Serialize, Deserialize, Debug),
    reflect(where E: serde::Serialize + serde::de::DeserializeOwned)
)]
#[repr(C)]
pub struct StatusEffects<E: Effect + Send + Sync + 'static> {
    pub(super) link: ClockLink,
    /// Whether it has yet to set its clock by a plugin's.
    pub(super) is_new: bool,
    pub(super) set: EffectSet<E, Entity>,
    /// A save that waits for the rules. `set` then holds as much of it as needs none.
    #[cfg(feature = "serde")]
    pub(super) pending_load: Option<alloc::boxed::Box<super::save::PendingLoad<E>>>,
}

impl<E: Effect + Send + Sync> StatusEffects<E> {
    /// An empty one that takes calls at once, before it is on an entity. It comes under its
    /// plugin's rules when it gets there.
    pub fn with_rules(rules: &Rules<E>) -> Self {
        EffectSet::with_rules(rules).into()
    }

    /// Whether it has no rules yet. If so, its time stands still, it has no tags or modifiers, and
    /// calls are refused as [`NoRules`](crate::Refusal::NoRules).
    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.set.has_no_rules()
    }

    /// Its clock, which stamps its events.
    pub fn now(&self) -> Moment<E::Time> {
        Moment::new(self.link.present(self.set.now().ticks()))
    }

    /// The view that a set and a table give too, for code that serves them all.
    #[inline]
    pub fn view(&self) -> Effects<'_, E, Entity> {
        self.set.view_at(self.now().ticks())
    }

    /// Lends the effects as a set and a table do, for code that serves them all.
    #[inline]
    pub fn edit<R>(&mut self, edit: impl FnOnce(&mut EffectsMut<'_, E, Entity>) -> R) -> R {
        if self.is_waiting() {
            return edit(&mut self.set.refusing_view());
        }
        self.change(|set| set.edit(edit))
    }

    #[inline]
    pub(super) fn change<R>(&mut self, change: impl FnOnce(&mut EffectSet<E, Entity>) -> R) -> R {
        self.link.report_call();
        self.update_clock();
        change(&mut self.set)
    }
}

/// Its effects keep their remaining time, and its stamps follow the clock of its new plugin.
impl<E: Effect + Send + Sync> From<EffectSet<E, Entity>> for StatusEffects<E> {
    fn from(set: EffectSet<E, Entity>) -> Self {
        Self {
            link: ClockLink::NONE,
            is_new: true,
            set,
            #[cfg(feature = "serde")]
            pending_load: None,
        }
    }
}

impl<E: Effect + Send + Sync> Default for StatusEffects<E> {
    fn default() -> Self {
        Self::with_rules(get_or_insert(Rules::placeholder))
    }
}

impl<E: Effect + Send + Sync> Clone for StatusEffects<E> {
    fn clone(&self) -> Self {
        let mut set = self.set.clone();
        *set.clock_mut() = self.now().ticks();
        Self {
            link: ClockLink::NONE,
            set,
            #[cfg(feature = "serde")]
            pending_load: self.pending_load.clone(),
            ..*self
        }
    }

    /// A snapshot for rollback, which reuses the memory of the one it overwrites.
    fn clone_from(&mut self, source: &Self) {
        self.leave_entity();
        self.is_new = source.is_new;
        #[cfg(feature = "serde")]
        self.pending_load.clone_from(&source.pending_load);
        self.set.clone_from(&source.set);
        *self.set.clock_mut() = source.now().ticks();
    }
}

/// An assignment runs none of Bevy's hooks, but it drops the old value.
impl<E: Effect + Send + Sync> Drop for StatusEffects<E> {
    fn drop(&mut self) {
        self.leave_entity();
    }
}

/// The same effects, clock and pending events, whatever the rules: all that a save holds.
impl<E: Effect + PartialEq + Send + Sync> PartialEq for StatusEffects<E> {
    fn eq(&self, other: &Self) -> bool {
        #[cfg(feature = "serde")]
        if let Some(load) = self.pending_load.as_ref().or(other.pending_load.as_ref()) {
            return (load.save)(self) == (load.save)(other);
        }
        self.now() == other.now() && self.set.is_same_at(&other.set, self.now().ticks())
    }
}

/// It maps sources and parties. It maps the effects' own fields too, if their plugin was added
/// [`with_mapped_fields`](crate::bevy::EffectsPlugin::with_mapped_fields).
impl<E: Effect + Send + Sync> MapEntities for StatusEffects<E> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        #[cfg(feature = "serde")]
        if let Some(load) = &mut self.pending_load {
            load.saved.map_sources(|&source| mapper.get_mapped(source));
        }
        self.change(|set| set.map_sources(|&source| mapper.get_mapped(source)));
        if let Some(map) = field_mapper::<E>() {
            #[cfg(feature = "serde")]
            if let Some(load) = &mut self.pending_load {
                (load.map_effects)(&mut load.saved, self.set.rules(), &mut |effect| {
                    map(effect, mapper)
                });
            }
            self.set.map_effects(|effect| map(effect, mapper));
        }
    }
}

impl<E: Effect + Send + Sync> fmt::Debug for StatusEffects<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
