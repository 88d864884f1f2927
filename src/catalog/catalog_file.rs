use alloc::sync::Arc;
use core::fmt;

use derive_where::derive_where;
use serde::de::{Deserialize, Deserializer};

use super::CatalogError;
use super::file::Sections;
use super::read::read;

/// One file as it was read, before its rules are checked. `D` is the type of each effect's `data`.
///
/// [`Catalog::new`](crate::Catalog::new) lays several over each other. One can also be a field of a
/// file of the game's own, in any format that describes itself:
///
/// ```
/// use statusfx::{Catalog, CatalogFile};
///
/// #[derive(serde::Deserialize)]
/// struct Level {
///     status: CatalogFile,
/// }
/// let level: Level = toml::from_str("status.effects.wet.duration = 9").unwrap();
///
/// let catalog: Catalog = level.status.try_into()?;
/// assert!(catalog.effect("wet").is_some());
/// # Ok::<(), statusfx::CatalogError>(())
/// ```
#[derive_where(Clone, Debug)]
pub struct CatalogFile<D = ()>(#[derive_where(skip)] pub(super) Arc<Sections<D>>);

impl<D> CatalogFile<D> {
    /// Reads a file with the parser of your choice: `toml::from_str`, `ron::from_str` or
    /// `serde_json::from_str`.
    ///
    /// # Errors
    ///
    /// Names the line, the effect and the field of the first value that is malformed or unknown.
    pub fn parse<'a, Err: fmt::Display>(
        text: &'a str,
        parser: impl FnOnce(&'a str) -> Result<Self, Err>,
    ) -> Result<Self, CatalogError> {
        // Editors on Windows add a byte order mark, which JSON and RON parsers refuse.
        parser(text.trim_start_matches('\u{feff}')).map_err(CatalogError::parse)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for CatalogFile<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read(deserializer).map(|sections| Self(Arc::new(sections)))
    }
}
