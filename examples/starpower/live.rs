//! The run in a terminal: keys in, cells out.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use crossterm::event::{self, KeyCode, KeyModifiers};
use crossterm::style::{Color, PrintStyledContent, Stylize};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use crate::bar;
use crate::game::{DEMO_FRAMES, FIELD, Game, HZ, hud};

const RAINBOW: [Color; 6] =
    [Color::Red, Color::Yellow, Color::Green, Color::Cyan, Color::Blue, Color::Magenta];
const LOG_LINES: usize = 3;

pub fn play() -> io::Result<()> {
    // Restored before the message prints, or the alternate screen would swallow it.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _ = restore_terminal();
        report_panic(panic);
    }));
    terminal::enable_raw_mode()?;
    let played = execute!(
        io::stdout(),
        terminal::EnterAlternateScreen,
        terminal::DisableLineWrap,
        cursor::Hide
    )
    .and_then(|()| run());
    restore_terminal().and(played)
}

fn restore_terminal() -> io::Result<()> {
    terminal::disable_raw_mode()?;
    execute!(io::stdout(), cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen)
}

fn run() -> io::Result<()> {
    let mut game = Game::new();
    let mut next_frame = Instant::now();
    while game.frame < DEMO_FRAMES || game.helm.is_some() {
        game.step();
        draw(&game)?;
        next_frame = Instant::now().max(next_frame + Duration::from_secs(1) / HZ);
        while event::poll(next_frame.saturating_duration_since(Instant::now()))? {
            // Windows reports a key's release too, which must not steer.
            let Some(key) = event::read()?.as_key_press_event() else { continue };
            game.helm = match key.code {
                // Raw mode delivers Ctrl-C as a key.
                KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    return Ok(());
                }
                KeyCode::Char('q') | KeyCode::Esc => return Ok(()),
                KeyCode::Left | KeyCode::Char('a') => Some((-1.0, 0.0)),
                KeyCode::Right | KeyCode::Char('d') => Some((1.0, 0.0)),
                KeyCode::Up | KeyCode::Char('w') => Some((0.0, -1.0)),
                KeyCode::Down | KeyCode::Char('s') => Some((0.0, 1.0)),
                KeyCode::Char(' ') => Some((0.0, 0.0)),
                _ => game.helm,
            };
        }
    }
    Ok(())
}

fn draw(game: &Game) -> io::Result<()> {
    let (width, height) = terminal::size()?;
    let mut frame = Vec::new();
    queue!(frame, terminal::BeginSynchronizedUpdate, Clear(ClearType::All))?;
    let mut put = |x: u16, y: u16, text: &str, color: Color| {
        let text: String = text.chars().take(usize::from(width.saturating_sub(x))).collect();
        if y < height {
            queue!(frame, cursor::MoveTo(x, y), PrintStyledContent(text.with(color)))
        } else {
            Ok(())
        }
    };
    let rainbow = |phase: usize| RAINBOW[(phase + game.frame as usize) / 4 % RAINBOW.len()];

    let top = game.engine.ships.len() as u16 + 1;
    let rows = height.saturating_sub(top + LOG_LINES as u16 + 2);
    let column = |x: f32| (x / FIELD.0 * f32::from(width.saturating_sub(1))) as u16;
    let row = |y: f32| top + (y / FIELD.1 * f32::from(rows)) as u16;
    for (age, &(x, y, powered)) in game.trail.iter().enumerate() {
        let (glyph, color) =
            if powered { ("≈", rainbow(age / 2)) } else { ("·", Color::DarkGrey) };
        put(column(x), row(y), glyph, color)?;
    }
    let world = &game.engine.world;
    for (bodies, glyph, color) in
        [(&world.golden_stars, "★", Color::Yellow), (&world.enemies, "x", Color::Red)]
    {
        for body in bodies {
            put(column(body.x), row(body.y), glyph, color)?;
        }
    }

    for ((key, ship), line) in game.engine.ships.iter().zip(0..) {
        let (name, (fill, remaining, peak)) = (game.name(key), hud(ship));
        let color = if ship.invulnerable { rainbow(0) } else { Color::Reset };
        put(column(ship.x), row(ship.y), &name[..1], color)?;
        let (bar, hull, heat) = (bar(fill, 24, ["█", "░"]), ship.hp, ship.heat);
        let shield = if ship.invulnerable { "INVULNERABLE" } else { "" };
        let text = format!(
            "{name:8}{bar} {remaining:4.1}/{peak:3.1} s  hull {hull:2}  heat {heat:3.0}  {shield}"
        );
        put(0, line, &text, if ship.invulnerable { Color::Yellow } else { Color::Reset })?;
    }
    let recent = &game.log[game.log.len().saturating_sub(LOG_LINES)..];
    for ((seconds, key, message), line) in recent.iter().zip(top + rows + 1..) {
        put(0, line, &format!("{seconds:5.2}  {}: {message}", game.name(*key)), Color::Reset)?;
    }
    let pilot = if game.helm.is_some() { "you fly Kestrel" } else { "autopilot" };
    let help = format!("{pilot} · arrows or WASD steer · space coasts · q quits");
    put(0, top + rows + 1 + LOG_LINES as u16, &help, Color::DarkGrey)?;

    queue!(frame, terminal::EndSynchronizedUpdate)?;
    let mut out = io::stdout().lock();
    out.write_all(&frame)?;
    out.flush()
}
