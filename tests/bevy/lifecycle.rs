//! Entities that are despawned, disabled, or made before their plugin or rules.

use bevy_app::{App, Update};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use statusfx::bevy::{
    EffectEvent, EffectRules, EffectsPlugin, Refused, StatusCommands, StatusSlot, set_rules,
};
use statusfx::{Answer, Change, Effect, EffectSet, EntityId, Refusal, Select, StatusTable};

use crate::game::{Attr, EXPIRED, Effects, Fx, Game, LISTEN_MODES, Listen, PULSE, rules};

#[test]
fn a_direct_call_and_a_despawn_in_one_frame_send_nothing() {
    let mut game = Game::new(Listen::Observer);
    let orc = game.world().spawn(Effects::default()).id();
    assert!(game.effects(orc).apply(Fx::Potion).is_done());
    game.world().despawn(orc);
    game.run(2, 100);
    assert_eq!(game.changes(), []);
}

#[test]
fn an_entity_that_an_observer_despawns_sends_no_more_and_leaves_nothing() {
    let mut game = Game::new(Listen::Messages);
    game.0.add_observer(|event: On<EffectEvent<Fx>>, mut commands: Commands| {
        if event.change == PULSE {
            commands.entity(event.entity).despawn();
            let mut gone = commands.entity(event.entity);
            gone.apply_effect(Fx::Poison).edit_effects::<Fx, _>(|fx| fx.cleanse(Select::all()));
        }
    });
    // Each would expire at the instant of its pulse. Enough for Bevy to reuse their indices.
    let old: Vec<_> = (0..500).map(|_| game.spawn(Fx::Poison.lasting(1.0))).collect();
    game.run(4, 250);
    let refused: Vec<_> = game.world().resource_mut::<Messages<Refused<Fx>>>().drain().collect();
    assert!(
        refused.len() == 500 && refused.iter().all(|refusal| refusal.reason == Refusal::NoEntity)
    );
    let successors: Vec<_> =
        (0..1000).map(|_| game.world().spawn(Effects::default()).id()).collect();
    assert!(
        successors.iter().any(|successor| old.iter().any(|old| old.index() == successor.index()))
    );
    game.run(8, 250);
    assert_eq!(game.events().len(), 1000);
}

#[test]
fn a_disabled_entity_stands_still_and_gets_the_rules_swapped_meanwhile() {
    #[derive(Component)]
    struct Pooled;

    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    fn check<C: Component>(listen: Listen, disabling: C) {
        let mut game = Game::new(listen);
        game.world().register_disabling_component::<C>();
        let orc = game.spawn(Fx::Poison);
        game.command(orc, |orc| {
            _ = orc.apply_effect(Fx::Chilled.lasting(9.0)).apply_status(Fx::Stun, 1.0)
        });
        game.run(2, 250);
        game.events();
        game.world().entity_mut(orc).insert(disabling);
        game.run(20, 250);
        set_rules(&rules(0.5)).apply(game.world());
        assert_eq!(game.effects(orc).stat(Attr::Speed, 5.0), 4.5);
        assert_eq!((game.remaining(orc, Fx::Poison), game.changes()), (Some(2.5), vec![]));
        assert_eq!(game.world().get::<StatusSlot<Fx>>(orc).unwrap().get().remaining(), 0.5);
        game.world().entity_mut(orc).remove::<C>();
        game.run(3, 250);
        assert_eq!(game.changes(), [(0.75, PULSE), (1.25, PULSE)]);
    }
    for listen in LISTEN_MODES {
        check(listen, Disabled);
        check(listen, Pooled);
        check(listen, Asleep);
    }
}

#[test]
fn an_entity_that_its_observer_disables_stops_at_that_instant() {
    let mut game = Game::new(Listen::Messages);
    game.0.add_observer(|event: On<EffectEvent<Fx>>, mut commands: Commands| {
        if (event.effect, event.change) == (Fx::Frozen, EXPIRED) {
            commands.entity(event.entity).insert(Disabled);
        }
    });
    let orc = game.spawn(Fx::Frozen.lasting(0.1));
    game.effects(orc).apply(Fx::Poison);
    game.run(4, 250);
    assert_eq!(game.remaining(orc, Fx::Poison), Some(2.9));
}

#[test]
fn a_component_can_be_required_in_a_world_with_no_plugin() {
    #[derive(Component, Clone)]
    #[require(Effects, StatusSlot<Fx>)]
    struct Orc;

    let mut templates = World::new();
    let template = templates.spawn(Orc).clone_and_spawn();
    let mut effects = templates.entity_mut(template).take::<Effects>().unwrap();
    assert_eq!(effects.apply(Fx::Poison), Answer::Refused(Refusal::NoRules));
    assert_eq!(effects.set_halted(true), Answer::Refused(Refusal::NoRules));

    let mut game = Game::new(Listen::Messages);
    game.run(4, 250);
    let orc = game.world().spawn((Orc, effects)).id();
    assert!(game.effects(orc).apply(Fx::Poison).is_done());
    game.run(1, 10);
    assert_eq!(game.changes(), [(1.0, Change::Refused(Refusal::NoRules)), (1.0, Change::Started)]);
}

#[test]
fn a_component_may_come_before_its_plugin() {
    let mut app = App::new();
    let orc = app.world_mut().spawn(Effects::with_rules(&rules(1.0))).id();
    app.world_mut().get_mut::<Effects>(orc).unwrap().apply(Fx::Poison);
    app.add_plugins(EffectsPlugin::each_run(Update, 1.0).with_rules(&rules(1.0))).update();
    assert_eq!(app.world().get::<Effects>(orc).unwrap().get(Fx::Poison).unwrap().remaining, 2.0);
}

