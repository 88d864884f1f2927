//! Hashes all that decides an entity's state: not data, former names, watched stats or the fields of effects.
//!
//! It goes by names and not by the order of declarations, since kinds differ between processes.

use core::fmt::{self, Write};
use core::hash::Hasher;

use super::indices::{KindNames, TypeNames};
use super::trigger_key::{self, Key};
use crate::call::{Select, SelectorKind};
use crate::rules::modifier::ModifierSpec;
use crate::rules::spec::{LevelSpec, RuleSpec, SharedSpec};
use crate::rules::{Action, EffectRef};

impl Write for Key {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.0.write_u8(byte));
        Ok(())
    }
}

impl Key {
    /// `value` must hold no kind.
    fn plain(&mut self, value: &dyn fmt::Debug) -> &mut Self {
        _ = write!(self, "{value:?};");
        self
    }

    fn unordered<T>(
        &mut self,
        items: &[T],
        write: impl for<'k> Fn(&'k mut Self, &T) -> &'k mut Self,
    ) -> &mut Self {
        let hashes = items.iter().map(|item| write(&mut Self::default(), item).0.finish());
        self.0.write_u64(hashes.fold(0, u64::wrapping_add));
        self
    }

    fn names(&mut self, names: KindNames, kinds: &[u64]) -> &mut Self {
        self.unordered(kinds, |key, &kind| key.name(names, kind))
    }

    fn selectors(&mut self, selectors: &[Select<EffectRef>], types: &TypeNames) -> &mut Self {
        self.unordered(selectors, |key, selector| {
            match selector.kind {
                SelectorKind::Kind(kind) => key.keyword("effect").name(types.effects, kind),
                SelectorKind::Tag(tag) => key.keyword("tag").name(types.tags, tag),
                other => key.plain(&other),
            };
            key.number(selector.limit.min(u32::MAX as usize) as f64)
                .selectors(&selector.except, types)
        })
    }

    fn modifiers(
        &mut self,
        list: &[(u64, ModifierSpec)],
        targets: KindNames,
        types: &TypeNames,
    ) -> &mut Self {
        self.unordered(list, |key, (target, spec)| {
            let ModifierSpec { modifier, scale, family, has, lacks, per_stat } = spec;
            key.name(targets, *target)
                .plain(&(modifier, scale))
                .names(types.groups, family.as_slice())
                .names(types.stats, per_stat.as_slice())
                .names(types.tags, has)
                .names(types.tags, lacks)
        })
    }

    fn rule(&mut self, spec: &RuleSpec, types: &TypeNames) -> &mut Self {
        #[rustfmt::skip]
        let RuleSpec {
            duration, instant, levels, strength, potency, signed, instances, reapply, merge, stacks,
            stack_expiry, period, pulse_on_apply, restart_phase, partial_last_pulse, groups, rank,
            waits_while_dormant, is, grants, requires, blocks, removes, suppressed_by, resists, charges,
            modifiers, triggers, ends_with_source, ignores_rate, formerly: _,
        } = spec;
        #[rustfmt::skip]
        let flags = [
            instant, signed, pulse_on_apply, restart_phase, partial_last_pulse, waits_while_dormant,
            ends_with_source, ignores_rate,
        ];
        flags.iter().for_each(|&&flag| self.0.write_u8(flag.into()));
        self.duration(*duration)
            .duration(*period)
            .number((*strength).into())
            .number((*potency).into());
        self.plain(&(instances, reapply, merge, stacks, stack_expiry, rank, charges));
        self.unordered(groups, |key, choice| {
            key.name(types.groups, choice.group).plain(&choice.evicts)
        });
        [is, grants, requires, suppressed_by]
            .iter()
            .for_each(|tags| _ = self.names(types.tags, tags));
        self.selectors(blocks, types).selectors(removes, types);
        self.modifiers(resists, types.tags, types).modifiers(modifiers, types.stats, types);
        for LevelSpec { duration, period, potency, charges, modifiers } in levels {
            self.duration(*duration).duration(*period).plain(&(potency, charges)).modifiers(
                modifiers,
                types.stats,
                types,
            );
        }
        for (when, actions) in triggers {
            self.0.write_u64(trigger_key::of(when, actions, types).0);
            // What that key leaves out.
            for step in actions {
                self.plain(&(step.times_strength, step.times_amount));
                self.selectors(step.target.as_slice(), types).selectors(step.of.as_slice(), types);
                match &step.action {
                    Action::Apply(inner) => {
                        self.plain(&(inner.factor, inner.pulse_speed, inner.restart_phase))
                    }
                    Action::Remove(selector) => {
                        self.selectors(core::slice::from_ref(selector), types)
                    }
                    _ => &mut *self,
                };
            }
        }
        self
    }
}

pub(super) fn hash_rules(
    specs: &[(u64, &RuleSpec)],
    shared: &SharedSpec,
    types: &TypeNames,
) -> u32 {
    let SharedSpec { ladders, clamps, groupings, watched: _, bases, modifiers, parent_tags } =
        shared;
    let mut key = Key::default();
    key.unordered(specs, |key, (kind, spec)| key.name(types.effects, *kind).rule(spec, types))
        .unordered(ladders, |key, (tag, factors, window)| {
            key.name(types.tags, *tag).plain(factors).duration(Some(*window))
        })
        .unordered(clamps, |key, (stat, range)| key.name(types.stats, *stat).plain(range))
        .unordered(groupings, |key, (group, grouping)| {
            key.name(types.groups, *group).plain(grouping)
        })
        .unordered(bases, |key, (stat, base)| key.name(types.stats, *stat).number(*base))
        .unordered(parent_tags, |key, (child, parent)| {
            key.name(types.tags, *child).name(types.tags, *parent)
        })
        .modifiers(modifiers, types.stats, types);
    key.0.finish() as u32
}
