//! A turn of a tactics game, in integer time. One unit in five gets an effect, every unit attacks, and
//! then the poisons and regenerations pulse.

use fastrand::Rng;
use smallvec::SmallVec;
use statusfx::{EffectSet, Modifier, Reapply, Rule, Rules, StatusTable};

use super::to_key;
use crate::{Simulation, from_fn};

statusfx::effects! {
    enum Fx { Poison, Regeneration, Weakness }
    enum Attr: Stat { Attack }
    type Time = u32;
}

const DURATIONS: [u32; 3] = [3, 4, 2];
const MAX_POISON_STACKS: u32 = 10;
const REGENERATION_POTENCY: u32 = 3;
const BASE_ATTACK: u32 = 8;

fn draw_casts(rng: &mut Rng, unit_count: usize) -> impl Iterator<Item = (usize, Fx)> {
    let kinds = [Fx::Poison, Fx::Regeneration, Fx::Weakness];
    (0..unit_count / 5).map(move |_| (rng.usize(..unit_count), kinds[rng.usize(..3)]))
}

pub fn build_table(unit_count: usize) -> impl Simulation {
    let [poison, regeneration, weakness] =
        DURATIONS.map(|turns| Rule::lasting(turns).reapply(Reapply::Refresh));
    let rules = Rules::builder()
        .effect(Fx::Poison, poison.period(1).stacks(MAX_POISON_STACKS))
        .effect(Fx::Regeneration, regeneration.period(1).potency(REGENERATION_POTENCY as f32))
        .effect(Fx::Weakness, weakness.modifies(Attr::Attack, Modifier::Percent(-25.0)));
    let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&rules.build().unwrap());
    let (mut rng, mut total) = (Rng::with_seed(3), 0);
    from_fn(move || {
        table.apply_all(draw_casts(&mut rng, unit_count).map(|(unit, kind)| (to_key(unit), kind)));
        for unit in 0..unit_count {
            total += u64::from(table.get(to_key(unit)).stat(Attr::Attack, BASE_ATTACK));
        }
        table.tick(1).for_each(|(_, event)| total += event.potency() as u64);
        total as f64
    })
}

struct Buff {
    kind: Fx,
    remaining: u32,
    stacks: u32,
}

pub fn build_lists(unit_count: usize) -> impl Simulation {
    let mut units: Vec<SmallVec<Buff, 3>> = (0..unit_count).map(|_| SmallVec::new()).collect();
    let (mut rng, mut total) = (Rng::with_seed(3), 0);
    from_fn(move || {
        for (unit, kind) in draw_casts(&mut rng, unit_count) {
            let remaining = DURATIONS[kind as usize];
            match units[unit].iter_mut().find(|buff| buff.kind == kind) {
                Some(buff) => {
                    buff.remaining = remaining;
                    buff.stacks = MAX_POISON_STACKS.min(buff.stacks + 1);
                }
                None => units[unit].push(Buff { kind, remaining, stacks: 1 }),
            }
        }
        for buffs in &mut units {
            let mut attack = BASE_ATTACK;
            buffs.retain_mut(|buff| {
                match buff.kind {
                    Fx::Poison => total += u64::from(buff.stacks),
                    Fx::Regeneration => total += u64::from(REGENERATION_POTENCY),
                    Fx::Weakness => attack = attack * 3 / 4,
                }
                buff.remaining -= 1;
                buff.remaining > 0
            });
            total += u64::from(attack);
        }
        total as f64
    })
}
