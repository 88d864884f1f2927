use alloc::string::String;
use core::fmt;

/// A rule that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleError {
    /// What the rule is for, such as ``effect `Poison` ``.
    pub subject: String,
    /// The field at fault.
    pub field: &'static str,
    /// The constraint that it violates.
    pub allowed: String,
}

impl fmt::Display for RuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: `{}` {}", self.subject, self.field, self.allowed)
    }
}

impl core::error::Error for RuleError {}

/// A [`RuleError`] that does not know its subject yet.
pub(crate) struct FieldError {
    pub field: &'static str,
    pub constraint: &'static str,
}

impl FieldError {
    pub fn ensure(
        is_valid: bool,
        field: &'static str,
        constraint: &'static str,
    ) -> Result<(), Self> {
        is_valid.ok_or(Self { field, constraint })
    }

    pub fn of(self, subject: String) -> RuleError {
        RuleError { subject, field: self.field, allowed: self.constraint.into() }
    }
}
