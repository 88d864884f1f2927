//! Combines the modifiers of the active effects into a formula. Stores cache the result.

use smallvec::SmallVec;

use super::{Instance, State};
use crate::number::{Formula, Total, round_to_decimal};
use crate::rules::{
    CompiledModifier, CompiledRule, HUGE, Modifier, RuleTable, TagSet, multiply_input,
};

/// The index of the instance behind a modifier that every entity has.
pub(crate) const SHARED: usize = usize::MAX;

/// What one instance, identified by index, contributes.
#[derive(Clone, Copy)]
pub(crate) struct Contribution {
    pub index: usize,
    pub modifier: Modifier,
    pub family: Option<u16>,
    /// Its position in the list of modifiers that it comes from.
    pub position: u32,
}

pub(crate) type Contributions = SmallVec<Contribution, 128>;

impl Contribution {
    /// How far it takes the stat from where it was, with a sign.
    fn change(&self) -> f64 {
        let value = self.modifier.round_to_decimal().value();
        if let Modifier::Multiply(_) = self.modifier { value - 1.0 } else { value }
    }
}

/// Of each family, keeps the strongest that raises and the strongest that lowers.
#[cold]
fn keep_strongest(contributions: &mut Contributions) {
    let side = |entry: &Contribution| entry.family.map(|family| (family, entry.change() > 0.0));
    contributions.sort_unstable_by(|a, b| {
        let by_size = || b.change().abs().total_cmp(&a.change().abs());
        side(a).cmp(&side(b)).then_with(by_size).then(b.index.cmp(&a.index))
    });
    contributions.dedup_by(|a, b| a.family.is_some() && side(a) == side(b));
    contributions.sort_unstable_by_key(|entry| entry.index);
}

/// Modifiers, added up in the order that they come. Each sum has the sum of its terms' sizes beside it.
struct Sums {
    add: [f64; 2],
    percent: [f64; 2],
    product: f64,
    fixed: Option<f64>,
    floor: f64,
    cap: f64,
}

impl Sums {
    const EMPTY: Self = Self {
        add: [0.0; 2],
        percent: [0.0; 2],
        product: 1.0,
        fixed: None,
        floor: Formula::NONE.min,
        cap: Formula::NONE.max,
    };

    #[inline]
    fn add_terms(&mut self, add: f64, percent: f64) {
        self.add = [self.add[0] + add, self.add[1] + add.abs()];
        self.percent = [self.percent[0] + percent, self.percent[1] + percent.abs()];
    }

    #[inline]
    fn take(&mut self, modifier: Modifier) {
        match modifier {
            Modifier::Add(value) => self.add_terms(value, 0.0),
            Modifier::Percent(value) => self.add_terms(0.0, value),
            Modifier::Multiply(value) => self.product = f64::min(self.product * value, HUGE),
            Modifier::Override(value) => self.fixed = Some(value.max(self.fixed.unwrap_or(value))),
            Modifier::AtLeast(value) => self.floor = self.floor.max(value),
            Modifier::AtMost(value) => self.cap = self.cap.min(value),
        }
    }

    #[inline]
    fn finish(self) -> Formula {
        let percent = round_to_decimal(100.0 + self.percent[0], 100.0 + self.percent[1]);
        let factor = (percent / 100.0 * self.product).clamp(0.0, HUGE);
        let total = match self.fixed {
            Some(offset) => Total { factor: 0.0, offset },
            None => Total { factor, offset: round_to_decimal(self.add[0], self.add[1]) * factor },
        };
        Formula { total, min: self.floor.min(self.cap), max: self.cap }
    }
}

/// Float sums of three or more depend on their order, so this takes one that does not depend on history.
fn combine(contributions: &mut [Contribution]) -> Formula {
    contributions.sort_unstable_by(|a, b| a.modifier.value().total_cmp(&b.modifier.value()));
    let mut sums = Sums::EMPTY;
    contributions.iter().for_each(|entry| sums.take(entry.modifier));
    sums.finish()
}

/// Which of the first 64 stats may be modified.
pub(crate) fn modified<E, Src>(state: &State<E, Src>, rules: &RuleTable) -> u64 {
    let active = state.instances.iter().filter(|instance| instance.is_active());
    active.fold(rules.always_modified, |stats, instance| stats | instance.rule(rules).stats)
}

/// What a modifier contributes for the instance at `index`, which may be [`SHARED`].
#[inline]
pub(crate) fn scale<E, Src>(
    state: &State<E, Src>,
    index: usize,
    modifier: &CompiledModifier,
    rules: &RuleTable,
) -> Modifier {
    let input = state.input_value(modifier, rules);
    match state.instances.get(index) {
        Some(instance) => {
            modifier.scaled(state.power(instance), &mut state.strengths(instance), input)
        }
        None => modifier.scaled(1.0, &mut core::iter::once((1.0, 1)), input),
    }
}

/// Adds what the `shared` modifiers contribute, and what the active effects do through the modifiers that
/// `list` gives, for the stats or tags that `counts` passes.
#[inline(never)]
fn gather<E, Src>(
    contributions: &mut Contributions,
    state: &State<E, Src>,
    rules: &RuleTable,
    shared: &[CompiledModifier],
    list: fn(&CompiledRule) -> &[CompiledModifier],
    counts: &dyn Fn(usize) -> bool,
) {
    let (mut has_families, mut tags) = (false, None);
    let active = state.instances.iter().enumerate().filter(|entry| entry.1.is_active());
    let lists = active.map(|(index, instance)| (index, list(instance.rule(rules))));
    for (index, modifiers) in lists.chain([(SHARED, shared)]) {
        for (declared, position) in modifiers.iter().zip(0..) {
            if counts(declared.target)
                && declared.holds(|| *tags.get_or_insert_with(|| state.tags(rules)))
            {
                let (modifier, family) = (scale(state, index, declared, rules), declared.family);
                has_families |= family.is_some();
                contributions.push(Contribution { index, modifier, family, position });
            }
        }
    }
    if has_families {
        keep_strongest(contributions);
    }
}

