//! The schemas of the types that read themselves, and so have nothing to derive one from.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::catalog::file::{
    ActionEntry, Amount, Count, Data, Length, LevelNumber, Lifetime, List, ModifierEntry, Named,
    Occasion, Selection, Short, Text, TimeEntry,
};

macro_rules! schemas {
    ($([$($generics:tt)*] $type:ty, $generator:pat => $schema:tt)*) => {$(
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

schemas! {
    [] Text, _ => { "type": "string", "minLength": 1, "maxLength": Text::MAX_BYTES }
    [] Count, _ => { "type": "integer", "minimum": 1, "maximum": u32::MAX }
    [] Length, _ => { "anyOf": [{ "type": "number" }, { "const": "until_removed" }] }
    [] Lifetime, _ => { "anyOf": [{ "type": "number" }, { "enum": ["until_removed", "instant"] }] }
    [] LevelNumber, _ => { "type": "integer", "minimum": 1, "maximum": u8::MAX }
    [] Amount, _ => {
        "type": ["number", "array"], "items": { "type": "number" }, "maxItems": Amount::MAX_LEN
    }
    [D] Data<D>, _ => {}
    [T: JsonSchema, const MAX: usize] List<T, MAX>, generator => {
        "anyOf": [
            generator.subschema_for::<T>(),
            { "type": "array", "items": generator.subschema_for::<T>(), "maxItems": MAX },
        ]
    }
    [T: JsonSchema, const MAX: usize] Named<T, MAX>, generator => {
        "type": "object",
        "additionalProperties": generator.subschema_for::<T>(),
        "maxProperties": MAX
    }
    [] Short<Occasion>, generator => { "allOf": [generator.subschema_for::<Occasion>()] }
    [] Short<ModifierEntry>, generator => {
        "anyOf": [{ "type": "number" }, generator.subschema_for::<ModifierEntry>()]
    }
    [] Short<TimeEntry>, generator => {
        "anyOf": [{ "type": "number" }, generator.subschema_for::<TimeEntry>()]
    }
    [] Short<ActionEntry>, generator => {
        "anyOf": [{ "enum": ["end", "pulse"] }, generator.subschema_for::<ActionEntry>()]
    }
    [] Short<Selection>, generator => {
        "anyOf": [generator.subschema_for::<Text>(), generator.subschema_for::<Selection>()]
    }
}
