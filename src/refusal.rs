use core::fmt;

use crate::time::TimeError;

/// Why a call changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Refusal {
    /// The duration or period cannot be used.
    BadTime(TimeError),
    /// The entity was removed, or its key is null, past the table's index limit, or older than the
    /// entity at its index.
    NoEntity,
    /// Neither the rule nor the application gives a duration.
    NoDuration,
    /// The catalog has no such effect.
    UnknownEffect,
    /// The strength is NaN or infinite, is negative for a rule that is not signed, or leaves the
    /// effect no charges.
    BadStrength,
    /// The duration factor is NaN, infinite or negative.
    BadFactor,
    /// The target lacks a tag that the effect requires.
    MissingTag,
    /// An active effect blocks this one, or resistance leaves it no time.
    Immune,
    /// A stronger magnitude is there already, or an evicting group holds a member of higher rank.
    Outranked,
    /// The entity already holds as many effects as one entity may.
    TooManyEffects,
    /// The amount is NaN or infinite, or the application has no stacks.
    BadAmount,
    /// The rate is not from 0 to 1,000, or the pulse speed is not from 0.001 to 1,000.
    BadSpeed,
    /// The entity has no such effect, or none that listens for the signal.
    NoMatch,
    /// The call would leave everything as it is.
    NoChange,
    /// The Bevy component is still waiting for its rules.
    NoRules,
    /// The effect's rule has no such level. Levels count from 1.
    BadLevel,
    /// The potency is NaN or infinite, or is negative for a rule that is not signed.
    BadPotency,
    /// The charges are not a finite number above 0, or the effect's rule has no charges.
    BadCharges,
    /// The effect is instant, and the application gives it a duration or a pulse speed.
    Instant,
    /// The effect [ends with its source](crate::Rule::ends_with_source), and the table has
    /// [despawned](crate::StatusTable::despawn) that source.
    NoSource,
    /// The rules give the stat no [stored base](crate::RulesBuilder::base).
    NoBase,
}

impl From<TimeError> for Refusal {
    fn from(error: TimeError) -> Self {
        Self::BadTime(error)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BadTime(error) => return error.fmt(f),
            Self::NoEntity => "the key names no live entity",
            Self::NoDuration => "neither the rule nor the application gives a duration",
            Self::UnknownEffect => "the catalog has no such effect",
            Self::BadStrength => {
                "strength must be finite, at least 0 unless signed, and above 0 with charges"
            }
            Self::BadFactor => "a duration factor must be finite and at least 0",
            Self::MissingTag => "the target lacks a required tag",
            Self::Immune => "the target is immune",
            Self::Outranked => "a stronger magnitude, or a member of its group, outranks it",
            Self::TooManyEffects => "the entity holds too many effects",
            Self::BadAmount => "an amount or a base must be finite, and stacks at least 1",
            Self::BadSpeed => "a rate must be from 0 to 1000, and a pulse speed from 0.001 to 1000",
            Self::NoMatch => "no effect matches",
            Self::NoChange => "nothing would change",
            Self::BadLevel => "the level must be from 1 to the number of levels in the rule",
            Self::BadPotency => "potency must be finite, and at least 0 unless signed",
            Self::BadCharges => {
                "charges must be finite and above 0, and the rule must have `charges`"
            }
            Self::Instant => "an instant effect takes no duration and no pulse speed",
            Self::NoSource => "the effect ends with its source, which has been despawned",
            Self::NoBase => "the rules give the stat no `base`",
            Self::NoRules => "the rules have not arrived yet",
        })
    }
}

impl core::error::Error for Refusal {}
