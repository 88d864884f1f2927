//! Mechanics of games that run on a clock.

use statusfx::EndReason::{Depleted, Evicted, Expired, Removed};
use statusfx::Modifier::{Add, Multiply, Percent};
use statusfx::{
    Answer, Change, Do, Effect, Grouping, Instances, Merge, Modifier, Reapply, Refusal, Rule,
    Rules, RulesBuilder, Select, Signal, StackExpiry, When,
};

use crate::sim::{
    Sim, assert_times, for_each_backend, for_each_backend_at_rates, for_each_backend_unsliced,
};

statusfx::effects! {
    enum Fx {
        Aura, Barrier, Bleed, Blessing, Buff, Burst, Chill, Curse, Field, Frozen, Lava, Luck, Meter,
        Might, Poison, Rage, Sleep, Snare, Stun, Sunder, Thorns, Torpor, Ward, Wit, Wound,
    }
    enum StatusTag: Tag { Absorb, Cursed, Disabled }
    enum Attr: Stat { Armour, Casting, Healing, Speed }
    enum Family: Group { Blessings, Buffs, Slows, Tiers, Wounds }
    enum GameSignal: Signal { Damaged, Hit }
}

fn single_rule(effect: Fx, rule: Rule<Fx>) -> RulesBuilder<Fx> {
    Rules::builder().effect(effect, rule)
}

fn live_effects(sim: &Sim<Fx>) -> Vec<Fx> {
    sim.view().iter().map(|live| *live.effect).collect()
}

/// World of Warcraft servers.
#[test]
fn dispelling_one_stack_leaves_the_timer() {
    for_each_backend(single_rule(Fx::Sunder, Rule::lasting(10.0).stacks(5)), |sim| {
        sim.apply(Fx::Sunder.stacks(4)).at(3.0).edit(|orc| orc.add_stacks(Fx::Sunder, -1));
        assert_eq!(sim.view().stacks(Fx::Sunder), 3);
        assert_times(&[sim.remaining(Fx::Sunder)], &[7.0]);
        assert_times(&sim.at(11.0).ends(Fx::Sunder, Expired), &[10.0]);
    });
}

fn strongest_counts() -> Rule<Fx> {
    Rule::new().instances(Instances::PerStrength).group(Family::Tiers).reapply(Reapply::Refresh)
}

/// Minecraft.
#[test]
fn a_weaker_potion_is_refreshed_while_a_stronger_hides_it() {
    for_each_backend(single_rule(Fx::Buff, strongest_counts()), |sim| {
        sim.apply(Fx::Buff.lasting(480.0)).apply(Fx::Buff.strength(2.0).lasting(90.0));
        sim.at(10.0).apply(Fx::Buff.lasting(480.0));
        assert_eq!((sim.view().len(), sim.view().get(Fx::Buff).unwrap().strength), (2, 2.0));
        let buff = sim.at(100.0).view().get(Fx::Buff).unwrap();
        assert_eq!((buff.strength, buff.dormant), (1.0, false));
        assert_times(&[buff.remaining], &[390.0]);
    });
}

/// Veloren.
#[test]
fn lava_applied_on_every_frame_is_one_instance_that_keeps_pulsing() {
    let rules = single_rule(Fx::Lava, strongest_counts().period(1.0)).build().unwrap();
    // Frames of the hour are long, since an engine's own work on each would be most of the test.
    for (rate, seconds) in [(2, 3600), (30, 10), (60, 10), (144, 10)] {
        for_each_backend_at_rates(&rules, &[Some(rate)], &|sim| {
            for frame in 1..=rate * seconds {
                sim.apply(Fx::Lava.until_removed().strength(20.0));
                assert_eq!(sim.at(f64::from(frame) / f64::from(rate)).view().len(), 1);
            }
            assert_eq!(sim.potencies(), vec![20.0; seconds as usize]);
        });
    }
}

