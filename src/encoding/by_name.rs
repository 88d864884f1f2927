//! Tags and signals go by name, or by number if they have none, and need no serde of their own.

use alloc::{borrow::Cow, string::String, string::ToString};

use serde::{Deserialize, Deserializer, Serializer, de::Error};

use crate::kinds::{Kind, Name, given_name};

pub fn write<K: Kind>(value: &K) -> Cow<'static, str> {
    given_name::<K>(value.kind()).map_or_else(|| value.kind().to_string().into(), Cow::Borrowed)
}

/// `name` says which [`Name`], if any, a text that is no variant's stands for.
pub fn read<K: Kind>(text: &str, name: impl FnOnce(&str) -> Option<Name>) -> Option<K> {
    K::from_kind(match K::NAMES.iter().position(|&variant| variant == text) {
        Some(kind) => kind as u64,
        None if K::OPEN => name(text)?.kind(),
        None => text.parse().ok()?,
    })
}

pub fn serialize<K: Kind, S: Serializer>(value: &K, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&write(value))
}

pub fn deserialize<'de, K: Kind, D: Deserializer<'de>>(deserializer: D) -> Result<K, D::Error> {
    let text = String::deserialize(deserializer)?;
    read(&text, Name::stray).ok_or_else(|| D::Error::unknown_variant(&text, K::NAMES))
}
