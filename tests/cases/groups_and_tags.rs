use statusfx::EndReason::{Cleansed, Depleted, Evicted};
use statusfx::{Effect, Instances, Modifier, Refusal, Rule, RulesBuilder};

use crate::kinds::Fx::{self, A, B, C, D};
use crate::kinds::{GROUP, Id, OTHER_TAG, STAT, TAG, rules};
use crate::sim::{assert_times, for_each_backend, for_each_backend_unsliced};

#[test]
fn the_weaker_of_a_group_resumes() {
    let bonus = |duration, amount: f32| {
        Rule::lasting(duration)
            .group(GROUP)
            .rank(amount)
            .modifies(STAT, Modifier::Add(amount.into()))
    };
    for_each_backend(rules([bonus(10.0, 40.0), bonus(30.0, 20.0)]), |sim| {
        sim.apply(A).at(2.0).apply(B);
        let values = [2.0, 9.99, 10.0, 31.99, 32.0].map(|time| sim.at(time).view().stat(STAT, 100));
        assert_eq!(values, [140, 140, 120, 120, 100]);
    });
}

#[test]
fn a_hidden_weaker_application_keeps_counting_down() {
    for_each_backend(
        rules([Rule::new().instances(Instances::PerApplication).group(GROUP)]),
        |sim| {
            sim.apply(A.lasting(30.0)).apply(A.lasting(10.0).strength(2.0)).at(15.0);
            let live = sim.view().get(A).unwrap();
            assert_eq!((sim.view().len(), live.strength, live.dormant), (1, 1.0, false));
            assert_times(&[live.remaining], &[15.0]);
        },
    );
}

#[test]
fn an_evicting_group_evicts_the_weaker_and_refuses_it() {
    let member = |duration, rank| Rule::lasting(duration).evicting_group(GROUP).rank(rank);
    for_each_backend(rules([member(30.0, 1.0), member(5.0, 2.0)]), |sim| {
        assert_eq!(sim.apply(A).at(1.0).apply(B).at(2.0).try_apply(A), Err(Refusal::Outranked));
        assert_times(&sim.ends(A, Evicted), &[1.0]);
        assert!(sim.at(6.0).view().is_empty());
    });
}

#[test]
fn overlapping_stuns_leave_no_gap() {
    for_each_backend(
        rules([Rule::lasting(10.0).grants(TAG), Rule::lasting(4.0).grants(TAG)]),
        |sim| {
            assert!(sim.apply(A).view().has_tag(TAG));
            sim.at(1.0).apply(B);
            assert!([1.0, 5.0, 5.01, 9.99].iter().all(|&time| sim.at(time).view().has_tag(TAG)));
            assert!(!sim.at(10.0).view().has_tag(TAG));
        },
    );
}

#[test]
fn a_suppressed_timer_runs_or_waits() {
    let aura =
        Rule::until_removed().period(2.0).modifies(STAT, Modifier::Add(10.0)).suppressed_by(TAG);
    for (aura, pulses) in
        [(aura.clone(), [2.0, 8.0, 10.0]), (aura.waits_while_dormant(), [2.0, 7.5, 9.5])]
    {
        for_each_backend(rules([aura, Rule::lasting(3.5).grants(TAG)]), |sim| {
            sim.apply(A).at(3.0).apply(B).at(5.0);
            assert!(sim.view().get(A).unwrap().dormant && !sim.view().has(A));
            assert_eq!((sim.view().stat(STAT, 0), sim.at(10.5).view().stat(STAT, 0)), (0, 10));
            assert_times(&sim.pulses(A), &pulses);
        });
    }
}

#[test]
fn a_ward_removes_and_blocks_debuffs() {
    let debuff = Rule::lasting(10.0).is(TAG);
    let ward = Rule::lasting(2.0).removes(TAG).blocks(TAG);
    for_each_backend(rules([debuff.clone(), debuff, Rule::lasting(10.0), ward]), |sim| {
        sim.apply(A).apply(B).apply(C).at(1.0).apply(D).flush();
        assert_times(&[sim.ends(A, Cleansed), sim.ends(B, Cleansed)].concat(), &[1.0, 1.0]);
        assert_eq!(sim.at(2.0).try_apply(A), Err(Refusal::Immune));
        assert!(sim.at(3.0).apply(A).view().has(A) && sim.view().has(C));
    });
}

