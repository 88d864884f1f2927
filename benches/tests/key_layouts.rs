//! Keys and saves rely on bit layouts that slotmap and hecs do not guarantee.

use statusfx::{EntityId, TableKey};

#[test]
fn a_slotmap_key_has_its_index_in_the_low_bits_and_its_version_in_the_high_bits() {
    let mut entities = slotmap::SlotMap::new();
    let keys = [(); 3].map(|()| entities.insert(()));
    entities.remove(keys[1]);
    let reused = entities.insert(());
    assert_eq!(keys.map(TableKey::to_parts), [(1, 1), (2, 1), (3, 1)]);
    assert_eq!((reused.to_parts(), TableKey::from_parts(2, 3)), ((2, 3), reused));
}

#[test]
fn a_hecs_entity_has_its_id_in_the_low_bits_and_its_generation_in_the_high_bits() {
    let mut world = hecs::World::new();
    let entities = [(); 2].map(|()| world.spawn(()));
    world.despawn(entities[1]).unwrap();
    let reused = world.spawn(());
    let ids = [entities[0], entities[1], reused]
        .map(|entity| EntityId::from_bits(entity.to_bits().get()));
    assert_eq!(ids.map(TableKey::to_parts), [(0, 1), (1, 1), (1, 2)]);
}
