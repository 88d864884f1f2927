//! What a type asks for, and how to tell a designer that the file has something else.

use alloc::{format, string::String, string::ToString};
use core::fmt::{self, Display};

use serde::de::{Deserialize, Deserializer, Error, Expected, Unexpected, Visitor};

use super::spelling::{Choices, excerpt};

pub(super) type Keywords = &'static [&'static str];

/// What a type has asked for.
#[derive(Clone, Copy)]
pub(super) enum Requested {
    Any,
    Bool,
    Number,
    /// With its minimum and maximum.
    Int(i64, u64),
    Keyword(Keywords),
    Table(Keywords),
    /// See [`any_shape`](super::any_shape).
    AnyShape(Keywords),
}

/// Why a type refused a value. A parser's own error would say "expected f64" or "expected struct
/// EffectEntry", which means nothing to a designer.
#[derive(Debug)]
pub(super) enum Mismatch {
    /// It takes this instead.
    Expected(String),
    /// It has only these fields.
    Fields(Keywords),
    /// It is one of these keywords.
    Variants(Keywords),
    Other(String),
}

impl Mismatch {
    /// The words that follow the path in the error.
    pub fn describe(self, requested: Requested, found: &dyn Display) -> String {
        let list = |keywords: Keywords| Choices(keywords.iter().copied());
        let expected = match self {
            Self::Expected(expected) => expected,
            Self::Fields(keys) => {
                let hint = "in TOML, a name with a dot in it needs quotes";
                return format!(" has no field `{found}`; it may have {} ({hint})", list(keys));
            }
            Self::Variants(keys) => {
                return format!(" must be one of {}, not {found}", list(keys));
            }
            Self::Other(message) => return format!(": {}", excerpt(&message)),
        };
        // A plain number type says only its own name, such as `u8`.
        let is_plain = !expected.contains(' ');
        let constraint = match requested {
            Requested::Bool => "true or false".into(),
            Requested::Number if is_plain => "a number".into(),
            Requested::Int(min, max) if is_plain => {
                format!("a whole number from {min} to {max}")
            }
            Requested::Keyword(keywords) => format!("one of {}, in quotes", list(keywords)),
            Requested::Table(fields) => format!("a table with any of {}", list(fields)),
            _ => expected,
        };
        format!(" must be {constraint}, not {found}")
    }
}

impl Error for Mismatch {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::Expected(expected.to_string())
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::Expected(expected.to_string())
    }

    fn unknown_variant(_: &str, variants: Keywords) -> Self {
        Self::Variants(variants)
    }

    fn unknown_field(_: &str, fields: Keywords) -> Self {
        Self::Fields(fields)
    }
}

impl Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl core::error::Error for Mismatch {}

/// The fields or the variants of `T`. Serde tells them only to a deserializer.
pub(crate) fn fields_of<'de, T: Deserialize<'de>>() -> Keywords {
    if let Err(Mismatch::Fields(fields)) = T::deserialize(FieldProbe) { fields } else { &[] }
}

struct FieldProbe;

impl<'de> Deserializer<'de> for FieldProbe {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Mismatch> {
        Err(Mismatch::Fields(&[]))
    }

    fn deserialize_struct<V>(self, _: &str, fields: Keywords, _: V) -> Result<V::Value, Mismatch>
    where
        V: Visitor<'de>,
    {
        Err(Mismatch::Fields(fields))
    }

    fn deserialize_enum<V>(self, _: &str, variants: Keywords, _: V) -> Result<V::Value, Mismatch>
    where
        V: Visitor<'de>,
    {
        Err(Mismatch::Fields(variants))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}
