//! A save loads only where time is counted as it was when the save was made.

use std::marker::PhantomData;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use statusfx::{
    Effect, EffectSet, EntityId, ExclusiveSlot, ExclusiveState, GameTime, Rules, StatusTable,
    Ticks, TimeError,
};
use statusfx_harness::formats::Format;

use crate::game::{HERO, Set, Sets};

statusfx::effects! {
    #[derive(Serialize, Deserialize)]
    enum Turn { Stun }
    type Time = u32;
}

#[test]
fn sets_saved_in_seconds_are_refused_by_a_game_that_counts_turns() {
    let mut table = Sets::with_rules(&Rules::default());
    table.apply(HERO, crate::game::Fx::Stun.lasting(2.0));
    let set: Set = table.clone().remove(HERO).unwrap();
    for format in Format::ALL {
        let mut in_turns = EffectSet::<Turn, EntityId>::with_rules(&Rules::default());
        let mut table_in_turns =
            StatusTable::<EntityId, EffectSet<Turn, EntityId>>::with_rules(&Rules::default());
        for error in [
            in_turns.load(format.read(&format.write(&set.save())).unwrap()),
            table_in_turns.load(format.read(&format.write(&table.save())).unwrap()),
        ] {
            let error = error.unwrap_err().to_string();
            assert_eq!(error, "the save counts time in seconds, and this game in turns");
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Star<T>(u8, #[serde(skip)] PhantomData<T>);

impl<T: GameTime> ExclusiveState for Star<T> {
    type Time = T;
}

/// Whether a slot and a table that were saved with one type of time load with another.
fn loads<From: GameTime, To: GameTime>() -> bool {
    let mut table = StatusTable::<_, ExclusiveSlot<Star<From>>>::new();
    table.apply(HERO, Star(1, PhantomData), From::from_ticks(2_000_000_000));
    let slot = serde_json::to_value(table.get(HERO)).unwrap();
    let slot = serde_json::from_value::<ExclusiveSlot<Star<To>>>(slot);
    let saved = postcard::from_bytes_exact(&postcard::to_vec(&table.save()).unwrap()).unwrap();
    let mut other = StatusTable::<EntityId, ExclusiveSlot<Star<To>>>::new();
    match other.load(saved) {
        Ok(_) => assert_eq!(other.get(HERO).remaining(), To::from_ticks(2_000_000_000)),
        Err(error) => assert!(error.to_string().contains(From::UNIT) && other.is_empty()),
    }
    assert_eq!(slot.is_ok(), !other.is_empty());
    slot.is_ok()
}

macro_rules! own_time {
    ($name:ident $(, $unit:expr)?) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        struct $name(u64);

        impl GameTime for $name {
            $(const UNIT: &'static str = $unit;)?
            const ENDLESS: Self = Self(u64::MAX);
            fn to_ticks(self) -> Result<Ticks, TimeError> {
                self.0.to_ticks()
            }
            fn from_ticks(ticks: u64) -> Self {
                Self(ticks)
            }
        }
    };
}

own_time!(Unnamed);
own_time!(Frames, "frames");
own_time!(Rounds, u64::UNIT);

#[test]
fn types_with_the_same_ticks_share_saves() {
    assert!(loads::<f32, f64>() && loads::<f64, Duration>() && loads::<Duration, f32>());
    assert!(loads::<u32, u64>() && loads::<u32, Rounds>());
    assert!(loads::<Unnamed, Unnamed>() && loads::<Frames, Frames>());
}

#[test]
fn types_with_other_ticks_refuse_each_others_saves() {
    assert!(!loads::<f32, u32>() && !loads::<u64, Duration>());
    assert!(!loads::<Unnamed, u32>() && !loads::<f32, Unnamed>() && !loads::<Frames, Rounds>());
}
