//! The isolated horde with its rules compiled in.

use super::isolated::{FixedTimes, Fx};
use super::list::EnemyEffects;
use super::{Enemy, Hit, Movement};

/// A field for each effect. Timers count down whether or not they are
/// in use, so that the only branches are the rare ones of a pulse.
pub struct Fields {
    burn: f32,
    poison: f32,
    slow: f32,
    chill: f32,
    stun: f32,
    shred: f32,
    until_burn: f32,
    until_poison: f32,
    burn_stacks: u8,
    chill_stacks: u8,
    shred_stacks: u8,
}

impl Default for Fields {
    fn default() -> Self {
        Self {
            burn: 0.0,
            poison: 0.0,
            slow: 0.0,
            chill: 0.0,
            stun: 0.0,
            shred: 0.0,
            until_burn: f32::INFINITY,
            until_poison: f32::INFINITY,
            burn_stacks: 0,
            chill_stacks: 0,
            shred_stacks: 0,
        }
    }
}

impl EnemyEffects for Fields {
    type Game = FixedTimes;

    #[inline]
    fn apply(&mut self, hit: Hit, _now: f64) -> f32 {
        let stack = |remaining: &mut f32, stacks: &mut u8, duration: f32, max_stacks: u8| {
            *stacks = if *remaining > 0.0 { max_stacks.min(*stacks + 1) } else { 1 };
            *remaining = duration;
        };
        match Fx::ALL[hit.kind] {
            Fx::Burn => {
                self.until_burn = if self.burn > 0.0 { self.until_burn } else { 0.5 };
                stack(&mut self.burn, &mut self.burn_stacks, 3.0, 5);
            }
            Fx::Poison => {
                self.until_poison = if self.poison > 0.0 { self.until_poison } else { 1.0 };
                self.poison = 6.0;
            }
            Fx::Slow => self.slow = 2.0,
            Fx::Chill => stack(&mut self.chill, &mut self.chill_stacks, 4.0, 3),
            Fx::Stun => self.stun = 0.75,
            Fx::Shred => stack(&mut self.shred, &mut self.shred_stacks, 5.0, 5),
        }
        0.0
    }

    #[inline]
    fn update(&mut self, enemy: &mut Enemy, dt: f32) {
        let Self { burn, poison, slow, chill, stun, shred, until_burn, until_poison, .. } = self;
        for timer in [burn, poison, slow, chill, stun, shred, until_burn, until_poison] {
            *timer -= dt;
        }
        let mut pulse = |until: &mut f32, remaining: f32, period: f32, damage: u8| {
            if *until <= 0.0 {
                *until += if remaining >= 0.0 { period } else { f32::INFINITY };
                enemy.damage += if remaining >= 0.0 { f32::from(damage) } else { 0.0 };
            }
        };
        pulse(&mut self.until_burn, self.burn, 0.5, self.burn_stacks);
        pulse(&mut self.until_poison, self.poison, 1.0, 1);
        let eighths =
            8 - 2 * u8::from(self.slow > 0.0) - self.chill_stacks * u8::from(self.chill > 0.0);
        let speed = enemy.base_speed * f32::from(eighths) * 0.125;
        enemy.walk(Movement { speed, is_stunned: self.stun > 0.0 }, dt);
    }
}
