//! Stats in components, cues and markers, which follow the state however it came about.

use bevy_app::{PostUpdate, Update};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use statusfx::bevy::{Cue, EffectEvent, EffectsPlugin, StatusCommands, set_rules};
use statusfx::{Effect, Modifier, Rule, Rules, Select};

use crate::game::{Attr, EXPIRED, Effects, Fx, Game, LISTEN_MODES, Listen, StatusTag};

#[derive(Component, Clone)]
#[require(Speed)]
struct BaseSpeed(f32);

#[derive(Component, Clone, Default)]
struct Speed(f32);

/// What the cue's effect does to speed.
#[derive(Component, Clone, Debug, PartialEq)]
struct Frost(Modifier);

#[derive(Component, Default)]
struct Cold;

#[derive(Resource, Default)]
struct Observed(Vec<f32>);

fn rules(slow: f64) -> Rules<Fx> {
    let chill =
        Rule::lasting(1.0).stacks(3).grants(StatusTag::Cold).suppressed_by(StatusTag::Stunned);
    let rules = Rules::builder()
        .effect(Fx::Chilled, chill.modifies(Attr::Speed, Modifier::Add(-slow)))
        .effect(Fx::Stun, Rule::lasting(0.5).grants(StatusTag::Stunned))
        .effect(Fx::Poison, Rule::lasting(9.0).period(0.1));
    rules.build().unwrap()
}

fn build_game(listen: Listen, has_marker: bool) -> Game {
    let plugin = EffectsPlugin::new(Update)
        .with_rules(&rules(1.0))
        .with_stat(Attr::Speed, |base: &BaseSpeed| base.0, |speed: &mut Speed| &mut speed.0)
        .with_cue(|effect, _| Some(Frost(effect.rule.modifiers(1.0).next()?.1)));
    let mut game =
        Game::with(if has_marker { plugin.with_marker::<Cold>(StatusTag::Cold) } else { plugin });
    if listen == Listen::Observer {
        game.0.add_observer(|_: On<EffectEvent<Fx>>| {});
    }
    game.0.init_resource::<Observed>();
    game
}

fn find_cues(game: &mut Game, holder: Entity) -> Vec<(Entity, Frost)> {
    let mut all = game.world().query::<(Entity, &ChildOf, &Frost)>();
    let own = all.iter(game.0.world()).filter(|cue| cue.1.parent() == holder);
    own.map(|(cue, _, frost)| (cue, frost.clone())).collect()
}

/// The speed, and what the cues show.
fn read_speed_and_cues(game: &mut Game, holder: Entity) -> (f32, Vec<f64>) {
    let slow = |(_, Frost(modifier))| match modifier {
        Modifier::Add(value) => -value,
        other => panic!("{other:?}"),
    };
    (
        game.world().get::<Speed>(holder).unwrap().0,
        find_cues(game, holder).into_iter().map(slow).collect(),
    )
}

#[test]
fn a_stat_is_written_only_when_it_changes_and_follows_its_base() {
    for listen in LISTEN_MODES {
        let mut game = build_game(listen, false);
        game.0.add_systems(
            PostUpdate,
            |all: Query<&Speed, Changed<Speed>>, mut observed: ResMut<Observed>| {
                observed.0.extend(all.iter().map(|speed| speed.0));
            },
        );
        let orc = game.world().spawn(BaseSpeed(5.0)).id();
        game.run(2, 100);
        game.world().entity_mut(orc).apply_effect(Fx::Poison).apply_effect(Fx::Chilled);
        game.run(3, 100);
        for base in [8.0, 8.0, f32::NAN, f32::NAN, 7.0] {
            game.world().get_mut::<BaseSpeed>(orc).unwrap().0 = base;
            game.run(1, 100);
        }
        game.run(10, 100);
        let observed = &game.world().resource::<Observed>().0;
        assert_eq!(format!("{observed:?}"), "[5.0, 4.0, 7.0, NaN, 6.0, 7.0]");
    }
}

#[test]
fn an_observer_finds_the_stat_as_its_event_left_it() {
    let mut game = build_game(Listen::Messages, false);
    game.0.add_observer(
        |event: On<EffectEvent<Fx>>, all: Query<&Speed>, mut observed: ResMut<Observed>| {
            observed.0.extend((event.change == EXPIRED).then(|| all.get(event.entity).unwrap().0));
        },
    );
    let mut orc = game.world().spawn(BaseSpeed(5.0));
    orc.apply_effect(Fx::Chilled.lasting(0.2)).apply_effect(Fx::Stun.lasting(0.1));
    game.run(1, 250);
    assert_eq!(game.world().resource::<Observed>().0, [4.0, 5.0]);
}

#[test]
fn a_cue_is_one_child_for_as_long_as_its_effect_is_active() {
    for listen in LISTEN_MODES {
        let mut game = build_game(listen, false);
        let orc = game.spawn(Fx::Chilled);
        let first = find_cues(&mut game, orc);
        let id = game.effects(orc).apply(Fx::Chilled).result().unwrap();
        game.run(1, 100);
        assert_eq!((first.len(), find_cues(&mut game, orc)), (1, first.clone()), "a further stack");
        assert_eq!(game.world().get::<Cue>(first[0].0).unwrap().id(), id);
        game.effects(orc).apply(Fx::Stun);
        let counts = [(); 10].map(|()| (game.run(1, 100), find_cues(&mut game, orc).len()).1);
        assert_eq!(counts, [0, 0, 0, 0, 1, 1, 1, 1, 0, 0], "dormant, active and expired");

        game.command(orc, |orc| orc.apply_effect(Fx::Chilled).despawn());
        assert_eq!(game.world().query::<&Cue>().iter(game.0.world()).count(), 0);
    }
}

