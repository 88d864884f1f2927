//! The fight. It moves things, finds who is hit and counts health. It knows no effect's rule.

use std::error::Error;
use std::f32::consts::TAU;
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use macroquad::math::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use statusfx::{Change, Effect, EffectSet, EntityId, ExclusiveSlot, Rules, Select, StatusTable};

use crate::controls::Controls;
use crate::rules::{Attr, Fx, GameSignal, Star};

pub const ARENA: Vec2 = vec2(1280.0, 720.0);
pub const BLAST_RADIUS: f32 = 105.0;
pub const MAX_HEALTH: f32 = 100.0;
const ENEMIES: u32 = 3000;
const ENEMY_SPEED: f32 = 26.0;
const PLAYER_SPEED: f32 = 150.0;
const CAST_SECONDS: f32 = 0.3;
const STAR_SECONDS: f32 = 6.0;
const BITE_PER_SECOND: f32 = 1.5;
/// Enemies keep about this far apart.
const SPACING: f32 = 13.0;

#[derive(Serialize, Deserialize)]
pub struct Enemy {
    pub id: EntityId,
    pub at: Vec2,
    health: f32,
    // These two are watched stats. Events keep them right, so no frame reads the table for them.
    speed: f32,
    damage_taken: f32,
}

impl Enemy {
    fn new(id: EntityId, at: Vec2) -> Self {
        Self { id, at, health: MAX_HEALTH, speed: ENEMY_SPEED, damage_taken: 1.0 }
    }
}

/// All that a save holds beside the effects.
#[derive(Serialize, Deserialize)]
pub struct Scene {
    pub enemies: Vec<Enemy>,
    pub player: Vec2,
    pub health: f32,
    pub kills: u32,
    pub star: ExclusiveSlot<Star>,
    pub star_pickup: Vec2,
    pub casts: usize,
    next_cast: f32,
    seed: u64,
}

/// Something that happened in this frame, for the view to show.
pub enum Visual {
    Blast(Fx, Vec2),
    /// A trigger started an effect on an enemy.
    Reaction(Fx, Vec2),
    Death(Vec2),
}

pub struct World {
    pub scene: Scene,
    pub enemy_effects: StatusTable<EntityId, EffectSet<Fx>>,
    pub player_effects: EffectSet<Fx>,
    pub visuals: Vec<Visual>,
    /// What this frame spent on the enemies' hits, timers and events.
    pub library_time: Duration,
}

impl World {
    pub fn new(rules: &Rules<Fx>) -> Self {
        let mut rng = Rng::with_seed(7);
        let enemies = (0..ENEMIES).map(|index| {
            let away = Vec2::from_angle(rng.f32() * TAU) * (0.4 + rng.f32().sqrt() * 0.9);
            Enemy::new(EntityId { index, generation: 0 }, (away + 1.0) * ARENA / 2.0)
        });
        let scene = Scene {
            enemies: enemies.collect(),
            player: ARENA / 2.0,
            health: MAX_HEALTH,
            kills: 0,
            star: ExclusiveSlot::new(),
            star_pickup: ARENA / 2.0 + vec2(150.0, 60.0),
            casts: 0,
            next_cast: 0.0,
            seed: rng.get_seed(),
        };
        let mut player_effects = EffectSet::with_rules(rules);
        player_effects.apply(Fx::Hero);
        let enemy_effects = StatusTable::with_rules(rules);
        Self {
            scene,
            enemy_effects,
            player_effects,
            visuals: Vec::new(),
            library_time: Duration::ZERO,
        }
    }

    pub fn set_rules(&mut self, rules: &Rules<Fx>) {
        self.enemy_effects.set_rules(rules);
        self.player_effects.set_rules(rules);
    }

    pub fn save(&self, path: &Path) -> Result<(), Box<dyn Error>> {
        let saved = (&self.scene, self.enemy_effects.save(), self.player_effects.save());
        Ok(std::fs::write(path, serde_json::to_vec(&saved)?)?)
    }

    /// A save that does not load leaves the fight as it was.
    pub fn load(&mut self, path: &Path) -> Result<(), Box<dyn Error>> {
        let mut loaded = Self::new(self.enemy_effects.rules());
        let (scene, enemies, player) = serde_json::from_slice(&std::fs::read(path)?)?;
        loaded.enemy_effects.load(enemies)?;
        loaded.player_effects.load(player)?;
        *self = Self { scene, ..loaded };
        Ok(())
    }

    pub fn update(&mut self, controls: &Controls, dt: f32) {
        let mut rng = Rng::with_seed(self.scene.seed);
        self.update_player(controls, dt, &mut rng);
        let hits = self.find_hits(controls, dt);
        self.run_enemy_effects(hits, dt);
        self.replace_the_dead(&mut rng);
        self.move_enemies(dt);
        self.scene.seed = rng.get_seed();
    }

