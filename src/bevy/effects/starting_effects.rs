use alloc::vec::Vec;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::{Component, Entity, World};
use bevy_ecs::world::DeferredWorld;

use super::commands::apply;
use super::component::StatusEffects;
use super::rules::EffectRules;
use crate::call::{Application, Effect, IntoApplication};

/// Effects to apply as soon as it is on an entity, for a bundle or a required component.
///
/// Each is applied as by [`apply_effect`](crate::bevy::StatusCommands::apply_effect), and then this
/// component is removed. In a world with no plugin, such as one of templates, it stays.
///
/// ```
/// use bevy_ecs::prelude::{Commands, Component};
/// use statusfx::Effect;
/// use statusfx::bevy::StartingEffects;
///
/// statusfx::effects! { enum Fx { Thorns, Rage, Haste } }
///
/// #[derive(Component)]
/// struct Orc;
///
/// fn spawn(mut commands: Commands) {
///     commands.spawn((Orc, StartingEffects::new([Fx::Thorns, Fx::Rage])));
///     commands.spawn((Orc, StartingEffects::new([Fx::Thorns]).and(Fx::Haste.lasting(3.0))));
/// }
/// ```
// In a sparse set, so that its removal moves no other component.
#[derive(Component, Clone, Debug)]
#[component(storage = "SparseSet", on_insert = on_insert::<E>)]
#[require(StatusEffects<E>)]
pub struct StartingEffects<E: Effect + Send + Sync + 'static>(Vec<Application<E, Entity>>);

impl<E: Effect + Send + Sync> StartingEffects<E> {
    /// These effects or applications, in this order.
    pub fn new(effects: impl IntoIterator<Item: IntoApplication<E, Entity>>) -> Self {
        Self(effects.into_iter().map(Into::into).collect())
    }

    /// One more, after the others.
    #[must_use]
    pub fn and(mut self, application: impl IntoApplication<E, Entity>) -> Self {
        self.0.push(application.into());
        self
    }
}

fn on_insert<E: Effect + Send + Sync + 'static>(
    mut world: DeferredWorld<'_>,
    context: HookContext,
) {
    if world.contains_resource::<EffectRules<E>>() {
        world.commands().queue(move |world: &mut World| start::<E>(world, context.entity));
    }
}

pub(super) fn start<E: Effect + Send + Sync + 'static>(world: &mut World, entity: Entity) {
    let taken =
        world.get_entity_mut(entity).ok().and_then(|mut own| own.take::<StartingEffects<E>>());
    taken.into_iter().flat_map(|list| list.0).for_each(|effect| apply(world, entity, effect));
}
