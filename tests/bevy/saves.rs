//! Serde, reflection and rollback.

use std::any::TypeId;

use bevy_app::{PreUpdate, Update};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent};
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use serde::de::DeserializeSeed;
use statusfx::bevy::{
    EffectsPlugin, SlotEvent, StatusClock, StatusCommands, StatusSlot, StatusSystems, set_rules,
};
use statusfx::{Answer, Change, Effect, EffectSet, Refusal};

use crate::game::{Attr, EXPIRED, Effects, Fx, Game, LISTEN_MODES, Listen, PULSE, rules};

fn through_toml<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    toml::from_str(&toml::to_string(value).unwrap()).unwrap()
}

#[test]
fn a_frame_that_is_rolled_back_replays_with_the_same_events_stamps_and_hash() {
    // A call after the plugin's run leaves a pending pulse in each snapshot.
    let drink = |mut all: Query<&mut Effects>| {
        for mut effects in &mut all {
            effects.remove(Fx::Potion);
            effects.apply(Fx::Potion);
        }
    };
    for (listen, copy) in LISTEN_MODES.into_iter().zip([Effects::clone, through_toml]) {
        let mut game = Game::new(listen);
        game.0.add_systems(Update, drink.after(StatusSystems));
        let orc = game.spawn(Fx::Poison);
        game.run(3, 250);
        game.events();
        let snapshot = copy(&game.effects(orc));
        let mut replays = [(); 2].map(|()| {
            *game.effects(orc) = snapshot.clone();
            game.run(2, 250);
            let mut events = game.events();
            events.retain(|event| !event.is_correction());
            (events, game.effects(orc).state_hash(), game.effects(orc).clone())
        });
        assert_eq!(replays[0], replays[1]);
        assert_eq!(replays[0].0.iter().filter(|event| event.change == PULSE).count(), 3);
        replays[0].2.remove(Fx::Poison);
        assert_ne!(replays[0].2, replays[1].2);
    }
}

#[test]
fn with_the_clock_rolled_back_a_component_added_in_the_replay_is_the_same_too() {
    let mut game = Game::new(Listen::Messages);
    let clock = *game.world().resource::<StatusClock<EffectSet<Fx, Entity>>>();
    let hashes = [(); 2].map(|()| {
        game.world().insert_resource(clock);
        game.run(1, 250);
        let orc = game.spawn(Fx::Poison);
        game.effects(orc).state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_copy_with_no_rules_reads_compares_and_saves_whole_and_refuses_calls() {
    let mut game = Game::new(Listen::Messages);
    let orc = game.spawn(Fx::Poison.stacks(3));
    game.run(2, 250);
    game.effects(orc).apply(Fx::Stun);
    let mut copy: Effects = through_toml(&through_toml(&game.effects(orc).clone()));
    assert!(copy.is_waiting() && copy == *game.effects(orc));
    assert_eq!((copy.stacks(Fx::Poison), copy.get(Fx::Poison).unwrap().remaining), (3, 2.5));
    assert_eq!(copy.remove(Fx::Poison), Answer::Refused(Refusal::NoRules));

    let mut other = Game::with(EffectsPlugin::<Fx>::new(Update));
    let successor = other.world().spawn(copy).id();
    other.run(8, 250);
    assert!(other.effects(successor).is_waiting(), "the default rules would not hold it");
    set_rules(&rules(1.0)).apply(other.world());
    other.run(2, 250);
    let potencies: Vec<_> = other.events().iter().map(|event| event.potency()).collect();
    assert_eq!(potencies, [0.0, 0.0, 3.0]);
}

#[test]
fn a_component_that_is_written_in_pre_update_has_its_stats_in_a_frame_with_no_fixed_step() {
    let mut game = Game::on(bevy_app::FixedUpdate, Listen::Messages);
    game.spawn(Fx::Chilled.lasting(9.0));
    game.0.add_systems(PreUpdate, |mut one: Single<&mut Effects>| **one = through_toml(&**one));
    game.0.add_systems(Update, |one: Single<&Effects>| assert_eq!(one.stat(Attr::Speed, 5), 4));
    game.run(25, 10);
    assert_eq!(game.events().len(), 2);
}

#[test]
fn a_damaged_save_is_an_error_where_it_is_read() {
    let mut game = Game::new(Listen::Messages);
    let orc = game.spawn(Fx::Poison);
    game.command(orc, |orc| _ = orc.apply_status(Fx::Stun, 1.0));
    let text = toml::to_string(&*game.effects(orc)).unwrap().replace("stacks = 1", "stacks = 0");
    assert!(toml::from_str::<Effects>(&text).unwrap_err().to_string().contains("stacks"));
    let text = toml::to_string(game.world().get::<StatusSlot<Fx>>(orc).unwrap()).unwrap();
    let error = toml::from_str::<StatusSlot<Fx>>(&text.replace("at = 0", "at = 9000000"));
    assert!(error.unwrap_err().to_string().contains("a waiting event is after `now`"));
}

#[test]
fn an_entity_goes_through_reflection_with_its_effects_and_mapped_sources() {
    let [mut first, mut second] = [(); 2].map(|()| Game::new(Listen::Messages));
    first.0.register_type::<StatusSlot<Fx>>();
    let rogue = first.world().spawn_empty().id();
    let orc = first.spawn(Fx::Poison.by(rogue));
    first.run(7, 200);
    first.command(orc, |orc| _ = orc.apply_status(Fx::Stun, 1.0));

    let [_, successor, new_rogue] = [(); 3].map(|()| second.world().spawn_empty().id());
    let mut map = EntityHashMap::from_iter([(rogue, new_rogue)]);
    let registry = first.0.world().resource::<AppTypeRegistry>().read();
    for id in [TypeId::of::<Effects>(), TypeId::of::<StatusSlot<Fx>>()] {
        let component = registry.get_type_data::<ReflectComponent>(id).unwrap();
        let value = component.reflect(first.0.world().entity(orc)).unwrap().as_partial_reflect();
        let text = ron::to_string(&ReflectSerializer::new(value, &registry)).unwrap();
        assert!(text.starts_with("{\"statusfx::bevy::Status"), "{text}");
        let mut parser = ron::Deserializer::from_str(&text).unwrap();
        let value = ReflectDeserializer::new(&registry).deserialize(&mut parser).unwrap();
        let (mut target, mode) = (second.world().entity_mut(successor), RelationshipHookMode::Run);
        component.apply_or_insert_mapped(&mut target, &*value, &registry, &mut map, mode);
    }
    assert_eq!(second.effects(successor).get(Fx::Poison).unwrap().source, Some(&new_rogue));
    second.run(1, 200);
    let slot = second.world().resource_mut::<Messages<SlotEvent<Fx>>>().drain().next().unwrap();
    assert_eq!((slot.at.elapsed(), slot.change), (1.4, Change::Started));
    second.run(19, 200);
    assert_eq!(second.changes(), [(2.0, PULSE), (3.0, PULSE), (3.0, EXPIRED)]);
}

#[test]
fn a_loaded_set_joins_on_the_new_apps_clock() {
    let [mut first, mut second] = [(); 2].map(|()| Game::new(Listen::Messages));
    let orc = first.spawn(Fx::Poison);
    first.run(7, 200);
    let mut set = EffectSet::with_rules(&rules(1.0));
    set.load(through_toml(&first.effects(orc).save())).unwrap();
    second.world().spawn(Effects::from(set));
    second.run(20, 200);
    assert_eq!(second.changes(), [(0.6, PULSE), (1.6, PULSE), (1.6, EXPIRED)]);
}
