//! Each change of a watched stat is reported.

use statusfx::Modifier::{Add, AtMost, Multiply, Percent};
use statusfx::{Change, Do, Effect, EffectSet, Instances, Level, Rule, Rules, Select, When};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{GROUP, Id, SIGNAL, STAT, TAG, build_set, build_table, key, rules};
use crate::sim::{Sim, assert_times, for_each_backend};

fn adds(amount: f64, duration: f32) -> Rule<Fx> {
    Rule::lasting(duration).modifies(STAT, Add(amount))
}

/// Checks each reported value, over a base of 100, and its time.
#[track_caller]
fn assert_reported(sim: &Sim<Fx>, expected: &[(i32, f32)]) {
    let reported =
        sim.log().iter().filter_map(|event| Some((event.stat(STAT, 100)?, event.at.elapsed())));
    let (values, times): (Vec<_>, Vec<_>) = reported.unzip();
    let (expected_values, expected_times): (Vec<_>, Vec<_>) = expected.iter().copied().unzip();
    assert_eq!(values, expected_values);
    assert_times(&times, &expected_times);
}

#[test]
fn each_change_is_reported_with_its_value_and_its_time() {
    for_each_backend(
        rules([adds(5.0, 5.0).instances(Instances::PerApplication)]).watch(STAT),
        |sim| {
            sim.apply(A).at(2.0).apply(A).at(8.0);
            assert_reported(sim, &[(105, 0.0), (110, 2.0), (105, 5.0), (100, 7.0)]);
        },
    );
}

#[test]
fn health_keeps_its_share_of_a_maximum_that_it_never_polls() {
    let fortify = Rule::lasting(5.0).modifies(STAT, Percent(20.0));
    for_each_backend(
        rules([fortify, Rule::until_removed().period(3.0).potency(60.0)]).watch(STAT),
        |sim| {
            let (mut health, mut max_health, mut observed) = (500.0, 1000.0, Vec::new());
            for event in sim.apply(A).apply(B).at(7.0).log() {
                if let Some(new) = event.stat(STAT, 1000.0) {
                    (health, max_health) = (health * new / max_health, new);
                }
                health -= event.potency();
                observed.push(health);
            }
            observed.dedup();
            assert_eq!(observed, [500.0, 600.0, 540.0, 450.0, 390.0]);
        },
    );
}

#[test]
fn swapped_rules_report_once_and_only_changed_stats() {
    let haste = |by| rules([Rule::lasting(9.0).modifies(STAT, Percent(by))]).watch(STAT);
    for_each_backend(haste(20.0), |sim| {
        // A table reports only on entities for which it has an entry.
        sim.units.into_iter().for_each(|unit| _ = sim.on(unit).apply(A));
        sim.at(1.0).set_rules(haste(50.0)).at(2.0).set_rules(haste(50.0)).at(3.0);
        sim.set_rules(haste(50.0).clamp(STAT, 0.0..=130.0)).flush();
        assert_reported(sim, &[(120, 0.0), (150, 1.0), (130, 3.0)]);
    });
}

#[test]
fn a_stat_is_reported_from_the_moment_that_it_is_watched() {
    for_each_backend(rules([adds(5.0, 3.0)]), |sim| {
        sim.apply(A).at(1.0).set_rules(rules([adds(5.0, 3.0)]).watch(STAT).watch(Id(9))).at(4.0);
        assert_reported(sim, &[(105, 1.0), (100, 3.0)]);
        assert!(sim.log().iter().all(|event| event.changed_stat() != Some(Id(9))));
    });
}

#[test]
fn a_call_and_its_triggers_report_once_and_last() {
    let first = adds(1.0, 1.0).on(When::started(), [Do::apply(B), Do::apply(C)]);
    for_each_backend(
        rules([first, adds(2.0, 1.0).grants(TAG), adds(4.0, 1.0)]).watch(STAT),
        |sim| {
            assert_eq!(sim.apply(A).flush().changes().last(), Some(&Change::StatChanged));
            assert_eq!(sim.at(2.0).changes().last(), Some(&Change::StatChanged));
            assert_reported(sim, &[(107, 0.0), (100, 1.0)]);
        },
    );
}

