//! A mirror of the components for inspectors, so that the game's types need no `Reflect`.

use alloc::{boxed::Box, collections::BTreeMap, format, string::String, vec::Vec};
use core::{any::type_name, fmt::Debug};

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::{
    Commands, Component, DetectChangesMut, Entity, IntoScheduleConfigs, Mut, Query, QueryState,
    Resource, With, Without, World,
};
use bevy_ecs::reflect::ReflectComponent;
use bevy_ecs::world::EntityRef;
use bevy_reflect::Reflect;

/// An entity's effects and states as an inspector shows them, rewritten on each frame for every
/// plugin that was added `with_readout`. Editing it changes nothing.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component)]
pub struct StatusReadout {
    /// By type, then in order of application.
    pub rows: Vec<ReadoutRow>,
    /// The names of the tags that the entity has.
    pub tags: Vec<String>,
    /// The stats that an effect modifies, or that the plugin keeps in a component.
    pub stats: Vec<ReadoutStat>,
}

/// One effect or state in a [`StatusReadout`].
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct ReadoutRow {
    /// The type of the component that holds it.
    pub type_name: String,
    /// Its `Debug` form or, for an effect that a file adds, its name there.
    pub name: String,
    /// Its remaining time, in the game's unit.
    pub remaining: String,
    /// Remaining time as a share of the peak.
    pub fill: f32,
    /// At least 1.
    pub stacks: u32,
    /// At least 1.
    pub level: u8,
    /// Who applied it.
    pub source: Option<Entity>,
    /// What is left to spend, if it has charges.
    pub charges: Option<f64>,
    /// Whether it is outranked or suppressed.
    pub dormant: bool,
    /// Whether its timers are stopped.
    pub paused: bool,
}

impl ReadoutRow {
    pub(super) fn new(value: &impl Debug, remaining: impl Debug, fill: f32) -> Self {
        let (name, remaining) = (format!("{value:?}"), format!("{remaining:?}"));
        Self { name, remaining, fill, stacks: 1, level: 1, ..Default::default() }
    }
}

/// One stat in a [`StatusReadout`].
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct ReadoutStat {
    /// Its name.
    pub name: String,
    /// Its value, if the plugin keeps it in a component and so knows its base.
    pub value: Option<f64>,
    /// What each active effect does to it, such as `Slow: Percent(-25.0)`.
    pub modifiers: Vec<String>,
}

type Describe = Box<dyn Fn(EntityRef<'_>, &mut StatusReadout) + Send + Sync>;

/// One for each plugin with a readout, in order of the component's name.
#[derive(Resource, Default)]
struct Describers(BTreeMap<&'static str, Describe>);

/// Puts the component `C` into the readout.
pub(super) fn add_readout<C: Component>(
    app: &mut App,
    describe: impl Fn(&C, EntityRef<'_>, &mut StatusReadout) + Send + Sync + 'static,
) {
    let add = |new: Query<'_, '_, Entity, (With<C>, Without<StatusReadout>)>,
               mut commands: Commands<'_, '_>| {
        new.iter().for_each(|id| _ = commands.entity(id).try_insert(StatusReadout::default()));
    };
    app.add_systems(PostUpdate, add.before(update).ambiguous_with_all());
    if !app.world().contains_resource::<Describers>() {
        app.register_type::<StatusReadout>().add_systems(PostUpdate, update.ambiguous_with_all());
    }
    let describe = move |entity: EntityRef<'_>, readout: &mut StatusReadout| {
        let first = readout.rows.len();
        entity.get().into_iter().for_each(|status| describe(status, entity, readout));
        readout.rows[first..].iter_mut().for_each(|row| row.type_name = type_name::<C>().into());
    };
    let mut describers = app.world_mut().get_resource_or_init::<Describers>();
    describers.0.insert(type_name::<C>(), Box::new(describe));
}

fn update(world: &mut World, query: &mut QueryState<Entity, With<StatusReadout>>) {
    for entity in query.iter(world).collect::<Vec<_>>() {
        let mut new = StatusReadout::default();
        for describe in world.resource::<Describers>().0.values() {
            describe(world.entity(entity), &mut new);
        }
        world.get_mut(entity).map(|mut readout: Mut<'_, StatusReadout>| readout.set_if_neq(new));
    }
}
