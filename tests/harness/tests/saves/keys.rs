//! What a saved table remembers beside its living entities.

use slotmap::{DefaultKey, SlotMap};
use statusfx::{EffectSet, EntityId, ExclusiveSlot, Refusal, StatusTable};
use statusfx_harness::formats::Format;

use crate::game::{Fx, HERO, ORC, Power, Slots, rules, slots, unit};

#[test]
fn a_late_hit_on_a_dead_slotmap_key_is_refused_after_a_load() {
    for format in Format::ALL {
        let mut health = SlotMap::<DefaultKey, f32>::new();
        let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&rules());
        let [hit, never_hit, living] = [(); 3].map(|()| health.insert(20.0));
        for key in [hit, living] {
            table.apply(key, Fx::Poison);
        }
        for key in [hit, never_hit] {
            health.remove(key);
            table.remove(key);
        }
        let hash = table.state_hash();
        health = Format::Json.round_trip(&health);
        table.load(format.round_trip(&table.save())).unwrap();
        assert_eq!(table.state_hash(), hash);

        for key in [hit, never_hit] {
            assert_eq!(table.apply(key, Fx::Poison).result(), Err(Refusal::NoEntity));
        }
        let successors = [(); 2].map(|()| health.insert(20.0));
        assert!(successors.iter().all(|&successor| table.apply(successor, Fx::Poison).is_done()));
        for (key, event) in table.tick(2.0) {
            health[key] -= event.potency();
        }
        assert!(health.values().eq(&[18.0; 3]));
    }
}

#[test]
fn a_table_of_slots_remembers_and_hashes_dead_slotmap_keys() {
    let dead = SlotMap::<DefaultKey, ()>::new().insert(());
    let mut table = StatusTable::<_, ExclusiveSlot<Power>>::new();
    let untouched = table.state_hash();
    table.remove(dead);
    for format in Format::ALL {
        table.load(format.round_trip(&table.save())).unwrap();
        table.apply(dead, Power::Star, 1.0);
        assert!(table.is_empty() && table.state_hash() != untouched);
    }
    // A table whose ids start again takes no notice of them.
    let mut other = Slots::new();
    other.load(table.save()).unwrap();
    other.apply(EntityId { index: 1, generation: 1 }, Power::Star, 1.0);
    assert_eq!(other.len(), 1);
}

#[test]
fn slots_that_come_and_go_hash_and_save_the_same_after_each_load() {
    let (mut rng, mut ships) = (fastrand::Rng::with_seed(4), SlotMap::<DefaultKey, ()>::new());
    let mut table = StatusTable::<_, ExclusiveSlot<Power>>::new();
    for round in 0..600 {
        let spawns = rng.u8(..10) < [8, 3][round / 300];
        match rng.choice(Vec::from_iter(ships.keys())).filter(|_| !spawns) {
            Some(dead) => assert!(ships.remove(dead).is_some() && table.remove(dead).is_some()),
            None => _ = table.apply(ships.insert(()), Power::Star, 9.0),
        }
        let (bytes, mut loaded) = (Format::Postcard.write(&table.save()), table.clone());
        loaded.load(Format::Postcard.read(&bytes).unwrap()).unwrap();
        assert_eq!((loaded.state_hash(), loaded.len()), (table.state_hash(), ships.len()));
        assert_eq!(Format::Postcard.write(&loaded.save()), bytes);
    }
}

#[test]
fn a_removed_entity_id_is_forgotten_by_a_save() {
    let mut table = slots();
    table.remove(HERO);
    let hash = table.state_hash();
    table.load(table.save()).unwrap();
    assert_eq!(table.state_hash(), hash);
    table.apply(HERO, Power::Star, 1.0);
    assert!(table.contains_key(HERO));
}

fn slots_with_two_pending() -> Slots {
    let mut table = Slots::new();
    for key in [unit(0), HERO, ORC] {
        table.apply(key, Power::Star, 1.0);
    }
    table.tick(2.0).next();
    table
}

#[test]
fn pending_expiries_are_saved_and_hashed() {
    let (mut table, mut read) = (slots_with_two_pending(), slots_with_two_pending());
    let (hash, expected): (_, Vec<_>) = (read.state_hash(), read.tick(0.0).collect());
    assert!(expected.len() == 2 && read.state_hash() != hash);
    for format in Format::ALL {
        table.load(format.round_trip(&table.save())).unwrap();
        assert_eq!(table.state_hash(), hash);
        assert_eq!(table.clone().tick(0.0).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn damaged_keys_and_expiries_are_refused_with_their_cause() {
    let saved = serde_json::to_value(slots_with_two_pending().save()).unwrap();
    for (path, value, cause) in [
        ("removed", "[[1, 0]]", "valid and free"),
        ("removed", "[[4000000000, 1]]", "valid and free"),
        ("removed", "[[9, 1], [9, 3]]", "rising order"),
        ("events/1/index", "1", "rising order"),
        ("events/1/index", "7", "that of an entity"),
        ("events/1/at", "9000000000", "no later than `now`"),
    ] {
        let mut edited = saved.clone();
        *edited.pointer_mut(&format!("/table_v4/{path}")).unwrap() = value.parse().unwrap();
        let error = Slots::new().load(serde_json::from_value(edited).unwrap()).unwrap_err();
        assert!(error.to_string().contains(cause), "{path}: {error}");
    }
}
