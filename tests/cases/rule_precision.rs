//! Exact counts and rounding in edge cases of groups, stats, speeds and chains.

use statusfx::Modifier::{Add, Multiply, Percent};
use statusfx::{Change, Do, Effect, Grouping, Instances, Rule, Rules, Select, Signal, When};

use crate::kinds::Fx::{A, B, C};
use crate::kinds::{GROUP, Id, Numbered, SIGNAL, STAT, TAG, build_set, rules};
use crate::sim::{for_each_backend, for_each_backend_unsliced};

#[test]
fn a_new_period_keeps_the_elapsed_share_to_the_tick() {
    let mut set = build_set(rules([Rule::until_removed().period(65_536.0)]));
    set.apply(A);
    set.tick(1.001);
    set.set_period(A, 3.0 * 65_536.0);
    let pulse = set.tick(200_000.0).last().unwrap();
    assert_eq!(pulse.at.ticks(), (1001 + 3 * (65_536_000 - 1001)) * 1_000_000);
}

#[test]
fn pulses_that_are_sped_up_fold_after_4096() {
    let mut set = build_set(rules([Rule::until_removed().period(1.0)]));
    set.set_rate(2.0);
    set.apply(A.pulse_speed(500.0));
    let counts: Vec<_> = set.tick(10.0).skip(1).map(|event| event.potency()).collect();
    assert_eq!((counts.len(), counts[4095], counts[4096]), (4097, 1.0, 5904.0));
}

#[test]
fn a_fast_clock_does_not_run_out_of_range() {
    let mut set = build_set(rules([Rule::lasting(2000.0)]));
    set.set_rate(1000.0);
    for _month in 0..24 {
        set.tick(30.0 * 86_400.0);
        set.apply(A);
        set.tick(1.0);
        assert_eq!(set.get(A).unwrap().remaining, 1000.0);
    }
}

#[test]
fn a_change_of_rate_can_turn_a_tie_that_goes_to_the_longer() {
    let members = [Rule::lasting(4.0).group(GROUP), Rule::lasting(5.0).group(GROUP).ignores_rate()];
    let to_longer = Grouping { size: 1, per_source: false, ties_to_longer: true };
    for_each_backend(rules(members).grouping(GROUP, to_longer), |sim| {
        assert!(!sim.apply(A).apply(B).view().has(A));
        sim.edit(|effects| effects.set_rate(0.5));
        assert!(sim.view().has(A) && !sim.view().has(B));
    });
}

#[test]
fn a_rank_of_negative_zero_ties_with_none_in_spending() {
    let shield = || Rule::until_removed().charges(1.0);
    let mut set = build_set(rules([shield().rank(-0.0), shield()]));
    set.apply(A);
    set.apply(B);
    set.spend(Select::all(), 1);
    assert!(set.has(B) && !set.has(A));
}

#[test]
fn modifiers_that_nearly_cancel_are_as_on_paper() {
    for (modifiers, base, expected) in
        [([Add(1000.1), Add(-1000.0)], 0.0, 0.1), ([Percent(-99.0), Percent(-0.9)], 1000.0, 1.0)]
    {
        let mut set = build_set(rules(
            modifiers.map(|modifier| Rule::until_removed().modifies(STAT, modifier)),
        ));
        set.apply(A);
        set.apply(B);
        assert_eq!(set.stat::<f64>(STAT, base), expected);
    }
}

#[test]
fn three_adds_that_are_no_decimals_sum_the_same_in_any_order() {
    let adds = [1.0 / 3.0, 1.0 / 11.0, 1.0 / 19.0];
    assert_ne!(adds[0] + adds[1] + adds[2], adds[1] + adds[2] + adds[0]);
    let sums = [[A, B, C], [B, C, A], [C, A, B]].map(|order| {
        let mut set =
            build_set(rules(adds.map(|amount| Rule::until_removed().modifies(STAT, Add(amount)))));
        order.into_iter().for_each(|effect| _ = set.apply(effect));
        set.stat(STAT, 0f64)
    });
    assert_eq!(sums, [sums[0]; 3]);
}

#[test]
fn a_chain_runs_16384_actions_and_16_for_each_at_its_root() {
    let branching = Rule::instant().on(When::started().if_lacks(TAG), vec![Do::apply(A); 8]);
    for_each_backend_unsliced(rules([branching, Rule::new().grants(TAG)]), |sim| {
        assert_eq!(sim.apply(A).flush().starts(A).len(), 1 + 8 + 16_384 + 16 * 8);
        assert_eq!(sim.changes().last(), Some(&Change::ChainCut));
    });
}

