//! Ordinary code under default settings gets the answer that a player expects.

use statusfx::Answer::{Done, Refused};
use statusfx::EndReason::{Cleansed, Expired};
use statusfx::Modifier::{Add, Multiply};
use statusfx::Refusal::{NoChange, NoMatch};
use statusfx::{Change, Do, Effect, Instances, Reapply, Rule, Select, StackExpiry, When};

use crate::kinds::Fx::{self, A, B, C, D};
use crate::kinds::{GROUP, Id, OTHER_TAG, SIGNAL, STAT, TAG, rules};
use crate::sim::{assert_times, for_each_backend, for_each_backend_unsliced};

#[test]
fn a_loop_over_tick_alone_sees_the_pulse_on_application() {
    for_each_backend(rules([Rule::lasting(5.0).period(1.0).pulse_on_apply()]), |sim| {
        let damage: f32 =
            sim.apply(A).at(5.0).log().iter().map(|event| 4.0 * event.potency()).sum();
        assert_eq!(100.0 - damage, 76.0);
    });
}

#[test]
fn hits_that_restart_the_phase_each_pulse() {
    let rule = Rule::lasting(0.9).period(1.0).pulse_on_apply().restart_phase();
    for_each_backend(rules([rule]), |sim| {
        (0..20).for_each(|hit| _ = sim.at(f64::from(hit) * 0.5).apply(A));
        assert_eq!(sim.at(10.0).pulses(A).len(), 20);
    });
}

#[test]
fn whatever_a_call_did_comes_out_of_the_next_tick() {
    use Change::{ChargesChanged, Ended, Paused, Retimed, StacksChanged, Started, Unpaused};
    for_each_backend(rules([Rule::lasting(5.0).is(TAG).stacks(3).charges(9.0)]), |sim| {
        sim.apply(A).at(0.5).edit(|effects| {
            effects.add_stacks(A, 1);
            effects.spend(A, 2);
            effects.extend(A, 1.0);
            effects.pause(A);
            effects.unpause(A);
            effects.apply(B);
            effects.cleanse(Select::tag(TAG));
        });
        let refused = Change::Refused(statusfx::Refusal::NoDuration);
        assert_eq!(
            sim.at(0.6).changes(),
            [
                Started,
                ChargesChanged { left: 9.0 },
                StacksChanged { from: 1 },
                ChargesChanged { left: 7.0 },
                Retimed,
                Paused,
                Unpaused,
                refused,
                Ended(Cleansed),
            ]
        );
        assert_times(&sim.ends(A, Cleansed), &[0.5]);
    });
}

#[test]
fn a_call_that_matches_nothing_or_can_do_nothing_says_so() {
    let listens = Rule::until_removed().on(When::signal(SIGNAL).if_has(TAG), [Do::end()]);
    for_each_backend_unsliced(rules([listens]), |sim| {
        for (effect, reason) in [(B, NoMatch), (A, NoChange)] {
            let answers = sim.edit(|effects| {
                [
                    effects.extend(effect, 1.0),
                    effects.shorten(effect, 1.0),
                    effects.add_stacks(effect, 1),
                    effects.add_stacks(effect, 0),
                    effects.set_period(effect, 1.0),
                    effects.set_pulse_speed(effect, 2.0),
                    effects.unpause(effect),
                    effects.signal(SIGNAL),
                ]
            });
            assert_eq!(answers, [Refused(reason); 8]);
            sim.apply(A);
        }
        let [caster, ..] = sim.units;
        sim.edit(|effects| {
            let tagged = Select::tag(Id(77));
            let ends = [
                effects.remove(B),
                effects.cleanse(tagged),
                effects.end_source(caster),
                effects.pause(None),
            ];
            assert_eq!(ends, [Refused(NoMatch); 4]);
            assert_eq!([effects.set_rate(1.0), effects.set_halted(false)], [Refused(NoChange); 2]);
            assert_eq!([effects.pause(A), effects.pause(A)], [Done(1), Refused(NoChange)]);
        });
        assert_eq!(sim.flush().changes(), [Change::Started, Change::Reapplied, Change::Paused]);
    });
}

#[test]
fn an_application_that_changes_neither_timer_nor_stacks_leaves_the_payload() {
    use Reapply::{CarryOver, ExtendUpTo, Ignore, KeepLonger};
    for reapply in [Ignore, KeepLonger, CarryOver(0.3), ExtendUpTo(480.0)] {
        for_each_backend(rules([Rule::new().reapply(reapply)]), |sim| {
            let [_, first, second] = sim.units;
            sim.apply(A.lasting(480.0).by(first));
            assert_eq!(sim.try_apply(A.lasting(1.0).strength(5.0).by(second)), Err(NoChange));
            let live = sim.at(2.0).view().get(A).unwrap();
            assert_eq!((live.strength, live.source), (1.0, Some(&first)));
        });
    }
}

#[test]
fn a_short_strong_hit_counts_over_an_endless_effect_only_for_its_own_time() {
    for_each_backend(rules([Rule::new()]), |sim| {
        sim.apply(A.until_removed()).apply(A.lasting(1.0).strength(5.0));
        assert_eq!(sim.at(0.5).view().get(A).unwrap().strength, 5.0);
        assert_eq!(sim.at(2.0).view().get(A).unwrap().strength, 1.0);
    });
}