    fn update_player(&mut self, controls: &Controls, dt: f32, rng: &mut Rng) {
        let (scene, effects) = (&mut self.scene, &mut self.player_effects);
        let step = controls.walk * effects.stat(Attr::Speed, PLAYER_SPEED) * dt;
        scene.player = (scene.player + step).clamp(Vec2::ZERO, ARENA);

        scene.star.tick(dt);
        if scene.player.distance(scene.star_pickup) < 26.0 {
            scene.star.apply(Star, STAR_SECONDS);
            scene.star_pickup = (vec2(rng.f32(), rng.f32()) * 0.6 + 0.2) * ARENA;
        }

        let biters =
            scene.enemies.iter().filter(|enemy| enemy.at.distance(scene.player) < 18.0).count();
        if biters > 0 && !scene.star.has(&Star) {
            effects.signal(GameSignal::Bite);
            let damage =
                biters as f32 * BITE_PER_SECOND * dt * effects.stat(Attr::DamageTaken, 1.0);
            scene.health -= effects.spend(Select::all(), damage);
        }
        scene.health -= effects.tick(dt).map(|event| event.potency()).sum::<f32>();
    }

    fn find_hits(&mut self, controls: &Controls, dt: f32) -> Vec<(EntityId, Fx)> {
        let scene = &mut self.scene;
        let mut areas = Vec::new();
        scene.next_cast -= self.player_effects.stat(Attr::CastRate, 1.0) * dt;
        if let Some((spell, at)) = controls.cast.filter(|_| scene.next_cast <= 0.0) {
            scene.next_cast = CAST_SECONDS;
            scene.casts += 1;
            areas.push((spell, at, BLAST_RADIUS));
            self.visuals.push(Visual::Blast(spell, at));
        }
        if scene.star.has(&Star) {
            areas.push((Fx::Starstruck, scene.player, 34.0));
        }
        let hits = areas.into_iter().flat_map(|(effect, at, radius)| {
            let inside = scene.enemies.iter().filter(move |enemy| enemy.at.distance(at) < radius);
            inside.map(move |enemy| (enemy.id, effect))
        });
        hits.collect()
    }

    /// The whole of the horde's use of the library: one batch of hits, and one loop over events.
    fn run_enemy_effects(&mut self, hits: Vec<(EntityId, Fx)>, dt: f32) {
        let start = Instant::now();
        let power = self.player_effects.stat(Attr::SpellPower, 1.0);
        self.enemy_effects.apply_all(hits.into_iter().map(|(id, hit)| (id, hit.strength(power))));

        for (id, event) in self.enemy_effects.tick(dt) {
            let Some(enemy) = self.scene.enemies.get_mut(id.index as usize) else { continue };
            enemy.speed = event.stat(Attr::Speed, ENEMY_SPEED).unwrap_or(enemy.speed);
            enemy.damage_taken = event.stat(Attr::DamageTaken, 1.0).unwrap_or(enemy.damage_taken);
            enemy.health -= event.potency() * enemy.damage_taken;
            if event.triggered && event.change == Change::Started {
                self.visuals.push(Visual::Reaction(event.effect, enemy.at));
            }
        }
        self.library_time = start.elapsed();
    }

    fn replace_the_dead(&mut self, rng: &mut Rng) {
        for enemy in self.scene.enemies.iter_mut().filter(|enemy| enemy.health <= 0.0) {
            self.enemy_effects.remove(enemy.id);
            self.player_effects.signal(GameSignal::Kill);
            self.scene.kills += 1;
            self.visuals.push(Visual::Death(enemy.at));

            let away = Vec2::from_angle(rng.f32() * TAU);
            let off_screen = (away / away.abs().max_element() * 1.03 + 1.0) * ARENA / 2.0;
            let id = EntityId { generation: enemy.id.generation + 1, ..enemy.id };
            *enemy = Enemy::new(id, off_screen);
        }
    }

    /// Each walks at the player, and steps away from those in the cells of a grid around it.
    fn move_enemies(&mut self, dt: f32) {
        const SIDE: i32 = 256;
        let cell = |at: Vec2, x: i32, y: i32| {
            let at = (at / SPACING).floor().as_ivec2();
            ((at.y + y).rem_euclid(SIDE) * SIDE + (at.x + x).rem_euclid(SIDE)) as usize
        };
        let mut grid = vec![(Vec2::ZERO, 0.0); (SIDE * SIDE) as usize];
        for enemy in &self.scene.enemies {
            let (sum, count) = &mut grid[cell(enemy.at, 0, 0)];
            (*sum, *count) = (*sum + enemy.at, *count + 1.0);
        }
        for enemy in &mut self.scene.enemies {
            let near =
                (0..9).map(|neighbour| grid[cell(enemy.at, neighbour % 3 - 1, neighbour / 3 - 1)]);
            let pushes = near.filter(|&(_, count)| count > 0.0).map(|(sum, count)| {
                let away = enemy.at - sum / count;
                away.normalize_or_zero() * count * (1.0 - away.length() / SPACING).max(0.0)
            });
            let walk = (self.scene.player - enemy.at).normalize_or_zero();
            let heading = (walk + pushes.sum::<Vec2>() * 12.0).clamp_length_max(1.5);
            enemy.at += heading * enemy.speed * dt;
        }
    }
}
