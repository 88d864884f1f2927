//! Triggers that shorten and extend.

use statusfx::EndReason::Expired;
use statusfx::{Change, Do, Effect, Instances, Rule, Select, Signal, When};

use crate::kinds::Fx::{A, B, C};
use crate::kinds::{SIGNAL, TAG, rules};
use crate::sim::{assert_times, for_each_backend};

#[test]
fn each_blow_takes_time_off_a_fright() {
    for_each_backend(
        rules([Rule::lasting(20.0).on(When::signal(SIGNAL), Do::shorten(5.0))]),
        |sim| {
            sim.apply(A).signal(SIGNAL);
            sim.signal(SIGNAL);
            assert_eq!(sim.remaining(A), 10.0);
            sim.at(6.0).signal(SIGNAL);
            assert_times(&sim.flush().ends(A, Expired), &[6.0]);
        },
    );
}

#[test]
fn water_takes_half_its_time_off_a_fire_and_lands_only_if_that_ends_it() {
    let water = Rule::lasting(60.0)
        .on(When::applied(), Do::shorten_share(0.5).target(A))
        .on(When::applied().if_has(TAG), Do::end());
    for (fire, expected) in [(100.0, [Some(70.0), None]), (20.0, [None, Some(60.0)])] {
        for_each_backend(rules([Rule::new().grants(TAG), water.clone()]), |sim| {
            sim.apply(A.lasting(fire)).apply(B);
            assert_eq!(
                [A, B].map(|effect| sim.view().get(effect).map(|live| live.remaining)),
                expected
            );
        });
    }
}

#[test]
fn fire_takes_over_the_remaining_time_of_oil() {
    let fire =
        Rule::lasting(30.0).on(When::applied(), [Do::extend_share(1.0).of(B), Do::remove(B)]);
    for_each_backend(rules([fire, Rule::lasting(45.0)]), |sim| {
        sim.apply(B).at(5.0).apply(A);
        assert_eq!((sim.remaining(A).round(), sim.view().has(B)), (70.0, false));
        sim.edit(|effects| effects.remove(A));
        assert_eq!(sim.apply(A).remaining(A), 30.0, "with no oil, nothing is added");
    });
}

#[test]
fn a_share_of_several_is_of_the_longest_and_every_target_gets_it() {
    let each = || Rule::new().instances(Instances::PerApplication);
    let action = Do::extend_share(0.5).target(Select::tag(TAG)).of(C);
    for_each_backend(
        rules([Rule::instant().on(When::applied(), action), each().is(TAG), each()]),
        |sim| {
            sim.apply(B.lasting(1.0)).apply(B.lasting(2.0));
            sim.apply(C.lasting(4.0)).apply(C.lasting(8.0)).apply(C.lasting(6.0)).apply(A);
            assert!(sim.view().select(B).map(|live| live.remaining).eq([5.0, 6.0]));
        },
    );
}

#[test]
fn an_effect_that_is_cured_hands_on_its_remaining_time() {
    let curse = Rule::lasting(9.0).on(When::ended(), Do::extend_share(1.0).target(B));
    for_each_backend(rules([curse, Rule::lasting(5.0)]), |sim| {
        sim.apply(A).apply(B).at(2.0).edit(|effects| effects.cleanse(A));
        assert_times(&sim.at(13.0).ends(B, Expired), &[12.0]);
    });
}

#[test]
fn strength_and_amount_scale_the_time_and_none_or_less_does_nothing() {
    let action = Do::extend(0.5).times_strength().times_amount();
    for_each_backend(rules([Rule::lasting(1.0).on(When::signal(SIGNAL), action)]), |sim| {
        sim.apply(A.strength(2.0));
        for amount in [3.0, 0.0, -1.0, 1e-6] {
            sim.signal(Signal::new(SIGNAL).amount(amount));
        }
        assert_eq!(sim.flush().changes(), [Change::Started, Change::Retimed]);
        assert_eq!(sim.remaining(A), 4.0);
    });
}
