//! Takes one plugin's components through one step.

use alloc::vec::Vec;
use core::cmp::Ordering;

use bevy_ecs::entity::EntityIndex;
use bevy_ecs::prelude::{DetectChangesMut, Entity, Messages, Mut, World};

use super::component_sync::{ComponentSyncs, catch_panic};
use super::deadlines::NO_DEADLINE;
use super::guard::{Depth, Guard};
use super::timed::{EventHook, TimeOf, Timed};
use super::tracker::{BATCH, Tracker};
use super::visits::VisitQueue;
use crate::bevy::StatusClock;
use crate::time::{LimitAction, MAX_TICKS, due_limit};

/// An instant, as a share of the step, since plugins may count in different units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StepFraction {
    offset: u64,
    dt: u64,
}

impl StepFraction {
    /// The same instant in a step of `dt` ticks.
    fn offset_in(self, dt: u64) -> u64 {
        match self.dt {
            _ if self.dt == dt => self.offset,
            0 => 0,
            from_dt => (u128::from(self.offset) * u128::from(dt) / u128::from(from_dt)) as u64,
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        if self.dt == other.dt {
            return self.offset.cmp(&other.offset);
        }
        let scaled = |at: Self, by: Self| u128::from(at.offset) * u128::from(by.dt.max(1));
        scaled(self, other).cmp(&scaled(other, self))
    }
}

/// One plugin's part of a step, whatever its component.
pub(super) trait AnyRunner: Send + Sync {
    /// Sees to the components that the game has changed, and lets no time pass.
    fn take_changes(&mut self, world: &mut World);

    /// Begins a step. Returns whether anything can react to its events while it is under way.
    fn begin(&mut self, world: &mut World, dt: u64) -> bool;

    /// Takes the whole step at once, for when nothing can react. It stands beside the ordered run
    /// because a horde takes about two thirds of the time this way.
    fn run_at_once(&mut self, world: &mut World);

    /// Queues the entities that are due in the step, for when it stops at each event. Returns how many
    /// entities run.
    fn queue_due(&mut self, world: &mut World) -> usize;

    /// The instant and depth of the first visit in the queue.
    fn next(&self) -> Option<(StepFraction, u32)>;

    fn move_to(&mut self, world: &mut World, instant: StepFraction);

    /// Sends the events of the first entity in the queue. Returns the depth of what they caused.
    fn visit(&mut self, world: &mut World, guard: &mut Guard) -> Depth;

    /// Queues the entities that reactions have changed.
    fn queue_dirty(&mut self, world: &mut World, guard: &mut Guard, depth: Depth);

    /// Ends the effects of despawned sources. Returns whether there were any.
    fn end_despawned_sources(&mut self, world: &mut World) -> bool;

    /// Moves the clocks to the end of the step, and writes its messages. It calls none of the game's code, as it runs after a
    /// panic too.
    fn end(&mut self, world: &mut World);

    /// After a panic, makes the next step look at every entity.
    fn recover(&mut self);

    /// Brings the synced components up to date with all that has happened so far.
    fn sync_components(&mut self, world: &mut World);
}

pub(super) struct Runner<C: Timed> {
    tracker: Tracker<C>,
    /// The shared clock and the `StatusClock` at the start of the step, and the step's duration.
    start: u64,
    plugin_start: u64,
    dt: u64,
    queue: VisitQueue,
    hook: Option<EventHook<C>>,
    /// The entities whose events wait for the next step, since they were part of a runaway.
    deferred: Vec<EntityIndex>,
    /// The step's messages so far, and those that are yet to be sorted by their offset in the step.
    messages: Vec<C::Message>,
    unsorted: Vec<(u64, C::Message)>,
    /// Kept for its memory.
    due: Vec<EntityIndex>,
}

impl<C: Timed> Runner<C> {
    pub fn new(world: &mut World, syncs: ComponentSyncs) -> Self {
        let (queue, hook, deferred, messages, unsorted, due) = Default::default();
        let (tracker, start, plugin_start, dt) = (Tracker::new(world, syncs), 0, 0, 0);
        Self { tracker, start, plugin_start, dt, queue, hook, deferred, messages, unsorted, due }
    }

    /// The last time at which a timer belongs to this step.
    fn limit(&self) -> u64 {
        due_limit::<TimeOf<C>>(self.start + self.dt)
    }

    fn set_clocks(&self, world: &mut World, offset: u64) {
        self.tracker.clock.set_now(self.start + offset);
        world.resource_mut::<StatusClock<C::Store>>().now = self.plugin_start + offset;
    }

