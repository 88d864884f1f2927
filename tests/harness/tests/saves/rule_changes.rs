//! What a load keeps and reports when the rules have changed since the save.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use statusfx::{
    Change, Do, Effect, EffectSet, EntityId, Event, Level, Modifier, Rule, Rules, StatusTable, When,
};
use statusfx_harness::formats::Format;

use crate::game::{self, HERO};
use crate::samples::sample;
use crate::spells::{Attr, GameSignal, Spell, StatusTag};

/// The set after a load under other rules: alone, and by way of a table.
fn load_under_rules<E, To>(set: &EffectSet<E>, rules: &Rules<To>) -> [EffectSet<To>; 2]
where
    E: Effect + Serialize + DeserializeOwned,
    To: Effect + Serialize + DeserializeOwned,
{
    let mut table = StatusTable::<EntityId, _>::with_rules(set.rules());
    table.insert(HERO, set.clone()).unwrap();
    // `insert` reports stats, so make the table's events match the set's.
    if set.clone().events().next().is_none() {
        table.events().for_each(drop);
    }
    let bytes = postcard::to_vec(&(set.save(), table.save())).unwrap();
    let (saved_set, saved_table) = postcard::from_bytes_exact(&bytes).unwrap();
    let mut alone = EffectSet::with_rules(rules);
    let mut in_table = StatusTable::<EntityId, EffectSet<To>>::with_rules(rules);
    alone.load(saved_set).and(in_table.load(saved_table)).unwrap();
    [alone, in_table.remove(HERO).unwrap()]
}

fn drain_changes<E: Effect>(set: &mut EffectSet<E>) -> Vec<Change<E::Tag>> {
    set.events().map(|event| event.change).collect()
}

fn single_rule(effect: Spell, rule: Rule<Spell>) -> Rules<Spell> {
    Rules::builder().effect(effect, rule).build().unwrap()
}

/// A set with `application` applied, and no pending events.
fn set_with_effect(
    rules: &Rules<Spell>,
    application: impl Into<statusfx::Application<Spell>>,
) -> EffectSet<Spell> {
    let mut set = EffectSet::with_rules(rules);
    assert!(set.apply(application).is_done());
    set.events().for_each(drop);
    set
}

#[test]
fn a_spent_revive_stays_spent_when_a_patch_puts_another_trigger_before_it() {
    let once = || When::signal(GameSignal::Death).cooldown(f32::INFINITY);
    let before = single_rule(Spell::Revive, Rule::until_removed().on(once(), [Do::pulse()]));
    let mut set = set_with_effect(&before, Spell::Revive);
    set.signal(GameSignal::Death);
    assert_eq!(set.events().map(|event| event.potency()).sum::<f32>(), 1.0);

    let after = Rule::until_removed().on(once(), [Do::apply(Spell::Ward.lasting(5.0))]);
    let after = single_rule(Spell::Revive, after.on(once(), [Do::pulse()]));
    for mut set in load_under_rules(&set, &after) {
        set.signal(GameSignal::Death);
        assert!(set.has(Spell::Ward) && set.events().all(|event| event.potency() == 0.0));
    }
}

#[test]
fn a_cooldown_that_outlasts_its_instance_and_a_count_follow_reordered_triggers() {
    let on_death =
        |rule: Rule<_>| rule.on(When::signal(GameSignal::Death).cooldown(3.0), [Do::end()]);
    let on_hits = |rule: Rule<_>| rule.on(When::signal(GameSignal::Hit).every(3), [Do::pulse()]);
    let mut set = set_with_effect(
        &single_rule(Spell::Ward, on_hits(on_death(Rule::lasting(9.0)))),
        Spell::Ward,
    );
    let after = single_rule(Spell::Ward, on_death(on_hits(Rule::lasting(9.0))));
    (0..2).for_each(|_| _ = set.signal(GameSignal::Hit));
    for mut set in load_under_rules(&set, &after) {
        set.signal(GameSignal::Hit);
        assert_eq!(set.events().map(|event| event.potency()).sum::<f32>(), 1.0);
    }
    set.signal(GameSignal::Death);
    for mut set in load_under_rules(&set, &after) {
        set.apply(Spell::Ward);
        let survives =
            [2.5, 0.5].map(|dt| (set.tick(dt).count(), set.signal(GameSignal::Death), set.len()).2);
        assert_eq!(survives, [1, 0]);
    }
}

#[test]
fn a_tag_that_a_patch_takes_or_gives_is_reported() {
    let [with, without] = [Rule::lasting(5.0).grants(StatusTag::Blind), Rule::lasting(5.0)]
        .map(|rule| single_rule(Spell::Fog, rule));
    let (gained, lost) = (Change::TagGained(StatusTag::Blind), Change::TagLost(StatusTag::Blind));
    let mut pending = EffectSet::with_rules(&with);
    pending.apply(Spell::Fog);
    for (set, rules, expected) in [
        (set_with_effect(&with, Spell::Fog), &without, vec![lost]),
        (pending, &without, vec![Change::Started, gained, lost]),
        (set_with_effect(&without, Spell::Fog), &with, vec![gained]),
        (set_with_effect(&with, Spell::Fog), &with, vec![]),
    ] {
        load_under_rules(&set, rules)
            .iter_mut()
            .for_each(|set| assert_eq!(drain_changes(set), expected));
    }
}

