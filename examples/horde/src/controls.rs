//! What the player does in a frame, from the keys or from a script.

use macroquad::prelude::*;

use crate::rules::{Fx, SPELLS};
use crate::world::{ARENA, Scene};

pub struct Controls {
    pub walk: Vec2,
    /// The spell whose key is down, and its target position.
    pub cast: Option<(Fx, Vec2)>,
}

impl Controls {
    pub fn from_keys() -> Self {
        use KeyCode::{A, D, Down, Key1, Key2, Key3, Key4, Left, Right, S, Up, W};
        let is_down = |keys: [KeyCode; 2]| f32::from(keys.into_iter().any(is_key_down));
        let walk =
            vec2(is_down([D, Right]) - is_down([A, Left]), is_down([S, Down]) - is_down([W, Up]));
        let spell = [Key1, Key2, Key3, Key4].into_iter().position(is_key_down);
        let aim = (mouse_position_local() + 1.0) * ARENA / 2.0;
        Self { walk: walk.normalize_or_zero(), cast: spell.map(|index| (SPELLS[index], aim)) }
    }

    /// Walks to the star, and casts pairs of spells that react, in a circle round the middle.
    pub fn from_script(scene: &Scene) -> Self {
        use Fx::{Fire, Frost, Shock, Water};
        const CASTS: [Fx; 12] =
            [Water, Water, Fire, Fire, Water, Frost, Water, Shock, Frost, Frost, Water, Fire];
        let aim =
            Vec2::from_angle((scene.casts / 2) as f32 * 1.05) * vec2(330.0, 190.0) + ARENA / 2.0;
        let walk = (scene.star_pickup - scene.player).normalize_or_zero() * 0.25;
        Self { walk, cast: Some((CASTS[scene.casts % CASTS.len()], aim)) }
    }
}
