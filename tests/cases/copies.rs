//! Exceptions in a selection, copies of effects, and what a tooltip shows.

use statusfx::Answer::{Done, Refused};
use statusfx::Modifier::{Add, Multiply};
use statusfx::Refusal::{Immune, NoMatch};
use statusfx::{Answer, Do, Effect, Reapply, Rule, Select, StackExpiry, When};

use crate::kinds::Fx::{self, A, B, C, D};
use crate::kinds::{Id, OTHER_TAG, SIGNAL, STAT, TAG, rules};
use crate::sim::{Sim, Source, assert_times, for_each_backend};

/// Copies from the first unit to the second, and selects the second.
fn copy_effects(sim: &mut Sim<Fx>, selector: impl Into<Select<Fx, Source>>) -> Answer {
    let [from, to, _] = sim.units;
    let original = sim.on(from).view().to_set();
    sim.on(to).edit(|effects| effects.copy_from(original.view(), selector))
}

#[test]
fn death_ends_all_but_the_effects_with_a_tag() {
    let rule = Rule::<Fx>::until_removed;
    for_each_backend(rules([rule(), rule().is(TAG), rule(), rule().grants(TAG)]), |sim| {
        sim.apply(A).apply(B).apply(C).apply(D);
        let mortal = || Select::all().except(Select::tag(TAG));
        assert!(sim.view().select(mortal().except(A)).map(|live| *live.effect).eq([C]));
        assert!(
            sim.view().select(Select::all().except(A).first(1)).map(|live| *live.effect).eq([B])
        );
        assert_eq!(sim.edit(|effects| effects.remove(mortal())), Done(2));
        assert!(sim.view().iter().map(|live| *live.effect).eq([B, D]));
    });
}

#[test]
fn a_preview_changes_nothing_of_the_original() {
    let gear = |adds| Rule::lasting(5.0).modifies(STAT, Add(adds));
    for_each_backend(rules([gear(1.0), gear(10.0)]), |sim| {
        let mut preview = sim.at(1.0).apply(A).at(3.0).apply(C.lasting(1.0)).view().to_set();
        assert_eq!(preview.events().count(), 0);
        assert_times(&[preview.get(A).unwrap().remaining], &[3.0]);
        preview.apply(B);
        assert_eq!([preview.view(), sim.view()].map(|view| view.stat(STAT, 0)), [11, 1]);
    });
}

#[test]
fn a_clone_gets_the_charges_and_the_phase_of_the_chosen_effects() {
    let shield = Rule::until_removed().charges(100.0).is(TAG);
    let heal = Rule::lasting(9.0).period(3.0).pulse_on_apply().is(TAG);
    let all = [shield, heal.on(When::started(), Do::apply(C)), Rule::lasting(9.0)];
    for_each_backend(rules(all), |sim| {
        sim.apply(A).apply(B).edit(|effects| effects.spend(A, 70));
        assert_eq!(copy_effects(sim.at(2.0), Select::tag(TAG)), Done(2));
        assert_eq!((sim.view().get(A).unwrap().charges, sim.view().has(C)), (Some(30.0), false));
        assert_eq!(sim.view().get(B).unwrap().peak, 9.0);
        assert_times(&sim.at(10.0).pulses(B), &[3.0, 6.0, 9.0]);
    });
}

#[test]
fn a_copy_keeps_its_magnitudes_stacks_and_cooldowns() {
    let proc = Rule::lasting(9.0).stacks(5).on(When::signal(SIGNAL).cooldown(3.0), Do::pulse());
    for_each_backend(rules([Rule::lasting(4.0).period(1.0), proc]), |sim| {
        sim.apply(A).apply(A.potency(5.0).lasting(2.0)).apply(B.stacks(3)).signal(SIGNAL);
        assert_eq!(copy_effects(sim.at(0.5), Select::all()), Done(2));
        assert!(!sim.at(2.5).signal(SIGNAL).is_done() && sim.at(3.5).signal(SIGNAL).is_done());
        assert_eq!(sim.at(5.0).potencies(), [5.0, 5.0, 1.0, 3.0, 1.0]);
    });
}

#[test]
fn a_copy_is_blocked_and_joins_as_an_application_does() {
    let all =
        [Rule::lasting(5.0).is(TAG), Rule::lasting(5.0).stacks(9), Rule::lasting(9.0).blocks(TAG)];
    for_each_backend(rules(all), |sim| {
        let clone = sim.units[1];
        sim.apply(A).apply(B.stacks(2)).on(clone).apply(C).apply(B);
        assert_eq!(
            [A, D, B].map(|effect| copy_effects(sim, effect)),
            [Refused(Immune), Refused(NoMatch), Done(1)]
        );
        assert_eq!((sim.view().has(A), sim.view().stacks(B), sim.view().len()), (false, 3, 2));
    });
}

