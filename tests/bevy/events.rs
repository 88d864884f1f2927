//! Messages, observers and change detection.

use bevy_app::{FixedUpdate, PostUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_time::{Time, Virtual};
use statusfx::bevy::{
    EffectEvent, EffectsPlugin, Refused, SlotEvent, SlotPlugin, StatusCommands, StatusSlot,
    StatusSystems, send_events,
};
use statusfx::{Answer, Change, Effect, EffectSet, EndReason, ExclusiveState, Refusal, Select};

use crate::game::{
    Attr, EXPIRED, EventLog, Fx, Game, LISTEN_MODES, Listen, PULSE, StatusTag, rules,
};

#[derive(Resource, Default)]
struct Total(f32);

#[derive(Resource)]
struct Playing;

fn sum_potency(mut events: MessageReader<EffectEvent<Fx>>, mut total: ResMut<Total>) {
    total.0 += events.read().map(|event| event.potency()).sum::<f32>();
}

#[test]
fn each_event_comes_once_with_no_fixed_step_in_a_frame_or_several() {
    for (listen, (frames, milliseconds)) in
        LISTEN_MODES.into_iter().flat_map(|listen| [(listen, (400, 10)), (listen, (16, 250))])
    {
        let mut game = Game::on(FixedUpdate, listen);
        game.spawn(Fx::Poison);
        game.run(frames, milliseconds);
        let event_log = game.world().resource::<EventLog>();
        assert!(listen == Listen::Messages || event_log.observed == event_log.messages);
        let expected =
            [(0.0, Change::Started), (1.0, PULSE), (2.0, PULSE), (3.0, PULSE), (3.0, EXPIRED)];
        assert_eq!(game.changes(), expected);
    }
}

#[test]
fn calls_have_the_answers_and_events_of_a_set() {
    for listen in LISTEN_MODES {
        let (mut game, mut set) = (Game::new(listen), EffectSet::with_rules(&rules(1.0)));
        let orc = game.world().spawn(crate::game::Effects::default()).id();
        let mut expected = Vec::new();
        macro_rules! both {
            ($($name:ident($($argument:expr),*);)*) => {$(
                assert_eq!(game.effects(orc).$name($($argument),*), set.$name($($argument),*));
                game.run(1, 130);
                expected.extend(set.tick(0.13));
            )*};
        }
        both! {
            apply(Fx::Poison.by(orc)); apply(Fx::Frozen); apply(Fx::Chilled.lasting(9.0));
            can_apply(Fx::Stun); has(Fx::Poison); has_tag(StatusTag::Cold); stat(Attr::Speed, 5);
            add_stacks(Fx::Poison, 2); stacks(Fx::Poison); extend(Fx::Poison, 2.0);
            shorten(Fx::Chilled, 1.0); set_period(Fx::Poison, 0.5); set_pulse_speed(Fx::Poison, 2.0);
            pause(Fx::Poison); get(Fx::Chilled); unpause(Fx::Poison); set_halted(true);
            set_halted(false); set_rate(2.0); rate(); spend(Fx::Poison, 3); end_source(orc); len();
            remove(Fx::Stun); cleanse(Select::all()); is_empty(); revision(); now();
        }
        assert_eq!(game.events().into_iter().map(|event| event.what).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn virtual_time_pauses_and_speeds_up() {
    let mut game = Game::on(FixedUpdate, Listen::Messages);
    let orc = game.spawn(Fx::Poison);
    game.world().resource_mut::<Time<Virtual>>().set_relative_speed(2.0);
    game.run(2, 100);
    game.world().resource_mut::<Time<Virtual>>().pause();
    game.run(50, 100);
    assert_eq!(game.remaining(orc, Fx::Poison), Some(2.6));
}

#[test]
fn a_reader_that_is_paused_with_the_plugin_receives_a_potion_drunk_meanwhile() {
    for (reads_first, sends_early) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut game = Game::new(Listen::Observer);
        let reader = sum_potency.run_if(resource_exists::<Playing>);
        let reader =
            if reads_first { reader.before(StatusSystems) } else { reader.after(StatusSystems) };
        game.0.configure_sets(Update, StatusSystems.run_if(resource_exists::<Playing>));
        game.0.init_resource::<Total>().add_systems(Update, reader);
        if sends_early {
            game.0.add_systems(PostUpdate, send_events);
        }
        let hero = game.spawn(Fx::Potion);
        game.run(20, 100);
        assert_eq!(game.events().len(), if sends_early { 2 } else { 0 });
        game.world().insert_resource(Playing);
        game.run(2, 100);
        assert_eq!(
            (game.world().resource::<Total>().0, game.remaining(hero, Fx::Potion)),
            (1.0, Some(8.8))
        );
    }
}

#[test]
fn a_reader_in_a_schedule_of_turns_receives_a_potion_drunk_between_them() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Turn;

    let mut game = Game::with(EffectsPlugin::each_run(Turn, 1.0).with_rules(&rules(1.0)));
    game.0.init_resource::<Total>().add_systems(Turn, sum_potency.before(StatusSystems));
    game.spawn(Fx::Potion);
    for _ in 0..2 {
        game.run(20, 100);
        game.world().run_schedule(Turn);
    }
    assert_eq!(game.world().resource::<Total>().0, 1.0);
}

#[test]
fn messages_that_nobody_reads_do_not_pile_up() {
    let mut game = Game::new(Listen::Messages);
    game.spawn(Fx::Poison.until_removed());
    game.run(400, 250);
    assert_eq!(game.events().len(), 101);
    assert_eq!(game.world().resource::<Messages<EffectEvent<Fx>>>().len(), 1);
}

#[test]
fn only_events_count_as_changes_and_remaining_time_is_never_stale() {
    let count = |changed: Query<(), Changed<crate::game::Effects>>, mut total: ResMut<Total>| {
        total.0 += changed.iter().count() as f32;
    };
    for listen in LISTEN_MODES {
        let mut game = Game::new(listen);
        game.0.init_resource::<Total>().add_systems(PostUpdate, count);
        let changed_frames = |game: &mut Game, frames| {
            game.run(frames, 100);
            std::mem::take(&mut game.world().resource_mut::<Total>().0)
        };
        let orc = game.spawn(Fx::Poison);
        assert_eq!(
            (changed_frames(&mut game, 5), game.remaining(orc, Fx::Poison)),
            (1.0, Some(2.5))
        );
        game.command(orc, |orc| {
            _ = orc.apply_effect(Fx::Frozen).edit_effects(|fx| fx.remove(Fx::Stun))
        });
        assert_eq!(changed_frames(&mut game, 4), 0.0);
        assert_eq!(changed_frames(&mut game, 2), 1.0);
        game.command(orc, |orc| _ = orc.edit_effects::<Fx, _>(|fx| fx.set_rate(0.5)));
        assert_eq!(changed_frames(&mut game, 5), 1.0);
    }
}

#[test]
fn in_a_crowd_just_those_whose_timers_fell_due_count_as_changed() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    for is_sparse in [false, true] {
        let mut game = Game::new(Listen::Messages);
        if is_sparse {
            game.world().register_disabling_component::<Asleep>();
        }
        let lasting = |index| Fx::Frozen.lasting(if index % 7 == 0 { 0.15 } else { 9.0 });
        let crowd: Vec<_> = (0..2500).map(|index| game.spawn(lasting(index))).collect();
        game.run(1, 100);
        let before = game.world().change_tick();
        game.run(1, 100);
        let now = game.world().change_tick();
        for (index, entity) in crowd.into_iter().enumerate() {
            let effects = game.effects(entity);
            let is_changed = effects.last_changed().is_newer_than(before, now);
            assert_eq!([is_changed, effects.is_empty()], [index % 7 == 0; 2]);
        }
    }
}

#[test]
fn a_refused_command_is_answered_and_is_in_the_stream() {
    let mut game = Game::new(Listen::Messages);
    let orc = game.spawn(Fx::Frozen);
    game.command(orc, |orc| _ = orc.apply_status(Fx::Frozen, -1.0));
    let refused: Vec<_> = game.world().resource_mut::<Messages<Refused<Fx>>>().drain().collect();
    std::assert_matches!(
        refused[..],
        [Refused { reason: Refusal::NoDuration, .. }, Refused { reason: Refusal::BadTime(_), .. }]
    );
    game.run(1, 10);
    assert_eq!(game.changes(), [(0.0, Change::Refused(Refusal::NoDuration))]);
    assert_eq!(game.effects(orc).remove(Fx::Frozen), Answer::Refused(Refusal::NoMatch));
    assert!(game.world().get::<StatusSlot<Fx>>(orc).is_none());
}

#[test]
fn slots_report_every_change_and_several_types_live_side_by_side() {
    #[derive(Clone, PartialEq)]
    struct Guard;
    impl ExclusiveState for Guard {
        type Time = u32;
    }

    for listen in LISTEN_MODES {
        let mut game = Game::new(listen);
        game.0.add_plugins(SlotPlugin::<Guard>::each_run(Update, 1));
        let orc = game.spawn(Fx::Poison);
        game.command(orc, |orc| {
            orc.apply_status(Guard, 2).apply_status(Fx::Frozen, 1.0).apply_status(Fx::Frozen, 1.0);
            orc.apply_status(Fx::Chilled, 9.0).edit_slot::<Fx>(|slot| {
                assert_eq!((slot.shorten(1.0), slot.clear()), (Ok(None), Some(Fx::Chilled)));
            });
        });
        for guarding in [true, false] {
            game.run(1, 10);
            assert_eq!(game.world().get::<StatusSlot<Guard>>(orc).unwrap().has(&Guard), guarding);
        }
        let mut events = game.world().resource_mut::<Messages<SlotEvent<Fx>>>();
        let [evicted, removed] = [EndReason::Evicted, EndReason::Removed].map(Change::Ended);
        let expected = [
            Change::Started,
            Change::Reapplied,
            evicted,
            Change::Started,
            Change::Retimed,
            removed,
        ];
        assert_eq!(events.drain().map(|event| event.change).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_slot_reports_every_hit_in_a_volley() {
    let mut game = Game::new(Listen::Messages);
    let mut slot = StatusSlot::default();
    (0..70_000).for_each(|_| _ = slot.apply(Fx::Stun, 1.0));
    game.world().spawn(slot);
    game.run(1, 10);
    let events: Vec<_> = game.world().resource_mut::<Messages<SlotEvent<Fx>>>().drain().collect();
    assert_eq!(events.iter().filter(|event| event.change == Change::Reapplied).count(), 69_999);
}

#[test]
fn a_reader_that_is_paused_with_the_plugins_misses_no_type_of_message() {
    let count = |mut effects: MessageReader<EffectEvent<Fx>>,
                 mut slots: MessageReader<SlotEvent<Fx>>,
                 mut refusals: MessageReader<Refused<Fx>>,
                 mut total: ResMut<Total>| {
        total.0 += (effects.read().count() + slots.read().count() + refusals.read().count()) as f32;
    };
    let mut game = Game::new(Listen::Messages);
    game.0.configure_sets(Update, StatusSystems.run_if(resource_exists::<Playing>));
    let count = count.before(StatusSystems).run_if(resource_exists::<Playing>);
    game.0.init_resource::<Total>().add_systems(Update, count).add_systems(PostUpdate, send_events);
    // It has no duration, and so is refused.
    let orc = game.spawn(Fx::Frozen);
    game.command(orc, |orc| _ = orc.apply_status(Fx::Stun, 9.0).apply_status(Fx::Stun, -1.0));
    game.run(20, 100);
    game.world().insert_resource(Playing);
    game.run(5, 100);
    assert_eq!(game.world().resource::<Total>().0, 4.0);
    assert!(game.world().resource::<Messages<Refused<Fx>>>().is_empty());
}

#[test]
fn a_call_that_bypasses_change_detection_is_reported_and_timed() {
    for listen in LISTEN_MODES {
        let mut game = Game::new(listen);
        let orc = game.world().spawn(crate::game::Effects::default()).id();
        game.run(1, 250);
        game.effects(orc).bypass_change_detection().apply(Fx::Frozen.lasting(0.1));
        game.run(1, 250);
        assert_eq!(game.changes(), [(0.25, Change::Started), (0.35, EXPIRED)]);
    }
}

#[test]
#[should_panic = "add an `EffectsPlugin` for `bevy::game::Fx` first"]
fn a_command_names_the_plugin_that_is_missing() {
    let mut world = World::new();
    world.commands().spawn_empty().apply_effect(Fx::Stun);
    world.flush();
}

#[test]
#[should_panic = "`each_run` cannot use this `dt`"]
fn a_step_under_which_no_timer_would_run_is_a_fault_in_the_set_up() {
    EffectsPlugin::<Fx>::each_run(Update, f32::NAN);
}
