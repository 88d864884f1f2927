//! Compiles stored bases and the modifiers that every entity has, and orders the stats that others depend on.

use alloc::{format, string::String, vec, vec::Vec};

use super::indices::{TypeNames, stat_index};
use super::rule::compile_modifiers;
use super::{checks, cycles};
use crate::rules::error::FieldError;
use crate::rules::spec::SharedSpec;
use crate::rules::table::InputStat;
use crate::rules::{CompiledModifier, RuleError, RuleTable};

pub(super) fn add_bases_and_modifiers(
    table: &mut RuleTable,
    shared: &SharedSpec,
    type_names: &TypeNames,
) -> Result<(), RuleError> {
    for &(kind, base) in &shared.bases {
        let about = || type_names.stats.about("stat", kind);
        let stat = stat_index(table, kind).map_err(about())?;
        table.bases.resize(table.bases.len().max(stat + 1), None);
        let is_new = table.bases[stat].replace(base).is_none();
        FieldError::ensure(is_new, "base", "must be given only once").map_err(about())?;
        if !base.is_finite() {
            let error = about()(FieldError { field: "base", constraint: "" });
            return Err(RuleError { allowed: format!("must be finite, got {base}"), ..error });
        }
    }
    for entry in &shared.modifiers {
        let about = || type_names.stats.about("stat", entry.0);
        let modifier = compile_modifiers(core::slice::from_ref(entry), table, stat_index)
            .map_err(about())?
            .remove(0);
        checks::check_modifier(&modifier, "modifiers").map_err(about())?;
        table
            .shared_modifiers
            .resize_with(table.shared_modifiers.len().max(modifier.target + 1), Vec::new);
        table.always_modified |= RuleTable::stat_bit(modifier.target);
        table.shared_modifiers[modifier.target].push(modifier);
    }
    table.modified |= table.always_modified;
    Ok(())
}

pub(super) fn link(table: &mut RuleTable, type_names: &TypeNames) -> Result<(), RuleError> {
    let name = |stat| (type_names.stats.name)(table.stats.kind(stat));
    // Each edge leads from a stat to one that it depends on.
    let (mut edges, mut is_input) = (Vec::new(), vec![false; table.stats.len()]);
    let mut add = |modifier: &CompiledModifier, is_of_stat: bool, subject: &dyn Fn() -> String| {
        let Some(input) = modifier.per_stat else { return Ok(()) };
        is_input[input] = true;
        edges.extend(is_of_stat.then_some((modifier.target, input)));
        table.default_base(input).map(drop).ok_or_else(|| RuleError {
            subject: subject(),
            field: "per_stat",
            allowed: format!(
                "names `{}`, which has no stored base; give that stat a `base`",
                name(input)
            ),
        })
    };
    for rule in &table.all {
        let subject = || format!("effect `{}`", rule.name);
        rule.modifiers.iter().try_for_each(|modifier| add(modifier, true, &subject))?;
        rule.resists.iter().try_for_each(|modifier| add(modifier, false, &subject))?;
    }
    for modifier in table.shared_modifiers.iter().flatten() {
        add(modifier, true, &|| format!("stat `{}`", name(modifier.target)))?;
    }
    let mut sorted =
        cycles::sort_topologically(table.stats.len(), edges.clone()).map_err(|cycle| {
            type_names.stats.to_cycle_error("stat", "per_stat", &table.stats, &cycle)
        })?;
    // Only a resistance depends on the others.
    sorted.extend((0..is_input.len()).filter(|&stat| is_input[stat]));
    table
        .input_indices
        .resize(is_input.iter().rposition(|&is_input| is_input).map_or(0, |last| last + 1), 0);
    for stat in sorted {
        if core::mem::take(&mut is_input[stat]) {
            table.input_indices[stat] = table.inputs.len();
            table.inputs.push(InputStat { stat, dependents: 0, default_value: 0.0 });
            table.checks_past_64 |= stat >= 64;
        }
    }
    table.derived = table.always_modified;
    for (stat, input) in edges {
        table.derived |= RuleTable::stat_bit(stat);
        table.inputs[table.input_indices[input]].dependents |= RuleTable::stat_bit(stat);
    }
    for index in 0..table.inputs.len() {
        table.inputs[index].default_value =
            crate::state::stats::compute_default_value(table.inputs[index].stat, table);
    }
    for rule in table.all.iter_mut().filter(|rule| rule.stats_of_any_level != 0) {
        for input in table.inputs.iter().filter(|input| input.dependents != 0) {
            if rule.stats_of_any_level & RuleTable::stat_bit(input.stat) != 0 {
                rule.stats_of_any_level |= input.dependents;
            }
        }
    }
    Ok(())
}
