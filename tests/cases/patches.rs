//! What a live effect takes from a patched rule, and what it keeps.

use statusfx::{Change, Do, Effect, EndReason, Level, Rule, Signal, StackExpiry, When};

use crate::kinds::Fx::{A, B};
use crate::kinds::{GROUP, SIGNAL, rules};
use crate::sim::{assert_times, for_each_backend};

#[test]
fn a_weak_long_and_a_strong_short_magnitude_carry_on_in_a_new_group() {
    let poison = || Rule::new().period(1.0);
    for_each_backend(rules([poison()]), |sim| {
        sim.apply(A.potency(2.0).lasting(40.0)).apply(A.potency(30.0).lasting(3.0)).at(1.0);
        sim.set_rules(rules([poison().group(GROUP)])).at(41.0).assert_total(164.0);
    });
}

#[test]
fn time_that_a_patch_takes_away_is_reported() {
    for_each_backend(rules([Rule::new()]), |sim| {
        sim.apply(A.lasting(40.0)).apply(A.strength(2.0).lasting(3.0)).at(1.0).clear_logs();
        assert_eq!(
            sim.set_rules(rules([Rule::new().stacks(3)])).flush().changes(),
            [Change::Retimed]
        );
    });
}

#[test]
fn a_potency_that_the_application_gave_stays_even_if_it_equals_the_rules() {
    let poison = |potency| Rule::lasting(9.0).period(1.0).potency(potency);
    for_each_backend(rules([poison(5.0), poison(5.0)]), |sim| {
        sim.apply(A.potency(5.0)).apply(B).set_rules(rules([poison(7.0), poison(7.0)]));
        assert_eq!(sim.at(1.0).potencies(), [5.0, 7.0]);
    });
}

#[test]
fn each_stack_follows_the_potency_of_its_own_level() {
    for expiry in [StackExpiry::OwnTimers, StackExpiry::AllAtOnce] {
        let bleed = |potencies: [f32; 2]| {
            let levels = potencies.map(|potency| Level::new().potency(potency));
            rules([Rule::lasting(9.0).period(1.0).levels(levels).stacks(5).stack_expiry(expiry)])
        };
        for_each_backend(bleed([2.0, 30.0]), |sim| {
            sim.apply(A.level(2)).apply(A).set_rules(bleed([3.0, 40.0]));
            assert_eq!(sim.at(1.0).potencies(), [43.0]);
        });
    }
}

#[test]
fn an_effect_that_was_endless_by_its_rule_ends_after_the_new_duration() {
    for_each_backend(rules([Rule::until_removed(), Rule::until_removed()]), |sim| {
        sim.apply(A).apply(B.until_removed()).at(1.0);
        sim.set_rules(rules([Rule::lasting(30.0), Rule::lasting(30.0)])).at(16.0);
        approx::assert_abs_diff_eq!(sim.view().get(A).unwrap().fill, 0.5, epsilon = 1e-5);
        assert_times(&sim.at(40.0).ends(A, EndReason::Expired), &[31.0]);
        assert!(sim.view().has(B));
    });
}

#[test]
fn each_magnitude_and_own_timer_that_was_endless_by_its_rule_gets_the_new_duration() {
    let own_timers = |rule: Rule<_>| rule.stacks(3).stack_expiry(StackExpiry::OwnTimers);
    for_each_backend(rules([Rule::until_removed(), own_timers(Rule::until_removed())]), |sim| {
        let [_, a, b] = sim.units;
        for effect in [A, B] {
            sim.apply(effect.by(a).strength(3.0)).apply(effect.by(b).until_removed());
        }
        sim.set_rules(rules([Rule::lasting(2.0), own_timers(Rule::lasting(2.0))])).at(3.0);
        let rows = sim.view().iter().map(|live| (live.strength, live.stacks, live.remaining));
        assert_eq!(Vec::from_iter(rows), [(1.0, 1, f32::INFINITY); 2]);
    });
}

#[test]
fn an_aimed_effect_follows_a_patch_as_an_applied_one_does() {
    let thorns = || Rule::until_removed().on(When::signal(SIGNAL), Do::aim(B));
    for_each_backend(rules([thorns(), Rule::until_removed().period(1.0).potency(5.0)]), |sim| {
        let [_, attacker, _] = sim.units;
        sim.apply(A).signal(Signal::new(SIGNAL).party(attacker));
        sim.flush().set_rules(rules([thorns(), Rule::lasting(2.0).period(1.0).potency(7.0)]));
        assert_eq!(sim.at(5.0).on(attacker).potencies(), [7.0, 7.0]);
    });
}
