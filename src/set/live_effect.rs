use alloc::vec::Vec;
use core::fmt;

use crate::call::{Effect, InstanceId};
use crate::rules::{Modifier, RuleInfo};
use crate::state::{Flag, Instance, View, stats};

/// One effect as it stands now: a row of a HUD.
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
/// assert_eq!((burn.rule.name(), burn.remaining, burn.fill), ("Burn", 3.0, 0.75));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LiveEffect<'a, E: Effect, Src = ()> {
    /// The instance.
    pub id: InstanceId,
    /// The effect, with its payload.
    pub effect: &'a E,
    /// Its rule, with its name, its tags and the game's data.
    pub rule: RuleInfo<'a, E>,
    /// Who applied it.
    pub source: Option<&'a Src>,
    /// From 1.
    pub level: u8,
    /// How strongly it was applied.
    pub strength: f32,
    /// At least 1.
    pub stacks: u32,
    /// Time left, on the entity's own clock. With a timer for each stack, that of the last to go.
    /// One that lasts until removed has [`ENDLESS`](crate::GameTime::ENDLESS).
    pub remaining: E::Time,
    /// What its bar drains against.
    pub peak: E::Time,
    /// Time left as a share of the peak, within `0..=1`.
    pub fill: f32,
    /// What is left to spend, if it has charges.
    pub charges: Option<f64>,
    /// Whether it is outranked or suppressed.
    pub dormant: bool,
    /// Whether the game has stopped its timers, or all of the entity's.
    pub paused: bool,
    origin: Origin<'a, E, Src>,
}

/// What the methods work from. It takes no part in comparing or printing.
#[derive(Clone)]
struct Origin<'a, E: Effect, Src>(View<'a, E, Src>, &'a Instance<E, Src>);

impl<E: Effect, Src> PartialEq for Origin<'_, E, Src> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<E: Effect, Src> fmt::Debug for Origin<'_, E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl<'a, E: Effect, Src: Clone + PartialEq> LiveEffect<'a, E, Src> {
    #[inline]
    pub(super) fn new(view: View<'a, E, Src>, instance: &'a Instance<E, Src>) -> Self {
        let (timer, rule) =
            (view.state.shown_timer(instance, &view.clocks), instance.rule(view.rules));
        Self {
            id: instance.id(),
            effect: &instance.effect,
            rule: RuleInfo { rule, rules: view.rules },
            source: instance.source.as_ref(),
            level: rule.level,
            strength: instance.strength,
            stacks: instance.stacks,
            remaining: timer.remaining(0).to_time(),
            peak: timer.peak.to_time(),
            fill: timer.fill(0),
            charges: view.state.charges(instance),
            dormant: instance.is(Flag::Dormant),
            paused: instance.is(Flag::Paused) || view.state.is_halted(),
            origin: Origin(view, instance),
        }
    }

    /// Its modifiers as they count now, scaled by its stacks and strength. One that does not count is
    /// left out: while the effect is dormant, a condition fails, or its family has a stronger one.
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
    /// let shred = orc.get(Fx::Shred).unwrap();
    /// assert!(shred.modifiers().eq([(Attr::Armour, Modifier::Add(-6.0))]));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn modifiers(&self) -> impl Iterator<Item = (E::Stat, Modifier)> + use<E, Src> {
        let Origin(View { state, rules, .. }, instance) = self.origin;
        let (declared, mut all) = (&instance.rule(rules).modifiers, Vec::new());
        for (index, modifier) in declared.iter().enumerate() {
            let is_first = declared[..index].iter().all(|other| other.target != modifier.target);
            let Some(stat) = rules.stat(modifier.target).filter(|_| is_first) else { continue };
            let mut contributions = stats::Contributions::new();
            stats::contributions(&mut contributions, state, modifier.target, rules);
            let own = contributions.iter().filter(|share| {
                state.instances.get(share.index).is_some_and(|other| other.id() == self.id)
            });
            all.extend(own.map(|share| (stat, share.modifier.round_to_decimal())));
        }
        all.into_iter()
    }

    /// What one whole pulse deals now, with all its stacks. Later pulses deal less if a stack or a
    /// stronger magnitude ends before them.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let poison = Rule::lasting(8.0).period(2.0).potency(5.0);
    /// let rules = Rules::builder().effect(Fx::Poison, poison).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Poison);
    /// orc.tick(2.5);
    ///
    /// let poison = orc.get(Fx::Poison).unwrap();
    /// assert_eq!(poison.next_pulse(), Some(1.5));
    /// assert_eq!((poison.potency(), poison.pulses_left()), (5.0, 3.0));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn potency(&self) -> f32 {
        self.origin.0.state.pulse_amount(self.origin.1) as f32
    }

    /// The time to its next pulse, on the entity's own clock. It is `None` if no pulse comes within
    /// the time [`remaining`](Self::remaining).
    pub fn next_pulse(&self) -> Option<E::Time> {
        Some(self.origin.0.coming_pulses(self.origin.1)?.0.to_time())
    }

    /// How many pulses come within the time [`remaining`](Self::remaining). A
    /// [partial last pulse](crate::Rule::partial_last_pulse) counts as its share. The count is infinite
    /// for an effect that pulses until it is removed.
    pub fn pulses_left(&self) -> f32 {
        self.origin.0.coming_pulses(self.origin.1).map_or(0.0, |pulses| pulses.1 as f32)
    }
}
