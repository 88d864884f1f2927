use alloc::sync::Arc;

use super::sources::Sources;
use crate::cache::Columns;
use crate::call::Effect;
use crate::rules::{EffectMask, Rules};
use crate::state::DespawnedSources;

/// What a table of sets keeps once for all its entities. Public in name only.
pub struct Shared<E: Effect, Src> {
    pub(super) rules: Rules<E>,
    /// `None` until the rules or a call ask where a source's effects are.
    pub(super) sources: Option<Sources>,
    /// Snapshots share it until it changes.
    pub(crate) despawned: Option<Arc<DespawnedSources<Src>>>,
    /// Whether a patch has changed a watched stat of the entities that have no entry. Each is told of
    /// that as it gets one.
    pub(crate) has_unreported_stats: bool,
}

impl<E: Effect, Src> Shared<E, Src> {
    pub(super) fn with_columns(rules: &Rules<E>) -> (Self, Columns) {
        let sources =
            (rules.compiled().source_tracking != EffectMask::EMPTY).then(Sources::default);
        let shared =
            Self { rules: rules.clone(), sources, despawned: None, has_unreported_stats: false };
        (shared, Columns::new(rules.compiled()))
    }
}

impl<E: Effect, Src> Clone for Shared<E, Src> {
    fn clone(&self) -> Self {
        let (rules, sources) = (self.rules.clone(), self.sources.clone());
        Self { rules, sources, despawned: self.despawned.clone(), ..*self }
    }
}
