//! Each directory of samples was written once, by the release that introduced its version.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, to_value};
use statusfx::{Effect, EffectSet, ExclusiveSlot, Rule, Rules, StackExpiry};
use statusfx_harness::formats::Format;

use crate::game::{Fx, HERO, ORC, Power, Set, Sets, Slots, busy_table, play_on, rules, slots};
use crate::spells;

pub const VERSION_1: [Format; 3] = [Format::Json, Format::Ron, Format::Postcard];

fn read_sample_bytes(name: &str, format: Format) -> Vec<u8> {
    std::fs::read(format!("../samples/{name}.{}", format.extension())).unwrap()
}

pub fn sample<T: DeserializeOwned>(name: &str, format: Format) -> T {
    format.read(&read_sample_bytes(name, format)).unwrap()
}

#[test]
fn slots_of_every_version_open_whole() {
    let old = VERSION_1.map(|format| ("v1", format));
    for (version, format) in old.into_iter().chain(Format::ALL.map(|format| ("v2", format))) {
        let slot: ExclusiveSlot<Power> = sample(&format!("{version}/slot"), format);
        assert_eq!(slot, slots().get(HERO));
        let mut table = Slots::new();
        table.load(sample(&format!("{version}/slot_table"), format)).unwrap();
        assert!(table.iter().eq(slots().iter()) && table.state_hash() == slots().state_hash());
    }
}

