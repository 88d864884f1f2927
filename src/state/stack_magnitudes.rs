//! The magnitudes of stacks that share a timer and are not all alike.

use alloc::vec::Vec;

use crate::number::{round_to_decimal, to_decimal};
use crate::rules::Magnitude;

/// Each magnitude with its number of stacks: strongest first, and then newest first.
#[derive(Debug, Default)]
pub(crate) struct StackMagnitudes(pub Vec<(Magnitude, u32)>);

impl StackMagnitudes {
    pub fn insert(&mut self, magnitude: Magnitude, count: u32) {
        // The stacks have no duration of their own.
        let magnitude = magnitude.with_flag(Magnitude::ENDLESS_BY_RULE, 0);
        let index = self.0.partition_point(|entry| entry.0.compare(magnitude).is_gt());
        match self.0.get_mut(index).filter(|entry| entry.0 == magnitude) {
            Some(entry) => entry.1 = entry.1.saturating_add(count),
            None => self.0.insert(index, (magnitude, count)),
        }
    }

    /// Keeps the strongest `stack_count` stacks. If only one magnitude remains, the list becomes empty.
    pub fn truncate(&mut self, mut stack_count: u32) {
        self.0.retain_mut(|(_, count)| {
            *count = stack_count.min(*count);
            stack_count -= *count;
            *count > 0
        });
        if self.0.len() == 1 {
            self.0.clear();
        }
    }

    /// The sum over all stacks of their strength times `factor`.
    #[inline(never)]
    pub fn sum(&self, factor: fn(Magnitude) -> f32) -> f64 {
        let terms = self.0.iter().map(|&(magnitude, count)| {
            to_decimal(magnitude.strength) * f64::from(count) * to_decimal(factor(magnitude))
        });
        round_to_decimal(terms.clone().sum(), terms.map(f64::abs).sum())
    }
}
