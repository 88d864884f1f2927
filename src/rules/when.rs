use alloc::vec::Vec;

use core::marker::PhantomData;

use crate::call::Effect;
use crate::event::EndReason;
use crate::kinds::Kind;
use crate::time::{Span, TimeError};

/// When a trigger fires. See [`Rule::on`](crate::Rule::on).
///
/// A dormant effect triggers nothing.
///
/// ```
/// use statusfx::{Do, EffectSet, Rule, Rules, When};
///
/// statusfx::effects! {
///     enum Fx { Sleep }
///     enum GameSignal: Signal { Damaged }
/// }
/// let sleep = Rule::lasting(30.0).on(When::signal(GameSignal::Damaged), [Do::end()]);
/// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Sleep, sleep).build()?);
///
/// orc.apply(Fx::Sleep);
/// orc.signal(GameSignal::Damaged);
/// assert!(!orc.has(Fx::Sleep));
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct When<E: Effect> {
    pub(crate) spec: WhenSpec,
    effect: PhantomData<fn() -> E>,
}

#[derive(Clone, Debug)]
pub(crate) struct WhenSpec {
    pub cause: Cause,
    pub has: Vec<u64>,
    pub lacks: Vec<u64>,
    pub cooldown: Option<Result<Span, TimeError>>,
    pub min_amount: Option<f32>,
    pub every: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Started,
    Applied,
    Pulsed,
    /// For this reason or, with none, for any.
    Ended(Option<EndReason>),
    Stacks(u32),
    Blocked,
    Signal(u64),
}

impl Cause {
    /// Whether an effect's own timer can bring it about.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Pulsed | Self::Ended(_))
    }
}

impl<E: Effect> When<E> {
    pub(crate) fn new(cause: Cause) -> Self {
        let (has, lacks) = (Vec::new(), Vec::new());
        let spec = WhenSpec { cause, has, lacks, cooldown: None, min_amount: None, every: 1 };
        Self { spec, effect: PhantomData }
    }

