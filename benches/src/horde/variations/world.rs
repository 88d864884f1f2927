//! The variations, and the state that every implementation shares.

use std::fmt::Write;

use fastrand::Rng;
use statusfx::Catalog;

use crate::horde::{Enemy, HIT_RATE, Hit, HitGenerator, Movement};

#[derive(Clone, Copy, PartialEq)]
pub enum Variation {
    None,
    HitRate(usize),
    ManyKinds,
    PerSource,
    Grouped,
    Aura,
    Respawning,
    IntegerStats,
    Shuffled,
    FrontLine,
    FastPulses,
}

pub struct Spec {
    pub duration: f32,
    pub period: f32,
    pub stacks: u8,
    /// Stat 0 is speed.
    pub stat: usize,
    pub percent: f32,
    pub stuns: bool,
}

/// The horde's six effects, and then variations on them that modify other stats.
pub fn list_specs(variation: Variation) -> Vec<Spec> {
    let spec = |kind: usize| {
        let (duration, period, stacks, percent) = [
            (3.0, 0.5, 5, 0.0),
            (6.0, 1.0, 1, 0.0),
            (2.0, f32::INFINITY, 1, -25.0),
            (4.0, f32::INFINITY, 3, -12.5),
            (0.75, f32::INFINITY, 1, 0.0),
            (5.0, f32::INFINITY, 5, -12.5),
        ][kind % 6];
        let period = if variation == Variation::FastPulses { period / 4.0 } else { period };
        let stat = if kind < 5 { 0 } else { 1 + kind % 11 };
        Spec { duration, period, stacks, stat, percent, stuns: kind % 6 == 4 }
    };
    (0..if variation == Variation::ManyKinds { 40 } else { 6 }).map(spec).collect()
}

pub fn build_catalog(variation: Variation, is_watched: bool) -> Catalog {
    let mut text = String::from("tags = ['stunned']\ngroups.slows = {}\n");
    if variation == Variation::Aura {
        text += "effects.aura = { duration = 'until_removed', ends_with_source = true }\n";
    }
    writeln!(text, "stats.s0.watch = {is_watched}").unwrap();
    (1..12).for_each(|stat| writeln!(text, "stats.s{stat} = {{}}").unwrap());
    for (kind, Spec { duration, period, stacks, stat, percent, stuns }) in
        list_specs(variation).iter().enumerate()
    {
        let slows = *percent != 0.0 && *stat == 0;
        let lines = [
            (
                true,
                format!(
                    "[effects.e{kind}]\nduration = {duration}\nstacks = {stacks}\nreapply = 'refresh'"
                ),
            ),
            (period.is_finite(), format!("period = {period}")),
            (*percent != 0.0, format!("modifiers.s{stat}.percent = {percent}")),
            (*stuns, "grants = 'stunned'".into()),
            (variation == Variation::PerSource, "instances = 'per_source'".into()),
            (
                variation == Variation::Grouped && slows,
                format!("group = 'slows'\nrank = {}", -percent),
            ),
        ];
        lines.iter().filter(|line| line.0).for_each(|line| writeln!(text, "{}", line.1).unwrap());
    }
    Catalog::parse(&text, toml::from_str).unwrap()
}

/// The enemies, the order that they are visited in, and what happens to them.
pub struct World {
    pub variation: Variation,
    pub enemies: Vec<Enemy>,
    pub order: Vec<usize>,
    hits: HitGenerator,
    rng: Rng,
}

impl World {
    pub fn new(variation: Variation, count: usize) -> Self {
        let (mut order, mut rng) = (Vec::from_iter(0..count), Rng::with_seed(5));
        if variation == Variation::Shuffled {
            rng.shuffle(&mut order);
        }
        let hit_rate =
            if let Variation::HitRate(hit_rate) = variation { hit_rate } else { HIT_RATE };
        Self {
            variation,
            enemies: (0..count).map(Enemy::new).collect(),
            order,
            hits: HitGenerator::new(count, hit_rate),
            rng,
        }
    }

    /// One frame's hits: an enemy, one of this many kinds of effect, and a source.
    #[inline]
    pub fn draw_hits(&mut self, kinds: usize) -> impl Iterator<Item = (usize, usize, u8)> {
        let (is_front_line, rng) = (self.variation == Variation::FrontLine, &mut self.rng);
        self.hits.draw_hits(kinds).map(move |Hit { enemy_index: enemy, kind, .. }| {
            (if is_front_line { enemy / 10 * 10 } else { enemy }, kind, rng.u8(..4))
        })
    }

    /// An enemy lives for about eight seconds.
    pub fn draw_deaths(&mut self) -> impl Iterator<Item = usize> {
        let (count, rng) = (self.enemies.len(), &mut self.rng);
        let death_count = if self.variation == Variation::Respawning { count / 500 } else { 0 };
        (0..death_count).map(move |_| rng.usize(..count))
    }
}

impl Variation {
    /// The movement of an enemy that has no effects.
    pub fn initial_movement(self, enemy: &Enemy) -> Movement {
        let scale = if self == Self::IntegerStats { 25.0 } else { 1.0 };
        Movement { speed: enemy.base_speed * scale, is_stunned: false }
    }
}