#[test]
fn a_shared_instance_can_keep_the_strongest() {
    for_each_backend(
        single_rule(Fx::Poison, Rule::lasting(5.0).period(1.0).merge(Merge::Strongest)),
        |sim| {
            sim.apply(Fx::Poison.strength(9.0)).at(0.5).apply(Fx::Poison.strength(1.0));
            assert_eq!(sim.at(2.0).potencies(), [9.0, 9.0]);
        },
    );
}

/// From a server's list of bugs.
#[test]
fn stacks_count_towards_rank_in_a_group() {
    let wound = || Rule::lasting(30.0).group(Family::Wounds).modifies(Attr::Healing, Percent(-1.0));
    let rules = single_rule(Fx::Wound, wound().strength(25.0));
    for_each_backend(rules.effect(Fx::Poison, wound().strength(10.0).stacks(5)), |sim| {
        sim.apply(Fx::Wound);
        let healing = [1.0, 2.0, 3.0, 4.0, 5.0]
            .map(|time| sim.at(time).apply(Fx::Poison).view().stat(Attr::Healing, 100));
        assert_eq!(healing, [75, 75, 70, 60, 50]);
    });
}

/// wowsims.
#[test]
fn an_equal_but_shorter_buff_does_not_evict() {
    let buff = |duration| Rule::lasting(duration).evicting_group(Family::Buffs);
    let rules = single_rule(Fx::Might, buff(20.0))
        .effect(Fx::Rage, buff(3.0))
        .grouping(Family::Buffs, Grouping { ties_to_longer: true, ..Grouping::default() });
    for_each_backend(rules, |sim| {
        sim.apply(Fx::Might).at(1.0);
        assert_eq!(sim.try_apply(Fx::Rage), Err(Refusal::Outranked));
        assert_eq!(sim.try_apply(Fx::Might.lasting(3.0)), Err(Refusal::NoChange));
        assert_times(&[sim.at(5.0).remaining(Fx::Might)], &[15.0]);
        assert_eq!(live_effects(sim.at(18.0).apply(Fx::Rage)), [Fx::Rage]);
    });
}

/// World of Warcraft.
#[test]
fn each_caster_keeps_one_blessing_on_a_target() {
    let blessing = || Rule::lasting(300.0).evicting_group(Family::Blessings);
    let rules = single_rule(Fx::Might, blessing())
        .effect(Fx::Wit, blessing())
        .effect(Fx::Luck, blessing())
        .grouping(Family::Blessings, Grouping { per_source: true, ..Grouping::default() });
    for_each_backend(rules, |sim| {
        let [_, a, b] = sim.units;
        sim.apply(Fx::Might.by(a)).at(1.0).apply(Fx::Wit.by(b)).at(2.0).apply(Fx::Luck.by(a));
        assert_eq!(live_effects(sim), [Fx::Wit, Fx::Luck]);

        // Casting the same blessing as the other caster does not take theirs.
        sim.at(3.0).apply(Fx::Wit.by(a));
        let blessings =
            sim.view().iter().map(|live| (*live.effect, live.source.copied(), live.dormant));
        assert_eq!(Vec::from_iter(blessings), [b, a].map(|by| (Fx::Wit, Some(by), false)));
    });
}

#[test]
fn the_oldest_of_five_buffs_leaves_four_slots() {
    let buff =
        Rule::lasting(60.0).instances(Instances::PerApplication).evicting_group(Family::Buffs);
    let four = Grouping { size: 4, ..Grouping::default() };
    for_each_backend(single_rule(Fx::Buff, buff).grouping(Family::Buffs, four), |sim| {
        for time in [0.0, 1.0, 2.0, 3.0, 4.0] {
            sim.at(time).apply(Fx::Buff);
        }
        let remaining: Vec<_> = sim.view().iter().map(|buff| buff.remaining).collect();
        assert_times(&remaining, &[57.0, 58.0, 59.0, 60.0]);
        assert_times(&sim.flush().ends(Fx::Buff, Evicted), &[4.0]);
    });
}

