//! What is saved comes back, in every format.

use std::fmt::Debug;

use fastrand::Rng;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use statusfx::{
    Change, Effect, EffectSet, EntityId, Event, ExclusiveSlot, ExclusiveState, Rule, Rules,
    SavedSet, Select, StackExpiry, StatusTable,
};
use statusfx_harness::formats::Format;

use crate::game::{Attr, Fx, HERO, ORC, Set, Sets, busy_table, play_on, random_call, rules, unit};

#[test]
fn a_table_with_one_of_everything_plays_on_as_if_never_saved() {
    for format in Format::ALL {
        let mut table = Sets::with_rules(&rules());
        let loaded = table.load(format.round_trip(&busy_table().save())).unwrap();
        assert!(loaded.retired.is_empty());
        assert_eq!(table.state_hash(), busy_table().state_hash());
        assert_eq!(table.get(HERO).revision(), busy_table().get(HERO).revision());
        assert_eq!(play_on(table), play_on(busy_table()), "{format:?}");
    }
}

#[test]
fn a_random_game_loaded_on_every_frame_equals_one_never_saved() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let (mut unsaved, mut loaded) = (Sets::with_rules(&rules()), Sets::with_rules(&rules()));
        for frame in 0..150 {
            let (key, call) = (unit(rng.u32(..2)), rng.u64(..));
            for table in [&mut unsaved, &mut loaded] {
                table.edit(key, |effects| random_call(&mut Rng::with_seed(call), effects));
            }
            // Text is slow in a debug build.
            let format =
                if frame % 16 == 0 { Format::ALL[frame / 16 % 4] } else { Format::Postcard };
            loaded.load(format.round_trip(&loaded.save())).unwrap();
            assert_eq!(loaded.state_hash(), unsaved.state_hash(), "seed {seed}, frame {frame}");
            let dt = [0.0, 1.0 / 60.0, 0.25, 1.3][rng.usize(..4)];
            let events: Vec<_> = unsaved.tick(dt).collect();
            assert_eq!(loaded.tick(dt).collect::<Vec<_>>(), events, "seed {seed}, frame {frame}");
        }
    }
}

#[test]
fn a_poison_saved_mid_period_pulses_on_time() {
    for (format, hz) in
        Format::ALL.into_iter().flat_map(|format| [30, 60, 144, 0].map(|hz| (format, hz)))
    {
        let frames = |seconds: f32| {
            let whole = (seconds * hz as f32) as usize;
            std::iter::repeat_n(1.0 / hz as f32, whole)
                .chain([seconds - whole as f32 / hz.max(1) as f32])
        };
        let (mut unsaved, mut set) = (Set::with_rules(&rules()), Set::with_rules(&rules()));
        unsaved.apply(Fx::Poison);
        frames(2.4).for_each(|dt| _ = unsaved.tick(dt));
        set.load(format.round_trip(&unsaved.save())).unwrap();
        assert!((set.get(Fx::Poison).unwrap().remaining - 2.6).abs() < 50e-6);
        let mut times = Vec::new();
        for dt in frames(3.0) {
            times.extend(set.tick(dt).map(|event| event.at.elapsed()));
        }
        assert_eq!(times, [3.0, 4.0, 5.0, 5.0]);
    }
}

#[test]
fn a_bonus_survives_every_load_and_comes_off_once() {
    let (mut set, mut table) = (Set::with_rules(&rules()), Sets::with_rules(&rules()));
    set.apply(Fx::Shield);
    table.apply(HERO, Fx::Shield);
    assert_eq!(set.events().count(), table.events().count());
    for format in Format::ALL {
        set.load(format.round_trip(&set.save())).unwrap();
        table.load(format.round_trip(&table.save())).unwrap();
        assert_eq!((set.tick(1.0).count(), table.tick(1.0).count()), (0, 0));
        assert_eq!((set.stat(Attr::Armour, 8), table.get(HERO).stat(Attr::Armour, 8)), (12, 12));
    }
    set.remove(Fx::Shield);
    table.edit(HERO, |effects| effects.remove(Fx::Shield));
    assert_eq!((set.stat(Attr::Armour, 8), table.get(HERO).stat(Attr::Armour, 8)), (8, 8));
}

