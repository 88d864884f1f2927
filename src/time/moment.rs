use core::{cmp::Ordering, fmt, marker::PhantomData};

use super::GameTime;

/// An instant on a store's clock, exact to the tick however long the clock has run.
///
/// ```
/// use statusfx::{Effect, EffectSet, Rules};
///
/// statusfx::effects! { enum Fx { Stun } }
/// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
/// orc.apply(Fx::Stun.lasting(2.0));
///
/// // An event keeps its own time, however long the frame was.
/// let ended = orc.tick(2.5).last().unwrap().at;
/// assert_eq!((ended.elapsed(), orc.now().since(ended)), (2.0, 0.5));
/// ```
pub struct Moment<T> {
    ticks: u64,
    unit: PhantomData<fn() -> T>,
}

impl<T: GameTime> Moment<T> {
    #[inline]
    pub(crate) fn new(ticks: u64) -> Self {
        Self { ticks, unit: PhantomData }
    }

    /// Ticks since the clock started.
    pub fn ticks(self) -> u64 {
        self.ticks
    }

    /// Time since the clock started. An `f32` grows coarse over days: prefer [`since`](Self::since).
    pub fn elapsed(self) -> T {
        T::from_ticks(self.ticks)
    }

    /// Time since an earlier moment, or zero if that one is later.
    pub fn since(self, earlier: Self) -> T {
        T::from_ticks(self.ticks.saturating_sub(earlier.ticks))
    }
}

// By hand, because deriving would ask the same traits of `T`, and `f32` is not `Ord`.
impl<T> Clone for Moment<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Moment<T> {}

impl<T> PartialEq for Moment<T> {
    fn eq(&self, other: &Self) -> bool {
        self.ticks == other.ticks
    }
}

impl<T> Eq for Moment<T> {}

impl<T> PartialOrd for Moment<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Moment<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.ticks.cmp(&other.ticks)
    }
}

impl<T> fmt::Debug for Moment<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Moment({})", self.ticks)
    }
}
