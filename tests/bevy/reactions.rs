//! Observers, aimed triggers, sources and markers.

use bevy_app::{PostUpdate, Update};
use bevy_ecs::prelude::*;
use statusfx::bevy::{EffectEvent, EffectsPlugin, StatusClock, StatusCommands, set_rules};
use statusfx::{Change, Effect, EffectSet, EndReason, EntityId, Signal, StatusTable};

use crate::game::{
    EXPIRED, Effects, Fx, Game, GameSignal, Listen, PULSE, StatusTag, linked_rules, rules,
};

#[derive(Component, Default)]
struct Stunned;

#[derive(Resource, Default)]
struct Observed(Vec<f32>);

fn linked_game() -> Game {
    Game::with(EffectsPlugin::new(Update).with_rules(&linked_rules()))
}

fn has_thawed(event: &EffectEvent<Fx>) -> bool {
    (event.effect, event.change) == (Fx::Frozen, EXPIRED)
}

#[test]
fn an_observer_reads_and_changes_any_entity_at_the_events_own_time() {
    // One crowd that the plugin keeps track of, and one too large for that.
    for crowd in [3, 1500] {
        let mut game = Game::new(Listen::Messages);
        game.0.init_resource::<Observed>().add_observer(
            move |event: On<EffectEvent<Fx>>,
                  mut all: Query<&mut Effects>,
                  clock: Res<StatusClock<EffectSet<Fx, Entity>>>,
                  mut observed: ResMut<Observed>| {
                for mut effects in
                    all.iter_mut().take(if has_thawed(&event) { crowd + 1 } else { 0 })
                {
                    observed.0.extend(effects.get(Fx::Poison).map(|poison| poison.remaining));
                    assert_eq!((clock.now(), effects.clone().now()), (event.at, event.at));
                    effects.apply(Fx::Thorns.lasting(0.05));
                }
            },
        );
        (0..crowd).for_each(|_| _ = game.spawn(Fx::Poison));
        game.spawn(Fx::Frozen.lasting(0.1));
        game.run(1, 200);
        assert_eq!(game.world().resource::<Observed>().0, vec![2.9; crowd]);
        let thorns = [(0.1, Change::Started), (0.15, EXPIRED)].map(|entry| vec![entry; crowd + 1]);
        assert_eq!(game.changes()[crowd + 2..], thorns.concat());
    }
}

#[test]
fn a_fight_with_reactions_is_a_tables_at_any_frame_time() {
    let reply = |effect, change: Change<StatusTag>, stacks: u32| match (effect, change) {
        (Fx::Poison, EXPIRED) => Some(Fx::Frozen.lasting(0.37)),
        (Fx::Frozen, EXPIRED) => Some(Fx::Poison.lasting(1.13)),
        (Fx::Poison, PULSE) if stacks < 3 => Some(Fx::Stun.lasting(0.2)),
        _ => None,
    };
    let sorted = |mut log: Vec<(u64, Entity, String)>| (log.sort(), log).1;
    for (seed, milliseconds) in [7, 50, 125, 250].into_iter().enumerate() {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut game = Game::new(Listen::Messages);
        let mut table = StatusTable::<EntityId, EffectSet<Fx, Entity>>::with_rules(&rules(1.0));
        let units: Vec<_> = (0..12).map(|_| game.world().spawn_empty().id()).collect();
        for &unit in &units {
            let poison = Fx::Poison.lasting(random.u32(1..2000) as f32 / 1000.0 + 0.0003);
            table.apply(unit.into(), poison.clone());
            game.command(unit, |unit| _ = unit.apply_effect(poison));
        }
        let next =
            move |unit| units[(units.iter().position(|&other| other == unit).unwrap() + 5) % 12];
        let mut expected = Vec::new();
        table.step(7.0, |table, key, event| {
            reply(event.effect, event.change, event.stacks)
                .map(|application| table.apply(next(key.into()).into(), application));
            expected.push((event.at.ticks(), key.into(), format!("{event:?}")));
        });
        game.0.add_observer(move |event: On<EffectEvent<Fx>>, mut all: Query<&mut Effects>| {
            let mut target = all.get_mut(next(event.entity)).unwrap();
            reply(event.effect, event.change, event.stacks)
                .map(|application| target.apply(application));
        });
        game.run(7000 / milliseconds, milliseconds.into());
        let log = game
            .events()
            .into_iter()
            .map(|event| (event.at.ticks(), event.entity, format!("{:?}", event.what)));
        assert!(expected.len() > 200);
        assert_eq!(sorted(log.collect()), sorted(expected));
    }
}

#[test]
fn a_signal_fires_a_trigger_whose_aim_the_plugin_carries_out() {
    let mut game = linked_game();
    let (druid, orc) = (game.spawn(Fx::Thorns), game.world().spawn_empty().id());
    game.command(druid, |druid| _ = druid.signal::<Fx>(Signal::new(GameSignal::Hit).party(orc)));
    game.run(1, 250);
    let effects = game.effects(orc);
    let poison = effects.get(Fx::Poison).unwrap();
    assert_eq!((poison.source, poison.remaining), (Some(&druid), 2.75));
}

