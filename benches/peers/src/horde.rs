//! The horde as a whole `App::update`: through our plugin, in a table, and as a hand-written Bevy system.

use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use statusfx::bevy::{EffectEvent, EffectsPlugin, StatusEffects, StatusSystems};
use statusfx::{Change, EffectSet, EntityId, StatusTable};
use statusfx_benches::Simulation;
use statusfx_benches::horde::isolated::{Attr, BuffList, FixedTimes, Fx, StatusTag};
use statusfx_benches::horde::list::{EnemyEffects, Uncached};
use statusfx_benches::horde::stores::read_movement;
use statusfx_benches::horde::{
    DT, Enemy, Game as _, HIT_RATE, Hit, HitGenerator, Movement, observe_enemies,
};

#[derive(Component)]
struct Body(Enemy);

#[derive(Component, Default)]
struct Buffs(Uncached<BuffList<FixedTimes>>);

pub struct Game {
    app: App,
    enemies: Vec<Entity>,
}

impl Simulation for Game {
    fn run_iteration(&mut self) {
        self.app.update();
    }

    fn observe(&self) -> Vec<f64> {
        observe_enemies(
            self.enemies.iter().map(|&enemy| &self.app.world().get::<Body>(enemy).unwrap().0),
        )
    }
}

fn build_game<B: Bundle + Default>(count: usize, set_up: impl FnOnce(&mut App, Targets)) -> Game {
    let mut app = App::new();
    app.add_plugins(TimePlugin);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
    // Bevy's first frame takes no time.
    app.update();
    let spawn = |index| app.world_mut().spawn((Body(Enemy::new(index)), B::default())).id();
    let enemies: Vec<_> = (0..count).map(spawn).collect();
    set_up(&mut app, Targets(enemies.clone(), HitGenerator::new(count, HIT_RATE)));
    Game { app, enemies }
}

struct Targets(Vec<Entity>, HitGenerator);

impl Targets {
    fn draw_hits(&mut self) -> impl Iterator<Item = (Entity, Hit)> {
        self.1.draw_hits(Fx::ALL.len()).map(|hit| (self.0[hit.enemy_index], hit))
    }
}

pub fn build_handwritten(count: usize) -> Game {
    let update = |mut all: Query<(&mut Body, &mut Buffs)>| {
        all.iter_mut().for_each(|(mut body, mut buffs)| buffs.0.update(&mut body.0, DT));
    };
    build_game::<Buffs>(count, |app, mut targets| {
        let hit = move |mut all: Query<&mut Buffs>| {
            targets
                .draw_hits()
                .for_each(|(enemy, hit)| _ = all.get_mut(enemy).unwrap().0.apply(hit, 0.0));
        };
        app.add_systems(Update, (hit, update).chain());
    })
}

#[derive(Resource)]
struct Table(StatusTable<EntityId, EffectSet<Fx>>);

/// With no plugin: a table in a resource, keyed by entity.
pub fn build_with_table(count: usize) -> Game {
    let update = |table: ResMut<Table>, mut bodies: Query<(Entity, &mut Body)>| {
        let Table(table) = table.into_inner();
        for (enemy, event) in table.tick(DT).filter(|(_, event)| event.potency() > 0.0) {
            bodies.get_mut(enemy.into()).unwrap().1.0.damage += event.potency();
        }
        bodies.iter_mut().for_each(|(enemy, mut body)| {
            let movement = read_movement::<FixedTimes>(table.get(enemy.into()), &body.0);
            body.0.walk(movement, DT);
        });
    };
    build_game::<()>(count, |app, mut targets| {
        let hit = move |mut table: ResMut<Table>| {
            targets
                .draw_hits()
                .for_each(|(enemy, hit)| _ = table.0.apply(enemy.into(), Fx::ALL[hit.kind]));
        };
        app.insert_resource(Table(StatusTable::with_rules(&FixedTimes::build_rules(false))));
        app.add_systems(Update, (hit, update).chain());
    })
}

#[derive(Component)]
struct BaseSpeed(f32);

