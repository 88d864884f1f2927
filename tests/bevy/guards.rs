//! Finite work is delivered whole, a runaway is cut, and a panic stalls nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bevy_app::Update;
use bevy_ecs::error::{FallbackErrorHandler, ignore};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, Virtual};
use statusfx::bevy::{EffectEvent, EffectsPlugin, SlotEvent, StatusCommands, StatusSlot};
use statusfx::{Change, Do, Effect, Refusal, Rule, Rules, When};

use crate::game::{
    EXPIRED, Effects, Fx, Game, LISTEN_MODES, Listen, PULSE, StatusTag, linked_rules, rules,
};

fn count_changes(events: &[EffectEvent<Fx>], expected: Change<StatusTag>) -> usize {
    events.iter().filter(|event| event.change == expected).count()
}

fn is_dropped<Tag>(change: Change<Tag>) -> bool {
    matches!(change, Change::Dropped { .. })
}

#[test]
fn forty_towers_that_zap_a_horde_deal_all_their_damage() {
    let zap = Rule::lasting(0.01)
        .period(1.0)
        .pulse_on_apply()
        .instances(statusfx::Instances::PerApplication);
    let rules = Rules::builder().effect(Fx::Bolt, zap).build().unwrap();
    let mut game = Game::with(EffectsPlugin::new(Update).with_rules(&rules));
    game.0.add_observer(
        |event: On<EffectEvent<Fx>>, mut horde: Query<&mut Effects, With<Name>>| {
            if (event.effect, event.change) == (Fx::Frozen, EXPIRED) {
                horde.iter_mut().for_each(|mut enemy| _ = enemy.apply(Fx::Bolt));
            }
        },
    );
    game.world().spawn_batch((0..1000).map(|_| (Name::new("enemy"), Effects::default())));
    (0..40).for_each(|_| _ = game.spawn(Fx::Frozen.lasting(0.1)));
    game.run(1, 200);
    assert_eq!(count_changes(&game.events(), PULSE), 40_000);
}

#[test]
fn a_chain_of_aims_crosses_thousands_of_entities() {
    // Each fuse is lit by a bolt, and sends one on to its own source.
    let fuse = Rule::until_removed().on(When::ended(), [Do::aim(Fx::Bolt)]).is(StatusTag::Cold);
    let bolt = Rule::lasting(1.0).removes(StatusTag::Cold);
    let rules = Rules::builder().effect(Fx::Frozen, fuse).effect(Fx::Bolt, bolt).build().unwrap();
    let mut game = Game::with(EffectsPlugin::new(Update).with_rules(&rules));
    let end = game.world().spawn_empty().id();
    let first = (0..5000).fold(end, |next, _| game.spawn(Fx::Frozen.by(next)));
    game.effects(first).apply(Fx::Bolt);
    game.run(1, 100);
    assert_eq!(
        (count_changes(&game.events(), Change::Aimed), game.remaining(end, Fx::Bolt)),
        (5000, Some(0.9))
    );
}

#[test]
fn a_frame_of_eight_hours_has_every_pulse() {
    for listen in LISTEN_MODES {
        let mut game = Game::new(listen);
        game.world().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        game.world().insert_resource(Time::<Fixed>::from_seconds(1e9));
        (0..3).for_each(|_| _ = game.spawn(Fx::Poison.until_removed()));
        game.run(1, 8 * 3600 * 1000);
        assert_eq!(game.events().iter().map(|event| event.potency()).sum::<f32>(), 86_400.0);
    }
}

#[test]
fn two_mirrors_reflect_a_bolt_until_the_chain_is_cut() {
    let mut game = Game::with(EffectsPlugin::new(Update).with_rules(&linked_rules()));
    let [mage, witch] = [(); 2].map(|()| game.spawn(Fx::Mirror));
    game.command(witch, |witch| _ = witch.apply_effect(Fx::Bolt.by(mage)));
    game.run(1, 100);
    let (events, changes) =
        (game.events(), [Change::Refused(Refusal::Immune), Change::Aimed, Change::ChainCut]);
    assert_eq!(changes.map(|change| count_changes(&events, change)), [1033, 1032, 1]);
    game.run(1, 100);
    assert_eq!(game.changes(), []);
}

