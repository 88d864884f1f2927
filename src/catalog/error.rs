use alloc::string::{String, ToString};
use core::fmt;

use crate::rules::RuleError;

/// Why a catalog was not loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CatalogError {
    /// The text is malformed, or a field is unknown or of the wrong type. This is the parser's
    /// message, with the line if it gives one.
    Parse(String),
    /// The file reads well, but a rule in it cannot be used.
    Rule(RuleError),
}

impl CatalogError {
    pub(super) fn parse(error: impl fmt::Display) -> Self {
        Self::Parse(error.to_string())
    }
}

impl From<RuleError> for CatalogError {
    fn from(error: RuleError) -> Self {
        Self::Rule(error)
    }
}

impl fmt::Display for CatalogError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parse(message) => f.write_str(message),
            Self::Rule(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for CatalogError {}
