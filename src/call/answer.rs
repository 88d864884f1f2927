use crate::refusal::Refusal;

/// The answer to a call: by default, how many effects it touched.
///
/// Unlike a `Result` it is safe to ignore, since all that happened is in the store's events too.
///
/// ```
/// use statusfx::{Answer, EffectSet, Refusal, Rule, Rules};
///
/// statusfx::effects! { enum Fx { Wet } }
/// let rules = Rules::builder().effect(Fx::Wet, Rule::lasting(9.0)).build()?;
/// let mut orc = EffectSet::<Fx>::with_rules(&rules);
///
/// assert!(orc.apply(Fx::Wet).is_done());
/// assert_eq!(orc.remove(Fx::Wet), Answer::Done(1));
/// assert_eq!(orc.remove(Fx::Wet), Answer::Refused(Refusal::NoMatch));
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Answer<T = usize> {
    /// The call did something.
    Done(T),
    /// It changed nothing, for this reason.
    Refused(Refusal),
}

impl<T> Answer<T> {
    /// Whether the call did something.
    pub fn is_done(&self) -> bool {
        matches!(self, Self::Done(_))
    }

    /// The same as a `Result`, for `?` and `unwrap`.
    pub fn result(self) -> Result<T, Refusal> {
        match self {
            Self::Done(value) => Ok(value),
            Self::Refused(refusal) => Err(refusal),
        }
    }
}

impl<T> From<Result<T, Refusal>> for Answer<T> {
    #[inline]
    fn from(result: Result<T, Refusal>) -> Self {
        result.map_or_else(Self::Refused, Self::Done)
    }
}
