use core::fmt;

use crate::save::LoadError;
use crate::time::TimeError;

pub(super) const MAX_PENDING_CALLS: usize = 1024;

/// Why a [`PredictedSet`](crate::PredictedSet) refused a call or a packet. It is as it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PredictionError {
    /// 1,024 calls are pending, since the server has stopped acknowledging them.
    TooManyPending,
    /// A call's sequence number is below an earlier call's, or is already acknowledged.
    BadSequenceNumber {
        /// The number that was passed.
        given: u64,
        /// The least that would be accepted.
        min: u64,
    },
    /// The server's rules differ from the client's.
    OtherRules,
    /// The `age` is NaN, negative or too large.
    BadAge(TimeError),
    /// The packet's state is damaged, or counts time in another unit.
    BadPacket(LoadError),
}

impl fmt::Display for PredictionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyPending => write!(
                f,
                "the server has not acknowledged the last {MAX_PENDING_CALLS} predicted calls"
            ),
            Self::BadSequenceNumber { given, min } => {
                write!(f, "`sequence_number` must be at least {min}, got {given}")
            }
            Self::OtherRules => {
                f.write_str("the packet was made under other rules than the client has")
            }
            Self::BadAge(error) => write!(f, "invalid `age`: {error}"),
            Self::BadPacket(error) => write!(f, "invalid packet: {error}"),
        }
    }
}

impl core::error::Error for PredictionError {}
