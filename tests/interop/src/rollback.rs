//! A ggrs sync test, which rolls back on every frame and compares checksums.
//!
//! The world is saved and restored as bevy_ggrs 0.22 does it: components by `clone`, and back by
//! `clone_from`, `insert` or `remove`; a despawned entity comes back under a new id, and is mapped.
//! Its schedule has ambiguities as errors, and a `Time` that is worked out from the frame's number.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};
use bevy::prelude::*;
use ggrs::{GgrsError, GgrsRequest, PredictRepeatLast, SessionBuilder};
use statusfx::bevy::{
    EffectEvent, SlotEvent, StatusClock, StatusCommands, StatusSlot, StatusSystems,
};
use statusfx::{Change, Effect, EffectSet, EndReason, ExclusiveSlot, Signal};

use crate::game::{self, BaseSpeed, Effects, Frost, Fx, GameSignal, Speed, Star, Stunned};

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Simulate;

struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = Snapshot;
    type Address = ();
}

/// The id by which an entity is known across rollbacks: the two players, and then a totem.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Id(usize);

const TOTEM: Id = Id(2);

/// What the game has made of the events, with their stamps.
#[derive(Resource, Clone, Default, Hash)]
struct Score {
    damage: u64,
    stamps: u64,
    stunned_frames: usize,
    frost_frames: usize,
    walked: u64,
    auras_lost: u32,
}

#[derive(Resource)]
struct Inputs(Vec<u8>);

type SavedEntity = (Id, Entity, Option<Effects>, Option<StatusSlot<Star>>);

#[derive(Clone)]
struct Snapshot {
    entities: Vec<SavedEntity>,
    clocks: (StatusClock<EffectSet<Fx, Entity>>, StatusClock<ExclusiveSlot<Star>>),
    score: Score,
}

fn find(world: &mut World, id: Id) -> Option<Entity> {
    world.query::<(Entity, &Id)>().iter(world).find(|entry| *entry.1 == id).map(|entry| entry.0)
}

fn save(world: &mut World) -> (Snapshot, u64) {
    let mut query = world.query::<(&Id, Entity, Option<&Effects>, Option<&StatusSlot<Star>>)>();
    let all =
        query.iter(world).map(|(id, entity, fx, slot)| (*id, entity, fx.cloned(), slot.cloned()));
    let mut entities: Vec<_> = all.collect();
    entities.sort_by_key(|entry| entry.0);

    // `Entity` ids differ between replays, so the hash is of a copy that has the game's own.
    let stable = |id: Id| Entity::from_raw_u32(id.0 as u32).unwrap();
    let mut ids: EntityHashMap<_> =
        entities.iter().map(|entry| (entry.1, stable(entry.0))).collect();
    let (score, mut hasher) = (world.resource::<Score>().clone(), DefaultHasher::new());
    for (.., mut effects, slot) in entities.clone() {
        effects.iter_mut().for_each(|effects| effects.map_entities(&mut ids));
        (effects.map(|effects| effects.state_hash()), slot.map(|slot| slot.get().state_hash()))
            .hash(&mut hasher);
    }
    score.hash(&mut hasher);
    (Snapshot { entities, clocks: (*world.resource(), *world.resource()), score }, hasher.finish())
}

fn restore<C: Component<Mutability = bevy::ecs::component::Mutable> + Clone>(
    mut entity: EntityWorldMut<'_>,
    saved: &Option<C>,
) {
    match (entity.get_mut::<C>(), saved) {
        (Some(mut component), Some(saved)) => C::clone_from(&mut component, saved),
        (_, Some(saved)) => _ = entity.insert(saved.clone()),
        (_, None) => _ = entity.remove::<C>(),
    }
}

fn load(world: &mut World, snapshot: Snapshot) {
    if snapshot.entities.iter().all(|entry| entry.0 != TOTEM) {
        find(world, TOTEM).map(|totem| world.despawn(totem));
    }
    let mut map = EntityHashMap::default();
    for (id, old, effects, slot) in &snapshot.entities {
        let entity = find(world, *id).unwrap_or_else(|| world.spawn(*id).id());
        map.insert(*old, entity);
        restore(world.entity_mut(entity), effects);
        restore(world.entity_mut(entity), slot);
    }
    world
        .query::<&mut Effects>()
        .iter_mut(world)
        .for_each(|mut effects| effects.map_entities(&mut map));
    world.insert_resource(snapshot.clocks.0);
    world.insert_resource(snapshot.clocks.1);
    world.insert_resource(snapshot.score);
}

