//! A value in the shapes that JSON gives it, but with nothing lost.
//!
//! A struct is a map, a newtype is its content, and a variant is its name or a map from that to its fields.
//! So tagged, untagged and flattened types read as they do from JSON. Unlike JSON, it keeps `Some`, bytes,
//! 128-bit integers, NaN, and map keys of any type. `ron::Value` would lose the order of a map.

mod deserializer;
mod serializer;

use alloc::{boxed::Box, vec, vec::Vec};
use core::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) use serializer::PlainSerializer;

#[derive(Clone)]
pub(super) enum PlainValue {
    Scalar(ron::Value),
    Some(Box<Self>),
    Seq(Vec<Self>),
    Map(Vec<(Self, Self)>),
}

impl PlainValue {
    pub const UNIT: Self = Self::Scalar(ron::Value::Unit);
    const NONE: Self = Self::Scalar(ron::Value::Option(None));

    fn from_scalar(scalar: impl Into<ron::Value>) -> Self {
        Self::Scalar(scalar.into())
    }

    pub fn from_variant(name: &str, fields: Self) -> Self {
        Self::Map(vec![(Self::from_scalar(name), fields)])
    }

    /// The name and the fields, if it has the shape of a variant.
    pub fn as_variant(&self) -> Option<(&str, &Self)> {
        match self {
            Self::Scalar(ron::Value::String(name)) => Some((name, const { &Self::UNIT })),
            Self::Map(map) if let [(Self::Scalar(ron::Value::String(name)), fields)] = &map[..] => {
                Some((name, fields))
            }
            _ => None,
        }
    }
}

impl Serialize for PlainValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(scalar) => scalar.serialize(serializer),
            Self::Some(value) => serializer.serialize_some(value),
            Self::Seq(items) => serializer.collect_seq(items),
            Self::Map(map) => serializer.collect_map(map.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl<'de> Deserialize<'de> for PlainValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PlainVisitor)
    }
}

struct PlainVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: Error>(self, scalar: $type) -> Result<PlainValue, E> {
            Ok(PlainValue::from_scalar(scalar))
        }
    )*};
}

impl<'de> Visitor<'de> for PlainVisitor {
    type Value = PlainValue;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an effect's fields")
    }

    visit_scalars! {
        visit_bool: bool, visit_i64: i64, visit_i128: i128, visit_u64: u64, visit_u128: u128,
        visit_f64: f64, visit_str: &str, visit_bytes: &[u8]
    }

    fn visit_unit<E: Error>(self) -> Result<PlainValue, E> {
        Ok(PlainValue::UNIT)
    }

    fn visit_none<E: Error>(self) -> Result<PlainValue, E> {
        Ok(PlainValue::NONE)
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<PlainValue, D::Error> {
        Box::deserialize(value).map(PlainValue::Some)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<PlainValue, A::Error> {
        let items = core::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(PlainValue::Seq)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<PlainValue, A::Error> {
        let entries = core::iter::from_fn(|| map.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(PlainValue::Map)
    }
}
