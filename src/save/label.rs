//! An effect as a save holds it: by name, so that any later build can follow it or pass it by.

use alloc::{borrow::Cow, format, string::String};
use core::fmt;

use serde::de::{self, Error, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::LoadError;
use super::fields::{find_variant, write_fields};
use crate::kinds::{Kind, given_name};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Label<'a> {
    /// Empty for a kind that has none.
    pub name: Cow<'a, str>,
    /// See [`fields`](super::fields). Empty for a named variant that has none.
    pub fields: Cow<'a, str>,
}

impl<'a> Label<'a> {
    pub fn named(name: impl Into<Cow<'a, str>>) -> Self {
        Self { name: name.into(), fields: "".into() }
    }

    pub fn of<E: Kind + Serialize>(effect: &E) -> Result<Self, LoadError> {
        let name = given_name::<E>(effect.kind());
        if let Some(name) = name.filter(|_| E::from_kind(effect.kind()).is_some()) {
            return Ok(Self::named(name));
        }
        let fields = write_fields(effect, name)
            .map_err(|error| LoadError::new(format!("`{effect:?}` cannot be saved: {error}")))?;
        Ok(Self { name: name.unwrap_or("").into(), fields: fields.into() })
    }

    /// For a person to read.
    pub fn title(&self) -> Cow<'_, str> {
        match &*self.name {
            "" => find_variant(&self.fields).map_or(Cow::Borrowed(&self.fields), Cow::Owned),
            name => name.into(),
        }
    }
}

/// Labels effects for a save, and keeps the first failure for the end.
#[derive(Default)]
pub(super) struct LabelWriter(Option<LoadError>);

impl LabelWriter {
    pub fn label<E: Kind + Serialize>(&mut self, effect: &E) -> Label<'static> {
        Label::of(effect).unwrap_or_else(|error| {
            self.0.get_or_insert(error);
            Label::named("")
        })
    }

    pub fn finish<T>(self, save: T) -> Result<T, LoadError> {
        self.0.map_or(Ok(save), Err)
    }
}

/// In a text format, a name alone is a string.
impl Serialize for Label<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() && self.fields.is_empty() {
            return self.name.serialize(serializer);
        }
        (&self.name, &self.fields).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Label<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(LabelVisitor)
        } else {
            deserializer.deserialize_tuple(2, LabelVisitor)
        }
    }
}

struct LabelVisitor;

impl<'de> de::Visitor<'de> for LabelVisitor {
    type Value = Label<'static>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an effect's name, or its name and its fields")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        Ok(Label::named(String::from(name)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Self::Value, A::Error> {
        let mut next = |index| {
            elements.next_element::<String>()?.ok_or_else(|| A::Error::invalid_length(index, &self))
        };
        Ok(Label { name: next(0)?.into(), fields: next(1)?.into() })
    }
}
