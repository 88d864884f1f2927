//! What a game calls: an entity's own set, and the views of one that lives elsewhere.

mod debug;
mod effect_set;
mod effects;
mod effects_mut;
#[cfg(feature = "bevy")]
mod hosted;
mod live_effect;
mod mutation;
mod query;
mod refusal_explanation;
mod stat_explanation;
mod tick;

pub use effect_set::EffectSet;
pub use effects::Effects;
pub use effects_mut::EffectsMut;
pub use live_effect::LiveEffect;
pub use refusal_explanation::{RefusalCause, RefusalExplanation};
pub use stat_explanation::{ModifierLine, Omission, StatExplanation};
pub use tick::SetTick;
