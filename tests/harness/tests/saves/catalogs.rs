//! Saves of effects that files name.

use statusfx::{
    Catalog, Change, Effect, EffectId, EffectSet, EndReason, Name, Rules, Select, StatusTable,
};
use statusfx_harness::formats::Format;

use crate::game::{HERO, ORC};
use crate::samples::{VERSION_1, sample};

const CATALOG: &str = include_str!("../../../samples/catalog.toml");

type Set = EffectSet<EffectId, u8>;
type Sets = StatusTable<statusfx::EntityId, Set>;

fn rules(text: &str) -> Rules<EffectId> {
    Catalog::<EffectId>::parse(text, toml::from_str).unwrap().rules().clone()
}

fn named(name: &str) -> EffectId {
    Name::new(name).unwrap().into()
}

/// The game that the samples of version 1 were saved from.
fn busy_table() -> Sets {
    // There, an effect that stacks extended by default.
    let text = CATALOG.replace("stacks = 2", "stacks = 2\nreapply = 'extend'");
    let mut table = Sets::with_rules(&rules(&text));
    // There too, all of an effect's stacks had the source of the newest, which here is none.
    table.apply(HERO, named("poison"));
    for name in ["brûlure", "brûlure", "stun", "focus", "shield"] {
        table.apply(HERO, named(name).by(7));
    }
    table.apply(ORC, named("poison").strength(0.3));
    table.tick(0.5).for_each(drop);
    table.edit(HERO, |effects| {
        effects.apply(named("poison"));
        effects.spend(named("shield"), 33.3);
        effects.set_period(named("poison"), 0.75);
        effects.pause(named("brûlure"));
    });
    table.edit(ORC, |effects| effects.set_halted(true));
    table.tick(1.9).for_each(drop);
    table
}

/// Wakes everything up, and plays on.
fn play_on(mut table: Sets) -> Vec<statusfx::Event<EffectId, u8>> {
    for key in [HERO, ORC] {
        table.edit(key, |effects| {
            effects.set_halted(false);
            effects.unpause(Select::all());
            effects.spend(Select::all(), 70.0);
            effects.apply(named("stun"));
        });
    }
    table.tick(30.0).map(|(_, event)| event).collect()
}

fn reload_table(text: &str, format: Format) -> (Sets, Vec<String>) {
    let mut table = Sets::with_rules(&rules(text));
    let retired = table.load(format.round_trip(&busy_table().save())).unwrap().retired;
    (table, retired)
}

#[test]
fn version_1_samples_open_whole() {
    for format in VERSION_1 {
        let (mut set, mut table) = (Set::with_rules(&rules(CATALOG)), busy_table());
        set.load(sample("v1/set", format)).unwrap();
        assert_eq!(set.state_hash(), table.remove(HERO).unwrap().state_hash());
        let mut table = Sets::with_rules(table.rules());
        table.load(sample("v1/set_table", format)).unwrap();
        assert_eq!(play_on(table), play_on(busy_table()));
    }
}

