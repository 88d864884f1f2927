//! Six effects with levels, potency and conditional modifiers. Each hit has one of three ranks.
//!
//! A burn's rank is its potency. For poison, slow and stun it is the level. A stronger poison
//! replaces a weaker one, the strongest slow counts, and chill slows only while poisoned.

use smallvec::SmallVec;
use statusfx::{
    Application, Effect, IntoApplication, Level, Merge, Modifier, Reapply, Rule, Rules,
};

use super::isolated::{Attr, Fx, StatusTag};
use super::list::{Buff, Buffs};
use super::{Game, Hit, Movement};

/// A hit's effect, and its rank from 0.
#[inline]
fn decode_spell(hit: Hit) -> (Fx, u8) {
    (Fx::ALL[hit.kind / 3], (hit.kind % 3) as u8)
}

pub struct Spells;

impl Game for Spells {
    type Effect = Fx;
    type Source = ();

    const KIND_COUNT: usize = 3 * Fx::ALL.len();
    const SPEED: Attr = Attr::Speed;
    const STUNNED: Option<StatusTag> = Some(StatusTag::Stunned);

    fn build_rules(is_speed_watched: bool) -> Rules<Fx> {
        let refreshed = |seconds| Rule::lasting(seconds).reapply(Reapply::Refresh);
        let slow = |percent| Level::new().modifies(Attr::Speed, Modifier::Percent(percent));
        let poison = Rule::lasting(6.0).period(1.0).reapply(Reapply::StrongerReplaces);
        let poison = poison.levels([1.0, 2.0, 4.0].map(|potency| Level::new().potency(potency)));
        let chill = Modifier::Percent(-12.5).if_has(StatusTag::Poisoned);
        let stuns = [0.5, 0.75, 1.0].map(|seconds| Level::new().lasting(seconds));
        let shred = Modifier::Add(-2.0).if_lacks(StatusTag::Stunned);
        let rules = Rules::builder()
            .effect(Fx::Burn, refreshed(3.0).period(0.5).stacks(5).merge(Merge::Newest))
            .effect(Fx::Poison, poison.grants(StatusTag::Poisoned))
            .effect(Fx::Slow, Rule::lasting(2.0).levels([-12.5, -25.0, -37.5].map(slow)))
            .effect(Fx::Chill, refreshed(4.0).stacks(3).modifies(Attr::Speed, chill))
            .effect(Fx::Stun, Rule::new().levels(stuns).grants(StatusTag::Stunned))
            .effect(Fx::Shred, refreshed(5.0).stacks(5).modifies(Attr::Armour, shred));
        if is_speed_watched { rules.watch(Attr::Speed) } else { rules }.build().unwrap()
    }

    #[inline]
    fn to_application(hit: Hit) -> impl IntoApplication<Fx, ()> {
        match decode_spell(hit) {
            (Fx::Burn, rank) => Fx::Burn.potency(f32::from(rank + 1)),
            (effect @ (Fx::Poison | Fx::Slow | Fx::Stun), rank) => effect.level(rank + 1),
            (effect, _) => Application::from(effect),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Renewal {
    Refresh,
    StrongerReplaces,
    KeepLonger,
    /// Each rank has its own buff, and only the strongest counts.
    EachRank,
}

struct Spec {
    /// These three are by rank.
    duration: [f32; 3],
    potency: [f32; 3],
    speed: [f32; 3],
    period: f32,
    max_stacks: u8,
    renewal: Renewal,
    stuns: bool,
    poisons: bool,
}

const PLAIN: Spec = Spec {
    duration: [0.0; 3],
    potency: [1.0; 3],
    speed: [0.0; 3],
    period: f32::INFINITY,
    max_stacks: 1,
    renewal: Renewal::Refresh,
    stuns: false,
    poisons: false,
};

static SPECS: [Spec; 6] = [
    Spec { duration: [3.0; 3], potency: [1.0, 2.0, 3.0], period: 0.5, max_stacks: 5, ..PLAIN },
    Spec {
        duration: [6.0; 3],
        potency: [1.0, 2.0, 4.0],
        period: 1.0,
        renewal: Renewal::StrongerReplaces,
        poisons: true,
        ..PLAIN
    },
    Spec {
        duration: [2.0; 3],
        speed: [-0.125, -0.25, -0.375],
        renewal: Renewal::EachRank,
        ..PLAIN
    },
    Spec { duration: [4.0; 3], speed: [-0.125; 3], max_stacks: 3, ..PLAIN },
    Spec { duration: [0.5, 0.75, 1.0], renewal: Renewal::KeepLonger, stuns: true, ..PLAIN },
    Spec { duration: [5.0; 3], max_stacks: 5, ..PLAIN },
];

/// The payload is the rank.
#[derive(Default)]
pub struct BuffList(SmallVec<Buff<Fx, u8>, 6>);

#[derive(Default)]
pub struct Totals {
    chill: f32,
    strongest_slow: f32,
    is_poisoned: bool,
    is_stunned: bool,
}

impl Buffs for BuffList {
    type Game = Spells;
    type Kind = Fx;
    type Payload = u8;
    type Totals = Totals;

    #[inline]
    fn list_mut(&mut self) -> &mut SmallVec<Buff<Fx, u8>, 6> {
        &mut self.0
    }

    #[inline]
    fn apply(&mut self, hit: Hit, _now: f64) -> f32 {
        let (kind, rank) = decode_spell(hit);
        let spec = &SPECS[kind as usize];
        let remaining = spec.duration[usize::from(rank)];
        let joined = self.0.iter_mut().find(|buff| {
            buff.kind == kind && (spec.renewal != Renewal::EachRank || buff.payload == rank)
        });
        let Some(buff) = joined else {
            self.0.push(Buff {
                remaining,
                until_pulse: spec.period,
                kind,
                stacks: 1,
                payload: rank,
            });
            return 0.0;
        };
        match spec.renewal {
            Renewal::StrongerReplaces if rank < buff.payload => {}
            Renewal::KeepLonger => buff.remaining = buff.remaining.max(remaining),
            _ => {
                buff.remaining = remaining;
                buff.payload = rank;
            }
        }
        buff.stacks = spec.max_stacks.min(buff.stacks + 1);
        0.0
    }

    #[inline]
    fn get_pulse(buff: &Buff<Fx, u8>) -> (f32, f32) {
        let spec = &SPECS[buff.kind as usize];
        (spec.period, f32::from(buff.stacks) * spec.potency[usize::from(buff.payload)])
    }

    #[inline]
    fn accumulate(totals: &mut Totals, buff: &Buff<Fx, u8>) {
        let spec = &SPECS[buff.kind as usize];
        let speed = spec.speed[usize::from(buff.payload)] * f32::from(buff.stacks);
        match spec.renewal {
            Renewal::EachRank => totals.strongest_slow = totals.strongest_slow.min(speed),
            _ => totals.chill += speed,
        }
        totals.is_poisoned |= spec.poisons;
        totals.is_stunned |= spec.stuns;
    }

    #[inline]
    fn to_movement(totals: Totals, base_speed: f32) -> Movement {
        let chill = if totals.is_poisoned { totals.chill } else { 0.0 };
        let speed = base_speed * (1.0 + chill + totals.strongest_slow);
        Movement { speed, is_stunned: totals.is_stunned }
    }
}
