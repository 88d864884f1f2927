//! Numbers and the file's own text, as the log and the chart show them.

/// With up to three decimals, and no more than it needs.
pub fn format_number(number: f64) -> String {
    if number.abs() < 1e9 {
        format!("{}", (number * 1e3).round() / 1e3 + 0.0)
    } else {
        format!("{number:.2e}")
    }
}

/// Without what would drive a terminal, turn the text round it, or be no XML.
pub fn sanitize(text: &str) -> String {
    let is_unsafe = |character: char| {
        character.is_control()
            || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
            || matches!(character, '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(is_unsafe, "\u{fffd}")
}

/// At most `max_chars` characters of `text`, and then an ellipsis.
pub fn truncate(text: &str, max_chars: usize) -> String {
    text.char_indices().nth(max_chars).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
