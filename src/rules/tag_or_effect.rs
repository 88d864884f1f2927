use crate::call::{Effect, Select};

/// What [`Rule::blocks`](crate::Rule::blocks) and [`Rule::removes`](crate::Rule::removes) take: one
/// of the game's tags, or one of its effects. The compiler infers `Marker`.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither the effect `{E}` nor its tag type")]
pub trait TagOrEffect<E, Marker> {
    #[doc(hidden)]
    fn into_select(self) -> Select<E>;
}

/// These two keep the implementations apart. They are public in name only.
pub struct IsTag;
pub struct IsEffect;

impl<E: Effect> TagOrEffect<E, IsTag> for E::Tag {
    fn into_select(self) -> Select<E> {
        Select::tag(self)
    }
}

impl<E: Effect> TagOrEffect<E, IsEffect> for E {
    fn into_select(self) -> Select<E> {
        self.into()
    }
}