#[test]
fn a_set_with_rules_of_its_own_waits_for_a_plugin_that_has_been_given_none() {
    let mut game = Game::with(EffectsPlugin::<Fx>::new(Update));
    let mut set = EffectSet::with_rules(&rules(1.0));
    set.apply(Fx::Poison.stacks(3));
    set.tick(0.5);
    let (orc, plain) =
        (game.world().spawn(Effects::from(set)).id(), game.spawn(Fx::Stun.lasting(9.0)));
    game.run(8, 250);
    assert_eq!(
        (game.remaining(orc, Fx::Poison), game.remaining(plain, Fx::Stun)),
        (Some(2.5), Some(7.0))
    );

    set_rules(&rules(1.0)).apply(game.world());
    game.run(2, 250);
    let pulse = game.events().pop().unwrap();
    assert_eq!((pulse.entity, pulse.at.elapsed(), pulse.potency()), (orc, 2.5, 3.0));
    assert!(game.world().resource::<EffectRules<Fx>>().get().unwrap().get(&Fx::Poison).is_some());
}

#[test]
fn an_entity_is_a_tables_key() {
    let mut world = World::new();
    let mut table = StatusTable::<EntityId, EffectSet<Fx>>::with_rules(&rules(1.0));
    let dead = world.spawn_empty().id();
    world.despawn(dead);
    let successor =
        Entity::from_index_and_generation(dead.index(), dead.generation().after_versions(1));
    assert!(table.apply(successor.into(), Fx::Stun).is_done());
    assert_eq!(table.apply(dead.into(), Fx::Stun), Answer::Refused(Refusal::NoEntity));
    assert_eq!(table.tick(0.0).map(|(key, _)| key.into()).next(), Some(successor));
}

#[test]
fn an_entity_that_anothers_observer_disables_and_enables_misses_just_that_time() {
    let mut game = Game::new(Listen::Messages);
    let orc = game.spawn(Fx::Poison);
    game.0.add_observer(move |event: On<EffectEvent<Fx>>, mut commands: Commands| {
        match (event.effect, event.change) {
            (Fx::Frozen, EXPIRED) => _ = commands.entity(orc).insert(Disabled),
            (Fx::Stun, EXPIRED) => _ = commands.entity(orc).remove::<Disabled>(),
            _ => {}
        }
    });
    game.spawn(Fx::Frozen.lasting(0.1));
    game.spawn(Fx::Stun.lasting(0.7));
    game.run(4, 250);
    assert_eq!(game.remaining(orc, Fx::Poison), Some(2.6));
}

#[test]
fn disabling_works_after_the_game_has_despawned_every_observer() {
    let mut game = Game::new(Listen::Messages);
    let orc = game.spawn(Fx::Poison);
    game.run(1, 250);
    let world = game.world();
    let observers: Vec<_> = world.query_filtered::<Entity, With<Observer>>().iter(world).collect();
    observers.into_iter().for_each(|observer| _ = world.despawn(observer));
    world.entity_mut(orc).insert(Disabled);
    game.run(4, 250);
    game.world().entity_mut(orc).remove::<Disabled>();
    game.run(1, 250);
    assert_eq!(game.remaining(orc, Fx::Poison), Some(2.5));
}

#[test]
fn a_component_that_replaces_another_sends_the_difference() {
    type Replace = fn(&mut World, Entity, Entity) -> Option<Effects>;
    let ways: [Replace; 5] = [
        |world, orc, _| (*world.get_mut::<Effects>(orc).unwrap() = Effects::default(), None).1,
        |world, orc, _| (world.entity_mut(orc).insert(Effects::default()), None).1,
        |world, orc, _| {
            (world.get_mut::<Effects>(orc).unwrap().clone_from(&Effects::default()), None).1
        },
        |world, orc, troll| {
            let [mut orc, mut troll] = world.entity_mut([orc, troll]);
            std::mem::swap(&mut *orc.get_mut::<Effects>().unwrap(), &mut *troll.get_mut().unwrap());
            None
        },
        |world, orc, _| Some(std::mem::take(&mut *world.get_mut::<Effects>(orc).unwrap())),
    ];
    for (listen, (way, replace)) in LISTEN_MODES
        .into_iter()
        .flat_map(|listen| ways.into_iter().enumerate().map(move |way| (listen, way)))
    {
        let mut game = Game::new(listen);
        let (orc, troll) = (game.spawn(Fx::Stun), game.world().spawn(Effects::default()).id());
        game.run(1, 100);
        game.events();
        let _kept = replace(game.world(), orc, troll);
        game.run(1, 100);
        let events = game.events();
        let changes = |entity| {
            Vec::from_iter(
                events.iter().filter(|event| event.entity == entity).map(|event| event.change),
            )
        };
        let (ended, lost) = (
            Change::Ended(statusfx::EndReason::Removed),
            Change::TagLost(crate::game::StatusTag::Stunned),
        );
        match way {
            // The plugin cannot see the old value, so it reports every tag and watched stat.
            4 => assert!(changes(orc).contains(&lost)),
            _ => assert_eq!(changes(orc), [ended, lost], "way {way}"),
        }
        let started = [Change::Started, Change::TagGained(crate::game::StatusTag::Stunned)];
        assert_eq!(changes(troll), started[..if way == 3 { 2 } else { 0 }]);
    }
}
