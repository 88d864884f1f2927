//! Finds the changes that run none of a component's hooks.

use alloc::vec::Vec;

use bevy_ecs::change_detection::{AtomicTick, Tick};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::{
    Add, Commands, Component, DetectChanges, Entity, Insert, Observer, On, QueryState, Ref, Remove,
    World,
};

use super::bits::{BLOCK, negative_indices};

/// Finds the enabled entities whose `T` has changed. Bevy's `Changed` filter does the same one
/// entity at a time, and this goes through the change ticks of a whole table.
pub(crate) struct ChangeScan<T: Component>(QueryState<(Entity, Ref<'static, T>)>);

impl<T: Component> ChangeScan<T> {
    pub fn new(world: &mut World) -> Self {
        Self(world.query())
    }

    pub fn for_each(&mut self, world: &World, since: Tick, mut visit: impl FnMut(Entity, &T)) {
        let now = world.read_change_tick();
        let age = |tick: Tick| now.get().wrapping_sub(tick.get());
        let is_new = |tick: &Tick| age(*tick) < age(since);
        let (id, tables) = (world.component_id::<T>(), &world.storages().tables);
        let summary = |table| tables.get(table)?.get_summary_tick(id?).map(AtomicTick::get);
        self.0.update_archetypes(world);
        if self.0.matched_tables().all(|table| summary(table).is_some_and(|tick| !is_new(&tick))) {
            return;
        }
        let Ok(tables) = self.0.contiguous_iter(world) else {
            // A sparse set, for `T` or for a disabling component, leaves no whole tables to scan.
            let all = self.0.iter(world);
            let changed = all.filter(|(_, value)| is_new(&value.last_changed()));
            return changed.for_each(|(entity, value)| visit(entity, &value));
        };
        for (entities, values) in tables {
            let ticks = values.changed_ticks_slice();
            let mut check = |row: usize| {
                if is_new(&ticks[row]) {
                    visit(entities[row], &values[row]);
                }
            };
            // The sign of a difference finds every new tick, as long as `since` is not very old.
            let blocks = if age(since) < 1 << 31 { ticks.as_chunks::<BLOCK>().0 } else { &[] };
            for (block, ticks) in blocks.iter().enumerate() {
                let offsets =
                    negative_indices(ticks, |tick| since.get().wrapping_sub(tick.get()) as i32);
                offsets.for_each(|offset| check(block * BLOCK + offset));
            }
            (blocks.len() * BLOCK..ticks.len()).for_each(check);
        }
    }
}

/// A scan since this tick finds every component.
pub(crate) fn oldest_tick(world: &World) -> Tick {
    Tick::new(world.read_change_tick().get().wrapping_sub(Tick::MAX.get() + (1 << 28)))
}

/// Every entity with a `T`, by index. A query would miss the disabled ones.
pub(crate) fn holders<T: Component>(world: &mut World) -> Vec<Entity> {
    let component = world.register_component::<T>();
    let archetypes = world.archetypes().iter().filter(|archetype| archetype.contains(component));
    let mut entities: Vec<_> =
        archetypes.flat_map(|archetype| archetype.entities()).map(|row| row.id()).collect();
    entities.sort_unstable_by_key(|entity| entity.index_u32());
    entities
}

fn disabling_ids(world: &World) -> impl Iterator<Item = ComponentId> {
    world.get_resource().into_iter().flat_map(DefaultQueryFilters::disabling_ids)
}

/// Whether it has `Disabled`, or a disabling component of the game's.
pub(crate) fn is_disabled(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(|row| disabling_ids(world).any(|id| row.contains_id(id)))
}

/// Observers that run a command for each entity that is disabled or enabled, or that gets a component
/// which the plugin writes to.
#[derive(Default)]
pub(super) struct Watch {
    observers: Vec<Entity>,
    id_count: usize,
}

impl Watch {
    /// Starts to watch anew if the game has despawned the observers, or has registered another
    /// disabling component. Returns whether it did, since it may then have missed a change.
    pub fn renew(&mut self, world: &mut World, command: fn(&mut World, Entity)) -> bool {
        let is_alive = |&observer: &Entity| world.entities().contains_spawned(observer);
        if self.id_count == disabling_ids(world).count() && self.observers.iter().all(is_alive) {
            return false;
        }
        self.observers.drain(..).for_each(|observer| _ = world.try_despawn(observer));
        let ids: Vec<_> = disabling_ids(world).collect();
        self.id_count = ids.len();
        let queue = move |entity, mut commands: Commands<'_, '_>| {
            commands.queue(move |world: &mut World| command(world, entity));
        };
        let observers = [
            Observer::new(move |on: On<Add<()>>, commands: Commands| queue(on.entity, commands)),
            Observer::new(move |on: On<Remove<()>>, commands: Commands| queue(on.entity, commands)),
        ];
        let spawn = |observer: Observer| world.spawn(observer.with_components(ids.clone())).id();
        self.observers.extend(observers.map(spawn));
        true
    }

    /// Also watches for the insertion of this component, until the next renewal.
    pub fn add_insertion(
        &mut self,
        world: &mut World,
        id: ComponentId,
        command: fn(&mut World, &[Entity]),
    ) {
        let observer = Observer::new(move |on: On<Insert<()>>, mut commands: Commands| {
            let entity = on.entity;
            commands.queue(move |world: &mut World| command(world, &[entity]));
        });
        self.observers.push(world.spawn(observer.with_component(id)).id());
    }
}
