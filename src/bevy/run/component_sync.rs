//! What a plugin keeps in step with an entity's effects: markers, stats and cues.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::panic::AssertUnwindSafe;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::error::ErrorContext;
use bevy_ecs::prelude::{BevyError, Entity, World};

/// Lists the entities on which a component of the game's has changed since a tick.
pub(crate) type InputScan = Box<dyn FnMut(&World, Tick, &mut Vec<Entity>) + Send + Sync>;

/// It follows the state and not its events, so it is right after an assignment, a rollback or a
/// load too.
pub(crate) trait ComponentSync: Send + Sync {
    /// Brings entities up to date. One may be gone or disabled, or may have no effects.
    fn update(&self, world: &mut World, entities: &[Entity]);

    /// Whether it must follow each event at its own time, and not only the step as a whole.
    fn needs_each_event(&self) -> bool {
        false
    }

    /// If it works on the game's own components: how to find changes in what it reads, and the
    /// component that it writes to. It is called again when there is a new disabling component.
    fn connect(&self, _: &mut World) -> Option<(InputScan, ComponentId)> {
        None
    }
}

#[derive(Clone, Default)]
pub(crate) struct ComponentSyncs(pub Arc<[Arc<dyn ComponentSync>]>);

impl ComponentSyncs {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn need_each_event(&self) -> bool {
        self.0.iter().any(|sync| sync.needs_each_event())
    }

    #[inline]
    pub fn update(&self, world: &mut World, entities: &[Entity]) {
        if !entities.is_empty() {
            self.0.iter().for_each(|sync| sync.update(world, entities));
        }
    }
}

/// Runs code that may call the game's observers. A panic there goes to Bevy's error handler, as a
/// panic in a command does. If the handler only logs it, the run goes on and loses no event.
#[inline]
pub(crate) fn catch_panic(world: &mut World, call: impl FnOnce(&mut World)) {
    if let Err(payload) = std::panic::catch_unwind(AssertUnwindSafe(|| call(world))) {
        let context =
            ErrorContext::Observer { name: "StatusSystems".into(), last_run: world.change_tick() };
        world.fallback_error_handler()(BevyError::panic("Observer panicked", payload), context);
    }
}
