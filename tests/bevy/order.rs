//! The order of events, and of plugins.

use bevy_app::{App, FixedUpdate, TaskPoolPlugin, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};
use statusfx::bevy::{
    EffectEvent, EffectsPlugin, SlotEvent, SlotPlugin, StatusCommands, StatusOrder, StatusSlot,
    StatusSystems,
};
use statusfx::{Change, Do, Effect, EndReason, Reapply, Rule, Rules, When};

use crate::game::{EXPIRED, Effects, Fx, Game, LISTEN_MODES, Listen, rules};

#[derive(Resource, Default)]
struct Log(Vec<&'static str>);

#[test]
fn a_slots_observer_starts_another_plugins_effect_at_the_slots_own_end() {
    let chill = |event: On<SlotEvent<Fx>>, mut commands: Commands| {
        if event.change == Change::Ended(EndReason::Expired) {
            commands.entity(event.entity).apply_effect(Fx::Chilled.lasting(0.02));
        }
    };
    for schedule in [Update.intern(), FixedUpdate.intern()] {
        for (slots_first, milliseconds) in [true, false]
            .into_iter()
            .flat_map(|slots_first| [7, 100, 250].map(|ms| (slots_first, ms)))
        {
            let slots = SlotPlugin::<Fx>::new(schedule);
            let effects = EffectsPlugin::new(schedule).with_rules(&rules(1.0));
            let mut game = if slots_first {
                Game::with((slots, effects))
            } else {
                Game::with((effects, slots))
            };
            game.0.add_observer(chill);
            let (old, new) =
                (game.spawn(Fx::Frozen.until_removed()), game.world().spawn_empty().id());
            for orc in [old, new] {
                game.command(orc, |orc| _ = orc.apply_status(Fx::Frozen, 1.01));
            }
            game.run(1500 / milliseconds, milliseconds.into());
            let mut changes = game.changes();
            changes.retain(|(_, change)| [Change::Started, EXPIRED].contains(change));
            let (start, end) = ((1.01, Change::Started), (1.03, EXPIRED));
            assert_eq!(changes[1..], [start, start, end, end]);
        }
    }
}

#[test]
fn plugins_that_count_in_different_units_share_a_step() {
    #[derive(Clone, PartialEq)]
    struct Cast;
    impl statusfx::ExclusiveState for Cast {
        type Time = u32;
    }

    let mut game = Game::new(Listen::Messages);
    game.0.add_plugins(SlotPlugin::<Cast>::each_run(Update, 100));
    game.0.add_observer(|event: On<SlotEvent<Cast>>, mut commands: Commands| {
        if event.change == Change::Ended(EndReason::Expired) {
            commands.entity(event.entity).apply_effect(Fx::Frozen.lasting(9.0));
        }
    });
    game.world().commands().spawn_empty().apply_status(Cast, 130);
    game.world().flush();
    game.run(2, 100);
    assert_eq!(game.changes(), [(0.13, Change::Started)]);
}

/// Both plugins, with a state that ends before an effect does, and no ambiguity allowed.
fn run_strict_game(configure: impl FnOnce(&mut App)) -> Vec<&'static str> {
    let mut game = Game::new(Listen::Messages);
    let settings =
        ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() };
    game.0.configure_schedules(settings).init_resource::<Log>();
    game.0.add_observer(|event: On<EffectEvent<Fx>>, mut log: ResMut<Log>| {
        log.0.extend((event.change == EXPIRED).then_some("effect"));
    });
    game.0.add_observer(|event: On<SlotEvent<Fx>>, mut log: ResMut<Log>| {
        log.0.extend((event.change != Change::Started).then_some("slot"));
    });
    // The listener in `Last` is the test's own, and Bevy has an exclusive system there.
    game.0.edit_schedule(bevy_app::Last, |last| _ = last.set_build_settings(Default::default()));
    configure(&mut game.0);
    let orc = game.spawn(Fx::Frozen.lasting(0.2));
    game.command(orc, |orc| _ = orc.apply_status(Fx::Frozen, 0.1));
    game.run(1, 250);
    game.world().remove_resource::<Log>().unwrap().0
}

