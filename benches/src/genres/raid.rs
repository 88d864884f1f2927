//! A frame of an online game's raids. An aura that halves damage is refreshed on one player in ten, each
//! of four healers keeps a heal of their own on a player, and hits are spent against shields.

use fastrand::Rng;
use smallvec::SmallVec;
use statusfx::{Effect, EffectSet, Instances, Modifier, Reapply, Rule, Rules, StatusTable};

use super::to_key;
use crate::horde::DT;
use crate::{Simulation, from_fn};

statusfx::effects! {
    enum Fx { Aura, Heal, Shield }
    enum Attr: Stat { DamageTaken }
}

const DURATIONS: [f32; 3] = [0.5, 12.0, 8.0];
const HEAL_POTENCY: f32 = 4.0;
const SHIELD_CHARGES: f32 = 64.0;
const HIT_DAMAGE: f32 = 16.0;

/// Each is a player, an effect and its source.
fn draw_casts(rng: &mut Rng, player_count: usize) -> impl Iterator<Item = (usize, Fx, u8)> {
    let auras = (0..player_count).step_by(10).map(|player| (player, Fx::Aura, 0));
    auras.chain((0..player_count / 100).map(move |_| match rng.u8(..6) {
        healer @ ..4 => (rng.usize(..player_count), Fx::Heal, healer),
        _ => (rng.usize(..player_count), Fx::Shield, 0),
    }))
}

fn draw_hits(rng: &mut Rng, player_count: usize) -> impl Iterator<Item = usize> {
    (0..player_count / 50).map(move |_| rng.usize(..player_count))
}

pub fn build_table(player_count: usize) -> impl Simulation {
    let [aura, heal, shield] =
        DURATIONS.map(|seconds| Rule::lasting(seconds).reapply(Reapply::Refresh));
    let rules = Rules::builder()
        .effect(Fx::Aura, aura.modifies(Attr::DamageTaken, Modifier::Percent(-50.0)))
        .effect(Fx::Heal, heal.period(1.0).potency(HEAL_POTENCY).instances(Instances::PerSource))
        .effect(Fx::Shield, shield.charges(SHIELD_CHARGES.into()));
    let mut table = StatusTable::<_, EffectSet<Fx, u8>>::with_rules(&rules.build().unwrap());
    let (mut rng, mut total) = (Rng::with_seed(5), 0.0);
    from_fn(move || {
        let casts = draw_casts(&mut rng, player_count);
        table.apply_all(casts.map(|(player, kind, source)| (to_key(player), kind.by(source))));
        for key in draw_hits(&mut rng, player_count).map(to_key) {
            let damage = table.get(key).stat(Attr::DamageTaken, HIT_DAMAGE);
            total += f64::from(table.spend(key, Fx::Shield, damage));
        }
        table.tick(DT).for_each(|(_, event)| total += f64::from(event.potency()));
        total
    })
}

struct Buff {
    kind: Fx,
    source: u8,
    remaining: f32,
    until_pulse: f32,
    charges: f32,
}

pub fn build_lists(player_count: usize) -> impl Simulation {
    let mut players: Vec<SmallVec<Buff, 6>> = (0..player_count).map(|_| SmallVec::new()).collect();
    let (mut rng, mut total) = (Rng::with_seed(5), 0.0);
    from_fn(move || {
        for (player, kind, source) in draw_casts(&mut rng, player_count) {
            let (buffs, remaining) = (&mut players[player], DURATIONS[kind as usize]);
            let until_pulse = if kind == Fx::Heal { 1.0 } else { f32::INFINITY };
            let new = Buff { kind, source, remaining, until_pulse, charges: SHIELD_CHARGES };
            match buffs.iter_mut().find(|buff| (buff.kind, buff.source) == (kind, source)) {
                Some(buff) => *buff = Buff { until_pulse: buff.until_pulse, ..new },
                None => buffs.push(new),
            }
        }
        for player in draw_hits(&mut rng, player_count) {
            let buffs = &mut players[player];
            let has_aura = buffs.iter().any(|buff| buff.kind == Fx::Aura);
            let mut damage = if has_aura { 0.5 * HIT_DAMAGE } else { HIT_DAMAGE };
            if let Some(shield) = buffs.iter_mut().find(|buff| buff.kind == Fx::Shield) {
                let absorbed = damage.min(shield.charges);
                shield.charges -= absorbed;
                damage -= absorbed;
            }
            total += f64::from(damage);
        }
        for buffs in &mut players {
            buffs.retain_mut(|buff| {
                buff.remaining -= DT;
                buff.until_pulse -= DT;
                if buff.until_pulse <= 0.0 {
                    buff.until_pulse += 1.0;
                    total += f64::from(HEAL_POTENCY);
                }
                buff.remaining > 0.0 && buff.charges > 0.0
            });
        }
        total
    })
}
