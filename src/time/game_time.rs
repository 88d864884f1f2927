use core::{fmt::Debug, time::Duration};

use super::TimeError;

/// A length of time in whole ticks, as [`GameTime::to_ticks`] gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ticks {
    /// This many ticks.
    Finite(u64),
    /// Never runs out.
    Endless,
}

/// A type in which a game counts time.
///
/// `f32` and `f64` are seconds. They and [`Duration`] tick in nanoseconds, with a tolerance of
/// 50 µs. `u32` and `u64` are frames, turns or milliseconds: their own ticks, with no tolerance.
///
/// Implement it to count in a type of your own:
///
/// ```
/// use statusfx::{ExclusiveSlot, ExclusiveState, GameTime, Ticks, TimeError};
///
/// /// Seconds, with 16 bits after the point.
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// struct Fixed(i32);
///
/// impl GameTime for Fixed {
///     const ENDLESS: Self = Fixed(i32::MAX);
///     fn to_ticks(self) -> Result<Ticks, TimeError> {
///         u64::try_from(self.0).map(Ticks::Finite).map_err(|_| TimeError::Negative)
///     }
///     fn from_ticks(ticks: u64) -> Self {
///         Fixed(ticks.try_into().unwrap_or(i32::MAX))
///     }
/// }
///
/// #[derive(PartialEq)]
/// struct Star;
/// impl ExclusiveState for Star {
///     type Time = Fixed;
/// }
///
/// let mut slot = ExclusiveSlot::new();
/// slot.apply(Star, Fixed(5 << 16));
/// slot.tick(Fixed(2 << 16));
/// assert_eq!(slot.remaining(), Fixed(3 << 16));
/// ```
#[diagnostic::on_unimplemented(note = "time is `f32`, `f64`, `Duration`, `u32` or `u64`")]
pub trait GameTime: Copy + Debug + PartialEq {
    /// How many ticks ahead of now a timer already counts as due.
    ///
    /// It absorbs the rounding of a frame's length. Leave it at zero if frames are exact.
    const TOLERANCE: u32 = 0;

    /// The name of what this type counts. A save holds it, and loads only where it is the same.
    ///
    /// It is `"seconds"` for `f32`, `f64` and [`Duration`], and `"turns"` for `u32` and `u64`. If
    /// your type has the ticks of one of those, give that type's `UNIT`, and they share saves.
    const UNIT: &'static str = "custom ticks";

    /// The duration, and the time left, of something that lasts until removed.
    const ENDLESS: Self;

    /// Converts to ticks, saturating, or says why the value is no length of time.
    fn to_ticks(self) -> Result<Ticks, TimeError>;

    /// Converts from ticks, saturating.
    fn from_ticks(ticks: u64) -> Self;
}

/// More than a minute of frames at 360 Hz can drift, and far less than one such frame.
const NANOSECOND_TOLERANCE: u32 = 50_000;

/// Adding 2^52 rounds to a whole number, which is then the low bits of the sum.
const ROUNDER: f64 = (1u64 << 52) as f64;

#[inline]
fn nanoseconds_to_ticks(nanoseconds: f64) -> Result<Ticks, TimeError> {
    if (0.0..ROUNDER).contains(&nanoseconds) {
        Ok(Ticks::Finite((nanoseconds + ROUNDER).to_bits() - ROUNDER.to_bits()))
    } else if nanoseconds == f64::INFINITY {
        Ok(Ticks::Endless)
    } else if nanoseconds > 0.0 {
        Ok(Ticks::Finite(nanoseconds as u64))
    } else if nanoseconds < 0.0 {
        Err(TimeError::Negative)
    } else {
        Err(TimeError::NotANumber)
    }
}

impl GameTime for f64 {
    const TOLERANCE: u32 = NANOSECOND_TOLERANCE;
    const UNIT: &'static str = "seconds";
    const ENDLESS: Self = f64::INFINITY;

    #[inline]
    fn to_ticks(self) -> Result<Ticks, TimeError> {
        // Only infinity itself is endless, not a finite value whose nanoseconds overflow.
        let overflows = self > 1e30 && self.is_finite();
        nanoseconds_to_ticks(if overflows { 1e30 } else { self * 1e9 })
    }

    #[inline]
    fn from_ticks(ticks: u64) -> Self {
        ticks as f64 / 1e9
    }
}

impl GameTime for f32 {
    const TOLERANCE: u32 = NANOSECOND_TOLERANCE;
    const UNIT: &'static str = "seconds";
    const ENDLESS: Self = f32::INFINITY;

    /// The `f32` nearest to a whole number of milliseconds counts as exactly that. Otherwise
    /// `0.3` would be 12 ns long, and an hour of such periods would lose its last pulse.
    #[inline]
    fn to_ticks(self) -> Result<Ticks, TimeError> {
        let seconds = f64::from(self);
        let milliseconds = (seconds * 1e3 + ROUNDER) - ROUNDER;
        let whole = (milliseconds * 1e-3) as f32 == self;
        nanoseconds_to_ticks(if whole { milliseconds * 1e6 } else { seconds * 1e9 })
    }

    #[inline]
    fn from_ticks(ticks: u64) -> Self {
        f64::from_ticks(ticks) as f32
    }
}

impl GameTime for Duration {
    const TOLERANCE: u32 = NANOSECOND_TOLERANCE;
    const UNIT: &'static str = "seconds";
    const ENDLESS: Self = Duration::MAX;

    #[inline]
    fn to_ticks(self) -> Result<Ticks, TimeError> {
        Ok(Ticks::Finite(self.as_nanos().try_into().unwrap_or(u64::MAX)))
    }

    #[inline]
    fn from_ticks(ticks: u64) -> Self {
        Duration::from_nanos(ticks)
    }
}

impl GameTime for u32 {
    const UNIT: &'static str = "turns";
    const ENDLESS: Self = u32::MAX;

    #[inline]
    fn to_ticks(self) -> Result<Ticks, TimeError> {
        Ok(Ticks::Finite(self.into()))
    }

    #[inline]
    fn from_ticks(ticks: u64) -> Self {
        ticks.try_into().unwrap_or(u32::MAX)
    }
}

impl GameTime for u64 {
    const UNIT: &'static str = "turns";
    const ENDLESS: Self = u64::MAX;

    #[inline]
    fn to_ticks(self) -> Result<Ticks, TimeError> {
        Ok(Ticks::Finite(self))
    }

    #[inline]
    fn from_ticks(ticks: u64) -> Self {
        ticks
    }
}
