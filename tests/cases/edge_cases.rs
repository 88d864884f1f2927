//! Limits, and edge cases of stats, selection and folding.

use statusfx::Answer::{Done, Refused};
use statusfx::Modifier::{Add, Multiply, Percent};
use statusfx::{Do, Effect, EffectSet, Instances, Refusal, Rule, Rules, Select, When};

use crate::kinds::Fx::{A, B, C};
use crate::kinds::{GROUP, Id, Numbered, OTHER_TAG, STAT, TAG, build_set, build_table, rules};

#[test]
fn every_kind_finds_its_own_rule_among_many() {
    let kinds = || (1..2000).map(|n| (Numbered(n * n * 65_536), n as f32));
    let rules = kinds()
        .fold(Rules::builder(), |all, (id, duration)| all.effect(id, Rule::lasting(duration)));
    let mut set = EffectSet::<Numbered>::with_rules(&rules.build().unwrap());
    for (id, duration) in kinds() {
        set.apply(id);
        assert_eq!(set.get(id).unwrap().remaining, duration);
        set.remove(id);
    }
    assert_eq!(set.can_apply(Numbered(0)), Refused(Refusal::NoDuration));
}

#[test]
fn a_full_entity_refuses_newcomers_unless_they_make_room() {
    let each = Rule::lasting(1.0).instances(Instances::PerApplication).is(TAG);
    let mut set = build_set(rules([each, Rule::lasting(1.0), Rule::lasting(1.0).removes(TAG)]));
    set.apply(B);
    assert!((1..4096).all(|_| set.apply(A).is_done()));
    assert_eq!(set.apply(A), Refused(Refusal::TooManyEffects));
    assert!(set.apply(B).is_done());
    set.events().for_each(drop);
    set.apply(C);
    assert_eq!((set.events().count(), set.len()), (4096, 2));
}

#[test]
fn explain_lists_scaled_contributions_of_active_effects() {
    let slow = Rule::lasting(5.0).stacks(9).group(GROUP).modifies(STAT, Percent(-10.0));
    let slow = slow.modifies(Id(9), Add(1.0));
    let mut set = build_set(rules([slow.clone().modifies(STAT, Multiply(0.75)), slow]));
    for (effect, strength) in [(A, 1.0), (A, 2.0), (B, 1.0)] {
        set.apply(effect.strength(strength));
    }
    let lines: Vec<_> =
        set.explain(STAT).map(|(live, modifier)| (*live.effect, modifier)).collect();
    assert_eq!(lines, [(A, Percent(-30.0)), (A, Multiply(0.375))]);
    assert_eq!((set.stat(STAT, 100), set.stacks(Select::all())), (26, 2));
}

#[test]
fn integer_stats_round_and_saturate_and_untouched_ones_stay_exact() {
    let rule = Rule::lasting(1.0).modifies(Id(0), Multiply(1.5)).modifies(Id(1), Add(-300.0));
    let idle = Rule::new().modifies(Id(4), Add(1.0));
    let mut set = build_set(rules([rule, idle]).clamp(Id(3), 1.0..=2.0));
    set.apply(A);
    assert_eq!(
        [set.stat(Id(0), 1u8), set.stat(Id(0), 200), set.stat(Id(1), 7), set.stat(Id(3), 9)],
        [2, 255, 0, 2]
    );
    assert_eq!((set.stat(Id(0), -1), set.stat(Id(0), 0.5f32)), (-2, 0.75));
    for untouched in [Id(2), Id(4)] {
        assert_eq!(set.stat(untouched, u64::MAX - 1), u64::MAX - 1);
        assert_eq!(set.stat(untouched, i32::MIN + 1), i32::MIN + 1);
        assert_eq!(set.stat(untouched, 1.0f32 / 3.0), 1.0 / 3.0);
    }
}

#[test]
fn a_huge_multiplier_times_zero_is_zero() {
    let huge = Rule::lasting(1.0).stacks(9).modifies(STAT, Multiply(1e300));
    let zero = Rule::lasting(1.0).modifies(STAT, Multiply(0.0));
    let mut set = build_set(rules([huge.modifies(STAT, Add(f64::MAX)), zero]));
    set.apply(A.stacks(3));
    assert!(set.stat(STAT, 1f64).is_finite());
    set.apply(B);
    assert_eq!(set.stat(STAT, 1.0), 0.0);
}

