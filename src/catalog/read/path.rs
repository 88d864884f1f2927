use alloc::string::{String, ToString};
use core::cell::{Cell, RefCell};
use core::fmt::Display;

use serde::de::Error;

use super::spelling::excerpt;

/// The keys that lead to the value that is being read, such as `effects.burn.duration`.
#[derive(Default)]
pub(super) struct KeyPath {
    text: RefCell<String>,
    /// Whether the error that is being returned already starts with its path.
    is_in_error: Cell<bool>,
}

impl KeyPath {
    pub fn len(&self) -> usize {
        self.text.borrow().len()
    }

    pub fn truncate(&self, len: usize) {
        self.text.borrow_mut().truncate(len);
        self.is_in_error.set(false);
    }

    pub fn push(&self, key: &str) {
        self.text.borrow_mut().extend([".", key]);
    }

    /// An error that says the path, and then `rest`.
    pub fn error<E: Error>(&self, rest: impl Display) -> E {
        self.is_in_error.set(true);
        let path = excerpt(self.text.borrow().strip_prefix('.').unwrap_or("the catalog"));
        E::custom(format_args!("{path}{rest}"))
    }

    /// Puts the path in an error that has none yet.
    pub fn add_to<E: Error>(&self, error: E) -> E {
        if self.is_in_error.get() {
            return error;
        }
        self.error(format_args!(": {}", excerpt(error.to_string().trim_end())))
    }
}
