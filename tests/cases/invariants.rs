//! What a player expects of any rule that names no `reapply` and no `merge`. These tests know neither
//! the rules' page nor the model.

use fastrand::Rng;
use statusfx::{
    Application, Do, Effect, EffectSet, EntityId, Instances, Level, Modifier, Rule, Select,
    StackExpiry, StatusTable, When,
};

use crate::kinds::Fx::{self, A, B};
use crate::kinds::{GROUP, STAT, TAG, key, rules};
use crate::sim::{Sim, Source, for_each_backend_at_rates};

const SEED_COUNT: u64 = 150;

fn draw<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A rule under which two applications of the effect compete, and do not add up.
fn draw_rule(rng: &mut Rng, rule: Rule<Fx>) -> Rule<Fx> {
    let rule = if rng.bool() { rule.grants(TAG) } else { rule };
    let separate = [Instances::PerSource, Instances::PerStrength, Instances::PerApplication];
    let rule = match rng.u8(..4) {
        0 => return rule.group(GROUP).instances(draw(rng, &separate)),
        1 => rule.group(GROUP),
        2 => rule.evicting_group(GROUP),
        _ => rule,
    };
    match rng.u8(..3) {
        0 => rule.charges(10.0),
        1 => rule.signed(),
        _ => rule,
    }
}

fn run_script(seed: u64, rule: Rule<Fx>, script: impl Fn(&mut Sim<Fx>)) {
    println!("seed {seed}");
    for_each_backend_at_rates(&rules([rule]).build().unwrap(), &[None, Some(7)], &script);
}

/// An application, and what one of its pulses deals.
fn draw_application(rng: &mut Rng, has_levels: bool) -> (Application<Fx, Source>, f32) {
    let application = A.lasting(f32::from(rng.u8(2..24)) / 2.0);
    if has_levels {
        let level = rng.u8(1..=2);
        return (application.level(level), [2.0, 30.0][usize::from(level - 1)]);
    }
    let (strength, potency) = (draw(rng, &[0.5, 1.0, 1.25]), draw(rng, &[2.0, 5.0, 80.0]));
    (application.strength(strength).potency(potency), strength * potency)
}

#[test]
fn two_applications_deal_at_least_either_alone_and_at_most_their_sum() {
    for seed in 0..SEED_COUNT {
        let rng = &mut Rng::with_seed(seed);
        let levels = [2.0, 30.0].map(|potency| Level::new().potency(potency));
        let rule = draw_rule(rng, Rule::new().period(1.0).levels(levels));
        let (has_levels, gap) = (rng.bool(), f64::from(rng.u8(..12)) / 4.0);
        let [(first, first_pulse), (second, second_pulse)] =
            [(); 2].map(|()| draw_application(rng, has_levels));
        run_script(seed, rule, |sim| {
            let [both, only_first, only_second] = sim.units;
            sim.on(both).apply(first.clone().by(only_first)).on(only_first).apply(first.clone());
            _ = sim.at(gap).on(both).try_apply(second.clone().by(only_second));
            sim.on(only_second).apply(second.clone()).at(16.0);
            let [total, first, second] =
                sim.units.map(|unit| sim.on(unit).potencies().iter().sum::<f32>());
            let pulse = first_pulse.max(second_pulse);
            let expected = first.max(second) - pulse..=first + second + pulse;
            assert!(expected.contains(&total), "{total} is not in {expected:?}");
        });
    }
}

#[test]
fn removing_one_source_leaves_the_newest_endless_application_of_each_other() {
    for seed in 0..SEED_COUNT {
        let rng = &mut Rng::with_seed(seed);
        let rule = Rule::until_removed().modifies(STAT, Modifier::Add(1.0));
        let rule = if rng.bool() { rule.group(GROUP) } else { rule };
        let rule = match rng.u8(..4) {
            0 => rule.charges(10.0),
            1 => rule.signed(),
            _ => rule,
        };
        let casts = [(); 6].map(|()| (rng.usize(..3), rng.u8(1..5)));
        let removed = rng.usize(..3);
        run_script(seed, rule, |sim| {
            let (units, mut newest) = (sim.units, [0; 3]);
            for (source, strength) in casts {
                sim.apply(A.by(units[source]).strength(strength.into()));
                newest[source] = strength;
                assert_eq!(Some(sim.view().stat(STAT, 0)), newest.into_iter().max());
            }
            sim.at(1.0).edit(|effects| effects.remove(Select::from(A).by(units[removed])));
            newest[removed] = 0;
            assert_eq!(Some(sim.view().stat(STAT, 0)), newest.into_iter().max());
        });
    }
}

