//! Helps with the fields of a file, all of which are optional.

use alloc::string::String;

use super::super::CatalogTime;
use super::super::file::{Length, List, Named, Text};
use crate::time::{Span, TimeError};

/// A field, and the constraint that it violates.
pub(super) type Fault = (&'static str, String);

/// A duration as a rule holds it. `build` refuses one that is an error.
pub(super) type TimeSpan = Result<Span, TimeError>;

pub(super) fn set_if_given<T>(field: &mut T, given: Option<impl Into<T>>) {
    if let Some(given) = given {
        *field = given.into();
    }
}

pub(super) fn listed<const MAX_LEN: usize>(list: &Option<List<Text, MAX_LEN>>) -> &[Text] {
    list.as_ref().map_or(&[], |list| &list.0)
}

pub(super) fn named<T, const MAX_LEN: usize>(
    table: &Option<Named<T, MAX_LEN>>,
) -> impl Iterator<Item = (&str, &T)> {
    table.iter().flat_map(Named::iter)
}

pub(super) fn time<T: CatalogTime>(
    given: Option<f64>,
    field: &'static str,
) -> Result<Option<TimeSpan>, Fault> {
    duration::<T>(given.map(Length::Of), field)
}

pub(super) fn duration<T: CatalogTime>(
    given: Option<Length>,
    field: &'static str,
) -> Result<Option<TimeSpan>, Fault> {
    let constraint = "must be above zero, within the range of the game's time type, and whole if \
                   that counts in ticks";
    let convert = |duration| match duration {
        Length::Of(number @ ..=0.0) if field == "duration" => {
            let fix = "for no end, write \"until_removed\"";
            Err((field, alloc::format!("must be above zero, got {number}; {fix}")))
        }
        Length::Of(number) => T::from_number(number).ok_or_else(|| (field, constraint.into())),
        Length::UntilRemoved => Ok(T::ENDLESS),
    };
    Ok(given.map(convert).transpose()?.map(Span::duration))
}
