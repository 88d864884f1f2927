use bevy_ecs::prelude::{DetectChangesMut, Entity, EntityCommands, EntityWorldMut, World};

use super::run::{Timed, mark_dirty};
use super::{Refused, StatusClock, StatusEffects, StatusSlot, effects};
use crate::call::{Application, Effect, IntoApplication, Signal};
use crate::refusal::Refusal;
use crate::set::EffectsMut;
use crate::slot::{Applied, ExclusiveSlot, ExclusiveState};
use crate::time::Span;

/// Changes an entity's effects or slot through `Commands` or an `EntityWorldMut`, adding the
/// component if need be.
///
/// A command for a despawned entity changes nothing. One that comes before its plugin's rules waits
/// for them. One whose plugin is missing panics.
///
/// ```
/// use bevy_ecs::prelude::{Commands, Entity};
/// use statusfx::bevy::StatusCommands;
/// use statusfx::{Effect, Signal};
///
/// statusfx::effects! {
///     enum Fx { Poison, Sleep }
///     enum GameSignal: Signal { Hit }
/// }
///
/// fn stab(commands: &mut Commands, rogue: Entity, orc: Entity) {
///     commands
///         .entity(orc)
///         .signal::<Fx>(Signal::new(GameSignal::Hit).party(rogue))
///         .edit_effects(|effects| effects.remove(Fx::Sleep))
///         .apply_effect(Fx::Poison.by(rogue));
/// }
/// ```
pub trait StatusCommands {
    /// Applies an effect, or sends [`Refused`].
    fn apply_effect<E>(&mut self, application: impl IntoApplication<E, Entity>) -> &mut Self
    where
        E: Effect + Send + Sync + 'static;

    /// Sends a signal to the effects of type `E`. The plugin applies what their triggers aim at
    /// other entities.
    fn signal<E>(&mut self, signal: impl Into<Signal<E::Signal, Entity>>) -> &mut Self
    where
        E: Effect + Send + Sync + 'static;

    /// Makes any other change to the effects. What `edit` returns is dropped.
    fn edit_effects<E, R>(
        &mut self,
        edit: impl FnOnce(&mut EffectsMut<'_, E, Entity>) -> R + Send + 'static,
    ) -> &mut Self
    where
        E: Effect + Send + Sync + 'static;

    /// Applies an exclusive state, or sends [`Refused`].
    fn apply_status<S>(&mut self, state: S, duration: S::Time) -> &mut Self
    where
        S: ExclusiveState + Clone + Send + Sync + 'static;

    /// Makes any other change to the slot: `.edit_slot::<Power>(|slot| _ = slot.clear())`.
    fn edit_slot<S>(&mut self, edit: impl FnOnce(&mut StatusSlot<S>) + Send + 'static) -> &mut Self
    where
        S: ExclusiveState + Clone + Send + Sync + 'static;
}

/// An entity that commands can be given to. Public in name only.
pub trait Target {
    fn run(&mut self, command: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self;
}

impl Target for EntityCommands<'_> {
    fn run(&mut self, command: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self {
        let entity = self.id();
        // Not as an entity command, which for a despawned entity is an error.
        self.commands().queue(move |world: &mut World| command(world, entity));
        self
    }
}

impl Target for EntityWorldMut<'_> {
    fn run(&mut self, command: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self {
        let entity = self.id();
        self.world_scope(|world| command(world, entity));
        self
    }
}

impl<T: Target> StatusCommands for T {
    fn apply_effect<E>(&mut self, application: impl IntoApplication<E, Entity>) -> &mut Self
    where
        E: Effect + Send + Sync + 'static,
    {
        let application: Application<E, Entity> = application.into();
        self.run(move |world, entity| effects::apply(world, entity, application))
    }

    fn signal<E>(&mut self, signal: impl Into<Signal<E::Signal, Entity>>) -> &mut Self
    where
        E: Effect + Send + Sync + 'static,
    {
        let signal = signal.into();
        self.edit_effects::<E, _>(move |effects| effects.signal(signal))
    }

    fn edit_effects<E, R>(
        &mut self,
        edit: impl FnOnce(&mut EffectsMut<'_, E, Entity>) -> R + Send + 'static,
    ) -> &mut Self
    where
        E: Effect + Send + Sync + 'static,
    {
        let call = move |effects: &mut StatusEffects<E>| _ = effects.edit(edit);
        self.run(move |world, entity| effects::edit(world, entity, call))
    }

    fn apply_status<S>(&mut self, state: S, duration: S::Time) -> &mut Self
    where
        S: ExclusiveState + Clone + Send + Sync + 'static,
    {
        let span = Span::duration(duration);
        self.run(move |world, entity| {
            let applied = change_slot(world, entity, |slot| slot.apply_span(state.clone(), span));
            if let Applied::Refused(reason) = applied.unwrap_or(Applied::Refused(Refusal::NoEntity))
            {
                world.write_message(Refused { entity, what: state, reason });
            }
        })
    }

    fn edit_slot<S>(&mut self, edit: impl FnOnce(&mut StatusSlot<S>) + Send + 'static) -> &mut Self
    where
        S: ExclusiveState + Clone + Send + Sync + 'static,
    {
        self.run(move |world, entity| _ = change_slot(world, entity, edit))
    }
}

/// `None` if the entity is gone.
fn change_slot<S: ExclusiveState + Clone + Send + Sync + 'static, R>(
    world: &mut World,
    entity: Entity,
    call: impl FnOnce(&mut StatusSlot<S>) -> R,
) -> Option<R> {
    let name = core::any::type_name::<S>();
    let has_plugin = world.contains_resource::<StatusClock<ExclusiveSlot<S>>>();
    assert!(has_plugin, "add a `SlotPlugin` for `{name}` first");
    let mut target = world.get_entity_mut(entity).ok()?;
    let Some(mut changed) = target.get_mut::<StatusSlot<S>>() else {
        let mut slot = StatusSlot::default();
        let result = call(&mut slot);
        if slot != StatusSlot::default() {
            target.insert(slot);
        }
        return Some(result);
    };
    let slot = changed.bypass_change_detection();
    let before = (slot.pending_count(), slot.due());
    let result = call(slot);
    if (slot.pending_count(), slot.due()) != before {
        changed.set_changed();
    }
    if !changed.link().is_set() {
        mark_dirty::<StatusSlot<S>>(world, entity);
    }
    Some(result)
}
