//! The outside of every save: its version, and then what that version holds.

use alloc::string::String;
use core::{fmt, marker::PhantomData};

use serde::de::{self, Error, IgnoredAny, MapAccess, SeqAccess};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const VERSION: u32 = 4;

/// What a store's save is called, and its fields: the version, and then those of each version,
/// newest first.
#[derive(Clone, Copy)]
pub(super) struct Envelope {
    name: &'static str,
    fields: &'static [&'static str],
}

pub(super) enum Opened<V1, V2, V3, V4> {
    /// With the clock, which is zero for a slot.
    Version1(u64, V1),
    Version2(V2),
    Version3(V3),
    Version4(V4),
}

impl Envelope {
    pub const SLOT: Self =
        Self { name: "SavedSlot", fields: &["version", "slot_v4", "slot_v3", "slot", "state"] };
    pub const SET: Self =
        Self { name: "SavedSet", fields: &["version", "set_v4", "set_v3", "set", "state", "now"] };
    pub const TABLE: Self = Self {
        name: "SavedTable",
        fields: &["version", "table_v4", "table_v3", "table", "entities", "now"],
    };

    pub fn encode<S: Serializer>(self, body: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = to.serialize_struct(self.name, 2)?;
        fields.serialize_field(self.fields[0], &VERSION)?;
        fields.serialize_field(self.fields[1], body)?;
        fields.end()
    }

    pub fn open<'de, V1, V2, V3, V4, D>(self, from: D) -> Result<Opened<V1, V2, V3, V4>, D::Error>
    where
        V1: Deserialize<'de>,
        V2: Deserialize<'de>,
        V3: Deserialize<'de>,
        V4: Deserialize<'de>,
        D: Deserializer<'de>,
    {
        from.deserialize_struct(self.name, self.fields, EnvelopeVisitor(self, PhantomData))
    }

    fn has_clock(self) -> bool {
        self.fields.len() > 5
    }
}

struct EnvelopeVisitor<V1, V2, V3, V4>(Envelope, PhantomData<(V1, V2, V3, V4)>);

fn check_version<E: Error>(version: u32) -> Result<u32, E> {
    if (1..=VERSION).contains(&version) {
        return Ok(version);
    }
    Err(E::custom(format_args!(
        "the save has format version {version}, and this statusfx reads versions 1 to {VERSION}"
    )))
}

impl<'de, V1, V2, V3, V4> de::Visitor<'de> for EnvelopeVisitor<V1, V2, V3, V4>
where
    V1: Deserialize<'de>,
    V2: Deserialize<'de>,
    V3: Deserialize<'de>,
    V4: Deserialize<'de>,
{
    type Value = Opened<V1, V2, V3, V4>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a saved {}", self.0.fields[3])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let truncated = || A::Error::custom("the save ends early");
        let opened = match check_version(fields.next_element()?.ok_or_else(truncated)?)? {
            1 => {
                let now = if self.0.has_clock() { fields.next_element()? } else { Some(0) };
                let now = now.ok_or_else(truncated)?;
                fields.next_element()?.map(|body| Opened::Version1(now, body))
            }
            2 => fields.next_element()?.map(Opened::Version2),
            3 => fields.next_element()?.map(Opened::Version3),
            _ => fields.next_element()?.map(Opened::Version4),
        };
        opened.ok_or_else(truncated)
    }

    /// The version may come last, as it does from a map with sorted keys. So each version has its
    /// own name for its body, and an unknown field is blamed only once the version has passed.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let fields = self.0.fields;
        let (mut version, mut now, mut unknown) = (None, None, None);
        let (mut v1, mut v2, mut v3, mut v4) = (None, None, None, None);
        while let Some(Identifier(key)) = map.next_key()? {
            let Some(index) = fields.iter().position(|&field| field == key) else {
                unknown = Some(key);
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            let is_repeat = match index {
                0 => version.replace(check_version(map.next_value()?)?).is_some(),
                1 => v4.replace(map.next_value()?).is_some(),
                2 => v3.replace(map.next_value()?).is_some(),
                3 => v2.replace(map.next_value()?).is_some(),
                4 => v1.replace(map.next_value()?).is_some(),
                _ => now.replace(map.next_value()?).is_some(),
            };
            if is_repeat {
                return Err(A::Error::duplicate_field(fields[index]));
            }
        }
        if let Some(key) = unknown {
            return Err(A::Error::unknown_field(&key, fields));
        }
        let missing = |index: usize| A::Error::missing_field(fields[index]);
        match (version.ok_or_else(|| missing(0))?, v4, v3, v2, v1, now) {
            (4, body, None, None, None, None) => {
                body.map(Opened::Version4).ok_or_else(|| missing(1))
            }
            (3, None, body, None, None, None) => {
                body.map(Opened::Version3).ok_or_else(|| missing(2))
            }
            (2, None, None, body, None, None) => {
                body.map(Opened::Version2).ok_or_else(|| missing(3))
            }
            (1, None, None, None, _, None) if self.0.has_clock() => Err(missing(5)),
            (1, None, None, None, body, now) => {
                Ok(Opened::Version1(now.unwrap_or(0), body.ok_or_else(|| missing(4))?))
            }
            _ => Err(A::Error::custom("the save has the fields of another version than its own")),
        }
    }
}

/// The name of a field or a variant, which RON does not write as a string.
pub(super) struct Identifier(pub String);

impl<'de> Deserialize<'de> for Identifier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;

        impl de::Visitor<'_> for Text {
            type Value = Identifier;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Identifier, E> {
                Ok(Identifier(text.into()))
            }
        }

        deserializer.deserialize_identifier(Text)
    }
}
