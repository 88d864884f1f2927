//! The steps of compiling, in order.

use alloc::collections::BTreeSet;
use alloc::{format, string::String, vec::Vec};
use core::ops::RangeInclusive;

use super::indices::{TypeNames, group_index, stat_index, tag_index};
use super::rule::{compile_rule, finite};
use super::{checks, cycles, derived_stats, link};
use crate::hash::StateHasher;
use crate::kinds::KindIndex;
use crate::number::Bounds;
use crate::rules::error::FieldError;
use crate::rules::spec::{DurationSpec, RuleSpec, SharedSpec};
use crate::rules::table::Ladder;
use crate::rules::{CompiledRule, Grouping, RuleError, RuleTable, TagSet};

pub(crate) fn compile(
    specs: &[(u64, &RuleSpec)],
    shared: &SharedSpec,
    type_names: &TypeNames,
) -> Result<RuleTable, RuleError> {
    let mut table = empty_table(type_names);
    FieldError::ensure(specs.len() <= RuleTable::MAX_RULES, "effects", "must number at most 65535")
        .map_err(|error| error.of("the rules".into()))?;
    let mut seen = BTreeSet::new();
    for (stat, range) in &shared.clamps {
        FieldError::ensure(seen.insert(stat), "clamp", "must be given only once")
            .and(add_clamp(&mut table, *stat, range))
            .map_err(type_names.stats.about("stat", *stat))?;
    }
    for (tag, factors, window) in &shared.ladders {
        add_ladder(&mut table, *tag, factors, *window)
            .map_err(type_names.tags.about("ladder", *tag))?;
    }
    seen.clear();
    for (group, grouping) in &shared.groupings {
        FieldError::ensure(seen.insert(group), "grouping", "must be given only once")
            .and(add_grouping(&mut table, *group, *grouping))
            .map_err(type_names.groups.about("group", *group))?;
    }
    let mut watched = BTreeSet::new();
    for &stat in &shared.watched {
        let index = stat_index(&mut table, stat).map_err(type_names.stats.about("stat", stat))?;
        table.watched_bits |= RuleTable::stat_bit(index);
        watched.insert(index);
    }
    table.watched = watched.into_iter().collect();
    add_parent_tags(&mut table, &shared.parent_tags, type_names)?;
    derived_stats::add_bases_and_modifiers(&mut table, shared, type_names)?;
    add_rules(&mut table, specs, type_names)?;
    link::link(&mut table, type_names)?;
    derived_stats::link(&mut table, type_names)?;
    #[cfg(feature = "serde")]
    (table.hash = super::rules_hash::hash_rules(specs, shared, type_names));
    Ok(table)
}

fn empty_table(type_names: &TypeNames) -> RuleTable {
    RuleTable {
        effects: KindIndex::new(type_names.effects.variants.len()),
        tags: KindIndex::new(type_names.tags.variants.len()),
        stats: KindIndex::new(type_names.stats.variants.len()),
        groups: KindIndex::new(type_names.groups.variants.len()),
        takes_any_kind: !type_names.effects.is_open,
        ..RuleTable::default()
    }
}

fn add_clamp(
    table: &mut RuleTable,
    stat: u64,
    range: &RangeInclusive<f64>,
) -> Result<(), FieldError> {
    FieldError::ensure(!range.is_empty(), "min", "must be a number no greater than `max`")?;
    let index = stat_index(table, stat)?;
    table.clamps.set(index, Bounds::new(*range.start(), *range.end()));
    Ok(())
}

fn add_ladder(
    table: &mut RuleTable,
    tag: u64,
    factors: &[f64],
    window: DurationSpec,
) -> Result<(), FieldError> {
    let window = finite(window, "window")?;
    let is_valid = (1..=255).contains(&factors.len())
        && factors.iter().all(|factor| factor.is_finite() && *factor >= 0.0);
    FieldError::ensure(is_valid, "factors", "must be 1 to 255 finite numbers of at least 0")?;
    let tag = tag_index(table, tag)?;
    let is_new = table.ladders.iter().all(|other| other.tag != tag);
    FieldError::ensure(is_new, "tag", "must have only one ladder")?;
    table.ladders.push(Ladder { tag, factors: factors.into(), window });
    Ok(())
}

