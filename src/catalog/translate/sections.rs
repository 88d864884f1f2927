use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, vec::Vec};

use super::super::CatalogTime;
use super::super::file::Sections;
use super::fields::{Fault, listed, named, set_if_given, time};
use super::names::{Declared, Scope};
use crate::call::Effect;
use crate::rules::{Rule, RuleError, RulesBuilder};

/// All that a catalog is made of, before it is checked.
pub(crate) struct Translation<E: Effect> {
    pub rules: RulesBuilder<E>,
    pub tags: Declared<E::Tag>,
    pub stats: Declared<E::Stat>,
    pub signals: Declared<E::Signal>,
}

/// Lays `files`, in order, over the rules in `code`.
pub(crate) fn translate<E: Effect<Time: CatalogTime>>(
    code: &RulesBuilder<E>,
    files: &[&Sections<E::Data>],
) -> Result<Translation<E>, RuleError> {
    let mut scope = Scope::new(code);
    let mut rules = RulesBuilder { effects: Vec::new(), shared: code.shared.clone() };
    let in_groups = code
        .effects
        .iter()
        .flat_map(|(.., rule)| &rule.spec.groups)
        .map(|choice| (choice.group, choice.evicts));
    let (coded_evicts, mut evicts) = (BTreeMap::from_iter(in_groups), BTreeMap::new());
    let mut clamps = ByKind::new(&mut rules.shared.clamps, |clamp| clamp.0);
    let mut groupings = ByKind::new(&mut rules.shared.groupings, |grouping| grouping.0);
    let mut bases = ByKind::new(&mut rules.shared.bases, |base| base.0);
    let mut watched = BTreeMap::from_iter(code.shared.watched.iter().map(|&stat| (stat, true)));
    let mut effects = Vec::new();
    for (index, file) in files.iter().enumerate() {
        for tag in listed(&file.tags) {
            scope.tags.declare(tag, index)?;
        }
        for signal in listed(&file.signals) {
            scope.signals.declare(signal, index)?;
        }
        for (name, entry) in named(&file.stats) {
            let stat = scope.stats.declare(name, index)?;
            watched.extend(entry.watch.map(|watch| (stat, watch)));
            entry.base.inspect(|&base| bases.get_or(stat, (stat, base)).1 = base);
            if entry.min.or(entry.max).is_some() {
                let (_, range) = clamps.get_or(stat, (stat, f64::NEG_INFINITY..=f64::INFINITY));
                *range = entry.min.unwrap_or(*range.start())..=entry.max.unwrap_or(*range.end());
            }
        }
        for (name, entry) in named(&file.groups) {
            let group = scope.groups.declare(name, index)?;
            let (_, grouping) = groupings.get_or(group, (group, Default::default()));
            set_if_given(&mut grouping.size, entry.size);
            set_if_given(&mut grouping.per_source, entry.per_source);
            set_if_given(&mut grouping.ties_to_longer, entry.ties_to_longer);
            evicts.extend(entry.evicts.map(|evicts| (group, evicts)));
        }
        for (name, entry) in named(&file.effects) {
            effects.push((name, scope.effects.declare(name, index)?, entry, index));
        }
    }
    rules.shared.watched = watched.into_iter().filter(|pair| pair.1).map(|pair| pair.0).collect();
    add_ladders(&mut rules, files, &scope)?;
    for name in files.iter().flat_map(|file| listed(&file.tags)) {
        let parents = name.match_indices('.').filter_map(|(end, _)| scope.tags.find(&name[..end]));
        rules
            .shared
            .parent_tags
            .extend(parents.filter_map(|parent| Some((scope.tags.find(name)?, parent))));
    }
    let mut by_stat = BTreeMap::new();
    for (name, entry) in files.iter().flat_map(|file| named(&file.stats)) {
        let (Some(list), Some(stat)) = (&entry.modifiers, scope.stats.find(name)) else { continue };
        let (modifiers, given) =
            (by_stat.entry(stat).or_default(), [(name, list.0.iter())].into_iter());
        scope
            .update_modifiers(modifiers, given, &scope.stats, "modifiers")
            .map_err(about("stat", name))?;
    }
    rules.shared.modifiers.retain(|modifier| !by_stat.contains_key(&modifier.0));
    rules.shared.modifiers.extend(by_stat.into_values().flatten());

    rules.effects.reserve_exact(code.effects.len() + effects.len());
    let mut indices = BTreeMap::new();
    for (kind, effect, rule) in &code.effects {
        indices.insert(*kind, rules.effects.len());
        rules.effects.push((*kind, effect.clone(), rule.clone()));
    }
    // The files' new effects get their indices by name, whichever file brings them.
    let mut by_name: Vec<_> = effects.iter().map(|&(name, kind, ..)| (name, kind)).collect();
    by_name.sort_unstable();
    for (_, kind) in by_name {
        indices.entry(kind).or_insert_with(|| {
            rules.effects.push((kind, E::from_kind(kind), Rule::new()));
            rules.effects.len() - 1
        });
    }
    for &(_, kind, entry, _) in &effects {
        let labels = listed(&entry.is).iter().chain(listed(&entry.grants));
        scope.labels.extend(labels.filter_map(|name| Some((kind, scope.tags.find(name)?))));
    }
    for (name, kind, entry, file) in effects {
        scope.file = file;
        let rule = &mut rules.effects[indices[&kind]].2;
        if entry.replace == Some(true) {
            *rule = Rule::new();
        }
        scope.update_rule(rule, entry).map_err(about("effect", name))?;
        if let (Some(_), [choice]) = (&entry.group, &mut rule.spec.groups[..]) {
            choice.evicts = coded_evicts.get(&choice.group) == Some(&true);
        }
    }
    for choice in rules.effects.iter_mut().flat_map(|(.., rule)| &mut rule.spec.groups) {
        set_if_given(&mut choice.evicts, evicts.get(&choice.group).copied());
    }
    let Scope { tags, stats, signals, .. } = scope;
    Ok(Translation { rules, tags: tags.finish(), stats: stats.finish(), signals: signals.finish() })
}

