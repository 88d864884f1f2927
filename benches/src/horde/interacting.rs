//! Nine effects whose rules interact.
//!
//! A brief ward blocks the seven debuffs. Two slows share a group, a stun has a ladder, a poison
//! extends up to a cap, a burn removes a chill, and three stacks of chill trigger a freeze. Each hit
//! has a source and a potency.

use smallvec::SmallVec;
use statusfx::{Do, Effect, IntoApplication, Merge, Modifier, Reapply, Rule, Rules, When};

use super::list::{Buff, Buffs};
use super::{Game, Hit, Movement};

statusfx::effects! {
    pub enum Fx { Burn, Poison, Slow, Cripple, Chill, Stun, Shred, Ward, Freeze }
    pub enum StatusTag: Tag { Debuff, Control, Stunned }
    pub enum Attr: Stat { Speed, Armour }
    pub enum Family: Group { Slows }
}

/// Only a trigger applies [`Fx::Freeze`].
const HIT_KINDS: [Fx; 8] =
    [Fx::Burn, Fx::Poison, Fx::Slow, Fx::Cripple, Fx::Chill, Fx::Stun, Fx::Shred, Fx::Ward];

const POISON_CAP: f32 = 8.0;
const LADDER_FACTORS: [f64; 4] = [1.0, 0.5, 0.25, 0.0];
const LADDER_WINDOW: f32 = 4.0;

#[derive(Clone, Copy)]
pub struct Payload {
    potency: f32,
    /// A game reads it for kill credit. The horde only stores it.
    source: u16,
}

impl Payload {
    #[inline]
    fn from_hit(hit: Hit) -> Self {
        Self { potency: f32::from(1 + hit.roll % 4), source: hit.roll / 4 % 8 }
    }
}

pub struct Interacting;

impl Game for Interacting {
    type Effect = Fx;
    type Source = u32;

    const KIND_COUNT: usize = HIT_KINDS.len();
    const SPEED: Attr = Attr::Speed;
    const STUNNED: Option<StatusTag> = Some(StatusTag::Stunned);

    fn build_rules(is_speed_watched: bool) -> Rules<Fx> {
        let refreshed =
            |seconds| Rule::lasting(seconds).reapply(Reapply::Refresh).merge(Merge::Newest);
        let debuff = |seconds| refreshed(seconds).is(StatusTag::Debuff);
        let slow =
            |seconds, percent| debuff(seconds).modifies(Attr::Speed, Modifier::Percent(percent));
        let freeze = [Do::end(), Do::apply(Fx::Freeze)];
        let stun = debuff(1.0).reapply(Reapply::KeepLonger).is(StatusTag::Control);
        let rules = Rules::builder()
            .effect(Fx::Burn, debuff(3.0).period(0.5).stacks(5).removes(Fx::Chill))
            .effect(Fx::Poison, debuff(4.0).period(1.0).reapply(Reapply::ExtendUpTo(POISON_CAP)))
            .effect(Fx::Slow, slow(3.0, -25.0).group(Family::Slows).rank(1.0))
            .effect(Fx::Cripple, slow(1.5, -50.0).group(Family::Slows).rank(2.0))
            .effect(Fx::Chill, slow(4.0, -12.5).stacks(3).on(When::stacks(3), freeze))
            .effect(Fx::Stun, stun.grants(StatusTag::Stunned))
            .effect(Fx::Shred, debuff(5.0).stacks(5).modifies(Attr::Armour, Modifier::Add(-2.0)))
            .effect(Fx::Ward, refreshed(0.5).blocks(StatusTag::Debuff))
            .effect(Fx::Freeze, refreshed(1.5).grants(StatusTag::Stunned))
            .ladder(StatusTag::Control, LADDER_FACTORS, LADDER_WINDOW);
        if is_speed_watched { rules.watch(Attr::Speed) } else { rules }.build().unwrap()
    }

    #[inline]
    fn to_application(hit: Hit) -> impl IntoApplication<Fx, u32> {
        let Payload { potency, source } = Payload::from_hit(hit);
        HIT_KINDS[hit.kind].by(u32::from(source)).potency(potency)
    }
}

struct Spec {
    duration: f32,
    period: f32,
    max_stacks: u8,
    /// Per stack. These add up.
    speed: f32,
    /// Only the lowest of these counts.
    grouped_speed: f32,
    stuns: bool,
}

const PLAIN: Spec = Spec {
    duration: 0.0,
    period: f32::INFINITY,
    max_stacks: 1,
    speed: 0.0,
    grouped_speed: 0.0,
    stuns: false,
};