/// Panics unless `new` has all that `old` has, with the same values.
fn assert_contains(new: &Value, old: &Value, path: &str) {
    match old {
        Value::Object(fields) => fields.iter().for_each(|(key, old)| {
            let path = format!("{path}/{key}");
            match new["triggers"].as_array().filter(|_| key == "cooldowns") {
                Some(all) => {
                    assert!(
                        all.iter()
                            .map(|trigger| &trigger["cooldown_left"])
                            .eq(old.as_array().unwrap())
                    )
                }
                None => assert_contains(&new[key], old, &path),
            }
        }),
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{path}");
            items
                .iter()
                .enumerate()
                .for_each(|(index, old)| assert_contains(&new[index], old, path));
        }
        Value::String(fields) if fields == "(damage:7)" => assert_eq!(new, r#":{"damage":7}"#),
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn sets_of_version_2_open_whole() {
    let old = |name| sample::<Value>(name, Format::Json);
    for format in Format::ALL {
        let (mut set, mut table) = (Set::with_rules(&rules()), Sets::with_rules(&rules()));
        set.load(sample("v2/set", format)).unwrap();
        table.load(sample("v2/set_table", format)).unwrap();
        assert_contains(&to_value(set.save()).unwrap()["set_v4"], &old("v2/set")["set"], "");
        let saved = to_value(table.save()).unwrap();
        assert_contains(&saved["table_v4"], &old("v2/set_table")["table"], "");

        // Version 2 knew no party of an event, and one source for all of an effect's stacks.
        let [loaded, unsaved] = [table, busy_table()].map(|mut table| {
            table.edit(HERO, |effects| effects.remove(Fx::Poison));
            table.events().for_each(drop);
            play_on(table)
        });
        assert_eq!(loaded, unsaved);
    }
}

#[test]
fn stacks_of_version_2_take_the_source_of_their_effect() {
    let mut saved = sample::<Value>("v2/set", Format::Json);
    saved["set"]["state"]["effects"][0]["source"] = serde_json::json!({ "some": ORC });
    let mut set = Set::with_rules(&rules());
    set.load(serde_json::from_value(saved).unwrap()).unwrap();
    let pulse =
        set.tick(1.0).find(|event| event.effect == Fx::Poison && event.potency() > 0.0).unwrap();
    assert_eq!((pulse.source, pulse.potency()), (Some(ORC), 3.5));
}

fn open_samples(version: &str, format: Format) -> (spells::Set, spells::Sets) {
    let (rules, [mage, ..]) = (spells::rules(), spells::keys());
    let (mut set, mut table) = (spells::Set::with_rules(&rules), spells::Sets::with_rules(&rules));
    let mut slots = spells::Slots::new();
    set.load(sample(&format!("{version}/set"), format)).unwrap();
    table.load(sample(&format!("{version}/set_table"), format)).unwrap();
    slots.load(sample(&format!("{version}/slot_table"), format)).unwrap();
    let slot: ExclusiveSlot<Power> = sample(&format!("{version}/slot"), format);
    assert_eq!((slots.state_hash(), slot), (spells::busy_slots().state_hash(), slots.get(mage)));
    (set, table)
}

#[test]
fn version_3_opens_whole() {
    for format in Format::ALL {
        let ((mut set, mut table), mut expected) =
            (open_samples("v3", format), spells::busy_table());
        let [played, expected_play] = [table.clone(), expected.clone()].map(spells::play_on);
        // Version 3 gave an aim the potency of its rule, where version 4 leaves it to the rule.
        let expected_play =
            format!("{expected_play:?}").replace("potency: None", "potency: Some(1.0)");
        assert_eq!(format!("{played:?}"), expected_play);
        let mut expected_set = expected.clone().remove(spells::keys()[0]).unwrap();
        let [events, expected_events] =
            [&mut set, &mut expected_set].map(|set| Vec::from_iter(set.events()));
        assert_eq!(format!("{events:?}"), format!("{expected_events:?}"));
        assert_eq!(table.events().count(), expected.events().count());
        assert_eq!(
            (set.state_hash(), table.state_hash()),
            (expected_set.state_hash(), expected.state_hash())
        );
    }
}

#[test]
fn version_4_opens_whole_and_is_written_as_its_samples_are() {
    let (mage, table, slots) = (spells::keys()[0], spells::busy_table(), spells::busy_slots());
    let set = table.clone().remove(mage).unwrap();
    for format in Format::ALL {
        for (name, written) in [
            ("v4/set", format.write(&set.save())),
            ("v4/set_table", format.write(&table.save())),
            ("v4/slot_table", format.write(&slots.save())),
            ("v4/slot", format.write(&slots.get(mage))),
        ] {
            assert!(written == read_sample_bytes(name, format), "{name} in {format:?}");
        }
        let (loaded_set, loaded_table) = open_samples("v4", format);
        assert_eq!(
            (loaded_set.state_hash(), loaded_table.state_hash()),
            (set.state_hash(), table.state_hash())
        );
        assert_eq!(spells::play_on(loaded_table), spells::play_on(table.clone()));
    }
}

statusfx::effects! {
    #[derive(Hash, Serialize, Deserialize)]
    enum Old { Poison, Burn { damage: u32, by: String } as payload, Hex(i8) as payload, Stun }
}

fn poison<E: Effect<Time = f32>>(effect: E, limit: u32) -> Rules<E> {
    let rule = Rule::lasting(5.0).period(1.0).stacks(limit).stack_expiry(StackExpiry::OwnTimers);
    Rules::builder().effect(effect, rule).build().unwrap()
}

#[test]
fn a_games_own_enum_opens_from_version_1() {
    let mut expected = EffectSet::with_rules(&poison(Old::Poison, 3));
    expected.apply(Old::Poison.by(()).strength(0.3));
    expected.apply(Old::Burn { damage: 7, by: "a \"torch\"".into() }.lasting(4.0));
    expected.apply(Old::Hex(-3).until_removed());
    expected.apply(Old::Stun.lasting(2.0));
    expected.tick(1.25).for_each(drop);

    let sorted = serde_json::from_value(sample("v1/enum_set", Format::Json)).unwrap();
    for saved in VERSION_1.map(|format| sample("v1/enum_set", format)).into_iter().chain([sorted]) {
        let mut set = EffectSet::<Old>::with_rules(expected.rules());
        set.load(saved).unwrap();
        assert_eq!(set.state_hash(), expected.state_hash());
        assert!(set.tick(9.0).eq(expected.clone().tick(9.0)));
    }
}

#[test]
fn version_1_as_text_outlives_a_removed_and_a_renamed_variant() {
    statusfx::effects! {
        #[derive(Serialize, Deserialize)]
        enum New { #[serde(alias = "Hex")] Curse(i8) as payload, Burn { damage: u32, by: String } as payload, Venom }
    }
    let rules =
        Rules::builder().effect(New::Venom, Rule::new().formerly("Poison")).build().unwrap();
    for format in [Format::Json, Format::Ron] {
        let mut set = EffectSet::<New>::with_rules(&rules);
        assert_eq!(set.load(sample("v1/enum_set", format)).unwrap().retired, ["Stun"]);
        let burn = New::Burn { damage: 7, by: "a \"torch\"".into() };
        assert!(set.iter().map(|live| live.effect).eq(&[New::Venom, burn, New::Curse(-3)]));
    }
}

/// One endless stack and two timed, with the limit fallen to 2.
#[test]
fn what_version_1_wrote_and_refused_itself_opens() {
    for format in VERSION_1 {
        let mut set = EffectSet::<Old>::with_rules(&poison(Old::Poison, 2));
        set.load(sample("v1/fallen_limit", format)).unwrap();
        let poison = set.get(Old::Poison).unwrap();
        assert_eq!((poison.stacks, poison.remaining, poison.peak), (2, 5.0, 5.0));
        assert_eq!(set.tick(9.0).map(|event| event.potency()).sum::<f32>(), 8.0);
    }
}

/// Postcard writes a variant as its index, and every version shares these enums.
#[test]
fn the_variants_that_version_2_saved_keep_their_indices() {
    use statusfx::{Change, EndReason, Refusal, TimeError};
    assert_eq!(Format::Postcard.write(&Change::<()>::Dropped { count: 1 }), [17, 1]);
    assert_eq!(Format::Postcard.write(&Change::<()>::Ended(EndReason::Retired)), [10, 5]);
    assert_eq!(Format::Postcard.write(&Change::<()>::Refused(Refusal::NoRules)), [11, 14]);
    assert_eq!(Format::Postcard.write(&Refusal::BadTime(TimeError::TooLong)), [0, 3]);
}
