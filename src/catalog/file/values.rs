//! Single values, each in the shapes that it may be typed in.

use alloc::sync::Arc;
use core::{fmt, marker::PhantomData, ops::Deref};

use serde::de::value::MapAccessDeserializer;
use serde::de::{
    Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor,
};
use smallvec::SmallVec;

use super::super::read::{GAME_DATA, any_shape, fields_of, is_same_keyword};
use super::collections::read_list;

/// A value that a word or a number can stand for.
pub(crate) trait Shorthand: Sized {
    /// What it may be, to follow "must be".
    const CONSTRAINT: &str;
    /// Whether its table holds one key, which names a variant.
    const IS_ENUM: bool = false;

    fn from_keyword(_: &str) -> Option<Self> {
        None
    }

    fn from_number(_: f64) -> Option<Self> {
        None
    }

    fn from_list<'de, A: SeqAccess<'de>>(_: A) -> Result<Self, A::Error> {
        Err(Error::invalid_type(Unexpected::Other("a list"), &Self::CONSTRAINT))
    }
}

/// A table, or the word or number that stands for it.
pub(crate) struct Short<T>(pub T);

impl<'de, T: Shorthand + Deserialize<'de>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        any_shape(deserializer, fields_of::<T>(), Shapes::<T, T>(|table| table)).map(Self)
    }
}

/// The table of a value that is never one.
#[derive(serde::Deserialize)]
enum NoTable {}

macro_rules! never_a_table {
    ($($name:ident)*) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                any_shape(deserializer, &[], Shapes(|table: NoTable| match table {}))
            }
        }
    )*};
}

never_a_table!(Text Count LevelNumber Length Lifetime Amount);

struct Shapes<T, Table>(fn(Table) -> T);

impl<'de, T: Shorthand, Table: Deserialize<'de>> Visitor<'de> for Shapes<T, Table> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::CONSTRAINT)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        T::from_keyword(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        T::from_number(number).ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::from_list(items)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<T, A::Error> {
        let table = Table::deserialize(MapAccessDeserializer::new(&mut entries))?;
        // An enum stops at its first key, and the TOML parser would pass over the rest.
        if T::IS_ENUM && entries.next_key::<IgnoredAny>()?.is_some() {
            return Err(Error::custom("its table can hold only one key"));
        }
        Ok(self.0(table))
    }
}

/// A name. It becomes a `Name` only once its whole file has been read.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Text(SmallVec<u8, 24>);

impl Text {
    pub const MAX_BYTES: usize = 256;

    pub fn new(text: &str) -> Option<Self> {
        let fits = (1..=Self::MAX_BYTES).contains(&text.len()) && !text.contains(char::is_control);
        fits.then(|| Self(SmallVec::from(text.as_bytes())))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        str::from_utf8(&self.0).expect("it was made from text")
    }
}

impl Shorthand for Text {
    const CONSTRAINT: &str = "a name in quotes, of 1 to 256 bytes and no control character";

    fn from_keyword(text: &str) -> Option<Self> {
        Self::new(text)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Count(pub u32);

impl Shorthand for Count {
    const CONSTRAINT: &str = "a whole number from 1 to 4294967295";

    fn from_number(number: f64) -> Option<Self> {
        (number >= 1.0 && f64::from(number as u32) == number).then_some(Self(number as u32))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LevelNumber(pub u8);

impl Shorthand for LevelNumber {
    const CONSTRAINT: &str = "a whole number from 1 to 255";

    fn from_number(number: f64) -> Option<Self> {
        Count::from_number(number)?.0.try_into().ok().map(Self)
    }
}

/// A length of time.
#[derive(Clone, Copy)]
pub(crate) enum Length {
    Of(f64),
    UntilRemoved,
}

impl Shorthand for Length {
    const CONSTRAINT: &str = "a number, or \"until_removed\"";

    fn from_keyword(keyword: &str) -> Option<Self> {
        is_same_keyword(keyword, "until_removed").then_some(Self::UntilRemoved)
    }

    fn from_number(number: f64) -> Option<Self> {
        Some(Self::Of(number))
    }
}

/// An effect's own `duration`.
#[derive(Clone, Copy)]
pub(crate) struct Lifetime {
    /// An instant effect has none.
    pub duration: Option<Length>,
}

impl Shorthand for Lifetime {
    const CONSTRAINT: &str = "a number, \"until_removed\" or \"instant\"";

    fn from_keyword(keyword: &str) -> Option<Self> {
        let duration = Length::from_keyword(keyword);
        (duration.is_some() || is_same_keyword(keyword, "instant")).then_some(Self { duration })
    }

    fn from_number(number: f64) -> Option<Self> {
        Some(Self { duration: Length::from_number(number) })
    }
}

/// A list of numbers. One alone stands for a list of one.
pub(crate) struct Amount(pub SmallVec<f64, 1>);

impl Amount {
    pub const MAX_LEN: usize = 1024;
}

impl Shorthand for Amount {
    const CONSTRAINT: &str = "a number, or a list of numbers";

    fn from_number(number: f64) -> Option<Self> {
        Some(Self([number].into()))
    }

    fn from_list<'de, A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        read_list(Self::MAX_LEN, items).map(Self)
    }
}

/// The game's own type, shared by every catalog that is made from the file.
pub(crate) struct Data<D>(pub Arc<D>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Data<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Inner<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Inner<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the game's data")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<T, D::Error> {
                T::deserialize(inner)
            }
        }

        let data = deserializer.deserialize_newtype_struct(GAME_DATA, Inner(PhantomData))?;
        Ok(Self(Arc::new(data)))
    }
}
