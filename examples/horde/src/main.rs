//! A small game: four spells that react with each other, against a horde of 3,000.
//!
//! Every rule is in `effects.toml`. `world.rs` shows how a game uses the library.

mod controls;
mod rules;
mod view;
mod window;
mod world;

use std::error::Error;
use std::path::PathBuf;
use std::process::exit;

use macroquad::prelude::*;

use controls::Controls;
use rules::RulesFile;
use view::{View, notice};
use window::run_in_window;
use world::World;

const USAGE: &str = "usage: horde [--catalog FILE.toml] [--frames N --screenshot FILE.png]";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() {
    or_exit(start());
}

fn or_exit(outcome: Outcome) {
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        exit(1);
    }
}

fn start() -> Outcome {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let catalog: Option<PathBuf> = arguments.opt_value_from_str("--catalog")?;
    let frames: Option<u32> = arguments.opt_value_from_str("--frames")?;
    let screenshot: Option<PathBuf> = arguments.opt_value_from_str("--screenshot")?;
    if !arguments.finish().is_empty() || frames.is_some() != screenshot.is_some() {
        return Err(USAGE.into());
    }
    let bundled = concat!(env!("CARGO_MANIFEST_DIR"), "/effects.toml");
    let mut file = RulesFile::new(catalog.unwrap_or(bundled.into()));
    let world = World::new(&file.read_if_changed().expect("this is the first read")?);

    run_in_window(async move {
        match frames.zip(screenshot) {
            Some((frames, screenshot)) => or_exit(take_screenshot(world, frames, screenshot)),
            None => play(world, file).await,
        }
    });
    Ok(())
}

async fn play(mut world: World, mut file: RulesFile) {
    let (mut view, save) = (View::new(), file.path.with_file_name("save.json"));
    let (mut catalog_error, mut status_message, mut next_read) = (None, None, 0.0);
    while !is_key_pressed(KeyCode::Escape) {
        let mut show_status = |done: &str, outcome: Outcome| {
            let outcome = outcome.map_err(|error| format!("{}: {error}", save.display()));
            status_message = Some((outcome.map(|()| done.to_owned()), get_time() + 3.0));
        };
        if get_time() > next_read {
            next_read = get_time() + 0.25;
            match file.read_if_changed() {
                Some(Ok(rules)) => {
                    world.set_rules(&rules);
                    catalog_error = None;
                    show_status("The new rules are in play.", Ok(()));
                }
                Some(Err(error)) => catalog_error = Some(format!("The old rules stay.\n{error}")),
                None => {}
            }
        }
        if is_key_pressed(KeyCode::F5) {
            show_status("Saved.", world.save(&save));
        } else if is_key_pressed(KeyCode::F9) {
            show_status("Loaded.", world.load(&save));
        } else if is_key_pressed(KeyCode::R) {
            world = World::new(world.enemy_effects.rules());
        }

        let (dt, is_alive) = (get_frame_time().min(0.1), world.scene.health > 0.0);
        if is_alive {
            world.update(&Controls::from_keys(), dt);
        }
        view.advance(&mut world, dt);
        view.draw(&world);
        match (status_message.as_ref().filter(|(_, until)| get_time() < *until), &catalog_error) {
            (Some((Ok(message), _)), _) => notice(message, false),
            (Some((Err(error), _)), _) | (None, Some(error)) => notice(error, true),
            (None, None) if !is_alive => notice("The horde has won. Press R or F9.", true),
            (None, None) => {}
        }
        next_frame().await;
    }
}

/// Plays the same fight each time, and draws its last frame.
fn take_screenshot(mut world: World, frames: u32, path: PathBuf) -> Outcome {
    let (mut view, dt) = (View::new(), 1.0 / 60.0);
    for _ in 0..frames {
        world.update(&Controls::from_script(&world.scene), dt);
        view.advance(&mut world, dt);
    }
    view.draw(&world);

    // The screen's rows run upwards, and its alpha is only what blending left there.
    let screen = get_screen_data();
    let screenshot =
        image::RgbaImage::from_raw(screen.width.into(), screen.height.into(), screen.bytes);
    let screenshot = image::DynamicImage::from(screenshot.ok_or("the screen could not be read")?);
    screenshot
        .flipv()
        .to_rgb8()
        .save(&path)
        .map_err(|error| format!("{}: {error}", path.display()))?;
    println!("{} kills in {frames} frames", world.scene.kills);
    Ok(())
}
