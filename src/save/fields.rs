//! An effect's fields as text, which a later build can read or skip whatever the format of the save.
//!
//! The text is `:` and the fields of a named variant, or `=` and a whole value, as a
//! [plain value](super::plain_value) in RON. Any other text is from format 2 or 3, which wrote the effect
//! itself in RON and left out the variant of a named one.

use alloc::format;
use alloc::string::{String, ToString};

use serde::{Serialize, de::DeserializeOwned};

use super::plain_value::{PlainSerializer, PlainValue};
use crate::kinds::{Kind, given_name};

/// It leaves out the variant if that is the effect's `name`.
pub(super) fn write_fields(effect: &impl Serialize, name: Option<&str>) -> ron::Result<String> {
    let value = effect.serialize(PlainSerializer)?;
    let fields = value
        .as_variant()
        .filter(|variant| Some(variant.0) == name && matches!(value, PlainValue::Map(_)));
    let (prefix, value) = fields.map_or(('=', &value), |variant| (':', variant.1));
    Ok(format!("{prefix}{}", ron::to_string(value)?))
}

/// `None` for an older format.
fn parse(text: &str) -> Result<Option<PlainValue>, String> {
    let value = text.strip_prefix([':', '=']).map(ron::from_str).transpose();
    value.map_err(|error| error.code.to_string())
}

/// Splits `Burn(damage:7)` at the bracket. Any other text has no variant before it.
fn split_variant(text: &str) -> (&str, &str) {
    let is_in_name = |c: char| c.is_alphanumeric() || "_#.+-".contains(c);
    let end = text.find(|c| !is_in_name(c)).filter(|&end| text[end..].starts_with('('));
    text.split_at(end.unwrap_or(0))
}

/// The variant that a whole value names.
pub(super) fn find_variant(text: &str) -> Option<String> {
    match parse(text).ok()? {
        Some(value) => value.as_variant().map(|variant| variant.0.into()),
        None => Some(split_variant(text).0).filter(|name| !name.is_empty()).map(String::from),
    }
}

/// What serde calls the variants of `E`, if that is an enum.
pub(super) fn variants<E: DeserializeOwned>() -> &'static [&'static str] {
    match ron::from_str::<E>("_none_").map_err(|error| error.code) {
        Err(ron::Error::NoSuchEnumVariant { expected, .. }) => expected,
        _ => &[],
    }
}

fn read_whole<E: DeserializeOwned>(text: &str, value: Option<PlainValue>) -> Result<E, String> {
    let effect =
        value.map_or_else(|| ron::from_str(text).map_err(|error| error.code), E::deserialize);
    effect.map_err(|error| error.to_string())
}

/// Reads an effect that has no name. It is `None` if the enum no longer has its variant.
pub(super) fn read_unnamed<E: DeserializeOwned>(text: &str) -> Result<Option<E>, String> {
    read_whole(text, parse(text)?).map(Some).or_else(|error| {
        let (variant, known) = (find_variant(text), variants::<E>());
        let is_gone = !known.is_empty() && !known.contains(&variant.as_deref().unwrap_or(text));
        if is_gone { Ok(None) } else { Err(error) }
    })
}

/// Reads `text` as an effect of this kind, whatever serde calls that.
pub(super) fn read_fields<E: Kind + DeserializeOwned>(kind: u64, text: &str) -> Result<E, String> {
    let read = |text: &str, value| match read_whole::<E>(text, value)? {
        effect if effect.kind() == kind => Ok(effect),
        _ => Err(String::from("they belong to another effect")),
    };
    let (value, is_whole) = (parse(text)?, text.starts_with('='));
    let fields = value
        .as_ref()
        .map(|value| value.as_variant().filter(|_| is_whole).map_or(value, |variant| variant.1));
    // A variant that had no fields may have gained some with defaults.
    let old_fields = if text.is_empty() { "()" } else { split_variant(text).1 };
    let as_variant = |name: &str| {
        read(
            &format!("r#{name}{old_fields}"),
            fields.map(|fields| PlainValue::from_variant(name, fields.clone())),
        )
    };
    let as_whole = || read(old_fields, value.clone());
    let as_named = || as_variant(given_name::<E>(kind).unwrap_or("_"));
    let as_renamed = || variants::<E>().iter().find_map(|name| as_variant(name).ok());
    let first = if is_whole { as_whole() } else { as_named() };
    first.or_else(|error| {
        as_named().ok().or_else(as_renamed).or_else(|| as_whole().ok()).ok_or(error)
    })
}
