//! How a modifier grows with its effect.

use alloc::boxed::Box;

use super::{Modifier, Scale, TagSet};
use crate::number::{decimal_sum, round_to_decimal, to_decimal};

/// A modifier of a stat, or a resistance to a tag.
pub(crate) struct CompiledModifier {
    /// The index of that stat or tag.
    pub target: usize,
    /// What one unit of power adds, flat and in percent, if it has no curve and no family.
    pub linear: Option<[f64; 2]>,
    pub modifier: Modifier,
    pub scale: Scale,
    pub family: Option<u16>,
    /// The tags that the entity must have, and those that it must lack.
    pub condition: Option<Box<[TagSet; 2]>>,
    /// The index of the stat that its number is multiplied by.
    pub per_stat: Option<usize>,
}

/// Modifiers and their products stop here, so that none is infinite and zero times any of them is zero.
pub(crate) const HUGE: f64 = 1e150;

/// A modifier's number times the value of its `per_stat`.
#[inline]
pub(crate) fn multiply_input(value: f64, input: f64) -> f64 {
    if input == 1.0 {
        value
    } else {
        round_to_decimal(value * input, value * input).clamp(-HUGE, HUGE)
    }
}

impl CompiledModifier {
    pub fn new(
        target: usize,
        modifier: Modifier,
        scale: Scale,
        family: Option<u16>,
        condition: [TagSet; 2],
    ) -> Self {
        let condition = (condition != [TagSet::EMPTY; 2]).then(|| Box::new(condition));
        let linear = match (modifier, &scale, family) {
            (Modifier::Add(value), Scale::Linear, None) => Some([value, 0.0]),
            (Modifier::Percent(value), Scale::Linear, None) => Some([0.0, value]),
            _ => None,
        };
        Self { target, linear, modifier, scale, family, condition, per_stat: None }
    }

    /// Whether its condition holds. `tags` gives the entity's, and is asked only if there is one.
    #[inline]
    pub fn holds(&self, tags: impl FnOnce() -> TagSet) -> bool {
        self.condition.as_deref().is_none_or(|[has, lacks]| tags().meets(has, lacks))
    }

    /// What it contributes at this power. `strengths` gives each strength among the stacks, with how
    /// many have it, and is only asked for by a multiplier. `input` is the value of its `per_stat`, or 1.
    pub fn scaled(
        &self,
        power: f64,
        strengths: &mut dyn Iterator<Item = (f32, u32)>,
        input: f64,
    ) -> Modifier {
        let value = match &self.scale {
            Scale::Levels(levels) => levels[(power as usize).clamp(1, levels.len()) - 1],
            _ => self.modifier.value(),
        };
        let min = if let Modifier::Multiply(_) = self.modifier { 0.0 } else { -HUGE };
        let modifier = self.modifier.with_value(multiply_input(value, input).clamp(min, HUGE));
        let factor_at = |factor: f64, share: f64| match share {
            1.0 => factor,
            _ => decimal_sum(1.0, decimal_sum(factor, -1.0) * share).clamp(0.0, HUGE),
        };
        let share = match (&self.scale, modifier) {
            (Scale::Levels(_), _) => return modifier,
            (Scale::Linear, Modifier::Multiply(factor)) => {
                // By squaring: `powi` may differ between platforms.
                let powers = strengths.map(|(strength, stacks)| {
                    num_traits::pow(factor_at(factor, to_decimal(strength)), stacks as usize)
                        .min(HUGE)
                });
                return Modifier::Multiply(
                    powers.fold(1.0, |all, power| f64::min(all * power, HUGE)),
                );
            }
            (Scale::Fixed, _) => 1.0,
            _ if self.modifier.is_absolute() => 1.0,
            (Scale::Linear, _) => power,
            (Scale::Diminishing { half }, _) => power / (power.abs() + half),
        };
        match modifier {
            Modifier::Multiply(factor) => Modifier::Multiply(factor_at(factor, share).min(HUGE)),
            other => other.with_value((other.value() * share).clamp(-HUGE, HUGE)),
        }
    }
}

impl Modifier {
    /// Without the rounding errors of scaling, to show to a player.
    pub(crate) fn round_to_decimal(self) -> Self {
        self.with_value(round_to_decimal(self.value(), self.value()))
    }
}
