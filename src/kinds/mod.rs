//! The game's own effects, tags, stats, groups and signals, as numbers and as names.

mod declare;
mod index;
mod kind;
#[cfg(feature = "serde")]
mod name;
mod spelling;
#[cfg(feature = "serde")]
mod variants;

pub use kind::Kind;
#[cfg(feature = "serde")]
pub use name::Name;

pub(crate) use index::KindIndex;
#[cfg(feature = "serde")]
pub(crate) use kind::given_name;
pub(crate) use kind::name_of;
pub(crate) use spelling::folded;
#[cfg(feature = "serde")]
pub(crate) use variants::Variants;
