use alloc::boxed::Box;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::super::read::{fields_of, find_keyword, is_same_keyword};
use super::{Count, Length, LevelNumber, List, Short, Shorthand, Text};

#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with `when` and `do`")]
pub(crate) struct TriggerEntry {
    /// What fires it.
    pub when: Short<Occasion>,
    /// Only if the entity has all these tags.
    pub if_has: Option<List<Text, 256>>,
    /// Only if the entity has none of these tags.
    pub if_lacks: Option<List<Text, 256>>,
    /// Only for a signal or a pulse whose amount is at least this.
    pub min_amount: Option<f32>,
    /// It fires only once in this many times that its other conditions hold, on the last of them.
    pub every: Option<Count>,
    /// After it fires, not again for this long.
    pub cooldown: Option<Length>,
    /// Its actions, in order.
    pub r#do: List<Short<ActionEntry>, 255>,
}

#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Occasion {
    /// A new instance begins.
    Started,
    /// It begins, or is applied again.
    Applied,
    /// It pulses.
    Pulsed,
    /// Its time runs out.
    Expired,
    /// It ends for any reason.
    Ended,
    /// Its charges or stacks run out.
    Depleted,
    /// It is cleansed, or a newer effect removes it.
    Cleansed,
    /// The game or a trigger removes it.
    Removed,
    /// A newer member of its group evicts it.
    Evicted,
    /// It blocks an application.
    Blocked,
    /// Its stacks rise to this count or past it.
    Stacks(Count),
    /// The game sends the entity this signal.
    Signal(Text),
}

impl Shorthand for Occasion {
    const CONSTRAINT: &str = "\"started\", \"applied\", \"pulsed\", \"expired\", \"ended\", \
                           \"depleted\", \"cleansed\", \"removed\", \"evicted\", \
                           \"blocked\", { stacks = 5 } or { signal = \"hit\" }";
    const IS_ENUM: bool = true;

    fn from_keyword(text: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(find_keyword(text, fields_of::<Self>())?))
            .ok()
    }
}

/// One of `apply`, `aim`, `remove`, `end`, `add_stacks`, `add_charges`, `pulse`, `shorten` and
/// `extend`.
#[derive(Default, Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct ActionEntry {
    /// Applies this effect to the same entity.
    pub apply: Option<Text>,
    /// Aims this effect at the other party: that of a signal or a block, or else the source.
    pub aim: Option<Text>,
    /// Removes effects from the same entity.
    pub remove: Option<Short<Selection>>,
    /// Removes this instance.
    pub end: Option<bool>,
    /// Adds stacks to this instance, or takes them off.
    pub add_stacks: Option<i32>,
    /// Adds charges to this instance, or takes them off.
    pub add_charges: Option<f64>,
    /// Makes this effect pulse.
    pub pulse: Option<bool>,
    /// Takes this much time off this instance, or off the `target`.
    pub shorten: Option<Short<TimeEntry>>,
    /// Adds this much time to this instance, or to the `target`.
    pub extend: Option<Short<TimeEntry>>,
    /// With `shorten` or `extend`: the effects to change, in place of this instance.
    pub target: Option<Short<Selection>>,
    /// With `apply` or `aim`: the level, from 1.
    pub level: Option<LevelNumber>,
    /// With `apply` or `aim`: it takes the level of this effect.
    pub inherit_level: Option<bool>,
    /// With `apply` or `aim`: the potency, in place of the rule's.
    pub potency: Option<f32>,
    /// With `apply` or `aim`: the charges, in place of the rule's.
    pub charges: Option<f64>,
    /// With `apply` or `aim`: the duration, in place of the rule's.
    pub duration: Option<Length>,
    /// With `apply` or `aim`: the strength, in place of the rule's.
    pub strength: Option<f32>,
    /// With `apply` or `aim`: how many stacks it brings.
    pub stacks: Option<Count>,
    /// With `apply`: a factor on the duration.
    pub scaled: Option<f64>,
    /// With `apply`: it pulses this many times as often.
    pub pulse_speed: Option<f64>,
    /// With `apply`: whether it restarts the period, in place of what the rule says.
    pub restart_phase: Option<bool>,
    /// Multiplies the action's number by this effect's strength. For `apply` and `aim` that is the
    /// `potency` and the `charges` or, with neither, the strength.
    pub times_strength: Option<bool>,
    /// Multiplies that number, or the pulse, by the amount of the signal or pulse that fired it.
    pub times_amount: Option<bool>,
}

impl Shorthand for ActionEntry {
    const CONSTRAINT: &str = "\"end\", \"pulse\", or a table such as { apply = \"burn\" }";

    fn from_keyword(text: &str) -> Option<Self> {
        let flag_for = |action| is_same_keyword(text, action).then_some(true);
        let (end, pulse) = (flag_for("end"), flag_for("pulse"));
        end.or(pulse).map(|_| Self { end, pulse, ..Self::default() })
    }
}

/// A share of an effect's time left.
#[derive(Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct TimeEntry {
    /// Set if a plain time stood in place of the table.
    #[serde(skip)]
    pub fixed: Option<f64>,
    /// 0.5 is half of the time left.
    pub share: f64,
    /// Whose time left it is a share of. By default this instance's.
    pub of: Option<Short<Selection>>,
}

impl Shorthand for TimeEntry {
    const CONSTRAINT: &str = "a time, or a table such as { share = 0.5 }";

    fn from_number(time: f64) -> Option<Self> {
        Some(Self { fixed: Some(time), share: 0.0, of: None })
    }
}

/// One of `effect`, `tag` and `all`.
#[derive(Default, Deserialize)]
#[cfg_attr(catalog_schema, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Selection {
    /// Set if a plain name stood in place of the table.
    #[serde(skip)]
    pub name: Option<Text>,
    /// The instances of this effect.
    pub effect: Option<Text>,
    /// The effects that are, or grant, this tag.
    pub tag: Option<Text>,
    /// Every effect.
    pub all: Option<bool>,
    /// Leaves these out.
    pub except: Option<Box<List<Short<Selection>, 255>>>,
    /// Only this many of them, oldest first.
    pub first: Option<Count>,
}

impl Shorthand for Selection {
    const CONSTRAINT: &str =
        "the name of an effect or a tag, or a table such as { tag = \"debuff\" }";

    fn from_keyword(name: &str) -> Option<Self> {
        Some(Self { name: Some(Text::new(name)?), ..Self::default() })
    }
}
