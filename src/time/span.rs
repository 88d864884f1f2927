use super::{GameTime, Ticks, TimeError};

/// The furthest a clock runs, and the longest finite time left: 285 years of nanoseconds.
///
/// Two of them add up within 64 bits, so a deadline never overflows.
pub const MAX_TICKS: u64 = 9_000_000_000_000_000_000;

/// The instant that no clock reaches. As the greatest `u64`, it needs no branch in a minimum.
pub(crate) const NEVER: u64 = u64::MAX;

/// The last instant that counts as due at `now`.
#[inline]
pub(crate) fn due_limit<T: GameTime>(now: u64) -> u64 {
    now + u64::from(T::TOLERANCE)
}

/// A length of time in ticks, or endless. A timer that a reaction started just past the end of a
/// step may exceed [`MAX_TICKS`] by the tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span(u64);

impl Span {
    pub const ZERO: Self = Self(0);
    pub const ENDLESS: Self = Self(NEVER);

    #[inline]
    pub fn finite(ticks: u64) -> Self {
        Self(ticks.min(MAX_TICKS))
    }

    /// Reads a duration that the game passed in.
    #[inline]
    pub fn duration<T: GameTime>(time: T) -> Result<Self, TimeError> {
        match time.to_ticks()? {
            Ticks::Endless => Ok(Self::ENDLESS),
            _ if time == T::ENDLESS => Ok(Self::ENDLESS),
            Ticks::Finite(ticks) if Self(ticks).is_negligible::<T>() => Err(TimeError::TooShort),
            Ticks::Finite(ticks) => Ok(Self::finite(ticks)),
        }
    }

    /// Reads a duration that has to be finite.
    pub fn period<T: GameTime>(time: T) -> Result<Self, TimeError> {
        match Self::duration(time)? {
            Self::ENDLESS => Err(TimeError::TooLong),
            period => Ok(period),
        }
    }

    #[inline]
    pub fn between(now: u64, end: u64) -> Self {
        if end == NEVER { Self::ENDLESS } else { Self(end.saturating_sub(now)) }
    }

    /// The instant at which this much time has passed since `now`.
    #[inline]
    pub fn after(self, now: u64) -> u64 {
        now.saturating_add(self.0)
    }

    #[inline]
    pub fn ticks(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn is_negligible<T: GameTime>(self) -> bool {
        self.0 <= due_limit::<T>(0)
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        if self.max(other) == Self::ENDLESS {
            Self::ENDLESS
        } else {
            Self::finite(self.0 + other.0)
        }
    }

    /// Scales to the nearest tick. Only a factor of zero shortens an endless span.
    pub fn scaled(self, factor: f64) -> Self {
        if factor == 0.0 {
            Self::ZERO
        } else if factor == 1.0 || self == Self::ENDLESS {
            self
        } else {
            // A half that binary arithmetic has lowered still rounds up.
            let exact = self.0 as f64 * factor;
            Self::finite((exact + 0.5 + (exact * 4e-15).min(1e-3)) as u64)
        }
    }

    /// Rounds off the drift of float frames, as [`PulseTiming::elapsed`](super::PulseTiming::elapsed) does,
    /// so that scaling does not multiply it.
    pub fn without_drift<T: GameTime>(self) -> Self {
        let rounded = round_off_drift(3 * u128::from(self.0), 3 * u128::from(T::TOLERANCE));
        if self == Self::ENDLESS { self } else { Self::finite(((rounded + 1) / 3) as u64) }
    }

    #[inline]
    pub fn to_time<T: GameTime>(self) -> T {
        if self == Self::ENDLESS { T::ENDLESS } else { T::from_ticks(self.0) }
    }
}

/// Rounds `time` to a multiple of 20/3 of `tolerance`, if it is within the tolerance and 0.1% of one.
pub(super) fn round_off_drift(time: u128, tolerance: u128) -> u128 {
    let grid = (20 * tolerance / 3).max(1);
    let round = (time + grid / 2) / grid * grid;
    if time.abs_diff(round) <= tolerance.min(time / 1000) { round } else { time }
}
