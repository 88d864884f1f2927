use statusfx::EndReason::Expired;
use statusfx::{Do, Effect, Instances, Modifier, Reapply, Refusal, Rule, StackExpiry, When};

use crate::kinds::Fx::{A, B};
use crate::kinds::{SIGNAL, STAT, Set, Table, key, rules};
use crate::sim::{assert_times, for_each_backend};

#[test]
fn each_way_of_reapplying_sets_its_own_end() {
    use Reapply::{CarryOver, Extend, ExtendUpTo, Ignore, Refresh};
    for (reapply, end) in [
        (Ignore, 10.0),
        (Refresh, 15.0),
        (CarryOver(0.3), 18.0),
        (Extend, 20.0),
        (ExtendUpTo(12.0), 17.0),
    ] {
        for_each_backend(rules([Rule::lasting(10.0).reapply(reapply)]), |sim| {
            assert_eq!(sim.apply(A).at(5.0).try_apply(A).is_ok(), reapply != Ignore);
            assert_times(&sim.at(21.0).ends(A, Expired), &[end]);
        });
    }
}

#[test]
fn carrying_over_and_keeping_the_longer_never_shorten() {
    for reapply in [Reapply::CarryOver(0.3), Reapply::KeepLonger] {
        for_each_backend(rules([Rule::lasting(10.0).reapply(reapply)]), |sim| {
            assert_eq!(sim.apply(A.lasting(21.0)).at(1.0).try_apply(A), Err(Refusal::NoChange));
            assert_times(&[sim.remaining(A)], &[20.0]);
        });
    }
}

#[test]
fn shortening_to_within_the_tolerance_ends_the_effect_at_once() {
    for_each_backend(rules([Rule::lasting(2.0)]), |sim| {
        sim.apply(A).at(1.0).edit(|effects| effects.shorten(A, 0.999_98));
        assert!(sim.view().is_empty());
    });
}

#[test]
fn a_stack_past_the_limit_replaces_the_oldest_timer() {
    for_each_backend(
        rules([Rule::lasting(10.0).stacks(3).stack_expiry(StackExpiry::OwnTimers)]),
        |sim| {
            sim.apply(A).at(1.0).apply(A).at(2.0).apply(A).at(3.0).apply(A);
            assert_eq!(
                [10.5, 11.0, 12.0, 13.0].map(|time| sim.at(time).view().stacks(A)),
                [3, 2, 1, 0]
            );
        },
    );
}

#[test]
fn stacks_can_go_one_at_a_time() {
    let rule = Rule::lasting(10.0)
        .stacks(2)
        .stack_expiry(StackExpiry::OneAtATime)
        .reapply(Reapply::Ignore);
    for_each_backend(rules([rule]), |sim| {
        sim.apply(A).at(5.0).apply(A);
        assert_eq!(
            [9.99, 10.0, 19.99, 20.0].map(|time| sim.at(time).view().stacks(A)),
            [2, 1, 1, 0]
        );
    });
}

#[test]
fn a_hundred_thousand_applications_neither_overflow_nor_allocate() {
    let rules = rules([Rule::lasting(10.0), Rule::lasting(10.0).stacks(u32::MAX)]).build().unwrap();
    let (mut set, mut table) = (Set::with_rules(&rules), Table::with_rules(&rules));
    let mut hit = |count| {
        for effect in [A, B] {
            set.apply(effect);
            table.apply(key(0), effect);
        }
        assert_eq!(
            (set.events().count(), table.events().count()),
            if count == 1 { (2, 2) } else { (3, 3) }
        );
        for view in [set.view(), table.get(key(0))] {
            assert_eq!((view.stacks(A), view.stacks(B), view.len()), (1, count, 2));
        }
    };
    hit(1);
    assert_eq!(allocation_counter::measure(|| (2..=100_000).for_each(hit)).count_total, 0);
}

