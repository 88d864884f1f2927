use statusfx::Modifier::{self, Add, Multiply, Percent};
use statusfx::{Effect, Reapply, Rule, RulesBuilder};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{Id, OTHER_TAG, STAT, TAG, rules};
use crate::sim::{Sim, for_each_backend, for_each_backend_unsliced};

fn modifier(duration: f32, modifier: Modifier) -> Rule<Fx> {
    Rule::lasting(duration).modifies(STAT, modifier)
}

/// Applies A and B, and checks the stat before and after they end.
fn assert_stat(rules: RulesBuilder<Fx>, base: f32, during: f32) {
    for_each_backend(rules, |sim| {
        sim.apply(A).apply(B.lasting(5.0));
        assert_eq!([0.5, 5.0].map(|time| sim.at(time).view().stat(STAT, base)), [during, base]);
    });
}

#[test]
fn a_bonus_lost_to_the_cap_is_not_taken_off_afterwards() {
    assert_stat(rules([modifier(5.0, Add(2.0))]).clamp(STAT, 0.0..=20.0), 20.0, 20.0);
}

#[test]
fn multipliers_multiply() {
    assert_stat(rules([modifier(5.0, Multiply(0.5)), modifier(5.0, Multiply(0.5))]), 500.0, 125.0);
}

#[test]
fn percentages_stop_at_zero() {
    assert_stat(rules([modifier(5.0, Percent(-70.0)), modifier(5.0, Percent(-70.0))]), 100.0, 0.0);
}

#[test]
fn a_multiplier_of_zero_can_be_undone() {
    assert_stat(rules([modifier(1.0, Multiply(0.0))]), 100.0, 0.0);
}

#[test]
fn the_order_of_application_never_shows_in_a_stat() {
    // Thirds make the sums and products round differently in different orders.
    let bonus = |percent: f64| {
        modifier(9.0, Percent(percent))
            .modifies(STAT, Add(percent / 3.0))
            .modifies(STAT, Multiply(1.0 + percent / 300.0))
    };
    for bonuses in [
        [5.0, 20.0, 40.0].map(|percent| modifier(9.0, Percent(percent))),
        [5.0, 20.0, 40.0].map(bonus),
    ] {
        for_each_backend_unsliced(rules(bonuses), |sim| {
            let (mut rng, mut order, mut values) = (fastrand::Rng::with_seed(1), [A, B, C], vec![]);
            for _ in 0..500 {
                rng.shuffle(&mut order);
                order.iter().for_each(|&effect| _ = sim.apply(effect));
                values.push(sim.view().stat(STAT, 1f64));
                rng.shuffle(&mut order);
                order.iter().for_each(|effect| _ = sim.edit(|effects| effects.remove(effect)));
                assert_eq!(sim.view().stat(STAT, 1f64), 1.0);
            }
            assert!(values[0] >= 1.65 && values.iter().all(|&value| value == values[0]));
        });
    }
}

#[test]
fn a_floor_raises_only_what_is_below_it_and_does_not_scale() {
    let sight = |min| Rule::lasting(9.0).stacks(3).modifies(STAT, Modifier::AtLeast(min));
    for_each_backend(rules([sight(6.0), sight(4.0)]), |sim| {
        sim.apply(A.stacks(3).strength(2.0)).apply(B);
        assert_eq!([2, 8].map(|base| sim.view().stat(STAT, base)), [6, 8]);
    });
}

#[test]
fn a_cap_beats_an_override_and_a_floor_and_the_clamp_beats_them_all() {
    let modifiers = [Modifier::Override(80.0), Modifier::AtLeast(90.0), Modifier::AtMost(0.0)];
    let all = || rules(modifiers.map(|modifier| Rule::lasting(9.0).modifies(STAT, modifier)));
    for_each_backend(all(), |sim| {
        assert_eq!([A, B, C].map(|effect| sim.apply(effect).view().stat(STAT, 100)), [80, 90, 0]);
        assert_eq!(sim.set_rules(all().clamp(STAT, 5.0..=200.0)).view().stat(STAT, 100), 5);
    });
}

#[test]
fn a_modifier_counts_only_while_its_condition_holds() {
    let (speed, armour, stealth) = (STAT, Id(8), Id(9));
    let boots = Rule::until_removed()
        .modifies(speed, Modifier::Add(10.0))
        .modifies(armour, Modifier::Add(5.0).if_has(TAG))
        .modifies(stealth, Modifier::Add(5.0).fixed().if_lacks(TAG));
    for_each_backend(rules([boots, Rule::lasting(3.0).grants(TAG)]), |sim| {
        let read = |sim: &Sim<Fx>| {
            let stats = [speed, armour, stealth].map(|stat| sim.view().stat(stat, 10));
            (stats, sim.view().explain(armour).count())
        };
        let (calm, raging) = (([20, 10, 15], 0), ([20, 15, 10], 1));
        assert_eq!(
            [read(sim.apply(A)), read(sim.apply(B)), read(sim.at(3.0))],
            [calm, raging, calm]
        );
    });
}

#[test]
fn a_resistance_can_have_a_condition_and_a_floor() {
    let stubborn = Rule::until_removed()
        .resists_by(OTHER_TAG, Modifier::Multiply(0.0).if_has(TAG))
        .resists_by(OTHER_TAG, Modifier::AtLeast(0.25));
    let stun = Rule::lasting(8.0).is(OTHER_TAG).reapply(Reapply::Refresh);
    for_each_backend(rules([stubborn, Rule::lasting(3.0).grants(TAG), stun]), |sim| {
        assert_eq!([A, B].map(|effect| sim.apply(effect).apply(C).remaining(C)), [8.0, 2.0]);
    });
}

#[test]
fn explain_lists_only_the_override_the_floor_and_the_cap_that_count() {
    use statusfx::Modifier::{AtLeast, AtMost, Override, Percent};
    let modifiers = [
        [Percent(40.0), AtLeast(1.0), AtMost(50.0)],
        [Override(70.0), AtLeast(2.0), AtMost(60.0)],
        [Override(20.0), AtLeast(2.0), Percent(5.0)],
    ];
    let to_rule = |list: [_; 3]| {
        list.into_iter().fold(Rule::until_removed(), |rule, modifier| rule.modifies(STAT, modifier))
    };
    for_each_backend(rules(modifiers.map(to_rule)), |sim| {
        let explained = sim.apply(A).apply(B).apply(C).view().explain(STAT);
        let actual = Vec::from_iter(explained.map(|(live, modifier)| (*live.effect, modifier)));
        assert_eq!(actual, [(A, AtMost(50.0)), (B, Override(70.0)), (B, AtLeast(2.0))]);
    });
}
