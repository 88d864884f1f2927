//! One wrapper for each of serde's roles: a seed, a deserializer, a visitor, and the access to a
//! list, a table or an enum. Each role wraps the next, so that every value in a file passes here.

use alloc::string::String;
use core::fmt::{self, Display};
use core::marker::PhantomData;

use serde::de::value::{MapDeserializer, StrDeserializer};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess,
    SeqAccess, Unexpected, VariantAccess, Visitor,
};

use super::mismatch::{Keywords, Mismatch, Requested};
use super::path::KeyPath;
use super::spelling::{excerpt, find_keyword};

/// The name of the newtype under which the game's own type begins.
pub(crate) const GAME_DATA: &str = "$statusfx::Data";

const ANY_SHAPE: &str = "$statusfx::AnyShape";

/// With its `arbitrary_precision` feature, serde_json gives a number as a table with this key. Any
/// crate in the game's build can turn that feature on.
const JSON_NUMBER: &str = "$serde_json::private::Number";

/// Reads a whole file.
pub(crate) fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(file: D) -> Result<T, D::Error> {
    let path = &KeyPath::default();
    let context = Context { path, depth: 0, in_data: false, requested: Requested::Any, keys: None };
    context.wrap(PhantomData).deserialize(file)
}

/// For a value that can be typed in several shapes. Every number reaches `visitor` as an `f64`, and
/// a table's keys as some of `fields`.
pub(crate) fn any_shape<'de, D: Deserializer<'de>, V: Visitor<'de>>(
    deserializer: D,
    fields: Keywords,
    visitor: V,
) -> Result<V::Value, D::Error> {
    deserializer.deserialize_struct(ANY_SHAPE, fields, visitor)
}

#[derive(Clone, Copy)]
struct Context<'a> {
    path: &'a KeyPath,
    /// The length of the path of the list or table that is being read.
    depth: usize,
    /// Within the game's own type, options, enums and tuples are written the format's own way.
    in_data: bool,
    requested: Requested,
    /// While a key or a variant's name is read: those that are known, if any are.
    keys: Option<Keywords>,
}

struct Reader<'a, Inner> {
    inner: Inner,
    context: Context<'a>,
}

impl<'a> Context<'a> {
    fn wrap<Inner>(self, inner: Inner) -> Reader<'a, Inner> {
        Reader { inner, context: self }
    }

    fn request<V>(self, requested: Requested, visitor: V) -> Reader<'a, V> {
        Self { requested, ..self }.wrap(visitor)
    }

    /// The context of the items of a list or a table that starts here.
    fn inside(self) -> Self {
        Self { depth: self.path.len(), keys: None, ..self }
    }

    fn error<E: Error>(self, mismatch: Mismatch, found: &dyn Display) -> E {
        let is_bad_key = self.keys.is_some() && matches!(mismatch, Mismatch::Expected(_));
        let key = if is_bad_key { " has a key that" } else { "" };
        self.path.error(format_args!("{key}{}", mismatch.describe(self.requested, found)))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Reader<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<S::Value, D::Error> {
        let Self { inner, context } = self;
        inner.deserialize(context.wrap(parser)).map_err(|error| context.path.add_to(error))
    }
}

/// Takes whatever is there, since a parser that is told what to expect refuses `5.0` for `5`.
macro_rules! read_any {
    ($($($method:ident)* => $requested:expr,)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.inner.deserialize_any(self.context.request($requested, visitor))
        }
    )*)*};
}