#[test]
fn a_change_that_leaves_the_stat_as_it_was_is_not_reported() {
    let relay = adds(5.0, 1.0).on(When::expired(), Do::apply(B));
    let other = Rule::lasting(1.0).modifies(Id(9), Add(1.0));
    for_each_backend(rules([relay, adds(5.0, 1.0), other]).watch(STAT), |sim| {
        sim.apply(A).apply(C).at(0.5).apply(A).at(3.0);
        assert_reported(sim, &[(105, 0.0), (100, 2.5)]);
        assert_eq!(
            sim.changes().iter().filter(|&&change| change == Change::StatChanged).count(),
            2
        );
    });
}

#[test]
fn stacks_magnitudes_levels_and_dormancy_all_report_changes() {
    let levels = [Level::new(), Level::new().modifies(STAT, Multiply(2.0))];
    let all = [
        adds(1.0, 9.0).stacks(5).group(GROUP).rank(1.0).on(When::signal(SIGNAL), Do::add_stacks(2)),
        Rule::lasting(1.0).group(GROUP).rank(2.0),
        adds(10.0, 3.0).levels(levels),
    ];
    for_each_backend(rules(all).watch(STAT), |sim| {
        sim.apply(A).signal(SIGNAL);
        sim.at(1.0).apply(B).at(3.0).edit(|effects| effects.remove(Select::all()));
        sim.apply(C).apply(C.level(2).lasting(1.0)).at(7.0);
        let of_a = [(101, 0.0), (103, 0.0), (100, 1.0), (103, 2.0), (100, 3.0)];
        let of_c = [(110, 3.0), (200, 3.0), (110, 4.0), (100, 6.0)];
        assert_reported(sim, &[&of_a[..], &of_c].concat());
    });
}

#[test]
fn a_condition_and_a_cap_report_changes_too() {
    let boots = Rule::until_removed().modifies(STAT, Add(5.0).if_has(TAG));
    let all =
        [boots, Rule::lasting(3.0).grants(TAG), Rule::lasting(1.0).modifies(STAT, AtMost(0.0))];
    for_each_backend(rules(all).watch(STAT), |sim| {
        sim.apply(A).at(1.0).apply(B).at(2.0).apply(C).at(5.0);
        assert_reported(sim, &[(105, 1.0), (0, 2.0), (105, 3.0), (100, 4.0)]);
    });
}

#[test]
fn an_event_reports_one_stat_and_holds_the_value_of_its_own_moment() {
    let both = adds(5.0, 1.0).modifies(Id(9), Multiply(3.0));
    let mut set = build_set(rules([both]).watch(STAT).watch(Id(9)));
    set.apply(A);
    let events = set.tick(2.0).filter(|event| event.change == Change::StatChanged);
    let reported: Vec<_> =
        events.map(|event| (event.stat(STAT, 1), event.stat(Id(9), 1))).collect();
    assert_eq!(reported, [(Some(6), None), (None, Some(3)), (Some(1), None), (None, Some(1))]);
}

#[test]
fn a_set_that_is_put_into_a_table_reports_what_it_brings_and_what_it_replaces() {
    let watched = || rules([adds(5.0, 9.0)]).watch(STAT);
    let (mut table, mut hasted) = (build_table(watched()), build_set(watched()));
    hasted.apply(A);
    hasted.events().for_each(drop);
    let reported = [hasted, build_set(watched())].map(|newcomer| {
        table.insert(key(0), newcomer).unwrap();
        Vec::from_iter(table.events().filter_map(|(_, event)| event.stat(STAT, 100)))
    });
    assert_eq!(reported, [[105], [100]]);
}

#[test]
fn a_level_that_drops_its_modifier_is_the_cause_of_the_change() {
    statusfx::effects! {
        enum Spell { Haste, Blessing }
        enum Number: Stat { Speed }
    }
    let faster = Percent(10.0);
    let levels = [Level::new().modifies(Number::Speed, faster), Level::new()];
    let rules = Rules::builder()
        .effect(Spell::Haste, Rule::lasting(9.0).modifies(Number::Speed, faster))
        .effect(Spell::Blessing, Rule::lasting(9.0).levels(levels))
        .watch(Number::Speed);
    let mut direct = EffectSet::<Spell>::with_rules(&rules.build().unwrap());
    direct.apply(Spell::Haste);
    direct.apply(Spell::Blessing);
    let mut edited = direct.clone();

    direct.apply(Spell::Blessing.level(2));
    edited.edit(|effects| effects.apply(Spell::Blessing.level(2)));
    for mut set in [direct, edited] {
        let last = set.events().last().unwrap();
        assert_eq!((last.effect, last.stat(Number::Speed, 100)), (Spell::Blessing, Some(110)));
    }
}