    /// A new instance begins.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Frozen, Hardy } }
    /// let frozen = Rule::lasting(2.0).on(When::started(), [Do::apply(Fx::Hardy.lasting(60.0))]);
    /// let rules = Rules::builder().effect(Fx::Frozen, frozen).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Frozen);
    /// assert!(orc.has(Fx::Hardy));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn started() -> Self {
        Self::new(Cause::Started)
    }

    /// It begins, or is applied again.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Bleed } }
    /// let bleed = Rule::lasting(4.0).stacks(9).on(When::applied(), [Do::pulse()]);
    /// let rules = Rules::builder().effect(Fx::Bleed, bleed).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Bleed);
    /// orc.apply(Fx::Bleed);
    /// let damage: f32 = orc.events().map(|event| event.potency()).sum();
    /// assert_eq!(damage, 1.0 + 2.0); // a pulse for each cut, with the stacks so far
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn applied() -> Self {
        Self::new(Cause::Applied)
    }

    /// It pulses. The amount is the pulse's weight.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Agony } }
    /// let agony =
    ///     Rule::lasting(3.0).period(1.0).stacks(9).on(When::pulsed(), [Do::add_stacks(1)]);
    /// let rules = Rules::builder().effect(Fx::Agony, agony).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Agony);
    /// let damage: f32 = orc.tick(3.0).map(|event| event.potency()).sum();
    /// assert_eq!(damage, 1.0 + 2.0 + 3.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn pulsed() -> Self {
        Self::new(Cause::Pulsed)
    }

    /// Its time runs out.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Doom } }
    /// let doom = Rule::lasting(10.0).strength(99.0).on(When::expired(), [Do::pulse()]);
    /// let rules = Rules::builder().effect(Fx::Doom, doom).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Doom); // harmless if it is cleansed in time
    /// let damage: f32 = orc.tick(10.0).map(|event| event.potency()).sum();
    /// assert_eq!(damage, 99.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn expired() -> Self {
        Self::ended_by(EndReason::Expired)
    }

    /// It ends for any reason but a swap of rules.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Rage, Weary } }
    /// let rage = Rule::lasting(9.0).on(When::ended(), [Do::apply(Fx::Weary.lasting(5.0))]);
    /// let rules = Rules::builder().effect(Fx::Rage, rage).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Rage);
    /// orc.remove(Fx::Rage);
    /// assert!(orc.has(Fx::Weary));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn ended() -> Self {
        Self::new(Cause::Ended(None))
    }

    /// It ends for this reason, which cannot be [`Retired`](EndReason::Retired).
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, EndReason, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Hex, Backlash } }
    /// let punish = Do::apply(Fx::Backlash.potency(40.0));
    /// let hex = Rule::lasting(9.0).on(When::ended_by(EndReason::Cleansed), punish);
    /// let rules = Rules::builder().effect(Fx::Hex, hex).effect(Fx::Backlash, Rule::instant()).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Hex);
    /// orc.cleanse(Fx::Hex);
    /// assert_eq!(orc.events().map(|event| event.potency()).sum::<f32>(), 40.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn ended_by(reason: EndReason) -> Self {
        Self::new(Cause::Ended(Some(reason)))
    }

    /// Its stacks rise to `count` or past it. A trigger that ends its effect, and was held back
    /// by dormancy or a condition, gets another turn at each later application.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Static } }
    /// let burst = [Do::pulse(), Do::end()];
    /// let charge = Rule::lasting(9.0).stacks(3).on(When::stacks(3), burst);
    /// let rules = Rules::builder().effect(Fx::Static, charge).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Static.stacks(2));
    /// orc.apply(Fx::Static);
    /// assert_eq!(orc.events().map(|event| event.potency()).sum::<f32>(), 3.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn stacks(count: u32) -> Self {
        Self::new(Cause::Stacks(count))
    }

    /// It [blocks](crate::Rule::blocks) an application, whose source is the other party.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Charm, Hex }
    ///     enum StatusTag: Tag { Debuff }
    /// }
    /// let charm =
    ///     Rule::until_removed().blocks(StatusTag::Debuff).on(When::blocked(), [Do::end()]);
    /// let hex = Rule::lasting(9.0).is(StatusTag::Debuff);
    /// let rules = Rules::builder().effect(Fx::Charm, charm).effect(Fx::Hex, hex).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Charm);
    /// assert!(!orc.apply(Fx::Hex).is_done()); // this uses up the charm
    /// assert!(orc.apply(Fx::Hex).is_done());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn blocked() -> Self {
        Self::new(Cause::Blocked)
    }

    /// The game sends the entity this [`Signal`](crate::Signal).
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Regen }
    ///     enum GameSignal: Signal { TurnStart }
    /// }
    /// let regen = Rule::until_removed().on(When::signal(GameSignal::TurnStart), [Do::pulse()]);
    /// let rules = Rules::builder().effect(Fx::Regen, regen).build()?;
    /// let mut troll = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// troll.apply(Fx::Regen.strength(4.0));
    /// troll.signal(GameSignal::TurnStart);
    /// assert_eq!(troll.events().map(|event| event.potency()).sum::<f32>(), 4.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn signal(signal: E::Signal) -> Self {
        Self::new(Cause::Signal(signal.kind()))
    }

    /// Only if the entity has this tag.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Rain, Spark, Stun }
    ///     enum StatusTag: Tag { Wet }
    /// }
    /// let rain = Rule::lasting(9.0).grants(StatusTag::Wet);
    /// let stun = [Do::apply(Fx::Stun.lasting(2.0))];
    /// let spark = Rule::lasting(1.0).on(When::applied().if_has(StatusTag::Wet), stun);
    /// let rules = Rules::builder().effect(Fx::Rain, rain).effect(Fx::Spark, spark).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Spark);
    /// assert!(!orc.has(Fx::Stun));
    /// orc.apply(Fx::Rain);
    /// orc.apply(Fx::Spark);
    /// assert!(orc.has(Fx::Stun));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn if_has(mut self, tag: E::Tag) -> Self {
        self.spec.has.push(tag.kind());
        self
    }

    /// Only if the entity lacks this tag.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Sleep, Drug }
    ///     enum StatusTag: Tag { Drugged }
    ///     enum GameSignal: Signal { Noise }
    /// }
    /// let wakes = When::signal(GameSignal::Noise).if_lacks(StatusTag::Drugged);
    /// let rules = Rules::builder()
    ///     .effect(Fx::Sleep, Rule::lasting(30.0).on(wakes, [Do::end()]))
    ///     .effect(Fx::Drug, Rule::lasting(9.0).grants(StatusTag::Drugged))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Sleep);
    /// orc.apply(Fx::Drug);
    /// orc.signal(GameSignal::Noise);
    /// assert!(orc.has(Fx::Sleep));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn if_lacks(mut self, tag: E::Tag) -> Self {
        self.spec.lacks.push(tag.kind());
        self
    }

    /// After it fires, not again for this long. Each instance has its own cooldown. If the instance
    /// ends first, the next instance of the effect waits for the rest, unless the cooldown is endless.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Thorns }
    ///     enum GameSignal: Signal { Hit }
    /// }
    /// let thorns =
    ///     Rule::until_removed().on(When::signal(GameSignal::Hit).cooldown(2.0), [Do::pulse()]);
    /// let rules = Rules::builder().effect(Fx::Thorns, thorns).build()?;
    /// let mut druid = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// druid.apply(Fx::Thorns);
    /// assert!(druid.signal(GameSignal::Hit).is_done());
    /// assert!(!druid.signal(GameSignal::Hit).is_done());
    /// druid.tick(2.0);
    /// assert!(druid.signal(GameSignal::Hit).is_done());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn cooldown(mut self, cooldown: E::Time) -> Self {
        self.spec.cooldown = Some(Span::duration(cooldown));
        self
    }

    /// Only if the amount of the signal, or the weight of the pulse, is at least this.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, Signal, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Sleep }
    ///     enum GameSignal: Signal { Damaged }
    /// }
    /// let sleep =
    ///     Rule::lasting(30.0).on(When::signal(GameSignal::Damaged).min_amount(5.0), Do::end());
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Sleep, sleep).build()?);
    ///
    /// orc.apply(Fx::Sleep);
    /// orc.signal(Signal::new(GameSignal::Damaged).amount(2.0));
    /// assert!(orc.has(Fx::Sleep));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn min_amount(mut self, amount: f32) -> Self {
        self.spec.min_amount = Some(amount);
        self
    }

    /// Only every `count`th time that its other conditions hold. Each instance counts for itself.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Flourish }
    ///     enum GameSignal: Signal { CardPlayed }
    /// }
    /// let rule =
    ///     Rule::until_removed().on(When::signal(GameSignal::CardPlayed).every(5), Do::pulse());
    /// let mut hero = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Flourish, rule).build()?);
    ///
    /// hero.apply(Fx::Flourish);
    /// for _card in 0..12 {
    ///     hero.signal(GameSignal::CardPlayed);
    /// }
    /// assert_eq!(hero.events().map(|event| event.potency()).sum::<f32>(), 2.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn every(mut self, count: u32) -> Self {
        self.spec.every = count;
        self
    }
}