fn add_ladders<E: Effect<Time: CatalogTime>>(
    rules: &mut RulesBuilder<E>,
    files: &[&Sections<E::Data>],
    scope: &Scope<E>,
) -> Result<(), RuleError> {
    let mut seen = BTreeSet::new();
    let entries = files.iter().enumerate().flat_map(|(index, file)| {
        named(&file.ladders).map(move |(name, entry)| (index, name, entry))
    });
    for (file, name, entry) in entries {
        let mut add = || {
            let tag = scope.find_tag(name, "ladders")?;
            if !seen.insert((file, tag)) {
                return Err(("ladders", format!("has a duplicate name, `{name}`")));
            }
            let index = rules.shared.ladders.iter().position(|ladder| ladder.0 == tag);
            let previous = index.map(|index| rules.shared.ladders.remove(index));
            let window = time::<E::Time>(entry.window, "window")?;
            let window = window.or(previous.as_ref().map(|ladder| ladder.2));
            let factors = entry.factors.as_ref().map(|factors| factors.0.to_vec());
            let factors = factors.or(previous.map(|ladder| ladder.1));
            let missing = |field| (field, "must be given".into());
            let ladder =
                (tag, factors.ok_or(missing("factors"))?, window.ok_or(missing("window"))?);
            rules.shared.ladders.insert(index.unwrap_or(rules.shared.ladders.len()), ladder);
            Ok(())
        };
        add().map_err(about("ladder", name))?;
    }
    Ok(())
}

/// Finds the items of a list by kind, and leaves any that code gave twice for `build` to refuse.
struct ByKind<'a, T> {
    items: &'a mut Vec<T>,
    indices: BTreeMap<u64, usize>,
}

impl<'a, T> ByKind<'a, T> {
    fn new(items: &'a mut Vec<T>, kind: fn(&T) -> u64) -> Self {
        Self { indices: items.iter().map(kind).zip(0..).collect(), items }
    }

    fn get_or(&mut self, kind: u64, default: T) -> &mut T {
        let index = *self.indices.entry(kind).or_insert_with(|| {
            self.items.push(default);
            self.items.len() - 1
        });
        &mut self.items[index]
    }
}

fn about(noun: &str, name: &str) -> impl FnOnce(Fault) -> RuleError {
    move |(field, allowed)| RuleError { subject: format!("{noun} `{name}`"), field, allowed }
}
