//! The effect, label and time types of the random games.

use std::marker::PhantomData;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use statusfx::{Effect, EffectSet, EntityId, GameTime, Kind, StatusTable, Ticks};

pub const KINDS: u8 = 7;
pub const TAGS: u8 = 5;
pub const STATS: u8 = 2;
pub const SOURCES: u8 = 3;
pub const SIGNALS: u8 = 2;
/// In ticks.
pub const ENDLESS: u64 = u64::MAX;

pub type Set<T> = EffectSet<Fx<T>, u8>;
pub type Table<T> = StatusTable<EntityId, Set<T>>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Fx<T> {
    pub kind: u8,
    pub payload: u8,
    #[serde(skip)]
    time: PhantomData<T>,
}

impl<T> Fx<T> {
    pub fn new(kind: u8, payload: u8) -> Self {
        Self { kind, payload, time: PhantomData }
    }
}

impl<T> std::hash::Hash for Fx<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.kind, self.payload).hash(state);
    }
}

/// Compares kinds and payloads. The payload of the last kind is its identity.
pub fn is_same_effect(a: (u8, u8), b: (u8, u8)) -> bool {
    a.0 == b.0 && (a.0 != KINDS - 1 || a.1 == b.1)
}

impl<T: GameTime> Kind for Fx<T> {
    const NAMES: &'static [&'static str] = &["A", "B", "C", "D", "E", "F", "G"];

    fn kind(&self) -> u64 {
        self.kind.into()
    }

    fn from_kind(_: u64) -> Option<Self> {
        None
    }

    fn same_as(&self, other: &Self) -> bool {
        is_same_effect((self.kind, self.payload), (other.kind, other.payload))
    }
}

impl<T: GameTime> Effect for Fx<T> {
    type Time = T;
    type Tag = Label;
    type Stat = Label;
    type Group = Label;
    type Signal = Label;
    type Data = ();
}

/// Serves as tag, stat, group and signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label(pub u8);

impl Kind for Label {
    const NAMES: &'static [&'static str] = &["P", "Q", "R", "S", "T", "U", "V", "W"];

    fn kind(&self) -> u64 {
        self.0.into()
    }

    fn from_kind(kind: u64) -> Option<Self> {
        (kind < 8).then_some(Self(kind as u8))
    }
}

/// The tags in the bit set `bits`.
pub fn tags(bits: u8) -> impl Iterator<Item = Label> {
    (0..TAGS).filter(move |tag| bits >> tag & 1 == 1).map(Label)
}

pub fn time<T: GameTime>(ticks: u64) -> T {
    if ticks == ENDLESS { T::ENDLESS } else { T::from_ticks(ticks) }
}

pub fn ticks<T: GameTime>(time: T) -> u64 {
    match time.to_ticks() {
        Ok(Ticks::Finite(ticks)) if time != T::ENDLESS => ticks,
        _ => ENDLESS,
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    // Not `usize`, whose random numbers differ on a 32-bit target.
    choices[rng.u32(..choices.len() as u32) as usize]
}

/// Calls `value` with a probability of 1 / `one_in`.
pub fn maybe<T>(rng: &mut Rng, one_in: u8, value: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    (rng.u8(..one_in) == 0).then(|| value(rng))
}

/// How a game's random durations are drawn, in ticks.
#[derive(Clone, Copy, Debug)]
pub struct TimeScale {
    pub unit: u64,
    pub tolerance: u64,
    /// Whether durations deviate from whole units, by slightly less or more than the tolerance.
    pub jitters: bool,
    /// The nearest number of ticks that the time type can hold.
    pub snap: fn(u64) -> u64,
}

impl TimeScale {
    /// Whole numbers of `u64` turns.
    pub fn turns() -> Self {
        Self::of::<u64>(1)
    }

    /// About quarters of `f32` seconds.
    pub fn seconds() -> Self {
        Self::of::<f32>(250_000_000)
    }

    /// In `f32` seconds, and so short that the tolerance is a large fraction of each duration.
    pub fn instants() -> Self {
        Self::of::<f32>(120_000)
    }

    pub fn of<T: GameTime>(unit: u64) -> Self {
        Self {
            unit,
            tolerance: T::TOLERANCE.into(),
            jitters: true,
            snap: |raw_ticks| ticks(time::<T>(raw_ticks)),
        }
    }

    pub fn random_duration(&self, rng: &mut Rng, units: &[u64]) -> u64 {
        let whole = pick(rng, units) * self.unit;
        let percent =
            if self.jitters { pick(rng, &[0, 0, 0, 0, 23, -23, 71, -71, 137]) } else { 0 };
        (self.snap)(whole.saturating_add_signed(self.tolerance as i64 * percent / 100))
    }

    /// A whole number of units, which the model can divide exactly.
    pub fn period(&self, rng: &mut Rng) -> u64 {
        pick(rng, &[1, 2, 2, 3, 3, 4, 5, 6]) * self.unit
    }
}
