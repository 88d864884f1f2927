//! Stored bases, stats that depend on stats, and tag hierarchies, in files and across saves.

use statusfx::{Catalog, CatalogFile, EffectId, EffectSet, Rules};
use statusfx_harness::formats::Format;

use crate::toml;

const SHEET: &str = "
    stats.attack = { base = 5, watch = true, modifiers = { add = 2, per_stat = 'strength' } }
    stats.strength.base = 10
    effects.might = { duration = 3, modifiers.strength.percent = 50 }";

#[test]
fn a_later_file_replaces_a_base_or_a_list_of_modifiers() {
    for (patch, expected) in
        [("", 25.0), ("stats.strength.base = 1", 7.0), ("stats.attack.modifiers = []", 5.0)]
    {
        let files = [SHEET, patch].map(|text| CatalogFile::parse(text, ::toml::from_str).unwrap());
        let catalog = Catalog::<EffectId>::new(&Rules::builder(), &files).unwrap();
        let set = EffectSet::<_>::with_rules(catalog.rules());
        assert_eq!(set.stat_value(catalog.stat("attack").unwrap()), expected);
    }
}

#[test]
fn a_base_is_saved_and_hashed_and_a_load_under_a_patch_reports_the_new_value() {
    let (catalog, patched) =
        (toml(SHEET).unwrap(), toml(&SHEET.replace("base = 5", "base = 6")).unwrap());
    let [strength, attack] = ["strength", "attack"].map(|name| catalog.stat(name).unwrap());
    let [set, other] = [12, 13].map(|base| {
        let mut set = EffectSet::<_>::with_rules(catalog.rules());
        set.set_base(strength, base);
        set.events().for_each(drop);
        set
    });
    assert_ne!(set.state_hash(), other.state_hash());
    for format in Format::ALL {
        for (rules, value, events) in
            [(catalog.rules(), 29.0, &[][..]), (patched.rules(), 30.0, &[30.0])]
        {
            let mut loaded = EffectSet::<_>::with_rules(rules);
            loaded.load(format.round_trip(&set.save())).unwrap();
            assert_eq!(
                Vec::from_iter(loaded.events().filter_map(|event| event.stat_value(attack))),
                events
            );
            assert_eq!((loaded.stat_value(attack), loaded.state_hash()), (value, set.state_hash()));
        }
    }
}

#[test]
fn a_dotted_tag_is_a_child_of_each_declared_prefix() {
    let text = "tags = ['debuff.poison', 'debuff', 'debuff.control.stun', 'debuffer']
        effects.venom = { duration = 9, is = 'debuff.poison' }
        effects.daze = { duration = 9, grants = 'debuff.control.stun' }
        effects.hexer = { duration = 9, is = 'debuffer' }
        effects.ward = { duration = 9, removes = 'debuff', blocks = 'debuff' }";
    let catalog = toml(text).unwrap();
    let mut set = EffectSet::<_>::with_rules(catalog.rules());
    let effects = ["venom", "hexer", "ward", "daze"].map(|name| catalog.effect(name).unwrap());
    effects.into_iter().for_each(|effect| _ = set.apply(effect));
    assert_eq!(effects.map(|effect| set.has(effect)), [false, true, true, false]);
}

#[test]
fn each_error_names_the_stats_and_the_value() {
    for (from, to, expected) in [
        ("'strength'", "'strenght'", "unknown stat `strenght`"),
        ("strength.base = 10", "strength = {}", "`strength`, which has no stored base"),
        ("base = 10", "base = nan", "got NaN"),
        (
            "percent = 50",
            "percent = 50, modifiers.strength.per_stat = 'attack'",
            "attack → strength",
        ),
    ] {
        let message = toml(&SHEET.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
