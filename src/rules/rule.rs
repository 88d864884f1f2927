use alloc::{boxed::Box, sync::Arc, vec::Vec};

use super::spec::{GroupChoice, RuleSpec};
use super::{
    Do, EffectRef, Instances, Level, Merge, Modifier, Reapply, ScaledModifier, StackExpiry,
    TagOrEffect, When,
};
use crate::call::Effect;
use crate::kinds::Kind;
use crate::rules::SharedData;
use crate::time::{GameTime, Span};

/// How one kind of effect behaves. Every choice has a default, so write only what differs.
///
/// A rule is checked when its [`Rules`](crate::Rules) are built.
///
/// ```
/// use statusfx::{EffectSet, Modifier, Rule, Rules};
///
/// statusfx::effects! {
///     enum Fx { Frost }
///     enum Attr: Stat { Speed }
/// }
/// // Lasts 4 s, pulses each second, and slows by 10% for each of up to three stacks.
/// let slows = Modifier::Percent(-10.0);
/// let frost = Rule::lasting(4.0).period(1.0).stacks(3).modifies(Attr::Speed, slows);
/// let rules = Rules::builder().effect(Fx::Frost, frost).build()?;
///
/// let mut orc = EffectSet::<Fx>::with_rules(&rules);
/// orc.apply(Fx::Frost);
/// orc.apply(Fx::Frost);
/// assert_eq!(orc.stat(Attr::Speed, 100), 80);
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Rule<E: Effect> {
    /// In a box, so that each of the calls which build it moves only a few words.
    pub(crate) spec: Box<RuleSpec>,
    /// The effects that the spec refers to.
    pub(crate) named: Vec<E>,
    pub(crate) data: SharedData<E>,
    /// That of each level which has its own.
    pub(crate) level_data: Vec<SharedData<E>>,
}

