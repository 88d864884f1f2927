//! The variations as a list of buffs on each enemy.

use smallvec::SmallVec;

use super::world::{Spec, Variation, World, list_specs};
use crate::Simulation;
use crate::horde::{DT, Enemy, Movement, observe_enemies};

struct Buff {
    remaining: f32,
    until_pulse: f32,
    kind: u8,
    source: u8,
    stacks: u8,
}

#[derive(Default)]
struct Totals {
    percent: f32,
    /// For the strongest slow: the percent of one stack, and of all its stacks.
    leader: (f32, f32),
    stunned: bool,
}

impl Totals {
    #[inline]
    fn add(&mut self, buff: &Buff, spec: &Spec, variation: Variation) {
        let each = if spec.stat == 0 { spec.percent } else { 0.0 };
        self.percent += each * f32::from(buff.stacks);
        if variation == Variation::Grouped && each < self.leader.0 {
            self.leader = (each, each * f32::from(buff.stacks));
        }
        self.stunned |= spec.stuns;
    }

    #[inline]
    fn into_movement(self, enemy: &Enemy, variation: Variation) -> Movement {
        let percent = if variation == Variation::Grouped { self.leader.1 } else { self.percent };
        let factor = (1.0 + percent / 100.0).max(0.0);
        let speed = match variation {
            Variation::IntegerStats => (enemy.base_speed * 25.0 * factor + 0.5) as i32 as f32,
            _ => enemy.base_speed * factor,
        };
        Movement { speed, is_stunned: self.stunned }
    }
}

/// It either caches each enemy's movement until a buff changes, or computes it on each frame.
pub struct List<const IS_CACHED: bool> {
    world: World,
    specs: Vec<Spec>,
    buffs: Vec<SmallVec<Buff, 6>>,
    /// `None` after a change.
    movements: Vec<Option<Movement>>,
}

impl<const IS_CACHED: bool> List<IS_CACHED> {
    pub fn new(variation: Variation, count: usize) -> Self {
        Self {
            world: World::new(variation, count),
            specs: list_specs(variation),
            buffs: (0..count).map(|_| SmallVec::new()).collect(),
            movements: vec![None; count],
        }
    }
}

impl<const IS_CACHED: bool> Simulation for List<IS_CACHED> {
    fn run_iteration(&mut self) {
        let dt = std::hint::black_box(DT);
        let Self { world, specs, buffs, movements } = self;
        let variation = world.variation;
        let mut mark_dirty = |enemy: usize| {
            if IS_CACHED {
                movements[enemy] = None;
            }
        };
        for enemy in world.draw_deaths() {
            buffs[enemy].clear();
            mark_dirty(enemy);
        }
        for (enemy, kind, source) in world.draw_hits(specs.len()) {
            let (spec, kind) = (&specs[kind], kind as u8);
            let source = if variation == Variation::PerSource { source } else { 0 };
            mark_dirty(enemy);
            match buffs[enemy].iter_mut().find(|buff| (buff.kind, buff.source) == (kind, source)) {
                Some(buff) => {
                    (buff.remaining, buff.stacks) =
                        (spec.duration, spec.stacks.min(buff.stacks + 1))
                }
                None => buffs[enemy].push(Buff {
                    remaining: spec.duration,
                    until_pulse: spec.period,
                    kind,
                    source,
                    stacks: 1,
                }),
            }
        }
        for &index in &world.order {
            let (enemy, buffs) = (&mut world.enemies[index], &mut buffs[index]);
            let spec = |buff: &Buff| &specs[usize::from(buff.kind)];
            let (mut totals, mut has_expired) = (Totals::default(), false);
            for buff in buffs.iter_mut() {
                buff.remaining -= dt;
                buff.until_pulse -= dt;
                if buff.until_pulse <= 0.0 {
                    buff.until_pulse += spec(buff).period;
                    enemy.damage += f32::from(buff.stacks);
                }
                if buff.remaining <= 0.0 {
                    has_expired = true;
                } else if !IS_CACHED {
                    totals.add(buff, spec(buff), variation);
                }
            }
            if has_expired {
                buffs.retain(|buff| buff.remaining > 0.0);
            }
            let movement = if !IS_CACHED {
                totals.into_movement(enemy, variation)
            } else if let Some(movement) = movements[index].filter(|_| !has_expired) {
                movement
            } else {
                buffs.iter().for_each(|buff| totals.add(buff, spec(buff), variation));
                *movements[index].insert(totals.into_movement(enemy, variation))
            };
            enemy.walk(movement, dt);
        }
    }

    fn observe(&self) -> Vec<f64> {
        observe_enemies(&self.world.enemies)
    }
}
