//! Floats go into a text format as text: JSON has no infinity, and its parsers may round.

use core::{fmt, marker::PhantomData, str::FromStr};

use serde::de::{self, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy)]
struct Exact<F>(pub F);

impl<F: Serialize + fmt::Debug> Serialize for Exact<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&format_args!("{:?}", self.0))
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de, F: Deserialize<'de> + FromStr> Deserialize<'de> for Exact<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(Text(PhantomData)).map(Self)
        } else {
            F::deserialize(deserializer).map(Self)
        }
    }
}

/// Takes a bare number too, as a person would type it.
struct Text<F>(PhantomData<F>);

impl<F: FromStr> de::Visitor<'_> for Text<F> {
    type Value = F;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number in quotes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<F, E> {
        text.parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<F, E> {
        self.visit_str(&alloc::format!("{number:?}"))
    }

    fn visit_f32<E: de::Error>(self, number: f32) -> Result<F, E> {
        self.visit_str(&alloc::format!("{number:?}"))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<F, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<F, E> {
        self.visit_f64(number as f64)
    }
}

pub(crate) mod exact {
    use super::{Deserialize, Deserializer, Exact, FromStr, Serialize, Serializer, fmt};

    pub fn serialize<F: Serialize + fmt::Debug, S: Serializer>(
        number: &F,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Exact(number).serialize(serializer)
    }

    pub fn deserialize<'de, F: Deserialize<'de> + FromStr, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<F, D::Error> {
        Exact::deserialize(deserializer).map(|Exact(number)| number)
    }
}

pub(crate) mod exact_option {
    use super::super::Maybe;
    use super::{Deserialize, Deserializer, Exact, FromStr, Serialize, Serializer, fmt};

    pub fn serialize<F: Serialize + fmt::Debug, S: Serializer>(
        number: &Option<F>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Maybe::from(number.as_ref().map(Exact)).serialize(serializer)
    }

    pub fn deserialize<'de, F: Deserialize<'de> + FromStr, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<F>, D::Error> {
        Ok(Maybe::deserialize(deserializer)?.into_option().map(|Exact(number)| number))
    }
}
