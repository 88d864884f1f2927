//! The calls that read a set.

use super::{EffectSet, LiveEffect, RefusalExplanation, StatExplanation};
use crate::call::{Answer, Effect, InstanceId, IntoApplication, IntoSelect};
use crate::number::Number;
use crate::rules::Modifier;

/// # Reading
impl<E: Effect, Src: Clone + PartialEq> EffectSet<E, Src> {
    /// Whether any such effect is active: present, and not dormant.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stun, Burn } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Stun.lasting(2.0));
    ///
    /// assert!(orc.has(Fx::Stun) && !orc.has(Fx::Burn));
    /// ```
    #[inline]
    pub fn has(&self, selector: impl IntoSelect<E, Src>) -> bool {
        self.view().has(selector)
    }

    /// The stacks of all such effects that are active.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Bleed } }
    /// let rules = Rules::builder().effect(Fx::Bleed, Rule::lasting(4.0).stacks(5)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// assert_eq!(orc.stacks(Fx::Bleed), 0);
    /// orc.apply(Fx::Bleed.stacks(2));
    /// assert_eq!(orc.stacks(Fx::Bleed), 2);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn stacks(&self, selector: impl IntoSelect<E, Src>) -> u32 {
        self.view().stacks(selector)
    }

    /// The first such effect that is active or, failing that, the first that is dormant.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Burn.lasting(4.0));
    /// orc.tick(1.0);
    ///
    /// let burn = orc.get(Fx::Burn).unwrap();
    /// assert_eq!((burn.remaining, burn.fill), (3.0, 0.75));
    /// ```
    pub fn get(&self, selector: impl IntoSelect<E, Src>) -> Option<LiveEffect<'_, E, Src>> {
        self.view().get(selector)
    }

    /// Every such effect, dormant ones too, in order of application.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules, Select};
    ///
    /// statusfx::effects! { enum Fx { Poison, Curse } }
    /// let mut orc = EffectSet::with_rules(&Rules::default());
    /// orc.apply(Fx::Poison.by("rogue").lasting(5.0));
    /// orc.apply(Fx::Curse.by("witch").lasting(9.0));
    ///
    /// let hers = orc.select(Select::all().by("witch"));
    /// assert!(hers.map(|live| live.effect).eq([&Fx::Curse]));
    /// ```
    pub fn select(
        &self,
        selector: impl IntoSelect<E, Src>,
    ) -> impl Iterator<Item = LiveEffect<'_, E, Src>> {
        self.view().select(selector)
    }

    /// Every effect, dormant ones too, in order of application. Re-applying keeps an effect's
    /// place.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison, Curse } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Curse.lasting(9.0));
    /// orc.apply(Fx::Poison.lasting(5.0));
    ///
    /// let icons: Vec<_> = orc.iter().map(|live| live.rule.name()).collect();
    /// assert_eq!(icons, ["Curse", "Poison"]);
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = LiveEffect<'_, E, Src>> {
        self.view().iter()
    }

    /// How many instances there are, dormant ones too.
    pub fn len(&self) -> usize {
        self.view().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.view().is_empty()
    }

    /// Whether an active effect [grants](crate::Rule::grants) this tag. For one that an effect
    /// only [is](crate::Rule::is), ask [`has`](Self::has) with [`Select::tag`](crate::Select::tag).
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Stun, Sleep }
    ///     enum Mark: Tag { Helpless }
    /// }
    /// let helpless = Rule::lasting(2.0).grants(Mark::Helpless);
    /// let rules = Rules::builder()
    ///     .effect(Fx::Stun, helpless.clone())
    ///     .effect(Fx::Sleep, helpless)
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Sleep);
    /// assert!(orc.has_tag(Mark::Helpless)); // whichever effect it comes from
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn has_tag(&self, tag: E::Tag) -> bool {
        self.view().has_tag(tag)
    }

    /// A stat's value, from the base that the game keeps. The order in which the [`Modifier`]s came
    /// makes no difference.
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Might }
    ///     enum Attr: Stat { Damage }
    /// }
    /// let might = Rule::lasting(9.0).modifies(Attr::Damage, Modifier::Percent(15.0));
    /// let rules = Rules::builder().effect(Fx::Might, might).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Might);
    ///
    /// // The answer has the type of the base.
    /// assert_eq!(orc.stat(Attr::Damage, 50.0), 57.5);
    /// assert_eq!(orc.stat(Attr::Damage, 50), 58);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn stat<N: Number>(&self, stat: E::Stat, base: N) -> N {
        self.view().stat(stat, base)
    }

    /// A stat's value over its stored [`base`](Self::base).
    #[inline]
    pub fn stat_value(&self, stat: E::Stat) -> f64 {
        self.view().stat_value(stat)
    }

    /// The base that was [set](Self::set_base) for a stat, or else the rules'
    /// [default](crate::RulesBuilder::base). It is 0 if the rules store none.
    #[inline]
    pub fn base(&self, stat: E::Stat) -> f64 {
        self.view().base(stat)
    }

    /// How a stat comes to its value over `base`: each modifier with its effect, why any does not count, and
    /// the clamp. It prints as text, and has the same facts as fields.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Slow }
    ///     enum Attr: Stat { Speed }
    /// }
    /// let slow = Rule::lasting(5.0).modifies(Attr::Speed, Modifier::Percent(-30.0));
    /// let mut orc = EffectSet::with_rules(&Rules::builder().effect(Fx::Slow, slow).build()?);
    /// orc.apply(Fx::Slow.by("witch"));
    ///
    /// let text = orc.explain_stat(Attr::Speed, 100).to_string();
    /// assert_eq!(text, "Speed is 70\n  base 100\n  -30% from Slow by \"witch\"");
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn explain_stat<N: Number>(&self, stat: E::Stat, base: N) -> StatExplanation<'_, E, Src> {
        self.view().explain_stat(stat, base)
    }

    /// Why [`apply`](Self::apply) would refuse this application now, or `None` if it would not. It prints as
    /// text, and has the same facts as fields. Ask before you apply, since a block can use up its ward.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stun, Ward } }
    /// let rules = Rules::builder()
    ///     .effect(Fx::Stun, Rule::lasting(2.0))
    ///     .effect(Fx::Ward, Rule::lasting(9.0).blocks(Fx::Stun))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Ward);
    ///
    /// assert_eq!(orc.explain_refusal(Fx::Stun).unwrap().to_string(), "Ward blocks it");
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn explain_refusal(
        &self,
        application: impl IntoApplication<E, Src>,
    ) -> Option<RefusalExplanation<'_, E, Src>> {
        self.view().explain_refusal(application)
    }

    /// What each active effect contributes to a stat, as its stacks and strength scale it.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Shred }
    ///     enum Attr: Stat { Armour }
    /// }
    /// let shred = Rule::lasting(5.0).stacks(5).modifies(Attr::Armour, Modifier::Add(-2.0));
    /// let rules = Rules::builder().effect(Fx::Shred, shred).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Shred.stacks(3));
    ///
    /// let (live, modifier) = orc.explain(Attr::Armour).next().unwrap();
    /// assert_eq!((live.effect, modifier), (&Fx::Shred, Modifier::Add(-6.0)));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn explain(
        &self,
        stat: E::Stat,
    ) -> impl Iterator<Item = (LiveEffect<'_, E, Src>, Modifier)> {
        self.view().explain(stat)
    }

    /// What [`apply`](Self::apply) would answer, by the same decision.
    ///
    /// ```
    /// use statusfx::{EffectSet, Reapply, Refusal, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Brand } }
    /// let brand = Rule::lasting(9.0).reapply(Reapply::Ignore);
    /// let rules = Rules::builder().effect(Fx::Brand, brand).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Brand);
    ///
    /// // A second cast would be wasted.
    /// assert_eq!(orc.can_apply(Fx::Brand).result(), Err(Refusal::NoChange));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn can_apply(&self, application: impl IntoApplication<E, Src>) -> Answer<InstanceId> {
        self.view().can_apply(application)
    }

    /// How fast the entity's time runs. See [`set_rate`](Self::set_rate).
    pub fn rate(&self) -> f64 {
        self.view().rate()
    }

    /// A number that changes when anything but the passing of time changes the effects: when a
    /// server has to send them again. It wraps, so compare it only for equality.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Burn.lasting(4.0));
    /// let sent = orc.revision();
    ///
    /// orc.tick(1.0);
    /// assert_eq!(orc.revision(), sent);
    /// orc.remove(Fx::Burn);
    /// assert_ne!(orc.revision(), sent);
    /// ```
    pub fn revision(&self) -> u32 {
        self.view().revision()
    }
}
