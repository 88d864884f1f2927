use core::{fmt, iter::once};

use super::{CompiledRule, CompiledRules, Modifier, TagSet};
use crate::call::Effect;
use crate::number::power;
use crate::time::Span;

/// An effect's rule, to read: for tooltips and menus.
///
/// ```
/// use statusfx::{Rule, Rules};
///
/// statusfx::effects! {
///     enum Fx { Poison }
///     enum StatusTag: Tag { Debuff }
/// }
/// let poison = Rule::lasting(5.0).period(1.0).is(StatusTag::Debuff);
/// let rules = Rules::builder().effect(Fx::Poison, poison).build()?;
///
/// let rule = rules.get(&Fx::Poison).unwrap();
/// assert_eq!((rule.name(), rule.duration(), rule.period()), ("Poison", Some(5.0), Some(1.0)));
/// assert!(rule.tags().eq([StatusTag::Debuff]));
/// # Ok::<(), statusfx::RuleError>(())
/// ```
pub struct RuleInfo<'a, E: Effect> {
    pub(crate) rule: &'a CompiledRule,
    pub(crate) rules: &'a CompiledRules<E>,
}

impl<'a, E: Effect> RuleInfo<'a, E> {
    /// The name of the effect's variant, or its name in a file.
    pub fn name(self) -> &'a str {
        &self.rule.name
    }

    /// The effect that the rule was given for. A variant with fields that only a file names has none.
    pub fn effect(self) -> Option<&'a E> {
        self.rules.effect(self.rule)
    }

    /// The game's own data, if the rule has any.
    pub fn data(self) -> Option<&'a E::Data> {
        self.rules.data(self.rule).get()
    }

    /// The level that this describes, from 1.
    pub fn level(self) -> u8 {
        self.rule.level
    }

    /// How many [levels](crate::Rule::levels) it has: at least 1.
    pub fn levels(self) -> u8 {
        self.rule.levels
    }

    /// The same rule at another level, if it has that one.
    pub fn at_level(self, level: u8) -> Option<Self> {
        Some(Self { rule: self.rules.at_level(self.rule, level)?, ..self })
    }

    /// Whether it is [never held](crate::Rule::instant).
    pub fn is_instant(self) -> bool {
        self.rule.instant
    }

    /// What one plain pulse deals unless an application says otherwise.
    pub fn potency(self) -> f32 {
        self.rule.potency
    }

    /// How long it lasts unless an application says otherwise. That is zero if it is instant.
    pub fn duration(self) -> Option<E::Time> {
        self.rule.duration.map(Span::to_time)
    }

    /// How often it pulses.
    pub fn period(self) -> Option<E::Time> {
        self.rule.period.map(Span::to_time)
    }

    /// The maximum number of stacks that it can have.
    pub fn stack_limit(self) -> u32 {
        self.rule.stack_limit
    }

    /// The charges that it holds at strength 1.
    pub fn charges(self) -> Option<f64> {
        self.rule.charges
    }

    /// The tags that it is or grants.
    pub fn tags(self) -> impl Iterator<Item = E::Tag> {
        self.named(self.rule.labels)
    }

    /// The tags that it grants.
    pub fn grants(self) -> impl Iterator<Item = E::Tag> {
        self.named(self.rule.grants)
    }

    /// What one stack of it does to each stat, at this strength, when any condition holds. With
    /// [`per_stat`](Modifier::per_stat), that is for each point of the other stat.
    pub fn modifiers(self, strength: f32) -> impl Iterator<Item = (E::Stat, Modifier)> {
        self.rule.modifiers.iter().filter_map(move |modifier| {
            let stat = self.rules.stat(modifier.target)?;
            Some((
                stat,
                modifier
                    .scaled(power(strength, 1), &mut once((strength, 1)), 1.0)
                    .round_to_decimal(),
            ))
        })
    }

    fn named(self, tags: TagSet) -> impl Iterator<Item = E::Tag> {
        tags.iter().filter_map(move |index| self.rules.tag(index))
    }
}

impl<E: Effect> Clone for RuleInfo<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Effect> Copy for RuleInfo<'_, E> {}

/// By name and level, so that HUD rows under two sets of rules that agree compare as equal.
impl<E: Effect> PartialEq for RuleInfo<'_, E> {
    fn eq(&self, other: &Self) -> bool {
        (self.name(), self.level()) == (other.name(), other.level())
    }
}

impl<E: Effect> fmt::Debug for RuleInfo<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rule").field(&self.name()).finish()
    }
}
