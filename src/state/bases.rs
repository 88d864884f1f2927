//! An entity's stored bases, and the values of the stats that others depend on.

use super::{State, stats};
use crate::rules::{CompiledModifier, RuleTable};

impl<E, Src> State<E, Src> {
    /// See [`EntityExtension::bases`](super::extension::EntityExtension::bases).
    pub(crate) fn bases(&self) -> &[(u64, f64)] {
        self.extension.as_ref().map_or(&[], |extension| &extension.bases)
    }

    /// Zero if the rules store no base for the stat.
    #[inline]
    pub(crate) fn base(&self, stat: usize, rules: &RuleTable) -> f64 {
        rules
            .default_base(stat)
            .map_or(0.0, |default| self.find_base(rules.stats.kind(stat)).unwrap_or(default))
    }

    #[inline(never)]
    pub(crate) fn find_base(&self, kind: u64) -> Option<f64> {
        Some(self.bases()[self.bases().binary_search_by_key(&kind, |entry| entry.0).ok()?].1)
    }

    pub(crate) fn set_base(&mut self, kind: u64, base: f64) {
        let bases = &mut self.extension_mut().bases;
        match bases.binary_search_by_key(&kind, |entry| entry.0) {
            Ok(index) => bases[index].1 = base,
            Err(index) => bases.insert(index, (kind, base)),
        }
    }

    /// The value of the modifier's `per_stat` or, if it has none, 1.
    #[inline]
    pub(crate) fn input_value(&self, modifier: &CompiledModifier, rules: &RuleTable) -> f64 {
        modifier.per_stat.map_or(1.0, |stat| self.input_at(rules.input_indices[stat], rules))
    }

    #[inline]
    fn input_at(&self, index: usize, rules: &RuleTable) -> f64 {
        let own = self.extension.as_ref().and_then(|extension| extension.input_values.get(index));
        *own.unwrap_or(&rules.inputs[index].default_value)
    }

    /// Computes again, in order of dependency, each input that is in the mask `dirty_stats` or has no bit.
    /// Returns that mask with the stats that depend on those which changed.
    #[inline(never)]
    pub(crate) fn update_inputs(&mut self, mut dirty_stats: u64, rules: &RuleTable) -> u64 {
        for (index, input) in rules.inputs.iter().enumerate() {
            if RuleTable::stat_bit(input.stat) & !dirty_stats != 0 {
                continue;
            }
            let value = stats::compute_input_value(self, input.stat, rules);
            if value != self.input_at(index, rules) {
                let values = &mut self.extension_mut().input_values;
                if values.is_empty() {
                    values.extend(rules.inputs.iter().map(|input| input.default_value));
                }
                values[index] = value;
                dirty_stats |= input.dependents;
            }
        }
        dirty_stats
    }
}
