//! Where the tolerance, a fast or slow clock, or a fraction of a tick decides.

use statusfx::Answer::{Done, Refused};
use statusfx::Refusal::NoChange;
use statusfx::{Change, Do, Effect, EndReason, Event, Rule, RulesBuilder, StackExpiry, When};

use crate::kinds::Fx::{self, A, B};
use crate::kinds::{GROUP, SIGNAL, Set, TAG, build_set, rules};
use crate::sim::{Sim, assert_times, for_each_backend, for_each_backend_unsliced};

/// What `set` comes to when it is carried over to the same rules, built anew.
fn with_rebuilt_rules(set: &Set, again: RulesBuilder<Fx>) -> Set {
    let mut copy = set.clone();
    copy.set_rules(&again.build().unwrap());
    copy
}

#[test]
fn the_bar_fills_again_only_for_the_stack_that_is_last_to_go() {
    for_each_backend(
        rules([Rule::lasting(10.0).stacks(3).stack_expiry(StackExpiry::OwnTimers)]),
        |sim| {
            let bar = |sim: &Sim<_>| sim.view().get(A).map(|live| [live.remaining, live.peak]);
            assert_times(&bar(sim.apply(A).at(4.0).apply(A.lasting(1.0))).unwrap(), &[6.0, 10.0]);
            assert_times(&bar(sim.apply(A.lasting(7.0))).unwrap(), &[7.0, 7.0]);
        },
    );
}

#[test]
fn half_a_period_weighs_exactly_a_half_at_any_frame_rate() {
    let rule = Rule::lasting(9.0).period(1.0).partial_last_pulse().restart_phase();
    for_each_backend(rules([rule]), |sim| {
        assert_eq!(sim.apply(A).at(2.5).apply(A).flush().potencies(), [1.0, 1.0, 0.5]);
    });
}

#[test]
fn so_does_a_third_that_haste_has_left() {
    let hasted = Rule::lasting(9.0).period(1.0).group(GROUP);
    let weaker = hasted.clone().partial_last_pulse().restart_phase().rank(0.5);
    for_each_backend(rules([hasted, weaker]), |sim| {
        // B takes over five sixths of a period at 1 s, and pulses at 7/6 s.
        sim.apply(A.lasting(1.0).pulse_speed(5.0 / 6.0)).apply(B).at(1.5).apply(B);
        assert_eq!(sim.flush().potencies(), [1.0, 1.0 / 3.0]);
    });
}

#[test]
fn a_share_that_is_no_whole_millisecond_is_not_rounded_to_one() {
    for (duration, weight) in
        [(0.500_2, 0.500_2), (0.010_04, 0.010_04), (0.500_04, 0.5), (0.083_342, 1.0 / 12.0)]
    {
        for_each_backend_unsliced(
            rules([Rule::lasting(duration).period(1.0).partial_last_pulse()]),
            |sim| {
                assert_eq!(sim.apply(A).at(1.0).potencies(), [weight]);
            },
        );
    }
}

#[test]
fn every_pulse_of_an_instant_comes_before_its_endings() {
    let quick = Rule::lasting(1.0).period(0.01);
    let mut set = build_set(rules([Rule::lasting(0.000_99), quick]));
    set.apply(A);
    set.apply(B.pulse_speed(500.0));
    let before_the_end =
        set.tick(0.002).take_while(|event| !matches!(event.change, Change::Ended(_)));
    // One comes every 20 µs. The instant at 980 µs reaches to 1030 µs, and so holds the end.
    assert_eq!(before_the_end.map(|event| event.potency()).sum::<f32>(), 51.0);
}

#[test]
fn setting_the_period_that_was_set_changes_nothing() {
    for_each_backend_unsliced(rules([Rule::lasting(9.0).period(1.0)]), |sim| {
        sim.apply(A);
        let answers =
            [1.0, 1.0, 2.0].map(|period| sim.edit(|effects| effects.set_period(A, period)));
        // The first makes the period outlast a swap of rules.
        assert_eq!(answers, [Done(1), Refused(NoChange), Done(1)]);
    });
}

#[test]
fn a_cooldown_that_is_over_within_the_tolerance_stays_over_when_the_clock_stops() {
    let rule = Rule::until_removed().on(When::signal(SIGNAL).cooldown(1.0), [Do::pulse()]);
    for (waited, answer) in [(0.999_98, Done(1)), (0.999, Refused(NoChange))] {
        for_each_backend_unsliced(rules([rule.clone()]), |sim| {
            sim.apply(A).signal(SIGNAL);
            sim.at(waited).edit(|effects| effects.set_rate(0.0));
            assert_eq!(sim.signal(SIGNAL), answer);
        });
    }
}

#[test]
fn so_does_the_window_of_a_ladder() {
    for (waited, duration) in [(2.999_98, 2.0), (2.999, 1.0)] {
        for_each_backend_unsliced(
            rules([Rule::lasting(2.0).is(TAG)]).ladder(TAG, [1.0, 0.5], 1.0),
            |sim| {
                sim.apply(A).at(waited).edit(|effects| effects.set_rate(0.0));
                assert_eq!(sim.apply(A).remaining(A), duration);
            },
        );
    }
}

