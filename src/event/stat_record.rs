use alloc::borrow::Cow;

#[cfg(feature = "serde")]
use crate::encoding::{by_name, exact};
#[cfg(feature = "serde")]
use crate::kinds::{Kind, Name};
#[cfg(feature = "serde")]
use crate::number::{Formula, Total};

/// A watched stat's formula, as a save or a packet holds it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(crate) struct StatRecord {
    pub stat: Cow<'static, str>,
    #[cfg_attr(feature = "serde", serde(with = "exact"))]
    pub factor: f64,
    #[cfg_attr(feature = "serde", serde(with = "exact"))]
    pub offset: f64,
    #[cfg_attr(feature = "serde", serde(with = "exact"))]
    pub min: f64,
    #[cfg_attr(feature = "serde", serde(with = "exact"))]
    pub max: f64,
}

#[cfg(feature = "serde")]
impl StatRecord {
    pub fn new(
        stat: &impl Kind,
        Formula { total: Total { factor, offset }, min, max }: Formula,
    ) -> Self {
        Self { stat: by_name::write(stat), factor, offset, min, max }
    }

    /// `None` if the game has no such stat.
    pub fn read<Stat: Kind>(
        &self,
        name: impl FnOnce(&str) -> Option<Name>,
    ) -> Option<(Stat, Formula)> {
        let Self { factor, offset, min, max, .. } = *self;
        Some((
            by_name::read(&self.stat, name)?,
            Formula { total: Total { factor, offset }, min, max },
        ))
    }
}