macro_rules! leave_to_parser {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method($($name,)* self.context.request(Requested::Any, visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Reader<'_, D> {
    type Error = D::Error;

    read_any! {
        deserialize_any deserialize_char deserialize_str deserialize_string deserialize_seq
        deserialize_map => Requested::Any,
        deserialize_bool => Requested::Bool,
        deserialize_f32 deserialize_f64 => Requested::Number,
        deserialize_u8 => Requested::Int(0, u8::MAX.into()),
        deserialize_u16 => Requested::Int(0, u16::MAX.into()),
        deserialize_u32 => Requested::Int(0, u32::MAX.into()),
        deserialize_u64 => Requested::Int(0, u64::MAX),
        deserialize_i8 => Requested::Int(i8::MIN.into(), i8::MAX as u64),
        deserialize_i16 => Requested::Int(i16::MIN.into(), i16::MAX as u64),
        deserialize_i32 => Requested::Int(i32::MIN.into(), i32::MAX as u64),
        deserialize_i64 => Requested::Int(i64::MIN, i64::MAX as u64),
    }

    leave_to_parser! {
        deserialize_i128() deserialize_u128() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit_struct(name: &'static str)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: &'static str, len: usize)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_ignored_any(visitor)
    }

    /// So a game with no type for `data` passes over it.
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        IgnoredAny::deserialize(self.inner)?;
        visitor.visit_unit()
    }

    /// RON writes a variant as a bare word, and a key with or without quotes.
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if let Requested::Keyword(_) = self.context.requested {
            return self.inner.deserialize_identifier(self.context.wrap(visitor));
        }
        self.deserialize_any(visitor)
    }

    /// A catalog's own fields need no `Some(..)` in RON.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if !self.context.in_data {
            return visitor.visit_some(self);
        }
        self.inner.deserialize_option(self.context.request(Requested::Any, visitor))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let context = Context { in_data: true, ..self.context };
        if name == GAME_DATA {
            return visitor.visit_newtype_struct(context.wrap(self.inner));
        }
        self.inner.deserialize_newtype_struct(name, context.request(Requested::Any, visitor))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Keywords,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let requested = if name == ANY_SHAPE { Requested::AnyShape } else { Requested::Table };
        self.inner.deserialize_any(self.context.request(requested(fields), visitor))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Keywords,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let visitor = self.context.request(Requested::Keyword(variants), visitor);
        if self.context.in_data {
            return self.inner.deserialize_enum(name, variants, visitor);
        }
        self.inner.deserialize_any(visitor)
    }
}

impl<'de, V: Visitor<'de>> Reader<'_, V> {
    /// Gives a single value to the type's visitor. The error is made here, so that the parser adds
    /// this value's line to it.
    fn visit_scalar<E: Error>(
        self,
        found: &dyn Display,
        visit: impl FnOnce(V) -> Result<V::Value, Mismatch>,
    ) -> Result<V::Value, E> {
        visit(self.inner).map_err(|mismatch| self.context.error(mismatch, found))
    }

    fn refuse<E: Error>(self, found: &dyn Display) -> Result<V::Value, E> {
        self.visit_scalar(found, |visitor| Err(Mismatch::invalid_type(Unexpected::Unit, &visitor)))
    }

    fn parse_number<E: Error>(self, text: &str) -> Result<V::Value, E> {
        match (text.parse(), text.parse(), text.parse()) {
            (Ok(number), ..) => self.visit_u64(number),
            (_, Ok(number), _) => self.visit_i64(number),
            (.., Ok(number)) => self.visit_f64(number),
            _ => self.refuse(&quoted(text)),
        }
    }
}

fn quoted(text: &str) -> impl Display {
    fmt::from_fn(move |f| write!(f, "\"{}\"", excerpt(text)))
}

