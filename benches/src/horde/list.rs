//! A horde without a library: each enemy has a list of buffs, which one pass counts down.
//!
//! No baseline keeps events or a peak for a HUD, and none is exact at other frame rates.

use smallvec::SmallVec;

use super::{Enemy, Game, HIT_RATE, Hit, HitGenerator, Movement, observe_enemies};
use crate::Simulation;

/// One effect on an enemy. `Payload` is what its game needs beside the timers.
pub struct Buff<Kind, Payload = ()> {
    pub remaining: f32,
    pub until_pulse: f32,
    pub kind: Kind,
    pub stacks: u8,
    pub payload: Payload,
}

/// A game's rules, written by hand over an inline list.
pub trait Buffs: Default + 'static {
    type Game: Game;
    type Kind;
    type Payload;
    /// The sum of what the buffs do to movement.
    type Totals: Default;

    /// Whether a buff can expire within a frame, before a pulse of that frame is due.
    const EXPIRES_BETWEEN_FRAMES: bool = false;

    fn list_mut(&mut self) -> &mut SmallVec<Buff<Self::Kind, Self::Payload>, 6>;

    /// Applies a hit at the time `now`, and returns any damage that it deals at once.
    fn apply(&mut self, hit: Hit, now: f64) -> f32;

    /// The period of a buff that pulses, and the damage of one pulse.
    fn get_pulse(buff: &Buff<Self::Kind, Self::Payload>) -> (f32, f32);

    fn accumulate(totals: &mut Self::Totals, buff: &Buff<Self::Kind, Self::Payload>);

    fn to_movement(totals: Self::Totals, base_speed: f32) -> Movement;
}

/// Returns whether the buff has expired.
#[inline]
fn count_down<B: Buffs>(buff: &mut Buff<B::Kind, B::Payload>, enemy: &mut Enemy, dt: f32) -> bool {
    buff.remaining -= dt;
    buff.until_pulse -= dt;
    if buff.until_pulse <= 0.0 && (!B::EXPIRES_BETWEEN_FRAMES || buff.until_pulse <= buff.remaining)
    {
        let (period, damage) = B::get_pulse(buff);
        buff.until_pulse += period;
        enemy.damage += damage;
    }
    buff.remaining <= 0.0
}

/// One enemy's hand-written effects.
pub trait EnemyEffects: Default + 'static {
    type Game: Game;

    /// See [`Buffs::apply`].
    fn apply(&mut self, hit: Hit, now: f64) -> f32;

    /// Advances the timers by `dt`, deals the damage, and walks.
    fn update(&mut self, enemy: &mut Enemy, dt: f32);
}

/// Sums the buffs on each frame, in the pass that counts them down.
#[derive(Default)]
pub struct Uncached<B>(B);

impl<B: Buffs> EnemyEffects for Uncached<B> {
    type Game = B::Game;

    #[inline]
    fn apply(&mut self, hit: Hit, now: f64) -> f32 {
        self.0.apply(hit, now)
    }

    #[inline]
    fn update(&mut self, enemy: &mut Enemy, dt: f32) {
        let mut totals = B::Totals::default();
        let mut has_expired = false;
        for buff in self.0.list_mut() {
            if count_down::<B>(buff, enemy, dt) {
                has_expired = true;
            } else {
                B::accumulate(&mut totals, buff);
            }
        }
        if has_expired {
            self.0.list_mut().retain(|buff| buff.remaining > 0.0);
        }
        enemy.walk(B::to_movement(totals, enemy.base_speed), dt);
    }
}

/// Sums the buffs only after one has changed.
pub struct Cached<B> {
    buffs: B,
    movement: Movement,
    is_dirty: bool,
}

impl<B: Buffs> Default for Cached<B> {
    fn default() -> Self {
        Self { buffs: B::default(), movement: Movement::from_speed(0.0), is_dirty: true }
    }
}

impl<B: Buffs> EnemyEffects for Cached<B> {
    type Game = B::Game;

    #[inline]
    fn apply(&mut self, hit: Hit, now: f64) -> f32 {
        self.is_dirty = true;
        self.buffs.apply(hit, now)
    }

    #[inline]
    fn update(&mut self, enemy: &mut Enemy, dt: f32) {
        let list = self.buffs.list_mut();
        let mut is_dirty = self.is_dirty;
        for buff in list.iter_mut() {
            is_dirty |= count_down::<B>(buff, enemy, dt);
        }
        if is_dirty {
            list.retain(|buff| buff.remaining > 0.0);
            let mut totals = B::Totals::default();
            list.iter().for_each(|buff| B::accumulate(&mut totals, buff));
            self.movement = B::to_movement(totals, enemy.base_speed);
            self.is_dirty = false;
        }
        enemy.walk(self.movement, dt);
    }
}

pub struct Handwritten<T> {
    enemies: Vec<(Enemy, T)>,
    hits: HitGenerator,
    now: f64,
}

impl<T: EnemyEffects> Handwritten<T> {
    pub fn new(count: usize) -> Self {
        let enemies = (0..count).map(|index| (Enemy::new(index), T::default()));
        Self { enemies: enemies.collect(), hits: HitGenerator::new(count, HIT_RATE), now: 0.0 }
    }
}

impl<T: EnemyEffects> Simulation for Handwritten<T> {
    fn run_iteration(&mut self) {
        let dt = T::Game::draw_dt(&mut self.hits.rng);
        for hit in self.hits.draw_hits(T::Game::KIND_COUNT) {
            let (enemy, effects) = &mut self.enemies[hit.enemy_index];
            let damage = effects.apply(hit, self.now);
            if damage != 0.0 {
                enemy.damage += damage;
            }
        }
        self.now += f64::from(dt);
        self.enemies.iter_mut().for_each(|(enemy, effects)| effects.update(enemy, dt));
    }

    fn observe(&self) -> Vec<f64> {
        observe_enemies(self.enemies.iter().map(|(enemy, _)| enemy))
    }
}
