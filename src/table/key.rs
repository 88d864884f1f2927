use core::fmt;

use slotmap::KeyData;

/// A table takes keys whose index is below this.
pub const MAX_ENTITIES: u32 = 1 << crate::timer::INDEX_BITS;

/// An entity's key in a [`StatusTable`](crate::StatusTable): any slotmap key, or an [`EntityId`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a `StatusTable`",
    note = "use a slotmap key, or make an `EntityId` of an index and a generation"
)]
pub trait TableKey: Copy {
    /// Whether the game's own save keeps the generations of these keys, as a saved slotmap does.
    ///
    /// If so, a saved table remembers the keys that were removed, and still refuses them after a
    /// load. An ECS gives out the same ids again after a load, so for [`EntityId`] this is `false`.
    const SURVIVES_SAVE: bool = false;

    /// The index, which entities reuse, and the generation, which grows with each reuse.
    fn to_parts(self) -> (u32, u32);

    /// The key with this index and generation.
    fn from_parts(index: u32, generation: u32) -> Self;
}

#[diagnostic::do_not_recommend]
impl<K: slotmap::Key> TableKey for K {
    const SURVIVES_SAVE: bool = true;

    #[inline]
    fn to_parts(self) -> (u32, u32) {
        EntityId::from_bits(self.data().as_ffi()).to_parts()
    }

    #[inline]
    fn from_parts(index: u32, generation: u32) -> Self {
        KeyData::from_ffi(EntityId { index, generation }.to_bits()).into()
    }
}

/// A table key for the entities of an ECS, or for plain indices.
///
/// A table refuses a key that it has removed, so raise the generation to use an index again.
///
/// A slotmap key will not do for those: `KeyData::from_ffi` makes generations 2 and 3 one key.
///
/// ```
/// use statusfx::EntityId;
///
/// let entity = EntityId { index: 7, generation: 2 };
/// assert_eq!(EntityId::from_bits(entity.to_bits()), entity);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EntityId {
    /// The entity's index, which a later entity may reuse.
    pub index: u32,
    /// Grows each time the index is reused.
    pub generation: u32,
}

impl EntityId {
    /// From a generation in the high half and an index in the low half, as hecs packs them.
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }

    /// The reverse of [`from_bits`](Self::from_bits).
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }
}

impl TableKey for EntityId {
    #[inline]
    fn to_parts(self) -> (u32, u32) {
        (self.index, self.generation)
    }

    #[inline]
    fn from_parts(index: u32, generation: u32) -> Self {
        Self { index, generation }
    }
}

/// The error of [`StatusTable::insert`](crate::StatusTable::insert), which hands the slot or set
/// back.
pub struct BadKey<S>(pub S);

impl<S> fmt::Debug for BadKey<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BadKey").finish_non_exhaustive()
    }
}

impl<S> fmt::Display for BadKey<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "the key is null, past the table's limit, or older than the entity at its index",
        )
    }
}

impl<S> core::error::Error for BadKey<S> {}
