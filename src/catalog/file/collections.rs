//! Lists and tables that refuse to grow past their limits. Most hold one item, and allocations are
//! most of what loading costs.

use alloc::{collections::BTreeSet, vec::Vec};
use core::{fmt, marker::PhantomData};

use serde::de::value::{F64Deserializer, MapAccessDeserializer, StrDeserializer};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use smallvec::SmallVec;

use super::super::read::{any_shape, fields_of};
use super::Text;

type Items<T> = SmallVec<T, 1>;

/// Up to `MAX_LEN` items. One alone stands for a list of one.
pub(crate) struct List<T, const MAX_LEN: usize>(pub Items<T>);

impl<'de, T: Deserialize<'de>, const MAX_LEN: usize> Deserialize<'de> for List<T, MAX_LEN> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        any_shape(deserializer, fields_of::<T>(), OneOrMany(MAX_LEN, PhantomData)).map(Self)
    }
}

struct OneOrMany<T>(usize, PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMany<T> {
    type Value = Items<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = if fields_of::<T>().is_empty() { "a name in quotes" } else { "a table" };
        write!(f, "{item}, or a list of at most {}", self.0)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Items<T>, E> {
        Ok([T::deserialize(StrDeserializer::new(text))?].into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Items<T>, E> {
        Ok([T::deserialize(F64Deserializer::new(number))?].into())
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Items<T>, A::Error> {
        Ok([T::deserialize(MapAccessDeserializer::new(entries))?].into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Items<T>, A::Error> {
        read_list(self.0, items)
    }
}

pub(super) fn read_list<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
    max_len: usize,
    mut items: A,
) -> Result<Items<T>, A::Error> {
    let mut list = Items::new();
    while let Some(item) = items.next_element()? {
        if list.len() == max_len {
            return Err(Error::custom(format_args!("a list can hold at most {max_len}")));
        }
        list.push(item);
    }
    Ok(list)
}

/// Up to `MAX_LEN` entries under names that the file chooses. They are sorted, since parsers differ in
/// the order that they give.
pub(crate) struct Named<T, const MAX_LEN: usize>(Vec<(Text, T)>);

impl<T, const MAX_LEN: usize> Named<T, MAX_LEN> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, entry)| (&**name, entry))
    }
}

impl<'de, T: Deserialize<'de>, const MAX_LEN: usize> Deserialize<'de> for Named<T, MAX_LEN> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(1)))
    }
}

impl<'de, T: Deserialize<'de>, const MAX_LEN: usize> Visitor<'de> for Named<T, MAX_LEN> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a table of at most {MAX_LEN} entries by name, such as {{ a = {{}}, b = {{}} }}")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        // Empty while the names rise, since none can have come twice.
        let mut seen = BTreeSet::new();
        while let Some(name) = entries.next_key::<Text>()? {
            if self.0.len() == MAX_LEN {
                return Err(Error::custom(format_args!("its table can hold at most {MAX_LEN}")));
            }
            if seen.is_empty() && self.0.last().is_some_and(|(last, _)| *last >= name) {
                seen.extend(self.0.iter().map(|(name, _)| name.clone()));
            }
            if !seen.is_empty() && !seen.insert(name.clone()) {
                return Err(Error::custom(format_args!("duplicate name, `{}`", &*name)));
            }
            self.0.push((name, entries.next_value()?));
        }
        if !seen.is_empty() {
            self.0.sort_by_cached_key(|(name, _)| name.clone());
        }
        Ok(self)
    }
}
