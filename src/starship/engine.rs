use slotmap::SlotMap;

use super::{
    CameraState, Dimensions, GameState, InputState, SafeInsets, ShipState, UiLayout, WorldState,
    make_camera, make_game_state, make_input, make_ship, make_ui_layout, make_world,
};

slotmap::new_key_type! {
    /// A ship's key in [`EngineState::ships`].
    pub struct ShipKey;
}

/// All of the game's state, in one owned value.
#[derive(Clone, Debug)]
pub struct EngineState {
    /// The run.
    pub game: GameState,
    /// Every ship, the player's among them.
    pub ships: SlotMap<ShipKey, ShipState>,
    /// The player's ship.
    pub player: ShipKey,
    /// The level.
    pub world: WorldState,
    /// The view.
    pub camera: CameraState,
    /// What the player is pressing.
    pub input: InputState,
    /// The size of the canvas.
    pub dimensions: Dimensions,
    /// Where the HUD goes.
    pub ui: UiLayout,
    /// The margins that the HUD keeps clear of.
    pub safe_insets: SafeInsets,
    /// Whether the debug overlay shows.
    pub debug_overlay: bool,
    /// Whether the diagnostics panel is open.
    pub diag_expanded: bool,
}

impl EngineState {
    /// A game at its menu, with the player's ship alone. Pass the browser's user agent, if any.
    pub fn new(user_agent: Option<&str>) -> Self {
        let mut ships = SlotMap::with_key();
        Self {
            game: make_game_state(),
            player: ships.insert(make_ship()),
            ships,
            world: make_world(),
            camera: make_camera(),
            input: make_input(user_agent),
            dimensions: Dimensions::default(),
            ui: make_ui_layout(),
            safe_insets: SafeInsets::default(),
            debug_overlay: false,
            diag_expanded: false,
        }
    }

    /// Starts a run: rebuilds the game, ships, world and camera, and leaves the rest.
    pub fn reset_state(&mut self) {
        self.game = make_game_state();
        // A new map would hand out the old keys again.
        self.ships.clear();
        self.player = self.ships.insert(make_ship());
        self.world = make_world();
        self.camera = make_camera();
    }

    /// Records the size of the canvas.
    pub fn set_dimensions(&mut self, width: f32, height: f32, ui_scale: f32, dpr: f32) {
        self.dimensions = Dimensions { width, height, ui_scale, dpr };
    }

    /// Reads the CSS properties `--sat`, `--sab`, `--sal` and `--sar` through `lookup`. A value
    /// such as `"44px"` counts; one that is absent or unreadable gives 0.
    pub fn update_safe_insets<V: AsRef<str>>(&mut self, lookup: impl FnMut(&str) -> Option<V>) {
        let values = ["--sat", "--sab", "--sal", "--sar"].map(lookup);
        let [top, bottom, left, right] =
            values.map(|value| pixels(value?.as_ref())).map(|inset| inset.unwrap_or(0.0));
        self.safe_insets = SafeInsets { top, bottom, left, right };
    }

    /// Shows or hides the debug overlay.
    pub fn set_debug_overlay(&mut self, shown: bool) {
        self.debug_overlay = shown;
    }

    /// Opens or collapses the diagnostics panel.
    pub fn set_diag_expanded(&mut self, expanded: bool) {
        self.diag_expanded = expanded;
    }
}

fn pixels(value: &str) -> Option<f32> {
    let value = value.trim().to_ascii_lowercase();
    value
        .strip_suffix("px")
        .unwrap_or(&value)
        .parse()
        .ok()
        .filter(|pixels: &f32| pixels.is_finite())
}
