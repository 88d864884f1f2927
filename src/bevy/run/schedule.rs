//! Puts a plugin's systems into the game's schedule.
//!
//! Each plugin has two. `request` asks for a step, so that a run condition can stop one plugin alone.
//! The first `run` then takes all the steps that were asked for, together.

use alloc::{boxed::Box, vec::Vec};
use core::any::{TypeId, type_name};
use core::marker::PhantomData;

use bevy_app::{App, First, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::message::{MessageRegistry, message_update_condition, message_update_system};
use bevy_ecs::prelude::{
    Component, IntoScheduleConfigs, IntoSystem, Message, Messages, Query, Res, ResMut, Resource,
    System, SystemSet, World,
};
use bevy_ecs::schedule::graph::DiGraph;
use bevy_ecs::schedule::{
    FlattenedDependencies, InternedScheduleLabel, NodeId, ScheduleBuildError, ScheduleBuildPass,
    ScheduleGraph, SystemKey, SystemSetKey,
};
use bevy_platform::hash::FixedHasher;
use bevy_time::Time;
use indexmap::IndexSet;

use super::component_sync::ComponentSyncs;
use super::driver::{Runners, run_requested, take_changes};
use super::runner::Runner;
use super::timed::Timed;
use crate::bevy::StatusClock;
use crate::time::{GameTime, MAX_TICKS, step_end};

/// The systems that let time pass and send the events. Order yours against it, or give it a run
/// condition to pause. One of them is exclusive, since it runs observers.
///
/// ```
/// use bevy_app::{App, Update};
/// use bevy_ecs::prelude::{IntoScheduleConfigs, Resource, resource_exists};
/// use statusfx::bevy::StatusSystems;
///
/// #[derive(Resource)]
/// struct Playing;
///
/// fn take_damage() {}
///
/// App::new()
///     .configure_sets(Update, StatusSystems.run_if(resource_exists::<Playing>))
///     .add_systems(Update, take_damage.after(StatusSystems));
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StatusSystems;

impl StatusSystems {
    /// Those of one plugin, named by its component: `StatusSystems::of::<StatusEffects<Fx>>()`.
    ///
    /// The plugins of a schedule go through a step together, with their events in order of time.
    /// One that is ordered before another takes its whole step first.
    pub fn of<C: Component>() -> impl SystemSet + Copy {
        SystemsOf(type_name::<C>(), TypeId::of::<C>())
    }
}

/// The name is for Bevy's messages.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SystemsOf(&'static str, TypeId);

/// Where a plugin's time passes, and how much.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    schedule: InternedScheduleLabel,
    /// `None` to follow Bevy's `Time`.
    ticks: Option<u64>,
}

impl Step {
    pub fn from_bevy(schedule: InternedScheduleLabel) -> Self {
        Self { schedule, ticks: None }
    }

    #[track_caller]
    pub fn each_run(schedule: InternedScheduleLabel, dt: impl GameTime) -> Self {
        match step_end(0, dt) {
            Ok(ticks) => Self { schedule, ticks: Some(ticks) },
            Err(error) => panic!("`each_run` cannot use this `dt`: {error}"),
        }
    }
}

