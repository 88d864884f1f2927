use core::fmt;

/// Why a duration, a period or a time step cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum TimeError {
    /// It is NaN.
    NotANumber,
    /// It is below zero.
    Negative,
    /// It is zero, or within the time type's [tolerance](crate::GameTime::TOLERANCE) of zero.
    TooShort,
    /// It is an endless period, or a step that would take the clock past
    /// [`MAX_TICKS`](crate::MAX_TICKS).
    TooLong,
}

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotANumber => "the time is NaN",
            Self::Negative => "the time is negative",
            Self::TooShort => "the time is zero, or within the tolerance of zero",
            Self::TooLong => "the time is too long for the clock",
        })
    }
}

impl core::error::Error for TimeError {}
