//! The state's hash follows all that a save holds, and nothing else.

use std::collections::BTreeSet;
use std::hash::Hash;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable, TableKey};

use crate::game::{Fx, HERO, ORC, Set, Sets, busy_table, rules, slots, unit};

/// A small change to each value in a save.
fn collect_variations(value: &Value, path: String, found: &mut Vec<(String, Value)>) {
    let varied = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, child)| {
                collect_variations(child, format!("{path}/{key}"), found)
            });
        }
        Value::Array(items) => {
            let items = items.iter().enumerate();
            return items.for_each(|(index, child)| {
                collect_variations(child, format!("{path}/{index}"), found)
            });
        }
        Value::Bool(flag) => (!flag).into(),
        Value::Number(number) => (number.as_u64().unwrap() + 1).into(),
        Value::String(text) if text.parse::<f64>().is_ok() => "0.123".into(),
        Value::String(text) if text == r#":{"damage":7}"# => r#":{"damage":8}"#.into(),
        Value::String(text) if text == "rule" => "application".into(),
        Value::String(text) if text == "application" => "rule".into(),
        Value::String(text) if text == "Thorns" => "Stun".into(),
        Value::String(text) if text == "Started" => "Blocked".into(),
        _ => return,
    };
    found.push((path, varied));
}

fn assert_hash_tracks_changes<K: TableKey, E, Src>(original: StatusTable<K, EffectSet<E, Src>>)
where
    E: Effect + Hash + Serialize + DeserializeOwned,
    Src: Clone + PartialEq + Hash + Serialize + DeserializeOwned,
{
    let (saved, mut found) = (serde_json::to_value(original.save()).unwrap(), Vec::new());
    collect_variations(&saved, String::new(), &mut found);
    let (mut states, mut hashes) = (BTreeSet::new(), BTreeSet::new());
    // The last only decides on corrections.
    found
        .retain(|(path, _)| !path.ends_with("revision") && !path.ends_with("has_unreported_stats"));
    for (path, value) in found {
        let (mut edited, mut table) =
            (saved.clone(), StatusTable::<K, EffectSet<E, Src>>::with_rules(original.rules()));
        *edited.pointer_mut(&path).unwrap() = value;
        if serde_json::from_value(edited).is_ok_and(|edited| table.load(edited).is_ok()) {
            // Loading may mend a change, so it is the state that counts.
            let mut state = serde_json::to_value(table.save()).unwrap();
            (0..2).for_each(|index| {
                state["table_v4"]["entities"][index]["state"]["revision"] = 0.into()
            });
            assert_eq!(
                states.insert(state.to_string()),
                hashes.insert(table.state_hash()),
                "{path}"
            );
        }
    }
    assert!(hashes.len() > 100, "{}", hashes.len());
}

#[test]
fn any_change_to_what_a_save_holds_changes_the_hash() {
    assert_hash_tracks_changes(busy_table());
    assert_hash_tracks_changes(crate::spells::busy_table());
}

#[test]
fn plain_effects_differ_by_each_part_and_by_who_holds_them() {
    let hash = |applications: &[(EntityId, statusfx::Application<Fx, EntityId>)]| {
        let mut table = Sets::with_rules(&Rules::default());
        applications
            .iter()
            .for_each(|(key, application)| _ = table.apply(*key, application.clone()));
        table.tick(0.0);
        table.state_hash()
    };
    let (stun, doom) = (Fx::Stun.lasting(1.0), Fx::Doom.lasting(2.0));
    let hashes = [
        hash(&[]),
        hash(&[(HERO, stun.clone())]),
        hash(&[(HERO, stun.clone().strength(2.0))]),
        hash(&[(HERO, stun.clone().by(unit(0)))]),
        hash(&[(HERO, stun.clone().by(unit(1)))]),
        hash(&[(EntityId { generation: 2, ..HERO }, stun.clone())]),
        hash(&[(HERO, stun.clone()), (ORC, doom.clone())]),
        hash(&[(HERO, doom.clone()), (ORC, stun.clone())]),
        hash(&[(HERO, stun.clone()), (HERO, doom.clone())]),
        hash(&[(HERO, doom.clone()), (HERO, stun.clone())]),
        hash(&[(HERO, stun.lasting(2.0)), (HERO, doom.lasting(1.0))]),
        slots().state_hash(),
        slots().get(HERO).state_hash(),
        slots().get(ORC).state_hash(),
    ];
    assert_eq!(BTreeSet::from(hashes).len(), hashes.len());
}

#[test]
fn the_way_to_a_state_makes_no_difference() {
    let (mut direct, mut indirect) = (Sets::with_rules(&rules()), Sets::with_rules(&rules()));
    let far = |index| EntityId { index, generation: 0 };
    for (table, order) in [(&mut direct, [900, 500, 7]), (&mut indirect, [7, 500, 900])] {
        order.into_iter().for_each(|index| _ = table.apply(far(index), Fx::Doom));
    }
    indirect.apply(HERO, Fx::Poison);
    indirect.remove(HERO);
    indirect.edit(far(7), |effects| [2.0, 1.0].map(|rate| effects.set_rate(rate)));
    direct.tick(1.0).for_each(drop);
    (0..4).for_each(|_| indirect.tick(0.25).for_each(drop));
    assert_eq!(direct.state_hash(), indirect.state_hash());
}

#[test]
fn hashing_allocates_nothing() {
    let table = busy_table();
    let set: Set = table.clone().remove(HERO).unwrap();
    let memory = allocation_counter::measure(|| assert_ne!(table.state_hash(), set.state_hash()));
    assert_eq!(memory.count_total, 0);
}
