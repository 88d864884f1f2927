//! Caches each entity's tags and stat formulas. [`CacheRef::formula`] computes those that it lacks.
//!
//! A set has an [`InlineCache`], which shares its cache lines. A table has [`Columns`], which are
//! dense for reading a crowd. Both hold plain totals of the first 64 stats. Any other formula overflows
//! into the entity's extension. For a watched stat, the cached formula is the last one reported.

mod columns;
mod inline;

pub use columns::{Columns, RowColumns};
pub(crate) use inline::InlineCache;

use crate::number::{Formula, Total, bits};
use crate::rules::RuleTable;
use crate::state::{State, stats};

/// A stat's total, or [`Self::OVERFLOW`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct CachedTotal(Total);

impl CachedTotal {
    const NONE: Self = Self(Total::NONE);

    /// The formula has a floor or a cap, or is stored elsewhere. No total holds a NaN.
    const OVERFLOW: Self = Self(Total { factor: f64::NAN, offset: 0.0 });

    #[inline]
    fn new(formula: Formula) -> Self {
        if formula.has_limits() { Self::OVERFLOW } else { Self(formula.total) }
    }

    #[inline]
    fn get(self) -> Option<Total> {
        Some(self.0).filter(|total| !total.factor.is_nan())
    }

    #[inline]
    fn is_none(self) -> bool {
        self.0 == Total::NONE
    }
}

/// One entity's cache, to read.
#[derive(Clone, Copy)]
pub(crate) enum CacheRef<'a> {
    Set(&'a InlineCache),
    /// The row may be out of range, for an entity with no entry.
    Table(&'a Columns, usize),
}

impl CacheRef<'_> {
    /// The first 64.
    #[inline]
    pub fn tags(self) -> u64 {
        match self {
            Self::Set(cache) => cache.tags,
            Self::Table(columns, row) => columns.tags(row),
        }
    }

    /// `None` if the caller needs [`find_formula`].
    #[inline]
    pub fn total(self, stat: usize) -> Option<Total> {
        match self {
            Self::Set(cache) => cache.total(stat),
            Self::Table(columns, row) => columns.total(row, stat),
        }
    }
}

/// The unclamped formula of a stat that has no [`total`](CacheRef::total). `is_inline` is true for a set's cache.
#[inline]
pub(crate) fn find_formula<E, Src>(
    state: &State<E, Src>,
    is_inline: bool,
    stat: usize,
    rules: &RuleTable,
) -> Formula {
    match state.overflow_formulas().iter().find(|entry| entry.0 == stat) {
        Some(&(_, formula)) => formula,
        None if stat < 64 && is_inline => Formula::NONE,
        None => stats::compute_formula(state, stat, rules),
    }
}

/// One entity's cache, to update.
pub(crate) enum CacheMut<'a> {
    Set(&'a mut InlineCache),
    Table(&'a mut Columns, usize),
}

impl CacheMut<'_> {
    pub fn as_ref(&self) -> CacheRef<'_> {
        match self {
            Self::Set(cache) => CacheRef::Set(cache),
            Self::Table(columns, row) => CacheRef::Table(columns, *row),
        }
    }

    #[inline]
    pub fn reborrow(&mut self) -> CacheMut<'_> {
        match self {
            Self::Set(cache) => CacheMut::Set(cache),
            Self::Table(columns, row) => CacheMut::Table(columns, *row),
        }
    }

    #[inline]
    pub fn set_tags(&mut self, tags: u64) {
        match self {
            Self::Set(cache) => cache.tags = tags,
            Self::Table(columns, row) => columns.set_tags(*row, tags),
        }
    }

    /// Computes a stat again, and stores it. If the stat is watched and its clamped formula differs
    /// from the stored one, returns that.
    #[inline(always)]
    pub fn refresh<E, Src>(
        &mut self,
        state: &mut State<E, Src>,
        stat: usize,
        rules: &RuleTable,
    ) -> Option<Formula> {
        let new = stats::compute_formula(state, stat, rules);
        let is_set = matches!(self, Self::Set(_));
        let entry = match self {
            Self::Set(cache) => cache.entry(stat, new),
            Self::Table(columns, row) => columns.entry(*row, stat, new),
        };
        let is_watched = stat >= 64 || rules.watched_bits >> stat & 1 == 1;
        match entry {
            // The test does not load the entry, so an unwatched stat does not wait for a cache miss.
            Some(CachedTotal(total)) if !(state.has_overflow_formula(stat) || new.has_limits()) => {
                let old = core::mem::replace(total, new.total);
                (is_watched && old != new.total).then(|| new.clamped(rules.bounds(stat)))
            }
            entry => {
                let overflows = new.has_limits() || (entry.is_none() && (is_set || stat >= 64));
                let old = replace_overflow(state, entry, stat, new, overflows);
                let [old, new] = [old, new].map(|formula| formula.clamped(rules.bounds(stat)));
                (is_watched && old != new).then_some(new)
            }
        }
    }

    /// Rebuilds the cache from `state`. The mask `stats` must include every stat that is modified in
    /// `state` or in the cache.
    pub fn reload<E, Src>(&mut self, state: &mut State<E, Src>, stats: u64, rules: &RuleTable) {
        state.extension.iter_mut().for_each(|extension| extension.formulas.clear());
        if !rules.inputs.is_empty() {
            state.update_inputs(!0, rules);
        }
        self.set_tags(state.tags(rules).first_word());
        bits(stats)
            .chain(rules.watched_past_64())
            .for_each(|stat| _ = self.refresh(state, stat, rules));
    }
}

/// Stores `new` in `entry`, and in the extension if it `overflows`. Returns the formula before.
#[inline(never)]
fn replace_overflow<E, Src>(
    state: &mut State<E, Src>,
    entry: Option<&mut CachedTotal>,
    stat: usize,
    new: Formula,
    overflows: bool,
) -> Formula {
    let old_total = entry.and_then(|entry| core::mem::replace(entry, CachedTotal::new(new)).get());
    let index = state.overflow_formulas().iter().position(|entry| entry.0 == stat);
    let old = index.map(|index| state.extension_mut().formulas.swap_remove(index).1);
    if overflows && new != Formula::NONE {
        state.extension_mut().formulas.push((stat, new));
    }
    old.unwrap_or(Formula { total: old_total.unwrap_or(Total::NONE), ..Formula::NONE })
}
