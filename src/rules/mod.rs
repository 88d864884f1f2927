//! Rules as a game writes them, and the compiled form that the engine reads.
//!
//! A `Rule` wraps a `RuleSpec`. The `compile` module checks the specs and turns them into a
//! `RuleTable` of `CompiledRule`s. `Rules` shares that table, with the game's own values beside it.

mod action;
mod builder;
mod choices;
mod compile;
mod compiled;
mod data;
mod effect_mask;
mod error;
mod handle;
mod info;
mod level;
mod modifier;
mod rule;
mod scaling;
mod spec;
mod table;
mod tag_or_effect;
mod tag_set;
mod when;

pub use action::Do;
pub use builder::RulesBuilder;
pub use choices::{Grouping, Instances, Merge, Reapply, StackExpiry};
pub use error::RuleError;
pub use handle::Rules;
pub use info::RuleInfo;
pub use level::Level;
pub use modifier::{Modifier, ScaledModifier};
pub use rule::Rule;
pub use tag_or_effect::TagOrEffect;
pub use when::When;

pub(crate) use action::{Action, TimeAmount};
pub(crate) use compiled::{
    CompiledRule, Magnitude, MagnitudePolicy, Membership, Trigger, TriggerKey, uses_option,
};
pub(crate) use data::SharedData;
pub(crate) use effect_mask::EffectMask;
pub(crate) use handle::CompiledRules;
pub(crate) use modifier::Scale;
pub(crate) use scaling::{CompiledModifier, HUGE, multiply_input};
pub(crate) use spec::EffectRef;
pub(crate) use table::RuleTable;
pub(crate) use tag_set::TagSet;
pub(crate) use when::Cause;
#[cfg(feature = "serde")]
pub(crate) use {modifier::ModifierSpec, spec::GroupChoice, spec::LevelSpec, when::WhenSpec};
