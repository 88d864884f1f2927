//! Stored bases, and stats that depend on stats.

use statusfx::Answer::{Done, Refused};
use statusfx::Modifier::{Add, AtMost, Multiply, Percent};
use statusfx::{Change, Do, Effect, Level, Refusal, Rule, Rules, RulesBuilder, When};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{Id, TAG, build_set, build_table, key, rules};
use crate::sim::{Sim, assert_times, for_each_backend};

const STRENGTH: Id = Id(10);
const ATTACK: Id = Id(11);

/// Attack is 5, and 2 more for each point of strength, which is 10.
fn with_attack(rules: RulesBuilder<Fx>) -> RulesBuilder<Fx> {
    rules
        .base(STRENGTH, 10.0)
        .base(ATTACK, 5.0)
        .modifier(ATTACK, Add(2.0).per_stat(STRENGTH))
        .watch(ATTACK)
}

fn build_might() -> Rule<Fx> {
    Rule::lasting(3.0).modifies(STRENGTH, Percent(50.0))
}

fn list_values(sim: &Sim<Fx>, stat: Id) -> Vec<f64> {
    sim.log().iter().filter_map(|event| event.stat_value(stat)).collect()
}

#[test]
fn a_derived_stat_changes_at_the_instant_of_its_cause() {
    for_each_backend(with_attack(rules([build_might()])), |sim| {
        assert_eq!(sim.at(1.0).view().stat_value(ATTACK), 25.0);
        assert_eq!(sim.apply(A).view().stat_value(ATTACK), 35.0);
        assert_eq!(sim.view().stat(ATTACK, 100), 130);
        assert_eq!(sim.at(5.0).view().stat_value(ATTACK), 25.0);
        assert_eq!(list_values(sim, ATTACK), [35.0, 25.0]);
        assert_times(&sim.times(A, |change| change == Change::StatChanged), &[1.0, 4.0]);
    });
}

#[test]
fn a_base_belongs_to_one_entity() {
    for_each_backend(with_attack(rules([build_might()])), |sim| {
        assert_eq!(sim.edit(|effects| effects.set_base(STRENGTH, 12)), Done(1));
        assert_eq!(sim.edit(|effects| effects.set_base(ATTACK, 0.1f32)), Done(1));
        assert_eq!(list_values(sim.apply(A).at(4.0), ATTACK), [29.0, 24.1, 36.1, 24.1]);
        let other = sim.units[1];
        assert_eq!(sim.on(other).view().stat_value(ATTACK), 25.0);
    });
}

#[test]
fn a_bad_base_is_refused_and_changes_nothing() {
    let mut set = build_set(with_attack(rules([build_might()])));
    assert_eq!(set.set_base(STRENGTH, f64::NAN), Refused(Refusal::BadAmount));
    assert_eq!(set.set_base(Id(99), 1.0), Refused(Refusal::NoBase));
    assert_eq!((set.base(STRENGTH), set.events().count()), (10.0, 0));
}

#[test]
fn a_diamond_gives_one_event_for_each_stat() {
    let [top, left, right, bottom] = [3, 2, 1, 0].map(Id);
    let rules = [top, left, right, bottom]
        .into_iter()
        .fold(rules([Rule::lasting(3.0).modifies(top, Add(1.0))]), |rules, stat| {
            rules.base(stat, 1.0).watch(stat)
        })
        .modifier(left, Add(2.0).per_stat(top))
        .modifier(right, Add(3.0).per_stat(top))
        .modifier(bottom, Add(1.0).per_stat(left))
        .modifier(bottom, Add(1.0).per_stat(right));
    for_each_backend(rules, |sim| {
        sim.apply(A).flush();
        assert_eq!(
            [top, left, right, bottom].map(|stat| list_values(sim, stat)),
            [[2.0], [5.0], [7.0], [13.0]]
        );
    });
}

#[test]
fn a_change_runs_down_a_chain_of_100_stats_in_either_order() {
    for chain in [Vec::from_iter((0..100).map(Id)), Vec::from_iter((0..100).rev().map(Id))] {
        let rules = rules([Rule::lasting(3.0).modifies(chain[0], Add(7.0))]).watch(chain[99]);
        let rules = chain.iter().fold(rules, |rules, &stat| rules.base(stat, 1.0));
        let rules = chain
            .array_windows()
            .fold(rules, |rules, &[input, stat]| rules.modifier(stat, Add(1.0).per_stat(input)));
        for_each_backend(rules, |sim| {
            sim.apply(A).edit(|effects| effects.set_base(chain[50], 2));
            assert_eq!(list_values(sim.at(4.0), chain[99]), [107.0, 108.0, 101.0]);
            assert_eq!(sim.view().stat_value(chain[70]), 72.0);
        });
    }
}