#[test]
fn the_stack_limit_counts_for_each_instance() {
    for (instances, expected) in [(Instances::PerSource, (2, 4)), (Instances::PerTarget, (1, 2))] {
        for_each_backend(rules([Rule::lasting(10.0).stacks(2).instances(instances)]), |sim| {
            for caster in sim.units[1..].repeat(3) {
                sim.apply(A.by(caster));
            }
            assert_eq!((sim.at(1.0).view().len(), sim.view().stacks(A)), expected);
        });
    }
}

#[test]
fn a_pulse_after_the_end_has_the_power_of_every_remaining_stack() {
    let rule = Rule::lasting(5.0).stacks(3).stack_expiry(StackExpiry::OwnTimers);
    let at_once = [Do::add_stacks(-1), Do::end(), Do::pulse()];
    let rule = rule.on(When::signal(SIGNAL), at_once).on(When::ended(), [Do::pulse()]);
    for_each_backend(rules([rule]), |sim| {
        sim.apply(A.strength(4.0)).apply(A.strength(2.0)).apply(A.strength(0.5)).signal(SIGNAL);
        assert_eq!(sim.flush().potencies(), [2.5, 2.5]);
    });
}

#[test]
fn a_weak_stack_adds_its_own_amount_to_strong_ones() {
    for_each_backend(rules([Rule::lasting(9.0).period(1.0).stacks(5)]), |sim| {
        sim.apply(A.potency(30.0).stacks(3)).apply(A.potency(2.0)).at(1.0);
        assert_eq!(sim.view().get(A).unwrap().potency(), 92.0);
        sim.apply(A.potency(30.0)).apply(A.potency(1.0)).at(2.0).apply(A.potency(10.0)).at(3.0);
        assert_eq!(sim.potencies(), [92.0, 122.0, 130.0]);
    });
}

#[test]
fn stacks_of_different_strengths_modify_by_their_sum_and_the_weakest_goes_first() {
    let rule = Rule::lasting(2.0).stacks(5).stack_expiry(StackExpiry::OneAtATime);
    for_each_backend(rules([rule.modifies(STAT, Modifier::Add(10.0))]), |sim| {
        sim.apply(A.strength(3.0)).apply(A.strength(0.5)).apply(A);
        assert_eq!(
            [1.0, 3.0, 5.0, 7.0].map(|time| sim.at(time).view().stat(STAT, 0)),
            [45, 40, 30, 0]
        );
    });
}

#[test]
fn a_level_ends_with_its_own_timer_stack() {
    let levels =
        [-10.0, -70.0].map(|slow| statusfx::Level::new().modifies(STAT, Modifier::Percent(slow)));
    let rule = Rule::new().levels(levels).stacks(5).stack_expiry(StackExpiry::OwnTimers);
    for_each_backend(rules([rule]), |sim| {
        sim.apply(A.level(2).lasting(3.0)).apply(A.lasting(40.0));
        assert_eq!(sim.at(5.0).view().stat(STAT, 100), 90);
    });
}

#[test]
fn at_the_limit_an_own_timer_stack_replaces_the_weakest_or_is_refused() {
    let rule = Rule::lasting(9.0).period(1.0).stacks(2).stack_expiry(StackExpiry::OwnTimers);
    for_each_backend(rules([rule]), |sim| {
        sim.apply(A.potency(30.0)).apply(A.potency(5.0)).apply(A.potency(8.0));
        assert_eq!(sim.try_apply(A.potency(7.0)), Err(statusfx::Refusal::Outranked));
        assert_eq!(sim.at(1.0).potencies(), [38.0]);
    });
}

#[test]
fn of_two_equal_stacks_with_opposite_signs_the_newest_shows_even_if_it_does_not_renew() {
    for_each_backend(rules([Rule::lasting(9.0).stacks(2).signed()]), |sim| {
        sim.apply(A.strength(-1.0)).apply(A.strength(0.5)).apply(A.lasting(1.0));
        assert_eq!(sim.view().get(A).unwrap().strength, 1.0);
    });
}
