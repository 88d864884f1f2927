//! Opens the window, once the arguments and the catalog have been checked.

use std::cell::Cell;
use std::pin::Pin;

use macroquad::prelude::Conf;

use crate::world::ARENA;

thread_local! {
    /// macroquad's only documented entry point is an attribute on a `main` that takes no arguments.
    static GAME: Cell<Option<Pin<Box<dyn Future<Output = ()>>>>> = const { Cell::new(None) };
}

pub fn run_in_window(game: impl Future<Output = ()> + 'static) {
    GAME.set(Some(Box::pin(game)));
    main();
}

fn build_conf() -> Conf {
    Conf {
        window_title: "statusfx horde".into(),
        window_width: ARENA.x as i32,
        window_height: ARENA.y as i32,
        sample_count: 4,
        ..Conf::default()
    }
}

#[macroquad::main(build_conf)]
async fn main() {
    GAME.take().expect("`run_in_window` sets the game first").await;
}
