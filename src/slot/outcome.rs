use super::ExclusiveState;
use crate::refusal::Refusal;
use crate::time::Moment;

/// What applying a state to a slot did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applied<S> {
    /// The slot was empty.
    Started,
    /// The slot held the same state, and the duration was added to its remaining time.
    Extended,
    /// The slot held this other state, which is now gone.
    Replaced(S),
    /// Nothing changed.
    Refused(Refusal),
}

/// A state whose time ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expired<S: ExclusiveState> {
    /// The state that left the slot.
    pub state: S,
    /// When it fell due: on the table's clock or, since a slot alone has no clock, counted from
    /// the start of the tick.
    pub at: Moment<S::Time>,
}
