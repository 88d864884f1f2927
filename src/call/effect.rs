use core::{fmt, num::NonZeroU64};

use super::Application;
use crate::kinds::Kind;
use crate::time::GameTime;

/// An effect that an [`EffectSet`](crate::EffectSet) can hold, and the types that go with it.
///
/// [`effects!`](crate::effects) implements it. Bring it into scope for the methods that start an
/// [`Application`].
///
/// ```
/// use statusfx::{Effect, EffectSet, Rules};
///
/// statusfx::effects! { enum Fx { Stun, Burn { damage: u32 } as payload } }
///
/// // With no rule of its own, an effect is one timer, which keeps the longer time.
/// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
/// orc.apply(Fx::Burn { damage: 2 }.lasting(3.0));
/// orc.apply(Fx::Burn { damage: 9 }.lasting(4.0));
///
/// let burn = orc.iter().next().unwrap();
/// assert_eq!((burn.effect, burn.remaining), (&Fx::Burn { damage: 9 }, 4.0));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared as an effect",
    note = "move the enum into the macro: `statusfx::effects! {{ enum {Self} {{ .. }} }}`"
)]
pub trait Effect: Kind {
    /// The type that durations and `dt` come in.
    type Time: GameTime;
    /// Labels such as "debuff" or "stunned". `!` stands for none, here and below.
    type Tag: Kind + Copy + PartialEq + Send + Sync + 'static;
    /// Numbers that effects modify, such as speed.
    type Stat: Kind + Copy + Send + Sync + 'static;
    /// Effects, or modifiers, of which only the strongest count.
    type Group: Kind + Copy + Send + Sync + 'static;
    /// The game's own words that triggers listen for, such as "hit" or "turn start".
    type Signal: Kind + Copy + Send + Sync + 'static;
    /// What a rule carries for the game, such as damage, a title and an icon.
    type Data: Send + Sync + 'static;

    /// The path by which a Bevy scene names this type. [`effects!`](crate::effects) sets it from the
    /// module. With `None`, it is the compiler's name for the type.
    const PATH: Option<&'static str> = None;

    /// Only the macro can see whether the type is serializable, so it writes this for the plugin.
    #[doc(hidden)]
    fn __register_for_scenes(_app: &mut dyn core::any::Any) {}

    /// Starts an [`Application`] with this duration, in place of the rule's.
    #[inline]
    fn lasting<Src>(self, duration: Self::Time) -> Application<Self, Src> {
        Application::from(self).lasting(duration)
    }

    /// Starts an [`Application`] that lasts until it is removed.
    fn until_removed<Src>(self) -> Application<Self, Src> {
        Application::from(self).until_removed()
    }

    /// Starts an [`Application`] credited to `source`.
    #[inline]
    fn by<Src>(self, source: Src) -> Application<Self, Src> {
        Application::from(self).by(source)
    }

    /// Starts an [`Application`] of this strength.
    #[inline]
    fn strength<Src>(self, strength: f32) -> Application<Self, Src> {
        Application::from(self).strength(strength)
    }

    /// Starts an [`Application`] of this level.
    #[inline]
    // This and the next two borrow, so that a game's own `fn level(&self)` still wins over them.
    fn level<Src>(&self, level: u8) -> Application<Self, Src> {
        Application::from(self.clone()).level(level)
    }

    /// Starts an [`Application`] whose plain pulse deals this much.
    #[inline]
    fn potency<Src>(&self, potency: f32) -> Application<Self, Src> {
        Application::from(self.clone()).potency(potency)
    }

    /// Starts an [`Application`] of this many charges.
    #[inline]
    fn charges<Src>(&self, charges: f64) -> Application<Self, Src> {
        Application::from(self.clone()).charges(charges)
    }

    /// Starts an [`Application`] of this many stacks.
    #[inline]
    fn stacks<Src>(self, stacks: u32) -> Application<Self, Src> {
        Application::from(self).stacks(stacks)
    }

    /// Starts an [`Application`] whose duration is scaled by `factor`.
    fn scaled<Src>(self, factor: f64) -> Application<Self, Src> {
        Application::from(self).scaled(factor)
    }

    /// Starts an [`Application`] that pulses this many times as often as its rule says.
    fn pulse_speed<Src>(self, speed: f64) -> Application<Self, Src> {
        Application::from(self).pulse_speed(speed)
    }

    /// Starts an [`Application`] that overrides whether re-applying restarts the pulse phase.
    fn restart_phase<Src>(self, restart: bool) -> Application<Self, Src> {
        Application::from(self).restart_phase(restart)
    }
}

/// Names one instance among all that its entity has had. Ids grow in order of application.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(NonZeroU64);

impl InstanceId {
    /// An entity's ids are below this: five centuries of one on each frame.
    pub(crate) const LIMIT: u64 = (1 << 40) - 1;

    #[inline]
    pub(crate) fn new(number: u64) -> Self {
        Self(NonZeroU64::MIN.saturating_add(number))
    }

    /// The id as a number, as saves hold it.
    #[inline]
    pub fn get(self) -> u64 {
        self.0.get() - 1
    }
}

impl fmt::Debug for InstanceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("InstanceId").field(&self.get()).finish()
    }
}

/// With Bevy, it has a `register` of its own if `E` is serializable. That hides the one below.
#[doc(hidden)]
pub struct __Scenes<E>(core::marker::PhantomData<E>);

#[doc(hidden)]
pub trait __NotInScenes {
    fn register(_app: &mut dyn core::any::Any) {}
}

impl<E> __NotInScenes for __Scenes<E> {}
