//! Watched stats, copies and levels, through the plugin.

use bevy_app::Update;
use bevy_ecs::prelude::*;
use statusfx::bevy::{EffectEvent, EffectsPlugin, StatusCommands, event_is_about, set_rules};
use statusfx::{Change, Effect, Instances, Level, Modifier, Rule, Rules, Select};

use crate::game::{Attr, Effects, EventLog, Fx, Game, LISTEN_MODES, Listen, PULSE};

fn watched_rules(bonus: f64) -> Rules<Fx> {
    let potion = Rule::lasting(5.0).instances(Instances::PerApplication);
    let potion = potion.modifies(Attr::Speed, Modifier::Add(bonus));
    Rules::builder().effect(Fx::Potion, potion).watch(Attr::Speed).build().unwrap()
}

fn reported_stats(events: &[EffectEvent<Fx>]) -> Vec<(f32, i32)> {
    events
        .iter()
        .filter_map(|event| Some((event.at.elapsed(), event.stat(Attr::Speed, 100)?)))
        .collect()
}

fn record_event(event: On<EffectEvent<Fx>>, mut event_log: ResMut<EventLog>) {
    event_log.observed.push(event.clone());
}

#[test]
fn each_change_of_a_watched_stat_is_a_message_and_reaches_observers() {
    for listener in LISTEN_MODES {
        let mut game = Game::with(EffectsPlugin::new(Update).with_rules(&watched_rules(5.0)));
        if listener == Listen::Observer {
            game.0.add_observer(record_event);
        }
        let orc = game.spawn(Fx::Potion);
        game.run(8, 250);
        game.effects(orc).apply(Fx::Potion);
        game.run(16, 250);
        set_rules(&watched_rules(20.0)).apply(game.world());
        game.run(8, 250);
        let event_log = game.world().resource::<EventLog>();
        assert_eq!(
            reported_stats(&event_log.messages),
            [(0.0, 105), (2.0, 110), (5.0, 105), (6.0, 120), (7.0, 100)]
        );
        assert!(listener == Listen::Messages || event_log.observed == event_log.messages);
    }
}

#[test]
fn a_change_of_a_stat_is_about_no_effect() {
    let mut game = Game::with(EffectsPlugin::new(Update).with_rules(&watched_rules(5.0)));
    game.0.add_observer(record_event.run_if(event_is_about(Fx::Potion)));
    game.spawn(Fx::Potion);
    game.run(1, 250);
    let event_log = game.world().resource::<EventLog>();
    assert_eq!((event_log.messages.len(), event_log.observed.len()), (2, 1));
}

#[test]
fn a_clone_gets_an_effect_with_its_time_and_phase() {
    let mut game = Game::new(Listen::Messages);
    let (orc, twin) = (game.spawn(Fx::Poison), game.world().spawn(Effects::default()).id());
    game.run(2, 250);
    let mut query = game.world().query::<&mut Effects>();
    let [from, mut to] = query.get_many_mut(game.world(), [orc, twin]).unwrap();
    assert!(to.copy_from(from.view(), Select::all()).is_done());
    game.run(2, 250);
    let own = game.events().into_iter().filter(|event| event.entity == twin);
    let own: Vec<_> = own.map(|event| (event.at.elapsed(), event.change)).collect();
    assert_eq!(
        (&*own, game.remaining(twin, Fx::Poison)),
        (&[(0.5, Change::Started), (1.0, PULSE)][..], Some(2.0))
    );
}

#[test]
fn a_cue_shows_the_data_of_the_level_that_counts() {
    statusfx::effects! {
        enum Spell { Burn }
        type Data = &'static str;
    }

    let burn = Rule::lasting(9.0).data("ember").levels([Level::new(), Level::new().data("blaze")]);
    let rules = Rules::builder().effect(Spell::Burn, burn).build().unwrap();
    let plugin = EffectsPlugin::each_run(Update, 1.0).with_rules(&rules);
    let mut app = bevy_app::App::new();
    app.add_plugins(plugin.with_cue(|live, _| Some(Name::new(*live.rule.data()?))));
    let mut orc = app.world_mut().spawn_empty();
    orc.apply_effect(Spell::Burn).apply_effect(Spell::Burn.level(2).lasting(1.5));
    for expected in ["blaze", "ember"] {
        app.update();
        let world = app.world_mut();
        assert_eq!(world.query::<&Name>().single(world).unwrap().as_str(), expected);
    }
}

#[test]
fn a_new_component_keeps_every_notice_until_the_plugin_first_runs() {
    let mut game = Game::new(Listen::Messages);
    let orc = game.world().spawn(Effects::default()).id();
    (0..2000).for_each(|_| _ = game.effects(orc).apply(Fx::Frozen));
    game.run(1, 10);
    assert_eq!(game.events().len(), 2000);
}