pub(crate) fn add_runner<C: Timed>(app: &mut App, step: Step, syncs: ComponentSyncs) {
    let world = app.world_mut();
    let runner = Box::new(Runner::<C>::new(world, syncs));
    let index = world.get_resource_or_init::<Runners>().add(runner);
    world.insert_resource(StatusClock::<C::Store>::new());

    // This system stands for the plugin when Bevy looks for ambiguities, so it names the component
    // and the messages. The exclusive one would conflict with every system of the game's.
    let request = IntoSystem::into_system(
        move |time: Option<Res<'_, Time>>,
              mut runners: ResMut<'_, Runners>,
              mut events: ResMut<'_, HasRun<C::Message>>,
              mut refusals: ResMut<'_, HasRun<C::Refused>>,
              _: (Query<'_, '_, &mut C>, ResMut<'_, Messages<C::Message>>)| {
            let elapsed = || time.expect("add Bevy's `TimePlugin`, or use `each_run`").delta();
            let dt =
                step.ticks.unwrap_or_else(|| elapsed().as_nanos().min(MAX_TICKS.into()) as u64);
            runners.request_step(index, dt);
            (events.0, refusals.0) = (true, true);
        },
    );
    let run = IntoSystem::into_system(|world: &mut World| run_requested(world));
    world.get_resource_or_init::<Pairs>().0.push([request.system_type(), run.system_type()]);
    let plugin_set = StatusSystems::of::<C>();
    let systems = (request.ambiguous_with(StatusSystems), run.ambiguous_with_all());
    app.add_systems(step.schedule, systems.chain().in_set(plugin_set))
        .configure_sets(step.schedule, plugin_set.in_set(StatusSystems))
        .edit_schedule(step.schedule, |schedule| _ = schedule.add_build_pass(RequestsFirst));
    if index == 0 {
        // After `PreUpdate`, where replication writes, and before any of the game's own schedules.
        let early = take_changes.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop);
        app.add_systems(RunFixedMainLoop, early.ambiguous_with_all());
    }
    add_message::<C::Message>(app);
    add_message::<C::Refused>(app);
}

/// Whether a plugin that sends `M` has run since those messages last aged.
#[derive(Resource)]
struct HasRun<M: Message>(bool, PhantomData<M>);

/// Bevy drops a message after two frames. These age only while their plugin runs, so that a reader
/// which is paused with it misses none.
fn add_message<M: Message>(app: &mut App) {
    // A type that is both an effect and a state has two plugins, and one `Refused`.
    if app.world().contains_resource::<HasRun<M>>() {
        return;
    }
    MessageRegistry::deregister_messages::<M>(app.world_mut());
    let age = |mut has_run: ResMut<'_, HasRun<M>>, mut messages: ResMut<'_, Messages<M>>| {
        if core::mem::take(&mut has_run.0) {
            messages.update();
        }
    };
    let age = age.run_if(message_update_condition).before(message_update_system);
    app.insert_resource(HasRun::<M>(false, PhantomData))
        .init_resource::<Messages<M>>()
        .add_systems(First, age.ambiguous_with_all());
}

/// The types of each plugin's `request` and `run`.
#[derive(Resource, Default)]
struct Pairs(Vec<[TypeId; 2]>);

/// Puts every `request` before every `run`, unless the game has ordered them otherwise. A plain
/// ordering would make that a cycle.
#[derive(Debug)]
struct RequestsFirst;

impl ScheduleBuildPass for RequestsFirst {
    type EdgeOptions = Self;

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&Self>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        core::iter::empty()
    }

    fn build(
        &mut self,
        world: &mut World,
        graph: &mut ScheduleGraph,
        mut order: FlattenedDependencies<'_>,
    ) -> Result<(), ScheduleBuildError> {
        let key = |expected: TypeId| {
            let mut systems = graph.systems.iter();
            systems.find(|(_, system, _)| system.system_type() == expected).map(|(key, ..)| key)
        };
        let pairs = world.get_resource::<Pairs>().map_or(&[][..], |pairs| &pairs.0);
        let pairs: Vec<_> =
            pairs.iter().filter_map(|&[request, run]| Some((key(request)?, key(run)?))).collect();
        for &(request, _) in &pairs {
            for &(_, run) in &pairs {
                if !is_reachable(&order, run, request) {
                    order.add_edge(request, run);
                }
            }
        }
        Ok(())
    }
}

fn is_reachable(order: &DiGraph<SystemKey>, from: SystemKey, to: SystemKey) -> bool {
    let (mut visited, mut next) = (IndexSet::<_, FixedHasher>::from_iter([from]), 0);
    while let Some(&system) = visited.get_index(next) {
        visited.extend(order.neighbors(system));
        next += 1;
    }
    visited.contains(&to)
}
