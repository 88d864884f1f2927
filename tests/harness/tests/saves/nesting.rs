//! Saves inside the game's own types, where serde buffers the input before we see it.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use statusfx::{Effect, ExclusiveSlot, ExclusiveState, Signal};

use crate::spells::{self, GameSignal, Spell};

#[derive(Serialize, Deserialize)]
struct Plain<T> {
    gold: u32,
    saved: T,
}

#[derive(Serialize, Deserialize)]
struct Flattened<T> {
    chapter: u8,
    #[serde(flatten)]
    inner: T,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged<T> {
    Hero { saved: T },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged<T> {
    Gold(u32),
    Hero(T),
}

/// Serde buffers a flattened variant as it writes it, too.
#[derive(Serialize, Deserialize)]
enum Variant<T> {
    Hero { saved: T },
}

/// Each type and format adds much to the time of a build, so this takes only two formats.
fn assert_round_trips<T: Serialize + DeserializeOwned>(value: &T) {
    let text = serde_json::to_string(value).unwrap();
    let packed = [rmp_serde::to_vec(value), rmp_serde::to_vec_named(value)];
    let copies = packed.map(|bytes| rmp_serde::from_slice::<T>(&bytes.unwrap()).unwrap());
    for copy in copies.into_iter().chain([serde_json::from_str(&text).unwrap()]) {
        assert_eq!(serde_json::to_string(&copy).unwrap(), text);
    }
}

#[test]
fn a_set_loads_from_any_flattened_or_tagged_type() {
    let saved = spells::busy_table().save_entity(spells::keys()[0]).unwrap();
    let plain = || Plain { gold: 7, saved: saved.clone() };
    assert_round_trips(&plain());
    assert_round_trips(&Flattened { chapter: 3, inner: plain() });
    assert_round_trips(&Flattened { chapter: 3, inner: saved.clone() });
    assert_round_trips(&Flattened { chapter: 3, inner: Variant::Hero { saved: saved.clone() } });
    assert_round_trips(&Tagged::Hero { saved: saved.clone() });
    assert_round_trips(&Untagged::Hero(plain()));
}

#[test]
fn tables_slots_unit_values_and_messages_load_from_a_tagged_type() {
    #[derive(PartialEq, Serialize, Deserialize)]
    struct Invincible;
    impl ExclusiveState for Invincible {
        type Time = u32;
    }
    let (mut slot, mut table) = (ExclusiveSlot::new(), spells::busy_table());
    slot.apply(Invincible, 3);
    let stores = (table.save(), spells::busy_slots().save(), slot);
    let signal = Signal::new(GameSignal::Hit).party(()).amount(0.1);
    let messages = (Vec::from_iter(table.events()), Spell::Ward.by(()).charges(0.3), signal);
    assert_round_trips(&Tagged::Hero { saved: (stores, messages) });
}
