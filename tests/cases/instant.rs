//! Effects that pulse once and are never stored, and cures and wards that name effects.

use statusfx::Change::{Ended, Pulsed, Started, TagLost};
use statusfx::EndReason::{Cleansed, Expired, Retired};
use statusfx::Refusal::{self, Immune, MissingTag};
use statusfx::{Do, Effect, Level, Rule, Rules, When};

use crate::kinds::Fx::{A, B, C};
use crate::kinds::{Numbered, OTHER_TAG, TAG, rules};
use crate::sim::{assert_times, for_each_backend, for_each_backend_unsliced};

#[test]
fn a_heal_pulses_each_time_is_never_stored_and_can_be_blocked() {
    for_each_backend(rules([Rule::instant().potency(6.0), Rule::lasting(1.0).blocks(A)]), |sim| {
        assert!(sim.apply(A).apply(A).view().is_empty());
        let once = [Started, Pulsed { count: 1, weight: 1.0 }, Ended(Expired)];
        assert_eq!(sim.flush().changes(), [once, once].concat());
        assert_eq!(sim.apply(B).try_apply(A), Err(Immune));
        assert_eq!(sim.at(1.0).apply(A).flush().potencies(), [6.0; 3]);
    });
}

#[test]
fn it_needs_what_it_requires_and_first_removes_what_it_cures() {
    let shatter = Rule::instant().requires(TAG).removes(TAG);
    for_each_backend(rules([shatter, Rule::lasting(9.0).grants(TAG)]), |sim| {
        assert_eq!(sim.try_apply(A), Err(MissingTag));
        let log_length = sim.apply(B).flush().log().len();
        let pulse = Pulsed { count: 1, weight: 1.0 };
        let expected = [Ended(Cleansed), Started, pulse, Ended(Expired), TagLost(TAG)];
        assert_eq!(sim.apply(A).flush().changes()[log_length..], expected);
    });
}

#[test]
fn each_of_its_triggers_runs_once() {
    let causes = [When::started(), When::applied(), When::pulsed(), When::expired(), When::ended()];
    let rule = causes.into_iter().fold(Rule::instant(), |rule, when| rule.on(when, Do::apply(B)));
    for_each_backend(rules([rule, Rule::until_removed().stacks(99)]), |sim| {
        assert_eq!(sim.apply(A).view().stacks(B), 5);
    });
}

#[test]
fn resistance_and_a_factor_weigh_its_pulse() {
    let bolt = Rule::instant().is(TAG).levels([Level::new(), Level::new().potency(40.0)]);
    let resists = |factor| Rule::lasting(9.0).resists(TAG, factor);
    for_each_backend(rules([bolt, resists(0.5), resists(0.0)]), |sim| {
        sim.apply(A.level(2).strength(2.0))
            .apply(B)
            .apply(A.level(2))
            .apply(A.level(2).scaled(0.5));
        assert_eq!(sim.apply(C).try_apply(A), Err(Immune));
        assert_eq!(sim.flush().potencies(), [80.0, 20.0, 10.0]);
    });
}

#[test]
fn it_climbs_a_ladder_whose_window_starts_at_once() {
    for_each_backend(rules([Rule::instant().is(TAG)]).ladder(TAG, [1.0, 0.5, 0.0], 3.0), |sim| {
        sim.apply(A).at(2.0).apply(A);
        assert_eq!(sim.at(4.5).try_apply(A), Err(Immune));
        assert_eq!(sim.at(5.0).apply(A).flush().potencies(), [1.0, 0.5, 1.0]);
    });
}

#[test]
fn it_takes_no_duration_and_no_pulse_speed() {
    for_each_backend_unsliced(rules([Rule::instant()]), |sim| {
        for application in [A.lasting(1.0), A.until_removed(), A.pulse_speed(2.0)] {
            assert_eq!(sim.try_apply(application), Err(Refusal::Instant));
        }
    });
}

#[test]
fn a_live_effect_whose_rule_becomes_instant_is_retired() {
    for_each_backend(rules([Rule::lasting(9.0).grants(OTHER_TAG)]), |sim| {
        sim.apply(A).at(1.0).set_rules(rules([Rule::instant()])).flush();
        assert_times(&sim.ends(A, Retired), &[1.0]);
        assert!(sim.view().is_empty() && sim.changes().ends_with(&[TagLost(OTHER_TAG)]));
    });
}

#[test]
fn three_hundred_effects_each_have_a_cure_and_a_ward_with_no_tags() {
    let [ailment, cure, ward] = [0, 1000, 2000].map(|first| move |n: u64| Numbered(first + n));
    let all = (0..300).fold(Rules::builder(), |all, n| {
        all.effect(ailment(n), Rule::until_removed())
            .effect(cure(n), Rule::instant().removes(ailment(n)))
            .effect(ward(n), Rule::until_removed().blocks(ailment(n)))
    });
    for_each_backend_unsliced(all, |sim| {
        (0..300).for_each(|n| _ = sim.apply(ailment(n)));
        assert_eq!(sim.apply(cure(299)).apply(ward(299)).try_apply(ailment(299)), Err(Immune));
        assert!((0..300).all(|n| sim.view().has(ailment(n)) == (n != 299)));
        sim.apply(ailment(298));
    });
}

#[test]
fn each_stack_of_an_instant_effect_deals_its_potency() {
    for_each_backend(rules([Rule::instant().potency(5.0)]), |sim| {
        assert_eq!(sim.apply(A.stacks(3)).flush().potencies(), [15.0]);
    });
}
