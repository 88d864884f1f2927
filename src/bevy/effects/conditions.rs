//! Run conditions that ask for one effect.

use core::marker::PhantomData;

use bevy_ecs::prelude::{Entity, FromWorld, Local, Query, Res, Resource, World};
use bevy_ecs::query::QueryFilter;

use super::component::StatusEffects;
use crate::bevy::EffectEvent;
use crate::call::{Effect, IntoSelect, Select};
use crate::event::Change;

/// A run condition: whether an entity that passes the filter `F` has such an effect active.
///
/// ```
/// use bevy_app::{App, Update};
/// use bevy_ecs::prelude::{Component, IntoScheduleConfigs, With};
/// use statusfx::bevy::any_has_effect;
///
/// statusfx::effects! { enum Fx { Drunk } }
///
/// #[derive(Component)]
/// struct Player;
///
/// fn sway_camera() {}
///
/// let is_drunk = any_has_effect::<Fx, With<Player>>(Fx::Drunk);
/// App::new().add_systems(Update, sway_camera.run_if(is_drunk));
/// ```
pub fn any_has_effect<E: Effect + Send + Sync + 'static, F: QueryFilter + 'static>(
    selector: impl IntoSelect<E, Entity>,
) -> impl Fn(Query<'_, '_, &StatusEffects<E>, F>) -> bool + Clone + Send + Sync + 'static {
    let selector: Select<E, Entity> = selector.into();
    move |query| query.iter().any(|effects| effects.has(selector.clone()))
}

/// A run condition for an observer of [`EffectEvent`]s: whether the event is about this effect,
/// whatever its payload. A `StatChanged` is about no effect.
///
/// ```
/// use bevy_app::App;
/// use bevy_ecs::prelude::{ObserverSystemExt, On};
/// use statusfx::bevy::{EffectEvent, event_is_about};
///
/// statusfx::effects! { enum Fx { Burn, Poison } }
///
/// fn crackle(event: On<EffectEvent<Fx>>) {
///     println!("the burn on {}: {:?}", event.entity, event.change);
/// }
///
/// App::new().add_observer(crackle.run_if(event_is_about(Fx::Burn)));
/// ```
pub fn event_is_about<E: Effect + Send + Sync + 'static>(
    effect: E,
) -> impl Fn(Local<'_, AsksForEffect<E>>, Res<'_, CurrentEffect<E>>) -> bool
+ Clone
+ Send
+ Sync
+ 'static {
    move |_, current| current.0.as_ref().is_some_and(|other| other.same_as(&effect))
}

/// The effect of the event that observers are hearing, which Bevy does not show to their
/// conditions. Public in name only.
#[derive(Resource)]
pub struct CurrentEffect<E: Effect + Send + Sync + 'static>(Option<E>);

impl<E: Effect + Send + Sync> CurrentEffect<E> {
    pub(super) fn set(world: &mut World, event: &EffectEvent<E>) {
        world.resource_mut::<Self>().0 =
            (event.change != Change::StatChanged).then(|| event.effect.clone());
    }
}

/// Adds that resource when a condition is set up, so that a game with none pays nothing. Public in
/// name only.
pub struct AsksForEffect<E>(PhantomData<E>);

impl<E: Effect + Send + Sync + 'static> FromWorld for AsksForEffect<E> {
    fn from_world(world: &mut World) -> Self {
        world.get_resource_or_insert_with(|| CurrentEffect::<E>(None));
        Self(PhantomData)
    }
}
