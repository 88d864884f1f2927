//! An entity's effects, free of any clock and any rules. This is how they move to another table,
//! come under other rules, and get into a save. There `E` is an effect's name, and these types are
//! the saved format.

#[cfg(feature = "serde")]
use alloc::collections::BTreeMap;
use alloc::{borrow::Cow, vec::Vec};

#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

#[cfg(feature = "serde")]
use super::Reported;
use super::{Clocks, Flag, Instance, SubTimer, TriggerState, View};
use crate::call::Effect;
#[cfg(feature = "serde")]
use crate::call::InstanceId;
#[cfg(feature = "serde")]
use crate::encoding::{any_option, by_name, exact, exact_option, maybe};
use crate::event::StatRecord;
#[cfg(feature = "serde")]
use crate::kinds::{Kind, Name};
#[cfg(feature = "serde")]
use crate::number::Formula;
use crate::rules::{CompiledRule, Magnitude, TriggerKey};
use crate::time::{NEVER, Span, Speed};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Record<E, Src> {
    pub next_id: u64,
    pub revision: u32,
    pub halted: bool,
    pub rate: Speed,
    /// How far the entity's own clock has run past the times below, in [`Speed::SCALE`] of a tick.
    #[cfg_attr(feature = "serde", serde(rename = "parts"))]
    pub tick_fraction: u64,
    pub effects: Vec<EffectRecord<E, Src>>,
    pub ladders: Vec<LadderRecord<E>>,
    pub cooldowns: Vec<CooldownRecord<E, Src>>,
    /// The last reported tags and stats, by name. Only a save fills these three in.
    pub tags: Vec<TagRecord>,
    pub stats: Vec<StatRecord>,
    /// Whether it comes from a format that stored neither.
    pub untold: bool,
    /// Only a save fills this in too.
    #[cfg_attr(feature = "serde", serde(default))]
    pub bases: Vec<BaseRecord>,
}

/// An entity's own base or, for a watched stat, the default that was last reported.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct BaseRecord {
    pub stat: Cow<'static, str>,
    #[cfg_attr(feature = "serde", serde(with = "exact"))]
    pub base: f64,
    pub is_default: bool,
    /// Whether no event has told of it, since the rules do not watch the stat or store no base for it.
    pub is_unreported: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct EffectRecord<E, Src> {
    pub id: u64,
    pub effect: E,
    #[cfg_attr(feature = "serde", serde(with = "any_option"))]
    pub source: Option<Src>,
    pub level: u8,
    #[cfg_attr(feature = "serde", serde(with = "exact"))]
    pub strength: f32,
    /// Here and below, `None` is the rule's own, so that it follows a patch.
    #[cfg_attr(feature = "serde", serde(with = "exact_option"))]
    pub potency: Option<f32>,
    pub stacks: u32,
    /// Until the last of its sub timers ends, if it has any.
    #[cfg_attr(feature = "serde", serde(rename = "left"))]
    pub remaining: Span,
    pub peak: Span,
    #[cfg_attr(feature = "serde", serde(with = "maybe"))]
    pub pulse: Option<PulseRecord>,
    pub paused: bool,
    pub dormant: bool,
    #[cfg_attr(feature = "serde", serde(with = "exact_option"))]
    pub charges: Option<f64>,
    #[cfg_attr(feature = "serde", serde(with = "maybe"))]
    pub stack_duration: Option<Span>,
    /// Each stack that has its own timer, oldest first, or the stacks that share one and differ, weakest first.
    #[cfg_attr(feature = "serde", serde(rename = "own_timers"))]
    pub stack_list: Vec<StackRecord<Src>>,
    /// Each magnitude, strongest first, if there are several.
    #[cfg_attr(feature = "serde", serde(rename = "doses"))]
    pub magnitudes: Vec<MagnitudeRecord<E, Src>>,
    pub triggers: Vec<TriggerRecord>,
    /// Each field that format 3 lacks comes last in its record, and has a default.
    #[cfg_attr(feature = "serde", serde(default))]
    pub speed_set_by_game: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub endless_by: EndlessBy,
}

/// Where an endless duration came from. One that came from the rule follows a patch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(rename_all = "snake_case"))]
pub(crate) enum EndlessBy {
    /// It is finite, or an older format does not say.
    #[default]
    None,
    Rule,
    Application,
}

impl EndlessBy {
    fn new(magnitude: Magnitude, end: u64) -> Self {
        match magnitude.flags & Magnitude::ENDLESS_BY_RULE {
            _ if end != NEVER => Self::None,
            0 => Self::Application,
            _ => Self::Rule,
        }
    }