#[test]
fn a_pulse_is_the_sum_of_the_strongest_stacks_up_to_the_limit() {
    for seed in 0..SEED_COUNT {
        let rng = &mut Rng::with_seed(seed);
        let expiry =
            draw(rng, &[StackExpiry::AllAtOnce, StackExpiry::OneAtATime, StackExpiry::OwnTimers]);
        let (limit, has_levels) = (rng.u32(2..8), rng.bool());
        let levels = [2.0, 30.0].map(|potency| Level::new().potency(potency));
        let rule = Rule::new().period(1.0).levels(levels).stacks(limit).stack_expiry(expiry);
        let rule = [rule.clone(), rule.clone().group(GROUP), rule.evicting_group(GROUP)]
            [rng.usize(..3)]
        .clone();
        let casts =
            [(); 5].map(|()| (draw_application(rng, has_levels), rng.u32(1..4), rng.usize(..3)));
        run_script(seed, rule, |sim| {
            let mut amounts = Vec::new();
            for (turn, ((application, amount), stacks, source)) in (1..).zip(casts.clone()) {
                _ = sim.try_apply(application.lasting(60.0).stacks(stacks).by(sim.units[source]));
                amounts.extend(vec![amount; stacks as usize]);
                amounts.sort_by(|a, b| b.total_cmp(a));
                sim.clear_logs();
                sim.at(turn.into()).assert_total(amounts.iter().take(limit as usize).sum());
            }
        });
    }
}

#[test]
fn a_level_ends_with_the_last_own_timer_stack_that_brought_it() {
    for seed in 0..SEED_COUNT {
        let rng = &mut Rng::with_seed(seed);
        let rule = Rule::new().levels([(); 3].map(|()| Level::new()));
        let casts = [(); 5].map(|()| (rng.u8(1..=3), rng.u8(1..8)));
        run_script(seed, rule.stacks(5).stack_expiry(StackExpiry::OwnTimers), |sim| {
            casts
                .iter()
                .for_each(|&(level, end)| _ = sim.apply(A.level(level).lasting(end.into())));
            for now in 0..8 {
                let expected = casts.iter().filter(|cast| cast.1 > now).map(|cast| cast.0).max();
                assert_eq!(sim.at(now.into()).view().get(A).map(|live| live.level), expected);
            }
        });
    }
}

#[test]
fn no_effect_outlives_a_source_that_it_ends_with() {
    type Table = StatusTable<EntityId, EffectSet<Fx, EntityId>>;
    for seed in 0..SEED_COUNT {
        let rng = &mut Rng::with_seed(seed);
        let cause = [When::expired, When::ended, When::pulsed][rng.usize(..3)];
        let aura = Rule::until_removed().ends_with_source();
        let aura = if rng.bool() { aura.on(When::ended(), Do::apply(B)) } else { aura };
        let rules = rules([aura, Rule::lasting(3.0).period(2.0).on(cause(), Do::apply(A))])
            .build()
            .unwrap();
        let (mut table, mut units) = (Table::with_rules(&rules), [0, 1, 2].map(key));
        let mut casters = units.to_vec();
        for _ in 0..60 {
            let (index, caster) = (rng.usize(..3), draw(rng, &casters));
            let mut carrier = EffectSet::with_rules(&rules);
            carrier.apply(A.by(caster));
            match rng.u8(..7) {
                0 => {
                    table.despawn(units[index]);
                    units[index].generation += 1;
                    casters.push(units[index]);
                }
                1 => table.insert(units[index], carrier).unwrap(),
                2 => _ = table.edit(units[index], |effects| effects.copy_from(carrier.view(), A)),
                3 => table.tick(1.0).for_each(drop),
                _ => _ = table.apply(units[index], draw(rng, &[A, B]).by(caster)),
            }
            for aura in table.iter().flat_map(|(_, effects)| effects.select(A)) {
                assert!(units.contains(aura.source.unwrap()), "seed {seed}: {aura:?}");
            }
        }
    }
}
