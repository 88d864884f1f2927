use crate::call::{Application, Effect, Select};
use crate::time::{Span, TimeError};

/// What a trigger does. See [`Rule::on`](crate::Rule::on).
///
/// ```
/// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
///
/// statusfx::effects! { enum Fx { Chill, Frozen } }
/// let freeze = [Do::end(), Do::apply(Fx::Frozen.lasting(2.0))];
/// let chill = Rule::lasting(4.0).stacks(5).on(When::stacks(5), freeze);
/// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Chill, chill).build()?);
///
/// orc.apply(Fx::Chill.stacks(4));
/// orc.apply(Fx::Chill);
/// assert!(orc.has(Fx::Frozen) && !orc.has(Fx::Chill));
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Do<E> {
    pub(crate) action: Action<E>,
    /// Whose timer it changes, and whose remaining time its share is of. `None` is this effect.
    pub(crate) target: Option<Select<E>>,
    pub(crate) of: Option<Select<E>>,
    pub(crate) times_strength: bool,
    pub(crate) times_amount: bool,
    pub(crate) inherits_level: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Action<E> {
    Apply(Application<E>),
    Aim(Application<E>),
    Remove(Select<E>),
    End,
    AddStacks(i32),
    AddCharges(f64),
    Pulse,
    Shorten(TimeAmount),
    Extend(TimeAmount),
}

/// How far an action moves a timer.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TimeAmount {
    Fixed(Result<Span, TimeError>),
    Share(f64),
}

/// A lone action needs no list.
impl<E> IntoIterator for Do<E> {
    type Item = Self;
    type IntoIter = core::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        core::iter::once(self)
    }
}

impl<E: Effect> Do<E> {
    pub(crate) fn new(action: Action<E>) -> Self {
        Self {
            action,
            target: None,
            of: None,
            times_strength: false,
            times_amount: false,
            inherits_level: false,
        }
    }