#[test]
fn stats_and_cues_are_right_after_every_kind_of_change() {
    for listen in LISTEN_MODES {
        let mut game = build_game(listen, false);
        let orc = game.world().spawn(BaseSpeed(5.0)).apply_effect(Fx::Chilled.lasting(9.0)).id();
        let elf = game.world().spawn((BaseSpeed(7.0), Effects::default())).id();
        game.run(1, 100);
        let (snapshot, chilled, plain) =
            (game.effects(orc).clone(), (4.0, vec![1.0]), (5.0, vec![]));
        let mut check = |name, change: &dyn Fn(&mut Game), expected: &(f32, Vec<f64>)| {
            change(&mut game);
            game.run(1, 100);
            assert_eq!(&read_speed_and_cues(&mut game, orc), expected, "{name}");
        };
        check("an assignment", &|game| *game.effects(orc) = Effects::default(), &plain);
        check("a rollback", &|game| game.effects(orc).clone_from(&snapshot), &chilled);
        check(
            "an old copy of the stat",
            &|game| _ = game.world().entity_mut(orc).insert(Speed(0.0)),
            &chilled,
        );
        check("a removal", &|game| _ = game.world().entity_mut(orc).remove::<Effects>(), &plain);
        check(
            "an insertion",
            &|game| _ = game.world().entity_mut(orc).insert(snapshot.clone()),
            &chilled,
        );
        let swap = |game: &mut Game| {
            let mut query = game.world().query::<&mut Effects>();
            let [mut a, mut b] = query.get_many_mut(game.world(), [orc, elf]).unwrap();
            std::mem::swap(&mut *a, &mut *b);
        };
        check("a swap", &swap, &plain);
        #[cfg(feature = "serde")]
        check(
            "a load",
            &|game| {
                *game.effects(orc) = toml::from_str(&toml::to_string(&snapshot).unwrap()).unwrap()
            },
            &chilled,
        );
        check("a swap back", &swap, &chilled);
        check("other rules", &|game| set_rules(&rules(2.0)).apply(game.world()), &(3.0, vec![2.0]));
        check(
            "a copy under the old rules",
            &|game| *game.effects(orc) = snapshot.clone(),
            &(3.0, vec![2.0]),
        );
        check("a cleanse", &|game| _ = game.effects(orc).cleanse(Select::all()), &plain);
    }
}

#[test]
fn a_trip_through_the_pool_leaves_stats_cues_and_markers_right() {
    #[derive(Component)]
    struct Pooled;

    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    fn check<C: Component>(disabling: fn() -> C) {
        let mut game = build_game(Listen::Messages, true);
        game.world().register_disabling_component::<C>();
        let orc = game.world().spawn(BaseSpeed(5.0)).apply_effect(Fx::Chilled).id();
        game.run(1, 100);
        for is_reset in [false, true] {
            if is_reset {
                *game.effects(orc) = Effects::default();
            }
            game.world().entity_mut(orc).insert(disabling());
            game.world().get_mut::<BaseSpeed>(orc).unwrap().0 += 1.0;
            game.run(30, 100);
            assert_eq!(find_cues(&mut game, orc), []);
            game.world().entity_mut(orc).remove::<C>();
            game.run(1, 100);
            let expected = if is_reset { (7.0, vec![]) } else { (5.0, vec![1.0]) };
            assert_eq!(read_speed_and_cues(&mut game, orc), expected);
            assert_eq!(game.world().entity(orc).contains::<Cold>(), !is_reset);
        }
    }
    check(|| Disabled);
    check(|| Pooled);
    check(|| Asleep);
}

#[test]
fn an_entity_that_is_cloned_with_its_children_has_one_cue() {
    let mut game = build_game(Listen::Messages, false);
    let orc = game.world().spawn(BaseSpeed(5.0)).apply_effect(Fx::Chilled).id();
    let twin = game
        .world()
        .entity_mut(orc)
        .clone_and_spawn_with_opt_out(|cloner| _ = cloner.linked_cloning(true));
    game.run(1, 100);
    assert_eq!(
        [orc, twin].map(|entity| read_speed_and_cues(&mut game, entity)),
        [(); 2].map(|()| (4.0, vec![1.0]))
    );
    game.run(10, 100);
    assert_eq!(game.world().query::<&Frost>().iter(game.0.world()).count(), 0);
}

#[test]
fn an_observer_of_a_new_cue_may_end_its_effect_or_despawn_its_parent() {
    for despawns in [false, true] {
        let mut game = build_game(Listen::Messages, false);
        game.0.add_observer(
            move |add: On<Add<Frost>>, cues: Query<&ChildOf>, mut commands: Commands| {
                let mut holder = commands.entity(cues.get(add.entity).unwrap().parent());
                match despawns {
                    true => holder.despawn(),
                    false => _ = holder.edit_effects(|effects| effects.remove(Fx::Chilled)),
                }
            },
        );
        game.spawn(Fx::Chilled);
        game.run(1, 100);
        assert_eq!(game.world().query::<&Cue>().iter(game.0.world()).count(), 0);
    }
}
