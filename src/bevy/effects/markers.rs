//! Keeps marker components in step with tags.

use alloc::vec::Vec;
use core::any::{TypeId, type_name};

use bevy_ecs::prelude::{Component, Entity, EntityWorldMut, Resource, World};

use super::component::StatusEffects;
use crate::bevy::run::{ComponentSync, catch_panic};
use crate::call::Effect;

/// A marker component, and the tags of which any one calls for it.
#[derive(Clone)]
pub(super) struct Marker<E: Effect> {
    pub component: TypeId,
    name: &'static str,
    pub tags: Vec<E::Tag>,
    set: fn(&mut EntityWorldMut<'_>, bool),
}

/// The components that some plugin keeps in step.
#[derive(Resource, Default)]
struct Claimed(Vec<TypeId>);

impl<E: Effect> Marker<E> {
    pub fn new<M: Component + Default>(tag: E::Tag) -> Self {
        let set = |entity: &mut EntityWorldMut<'_>, expected| {
            _ = if expected { entity.insert(M::default()) } else { entity.remove::<M>() };
        };
        Self { component: TypeId::of::<M>(), name: type_name::<M>(), tags: [tag].into(), set }
    }

    /// Panics if another plugin has this marker, since each would take away what the other put on.
    pub fn claim(&self, world: &mut World) {
        let (Self { component, name, .. }, claimed) =
            (self, &mut world.get_resource_or_init::<Claimed>().into_inner().0);
        assert!(!claimed.contains(component), "`{name}` is the marker of another plugin already");
        claimed.push(*component);
    }
}

impl<E: Effect + Send + Sync + 'static> Marker<E> {
    fn update(&self, world: &mut World, entity: Entity) {
        let Ok(mut target) = world.get_entity_mut(entity) else { return };
        let effects = target.get::<StatusEffects<E>>();
        if effects.is_some_and(StatusEffects::is_waiting) {
            return;
        }
        let expected = effects.is_some_and(|set| self.tags.iter().any(|&tag| set.has_tag(tag)));
        if expected != target.contains_type_id(self.component) {
            (self.set)(&mut target, expected);
        }
    }
}

impl<E: Effect + Send + Sync + 'static> ComponentSync for Marker<E> {
    fn update(&self, world: &mut World, entities: &[Entity]) {
        entities.iter().for_each(|&entity| catch_panic(world, |world| self.update(world, entity)));
    }

    /// The game's observers of the marker run at the time of the tag's change.
    fn needs_each_event(&self) -> bool {
        true
    }
}
