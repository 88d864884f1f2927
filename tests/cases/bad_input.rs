//! A call with a bad number is refused with the reason, and nothing is half applied.

use statusfx::Answer::Refused;
use statusfx::Refusal::{BadAmount, BadFactor, BadSpeed, BadStrength, BadTime};
use statusfx::TimeError::{Negative, NotANumber, TooLong, TooShort};
use statusfx::{Change, Do, Effect, Modifier, Rule, RulesBuilder, Signal, When};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{GROUP, SIGNAL, STAT, TAG, rules};
use crate::sim::{Sim, for_each_backend_unsliced};

/// Applying B would evict A, cleanse C and take a step down a ladder.
fn interacting_rules() -> RulesBuilder<Fx> {
    let member = Rule::lasting(8.0).period(1.0).charges(9.0).evicting_group(GROUP);
    let listens = member.clone().on(When::signal(SIGNAL).cooldown(1.0), [Do::pulse()]);
    let all = [listens, member.is(SIGNAL).removes(TAG), Rule::lasting(8.0).is(TAG)];
    rules(all).ladder(SIGNAL, [1.0, 0.5], 9.0)
}

fn format_state(sim: &Sim<Fx>) -> String {
    format!("{:?}", (sim.view(), sim.view().rate(), sim.view().revision()))
}

#[test]
fn a_bad_application_changes_nothing_and_is_reported() {
    for_each_backend_unsliced(interacting_rules(), |sim| {
        let (before, log_length) = (format_state(sim.apply(A).apply(C).at(0.5)), sim.log().len());
        let mut bad = vec![(B.stacks(0), BadAmount), (B.scaled(-1.0).scaled(-1.0), BadFactor)];
        let strengths = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0];
        bad.extend(strengths.map(|strength| (B.strength(strength), BadStrength)));
        bad.extend([f64::NAN, f64::INFINITY, -0.5].map(|factor| (B.scaled(factor), BadFactor)));
        let speeds = [f64::NAN, f64::INFINITY, -1.0, 0.0, 0.0009, 1000.1];
        bad.extend(speeds.map(|speed| (B.pulse_speed(speed), BadSpeed)));
        let times = [(f32::NAN, NotANumber), (-1.0, Negative), (0.0, TooShort), (50e-6, TooShort)];
        bad.extend(times.map(|(time, reason)| (B.lasting(time), BadTime(reason))));
        for (application, reason) in &bad {
            assert_eq!(sim.try_apply(application.clone()), Err(*reason), "{application:?}");
        }
        assert_eq!(format_state(sim.flush()), before);
        assert_eq!(
            sim.changes()[log_length..],
            Vec::from_iter(bad.iter().map(|case| Change::Refused(case.1)))
        );
        assert_eq!(sim.apply(B).remaining(B), 8.0);
    });
}

#[test]
fn a_bad_time_speed_rate_or_amount_changes_nothing() {
    for_each_backend_unsliced(interacting_rules(), |sim| {
        let (before, log_length) = (format_state(sim.apply(A).at(0.5)), sim.log().len());
        sim.edit(|effects| {
            for (time, reason) in [(f32::NAN, NotANumber), (-1.0, Negative), (0.0, TooShort)] {
                let answers = [
                    effects.extend(A, time),
                    effects.shorten(A, time),
                    effects.set_period(A, time),
                ];
                assert_eq!(answers, [Refused(BadTime(reason)); 3]);
            }
            assert_eq!(effects.set_period(A, f32::INFINITY), Refused(BadTime(TooLong)));
            for speed in [f64::NAN, f64::INFINITY, -1.0, -1e-30, 1000.1] {
                assert_eq!(
                    [effects.set_rate(speed), effects.set_pulse_speed(A, speed)],
                    [Refused(BadSpeed); 2]
                );
            }
            assert_eq!(effects.set_pulse_speed(A, 0.0), Refused(BadSpeed));
            for amount in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
                assert_eq!(effects.signal(Signal::new(SIGNAL).amount(amount)), Refused(BadAmount));
            }
            assert!(effects.spend(A, f64::NAN).is_nan());
            assert_eq!((effects.spend(A, -5), effects.spend(A, 0)), (-5, 0));
        });
        assert_eq!((format_state(sim.flush()), sim.log().len()), (before, log_length));
        assert!(sim.signal(SIGNAL).is_done());
    });
}

#[test]
fn the_ends_of_each_range_work() {
    for_each_backend_unsliced(rules([Rule::lasting(1000.0).period(1.0)]), |sim| {
        sim.apply(A.pulse_speed(1000.0)).at(0.01).assert_total(10.0);
        assert!(sim.edit(|effects| effects.set_pulse_speed(A, 0.001).is_done()
            && effects.set_rate(0.0).is_done()));
        assert_eq!(sim.at(5.0).remaining(A), 999.99);
        assert!(
            sim.edit(
                |effects| effects.extend(A, 1.0).is_done() && effects.set_rate(1000.0).is_done()
            )
        );
        assert!(sim.at(6.5).view().is_empty());
        sim.assert_total(11.0);
    });
}

#[test]
fn an_infinite_hit_breaks_a_shield_and_goes_through() {
    for_each_backend_unsliced(rules([Rule::until_removed().charges(9.0)]), |sim| {
        assert_eq!(sim.apply(A).edit(|effects| effects.spend(A, f32::INFINITY)), f32::INFINITY);
        assert_eq!(sim.apply(A).edit(|effects| effects.spend(A, f64::INFINITY)), f64::INFINITY);
        assert_eq!(sim.apply(A).edit(|effects| effects.spend(A, i32::MAX)), i32::MAX - 9);
        assert!(sim.view().is_empty());
    });
}

#[test]
fn huge_numbers_through_a_trigger_never_give_nan() {
    let actions = [
        Do::pulse().times_amount(),
        Do::add_stacks(1).times_amount(),
        Do::add_charges(f64::MAX).times_amount(),
        Do::apply(B).times_amount().times_strength(),
    ];
    let rule = Rule::until_removed()
        .stacks(u32::MAX)
        .charges(1.0)
        .modifies(STAT, Modifier::Percent(1e300));
    for_each_backend_unsliced(
        rules([rule.on(When::signal(SIGNAL), actions), Rule::lasting(1.0)]),
        |sim| {
            for amount in [f32::MAX, 0.0, f32::MAX, -f32::MAX] {
                sim.apply(A.strength(f32::MAX)).signal(Signal::new(SIGNAL).amount(amount));
                assert!(!sim.view().stat(STAT, 0.0f32).is_nan());
                assert!(sim.view().iter().all(|live| live.charges.is_none_or(f64::is_finite)));
            }
            assert!(sim.flush().view().get(A).is_none());
            assert!(sim.potencies().iter().all(|potency| !potency.is_nan()));
        },
    );
}
