//! Values that may be absent, or may hold nothing.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Not an `Option`: serde reads a missing one as `None`, and JSON confuses `None` with `Some(())`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Maybe<T> {
    None,
    Some(T),
}

impl<T> From<Option<T>> for Maybe<T> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::None, Self::Some)
    }
}

impl<T> Maybe<T> {
    pub fn into_option(self) -> Option<T> {
        if let Self::Some(value) = self { Some(value) } else { None }
    }
}

pub(crate) mod maybe {
    use super::{Deserialize, Deserializer, Maybe, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(
        option: &Option<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Maybe::from(option.as_ref()).serialize(serializer)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<T>, D::Error> {
        Maybe::deserialize(deserializer).map(Maybe::into_option)
    }
}

/// For a value of the game's. TOML has no unit, so in a text format that is the text `()`.
pub(crate) mod or_unit {
    use serde::de::IgnoredAny;

    use super::{Deserialize, Deserializer, Serialize, Serializer};

    const UNIT: &str = "()";

    pub fn serialize<T: Serialize, S: Serializer>(
        value: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let may_be_unit = size_of::<T>() == 0 && serializer.is_human_readable();
        if may_be_unit && ron::to_string(value).is_ok_and(|text| text == UNIT) {
            return serializer.serialize_str(UNIT);
        }
        value.serialize(serializer)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        let may_be_unit = size_of::<T>() == 0 && deserializer.is_human_readable();
        if may_be_unit && let Ok(unit) = ron::from_str(UNIT) {
            // A real unit comes from version 1, and from a binary format under `flatten` or `tag`.
            return IgnoredAny::deserialize(deserializer).map(|_| unit);
        }
        T::deserialize(deserializer)
    }
}

/// [`maybe`] and [`or_unit`] together.
pub(crate) mod any_option {
    use super::{Deserialize, Deserializer, Maybe, Serialize, Serializer, or_unit};

    struct OrUnit<T>(T);

    impl<T: Serialize> Serialize for OrUnit<&T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            or_unit::serialize(self.0, serializer)
        }
    }

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for OrUnit<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            or_unit::deserialize(deserializer).map(Self)
        }
    }

    pub fn serialize<T: Serialize, S: Serializer>(
        option: &Option<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Maybe::from(option.as_ref().map(OrUnit)).serialize(serializer)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<T>, D::Error> {
        Ok(Maybe::deserialize(deserializer)?.into_option().map(|OrUnit(value)| value))
    }
}
