use alloc::boxed::Box;

use super::{Applied, ExclusiveSlot, ExclusiveState, Expired};

/// An entity with an [`ExclusiveSlot`]. Give the two accessors, and get the rest.
///
/// An entity with two slots implements it once for each state type, and entities of different
/// types share a list as `Box<dyn HasStatus<S>>`.
///
/// ```
/// use statusfx::{ExclusiveSlot, ExclusiveState, HasStatus};
///
/// #[derive(PartialEq)]
/// enum Mood {
///     Enraged,
/// }
/// impl ExclusiveState for Mood {
///     type Time = u32; // turns
/// }
///
/// #[derive(Default)]
/// struct Orc {
///     mood: ExclusiveSlot<Mood>,
/// }
///
/// impl HasStatus<Mood> for Orc {
///     fn status(&self) -> &ExclusiveSlot<Mood> {
///         &self.mood
///     }
///     fn status_mut(&mut self) -> &mut ExclusiveSlot<Mood> {
///         &mut self.mood
///     }
/// }
///
/// let mut orc = Orc::default();
/// orc.apply_status(Mood::Enraged, 2);
/// orc.tick_status(1);
/// assert!(orc.has_status(&Mood::Enraged));
/// ```
pub trait HasStatus<S: ExclusiveState> {
    /// The entity's slot.
    fn status(&self) -> &ExclusiveSlot<S>;

    /// The entity's slot, to change.
    fn status_mut(&mut self) -> &mut ExclusiveSlot<S>;

    /// [`ExclusiveSlot::apply`] on the entity's slot.
    #[inline]
    fn apply_status(&mut self, state: S, duration: S::Time) -> Applied<S> {
        self.status_mut().apply(state, duration)
    }

    /// [`ExclusiveSlot::has`] on the entity's slot.
    #[inline]
    fn has_status(&self, state: &S) -> bool {
        self.status().has(state)
    }

    /// [`ExclusiveSlot::tick`] on the entity's slot.
    #[inline]
    fn tick_status(&mut self, dt: S::Time) -> Option<Expired<S>> {
        self.status_mut().tick(dt)
    }
}

impl<S: ExclusiveState> HasStatus<S> for ExclusiveSlot<S> {
    fn status(&self) -> &Self {
        self
    }

    fn status_mut(&mut self) -> &mut Self {
        self
    }
}

impl<S: ExclusiveState, T: HasStatus<S> + ?Sized> HasStatus<S> for Box<T> {
    fn status(&self) -> &ExclusiveSlot<S> {
        (**self).status()
    }

    fn status_mut(&mut self) -> &mut ExclusiveSlot<S> {
        (**self).status_mut()
    }
}
