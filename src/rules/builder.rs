use alloc::{sync::Arc, vec::Vec};
use core::ops::RangeInclusive;

use super::compile::{KindNames, TypeNames, compile};
use super::spec::SharedSpec;
use super::{CompiledRule, CompiledRules, Grouping, Rule, RuleError, Rules, ScaledModifier};
use crate::call::Effect;
use crate::kinds::Kind;
use crate::rules::SharedData;
use crate::time::Span;

/// Gathers [`Rules`], and checks them all in [`build`](Self::build).
///
/// ```
/// use statusfx::{Rule, Rules};
///
/// statusfx::effects! { enum Fx { Poison, Stun } }
/// let rules = Rules::builder()
///     .effect(Fx::Poison, Rule::lasting(5.0).period(1.0))
///     .effect(Fx::Stun, Rule::lasting(2.0))
///     .build()?;
/// assert_eq!(rules.iter().count(), 2);
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RulesBuilder<E: Effect> {
    /// Each with its kind, and a value of that kind if there is one.
    pub(crate) effects: Vec<(u64, Option<E>, Rule<E>)>,
    pub(crate) shared: SharedSpec,
}

impl<E: Effect> RulesBuilder<E> {
    pub(super) fn new() -> Self {
        Self { effects: Vec::new(), shared: SharedSpec::default() }
    }

