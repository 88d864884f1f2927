//! Takes the plugins of a schedule through one step together.

use alloc::{boxed::Box, vec::Vec};
use core::{mem, panic::AssertUnwindSafe};
use std::panic::{catch_unwind, resume_unwind};

use bevy_ecs::prelude::{Resource, World};

use super::guard::{Depth, Guard};
use super::runner::{AnyRunner, StepFraction};

/// Every plugin's runner, in the order in which they were added.
#[derive(Resource, Default)]
pub(super) struct Runners {
    entries: Vec<Entry>,
    /// Kept for its memory.
    active: Vec<ActiveRunner>,
}

struct Entry {
    /// `None` while it runs.
    runner: Option<Box<dyn AnyRunner>>,
    /// The step that it is about to take.
    dt: Option<u64>,
}

struct ActiveRunner {
    index: usize,
    dt: u64,
    started: bool,
    runner: Box<dyn AnyRunner>,
}

impl Runners {
    /// Returns its index.
    pub fn add(&mut self, runner: Box<dyn AnyRunner>) -> usize {
        self.entries.push(Entry { runner: Some(runner), dt: None });
        self.entries.len() - 1
    }

    pub fn request_step(&mut self, index: usize, dt: u64) {
        self.entries[index].dt = Some(dt);
    }
}

/// Sends every plugin's pending events now, and lets no time pass.
///
/// Events otherwise wait in their component for [`StatusSystems`](super::StatusSystems). This is
/// for a game that must hear of them while that is paused, or between turns. It is both a system
/// and a command.
///
/// ```
/// use bevy_app::{App, Last};
/// use statusfx::bevy::send_events;
///
/// App::new().add_systems(Last, send_events);
/// ```
pub fn send_events(world: &mut World) {
    with_runners(world, |_| Some(0), step);
}

/// Takes the steps that the plugins of this schedule have asked for.
pub(super) fn run_requested(world: &mut World) {
    with_runners(world, |entry| entry.dt.take(), step);
}

/// Sees to the components that were assigned or called directly, which runs no hook.
pub(super) fn take_changes(world: &mut World) {
    let work = |world: &mut World, active: &mut [ActiveRunner]| {
        active.iter_mut().for_each(|entry| entry.runner.take_changes(world));
    };
    with_runners(world, |_| Some(0), work);
}

/// Lends out the runners that `step_of` gives a step to. They go back even if the game panics.
fn with_runners(
    world: &mut World,
    step_of: fn(&mut Entry) -> Option<u64>,
    work: fn(&mut World, &mut [ActiveRunner]),
) {
    let Some(mut runners) = world.get_resource_mut::<Runners>() else { return };
    let mut active = mem::take(&mut runners.active);
    active.extend(runners.entries.iter_mut().enumerate().filter_map(|(index, entry)| {
        Some(ActiveRunner {
            index,
            dt: step_of(entry)?,
            started: false,
            runner: entry.runner.take()?,
        })
    }));
    let result = catch_unwind(AssertUnwindSafe(|| work(world, &mut active)));
    for ActiveRunner { runner, started, .. } in &mut active {
        if *started {
            runner.end(world);
        }
        if result.is_err() {
            runner.recover();
        }
    }
    if let Some(mut runners) = world.get_resource_mut::<Runners>() {
        active.drain(..).for_each(|entry| runners.entries[entry.index].runner = Some(entry.runner));
        runners.active = active;
    }
    result.unwrap_or_else(|payload| resume_unwind(payload));
}

fn step(world: &mut World, active: &mut [ActiveRunner]) {
    let mut can_react = false;
    for entry in &mut *active {
        can_react |= entry.runner.begin(world, entry.dt);
        entry.started = true;
    }
    if can_react {
        run_in_order(world, active);
    } else {
        active.iter_mut().for_each(|entry| entry.runner.run_at_once(world));
    }
    active.iter_mut().for_each(|entry| entry.runner.sync_components(world));
}

/// Stops at each event, in order of time across the plugins.
fn run_in_order(world: &mut World, active: &mut [ActiveRunner]) {
    active.iter_mut().for_each(|entry| entry.runner.sync_components(world));
    // A source that went between runs takes its effects along before anything else happens.
    active.iter_mut().for_each(|entry| _ = entry.runner.end_despawned_sources(world));
    let mut guard = Guard::new(active.iter_mut().map(|entry| entry.runner.queue_due(world)).sum());
    let (mut present, mut caused) = (StepFraction::default(), Depth::default());
    loop {
        active.iter_mut().for_each(|entry| entry.runner.queue_dirty(world, &mut guard, caused));
        let next = first_visit(active);
        if next.is_none_or(|(_, instant)| instant.compare(present).is_gt()) {
            if active.iter_mut().any(|entry| entry.runner.end_despawned_sources(world)) {
                continue;
            }
            let Some((_, instant)) = next else { break };
            present = instant;
            guard.begin_instant();
            active.iter_mut().for_each(|entry| entry.runner.move_to(world, present));
        }
        if let Some((index, instant)) = next {
            // A coarser unit may have rounded the present down to before this event.
            active[index].runner.move_to(world, instant);
            caused = active[index].runner.visit(world, &mut guard);
        }
    }
}

fn first_visit(active: &[ActiveRunner]) -> Option<(usize, StepFraction)> {
    let heads =
        active.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.runner.next()?)));
    let first = heads.min_by(|(_, a), (_, b)| a.0.compare(b.0).then(a.1.cmp(&b.1)));
    first.map(|(index, (instant, _))| (index, instant))
}
