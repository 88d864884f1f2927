use alloc::{borrow::Cow, format};
use core::fmt::Debug;

/// An effect, tag, stat, group or signal of the game's, told apart from its fellows by a number.
///
/// [`effects!`](crate::effects) implements it for enums. Implement it yourself for ids that the
/// game already has:
///
/// ```
/// use statusfx::Kind;
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// struct SpellId(u32);
///
/// impl Kind for SpellId {
///     fn kind(&self) -> u64 {
///         self.0.into()
///     }
///     fn from_kind(kind: u64) -> Option<Self> {
///         kind.try_into().ok().map(SpellId)
///     }
/// }
/// assert_eq!(SpellId::from_kind(SpellId(133).kind()), Some(SpellId(133)));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared as an effect, tag, stat, group or signal",
    note = "move the enum into `statusfx::effects! {{ enum Fx {{ .. }} enum Mark: Tag {{ .. }} }}`"
)]
pub trait Kind: Clone + Debug {
    /// The names of the kinds 0, 1, 2 and so on, by which files and saves know them.
    const NAMES: &'static [&'static str] = &[];

    /// Whether it also has a value for any name that a file may add.
    const OPEN: bool = false;

    /// A number of its own for each kind. All values of a kind share one rule.
    fn kind(&self) -> u64;

    /// The value of this kind, unless there is none or it needs a payload.
    fn from_kind(kind: u64) -> Option<Self>;

    /// Whether two values are the same effect. By default all values of a kind are.
    #[inline]
    fn same_as(&self, other: &Self) -> bool {
        self.kind() == other.kind()
    }
}

/// The tags, stats, groups or signals of a game that has none.
impl Kind for ! {
    fn kind(&self) -> u64 {
        match *self {}
    }

    fn from_kind(_: u64) -> Option<Self> {
        None
    }
}

/// The name of a variant, or the one that a file gave.
pub(crate) fn given_name<K: Kind>(kind: u64) -> Option<&'static str> {
    let name = usize::try_from(kind).ok().and_then(|index| K::NAMES.get(index)).copied();
    #[cfg(feature = "serde")]
    let name = name.or_else(|| Some(super::Name::from_kind(kind)?.as_str()));
    name
}

/// What a kind is called in files, saves and errors.
pub(crate) fn name_of<K: Kind>(kind: u64) -> Cow<'static, str> {
    match (given_name::<K>(kind), K::from_kind(kind)) {
        (Some(name), _) => name.into(),
        (None, Some(value)) => format!("{value:?}").into(),
        (None, None) => format!("kind {kind}").into(),
    }
}
