use alloc::string::String;
use core::fmt;

use crate::kinds::folded;

/// Letter case and underscores make no difference.
pub(crate) fn is_same_keyword(input: &str, keyword: &str) -> bool {
    folded(input).eq(folded(keyword))
}

/// The one of `keywords` that `input` spells.
pub(crate) fn find_keyword(input: &str, keywords: &[&'static str]) -> Option<&'static str> {
    let exact = keywords.iter().find(|keyword| **keyword == input);
    exact.or_else(|| keywords.iter().find(|keyword| is_same_keyword(input, keyword))).copied()
}

/// The start of the file's own text, made safe to print.
pub(super) fn excerpt(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars().take(1024) {
        match character {
            '"' | '\'' | '\\' => escaped.push(character),
            _ => escaped.extend(character.escape_debug()),
        }
    }
    escaped
}

/// Keywords in backticks, with commas between. A long list is cut short.
pub(crate) struct Choices<I>(pub I);

impl<'a, I: Iterator<Item = &'a str> + Clone> fmt::Display for Choices<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SHOWN: usize = 40;
        for (index, keyword) in self.0.clone().take(MAX_SHOWN).enumerate() {
            write!(f, "{}`{keyword}`", if index == 0 { "" } else { ", " })?;
        }
        match self.0.clone().count() {
            0 => f.write_str("none"),
            1..=MAX_SHOWN => Ok(()),
            count => write!(f, " and {} more", count - MAX_SHOWN),
        }
    }
}