#[test]
fn an_aim_from_a_timer_lands_at_its_own_time() {
    let mut game = linked_game();
    let mage = game.world().spawn_empty().id();
    game.spawn(Fx::Frozen.lasting(0.1).by(mage));
    game.run(1, 250);
    assert_eq!(game.remaining(mage, Fx::Chilled), Some(0.85));
}

#[test]
fn an_effect_ends_at_the_instant_that_its_source_despawns() {
    let mut game = linked_game();
    game.0.add_observer(|event: On<EffectEvent<Fx>>, mut commands: Commands| {
        if has_thawed(&event) {
            commands.entity(event.entity).despawn();
        }
    });
    let (paladin, totem) = (game.spawn(Fx::Frozen.lasting(0.3)), game.world().spawn_empty().id());
    let allies = [paladin, totem].map(|source| game.spawn(Fx::Aura.by(source)));
    let foe = game.spawn(Fx::Poison.by(paladin));
    game.run(2, 250);
    game.world().despawn(totem);
    game.run(1, 250);
    let auras =
        game.events().into_iter().filter(|event| event.change == Change::Ended(EndReason::Removed));
    let auras: Vec<_> = auras.map(|event| (event.entity, event.at.elapsed())).collect();
    assert_eq!(auras, [(allies[0], 0.3), (allies[1], 0.5)]);
    assert!(game.effects(foe).has(Fx::Poison));
}

#[test]
fn a_marker_follows_its_tags_through_every_kind_of_change() {
    let plugin = EffectsPlugin::new(Update).with_rules(&rules(1.0));
    let mut game = Game::with(
        plugin.with_marker::<Stunned>(StatusTag::Stunned).with_marker::<Stunned>(StatusTag::Cold),
    );
    let count = |new: Query<(), Added<Stunned>>, mut observed: ResMut<Observed>| {
        observed.0.extend(new.iter().map(|()| 1.0))
    };
    game.0.init_resource::<Observed>().add_systems(PostUpdate, count);
    let orc = game.spawn(Fx::Stun);
    let is_marked = |game: &mut Game| game.world().entity(orc).contains::<Stunned>();
    assert!(is_marked(&mut game), "a command");
    game.run(2, 250);
    let snapshot = game.effects(orc).clone();
    game.effects(orc).apply(Fx::Chilled.lasting(1.0));
    game.run(3, 250);
    assert!(is_marked(&mut game), "the other tag");
    assert_eq!(game.world().resource::<Observed>().0.len(), 1);
    game.run(1, 250);
    assert!(!is_marked(&mut game), "a timer");

    *game.effects(orc) = snapshot.clone();
    game.world().run_schedule(Update);
    assert!(is_marked(&mut game), "a rollback within a frame");
    game.world().entity_mut(orc).remove::<Effects>();
    assert!(!is_marked(&mut game), "a removal");
    game.world().entity_mut(orc).insert(snapshot);
    assert!(is_marked(&mut game), "an insertion");
    set_rules(&linked_rules()).apply(game.world());
    assert!(!is_marked(&mut game), "other rules");
}

#[test]
#[should_panic = "`bevy::reactions::Stunned` is the marker of another plugin already"]
fn two_plugins_do_not_fight_over_one_marker() {
    statusfx::effects! {
        enum Curse { Sleep }
        enum State: Tag { Asleep }
    }
    Game::with((
        EffectsPlugin::<Fx>::new(Update).with_marker::<Stunned>(StatusTag::Stunned),
        EffectsPlugin::<Curse>::new(Update).with_marker::<Stunned>(State::Asleep),
    ));
}

#[test]
fn a_source_or_a_party_that_commands_have_yet_to_spawn_is_not_taken_for_gone() {
    let mut game = linked_game();
    let mut queue = bevy_ecs::world::CommandQueue::default();
    let totem = Commands::new(&mut queue, game.world()).spawn_empty().id();
    let (ally, druid) = (game.spawn(Fx::Aura.by(totem)), game.spawn(Fx::Thorns));
    game.effects(druid).signal(Signal::new(GameSignal::Hit).party(totem));
    game.run(1, 100);
    queue.apply(game.world());
    game.run(1, 100);
    assert!(game.effects(ally).has(Fx::Aura) && game.effects(totem).has(Fx::Poison));

    game.world().despawn(totem);
    game.run(1, 100);
    assert!(game.effects(ally).is_empty());
}

#[test]
fn an_observer_that_assigns_a_component_starts_it_at_the_events_own_time() {
    let mut game = Game::new(Listen::Messages);
    let orc = game.spawn(Fx::Poison);
    let (fresh, elf) = (game.effects(orc).clone(), game.spawn(Fx::Stun));
    game.0.add_observer(move |event: On<EffectEvent<Fx>>, mut all: Query<&mut Effects>| {
        if has_thawed(&event) {
            *all.get_mut(elf).unwrap() = fresh.clone();
        }
    });
    game.spawn(Fx::Frozen.lasting(0.1));
    game.run(1, 250);
    assert_eq!(
        (game.remaining(orc, Fx::Poison), game.remaining(elf, Fx::Poison)),
        (Some(2.75), Some(2.85))
    );
}
