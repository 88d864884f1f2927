//! Reapplying: the strongest magnitude counts, and a weaker one that outlasts it resumes.

use statusfx::Answer::{Done, Refused};
use statusfx::Change::{ChargesChanged, Ended, Reapplied, Retimed, Started, Weakened};
use statusfx::EndReason::{Expired, Removed};
use statusfx::Refusal::{NoChange, NoMatch, Outranked};
use statusfx::{Effect, Instances, Level, Merge, Modifier, Reapply, Rule, Select};

use crate::kinds::Fx::{self, A};
use crate::kinds::{GROUP, STAT, rules};
use crate::sim::{Sim, assert_times, for_each_backend, for_each_backend_unsliced};

fn poison() -> Rule<Fx> {
    Rule::new().period(1.0)
}

fn strength_and_remaining(sim: &Sim<Fx>) -> (f32, f32) {
    let live = sim.view().get(A).unwrap();
    (live.strength, (live.remaining * 1000.0).round() / 1000.0)
}

#[test]
fn what_is_applied_on_each_frame_lasts_the_same_at_any_frame_rate() {
    let slow = || Rule::lasting(2.0);
    for rule in [slow(), slow().instances(Instances::PerSource), slow().group(GROUP)] {
        for rate in [30, 60, 144] {
            for_each_backend_unsliced(rules([rule.clone()]), |sim| {
                (1..=3 * rate)
                    .for_each(|frame| _ = sim.apply(A).at(f64::from(frame) / f64::from(rate)));
                assert_times(&[sim.remaining(A)], &[2.0 - 1.0 / rate as f32]);
            });
        }
    }
}

#[test]
fn a_short_strong_magnitude_neither_inflates_nor_wipes_out_a_long_weak_one() {
    let (weak, strong) = (A.lasting(60.0), A.lasting(1.0).strength(50.0));
    for order in [[&weak, &strong], [&strong, &weak]] {
        for_each_backend(rules([poison()]), |sim| {
            sim.apply(order[0].clone()).apply(order[1].clone());
            assert_eq!((strength_and_remaining(sim), sim.view().len()), ((50.0, 60.0), 1));
            sim.at(61.0).assert_total(50.0 + 59.0);
            assert_times(&sim.times(A, |change| change == Weakened), &[1.0]);
            assert_times(&sim.starts(A), &[0.0]);
            assert_times(&sim.ends(A, Expired), &[60.0]);
        });
    }
}

