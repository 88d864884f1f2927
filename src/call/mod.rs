//! What a game passes to a store, and the answer that it gets back.

mod answer;
mod application;
mod arguments;
mod effect;
mod select;
mod signal;
#[cfg(feature = "serde")]
mod wire;

pub use answer::Answer;
pub use application::Application;
pub use arguments::{IntoApplication, IntoSelect};
pub use effect::{__NotInScenes, __Scenes, Effect, InstanceId};
pub use select::Select;
pub use signal::Signal;

pub(crate) use select::SelectorKind;
#[cfg(feature = "serde")]
pub(crate) use wire::first_level;