fn add_parent_tags(
    table: &mut RuleTable,
    pairs: &[(u64, u64)],
    type_names: &TypeNames,
) -> Result<(), RuleError> {
    let mut edges = Vec::new();
    for &(child, parent) in pairs {
        let mut to_index = |tag| tag_index(table, tag).map_err(type_names.tags.about("tag", tag));
        edges.push((to_index(child)?, to_index(parent)?));
    }
    let sorted = cycles::sort_topologically(table.tags.len(), edges.clone()).map_err(|cycle| {
        type_names.tags.to_cycle_error("tag", "parent_tag", &table.tags, &cycle)
    })?;
    table.ancestors.resize(sorted.iter().max().map_or(0, |last| last + 1), TagSet::EMPTY);
    for child in sorted {
        for &(_, parent) in edges.iter().filter(|edge| edge.0 == child) {
            table.ancestors[child] = table.ancestors[child].union(table.ancestors[parent]);
            table.ancestors[child].insert(parent);
        }
    }
    Ok(())
}

fn add_grouping(table: &mut RuleTable, group: u64, grouping: Grouping) -> Result<(), FieldError> {
    FieldError::ensure(grouping.size > 0, "size", "must be at least 1")?;
    let index = group_index(table, group)?;
    table.groupings[usize::from(index)] = grouping;
    Ok(())
}

fn add_rules(
    table: &mut RuleTable,
    specs: &[(u64, &RuleSpec)],
    type_names: &TypeNames,
) -> Result<(), RuleError> {
    let indices: Vec<_> = specs.iter().map(|&(kind, _)| table.effects.get_or_add(kind)).collect();
    table.all.reserve_exact(table.effects.len() + 1);
    for effect_index in 0..=table.effects.len() {
        let default = compile_rule(&RuleSpec::boxed(), table, type_names)
            .map_err(|error| error.of(String::new()))?;
        let name = (*type_names.effects.variants.get(effect_index).unwrap_or(&"")).into();
        table.all.push(CompiledRule {
            index: effect_index as u32,
            effect_index: effect_index as u32,
            name,
            ..default
        });
    }
    for (effect_index, &(kind, spec)) in indices.into_iter().zip(specs) {
        let mut claim = || {
            FieldError::ensure(!table.all[effect_index].listed, "kind", "must have only one rule")?;
            checks::check_levels(spec)?;
            spec.formerly.iter().try_for_each(|former| {
                let is_new = table.renamed.insert(former.clone(), kind).is_none();
                FieldError::ensure(
                    is_new,
                    "formerly",
                    "must not hold a name that another effect had",
                )
            })
        };
        claim().map_err(type_names.effects.about("effect", kind))?;
        add_levels(table, effect_index, kind, spec, type_names)?;
    }
    Ok(())
}

fn add_levels(
    table: &mut RuleTable,
    effect_index: usize,
    kind: u64,
    spec: &RuleSpec,
    type_names: &TypeNames,
) -> Result<(), RuleError> {
    let (name, second_level) = ((type_names.effects.name)(kind), table.all.len() as u32);
    let levels = spec.levels.len().max(1) as u8;
    for level in 1..=levels {
        let own = spec.levels.get(usize::from(level - 1)).map(|level| spec.at(level));
        let level_spec = own.as_ref().unwrap_or(spec);
        let rule = compile_rule(level_spec, table, type_names)
            .and_then(|rule| checks::check_rule(level_spec, &rule).map(|()| rule))
            .map_err(|error| match own {
                Some(_) => error.of(format!("effect `{name}` at level {level}")),
                None => error.of(format!("effect `{name}`")),
            })?;
        let index = if level == 1 { effect_index } else { table.all.len() };
        let (name, name_hash) = (name.clone(), StateHasher::of(&*name));
        let (index, effect_index) = (index as u32, effect_index as u32);
        let rule = CompiledRule {
            index,
            effect_index,
            level,
            levels,
            second_level,
            listed: true,
            name,
            name_hash,
            ..rule
        };
        match table.all.get_mut(index as usize) {
            Some(existing) => *existing = rule,
            None => table.all.push(rule),
        }
    }
    Ok(())
}
