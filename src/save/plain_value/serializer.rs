//! Makes a plain value of any type.

use alloc::{boxed::Box, string::ToString, vec::Vec};

use ron::Error;
use serde::ser::{self, Serialize, Serializer};

use super::PlainValue::{self, Seq};

pub(in crate::save) struct PlainSerializer;

/// A list or a map under construction. A map's keys and values alternate.
pub(in crate::save) struct Compound {
    variant: Option<&'static str>,
    items: Vec<PlainValue>,
}

impl Compound {
    fn push(&mut self, item: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        item.serialize(PlainSerializer).map(|item| self.items.push(item))
    }
}

type Output = Result<PlainValue, Error>;
type Name = &'static str;

macro_rules! serialize_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, scalar: $type) -> Output {
            Ok(PlainValue::from_scalar(scalar))
        }
    )*};
}

macro_rules! begin_compounds {
    ($($trait:ident: $method:ident($($parameter:tt: $type:ty),*) = $variant:expr;)*) => {$(
        type $trait = Compound;

        fn $method(self, $($parameter: $type),*) -> Result<Compound, Error> {
            Ok(Compound { variant: $variant, items: Vec::new() })
        }
    )*};
}

impl Serializer for PlainSerializer {
    type Ok = PlainValue;
    type Error = Error;

    begin_compounds! {
        SerializeSeq: serialize_seq(_: Option<usize>) = None;
        SerializeTuple: serialize_tuple(_: usize) = None;
        SerializeTupleStruct: serialize_tuple_struct(_: Name, _: usize) = None;
        SerializeTupleVariant: serialize_tuple_variant(_: Name, _: u32, name: Name, _: usize) = Some(name);
        SerializeMap: serialize_map(_: Option<usize>) = None;
        SerializeStruct: serialize_struct(_: Name, _: usize) = None;
        SerializeStructVariant: serialize_struct_variant(_: Name, _: u32, name: Name, _: usize) = Some(name);
    }

    serialize_scalars! {
        serialize_bool: bool, serialize_i8: i8, serialize_i16: i16, serialize_i32: i32,
        serialize_i64: i64, serialize_i128: i128, serialize_u8: u8, serialize_u16: u16,
        serialize_u32: u32, serialize_u64: u64, serialize_u128: u128, serialize_f64: f64,
        serialize_char: char, serialize_str: &str, serialize_bytes: &[u8]
    }

    /// It is read as an `f64` and then narrowed, which would round a few values twice.
    fn serialize_f32(self, number: f32) -> Output {
        let shortest = number.to_string().parse().ok().filter(|&wide: &f64| wide as f32 == number);
        self.serialize_f64(shortest.unwrap_or(number.into()))
    }

    fn serialize_none(self) -> Output {
        Ok(PlainValue::NONE)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Output {
        value.serialize(self).map(Box::new).map(PlainValue::Some)
    }

    fn serialize_unit(self) -> Output {
        Ok(PlainValue::UNIT)
    }

    fn serialize_unit_struct(self, _: Name) -> Output {
        Ok(PlainValue::UNIT)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Output {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Output {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Output {
        value.serialize(self).map(|fields| PlainValue::from_variant(variant, fields))
    }
}

macro_rules! fill_compounds {
    ($($trait:ident: $($method:ident($($key:ident)?)),* => $finish:ident;)*) => {$(
        impl ser::$trait for Compound {
            type Ok = PlainValue;
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? item: &T) -> Result<(), Error> {
                $(self.push($key)?;)?
                self.push(item)
            })*

            fn end(self) -> Output {
                let value = $finish(self.items);
                Ok(self.variant.into_iter().fold(value, |fields, name| PlainValue::from_variant(name, fields)))
            }
        }
    )*};
}

fill_compounds! {
    SerializeSeq: serialize_element() => Seq;
    SerializeTuple: serialize_element() => Seq;
    SerializeTupleStruct: serialize_field() => Seq;
    SerializeTupleVariant: serialize_field() => Seq;
    SerializeMap: serialize_key(), serialize_value() => to_map;
    SerializeStruct: serialize_field(key) => to_map;
    SerializeStructVariant: serialize_field(key) => to_map;
}

fn to_map(items: Vec<PlainValue>) -> PlainValue {
    let mut items = items.into_iter();
    PlainValue::Map(core::iter::from_fn(|| items.next().zip(items.next())).collect())
}
