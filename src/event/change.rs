//! The change types that slots and effects share.

use crate::refusal::Refusal;

/// What happened to an effect. `Tag` is the game's tag type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Change<Tag = !> {
    /// A new instance began.
    Started,
    /// An application joined it.
    Reapplied,
    /// It gained or lost stacks, and lives on.
    StacksChanged {
        /// How many it had before.
        from: u32,
    },
    /// Its period came round, or a trigger made it pulse. See [`Event::potency`](crate::Event::potency).
    Pulsed {
        /// How many pulses this stands for: 1, unless a long tick folded them.
        count: u64,
        /// 1, the share of a period that a proportional pulse covers, or a trigger's factor.
        #[cfg_attr(feature = "serde", serde(with = "crate::encoding::exact"))]
        weight: f32,
    },
    /// It was outranked or suppressed, and stopped counting.
    WentDormant,
    /// It is no longer dormant.
    Resumed,
    /// The game stopped its timers.
    Paused,
    /// The game let its timers run again.
    Unpaused,
    /// It was extended or shortened, or its period or pulse speed changed.
    Retimed,
    /// Its charges were filled or spent.
    ChargesChanged {
        /// What it has now.
        #[cfg_attr(feature = "serde", serde(with = "crate::encoding::exact"))]
        left: f64,
    },
    /// It is gone.
    Ended(EndReason),
    /// An application of it was turned down.
    Refused(Refusal),
    /// It blocked the application that the event before this one tells of.
    Blocked,
    /// The entity has a tag that it lacked, thanks to this effect.
    TagGained(Tag),
    /// The entity lost a tag along with this effect.
    TagLost(Tag),
    /// A trigger aimed this effect at another party. See [`Event::aimed`](crate::Event::aimed).
    Aimed,
    /// A chain of triggers ran past its limit, and this effect's were not run.
    ChainCut,
    /// A backlog of unread events was compacted, or reactions would never have ended. This stands for
    /// the events left out, and holds the effect of one of them.
    Dropped {
        /// How many were left out.
        count: u64,
    },
    /// A [watched](crate::RulesBuilder::watch) stat changed. See [`Event::stat`](crate::Event::stat).
    StatChanged,
    /// Its strongest magnitude is gone and a weaker one counts now, or new rules lowered its level.
    Weakened,
}

/// Why an effect ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum EndReason {
    /// Its time ran out.
    Expired,
    /// The game or a trigger removed it.
    Removed,
    /// The game cleansed it, or a newer effect removes it.
    Cleansed,
    /// A newer member of its evicting group took its place.
    Evicted,
    /// Its charges or stacks ran out, or its summed strength came to zero.
    Depleted,
    /// The rules were swapped for ones that lack it.
    Retired,
}

impl<Tag> Change<Tag> {
    /// A distinct bit for each variant that can fire a trigger, and zero for the others.
    #[inline(always)]
    pub(crate) fn trigger_bit(&self) -> u8 {
        match self {
            Self::Started => 1,
            Self::Reapplied => 2,
            Self::StacksChanged { .. } => 4,
            Self::Pulsed { .. } => 8,
            Self::Ended(_) => 16,
            Self::Blocked => 32,
            _ => 0,
        }
    }
}
