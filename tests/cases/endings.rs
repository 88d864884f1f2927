//! Why an effect ends, what follows from that, and `reset`.

use statusfx::Answer::{Done, Refused};
use statusfx::{
    Do, Effect, EndReason, Event, Level, Reapply, Refusal, Rule, Select, StackExpiry, When,
};

use crate::kinds::Fx::{A, B, C, D};
use crate::kinds::{SIGNAL, TAG, build_set, rules};
use crate::sim::{assert_times, for_each_backend};

#[test]
fn a_hex_deals_10_when_it_expires_and_40_when_it_is_cleansed() {
    let hex = Rule::lasting(2.0)
        .on(When::expired(), Do::apply(B.potency(10.0)))
        .on(When::ended_by(EndReason::Cleansed), Do::apply(B.potency(40.0)));
    for_each_backend(rules([hex, Rule::instant()]), |sim| {
        sim.apply(A).at(3.0).apply(A).edit(|effects| effects.cleanse(A));
        sim.apply(A).edit(|effects| effects.remove(A));
        assert_eq!(sim.flush().potencies(), [10.0, 40.0]);
    });
}

#[test]
fn an_explosion_inherits_the_level_of_its_fuse_or_takes_its_own_highest() {
    let fuse = Rule::lasting(1.0)
        .levels([(); 3].map(|()| Level::new()))
        .on(When::expired(), Do::apply(B).inherit_level());
    let explosion = Rule::instant().levels([10.0, 80.0].map(|damage| Level::new().potency(damage)));
    for_each_backend(rules([fuse, explosion]), |sim| {
        sim.apply(A).at(2.0).apply(A.level(2)).at(4.0).apply(A.level(3)).at(6.0);
        assert_eq!(sim.potencies(), [10.0, 80.0, 80.0]);
    });
}

#[test]
fn reset_runs_no_trigger_and_clears_ladders_and_cooldowns() {
    let freeze = Rule::lasting(4.0).is(TAG).on(When::ended(), Do::apply(B));
    let proc = || Rule::until_removed().on(When::signal(SIGNAL).cooldown(60.0), Do::pulse());
    let rules = rules([freeze, Rule::lasting(4.0), proc(), proc()]).ladder(TAG, [1.0, 0.0], 60.0);
    for_each_backend(rules, |sim| {
        assert_eq!(sim.apply(A).apply(C).apply(D).signal(SIGNAL), Done(2));
        assert_eq!(sim.at(1.0).edit(|effects| effects.reset(Select::all().except(D))), Done(2));
        assert_eq!(sim.edit(|effects| effects.reset(A)), Refused(Refusal::NoMatch));
        assert!(sim.flush().starts(B).is_empty());
        assert_eq!(sim.apply(A).remaining(A), 4.0);
        assert_eq!(sim.apply(C).signal(SIGNAL), Done(2));
    });
}

#[test]
fn each_hit_on_a_shield_reports_what_it_spent() {
    for_each_backend(rules([Rule::lasting(9.0).charges(80.0)]), |sim| {
        sim.apply(A).edit(|effects| effects.spend(A, 20));
        sim.edit(|effects| effects.spend(A, 75));
        let spent = sim.flush().log().iter().map(Event::charges_spent).filter(|&spent| spent > 0.0);
        assert_eq!(Vec::from_iter(spent), [20.0, 60.0]);
    });
}

#[test]
fn a_compacted_backlog_keeps_the_total_that_was_spent() {
    let mut set = build_set(rules([Rule::lasting(9.0).charges(5.0)]));
    for _ in 0..5000 {
        set.apply(A);
        (0..2).for_each(|_| _ = set.spend(A, 3));
    }
    let events = Vec::from_iter(set.events());
    assert!(events.len() < 5000);
    assert_eq!(events.iter().map(Event::charges_spent).sum::<f64>(), 25_000.0);
}

#[test]
fn an_ability_with_two_charges_recharges_one_at_a_time() {
    let recharging =
        Rule::lasting(5.0).stacks(2).stack_expiry(StackExpiry::OneAtATime).reapply(Reapply::Ignore);
    for_each_backend(rules([recharging, Rule::instant()]), |sim| {
        for second in [0].into_iter().chain(3..18) {
            if sim.at(second.into()).view().can_apply(A).is_done() {
                sim.apply(A).apply(B);
            }
        }
        assert_times(&sim.flush().starts(B), &[0.0, 3.0, 5.0, 10.0, 15.0]);
    });
}
