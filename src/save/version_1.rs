//! Version 1 of the saved form, and how it becomes version 2. Formats such as postcard go by position,
//! and RON may check a struct's name, so nothing here ever changes.

use alloc::{string::String, vec::Vec};
use core::{fmt, marker::PhantomData};

use serde::de::value::{EnumAccessDeserializer, StringDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, EnumAccess, Error, VariantAccess};
use serde::{Deserialize, Deserializer, Serialize};

use super::envelope::Identifier;
use super::fields::variants;
use super::label::Label;
use super::version_2::{EffectRecord, Migrated, Record, StackRecord};
use crate::call::Effect;
use crate::encoding::Maybe;
use crate::state::{LadderRecord, PulseRecord};
use crate::time::{NEVER, Span, Speed, due_limit};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(bound = "E: Effect + Serialize + DeserializeOwned, Src: Deserialize<'de>")]
pub(super) struct SavedEffects<E, Src> {
    next_id: u64,
    halted: bool,
    effects: Vec<SavedEffect<Named<E>, Src>>,
    ladders: Vec<SavedLadder<Named<E>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedEffect<N, Src> {
    id: u64,
    effect: N,
    source: Maybe<Src>,
    strength: f32,
    stacks: u32,
    #[serde(rename = "left")]
    remaining: Span,
    peak: Span,
    pulse: Maybe<SavedPulse>,
    paused: bool,
    dormant: bool,
    charges: Maybe<Charges>,
    stack_duration: Maybe<Span>,
    stacks_left: Vec<Span>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPulse {
    #[serde(rename = "left")]
    remaining: u64,
    period: u64,
    set_by_game: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedLadder<N> {
    effect: N,
    steps: u8,
    window_left: u64,
}

/// Text in every format.
struct Charges(f64);

impl<'de> Deserialize<'de> for Charges {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parsed = String::deserialize(deserializer)?.parse();
        parsed.map(Self).map_err(|_| D::Error::custom("`charges` must be a number in quotes"))
    }
}

fn finite(ticks: u64) -> Span {
    Span::between(0, ticks.min(NEVER - 1))
}

impl<E: Effect, Src: Clone> SavedEffects<E, Src> {
    pub fn migrate(self) -> Migrated<Src> {
        let ladder = |SavedLadder::<Named<E>> { effect, steps, window_left }| LadderRecord {
            effect: effect.0,
            steps,
            window_left: finite(window_left),
        };
        Record {
            next_id: self.next_id,
            revision: 0,
            halted: self.halted,
            rate: Speed::NORMAL,
            tick_fraction: 0,
            effects: self.effects.into_iter().map(SavedEffect::migrate).collect(),
            ladders: self.ladders.into_iter().map(ladder).collect(),
        }
        .migrate()
    }
}

impl<E: Effect, Src> SavedEffect<Named<E>, Src> {
    fn migrate(self) -> EffectRecord<'static, Src> {
        let Self { id, strength, stacks, remaining, mut peak, paused, dormant, .. } = self;
        // Version 1 kept an endless peak when the endless stack had gone.
        if peak == Span::ENDLESS && !self.stacks_left.is_empty() {
            peak = remaining.max(Span::finite(due_limit::<E::Time>(1)));
        }
        let pulse = |SavedPulse { remaining, period, set_by_game }| PulseRecord {
            remaining: finite(remaining),
            period: finite(period),
            set_by_game,
            speed: Speed::NORMAL,
            late: 0,
        };
        EffectRecord {
            id,
            effect: self.effect.0,
            source: self.source.into_option(),
            strength,
            stacks,
            remaining,
            peak,
            pulse: self.pulse.into_option().map(pulse),
            paused,
            dormant,
            charges: self.charges.into_option().map(|Charges(charges)| charges),
            stack_duration: self.stack_duration.into_option(),
            own_timers: self
                .stacks_left
                .iter()
                .map(|&remaining| StackRecord { remaining, strength })
                .collect(),
            cooldowns: Vec::new(),
        }
    }
}

/// A catalog's effect was its name, and any other was as the game's own `Serialize` wrote it.
struct Named<E>(Label<'static>, PhantomData<E>);

impl<'de, E: Effect + Serialize + DeserializeOwned> Deserialize<'de> for Named<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let label = if E::OPEN && E::NAMES.is_empty() {
            Label::named(String::deserialize(deserializer)?)
        } else if deserializer.is_human_readable()
            && let names @ [_, ..] = variants::<E>()
        {
            deserializer.deserialize_enum("Effect", names, Variant::<E>(names, PhantomData))?
        } else {
            Label::of(&E::deserialize(deserializer)?).map_err(D::Error::custom)?
        };
        Ok(Self(label, PhantomData))
    }
}

/// Reads a variant, or only the name of one that the enum no longer has.
struct Variant<E>(&'static [&'static str], PhantomData<E>);

impl<'de, E: Effect + Serialize + DeserializeOwned> de::Visitor<'de> for Variant<E> {
    type Value = Label<'static>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an effect")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<Self::Value, A::Error> {
        let (Identifier(name), fields) = data.variant()?;
        if !self.0.contains(&&*name) {
            return fields.unit_variant().map(|()| Label::named(name));
        }
        let effect = E::deserialize(EnumAccessDeserializer::new(Replay(name, fields)))?;
        Label::of(&effect).map_err(A::Error::custom)
    }
}

/// A variant whose name has been read already.
struct Replay<A>(String, A);

impl<'de, A: VariantAccess<'de>> EnumAccess<'de> for Replay<A> {
    type Error = A::Error;
    type Variant = A;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, A), A::Error> {
        Ok((seed.deserialize(StringDeserializer::new(self.0))?, self.1))
    }
}