#[test]
fn float_dust_does_not_keep_a_shield_alive() {
    for (hits, hit) in [(10, 0.7f32), (3, 7.0 / 3.0), (9, 7.0 / 9.0)] {
        let mut set = build_set(rules([Rule::until_removed().charges(7.0)]));
        set.apply(A);
        (0..hits).for_each(|_| assert!(set.spend(A, hit) < 1e-5));
        assert!(set.is_empty(), "{hits} hits");
    }
}

#[test]
fn an_instance_can_be_singled_out_by_its_id() {
    let mut set =
        build_set(rules([Rule::lasting(5.0).period(1.0).instances(Instances::PerApplication)]));
    let [first, second, third] = [(); 3].map(|()| set.apply(A).result().unwrap());
    assert_eq!([set.pause(first), set.cleanse(third), set.extend(second, 1.0)], [Done(1); 3]);
    assert_eq!([set.set_halted(true), set.set_halted(false)], [Done(2); 2]);
    set.tick(2.0);
    assert_eq!([set.unpause(first), set.set_period(second, 2.0)], [Done(1); 2]);
    assert_eq!(set.iter().map(|live| live.remaining).collect::<Vec<_>>(), [5.0, 4.0]);
    assert_eq!(
        (set.remove(first), set.has(first), set.has(second), set.now().elapsed()),
        (Done(1), false, true, 2.0)
    );
}

#[test]
fn stores_can_be_shared_with_another_thread_and_sent_to_one() {
    let mut stores = (build_set(rules([])), build_table(rules([])));
    stores.0.apply(A.lasting(1.0));
    let read = || stores.0.has(A) && stores.1.is_empty();
    assert!(std::thread::scope(|scope| scope.spawn(read).join().unwrap()));
    assert!(std::thread::spawn(move || stores).join().unwrap().0.has(A));
}

#[test]
fn two_ladders_keep_their_own_steps_under_other_rules() {
    let stuns = || rules([Rule::lasting(8.0).is(TAG), Rule::lasting(8.0).is(OTHER_TAG)]);
    let (steep, gentle) = ([1.0, 0.5, 0.25], [1.0, 0.75]);
    let mut set = build_set(stuns().ladder(TAG, steep, 9.0).ladder(OTHER_TAG, gentle, 9.0));
    for effect in [A, B, A] {
        set.apply(effect);
        set.remove(effect);
    }
    set.set_rules(&stuns().ladder(OTHER_TAG, gentle, 9.0).ladder(TAG, steep, 9.0).build().unwrap());
    set.apply(A);
    set.apply(B);
    assert_eq!([A, B].map(|effect| set.get(effect).unwrap().remaining), [2.0, 6.0]);
}

#[test]
fn pulses_go_one_by_one_until_a_tick_has_run_for_64_periods() {
    let mut set = build_set(rules([Rule::until_removed().period(1.0)]));
    set.tick(1000.0);
    set.apply(A);
    let counts: Vec<_> = set.tick(70.0).skip(1).map(|event| event.potency()).collect();
    assert_eq!((counts.len(), counts[63], counts[64]), (65, 1.0, 6.0));
}

#[test]
fn a_paused_effect_does_not_keep_another_from_folding() {
    let mut set = build_set(rules([Rule::until_removed().period(1.0)]));
    set.apply(A);
    set.apply(B.lasting(1.0));
    set.pause(B);
    set.tick(0.0);
    assert_eq!(set.tick(1000.0).count(), 65);
}

#[test]
fn an_amount_that_nothing_absorbs_comes_back_exactly() {
    assert_eq!(build_set(rules([])).spend(A, u64::MAX - 1), u64::MAX - 1);
}

#[test]
fn a_fold_does_not_run_past_what_a_pulse_of_the_same_instant_triggers() {
    let purge = Rule::until_removed().period(65.0).on(When::pulsed(), [Do::remove(B)]);
    let mut set = build_set(rules([purge, Rule::until_removed().period(1.0)]));
    set.apply(A);
    set.apply(B);
    let pulses = set.tick(100.0).filter(|event| event.effect == B).map(|event| event.potency());
    assert_eq!(pulses.sum::<f32>(), 65.0);
}