#[test]
fn two_plugins_build_where_ambiguities_are_errors_and_each_can_be_ordered_or_paused() {
    let (effects, slots) = (StatusSystems::of::<Effects>(), StatusSystems::of::<StatusSlot<Fx>>());
    let user_system = |mut log: ResMut<Log>| log.0.push("mine");
    assert_eq!(run_strict_game(|_| {}), ["slot", "effect"]);
    let log = run_strict_game(|app| _ = app.add_systems(Update, user_system.after(StatusSystems)));
    assert_eq!(log, ["slot", "effect", "mine"]);
    let log = run_strict_game(|app| _ = app.configure_sets(Update, effects.before(slots)));
    assert_eq!(log, ["effect", "slot"]);
    let log = run_strict_game(|app| {
        _ = app.add_systems(Update, user_system.after(slots).before(effects))
    });
    assert_eq!(log, ["slot", "mine", "effect"]);
    assert_eq!(
        run_strict_game(|app| _ = app.configure_sets(Update, slots.run_if(|| false))),
        ["effect"]
    );
    assert_eq!(
        run_strict_game(|app| _ = app.configure_sets(Update, effects.run_if(|| false))),
        ["slot"]
    );
}

#[test]
fn events_go_by_time_and_index_whatever_the_archetypes_and_threads() {
    #[derive(Component)]
    struct Elite;

    let apply = |mut all: Query<(Entity, &mut Effects)>| {
        all.par_iter_mut().for_each(|(entity, mut effects)| {
            effects.apply(Fx::Frozen.lasting(0.01 * (1 + entity.index_u32() % 7) as f32));
        });
    };
    for listen in LISTEN_MODES {
        let mut game = Game::new(listen);
        game.0
            .add_plugins(TaskPoolPlugin::default())
            .add_systems(Update, apply.before(StatusSystems));
        for count in 0..2000 {
            let mut orc = game.world().spawn(Effects::default());
            if count % 3 == 0 {
                orc.insert(Elite);
            }
        }
        game.run(1, 100);
        let order: Vec<_> =
            game.events().iter().map(|event| (event.at, event.entity.index_u32())).collect();
        assert!(order.len() == 4000 && order.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn only_a_system_that_touches_the_effects_is_ambiguous_with_the_plugin() {
    fn builds<M>(system: impl IntoScheduleConfigs<bevy_ecs::system::ScheduleSystem, M>) -> bool {
        let mut game = Game::new(Listen::Messages);
        game.0.add_systems(Update, system);
        game.world().schedule_scope(Update, |world, schedule| {
            let ambiguity_detection = LogLevel::Error;
            schedule.set_build_settings(ScheduleBuildSettings {
                ambiguity_detection,
                ..Default::default()
            });
            schedule.initialize(world).is_ok()
        })
    }
    assert!(builds(|_: ResMut<Log>, _: Query<&mut Name>| {}));
    assert!(!builds(|_: Query<&Effects>| {}));
    assert!(!builds(|_: MessageReader<EffectEvent<Fx>>| {}));
}

#[test]
fn peers_whose_entity_ids_differ_agree_given_a_key_of_the_games() {
    let play = |ids: [u8; 2], listen, rules: &Rules<Fx>| {
        let mut game = Game::with(EffectsPlugin::new(Update).with_rules(rules));
        if listen == Listen::Observer {
            game.0.add_observer(|_: On<EffectEvent<Fx>>| {});
        }
        let hero = game.world().spawn((Effects::default(), StatusOrder(0))).id();
        for id in ids {
            let bomb = game.spawn(Fx::Frozen.lasting(0.1).by(hero).strength(id.into()));
            game.world().entity_mut(bomb).insert(StatusOrder(id.into()));
        }
        game.run(1, 250);
        let events: Vec<_> =
            game.events().iter().map(|event| (event.change, event.strength)).collect();
        (events, game.effects(hero).get(Fx::Chilled).map(|live| live.strength))
    };
    let blast = Rule::new().on(When::expired(), [Do::aim(Fx::Chilled).times_strength()]);
    let first_stays = Rule::lasting(9.0).reapply(Reapply::Ignore);
    let bombs = Rules::builder().effect(Fx::Frozen, blast).effect(Fx::Chilled, first_stays);
    for (rules, strength) in [(bombs.build().unwrap(), Some(1.0)), (rules(1.0), None)] {
        for listen in LISTEN_MODES {
            let actual = play([1, 9], listen, &rules);
            assert_eq!((actual.1, &actual), (strength, &play([9, 1], listen, &rules)));
        }
    }
}
