//! The camera, the input and the screen that they belong to.

use super::Rect;

/// A camera on the origin, at normal zoom.
pub fn make_camera() -> CameraState {
    CameraState::default()
}

/// Input with nothing pressed. `is_mobile` is settled here, once, from the browser's user agent.
pub fn make_input(user_agent: Option<&str>) -> InputState {
    let agent = user_agent.unwrap_or_default().to_ascii_lowercase();
    let is_mobile =
        ["android", "iphone", "ipad", "ipod", "touch"].iter().any(|token| agent.contains(token));
    InputState { is_mobile, ..InputState::default() }
}

/// A layout with every number at zero.
pub fn make_ui_layout() -> UiLayout {
    UiLayout::default()
}

with_defaults! {
    /// Where the view is, and where it is heading.
    CameraState {
        x: f32 = 0.0,
        y: f32 = 0.0,
        target_x: f32 = 0.0,
        target_y: f32 = 0.0,
        zoom: f32 = 1.0,
        target_zoom: f32 = 1.0,
    }
}

with_defaults! {
    /// The pointer and the on-screen joystick.
    InputState {
        x: f32 = 0.0,
        y: f32 = 0.0,
        joystick_x: f32 = 0.0,
        joystick_y: f32 = 0.0,
        is_down: bool = false,
        is_thrusting: bool = false,
        joystick_active: bool = false,
        is_mobile: bool = false,
    }
}

with_defaults! {
    /// Where the HUD goes. The game has not settled its parts, so it is one area.
    UiLayout {
        hud: Rect = Rect::default(),
    }
}

with_defaults! {
    /// The size of the canvas.
    Dimensions {
        width: f32 = 0.0,
        height: f32 = 0.0,
        ui_scale: f32 = 1.0,
        dpr: f32 = 1.0,
    }
}

with_defaults! {
    /// The margins, in CSS pixels, that a notch or a home bar covers.
    SafeInsets {
        top: f32 = 0.0,
        bottom: f32 = 0.0,
        left: f32 = 0.0,
        right: f32 = 0.0,
    }
}
