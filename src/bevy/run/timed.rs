//! What a run needs of a component, and the hooks that both components share.

use alloc::sync::Arc;
use core::{any::Any, marker::PhantomData};

use bevy_ecs::component::Mutable;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::{Component, DetectChangesMut, Entity, Event, Message, Resource, World};
use bevy_ecs::world::DeferredWorld;

use super::changes::is_disabled;
use super::component_sync::ComponentSyncs;
use super::deadlines::NO_DEADLINE;
use super::link::{ClockLink, SharedClock};
use super::sources::SourceList;
use crate::bevy::StatusClock;
use crate::table::Store;
use crate::time::{MAX_TICKS, due_limit};

pub(super) type TimeOf<C> = <<C as Timed>::Store as Store>::Time;

pub(super) type EventHook<C> = fn(&mut World, &<C as Timed>::Message);

/// A component with a clock and a stream of events.
pub(crate) trait Timed: Component<Mutability = Mutable> + Sized {
    /// The core's name for it, which is the key of its [`StatusClock`].
    type Store: Store + 'static;
    type Message: Message + Clone + for<'a> Event<Trigger<'a>: Default>;
    type Refused: Message;
    /// What it needs of its plugin in order to run, such as rules.
    type Setup: Send + Sync;

    /// `None` while the plugin waits for its rules.
    fn setup(world: &World) -> Option<Self::Setup>;

    fn is_set_up(&self, setup: &Self::Setup) -> bool;

    /// Takes the plugin's rules and, if it is new, the time from the plugin's `clock`. It does nothing
    /// if it cannot run under those rules.
    fn set_up(&mut self, setup: &Self::Setup, clock: u64);

    fn link(&self) -> &ClockLink;

    /// Its own clock, and its link. While it is linked, that clock lags until `update_clock` is called.
    fn clock_and_link(&mut self) -> (&mut u64, &mut ClockLink);

    /// When its next timer falls due.
    fn due(&self) -> u64;

    fn pending_count(&self) -> usize;

    /// Cuts the pending events of a runaway, and leaves one that counts them.
    fn drop_pending_events(&mut self);

    /// The next event up to `target`, with its stamp. Unless the game `reacts`, pulses may fold.
    fn next_event(
        &mut self,
        entity: Entity,
        start: u64,
        target: u64,
        reacts: bool,
    ) -> Option<(u64, Self::Message)>;

    /// Whether this event leaves all that a `ComponentSync` can see as it was.
    fn is_pulse(_: &Self::Message) -> bool {
        false
    }

    /// Asks for the memory of the component itself.
    fn prefetch(&self) {}

    /// Asks for the memory that the component points to.
    fn prefetch_contents(&self) {}

    /// Whether the plugin itself reacts to events, so that they must come one at a time.
    fn reacts(_: &Self::Setup) -> bool {
        false
    }

    /// The plugin's reaction to an event, just before it goes out. It asks before it aims anything at
    /// another entity.
    fn react(_: &mut World, _: &mut Self::Message, _may_aim: impl FnOnce() -> bool) {}

    /// What to call before each event, if the conditions of observers ask about it.
    fn event_hook(_: &World) -> Option<EventHook<Self>> {
        None
    }

    /// The entities whose despawning would end something here, if its rules allow for any.
    fn needed_sources(&self) -> Option<SourceList> {
        None
    }

    fn end_source(&mut self, _: Entity) {}

    /// Unlinks it as it leaves its entity, and tells the plugin what it had reported.
    fn leave_entity(&mut self) {
        self.unlink();
    }

    /// Queues the events for a game that knows what a replaced component had `reported`. That is `None` if
    /// the game still holds the component.
    fn correct(&mut self, _reported: Option<&dyn Any>) {}

    /// Moves its own clock up to the present, and returns that.
    #[inline]
    fn update_clock(&mut self) -> u64 {
        let (now, link) = self.clock_and_link();
        *now = link.present(*now);
        *now
    }

    /// When its next timer falls due, on the shared clock.
    #[inline]
    fn deadline(&self) -> u64 {
        match self.due() {
            due if due > due_limit::<TimeOf<Self>>(MAX_TICKS) => NO_DEADLINE,
            due => self.link().shared_time(due).min(NO_DEADLINE),
        }
    }

    /// Stops its clock at the present.
    fn unlink(&mut self) {
        self.update_clock();
        *self.clock_and_link().1 = ClockLink::NONE;
    }
}

/// The part of a plugin's runner that hooks and commands can reach, even during a run.
#[derive(Resource)]
pub(super) struct Shared<C: Timed> {
    pub clock: Arc<SharedClock>,
    pub syncs: ComponentSyncs,
    pub component: PhantomData<C>,
}

/// Marks this entity dirty, if there is a plugin.
pub(crate) fn mark_dirty<C: Timed>(world: &World, entity: Entity) {
    if let Some(shared) = world.get_resource::<Shared<C>>() {
        shared.clock.mark_dirty(entity.index());
    }
}

fn syncs<C: Timed>(world: &World) -> Option<ComponentSyncs> {
    Some(&world.get_resource::<Shared<C>>()?.syncs).filter(|syncs| !syncs.is_empty()).cloned()
}

/// Brings the entities' markers, stats and cues up to date.
pub(crate) fn sync_components<C: Timed>(world: &mut World, entities: &[Entity]) {
    if let Some(syncs) = syncs::<C>(world) {
        syncs.update(world, entities);
    }
}

/// Gives the component its rules before any `Add` observer runs. With no plugin it does nothing.
pub(crate) fn on_add<C: Timed>(mut world: DeferredWorld<'_>, context: HookContext) {
    let clock = world.get_resource::<StatusClock<C::Store>>().map(|clock| clock.now);
    if let (Some(clock), Some(setup)) = (clock, C::setup(&world))
        && let Some(mut component) = world.get_mut::<C>(context.entity)
        && !component.is_set_up(&setup)
    {
        component.set_up(&setup, clock);
    }
}

/// Bevy skips `on_add` for a component that replaces another.
pub(crate) fn on_insert<C: Timed>(mut world: DeferredWorld<'_>, context: HookContext) {
    on_add::<C>(world.reborrow(), context);
    mark_dirty::<C>(&world, context.entity);
    queue_sync::<C>(world, context);
}

pub(crate) fn on_discard<C: Timed>(mut world: DeferredWorld<'_>, context: HookContext) {
    if let Some(mut component) = world.get_mut::<C>(context.entity) {
        component.bypass_change_detection().leave_entity();
    }
    // The entity's link may be in another value by now, if the game has swapped the two.
    mark_dirty::<C>(&world, context.entity);
}

/// This is also the hook for a component that is removed.
pub(crate) fn queue_sync<C: Timed>(mut world: DeferredWorld<'_>, context: HookContext) {
    if let Some(syncs) = syncs::<C>(&world) {
        world.commands().queue(move |world: &mut World| syncs.update(world, &[context.entity]));
    }
}

/// For an entity that was just disabled or enabled.
pub(super) fn on_switch<C: Timed>(world: &mut World, entity: Entity) {
    let is_enabled = !is_disabled(world, entity);
    if let Some(mut component) = world.get_mut::<C>(entity) {
        // A system that follows `Changed` has missed whatever happened to it while it was disabled.
        if is_enabled {
            component.set_changed();
        }
        mark_dirty::<C>(world, entity);
    }
    sync_components::<C>(world, &[entity]);
}
