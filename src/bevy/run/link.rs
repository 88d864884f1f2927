//! How a component knows the time, although the plugin does not visit it on each run.
//!
//! A running component is linked to its plugin's shared clock. It reads the present from there, and
//! says there when it is called or dropped. A link is never copied, compared or saved, so a copy of
//! the component stands still until a plugin links it.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use core::{any::Any, mem};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_ecs::entity::{Entity, EntityIndex};

use crate::time::MAX_TICKS;

/// The time that has passed for a plugin's linked components. Unlike its `StatusClock`, it is never
/// rolled back. Bevy orders every write before the reads, so the atomics need not.
pub(crate) struct SharedClock {
    now: AtomicU64,
    /// The number of dirty entries, to be read without the lock.
    dirty_count: AtomicUsize,
    /// `None` once it is stopped.
    dirty: Mutex<Option<DirtyLists>>,
}

/// The entities that are marked dirty. One may be here many times.
#[derive(Default)]
pub(super) struct DirtyLists {
    /// Their linked components were called.
    pub called: Vec<EntityIndex>,
    /// Their components may be new, gone, disabled or enabled.
    pub others: Vec<EntityIndex>,
    /// What each component that has left its entity had reported, in case another takes its place.
    pub replaced: Vec<(Entity, Box<dyn Any + Send + Sync>)>,
}

impl SharedClock {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            now: 0.into(),
            dirty_count: 0.into(),
            dirty: Some(DirtyLists::default()).into(),
        })
    }

    #[inline]
    pub fn now(&self) -> u64 {
        self.now.load(Relaxed)
    }

    pub fn set_now(&self, now: u64) {
        self.now.store(now, Relaxed);
    }

    #[inline]
    fn dirty(&self) -> MutexGuard<'_, Option<DirtyLists>> {
        self.dirty.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Marks this entity dirty.
    pub fn mark_dirty(&self, entity: EntityIndex) {
        self.record(|dirty| dirty.others.push(entity));
    }

    #[inline]
    fn record(&self, push: impl FnOnce(&mut DirtyLists)) {
        if let Some(dirty) = &mut *self.dirty() {
            push(dirty);
            self.dirty_count.store(self.dirty_count() + 1, Relaxed);
        }
    }

    #[inline]
    pub fn dirty_count(&self) -> usize {
        self.dirty_count.load(Relaxed)
    }

    /// Moves the dirty entities into `lists`, whose memory the clock keeps in exchange.
    pub(super) fn take_dirty(&self, lists: &mut DirtyLists) {
        lists.called.clear();
        lists.others.clear();
        lists.replaced.clear();
        if let Some(dirty) = &mut *self.dirty() {
            mem::swap(dirty, lists);
            self.dirty_count.store(0, Relaxed);
        }
    }

    /// Adds the replacements since [`take_dirty`](Self::take_dirty) to `lists`.
    pub(super) fn take_replaced(&self, lists: &mut DirtyLists) {
        self.dirty().iter_mut().for_each(|dirty| lists.replaced.append(&mut dirty.replaced));
    }

    /// From now on nobody moves it or listens to it.
    pub fn stop(&self) {
        *self.dirty() = None;
    }
}

pub(crate) struct ClockLink {
    clock: Option<Arc<SharedClock>>,
    /// How far the component's clock is ahead of the shared one.
    offset: i64,
    entity: Entity,
}

impl ClockLink {
    pub const NONE: Self = Self { clock: None, offset: 0, entity: Entity::PLACEHOLDER };

    /// For a component whose own clock stands at `now`.
    pub fn new(clock: &Arc<SharedClock>, entity: Entity, now: u64) -> Self {
        let offset = now.wrapping_sub(clock.now()) as i64;
        Self { clock: Some(clock.clone()), offset, entity }
    }

    #[inline]
    pub fn is_set(&self) -> bool {
        self.clock.is_some()
    }

    /// False for a component that was moved here from another entity or world.
    #[inline]
    pub fn is_for(&self, clock: &Arc<SharedClock>, entity: Entity) -> bool {
        self.clock.as_ref().is_some_and(|local| Arc::ptr_eq(local, clock)) && self.entity == entity
    }

    /// The component's present. With no link that is `stored`, the time of its last change.
    #[inline]
    pub fn present(&self, stored: u64) -> u64 {
        self.clock.as_ref().map_or(stored, |clock| self.local_time(clock.now()))
    }

    /// What the component's clock shows when the shared one shows `shared`.
    #[inline]
    pub fn local_time(&self, shared: u64) -> u64 {
        shared.saturating_add_signed(self.offset).min(MAX_TICKS)
    }

    /// What the shared clock shows when the component's shows `local`.
    #[inline]
    pub fn shared_time(&self, local: u64) -> u64 {
        local.saturating_sub_signed(self.offset)
    }

    /// Tells the plugin what the component had reported, as it leaves its entity.
    pub fn report_replacement(&self, reported: impl Any + Send + Sync) {
        if let Some(clock) = &self.clock {
            clock.record(|dirty| dirty.replaced.push((self.entity, Box::new(reported))));
        }
    }

    /// Tells the plugin that the component was called.
    #[inline]
    pub fn report_call(&self) {
        if let Some(clock) = &self.clock {
            clock.record(|dirty| dirty.called.push(self.entity.index()));
        }
    }
}

/// An assignment runs none of Bevy's hooks, but it drops the old value.
impl Drop for ClockLink {
    #[inline]
    fn drop(&mut self) {
        self.clock.iter().for_each(|clock| clock.mark_dirty(self.entity.index()));
    }
}
