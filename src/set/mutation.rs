//! The calls that make and change a set.

use super::{EffectSet, Effects};
use crate::call::{Answer, Effect, InstanceId, IntoApplication, IntoSelect, Signal};
use crate::event::EventQueue;
use crate::number::Number;
use crate::rules::Rules;
use crate::state::State;

/// # Applying and changing
// The compiler cannot be given a message for a type that it fails to infer. But it quotes the line of
// the first bound, so the advice stands there.
impl<E: Effect, Src> EffectSet<E, Src>
where
    Src: Clone + PartialEq, // With no sources, write `EffectSet::<YourEffect>::with_rules`.
{
    /// An empty set under these rules.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0)).build()?;
    ///
    /// // Sets share their rules. Name a source type if it matters who applied an effect.
    /// let orc = EffectSet::<Fx>::with_rules(&rules);
    /// let troll = EffectSet::<Fx, u32>::with_rules(&rules);
    /// assert!(orc.is_empty() && troll.is_empty());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn with_rules(rules: &Rules<E>) -> Self {
        Self::from_parts(State::default(), EventQueue::new(), rules, 0)
    }

    /// Applies an effect, or an [`Application`](crate::Application) of one. The answer holds the instance that it made
    /// or joined.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Poison); // as its rule says
    /// orc.apply(Fx::Poison.strength(3.0).lasting(8.0)); // with what differs
    /// let poison = orc.get(Fx::Poison).unwrap();
    /// assert_eq!((poison.strength, poison.remaining), (3.0, 8.0));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn apply(&mut self, application: impl IntoApplication<E, Src>) -> Answer<InstanceId> {
        self.edit(|effects| effects.apply(application))
    }

    /// Copies live effects from another entity, with their time left, phase, stacks and charges. Each
    /// is checked as an application. One that meets the same effect here joins it as an application does.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Plague } }
    /// let mut sick = EffectSet::<Fx>::with_rules(&Rules::default());
    /// let mut neighbour = sick.clone();
    /// sick.apply(Fx::Plague.lasting(10.0));
    /// sick.tick(4.0);
    ///
    /// neighbour.copy_from(sick.view(), Fx::Plague);
    /// assert_eq!(neighbour.get(Fx::Plague).unwrap().remaining, 6.0);
    /// ```
    pub fn copy_from(
        &mut self,
        from: Effects<'_, E, Src>,
        selector: impl IntoSelect<E, Src>,
    ) -> Answer {
        self.edit(|effects| effects.copy_from(from, selector))
    }

    /// Ends effects, with the reason [`Removed`](crate::EndReason::Removed).
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stealth } }
    /// let mut rogue = EffectSet::<Fx>::with_rules(&Rules::default());
    /// rogue.apply(Fx::Stealth.until_removed());
    ///
    /// assert_eq!(rogue.remove(Fx::Stealth).result(), Ok(1));
    /// assert!(!rogue.has(Fx::Stealth));
    /// ```
    pub fn remove(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.edit(|effects| effects.remove(selector))
    }

    /// Ends effects, with the reason [`Cleansed`](crate::EndReason::Cleansed).
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules, Select};
    ///
    /// statusfx::effects! { enum Fx { Poison, Curse } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Poison.lasting(5.0));
    /// orc.apply(Fx::Curse.lasting(9.0));
    ///
    /// assert_eq!(orc.cleanse(Select::all()).result(), Ok(2));
    /// ```
    pub fn cleanse(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.edit(|effects| effects.cleanse(selector))
    }

    /// For death and respawn: ends effects without running their triggers, and clears all of the entity's
    /// cooldowns, counts and ladders. Its bases stay. The answer counts the effects.
    ///
    /// ```
    /// use statusfx::{Do, Effect, EffectSet, Rule, Rules, Select, When};
    ///
    /// statusfx::effects! { enum Fx { Frozen, Chilled } }
    /// let frozen = Rule::lasting(2.0).on(When::ended(), Do::apply(Fx::Chilled.lasting(4.0)));
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Frozen, frozen).build()?);
    /// orc.apply(Fx::Frozen);
    ///
    /// orc.reset(Select::all());
    /// assert!(orc.is_empty());
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[doc(alias("death", "respawn"))]
    pub fn reset(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.edit(|effects| effects.reset(selector))
    }

    /// Sets this entity's own base for a stat that has a [stored one](crate::RulesBuilder::base). The stats
    /// that depend on it follow at once.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Might }
    ///     enum Attr: Stat { Strength }
    /// }
    /// let mut hero = EffectSet::<Fx>::with_rules(&Rules::builder().base(Attr::Strength, 10.0).build()?);
    ///
    /// hero.set_base(Attr::Strength, hero.base(Attr::Strength) + 2.0); // a level-up
    /// assert_eq!(hero.stat_value(Attr::Strength), 12.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn set_base<N: Number>(&mut self, stat: E::Stat, base: N) -> Answer {
        self.edit(|effects| effects.set_base(stat, base))
    }

    /// Removes the effects from `source` whose rule [ends with it](crate::Rule::ends_with_source).
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Aura, Gift } }
    /// let rules =
    ///     Rules::builder().effect(Fx::Aura, Rule::until_removed().ends_with_source()).build()?;
    /// let mut squire = EffectSet::with_rules(&rules);
    /// squire.apply(Fx::Aura.by("paladin"));
    /// squire.apply(Fx::Gift.by("paladin").lasting(60.0));
    ///
    /// squire.end_source("paladin");
    /// assert!(!squire.has(Fx::Aura) && squire.has(Fx::Gift));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn end_source(&mut self, source: Src) -> Answer {
        self.edit(|effects| effects.end_source(source))
    }

    /// Sends a [`Signal`] to the active effects, in order of application. The answer counts the
    /// triggers that it fired.
    ///
    /// ```
    /// use statusfx::{Do, EffectSet, Rule, Rules, When};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Sleep }
    ///     enum Word: Signal { Damaged }
    /// }
    /// let sleep = Rule::lasting(30.0).on(When::signal(Word::Damaged), [Do::end()]);
    /// let rules = Rules::builder().effect(Fx::Sleep, sleep).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Sleep);
    ///
    /// assert_eq!(orc.signal(Word::Damaged).result(), Ok(1));
    /// assert!(!orc.has(Fx::Sleep));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn signal(&mut self, signal: impl Into<Signal<E::Signal, Src>>) -> Answer {
        self.edit(|effects| effects.signal(signal))
    }

    /// Adds stacks up to the limit, or takes them off, and leaves the timer alone. An effect with
    /// none left ends.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Sunder } }
    /// let rules = Rules::builder().effect(Fx::Sunder, Rule::lasting(10.0).stacks(5)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Sunder.stacks(4));
    ///
    /// orc.add_stacks(Fx::Sunder, -1);
    /// assert_eq!(orc.stacks(Fx::Sunder), 3);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn add_stacks(&mut self, selector: impl IntoSelect<E, Src>, count: i32) -> Answer {
        self.edit(|effects| effects.add_stacks(selector, count))
    }

    /// Spends charges from active effects, by [rank](crate::Rule::rank) and then oldest first.
    /// Returns the overflow: what they could not cover. An amount that is NaN or negative comes
    /// back whole.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Shield } }
    /// let rules =
    ///     Rules::builder().effect(Fx::Shield, Rule::lasting(30.0).charges(100.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Shield);
    ///
    /// assert_eq!(orc.spend(Fx::Shield, 30), 0);
    /// assert_eq!(orc.spend(Fx::Shield, 90), 20); // the shield breaks
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn spend<N: Number>(&mut self, selector: impl IntoSelect<E, Src>, amount: N) -> N {
        self.edit(|effects| effects.spend(selector, amount))
    }

    /// Adds time to effects, whatever their rule for re-applying, and past its cap.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Haste } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Haste.lasting(5.0));
    ///
    /// orc.extend(Fx::Haste, 2.0);
    /// assert_eq!(orc.get(Fx::Haste).unwrap().remaining, 7.0);
    /// ```
    pub fn extend(&mut self, selector: impl IntoSelect<E, Src>, by: E::Time) -> Answer {
        self.edit(|effects| effects.extend(selector, by))
    }

    /// Takes time off effects. A timer that reaches zero expires at once, with no last pulse. An
    /// effect that lasts until removed stays.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Net } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Net.lasting(5.0));
    ///
    /// orc.shorten(Fx::Net, 2.0); // it struggles
    /// assert_eq!(orc.get(Fx::Net).unwrap().remaining, 3.0);
    /// ```
    pub fn shorten(&mut self, selector: impl IntoSelect<E, Src>, by: E::Time) -> Answer {
        self.edit(|effects| effects.shorten(selector, by))
    }

    /// Changes the period of effects that pulse, for as long as they last. The elapsed share of
    /// the current period is kept.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(6.0).period(1.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Poison);
    ///
    /// orc.set_period(Fx::Poison, 3.0);
    /// assert_eq!(orc.tick(6.0).map(|event| event.potency()).sum::<f32>(), 2.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn set_period(&mut self, selector: impl IntoSelect<E, Src>, period: E::Time) -> Answer {
        self.edit(|effects| effects.set_period(selector, period))
    }

    /// Makes effects pulse this many times as often as their period says, from 0.001 to 1,000. The
    /// elapsed share of the current period is kept.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Mend } }
    /// let rules = Rules::builder().effect(Fx::Mend, Rule::lasting(12.0).period(3.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Mend);
    ///
    /// orc.set_pulse_speed(Fx::Mend, 1.5);
    /// assert_eq!(orc.tick(12.0).map(|event| event.potency()).sum::<f32>(), 6.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn set_pulse_speed(&mut self, selector: impl IntoSelect<E, Src>, speed: f64) -> Answer {
        self.edit(|effects| effects.set_pulse_speed(selector, speed))
    }

    /// Stops the timers of effects. Their tags and modifiers still count.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Potion } }
    /// let mut hero = EffectSet::<Fx>::with_rules(&Rules::default());
    /// hero.apply(Fx::Potion.lasting(30.0));
    ///
    /// hero.pause(Fx::Potion); // in town
    /// hero.tick(600.0);
    /// assert_eq!(hero.get(Fx::Potion).unwrap().remaining, 30.0);
    /// ```
    pub fn pause(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.edit(|effects| effects.pause(selector))
    }

    /// Lets the timers of [paused](Self::pause) effects run again.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules, Select};
    ///
    /// statusfx::effects! { enum Fx { Potion } }
    /// let mut hero = EffectSet::<Fx>::with_rules(&Rules::default());
    /// hero.apply(Fx::Potion.lasting(30.0));
    /// hero.pause(Fx::Potion);
    ///
    /// hero.unpause(Select::all());
    /// hero.tick(10.0);
    /// assert_eq!(hero.get(Fx::Potion).unwrap().remaining, 20.0);
    /// ```
    pub fn unpause(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.edit(|effects| effects.unpause(selector))
    }

    /// Stops or restarts all of the entity's time, for hit-stop or stasis: that of effects applied
    /// meanwhile and of ladders too. Effects that were paused one by one stay so.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    ///
    /// orc.set_halted(true);
    /// orc.apply(Fx::Burn.lasting(3.0));
    /// orc.tick(60.0);
    /// assert_eq!(orc.get(Fx::Burn).unwrap().remaining, 3.0);
    /// ```
    pub fn set_halted(&mut self, halted: bool) -> Answer {
        self.edit(|effects| effects.set_halted(halted))
    }

    /// Makes the entity's time run this many times as fast, from 0 to 1,000: for its timers,
    /// cooldowns and ladders, but not for effects that [ignore it](crate::Rule::ignores_rate).
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// orc.apply(Fx::Burn.lasting(4.0));
    ///
    /// orc.set_rate(0.5);
    /// orc.tick(2.0);
    /// assert_eq!(orc.get(Fx::Burn).unwrap().remaining, 3.0);
    /// ```
    pub fn set_rate(&mut self, rate: f64) -> Answer {
        self.edit(|effects| effects.set_rate(rate))
    }
}
