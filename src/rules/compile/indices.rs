//! Gives an index to each tag, stat and group that the rules name.

use alloc::{borrow::Cow, format, vec::Vec};

use crate::kinds::{Kind, KindIndex, name_of};
use crate::rules::error::FieldError;
use crate::rules::{Grouping, RuleError, RuleTable, TagSet};

/// All that compiling needs to know of one of the game's types.
#[derive(Clone, Copy)]
pub(crate) struct KindNames {
    pub variants: &'static [&'static str],
    pub is_open: bool,
    pub name: fn(u64) -> Cow<'static, str>,
}

impl KindNames {
    pub fn of<K: Kind>() -> Self {
        Self { variants: K::NAMES, is_open: K::OPEN, name: name_of::<K> }
    }

    /// The error for a `cycle` of indices into `kinds`.
    pub(super) fn to_cycle_error(
        self,
        noun: &str,
        field: &'static str,
        kinds: &KindIndex,
        cycle: &[usize],
    ) -> RuleError {
        let names = Vec::from_iter(
            cycle.iter().chain(&cycle[..1]).map(|&index| (self.name)(kinds.kind(index))),
        );
        let allowed = format!("must not form a cycle: {}", names.join(" → "));
        RuleError { subject: format!("{noun} `{}`", names[0]), field, allowed }
    }

    /// Makes an error say which of these it is about.
    pub(super) fn about(self, noun: &str, kind: u64) -> impl FnOnce(FieldError) -> RuleError {
        move |error| error.of(format!("{noun} `{}`", (self.name)(kind)))
    }
}

pub(crate) struct TypeNames {
    pub effects: KindNames,
    pub tags: KindNames,
    pub stats: KindNames,
    pub groups: KindNames,
    pub signals: KindNames,
}

pub(super) fn tag_index(table: &mut RuleTable, tag: u64) -> Result<usize, FieldError> {
    let index = table.tags.get_or_add(tag);
    FieldError::ensure(index < TagSet::CAPACITY, "tags", "must number at most 256").map(|()| index)
}

pub(super) fn tag_set(table: &mut RuleTable, tags: &[u64]) -> Result<TagSet, FieldError> {
    let mut set = TagSet::EMPTY;
    for &tag in tags {
        set.insert(tag_index(table, tag)?);
    }
    Ok(set)
}

pub(super) fn stat_index(table: &mut RuleTable, stat: u64) -> Result<usize, FieldError> {
    let index = table.stats.get_or_add(stat);
    FieldError::ensure(index < RuleTable::MAX_STATS, "stats", "must number at most 65536")
        .map(|()| index)
}

pub(super) fn group_index(table: &mut RuleTable, group: u64) -> Result<u16, FieldError> {
    let index = table.groups.get_or_add(group);
    FieldError::ensure(index < RuleTable::MAX_GROUPS, "groups", "must number at most 1024")?;
    table.groupings.resize(table.groups.len(), Grouping::default());
    Ok(index as u16)
}

/// The same with all their ancestors.
pub(super) fn tag_set_with_ancestors(
    table: &mut RuleTable,
    tags: &[u64],
) -> Result<TagSet, FieldError> {
    let set = tag_set(table, tags)?;
    Ok(set
        .iter()
        .filter_map(|tag| table.ancestors.get(tag))
        .fold(set, |all, &ancestors| all.union(ancestors)))
}