#[test]
fn a_timer_that_a_call_brings_within_the_tolerance_fires_before_the_next_call() {
    for_each_backend_unsliced(rules([Rule::lasting(1.0)]), |sim| {
        sim.apply(A).at(0.99).edit(|effects| effects.set_rate(1000.0));
        sim.edit(|effects| effects.apply(A));
        assert_eq!(sim.flush().ends(A, EndReason::Expired).len(), 1);
        assert_eq!(sim.starts(A).len(), 2);
    });
}

#[test]
fn a_cooldown_that_began_just_past_a_step_on_a_fast_clock_is_carried_over_whole() {
    let make_rules = || {
        let once_a_second = When::pulsed().cooldown(1.0);
        rules([Rule::until_removed().period(1.0).on(once_a_second, [Do::apply(B.lasting(0.5))])])
    };
    let mut set = build_set(make_rules());
    set.set_rate(100.0);
    set.apply(A);
    set.tick(0.009_96);
    let rest = |mut set: Set| -> Vec<_> {
        set.set_rate(1.0);
        set.set_pulse_speed(A, 1.002);
        set.tick(1.5).map(|event: Event<_, _>| (event.effect, event.change)).collect()
    };
    // The next pulse comes 2 ms before the cooldown is over.
    let pulse = (A, Change::Pulsed { count: 1, weight: 1.0 });
    assert_eq!(rest(with_rebuilt_rules(&set, make_rules())).last(), Some(&pulse));
    assert_eq!(rest(set).last(), Some(&pulse));
}

#[test]
fn a_shorter_cooldown_in_new_rules_holds_at_once() {
    let make_rules = |cooldown| {
        rules([Rule::until_removed().on(When::signal(SIGNAL).cooldown(cooldown), [Do::pulse()])])
    };
    for_each_backend(make_rules(60.0), |sim| {
        sim.apply(A).signal(SIGNAL);
        assert_eq!(sim.set_rules(make_rules(1.0)).at(0.99).signal(SIGNAL), Refused(NoChange));
        assert_eq!(sim.at(1.0).signal(SIGNAL), Done(1));
    });
}

#[test]
fn a_change_of_rate_just_past_a_step_revives_no_cooldown_and_no_ladder() {
    let guard =
        Rule::until_removed().period(3.0).on(When::signal(SIGNAL).cooldown(0.5), [Do::pulse()]);
    let mut set =
        build_set(rules([guard, Rule::lasting(1.0).is(TAG)]).ladder(TAG, [1.0, 0.5], 1.0));
    set.apply(A);
    set.apply(B);
    set.signal(SIGNAL);
    set.tick(2.5);
    set.step(0.499_96, |set, _| _ = set.set_rate(10.0));
    assert_eq!((set.rate(), set.signal(SIGNAL)), (10.0, Done(1)));
    set.apply(B);
    assert_eq!(set.get(B).unwrap().peak, 1.0);
}

#[test]
fn shortening_by_the_remaining_time_ends_an_effect_whose_clock_stands_still() {
    let rule = Rule::lasting(2.0).stacks(2).stack_expiry(StackExpiry::OwnTimers);
    for_each_backend(rules([rule]), |sim| {
        sim.apply(A).apply(A.lasting(3.0)).at(1.0).edit(|effects| effects.set_rate(0.0));
        for (by, stacks) in [(0.999_98, 1), (1.0, 0)] {
            sim.edit(|effects| effects.shorten(A, by));
            assert_eq!(sim.view().stacks(A), stacks);
        }
    });
}

#[test]
fn a_last_share_runs_to_its_own_end_when_another_timer_is_a_little_earlier() {
    let proportional = Rule::lasting(0.012_5).period(0.1).partial_last_pulse();
    for_each_backend_unsliced(rules([proportional, Rule::lasting(0.012_47)]), |sim| {
        assert_eq!(sim.apply(A).apply(B).at(1.0).potencies(), [0.125]);
    });
}

#[test]
fn a_timer_that_a_change_of_rate_brings_within_the_tolerance_fires_at_once() {
    for_each_backend_unsliced(rules([Rule::lasting(1.0)]), |sim| {
        sim.apply(A).edit(|effects| effects.set_rate(0.1));
        assert!(sim.at(9.9998).view().has(A));
        sim.edit(|effects| effects.set_rate(1.0));
        assert_eq!([sim.view().has(A), sim.flush().view().has(A)], [false; 2]);
    });
}

#[test]
fn a_trigger_that_keeps_doubling_a_timer_does_not_double_the_drift_of_frames() {
    let doubles = Rule::lasting(1.0).on(When::signal(SIGNAL), Do::extend_share(1.0));
    for_each_backend(rules([doubles]), |sim| {
        sim.apply(A).at(0.5);
        (0..14).for_each(|_| _ = sim.signal(SIGNAL));
        assert_eq!(sim.remaining(A), 8192.0);
    });
}
