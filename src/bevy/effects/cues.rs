//! Keeps a child entity for each active effect that the game wants one for.

use alloc::vec::Vec;
use core::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_app::{App, PostUpdate, PreUpdate};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::{
    Bundle, Changed, ChildOf, Commands, Component, Entity, IntoScheduleConfigs, Query, Resource,
    World,
};
use bevy_ecs::reflect::ReflectComponent;
use bevy_reflect::Reflect;

use super::component::StatusEffects;
use crate::bevy::run::{ComponentSync, catch_panic, is_disabled};
use crate::call::{Effect, InstanceId};
use crate::rules::Rules;
use crate::set::LiveEffect;

/// Marks a child that [`with_cue`](crate::bevy::EffectsPlugin::with_cue) has spawned for an effect.
///
/// A copy of a cue, from a scene or a cloned entity, is despawned. The plugin spawns its own.
///
/// ```
/// use bevy_ecs::prelude::{ChildOf, Component, Query};
/// use statusfx::bevy::{Cue, StatusEffects};
///
/// statusfx::effects! { enum Fx { Burn } }
///
/// #[derive(Component)]
/// struct Bar(f32);
///
/// fn drain_bars(mut bars: Query<(&Cue, &ChildOf, &mut Bar)>, all: Query<&StatusEffects<Fx>>) {
///     for (cue, holder, mut bar) in &mut bars {
///         let effect = all.get(holder.parent()).ok().and_then(|effects| effects.get(cue.id()));
///         bar.0 = effect.map_or(0.0, |effect| effect.fill);
///     }
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component)]
pub struct Cue {
    instance: u64,
    /// The entity that it was spawned on. A copy has another here, or none.
    #[reflect(ignore)]
    origin: Option<Entity>,
}

impl Cue {
    /// The instance that it stands for, among its parent's effects.
    pub fn id(&self) -> InstanceId {
        InstanceId::new(self.instance)
    }
}

/// Says that the app despawns the copies of cues.
#[derive(Resource)]
struct DespawnsCopies;

pub(super) fn despawn_copies(app: &mut App) {
    let despawn = |new: Query<'_, '_, (Entity, &Cue), Changed<Cue>>,
                   mut commands: Commands<'_, '_>| {
        let copies = new.iter().filter(|(entity, cue)| cue.origin != Some(*entity));
        copies.for_each(|(entity, _)| commands.entity(entity).try_despawn());
    };
    if !app.world().contains_resource::<DespawnsCopies>() {
        app.register_type::<Cue>().insert_resource(DespawnsCopies);
        // Before the game's own systems, and again before the frame is drawn.
        app.add_systems(PreUpdate, despawn.ambiguous_with_all());
        app.add_systems(PostUpdate, despawn.ambiguous_with_all());
    }
}

/// An active instance that the game was asked about, with all that its answer may rest on.
struct CueEntry<E: Effect> {
    id: InstanceId,
    effect: E,
    level: u8,
    rules: Rules<E>,
    /// `None` if `make` returned no cue for it.
    child: Option<Entity>,
}

pub(super) struct Cues<E: Effect, B, Make> {
    make: Make,
    /// By holder, in order of id. It is not read from `Children`, which a load may overwrite. The lock
    /// is never held while the game's observers run.
    entries: Mutex<EntityHashMap<Vec<CueEntry<E>>>>,
    bundle: PhantomData<fn() -> B>,
}

impl<E: Effect, B, Make> Cues<E, B, Make> {
    pub fn new(make: Make) -> Self {
        Self { make, entries: Mutex::default(), bundle: PhantomData }
    }

    fn entries(&self) -> MutexGuard<'_, EntityHashMap<Vec<CueEntry<E>>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E, B, Make> ComponentSync for Cues<E, B, Make>
where
    E: Effect + PartialEq + Send + Sync + 'static,
    B: Bundle,
    Make: Fn(&LiveEffect<'_, E, Entity>, &World) -> Option<B> + Send + Sync,
{
    fn update(&self, world: &mut World, holders: &[Entity]) {
        holders.iter().for_each(|&holder| catch_panic(world, |world| self.update(world, holder)));
    }
}

impl<E, B, Make> Cues<E, B, Make>
where
    E: Effect + PartialEq + Send + Sync + 'static,
    B: Bundle,
    Make: Fn(&LiveEffect<'_, E, Entity>, &World) -> Option<B>,
{
    fn update(&self, world: &mut World, holder: Entity) {
        let effects = world.get::<StatusEffects<E>>(holder);
        let effects = effects.filter(|set| !set.is_waiting() && !is_disabled(world, holder));
        let (mut by_holder, mut spawns) = (self.entries(), Vec::new());
        let entries = by_holder.entry(holder).or_default();
        let (mut stale, mut index) = (Vec::new(), 0);
        let active = effects.iter().flat_map(|own| own.iter().map(|live| (live, own.set.rules())));
        for (live, rules) in active.filter(|(live, _)| !live.dormant) {
            let is_current = |entry: &CueEntry<E>| {
                (entry.id, &entry.effect, entry.level) == (live.id, live.effect, live.level)
                    && entry.rules.is(rules)
                    && entry.child.is_none_or(|child| world.entities().contains(child))
            };
            while entries.get(index).is_some_and(|old| old.id <= live.id && !is_current(old)) {
                stale.extend(entries.remove(index).child);
            }
            if !entries.get(index).is_some_and(is_current) {
                let cue = (self.make)(&live, world)
                    .map(|bundle| (world.entity_allocator().alloc(), bundle));
                let (id, effect, child) =
                    (live.id, live.effect.clone(), cue.as_ref().map(|cue| cue.0));
                entries.insert(
                    index,
                    CueEntry { id, effect, level: live.level, rules: rules.clone(), child },
                );
                spawns.extend(cue.map(|cue| (id, cue)));
            }
            index += 1;
        }
        stale.extend(entries.drain(index..).filter_map(|entry| entry.child));
        if entries.is_empty() {
            by_holder.remove(&holder);
        }
        drop(by_holder);

        // All exist before any of the game's observers runs, since one may end their effects at once.
        spawns.iter().for_each(|(_, (child, _))| _ = world.spawn_empty_at(*child));
        stale.into_iter().for_each(|child| _ = world.try_despawn(child));
        for (id, (child, bundle)) in spawns {
            let cue = Cue { instance: id.get(), origin: Some(child) };
            // In two steps, so that the game's observers find it among its parent's children.
            _ = world.get_entity_mut(child).map(|mut child| _ = child.insert(ChildOf(holder)));
            _ = world.get_entity_mut(child).map(|mut child| _ = child.insert((cue, bundle)));
        }
    }
}