/// Adds what counts towards a stat now to `contributions`, in order of application. Shared modifiers come last.
pub(crate) fn contributions<E, Src>(
    contributions: &mut Contributions,
    state: &State<E, Src>,
    stat: usize,
    rules: &RuleTable,
) {
    gather(
        contributions,
        state,
        rules,
        rules.shared_modifiers(stat),
        |rule| &rule.modifiers,
        &|index| index == stat,
    );
}

/// The same for the resistance to an effect with these labels.
pub(crate) fn resistances<E, Src>(
    contributions: &mut Contributions,
    state: &State<E, Src>,
    labels: &TagSet,
    rules: &RuleTable,
) {
    gather(contributions, state, rules, &[], |rule| &rule.resists, &|tag| labels.contains(tag));
}

/// Keeps only the override, the floor and the cap that count, and with an override no other modifier.
pub(crate) fn drop_superseded(contributions: &mut Contributions) {
    let mut sums = Sums::EMPTY;
    contributions.iter().for_each(|entry| sums.take(entry.modifier));
    let (mut fixed, mut floor, mut cap) = (sums.fixed, Some(sums.floor), Some(sums.cap));
    contributions.retain(|entry| {
        let (winner, value) = match entry.modifier {
            Modifier::Override(value) => (&mut fixed, value),
            Modifier::AtLeast(value) => (&mut floor, value),
            Modifier::AtMost(value) => (&mut cap, value),
            _ => return sums.fixed.is_none(),
        };
        winner.take_if(|winner| *winner == value).is_some()
    });
}

/// Without the clamp.
#[inline(always)]
pub(crate) fn compute_formula<E, Src>(
    state: &State<E, Src>,
    stat: usize,
    rules: &RuleTable,
) -> Formula {
    if RuleTable::stat_bit(stat) & !rules.derived == 0 {
        return compute_derived_formula(state, stat, rules);
    }
    sum_terms::<false, _, _>(state, stat, rules)
}

#[inline(never)]
fn compute_derived_formula<E, Src>(
    state: &State<E, Src>,
    stat: usize,
    rules: &RuleTable,
) -> Formula {
    sum_terms::<true, _, _>(state, stat, rules)
}

/// With `DERIVED` false, the stat must have no shared modifier and none with `per_stat`.
#[inline(always)]
fn sum_terms<const DERIVED: bool, E, Src>(
    state: &State<E, Src>,
    stat: usize,
    rules: &RuleTable,
) -> Formula {
    // The sum of up to two linear terms does not depend on their order, so it needs no list and no sort.
    let (mut sums, mut term_count, bit) = (Sums::EMPTY, 0, RuleTable::stat_bit(stat));
    let mut add_term = |modifier: &CompiledModifier, instance: Option<&Instance<E, Src>>| {
        if modifier.condition.is_some() {
            core::hint::cold_path();
            if !modifier.holds(|| state.tags(rules)) {
                return Some(());
            }
        }
        let terms = modifier.linear.filter(|_| term_count < 2)?;
        let input = if DERIVED { state.input_value(modifier, rules) } else { 1.0 };
        let power = instance.map_or(1.0, |instance| state.power(instance));
        let [add, percent] =
            terms.map(|term| (multiply_input(term, input) * power).clamp(-HUGE, HUGE));
        sums.add_terms(add, percent);
        term_count += 1;
        Some(())
    };
    for instance in &state.instances {
        let rule = instance.rule(rules);
        if bit & !rule.stats != 0 || !instance.is_active() {
            continue;
        }
        for modifier in rule.modifiers.iter().filter(|modifier| modifier.target == stat) {
            if add_term(modifier, Some(instance)).is_none() {
                return formula_of_many(state, stat, rules);
            }
        }
    }
    if DERIVED
        && rules.shared_modifiers(stat).iter().any(|modifier| add_term(modifier, None).is_none())
    {
        return formula_of_many(state, stat, rules);
    }
    if term_count == 0 { Formula::NONE } else { sums.finish() }
}

/// A stat over its stored base, as other stats use it. Those that it depends on must be up to date.
pub(super) fn compute_input_value<E, Src>(
    state: &State<E, Src>,
    stat: usize,
    rules: &RuleTable,
) -> f64 {
    let (formula, bounds) = (compute_derived_formula(state, stat, rules), rules.bounds(stat));
    let base = state.base(stat, rules);
    let value = if formula.has_limits() {
        formula.clamped(bounds).of(base)
    } else {
        formula.total.of(base, bounds)
    };
    value.clamp(-HUGE, HUGE)
}

/// The same on an entity with no effects and no base of its own.
pub(crate) fn compute_default_value(stat: usize, rules: &RuleTable) -> f64 {
    compute_input_value(&State::<(), ()>::default(), stat, rules)
}

#[inline(never)]
fn formula_of_many<E, Src>(state: &State<E, Src>, stat: usize, rules: &RuleTable) -> Formula {
    let mut all = Contributions::new();
    contributions(&mut all, state, stat, rules);
    combine(&mut all)
}

/// The factor on the duration of an effect with these labels.
pub(crate) fn resistance<E, Src>(state: &State<E, Src>, labels: &TagSet, rules: &RuleTable) -> f64 {
    let mut contributions = Contributions::new();
    resistances(&mut contributions, state, labels, rules);
    combine(&mut contributions).of(1.0f64).max(0.0)
}
