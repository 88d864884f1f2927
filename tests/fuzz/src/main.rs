//! Feeds bytes to the readers of catalogs and saves, and plays on with whatever they accept.
#![no_main]

use std::hash::Hash;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use statusfx::{
    Catalog, Effect, EffectId, EffectSet, EntityId, ExclusiveSlot, ExclusiveState, Name, Rules,
    SavedSet, SavedTable, Select, SignalId, StatId, StatusTable, TagId,
};

statusfx::effects! {
    #[derive(Hash, Serialize, Deserialize)]
    enum Fx { Poison, Burn { damage: u32 } as payload, Stun, .. }
    type Tag = TagId;
    type Stat = StatId;
    type Group = Name;
    type Signal = SignalId;
}

#[derive(Clone, PartialEq, Hash, Serialize, Deserialize)]
enum Power {
    Star,
    Ghost,
}

impl ExclusiveState for Power {
    type Time = u32;
}

type Table<E, Src> = StatusTable<EntityId, EffectSet<E, Src>>;

const KEY: EntityId = EntityId { index: 1, generation: 1 };

fn rules<E: Effect<Time = f32, Data = ()>>() -> Rules<E> {
    Catalog::<E>::parse(include_str!("../rules.toml"), toml::from_str).unwrap().rules().clone()
}

/// The samples of version 1 are of a catalog's effects, and those of version 2 of an enum's.
static BY_NAME: LazyLock<Rules<EffectId>> = LazyLock::new(rules);
static BY_ENUM: LazyLock<Rules<Fx>> = LazyLock::new(rules);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&input_kind, bytes)) = input.split_first() else { return };
    let is_json = input_kind.eq_ignore_ascii_case(&b'j');
    match input_kind {
        b'c' => catalog(bytes),
        b'j' | b'p' => {
            set::<_, u8>(&BY_NAME, read(is_json, bytes));
            set::<_, EntityId>(&BY_ENUM, read(is_json, bytes));
        }
        b'J' | b'P' => {
            table::<_, u8>(&BY_NAME, read(is_json, bytes));
            table::<_, EntityId>(&BY_ENUM, read(is_json, bytes));
        }
        b'S' => slots(read(is_json, bytes)),
        _ => {}
    }
});

fn read<T: DeserializeOwned>(is_json: bool, bytes: &[u8]) -> Option<T> {
    if is_json { serde_json::from_slice(bytes).ok() } else { postcard::from_bytes(bytes).ok() }
}

fn round_trip<T: Serialize + DeserializeOwned>(value: T) -> T {
    postcard::from_bytes(&postcard::to_vec(&value).unwrap()).unwrap()
}

trait Saved: Hash + Serialize + DeserializeOwned + Clone + PartialEq {}

impl<T: Hash + Serialize + DeserializeOwned + Clone + PartialEq> Saved for T {}

fn catalog(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    match Catalog::<EffectId>::parse(text, toml::from_str) {
        Ok(catalog) => {
            let mut table = Table::<_, u8>::with_rules(catalog.rules());
            for effect in catalog.effects().take(12) {
                table.apply(KEY, effect.by(1));
                table.apply(KEY, effect.by(2).lasting(3.0).strength(0.3));
                table.apply(KEY, effect.by(3).level(2).potency(2.5));
            }
            play(table, &BY_NAME);
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

fn set<E, Src: Saved>(rules: &Rules<E>, saved: Option<SavedSet<E, Src>>)
where
    E: Effect<Time = f32, Signal = SignalId, Stat = StatId> + Saved,
{
    let mut set = EffectSet::with_rules(rules);
    if saved.is_some_and(|saved| set.load(saved).is_ok()) {
        let mut table = Table::with_rules(rules);
        table.tick(1.0);
        table.insert(KEY, set.clone()).unwrap();
        set.tick(0.5);
        play(table, &Rules::default());
    }
}

fn table<E, Src: Saved>(rules: &Rules<E>, saved: Option<SavedTable<EffectSet<E, Src>>>)
where
    E: Effect<Time = f32, Signal = SignalId, Stat = StatId> + Saved,
{
    let mut table = Table::with_rules(rules);
    if saved.is_some_and(|saved| table.load(saved).is_ok()) {
        play(table, &Rules::default());
    }
}

/// Whatever state the library comes to, it must save, load and be the same.
fn play<E, Src: Saved>(mut table: Table<E, Src>, other_rules: &Rules<E>)
where
    E: Effect<Time = f32, Signal = SignalId, Stat = StatId> + Saved,
{
    let name = |text| Name::new(text).unwrap();
    let keys: Vec<_> = table.iter().map(|(key, _)| key).take(3).collect();
    for (round, dt) in [0.0, 1.0 / 60.0, 0.7, 4.0].into_iter().enumerate() {
        table.tick(dt);
        for &key in &keys {
            table.get(key).stat(name("armour").into(), 8);
            let live_effects: Vec<_> =
                table.get(key).iter().map(|live| live.effect.clone()).take(8).collect();
            table.edit(key, |effects| match round {
                0 => _ = (effects.signal(SignalId::from(name("hit"))), effects.set_halted(false)),
                1 => live_effects.into_iter().for_each(|effect| _ = effects.apply(effect)),
                2 => _ = (effects.unpause(Select::all()), effects.extend(Select::all(), 1.0)),
                _ => _ = (effects.spend(Select::all(), 5.0), effects.add_stacks(Select::all(), -1)),
            });
        }
        let hash = table.state_hash();
        table.load(round_trip(table.save())).unwrap();
        assert_eq!(table.state_hash(), hash, "round {round}");
    }
    table.set_rules(other_rules);
    table.tick(30.0);
}

fn slots(saved: Option<SavedTable<ExclusiveSlot<Power>>>) {
    let mut table = StatusTable::<EntityId, ExclusiveSlot<Power>>::new();
    if saved.is_some_and(|saved| table.load(saved).is_ok()) {
        table.apply(KEY, Power::Star, 7);
        table.tick(3);
        let hash = table.state_hash();
        table.load(round_trip(table.save())).unwrap();
        assert_eq!(table.state_hash(), hash);
    }
}
