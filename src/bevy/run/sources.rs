//! Which entities hold effects that end when their source is despawned.

use alloc::vec::Vec;

use bevy_ecs::entity::{EntityHashSet, EntityIndex};
use bevy_ecs::prelude::{Entity, World};
use bevy_platform::collections::HashMap;
use smallvec::SmallVec;

pub(crate) type SourceList = SmallVec<Entity, 2>;

#[derive(Default)]
pub(super) struct Sources {
    by_holder: HashMap<EntityIndex, SourceList>,
    /// A source stays here until it is despawned, even if nothing needs it any more.
    all: EntityHashSet,
}

impl Sources {
    #[inline(never)]
    pub fn set(&mut self, holder: EntityIndex, sources: SourceList) {
        if !sources.is_empty() {
            self.all.extend(sources.iter().copied());
            self.by_holder.insert(holder, sources);
        } else if !self.by_holder.is_empty() {
            self.by_holder.remove(&holder);
        }
    }

    /// Each holder with a source that was despawned since the last call, and that source.
    #[inline]
    pub fn take_despawned(&mut self, world: &World) -> Vec<(Entity, Entity)> {
        let count = self.all.len();
        // One that `Commands` has reserved, and is yet to spawn, is still there.
        self.all.retain(|&id| id != Entity::PLACEHOLDER && world.entities().contains(id));
        let mut pairs = Vec::new();
        if self.all.len() != count {
            for (&holder, sources) in &self.by_holder {
                let despawned = sources.iter().filter(|&source| !self.all.contains(source));
                pairs
                    .extend(despawned.map(|&id| (world.entities().resolve_from_index(holder), id)));
            }
        }
        pairs
    }
}