/// World of Warcraft.
#[test]
fn the_shield_of_higher_rank_absorbs_first() {
    let shield = |amount| Rule::lasting(30.0).is(StatusTag::Absorb).charges(amount);
    for_each_backend(
        single_rule(Fx::Barrier, shield(100.0)).effect(Fx::Ward, shield(30.0).rank(1.0)),
        |sim| {
            sim.apply(Fx::Barrier).at(1.0).apply(Fx::Ward).at(2.0);
            assert_eq!(sim.edit(|mage| mage.spend(Select::tag(StatusTag::Absorb), 50)), 0);
            assert_eq!(sim.view().get(Fx::Barrier).unwrap().charges, Some(80.0));
            assert_times(&sim.flush().ends(Fx::Ward, Depleted), &[2.0]);
        },
    );
}

/// World of Warcraft.
#[test]
fn only_the_strongest_slow_counts_and_the_rest_of_the_weaker_stays() {
    let slow = |percent| Percent(percent).family(Family::Slows);
    let torpor = Rule::lasting(10.0)
        .modifies(Attr::Speed, slow(-30.0))
        .modifies(Attr::Casting, Percent(-20.0));
    let snare = Rule::lasting(4.0).modifies(Attr::Speed, slow(-60.0));
    for_each_backend(single_rule(Fx::Torpor, torpor).effect(Fx::Snare, snare), |sim| {
        sim.apply(Fx::Torpor).apply(Fx::Snare);
        let stats = [1.0, 4.0, 10.0].map(|time| {
            [Attr::Speed, Attr::Casting].map(|stat| sim.at(time).view().stat(stat, 100))
        });
        assert_eq!(stats, [[40, 80], [70, 80], [100, 100]]);
    });
}

/// Dota 2.
#[test]
fn one_modifier_goes_by_level_and_another_is_fixed() {
    let rage = Rule::lasting(5.0)
        .reapply(Reapply::Refresh)
        .modifies(Attr::Armour, Modifier::by_level(Add, [10.0, 15.0, 25.0]))
        .modifies(Attr::Speed, Multiply(0.7).fixed());
    for_each_backend(single_rule(Fx::Rage, rage), |sim| {
        for (level, armour) in [(2.0, 15), (1.0, 10), (3.0, 25), (9.0, 25)] {
            let hero = sim.apply(Fx::Rage.strength(level)).view();
            assert_eq!((hero.stat(Attr::Armour, 0), hero.stat(Attr::Speed, 1.0)), (armour, 0.7));
        }
    });
}

#[test]
fn a_successor_starts_when_its_cause_expires_and_not_when_the_tick_ends() {
    let frozen = Rule::lasting(2.0).on(When::expired(), [Do::apply(Fx::Chill)]);
    for_each_backend(
        single_rule(Fx::Frozen, frozen).effect(Fx::Chill, Rule::lasting(4.0)),
        |sim| {
            assert_times(&[sim.apply(Fx::Frozen).at(3.0).remaining(Fx::Chill)], &[3.0]);
        },
    );
}

#[test]
fn the_fifth_stack_of_chill_freezes() {
    let chill =
        Rule::lasting(4.0).stacks(5).on(When::stacks(5), [Do::end(), Do::apply(Fx::Frozen)]);
    for_each_backend(single_rule(Fx::Chill, chill).effect(Fx::Frozen, Rule::lasting(2.0)), |sim| {
        for time in [0.0, 0.7, 1.4, 2.1] {
            assert_eq!(live_effects(sim.at(time).apply(Fx::Chill)), [Fx::Chill]);
        }
        assert_eq!(live_effects(sim.at(2.8).apply(Fx::Chill)), [Fx::Frozen]);
        assert_times(&sim.at(5.0).ends(Fx::Frozen, Expired), &[4.8]);
    });
}

