use core::{marker::PhantomData, time::Duration};

use bevy_ecs::prelude::Resource;
use derive_where::derive_where;

use crate::table::Store;
use crate::time::{GameTime, Moment};

/// A time type that ticks in nanoseconds, and so can follow Bevy's `Time`.
pub trait Seconds: GameTime {}

impl Seconds for f32 {}
impl Seconds for f64 {}
impl Seconds for Duration {}

/// How much time has passed for one plugin: `StatusClock<EffectSet<Fx, Entity>>`, or
/// `StatusClock<ExclusiveSlot<Power>>`.
///
/// A new component sets its own clock by it. Roll it back with the components, so that one which is
/// added during a replay gets the same stamps again.
#[derive(Resource)]
#[derive_where(Clone, Copy, Debug)]
pub struct StatusClock<S: Store + 'static> {
    pub(super) now: u64,
    #[derive_where(skip)]
    store: PhantomData<fn() -> S>,
}

impl<S: Store> StatusClock<S> {
    pub(super) fn new() -> Self {
        Self { now: 0, store: PhantomData }
    }

    /// Now; in an observer, the event's own time.
    pub fn now(&self) -> Moment<S::Time> {
        Moment::new(self.now)
    }
}