    /// Takes the whole step for some entities, whose cache misses overlap. It does nothing, and returns
    /// false, if one of them is gone or disabled.
    #[inline]
    fn collect_batch<const N: usize>(
        &mut self,
        world: &mut World,
        batch: &[EntityIndex; N],
    ) -> bool {
        let entities = batch.map(|index| world.entities().resolve_from_index(index));
        let Ok(components) = self.tracker.query.get_many_mut(world, entities) else { return false };
        components.iter().for_each(|component| component.prefetch());
        components.iter().for_each(|component| component.prefetch_contents());
        entities
            .into_iter()
            .zip(components)
            .for_each(|(entity, component)| self.collect_events(entity, component));
        true
    }

    #[inline(never)]
    fn collect_events(&mut self, entity: Entity, mut changed: Mut<'_, C>) {
        let index = entity.index();
        if !changed.link().is_for(&self.tracker.clock, entity) {
            return self.tracker.clock.mark_dirty(index);
        }
        let component = changed.bypass_change_detection();
        let (start, target) = (component.link().local_time(self.start), component.update_clock());
        for _ in 0..component.pending_count() {
            self.messages
                .extend(component.next_event(entity, start, target, false).map(|next| next.1));
        }
        let has_timer = component.due() <= due_limit::<TimeOf<C>>(target);
        let (mut offset, mut only_pulses) = (0, true);
        while has_timer
            && let Some((at, message)) = component.next_event(entity, start, target, false)
        {
            only_pulses &= C::is_pulse(&message);
            offset = at.saturating_sub(start).max(offset);
            self.unsorted.push((offset, message));
        }
        self.tracker.schedule(index, component);
        if has_timer {
            changed.set_changed();
        }
        if !only_pulses && !self.tracker.syncs.is_empty() {
            self.tracker.out_of_date.push(entity);
        }
    }

    /// Sends an entity's events of one instant. Each is taken only when its turn has come, since an
    /// observer may despawn, disable or copy the entity. Returns whether one was aimed at another.
    #[inline]
    fn send_entity_events(
        &mut self,
        world: &mut World,
        guard: &mut Guard,
        index: EntityIndex,
        depth: Depth,
    ) -> bool {
        let entity = world.entities().resolve_from_index(index);
        let (mut remaining, mut has_aimed) = (None, false);
        while remaining != Some(0) {
            let Some(mut changed) = self.tracker.find(world, entity) else {
                self.tracker.deadlines.set(index, NO_DEADLINE);
                self.tracker.clock.mark_dirty(index);
                break;
            };
            let component = changed.bypass_change_detection();
            let (now, pending_before) = (component.update_clock(), component.pending_count());
            let action = if remaining.is_none() {
                guard.check_limits(entity, depth, pending_before)
            } else {
                LimitAction::Deliver
            };
            if action != LimitAction::Deliver {
                component.drop_pending_events();
            }
            if action == LimitAction::CutQuietly {
                self.tracker
                    .deadlines
                    .set(index, component.deadline().max(self.tracker.clock.now() + 1));
                self.deferred.push(index);
                break;
            }
            let event = component.next_event(entity, now, now, true).map(|next| next.1);
            let pending = component.pending_count();
            let needs_update = pending_before == 0
                && event.as_ref().is_some_and(|event| pending > 0 || !C::is_pulse(event));
            remaining = Some(if event.is_none() {
                0
            } else {
                remaining.map_or(pending, |remaining| remaining - 1)
            });
            if remaining == Some(0) {
                self.tracker.schedule(index, component);
                if pending > 0 {
                    self.tracker.deadlines.set(index, self.tracker.clock.now());
                }
            }
            if pending_before == 0 && event.is_some() {
                changed.set_changed();
            }
            if needs_update {
                self.tracker.syncs.update(world, &[entity]);
            }
            if let Some(message) = event {
                has_aimed |= self.send(world, guard, entity, message, depth);
            }
        }
        has_aimed
    }

    /// Returns whether the event was aimed at another entity.
    #[inline]
    fn send(
        &mut self,
        world: &mut World,
        guard: &mut Guard,
        entity: Entity,
        mut message: C::Message,
        depth: Depth,
    ) -> bool {
        let (mut is_aimed, calls) = (false, self.tracker.clock.dirty_count());
        catch_panic(world, |world| {
            C::react(world, &mut message, || {
                is_aimed = true;
                guard.can_aim(entity, depth)
            });
            if world.entities().contains_spawned(entity) {
                self.messages.push(message.clone());
                if guard.can_run_observers(calls) {
                    self.hook.inspect(|hook| hook(world, &message));
                    world.trigger_ref(&mut message);
                    world.flush();
                }
            }
        });
        is_aimed
    }
}

impl<C: Timed> AnyRunner for Runner<C> {
    fn take_changes(&mut self, world: &mut World) {
        self.tracker.take_changes(world);
        self.tracker.sync_components(world);
    }

