//! A table of effect sets.

mod applying;
mod calls;
#[cfg(feature = "serde")]
mod corrections;
mod shared;
mod sources;
mod tick;

use super::StatusTable;
use crate::set::EffectSet;

type SetTable<K, E, Src> = StatusTable<K, EffectSet<E, Src>>;
