//! Events through serde.

use alloc::{borrow::Cow, format, string::String};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Change, Event, EventRole, Numbers, StatRecord};
use crate::call::{Effect, InstanceId, first_level};
use crate::encoding::{any_option, by_name, exact, exact_option, maybe};
use crate::kinds::Name;
use crate::rules::SharedData;
use crate::time::{Countdown, Moment, Span, due_limit};

/// An event without its rule's data, and with its tag by name. `N` stands for the effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(bound(
    serialize = "N: Serialize, Src: Serialize",
    deserialize = "N: Deserialize<'de>, Src: Deserialize<'de>"
))]
pub(crate) struct EventRecord<N, Src> {
    pub at: u64,
    pub change: Change<Cow<'static, str>>,
    #[serde(with = "maybe")]
    pub id: Option<InstanceId>,
    pub effect: N,
    #[serde(with = "any_option")]
    pub source: Option<Src>,
    #[serde(with = "exact")]
    pub strength: f32,
    pub stacks: u32,
    pub dormant: bool,
    pub triggered: bool,
    #[serde(with = "exact")]
    pub potency: f32,
    #[serde(rename = "left")]
    pub remaining: Span,
    pub peak: Span,
    /// Events from before these fields existed lack them.
    #[serde(default = "first_level")]
    pub level: u8,
    #[serde(default, with = "any_option")]
    pub party: Option<Src>,
    /// What a pulse deals for each unit of power, if that is not 1.
    #[serde(default, with = "exact_option")]
    pub base_potency: Option<f32>,
    /// See [`Numbers`]. For a stat, it is the stored base.
    #[serde(default, with = "exact_option")]
    pub charges: Option<f64>,
    #[serde(default, with = "maybe")]
    pub stat: Option<StatRecord>,
}

impl<E: Effect, Src> Event<E, Src> {
    pub(crate) fn record<N>(&self, effect: N) -> EventRecord<N, Src>
    where
        Src: Clone,
    {
        let Self { id, strength, stacks, dormant, triggered, level, .. } = *self;
        EventRecord {
            at: self.at.ticks(),
            change: self.change.map_tag(|tag| Some(by_name::write(tag))).expect("a tag has a name"),
            id,
            effect,
            source: self.source.clone(),
            strength,
            stacks,
            dormant,
            triggered,
            potency: self.potency(),
            remaining: self.timer().remaining(0),
            peak: self.timer().peak,
            level,
            party: self.party.clone(),
            base_potency: Some(self.potency)
                .filter(|&potency| potency != 1.0 && self.stat.is_none()),
            charges: self
                .stat
                .map_or(self.charges(), |_| Some(self.stored_base()).filter(|&base| base != 0.0)),
            stat: self.stat.map(|stat| StatRecord::new(&stat, self.numbers.to_formula())),
        }
    }
}

impl<N, Src> EventRecord<N, Src> {
    /// `None` if the game has no such tag or stat. Durations are clamped to the range that [`Event::aimed`]
    /// counts on.
    pub fn into_event<E: Effect>(
        self,
        effect: E,
        mut name: impl FnMut(&str) -> Option<Name>,
    ) -> Option<Event<E, Src>> {
        let Self {
            id, source, party, level, strength, stacks, dormant, triggered, charges, ..
        } = self;
        // An effect that is instant, or endless by its rule, is aimed with no duration.
        let is_timed_aim = self.change == Change::Aimed && self.peak != Span::ZERO;
        let min_peak = if is_timed_aim { due_limit::<E::Time>(1) } else { 0 };
        let peak = self.peak.plus(Span::ZERO).max(Span::finite(min_peak));
        let (stat, numbers) = match self.change {
            Change::StatChanged => {
                let (stat, formula) = self.stat?.read(&mut name)?;
                (Some(stat), Numbers::from_formula(formula))
            }
            Change::Aimed | Change::Refused(_) => {
                let end = if self.remaining == Span::ENDLESS { self.remaining } else { peak };
                (None, Numbers::from_timer(Countdown { end: end.after(0), peak }, charges))
            }
            _ => {
                let total = charges.filter(|total| {
                    total.is_finite()
                        && matches!(
                            self.change,
                            Change::Pulsed { .. } | Change::ChargesChanged { .. }
                        )
                });
                (None, Numbers::from_timer(Countdown { end: self.remaining.after(0), peak }, total))
            }
        };
        let mut event = Event {
            at: Moment::new(self.at),
            change: self.change.map_tag(|tag| by_name::read(tag, name))?,
            id,
            effect,
            source,
            strength,
            stacks,
            dormant,
            triggered,
            party,
            level,
            role: EventRole::Ordinary,
            stat,
            dealt: self.potency,
            potency: self.base_potency.unwrap_or(1.0),
            numbers,
            data: SharedData::NONE,
        };
        if stat.is_some() {
            event.set_stat_change(stat, numbers.to_formula(), charges.unwrap_or(0.0));
        }
        Some(event)
    }
}

/// Without its rule's [`data`](Event::data), which the other side has in its own rules.
impl<E: Effect + Serialize, Src: Clone + Serialize> Serialize for Event<E, Src> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.record(&self.effect).serialize(serializer)
    }
}

impl<'de, E: Effect + Deserialize<'de>, Src: Deserialize<'de>> Deserialize<'de> for Event<E, Src> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = EventRecord::<E, Src>::deserialize(deserializer)?;
        let unknown = match (&record.change, &record.stat) {
            (Change::TagGained(tag) | Change::TagLost(tag), _) => {
                format!("unknown tag `{}`", tag.escape_debug())
            }
            (Change::StatChanged, Some(record)) => {
                format!("unknown stat `{}`", record.stat.escape_debug())
            }
            (Change::StatChanged, None) => "a change of a stat must have its `stat`".into(),
            _ => String::new(),
        };
        let effect = record.effect.clone();
        record.into_event(effect, Name::stray).ok_or_else(|| D::Error::custom(unknown))
    }
}

impl<Tag> Change<Tag> {
    pub(crate) fn map_tag<To>(&self, map: impl FnOnce(&Tag) -> Option<To>) -> Option<Change<To>> {
        Some(match *self {
            Self::TagGained(ref tag) => Change::TagGained(map(tag)?),
            Self::TagLost(ref tag) => Change::TagLost(map(tag)?),
            Self::Started => Change::Started,
            Self::Reapplied => Change::Reapplied,
            Self::StacksChanged { from } => Change::StacksChanged { from },
            Self::Pulsed { count, weight } => Change::Pulsed { count, weight },
            Self::WentDormant => Change::WentDormant,
            Self::Resumed => Change::Resumed,
            Self::Paused => Change::Paused,
            Self::Unpaused => Change::Unpaused,
            Self::Retimed => Change::Retimed,
            Self::ChargesChanged { left } => Change::ChargesChanged { left },
            Self::Ended(reason) => Change::Ended(reason),
            Self::Refused(refusal) => Change::Refused(refusal),
            Self::Blocked => Change::Blocked,
            Self::StatChanged => Change::StatChanged,
            Self::Weakened => Change::Weakened,
            Self::Aimed => Change::Aimed,
            Self::ChainCut => Change::ChainCut,
            Self::Dropped { count } => Change::Dropped { count },
        })
    }
}
