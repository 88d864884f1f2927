use core::{fmt, marker::PhantomData};

use derive_where::derive_where;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::call::Effect;
use crate::kinds::{Kind, Name};
use crate::time::GameTime;

/// An effect that only files name, whose times are `T` and whose `data` is `D`.
///
/// It is its [`Name`]: it prints and serializes as that, and means the same in every catalog.
///
/// ```
/// use statusfx::{Catalog, EffectId};
///
/// // Durations are turns, and each effect's data is a line of text.
/// type Fx = EffectId<u32, String>;
///
/// let text = "effects.rot = { duration = 3, data = 'It smells.' }";
/// let catalog = Catalog::<Fx>::parse(text, toml::from_str)?;
/// let rot = catalog.effect("rot").unwrap();
///
/// assert_eq!(rot.to_string(), "rot");
/// assert_eq!(catalog.rules().get(&rot).unwrap().data().unwrap(), "It smells.");
/// # Ok::<(), statusfx::CatalogError>(())
/// ```
#[derive_where(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EffectId<T = f32, D = ()>(Name, PhantomData<fn() -> (T, D)>);

/// A tag that only files name. Like an [`EffectId`], it is its [`Name`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TagId(Name);

/// A stat that only files name. Like an [`EffectId`], it is its [`Name`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StatId(Name);

/// A signal that only files name. Like an [`EffectId`], it is its [`Name`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SignalId(Name);

impl<T: GameTime, D: Send + Sync + 'static> Effect for EffectId<T, D> {
    type Time = T;
    type Tag = TagId;
    type Stat = StatId;
    type Group = Name;
    type Signal = SignalId;
    type Data = D;
}

macro_rules! stands_for_its_name {
    ($id:ident $(<$($parameter:ident),*>, $marker:expr)?) => {
        impl$(<$($parameter),*>)? $id$(<$($parameter),*>)? {
            /// Its name in the file.
            pub fn name(self) -> &'static str {
                self.0.as_str()
            }
        }

        impl$(<$($parameter),*>)? From<Name> for $id$(<$($parameter),*>)? {
            fn from(name: Name) -> Self {
                Self(name $(, $marker)?)
            }
        }

        impl$(<$($parameter),*>)? Kind for $id$(<$($parameter),*>)? {
            const OPEN: bool = true;

            #[inline]
            fn kind(&self) -> u64 {
                self.0.kind()
            }

            #[inline]
            fn from_kind(kind: u64) -> Option<Self> {
                Name::from_kind(kind).map(Self::from)
            }
        }

        impl$(<$($parameter),*>)? fmt::Display for $id$(<$($parameter),*>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl$(<$($parameter),*>)? fmt::Debug for $id$(<$($parameter),*>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl$(<$($parameter),*>)? Serialize for $id$(<$($parameter),*>)? {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.0.serialize(serializer)
            }
        }

        impl<'de $(, $($parameter),*)?> Deserialize<'de> for $id$(<$($parameter),*>)? {
            fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
                Name::deserialize(deserializer).map(Self::from)
            }
        }
    };
}

stands_for_its_name!(EffectId<T, D>, PhantomData);
stands_for_its_name!(TagId);
stands_for_its_name!(StatId);
stands_for_its_name!(SignalId);