    fn begin(&mut self, world: &mut World, dt: u64) -> bool {
        self.tracker.must_restart |= self.tracker.clock.now() + dt > MAX_TICKS;
        self.tracker.take_changes(world);
        self.start = self.tracker.clock.now();
        self.plugin_start = world.resource::<StatusClock<C::Store>>().now;
        let setup = C::setup(world);
        self.dt = if setup.is_some() && self.plugin_start + dt <= MAX_TICKS { dt } else { 0 };

        let observers = |key| world.observers().try_get_observers(key);
        let is_observed = world.event_key::<C::Message>().and_then(observers).is_some_and(|all| {
            !all.global_observers().is_empty() || !all.entity_observers().is_empty()
        });
        is_observed || setup.as_ref().is_some_and(C::reacts) || self.tracker.syncs.need_each_event()
    }

    fn run_at_once(&mut self, world: &mut World) {
        self.set_clocks(world, self.dt);
        let mut due = core::mem::take(&mut self.due);
        self.tracker.list_due(world, self.limit(), &mut due);
        for batch in due.chunks(BATCH) {
            if !batch.try_into().is_ok_and(|batch| self.collect_batch::<BATCH>(world, batch)) {
                for &index in batch {
                    if !self.collect_batch(world, &[index]) {
                        self.tracker.clock.mark_dirty(index);
                    }
                }
            }
        }
        self.due = due;
        if !self.unsorted.is_sorted_by_key(|&(offset, _)| offset) {
            self.unsorted.sort_by_cached_key(|&(offset, _)| offset);
        }
        self.tracker.forget_changes(world);
    }

    fn queue_due(&mut self, world: &mut World) -> usize {
        self.tracker.take_dirty(world, Tracker::set_due_now);
        self.hook = C::event_hook(world);
        let limit = self.limit();
        self.tracker.list_due(world, limit, &mut self.due);
        let visit = |&index: &EntityIndex| self.tracker.make_visit(world, index, Depth::default());
        self.queue.fill(self.due.iter().map(visit).filter(|visit| visit.time <= limit));
        self.tracker.deadlines.linked_count()
    }

    #[inline]
    fn next(&self) -> Option<(StepFraction, u32)> {
        let visit = self.queue.peek()?;
        Some((
            StepFraction { offset: visit.time.saturating_sub(self.start), dt: self.dt },
            visit.reactions,
        ))
    }

    fn move_to(&mut self, world: &mut World, instant: StepFraction) {
        let offset = instant.offset_in(self.dt).min(due_limit::<TimeOf<C>>(self.dt));
        if self.start + offset > self.tracker.clock.now() {
            self.set_clocks(world, offset);
        }
    }

    fn visit(&mut self, world: &mut World, guard: &mut Guard) -> Depth {
        if guard.can_run_observers(0) {
            self.tracker.sync_components(world);
        }
        if let Some(batch) = self.queue.next_batch(BATCH) {
            self.tracker.prefetch(world, batch);
        }
        let Some(visit) = self.queue.pop() else { return Depth::default() };
        let (index, depth) =
            (visit.index(), Depth { reactions: visit.reactions, aims: visit.aims });
        let mut caused = Depth { reactions: depth.reactions.saturating_add(1), ..depth };
        if self.tracker.deadlines.is_current(index, visit.time, visit.sequence_number) {
            caused.aims += u32::from(self.send_entity_events(world, guard, index, depth));
            if self.tracker.deadlines.get(index) <= self.limit() {
                self.queue.push(self.tracker.make_visit(world, index, caused));
            }
        }
        caused
    }

    #[inline]
    fn queue_dirty(&mut self, world: &mut World, guard: &mut Guard, depth: Depth) {
        guard.count_calls(self.tracker.clock.dirty_count());
        self.tracker.take_dirty(world, |tracker, world, index, is_new| {
            let is_queued = !is_new && tracker.deadlines.get(index) == tracker.clock.now();
            tracker.set_due_now(world, index, is_new);
            if !is_queued {
                self.queue.push(tracker.make_visit(world, index, depth));
            }
        });
    }

    fn end_despawned_sources(&mut self, world: &mut World) -> bool {
        let pairs = self.tracker.sources.take_despawned(world);
        for &(holder, source) in &pairs {
            if let Some(mut component) = world.get_mut::<C>(holder) {
                component.end_source(source);
            }
        }
        !pairs.is_empty()
    }

    fn end(&mut self, world: &mut World) {
        self.set_clocks(world, self.dt);
        self.deferred.drain(..).for_each(|index| self.tracker.clock.mark_dirty(index));
        self.queue.fill(core::iter::empty());
        if !self.messages.is_empty() || !self.unsorted.is_empty() {
            let mut messages = world.resource_mut::<Messages<C::Message>>();
            messages.extend(self.messages.drain(..));
            messages.extend(self.unsorted.drain(..).map(|(_, message)| message));
        }
    }

    fn recover(&mut self) {
        self.tracker.must_restart = true;
    }

    fn sync_components(&mut self, world: &mut World) {
        self.tracker.sync_components(world);
    }
}