#[test]
fn hundreds_of_groups_are_no_cycle() {
    let member = |n| Rule::new().group(Id(n)).suppressed_by(TAG);
    let rules = (0..400).fold(Rules::builder(), |all, n| all.effect(Numbered(n), member(n)));
    assert!(rules.effect(Numbered(400), Rule::new().grants(TAG)).build().is_ok());
}

#[test]
fn stacks_times_an_amount_round_as_on_paper() {
    let grow = [Do::add_stacks(2500).times_amount()];
    let mut set =
        build_set(rules([Rule::until_removed().stacks(u32::MAX).on(When::signal(SIGNAL), grow)]));
    set.apply(A);
    set.signal(Signal::new(SIGNAL).amount(128.0022));
    assert_eq!(set.stacks(A), 1 + 320_006);
}

#[test]
fn the_minimum_charge_that_counts_is_kept() {
    let mut set = build_set(rules([Rule::until_removed().charges(1.000_01)]));
    set.apply(A);
    set.spend(A, 1);
    assert_eq!(set.get(A).unwrap().charges, Some(0.000_01));
}

#[test]
fn a_pulse_after_the_end_has_the_stacks_that_its_own_effect_ended_with() {
    let actions = [Do::remove(B), Do::add_stacks(1), Do::end(), Do::pulse()];
    let all =
        [Rule::until_removed().stacks(2).on(When::signal(SIGNAL), actions), Rule::until_removed()];
    for_each_backend_unsliced(rules(all), |sim| {
        sim.apply(A.strength(2.0)).apply(B).signal(SIGNAL);
        assert_eq!((sim.flush().pulses(A).len(), sim.potencies()), (1, vec![4.0]));
    });
}

#[test]
fn a_base_that_is_nearly_cancelled_or_only_multiplied_is_as_on_paper() {
    for (modifier, base, expected) in [(Add(-1000.0), 1000.1, 0.1), (Multiply(1.1), 3.0, 3.3)] {
        let mut set = build_set(rules([Rule::until_removed().modifies(STAT, modifier)]));
        set.apply(A);
        assert_eq!(set.stat::<f64>(STAT, base), expected);
    }
}

#[test]
fn the_notice_of_a_cut_chain_of_pulses_has_no_potency() {
    let echo = Rule::until_removed().period(1.0).on(When::pulsed(), [Do::pulse()]);
    for_each_backend_unsliced(rules([echo]), |sim| {
        let notice = sim.apply(A).at(1.0).log().last().unwrap();
        assert_eq!((notice.change, notice.potency()), (Change::ChainCut, 0.0));
    });
}

#[test]
fn a_rate_of_a_third_is_exact() {
    let mut set = build_set(rules([Rule::lasting(1.0)]));
    set.set_rate(1.0 / 3.0);
    set.apply(A);
    assert_eq!(set.tick(4.0).last().unwrap().at.ticks(), 3_000_000_000);
}

#[test]
fn a_clock_that_starts_just_past_a_step_can_step_back() {
    let mut set = build_set(rules([Rule::lasting(2.0).period(1.0)]));
    set.apply(A);
    set.tick(0.5);
    set.step(0.499_96, |set, _| _ = set.set_rate(1000.0));
    approx::assert_abs_diff_eq!(set.get(A).unwrap().remaining, 1.04, epsilon = 1e-3);
}

#[test]
fn a_newcomer_can_evict_from_a_full_entity() {
    let member = || Rule::lasting(1.0).evicting_group(GROUP);
    let each = Rule::lasting(1.0).instances(Instances::PerApplication);
    let mut set = build_set(rules([each, member(), member()]));
    (1..4096).for_each(|_| _ = set.apply(A));
    assert!(set.apply(B).is_done() && set.apply(C).is_done());
    assert_eq!((set.len(), set.has(B), set.has(C)), (4096, false, true));
}

#[test]
fn a_meter_that_was_blocked_bursts_on_the_next_hit_and_a_mere_bonus_does_not() {
    let full = || When::stacks(3).if_lacks(TAG);
    let meter = || Rule::lasting(9.0).stacks(3);
    for (meter, bursts) in [
        (meter().on(full(), [Do::pulse(), Do::end()]), vec![2.0]),
        (meter().on(full(), [Do::pulse(), Do::remove(A)]), vec![2.0]),
        (meter().suppressed_by(TAG).on(When::stacks(3), [Do::pulse(), Do::end()]), vec![2.0]),
        (meter().on(full(), [Do::pulse()]), vec![]),
    ] {
        for_each_backend_unsliced(rules([meter, Rule::lasting(1.0).grants(TAG)]), |sim| {
            sim.apply(B).apply(A.stacks(2)).apply(A).apply(A);
            assert_eq!(sim.at(2.0).apply(A).apply(A).at(3.0).pulses(A), bursts);
        });
    }
}
