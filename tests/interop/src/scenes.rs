//! bevy_world_serialization. It takes the components that are registered for reflection, and writes
//! each into the world by `apply` or `insert`, with its entities mapped.

use std::time::Duration;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::world_serialization::{DynamicWorld, DynamicWorldBuilder, serde::WorldDeserializer};
use serde::de::DeserializeSeed;
use statusfx::Effect;
use statusfx::bevy::{EffectEvent, StatusCommands, StatusSlot};

use crate::game::{self, BaseSpeed, Frost, Fx, Star, hud, named};

fn app() -> App {
    let mut app = game::app(Update, Duration::from_millis(50));
    app.add_plugins(AssetPlugin::default()).register_type::<Name>();
    app.register_type::<BaseSpeed>().register_type::<Frost>().register_type::<ChildOf>();
    app.register_type::<StatusSlot<Star>>().update();
    app
}

fn save(world: &mut World) -> String {
    let entities: Vec<_> = world.query_filtered::<Entity, With<Name>>().iter(world).collect();
    let registry = world.resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(world, &registry);
    builder.extract_entities(entities.into_iter()).build().serialize(&registry).unwrap()
}

fn read(world: &World, text: &str) -> DynamicWorld {
    let type_registry = &world.resource::<AppTypeRegistry>().read();
    let load_from_path = &mut world.resource::<AssetServer>().clone();
    let mut parser = ron::Deserializer::from_str(text).unwrap();
    WorldDeserializer { type_registry, load_from_path }.deserialize(&mut parser).unwrap()
}

#[test]
fn a_world_is_saved_in_a_fight_and_goes_on_the_same_in_another_app() {
    let (mut first, mut second) = (app(), app());
    let mut commands = first.world_mut().commands();
    let rogue = commands.spawn(Name::new("rogue")).id();
    let mut orc = commands.spawn((Name::new("orc"), BaseSpeed(8.0)));
    orc.apply_effect(Fx::Poison.by(rogue).stacks(3)).apply_effect(Fx::Aura.by(rogue));
    orc.apply_effect(Fx::Slow).apply_effect(Fx::Stun.lasting(1.0)).apply_status(Star, 2.0);
    (0..7).for_each(|_| first.update());
    let (text, at_save) = (save(first.world_mut()), hud(first.world_mut(), "orc"));
    assert_eq!(
        (at_save.rows.len(), at_save.speed, at_save.frost_cues, at_save.is_stunned),
        (4, 6.0, 1, true)
    );

    (0..30).for_each(|_| _ = second.world_mut().spawn_empty());
    let (scene, mut map) = (read(second.world(), &text), EntityHashMap::default());
    scene.write_to_world(second.world_mut(), &mut map).unwrap();
    assert_ne!(named(second.world_mut(), "rogue"), rogue);
    for _ in 0..70 {
        first.update();
        second.update();
        assert_eq!(hud(second.world_mut(), "orc"), hud(first.world_mut(), "orc"));
    }
    assert_eq!(hud(second.world_mut(), "orc").rows.len(), 1);

    // A quick load, over the entities that are there. The scene's copy of the cue is not.
    map.retain(|_, entity| second.world().get_entity(*entity).is_ok());
    scene.write_to_world(second.world_mut(), &mut map).unwrap();
    second.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO)).update();
    assert_eq!(hud(second.world_mut(), "orc"), at_save);
}

#[test]
fn a_scene_that_version_0_2_saved_opens_whole() {
    let mut app = app();
    let scene = read(app.world(), include_str!("../scene_0_2.ron"));
    scene.write_to_world(app.world_mut(), &mut EntityHashMap::default()).unwrap();
    let orc = named(app.world_mut(), "orc");
    app.world_mut().entity_mut(orc).insert(BaseSpeed(8.0));
    let (displayed, rogue) = (hud(app.world_mut(), "orc"), Some(Name::new("rogue")));
    let rows = [
        (Fx::Poison, 3, 2.65, rogue.clone()),
        (Fx::Aura, 1, f32::INFINITY, rogue.clone()),
        (Fx::Slow, 1, 1.65, None),
        (Fx::Stun, 1, 0.65, None),
        (Fx::Potion, 1, 0.1, rogue),
    ];
    assert_eq!(displayed.rows, rows);
    assert_eq!(
        (displayed.speed, displayed.frost_cues, displayed.is_stunned, displayed.star),
        (6.0, 1, true, 1.65)
    );

    // The potion's first pulse was still pending when the scene was saved.
    app.update();
    let mut events = app.world_mut().resource_mut::<Messages<EffectEvent<Fx>>>();
    assert_eq!(events.drain().map(|event| event.potency()).sum::<f32>(), 1.0);
}
