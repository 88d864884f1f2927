use super::{StatusTable, TableKey};
use crate::cache::RowColumns;
use crate::event::RawKey;
use crate::time::{GameTime, Run};

/// What a [`StatusTable`] holds for each entity: an [`ExclusiveSlot`](crate::ExclusiveSlot) or an
/// [`EffectSet`](crate::EffectSet).
///
/// Name it for code that serves both. Other crates cannot implement it.
#[diagnostic::on_unimplemented(
    note = "a table holds `ExclusiveSlot<State>`, or `EffectSet<Effect, Src>` where `Src: Hash`"
)]
pub trait Store: Sized {
    /// The type that `dt` comes in.
    type Time: GameTime;
    /// What the table yields, beside the entity's key.
    type Event;

    /// What the table keeps for each entity, with deadlines on the table's clock.
    #[doc(hidden)]
    type State: Default;
    /// What it keeps once for them all.
    #[doc(hidden)]
    type Shared;

    /// What the table's queue holds for each event.
    #[doc(hidden)]
    type Queued;
    #[doc(hidden)]
    type Columns: RowColumns;

    /// The next event up to the run's target. If the game reacts, the clock stops at it.
    #[doc(hidden)]
    fn next_event<K: TableKey>(
        table: &mut StatusTable<K, Self>,
        run: &mut Run,
    ) -> Option<(RawKey, Self::Event)>;

    /// Lets the rest of a run pass. Its events stay pending, unless the game never began to read it.
    #[doc(hidden)]
    fn finish<K: TableKey>(table: &mut StatusTable<K, Self>, run: &mut Run, is_ignored: bool);

    /// Takes a row out, as a store that stands alone.
    #[doc(hidden)]
    fn detach<K: TableKey>(table: &mut StatusTable<K, Self>, row: usize) -> Self;

    /// Moves a store into an empty row, in place of what the same entity had.
    #[doc(hidden)]
    fn attach<K: TableKey>(
        self,
        table: &mut StatusTable<K, Self>,
        row: usize,
        replaced: Option<Self>,
    );

    /// The shared part and the columns of a table with no rows.
    #[doc(hidden)]
    fn emptied(shared: &Self::Shared) -> (Self::Shared, Self::Columns);
}
