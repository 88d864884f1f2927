//! Veloren's 42 kinds of buff as a catalog, each against its formula. The facts are that game's.
//!
//! Two need a rule in the game as well. Cursed hurts alike at any strength and ramps the maximum
//! health down, and Frozen raises its factor on speed to a power.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use approx::assert_relative_eq;
use statusfx::{Catalog, Change, Effect, EndReason, Refusal, Select, Signal};

use crate::sim::{Sim, assert_times, for_each_backend_at_rates};

statusfx::effects! {
    enum Buff { Polymorphed { body: &'static str } as payload, .. }
    enum Attr: Stat {
        Speed, AttackSpeed, Damage, EnergyReward, HeatReward, FrozenSpeed, Friction, ItemEffects,
        Reduction, PoiseReduction, PoiseFromLostHealth, Penetration, Precision, PrecisionAgainst,
        MaxHealth, MaxEnergy, Lifesteal, Bloodfeast, Fury,
    }
    enum GameSignal: Signal { Damaged, Hit, Attack, Died }
    type Tag = statusfx::TagId;
    type Data = Pays;
}

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Pays {
    health: f32,
    energy: f32,
    combo: f32,
}

static CATALOG: LazyLock<Catalog<Buff>> =
    LazyLock::new(|| Catalog::parse(include_str!("veloren.toml"), toml::from_str).unwrap());

const STRENGTHS: [f32; 4] = [0.1, 0.5, 0.75, 3.0];

fn buff(name: &str) -> Buff {
    let with_fields = (name == "polymorphed").then_some(Buff::Polymorphed { body: "frog" });
    CATALOG.effect(name).or(with_fields).unwrap()
}

fn play(script: impl Fn(&mut Sim<Buff>)) {
    for_each_backend_at_rates(CATALOG.rules(), &[None, Some(30)], &script);
}

fn at_each_strength(script: impl Fn(&mut Sim<Buff>, f32)) {
    STRENGTHS.into_iter().for_each(|s| play(|sim| script(sim, s)));
}

/// All that the game does with pulses: the health, energy and combo that they have paid.
fn sum_payouts(sim: &Sim<Buff>) -> [f32; 3] {
    sim.log().iter().fold([0.0; 3], |[health, energy, combo], event| {
        let Some(pays) = event.data() else { return [health, energy, combo] };
        let seconds = CATALOG.rules().get(&event.effect).unwrap().period().unwrap_or(1.0);
        let share = event.potency() * seconds;
        [health + pays.health * share, energy + pays.energy * share, combo + pays.combo * share]
    })
}

/// Factors start from 1, the chance of a precise hit from a half, and the rest from 0.
fn base(stat: Attr) -> f32 {
    match stat {
        _ if stat as u8 <= Attr::ItemEffects as u8 => 1.0,
        Attr::Precision | Attr::PrecisionAgainst => 0.5,
        _ => 0.0,
    }
}

fn read_stat(sim: &Sim<Buff>, stat: Attr) -> f32 {
    sim.view().stat(stat, base(stat))
}

/// A kind, the stats that it changes, and its period with the health and energy of each second.
type Formula = (&'static str, Vec<(Attr, f32)>, Option<(f32, f32, f32)>);

#[rustfmt::skip]
fn formulas(s: f32) -> [Formula; 41] {
    use Attr::*;
    let n = s / (s + 0.5);
    let reckless = [(Reduction, -s), (Damage, 1.0 + s)];
    let fury = [(AttackSpeed, 1.0 + n / 2.0), (Speed, 1.0 + n / 4.0)];
    [
        ("regeneration", vec![], Some((1.0, s, 0.0))),
        ("potion", vec![], Some((0.1, s, 0.0))),
        ("campfire_heal", vec![], Some((2.0, s, 0.0))),
        ("saturation", vec![], Some((3.0, s, 0.0))),
        ("bleeding", vec![], Some((0.5, -s, 0.0))),
        ("burning", vec![], Some((0.25, -s, 0.0))),
        ("energy_regen", vec![], Some((0.25, 0.0, s))),
        ("poisoned", vec![], Some((0.5, 0.0, -s))),
        ("crippled", vec![(Speed, 1.0 - n)], Some((0.5, -4.0 * s, 0.0))),
        ("frenzied", vec![(Speed, 1.0 + s)], Some((1.0, 10.0 * s, 0.0))),
        ("increase_max_health", vec![(MaxHealth, s)], None),
        ("increase_max_energy", vec![(MaxEnergy, s)], None),
        ("lifesteal", vec![(Lifesteal, s)], None),
        ("bloodfeast", vec![(Bloodfeast, s)], None),
        ("fury", vec![(Fury, s)], None),
        ("invulnerability", vec![(Reduction, 1.0)], None),
        ("protecting_ward", vec![(Reduction, n)], None),
        ("agility", vec![(Speed, 1.0 + s), (Reduction, -1.0), (Damage, 0.0)], None),
        ("hastened", vec![(Speed, 1.0 + s), (AttackSpeed, 1.0 + s), (Precision, 0.0)], None),
        ("reckless", reckless.into(), None),
        ("berserk", [reckless, fury].concat(), None),
        ("fortitude", vec![(PoiseReduction, n), (PoiseFromLostHealth, s)], None),
        ("staggered", vec![(PoiseReduction, -s)], None),
        ("sunderer", vec![(Penetration, n), (EnergyReward, 1.0 + 1.5 * s)], None),
        ("defiance", vec![(Reduction, n), (PoiseReduction, n), (Speed, 0.5)], None),
        ("tenacity", vec![(Reduction, n), (Speed, 0.7)], None),
        ("scornful_taunt", vec![(PoiseReduction, n), (EnergyReward, 1.0 + s)], None),
        ("flame", vec![], None),
        ("frigid", vec![], None),
        ("imminent_critical", vec![(Precision, 1.0)], None),
        ("parried", vec![(PrecisionAgainst, 1.0)], None),
        ("frozen", vec![(FrozenSpeed, 1.0 - n), (AttackSpeed, 1.0 - n)], None),
        ("concussion", vec![], None),
        ("resilience", vec![], None),
        ("potion_sickness", vec![(ItemEffects, (1.0 - s).max(0.0))], None),
        ("wet", vec![(Friction, 1.0 - n)], None),
        ("ensnared", vec![(Speed, 1.0 - n)], None),
        ("rooted", vec![(Speed, 0.0)], None),
        ("heatstroke", vec![(Speed, 1.0 - n / 2.0), (HeatReward, (1.0 - 3.0 * n).max(-1.0))], None),
        ("winded", vec![(Speed, 1.0 - s / (s + 1.0)), (EnergyReward, 1.0 - n)], None),
        ("polymorphed", vec![], None),
    ]
}

#[track_caller]
fn assert_stats(sim: &Sim<Buff>, changed: &[(Attr, f32)]) {
    for stat in (0..).map_while(statusfx::Kind::from_kind) {
        let expected =
            changed.iter().find(|entry| entry.0 == stat).map_or(base(stat), |entry| entry.1);
        assert_relative_eq!(read_stat(sim, stat), expected, epsilon = 1e-6);
    }
}

#[test]
fn the_formulas_cover_every_kind_but_cursed() {
    let mut names: BTreeSet<_> =
        CATALOG.rules().iter().map(|rule| rule.name().to_lowercase()).collect();
    assert_eq!(names.len(), 42);
    formulas(1.0).iter().for_each(|formula| assert!(names.remove(formula.0)));
    assert!(names.iter().eq(["cursed"]));
}

#[test]
fn each_kind_follows_its_formula_to_its_end() {
    const DURATION: f32 = 3.375;
    for (s, (name, stats, rate)) in
        STRENGTHS.iter().flat_map(|&s| formulas(s).map(|formula| (s, formula)))
    {
        println!("{name} at {s}");
        play(|sim| {
            assert_stats(sim.apply(buff(name).strength(s).lasting(DURATION)), &stats);
            assert_stats(sim.at(4.0), &[]);
            let (period, health, energy) = rate.unwrap_or_default();
            let [paid_health, paid_energy, _] = sum_payouts(sim);
            assert_relative_eq!(paid_health, health * DURATION, max_relative = 1e-4);
            assert_relative_eq!(paid_energy, energy * DURATION, max_relative = 1e-4);
            assert_times(&[sim.pulses(buff(name)).first().copied().unwrap_or(0.0)], &[period]);
        });
    }
}

#[test]
fn of_one_kind_only_the_strongest_counts_and_then_the_next() {
    let all_count = ["resilience", "potion_sickness"];
    for (weak, strong) in formulas(0.25).into_iter().zip(formulas(0.5)) {
        let name = weak.0;
        println!("{name}");
        if !all_count.contains(&name) {
            play(|sim| {
                sim.apply(buff(name).strength(0.5).lasting(1.0));
                sim.apply(buff(name).strength(0.25).lasting(4.0));
                assert_eq!(sim.view().select(buff(name)).filter(|live| !live.dormant).count(), 1);
                assert_stats(sim, &strong.1);
                assert_stats(sim.at(1.5), &weak.1);
            });
        }
    }
}

#[test]
fn the_largest_reductions_of_each_sign_count() {
    at_each_strength(|sim, s| {
        for (name, strength) in [("protecting_ward", s), ("tenacity", 0.5), ("reckless", s)] {
            sim.apply(buff(name).strength(strength).lasting(5.0));
        }
        sim.apply(buff("berserk").strength(0.6).lasting(5.0));
        let expected = (s / (s + 0.5)).max(0.5) - s.max(0.6);
        assert_relative_eq!(read_stat(sim, Attr::Reduction), expected, epsilon = 1e-6);
    });
}

#[test]
fn saturations_queue() {
    at_each_strength(|sim, s| {
        for at in [0.0, 6.0, 11.0] {
            sim.at(at).apply(buff("saturation").strength(s).lasting(10.0));
        }
        let ends = sim.at(31.0).ends(buff("saturation"), EndReason::Expired);
        assert_times(&ends[2..], &[30.0]);
        assert_relative_eq!(sum_payouts(sim)[0], 30.0 * s, max_relative = 1e-4);
    });
}

#[test]
fn some_kinds_remove_and_block_others() {
    let debuffs =
        CATALOG.rules().iter().filter(|rule| rule.tags().any(|tag| tag.name() == "debuff"));
    let warded: Vec<_> = debuffs.map(|rule| ("invulnerability", rule.name())).collect();
    assert_eq!(warded.len(), 15);
    let elements = [("burning", "frozen"), ("frozen", "heatstroke"), ("wet", "burning")];
    for (cure, ailment) in elements.into_iter().chain(warded) {
        play(|sim| {
            sim.apply(buff(ailment).strength(0.1).lasting(5.0)).apply(buff(cure).lasting(5.0));
            assert!(!sim.view().has(buff(ailment)));
            assert_eq!(sim.try_apply(buff(ailment).lasting(5.0)), Err(Refusal::Immune));
        });
    }
}

#[test]
fn defiance_and_tenacity_pay_when_damaged() {
    at_each_strength(|sim, s| {
        for name in ["defiance", "tenacity"] {
            sim.apply(buff(name).strength(s).lasting(5.0));
        }
        sim.signal(Signal::new(GameSignal::Damaged).amount(40.0));
        assert_relative_eq!(sum_payouts(sim.flush())[..], [0.0, 10.0 * s, 5.0 * s]);
    });
}

#[test]
fn a_hit_or_a_death_puts_a_buff_on_the_other_party() {
    at_each_strength(|sim, s| {
        let [hero, foe, _] = sim.units;
        for (name, signal, gift, strength) in [
            ("frigid", GameSignal::Hit, "frozen", s),
            ("flame", GameSignal::Hit, "burning", s * 12.0),
            ("scornful_taunt", GameSignal::Died, "reckless", s),
        ] {
            sim.on(hero).edit(|effects| effects.remove(Select::all()));
            sim.apply(buff(name).strength(s).lasting(9.0));
            sim.signal(Signal::new(signal).amount(12.0).party(foe));
            let given = sim.flush().on(foe).view().get(buff(gift)).unwrap();
            assert_eq!(given.remaining, 5.0);
            assert_relative_eq!(given.strength, strength);
        }
    });
}

#[test]
fn an_imminent_critical_ends_on_an_attack() {
    at_each_strength(|sim, s| {
        sim.apply(buff("imminent_critical").strength(s).lasting(9.0));
        sim.apply(buff("imminent_critical").strength(0.3).lasting(9.0)).signal(GameSignal::Attack);
        assert!(sim.view().is_empty());
    });
}

#[test]
fn frozen_and_concussion_bring_resilience_which_shortens_them() {
    at_each_strength(|sim, s| {
        let concussed = CATALOG.tag("concussed").unwrap();
        sim.apply(buff("concussion").strength(s).lasting(2.0));
        assert!(sim.view().has_tag(concussed) && sim.remaining(buff("resilience")) == 60.0);
        sim.apply(buff("frozen").strength(s).lasting(2.0));
        assert_times(&[sim.remaining(buff("frozen"))], &[2.0 * 0.7]);
        let (factor, again) = (1.0 - 0.3 - s, buff("concussion").lasting(10.0));
        if factor > 0.0 {
            assert_times(
                &[sim.at(3.0).apply(again).remaining(buff("concussion"))],
                &[10.0 * factor],
            );
        } else {
            assert_eq!(sim.at(3.0).try_apply(again), Err(Refusal::Immune));
        }
    });
}

#[test]
fn every_potion_sickness_counts() {
    at_each_strength(|sim, s| {
        for strength in [s / 4.0, s / 4.0, 0.5] {
            sim.apply(buff("potion_sickness").strength(strength).lasting(9.0));
        }
        assert_relative_eq!(read_stat(sim, Attr::ItemEffects), (1.0 - s / 4.0).powi(2) * 0.5);
    });
}

#[test]
fn a_polymorph_carries_its_body() {
    at_each_strength(|sim, s| {
        let [frog, hare] = ["frog", "hare"].map(|body| Buff::Polymorphed { body });
        sim.apply(frog.clone().strength(s).lasting(9.0))
            .apply(hare.clone().strength(s).lasting(1.0));
        assert_eq!(sim.view().get(&frog).unwrap().effect, &hare);
        assert_eq!(sim.at(2.0).view().get(&hare).unwrap().effect, &frog);
    });
}

#[test]
fn a_curse_pulses_with_a_weight_that_no_strength_changes() {
    at_each_strength(|sim, s| {
        let log = sim.apply(buff("cursed").strength(s).lasting(1.25)).at(2.0).log();
        let weights = log.iter().filter_map(|event| match event.change {
            Change::Pulsed { weight, .. } => Some(weight),
            _ => None,
        });
        assert_relative_eq!(weights.collect::<Vec<_>>()[..], [1.0, 1.0, 0.5], epsilon = 1e-4);
    });
}