#[test]
fn one_entity_is_saved_with_its_events_and_stays_in_the_table() {
    let mut table = busy_table();
    let saved = table.save_entity(HERO).unwrap();
    assert_eq!(table.state_hash(), busy_table().state_hash());
    assert!(table.save_entity(unit(0)).is_none());

    let taken = table.remove(HERO).unwrap();
    assert_eq!(Format::Json.write(&saved), Format::Json.write(&taken.save()));
    let mut set = Set::with_rules(&rules());
    set.load(saved).unwrap();
    assert_eq!(set.events().next().unwrap().aimed().unwrap().0, &ORC);
}

#[test]
fn loaded_events_still_leave_with_their_entity() {
    let (mut unsaved, mut table) = (busy_table(), Sets::with_rules(&rules()));
    table.load(unsaved.save()).unwrap();
    assert_eq!(
        table.remove(HERO).unwrap().state_hash(),
        unsaved.remove(HERO).unwrap().state_hash()
    );
    assert_eq!(table.events().map(|(key, _)| key).collect::<Vec<_>>(), [ORC; 3]);
}

#[test]
fn a_backlog_is_compacted_after_a_load_as_it_would_have_been() {
    let mut sets = [(); 2].map(|()| Set::with_rules(&rules()));
    let mut tables = [(); 2].map(|()| Sets::with_rules(&rules()));
    for round in 0..40 {
        for (set, table) in sets.iter_mut().zip(&mut tables) {
            let refusal_count = if round % 20 == 0 { 5000 } else { 3 };
            (0..refusal_count).for_each(|_| _ = set.apply(Fx::Stun.strength(-1.0)));
            set.apply(Fx::Poison.strength(0.1));
            table.apply_all([ORC, HERO].map(|key| (key, Fx::Poison.strength(0.1))));
            set.tick(1.0);
            table.tick(1.0);
        }
        let format = Format::ALL[round % 4];
        sets[0].load(format.round_trip(&sets[0].save())).unwrap();
        tables[0].load(format.round_trip(&tables[0].save())).unwrap();
        assert_eq!(sets[0].state_hash(), sets[1].state_hash(), "round {round}");
        assert_eq!(tables[0].state_hash(), tables[1].state_hash(), "round {round}");
    }
    let is_dropped = |event: Event<_, _>| matches!(event.change, Change::Dropped { .. });
    assert!(
        sets[0].events().any(is_dropped) && tables[0].events().any(|(_, event)| is_dropped(event))
    );
}

