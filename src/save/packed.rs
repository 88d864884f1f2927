//! An entity's record as a save keeps it: bytes that leave out whatever is as usual, and beside them
//! the sources, which only serde can write. A binary format gets those, and a text format gets the
//! record field by field.

use alloc::vec::Vec;
use core::{fmt, marker::PhantomData};

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeSeed, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::LoadError;
use super::label::Label;
use super::layout::{Pack, Reader, Writer};
use crate::state::Record;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Packed<Src> {
    pub bytes: Vec<u8>,
    pub sources: Vec<Src>,
}

impl<Src> Packed<Src> {
    pub fn new(mut record: Record<Label<'_>, Src>) -> Self {
        let bytes = Vec::with_capacity(8 + 24 * record.effects.len());
        let mut writer = Writer { bytes, sources: Vec::new() };
        record.pack(&mut writer);
        Self { bytes: writer.bytes, sources: writer.sources }
    }

    pub fn record(&self) -> Result<Record<Label<'_>, Src>, LoadError>
    where
        Src: Clone,
    {
        unpack(&self.bytes, self.sources.iter().cloned())
    }
}

/// Reads a record that uses up both the bytes and the sources.
pub(super) fn unpack<'a, Src, R: Pack<'a, Src>>(
    bytes: &'a [u8],
    mut sources: impl Iterator<Item = Src>,
) -> Result<R, LoadError> {
    let mut reader = Reader { bytes, sources: &mut sources };
    let record = R::unpack(&mut reader);
    let complete = record.filter(|_| reader.bytes.is_empty() && reader.sources.next().is_none());
    complete.ok_or_else(|| LoadError::new("the packed effects are damaged"))
}

impl<Src: Clone + Serialize> Serialize for Packed<Src> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return self.record().map_err(ser::Error::custom)?.serialize(serializer);
        }
        (Bytes(&self.bytes), &self.sources).serialize(serializer)
    }
}

/// A plain slice would go through serde a byte at a time.
struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl<'de, Src: Deserialize<'de>> Deserialize<'de> for Packed<Src> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Form::deserialize(deserializer)? {
            Form::Fields(record) => Self::new(record),
            Form::Packed(packed) => packed,
        })
    }
}

/// A record `R` in either form. What the input holds decides which, since under `flatten` or `tag`
/// a binary format claims to be text.
pub(super) enum Form<R, Src> {
    Fields(R),
    Packed(Packed<Src>),
}

impl<'de, R: Deserialize<'de>, Src: Deserialize<'de>> Deserialize<'de> for Form<R, Src> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_struct("Record", &[], FormVisitor(PhantomData))
        } else {
            deserializer.deserialize_tuple(2, FormVisitor(PhantomData))
        }
    }
}

struct FormVisitor<R, Src>(PhantomData<(R, Src)>);

impl<'de, R: Deserialize<'de>, Src: Deserialize<'de>> Visitor<'de> for FormVisitor<R, Src> {
    type Value = Form<R, Src>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity's effects")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        R::deserialize(MapAccessDeserializer::new(fields)).map(Form::Fields)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rest: A) -> Result<Self::Value, A::Error> {
        match rest.next_element()?.ok_or_else(|| A::Error::invalid_length(0, &self))? {
            First::Number(first) => {
                let fields = PutBack { first: Some(first), rest };
                R::deserialize(SeqAccessDeserializer::new(fields)).map(Form::Fields)
            }
            First::Bytes(bytes) => {
                let sources = Sources { list: Vec::new(), max_len: bytes.len() };
                let sources = rest.next_element_seed(sources)?;
                let sources = sources.ok_or_else(|| A::Error::invalid_length(1, &self))?;
                Ok(Form::Packed(Packed { bytes, sources }))
            }
        }
    }
}

/// How a list begins: with the packed bytes, or with `next_id` if it is a record's fields.
enum First {
    Bytes(Vec<u8>),
    Number(u64),
}

impl<'de> Deserialize<'de> for First {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(FirstVisitor)
        } else {
            deserializer.deserialize_byte_buf(FirstVisitor)
        }
    }
}

struct FirstVisitor;

impl Visitor<'_> for FirstVisitor {
    type Value = First;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("packed effects")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<First, E> {
        Ok(First::Bytes(bytes.into()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<First, E> {
        Ok(First::Number(number))
    }
}

/// A list whose first number has been read already.
struct PutBack<A> {
    first: Option<u64>,
    rest: A,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for PutBack<A> {
    type Error = A::Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, A::Error> {
        match self.first.take() {
            Some(first) => seed.deserialize(first.into_deserializer()).map(Some),
            None => self.rest.next_element_seed(seed),
        }
    }
}

/// A list with a bound on its length. Sources such as `()` take no bytes, so the end of the input
/// would never stop a count of billions.
struct Sources<Src> {
    list: Vec<Src>,
    max_len: usize,
}

impl<'de, Src: Deserialize<'de>> DeserializeSeed<'de> for Sources<Src> {
    type Value = Vec<Src>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Src>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, Src: Deserialize<'de>> Visitor<'de> for Sources<Src> {
    type Value = Vec<Src>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no more sources than the packed effects have bytes")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Vec<Src>, A::Error> {
        while let Some(source) = list.next_element()? {
            self.list.push(source);
            if self.list.len() > self.max_len {
                return Err(A::Error::invalid_length(self.list.len(), &self));
            }
        }
        Ok(self.list)
    }
}
