//! The six isolated effects modify two attributes, and the speed follows them through five derived stats.

use smallvec::SmallVec;
use statusfx::Modifier::{Add, Percent};
use statusfx::{IntoApplication, Reapply, Rule, Rules};

use super::isolated::{self, FixedTimes};
use super::list::{Buff, Buffs};
use super::{Game, Hit, Movement};

statusfx::effects! {
    pub enum Fx { Burn, Poison, Slow, Chill, Stun, Shred }
    pub enum StatusTag: Tag { Stunned }
    pub enum Attr: Stat { Speed, Strength, Agility, Power, Capacity, Dodge, Pace }
}

pub struct DerivedStats;

impl Game for DerivedStats {
    type Effect = Fx;
    type Source = ();

    const KIND_COUNT: usize = FixedTimes::KIND_COUNT;
    const SPEED: Attr = Attr::Speed;
    const STUNNED: Option<StatusTag> = Some(StatusTag::Stunned);

    fn build_rules(is_speed_watched: bool) -> Rules<Fx> {
        use Attr::*;
        let refreshed = |seconds| Rule::lasting(seconds).reapply(Reapply::Refresh);
        let rules = Rules::builder()
            .base(Strength, 8.0)
            .base(Agility, 16.0)
            .base(Power, 0.0)
            .base(Capacity, 4.0)
            .base(Dodge, 0.0)
            .base(Pace, 0.0)
            .modifier(Power, Add(2.0).per_stat(Strength))
            .modifier(Capacity, Add(0.5).per_stat(Power))
            .modifier(Dodge, Add(0.5).per_stat(Agility))
            .modifier(Pace, Add(1.0).per_stat(Dodge))
            .modifier(Pace, Add(1.0).per_stat(Capacity))
            .modifier(Speed, Percent(-62.5))
            .modifier(Speed, Percent(3.125).per_stat(Pace))
            .effect(Fx::Burn, refreshed(3.0).period(0.5).stacks(5))
            .effect(Fx::Poison, refreshed(6.0).period(1.0))
            .effect(Fx::Slow, refreshed(2.0).modifies(Agility, Add(-4.0)))
            .effect(Fx::Chill, refreshed(4.0).stacks(3).modifies(Agility, Add(-2.0)))
            .effect(Fx::Stun, refreshed(0.75).grants(StatusTag::Stunned))
            .effect(Fx::Shred, refreshed(5.0).stacks(5).modifies(Strength, Add(-1.0)));
        if is_speed_watched { rules.watch(Speed) } else { rules }.build().unwrap()
    }

    #[inline]
    fn to_application(hit: Hit) -> impl IntoApplication<Fx, ()> {
        [Fx::Burn, Fx::Poison, Fx::Slow, Fx::Chill, Fx::Stun, Fx::Shred][hit.kind]
    }
}

type Timers = isolated::BuffList<FixedTimes>;

/// What one stack of each effect adds to strength and to agility.
static MODIFIERS: [[f32; 2]; 6] =
    [[0.0; 2], [0.0; 2], [0.0, -4.0], [0.0, -2.0], [0.0; 2], [-1.0, 0.0]];

#[derive(Default)]
pub struct BuffList(Timers);

impl Buffs for BuffList {
    type Game = DerivedStats;
    type Kind = isolated::Fx;
    type Payload = ();
    /// The changes of strength and of agility, and whether any buff stuns.
    type Totals = (f32, f32, bool);

    #[inline]
    fn list_mut(&mut self) -> &mut SmallVec<Buff<Self::Kind>, 6> {
        self.0.list_mut()
    }

    #[inline]
    fn apply(&mut self, hit: Hit, now: f64) -> f32 {
        self.0.apply(hit, now)
    }

    #[inline]
    fn get_pulse(buff: &Buff<Self::Kind>) -> (f32, f32) {
        Timers::get_pulse(buff)
    }

    #[inline]
    fn accumulate((strength, agility, is_stunned): &mut Self::Totals, buff: &Buff<Self::Kind>) {
        let modifiers = MODIFIERS[buff.kind as usize];
        *strength += modifiers[0] * f32::from(buff.stacks);
        *agility += modifiers[1] * f32::from(buff.stacks);
        *is_stunned |= buff.kind == isolated::Fx::Stun;
    }

    #[inline]
    fn to_movement((strength, agility, is_stunned): Self::Totals, base_speed: f32) -> Movement {
        let power = 2.0 * (8.0 + strength);
        let (capacity, dodge) = (4.0 + 0.5 * power, 0.5 * (16.0 + agility));
        let pace = dodge + capacity;
        Movement { speed: base_speed * (0.375 + 0.03125 * pace), is_stunned }
    }
}
