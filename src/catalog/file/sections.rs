use serde::Deserialize;

use super::{Amount, EffectEntry, List, ModifierEntry, Named, Text};

/// Status effects for statusfx. Times are in the game's unit: seconds, or whole ticks.
#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Sections<D> {
    /// Where an editor finds the schema. The game ignores it.
    #[serde(rename = "$schema")]
    pub _schema: Option<alloc::string::String>,
    /// Labels such as "debuff" or "stunned". Those of the game's enum need no mention. "debuff.poison" is a
    /// child of "debuff", so whatever matches that matches it too.
    pub tags: Option<List<Text, 256>>,
    /// The game's words that triggers listen for, such as "hit" or "turn_start".
    pub signals: Option<List<Text, 65_536>>,
    /// The numbers that effects modify, by name.
    pub stats: Option<Named<StatEntry, 65_536>>,
    /// Groups of effects and families of modifiers, by name.
    pub groups: Option<Named<GroupEntry, 1024>>,
    /// Diminishing returns, by tag.
    pub ladders: Option<Named<LadderEntry, 256>>,
    /// The effects, by name.
    pub effects: Option<Named<EffectEntry<D>, 65_535>>,
}

#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct StatEntry {
    /// The base that each entity has until the game sets another. `per_stat` can name only such a stat.
    pub base: Option<f64>,
    /// The modifiers that every entity has.
    pub modifiers: Option<List<ModifierEntry, 1024>>,
    /// The least that it can be.
    pub min: Option<f64>,
    /// The most that it can be.
    pub max: Option<f64>,
    /// The game gets an event each time that it changes.
    pub watch: Option<bool>,
}

#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct GroupEntry {
    /// Those that lose are refused or evicted. By default they lie dormant.
    pub evicts: Option<bool>,
    /// How many members count at once. By default 1.
    pub size: Option<u16>,
    /// Each source has a group of its own.
    pub per_source: Option<bool>,
    /// A tie in rank goes to the one with more time left. By default it goes to the newer.
    pub ties_to_longer: Option<bool>,
}

#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct LadderEntry {
    /// Successive effects with the tag last this many times their duration. The last repeats.
    pub factors: Option<Amount>,
    /// The ladder resets this long after the last of its effects ends.
    pub window: Option<f64>,
}
