//! Draws modifiers of stats and of resistance.

use fastrand::Rng;
use statusfx::Modifier;

use super::random::some_tags;
use super::{ModifierSpec, Scale, scales};
use crate::effect::{STATS, maybe, pick};

pub(super) fn random_resistance(rng: &mut Rng, tag: u8) -> ModifierSpec {
    use Modifier::*;
    let choices = [Multiply(0.5), Multiply(0.5), Multiply(1.5), Percent(-25.0), Add(-0.25)];
    let modifier = pick(rng, &choices);
    let scale = if rng.u8(..3) == 0 { Scale::Fixed } else { Scale::Linear };
    let (has, lacks) = (some_tags(rng, 8), some_tags(rng, 8));
    ModifierSpec {
        target: tag,
        modifier,
        scale,
        family: random_family(rng, modifier),
        per_stat: None,
        has,
        lacks,
    }
}

pub(super) fn random_modifier(rng: &mut Rng) -> ModifierSpec {
    let (variant, values): (fn(f64) -> Modifier, _) = match rng.u8(..15) {
        13 => (Modifier::AtLeast, [20.0, 90.0, 130.0]),
        14 => (Modifier::AtMost, [0.0, 80.0, 110.0]),
        0 => (Modifier::Override, [0.0, 70.0, 200.0]),
        1..5 => (Modifier::Add, [-7.0, 0.1, 12.5]),
        5..9 => (Modifier::Percent, [-30.0, -60.0, 15.0]),
        _ => (Modifier::Multiply, [0.7, 0.3, 1.15]),
    };
    let modifier = variant(pick(rng, &values));
    let scale = match rng.u8(..6) {
        0 => Scale::Fixed,
        1 => Scale::Levels(values.into()),
        2 if scales(modifier) => Scale::Diminishing(0.5),
        _ => Scale::Linear,
    };
    let (has, lacks) = (some_tags(rng, 8), some_tags(rng, 8));
    let target = rng.u8(..STATS);
    ModifierSpec {
        target,
        per_stat: maybe(rng, 3, |_| (target + 1) % STATS),
        modifier,
        scale,
        family: random_family(rng, modifier),
        has,
        lacks,
    }
}

/// A family modifies in one way only.
fn random_family(rng: &mut Rng, modifier: Modifier) -> Option<u8> {
    let first = match modifier {
        Modifier::Add(_) => 0,
        Modifier::Percent(_) => 2,
        Modifier::Multiply(_) => 4,
        _ => return None,
    };
    maybe(rng, 2, |rng| first + pick(rng, &[0, 0, 0, 1]))
}
