use core::marker::PhantomData;

use super::{ExclusiveSlot, ExclusiveState, Expired, HasStatus};
use crate::time::step_end;

/// Ticks every entity of a slotmap, slice or iterator, and yields those whose state expired.
///
/// Every entity is ticked, whether or not the result is read. If the loop is left early, the other
/// slots that expire read as empty, and their next tick yields the expiry. If it is never begun, the expiries
/// are discarded. For entities with two slots, name the state: `tick_all::<Power, _>(..)`.
///
/// ```
/// use slotmap::SlotMap;
/// use statusfx::{ExclusiveSlot, ExclusiveState, tick_all};
///
/// #[derive(PartialEq)]
/// struct Star;
/// impl ExclusiveState for Star {
///     type Time = f32;
/// }
///
/// let mut ships = SlotMap::new();
/// let player = ships.insert(ExclusiveSlot::new());
/// ships[player].apply(Star, 1.0);
///
/// tick_all(&mut ships, 0.5);
/// let expired: Vec<_> = tick_all(&mut ships, 0.5).map(|((key, _ship), _)| key).collect();
/// assert_eq!(expired, [player]);
/// ```
#[inline]
pub fn tick_all<S, I>(entities: I, dt: S::Time) -> TickAll<S, I::IntoIter>
where
    S: ExclusiveState,
    I: IntoIterator<Item: StatusItem<S>>,
{
    TickAll {
        entities: entities.into_iter().fuse(),
        ticks: step_end(0, dt).unwrap_or(0),
        is_read: false,
        state: PhantomData,
    }
}

/// What [`tick_all`] can walk over: `&mut entity`, or `(key, &mut entity)`.
pub trait StatusItem<S: ExclusiveState> {
    /// The entity's slot.
    fn slot(&mut self) -> &mut ExclusiveSlot<S>;
}

impl<S: ExclusiveState, T: HasStatus<S> + ?Sized> StatusItem<S> for &mut T {
    #[inline]
    fn slot(&mut self) -> &mut ExclusiveSlot<S> {
        self.status_mut()
    }
}

impl<S: ExclusiveState, K, T: StatusItem<S>> StatusItem<S> for (K, T) {
    #[inline]
    fn slot(&mut self) -> &mut ExclusiveSlot<S> {
        self.1.slot()
    }
}

/// The entities that expire in a [`tick_all`]. Dropping it ticks the rest.
pub struct TickAll<S: ExclusiveState, I: Iterator<Item: StatusItem<S>>> {
    entities: core::iter::Fuse<I>,
    ticks: u64,
    is_read: bool,
    state: PhantomData<fn() -> S>,
}

impl<S: ExclusiveState, I: Iterator<Item: StatusItem<S>>> Iterator for TickAll<S, I> {
    type Item = (I::Item, Expired<S>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let ticks = self.ticks;
        self.is_read = true;
        self.entities.find_map(|mut item| {
            let expired = item.slot().run_to(ticks)?;
            Some((item, expired))
        })
    }
}

impl<S: ExclusiveState, I: Iterator<Item: StatusItem<S>>> Drop for TickAll<S, I> {
    #[inline]
    fn drop(&mut self) {
        if self.is_read {
            self.entities.by_ref().for_each(|mut item| item.slot().run_to_deferring(self.ticks));
        } else {
            self.for_each(drop);
        }
    }
}
