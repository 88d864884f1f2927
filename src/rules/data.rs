use alloc::sync::Arc;
use core::{any::TypeId, fmt, mem::ManuallyDrop};

use crate::call::Effect;

/// A rule's data, which an event keeps alive past a swap of rules. It asks nothing of the data's
/// type.
///
/// It is dropped by hand so that, in a game with no data, events are plain bytes to the optimizer.
pub(crate) struct SharedData<E: Effect>(ManuallyDrop<Option<Arc<E::Data>>>);

impl<E: Effect> SharedData<E> {
    pub const NONE: Self = Self(ManuallyDrop::new(None));

    #[inline]
    pub fn is_in_use() -> bool {
        TypeId::of::<E::Data>() != TypeId::of::<()>()
    }

    pub fn new(data: Arc<E::Data>) -> Self {
        Self(ManuallyDrop::new(Self::is_in_use().then_some(data)))
    }

    #[inline]
    pub fn take(&mut self) -> Self {
        if Self::is_in_use() { core::mem::replace(self, Self::NONE) } else { Self::NONE }
    }

    #[inline]
    pub fn get(&self) -> Option<&E::Data> {
        self.0.as_deref()
    }
}

impl<E: Effect> Clone for SharedData<E> {
    #[inline]
    fn clone(&self) -> Self {
        if Self::is_in_use() { Self(self.0.clone()) } else { Self::NONE }
    }
}

impl<E: Effect> Drop for SharedData<E> {
    #[inline]
    fn drop(&mut self) {
        if Self::is_in_use() {
            *self.0 = None;
        }
    }
}

impl<E: Effect> fmt::Debug for SharedData<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
