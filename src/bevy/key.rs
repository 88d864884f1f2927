//! Bevy's entities as the keys of a table.

use bevy_ecs::entity::{Entity, EntityGeneration, EntityIndex};

use crate::table::EntityId;

/// Bevy's `to_bits` is opaque, and does not suit [`EntityId::from_bits`].
impl From<Entity> for EntityId {
    fn from(entity: Entity) -> Self {
        Self { index: entity.index_u32(), generation: entity.generation().to_bits() }
    }
}

/// An index that Bevy cannot have gives `Entity::PLACEHOLDER`.
impl From<EntityId> for Entity {
    fn from(EntityId { index, generation }: EntityId) -> Self {
        EntityIndex::from_raw_u32(index).map_or(Self::PLACEHOLDER, |index| {
            Self::from_index_and_generation(index, EntityGeneration::from_bits(generation))
        })
    }
}
