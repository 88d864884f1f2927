//! Numbers as people type them give the answer on paper, which here is integer arithmetic.

use statusfx::EndReason::Depleted;
use statusfx::Modifier::{self, Add, Multiply, Percent};
use statusfx::{Effect, Effects, Merge, Rule, StackExpiry};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{STAT, build_set, rules};
use crate::sim::{Source, for_each_backend, for_each_backend_unsliced};

/// These digits, with this many after the point.
#[derive(Clone, Copy, Debug)]
struct Decimal(i128, u32);

const ONE: Decimal = Decimal(1, 0);

impl Decimal {
    fn times(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 + other.1)
    }

    fn plus(self, other: Self) -> Self {
        Self(self.0 * 10i128.pow(other.1) + other.0 * 10i128.pow(self.1), self.1 + other.1)
            .normalized()
    }

    fn normalized(self) -> Self {
        if self.1 > 0 && self.0 % 10 == 0 {
            Self(self.0 / 10, self.1 - 1).normalized()
        } else {
            self
        }
    }

    fn at_least_zero(self) -> Self {
        Self(self.0.max(0), self.1)
    }

    /// Half away from zero.
    fn rounded(self) -> i64 {
        let unit = 10i128.pow(self.1);
        ((2 * self.0 + unit * self.0.signum()) / (2 * unit)) as i64
    }

    /// What the literal is: both operands are exact, so the division rounds once.
    fn f64(self) -> f64 {
        self.0 as f64 / 10u64.pow(self.1) as f64
    }

    fn f32(self) -> f32 {
        self.f64() as f32
    }
}

const BASES: [i128; 14] = [0, 1, 3, 7, 10, 30, 45, 50, 90, 100, 333, 1250, 99_950, -50];
const STRENGTHS: [Decimal; 6] =
    [ONE, Decimal(12, 1), Decimal(3, 1), Decimal(115, 2), Decimal(7, 2), Decimal(3, 0)];

/// Checks each type against `exact_formula`, for results of up to twelve digits.
fn check_stat(
    view: Effects<'_, Fx, Source>,
    case: &dyn std::fmt::Debug,
    exact_formula: impl Fn(Decimal) -> Decimal,
) {
    let whole = BASES.map(|base| Decimal(base, 0));
    for base in whole.into_iter().chain([Decimal(1, 1), Decimal(123, 1), Decimal(475, 2)]) {
        let exact = exact_formula(base).normalized();
        if exact.0.abs() >= 10i128.pow(12) || exact.1 > 12 {
            continue;
        }
        assert_eq!(view.stat(STAT, base.f64()), exact.f64(), "{case:?} on {base:?}");
        if base.1 == 0 {
            let stats = (view.stat(STAT, base.0 as i32), view.stat(STAT, base.0 as i64));
            assert_eq!(stats, (exact.rounded() as i32, exact.rounded()), "{case:?} on {base:?}");
            // With more digits than an `f32` has, a result can lie midway between two of them.
            let off = view.stat(STAT, base.f32()).to_bits().abs_diff(exact.f32().to_bits());
            assert!(off <= u32::from(exact.0.abs() > 9_999_999), "{case:?} on {base:?}");
        }
    }
}

/// Runs `exact_formula(base, strength, stacks)` against one modifier.
fn check_grid(modifier: Modifier, exact_formula: impl Fn(Decimal, Decimal, u32) -> Decimal) {
    let mut set = build_set(rules([Rule::lasting(1.0).stacks(5).modifies(STAT, modifier)]));
    for strength in STRENGTHS {
        for stacks in [1, 2, 3] {
            set.apply(A.strength(strength.f32()).stacks(stacks));
            check_stat(set.view(), &(modifier, strength, stacks), |base| {
                exact_formula(base, strength, stacks)
            });
            set.tick(1.0);
        }
    }
}

fn power(strength: Decimal, stacks: u32) -> Decimal {
    strength.times(Decimal(stacks.into(), 0))
}

fn percent_factor(percent: Decimal) -> Decimal {
    ONE.plus(percent.times(Decimal(1, 2))).at_least_zero()
}

#[test]
fn percentages_are_as_on_paper() {
    let tenths = (-999..2000).step_by(37).map(|tenths| Decimal(tenths, 1));
    for percent in (-100..=150).map(|whole| Decimal(whole, 0)).chain(tenths) {
        check_grid(Percent(percent.f64()), |base, strength, stacks| {
            base.times(percent_factor(percent.times(power(strength, stacks))))
        });
    }
}

#[test]
fn multipliers_are_as_on_paper() {
    for factor in (0..=250).map(|hundredths| Decimal(hundredths, 2)) {
        check_grid(Multiply(factor.f64()), |base, strength, stacks| {
            let each = ONE.plus(factor.plus(Decimal(-1, 0)).times(strength)).at_least_zero();
            (0..stacks).fold(base, |value, _| value.times(each))
        });
    }
}

#[test]
fn additions_are_as_on_paper() {
    for amount in (-1500..1500).step_by(35).map(|hundredths| Decimal(hundredths, 2)) {
        check_grid(Add(amount.f64()), |base, strength, stacks| {
            base.plus(amount.times(power(strength, stacks)))
        });
    }
}

