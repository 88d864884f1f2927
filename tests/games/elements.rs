//! Five elements with opposites and affinities. All of it is declared: the game only calls `apply`.
//!
//! Opposites wear each other down: a newcomer takes its own time off its opposite, and stays only
//! if that is gone. An affinity is a bonus for meeting another element.

use statusfx::Modifier::{AtMost, Multiply, Percent};
use statusfx::{Do, Effect, EndReason, Level, Rule, Rules, RulesBuilder, Select, When};

use crate::sim::{Sim, assert_times, for_each_backend};
use Fx::{Arc, Ember, Frost, Shatter, Spark, Tar, Tide};

statusfx::effects! {
    enum Fx { Ember, Tide, Frost, Tar, Spark, Arc, Shatter }
    enum StatusTag: Tag { Burning, Soaked, Chilled, Tarred, Charged }
    enum Attr: Stat { Speed }
}

fn opposes(rule: Rule<Fx>, opposite: StatusTag) -> Rule<Fx> {
    let meets = || When::applied().if_has(opposite);
    rule.on(meets(), Do::shorten_share(1.0).target(Select::tag(opposite))).on(meets(), Do::end())
}

fn rules() -> RulesBuilder<Fx> {
    let meets = |tag| When::applied().if_has(tag);
    let ember = Rule::lasting(6.0).period(1.0).potency(4.0).grants(StatusTag::Burning);
    let ember = ember.levels([Level::new(), Level::new().lasting(8.0).period(0.5)]);
    let ember = opposes(opposes(ember, StatusTag::Soaked), StatusTag::Chilled)
        .on(meets(StatusTag::Tarred), [Do::extend_share(0.5).of(Tar), Do::remove(Tar)]);
    let tide = opposes(Rule::lasting(4.0).grants(StatusTag::Soaked), StatusTag::Burning)
        .modifies(Attr::Speed, Percent(-10.0));
    let frost = opposes(Rule::lasting(3.0).grants(StatusTag::Chilled), StatusTag::Burning)
        .modifies(Attr::Speed, Multiply(0.5))
        .modifies(Attr::Speed, AtMost(0.0).if_has(StatusTag::Soaked));
    let tar = opposes(Rule::lasting(10.0).grants(StatusTag::Tarred), StatusTag::Charged)
        .modifies(Attr::Speed, Percent(-20.0));
    let spark = opposes(Rule::lasting(2.0).grants(StatusTag::Charged), StatusTag::Tarred)
        .on(meets(StatusTag::Soaked).cooldown(3.0), Do::apply(Arc.potency(15.0)).times_strength())
        .on(meets(StatusTag::Chilled).every(3), Do::apply(Shatter));
    Rules::builder()
        .effect(Ember, ember)
        .effect(Tide, tide)
        .effect(Frost, frost)
        .effect(Tar, tar)
        .effect(Spark, spark)
        .effect(Arc, Rule::instant())
        .effect(Shatter, Rule::instant().potency(40.0).removes(Frost))
        .watch(Attr::Speed)
}

/// Each effect, and its remaining time to the nearest tenth.
fn live_effects(sim: &Sim<Fx>) -> Vec<(Fx, f32)> {
    sim.view().iter().map(|live| (*live.effect, (live.remaining * 10.0).round() / 10.0)).collect()
}

#[test]
fn a_newcomer_wears_its_opposite_down_and_stays_only_if_that_is_gone() {
    for (first, second) in [(Ember, Tide), (Ember, Frost), (Tar, Spark)] {
        for (first, second) in [(first, second), (second, first)] {
            for_each_backend(rules(), |sim| {
                assert_eq!(
                    live_effects(sim.apply(first.lasting(9.0)).apply(second.lasting(4.0))),
                    [(first, 5.0)]
                );
                assert_eq!(live_effects(sim.at(2.0).apply(second.lasting(4.0))), [(second, 4.0)]);
            });
        }
    }
}

#[test]
fn an_ember_feeds_on_half_of_the_remaining_time_of_tar() {
    for_each_backend(rules(), |sim| {
        assert_eq!(live_effects(sim.apply(Tar).at(2.0).apply(Ember)), [(Ember, 10.0)]);
        sim.at(13.0).assert_total(40.0);
    });
}

#[test]
fn a_tide_shortens_a_great_ember_and_the_small_one_under_it() {
    for_each_backend(rules(), |sim| {
        sim.apply(Ember.lasting(12.0)).apply(Ember.level(2)).apply(Tide).at(9.0);
        assert_times(&sim.ends(Ember, EndReason::Expired), &[8.0]);
        sim.assert_total(8.0 * 4.0 + 4.0 * 4.0);
    });
}

#[test]
fn frost_on_a_soaked_target_holds_it_still_until_it_dries() {
    for_each_backend(rules(), |sim| {
        sim.apply(Tide).at(2.0).apply(Frost).at(6.0);
        let speeds = sim.log().iter().filter_map(|event| event.stat(Attr::Speed, 200));
        assert_eq!(Vec::from_iter(speeds), [180, 0, 100, 200]);
    });
}

#[test]
fn sparks_arc_through_a_soaked_target_no_more_often_than_their_cooldown() {
    for_each_backend(rules(), |sim| {
        sim.apply(Tide.lasting(9.0));
        for time in [0.0, 2.5, 3.0, 5.5, 6.5] {
            sim.at(time).apply(Spark.strength(2.0));
        }
        assert_times(&sim.flush().pulses(Arc), &[0.0, 3.0, 6.5]);
        sim.assert_total(90.0);
    });
}

#[test]
fn the_third_spark_shatters_frost_and_credits_its_caster() {
    for_each_backend(rules(), |sim| {
        let mage = sim.units[1];
        sim.apply(Frost);
        (0..4).for_each(|half| _ = sim.at(f64::from(half) / 2.0).apply(Spark.by(mage)));
        assert_times(&sim.flush().ends(Frost, EndReason::Cleansed), &[1.0]);
        let pulses = sim.log().iter().filter(|event| event.potency() > 0.0);
        assert!(pulses.map(|event| (event.potency(), event.source)).eq([(40.0, Some(mage))]));
    });
}