static SPECS: [Spec; 9] = [
    Spec { duration: 3.0, period: 0.5, max_stacks: 5, ..PLAIN },
    Spec { duration: 4.0, period: 1.0, ..PLAIN },
    Spec { duration: 3.0, grouped_speed: -0.25, ..PLAIN },
    Spec { duration: 1.5, grouped_speed: -0.5, ..PLAIN },
    Spec { duration: 4.0, max_stacks: 3, speed: -0.125, ..PLAIN },
    Spec { duration: 1.0, stuns: true, ..PLAIN },
    Spec { duration: 5.0, max_stacks: 5, ..PLAIN },
    Spec { duration: 0.5, ..PLAIN },
    Spec { duration: 1.5, stuns: true, ..PLAIN },
];

#[derive(Default)]
pub struct BuffList {
    list: SmallVec<Buff<Fx, Payload>, 6>,
    /// A deadline, so that the ladder costs nothing on a frame.
    ladder_resets_at: f64,
    ladder_step: u8,
}

impl BuffList {
    #[inline]
    fn find(&self, kind: Fx) -> Option<usize> {
        self.list.iter().position(|buff| buff.kind == kind)
    }

    /// Starts or refreshes a buff, and returns its stacks.
    #[inline]
    fn refresh(&mut self, index: Option<usize>, kind: Fx, remaining: f32, payload: Payload) -> u8 {
        let spec = &SPECS[kind as usize];
        let Some(index) = index else {
            self.list.push(Buff { remaining, until_pulse: spec.period, kind, stacks: 1, payload });
            return 1;
        };
        let buff = &mut self.list[index];
        buff.remaining = remaining;
        buff.payload = payload;
        buff.stacks = spec.max_stacks.min(buff.stacks + 1);
        buff.stacks
    }

    #[inline]
    fn remove(&mut self, kind: Fx) {
        if let Some(index) = self.find(kind) {
            self.list.swap_remove(index);
        }
    }
}

impl Buffs for BuffList {
    type Game = Interacting;
    type Kind = Fx;
    type Payload = Payload;
    /// The summed change of speed, that of the strongest slow, and whether any buff stuns.
    type Totals = (f32, f32, bool);

    #[inline]
    fn list_mut(&mut self) -> &mut SmallVec<Buff<Fx, Payload>, 6> {
        &mut self.list
    }

    #[inline]
    fn apply(&mut self, hit: Hit, now: f64) -> f32 {
        let (kind, payload) = (HIT_KINDS[hit.kind], Payload::from_hit(hit));
        if kind != Fx::Ward && self.find(Fx::Ward).is_some() {
            return 0.0;
        }
        let index = self.find(kind);
        let remaining = index.map_or(0.0, |index| self.list[index].remaining);
        let mut duration = SPECS[hit.kind].duration;
        match kind {
            Fx::Poison if remaining == POISON_CAP => return 0.0,
            Fx::Poison => duration = POISON_CAP.min(remaining + duration),
            Fx::Stun => {
                let step = if now < self.ladder_resets_at { self.ladder_step } else { 0 };
                duration *= LADDER_FACTORS[usize::from(step)] as f32;
                if duration == 0.0 || duration < remaining {
                    return 0.0;
                }
                self.ladder_step = step + 1;
                self.ladder_resets_at = now + f64::from(duration + LADDER_WINDOW);
            }
            _ => {}
        }
        match (kind, self.refresh(index, kind, duration, payload)) {
            (Fx::Burn, _) => self.remove(Fx::Chill),
            (Fx::Chill, 3) => {
                self.remove(Fx::Chill);
                let duration = SPECS[Fx::Freeze as usize].duration;
                self.refresh(self.find(Fx::Freeze), Fx::Freeze, duration, payload);
            }
            _ => {}
        }
        0.0
    }

    #[inline]
    fn get_pulse(buff: &Buff<Fx, Payload>) -> (f32, f32) {
        (SPECS[buff.kind as usize].period, f32::from(buff.stacks) * buff.payload.potency)
    }

    #[inline]
    fn accumulate((summed, grouped, is_stunned): &mut Self::Totals, buff: &Buff<Fx, Payload>) {
        let spec = &SPECS[buff.kind as usize];
        *summed += spec.speed * f32::from(buff.stacks);
        *grouped = if spec.grouped_speed < *grouped { spec.grouped_speed } else { *grouped };
        *is_stunned |= spec.stuns;
    }

    #[inline]
    fn to_movement((summed, grouped, is_stunned): Self::Totals, base_speed: f32) -> Movement {
        Movement { speed: base_speed * (1.0 + summed + grouped), is_stunned }
    }
}
