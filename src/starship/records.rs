//! Stand-ins for the records whose fields the game has not settled.

use alloc::string::String;

with_defaults! {
    /// Anything that has a position in the world.
    Body {
        x: f32 = 0.0,
        y: f32 = 0.0,
        vx: f32 = 0.0,
        vy: f32 = 0.0,
        radius: f32 = 0.0,
    }
}

with_defaults! {
    /// Anything that the game knows by name: an artifact, a reward, an event, a run.
    Item {
        id: String = String::new(),
    }
}

with_defaults! {
    /// An area, by its top left corner and size.
    Rect {
        x: f32 = 0.0,
        y: f32 = 0.0,
        width: f32 = 0.0,
        height: f32 = 0.0,
    }
}

with_defaults! {
    /// The circle that a boss fight is held in.
    BossArena {
        x: f32 = 0.0,
        y: f32 = 0.0,
        radius: f32 = 0.0,
    }
}