    /// Applies an effect to the same entity, credited to this effect's source.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Drowsy, Sleep } }
    /// let drowsy = Rule::lasting(3.0).on(When::expired(), [Do::apply(Fx::Sleep.lasting(9.0))]);
    /// let rules = Rules::builder().effect(Fx::Drowsy, drowsy).build()?;
    /// let mut orc = EffectSet::with_rules(&rules);
    ///
    /// orc.apply(Fx::Drowsy.by("witch"));
    /// orc.tick(3.0);
    /// assert_eq!(orc.get(Fx::Sleep).unwrap().source, Some(&"witch"));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn apply(application: impl Into<Application<E>>) -> Self {
        Self::new(Action::Apply(application.into()))
    }

    /// Aims an effect at the other party: that of a signal or a block, or else this effect's
    /// source. It comes back as an event, ready to apply.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, Signal, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Thorns, Bleed }
    ///     enum GameSignal: Signal { Hit }
    /// }
    /// let prick = [Do::aim(Fx::Bleed.lasting(3.0))];
    /// let thorns = Rule::until_removed().on(When::signal(GameSignal::Hit), prick);
    /// let rules = Rules::builder().effect(Fx::Thorns, thorns).build()?;
    /// let (mut druid, mut orc) = (EffectSet::with_rules(&rules), EffectSet::with_rules(&rules));
    ///
    /// druid.apply(Fx::Thorns);
    /// druid.signal(Signal::new(GameSignal::Hit).party("orc"));
    /// for event in druid.events() {
    ///     if let Some((&"orc", bleed)) = event.aimed() {
    ///         orc.apply(bleed.by("druid"));
    ///     }
    /// }
    /// assert!(orc.has(Fx::Bleed));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn aim(application: impl Into<Application<E>>) -> Self {
        Self::new(Action::Aim(application.into()))
    }

    /// Removes effects from the same entity.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Antidote, Poison } }
    /// let antidote = Rule::lasting(9.0).period(3.0).on(When::pulsed(), [Do::remove(Fx::Poison)]);
    /// let rules = Rules::builder().effect(Fx::Antidote, antidote).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Poison.lasting(60.0));
    /// orc.apply(Fx::Antidote);
    /// orc.tick(3.0);
    /// assert!(!orc.has(Fx::Poison));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn remove(selector: impl Into<Select<E>>) -> Self {
        Self::new(Action::Remove(selector.into()))
    }

    /// Removes this instance.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Stealth }
    ///     enum GameSignal: Signal { Attack }
    /// }
    /// let stealth = Rule::until_removed().on(When::signal(GameSignal::Attack), [Do::end()]);
    /// let rules = Rules::builder().effect(Fx::Stealth, stealth).build()?;
    /// let mut rogue = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// rogue.apply(Fx::Stealth);
    /// rogue.signal(GameSignal::Attack);
    /// assert!(!rogue.has(Fx::Stealth));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn end() -> Self {
        Self::new(Action::End)
    }

    /// Adds stacks to this instance, or takes them off. With none left it ends.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Weak }
    ///     enum GameSignal: Signal { TurnEnd }
    /// }
    /// let wears_off = [Do::add_stacks(-1)];
    /// let weak =
    ///     Rule::until_removed().stacks(99).on(When::signal(GameSignal::TurnEnd), wears_off);
    /// let rules = Rules::builder().effect(Fx::Weak, weak).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Weak.stacks(2));
    /// orc.signal(GameSignal::TurnEnd);
    /// assert_eq!(orc.stacks(Fx::Weak), 1);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn add_stacks(count: i32) -> Self {
        Self::new(Action::AddStacks(count))
    }

    /// Adds charges to this instance, or takes them off. With none left it ends.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Barrier } }
    /// let decays = [Do::add_charges(-10.0)];
    /// let barrier = Rule::until_removed().charges(50.0).period(1.0).on(When::pulsed(), decays);
    /// let rules = Rules::builder().effect(Fx::Barrier, barrier).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Barrier);
    /// orc.tick(2.0);
    /// assert_eq!(orc.get(Fx::Barrier).unwrap().charges, Some(30.0));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn add_charges(amount: f64) -> Self {
        Self::new(Action::AddCharges(amount))
    }

    /// Makes this effect pulse, whether or not it has a period.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Caltrops }
    ///     enum GameSignal: Signal { Moved }
    /// }
    /// let caltrops = Rule::lasting(9.0).on(When::signal(GameSignal::Moved), [Do::pulse()]);
    /// let rules = Rules::builder().effect(Fx::Caltrops, caltrops).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Caltrops.strength(2.0));
    /// orc.signal(GameSignal::Moved);
    /// assert_eq!(orc.events().map(|event| event.potency()).sum::<f32>(), 2.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn pulse() -> Self {
        Self::new(Action::Pulse)
    }

    /// Takes time off this effect, or off its [`target`](Self::target). A timer that reaches zero
    /// expires.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Fright }
    ///     enum GameSignal: Signal { Struck }
    /// }
    /// let fright = Rule::lasting(20.0).on(When::signal(GameSignal::Struck), Do::shorten(5.0));
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Fright, fright).build()?);
    ///
    /// orc.apply(Fx::Fright);
    /// orc.signal(GameSignal::Struck);
    /// assert_eq!(orc.get(Fx::Fright).unwrap().remaining, 15.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn shorten(by: E::Time) -> Self {
        Self::new(Action::Shorten(TimeAmount::Fixed(Span::duration(by))))
    }

    /// Adds time to this effect, or to its [`target`](Self::target).
    pub fn extend(by: E::Time) -> Self {
        Self::new(Action::Extend(TimeAmount::Fixed(Span::duration(by))))
    }

    /// As [`shorten`](Self::shorten), by a share of this effect's remaining time.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Fire, Water } }
    /// let water = Rule::lasting(60.0).on(When::applied(), Do::shorten_share(0.5).target(Fx::Fire));
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Water, water).build()?);
    ///
    /// orc.apply(Fx::Fire.lasting(100.0));
    /// orc.apply(Fx::Water); // half of its own 60 comes off the fire
    /// assert_eq!(orc.get(Fx::Fire).unwrap().remaining, 70.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn shorten_share(share: f64) -> Self {
        Self::new(Action::Shorten(TimeAmount::Share(share)))
    }

    /// As [`extend`](Self::extend), by a share of this effect's remaining time.
    pub fn extend_share(share: f64) -> Self {
        Self::new(Action::Extend(TimeAmount::Share(share)))
    }

    /// Makes a timer action change these effects, in place of this one.
    pub fn target(self, selector: impl Into<Select<E>>) -> Self {
        Self { target: Some(selector.into()), ..self }
    }

    /// Makes a share one of another effect's remaining time. Of several, the longest counts. If
    /// there is none, the action does nothing.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Fire, Oil } }
    /// let ignite = [Do::extend_share(1.0).of(Fx::Oil), Do::remove(Fx::Oil)];
    /// let fire = Rule::lasting(30.0).on(When::applied(), ignite);
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Fire, fire).build()?);
    ///
    /// orc.apply(Fx::Oil.lasting(40.0));
    /// orc.apply(Fx::Fire);
    /// assert_eq!((orc.get(Fx::Fire).unwrap().remaining, orc.has(Fx::Oil)), (70.0, false));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn of(self, selector: impl Into<Select<E>>) -> Self {
        Self { of: Some(selector.into()), ..self }
    }

    /// Gives the application of [`apply`](Self::apply) or [`aim`](Self::aim) the level of this effect, or
    /// else the highest that its own rule has.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Level, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Fuse, Blast } }
    /// let fuse = Rule::lasting(3.0).levels([Level::new(), Level::new()]);
    /// let rules = Rules::builder()
    ///     .effect(Fx::Fuse, fuse.on(When::expired(), Do::apply(Fx::Blast).inherit_level()))
    ///     .effect(Fx::Blast, Rule::instant().levels([10.0, 80.0].map(|damage| Level::new().potency(damage))))
    ///     .build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Fuse.level(2));
    /// assert_eq!(orc.tick(3.0).map(|event| event.potency()).sum::<f32>(), 80.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn inherit_level(self) -> Self {
        Self { inherits_level: true, ..self }
    }

    /// Multiplies the action's number by this effect's strength. That number is the stacks, the
    /// charges or the time. For an application it is the potency and the charges that it names or,
    /// if it names neither, its strength.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! { enum Fx { Frozen, Chilled } }
    /// let thaw = Do::apply(Fx::Chilled.lasting(4.0).strength(0.5)).times_strength();
    /// let frozen = Rule::lasting(2.0).on(When::expired(), [thaw]);
    /// let rules = Rules::builder().effect(Fx::Frozen, frozen).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Frozen.strength(6.0));
    /// orc.tick(2.0);
    /// assert_eq!(orc.get(Fx::Chilled).unwrap().strength, 3.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn times_strength(self) -> Self {
        Self { times_strength: true, ..self }
    }

    /// Multiplies the [action's number](Self::times_strength), or its pulse, by the amount of the
    /// signal or pulse that fired the trigger.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, Signal, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Stagger, Bleed }
    ///     enum GameSignal: Signal { Damaged }
    /// }
    /// // A tenth of each blow comes back as a bleed.
    /// let bleed = Do::apply(Fx::Bleed.lasting(5.0).potency(0.1)).times_amount();
    /// let stagger = Rule::until_removed().on(When::signal(GameSignal::Damaged), [bleed]);
    /// let rules = Rules::builder().effect(Fx::Stagger, stagger).build()?;
    /// let mut monk = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// monk.apply(Fx::Stagger);
    /// monk.signal(Signal::new(GameSignal::Damaged).amount(40.0));
    /// assert_eq!(monk.get(Fx::Bleed).unwrap().potency(), 4.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn times_amount(self) -> Self {
        Self { times_amount: true, ..self }
    }
}

impl<E> Do<E> {
    /// The same action, with each effect that it names replaced.
    pub(crate) fn map<To>(&self, map: &mut dyn FnMut(&E) -> To) -> Do<To> {
        let action = match self.action {
            Action::Apply(ref inner) => Action::Apply(inner.with(map(&inner.effect), None)),
            Action::Aim(ref inner) => Action::Aim(inner.with(map(&inner.effect), None)),
            Action::Remove(ref selector) => Action::Remove(selector.map(map)),
            Action::End => Action::End,
            Action::AddStacks(count) => Action::AddStacks(count),
            Action::AddCharges(amount) => Action::AddCharges(amount),
            Action::Pulse => Action::Pulse,
            Action::Shorten(by) => Action::Shorten(by),
            Action::Extend(by) => Action::Extend(by),
        };
        let [target, of] =
            [&self.target, &self.of].map(|field| field.as_ref().map(|select| select.map(map)));
        Do {
            action,
            target,
            of,
            times_strength: self.times_strength,
            times_amount: self.times_amount,
            inherits_level: self.inherits_level,
        }
    }
}