macro_rules! visit_integers {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: Error>(self, number: $type) -> Result<V::Value, E> {
            match self.context.requested {
                Requested::AnyShape(_) => self.visit_f64(number as f64),
                _ => self.visit_scalar(&number, |visitor| visitor.$method(number)),
            }
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Reader<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    visit_integers!(visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128));

    fn visit_f64<E: Error>(self, number: f64) -> Result<V::Value, E> {
        // Past 2^53 it may not be the number that was typed.
        let is_integer = number as i64 as f64 == number && number.abs() <= (1u64 << 53) as f64;
        match self.context.requested {
            Requested::Int(..) if is_integer => self.visit_i64(number as i64),
            _ => self.visit_scalar(&number, |visitor| visitor.visit_f64(number)),
        }
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<V::Value, E> {
        self.visit_scalar(&flag, |visitor| visitor.visit_bool(flag))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<V::Value, E> {
        self.visit_scalar(&"bytes", |visitor| visitor.visit_bytes(bytes))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<V::Value, E> {
        let Context { path, requested, keys, in_data, .. } = self.context;
        let Some(keys) = keys else {
            return self.visit_scalar(&quoted(text), |visitor| match requested {
                Requested::Keyword(keywords) => visitor
                    .visit_enum(StrDeserializer::new(find_keyword(text, keywords).unwrap_or(text))),
                _ => visitor.visit_str(text),
            });
        };
        let key = find_keyword(text, keys).unwrap_or(text);
        // The game's type decides for itself whether it minds an unknown field.
        if !(keys.is_empty() || keys.contains(&key) || in_data || key == JSON_NUMBER) {
            return Err(self.context.error(Mismatch::Fields(keys), &excerpt(key)));
        }
        let value = match requested {
            Requested::Int(..) | Requested::Number => self.parse_number(key)?,
            _ => self.inner.visit_str(key).map_err(|mismatch| match mismatch {
                Mismatch::Fields(_) => self.context.error(mismatch, &excerpt(key)),
                _ => self.context.error(mismatch, &quoted(key)),
            })?,
        };
        path.push(key);
        Ok(value)
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        match self.context.requested {
            // RON writes a table with no fields as `()`.
            Requested::Table(_) => self.visit_scalar(&"nothing", |visitor| {
                visitor.visit_map(MapDeserializer::new(core::iter::empty::<((), ())>()))
            }),
            _ => self.visit_scalar(&"null or a bare word", Visitor::visit_unit),
        }
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.visit_scalar(&"None", Visitor::visit_none)
    }

    fn visit_some<D: Deserializer<'de>>(self, parser: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(self.context.wrap(parser))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, parser: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(self.context.wrap(parser))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        self.inner
            .visit_enum(self.context.wrap(access))
            .map_err(|error| self.context.path.add_to(error))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        match self.context.requested {
            Requested::Any | Requested::AnyShape(_) => {}
            Requested::Table(_) if self.context.in_data => {}
            _ => return self.refuse(&"a list"),
        }
        let items = self.context.inside().wrap(items);
        self.inner.visit_seq(items).map_err(|error| self.context.path.add_to(error))
    }

    fn visit_map<A: MapAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        let (context, requested) = (self.context.inside(), self.context.requested);
        let mut entries = Entries { inner, context, first_key: None };
        if matches!(requested, Requested::Number | Requested::Int(..) | Requested::AnyShape(_)) {
            let key: Option<String> = entries.next_key()?;
            context.path.truncate(context.depth);
            if key.as_deref() == Some(JSON_NUMBER) {
                return self.parse_number(&entries.inner.next_value::<String>()?);
            }
            entries.first_key = Some(key);
        }
        if !matches!(requested, Requested::Any | Requested::Table(_) | Requested::AnyShape([_, ..]))
        {
            return self.refuse(&"a table");
        }
        self.inner.visit_map(entries).map_err(|error| context.path.add_to(error))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Reader<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        self.context.path.truncate(self.context.depth);
        self.inner.next_element_seed(self.context.request(Requested::Any, seed))
    }
}

struct Entries<'a, A> {
    inner: A,
    context: Context<'a>,
    /// Set if it was read to see whether the table is a [`JSON_NUMBER`].
    first_key: Option<Option<String>>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        let keys = match self.context.requested {
            Requested::Table(fields) | Requested::AnyShape(fields) => fields,
            _ => &[],
        };
        self.context.path.truncate(self.context.depth);
        let seed = Context { keys: Some(keys), ..self.context }.wrap(seed);
        match self.first_key.take() {
            Some(key) => key.map(|key| seed.deserialize(StrDeserializer::new(&key))).transpose(),
            None => self.inner.next_key_seed(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(self.context.wrap(seed))
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Reader<'a, A> {
    type Error = A::Error;
    type Variant = Reader<'a, A::Variant>;

    fn variant_seed<S>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        let keys =
            if let Requested::Keyword(variants) = self.context.requested { variants } else { &[] };
        let seed = Context { keys: Some(keys), ..self.context }.wrap(seed);
        let (variant, fields) = self.inner.variant_seed(seed)?;
        Ok((variant, self.context.inside().request(Requested::Any, fields)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Reader<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(self.context.wrap(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, A::Error> {
        self.inner.tuple_variant(len, self.context.wrap(visitor))
    }

    fn struct_variant<V>(self, fields: Keywords, visitor: V) -> Result<V::Value, A::Error>
    where
        V: Visitor<'de>,
    {
        self.inner.struct_variant(fields, self.context.request(Requested::Table(fields), visitor))
    }
}
