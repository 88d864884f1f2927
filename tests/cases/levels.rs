//! Levels and potency, and where they meet the other rules.

use statusfx::Change::{Started, Weakened};
use statusfx::EndReason::{Evicted, Expired};
use statusfx::Modifier::{Add, Percent};
use statusfx::Refusal::{BadCharges, BadLevel, BadPotency, BadStrength, Outranked};
use statusfx::{Do, Effect, Instances, Level, Merge, Reapply, Rule, Signal, When};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{GROUP, Id, SIGNAL, STAT, rules};
use crate::sim::{Sim, assert_times, for_each_backend, for_each_backend_unsliced};

fn two_levels(rule: Rule<Fx>) -> Rule<Fx> {
    rule.levels([Level::new(), Level::new()])
}

fn read_level(sim: &Sim<Fx>) -> u8 {
    sim.view().get(A).unwrap().level
}

#[test]
fn a_level_sets_the_period_and_scales_nothing() {
    let poison = Rule::new().period(20.0).levels([Level::new(), Level::new().period(10.0)]);
    for_each_backend(rules([poison]), |sim| {
        assert_eq!(sim.apply(A.level(2).lasting(100.0)).at(100.0).potencies(), [1.0; 10]);
        assert!(sim.log().iter().all(|event| event.level == 2));
    });
}

#[test]
fn stacks_do_not_climb_the_levels() {
    let shred = Rule::lasting(9.0).stacks(5).modifies(STAT, Add(-3.0)).modifies(Id(9), Add(1.0));
    let shred = shred.levels([Level::new(), Level::new().modifies(STAT, Add(-4.0))]);
    for_each_backend(rules([shred]), |sim| {
        let stats = |sim: &Sim<Fx>| [STAT, Id(9)].map(|stat| sim.view().stat(stat, 0));
        assert_eq!(stats(sim.apply(A).apply(A).apply(A)), [-9, 3]);
        assert_eq!(stats(sim.apply(A.level(2))), [-16, 4]);
    });
}

#[test]
fn potency_sizes_the_pulses_and_leaves_the_modifiers() {
    for_each_backend(
        rules([Rule::lasting(2.0).period(1.0).modifies(STAT, Percent(-10.0))]),
        |sim| {
            assert_eq!(sim.apply(A.potency(40.0)).view().stat(STAT, 100), 90);
            assert_eq!(sim.at(2.0).potencies(), [40.0; 2]);
        },
    );
}

#[test]
fn a_level_replaces_fields_of_the_rule_and_not_of_the_level_before() {
    let second = Level::new().lasting(4.0).potency(7.0).charges(20.0);
    let rule = Rule::lasting(2.0).period(1.0).potency(3.0).charges(10.0);
    let rule = rule.levels([Level::new(), second, Level::new().until_removed()]);
    for_each_backend_unsliced(rules([rule.instances(Instances::PerApplication)]), |sim| {
        (1..=3).for_each(|level| _ = sim.apply(A.level(level)));
        let rows =
            sim.view().iter().map(|live| (live.remaining, live.potency(), live.charges.unwrap()));
        let expected = [(2.0, 3.0, 10.0), (4.0, 7.0, 20.0), (f32::INFINITY, 3.0, 10.0)];
        assert_eq!(Vec::from_iter(rows), expected);
        let rule = sim.view().iter().nth(1).unwrap().rule;
        assert_eq!((rule.level(), rule.levels(), rule.potency()), (2, 3, 7.0));
        assert_eq!(
            [0, 1, 4].map(|level| rule.at_level(level).map(|level_rule| level_rule.potency())),
            [None, Some(3.0), None]
        );
    });
}

#[test]
fn a_higher_level_beats_any_strength_and_the_lower_one_resumes() {
    let poison = Rule::new().period(2.0).levels([Level::new(), Level::new().period(1.0)]);
    for_each_backend(rules([poison]), |sim| {
        sim.apply(A.strength(9.0).lasting(8.0)).at(1.0).apply(A.level(2).lasting(2.0));
        assert_eq!(sim.try_apply(A.strength(99.0).lasting(1.0)), Err(Outranked));
        // Each change of level keeps the elapsed half of the period.
        assert_times(&sim.at(9.0).pulses(A), &[1.5, 2.5, 4.0, 6.0, 8.0]);
        assert_eq!(sim.potencies(), [1.0, 1.0, 9.0, 9.0, 9.0]);
    });
}

#[test]
fn a_higher_level_upgrades_an_instance_that_it_does_not_renew() {
    for_each_backend(rules([two_levels(Rule::new().reapply(Reapply::KeepLonger))]), |sim| {
        sim.apply(A.lasting(9.0)).apply(A.level(2).lasting(1.0));
        assert_eq!((read_level(sim), sim.remaining(A)), (2, 9.0));
    });
}

#[test]
fn a_stack_of_a_lower_level_adds_to_the_modifiers_of_the_level_that_stays() {
    let rule = Rule::lasting(9.0).stacks(5).merge(Merge::Strongest);
    for_each_backend(
        rules([rule.levels([Level::new(), Level::new().modifies(STAT, Add(4.0))])]),
        |sim| {
            assert_eq!(sim.apply(A.level(2)).apply(A).view().stat(STAT, 0), 8);
        },
    );
}

#[test]
fn a_sum_keeps_the_higher_level() {
    for_each_backend(rules([two_levels(Rule::lasting(9.0).merge(Merge::Sum))]), |sim| {
        assert_eq!(read_level(sim.apply(A.level(2)).apply(A)), 2);
        assert_eq!(sim.view().get(A).unwrap().strength, 2.0);
    });
}