    /// Whether a saved `duration` is that of `rule`, as far as the record says.
    pub fn is_that_of(self, rule: &CompiledRule, duration: Span) -> bool {
        self != Self::Application && duration == Span::ENDLESS && rule.duration == Some(duration)
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct StackRecord<Src> {
    #[cfg_attr(feature = "serde", serde(rename = "left"))]
    pub remaining: Span,
    #[cfg_attr(feature = "serde", serde(with = "exact"))]
    pub strength: f32,
    #[cfg_attr(feature = "serde", serde(with = "exact_option"))]
    pub potency: Option<f32>,
    #[cfg_attr(feature = "serde", serde(with = "any_option"))]
    #[cfg_attr(feature = "serde", serde(bound(serialize = "Src: Serialize")))]
    #[cfg_attr(feature = "serde", serde(bound(deserialize = "Src: Deserialize<'de>")))]
    pub source: Option<Src>,
    /// `None` is the level of the instance.
    #[cfg_attr(feature = "serde", serde(default, with = "maybe"))]
    pub level: Option<u8>,
    /// How many stacks it stands for, besides the first.
    #[cfg_attr(feature = "serde", serde(default))]
    pub repeats: u32,
    #[cfg_attr(feature = "serde", serde(default))]
    pub endless_by: EndlessBy,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct MagnitudeRecord<E, Src> {
    pub effect: E,
    #[cfg_attr(feature = "serde", serde(with = "any_option"))]
    #[cfg_attr(feature = "serde", serde(bound(serialize = "Src: Serialize")))]
    #[cfg_attr(feature = "serde", serde(bound(deserialize = "Src: Deserialize<'de>")))]
    pub source: Option<Src>,
    #[cfg_attr(feature = "serde", serde(rename = "left"))]
    pub remaining: Span,
    pub level: u8,
    #[cfg_attr(feature = "serde", serde(with = "exact"))]
    pub strength: f32,
    #[cfg_attr(feature = "serde", serde(with = "exact_option"))]
    pub potency: Option<f32>,
    pub pulse_speed: Speed,
    #[cfg_attr(feature = "serde", serde(default, with = "exact_option"))]
    pub charges: Option<f64>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub endless_by: EndlessBy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct PulseRecord {
    #[cfg_attr(feature = "serde", serde(rename = "left"))]
    pub remaining: Span,
    pub period: Span,
    pub set_by_game: bool,
    pub speed: Speed,
    /// Below the speed, in [`Speed::SCALE`].
    pub late: u64,
}

/// If any trigger of a rule has a cooldown running or a count begun, all that could have are listed.
/// That keeps a trigger which was ready from being taken for another after a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct TriggerRecord {
    /// `None` in a format that identified triggers only by index.
    #[cfg_attr(feature = "serde", serde(with = "maybe"))]
    pub key: Option<TriggerKey>,
    pub cooldown_left: Span,
    pub count: u32,
}

/// The cooldowns that an ended instance left running.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct CooldownRecord<E, Src> {
    pub effect: E,
    #[cfg_attr(feature = "serde", serde(with = "any_option"))]
    #[cfg_attr(feature = "serde", serde(bound(serialize = "Src: Serialize")))]
    #[cfg_attr(feature = "serde", serde(bound(deserialize = "Src: Deserialize<'de>")))]
    pub source: Option<Src>,
    pub triggers: Vec<TriggerRecord>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct LadderRecord<E> {
    pub effect: E,
    pub steps: u8,
    /// Zero while an effect of the ladder is live.
    pub window_left: Span,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), serde(deny_unknown_fields))]
pub(crate) struct TagRecord {
    pub tag: Cow<'static, str>,
    pub granted_by: u64,
}

/// The clocks that a record counts from, and the fraction by which the entity's own has run past.
///
/// In a reaction, a fast clock may have passed deadlines that have yet to fire. Time left then counts
/// from the first of those, and the ticks since go with the fraction.
pub(crate) fn recorded_clocks<E: Effect, Src: Clone + PartialEq>(
    view: View<'_, E, Src>,
) -> (Clocks, u64) {
    let mut clocks = view.clocks;
    let Some(clock) = view.state.local_clock() else { return (clocks, 0) };
    let overdue =
        clocks.local.saturating_sub(view.state.first_deadline(true)).min(Speed::MAX_RATIO - 1);
    clocks.local -= overdue;
    (clocks, clock.read(clocks.now).1 + overdue * Speed::SCALE)
}

impl<N, Src: Clone + PartialEq> Record<N, Src> {
    /// `name` gives what stands for an effect in the record.
    #[inline(always)]
    pub fn of<E: Effect>(view: View<'_, E, Src>, mut name: impl FnMut(&E) -> N) -> Self {
        let (clocks, tick_fraction) = recorded_clocks(view);
        let (view, state) = (View { clocks, ..view }, view.state);
        let cooldowns = view.orphaned_cooldowns().map(|orphaned| CooldownRecord {
            effect: name(&orphaned.effect),
            source: orphaned.source.clone(),
            triggers: TriggerRecord::list(
                view.rules.rule(&orphaned.effect),
                &orphaned.triggers,
                clocks.local,
            ),
        });
        Self {
            next_id: state.counters.next_id(),
            revision: state.counters.revision(),
            halted: state.is_halted(),
            rate: state.rate(),
            tick_fraction,
            cooldowns: cooldowns.collect(),
            effects: state
                .instances
                .iter()
                .map(|instance| EffectRecord::of(view, instance, &mut name))
                .collect(),
            ladders: LadderRecord::all(view, name).collect(),
            tags: Vec::new(),
            stats: Vec::new(),
            untold: false,
            bases: Vec::new(),
        }
    }
}

#[cfg(feature = "serde")]
impl<N, Src: Clone + PartialEq> Record<N, Src> {
    /// The same with the last reported tags and stats, for a save.
    pub fn for_save<E: Effect>(view: View<'_, E, Src>, name: impl FnMut(&E) -> N) -> Self {
        let mut record = Self::of(view, name);
        let (state, rules) = (view.state, view.rules);
        let defaults =
            (rules.watched.iter().map(|&stat| (rules.stats.kind(stat), state.base(stat, rules))))
                .filter(|&(kind, base)| base != 0.0 && state.find_base(kind).is_none());
        for ((kind, base), is_default) in state
            .bases()
            .iter()
            .map(|&own| (own, false))
            .chain(defaults.map(|default| (default, true)))
        {
            let stat = E::Stat::from_kind(kind).map(|stat| by_name::write(&stat));
            let is_unreported = rules.stats.get(kind).is_none_or(|stat| {
                rules.default_base(stat).is_none() || rules.watched.binary_search(&stat).is_err()
            });
            record.bases.extend(stat.map(|stat| BaseRecord {
                stat,
                base,
                is_default,
                is_unreported,
            }));
        }
        record.bases.sort_by(|a, b| a.stat.cmp(&b.stat));
        if view.rules.granted.is_empty() && view.rules.watched.is_empty() {
            return record;
        }
        let tags = view.list_tags().filter_map(|(kind, id)| {
            Some(TagRecord { tag: by_name::write(&E::Tag::from_kind(kind)?), granted_by: id.get() })
        });
        let stats = view.list_stats().filter(|entry| entry.1.0 != Formula::NONE).filter_map(
            |(kind, (formula, _))| Some(StatRecord::new(&E::Stat::from_kind(kind)?, formula)),
        );
        (record.tags, record.stats) = (tags.collect(), stats.collect());
        record
    }