#[test]
fn magnitudes_and_own_timers_that_join_an_instance_keep_their_own_times() {
    let poison = || Rule::lasting(4.0).period(1.0);
    for (rule, total) in [
        (poison(), 50.0 + 3.0),
        (poison().stacks(9).stack_expiry(StackExpiry::OwnTimers), 50.0 + 4.0 + 2.0),
    ] {
        for_each_backend(rules([rule]), |sim| {
            let clone = sim.units[1];
            sim.apply(A).apply(A.strength(50.0).lasting(1.0)).on(clone).apply(A.lasting(2.0));
            assert_eq!(copy_effects(sim, A), Done(1));
            sim.at(5.0).assert_total(total);
        });
    }
}

#[test]
fn a_tooltip_shows_the_modifiers_as_they_count_now() {
    let rule = Rule::lasting(9.0).stacks(5).modifies(STAT, Multiply(1.1));
    let rule = rule.modifies(Id(9), Add(2.0).if_has(OTHER_TAG));
    for_each_backend(rules([rule, Rule::lasting(1.0).grants(OTHER_TAG)]), |sim| {
        let read_modifiers = |sim: &Sim<Fx>| Vec::from_iter(sim.view().get(A).unwrap().modifiers());
        assert_eq!(read_modifiers(sim.apply(A.stacks(3))), [(STAT, Multiply(1.331))]);
        assert_eq!(read_modifiers(sim.apply(B)), [(STAT, Multiply(1.331)), (Id(9), Add(6.0))]);
    });
}

#[test]
fn a_tooltip_shows_the_next_pulse_and_the_remaining_pulses() {
    let poison = || Rule::lasting(7.0).period(2.0).potency(3.0).stacks(5);
    for_each_backend(rules([poison(), poison().partial_last_pulse(), Rule::lasting(7.0)]), |sim| {
        sim.apply(A.stacks(2)).apply(B).apply(C).at(2.5);
        let [a, b, c] = [A, B, C].map(|effect| sim.view().get(effect).unwrap());
        assert_times(&[a.next_pulse().unwrap(), a.potency()], &[1.5, 6.0]);
        assert_times(&[a.pulses_left(), b.pulses_left(), c.pulses_left()], &[2.0, 2.5, 0.0]);
        assert_eq!(c.next_pulse(), None);
    });
}

#[test]
fn the_remaining_pulses_are_those_that_come_through_every_magnitude() {
    let mut rng = fastrand::Rng::with_seed(4);
    for round in 0..400 {
        let levels = [3.0, 2.0, 0.5].map(|period| statusfx::Level::new().period(period));
        let rule = Rule::new().levels(levels);
        let rule = if round % 2 == 0 { rule } else { rule.partial_last_pulse() };
        let rules = statusfx::Rules::builder().effect(A, rule).build().unwrap();
        let mut set = statusfx::EffectSet::<Fx>::with_rules(&rules);
        for _ in 0..3 {
            let application = A.level(rng.u8(1..=3)).lasting(f32::from(rng.u8(8..60)) / 4.0);
            set.apply(if rng.bool() { application.pulse_speed(2.0) } else { application });
            set.tick(0.25).for_each(drop);
        }
        let (live, mut copy) = (set.get(A).unwrap(), set.clone());
        let pulses: Vec<_> = copy.tick(99.0).filter(|event| event.potency() > 0.0).collect();
        let sum: f32 = pulses.iter().map(|event| event.potency()).sum();
        assert!((live.pulses_left() - sum).abs() < 1e-4, "{round}: {live:?} deals {sum}");
        assert_eq!(
            live.next_pulse(),
            pulses.first().map(|event| event.at.since(set.now())),
            "{round}"
        );
    }
}

#[test]
fn a_game_pools_what_is_not_yet_dealt_from_the_pulses_left() {
    for_each_backend(rules([Rule::lasting(8.0).period(2.0).reapply(Reapply::Refresh)]), |sim| {
        for time in [0.0, 3.0, 6.5] {
            let owed =
                sim.at(time).view().get(A).map_or(0.0, |live| live.potency() * live.pulses_left());
            sim.apply(A.potency((400.0 + owed) / 4.0));
        }
        sim.at(15.0).assert_total(1200.0);
    });
}

#[test]
fn a_copy_meets_the_same_resistance_whether_it_joins_or_starts() {
    let bleed = Rule::lasting(8.0).period(1.0).stacks(9).stack_expiry(StackExpiry::OneAtATime);
    let ward = Rule::until_removed().resists(TAG, 0.5);
    for_each_backend(rules([bleed.is(TAG), ward]), |sim| {
        let [original, with_effect, without_effect] = sim.units;
        let from = sim.on(original).apply(A.stacks(2).pulse_speed(2.0)).at(2.0).view().to_set();
        sim.on(with_effect).apply(A.lasting(1.0));
        for unit in [with_effect, without_effect] {
            sim.on(unit).apply(B).edit(|effects| effects.copy_from(from.view(), A));
        }
        for unit in [with_effect, without_effect] {
            let copy = sim.on(unit).view().get(A).unwrap();
            assert_times(&[copy.remaining, copy.pulses_left()], &[3.0, 6.0]);
        }
        for unit in [with_effect, without_effect] {
            assert_times(&[sim.at(5.0).on(unit).remaining(A)], &[4.0]);
        }
    });
}