/// Dark Souls, /tg/station.
#[test]
fn a_meter_drains_and_bursts_when_it_is_full() {
    let by_the_second = Rule::until_removed().period(1.0).on(When::pulsed(), [Do::add_stacks(-5)]);
    let smoothly =
        Rule::lasting(0.2).stack_expiry(StackExpiry::OneAtATime).reapply(Reapply::Ignore);
    for meter in [by_the_second, smoothly] {
        let meter = meter.stacks(100).on(When::stacks(100), [Do::end(), Do::apply(Fx::Burst)]);
        for_each_backend(
            single_rule(Fx::Meter, meter).effect(Fx::Burst, Rule::lasting(1.0)),
            |sim| {
                let levels = [0.0, 1.0, 2.0, 3.0, 5.0]
                    .map(|time| sim.at(time).apply(Fx::Meter.stacks(30)).view().stacks(Fx::Meter));
                assert_eq!(levels, [30, 55, 80, 0, 30]);
                assert!(sim.at(11.0).view().is_empty());
                assert_times(&sim.starts(Fx::Burst), &[3.0]);
            },
        );
    }
}

/// Ragnarok Online.
#[test]
fn a_blessing_that_cures_a_curse_is_used_up() {
    let cure = [Do::remove(Fx::Curse), Do::end()];
    let blessing = Rule::lasting(60.0).on(When::applied().if_has(StatusTag::Cursed), cure);
    let curse = Rule::lasting(30.0).grants(StatusTag::Cursed);
    for_each_backend(single_rule(Fx::Blessing, blessing).effect(Fx::Curse, curse), |sim| {
        assert_eq!(live_effects(sim.apply(Fx::Curse).at(1.0).apply(Fx::Blessing)), []);
        assert_eq!(live_effects(sim.at(2.0).apply(Fx::Blessing)), [Fx::Blessing]);
    });
}

#[test]
fn sleep_ends_at_the_instant_of_damage() {
    let sleep = Rule::lasting(30.0).grants(StatusTag::Disabled);
    for_each_backend(
        single_rule(Fx::Sleep, sleep.on(When::signal(GameSignal::Damaged), [Do::end()])),
        |sim| {
            sim.apply(Fx::Sleep).at(1.234);
            assert_eq!(sim.signal(GameSignal::Hit), Answer::Refused(Refusal::NoMatch));
            assert_eq!(sim.signal(GameSignal::Damaged), Answer::Done(1));
            assert!(!sim.view().has_tag(StatusTag::Disabled));
            assert_times(&sim.at(2.0).ends(Fx::Sleep, Removed), &[1.234]);
        },
    );
}

/// TrinityCore.
#[test]
fn thorns_prick_the_attacker_once_a_cooldown_until_their_charges_are_gone() {
    let prick = [Do::aim(Fx::Bleed), Do::add_charges(-1.0)];
    let thorns =
        Rule::until_removed().charges(3.0).on(When::signal(GameSignal::Hit).cooldown(2.0), prick);
    for_each_backend(
        single_rule(Fx::Thorns, thorns).effect(Fx::Bleed, Rule::lasting(1.0)),
        |sim| {
            let [druid, orc, _] = sim.units;
            sim.apply(Fx::Thorns);
            for hit in 0..16 {
                sim.at(f64::from(hit) * 0.5).signal(Signal::new(GameSignal::Hit).party(orc));
                sim.flush();
            }
            assert_times(&sim.ends(Fx::Thorns, Depleted), &[4.0]);
            assert_times(&sim.on(orc).starts(Fx::Bleed), &[0.0, 2.0, 4.0]);
            assert!(sim.log().iter().all(|event| event.source == Some(druid)));
        },
    );
}

