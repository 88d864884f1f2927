use super::{Flag, Instance};
use crate::call::Effect;
use crate::time::{GameTime, LocalClock, due_limit};

/// One instant, as the store's clock and the entity's own read it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clocks {
    pub now: u64,
    /// The same as `now`, unless the entity has a rate or is halted.
    pub local: u64,
    local_tolerance: u64,
}

impl Clocks {
    #[inline]
    pub fn new<T: GameTime>(now: u64, own: Option<LocalClock>) -> Self {
        let tolerance = due_limit::<T>(0);
        match own {
            None => Self { now, local: now, local_tolerance: tolerance },
            Some(own) => {
                Self { now, local: own.read(now).0, local_tolerance: own.tolerance(tolerance) }
            }
        }
    }

    /// The time on the clock that an instance's deadlines are on.
    #[inline]
    pub fn of<E, Src>(&self, instance: &Instance<E, Src>) -> u64 {
        if instance.is_any([Flag::Frozen, Flag::Local]) {
            core::hint::cold_path();
            return if instance.is(Flag::Frozen) { 0 } else { self.local };
        }
        self.now
    }

    /// The last of an instance's deadlines that counts as due.
    #[inline]
    pub fn due_limit<E: Effect, Src>(&self, instance: &Instance<E, Src>) -> u64 {
        if instance.is_any([Flag::Frozen, Flag::Local]) {
            core::hint::cold_path();
            return if instance.is(Flag::Local) {
                self.local_due_limit()
            } else {
                due_limit::<E::Time>(0)
            };
        }
        due_limit::<E::Time>(self.now)
    }

    #[inline]
    pub fn local_due_limit(&self) -> u64 {
        self.local.saturating_add(self.local_tolerance)
    }
}