#[test]
fn a_reordered_and_extended_catalog_opens_old_saves_with_the_same_hash() {
    let (head, effects) = CATALOG.split_at(CATALOG.find("[effects").unwrap());
    let reversed: Vec<_> = effects.rsplit("\n\n").collect();
    let head = head.replace(r#"["stunned", "calm"]"#, r#"["new", "calm", "stunned"]"#);
    let text = format!("{head}[effects.added]\n{}", reversed.join("\n"));
    let (table, _) = reload_table(&text, Format::Postcard);
    assert_eq!(table.state_hash(), busy_table().state_hash());
    assert_eq!(play_on(table), play_on(busy_table()));
}

#[test]
fn a_removed_effect_ends_as_retired_with_its_name_and_a_removed_ladder_just_goes() {
    let text =
        CATALOG.replace("effects.poison", "effects.other").replace("effects.stun", "effects.x");
    for format in Format::ALL {
        let (mut table, retired) = reload_table(&text, format);
        assert_eq!(retired, ["poison"]);
        assert_ne!(table.get(HERO).revision(), busy_table().get(HERO).revision());
        let events: Vec<_> = table
            .events()
            .map(|(key, event)| (key, event.effect.to_string(), event.change))
            .collect();
        let ended = |key| (key, "poison".into(), Change::Ended(EndReason::Retired));
        assert_eq!(events, [ended(HERO), ended(ORC)]);
        assert_eq!(table.get(HERO).len(), 3);
    }
    for format in VERSION_1 {
        let loaded = Set::with_rules(&rules(&text)).load(sample("v1/set", format));
        assert_eq!(loaded.unwrap().retired, ["poison"]);
    }
}

#[test]
fn a_renamed_effect_and_its_ladder_carry_on() {
    let text = CATALOG
        .replace("[effects.poison]", "[effects.venom]\nformerly = ['poison']")
        .replace("[effects.stun]", "[effects.daze]\nformerly = ['stun']");
    let (mut table, retired) = reload_table(&text, Format::Postcard);
    assert!(retired.is_empty() && table.events().next().is_none());
    table.apply(HERO, named("daze"));
    let remaining =
        ["venom", "daze"].map(|name| table.get(HERO).get(named(name)).unwrap().remaining);
    assert_eq!(remaining, [3.1, 1.0]);
}

#[test]
fn an_effect_moves_from_a_file_into_the_enum() {
    statusfx::effects! {
        #[derive(serde::Serialize, serde::Deserialize)]
        enum Fx { Shield, Poison, .. }
        type Tag = statusfx::TagId;
        type Stat = statusfx::StatId;
    }
    let catalog = Catalog::<Fx>::parse(CATALOG, toml::from_str).unwrap();
    let saved = Format::Postcard.write(&busy_table().save_entity(HERO).unwrap());
    for saved in [Format::Postcard.read(&saved).unwrap(), sample("v1/set", Format::Json)] {
        let mut set = EffectSet::<Fx, u8>::with_rules(catalog.rules());
        assert!(set.load(saved).unwrap().retired.is_empty());
        assert_eq!((set.stacks(Fx::Poison), set.has(Fx::Shield), set.len()), (2, true, 4));
    }
}

#[test]
fn a_former_name_may_be_spelt_as_files_spelt_the_variant() {
    statusfx::effects! {
        #[derive(serde::Serialize, serde::Deserialize)]
        enum Before { SlowPoison, Rot }
    }
    let mut set = EffectSet::<Before, u8>::with_rules(&Rules::default());
    set.apply(Before::SlowPoison.lasting(3.0));
    set.apply(Before::Rot.lasting(3.0));
    let patched = "effects = { venom.formerly = ['slow_poison', 'rot'], Rot = {} }";
    let mut loaded = Set::with_rules(&rules(patched));
    let saved = Format::Postcard.read(&Format::Postcard.write(&set.save())).unwrap();
    assert!(loaded.load(saved).unwrap().retired.is_empty());
    assert!(loaded.iter().map(|live| live.effect.name()).eq(["venom", "Rot"]));
}

#[test]
fn a_catalogs_effects_are_not_retired_for_want_of_any_rules() {
    let mut set = Set::with_rules(&rules("effects.stun.duration = 2"));
    set.apply(named("stun"));
    assert!(Set::with_rules(&Rules::default()).load(set.save()).is_err());
}

/// A table in which each of this many entities holds an effect that no catalog has.
fn count_retired_and_reported(prefix: &str, count: u32) -> (usize, usize) {
    let mut table = Sets::with_rules(&rules("effects.stun.duration = 2"));
    for index in 0..count {
        table.apply(statusfx::EntityId { index, generation: 0 }, named("stun"));
    }
    table.events().for_each(drop);
    let mut saved = serde_json::to_value(table.save()).unwrap();
    for (index, entity) in
        saved["table_v4"]["entities"].as_array_mut().unwrap().iter_mut().enumerate()
    {
        entity["state"]["effects"][0]["effect"] = format!("{prefix} {index}").into();
    }
    let mut table = Sets::with_rules(table.rules());
    let loaded = table.load(serde_json::from_value(saved).unwrap()).unwrap();
    (loaded.retired.len(), table.events().count())
}

#[test]
fn each_effect_of_a_large_mod_that_is_gone_ends_with_an_event() {
    assert_eq!(count_retired_and_reported("modded", 2000), (2000, 2000));
}

#[test]
fn a_save_full_of_made_up_names_adds_a_bounded_number_to_the_process() {
    assert_eq!(count_retired_and_reported("made up", 5000), (5000, 4096));
}
