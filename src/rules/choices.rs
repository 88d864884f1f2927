/// Which applications of one kind share an instance. See [`Rule::instances`](crate::Rule::instances).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Instances {
    /// All of them.
    #[default]
    PerTarget,
    /// Those from the same source.
    PerSource,
    /// Those of the same level, strength and potency.
    PerStrength,
    /// None: each application is an instance of its own.
    PerApplication,
}

/// What applying an effect again does to its timer. See [`Rule::reapply`](crate::Rule::reapply).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reapply<T> {
    /// Adds the new duration to the remaining time, as a slot does.
    Extend,
    /// Adds it, up to this much remaining time.
    ExtendUpTo(T),
    /// Starts again from the new duration, even if that is less than was left.
    Refresh,
    /// Starts again from the new duration, unless more is left.
    KeepLonger,
    /// Leaves the timer alone.
    Ignore,
    /// Starts again, carrying over what was left up to this share (`0..=1`) of the new duration.
    /// Never shortens.
    CarryOver(f64),
    /// The strongest magnitude counts, and a weaker one that lasts longer counts after it. So no timed
    /// magnitude is lost or inflated. Of one source's endless magnitudes, the newest stands.
    ///
    /// A magnitude is stronger by its level, then by strength × potency, and then by its strength.
    StrongestCounts,
    /// A stronger magnitude replaces the one that is there, with its own time. A weaker one is refused.
    /// An equal one keeps the longer time.
    StrongerReplaces,
}

impl<T> Reapply<T> {
    pub(crate) fn map<To>(self, map: impl FnOnce(T) -> To) -> Reapply<To> {
        match self {
            Self::Extend => Reapply::Extend,
            Self::ExtendUpTo(cap) => Reapply::ExtendUpTo(map(cap)),
            Self::Refresh => Reapply::Refresh,
            Self::KeepLonger => Reapply::KeepLonger,
            Self::Ignore => Reapply::Ignore,
            Self::CarryOver(share) => Reapply::CarryOver(share),
            Self::StrongestCounts => Reapply::StrongestCounts,
            Self::StrongerReplaces => Reapply::StrongerReplaces,
        }
    }
}

/// What applying an effect again does to its level, strength and potency. See [`Rule::merge`](crate::Rule::merge).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Merge {
    /// The newest magnitude stands. A rule that names no merge acts alike, but keeps a higher level.
    #[default]
    Newest,
    /// The strongest magnitude stands, along with its payload and source. Weaker ones renew its timer.
    /// For each to run out by itself, use [`Reapply::StrongestCounts`].
    Strongest,
    /// Strengths add up, and so do pulses and charges. At a sum of zero the effect ends.
    Sum,
}

/// How an effect's stacks run out. See [`Rule::stack_expiry`](crate::Rule::stack_expiry).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackExpiry {
    /// All go when the timer ends.
    #[default]
    AllAtOnce,
    /// One goes, and the timer starts again from the duration last applied.
    OneAtATime,
    /// Each has a timer, a strength, a potency and a source of its own. At the limit, a new stack replaces the oldest.
    OwnTimers,
}

/// How a group picks those that count. See [`RulesBuilder::grouping`](crate::RulesBuilder::grouping).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grouping {
    /// How many members count at once: by default 1.
    pub size: u16,
    /// Whether each source has a group of its own, and so instances of its own.
    pub per_source: bool,
    /// Whether a tie in rank goes to the one with more remaining time, rather than to the newer.
    pub ties_to_longer: bool,
}

impl Default for Grouping {
    fn default() -> Self {
        Self { size: 1, per_source: false, ties_to_longer: false }
    }
}