#[test]
fn several_modifiers_together_are_as_on_paper() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let adds = [(); 2].map(|()| Decimal(rng.i128(-200..200), 1));
        let percents = [(); 3].map(|()| Decimal(rng.i128(-12..12) * 5, 0));
        let factor = Decimal(rng.i128(0..40) * 5, 2);
        let rule = |index: usize, other| {
            Rule::lasting(1.0).modifies(STAT, Percent(percents[index].f64())).modifies(STAT, other)
        };
        let mut set = build_set(rules([
            rule(0, Add(adds[0].f64())),
            rule(1, Add(adds[1].f64())),
            rule(2, Multiply(factor.f64())),
        ]));
        [A, B, C].into_iter().for_each(|effect| _ = set.apply(effect));
        let percent = percent_factor(percents[0].plus(percents[1]).plus(percents[2]));
        check_stat(set.view(), &(adds, percents, factor), |base| {
            base.plus(adds[0]).plus(adds[1]).times(percent).times(factor)
        });
    }
}

#[test]
fn halves_round_as_on_paper_in_every_backend() {
    let modifiers = [Percent(15.0), Percent(-30.0), Multiply(1.15)];
    for_each_backend(
        rules(modifiers.map(|modifier| Rule::lasting(1.0).modifies(STAT, modifier))),
        |sim| {
            let view = sim.apply(A).at(0.5).view();
            assert_eq!([10, 30, 50, 90].map(|base| view.stat(STAT, base)), [12, 35, 58, 104]);
            assert_eq!(view.stat(STAT, 100.0_f64), 115.0);
            assert_eq!(sim.at(1.0).apply(B).view().stat(STAT, 45), 32);
            assert_eq!(sim.at(2.0).apply(C).view().stat(STAT, 50), 58);
        },
    );
}

#[test]
fn an_integer_stat_stays_within_its_clamp() {
    let rules = rules([Rule::lasting(1.0).modifies(STAT, Multiply(10.0))]);
    for_each_backend_unsliced(rules.clamp(STAT, -45.5..=45.5), |sim| {
        assert_eq!([99, -99].map(|base| sim.view().stat(STAT, base)), [45, -45]);
        let view = sim.apply(A).view();
        assert_eq!([9, -9].map(|base| view.stat(STAT, base)), [45, -45]);
        assert_eq!((view.stat(STAT, 9u64), view.stat(STAT, 9.0)), (45, 45.5));
    });
}

#[test]
fn a_shield_of_a_typed_strength_is_depleted_by_its_amount_on_paper() {
    for_each_backend(rules([Rule::until_removed().charges(250.0)]), |sim| {
        assert_eq!(sim.apply(A.strength(1.2)).at(1.0).edit(|effects| effects.spend(A, 300)), 0);
        assert_eq!(sim.flush().ends(A, Depleted).len(), 1);
    });
}

#[test]
fn charges_and_overflow_are_as_on_paper() {
    for amount in [1, 7, 30, 250, 999, 12_500].map(|amount| Decimal(amount, 0)) {
        let mut set = build_set(rules([Rule::until_removed().charges(amount.f64())]));
        for strength in (1..400).map(|hundredths| Decimal(hundredths, 2)) {
            let full = amount.times(strength);
            let tenth = full.times(Decimal(1, 1));
            set.apply(A.strength(strength.f32()));
            for remaining in (1..=10).rev() {
                let remaining = tenth.times(Decimal(remaining, 0)).f64();
                assert_eq!(
                    set.get(A).unwrap().charges,
                    Some(remaining),
                    "{amount:?} × {strength:?}"
                );
                assert_eq!(set.spend(A, tenth.f64()), 0.0);
            }
            assert!(set.is_empty());

            let hit = full.rounded() + 3;
            let overflow = Decimal(hit.into(), 0).plus(full.times(Decimal(-1, 0)));
            set.apply(A.strength(strength.f32()));
            let spent = (
                set.clone().spend(A, hit as i32),
                set.clone().spend(A, hit),
                set.clone().spend(A, hit as f32),
                set.clone().spend(A, hit as f64),
            );
            let rounded = overflow.rounded();
            assert_eq!(spent, (rounded as i32, rounded, overflow.f32(), overflow.f64()));
            assert_eq!((set.spend(A, full.f32()), set.len()), (0.0, 0), "{full:?}");
            set.tick(0.0);
        }
    }
}

#[test]
fn potency_is_as_on_paper() {
    for expiry in [StackExpiry::AllAtOnce, StackExpiry::OwnTimers] {
        let mut set =
            build_set(rules([Rule::lasting(1.0).period(1.0).stacks(9).stack_expiry(expiry)]));
        for strength in (1..300).map(|hundredths| Decimal(hundredths, 2)) {
            for stacks in [1, 3, 7] {
                set.apply(A.strength(strength.f32()).stacks(stacks));
                let potency: f32 = set.tick(1.0).map(|event| event.potency()).sum();
                assert_eq!(potency, power(strength, stacks).f32());
            }
        }
    }
}

#[test]
fn summed_strengths_come_back_to_exactly_nothing() {
    let mut set = build_set(rules([Rule::until_removed().signed().merge(Merge::Sum)]));
    for step in (1..200).map(|hundredths| Decimal(hundredths, 2)) {
        (0..7).for_each(|_| _ = set.apply(A.strength(step.f32())));
        set.apply(A.strength(-power(step, 7).f32()));
        assert!(set.is_empty(), "{step:?}");
    }
}
