//! Keeps one plugin's links and deadlines true, whatever the game does to its components.

use alloc::{sync::Arc, vec::Vec};
use core::{marker::PhantomData, mem};

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityIndex;
use bevy_ecs::prelude::{Component, DetectChangesMut, Entity, Mut, QueryState, World};
use bevy_ecs::reflect::ReflectComponent;
use bevy_reflect::Reflect;

use super::changes::{ChangeScan, Watch, holders, oldest_tick};
use super::component_sync::{ComponentSyncs, InputScan};
use super::deadlines::Deadlines;
use super::guard::Depth;
use super::link::{ClockLink, DirtyLists, SharedClock};
use super::sources::{SourceList, Sources};
use super::timed::{Shared, Timed, on_switch, sync_components};
use super::visits::Visit;
use crate::bevy::StatusClock;

/// An entity's position among the events of one instant: the lowest goes first.
///
/// Without it, entities go by their index, after all those that have one. Peers whose entity ids
/// differ get the same results if each entity has an id here that they share.
///
/// ```
/// use bevy_ecs::prelude::Commands;
/// use statusfx::bevy::StatusOrder;
///
/// fn spawn_bomb(commands: &mut Commands, network_id: u64) {
///     commands.spawn(StatusOrder(network_id));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[reflect(Component)]
pub struct StatusOrder(pub u64);

/// How many components are prefetched at a time.
pub(super) const BATCH: usize = 16;

pub(super) struct Tracker<C: Timed> {
    pub clock: Arc<SharedClock>,
    pub deadlines: Deadlines,
    pub sources: Sources,
    pub syncs: ComponentSyncs,
    /// It leaves out disabled entities.
    pub query: QueryState<&'static mut C>,
    /// The entities whose synced components are out of date.
    pub out_of_date: Vec<Entity>,
    /// Set when the links or deadlines can no longer be trusted.
    pub must_restart: bool,
    has_order_keys: bool,
    scan: ChangeScan<C>,
    input_scans: Vec<InputScan>,
    last_scan: Tick,
    last_input_scan: Tick,
    watch: Watch,
    /// Kept for its memory.
    dirty: DirtyLists,
}

impl<C: Timed> Tracker<C> {
    pub fn new(world: &mut World, syncs: ComponentSyncs) -> Self {
        let (clock, component) = (SharedClock::new(), PhantomData);
        let shared = Shared::<C> { clock: clock.clone(), syncs: syncs.clone(), component };
        world.insert_resource(shared);
        let mut tracker = Self {
            clock,
            deadlines: Deadlines::default(),
            sources: Sources::default(),
            syncs,
            query: world.query(),
            out_of_date: Vec::new(),
            must_restart: true,
            has_order_keys: false,
            scan: ChangeScan::new(world),
            input_scans: Vec::new(),
            last_scan: oldest_tick(world),
            last_input_scan: oldest_tick(world),
            watch: Watch::default(),
            dirty: DirtyLists::default(),
        };
        tracker.renew_observers(world);
        tracker
    }

    fn renew_observers(&mut self, world: &mut World) {
        if self.watch.renew(world, on_switch::<C>) {
            // A query keeps the disabling components that there were when it was made.
            (self.query, self.scan) = (world.query(), ChangeScan::new(world));
            let connections: Vec<_> =
                self.syncs.0.iter().filter_map(|sync| sync.connect(world)).collect();
            self.input_scans.clear();
            for (scan, output) in connections {
                self.input_scans.push(scan);
                self.watch.add_insertion(world, output, sync_components::<C>);
            }
            (self.must_restart, self.last_input_scan) = (true, oldest_tick(world));
        }
    }

