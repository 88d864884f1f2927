use alloc::{borrow::Cow, format};

use serde::{Deserialize, Serialize};

use super::LoadError;
use crate::time::GameTime;

/// A [`GameTime::UNIT`]. The usual two take one byte in a binary format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TimeUnit {
    Seconds,
    Turns,
    Other(Cow<'static, str>),
}

impl TimeUnit {
    pub fn of<T: GameTime>() -> Self {
        let usual = [Self::Seconds, Self::Turns].into_iter().find(|unit| unit.name() == T::UNIT);
        usual.unwrap_or(Self::Other(T::UNIT.into()))
    }

    pub fn check<T: GameTime>(&self) -> Result<(), LoadError> {
        if self.name() == T::UNIT {
            return Ok(());
        }
        let (saved, own) = (self.name().escape_debug(), T::UNIT);
        Err(LoadError::new(format!("the save counts time in {saved}, and this game in {own}")))
    }

    fn name(&self) -> &str {
        match self {
            Self::Seconds => f32::UNIT,
            Self::Turns => u32::UNIT,
            Self::Other(name) => name,
        }
    }
}
