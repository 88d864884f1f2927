use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::time::{GameTime, MAX_TICKS, Moment, NEVER, Span, due_limit};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Length {
    Ticks(u64),
    Endless,
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Self::ENDLESS { Length::Endless } else { Length::Ticks(self.ticks()) }
            .serialize(serializer)
    }
}

/// Its range depends on the time type, so whoever takes it in checks that.
impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Length::deserialize(deserializer)? {
            Length::Ticks(ticks) => Self::between(0, ticks.min(NEVER - 1)),
            Length::Endless => Self::ENDLESS,
        })
    }
}

/// As its ticks.
impl<T: GameTime> Serialize for Moment<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.ticks().serialize(serializer)
    }
}

impl<'de, T: GameTime> Deserialize<'de> for Moment<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ticks = Some(u64::deserialize(deserializer)?);
        let moment = ticks.filter(|&ticks| ticks <= due_limit::<T>(MAX_TICKS)).map(Self::new);
        moment.ok_or_else(|| D::Error::custom("the moment is past the end of the clock"))
    }
}
