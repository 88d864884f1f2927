//! The part of a horde that every implementation shares.

use std::hash::Hash;

use fastrand::Rng;
use statusfx::{Effect, IntoApplication, Rules};

pub const DT: f32 = 1.0 / 64.0;

/// One enemy in this many is hit on each frame.
pub const HIT_RATE: usize = 50;

/// A horde's rules, and the application that each hit makes.
pub trait Game: 'static {
    type Effect: Effect<Time = f32>;
    type Source: Clone + PartialEq + Hash;

    /// The exclusive upper bound of [`Hit::kind`].
    const KIND_COUNT: usize;
    const SPEED: <Self::Effect as Effect>::Stat;
    const STUNNED: Option<<Self::Effect as Effect>::Tag>;

    fn build_rules(is_speed_watched: bool) -> Rules<Self::Effect>;

    fn to_application(hit: Hit) -> impl IntoApplication<Self::Effect, Self::Source>;

    #[inline]
    fn draw_dt(_rng: &mut Rng) -> f32 {
        std::hint::black_box(DT)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Enemy {
    pub base_speed: f32,
    pub distance: f32,
    pub damage: f32,
}

impl Enemy {
    pub fn new(index: usize) -> Self {
        Self { base_speed: 2.0 + (index % 4) as f32, distance: 0.0, damage: 0.0 }
    }

    #[inline]
    pub fn walk(&mut self, Movement { speed, is_stunned }: Movement, dt: f32) {
        self.distance += speed * dt * f32::from(u8::from(!is_stunned));
    }
}

pub fn observe_enemies<'a>(enemies: impl IntoIterator<Item = &'a Enemy>) -> Vec<f64> {
    enemies.into_iter().flat_map(|enemy| [enemy.distance.into(), enemy.damage.into()]).collect()
}

/// What the effects make of an enemy's walk.
#[derive(Clone, Copy)]
pub struct Movement {
    pub speed: f32,
    pub is_stunned: bool,
}

impl Movement {
    #[inline]
    pub fn from_speed(speed: f32) -> Self {
        Self { speed, is_stunned: false }
    }
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub enemy_index: usize,
    pub kind: usize,
    /// Random bits for the hit's source, potency or duration.
    pub roll: u16,
}

/// Gives every implementation the same hits and frame times.
pub struct HitGenerator {
    pub rng: Rng,
    enemy_count: usize,
    hits_per_frame: usize,
}

impl HitGenerator {
    pub fn new(enemy_count: usize, hit_rate: usize) -> Self {
        Self { rng: Rng::with_seed(11), enemy_count, hits_per_frame: enemy_count / hit_rate }
    }

    #[inline]
    pub fn draw_hits(&mut self, kind_count: usize) -> impl Iterator<Item = Hit> {
        (0..self.hits_per_frame).map(move |_| {
            let bits = self.rng.u64(..);
            let scale = |bits: u32, limit: usize| ((u64::from(bits) * limit as u64) >> 32) as usize;
            Hit {
                enemy_index: scale(bits as u32, self.enemy_count),
                kind: scale((bits >> 32) as u32, kind_count),
                roll: (bits >> 32) as u16,
            }
        })
    }
}