fn fog(percent: f64, is_watched: bool) -> Rules<Spell> {
    let rule = Rule::lasting(5.0).grants(StatusTag::Blind);
    let rules =
        Rules::builder().effect(Spell::Fog, rule.modifies(Attr::Speed, Modifier::Percent(percent)));
    if is_watched { rules.watch(Attr::Speed) } else { rules }.build().unwrap()
}

#[test]
fn a_watched_stat_is_reported_once_if_a_patch_has_moved_it() {
    let unmodified = Rules::builder().effect(Spell::Fog, Rule::lasting(5.0)).watch(Attr::Speed);
    for (before, after, expected) in [
        (fog(20.0, true), fog(50.0, true), vec![150]),
        (fog(20.0, true), fog(20.0, true), vec![]),
        (fog(20.0, false), fog(20.0, true), vec![120]),
        (fog(20.0, true), fog(50.0, false), vec![]),
        (fog(20.0, true), unmodified.build().unwrap(), vec![100]),
    ] {
        for mut set in load_under_rules(&set_with_effect(&before, Spell::Fog), &after) {
            let reported = set.events().filter_map(|event| event.stat(Attr::Speed, 100));
            assert_eq!(reported.collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn the_tag_and_the_stat_of_a_variant_that_is_gone_are_reported() {
    statusfx::effects! {
        #[derive(Serialize, Deserialize)]
        enum After { Ward }
        enum TagAfter: Tag { Blind }
        enum AttrAfter: Stat { Luck, Speed }
    }
    let rules = Rules::<After>::builder().watch(AttrAfter::Speed).build().unwrap();
    for mut set in load_under_rules(&set_with_effect(&fog(20.0, true), Spell::Fog), &rules) {
        let reported = set.events().map(|event| (event.change, event.stat(AttrAfter::Speed, 100)));
        let expected = [(Change::TagLost(TagAfter::Blind), None), (Change::StatChanged, Some(100))];
        assert_eq!(reported.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_save_of_version_2_reports_each_watched_stat_that_is_modified() {
    let rules = game::builder().watch(game::Attr::Armour).build().unwrap();
    let armour = |event: Event<_, _>| event.stat(game::Attr::Armour, 8);
    for format in Format::ALL {
        let (mut set, mut table) = (game::Set::with_rules(&rules), game::Sets::with_rules(&rules));
        // Serializing it again, without a load, must not invent last reported values.
        set.load(format.round_trip(&sample("v2/set", format))).unwrap();
        table.load(sample("v2/set_table", format)).unwrap();
        assert!(set.events().filter_map(armour).eq([12]));
        assert!(
            table.events().filter_map(|(key, event)| Some((key, armour(event)?))).eq([(HERO, 12)])
        );
    }
}

#[test]
fn a_level_that_is_gone_falls_and_only_the_rules_own_potency_follows_a_patch() {
    let bleed = |potencies: &[f32]| {
        let levels = potencies.iter().map(|&potency| Level::new().potency(potency));
        single_rule(Spell::Bleed, Rule::lasting(5.0).period(1.0).levels(levels))
    };
    let (before, after) = (bleed(&[1.0, 2.0, 3.0]), bleed(&[10.0, 20.0]));
    for (application, expected_changes, expected) in [
        (Spell::Bleed.level(1), vec![], (1, 10.0)),
        (Spell::Bleed.level(2).potency(7.0), vec![], (2, 7.0)),
        (Spell::Bleed.level(3), vec![Change::Weakened], (2, 20.0)),
    ] {
        for mut set in load_under_rules(&set_with_effect(&before, application), &after) {
            assert_eq!(drain_changes(&mut set), expected_changes);
            assert_eq!(
                set.tick(1.0).next().map(|event| (event.level, event.potency())),
                Some(expected)
            );
        }
    }
}

#[test]
fn a_watched_stat_past_the_range_of_floats_saves_and_loads() {
    let huge = |modifier: Modifier| Rule::lasting(5.0).stacks(9).modifies(Attr::Speed, modifier);
    let modifiers = [
        Modifier::Multiply(1e300),
        Modifier::Multiply(0.0),
        Modifier::Add(1e308),
        Modifier::Add(-1e308),
    ];
    let effects = [Spell::Fog, Spell::Ward, Spell::Bleed, Spell::Thorns];
    let rules = effects.iter().zip(modifiers);
    let rules =
        rules.fold(Rules::builder(), |all, (effect, by)| all.effect(effect.clone(), huge(by)));
    let rules = rules.watch(Attr::Speed).build().unwrap();
    for chosen in 1..16 {
        let mut set = EffectSet::<Spell>::with_rules(&rules);
        for (_, effect) in effects.iter().enumerate().filter(|(bit, _)| chosen >> bit & 1 == 1) {
            set.apply(effect.clone().stacks(9));
        }
        let hash = set.state_hash();
        set.load(set.save()).unwrap();
        assert_eq!(set.state_hash(), hash, "{chosen:04b}");
    }
}
