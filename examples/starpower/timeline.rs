//! The run as text, for a pipe.

use std::io::{self, Write};

use crate::bar;
use crate::game::{DEMO_FRAMES, Game, HZ, hud};

pub fn print() -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, " time  ship     star power            left/peak  hull  heat")?;
    let mut game = Game::new();
    while game.frame < DEMO_FRAMES {
        game.step();
        let mut lines = std::mem::take(&mut game.log);
        if game.frame.is_multiple_of(HZ) {
            lines.push((game.seconds(), game.engine.player, String::new()));
        }
        for (seconds, key, message) in lines {
            let (name, ship) = (game.name(key), &game.engine.ships[key]);
            let (fill, remaining, peak) = hud(ship);
            let bar = bar(fill, 20, ["#", "."]);
            let (hull, heat) = (ship.hp, ship.heat);
            let line = format!(
                "{seconds:5.2}  {name:8}[{bar}] {remaining:4.1}/{peak:3.1}  {hull:5} {heat:5.0}  \
                 {message}"
            );
            writeln!(out, "{}", line.trim_end())?;
        }
    }
    Ok(())
}
