//! All the compiled rules of one effect type, with none of the game's types in them.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use super::{CompiledModifier, CompiledRule, EffectMask, Grouping, TagSet};
use crate::kinds::KindIndex;
use crate::number::Bounds;
use crate::time::Span;

/// Diminishing returns for the effects with one tag.
pub(crate) struct Ladder {
    pub tag: usize,
    pub factors: Vec<f64>,
    pub window: Span,
}

/// A stat that some modifier is multiplied by.
pub(crate) struct InputStat {
    pub stat: usize,
    /// Which of the first 64 stats have such a modifier.
    pub dependents: u64,
    /// Its value on an entity with no effects and no base of its own.
    pub default_value: f64,
}

/// By stat index. The first 64 are inline, so that a read neither branches nor follows a pointer.
pub(crate) struct Clamps([Bounds; 64], Vec<Bounds>);

impl Default for Clamps {
    fn default() -> Self {
        Self([Bounds::OPEN; _], Vec::new())
    }
}

impl Clamps {
    pub fn set(&mut self, stat: usize, bounds: Bounds) {
        self.1.resize(self.1.len().max((stat + 1).saturating_sub(64)), Bounds::OPEN);
        *self.0.get_mut(stat).unwrap_or_else(|| &mut self.1[stat - 64]) = bounds;
    }
}

#[derive(Default)]
pub(crate) struct RuleTable {
    /// Level 1 of each effect by its index, then the default rule, and then all further levels.
    pub all: Vec<CompiledRule>,
    pub effects: KindIndex,
    pub tags: KindIndex,
    pub stats: KindIndex,
    pub groups: KindIndex,
    /// By index.
    pub groupings: Vec<Grouping>,
    pub clamps: Clamps,
    pub ladders: Vec<Ladder>,
    /// The kind that now goes by each former name.
    pub renamed: BTreeMap<String, u64>,
    /// The tags that any effect is or grants, that any grants, and that suppress any.
    pub labels: TagSet,
    pub granted: TagSet,
    pub suppressors: TagSet,
    /// Which of the first 64 stats any effect modifies.
    pub modified: u64,
    /// The indices of the watched stats, in order, and a bit for each of those among the first 64.
    pub watched: Vec<usize>,
    pub watched_bits: u64,
    pub has_triggers: bool,
    pub has_timed_triggers: bool,
    /// Whether a stat that has no bit is watched, or is an input.
    pub checks_past_64: bool,
    /// By tag. Those at the end may be left out, here and in the next three.
    pub ancestors: Vec<TagSet>,
    /// By stat: its default base, the modifiers that every entity has, and its index among the `inputs`.
    pub bases: Vec<Option<f64>>,
    pub shared_modifiers: Vec<Vec<CompiledModifier>>,
    pub input_indices: Vec<usize>,
    /// Each comes after those that it depends on.
    pub inputs: Vec<InputStat>,
    /// Which of the first 64 stats have a shared modifier, and which have that or any with `per_stat`.
    pub always_modified: u64,
    pub derived: u64,
    /// The effects whose rule [`tracks_source`](CompiledRule::tracks_source).
    pub source_tracking: EffectMask,
    /// Whether a kind with no index has the default rule. A name that no file gives has none.
    pub takes_any_kind: bool,
    /// For a client to detect that its server has other rules.
    #[cfg(feature = "serde")]
    pub hash: u32,
    /// Whether it is a placeholder for rules that are not loaded yet.
    pub is_placeholder: bool,
}

impl RuleTable {
    pub const MAX_RULES: usize = 65_535;
    pub const MAX_STATS: usize = 65_536;
    pub const MAX_GROUPS: usize = 1024;

    /// Level 1 of the effect with this index, or the default rule.
    #[inline]
    pub fn first_level(&self, index: Option<usize>) -> &CompiledRule {
        &self.all[index.unwrap_or_else(|| self.effects.len())]
    }

    /// Level 1 of the rule for a kind, unless it is a name that no file has given a rule.
    #[inline]
    pub fn find(&self, kind: u64) -> Option<&CompiledRule> {
        let index = self.effects.get(kind);
        (index.is_some() || self.takes_any_kind).then(|| self.first_level(index))
    }

    /// Another level of the same rule.
    #[inline]
    pub fn at_level<'a>(&'a self, rule: &'a CompiledRule, level: u8) -> Option<&'a CompiledRule> {
        match level {
            _ if level == rule.level => Some(rule),
            1 => self.all.get(rule.effect_index as usize),
            2.. if level <= rule.levels => {
                self.all.get(rule.second_level as usize + usize::from(level - 2))
            }
            _ => None,
        }
    }

    /// The same or, if the rule has no such level, its highest.
    pub fn nearest_level<'a>(&'a self, rule: &'a CompiledRule, level: u8) -> &'a CompiledRule {
        self.at_level(rule, level.clamp(1, rule.levels)).unwrap_or(rule)
    }

    /// Level 1 of each rule that the game gave.
    pub fn listed(&self) -> impl Iterator<Item = &CompiledRule> {
        self.all[..self.effects.len()].iter().filter(|rule| rule.listed)
    }

    #[inline]
    pub fn bounds(&self, stat: usize) -> &Bounds {
        self.clamps.0.get(stat).unwrap_or_else(|| {
            core::hint::cold_path();
            self.clamps.1.get(stat - 64).unwrap_or(&Bounds::OPEN)
        })
    }

    #[inline]
    pub fn default_base(&self, stat: usize) -> Option<f64> {
        *self.bases.get(stat)?
    }

    #[inline]
    pub fn shared_modifiers(&self, stat: usize) -> &[CompiledModifier] {
        self.shared_modifiers.get(stat).map_or(&[], Vec::as_slice)
    }

    /// The watched stats that have no bit.
    #[inline]
    pub fn watched_past_64(&self) -> impl Iterator<Item = usize> {
        let first =
            if self.checks_past_64 { self.watched_bits.count_ones() as usize } else { usize::MAX };
        self.watched.get(first..).unwrap_or_default().iter().copied()
    }

    /// Stores cache the totals of the first 64 stats. The rest have no bit.
    #[inline]
    pub fn stat_bit(index: usize) -> u64 {
        if index < 64 { 1 << index } else { 0 }
    }
}
