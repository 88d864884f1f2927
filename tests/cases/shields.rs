//! Shields rank and absorb by their charges. Charges that only count absorb nothing.

use statusfx::EndReason::{Depleted, Evicted};
use statusfx::Refusal::{Immune, Outranked};
use statusfx::{Change, Do, Effect, Modifier, Reapply, Rule, Select, Signal, When};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{GROUP, SIGNAL, STAT, TAG, rules};
use crate::sim::{Sim, assert_times, for_each_backend};

fn shield(charges: f64) -> Rule<Fx> {
    Rule::lasting(9.0).charges(charges)
}

fn spend_all(sim: &mut Sim<Fx>, damage: i32) -> i32 {
    sim.edit(|effects| effects.spend(Select::all(), damage))
}

fn read_charges(sim: &Sim<Fx>, effect: Fx) -> Option<f64> {
    sim.view().get(effect)?.charges
}

#[test]
fn a_small_shield_evicts_a_large_one_only_once_that_is_worn_down() {
    for_each_backend(
        rules([100.0, 10.0].map(|amount| shield(amount).evicting_group(GROUP))),
        |sim| {
            assert_eq!(sim.apply(A).try_apply(B), Err(Outranked));
            spend_all(sim.at(1.0), 95);
            assert_times(&sim.apply(B).flush().ends(A, Evicted), &[1.0]);
        },
    );
}

#[test]
fn one_large_hit_wears_through_a_dormant_shield_as_two_small_ones_do() {
    for hits in [&[130][..], &[100, 30]] {
        for_each_backend(rules([100.0, 50.0].map(|amount| shield(amount).group(GROUP))), |sim| {
            assert!(sim.apply(A).apply(B).view().get(B).unwrap().dormant);
            assert_eq!(hits.iter().map(|&damage| spend_all(sim, damage)).sum::<i32>(), 0);
            assert_eq!((read_charges(sim, A), read_charges(sim, B)), (None, Some(20.0)));
        });
    }
}

#[test]
fn the_shield_with_the_most_charges_is_the_one_that_counts() {
    for_each_backend(rules([100.0, 50.0].map(|amount| shield(amount).group(GROUP))), |sim| {
        spend_all(sim.apply(A).apply(B), 60);
        assert_eq!([A, B].map(|effect| sim.view().has(effect)), [false, true]);
    });
}

#[test]
fn a_suppressed_shield_absorbs_nothing() {
    for_each_backend(
        rules([shield(50.0).suppressed_by(TAG), Rule::lasting(1.0).grants(TAG)]),
        |sim| {
            assert_eq!(spend_all(sim.apply(A).apply(B), 30), 30);
            assert_eq!(spend_all(sim.at(1.0), 30), 0);
        },
    );
}

#[test]
fn charges_that_count_damage_absorb_none_of_it() {
    let fear = shield(20.0).on(When::signal(SIGNAL), Do::add_charges(-1.0).times_amount());
    for_each_backend(rules([fear, shield(10.0)]), |sim| {
        assert_eq!((spend_all(sim.apply(A).apply(B), 15), read_charges(sim, A)), (5, Some(20.0)));
        assert_eq!(sim.edit(|effects| effects.spend(A, 5)), 0, "naming it spends it");
        sim.signal(Signal::new(SIGNAL).amount(15.0));
        assert_times(&sim.flush().ends(A, Depleted), &[0.0]);
    });
}

#[test]
fn a_shield_that_decays_by_itself_still_absorbs() {
    for_each_backend(
        rules([shield(10.0).period(1.0).on(When::pulsed(), Do::add_charges(-1.0))]),
        |sim| {
            assert_eq!(spend_all(sim.apply(A).at(3.0), 10), 3);
        },
    );
}

#[test]
fn a_ward_spends_nothing_on_what_is_resisted_in_full() {
    let ward = Rule::until_removed().stacks(3).blocks(TAG).on(When::blocked(), Do::add_stacks(-1));
    let all = [ward, Rule::lasting(1.0).resists(TAG, 0.0), Rule::lasting(5.0).is(TAG)];
    for_each_backend(rules(all), |sim| {
        assert_eq!(sim.apply(A.stacks(3)).apply(B).try_apply(C), Err(Immune));
        assert!(!sim.flush().changes().contains(&Change::Blocked));
        assert_eq!(sim.view().stacks(A), 3);
        assert_eq!((sim.at(1.0).try_apply(C), sim.view().stacks(A)), (Err(Immune), 2));
    });
}

#[test]
fn an_application_sizes_a_shield_and_leaves_its_modifiers() {
    for_each_backend(rules([shield(1.0).modifies(STAT, Modifier::Add(5.0))]), |sim| {
        sim.apply(A.charges(60.0));
        assert_eq!((read_charges(sim, A), sim.view().stat(STAT, 0)), (Some(60.0), 5));
    });
}

#[test]
fn a_shield_is_replaced_by_one_that_brings_more_than_remains() {
    for_each_backend(rules([shield(1.0).reapply(Reapply::StrongerReplaces)]), |sim| {
        assert_eq!(sim.apply(A.charges(60.0)).try_apply(A.charges(40.0)), Err(Outranked));
        spend_all(sim.at(1.0), 30);
        assert_eq!(
            (read_charges(sim.apply(A.charges(40.0)), A), sim.remaining(A)),
            (Some(40.0), 9.0)
        );
    });
}

#[test]
fn a_trigger_scales_the_charges_that_it_names_and_not_the_strength() {
    let overheal = Do::apply(B.charges(0.5)).times_amount();
    let barrier = shield(1.0).modifies(STAT, Modifier::Add(5.0));
    for_each_backend(
        rules([Rule::until_removed().on(When::signal(SIGNAL), overheal), barrier]),
        |sim| {
            sim.apply(A).signal(Signal::new(SIGNAL).amount(80.0));
            assert_eq!((read_charges(sim, B), sim.view().stat(STAT, 0)), (Some(40.0), 5));
        },
    );
}
