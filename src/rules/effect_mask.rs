use core::ops::{BitOr, BitOrAssign};

/// A set of effect kinds in one word, with flags about an entity in the highest bits.
///
/// An entity has the mask of the effects that it holds, and a rule has masks of the effects that can
/// matter to it. A stage of the engine runs only if the two intersect. Kinds may share a bit, which
/// costs time but never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct EffectMask(u64);

impl EffectMask {
    pub const EMPTY: Self = Self(0);
    /// Two of the entity's instances have the same bit.
    pub const DUPLICATE: Self = Self(1 << 61);
    /// The entity has a clock of its own.
    pub const LOCAL_CLOCK: Self = Self(1 << 62);
    /// One of the entity's instances may have an extension.
    pub const INSTANCE_EXTENSIONS: Self = Self(1 << 63);

    pub fn of_effect(effect_index: u32) -> Self {
        Self(1 << (effect_index % 61))
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Only the flags that do not follow from the instances.
    #[inline]
    pub fn entity_flags(self) -> Self {
        Self(self.0 & (Self::LOCAL_CLOCK | Self::INSTANCE_EXTENSIONS).0)
    }

    /// Adds the `bit` of one instance.
    #[inline]
    pub fn insert(&mut self, bit: Self) {
        self.0 |= bit.0 | if self.intersects(bit) { Self::DUPLICATE.0 } else { 0 };
    }
}

impl BitOr for EffectMask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for EffectMask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
