//! Ships pick up stars. In a terminal it is a live scene; piped, it prints the run as a timeline.
//!
//! Every library call is in `game.rs`. The other files only draw.

mod game;
mod live;
mod timeline;

use std::io::{self, IsTerminal};

fn main() -> io::Result<()> {
    let result = if io::stdout().is_terminal() { live::play() } else { timeline::print() };
    // A reader such as `head` may leave early.
    result.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// A HUD bar, `width` characters wide.
fn bar(fill: f32, width: usize, [full, empty]: [&str; 2]) -> String {
    let filled = (fill * width as f32).ceil() as usize;
    full.repeat(filled) + &empty.repeat(width - filled)
}
