//! A trigger's conditions, and what becomes of its cooldown and its count.

use statusfx::Answer::{Done, Refused};
use statusfx::Refusal::NoChange;
use statusfx::{Do, Effect, Instances, Rule, Signal, When};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{Id, SIGNAL, TAG, rules};
use crate::sim::{Sim, assert_times, for_each_backend};

fn pulses_on(when: When<Fx>) -> Rule<Fx> {
    Rule::until_removed().on(when, Do::pulse())
}

fn recast(sim: &mut Sim<Fx>) -> &mut Sim<Fx> {
    sim.edit(|effects| effects.remove(A));
    sim.apply(A)
}

#[test]
fn a_finite_cooldown_outlasts_its_instance() {
    let proc = [Do::pulse(), Do::add_charges(-1.0)];
    let rule = Rule::until_removed().charges(2.0).on(When::signal(SIGNAL).cooldown(3.0), proc);
    for_each_backend(rules([rule]), |sim| {
        for hit in 0..20 {
            if !sim.at(f64::from(hit) * 0.5).view().has(A) {
                sim.apply(A);
            }
            sim.signal(SIGNAL);
        }
        assert_times(&sim.flush().pulses(A), &[0.0, 3.0, 6.0, 9.0]);
    });
}

#[test]
fn such_a_cooldown_runs_while_the_effect_is_away() {
    for_each_backend(rules([pulses_on(When::signal(SIGNAL).cooldown(3.0))]), |sim| {
        sim.apply(A).signal(SIGNAL);
        sim.edit(|effects| effects.remove(A));
        assert_eq!(sim.at(2.5).apply(A).signal(SIGNAL), Refused(NoChange));
        assert_eq!(sim.at(3.0).signal(SIGNAL), Done(1));
    });
}

#[test]
fn it_stays_with_its_caster_where_casters_are_kept_apart() {
    let rule = pulses_on(When::signal(SIGNAL).cooldown(3.0)).instances(Instances::PerSource);
    for_each_backend(rules([rule]), |sim| {
        let [_, a, b] = sim.units;
        sim.apply(A.by(a)).signal(SIGNAL);
        sim.edit(|effects| effects.remove(A));
        assert_eq!(sim.apply(A.by(b)).apply(A.by(a)).signal(SIGNAL), Done(1));
        assert_eq!(sim.flush().log().last().unwrap().source, Some(b));
    });
}

#[test]
fn an_endless_cooldown_and_a_count_go_with_their_instance() {
    for_each_backend(rules([pulses_on(When::signal(SIGNAL).cooldown(f32::INFINITY))]), |sim| {
        assert_eq!([sim.apply(A).signal(SIGNAL), sim.signal(SIGNAL)], [Done(1), Refused(NoChange)]);
        assert_eq!(recast(sim).signal(SIGNAL), Done(1));
    });
    for_each_backend(rules([pulses_on(When::signal(SIGNAL).every(2))]), |sim| {
        assert_eq!([sim.apply(A).signal(SIGNAL), recast(sim).signal(SIGNAL)], [Done(0); 2]);
    });
}

#[test]
fn a_patch_that_adds_a_trigger_before_a_spent_one_leaves_it_spent() {
    let once = |signal| When::signal(signal).cooldown(f32::INFINITY);
    // The newcomer has another cause, or the same cause and another action.
    for newcomer in [Id(9), SIGNAL] {
        let revive = |rule: Rule<Fx>| rule.on(once(SIGNAL), Do::apply(B));
        let patched = revive(Rule::until_removed().on(once(newcomer), Do::apply(C)));
        for_each_backend(rules([revive(Rule::until_removed()), Rule::instant()]), |sim| {
            sim.apply(A).signal(SIGNAL);
            sim.set_rules(rules([patched.clone(), Rule::instant(), Rule::instant()])).at(1.0);
            sim.signal(SIGNAL);
            sim.signal(Id(9));
            assert_times(&sim.flush().pulses(B), &[0.0]);
            assert_times(&sim.pulses(C), &[1.0]);
        });
    }
}

#[test]
fn a_patch_that_retunes_and_reorders_triggers_keeps_their_cooldowns_and_counts() {
    let proc = |rule: Rule<Fx>, potency| {
        rule.on(When::signal(SIGNAL).cooldown(5.0), Do::apply(B.potency(potency)))
    };
    let tally = |rule: Rule<Fx>| rule.on(When::signal(SIGNAL).every(3), Do::pulse());
    for_each_backend(rules([tally(proc(Rule::until_removed(), 1.0)), Rule::instant()]), |sim| {
        sim.apply(A).signal(SIGNAL);
        sim.set_rules(rules([proc(tally(Rule::until_removed()), 2.0), Rule::instant()]));
        (1..=5).for_each(|time| _ = sim.at(time.into()).signal(SIGNAL));
        assert_times(&sim.flush().pulses(A), &[2.0, 5.0]);
        assert_times(&sim.pulses(B), &[0.0, 5.0]);
    });
}

#[test]
fn every_fifth_card_deals_damage() {
    for_each_backend(rules([pulses_on(When::signal(SIGNAL).every(5))]), |sim| {
        sim.apply(A);
        for card in 1..=12 {
            assert_eq!(sim.at(card as f64).signal(SIGNAL), Done(usize::from(card % 5 == 0)));
        }
        assert_times(&sim.flush().pulses(A), &[5.0, 10.0]);
    });
}

#[test]
fn only_the_times_that_every_other_condition_holds_are_counted() {
    let when = When::signal(SIGNAL).min_amount(5.0).if_lacks(TAG).cooldown(2.5).every(2);
    for_each_backend(rules([pulses_on(when), Rule::lasting(1.5).grants(TAG)]), |sim| {
        sim.apply(A).apply(B);
        for (time, amount) in (1..).zip([9.0, 4.9, 5.0, 5.0, 9.0, 9.0, 9.0, 9.0]) {
            sim.at(f64::from(time)).signal(Signal::new(SIGNAL).amount(amount));
        }
        assert_times(&sim.flush().pulses(A), &[4.0, 8.0]);
    });
}

#[test]
fn every_third_whole_pulse_sets_off_a_trigger() {
    let rule = Rule::lasting(8.5).period(1.0).partial_last_pulse();
    let rule = rule.on(When::pulsed().min_amount(1.0).every(3), Do::apply(B));
    for_each_backend(rules([rule, Rule::instant()]), |sim| {
        assert_times(&sim.apply(A).at(10.0).pulses(B), &[3.0, 6.0]);
    });
}