#[test]
fn observers_that_never_stop_are_cut_in_that_run_and_a_long_chain_beside_them_is_not() {
    #[derive(Component)]
    struct Next(Entity);

    let mut game = Game::new(Listen::Messages);
    // Each event brings two more, on the other plugin.
    game.0.add_observer(|event: On<EffectEvent<Fx>>, mut slots: Query<&mut StatusSlot<Fx>>| {
        if let Ok(mut slot) = slots.get_mut(event.entity) {
            (0..2).for_each(|_| _ = slot.apply(Fx::Frozen, 1.0));
        }
    });
    game.0.add_observer(|event: On<SlotEvent<Fx>>, mut all: Query<&mut Effects>| {
        if event.change == Change::Reapplied {
            all.get_mut(event.entity).unwrap().apply(Fx::Frozen);
        }
    });
    game.0.add_observer(
        |event: On<EffectEvent<Fx>>, chain: Query<&Next>, mut commands: Commands| {
            if let (Change::Started, Ok(&Next(next))) = (event.change, chain.get(event.entity)) {
                commands.entity(next).apply_effect(Fx::Thorns.lasting(0.05));
            }
        },
    );
    let runaway = game.spawn(Fx::Stun.lasting(0.02));
    game.world().entity_mut(runaway).insert(StatusSlot::<Fx>::default());
    let end = game.world().spawn_empty().id();
    let first = (0..200).fold(end, |next, _| game.world().spawn(Next(next)).id());
    game.command(first, |first| _ = first.apply_effect(Fx::Thorns.lasting(0.05)));
    game.run(1, 100);

    let (own, others): (Vec<_>, Vec<_>) =
        game.events().into_iter().partition(|event| event.entity == runaway);
    let mut slots = game.world().resource_mut::<Messages<SlotEvent<Fx>>>();
    assert!(
        own.iter().any(|event| is_dropped(event.change))
            || slots.drain().any(|event| is_dropped(event.change))
    );
    assert!(own.len() < 1 << 20 && game.effects(runaway).is_empty(), "its timers go on");
    assert_eq!(
        (others.len(), count_changes(&others, Change::Started), count_changes(&others, EXPIRED)),
        (402, 201, 201)
    );
}

#[test]
fn a_runaway_that_a_timer_starts_again_in_the_same_run_is_cut_sooner() {
    let mut game = Game::new(Listen::Messages);
    game.0.add_observer(|event: On<EffectEvent<Fx>>, mut all: Query<&mut Effects>| {
        // It has no duration, so each refusal brings the next.
        all.get_mut(event.entity).unwrap().apply(Fx::Frozen);
    });
    game.spawn(Fx::Thorns.lasting(0.05));
    game.run(1, 100);
    let changes = game.changes();
    let [first, second] =
        [0.0, 0.05].map(|at| changes.iter().filter(|entry| entry.0 == at).count());
    assert!((first >> 10, second >> 10) == (1 << 10, 4), "{first} and {second}");
    assert!(is_dropped(changes.last().unwrap().1) && changes.contains(&(0.05, EXPIRED)));
}

fn panics_once(game: &mut Game) {
    let has_panicked = AtomicBool::new(false);
    game.0.add_observer(move |event: On<EffectEvent<Fx>>| {
        assert!(event.change != PULSE || has_panicked.swap(true, Relaxed), "the game's own fault");
    });
}

#[test]
fn with_a_handler_that_logs_a_panic_in_an_observer_loses_no_time_and_no_event() {
    let mut game = Game::new(Listen::Messages);
    game.world().insert_resource(FallbackErrorHandler(ignore));
    panics_once(&mut game);
    (0..2).for_each(|_| _ = game.spawn(Fx::Poison));
    game.run(13, 250);
    let each =
        [(0.0, Change::Started), (1.0, PULSE), (2.0, PULSE)].map(|entry| [entry; 2]).concat();
    assert_eq!(game.changes(), [each, [(3.0, PULSE), (3.0, EXPIRED)].repeat(2)].concat());
}

#[test]
fn time_goes_on_after_a_panic_that_the_game_catches_round_its_schedule() {
    let mut game = Game::with(EffectsPlugin::each_run(Update, 1.5).with_rules(&rules(1.0)));
    panics_once(&mut game);
    let orcs = [(); 2].map(|()| game.spawn(Fx::Poison.lasting(4.0)));
    game.world().schedule_scope(Update, |world, schedule| {
        assert!(catch_unwind(AssertUnwindSafe(|| schedule.run(world))).is_err());
    });
    // After a panic, Bevy's next run of a schedule skips the systems that had finished.
    game.run(2, 0);
    assert_eq!(orcs.map(|orc| game.remaining(orc, Fx::Poison)), [Some(1.0); 2]);
    assert_eq!(count_changes(&game.events(), PULSE), 6);
}

#[test]
fn a_panic_in_an_observer_of_a_marker_stalls_nothing() {
    #[derive(Component, Default)]
    struct Stunned;

    let plugin = EffectsPlugin::new(Update).with_rules(&rules(1.0));
    let mut game = Game::with(plugin.with_marker::<Stunned>(StatusTag::Stunned));
    game.world().insert_resource(FallbackErrorHandler(ignore));
    game.0.add_observer(|_: On<Add<Stunned>>| -> () { panic!("the game's own fault") });
    let orc = game.spawn(Fx::Poison);
    game.effects(orc).apply(Fx::Stun);
    game.run(6, 250);
    assert_eq!(game.remaining(orc, Fx::Poison), Some(1.5));
    assert!(!game.world().entity(orc).contains::<Stunned>());
}