#[test]
fn each_magnitudes_charges_and_a_speed_that_the_game_set_survive_a_save() {
    let rule = statusfx::Rule::new().period(1.0).charges(1.0);
    let rules = statusfx::Rules::builder().effect(Fx::Shield, rule).build().unwrap();
    let mut original = Set::with_rules(&rules);
    original.apply(Fx::Shield.charges(500.0).lasting(1.0));
    original.apply(Fx::Shield.charges(20.0).lasting(2.0));
    original.set_pulse_speed(Fx::Shield, 2.0);
    for format in Format::ALL {
        let mut set = Set::with_rules(&rules);
        set.load(format.round_trip(&original.save())).unwrap();
        set.tick(1.5).for_each(drop);
        assert_eq!(set.get(Fx::Shield).unwrap().charges, Some(20.0));
        set.apply(Fx::Shield.lasting(2.0));
        assert_eq!(set.tick(9.0).map(|event| event.potency()).sum::<f32>(), 4.0);
    }
    let damaged = serde_json::to_string(&original.save()).unwrap().replace(r#""20.0""#, r#""0.0""#);
    let error = original.load(serde_json::from_str(&damaged).unwrap()).unwrap_err();
    assert!(error.to_string().contains("`charges`"), "{error}");
}

#[test]
fn sources_are_remapped_before_or_after_a_load() {
    let moved = |source: &EntityId| EntityId { index: source.index + 40, ..*source };
    let (mut table, mut set) = (busy_table(), Set::with_rules(&rules()));
    let mut saved = table.save_entity(HERO).unwrap();
    saved.map_sources(moved);
    set.load(saved).unwrap();
    table.map_sources(moved);
    assert_eq!(set.state_hash(), table.remove(HERO).unwrap().state_hash());
    assert_eq!(set.select(Select::all().by(moved(&ORC))).count(), 5);
    assert_eq!(set.events().next().unwrap().source, Some(moved(&ORC)));
}

#[test]
fn floats_come_back_to_the_bit() {
    let mut rng = Rng::with_seed(1);
    // The first is the `f32` that a parser which goes through `f64` rounds twice.
    let random = std::iter::repeat_with(|| f32::from_bits(rng.u32(1..0x7f00_0000))).take(300);
    for strength in [7.038531e-26, f32::MIN_POSITIVE, f32::MAX].into_iter().chain(random) {
        let mut set = Set::with_rules(&rules());
        set.apply(Fx::Shield.strength(strength));
        set.spend(Fx::Shield, f64::from(strength) / 3.0);
        let hash = set.state_hash();
        for format in [Format::Json, Format::Postcard] {
            set.load(format.round_trip(&set.save())).unwrap();
            assert_eq!(set.state_hash(), hash, "{strength} in {format:?}");
        }
    }
}

#[test]
fn an_endless_stack_that_a_lower_limit_drops_leaves_a_save_that_loads() {
    let limited = |limit| {
        let rule = Rule::lasting(5.0).stacks(limit).stack_expiry(StackExpiry::OwnTimers);
        Rules::builder().effect(Fx::Poison, rule).build().unwrap()
    };
    let mut set = Set::with_rules(&limited(3));
    for application in [Fx::Poison.until_removed(), Fx::Poison.lasting(3.0), Fx::Poison.into()] {
        set.apply(application);
    }
    set.set_rules(&limited(2));
    set.load(set.save()).unwrap();
    assert_eq!(set.get(Fx::Poison).map(|live| (live.stacks, live.remaining)), Some((2, 5.0)));
}

#[test]
fn fractions_of_a_turn_are_kept() {
    statusfx::effects! {
        #[derive(Serialize, Deserialize)]
        enum Turn { Regen }
        type Time = u32;
    }
    let rules = Rules::builder().effect(Turn::Regen, Rule::lasting(40).period(3)).build().unwrap();
    let mut unsaved = EffectSet::<Turn>::with_rules(&rules);
    unsaved.apply(Turn::Regen.pulse_speed(1.3).by(()));
    unsaved.set_rate(0.7);
    let mut set = unsaved.clone();
    for format in Format::ALL.into_iter().cycle().take(60) {
        set.load(format.round_trip(&set.save())).unwrap();
        assert_eq!(set.state_hash(), unsaved.state_hash());
        assert!(set.tick(1).eq(unsaved.tick(1)));
    }
    assert!(set.is_empty());
}

#[test]
fn a_state_with_nothing_in_it_saves_in_every_format() {
    fn check<S>(state: S)
    where
        S: ExclusiveState<Time = f32> + Copy + Debug + Serialize + DeserializeOwned,
    {
        let mut table = StatusTable::<EntityId, ExclusiveSlot<S>>::new();
        table.apply(HERO, state, 3.0);
        let slot = table.get(HERO);
        for format in Format::ALL {
            assert_eq!(format.round_trip(&slot), slot);
            assert_eq!(format.round_trip(&ExclusiveSlot::<S>::new()), ExclusiveSlot::new());
            table.load(format.round_trip(&table.save())).unwrap();
            assert_eq!(table.get(HERO), slot);
        }
    }
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    struct Invincible;
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    enum Lone {
        Star,
    }
    impl ExclusiveState for Invincible {
        type Time = f32;
    }
    impl ExclusiveState for Lone {
        type Time = f32;
    }
    check(Invincible);
    check(Lone::Star);
}

#[test]
fn a_save_may_pass_through_a_map_with_sorted_keys_or_sit_among_other_fields() {
    #[derive(Serialize, Deserialize)]
    struct File {
        effects: SavedSet<Fx, EntityId>,
        gold: u32,
    }
    let file = File { effects: busy_table().save_entity(HERO).unwrap(), gold: 7 };
    let sorted = serde_json::from_value(serde_json::to_value(&file).unwrap()).unwrap();
    for read in Format::ALL.map(|format| format.round_trip(&file)).into_iter().chain([sorted]) {
        assert_eq!(Format::Json.write(&read), Format::Json.write(&file));
    }
}
