//! The plugin visits only the entities that it knows to be due. Whatever a game does to them, each
//! must fare as a set that is ticked on every frame.

use std::mem;

use bevy_app::Update;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use fastrand::Rng;
use statusfx::bevy::{Cue, EffectEvent, EffectsPlugin, StatusCommands, set_rules};
use statusfx::{Effect, EffectSet, Event, LiveEffect};

use crate::game::{Attr, Effects, Fx, Game, StatusTag, rules};

type Set = EffectSet<Fx, Entity>;

#[derive(Component)]
struct Speed {
    base: i32,
    value: i32,
}

#[derive(Component, Default)]
struct Stunned;

struct Fuzzer {
    game: Game,
    random: Rng,
    rules: statusfx::Rules<Fx>,
    /// Each entity, and the set that it must match.
    units: Vec<(Entity, Set)>,
    /// A component that is off its entity, with its set.
    spare: (Effects, Set),
}

impl Fuzzer {
    fn spawn(&mut self) -> (Entity, Set) {
        let entity = self.game.world().spawn((Speed { base: 9, value: 0 }, Effects::default()));
        (entity.id(), Set::with_rules(&self.rules))
    }

    fn mutate_randomly(&mut self) {
        let [index, other] = [(); 2].map(|()| self.random.usize(..self.units.len()));
        let (entity, twin) = (self.units[index].0, self.units[other].clone());
        let kinds = [Fx::Poison, Fx::Potion, Fx::Stun, Fx::Chilled];
        let effect = kinds[self.random.usize(..4)].lasting(self.random.u8(1..30) as f32 / 10.0);
        let (game, set) = (&mut self.game, &mut self.units[index].1);
        match self.random.u8(..20) {
            0 => _ = game.world().entity_mut(entity).insert(Disabled),
            1 | 2 => _ = game.world().entity_mut(entity).remove::<Disabled>(),
            3 => game.world().get_mut::<Speed>(entity).unwrap().base = self.random.i32(5..9),
            4 => {
                mem::swap(&mut *game.effects(entity), &mut self.spare.0);
                mem::swap(set, &mut self.spare.1);
            }
            5 => (*game.effects(entity), *set) = (game.effects(twin.0).clone(), twin.1),
            6 => {
                let copy = game.effects(twin.0).clone();
                game.world().entity_mut(entity).insert(copy);
                *set = twin.1;
            }
            7 => {
                game.world().despawn(entity);
                self.units[index] = self.spawn();
            }
            8 => _ = (game.effects(entity).remove(Fx::Poison), set.remove(Fx::Poison)),
            9..14 => {
                game.world().entity_mut(entity).apply_effect(effect.clone());
                set.apply(effect);
            }
            _ => _ = (game.effects(entity).apply(effect.clone()), set.apply(effect)),
        }
    }

    fn run_frame(&mut self, has_marker: bool) {
        let milliseconds = self.random.u64(..25) * 10;
        self.game.run(1, milliseconds);
        let (events, world) = (self.game.events(), self.game.0.world());
        let summary = |event: &Event<Fx, Entity>| (event.effect, event.change, event.remaining());
        for (entity, set) in &mut self.units {
            let (unit, mut expected) = (world.entity(*entity), Vec::new());
            let (effects, speed) = (unit.get::<Effects>().unwrap(), unit.get::<Speed>().unwrap());
            let children = unit.get::<Children>().into_iter().flatten();
            let cues = children.filter(|&&child| world.entity(child).contains::<Cue>()).count();
            if unit.contains::<Disabled>() {
                assert_eq!(cues, 0);
            } else {
                set.step(milliseconds as f32 / 1000.0, |_, event| expected.push(summary(&event)));
                assert_eq!((speed.value, cues), (set.stat(Attr::Speed, speed.base), set.len()));
                assert_eq!(
                    unit.contains::<Stunned>(),
                    has_marker && set.has_tag(StatusTag::Stunned)
                );
            }
            let own =
                events.iter().filter(|event| event.entity == *entity && !event.is_correction());
            assert_eq!(own.map(|event| summary(event)).collect::<Vec<_>>(), expected);
            let remaining = |live: LiveEffect<'_, Fx, Entity>| live.remaining;
            assert_eq!(
                Vec::from_iter(effects.iter().map(remaining)),
                Vec::from_iter(set.iter().map(remaining))
            );
        }
    }
}

#[test]
fn every_entity_fares_as_its_own_set_whatever_the_game_does_to_it() {
    for seed in 0..6 {
        let (rules, has_marker) = (rules(1.0), seed % 3 == 1);
        let plugin = EffectsPlugin::new(Update)
            .with_rules(&rules)
            .with_stat(
                Attr::Speed,
                |speed: &Speed| speed.base,
                |speed: &mut Speed| &mut speed.value,
            )
            .with_cue(|_, _| Some(()));
        let mut game = Game::with(match has_marker {
            true => plugin.with_marker::<Stunned>(StatusTag::Stunned),
            false => plugin,
        });
        if seed % 3 == 2 {
            game.0.add_observer(|_: On<EffectEvent<Fx>>| {});
        }
        let spare = (Effects::with_rules(&rules), Set::with_rules(&rules));
        let mut fuzzer =
            Fuzzer { game, random: Rng::with_seed(seed), rules, units: Vec::new(), spare };
        fuzzer.units = (0..80).map(|_| fuzzer.spawn()).collect();
        for frame in 0..120 {
            (0..fuzzer.random.u8(..24)).for_each(|_| fuzzer.mutate_randomly());
            if frame % 50 == 49 {
                fuzzer.rules = crate::game::rules(if frame % 100 == 49 { 2.0 } else { 1.0 });
                fuzzer.spare = (Effects::with_rules(&fuzzer.rules), Set::with_rules(&fuzzer.rules));
                fuzzer.units.iter_mut().for_each(|unit| unit.1.set_rules(&fuzzer.rules));
                set_rules(&fuzzer.rules).apply(fuzzer.game.world());
            }
            fuzzer.run_frame(has_marker);
        }
    }
}
