//! The components as plain data.

use bevy_app::{PreUpdate, Update};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent};
use statusfx::Effect;
use statusfx::bevy::{
    EffectsPlugin, SlotPlugin, StatusCommands, StatusReadout, StatusSlot, set_rules,
};

use crate::game::{Attr, Effects, Fx, Game, LISTEN_MODES, Listen, rules};

fn slot_remaining(game: &mut Game, entity: Entity) -> f32 {
    game.world().get::<StatusSlot<Fx>>(entity).unwrap().get().remaining()
}

#[test]
fn a_component_that_is_assigned_or_swapped_runs_on() {
    for listen in LISTEN_MODES {
        let mut game = Game::new(listen);
        let (orc, elf) = (game.spawn(Fx::Stun), game.spawn(Fx::Poison));
        game.run(1, 250);
        let mut query = game.world().query::<&mut Effects>();
        let [mut a, mut b] = query.get_many_mut(game.world(), [orc, elf]).unwrap();
        std::mem::swap(&mut *a, &mut *b);
        game.run(1, 250);
        assert_eq!(
            (game.remaining(elf, Fx::Stun), game.remaining(orc, Fx::Poison)),
            (Some(0.5), Some(2.5))
        );

        *game.effects(orc) = game.effects(elf).clone();
        *game.effects(elf) = Effects::default();
        let mut slot = StatusSlot::default();
        slot.apply(Fx::Stun, 1.0);
        game.world().entity_mut(elf).insert(StatusSlot::<Fx>::default());
        *game.world().get_mut(elf).unwrap() = slot;
        game.command(elf, |elf| _ = elf.apply_effect(Fx::Poison));
        game.run(2, 250);
        assert_eq!(
            (game.remaining(orc, Fx::Stun), game.remaining(elf, Fx::Poison)),
            (None, Some(2.5))
        );
        assert_eq!(slot_remaining(&mut game, elf), 0.5);
    }
}

#[test]
fn a_cloned_entity_has_the_effects_and_the_slot() {
    let mut game = Game::new(Listen::Observer);
    let orc = game.spawn(Fx::Poison);
    game.command(orc, |orc| _ = orc.apply_status(Fx::Stun, 2.0));
    game.run(2, 250);
    let twin = game.world().entity_mut(orc).clone_and_spawn();
    game.run(2, 250);
    assert_eq!(
        (game.remaining(twin, Fx::Poison), slot_remaining(&mut game, twin)),
        (Some(2.0), 1.0)
    );
    assert_eq!(game.events().iter().filter(|event| event.potency() > 0.0).count(), 2);
}

#[test]
fn a_component_stands_still_off_its_entity_and_carries_on_on_another() {
    let mut game = Game::new(Listen::Observer);
    let orc = game.spawn(Fx::Poison);
    game.run(2, 250);
    let mut effects = game.world().entity_mut(orc).take::<Effects>().unwrap();
    game.run(20, 250);
    effects.apply(Fx::Frozen.lasting(1.0));
    let successor = game.world().spawn(effects).id();
    game.run(2, 250);
    assert_eq!(
        (game.remaining(successor, Fx::Poison), game.remaining(successor, Fx::Frozen)),
        (Some(2.0), Some(0.5))
    );
}

#[test]
fn an_inspector_reads_the_effects_by_name() {
    let effects = EffectsPlugin::new(Update).with_rules(&rules(1.0)).with_readout();
    let mut game = Game::with((effects, SlotPlugin::<Fx>::new(Update).with_readout()));
    let orc = game.spawn(Fx::Poison);
    game.command(orc, |orc| _ = orc.apply_status(Fx::Frozen, 1.0));
    game.run(2, 250);
    let world = game.0.world();
    let registry = world.resource::<AppTypeRegistry>().read();
    let reflect =
        registry.get_type_data::<ReflectComponent>(std::any::TypeId::of::<StatusReadout>());
    let readout = reflect.unwrap().reflect(world.entity(orc)).unwrap();
    let rows = &readout.downcast_ref::<StatusReadout>().unwrap().rows;
    let rows: Vec<_> = rows.iter().map(|row| (&*row.name, &*row.remaining)).collect();
    assert_eq!(rows, [("Poison", "2.5"), ("Frozen", "0.5")]);
}

#[test]
fn a_component_that_is_moved_out_with_no_hook_stands_still() {
    for listen in LISTEN_MODES {
        let mut game = Game::new(listen);
        let (orc, elf) = (game.spawn(Fx::Poison), game.spawn(Fx::Poison));
        game.run(2, 250);
        let banished = std::mem::take(&mut *game.effects(orc));
        game.run(4, 250);
        assert_eq!(banished.get(Fx::Poison).unwrap().remaining, 2.5);
        *game.effects(orc) = banished;
        game.run(2, 250);
        assert_eq!(
            (game.remaining(orc, Fx::Poison), game.remaining(elf, Fx::Poison)),
            (Some(2.0), Some(1.0))
        );
        assert_eq!(game.events().iter().filter(|event| event.potency() > 0.0).count(), 3);
    }
}

#[test]
fn a_component_that_is_moved_out_of_an_entity_just_before_its_despawn_stands_still() {
    let mut game = Game::new(Listen::Messages);
    let orc = game.spawn(Fx::Poison);
    game.run(2, 250);
    let kept = std::mem::take(&mut *game.effects(orc));
    game.world().despawn(orc);
    game.run(4, 250);
    assert_eq!(kept.get(Fx::Poison).unwrap().remaining, 2.5);
}

#[test]
fn a_system_that_follows_changes_sees_a_checkpoint_under_todays_rules() {
    #[derive(Resource, Default)]
    struct Observed(f32);

    let follow = |changed: Query<&Effects, Changed<Effects>>, mut observed: ResMut<Observed>| {
        changed.iter().for_each(|effects| observed.0 = effects.stat(Attr::Speed, 5.0));
    };
    for is_pooled in [false, true] {
        let mut game = Game::new(Listen::Messages);
        game.0.init_resource::<Observed>().add_systems(PreUpdate, follow);
        let orc = game.spawn(Fx::Chilled.lasting(9.0));
        game.run(1, 100);
        let checkpoint = game.effects(orc).clone();
        set_rules(&rules(2.0)).apply(game.world());
        if is_pooled {
            game.world().entity_mut(orc).insert(Disabled);
        }
        *game.effects(orc) = checkpoint;
        game.run(3, 100);
        game.world().entity_mut(orc).remove::<Disabled>();
        game.run(1, 100);
        assert_eq!(game.world().resource::<Observed>().0, 3.0);
    }
}

#[test]
fn the_readout_shows_tags_and_stats() {
    #[derive(Component)]
    struct Speed(f32, f32);

    let plugin = EffectsPlugin::new(Update).with_rules(&rules(1.0)).with_readout();
    let mut game = Game::with(plugin.with_stat(
        Attr::Speed,
        |speed: &Speed| speed.0,
        |speed: &mut Speed| &mut speed.1,
    ));
    let orc = game
        .world()
        .spawn(Speed(5.0, 0.0))
        .apply_effect(Fx::Chilled.lasting(9.0))
        .apply_effect(Fx::Stun)
        .id();
    game.run(1, 100);
    let readout = game.world().get::<StatusReadout>(orc).unwrap();
    let [speed] = &readout.stats[..] else { panic!("{readout:?}") };
    assert_eq!(readout.tags, ["Stunned", "Cold"]);
    assert_eq!((&*speed.name, speed.value), ("Speed", Some(4.0)));
    assert_eq!(speed.modifiers, ["Chilled: Add(-1.0)"]);
}
