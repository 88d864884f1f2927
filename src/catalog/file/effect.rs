use alloc::boxed::Box;

use serde::Deserialize;

use super::{
    Amount, Count, Data, Length, Lifetime, List, Named, Short, Shorthand, Text, TriggerEntry,
};

type Tags = Option<List<Text, 256>>;
type TagsOrEffects = Option<List<Text, 65_535>>;
type Modifiers = Option<Named<List<ModifierEntry, 255>, 1024>>;

#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct EffectEntry<D> {
    /// It starts from an empty rule. By default it changes only the fields that it gives.
    pub replace: Option<bool>,
    /// How long it lasts unless an application says otherwise. An "instant" one pulses once.
    pub duration: Option<Lifetime>,
    /// Its levels, from 1. Each gives the fields that it has in place of this effect's.
    pub levels: Option<List<Box<LevelEntry<D>>, 255>>,
    /// What one plain pulse deals unless an application says otherwise. By default 1.
    pub potency: Option<f32>,
    /// Which applications share an instance.
    pub instances: Option<Sharing>,
    /// What applying it again does to the timer. By default the longer time stays.
    pub reapply: Option<Joining>,
    /// With "extend", the most time that can be left.
    pub cap: Option<f64>,
    /// With "carry_over", the share of the new duration that can be carried, from 0 to 1.
    pub carry: Option<f64>,
    /// Its strength unless an application says otherwise. By default 1.
    pub strength: Option<f32>,
    /// Its strength may be negative.
    pub signed: Option<bool>,
    /// What applying it again does to the strength.
    pub merge: Option<Merging>,
    /// The most stacks that it can have. By default 1.
    pub stacks: Option<Count>,
    /// How the stacks run out.
    pub stack_expiry: Option<Expiry>,
    /// It pulses this often.
    pub period: Option<f64>,
    /// It also pulses when it starts, and when its phase restarts.
    pub pulse_on_apply: Option<bool>,
    /// Applying it again restarts the period.
    pub restart_phase: Option<bool>,
    /// If it stops partway through a period, it pulses for that share.
    pub partial_last_pulse: Option<bool>,
    /// Of this group's members, only the highest in rank count.
    pub group: Option<Text>,
    /// Its rank in its group. By default its level, then its charges or stacks × strength. Higher ranks spend their charges first.
    pub rank: Option<f32>,
    /// Its timers wait while it is dormant.
    pub waits_while_dormant: Option<bool>,
    /// Tags that label it, for what blocks, removes, resists or cleanses.
    pub is: Tags,
    /// Tags that the entity has while it is active. They also label it.
    pub grants: Tags,
    /// It is refused unless the entity has all these tags.
    pub requires: Tags,
    /// While it is active, these effects, and those with these tags, are refused.
    pub blocks: TagsOrEffects,
    /// Applying it cleanses these effects, and the others with these tags.
    pub removes: TagsOrEffects,
    /// It lies dormant while the entity has any of these tags.
    pub suppressed_by: Tags,
    /// By tag: a factor on the duration of such effects, or a modifier of that factor.
    pub resists: Option<Named<List<Short<ModifierEntry>, 255>, 256>>,
    /// It holds this × strength for the game to spend, and ends at zero.
    pub charges: Option<f64>,
    /// By stat: what it does to that stat.
    pub modifiers: Modifiers,
    /// What it does by itself, and when.
    pub triggers: Option<List<Box<TriggerEntry>, 255>>,
    /// It goes when the game ends its source, as an aura goes with its caster.
    pub ends_with_source: Option<bool>,
    /// Its timers keep their pace, whatever the entity's rate.
    pub ignores_rate: Option<bool>,
    /// Names that it had before, so that saves and live effects carry on.
    pub formerly: Option<List<Text, 256>>,
    /// The game's own fields, such as a title, an icon or damage.
    pub data: Option<Data<D>>,
}

#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table such as { potency = 7 }")]
pub(crate) struct LevelEntry<D> {
    /// How long it lasts at this level.
    pub duration: Option<Length>,
    /// How often it pulses at this level.
    pub period: Option<f64>,
    /// What one plain pulse deals at this level.
    pub potency: Option<f32>,
    /// The charges that it brings at this level.
    pub charges: Option<f64>,
    /// By stat: what it does to that stat at this level. The other stats keep their modifiers.
    pub modifiers: Modifiers,
    /// The game's own fields at this level.
    pub data: Option<Data<D>>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "they are the file's keywords")]
pub(crate) enum Sharing {
    /// All of them. This is the default.
    PerTarget,
    /// Those from the same source.
    PerSource,
    /// Those of the same level, strength and potency.
    PerStrength,
    /// None: each is an instance of its own.
    PerApplication,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Joining {
    /// Adds to the time left, up to `cap` if there is one.
    Extend,
    /// Starts again, even if more was left.
    Refresh,
    /// Starts again, unless more is left.
    KeepLonger,
    /// Leaves the timer alone.
    Ignore,
    /// Starts again, and keeps what was left up to `carry`.
    CarryOver,
    /// The strongest magnitude counts, and a weaker one that outlasts it then resumes.
    StrongestCounts,
    /// A stronger magnitude replaces it, an equal one keeps the longer time, and a weaker is refused.
    StrongerReplaces,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Merging {
    /// The newest stands. This is the default.
    Newest,
    /// The one furthest from zero stands.
    Strongest,
    /// Strengths add up, and so do charges.
    Sum,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Expiry {
    /// All go when the timer ends. This is the default.
    AllAtOnce,
    /// One goes, and the timer starts again.
    OneAtATime,
    /// Each has a timer and a strength of its own.
    OwnTimers,
}

/// A number grows with stacks × strength. A list gives one number for each whole point of that.
#[derive(Default, Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table such as { add = 5 }")]
pub(crate) struct ModifierEntry {
    /// Adds this.
    pub add: Option<Amount>,
    /// Adds this many percent: -30 takes off 30%.
    pub percent: Option<Amount>,
    /// Multiplies by this.
    pub multiply: Option<Amount>,
    /// Sets it to this.
    pub r#override: Option<Amount>,
    /// Keeps it at this or above, after any override.
    pub at_least: Option<Amount>,
    /// Keeps it at this or below. This beats `at_least`.
    pub at_most: Option<Amount>,
    /// Its number is multiplied by the value of this stat, which needs a `base`.
    pub per_stat: Option<Text>,
    /// It counts only while the entity has all these tags.
    pub if_has: Tags,
    /// It counts only while the entity has none of these tags.
    pub if_lacks: Tags,
    /// It counts as written, whatever the strength and the stacks.
    pub fixed: Option<bool>,
    /// It counts by half when stacks × strength is this, and never in full.
    pub diminishing: Option<f64>,
    /// A group of which only the strongest modifier up and the strongest down count.
    pub family: Option<Text>,
}

impl Shorthand for ModifierEntry {
    const CONSTRAINT: &str = "a factor, or a table such as { percent = -50 }";

    fn from_number(factor: f64) -> Option<Self> {
        Some(Self { multiply: Amount::from_number(factor), ..Self::default() })
    }
}
