//! Values that depend only on a type of the game's, for code that has no `World` to keep them in.

use alloc::{boxed::Box, collections::BTreeMap};
use core::any::{Any, TypeId};
use std::sync::{PoisonError, RwLock};

use bevy_ecs::entity::{EntityMapper, MapEntities};

/// It stands in for a generic `static`, which Rust lacks. Each value lives as long as the program.
static VALUES: RwLock<BTreeMap<TypeId, &(dyn Any + Send + Sync)>> = RwLock::new(BTreeMap::new());

fn get<T: Any>() -> Option<&'static T> {
    let value: &dyn Any =
        *VALUES.read().unwrap_or_else(PoisonError::into_inner).get(&TypeId::of::<T>())?;
    value.downcast_ref()
}

pub(super) fn get_or_insert<T: Any + Send + Sync>(make: impl FnOnce() -> T) -> &'static T {
    get().unwrap_or_else(|| {
        let value = &*Box::leak(Box::new(make()));
        VALUES.write().unwrap_or_else(PoisonError::into_inner).insert(TypeId::of::<T>(), value);
        value
    })
}

type FieldMapper<T> = fn(&mut T, &mut dyn EntityMapper);

/// Remembers how to map the entities in a `T`. The components cannot ask every game for that bound.
pub(super) fn map_fields_of<T: MapEntities + 'static>() {
    get_or_insert::<FieldMapper<T>>(|| |value, mut mapper| value.map_entities(&mut mapper));
}

pub(super) fn field_mapper<T: 'static>() -> Option<FieldMapper<T>> {
    get().copied()
}
