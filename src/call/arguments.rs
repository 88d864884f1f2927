//! What calls accept. Each trait means the same as `Into`, but can tell the compiler what to say when
//! a source does not fit.

use super::{Application, Select};

/// What `apply` takes: an effect, or an [`Application`] of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be applied where the effects are `{E}` and their sources are `{Src}`",
    label = "this must be a `{E}`, and any source that it names must be a `{Src}`",
    note = "to use `.by(source)`, give the set or table that source's type: `EffectSet<{E}, YourSource>`"
)]
pub trait IntoApplication<E, Src>: Into<Application<E, Src>> {}

#[diagnostic::do_not_recommend]
impl<E, Src, T: Into<Application<E, Src>>> IntoApplication<E, Src> for T {}

/// What says which effects a call is about: an effect, an [`InstanceId`](crate::InstanceId), or a
/// [`Select`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot select where the effects are `{E}` and their sources are `{Src}`",
    label = "this must be a `{E}`, an `InstanceId` or a `Select`, and any source that it names must be a `{Src}`",
    note = "to select by a tag, write `Select::tag(tag)`",
    note = "to use `.by(source)`, give the set or table that source's type: `EffectSet<{E}, YourSource>`"
)]
pub trait IntoSelect<E, Src>: Into<Select<E, Src>> {}

#[diagnostic::do_not_recommend]
impl<E, Src, T: Into<Select<E, Src>>> IntoSelect<E, Src> for T {}
