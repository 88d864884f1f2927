//! A file changes only what it names, and a name keeps the meaning that it had in its own file.

use fastrand::Rng;
use statusfx::{Catalog, CatalogFile, Change, Effect, EffectSet, Rules};

fn build_catalog(texts: &[&str]) -> Result<Catalog, String> {
    let files = texts.iter().map(|text| CatalogFile::parse(text, toml::from_str));
    let files: Vec<_> = files.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    Catalog::new(&Rules::builder(), &files).map_err(|error| error.to_string())
}

fn apply_in_order(catalog: &Catalog, names: &[&str]) -> EffectSet<statusfx::EffectId> {
    let mut set = EffectSet::with_rules(catalog.rules());
    names.iter().for_each(|name| _ = set.apply(catalog.effect(name).unwrap()));
    set
}

#[track_caller]
fn assert_error(texts: &[&str], expected_parts: &[&str]) {
    let error = build_catalog(texts).unwrap_err();
    assert!(expected_parts.iter().all(|part| error.contains(part)), "{error}");
}

const NAMES: [&str; 6] = ["poison", "curse", "stun", "ward", "debuff", "magic"];

/// Returns the text of a file whose names are all declared in it, and the names of its effects.
fn draw_base_file(rng: &mut Rng) -> (String, Vec<&'static str>) {
    let mut names = NAMES;
    rng.shuffle(&mut names);
    let (effects, tags) = names.split_at(4);
    let mut text = format!("tags = {tags:?}\n");
    for (index, name) in effects.iter().enumerate() {
        let [tag, target] = [tags[index % 2], names[rng.usize(..6)]];
        let relation = match rng.u8(..3) {
            0 => format!("removes = '{target}'"),
            1 => format!("blocks = '{target}'"),
            _ => format!("triggers = {{ when = 'started', do.remove = '{target}' }}"),
        };
        let timing = "duration = 3, reapply = 'extend', cap = 4";
        text += &format!("effects.{name} = {{ {timing}, is = '{tag}', {relation} }}\n");
    }
    (text, effects.into())
}

#[test]
fn a_mod_changes_no_effect_that_it_does_not_change_by_name() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (base, effects) = draw_base_file(rng);
        let mut mod_text = format!("tags = ['{}']\n", NAMES[rng.usize(..6)]);
        let name = NAMES[rng.usize(..6)];
        mod_text += &format!("effects.{name} = {{ duration = 3, reapply = 'extend' }}");
        let order: Vec<_> = (0..12).map(|_| effects[rng.usize(..4)]).collect();
        let [actual, expected] = [&[&*base, &mod_text][..], &[&base]].map(|texts| {
            let mut set = apply_in_order(&build_catalog(texts).unwrap(), &order);
            Vec::from_iter(set.tick(9.0).map(|event| (event.at, event.effect, event.change)))
        });
        assert_eq!(actual, expected, "{base}\n{mod_text}");
    }
}

#[test]
fn a_mod_that_declares_a_tag_leaves_a_cure_for_the_effect_of_that_name() {
    let base =
        "effects = { poison.duration = 9, cure = { duration = 'instant', removes = 'poison' } }";
    let catalog = build_catalog(&[base, "tags = 'poison'"]).unwrap();
    assert!(apply_in_order(&catalog, &["poison", "cure"]).is_empty());
}

#[test]
fn a_mod_that_adds_an_effect_leaves_a_trigger_for_the_tag_of_that_name() {
    let base = "tags = 'curse'\neffects.hex = { duration = 9, is = 'curse' }
        effects.cure = { duration = 'instant', triggers = { when = 'started', do.remove = 'curse' } }";
    let catalog = build_catalog(&[base, "effects.curse.duration = 1"]).unwrap();
    assert!(apply_in_order(&catalog, &["hex", "cure"]).is_empty());
}

#[test]
fn a_name_of_both_a_tag_and_an_effect_without_that_tag_is_an_error() {
    let text =
        "tags = 'stun'\neffects = { stun.duration = 1, ward = { duration = 9, blocks = 'stun' } }";
    assert_error(&[text], &["`ward`", "`blocks`", "`stun`", "both a tag and an effect"]);
}

#[test]
fn an_effect_that_removes_itself_restarts() {
    let catalog =
        build_catalog(&["effects.rage = { duration = 9, stacks = 5, removes = 'rage' }"]).unwrap();
    let mut set = apply_in_order(&catalog, &["rage", "rage"]);
    let expected = [Change::Started, Change::Ended(statusfx::EndReason::Cleansed), Change::Started];
    assert_eq!(Vec::from_iter(set.events().map(|event| event.change)), expected);
    assert_eq!(set.stacks(catalog.effect("rage").unwrap()), 1);
}

#[test]
fn a_mod_that_repeats_reapply_keeps_the_cap_and_the_carry() {
    for (reapply, parameter, expected) in
        [("extend", "cap = 8", 8.0), ("carry_over", "carry = 0.5", 7.5)]
    {
        let mod_text = format!("[effects.burn]\nreapply = '{reapply}'");
        let base = format!("{mod_text}\nduration = 5\n{parameter}");
        let set = apply_in_order(&build_catalog(&[&base, &mod_text]).unwrap(), &["burn"; 3]);
        assert_eq!(set.iter().next().unwrap().remaining, expected);
    }
}

#[test]
fn another_spelling_of_an_earlier_files_name_is_an_error() {
    let texts = ["effects.poison.duration = 5", "effects.Poison.duration = 8"];
    assert_error(&texts, &["`Poison`", "write `poison`"]);
    assert_error(&["stats.max_health = {}", "stats.MaxHealth.min = 1"], &["write `max_health`"]);
}

#[test]
fn a_list_of_one_number_scales_as_that_number_does() {
    let text = "stats.armour = {}\neffects.bark = { duration = 9, stacks = 3, modifiers.armour.add = [10] }";
    let catalog = build_catalog(&[text]).unwrap();
    let mut set = apply_in_order(&catalog, &[]);
    set.apply(catalog.effect("bark").unwrap().stacks(3));
    assert_eq!(set.stat(catalog.stat("armour").unwrap(), 0), 30);
}

#[test]
fn common_mistakes_are_errors_that_name_the_fix() {
    let table = "stats.armour = {}\neffects.bark = { levels = [{}, {}, {}], modifiers.armour.add = [10, 20, 30] }";
    assert_error(&[table], &["`bark`", "put each value in its `Level`"]);
    let resists = "effects = { poison.duration = 5, ward.resists.poison = 0.5 }";
    assert_error(&[resists], &["`resists`", "`poison` is an effect", "`is`"]);
    assert_error(&["stats.fire.resistance.min = 0"], &["`resistance`", "needs quotes"]);
    assert_error(&["effects.aura.duration = -1"], &["got -1", "until_removed"]);
}
