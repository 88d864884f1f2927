//! A group loses no pulse and invents none, however the lead changes hands.

use statusfx::{Effect, Instances, Rule};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{GROUP, TAG, rules};
use crate::sim::{assert_times, for_each_backend};

fn member(duration: f32, period: f32) -> Rule<Fx> {
    Rule::lasting(duration).period(period).instances(Instances::PerApplication).group(GROUP)
}

#[test]
fn a_new_leader_takes_over_the_elapsed_share_of_the_period() {
    let each = Rule::lasting(5.0).period(3.0).instances(Instances::PerApplication);
    let (dormant, evicting) = (member(5.0, 3.0), each.evicting_group(GROUP));
    for (rule, gap, pulses) in
        [(&dormant, 2.0, 10), (&dormant, 1.5, 2), (&evicting, 2.0, 2), (&evicting, 0.5, 2)]
    {
        let (end, expected) = (3.0 * f64::from(pulses), (1..=pulses).map(|n| n as f32 * 3.0));
        for_each_backend(rules([rule.clone()]), |sim| {
            for hit in 0..(end / gap) as u32 {
                sim.at(f64::from(hit) * gap).apply(A);
            }
            assert_times(&sim.at(end).pulses(A), &Vec::from_iter(expected.clone()));
        });
    }
}

#[test]
fn the_beat_goes_on_whatever_ends_the_leader() {
    let stronger = |duration| member(duration, 1.0).strength(2.0).suppressed_by(TAG);
    for end_cause in 0..5 {
        let duration = if end_cause == 0 { 1.2 } else { 9.0 };
        for_each_backend(
            rules([member(4.0, 1.0), stronger(duration), Rule::lasting(9.0).grants(TAG)]),
            |sim| {
                sim.apply(A).at(0.4).apply(B).at(1.6).edit(|effects| match end_cause {
                    1 => _ = effects.remove(B),
                    2 => _ = effects.shorten(B, 99.0),
                    3 => _ = effects.add_stacks(B, -1),
                    4 => _ = effects.apply(C),
                    _ => {}
                });
                assert_times(&sim.at(4.0).pulses(A), &[2.0, 3.0, 4.0]);
                assert_times(&sim.pulses(B), &[1.0]);
            },
        );
    }
}

#[test]
fn a_leader_with_another_period_takes_over_the_share_and_not_the_time() {
    for_each_backend(rules([member(9.0, 2.0), member(4.0, 4.0).strength(2.0)]), |sim| {
        sim.apply(A).at(0.5).apply(B).at(9.0);
        assert_times(&sim.pulses(B), &[3.5]);
        assert_times(&sim.pulses(A), &[6.0, 8.0]);
    });
}

#[test]
fn a_proportional_effect_pays_its_share_when_it_goes_dormant() {
    for_each_backend(rules([member(4.0, 1.0).partial_last_pulse()]), |sim| {
        sim.apply(A.strength(100.0)).at(0.9).apply(A.strength(200.0)).at(6.0).assert_total(890.0);
        assert_times(&sim.pulses(A), &[0.9, 1.9, 2.9, 3.9, 4.9]);
    });
}

#[test]
fn a_proportional_effect_pays_nothing_for_the_time_it_lay_dormant() {
    for_each_backend(rules([member(4.0, 1.0).partial_last_pulse()]), |sim| {
        sim.apply(A.strength(100.0)).apply(A.strength(200.0).lasting(3.99));
        sim.at(5.0).assert_total(799.0);
    });
}

#[test]
fn members_that_end_together_pay_once_at_every_rate() {
    for_each_backend(rules([member(3.0, 2.0).partial_last_pulse()]), |sim| {
        sim.apply(A).at(1.0).apply(A.strength(2.0).lasting(2.0)).at(4.0).assert_total(2.5);
    });
}

#[test]
fn a_proportional_group_pays_the_strongest_of_each_moment() {
    const QUARTERS: usize = 24;
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let period = [0.5, 1.0, 2.0, 0.3][seed as usize % 4];
        let mut hits =
            [(); 6].map(|()| (rng.usize(..QUARTERS / 2), rng.usize(1..12), rng.u8(1..5)));
        hits.sort_unstable();
        let strongest = |quarter| {
            let live =
                hits.iter().filter(|&&(at, duration, _)| (at..at + duration).contains(&quarter));
            live.map(|hit| f32::from(hit.2)).fold(0.0, f32::max)
        };
        let expected = (0..QUARTERS).map(strongest).sum::<f32>() / 4.0 / period;
        for_each_backend(rules([member(1.0, period).partial_last_pulse()]), |sim| {
            for (at, duration, strength) in hits {
                sim.at(at as f64 / 4.0)
                    .apply(A.lasting(duration as f32 / 4.0).strength(strength.into()));
            }
            sim.at(QUARTERS as f64 / 4.0).assert_total(expected);
        });
    }
}