    /// Sets the rule for `effect`'s kind.
    ///
    /// ```
    /// use statusfx::{Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn { damage: u32 } as payload } }
    /// // The fields make no difference: one rule serves every burn.
    /// let rules = Rules::builder().effect(Fx::Burn { damage: 0 }, Rule::lasting(3.0)).build()?;
    /// assert_eq!(rules.get(&Fx::Burn { damage: 9 }).unwrap().duration(), Some(3.0));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn effect(mut self, effect: E, rule: Rule<E>) -> Self {
        self.effects.push((effect.kind(), Some(effect), rule));
        self
    }

    /// Diminishing returns: successive effects with this tag last `factors` times their duration,
    /// and stay at the last factor. The ladder resets `window` after the last of them ends.
    ///
    /// ```
    /// use statusfx::{EffectSet, Refusal, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Stun }
    ///     enum StatusTag: Tag { Control }
    /// }
    /// let rules = Rules::builder()
    ///     .effect(Fx::Stun, Rule::lasting(4.0).is(StatusTag::Control))
    ///     .ladder(StatusTag::Control, [1.0, 0.5, 0.0], 15.0)
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Stun);
    /// orc.tick(4.0);
    /// orc.apply(Fx::Stun);
    /// assert_eq!(orc.get(Fx::Stun).unwrap().remaining, 2.0);
    /// assert_eq!(orc.apply(Fx::Stun).result(), Err(Refusal::Immune));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn ladder(mut self, tag: E::Tag, factors: impl Into<Vec<f64>>, window: E::Time) -> Self {
        self.shared.ladders.push((tag.kind(), factors.into(), Span::duration(window)));
        self
    }

    /// Keeps a stat within `range`, whatever its base and modifiers.
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Slow }
    ///     enum Attr: Stat { Speed }
    /// }
    /// let slow = Rule::lasting(2.0).modifies(Attr::Speed, Modifier::Percent(-90.0));
    /// let rules =
    ///     Rules::builder().effect(Fx::Slow, slow).clamp(Attr::Speed, 25.0..=300.0).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Slow);
    /// assert_eq!(orc.stat(Attr::Speed, 100), 25);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn clamp(mut self, stat: E::Stat, range: RangeInclusive<f64>) -> Self {
        self.shared.clamps.push((stat.kind(), range));
        self
    }

    /// Gives a stat a stored base, which is `default` until an entity's own is
    /// [set](crate::EffectSet::set_base). [`stat_value`](crate::EffectSet::stat_value) reads the stat over it.
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Might }
    ///     enum Attr: Stat { Strength }
    /// }
    /// let might = Rule::lasting(9.0).modifies(Attr::Strength, Modifier::Percent(50.0));
    /// let rules = Rules::builder().base(Attr::Strength, 10.0).effect(Fx::Might, might).build()?;
    /// let mut hero = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// hero.apply(Fx::Might);
    /// assert_eq!(hero.stat_value(Attr::Strength), 15.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[doc(alias = "attribute")]
    pub fn base(mut self, stat: E::Stat, default: f64) -> Self {
        self.shared.bases.push((stat.kind(), default));
        self
    }

    /// Gives every entity this modifier, as one stack of strength 1 would. With
    /// [`per_stat`](crate::Modifier::per_stat), it derives one stat from another.
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Might }
    ///     enum Attr: Stat { Strength, Attack }
    /// }
    /// let rules = Rules::<Fx>::builder()
    ///     .base(Attr::Strength, 10.0)
    ///     .base(Attr::Attack, 5.0)
    ///     .modifier(Attr::Attack, Modifier::Add(2.0).per_stat(Attr::Strength))
    ///     .build()?;
    ///
    /// assert_eq!(EffectSet::<Fx>::with_rules(&rules).stat_value(Attr::Attack), 25.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn modifier(
        mut self,
        stat: E::Stat,
        modifier: impl Into<ScaledModifier<E::Group, E::Tag, E::Stat>>,
    ) -> Self {
        self.shared.modifiers.push((stat.kind(), modifier.into().spec));
        self
    }

    /// An effect that is or grants `child` then is or grants `parent` too. So whatever matches the parent
    /// matches all its descendants.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Venom, Ward }
    ///     enum StatusTag: Tag { Debuff, Poison }
    /// }
    /// let rules = Rules::builder()
    ///     .parent_tag(StatusTag::Poison, StatusTag::Debuff)
    ///     .effect(Fx::Venom, Rule::lasting(9.0).is(StatusTag::Poison))
    ///     .effect(Fx::Ward, Rule::lasting(9.0).blocks(StatusTag::Debuff))
    ///     .build()?;
    /// let mut hero = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// hero.apply(Fx::Ward);
    /// assert!(!hero.apply(Fx::Venom).is_done());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[doc(alias = "tag hierarchy")]
    pub fn parent_tag(mut self, child: E::Tag, parent: E::Tag) -> Self {
        self.shared.parent_tags.push((child.kind(), parent.kind()));
        self
    }

    /// Makes each change of this stat on an entity a [`Change::StatChanged`](crate::Change), so that
    /// the game need not read it on every frame.
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Slow }
    ///     enum Attr: Stat { Speed }
    /// }
    /// let slow = Rule::lasting(2.0).modifies(Attr::Speed, Modifier::Percent(-50.0));
    /// let rules = Rules::builder().effect(Fx::Slow, slow).watch(Attr::Speed).build()?;
    /// let (mut orc, mut speed) = (EffectSet::<Fx>::with_rules(&rules), 8.0);
    ///
    /// orc.apply(Fx::Slow);
    /// for event in orc.tick(1.0) {
    ///     speed = event.stat(Attr::Speed, 8.0).unwrap_or(speed);
    /// }
    /// assert_eq!(speed, 4.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn watch(mut self, stat: E::Stat) -> Self {
        self.shared.watched.push(stat.kind());
        self
    }

    /// Sets how a group picks the members that count.
    ///
    /// ```
    /// use statusfx::{EffectSet, Grouping, Instances, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Buff }
    ///     enum Family: Group { Slots }
    /// }
    /// let buff = Rule::lasting(9.0).instances(Instances::PerApplication);
    /// let rules = Rules::builder()
    ///     .effect(Fx::Buff, buff.evicting_group(Family::Slots))
    ///     .grouping(Family::Slots, Grouping { size: 4, ..Grouping::default() })
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// for _ in 0..5 {
    ///     orc.apply(Fx::Buff);
    /// }
    /// assert_eq!(orc.len(), 4); // the oldest went
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn grouping(mut self, group: E::Group, grouping: Grouping) -> Self {
        self.shared.groupings.push((group.kind(), grouping));
        self
    }

    /// Checks everything.
    ///
    /// ```
    /// use statusfx::{Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let burn = Rule::lasting(3.0).pulse_on_apply();
    /// let error = Rules::builder().effect(Fx::Burn, burn).build().unwrap_err();
    /// assert_eq!(error.to_string(), "effect `Burn`: `pulse_on_apply` needs a `period`");
    /// ```
    ///
    /// # Errors
    ///
    /// Names the first value that is out of range, or that makes no sense beside another.
    pub fn build(self) -> Result<Rules<E>, RuleError> {
        let type_names = TypeNames {
            effects: KindNames::of::<E>(),
            tags: KindNames::of::<E::Tag>(),
            stats: KindNames::of::<E::Stat>(),
            groups: KindNames::of::<E::Group>(),
            signals: KindNames::of::<E::Signal>(),
        };
        let specs: Vec<_> =
            self.effects.iter().map(|(kind, _, rule)| (*kind, &*rule.spec)).collect();
        let table = compile(&specs, &self.shared, &type_names)?;

        let (count, rule_count) = (table.effects.len(), table.all.len());
        let (mut effects, mut named) = (alloc::vec![None; count], alloc::vec![Vec::new(); count]);
        let mut data = alloc::vec![SharedData::NONE; rule_count];
        for (kind, effect, rule) in self.effects {
            let first: &CompiledRule = table.first_level(table.effects.get(kind));
            for level in 1..=first.levels {
                let own =
                    rule.level_data.get(usize::from(level - 1)).filter(|data| data.get().is_some());
                data[table.nearest_level(first, level).index as usize] =
                    own.unwrap_or(&rule.data).clone();
            }
            (effects[first.effect_index as usize], named[first.effect_index as usize]) =
                (effect, rule.named);
        }
        Ok(Rules(Arc::new(CompiledRules { table, effects, named, data })))
    }
}
