//! A slot's state and timer, in the format that all save versions share.

use serde::{Deserialize, Serialize, Serializer};

use super::LoadError;
use super::checks::check_timer;
use crate::encoding::{Maybe, or_unit};
use crate::slot::{ExclusiveSlot, ExclusiveState};
use crate::time::{Countdown, Span};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "Held", deny_unknown_fields)]
#[serde(bound(serialize = "S: Serialize", deserialize = "S: Deserialize<'de>"))]
pub(super) struct SlotRecord<S> {
    #[serde(with = "or_unit", rename = "held")]
    state: S,
    #[serde(rename = "left")]
    remaining: Span,
    peak: Span,
}

/// A [`SlotRecord`] that does not require `Clone`.
#[derive(Serialize)]
#[serde(rename = "Held", bound = "S: Serialize")]
pub(super) struct SlotRecordRef<'a, S> {
    #[serde(serialize_with = "borrowed_or_unit", rename = "held")]
    state: &'a S,
    #[serde(rename = "left")]
    remaining: Span,
    peak: Span,
}

fn borrowed_or_unit<S: Serialize, To: Serializer>(state: &&S, to: To) -> Result<To::Ok, To::Error> {
    or_unit::serialize(*state, to)
}

impl<S: ExclusiveState> ExclusiveSlot<S> {
    pub(super) fn to_record(&self, now: u64) -> Maybe<SlotRecord<S>>
    where
        S: Clone,
    {
        let (remaining, peak) = (self.timer.remaining(now), self.timer.peak);
        self.state.clone().map(|state| SlotRecord { state, remaining, peak }).into()
    }

    pub(super) fn to_record_ref(&self) -> Maybe<SlotRecordRef<'_, S>> {
        let (remaining, peak) = (self.timer.remaining(0), self.timer.peak);
        self.state.as_ref().map(|state| SlotRecordRef { state, remaining, peak }).into()
    }

    pub(super) fn from_record(saved: Maybe<SlotRecord<S>>, now: u64) -> Result<Self, LoadError> {
        let Maybe::Some(SlotRecord { state, remaining, peak }) = saved else {
            return Ok(Self::new());
        };
        // With both zero, it is an expiry that `tick_all` has yet to yield.
        if [remaining, peak] != [Span::ZERO; 2] {
            check_timer::<S::Time>(remaining, peak)?;
        }
        Ok(Self { state: Some(state), timer: Countdown { end: remaining.after(now), peak } })
    }
}