#[test]
fn stacks_with_their_own_timers_keep_their_own_strengths() {
    let rule = Rule::lasting(4.0).period(2.0).stacks(5).stack_expiry(StackExpiry::OwnTimers);
    for_each_backend(
        rules([rule.modifies(STAT, Add(1.0)).modifies(Id(9), Multiply(1.01))]),
        |sim| {
            sim.apply(A.strength(90.0)).at(1.0).apply(A.strength(10.0));
            let stats = [2.0, 4.5]
                .map(|time| [STAT, Id(9)].map(|stat| sim.at(time).view().stat(stat, 100)));
            assert_eq!(stats, [[200, 209], [110, 110]]);
            assert_eq!(sim.at(6.0).potencies(), [100.0, 100.0]);
        },
    );
}

#[test]
fn stacking_refreshes_by_default() {
    for_each_backend(rules([Rule::lasting(5.0).stacks(5)]), |sim| {
        (0..20).for_each(|_| _ = sim.apply(A));
        assert_eq!((sim.remaining(A), sim.view().stacks(A)), (5.0, 5));
        assert_times(&sim.at(3.0).apply(A).at(9.0).ends(A, Expired), &[8.0]);
    });
}

#[test]
fn a_short_or_resisted_stack_does_not_cut_the_others_short() {
    let poison = Rule::lasting(5.0).stacks(5).is(TAG);
    for_each_backend(rules([poison, Rule::until_removed().resists(TAG, 0.1)]), |sim| {
        sim.apply(A).at(1.0).apply(A.lasting(1.0)).apply(B).apply(A);
        assert_eq!(sim.view().stacks(A), 3);
        assert_times(&sim.at(9.0).ends(A, Expired), &[5.0]);
        sim.apply(A.until_removed()).apply(A).at(20.0);
        assert_eq!(sim.view().stacks(A), 2);
    });
}

#[test]
fn stacks_that_go_one_at_a_time_count_down() {
    let rule = Rule::lasting(1.0).period(1.0).stacks(9).stack_expiry(StackExpiry::OneAtATime);
    for_each_backend(rules([rule]), |sim| {
        (0..5).for_each(|_| _ = sim.apply(A));
        assert_eq!(sim.at(10.0).potencies(), [5.0, 4.0, 3.0, 2.0, 1.0]);
    });
}

#[test]
fn a_suppressor_that_can_itself_be_suppressed_still_suppresses() {
    let endless = Rule::<Fx>::until_removed;
    let chain = rules([
        endless().suppressed_by(TAG),
        endless().grants(TAG).suppressed_by(OTHER_TAG),
        Rule::lasting(2.0).grants(OTHER_TAG).suppressed_by(Id(9)),
        Rule::lasting(0.5).grants(Id(9)),
    ]);
    for order in [[A, B], [B, A]] {
        for_each_backend(chain.clone(), |sim| {
            sim.apply(order[0]).apply(order[1]);
            let mut active = |time, newcomer: Option<Fx>| {
                sim.at(time);
                newcomer.into_iter().for_each(|effect| _ = sim.apply(effect));
                [A, B].map(|effect| sim.view().has(effect))
            };
            let script = [(0.0, None), (1.0, Some(C)), (1.5, Some(D)), (2.0, None), (3.0, None)];
            let (a, b) = ([true, false], [false, true]);
            assert_eq!(script.map(|(time, newcomer)| active(time, newcomer)), [b, a, b, a, b]);
        });
    }
}

#[test]
fn a_suppressor_that_loses_in_its_group_suppresses_nothing() {
    let member = |duration| Rule::lasting(duration).group(GROUP);
    let all = [Rule::until_removed().suppressed_by(TAG), member(3.0).grants(TAG), member(1.0)];
    for_each_backend(rules(all), |sim| {
        sim.apply(A).apply(B).at(0.5).apply(C).at(4.0);
        assert_times(&sim.times(A, |change| change == Change::WentDormant), &[0.0, 1.5]);
        assert_times(&sim.times(A, |change| change == Change::Resumed), &[0.5, 3.0]);
    });
}

#[test]
fn get_finds_the_active_one_of_a_group() {
    for strengths in [[1.0, 2.0], [2.0, 1.0]] {
        let rule = Rule::lasting(5.0).instances(Instances::PerApplication).group(GROUP);
        for_each_backend(rules([rule]), |sim| {
            strengths.into_iter().for_each(|strength| _ = sim.apply(A.strength(strength)));
            let live = sim.at(1.0).view().get(A).unwrap();
            assert_eq!((live.strength, live.dormant), (2.0, false));
        });
    }
}

#[test]
fn a_lower_limit_keeps_the_newest_own_timers_and_a_bar_that_drains() {
    let own =
        |limit| rules([Rule::lasting(4.0).stacks(limit).stack_expiry(StackExpiry::OwnTimers)]);
    for_each_backend(own(3), |sim| {
        sim.apply(A.until_removed()).apply(A).apply(A).set_rules(own(2)).at(2.0);
        let live = sim.view().get(A).unwrap();
        assert_times(&[live.stacks as f32, live.remaining, live.fill], &[2.0, 2.0, 0.5]);
    });
}