    /// Finds every entity that was changed since the last call, and sets its deadline to now.
    pub fn take_changes(&mut self, world: &mut World) {
        self.has_order_keys = world.component_id::<StatusOrder>().is_some();
        self.renew_observers(world);
        if self.must_restart {
            self.restart(world);
        }
        // A call says itself that it was made. This finds the components that were moved here.
        let clock = &self.clock;
        self.scan.for_each(world, self.last_scan, |entity, component| {
            if !component.link().is_for(clock, entity) {
                clock.mark_dirty(entity.index());
            }
        });
        self.forget_changes(world);
        self.take_dirty(world, Self::set_due_now);
        // This tracker and `Shared` hold the clock, beside the linked components.
        // Any further link is in a component that was moved out of the world, as by `mem::take`. Its
        // time must stand still, and the only way to reach it is to stop the whole clock.
        if Arc::strong_count(&self.clock) != self.deadlines.linked_count() + 2 {
            self.restart(world);
            self.take_dirty(world, Self::set_due_now);
        }
        let since = mem::replace(&mut self.last_input_scan, world.increment_change_tick());
        self.input_scans.iter_mut().for_each(|scan| scan(world, since, &mut self.out_of_date));
    }

    /// Says that no component has been moved since the last scan.
    pub fn forget_changes(&mut self, world: &mut World) {
        self.last_scan = world.increment_change_tick();
    }

    /// Starts a new shared clock, and marks every entity dirty so that it is linked to that.
    fn restart(&mut self, world: &mut World) {
        mem::replace(&mut self.clock, SharedClock::new()).stop();
        world.resource_mut::<Shared<C>>().clock = self.clock.clone();
        (self.deadlines, self.sources, self.must_restart) = Default::default();
        holders::<C>(world).iter().for_each(|entity| self.clock.mark_dirty(entity.index()));
    }

    /// Links or stops the dirty entities. It passes each that runs to `on_dirty`, perhaps many
    /// times, and says whether its deadline is new.
    #[inline]
    pub fn take_dirty(
        &mut self,
        world: &mut World,
        mut on_dirty: impl FnMut(&mut Self, &World, EntityIndex, bool),
    ) {
        if self.clock.dirty_count() == 0 {
            return;
        }
        let mut dirty = mem::take(&mut self.dirty);
        self.clock.take_dirty(&mut dirty);
        // A component that was moved here has left another entity.
        for &index in &dirty.others {
            let entity = world.entities().resolve_from_index(index);
            if let Some(mut component) = world.get_mut::<C>(entity)
                && !component.link().is_for(&self.clock, entity)
                && component.link().is_set()
            {
                component.bypass_change_detection().leave_entity();
            }
        }
        self.clock.take_replaced(&mut dirty);
        dirty.replaced.sort_by_key(|entry| entry.0.index_u32());
        for &index in &dirty.others {
            let (entity, was_linked) =
                (world.entities().resolve_from_index(index), self.deadlines.is_linked(index));
            let is_new = self.find(world, entity).is_none() || !was_linked;
            let is_replaced = was_linked
                && world.get::<C>(entity).is_some_and(|component| !component.link().is_set());
            if !is_new || self.link(world, entity) {
                let first =
                    dirty.replaced.partition_point(|entry| entry.0.index_u32() < index.index());
                let old = dirty.replaced.get(first).filter(|entry| entry.0.index() == index);
                if is_replaced
                    && old.is_none_or(|entry| entry.0 == entity)
                    && let Some(mut component) = world.get_mut::<C>(entity)
                {
                    component.correct(old.map(|entry| &*entry.1 as _));
                }
                on_dirty(self, world, index, is_new);
            } else {
                self.deadlines.remove(index);
                self.sources.set(index, SourceList::new());
                self.out_of_date.extend((!self.syncs.is_empty()).then_some(entity));
            }
        }
        for &index in &dirty.called {
            if self.deadlines.is_linked(index) {
                on_dirty(self, world, index, false);
            }
        }
        self.dirty = dirty;
    }

    /// Has the entity visited at the start of the next step, and synced before that is over.
    #[inline]
    pub fn set_due_now(&mut self, world: &World, index: EntityIndex, _: bool) {
        self.deadlines.set(index, self.clock.now());
        if !self.syncs.is_empty() {
            self.out_of_date.push(world.entities().resolve_from_index(index));
        }
    }

