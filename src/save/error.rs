use alloc::{format, string::String};
use core::fmt;

/// Why a save was not loaded. The store is as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(String);

impl LoadError {
    #[cold]
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    #[inline]
    pub(super) fn ensure(is_valid: bool, cause: &str) -> Result<(), Self> {
        is_valid.ok_or_else(|| Self::new(cause))
    }

    pub(super) fn within(self, context: fmt::Arguments<'_>) -> Self {
        Self(format!("{context}: {}", self.0))
    }

    pub(super) fn within_entity(self, index: u32) -> Self {
        self.within(format_args!("entity {index}"))
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for LoadError {}
