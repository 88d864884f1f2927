//! How a stat comes to its value.

use alloc::vec::Vec;
use core::{fmt, ops::RangeInclusive};

use super::{Effects, LiveEffect};
use crate::call::Effect;
use crate::kinds::{Kind, name_of};
use crate::number::{Formula, Number, widen_to_decimal};
use crate::rules::Modifier;
use crate::state::{State, stats};

/// The answer of [`explain_stat`](crate::EffectSet::explain_stat). It prints one line for each fact.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatExplanation<'a, E: Effect, Src = ()> {
    /// The stat.
    pub stat: E::Stat,
    /// What it starts from.
    pub base: f64,
    /// The modifiers that every entity has, and then those of its effects in order of application.
    pub modifiers: Vec<ModifierLine<'a, E, Src>>,
    /// The range that it is held in, if it has one.
    pub clamp: Option<RangeInclusive<f64>>,
    /// What [`stat`](crate::EffectSet::stat) gives.
    pub value: f64,
}

/// One modifier in a [`StatExplanation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModifierLine<'a, E: Effect, Src = ()> {
    /// `None` for a modifier that [every entity has](crate::RulesBuilder::modifier).
    pub effect: Option<LiveEffect<'a, E, Src>>,
    /// With its stacks, its strength and any other stat multiplied in.
    pub modifier: Modifier,
    /// That [other stat](Modifier::per_stat), with its value.
    pub per_stat: Option<(E::Stat, f64)>,
    /// Why it does not count, or `None` if it does.
    pub omission: Option<Omission<E::Tag>>,
}

/// Why a modifier does not count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Omission<Tag> {
    /// Its effect is outranked or suppressed.
    Dormant,
    /// The entity lacks a tag of its `if_has`. That is `None` if only a file has a name for it.
    Lacks(Option<Tag>),
    /// The entity has a tag of its `if_lacks`.
    Has(Option<Tag>),
    /// Its family has a stronger one.
    Outranked,
    /// An override replaces it, or it is a floor or a cap and another is tighter.
    Superseded,
}

impl<'a, E: Effect, Src: Clone + PartialEq> Effects<'a, E, Src> {
    /// How a stat comes to its value over `base`.
    pub fn explain_stat<N: Number>(self, stat: E::Stat, base: N) -> StatExplanation<'a, E, Src> {
        let (rules, value) = (self.rules.compiled(), widen_to_decimal(self.stat(stat, base)));
        let index = rules.stats.of(&stat);
        let limits = index
            .map(|index| Formula::NONE.clamped(rules.bounds(index)))
            .filter(Formula::has_limits);
        let modifiers = index.map_or_else(Vec::new, |index| self.list_modifiers(index));
        StatExplanation {
            stat,
            base: widen_to_decimal(base),
            modifiers,
            clamp: limits.map(|limits| limits.min..=limits.max),
            value,
        }
    }

    fn list_modifiers(self, stat: usize) -> Vec<ModifierLine<'a, E, Src>> {
        let (rules, blank) = (self.rules.compiled(), State::default());
        let (state, mut lines) = (self.state.unwrap_or(&blank), Vec::new());
        let (tags, mut strongest) = (state.tags(rules), stats::Contributions::new());
        stats::contributions(&mut strongest, state, stat, rules);
        let mut counted = strongest.clone();
        stats::drop_superseded(&mut counted);
        let of_effects =
            state.instances.iter().map(|instance| &instance.rule(rules).modifiers[..]).enumerate();
        for (index, list) in
            [(stats::SHARED, rules.shared_modifiers(stat))].into_iter().chain(of_effects)
        {
            for (declared, position) in list.iter().zip(0..).filter(|entry| entry.0.target == stat)
            {
                let effect = self.state.and_then(|state| self.row(state.instances.get(index)?));
                let is_in = |all: &stats::Contributions| {
                    all.iter().any(|entry| (entry.index, entry.position) == (index, position))
                };
                let [has, lacks] = declared.condition.as_deref().copied().unwrap_or_default();
                let omission = (effect
                    .as_ref()
                    .is_some_and(|live| live.dormant)
                    .then_some(Omission::Dormant))
                .or_else(|| Some(Omission::Lacks(rules.tag(has.without(tags).iter().next()?))))
                .or_else(|| Some(Omission::Has(rules.tag(lacks.common(tags).iter().next()?))))
                .or_else(|| (!is_in(&strongest)).then_some(Omission::Outranked))
                .or_else(|| (!is_in(&counted)).then_some(Omission::Superseded));
                let input = declared.per_stat.and_then(|input| rules.stat(input));
                lines.push(ModifierLine {
                    effect,
                    modifier: stats::scale(state, index, declared, rules).round_to_decimal(),
                    per_stat: input.map(|input| (input, state.input_value(declared, rules))),
                    omission,
                });
            }
        }
        lines
    }
}

impl fmt::Display for Modifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Add(value) => write!(f, "{value:+}"),
            Self::Percent(value) => write!(f, "{value:+}%"),
            Self::Multiply(value) => write!(f, "×{value}"),
            Self::Override(value) => write!(f, "set to {value}"),
            Self::AtLeast(value) => write!(f, "at least {value}"),
            Self::AtMost(value) => write!(f, "at most {value}"),
        }
    }
}

/// Its name, and its source if it has one.
impl<E: Effect, Src: fmt::Debug> fmt::Display for LiveEffect<'_, E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&name_of::<E>(self.effect.kind()))?;
        self.source.map_or(Ok(()), |source| write!(f, " by {source:?}"))
    }
}

pub(super) fn describe_tag<Tag: Kind>(tag: &Option<Tag>) -> alloc::borrow::Cow<'static, str> {
    tag.as_ref().map_or("a tag".into(), |tag| name_of::<Tag>(tag.kind()))
}

impl<E: Effect, Src: fmt::Debug> fmt::Display for ModifierLine<'_, E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.modifier.fmt(f)?;
        if let Some((stat, value)) = &self.per_stat {
            write!(f, " for {value} {}", name_of::<E::Stat>(stat.kind()))?;
        }
        self.effect.iter().try_for_each(|effect| write!(f, " from {effect}"))?;
        let Some(omission) = &self.omission else { return Ok(()) };
        f.write_str(" (not counted: ")?;
        match omission {
            Omission::Dormant => write!(f, "the effect is dormant)"),
            Omission::Lacks(tag) => write!(f, "the entity lacks {})", describe_tag(tag)),
            Omission::Has(tag) => write!(f, "the entity has {})", describe_tag(tag)),
            Omission::Outranked => write!(f, "its family has a stronger one)"),
            Omission::Superseded => write!(f, "an override or a tighter limit supersedes it)"),
        }
    }
}

impl<E: Effect, Src: fmt::Debug> fmt::Display for StatExplanation<'_, E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} is {}\n  base {}",
            name_of::<E::Stat>(self.stat.kind()),
            self.value,
            self.base
        )?;
        self.modifiers.iter().try_for_each(|line| write!(f, "\n  {line}"))?;
        self.clamp.iter().try_for_each(|range| {
            write!(f, "\n  clamped from {} to {}", range.start(), range.end())
        })
    }
}
