//! Random rules and operations, a naive model of what they should do, and a run that compares the
//! library with it.

pub mod effect;
mod fight;
mod follower;
pub mod formats;
pub mod games;
mod model;
pub mod observed;
pub mod ops;
mod prediction;
pub mod run;
mod slicing;
pub mod spec;

// Only the doctests of the plugin's page use it, and a dev-dependency cannot be optional.
#[cfg(feature = "bevy")]
use bevy_state as _;

/// The manual's examples run as this crate's doctests, since they use hecs and file formats.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/guide.md")]
    struct Guide;
    #[doc = include_str!("../../../docs/saving.md")]
    struct Saving;
    #[doc = include_str!("../../../docs/networking.md")]
    struct Networking;
    #[doc = include_str!("../../../docs/catalogs.md")]
    struct Catalogs;
    #[cfg(feature = "bevy")]
    #[doc = include_str!("../../../docs/bevy.md")]
    struct Bevy;
}
