//! Bevy's usual ways to set up an entity, and to choose when a system runs.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use statusfx::bevy::{
    EffectEvent, EffectsPlugin, StartingEffects, StatusCommands, StatusSlot, StatusSystems,
    any_has_effect, event_is_about,
};
use statusfx::{Change, Effect};

use crate::game::{EXPIRED, Effects, EventLog, Fx, Game, Listen, rules};

#[test]
fn an_add_observer_can_call_a_required_component() {
    #[derive(Component)]
    #[require(Effects, StatusSlot<Fx>)]
    struct Orc;

    let mut game = Game::new(Listen::Messages);
    game.0.add_observer(
        |add: On<Add<Orc>>, mut all: Query<(&mut Effects, &mut StatusSlot<Fx>)>| {
            let (mut effects, mut slot) = all.get_mut(add.entity).unwrap();
            assert!(effects.apply(Fx::Frozen.lasting(0.1)).is_done());
            slot.apply(Fx::Stun, 1.0);
        },
    );
    game.run(4, 250);
    let orc = game.world().spawn(Orc).id();
    game.run(1, 250);
    assert_eq!(game.changes(), [(1.0, Change::Started), (1.1, EXPIRED)]);
    assert_eq!(game.world().get::<StatusSlot<Fx>>(orc).unwrap().get().remaining(), 0.75);
}

#[test]
fn effects_and_a_state_go_in_a_bundle() {
    #[derive(Component)]
    #[require(StartingEffects<Fx> = StartingEffects::new([Fx::Poison]))]
    struct Plagued;

    let mut game = Game::new(Listen::Messages);
    let effects = StartingEffects::new([Fx::Poison]).and(Fx::Frozen.lasting(2.0));
    let bundle = (effects, StatusSlot::with(Fx::Stun, 1.0));
    let orc = game.world().commands().spawn(bundle).apply_effect(Fx::Poison).id();
    let rats: Vec<_> = game.world().spawn_batch([Plagued, Plagued]).collect();
    game.run(1, 250);
    assert_eq!(
        (game.effects(orc).stacks(Fx::Poison), game.remaining(orc, Fx::Frozen)),
        (2, Some(1.75))
    );
    assert_eq!(game.world().get::<StatusSlot<Fx>>(orc).unwrap().get().remaining(), 0.75);
    for rat in rats {
        assert_eq!(game.remaining(rat, Fx::Poison), Some(2.75));
        assert!(!game.world().entity(rat).contains::<StartingEffects<Fx>>());
    }
}

#[test]
fn starting_effects_wait_for_their_plugin() {
    let mut app = App::new();
    let orc = app.world_mut().spawn(StartingEffects::new([Fx::Poison])).id();
    app.add_plugins(EffectsPlugin::each_run(Update, 1.0).with_rules(&rules(1.0))).update();
    assert_eq!(app.world().get::<Effects>(orc).unwrap().get(Fx::Poison).unwrap().remaining, 2.0);
}

#[test]
fn the_commands_act_at_once_on_an_entity_of_the_world() {
    let mut game = Game::new(Listen::Messages);
    let mut orc = game.world().spawn_empty();
    orc.apply_effect(Fx::Poison).apply_effect(Fx::Stun).apply_status(Fx::Frozen, 1.0);
    orc.edit_effects(|effects| effects.remove(Fx::Stun)).insert(Name::new("orc"));
    assert_eq!(orc.get::<Effects>().unwrap().len(), 1);
    assert!(orc.get::<StatusSlot<Fx>>().unwrap().has(&Fx::Frozen));
}

#[test]
fn a_system_runs_while_the_player_has_an_effect() {
    #[derive(Resource, Default)]
    struct Frames(u32);

    let mut game = Game::new(Listen::Messages);
    let count = |mut frames: ResMut<Frames>| frames.0 += 1;
    let count = count.after(StatusSystems).run_if(any_has_effect::<Fx, With<Name>>(Fx::Stun));
    game.0.init_resource::<Frames>().add_systems(Update, count);
    game.spawn(Fx::Stun.lasting(9.0));
    game.world().spawn(Name::new("player")).apply_effect(Fx::Stun).apply_effect(Fx::Poison);
    game.run(10, 250);
    assert_eq!(game.world().resource::<Frames>().0, 3);
}

#[test]
fn an_observer_receives_one_effect() {
    let mut game = Game::new(Listen::Messages);
    let listen = |event: On<EffectEvent<Fx>>, mut event_log: ResMut<EventLog>| {
        event_log.observed.push(event.clone())
    };
    game.0.add_observer(listen.run_if(event_is_about(Fx::Frozen)));
    game.world().spawn_empty().apply_effect(Fx::Poison).apply_effect(Fx::Frozen.lasting(1.0));
    game.run(10, 250);
    let event_log = game
        .world()
        .resource::<EventLog>()
        .observed
        .iter()
        .map(|event| (event.effect, event.change));
    assert_eq!(
        event_log.collect::<Vec<_>>(),
        [(Fx::Frozen, Change::Started), (Fx::Frozen, EXPIRED)]
    );
}