/// What an enemy keeps, so that it reads no effects on a frame in which nothing happens to it.
#[derive(Component, Default)]
struct CachedMovement {
    speed: f32,
    is_stunned: bool,
}

fn build_hit_system(mut targets: Targets) -> impl FnMut(Query<&mut StatusEffects<Fx>>) {
    move |mut all| {
        targets
            .draw_hits()
            .for_each(|(enemy, hit)| _ = all.get_mut(enemy).unwrap().apply(Fx::ALL[hit.kind]));
    }
}

#[inline]
fn handle_event(event: &EffectEvent<Fx>, enemies: &mut Query<(&mut Body, &mut CachedMovement)>) {
    let enemy = event.entity;
    match event.change {
        Change::Pulsed { .. } => enemies.get_mut(enemy).unwrap().0.0.damage += event.potency(),
        Change::TagGained(StatusTag::Stunned) => {
            enemies.get_mut(enemy).unwrap().1.is_stunned = true
        }
        Change::TagLost(StatusTag::Stunned) => enemies.get_mut(enemy).unwrap().1.is_stunned = false,
        _ => {}
    }
}

/// The plugin keeps each enemy's speed in a component.
fn build_with_stat(count: usize, listen: impl FnOnce(&mut App)) -> Game {
    let walk = |mut all: Query<(&mut Body, &CachedMovement)>| {
        all.iter_mut().for_each(|(mut body, &CachedMovement { speed, is_stunned })| {
            body.0.walk(Movement { speed, is_stunned }, DT)
        });
    };
    build_game::<(StatusEffects<Fx>, CachedMovement)>(count, |app, targets| {
        for (index, &enemy) in targets.0.iter().enumerate() {
            app.world_mut().entity_mut(enemy).insert(BaseSpeed(Enemy::new(index).base_speed));
        }
        let plugin =
            EffectsPlugin::new(Update).with_rules(&FixedTimes::build_rules(false)).with_stat(
                Attr::Speed,
                |base: &BaseSpeed| base.0,
                |movement: &mut CachedMovement| &mut movement.speed,
            );
        let walk = walk.in_set(Walking).after(StatusSystems);
        app.add_plugins(plugin)
            .add_systems(Update, (build_hit_system(targets).before(StatusSystems), walk));
        listen(app);
    })
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Walking;

pub fn build_with_messages(count: usize) -> Game {
    let read = |mut events: MessageReader<EffectEvent<Fx>>,
                mut enemies: Query<(&mut Body, &mut CachedMovement)>| {
        events.read().for_each(|event| handle_event(event, &mut enemies));
    };
    build_with_stat(count, |app| {
        _ = app.add_systems(Update, read.after(StatusSystems).before(Walking))
    })
}

pub fn build_with_observer(count: usize) -> Game {
    let observe = |event: On<EffectEvent<Fx>>,
                   mut enemies: Query<(&mut Body, &mut CachedMovement)>| {
        handle_event(&event, &mut enemies);
    };
    build_with_stat(count, |app| _ = app.add_observer(observe))
}

/// Each enemy reads its effects on each frame.
pub fn build_polled(count: usize) -> Game {
    let update = |mut events: MessageReader<EffectEvent<Fx>>,
                  mut all: Query<(&mut Body, &StatusEffects<Fx>)>| {
        for event in events.read().filter(|event| event.potency() > 0.0) {
            all.get_mut(event.entity).unwrap().0.0.damage += event.potency();
        }
        all.iter_mut().for_each(|(mut body, effects)| {
            let speed = effects.stat(Attr::Speed, body.0.base_speed);
            body.0.walk(Movement { speed, is_stunned: effects.has_tag(StatusTag::Stunned) }, DT);
        });
    };
    build_game::<StatusEffects<Fx>>(count, |app, targets| {
        app.add_plugins(EffectsPlugin::new(Update).with_rules(&FixedTimes::build_rules(false)))
            .add_systems(
                Update,
                (build_hit_system(targets).before(StatusSystems), update.after(StatusSystems)),
            );
    })
}
