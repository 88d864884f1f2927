//! The state of a space game, as one concrete use of the library: ships in a slotmap, each with a
//! slot for star power.
//!
//! It holds data and defaults, and no gameplay. Where the game has not settled what a collection
//! holds, the element is a small shared record: [`Body`], [`Item`] or [`Rect`].
//!
//! ```
//! use statusfx::starship::{EngineState, PlayerExclusiveState};
//! use statusfx::starship::{apply_exclusive_state, has_exclusive_state, tick_player_states};
//!
//! let mut engine = EngineState::new(None);
//! let ship = &mut engine.ships[engine.player];
//! apply_exclusive_state(ship, PlayerExclusiveState::StarPower, 5.0);
//! tick_player_states(ship, 2.0);
//! assert!(has_exclusive_state(ship, PlayerExclusiveState::StarPower));
//! assert_eq!(ship.exclusive.fill(), 0.6);
//! ```

/// Declares a struct with each field's starting value beside it, for both `Default` and the docs.
macro_rules! with_defaults {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty = $value:expr,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[$doc])* #[doc = concat!("Starts as `", stringify!($value), "`.")] pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $value,)* }
            }
        }
    };
}

mod engine;
mod game;
mod records;
mod screen;
mod ship;
mod world;

pub use engine::{EngineState, ShipKey};
pub use game::{
    Bonuses, GameState, MissionPhase, MissionType, Phase, RunStats, Tracking, Vision, WorldKnobs,
    make_game_state,
};
pub use records::{Body, BossArena, Item, Rect};
pub use screen::{
    CameraState, Dimensions, InputState, SafeInsets, UiLayout, make_camera, make_input,
    make_ui_layout,
};
pub use ship::{
    Curve, EntityType, PlayerExclusiveState, ShipClass, ShipState, apply_exclusive_state,
    has_exclusive_state, make_ship, tick_player_states,
};
pub use world::{Biome, CHUNK_SIZE, SpawnTimers, WorldState, make_world};