#[test]
fn per_stat_combines_with_stacks_levels_dormancy_conditions_and_clamps() {
    let levels = [Level::new(), Level::new().modifies(ATTACK, Add(3.0).per_stat(STRENGTH))];
    let spikes = Rule::lasting(9.0)
        .stacks(3)
        .levels(levels)
        .suppressed_by(TAG)
        .modifies(ATTACK, Add(0.5).per_stat(STRENGTH));
    let rules = with_attack(rules([build_might(), spikes, Rule::lasting(1.0).grants(TAG)]))
        .modifier(ATTACK, AtMost(1.0).per_stat(STRENGTH).if_has(TAG))
        .clamp(STRENGTH, 0.0..=12.0);
    for_each_backend(rules, |sim| {
        sim.apply(B.stacks(2)).apply(A).apply(C).at(2.0).apply(B.level(2)).at(4.0);
        assert_eq!(list_values(sim, ATTACK), [35.0, 41.0, 12.0, 41.0, 137.0, 115.0]);
    });
}

#[test]
fn a_resistance_follows_a_stat_that_an_earlier_action_has_changed() {
    let resolve = Rule::until_removed().resists_by(TAG, Percent(-5.0).per_stat(STRENGTH));
    let resolve = resolve.on(When::started(), [Do::apply(A), Do::apply(B)]);
    for_each_backend(
        with_attack(rules([build_might(), Rule::lasting(8.0).is(TAG), resolve])),
        |sim| {
            assert_eq!(sim.apply(C).remaining(B), 2.0);
        },
    );
}

#[test]
fn a_patch_moves_a_default_base_and_keeps_an_entitys_own() {
    let patched = || {
        rules([build_might()])
            .base(STRENGTH, 20.0)
            .base(ATTACK, 1.0)
            .modifier(ATTACK, Multiply(0.5).per_stat(STRENGTH))
            .watch(ATTACK)
    };
    for_each_backend(with_attack(rules([build_might()])), |sim| {
        sim.edit(|effects| effects.set_base(STRENGTH, 12));
        assert_eq!(list_values(sim.flush().set_rules(patched()).flush(), ATTACK), [29.0, 6.0]);
        sim.set_rules(rules([build_might()])).set_rules(patched());
        assert_eq!(sim.view().base(STRENGTH), 12.0);
        sim.flush().clear_logs();
    });
}

#[test]
fn a_key_with_no_entry_has_the_modifiers_of_every_entity() {
    let mut table = build_table(with_attack(rules([build_might()])));
    table.apply(key(5), A);
    assert_eq!(
        [0, 5, 900].map(|index| table.get(key(index)).stat_value(ATTACK)),
        [25.0, 35.0, 25.0]
    );
    assert_eq!(table.edit(key(7), |effects| effects.view().stat_value(ATTACK)), 25.0);
    assert_eq!(table.remove(key(5)).unwrap().stat_value(ATTACK), 35.0);
}

#[test]
fn each_error_names_the_stats_and_the_value() {
    statusfx::effects! {
        enum Fx { Might }
        enum StatusTag: Tag { Debuff, Poison }
        enum Attr: Stat { Strength, Attack }
    }
    use Attr::{Attack, Strength};
    let derived = || Rules::<Fx>::builder().modifier(Attack, Add(2.0).per_stat(Strength));
    let might = Rule::lasting(1.0).modifies(Strength, Add(1.0).per_stat(Attack));
    let tags = Rules::builder().parent_tag(StatusTag::Debuff, StatusTag::Poison);
    for (rules, expected) in [
        (derived(), "stat `Attack`: `per_stat` names `Strength`, which has no stored base"),
        (
            derived().base(Strength, f64::INFINITY),
            "stat `Strength`: `base` must be finite, got inf",
        ),
        (
            derived().base(Strength, 1.0).base(Attack, 1.0).effect(Fx::Might, might),
            "cycle: Strength → Attack → Strength",
        ),
        (tags.parent_tag(StatusTag::Poison, StatusTag::Debuff), "cycle: Debuff → Poison → Debuff"),
    ] {
        let message = rules.build().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
