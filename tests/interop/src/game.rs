//! The effects that the tests share.

use std::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use serde::{Deserialize, Serialize};
use statusfx::bevy::{EffectsPlugin, SlotPlugin, StatusEffects};
use statusfx::{Do, ExclusiveState, Instances, Modifier, Rule, Rules, When};

statusfx::effects! {
    #[derive(Serialize, Deserialize)]
    pub enum Fx { Poison, Potion, Stun, Slow, Aura, Thorns }
    pub enum StatusTag: Tag { Stunned }
    pub enum Attr: Stat { Speed }
    pub enum GameSignal: Signal { Hit }
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Star;

impl ExclusiveState for Star {
    type Time = f32;
}

#[derive(Component, Default)]
pub struct Stunned;

/// The base and the value, of which only the base is saved or sent.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Speed)]
pub struct BaseSpeed(pub f32);

#[derive(Component, Default)]
pub struct Speed(pub f32);

/// The cue of a slow. A scene saves it, as it would a sprite.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Frost;

pub type Effects = StatusEffects<Fx>;

pub fn app(schedule: impl ScheduleLabel + Clone, frame: Duration) -> App {
    let poison = Rule::lasting(3.0).period(0.3).stacks(5).instances(Instances::PerSource);
    let thorns = Rule::lasting(4.0).on(When::signal(GameSignal::Hit), [Do::aim(Fx::Stun)]);
    let rules = Rules::builder()
        .effect(Fx::Poison, poison)
        .effect(Fx::Potion, Rule::lasting(0.1).period(1.0).pulse_on_apply())
        .effect(Fx::Stun, Rule::lasting(0.25).grants(StatusTag::Stunned))
        .effect(Fx::Slow, Rule::lasting(2.0).modifies(Attr::Speed, Modifier::Percent(-25.0)))
        .effect(Fx::Aura, Rule::until_removed().ends_with_source())
        .effect(Fx::Thorns, thorns);
    let effects = EffectsPlugin::new(schedule.clone()).with_rules(&rules.build().unwrap());
    let effects = effects
        .with_marker::<Stunned>(StatusTag::Stunned)
        .with_stat(Attr::Speed, |base: &BaseSpeed| base.0, |speed: &mut Speed| &mut speed.0)
        .with_cue(|live, _| (*live.effect == Fx::Slow).then_some((Frost, Name::new("frost"))));
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SlotPlugin::<Star>::new(schedule)))
        .add_plugins(effects)
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    app
}

/// All that a player sees of an entity.
#[derive(Debug, PartialEq)]
pub struct Hud {
    pub rows: Vec<(Fx, u32, f32, Option<Name>)>,
    pub speed: f32,
    pub frost_cues: usize,
    pub is_stunned: bool,
    pub star: f32,
}

pub fn named(world: &mut World, name: &str) -> Entity {
    let mut all = world.query::<(Entity, &Name)>();
    all.iter(world).find(|entry| entry.1.as_str() == name).unwrap().0
}

pub fn hud(world: &mut World, name: &str) -> Hud {
    let entity = named(world, name);
    let mut cues = world.query_filtered::<&ChildOf, With<Frost>>();
    let frost_cues = cues.iter(world).filter(|cue| cue.parent() == entity).count();
    let entity = world.entity(entity);
    let effects = entity.get::<Effects>().unwrap();
    let name = |source: &Entity| world.get::<Name>(*source).cloned();
    let rows = effects
        .iter()
        .map(|live| (*live.effect, live.stacks, live.remaining, live.source.and_then(name)));
    Hud {
        rows: rows.collect(),
        speed: entity.get::<Speed>().unwrap().0,
        frost_cues,
        is_stunned: entity.contains::<Stunned>(),
        star: entity.get::<statusfx::bevy::StatusSlot<Star>>().unwrap().get().remaining(),
    }
}