    /// Brings the synced components of those entities up to date.
    #[inline]
    pub fn sync_components(&mut self, world: &mut World) {
        if !self.out_of_date.is_empty() {
            let mut entities = mem::take(&mut self.out_of_date);
            // The game's observers of markers go in the same order as those of events.
            if self.syncs.need_each_event() {
                entities.sort_by_cached_key(|entity| {
                    (self.order_key(world, entity.index()), entity.index_u32())
                });
            }
            self.syncs.update(world, &entities);
            entities.clear();
            self.out_of_date = entities;
        }
    }

    /// Gives the entity's component its rules and links it or, if it cannot run, stops it. Returns
    /// whether it runs.
    fn link(&mut self, world: &mut World, entity: Entity) -> bool {
        let Some(mut component) = world.get_mut::<C>(entity) else { return false };
        component.bypass_change_detection().unlink();
        let plugin_clock = world.resource::<StatusClock<C::Store>>().now;
        let is_enabled = self.query.get(world, entity).is_ok();
        let (Some(setup), Some(mut component)) = (C::setup(world), world.get_mut::<C>(entity))
        else {
            return false;
        };
        if !component.is_set_up(&setup) {
            component.bypass_change_detection().set_up(&setup, plugin_clock);
            if !component.is_set_up(&setup) {
                return false;
            }
            // A system may have read it since it was assigned, under its old rules.
            component.set_changed();
        }
        if is_enabled {
            let (now, link) = component.bypass_change_detection().clock_and_link();
            *link = ClockLink::new(&self.clock, entity, *now);
            self.deadlines.add(entity.index());
            self.schedule(entity.index(), &component);
        }
        is_enabled
    }

    /// The entity's component, if it is enabled and linked.
    #[inline]
    pub fn find<'w>(&mut self, world: &'w mut World, entity: Entity) -> Option<Mut<'w, C>> {
        self.query.get_mut(world, entity).ok().filter(|c| c.link().is_for(&self.clock, entity))
    }

    /// Sets the deadline for the component's next timer, and notes the sources that it needs.
    #[inline(always)]
    pub fn schedule(&mut self, index: EntityIndex, component: &C) {
        self.deadlines.set(index, component.deadline().max(self.clock.now()));
        if let Some(sources) = component.needed_sources() {
            self.sources.set(index, sources);
        }
    }

    /// Asks for the memory of some components, so that their cache misses overlap.
    #[inline]
    pub fn prefetch(&mut self, world: &World, batch: impl Iterator<Item = EntityIndex>) {
        let (query, mut found) = (self.query.query(world), [None; BATCH]);
        for (index, found) in batch.zip(&mut found) {
            *found = query.get(world.entities().resolve_from_index(index)).ok();
            found.inspect(|component| component.prefetch());
        }
        found.iter().flatten().for_each(|component| component.prefetch_contents());
    }

    #[inline]
    pub fn order_key(&self, world: &World, index: EntityIndex) -> u64 {
        let key = || world.get::<StatusOrder>(world.entities().resolve_from_index(index));
        self.has_order_keys.then(key).flatten().map_or(u64::MAX, |key| key.0)
    }

    /// A visit for the entity's deadline. It has that depth only if it is at the present instant.
    #[inline]
    pub fn make_visit(&mut self, world: &World, index: EntityIndex, depth: Depth) -> Visit {
        let (time, order_key) = (self.deadlines.get(index), self.order_key(world, index));
        let Depth { reactions, aims } =
            if time > self.clock.now() { Depth::default() } else { depth };
        Visit {
            time,
            reactions,
            order_key,
            index: index.index(),
            aims,
            sequence_number: self.deadlines.next_sequence_number(index),
        }
    }

    /// Lists the entities whose deadlines may be at or before `limit`, in same-instant order.
    pub fn list_due(&mut self, world: &World, limit: u64, due: &mut Vec<EntityIndex>) {
        due.clear();
        self.deadlines.list_due(limit, due);
        if self.has_order_keys {
            due.sort_by_cached_key(|&index| self.order_key(world, index));
        }
    }
}