/// Two reflecting shields.
#[test]
fn effects_that_apply_each_other_are_an_error_or_are_cut() {
    let shields = |when: When<Fx>| {
        let shield = |other| Rule::lasting(5.0).on(when.clone(), [Do::apply(other)]);
        single_rule(Fx::Ward, shield(Fx::Barrier)).effect(Fx::Barrier, shield(Fx::Ward))
    };
    for when in [When::started(), When::applied()] {
        assert_eq!(shields(when).build().unwrap_err().field, "triggers");
    }
    for_each_backend_unsliced(shields(When::applied().if_lacks(StatusTag::Disabled)), |sim| {
        sim.apply(Fx::Ward).flush();
        assert_eq!(sim.changes().last(), Some(&Change::ChainCut));
        assert_eq!(live_effects(sim), [Fx::Ward, Fx::Barrier]);
    });
}

#[test]
fn haste_is_relative_to_the_period_in_the_rules() {
    let poison = |period| single_rule(Fx::Poison, Rule::lasting(12.0).period(period));
    for_each_backend(poison(3.0), |sim| {
        sim.apply(Fx::Poison.pulse_speed(1.5)).at(13.0);
        assert_times(&sim.pulses(Fx::Poison), &[2.0, 4.0, 6.0, 8.0, 10.0, 12.0]);
    });
    for_each_backend(poison(3.0), |sim| {
        sim.apply(Fx::Poison.pulse_speed(1.5)).at(8.0).set_rules(poison(1.5)).at(13.0);
        assert_times(&sim.pulses(Fx::Poison), &[2.0, 4.0, 6.0, 8.0, 9.0, 10.0, 11.0, 12.0]);
    });
}

/// Delver.
#[test]
fn a_slowed_entity_keeps_its_poison_longer_but_not_the_field_that_slows_it() {
    let rules = single_rule(Fx::Poison, Rule::lasting(4.0).period(1.0));
    for_each_backend(rules.effect(Fx::Field, Rule::lasting(5.0).ignores_rate()), |sim| {
        let [free, slowed, _] = sim.units;
        sim.on(free).apply(Fx::Poison);
        sim.on(slowed).apply(Fx::Poison).apply(Fx::Field).edit(|orc| orc.set_rate(0.5));
        assert_times(&sim.at(9.0).pulses(Fx::Poison), &[2.0, 4.0, 6.0, 8.0]);
        assert_times(&sim.ends(Fx::Poison, Expired), &[8.0]);
        assert_times(&sim.ends(Fx::Field, Expired), &[5.0]);
        assert_times(&sim.on(free).ends(Fx::Poison, Expired), &[4.0]);
    });
}

/// AzerothCore.
#[test]
fn an_aura_ends_with_its_caster_and_a_poison_goes_on() {
    let rules = single_rule(Fx::Aura, Rule::until_removed().ends_with_source());
    for_each_backend(rules.effect(Fx::Poison, Rule::lasting(4.0).period(1.0)), |sim| {
        let [caster, ally, foe] = sim.units;
        sim.on(ally).apply(Fx::Aura.by(caster));
        sim.on(foe).apply(Fx::Poison.by(caster)).apply(Fx::Aura.by(foe));
        sim.at(1.5).on(caster).despawn().at(5.0);
        assert_times(&sim.on(ally).ends(Fx::Aura, Removed), &[1.5]);
        assert_eq!((sim.on(foe).pulses(Fx::Poison).len(), live_effects(sim)), (4, vec![Fx::Aura]));
    });
}

#[test]
fn a_tag_from_two_effects_is_gained_once_and_lost_once() {
    let disables = |duration| Rule::lasting(duration).grants(StatusTag::Disabled);
    for_each_backend(
        single_rule(Fx::Stun, disables(10.0)).effect(Fx::Sleep, disables(4.0)),
        |sim| {
            sim.apply(Fx::Stun).at(1.0).apply(Fx::Sleep).at(11.0);
            for (change, time) in [
                (Change::TagGained(StatusTag::Disabled), 0.0),
                (Change::TagLost(StatusTag::Disabled), 10.0),
            ] {
                let events = sim.log().iter().filter(|event| event.change == change);
                assert_times(&events.map(|event| event.at.elapsed()).collect::<Vec<_>>(), &[time]);
            }
        },
    );
}
