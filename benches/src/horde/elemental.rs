//! The playable game's own `effects.toml`: four instant spells, whose triggers react with what the
//! enemy has. The baseline has those reactions compiled in, so it must follow any edit of the file.

use serde::Deserialize;
use smallvec::SmallVec;
use statusfx::{Catalog, Effect, IntoApplication, Rules};

use super::list::{Buff, Buffs};
use super::{Game, Hit, Movement};

statusfx::effects! {
    pub enum Fx { Fire, Frost, Water, Shock, Starstruck, Hero, .. }
    pub enum Attr: Stat { Speed, DamageTaken, CastRate, SpellPower }
    pub enum GameSignal: Signal { Kill, Bite }
    type Data = Appearance;
}

/// The game's data on each rule. Events keep it alive, so it is part of their cost.
#[derive(Deserialize)]
pub struct Appearance {}

const SPELLS: [Fx; 4] = [Fx::Fire, Fx::Frost, Fx::Water, Fx::Shock];

pub struct Elemental;

impl Game for Elemental {
    type Effect = Fx;
    type Source = ();

    const KIND_COUNT: usize = SPELLS.len();
    const SPEED: Attr = Attr::Speed;
    const STUNNED: Option<<Fx as Effect>::Tag> = None;

    /// The file watches the speed in either case.
    fn build_rules(_is_speed_watched: bool) -> Rules<Fx> {
        let text = include_str!("../../../examples/horde/effects.toml");
        Catalog::<Fx>::parse(text, toml::from_str).unwrap().rules().clone()
    }

    #[inline]
    fn to_application(hit: Hit) -> impl IntoApplication<Fx, ()> {
        SPELLS[hit.kind]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Burning,
    Wet,
    Chilled,
    Frozen,
    Electrified,
}

struct Spec {
    duration: f32,
    period: f32,
    percent: i16,
    is_immobile: bool,
}

static SPECS: [Spec; 5] = [
    Spec { duration: 5.0, period: 0.5, percent: 15, is_immobile: false },
    Spec { duration: 8.0, period: f32::INFINITY, percent: -20, is_immobile: false },
    Spec { duration: 4.0, period: f32::INFINITY, percent: -25, is_immobile: false },
    Spec { duration: 2.0, period: f32::INFINITY, percent: 0, is_immobile: true },
    // Its cap on speed is above every enemy's.
    Spec { duration: 2.5, period: 0.25, percent: 0, is_immobile: false },
];

/// The payload is the damage of one pulse.
#[derive(Default)]
pub struct BuffList(SmallVec<Buff<Status, u8>, 6>);

impl BuffList {
    #[inline]
    fn find(&self, kind: Status) -> Option<usize> {
        self.0.iter().position(|buff| buff.kind == kind)
    }

    /// Returns the time that the buff had remaining.
    #[inline]
    fn remove(&mut self, kind: Status) -> f32 {
        self.find(kind).map_or(0.0, |index| self.0.swap_remove(index).remaining)
    }

    #[inline]
    fn shorten(&mut self, index: usize, seconds: f32) {
        self.0[index].remaining -= seconds;
        if self.0[index].remaining <= 0.0 {
            self.0.swap_remove(index);
        }
    }

    /// Starts a buff with no stacks, or keeps the longer time.
    #[inline]
    fn renew(&mut self, kind: Status, payload: u8) -> &mut Buff<Status, u8> {
        let Spec { duration, period, .. } = SPECS[kind as usize];
        let index = self.find(kind).unwrap_or_else(|| {
            self.0.push(Buff { remaining: 0.0, until_pulse: period, kind, stacks: 1, payload });
            self.0.len() - 1
        });
        let buff = &mut self.0[index];
        buff.remaining = buff.remaining.max(duration);
        buff.payload = payload;
        buff
    }

    fn freeze(&mut self) {
        self.remove(Status::Burning);
        let is_new = self.find(Status::Frozen).is_none();
        let extension = if is_new { 0.5 * self.remove(Status::Wet) } else { 0.0 };
        self.renew(Status::Frozen, 0).remaining += extension;
    }

    fn cast_fire(&mut self) -> f32 {
        let is_burning = self.find(Status::Burning).is_some();
        let is_frozen = self.find(Status::Frozen).is_some();
        let mut damage = 10.0;
        if is_burning || !(is_frozen || self.find(Status::Wet).is_some()) {
            self.remove(Status::Chilled);
            self.renew(Status::Burning, if is_burning { 9 } else { 5 });
        }
        if let Some(index) = self.find(Status::Wet) {
            self.shorten(index, 5.0);
            damage += 35.0;
        }
        if is_frozen {
            self.remove(Status::Frozen);
            self.renew(Status::Wet, 0);
            damage += 45.0;
        }
        damage
    }

    fn cast_frost(&mut self) -> f32 {
        if self.find(Status::Wet).is_some() {
            self.freeze();
            return 4.0;
        }
        let is_chilled = self.find(Status::Chilled).is_some();
        let chill = self.renew(Status::Chilled, 0);
        chill.stacks += u8::from(is_chilled);
        if chill.stacks == 3 {
            self.remove(Status::Chilled);
            self.freeze();
        }
        4.0
    }

    fn cast_water(&mut self) -> f32 {
        if let Some(index) = self.find(Status::Burning) {
            self.shorten(index, 3.0);
        }
        if self.find(Status::Burning).or(self.find(Status::Frozen)).is_none() {
            self.renew(Status::Wet, 0);
        }
        2.0
    }

    fn cast_shock(&mut self) -> f32 {
        if self.find(Status::Wet).is_some() {
            self.renew(Status::Electrified, 5);
        }
        if self.remove(Status::Frozen) > 0.0 { 104.0 } else { 14.0 }
    }
}

impl Buffs for BuffList {
    type Game = Elemental;
    type Kind = Status;
    type Payload = u8;
    /// The change of speed in percent, and whether the enemy is frozen.
    type Totals = (i16, bool);

    #[inline]
    fn list_mut(&mut self) -> &mut SmallVec<Buff<Status, u8>, 6> {
        &mut self.0
    }

    #[inline]
    fn apply(&mut self, hit: Hit, _now: f64) -> f32 {
        match hit.kind {
            0 => self.cast_fire(),
            1 => self.cast_frost(),
            2 => self.cast_water(),
            _ => self.cast_shock(),
        }
    }

    #[inline]
    fn get_pulse(buff: &Buff<Status, u8>) -> (f32, f32) {
        (SPECS[buff.kind as usize].period, buff.payload.into())
    }

    #[inline]
    fn accumulate((percent, is_immobile): &mut Self::Totals, buff: &Buff<Status, u8>) {
        let spec = &SPECS[buff.kind as usize];
        *percent += spec.percent * i16::from(buff.stacks);
        *is_immobile |= spec.is_immobile;
    }

    #[inline]
    fn to_movement((percent, is_stunned): Self::Totals, base_speed: f32) -> Movement {
        Movement { speed: base_speed * f32::from(100 + percent) / 100.0, is_stunned }
    }
}
