//! A horde in each of the library's stores, through the calls that the guide shows.

use slotmap::{DefaultKey, SlotMap};
use statusfx::{Change, EffectSet, Effects, EntityId, StatusTable};

use super::{Enemy, Game, HIT_RATE, HitGenerator, Movement, observe_enemies};
use crate::Simulation;

type Set<G> = EffectSet<<G as Game>::Effect, <G as Game>::Source>;

#[inline]
pub fn read_movement<G: Game>(effects: Effects<G::Effect, G::Source>, enemy: &Enemy) -> Movement {
    Movement {
        speed: effects.stat(G::SPEED, enemy.base_speed),
        is_stunned: G::STUNNED.is_some_and(|tag| effects.has_tag(tag)),
    }
}

/// Each enemy stores its movement, and events update it. A frame's hits are one batch.
pub struct EventDrivenTable<G: Game> {
    /// The number is the speed after any stun.
    enemies: Vec<(Enemy, Movement, f32)>,
    table: StatusTable<EntityId, Set<G>>,
    hits: HitGenerator,
}

impl<G: Game> EventDrivenTable<G> {
    pub fn new(count: usize) -> Self {
        let enemies = (0..count).map(Enemy::new);
        Self {
            enemies: enemies
                .map(|enemy| (enemy, Movement::from_speed(enemy.base_speed), enemy.base_speed))
                .collect(),
            table: StatusTable::with_rules(&G::build_rules(true)),
            hits: HitGenerator::new(count, HIT_RATE),
        }
    }
}

impl<G: Game> Simulation for EventDrivenTable<G> {
    fn run_iteration(&mut self) {
        let Self { enemies, table, hits } = self;
        let dt = G::draw_dt(&mut hits.rng);
        table.apply_all(hits.draw_hits(G::KIND_COUNT).map(|hit| {
            (EntityId { index: hit.enemy_index as u32, generation: 0 }, G::to_application(hit))
        }));
        for (key, event) in table.tick(dt) {
            let (enemy, movement, speed) = &mut enemies[key.index as usize];
            match event.change {
                Change::Pulsed { .. } => {
                    enemy.damage += event.potency();
                    continue;
                }
                Change::StatChanged => {
                    movement.speed =
                        event.stat(G::SPEED, enemy.base_speed).unwrap_or(movement.speed);
                }
                Change::TagGained(tag) if Some(tag) == G::STUNNED => movement.is_stunned = true,
                Change::TagLost(tag) if Some(tag) == G::STUNNED => movement.is_stunned = false,
                _ => continue,
            }
            *speed = if movement.is_stunned { 0.0 } else { movement.speed };
        }
        for (enemy, _, speed) in enemies {
            enemy.walk(Movement::from_speed(*speed), dt);
        }
    }

    fn observe(&self) -> Vec<f64> {
        observe_enemies(self.enemies.iter().map(|(enemy, ..)| enemy))
    }
}

/// Each enemy reads its speed and its stun on each frame.
pub struct PolledTable<G: Game> {
    enemies: SlotMap<DefaultKey, Enemy>,
    keys: Vec<DefaultKey>,
    table: StatusTable<DefaultKey, Set<G>>,
    hits: HitGenerator,
}

impl<G: Game> PolledTable<G> {
    pub fn new(count: usize) -> Self {
        let mut enemies = SlotMap::with_capacity(count);
        Self {
            keys: (0..count).map(|index| enemies.insert(Enemy::new(index))).collect(),
            enemies,
            table: StatusTable::with_rules(&G::build_rules(false)),
            hits: HitGenerator::new(count, HIT_RATE),
        }
    }
}

impl<G: Game> Simulation for PolledTable<G> {
    fn run_iteration(&mut self) {
        let dt = G::draw_dt(&mut self.hits.rng);
        for hit in self.hits.draw_hits(G::KIND_COUNT) {
            self.table.apply(self.keys[hit.enemy_index], G::to_application(hit));
        }
        for (key, event) in self.table.tick(dt) {
            self.enemies[key].damage += event.potency();
        }
        for (key, enemy) in &mut self.enemies {
            enemy.walk(read_movement::<G>(self.table.get(key), enemy), dt);
        }
    }

    fn observe(&self) -> Vec<f64> {
        observe_enemies(self.enemies.values())
    }
}

/// Each enemy owns a set, and ticks and reads it on each frame.
pub struct OwnSets<G: Game> {
    enemies: Vec<(Enemy, Set<G>)>,
    hits: HitGenerator,
}

impl<G: Game> OwnSets<G> {
    pub fn new(count: usize) -> Self {
        let rules = G::build_rules(false);
        let enemies = (0..count).map(|index| (Enemy::new(index), EffectSet::with_rules(&rules)));
        Self { enemies: enemies.collect(), hits: HitGenerator::new(count, HIT_RATE) }
    }
}

impl<G: Game> Simulation for OwnSets<G> {
    fn run_iteration(&mut self) {
        let dt = G::draw_dt(&mut self.hits.rng);
        for hit in self.hits.draw_hits(G::KIND_COUNT) {
            self.enemies[hit.enemy_index].1.apply(G::to_application(hit));
        }
        for (enemy, effects) in &mut self.enemies {
            for event in effects.tick(dt) {
                enemy.damage += event.potency();
            }
            enemy.walk(read_movement::<G>(effects.view(), enemy), dt);
        }
    }

    fn observe(&self) -> Vec<f64> {
        observe_enemies(self.enemies.iter().map(|(enemy, _)| enemy))
    }
}
