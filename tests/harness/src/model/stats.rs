//! Stats and resistance.

use statusfx::{Modifier, Refusal};

use super::apply::refuse_if;
use super::{Instance, Model, round_to_decimal, to_decimal};
use crate::effect::STATS;
use crate::observed::{BASES, Observed};
use crate::spec::{ModifierSpec, Scale, scales};

/// What a modifier counts as on this effect or, with none, on every entity. `input` is the value of its
/// `per_stat`, or 1.
fn scale_modifier(term: &ModifierSpec, instance: Option<&Instance>, input: f64) -> Modifier {
    let power = instance.map_or(1.0, Instance::power);
    let strengths = instance.map_or(vec![1.0], |instance| {
        Vec::from_iter(instance.magnitudes().iter().map(|magnitude| magnitude.strength))
    });
    let written = match &term.scale {
        Scale::Levels(levels) => levels[(power as usize).clamp(1, levels.len()) - 1],
        _ => term.modifier.value(),
    };
    let min = if let Modifier::Multiply(_) = term.modifier { 0.0 } else { f64::MIN };
    let modifier = term.constructor()(round_to_decimal(written * input).max(min));
    let value = match (&term.scale, modifier) {
        (Scale::Fixed | Scale::Levels(_), modifier) => modifier.value(),
        (_, modifier) if !scales(modifier) => modifier.value(),
        (Scale::Linear, Modifier::Multiply(by)) => strengths
            .into_iter()
            .map(|strength| (1.0 + (by - 1.0) * to_decimal(strength)).max(0.0))
            .product(),
        (Scale::Linear, modifier) => modifier.value() * power,
        (Scale::Diminishing(half), Modifier::Multiply(by)) => {
            (1.0 + (by - 1.0) * power / (power.abs() + half)).max(0.0)
        }
        (Scale::Diminishing(half), modifier) => modifier.value() * power / (power.abs() + half),
    };
    term.constructor()(value)
}

/// Above zero if it raises the stat, and below if it lowers it.
fn signed_effect(modifier: Modifier) -> f64 {
    modifier.value() - if let Modifier::Multiply(_) = modifier { 1.0 } else { 0.0 }
}

/// What the modifiers of a stat come to, whatever its base.
#[derive(Clone, Copy, Debug)]
pub struct Formula {
    factor: f64,
    offset: f64,
    floor: f64,
    cap: f64,
    clamp: Option<(f64, f64)>,
    /// A checksum of the numbers that went into the factor and the offset.
    terms: u64,
}

impl Formula {
    const NONE: Self = Self {
        factor: 1.0,
        offset: 0.0,
        floor: f64::NEG_INFINITY,
        cap: f64::INFINITY,
        clamp: None,
        terms: 0,
    };

    fn of(all: &[(Option<u8>, Modifier)]) -> Self {
        let (mut formula, mut add, mut percent, mut highest) = (Self::NONE, 0.0, 0.0, None::<f64>);
        for (index, &(family, modifier)) in all.iter().enumerate() {
            let is_beaten = all.iter().enumerate().any(|(other_index, &(other_family, other))| {
                let (own_effect, other_effect) = (signed_effect(modifier), signed_effect(other));
                let is_rival =
                    family.is_some() && family == other_family && own_effect * other_effect > 0.0;
                is_rival && (other_effect.abs(), other_index) > (own_effect.abs(), index)
            });
            if !is_beaten && scales(modifier) && signed_effect(modifier) != 0.0 {
                formula.terms = formula.terms.wrapping_add(
                    modifier
                        .value()
                        .to_bits()
                        .rotate_left(17)
                        .wrapping_mul(modifier.value().to_bits() | 1),
                );
            }
            match modifier {
                _ if is_beaten => {}
                Modifier::Add(value) => add += value,
                Modifier::Percent(value) => percent += value,
                Modifier::Multiply(value) => formula.factor *= value,
                Modifier::Override(value) => {
                    highest = Some(highest.map_or(value, |previous| previous.max(value)))
                }
                Modifier::AtLeast(value) => formula.floor = formula.floor.max(value),
                Modifier::AtMost(value) => formula.cap = formula.cap.min(value),
            }
        }
        let factor = formula.factor * (1.0 + percent / 100.0).max(0.0);
        let (factor, offset) = highest.map_or((factor, add * factor), |value| (0.0, value));
        let is_fixed =
            factor == 0.0 && (highest.is_some() || formula.factor == 0.0 || percent < -100.1);
        Self { factor, offset, terms: if is_fixed { 0 } else { formula.terms }, ..formula }
    }