fn act(inputs: Res<Inputs>, all: Query<(Entity, &Id)>, mut commands: Commands) {
    let entity = |id| all.iter().find(|entry| *entry.1 == id).map(|entry| entry.0);
    for (player, input) in inputs.0.iter().enumerate() {
        let [me, foe] = [player, 1 - player].map(|id| entity(Id(id)).unwrap());
        match (input, entity(TOTEM)) {
            (0, _) => _ = commands.entity(foe).apply_effect(Fx::Poison.by(me)),
            (1, _) => _ = commands.entity(me).apply_effect(Fx::Thorns),
            (2, _) => _ = commands.entity(foe).signal::<Fx>(Signal::new(GameSignal::Hit).party(me)),
            (3, _) => _ = commands.entity(me).apply_status(Star, 0.11),
            (4, Some(totem)) if player == 0 => commands.entity(totem).despawn(),
            (4, None) if player == 0 => {
                let totem = commands.spawn(TOTEM).apply_effect(Fx::Slow).id();
                commands.entity(me).apply_effect(Fx::Aura.by(totem));
            }
            _ => {}
        }
    }
}

fn keep_score(
    mut events: MessageReader<EffectEvent<Fx>>,
    stunned: Query<(), With<Stunned>>,
    cues: Query<(), With<Frost>>,
    speeds: Query<&Speed>,
    mut score: ResMut<Score>,
) {
    for event in events.read() {
        score.damage += event.potency() as u64;
        score.stamps = score.stamps.wrapping_add(event.at.ticks());
        score.auras_lost += u32::from(event.change == Change::Ended(EndReason::Removed));
    }
    score.stunned_frames += stunned.iter().count();
    score.frost_frames += cues.iter().count();
    score.walked += speeds.iter().map(|speed| speed.0 as u64).sum::<u64>();
}

/// After the plugins, so that its pulse waits in the snapshot.
fn drink(inputs: Res<Inputs>, mut all: Query<(&Id, &mut Effects)>) {
    for (_, mut effects) in all.iter_mut().filter(|entry| inputs.0.get(entry.0.0) == Some(&5)) {
        effects.apply(Fx::Potion);
    }
}

fn slow_when_the_star_fades(event: On<SlotEvent<Star>>, mut commands: Commands) {
    if event.change == Change::Ended(EndReason::Expired) {
        commands.entity(event.entity).apply_effect(Fx::Slow);
    }
}

/// `after_load` runs after each load.
fn play(check_distance: usize, after_load: fn(&mut World)) -> Result<u64, GgrsError> {
    let mut app = game::app(Simulate, Duration::ZERO);
    let settings = ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() };
    app.edit_schedule(Simulate, |schedule| _ = schedule.set_build_settings(settings.clone()))
        .add_systems(Simulate, act.before(StatusSystems))
        .add_systems(Simulate, (keep_score, drink).chain().after(StatusSystems))
        .add_observer(slow_when_the_star_fades)
        .init_resource::<Score>()
        .world_mut()
        .spawn_batch([0, 1].map(|player| (Id(player), BaseSpeed(8.0))));

    let builder = SessionBuilder::<Config>::new().with_check_distance(check_distance);
    let (mut session, mut random) =
        (builder.start_synctest_session()?, fastrand::Rng::with_seed(3));
    let mut frame = 0;
    for _ in 0..1200 {
        (0..2).try_for_each(|player| session.add_local_input(player, random.u8(..30)))?;
        app.update();
        let world = app.world_mut();
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let (snapshot, checksum) = save(world);
                    cell.save(frame, Some(snapshot), Some(checksum.into()));
                }
                GgrsRequest::LoadGameState { cell, frame: saved } => {
                    load(world, cell.load().unwrap());
                    after_load(world);
                    frame = saved as u64;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let mut time = Time::<()>::default();
                    for frame in [frame, frame + 1] {
                        time.advance_to(Duration::from_nanos(frame * 1_000_000_000 / 60));
                    }
                    world.insert_resource(time);
                    world.insert_resource(Inputs(inputs.iter().map(|input| input.0).collect()));
                    world.run_schedule(Simulate);
                    frame += 1;
                }
            }
        }
    }
    let (Snapshot { score, .. }, checksum) = save(app.world_mut());
    assert!(score.damage > 100 && score.stunned_frames > 100 && score.auras_lost > 5);
    assert!(score.frost_frames > 100 && (1200 * 12..1200 * 16).contains(&score.walked));
    Ok(checksum)
}

#[test]
fn a_match_that_rolls_back_on_every_frame_is_the_one_that_never_does() {
    let straight = play(0, |_| {}).unwrap();
    assert_eq!([2, 7].map(|distance| play(distance, |_| {}).unwrap()), [straight; 2]);
}

#[test]
fn the_sync_test_notices_effects_that_come_back_otherwise() {
    let after_load = |world: &mut World| {
        for mut effects in world.query::<&mut Effects>().iter_mut(world) {
            effects.extend(Fx::Poison, 0.001);
        }
    };
    std::assert_matches!(play(3, after_load), Err(GgrsError::MismatchedChecksum { .. }));
}
