//! Saves that were edited, cut short or made up.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use statusfx::{Effect, EffectSet, EntityId, ExclusiveSlot, SavedSet, SavedTable};
use statusfx_harness::formats::Format;

use crate::game::{Fx, HERO, Power, Set, Sets, busy_table, rules, slots};
use crate::spells;

#[test]
fn an_edited_save_is_refused_with_its_cause_and_changes_nothing() {
    const HUGE: &str = r#"{"ticks":18446744073709551615}"#;
    let mut table = busy_table();
    let (saved, hash) = (serde_json::to_value(table.save()).unwrap(), table.state_hash());
    let state = |path| format!("/table_v4/entities/0/state/{path}");
    let effect = |path| format!("/table_v4/entities/0/state/effects/{path}");
    for (path, value, cause) in [
        ("/version".into(), "5", "format version 5"),
        ("/version".into(), "3", "another version"),
        ("/version".into(), "1", "another version"),
        ("/table_v4/now".into(), "18446744073709551615", "`now`"),
        ("/table_v4/entities/1/index".into(), "1", "rising order"),
        ("/table_v4/entities/1/index".into(), "4000000000", "entity 4000000000: its index"),
        ("/table_v4/events/0/index".into(), "0", "`index`"),
        ("/table_v4/events/0/event/at".into(), "9000000000000", "a waiting event: `at`"),
        ("/table_v4/events/0/event/peak".into(), HUGE, "`peak`"),
        ("/table_v4/events/1/event/id/some".into(), "1099511627775", "id must be below"),
        (state("next_id"), "1", "ids must rise"),
        (state("next_id"), "1099511627776", "ids must rise"),
        (state("revision"), "16777216", "`revision`"),
        (state("rate"), "7207200000001", "`rate`"),
        (state("parts"), "7207200000000", "`parts`"),
        (state("ladders/0/steps"), "0", "`steps`"),
        (state("ladders/0/window_left"), HUGE, "`window_left`"),
        (state("ladders/0/window_left"), r#""endless""#, "`window_left`"),
        (effect("1/id"), "0", "ids must rise"),
        (effect("0/strength"), r#""inf""#, "entity 1: effect with id 0: `strength`"),
        (effect("0/own_timers/0/strength"), r#""NaN""#, "`strength`"),
        (effect("0/stacks"), "0", "`stacks`"),
        (effect("0/stacks"), "4000000000", "`own_timers`"),
        (effect("0/own_timers/1/left"), r#"{"ticks":1}"#, "`own_timers`"),
        (effect("0/pulse/some/period"), r#"{"ticks":0}"#, "`period`"),
        (effect("0/pulse/some/period"), r#""endless""#, "`period`"),
        (effect("0/pulse/some/left"), r#"{"ticks":9000000000}"#, "at most `period`"),
        (effect("0/pulse/some/speed"), "0", "`speed`"),
        (effect("0/pulse/some/late"), "7207200000", "`late`"),
        (effect("1/effect/1"), r#""(damage:-1)""#, "the fields of `Burn`"),
        (effect("1/left"), r#""endless""#, "at most `peak`"),
        (effect("1/peak"), r#""endless""#, "at most `peak`"),
        (effect("1/peak"), HUGE, "`peak`"),
        (effect("1/stack_duration/some"), r#"{"ticks":0}"#, "`stack_duration`"),
        (effect("3/charges/some"), r#""NaN""#, "`charges`"),
        (effect("3/charges/some"), "0", "`charges`"),
        (effect("3/charges/some"), r#""lots""#, "a number"),
        (effect("4/triggers/0/cooldown_left"), HUGE, "`cooldown_left`"),
    ] {
        let mut edited = saved.clone();
        *edited.pointer_mut(&path).expect(&path) = serde_json::from_str(value).unwrap();
        let read = Format::Json.read(&Format::Json.write(&edited));
        let loaded = read.and_then(|saved| table.load(saved).map_err(|error| error.to_string()));
        let error = loaded.expect_err(&path);
        assert!(error.contains(cause) && table.state_hash() == hash, "{path}: {error}");
    }
    let mut slot = serde_json::to_value(slots().get(HERO)).unwrap();
    slot["slot_v4"]["state"]["some"]["left"]["ticks"] = 9_000_000_000_u64.into();
    let error = serde_json::from_value::<ExclusiveSlot<Power>>(slot).unwrap_err();
    assert!(error.to_string().contains("`left`"));
}

#[test]
fn an_edit_to_what_version_3_added_is_refused_with_its_cause() {
    const HUGE: &str = r#"{"ticks":18446744073709551615}"#;
    const TWICE: &str = r#"[{"tag":"Blind","granted_by":4},{"tag":"Blind","granted_by":4}]"#;
    let mut table = spells::busy_table();
    let (saved, hash) = (serde_json::to_value(table.save()).unwrap(), table.state_hash());
    let events = saved["table_v4"]["events"].as_array().unwrap();
    let event_index =
        events.iter().position(|entry| entry["event"]["change"] == "StatChanged").unwrap();
    let state = |path| format!("entities/0/state/{path}");
    for (path, value, cause) in [
        ("unit".into(), r#"{"other":"beats"}"#, "counts time in beats"),
        ("unread".into(), "99", "`unread`"),
        (format!("events/{event_index}/event/stat"), r#""none""#, "`stat`"),
        (format!("events/{event_index}/event/change"), r#""Started""#, "`stat`"),
        (format!("events/{event_index}/event/stat/some/min"), r#""NaN""#, "`min`"),
        (state("effects/0/level"), "0", "`level`"),
        (state("effects/0/potency/some"), r#""inf""#, "`potency`"),
        (state("effects/0/stacks"), "2", "`doses`"),
        (state("effects/0/doses/1/left"), r#"{"ticks":1}"#, "`doses`"),
        (state("effects/0/doses/0/left"), HUGE, "`left`"),
        (state("effects/0/doses/1/level"), "0", "`level`"),
        (state("effects/0/doses/1/strength"), r#""NaN""#, "`strength`"),
        (state("effects/0/doses/0/potency/some"), r#""NaN""#, "`potency`"),
        (state("effects/0/doses/1/pulse_speed"), "0", "`speed`"),
        (state("effects/0/doses/1/effect/1"), r#""(heat:-1)""#, "the fields of `Ignite`"),
        (state("effects/1/own_timers/0/potency/some"), r#""NaN""#, "`potency`"),
        (state("effects/5/triggers/1/cooldown_left"), HUGE, "`cooldown_left`"),
        (state("cooldowns/0/triggers/0/cooldown_left"), HUGE, "`cooldown_left`"),
        (state("tags/0/granted_by"), "1099511627775", "`granted_by`"),
        (state("tags"), TWICE, "each tag once"),
        (state("stats/0/factor"), r#""NaN""#, "NaN"),
        (state("stats/1/min"), r#""6""#, "`min`"),
    ] {
        let mut edited = saved.clone();
        *edited.pointer_mut(&format!("/table_v4/{path}")).expect(&path) = value.parse().unwrap();
        let error =
            table.load(serde_json::from_value(edited).unwrap()).expect_err(&path).to_string();
        assert!(error.contains(cause) && table.state_hash() == hash, "{path}: {error}");
    }
}

#[test]
fn a_save_with_a_changed_byte_is_refused_or_plays_on_and_saves_again() {
    let (bytes, rules) = (Format::Postcard.write(&spells::busy_table().save()), spells::rules());
    let (mut rng, mut opened) = (fastrand::Rng::with_seed(6), 0);
    for offset in (0..bytes.len()).cycle().take(4 * bytes.len()) {
        let (mut edited, mut table) = (bytes.clone(), spells::Sets::with_rules(&rules));
        edited[offset] ^= 1 << rng.u8(..8);
        if Format::Postcard.read(&edited).is_ok_and(|saved| table.load(saved).is_ok()) {
            table.signal(spells::keys()[0], spells::GameSignal::Hit);
            for dt in [0.0, 3.0, 30.0] {
                table.load(table.save()).unwrap_or_else(|error| panic!("byte {offset}: {error}"));
                table.tick(dt).for_each(drop);
            }
            opened += 1;
        }
    }
    assert!(opened > bytes.len());
}

#[test]
fn the_fastest_pulses_that_a_save_can_ask_for_fold_within_a_frame() {
    let mut set = Set::with_rules(&rules());
    set.apply(Fx::Poison.pulse_speed(1000.0).until_removed());
    set.set_period(Fx::Poison, 1e-4);
    set.set_rate(1000.0);
    set.load(set.save()).unwrap();
    let pulses: Vec<_> =
        set.tick(0.01).take(10_000).map(|event| f64::from(event.potency())).collect();
    let (events, total) = (pulses.len(), pulses.iter().sum::<f64>());
    assert!(events < 10_000 && (1e8..1.01e8).contains(&total), "{total} in {events} events");
}

#[test]
fn a_generation_that_a_slotmap_never_gives_is_refused() {
    let mut table = Sets::with_rules(&rules());
    table.apply(EntityId { index: 1, generation: 2 }, Fx::Stun);
    let mut other = statusfx::StatusTable::<slotmap::DefaultKey, Set>::with_rules(&rules());
    assert!(other.load(table.save()).unwrap_err().to_string().contains("make no key"));
}

#[test]
fn a_newer_version_is_named_whatever_it_holds() {
    let error = Format::Json.read::<SavedTable<Set>>(br#"{"rows":[1],"version":5}"#).unwrap_err();
    assert!(error.contains("format version 5"), "{error}");
}

#[test]
fn a_save_with_any_field_omitted_or_added_is_refused() {
    fn collect_paths(value: &Value, path: String, found: &mut Vec<(String, String)>) {
        for (key, child) in value.as_object().into_iter().flatten() {
            found.push((path.clone(), key.clone()));
            collect_paths(child, format!("{path}/{key}"), found);
        }
        for (index, child) in value.as_array().into_iter().flatten().enumerate() {
            collect_paths(child, format!("{path}/{index}"), found);
        }
    }
    fn check_fields<T: DeserializeOwned>(saved: impl Serialize) {
        let (saved, mut found) = (serde_json::to_value(saved).unwrap(), Vec::new());
        assert!(T::deserialize(&saved).is_ok());
        collect_paths(&saved, String::new(), &mut found);
        for (path, key) in found {
            let mut edited = saved.clone();
            edited.pointer_mut(&path).unwrap().as_object_mut().unwrap().remove(&key);
            // An event that 0.2 wrote by itself lacks these, and has to stay readable.
            let is_optional = path.contains("/events/")
                && ["level", "party", "base_potency", "charges", "stat"].contains(&&*key);
            // Format 3 has the same records, without these.
            let is_new = ["speed_set_by_game", "endless_by", "repeats", "extension", "bases"]
                .contains(&&*key)
                || (key == "level" && path.contains("/own_timers/"))
                || (key == "charges" && path.contains("/doses/"));
            assert!(is_optional || is_new || T::deserialize(&edited).is_err(), "{path}/{key}");
            if !(path.ends_with("source/some")
                || path.ends_with("party/some")
                || path.contains("/change"))
            {
                let mut edited = saved.clone();
                edited.pointer_mut(&path).unwrap()["extra"] = 1.into();
                assert!(T::deserialize(&edited).is_err(), "{path}");
            }
        }
    }
    let old = |name| crate::samples::sample::<Value>(name, Format::Json);
    check_fields::<SavedTable<Set>>(busy_table().save());
    check_fields::<SavedTable<spells::Set>>(spells::busy_table().save());
    check_fields::<SavedSet<spells::Spell, u32>>(old("v3/set"));
    check_fields::<SavedTable<ExclusiveSlot<Power>>>(old("v3/slot_table"));
    check_fields::<SavedTable<Set>>(old("v2/set_table"));
    check_fields::<SavedTable<ExclusiveSlot<Power>>>(slots().save());
    check_fields::<ExclusiveSlot<Power>>(slots().get(HERO));
    check_fields::<SavedSet<Fx>>(old("v1/fallen_limit"));
    check_fields::<SavedTable<ExclusiveSlot<Power>>>(old("v1/slot_table"));
}

#[test]
fn a_truncated_save_is_refused_at_every_length() {
    let saved = busy_table().save_entity(HERO).unwrap();
    for format in [Format::Json, Format::Ron, Format::Postcard] {
        let bytes = format.write(&saved);
        let is_refused = |length| format.read::<SavedSet<Fx, EntityId>>(&bytes[..length]).is_err();
        assert!((0..bytes.len()).all(is_refused));
    }
}

#[test]
fn damaged_packed_bytes_are_refused_with_their_cause() {
    let (mut set, past_64_bits) = (EffectSet::<Fx>::with_rules(&rules()), [0xff; 9]);
    let mut load = |packed: &[u8], sources| {
        let bytes = [&[3, 0, 0, packed.len() as u8], packed, &[sources, 0, 0, 0]].concat();
        set.load(Format::Postcard.read(&bytes).unwrap()).map_err(|error| error.to_string())
    };
    assert!(load(&[0; 4], 0).is_ok());
    let overlong = [&[0][..], &past_64_bits, &[2, 0, 0]].concat();
    for (packed, sources) in
        [(&[0; 3][..], 0), (&[0; 5], 0), (&[0; 4], 1), (&[128, 2, 0, 0, 0], 0), (&overlong, 0)]
    {
        assert_eq!(load(packed, sources).unwrap_err(), "the packed effects are damaged");
    }
}

#[test]
fn a_claim_of_billions_allocates_little() {
    const BILLIONS: [u8; 6] = [0xff, 0xff, 0xff, 0xff, 0xff, 0x7f];
    let memory = allocation_counter::measure(|| {
        for head in [&[1, 0][..], &[2, 0], &[3, 0, 0], &[3, 0, 0, 0]] {
            let entities = [head, &BILLIONS].concat();
            assert!(Format::Postcard.read::<SavedTable<Set>>(&entities).is_err());
        }
        // Effects among the packed bytes, and then sources that take no bytes.
        for head in [&[2, 0, 9, 0, 0, 0][..], &[2, 0, 0], &[3, 0, 0, 9, 0, 0, 0], &[3, 0, 0, 0]] {
            let bytes = [head, &BILLIONS, &[0, 0]].concat();
            let mut set = EffectSet::<Fx>::with_rules(&rules());
            assert!(!Format::Postcard.read(&bytes).is_ok_and(|saved| set.load(saved).is_ok()));
        }
    });
    assert!(memory.bytes_max < 2 << 20);
}

#[test]
fn scattered_indices_take_memory_in_proportion_to_the_save() {
    let mut scattered = Sets::with_rules(&rules());
    for index in (0..7_500).map(|number| number * 128) {
        scattered
            .insert(EntityId { index, generation: 0 }, EffectSet::with_rules(&rules()))
            .unwrap();
    }
    let bytes = Format::Postcard.write(&scattered.save());
    let mut table = Sets::with_rules(&rules());
    let memory = allocation_counter::measure(|| {
        table.load(Format::Postcard.read(&bytes).unwrap()).unwrap();
    });
    assert!(table.len() == 7_500 && memory.bytes_max < 160 * bytes.len() as u64);
}
