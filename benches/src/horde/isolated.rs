//! Six effects that do not affect each other.

use fastrand::Rng;
use smallvec::SmallVec;
use statusfx::{Application, Effect, IntoApplication, Modifier, Reapply, Rule, Rules};

use super::list::{Buff, Buffs};
use super::{DT, Game, Hit, Movement};

statusfx::effects! {
    pub enum Fx { Burn, Poison, Slow, Chill, Stun, Shred }
    pub enum StatusTag: Tag { Stunned, Poisoned }
    pub enum Attr: Stat { Speed, Armour }
}

impl Fx {
    pub const ALL: [Self; 6] =
        [Self::Burn, Self::Poison, Self::Slow, Self::Chill, Self::Stun, Self::Shred];
}

/// The unit of random times. It exceeds the library's tolerance, so distinct times stay distinct.
const TIME_UNIT: f32 = 1.0 / 4096.0;

/// Every frame takes [`DT`], and each effect has its rule's duration.
pub struct FixedTimes;

impl Game for FixedTimes {
    type Effect = Fx;
    type Source = ();

    const KIND_COUNT: usize = Fx::ALL.len();
    const SPEED: Attr = Attr::Speed;
    const STUNNED: Option<StatusTag> = Some(StatusTag::Stunned);

    fn build_rules(is_speed_watched: bool) -> Rules<Fx> {
        let refreshed = |seconds| Rule::lasting(seconds).reapply(Reapply::Refresh);
        let chill = Modifier::Percent(-12.5);
        let rules = Rules::builder()
            .effect(Fx::Burn, refreshed(3.0).period(0.5).stacks(5))
            .effect(Fx::Poison, refreshed(6.0).period(1.0))
            .effect(Fx::Slow, refreshed(2.0).modifies(Attr::Speed, Modifier::Percent(-25.0)))
            .effect(Fx::Chill, refreshed(4.0).stacks(3).modifies(Attr::Speed, chill))
            .effect(Fx::Stun, refreshed(0.75).grants(StatusTag::Stunned))
            .effect(
                Fx::Shred,
                refreshed(5.0).stacks(5).modifies(Attr::Armour, Modifier::Add(-2.0)),
            );
        if is_speed_watched { rules.watch(Attr::Speed) } else { rules }.build().unwrap()
    }

    #[inline]
    fn to_application(hit: Hit) -> impl IntoApplication<Fx, ()> {
        Fx::ALL[hit.kind]
    }
}

/// A frame takes from half to one and a half times [`DT`], and each hit has a random duration.
pub struct VaryingTimes;

#[inline]
fn roll_duration(hit: Hit) -> f32 {
    0.5 * SPECS[hit.kind].duration + f32::from(hit.roll % 8192) * TIME_UNIT
}

impl Game for VaryingTimes {
    type Effect = Fx;
    type Source = ();

    const KIND_COUNT: usize = FixedTimes::KIND_COUNT;
    const SPEED: Attr = FixedTimes::SPEED;
    const STUNNED: Option<StatusTag> = FixedTimes::STUNNED;

    fn build_rules(is_speed_watched: bool) -> Rules<Fx> {
        FixedTimes::build_rules(is_speed_watched)
    }

    #[inline]
    fn to_application(hit: Hit) -> impl IntoApplication<Fx, ()> {
        let application: Application<Fx> = Fx::ALL[hit.kind].lasting(roll_duration(hit));
        application
    }

    #[inline]
    fn draw_dt(rng: &mut Rng) -> f32 {
        0.5 * DT + f32::from(rng.u8(..=64)) * TIME_UNIT
    }
}

struct Spec {
    duration: f32,
    period: f32,
    max_stacks: u8,
    speed: f32,
    stuns: bool,
}

const PLAIN: Spec =
    Spec { duration: 0.0, period: f32::INFINITY, max_stacks: 1, speed: 0.0, stuns: false };

static SPECS: [Spec; 6] = [
    Spec { duration: 3.0, period: 0.5, max_stacks: 5, ..PLAIN },
    Spec { duration: 6.0, period: 1.0, ..PLAIN },
    Spec { duration: 2.0, speed: -0.25, ..PLAIN },
    Spec { duration: 4.0, max_stacks: 3, speed: -0.125, ..PLAIN },
    Spec { duration: 0.75, stuns: true, ..PLAIN },
    Spec { duration: 5.0, max_stacks: 5, ..PLAIN },
];

/// Selects the game of a [`BuffList`].
pub trait Times: Game {
    const IS_VARYING: bool;
}

impl Times for FixedTimes {
    const IS_VARYING: bool = false;
}

impl Times for VaryingTimes {
    const IS_VARYING: bool = true;
}

/// It has inline capacity for all six effects, so it never allocates.
pub struct BuffList<G>(SmallVec<Buff<Fx>, 6>, std::marker::PhantomData<G>);

impl<G> Default for BuffList<G> {
    fn default() -> Self {
        Self(SmallVec::new(), std::marker::PhantomData)
    }
}

impl<G: Times> Buffs for BuffList<G> {
    type Game = G;
    type Kind = Fx;
    type Payload = ();
    /// The change of speed as a fraction of the base, and whether any buff stuns.
    type Totals = (f32, bool);

    const EXPIRES_BETWEEN_FRAMES: bool = G::IS_VARYING;

    #[inline]
    fn list_mut(&mut self) -> &mut SmallVec<Buff<Fx>, 6> {
        &mut self.0
    }

    #[inline]
    fn apply(&mut self, hit: Hit, _now: f64) -> f32 {
        let (kind, spec) = (Fx::ALL[hit.kind], &SPECS[hit.kind]);
        let remaining = if G::IS_VARYING { roll_duration(hit) } else { spec.duration };
        match self.0.iter_mut().find(|buff| buff.kind == kind) {
            Some(buff) => {
                buff.remaining = remaining;
                buff.stacks = spec.max_stacks.min(buff.stacks + 1);
            }
            None => self.0.push(Buff {
                remaining,
                until_pulse: spec.period,
                kind,
                stacks: 1,
                payload: (),
            }),
        }
        0.0
    }

    #[inline]
    fn get_pulse(buff: &Buff<Fx>) -> (f32, f32) {
        (SPECS[buff.kind as usize].period, buff.stacks.into())
    }

    #[inline]
    fn accumulate((speed, is_stunned): &mut Self::Totals, buff: &Buff<Fx>) {
        let spec = &SPECS[buff.kind as usize];
        *speed += spec.speed * f32::from(buff.stacks);
        *is_stunned |= spec.stuns;
    }

    #[inline]
    fn to_movement((speed, is_stunned): Self::Totals, base_speed: f32) -> Movement {
        Movement { speed: base_speed * (1.0 + speed), is_stunned }
    }
}