#[test]
fn where_each_caster_has_an_instance_each_keeps_its_own_magnitudes() {
    for_each_backend(rules([poison().instances(Instances::PerSource)]), |sim| {
        let [_, a, b] = sim.units;
        sim.apply(A.by(a).lasting(4.0)).apply(A.by(b).lasting(2.0));
        sim.apply(A.by(a).lasting(1.0).strength(50.0));
        assert_eq!(sim.at(5.0).potencies(), [50.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    });
}

#[test]
fn each_magnitude_resumes_with_its_own_source_and_modifiers() {
    for_each_backend(rules([Rule::new().modifies(STAT, Modifier::Add(1.0))]), |sim| {
        let units = sim.units;
        for (source, strength, duration) in [(0, 2.0, 4.0), (1, 3.0, 2.0), (2, 1.0, 6.0)] {
            sim.apply(A.by(units[source]).strength(strength).lasting(duration));
        }
        let observed = [1.0, 3.0, 5.0].map(|time| {
            let view = sim.at(time).view();
            (view.stat(STAT, 0), *view.get(A).unwrap().source.unwrap())
        });
        assert_eq!(observed, [(3, units[1]), (2, units[0]), (1, units[2])]);
        let all = [Started, Reapplied, Reapplied, Weakened, Weakened, Ended(Expired)];
        assert_eq!(sim.at(7.0).changes(), all);
    });
}

#[test]
fn a_magnitude_that_could_never_count_is_refused() {
    for_each_backend(rules([Rule::new()]), |sim| {
        sim.apply(A.strength(2.0).lasting(5.0));
        assert_eq!(sim.try_apply(A.strength(1.0).lasting(5.0)), Err(Outranked));
        assert_eq!(sim.try_apply(A.strength(2.0).lasting(4.0)), Err(NoChange));
        sim.apply(A.strength(3.0).lasting(5.0)).at(6.0);
        assert!(!sim.changes().contains(&Weakened));
    });
}

#[test]
fn between_two_endless_magnitudes_the_newest_stands() {
    for_each_backend(rules([Rule::until_removed()]), |sim| {
        sim.apply(A.strength(5.0)).apply(A.strength(2.0)).apply(A.strength(3.0).lasting(1.0));
        assert_eq!([0.5, 2.0].map(|time| sim.at(time).view().get(A).unwrap().strength), [3.0, 2.0]);
    });
}

#[test]
fn a_proportional_effect_pays_each_magnitude_for_its_own_share() {
    for_each_backend(rules([poison().partial_last_pulse()]), |sim| {
        sim.apply(A.lasting(4.0)).at(0.5).apply(A.strength(10.0).lasting(1.25));
        sim.at(5.0).assert_total(0.5 + 12.5 + 2.25);
    });
}

#[test]
fn each_magnitude_pulses_at_its_own_speed() {
    for_each_backend(rules([poison()]), |sim| {
        sim.apply(A.lasting(4.0)).apply(A.strength(2.0).lasting(2.0).pulse_speed(2.0));
        assert_times(&sim.at(5.0).pulses(A), &[0.5, 1.0, 1.5, 2.0, 3.0, 4.0]);
    });
}

#[test]
fn shortening_and_extending_move_every_magnitude() {
    for_each_backend(rules([Rule::new()]), |sim| {
        sim.apply(A.lasting(9.0))
            .apply(A.strength(5.0).lasting(2.0))
            .edit(|effects| effects.extend(A, 1.0));
        assert_eq!(strength_and_remaining(sim.at(2.5)), (5.0, 7.5));
        sim.edit(|effects| effects.shorten(A, 1.0));
        assert_eq!(strength_and_remaining(sim), (1.0, 6.5));
        assert_eq!(sim.flush().changes()[2..], [Retimed, Retimed, Weakened]);
    });
}

#[test]
fn a_selection_by_source_touches_only_that_sources_magnitudes() {
    for_each_backend(rules([Rule::new()]), |sim| {
        let [nobody, weak, strong] = sim.units;
        let by = |source| Select::from(A).by(source);
        let both = |sim: &mut Sim<Fx>| {
            sim.apply(A.by(weak).lasting(9.0)).apply(A.by(strong).strength(5.0).lasting(2.0));
        };
        both(sim);
        assert_eq!(
            [nobody, weak, strong].map(|source| sim.view().has(by(source))),
            [false, true, true]
        );
        assert_eq!(sim.edit(|effects| effects.remove(by(nobody))), Refused(NoMatch));
        assert_eq!(
            (sim.edit(|effects| effects.remove(by(strong))), strength_and_remaining(sim)),
            (Done(1), (1.0, 9.0))
        );
        both(sim);
        assert_eq!(
            (sim.edit(|effects| effects.remove(by(weak))), strength_and_remaining(sim)),
            (Done(1), (5.0, 2.0))
        );
        both(sim);
        sim.edit(|effects| effects.extend(by(strong), 8.0));
        assert_eq!((strength_and_remaining(sim), sim.view().has(by(weak))), ((5.0, 10.0), false));
        sim.edit(|effects| effects.remove(by(strong)));
        let mut changes = sim.flush().changes();
        changes.retain(|&change| change != Reapplied);
        assert_eq!(changes, [Started, Weakened, Retimed, Retimed, Ended(Removed)]);
    });
}

#[test]
fn a_group_or_charges_leave_the_total_of_two_magnitudes_as_it_is() {
    let rule = || poison().levels([2.0, 30.0].map(|potency| Level::new().potency(potency)));
    for rule in [rule(), rule().group(GROUP), rule().evicting_group(GROUP), rule().charges(5.0)] {
        for_each_backend(rules([rule]), |sim| {
            let [by_level, strong_first, weak_first] = sim.units;
            sim.on(by_level).apply(A.level(2).lasting(3.0)).apply(A.lasting(40.0));
            sim.on(strong_first).apply(A.potency(30.0).lasting(10.0));
            assert_eq!(sim.try_apply(A.lasting(10.0)), Err(Outranked));
            sim.on(weak_first).apply(A.lasting(40.0)).apply(A.potency(30.0).lasting(3.0)).at(41.0);
            for (unit, expected) in [(by_level, 164.0), (strong_first, 300.0), (weak_first, 164.0)]
            {
                sim.on(unit).assert_total(expected);
            }
        });
    }
}

#[test]
fn a_patch_that_adds_a_group_keeps_both_magnitudes() {
    for_each_backend(rules([poison()]), |sim| {
        sim.apply(A.lasting(9.0)).apply(A.strength(5.0).lasting(2.0)).at(0.5);
        sim.set_rules(rules([poison().group(GROUP)])).at(10.0).assert_total(17.0);
    });
}

#[test]
fn a_large_shield_lends_its_charges_to_no_longer_small_one() {
    for_each_backend(rules([Rule::new().charges(1.0)]), |sim| {
        sim.apply(A.charges(500.0).lasting(1.0)).apply(A.charges(20.0).lasting(15.0));
        let charges = [0.5, 4.0].map(|time| sim.at(time).view().get(A).unwrap().charges);
        assert_eq!(charges, [Some(500.0), Some(20.0)]);
        assert_times(&sim.times(A, |change| change == ChargesChanged { left: 20.0 }), &[1.0]);
    });
}

#[test]
fn two_applications_of_a_shield_absorb_only_what_the_larger_would() {
    for_each_backend(rules([Rule::new().charges(1.0)]), |sim| {
        sim.apply(A.charges(50.0).lasting(2.0)).apply(A.charges(40.0).lasting(9.0));
        assert_eq!(sim.edit(|effects| effects.spend(A, 30)), 0);
        assert_eq!(sim.at(3.0).edit(|effects| effects.spend(A, 30)), 20);
    });
}

#[test]
fn a_weak_ring_neither_replaces_a_strong_one_nor_takes_it_along() {
    for_each_backend(rules([Rule::until_removed().modifies(STAT, Modifier::Add(1.0))]), |sim| {
        let [_, strong, weak] = sim.units;
        sim.apply(A.by(strong).strength(30.0)).apply(A.by(weak).strength(10.0));
        assert_eq!(sim.view().stat(STAT, 0), 30);
        sim.edit(|effects| effects.remove(Select::from(A).by(weak)));
        assert_eq!(sim.view().stat(STAT, 0), 30);
    });
}

statusfx::effects! { enum Control { Taunt { target: u8 } as payload } }

#[test]
fn between_equal_magnitudes_the_newer_fields_count_and_the_older_resume() {
    for_each_backend(statusfx::Rules::<Control>::builder(), |sim| {
        let [first, second] = [1, 2].map(|target| Control::Taunt { target });
        sim.apply(first.clone().lasting(8.0)).apply(second.clone().lasting(2.0));
        let actual =
            [1.0, 3.0].map(|time| sim.at(time).view().iter().next().unwrap().effect.clone());
        assert_eq!(actual, [second, first]);
    });
}

#[test]
fn a_magnitude_with_no_speed_takes_only_one_that_the_game_has_set() {
    for_each_backend(rules([poison()]), |sim| {
        sim.apply(A.strength(2.0).lasting(1.0).pulse_speed(2.0)).apply(A.lasting(3.0));
        assert_times(&sim.at(3.0).pulses(A), &[0.5, 1.0, 2.0, 3.0]);
        sim.apply(A.lasting(1.0)).edit(|effects| effects.set_pulse_speed(A, 2.0));
        assert_times(&sim.apply(A.lasting(1.5)).at(5.0).pulses(A)[4..], &[3.5, 4.0, 4.5]);
    });
}

#[test]
fn a_rule_that_stops_keeping_magnitudes_keeps_the_one_that_counts() {
    for_each_backend(rules([Rule::new()]), |sim| {
        sim.apply(A.lasting(9.0)).apply(A.strength(5.0).lasting(2.0)).at(0.5);
        assert_eq!(
            strength_and_remaining(sim.set_rules(rules([Rule::new().reapply(Reapply::Refresh)]))),
            (5.0, 1.5)
        );
        assert_times(&sim.at(3.0).ends(A, Expired), &[2.0]);
    });
}

#[test]
fn the_strongest_strength_is_taken_even_if_it_is_shorter() {
    for_each_backend(
        rules([Rule::new().merge(Merge::Strongest).reapply(Reapply::KeepLonger)]),
        |sim| {
            sim.apply(A.strength(2.0).lasting(9.0)).apply(A.strength(5.0).lasting(3.0));
            assert_eq!(strength_and_remaining(sim), (5.0, 9.0));
        },
    );
}

#[test]
fn a_stronger_magnitude_replaces_and_a_weaker_one_is_refused() {
    for_each_backend(rules([poison().reapply(Reapply::StrongerReplaces)]), |sim| {
        let answers = [(2.0, 9.0), (5.0, 3.0), (4.0, 20.0), (5.0, 2.0)]
            .map(|(strength, duration)| sim.try_apply(A.strength(strength).lasting(duration)));
        assert_eq!(answers, [Ok(()), Ok(()), Err(Outranked), Err(NoChange)]);
        sim.at(21.0).assert_total(15.0);
    });
}

#[test]
fn the_magnitude_whose_pulse_deals_more_counts() {
    for_each_backend(rules([poison()]), |sim| {
        sim.apply(A.potency(3.0).lasting(4.0)).apply(A.potency(8.0).lasting(1.0));
        sim.apply(A.potency(1.0).strength(2.0).lasting(5.0));
        assert_eq!(sim.at(6.0).potencies(), [8.0, 3.0, 3.0, 3.0, 2.0]);
        sim.apply(A.potency(80.0).lasting(2.0)).apply(A.potency(5.0).strength(1.2).lasting(3.0));
        assert_eq!(sim.at(10.0).potencies()[5..], [80.0, 80.0, 6.0]);
    });
}

#[test]
fn summed_magnitudes_of_unequal_potency_pulse_for_their_sum() {
    for_each_backend(rules([Rule::lasting(1.0).period(1.0).merge(Merge::Sum)]), |sim| {
        sim.apply(A.potency(10.0)).apply(A.potency(2.0).strength(3.0));
        assert_eq!(sim.at(2.0).potencies(), [16.0]);
    });
}