impl<E: Effect> Default for Rule<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Effect> Rule<E> {
    /// The default rule. It has no duration, so each application gives one.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Refusal, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let rules = Rules::builder().effect(Fx::Stun, Rule::new()).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// assert_eq!(orc.apply(Fx::Stun).result(), Err(Refusal::NoDuration));
    /// assert!(orc.apply(Fx::Stun.lasting(2.0)).is_done());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn new() -> Self {
        let (spec, data) = (RuleSpec::boxed(), SharedData::NONE);
        Self { spec, named: Vec::new(), data, level_data: Vec::new() }
    }

    /// The default rule, lasting this long unless an application says otherwise.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let rules = Rules::builder().effect(Fx::Stun, Rule::lasting(2.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Stun);
    /// orc.tick(2.0);
    /// assert!(!orc.has(Fx::Stun));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn lasting(duration: E::Time) -> Self {
        Self::new().with(|rule| rule.duration = Some(Span::duration(duration)))
    }

    /// The default rule, lasting until removed unless an application says otherwise.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Curse } }
    /// let rules = Rules::builder().effect(Fx::Curse, Rule::until_removed()).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Curse);
    /// orc.tick(86_400.0); // a day
    /// assert!(orc.has(Fx::Curse));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn until_removed() -> Self {
        Self::lasting(E::Time::ENDLESS)
    }

    /// An effect that is never held. It passes `requires`, `blocks` and `removes`, pulses once, runs
    /// its triggers, and ends. Resistance and ladders weaken that pulse.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Heal } }
    /// let rules = Rules::builder().effect(Fx::Heal, Rule::instant().potency(25.0)).build()?;
    /// let mut hero = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// hero.apply(Fx::Heal);
    /// assert!(hero.is_empty());
    /// assert_eq!(hero.events().map(|event| event.potency()).sum::<f32>(), 25.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn instant() -> Self {
        Self::new().with(|rule| rule.instant = true)
    }

    /// Gives it levels, from 1. Each [`Level`] replaces some fields of this rule, and an application
    /// picks one with [`level`](crate::Application::level). A higher level is a stronger magnitude.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Level, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let poison = Rule::lasting(12.0).period(2.0).levels([Level::new(), Level::new().period(1.0)]);
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Poison, poison).build()?);
    ///
    /// orc.apply(Fx::Poison.level(2));
    /// assert_eq!(orc.tick(12.0).map(|event| event.potency()).sum::<f32>(), 12.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn levels(mut self, levels: impl IntoIterator<Item = Level<E>>) -> Self {
        (self.spec.levels, self.level_data) =
            levels.into_iter().map(|level| (level.spec, level.data)).unzip();
        self
    }

    /// What one plain pulse deals, unless an application says otherwise. By default that is 1.
    /// Unlike strength, it leaves the modifiers alone.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let burn = Rule::lasting(3.0).period(1.0).potency(7.0);
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Burn, burn).build()?);
    ///
    /// orc.apply(Fx::Burn);
    /// assert_eq!(orc.tick(3.0).map(|event| event.potency()).sum::<f32>(), 21.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn potency(self, potency: f32) -> Self {
        self.with(|rule| rule.potency = potency)
    }

    /// Its strength unless an application says otherwise. By default that is 1. Strength scales
    /// pulses, modifiers and charges together.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let burn = Rule::lasting(3.0).period(1.0).strength(8.0);
    /// let rules = Rules::builder().effect(Fx::Burn, burn).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Burn);
    /// let damage: f32 = orc.tick(1.0).map(|event| event.potency()).sum();
    /// assert_eq!(damage, 8.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn strength(self, strength: f32) -> Self {
        self.with(|rule| rule.strength = strength)
    }

    /// Its strength may be negative, which turns its modifiers and pulses round.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Might }
    ///     enum Attr: Stat { Damage }
    /// }
    /// let might = Rule::until_removed().signed().modifies(Attr::Damage, Modifier::Add(1.0));
    /// let rules = Rules::builder().effect(Fx::Might, might).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Might.strength(-2.0));
    /// assert_eq!(orc.stat(Attr::Damage, 6), 4);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn signed(self) -> Self {
        self.with(|rule| rule.signed = true)
    }

    /// Which applications share an instance. By default all do.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Instances, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let poison = Rule::lasting(5.0).instances(Instances::PerSource);
    /// let rules = Rules::builder().effect(Fx::Poison, poison).build()?;
    /// let mut orc = EffectSet::with_rules(&rules);
    ///
    /// for caster in ["rogue", "witch", "rogue"] {
    ///     orc.apply(Fx::Poison.by(caster));
    /// }
    /// assert_eq!(orc.len(), 2);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn instances(self, instances: Instances) -> Self {
        self.with(|rule| rule.instances = instances)
    }

    /// What applying it again does to the timer. The default is [`Reapply::StrongestCounts`] or, for a rule
    /// with `stacks` or a `merge`, [`Reapply::KeepLonger`].
    ///
    /// ```
    /// use statusfx::{EffectSet, Reapply, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Haste } }
    /// let haste = Rule::lasting(4.0).reapply(Reapply::ExtendUpTo(6.0));
    /// let rules = Rules::builder().effect(Fx::Haste, haste).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Haste);
    /// orc.apply(Fx::Haste);
    /// assert_eq!(orc.get(Fx::Haste).unwrap().remaining, 6.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn reapply(self, reapply: Reapply<E::Time>) -> Self {
        self.with(|rule| rule.reapply = Some(reapply.map(Span::duration)))
    }

    /// What applying it again does to its level, strength and potency.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Merge, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let rules = Rules::builder()
    ///     .effect(Fx::Burn, Rule::lasting(4.0).merge(Merge::Strongest))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Burn.strength(9.0));
    /// orc.apply(Fx::Burn.strength(1.0));
    /// assert_eq!(orc.get(Fx::Burn).unwrap().strength, 9.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn merge(self, merge: Merge) -> Self {
        self.with(|rule| rule.merge = Some(merge))
    }

    /// Each application adds a stack, up to `limit`. By default there is only ever one.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Bleed } }
    /// let rules = Rules::builder().effect(Fx::Bleed, Rule::lasting(4.0).stacks(5)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Bleed.stacks(3));
    /// orc.apply(Fx::Bleed.stacks(3));
    /// assert_eq!(orc.stacks(Fx::Bleed), 5);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn stacks(self, limit: u32) -> Self {
        self.with(|rule| rule.stacks = limit)
    }

    /// How the stacks run out. By default all go at once.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules, StackExpiry};
    ///
    /// statusfx::effects! { enum Fx { Fury } }
    /// let fury = Rule::lasting(2.0).stacks(5).stack_expiry(StackExpiry::OneAtATime);
    /// let rules = Rules::builder().effect(Fx::Fury, fury).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Fury.stacks(3));
    /// orc.tick(2.0);
    /// assert_eq!(orc.stacks(Fx::Fury), 2);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn stack_expiry(self, stack_expiry: StackExpiry) -> Self {
        self.with(|rule| rule.stack_expiry = stack_expiry)
    }

    /// It pulses each `period`. A pulse due at the end fires before the end.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(6.0).period(2.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Poison);
    /// let pulses: f32 = orc.tick(6.0).map(|event| event.potency()).sum();
    /// assert_eq!(pulses, 3.0); // at 2, 4 and 6
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn period(self, period: E::Time) -> Self {
        self.with(|rule| rule.period = Some(Span::duration(period)))
    }

    /// It also pulses when it starts, and when an application restarts its phase.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let poison = Rule::lasting(6.0).period(2.0).pulse_on_apply();
    /// let rules = Rules::builder().effect(Fx::Poison, poison).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Poison);
    /// let pulses: f32 = orc.tick(6.0).map(|event| event.potency()).sum();
    /// assert_eq!(pulses, 4.0); // at 0, 2, 4 and 6
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn pulse_on_apply(self) -> Self {
        self.with(|rule| rule.pulse_on_apply = true)
    }

    /// Applying it again restarts the period. By default the phase is kept.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Mend } }
    /// let mend = Rule::lasting(6.0).period(2.0).restart_phase();
    /// let rules = Rules::builder().effect(Fx::Mend, mend).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Mend);
    /// orc.tick(1.5);
    /// orc.apply(Fx::Mend);
    /// let pulse = orc.tick(2.0).find(|event| event.potency() > 0.0).unwrap();
    /// assert_eq!(pulse.at.elapsed(), 3.5);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn restart_phase(self) -> Self {
        self.with(|rule| rule.restart_phase = true)
    }

    /// If it expires, is evicted, goes dormant or restarts partway through a period, it pulses for
    /// that share.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let burn = Rule::lasting(2.5).period(1.0).partial_last_pulse();
    /// let rules = Rules::builder().effect(Fx::Burn, burn).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Burn);
    /// let pulses: f32 = orc.tick(9.0).map(|event| event.potency()).sum();
    /// assert_eq!(pulses, 2.5); // two whole, and a half
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn partial_last_pulse(self) -> Self {
        self.with(|rule| rule.partial_last_pulse = true)
    }

    /// Only the highest in rank of this group counts, the newest on a tie. The rest lie dormant.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Snare, Limp }
    ///     enum Family: Group { Slows }
    /// }
    /// let slow = Rule::new().group(Family::Slows);
    /// let rules =
    ///     Rules::builder().effect(Fx::Snare, slow.clone()).effect(Fx::Limp, slow).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Snare.strength(5.0).lasting(3.0));
    /// orc.apply(Fx::Limp.strength(2.0).lasting(9.0));
    /// assert!(!orc.has(Fx::Limp));
    /// orc.tick(3.0);
    /// assert!(orc.has(Fx::Limp)); // the weaker one resumes
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn group(self, group: E::Group) -> Self {
        self.with(|rule| rule.groups.push(GroupChoice { group: group.kind(), evicts: false }))
    }

    /// This group holds one effect: a newcomer of lower rank is refused, and any other evicts.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Attack, Guard }
    ///     enum Family: Group { Stances }
    /// }
    /// let stance = Rule::until_removed().evicting_group(Family::Stances);
    /// let rules = Rules::builder()
    ///     .effect(Fx::Attack, stance.clone())
    ///     .effect(Fx::Guard, stance)
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Attack);
    /// orc.apply(Fx::Guard);
    /// assert!(orc.get(Fx::Attack).is_none());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn evicting_group(self, group: E::Group) -> Self {
        self.with(|rule| rule.groups.push(GroupChoice { group: group.kind(), evicts: true }))
    }

    /// Its rank in its group. By default the higher level wins, and then the shield with more charges
    /// left, or the greater stacks × strength × potency. Charges of a higher rank are spent first.
    ///
    /// ```
    /// use statusfx::{EffectSet, Refusal, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Feast, Snack }
    ///     enum Family: Group { Meals }
    /// }
    /// let meal = |rank| Rule::lasting(60.0).evicting_group(Family::Meals).rank(rank);
    /// let rules =
    ///     Rules::builder().effect(Fx::Feast, meal(2.0)).effect(Fx::Snack, meal(1.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Feast);
    /// assert_eq!(orc.apply(Fx::Snack).result(), Err(Refusal::Outranked));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn rank(self, rank: f32) -> Self {
        self.with(|rule| rule.rank = Some(rank))
    }

    /// Its timers wait while it is dormant. By default they run, and the pulses are skipped.
    ///
    /// ```
    /// use statusfx::{EffectSet, Instances, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Meal }
    ///     enum Family: Group { Meals }
    /// }
    /// let meal = Rule::lasting(10.0)
    ///     .instances(Instances::PerApplication)
    ///     .group(Family::Meals)
    ///     .waits_while_dormant();
    /// let rules = Rules::builder().effect(Fx::Meal, meal).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// // Two meals queue up, and last 20 s between them.
    /// orc.apply(Fx::Meal);
    /// orc.apply(Fx::Meal);
    /// orc.tick(15.0);
    /// assert_eq!(orc.get(Fx::Meal).unwrap().remaining, 5.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn waits_while_dormant(self) -> Self {
        self.with(|rule| rule.waits_while_dormant = true)
    }

    /// Labels the effect, for what blocks, removes, resists or cleanses by tag. For a tag that
    /// the entity should have, use [`grants`](Self::grants).
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Poison }
    ///     enum StatusTag: Tag { Debuff }
    /// }
    /// let rules =
    ///     Rules::builder().effect(Fx::Poison, Rule::lasting(5.0).is(StatusTag::Debuff)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Poison);
    /// orc.cleanse(StatusTag::Debuff);
    /// assert!(orc.is_empty());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn is(self, tag: E::Tag) -> Self {
        self.with(|rule| rule.is.push(tag.kind()))
    }

    /// The entity has this tag while the effect is active. It also labels the effect.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Sleep }
    ///     enum StatusTag: Tag { Helpless }
    /// }
    /// let sleep = Rule::lasting(5.0).grants(StatusTag::Helpless);
    /// let rules = Rules::builder().effect(Fx::Sleep, sleep).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Sleep);
    /// assert!(orc.has_tag(StatusTag::Helpless));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn grants(self, tag: E::Tag) -> Self {
        self.with(|rule| rule.grants.push(tag.kind()))
    }

    /// It is refused unless the entity has this tag at the time.
    ///
    /// ```
    /// use statusfx::{EffectSet, Refusal, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Rain, Shock }
    ///     enum StatusTag: Tag { Wet }
    /// }
    /// let rules = Rules::builder()
    ///     .effect(Fx::Rain, Rule::lasting(9.0).grants(StatusTag::Wet))
    ///     .effect(Fx::Shock, Rule::lasting(1.0).requires(StatusTag::Wet))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// assert_eq!(orc.apply(Fx::Shock).result(), Err(Refusal::MissingTag));
    /// orc.apply(Fx::Rain);
    /// assert!(orc.apply(Fx::Shock).is_done());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn requires(self, tag: E::Tag) -> Self {
        self.with(|rule| rule.requires.push(tag.kind()))
    }

    /// While it is active, this effect, or any effect with this tag, is refused.
    ///
    /// ```
    /// use statusfx::{EffectSet, Refusal, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Burn, Ward }
    ///     enum StatusTag: Tag { Fire }
    /// }
    /// let rules = Rules::builder()
    ///     .effect(Fx::Burn, Rule::lasting(3.0).is(StatusTag::Fire))
    ///     .effect(Fx::Ward, Rule::lasting(9.0).blocks(StatusTag::Fire))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Ward);
    /// assert_eq!(orc.apply(Fx::Burn).result(), Err(Refusal::Immune));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn blocks<Marker>(mut self, target: impl TagOrEffect<E, Marker>) -> Self {
        let selector = target.into_select().map(&mut |effect| self.refer_to(effect));
        self.with(|rule| rule.blocks.push(selector))
    }

    /// Applying it cleanses this effect, or the other effects with this tag.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Burn, Rain }
    ///     enum StatusTag: Tag { Fire }
    /// }
    /// let rules = Rules::builder()
    ///     .effect(Fx::Burn, Rule::lasting(3.0).is(StatusTag::Fire))
    ///     .effect(Fx::Rain, Rule::lasting(9.0).removes(StatusTag::Fire))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Burn);
    /// orc.apply(Fx::Rain);
    /// assert!(!orc.has(Fx::Burn));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn removes<Marker>(mut self, target: impl TagOrEffect<E, Marker>) -> Self {
        let selector = target.into_select().map(&mut |effect| self.refer_to(effect));
        self.with(|rule| rule.removes.push(selector))
    }

    /// It lies dormant while the entity has this tag.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Aura, Hush }
    ///     enum StatusTag: Tag { Silenced }
    /// }
    /// let rules = Rules::builder()
    ///     .effect(Fx::Aura, Rule::until_removed().suppressed_by(StatusTag::Silenced))
    ///     .effect(Fx::Hush, Rule::lasting(2.0).grants(StatusTag::Silenced))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Aura);
    /// orc.apply(Fx::Hush);
    /// assert!(!orc.has(Fx::Aura));
    /// orc.tick(2.0);
    /// assert!(orc.has(Fx::Aura));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn suppressed_by(self, tag: E::Tag) -> Self {
        self.with(|rule| rule.suppressed_by.push(tag.kind()))
    }

    /// While it is active, effects with this tag are applied for `factor` times their duration.
    /// The factor scales as a [`Modifier::Multiply`] does.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Stun, Grit }
    ///     enum StatusTag: Tag { Control }
    /// }
    /// let rules = Rules::builder()
    ///     .effect(Fx::Stun, Rule::lasting(4.0).is(StatusTag::Control))
    ///     .effect(Fx::Grit, Rule::until_removed().resists(StatusTag::Control, 0.75))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Grit);
    /// orc.apply(Fx::Stun);
    /// assert_eq!(orc.get(Fx::Stun).unwrap().remaining, 3.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn resists(self, tag: E::Tag, factor: f64) -> Self {
        self.resists_by(tag, Modifier::Multiply(factor))
    }

    /// As [`resists`](Self::resists), with any modifier: the factor is a stat whose base is 1.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Stun, Grit }
    ///     enum StatusTag: Tag { Control }
    /// }
    /// let stun = Rule::lasting(4.0).is(StatusTag::Control);
    /// let grit =
    ///     Rule::lasting(9.0).stacks(4).resists_by(StatusTag::Control, Modifier::Percent(-25.0));
    /// let rules = Rules::builder().effect(Fx::Stun, stun).effect(Fx::Grit, grit).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Grit.stacks(2)); // percents add up
    /// orc.apply(Fx::Stun);
    /// assert_eq!(orc.get(Fx::Stun).unwrap().remaining, 2.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn resists_by(
        self,
        tag: E::Tag,
        modifier: impl Into<ScaledModifier<E::Group, E::Tag, E::Stat>>,
    ) -> Self {
        self.with(|rule| rule.resists.push((tag.kind(), modifier.into().spec)))
    }

    /// It modifies a stat while it is active.
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Slow }
    ///     enum Attr: Stat { Speed }
    /// }
    /// let slow = Rule::lasting(2.0).modifies(Attr::Speed, Modifier::Percent(-30.0));
    /// let rules = Rules::builder().effect(Fx::Slow, slow).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Slow);
    /// assert_eq!(orc.stat(Attr::Speed, 200), 140);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn modifies(
        self,
        stat: E::Stat,
        modifier: impl Into<ScaledModifier<E::Group, E::Tag, E::Stat>>,
    ) -> Self {
        self.with(|rule| rule.modifiers.push((stat.kind(), modifier.into().spec)))
    }

    /// It holds `amount × strength` for the game to spend, whatever its stacks, and ends at zero.
    /// Applying it again fills it up to that or, with [`Merge::Sum`](crate::Merge::Sum), adds that.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Shield } }
    /// let rules =
    ///     Rules::builder().effect(Fx::Shield, Rule::lasting(30.0).charges(100.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Shield.strength(1.2));
    /// assert_eq!(orc.spend(Fx::Shield, 150), 30); // what gets through
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn charges(self, amount: f64) -> Self {
        self.with(|rule| rule.charges = Some(amount))
    }

    /// Adds a trigger, with one action or a list. They run in order, at the instant of their cause.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Frozen, Chilled } }
    /// let frozen = Rule::lasting(2.0).on(When::expired(), Do::apply(Fx::Chilled.lasting(4.0)));
    /// let rules = Rules::builder().effect(Fx::Frozen, frozen).build()?;
    ///
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Frozen);
    /// orc.tick(3.0);
    /// assert_eq!(orc.get(Fx::Chilled).unwrap().remaining, 3.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn on(mut self, when: When<E>, actions: impl IntoIterator<Item = Do<E>>) -> Self {
        let actions =
            actions.into_iter().map(|step| step.map(&mut |effect| self.refer_to(effect))).collect();
        self.with(|rule| rule.triggers.push((when.spec, actions)))
    }

    /// Gives it data of the game's own, which events and HUD rows reach.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// struct Dot {
    ///     damage: f32,
    /// }
    /// statusfx::effects! {
    ///     enum Fx { Rot }
    ///     type Data = Dot;
    /// }
    /// let rot = Rule::lasting(2.0).period(1.0).data(Dot { damage: 7.0 });
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Rot, rot).build()?);
    ///
    /// orc.apply(Fx::Rot);
    /// let mut health = 20.0;
    /// for event in orc.tick(2.0) {
    ///     health -= event.data().map_or(0.0, |dot| dot.damage * event.potency());
    /// }
    /// assert_eq!(health, 6.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn data(self, data: E::Data) -> Self {
        Self { data: SharedData::new(Arc::new(data)), ..self }
    }

    /// It is one of those that `end_source` removes, as an aura goes with its caster. Each source
    /// gets an instance of its own; for only one to count, add a [`group`](Self::group).
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Aura } }
    /// let rules =
    ///     Rules::builder().effect(Fx::Aura, Rule::until_removed().ends_with_source()).build()?;
    /// let mut squire = EffectSet::with_rules(&rules);
    ///
    /// squire.apply(Fx::Aura.by("paladin"));
    /// squire.end_source("paladin");
    /// assert!(!squire.has(Fx::Aura));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn ends_with_source(self) -> Self {
        self.with(|rule| rule.ends_with_source = true)
    }

    /// Its timers keep the store's pace, whatever the entity's
    /// [rate](crate::EffectSet::set_rate).
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stasis } }
    /// let rules =
    ///     Rules::builder().effect(Fx::Stasis, Rule::lasting(5.0).ignores_rate()).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Stasis);
    /// orc.set_rate(0.0);
    /// orc.tick(5.0);
    /// assert!(!orc.has(Fx::Stasis)); // it ends, though the orc's time stands still
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn ignores_rate(self) -> Self {
        self.with(|rule| rule.ignores_rate = true)
    }

    /// A name that it had in an earlier version of the game, so that saves and live effects carry
    /// on.
    ///
    /// ```
    /// use statusfx::{Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Venom } }
    /// // Saves that hold "Poison" load as `Fx::Venom`.
    /// let venom = Rule::lasting(5.0).formerly("Poison");
    /// assert!(Rules::builder().effect(Fx::Venom, venom).build().is_ok());
    /// ```
    pub fn formerly(self, name: &str) -> Self {
        self.with(|rule| rule.formerly.push(name.into()))
    }

    fn with(mut self, change: impl FnOnce(&mut RuleSpec)) -> Self {
        change(&mut self.spec);
        self
    }

    /// Keeps an effect for the spec to refer to.
    pub(crate) fn refer_to(&mut self, effect: &E) -> EffectRef {
        self.named.push(effect.clone());
        EffectRef { kind: effect.kind(), index: self.named.len() - 1 }
    }
}
