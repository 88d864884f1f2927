//! From files to the rules that a game would write in Rust.

mod effect;
mod fields;
mod names;
mod sections;
#[cfg(test)]
mod tests;
mod trigger;

pub(super) use names::Declared;
pub(super) use sections::translate;
