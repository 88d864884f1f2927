use alloc::{sync::Arc, vec::Vec};
use core::{fmt, ops::Deref};

use super::compiled::Targets;
use super::{CompiledRule, EffectRef, RuleInfo, RuleTable, RulesBuilder};
use crate::call::{Application, Effect, SelectorKind};
use crate::kinds::{Kind, name_of};
use crate::refusal::Refusal;
use crate::rules::SharedData;

/// The checked rules for an effect type: a shared handle, cheap to clone.
///
/// A kind that is not listed has the default [`Rule`](crate::Rule), and `Rules::default()` lists
/// none.
///
/// ```
/// use statusfx::{EffectSet, Rule, Rules};
///
/// statusfx::effects! { enum Fx { Poison } }
/// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0).period(1.0)).build()?;
///
/// let mut orc = EffectSet::<Fx>::with_rules(&rules);
/// orc.apply(Fx::Poison);
/// assert_eq!(orc.tick(60.0).map(|event| event.potency()).sum::<f32>(), 5.0);
///
/// let error = Rules::builder().effect(Fx::Poison, Rule::new().stacks(0)).build().unwrap_err();
/// assert_eq!(error.to_string(), "effect `Poison`: `stacks` must be at least 1");
/// # Ok::<(), statusfx::RuleError>(())
/// ```
pub struct Rules<E: Effect>(pub(super) Arc<CompiledRules<E>>);

impl<E: Effect> Rules<E> {
    /// Starts from no rules.
    pub fn builder() -> RulesBuilder<E> {
        RulesBuilder::new()
    }

    /// The rule for `effect`'s kind, if these list one.
    pub fn get(&self, effect: &E) -> Option<RuleInfo<'_, E>> {
        let rule = self.0.rule(effect);
        rule.listed.then_some(RuleInfo { rule, rules: &self.0 })
    }

    /// Every rule that these list: in the order of the enum, then as files name them.
    pub fn iter(&self) -> impl Iterator<Item = RuleInfo<'_, E>> {
        self.0.listed().map(|rule| RuleInfo { rule, rules: &self.0 })
    }

    #[inline]
    pub(crate) fn compiled(&self) -> &CompiledRules<E> {
        &self.0
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[cfg(feature = "bevy")]
impl<E: Effect> Rules<E> {
    /// A placeholder for rules that are not loaded yet. Any effect can be read under it.
    pub(crate) fn placeholder() -> Self {
        let mut rules = Self::default();
        let compiled = Arc::get_mut(&mut rules.0).expect("it was just built");
        compiled.table.all.iter_mut().for_each(|rule| rule.stack_limit = u32::MAX);
        (compiled.table.is_placeholder, compiled.table.takes_any_kind) = (true, true);
        rules
    }

    /// Whether a trigger can aim an effect at another party.
    pub(crate) fn can_aim(&self) -> bool {
        let triggers = self.0.all.iter().flat_map(|rule| &rule.triggers);
        triggers
            .flat_map(|trigger| &trigger.actions)
            .any(|step| matches!(step.action, super::Action::Aim(_)))
    }
}

impl<E: Effect> Default for Rules<E> {
    fn default() -> Self {
        Self::builder().build().expect("no rule, so no error")
    }
}

impl<E: Effect> Clone for Rules<E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        // Snapshots nearly always share the rules already, and the count is contended.
        if !self.is(source) {
            *self = source.clone();
        }
    }
}

impl<E: Effect> fmt::Debug for Rules<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The table, with the game's own values beside it.
pub(crate) struct CompiledRules<E: Effect> {
    pub(super) table: RuleTable,
    /// By index. It is `None` if no value was given for the rule.
    pub(super) effects: Vec<Option<E>>,
    /// By index: the effects that the rule refers to.
    pub(super) named: Vec<Vec<E>>,
    /// By index in the table, since each level may have its own.
    pub(super) data: Vec<SharedData<E>>,
}

impl<E: Effect> Deref for CompiledRules<E> {
    type Target = RuleTable;

    #[inline]
    fn deref(&self) -> &RuleTable {
        &self.table
    }
}

impl<E: Effect> CompiledRules<E> {
    /// Level 1 of an effect's rule.
    #[inline]
    pub fn rule(&self, effect: &E) -> &CompiledRule {
        self.first_level(self.table.effects.of(effect))
    }

    /// The rule of an application's effect, at its level.
    #[inline]
    pub fn rule_for<Src>(
        &self,
        application: &Application<E, Src>,
    ) -> Result<&CompiledRule, Refusal> {
        let index = self.table.effects.of(&application.effect);
        if index.is_none() && !self.takes_any_kind {
            return Err(Refusal::UnknownEffect);
        }
        self.at_level(self.first_level(index), application.level).ok_or(Refusal::BadLevel)
    }

    /// The value that a rule was given for.
    pub fn effect(&self, rule: &CompiledRule) -> Option<&E> {
        self.effects.get(rule.effect_index as usize)?.as_ref()
    }

    pub fn named(&self, by: &CompiledRule, effect: EffectRef) -> &E {
        &self.named[by.effect_index as usize][effect.index]
    }

    #[inline]
    pub fn data(&self, rule: &CompiledRule) -> &SharedData<E> {
        &self.data[rule.index as usize]
    }

    /// The same for an event to keep. This does nothing in a game with no data.
    #[inline]
    pub fn share_data(&self, rule: &CompiledRule) -> SharedData<E> {
        if SharedData::<E>::is_in_use() { self.data(rule).clone() } else { SharedData::NONE }
    }

    /// The tag with this index, unless only a file knows it.
    pub fn tag(&self, index: usize) -> Option<E::Tag> {
        E::Tag::from_kind(self.tags.kind(index))
    }

    #[inline]
    pub fn stat(&self, index: usize) -> Option<E::Stat> {
        E::Stat::from_kind(self.stats.kind(index))
    }

    /// Whether `effect` can have changed `stat`. A change of level may have removed the modifier.
    #[inline]
    pub fn can_change(&self, effect: &E, stat: usize) -> bool {
        RuleTable::stat_bit(stat) & !self.rule(effect).stats_of_any_level == 0
    }

    /// Whether `targets`, which belong to the rule `by`, take in an effect.
    pub fn is_target(&self, effect: &E, targets: &Targets, by: &CompiledRule) -> bool {
        targets.tags.intersects(&self.rule(effect).labels) || self.is_named(effect, targets, by)
    }

    /// Whether `targets` has `effect` by name, and not only by a tag.
    pub fn is_named(&self, effect: &E, targets: &Targets, by: &CompiledRule) -> bool {
        targets.effects.iter().any(|selector| {
            selector.kind == SelectorKind::Kind(effect.kind())
                && selector.effect.is_none_or(|named| self.named(by, named).same_as(effect))
        })
    }

    /// The effect as these rules know it, perhaps by a new name; `None` if they have retired it.
    pub fn successor(&self, effect: &E) -> Option<E> {
        let may_be_renamed = !self.rule(effect).listed && !self.renamed.is_empty();
        let name = may_be_renamed.then(|| name_of::<E>(effect.kind()));
        match name.and_then(|name| self.renamed.get(&*name)) {
            Some(&kind) => self.effect(self.find(kind)?).cloned(),
            None => self.find(effect.kind()).map(|_| effect.clone()),
        }
    }
}
