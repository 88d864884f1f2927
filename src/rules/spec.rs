//! Rules as they were written, with none of the game's types in them. So the code that checks and
//! compiles them is built once, however many effect types a game has.
//!
//! Tags, stats, groups and signals are stored as their kinds.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::ops::RangeInclusive;

use super::modifier::ModifierSpec;
use super::when::WhenSpec;
use super::{Do, Grouping, Instances, Merge, Reapply, StackExpiry};
use crate::call::Select;
use crate::time::{Span, TimeError};

/// A duration, or why it cannot be used.
pub(crate) type DurationSpec = Result<Span, TimeError>;

/// An effect that a rule names, and its index among that rule's named values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EffectRef {
    pub kind: u64,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroupChoice {
    pub group: u64,
    pub evicts: bool,
}

/// [`boxed`](Self::boxed) gives the default rule.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleSpec {
    pub duration: Option<DurationSpec>,
    pub instant: bool,
    pub levels: Vec<LevelSpec>,
    pub strength: f32,
    pub potency: f32,
    pub signed: bool,
    pub instances: Instances,
    pub reapply: Option<Reapply<DurationSpec>>,
    pub merge: Option<Merge>,
    pub stacks: u32,
    pub stack_expiry: StackExpiry,
    pub period: Option<DurationSpec>,
    pub pulse_on_apply: bool,
    pub restart_phase: bool,
    pub partial_last_pulse: bool,
    /// Each that was named. A rule that names two is an error.
    pub groups: Vec<GroupChoice>,
    pub rank: Option<f32>,
    pub waits_while_dormant: bool,
    pub is: Vec<u64>,
    pub grants: Vec<u64>,
    pub requires: Vec<u64>,
    /// Here and in `removes`, each is one tag or one effect.
    pub blocks: Vec<Select<EffectRef>>,
    pub removes: Vec<Select<EffectRef>>,
    pub suppressed_by: Vec<u64>,
    pub resists: Vec<(u64, ModifierSpec)>,
    pub charges: Option<f64>,
    pub modifiers: Vec<(u64, ModifierSpec)>,
    pub triggers: Vec<(WhenSpec, Vec<Do<EffectRef>>)>,
    pub ends_with_source: bool,
    pub ignores_rate: bool,
    pub formerly: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LevelSpec {
    pub duration: Option<DurationSpec>,
    pub period: Option<DurationSpec>,
    pub potency: Option<f32>,
    pub charges: Option<f64>,
    pub modifiers: Vec<(u64, ModifierSpec)>,
}

impl RuleSpec {
    pub fn boxed() -> Box<Self> {
        Box::new(Self { strength: 1.0, potency: 1.0, stacks: 1, ..Self::default() })
    }

    /// The rule as one of its levels has it.
    pub(super) fn at(&self, level: &LevelSpec) -> Self {
        let LevelSpec { duration, period, potency, charges, modifiers } = level;
        let kept = self.modifiers.iter().filter(|kept| modifiers.iter().all(|new| new.0 != kept.0));
        Self {
            duration: duration.or(self.duration),
            period: period.or(self.period),
            potency: potency.unwrap_or(self.potency),
            charges: charges.or(self.charges),
            modifiers: kept.chain(modifiers).cloned().collect(),
            ..self.clone()
        }
    }
}

/// What holds for all effects together.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedSpec {
    /// Each tag with its factors and its window.
    pub ladders: Vec<(u64, Vec<f64>, DurationSpec)>,
    pub clamps: Vec<(u64, RangeInclusive<f64>)>,
    pub groupings: Vec<(u64, Grouping)>,
    pub watched: Vec<u64>,
    pub bases: Vec<(u64, f64)>,
    /// The modifiers that every entity has.
    pub modifiers: Vec<(u64, ModifierSpec)>,
    /// Each tag with one of its parents.
    pub parent_tags: Vec<(u64, u64)>,
}
