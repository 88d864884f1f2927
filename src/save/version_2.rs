//! Version 2 of the saved form, and how it becomes today's. Formats such as postcard go by position,
//! and RON may check a struct's name, so the types here never change.
//!
//! It shares `Change` and the enums inside it with today's form, so they gain variants only at the
//! end.

use alloc::{borrow::Cow, vec::Vec};

use serde::{Deserialize, Deserializer, de::Error};

use super::label::Label;
use super::layout::{Pack, Reader, Writer, layouts};
use super::packed::{Form, Packed, unpack};
use super::table::SavedEntity;
use crate::call::InstanceId;
use crate::encoding::{any_option, exact, exact_option, maybe};
use crate::event::Change;
use crate::state::{LadderRecord, PulseRecord};
use crate::time::{Span, Speed};
use crate::{event, state};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "Src: Clone + Deserialize<'de>")]
pub(super) struct SetBody<Src> {
    pub now: u64,
    pub state: Migrated<Src>,
    pub events: Vec<EventRecord<Src>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "TableBody", bound = "Src: Clone + Deserialize<'de>")]
pub(super) struct SetTableBody<Src> {
    pub now: u64,
    pub entities: Vec<SavedEntity<Migrated<Src>>>,
    pub events: Vec<PendingEvent<Src>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "TableBody")]
pub(super) struct SlotTableBody<State> {
    pub now: u64,
    pub entities: Vec<SavedEntity<State>>,
}

#[derive(Deserialize)]
#[serde(rename = "Waiting", deny_unknown_fields)]
pub(super) struct PendingEvent<Src> {
    pub index: u32,
    pub event: EventRecord<Src>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record<'a, Src> {
    pub next_id: u64,
    pub revision: u32,
    pub halted: bool,
    pub rate: Speed,
    #[serde(rename = "parts")]
    pub tick_fraction: u64,
    pub effects: Vec<EffectRecord<'a, Src>>,
    pub ladders: Vec<LadderRecord<Label<'a>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "Src: Deserialize<'de>")]
pub(super) struct EffectRecord<'a, Src> {
    pub id: u64,
    pub effect: Label<'a>,
    #[serde(with = "any_option")]
    pub source: Option<Src>,
    #[serde(with = "exact")]
    pub strength: f32,
    pub stacks: u32,
    #[serde(rename = "left")]
    pub remaining: Span,
    pub peak: Span,
    #[serde(with = "maybe")]
    pub pulse: Option<PulseRecord>,
    pub paused: bool,
    pub dormant: bool,
    #[serde(with = "exact_option")]
    pub charges: Option<f64>,
    #[serde(with = "maybe")]
    pub stack_duration: Option<Span>,
    pub own_timers: Vec<StackRecord>,
    /// By the trigger's index in the rule.
    pub cooldowns: Vec<Span>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StackRecord {
    #[serde(rename = "left")]
    pub remaining: Span,
    #[serde(with = "exact")]
    pub strength: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "Src: Deserialize<'de>")]
pub(super) struct EventRecord<Src> {
    at: u64,
    change: Change<Cow<'static, str>>,
    #[serde(with = "maybe")]
    id: Option<InstanceId>,
    effect: Label<'static>,
    #[serde(with = "any_option")]
    source: Option<Src>,
    #[serde(with = "exact")]
    strength: f32,
    stacks: u32,
    dormant: bool,
    triggered: bool,
    #[serde(with = "exact")]
    potency: f32,
    #[serde(rename = "left")]
    remaining: Span,
    peak: Span,
}

layouts! {
    Record<'a, Src> {
        next_id, revision, effects;
        halted = false, rate = Speed::NORMAL, tick_fraction = 0, ladders = []
    }
    EffectRecord<'a, Src> {
        id, effect, remaining, peak;
        strength = 1.0, stacks = 1, pulse = None, dormant = false, charges = None,
        own_timers = [], stack_duration = None, cooldowns = [], paused = false;
        source
    }
    StackRecord { remaining; strength = 1.0 }
}

/// An entity's effects, which become today's as soon as they are read.
pub(super) struct Migrated<Src>(pub Packed<Src>);

impl<'de, Src: Clone + Deserialize<'de>> Deserialize<'de> for Migrated<Src> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Form::<Record<Src>, Src>::deserialize(deserializer)? {
            Form::Fields(record) => Ok(record.migrate()),
            Form::Packed(Packed { bytes, sources }) => {
                unpack(&bytes, sources.into_iter()).map(Record::migrate).map_err(D::Error::custom)
            }
        }
    }
}

impl<Src: Clone> Record<'_, Src> {
    pub fn migrate(self) -> Migrated<Src> {
        Migrated(Packed::new(state::Record {
            next_id: self.next_id,
            revision: self.revision,
            halted: self.halted,
            rate: self.rate,
            tick_fraction: self.tick_fraction,
            effects: self.effects.into_iter().map(EffectRecord::migrate).collect(),
            ladders: self.ladders,
            cooldowns: Vec::new(),
            tags: Vec::new(),
            stats: Vec::new(),
            untold: true,
            bases: Vec::new(),
        }))
    }
}

impl<'a, Src: Clone> EffectRecord<'a, Src> {
    fn migrate(self) -> state::EffectRecord<Label<'a>, Src> {
        let stack = |StackRecord { remaining, strength }| state::StackRecord {
            remaining,
            strength,
            potency: None,
            source: self.source.clone(),
            level: None,
            repeats: 0,
            endless_by: state::EndlessBy::None,
        };
        let trigger = |cooldown_left| state::TriggerRecord { key: None, cooldown_left, count: 0 };
        state::EffectRecord {
            endless_by: state::EndlessBy::None,
            stack_list: self.own_timers.into_iter().map(stack).collect(),
            level: 1,
            potency: None,
            magnitudes: Vec::new(),
            speed_set_by_game: false,
            id: self.id,
            effect: self.effect,
            source: self.source,
            strength: self.strength,
            stacks: self.stacks,
            remaining: self.remaining,
            peak: self.peak,
            pulse: self.pulse,
            paused: self.paused,
            dormant: self.dormant,
            charges: self.charges,
            stack_duration: self.stack_duration,
            triggers: self.cooldowns.into_iter().map(trigger).collect(),
        }
    }
}

impl<Src> EventRecord<Src> {
    pub fn migrate(self) -> event::EventRecord<Label<'static>, Src> {
        event::EventRecord {
            at: self.at,
            change: self.change,
            id: self.id,
            effect: self.effect,
            source: self.source,
            strength: self.strength,
            stacks: self.stacks,
            dormant: self.dormant,
            triggered: self.triggered,
            potency: self.potency,
            level: 1,
            party: None,
            base_potency: None,
            charges: None,
            stat: None,
            remaining: self.remaining,
            peak: self.peak,
        }
    }
}