    /// The stat's minimum and maximum.
    fn limits(&self) -> [f64; 2] {
        [self.floor.min(self.cap), self.cap]
            .map(|limit| self.clamp.map_or(limit, |(min, max)| limit.clamp(min, max)))
    }

    fn evaluate(&self, base: f64) -> f64 {
        let [min, max] = self.limits();
        (base * self.factor + self.offset).clamp(min, max)
    }

    /// Whether the two are the same but for the rounding of their sums.
    fn approx_eq(&self, other: &Self) -> bool {
        let is_near =
            |a: f64, b: f64| a == b || (a - b).abs() <= 1e-13 * a.abs().min(b.abs()).max(1.0);
        is_near(self.factor, other.factor)
            && is_near(self.offset, other.offset)
            && self.limits() == other.limits()
    }
}

impl Model {
    fn fold<'a>(
        &self,
        all: impl Iterator<Item = (&'a ModifierSpec, Option<&'a Instance>)>,
    ) -> Formula {
        let (tags, mut input_terms) = (self.granted(), 0);
        let counting = all.filter(|(by, _)| by.has & !tags == 0 && by.lacks & tags == 0);
        let formula = Formula::of(&Vec::from_iter(counting.map(|(by, instance)| {
            by.per_stat.inspect(|&stat| input_terms = self.formula(stat).terms);
            let input =
                by.per_stat.map_or(1.0, |stat| round_to_decimal(self.stat(stat, self.base(stat))));
            (by.family, scale_modifier(by, instance, input))
        })));
        Formula { terms: formula.terms ^ input_terms.rotate_left(5), ..formula }
    }

    fn formula(&self, stat: u8) -> Formula {
        let of_effects = self.active().flat_map(|instance| {
            instance
                .spec()
                .modifiers_at(instance.magnitude.level)
                .map(move |by| (by, Some(instance)))
        });
        let all = of_effects.chain(self.specs.modifiers.iter().map(|by| (by, None)));
        let clamp = self.specs.clamp.filter(|_| stat == 0);
        Formula { clamp, ..self.fold(all.filter(|(by, _)| by.target == stat)) }
    }

    pub fn base(&self, stat: u8) -> f64 {
        let index = usize::from(stat);
        self.specs.bases[index].map_or(0.0, |default| self.bases[index].unwrap_or(default))
    }

    pub(super) fn set_base(&mut self, stat: u8, base: f64) -> Result<usize, Refusal> {
        let index = usize::from(stat);
        refuse_if(self.specs.bases[index].is_none(), Refusal::NoBase)?;
        refuse_if(!base.is_finite(), Refusal::BadAmount)?;
        refuse_if(self.bases[index].replace(base) == Some(base), Refusal::NoChange).map(|()| 1)
    }

    pub fn stat(&self, stat: u8, base: f64) -> f64 {
        self.formula(stat).evaluate(base)
    }

    pub(super) fn resistance(&self, labels: u8) -> f64 {
        let all = self.active().flat_map(|instance| {
            instance.spec().resists.iter().map(move |by| (by, Some(instance)))
        });
        self.fold(all.filter(|(by, _)| labels >> by.target & 1 == 1)).evaluate(1.0).max(0.0)
    }

    /// Reports each watched stat whose formula or stored base differs from the last reported one.
    pub(super) fn report_stats(&mut self) {
        for stat in 0..STATS {
            let new = (self.specs.watched >> stat & 1 == 1)
                .then(|| (self.formula(stat), self.base(stat)));
            let old = std::mem::replace(&mut self.formulas[usize::from(stat)], new);
            let (Some((new, base)), (old, old_base)) = (new, old.unwrap_or((Formula::NONE, 0.0)))
            else {
                continue;
            };
            if !new.approx_eq(&old) || base != old_base {
                let values = [BASES[0], BASES[1], base].map(|base| new.evaluate(base));
                self.log.push(Observed::of_stat(self.now, stat, values));
            } else if new.terms != old.terms {
                // Other numbers give the same on paper. Whether the last bit differs is the library's affair.
                self.is_inconclusive = true;
            }
        }
    }
}