#[test]
fn one_instance_for_each_strength_keeps_unequal_magnitudes_apart() {
    for_each_backend(
        rules([two_levels(Rule::lasting(9.0).instances(Instances::PerStrength))]),
        |sim| {
            sim.apply(A).apply(A.level(2)).apply(A.potency(2.0)).apply(A.level(2));
            assert_eq!(sim.view().len(), 3);
        },
    );
}

#[test]
fn the_higher_level_wins_in_a_group_unless_ranks_are_declared() {
    let member = || two_levels(Rule::lasting(9.0).evicting_group(GROUP));
    for_each_backend(rules([member(), member()]), |sim| {
        sim.apply(A.strength(9.0)).apply(B.level(2));
        assert_eq!(sim.try_apply(A.strength(99.0)), Err(Outranked));
        assert_times(&sim.flush().ends(A, Evicted), &[0.0]);
    });
    for_each_backend(rules([member().rank(2.0), member().rank(1.0)]), |sim| {
        assert_eq!(sim.apply(A).try_apply(B.level(2)), Err(Outranked));
    });
}

#[test]
fn a_level_that_a_patch_takes_away_falls_to_the_highest_there_is() {
    let rule = || Rule::lasting(4.0).period(1.0);
    let levels = |potencies: &[f32]| {
        let levels: Vec<_> =
            potencies.iter().map(|&potency| Level::new().potency(potency)).collect();
        rules([rule().levels(levels)])
    };
    for_each_backend(levels(&[1.0, 2.0, 3.0]), |sim| {
        sim.apply(A.level(3)).set_rules(levels(&[1.0, 2.0]));
        assert_eq!((read_level(sim), sim.flush().changes()), (2, vec![Started, Weakened]));
        assert_eq!(sim.at(5.0).potencies(), [2.0; 4]);
        assert_times(&sim.ends(A, Expired), &[4.0]);
    });
}

#[test]
fn a_patch_retunes_the_rules_potency_and_leaves_a_casters_own() {
    let each = Rule::lasting(1.0).period(1.0).instances(Instances::PerApplication);
    for_each_backend(rules([each.clone().potency(3.0)]), |sim| {
        sim.apply(A).apply(A.potency(50.0)).set_rules(rules([each.clone().potency(4.0)]));
        assert_eq!(sim.at(1.0).potencies(), [4.0, 50.0]);
    });
}

#[test]
fn an_aim_carries_its_level_potency_and_charges() {
    let aim = Do::aim(B.level(2).potency(3.0).charges(5.0)).times_amount();
    let curse = two_levels(Rule::lasting(9.0).charges(1.0));
    for_each_backend(rules([Rule::until_removed().on(When::signal(SIGNAL), aim), curse]), |sim| {
        let target = sim.units[1];
        sim.apply(A).signal(Signal::new(SIGNAL).amount(2.0).party(target));
        let live = sim.flush().on(target).view().get(B).unwrap();
        assert_eq!(
            (live.level, live.strength, live.potency(), live.charges),
            (2, 1.0, 6.0, Some(10.0))
        );
    });
}

#[test]
fn a_level_potency_or_count_of_charges_out_of_range_is_refused() {
    let all = [
        two_levels(Rule::lasting(1.0).charges(1.0)),
        Rule::lasting(1.0),
        Rule::lasting(1.0).signed(),
    ];
    for_each_backend_unsliced(rules(all), |sim| {
        let mut bad = vec![(A.level(0), BadLevel), (A.level(3), BadLevel), (B.level(2), BadLevel)];
        bad.extend([f32::NAN, f32::INFINITY, -1.0].map(|potency| (A.potency(potency), BadPotency)));
        bad.extend(
            [f64::NAN, f64::INFINITY, -1.0, 0.0].map(|charges| (A.charges(charges), BadCharges)),
        );
        bad.extend([(B.charges(1.0), BadCharges), (C.potency(f32::NAN), BadPotency)]);
        // The first number that is wrong gives the reason.
        let worst = || A.charges(0.0).potency(-1.0).stacks(0);
        bad.extend([(worst(), BadPotency), (worst().strength(-1.0), BadStrength)]);
        bad.push((worst().strength(-1.0).level(9), BadLevel));
        for (application, reason) in bad {
            assert_eq!(sim.try_apply(application.clone()), Err(reason), "{application:?}");
        }
        assert!(sim.view().is_empty());
        sim.apply(B.potency(0.0)).apply(C.potency(-1.0));
    });
}

#[test]
fn a_lower_level_adds_a_stack_and_takes_the_payload_only_if_the_rule_says_so() {
    statusfx::effects! { enum Spell { Bleed } }
    let levels = [Level::new().potency(1.0), Level::new().potency(20.0)];
    let bleed = Rule::lasting(9.0).period(1.0).stacks(5).levels(levels);
    let newest = bleed.clone().merge(statusfx::Merge::Newest);
    let own_timers = bleed.clone().stack_expiry(statusfx::StackExpiry::OwnTimers);
    let expected = [(Some("master"), 81.0), (Some("novice"), 5.0), (Some("novice"), 1.0)];
    for (rule, expected) in [bleed, newest, own_timers].into_iter().zip(expected) {
        let rules = statusfx::Rules::builder().effect(Spell::Bleed, rule).build().unwrap();
        let mut orc = statusfx::EffectSet::with_rules(&rules);
        orc.apply(Spell::Bleed.level(2).stacks(4).by("master"));
        orc.apply(Spell::Bleed.by("novice"));
        let pulse = orc.tick(1.0).last().unwrap();
        assert_eq!((pulse.source, pulse.potency()), expected);
    }
}
