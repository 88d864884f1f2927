use slotmap::SlotMap;
use statusfx::EndReason::Expired;
use statusfx::{Change, Effect, EffectSet, Reapply, Rule, StatusTable};

use crate::kinds::Fx::{self, A, B, C, D};
use crate::kinds::{build_set, rules};
use crate::sim::{Frames, RATES, assert_times, for_each_backend, for_each_backend_unsliced};

fn poison(duration: f32, period: f32) -> Rule<Fx> {
    Rule::lasting(duration).period(period)
}

#[test]
fn the_last_pulse_fires_before_the_end_at_full_weight() {
    for (duration, period, count) in
        [(18.0, 3.0, 6), (0.3, 0.1, 3), (0.9, 0.3, 3), (1.0, 1.0 / 3.0, 3), (1.0, 1.0 / 7.0, 7)]
    {
        for_each_backend(rules([poison(duration, period).partial_last_pulse()]), |sim| {
            sim.apply(A).at(f64::from(duration) + 1.0);
            let mut expected = vec![Change::Pulsed { count: 1, weight: 1.0 }; count];
            expected.push(Change::Ended(Expired));
            assert_eq!(sim.changes()[1..], expected);
        });
    }
}

#[test]
fn an_hour_of_inexact_periods_keeps_its_last_pulse() {
    let mut set = build_set(rules([poison(3600.0, 0.3)]));
    set.apply(A);
    assert_eq!(set.tick(4000.0).map(|event| event.potency()).sum::<f32>(), 12_000.0);
}

#[test]
fn a_refresh_on_a_pulse_loses_none() {
    for_each_backend(rules([poison(12.0, 3.0).reapply(Reapply::Refresh)]), |sim| {
        assert_times(
            &sim.apply(A).at(3.0).apply(A).at(16.0).pulses(A),
            &[3.0, 6.0, 9.0, 12.0, 15.0],
        );
    });
}

#[test]
fn haste_keeps_the_elapsed_share_of_the_period() {
    for_each_backend(rules([poison(10.0, 2.0)]), |sim| {
        sim.apply(A).at(3.0).edit(|effects| effects.set_period(A, 1.0));
        assert_times(&sim.at(11.0).pulses(A), &[2.0, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5]);
    });
}

#[test]
fn a_year_in_one_step_folds_and_adds_up() {
    for_each_backend_unsliced(rules([Rule::until_removed().period(0.25)]), |sim| {
        sim.apply(A).at(365.0 * 86_400.0);
        let pulses = |count| Change::Pulsed { count, weight: 1.0 };
        assert_eq!(sim.changes()[1..65], [pulses(1); 64]);
        assert_eq!(sim.changes()[65..], [pulses(126_144_000 - 64)]);
        assert_eq!(sim.potencies()[64], (126_144_000 - 64) as f32);
    });
}

#[test]
fn a_pulse_on_application_comes_on_top() {
    for_each_backend(rules([poison(10.0, 1.0).pulse_on_apply()]), |sim| {
        assert_eq!(sim.apply(A).at(11.0).pulses(A).len(), 11);
    });
}

#[test]
fn a_long_rest_stops_pulsing_at_the_end() {
    for_each_backend_unsliced(rules([poison(10.0, 1.0)]), |sim| {
        sim.apply(A).at(4.0).assert_total(4.0);
        sim.at(3604.0).assert_total(10.0);
        assert_eq!(sim.ends(A, Expired), [10.0]);
    });
}

#[test]
fn refreshing_faster_than_the_period_still_pulses() {
    for_each_backend(rules([poison(12.0, 3.0).reapply(Reapply::Refresh)]), |sim| {
        for time in [0.0, 2.0, 4.0, 6.0, 8.0, 10.0] {
            sim.at(time).apply(A);
        }
        assert_times(&sim.at(23.0).pulses(A), &[3.0, 6.0, 9.0, 12.0, 15.0, 18.0, 21.0]);
        assert_times(&sim.ends(A, Expired), &[22.0]);
    });
}

#[test]
fn one_application_can_restart_the_phase() {
    for_each_backend(rules([poison(18.0, 3.0).reapply(Reapply::Refresh)]), |sim| {
        sim.apply(A).at(5.0).apply(A.restart_phase(true)).at(24.0);
        assert_times(&sim.pulses(A), &[3.0, 8.0, 11.0, 14.0, 17.0, 20.0, 23.0]);
    });
}

#[test]
fn the_proportional_pulse_follows_the_real_end() {
    for_each_backend(rules([poison(5.0, 2.0).partial_last_pulse()]), |sim| {
        sim.apply(A).at(4.5).edit(|effects| effects.extend(A, 2.0));
        assert_times(&sim.at(8.0).pulses(A), &[2.0, 4.0, 6.0, 7.0]);
        assert_times(&sim.potencies(), &[1.0, 1.0, 1.0, 0.5]);
    });
}

#[test]
fn a_pause_holds_the_timer_and_the_phase() {
    for_each_backend(rules([poison(5.0, 1.0)]), |sim| {
        sim.apply(A).at(1.5).edit(|effects| effects.pause(A));
        assert_times(&[1.5, 6.0, 11.5].map(|time| sim.at(time).remaining(A)), &[3.5; 3]);
        sim.edit(|effects| effects.unpause(A));
        assert_times(&sim.at(16.0).pulses(A), &[1.0, 12.0, 13.0, 14.0, 15.0]);
    });
}

#[test]
fn a_reaction_happens_at_its_events_time() {
    for_each_backend(
        rules([poison(3.0, 1.0), poison(3.0, 1.0), poison(3.0, 1.0), Rule::lasting(0.5)]),
        |sim| {
            sim.reaction = Some(|event, effects| {
                if event.effect == A && event.potency() > 0.0 && effects.view().has(B) {
                    effects.remove(B);
                    effects.apply(D);
                }
            });
            sim.apply(A).apply(B).apply(C).at(4.0);
            // The whole instant has happened by then, so B has had its first pulse.
            assert_eq!([A, B, C].map(|effect| sim.pulses(effect).len()), [3, 1, 3]);
            assert_times(&sim.times(D, |_| true), &[1.0, 1.5]);
        },
    );
}

#[test]
fn a_deleted_source_keeps_its_credit_and_a_removed_target_passes_nothing_on() {
    let rules = rules([poison(12.0, 3.0)]).build().unwrap();
    for rate in RATES {
        let mut units = SlotMap::new();
        let [caster, kept, removed] = [(); 3].map(|()| units.insert(()));
        let (mut table, mut set) = (StatusTable::with_rules(&rules), EffectSet::with_rules(&rules));
        set.apply(A.by(caster));
        table.apply(kept, A.by(caster));
        table.apply(removed, A.by(caster));
        let (mut frames, mut hits, mut embedded) =
            (Frames { rate, now: 0.0 }, Vec::new(), Vec::new());
        for time in [4.0, 13.0] {
            frames.run_to(time, |dt| {
                hits.extend(
                    table
                        .tick(dt)
                        .filter(|hit| hit.1.potency() > 0.0)
                        .map(|(key, hit)| (key, hit.source)),
                );
                embedded
                    .extend(set.tick(dt).filter(|hit| hit.potency() > 0.0).map(|hit| hit.source));
            });
            table.remove(removed);
            for gone in [caster, removed] {
                units.remove(gone);
                assert!(table.get(units.insert(())).is_empty());
            }
        }
        assert_eq!(hits, [kept, removed, kept, kept, kept].map(|target| (target, Some(caster))));
        assert_eq!(embedded, [Some(caster); 4]);
    }
}