    /// Its tags and stats, without those that the game no longer has. It lists no instances.
    pub fn to_reported<E: Effect>(&self) -> Reported<E, Src> {
        let tags = self.tags.iter().filter_map(|record| {
            Some((
                by_name::read::<E::Tag>(&record.tag, Name::known)?.kind(),
                InstanceId::new(record.granted_by),
            ))
        });
        let formulas = self.stats.iter().filter_map(|record| record.read::<E::Stat>(Name::known));
        let mut stats = BTreeMap::new();
        formulas.for_each(|(stat, formula)| _ = stats.insert(stat.kind(), Some((formula, 0.0))));
        for (kind, record) in self.list_bases::<E>().filter(|entry| !entry.1.is_unreported) {
            let entry = stats.entry(kind).or_insert(Some((Formula::NONE, 0.0)));
            *entry = entry.map(|(formula, _)| (formula, record.base));
        }
        Reported { instances: Vec::new(), tags: tags.collect(), stats }
    }

    /// With the kind of each stat that the game still has.
    pub fn list_bases<E: Effect>(&self) -> impl Iterator<Item = (u64, &BaseRecord)> {
        self.bases.iter().filter_map(|record| {
            Some((by_name::read::<E::Stat>(&record.stat, Name::known)?.kind(), record))
        })
    }
}

impl<N> LadderRecord<N> {
    pub(super) fn all<E: Effect, Src: Clone + PartialEq>(
        view: View<'_, E, Src>,
        mut name: impl FnMut(&E) -> N,
    ) -> impl Iterator<Item = Self> {
        let ladders = view.state.extension.iter().flat_map(|extension| &extension.ladders);
        ladders.filter_map(move |state| view.ladder(state.ladder)).map(move |state| Self {
            effect: name(&state.effect),
            steps: state.steps,
            window_left: match view.is_on_ladder(state.ladder) {
                true => Span::ZERO,
                false => Span::between(view.clocks.local, state.resets_at),
            },
        })
    }
}

impl TriggerRecord {
    #[inline]
    fn list(rule: &CompiledRule, states: &[TriggerState], clock: u64) -> Vec<Self> {
        if states.iter().all(|state| state.ready_at <= clock && state.count == 0) {
            return Vec::new();
        }
        let states = states.iter().copied().chain(core::iter::repeat(TriggerState::default()));
        let all = rule.triggers.iter().zip(states).filter(|(trigger, _)| trigger.has_state());
        all.map(|(trigger, TriggerState { ready_at, count })| Self {
            key: Some(trigger.key),
            cooldown_left: Span::between(clock, ready_at),
            count,
        })
        .collect()
    }
}

impl<N, Src: Clone + PartialEq> EffectRecord<N, Src> {
    #[inline(always)]
    pub fn of<E: Effect>(
        view: View<'_, E, Src>,
        instance: &Instance<E, Src>,
        mut name: impl FnMut(&E) -> N,
    ) -> Self {
        let (clock, instance_extension, rule) = (
            view.clocks.of(instance),
            view.state.instance_extension(instance),
            instance.rule(view.rules),
        );
        let until = |end| Span::between(clock, end);
        let shown = instance.magnitude(view.rules);
        let own_potency = |magnitude: Magnitude| {
            (magnitude.flags & Magnitude::OWN_POTENCY != 0).then_some(magnitude.potency)
        };
        // The last of its sub timers to end stands for it, under a rule that has none.
        let last = view
            .state
            .sub_timers(instance)
            .and_then(|list| list.iter().max_by_key(|timer| timer.end));
        let endless_by = last.map_or(EndlessBy::new(shown, instance.timer.end), |last| {
            EndlessBy::new(last.magnitude, last.end)
        });
        let sub_timers = |are_magnitudes| {
            view.state.sub_timers(instance).filter(|list| list.are_magnitudes == are_magnitudes)
        };
        let stack = |magnitude: Magnitude, end, source: &Option<Src>, count: u32| StackRecord {
            remaining: until(end),
            strength: magnitude.strength,
            potency: own_potency(magnitude),
            source: source.clone(),
            level: Some(magnitude.level).filter(|&level| level != rule.level),
            repeats: count - 1,
            endless_by: EndlessBy::new(magnitude, end),
        };
        let stack_list = if let Some(list) = sub_timers(false) {
            list.iter().map(|timer| stack(timer.magnitude, timer.end, &timer.source, 1)).collect()
        } else if let Some(mixed) = view.state.mixed_stacks(instance) {
            let to_record = |&(magnitude, count): &(Magnitude, u32)| {
                let magnitude = magnitude.with_flag(Magnitude::ENDLESS_BY_RULE, shown.flags);
                stack(magnitude, instance.timer.end, &instance.source, count)
            };
            mixed.0.iter().rev().map(to_record).collect()
        } else {
            Vec::new()
        };
        let magnitude = |timer: &SubTimer<E, Src>| MagnitudeRecord {
            effect: name(&timer.effect),
            source: timer.source.clone(),
            remaining: until(timer.end),
            level: timer.magnitude.level,
            strength: timer.magnitude.strength,
            potency: own_potency(timer.magnitude),
            pulse_speed: timer.pulse_speed,
            charges: rule.charges.map(|_| timer.charges),
            endless_by: EndlessBy::new(timer.magnitude, timer.end),
        };
        Self {
            stack_list,
            endless_by,
            magnitudes: sub_timers(true)
                .map_or_else(Vec::new, |list| list.iter().map(magnitude).collect()),
            id: instance.id().get(),
            effect: name(&instance.effect),
            source: instance.source.clone(),
            level: rule.level,
            strength: instance.strength,
            potency: own_potency(shown),
            stacks: instance.stacks,
            remaining: until(view.state.last_end(instance)),
            peak: instance.timer.peak,
            pulse: view.phase(instance).map(|(timing, remaining)| PulseRecord {
                remaining,
                period: timing.period,
                set_by_game: instance_extension
                    .is_some_and(|instance_extension| instance_extension.own_period),
                speed: timing.speed,
                late: timing.late,
            }),
            speed_set_by_game: instance_extension.is_some_and(|extension| extension.own_speed),
            paused: instance.is(Flag::Paused),
            dormant: instance.is(Flag::Dormant),
            charges: instance_extension.and_then(|instance_extension| instance_extension.charges),
            stack_duration: instance_extension
                .and_then(|instance_extension| instance_extension.stack_span),
            triggers: TriggerRecord::list(
                rule,
                instance_extension.map_or(&[], |extension| &extension.triggers),
                clock,
            ),
        }
    }
}
