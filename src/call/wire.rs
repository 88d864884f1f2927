//! Instance ids and the fields of an application, through serde.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Effect, InstanceId};
use crate::encoding::maybe;
use crate::time::Span;

impl Serialize for InstanceId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for InstanceId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = Some(u64::deserialize(deserializer)?).filter(|&id| id < Self::LIMIT);
        id.map(Self::new).ok_or_else(|| D::Error::custom("an instance's id must be below 2^40 - 1"))
    }
}

/// An application's duration, clamped to the range that the engine requires.
pub(super) mod duration {
    use super::{Deserializer, Effect, Serializer, Span, maybe};
    use crate::time::TimeError;

    type Duration = Option<Result<Span, TimeError>>;

    pub fn serialize<S: Serializer>(duration: &Duration, to: S) -> Result<S::Ok, S::Error> {
        maybe::serialize(duration, to)
    }

    pub fn deserialize<'de, E: Effect, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Duration, D::Error> {
        let check = |span: Span| match span.is_negligible::<E::Time>() {
            true => Err(TimeError::TooShort),
            false => Ok(span.plus(Span::ZERO)),
        };
        let duration: Duration = maybe::deserialize(from)?;
        Ok(duration.map(|duration| duration.and_then(check)))
    }
}

pub(crate) fn first_level() -> u8 {
    1
}