#[test]
fn every_tag_that_a_rule_names_counts() {
    let tagged = |tag| Rule::lasting(8.0).grants(tag);
    let both = |say: fn(Rule<Fx>, Id) -> Rule<Fx>| {
        let rule = say(say(Rule::lasting(8.0), TAG), OTHER_TAG);
        rules([tagged(TAG), tagged(OTHER_TAG), rule])
    };
    for_each_backend_unsliced(both(Rule::grants), |sim| {
        assert!(sim.apply(C).view().has_tag(TAG) && sim.view().has_tag(OTHER_TAG));
    });
    for_each_backend_unsliced(both(Rule::blocks), |sim| {
        assert_eq!([A, B].map(|effect| sim.apply(C).try_apply(effect)), [Err(Refusal::Immune); 2]);
    });
    for_each_backend_unsliced(both(Rule::removes), |sim| {
        assert_eq!(sim.apply(A).apply(B).apply(C).view().len(), 1);
    });
    for_each_backend_unsliced(both(|rule, tag| rule.resists(tag, 0.5)), |sim| {
        assert_eq!([A, B].map(|effect| sim.apply(C).apply(effect).remaining(effect)), [4.0; 2]);
    });
    for [first, second] in [[A, B], [B, A]] {
        for_each_backend_unsliced(both(Rule::requires), |sim| {
            assert_eq!(sim.apply(first).try_apply(C), Err(Refusal::MissingTag));
            assert_eq!(sim.apply(second).try_apply(C), Ok(()));
        });
        for_each_backend_unsliced(both(Rule::suppressed_by), |sim| {
            assert!(sim.apply(C).view().has(C) && !sim.apply(first).view().has(C));
        });
    }
}

fn diminishing_stun() -> RulesBuilder<Fx> {
    rules([Rule::lasting(8.0).is(TAG)]).ladder(TAG, [1.0, 0.5, 0.25, 0.0], 15.0)
}

#[test]
fn stuns_diminish_and_a_refusal_does_not_restart_the_window() {
    for_each_backend(diminishing_stun(), |sim| {
        assert_times(
            &[0.0, 9.0, 14.0].map(|time| sim.at(time).apply(A).remaining(A)),
            &[8.0, 4.0, 2.0],
        );
        assert_eq!(sim.at(17.0).try_apply(A), Err(Refusal::Immune));
        assert_times(&[sim.at(31.0).apply(A).remaining(A)], &[8.0]);
    });
}

#[test]
fn the_window_starts_when_the_last_stun_ends() {
    for (time, duration) in [(22.0, 4.0), (24.0, 8.0)] {
        for_each_backend(diminishing_stun(), |sim| {
            assert_times(&[sim.apply(A).at(time).apply(A).remaining(A)], &[duration])
        });
    }
}

#[test]
fn a_shield_returns_the_overflow_and_ends_depleted() {
    for_each_backend(rules([Rule::until_removed().charges(100.0)]), |sim| {
        sim.apply(A);
        let hits = [(1.0, 30), (2.0, 90), (3.0, 10)];
        assert_eq!(
            hits.map(|(time, hit)| sim.at(time).edit(|effects| effects.spend(A, hit))),
            [0, 20, 10]
        );
        assert_times(&sim.ends(A, Depleted), &[2.0]);
    });
}

#[test]
fn a_parent_tag_matches_all_its_descendants() {
    let [debuff, control, poison, stun] = [10, 11, 12, 13].map(crate::kinds::Id);
    let timed = || Rule::lasting(9.0);
    let rules =
        rules([timed().is(poison), timed().grants(stun), timed().removes(debuff).blocks(debuff)])
            .parent_tag(stun, control)
            .parent_tag(control, debuff)
            .parent_tag(poison, debuff);
    for_each_backend(rules, |sim| {
        sim.apply(A).apply(B).at(1.0);
        assert_eq!(
            [debuff, control, poison, stun].map(|tag| sim.view().has_tag(tag)),
            [true, true, false, true]
        );
        assert_eq!(sim.view().select(statusfx::Select::tag(control)).count(), 1);
        assert_eq!(sim.apply(C).flush().view().len(), 1);
        assert_eq!(sim.try_apply(B), Err(statusfx::Refusal::Immune));
    });
}
