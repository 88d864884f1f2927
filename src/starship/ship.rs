use alloc::{collections::BTreeMap, string::String};

use crate::{Applied, ExclusiveSlot, ExclusiveState, Expired, HasStatus};

/// A ship at rest at the origin, in full health and with no state.
pub fn make_ship() -> ShipState {
    ShipState::default()
}

/// The timed states of a ship, of which it holds at most one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlayerExclusiveState {
    /// What a star grants. The game's own systems decide what it does.
    StarPower,
}

impl ExclusiveState for PlayerExclusiveState {
    type Time = f32;
}

impl HasStatus<PlayerExclusiveState> for ShipState {
    #[inline]
    fn status(&self) -> &ExclusiveSlot<PlayerExclusiveState> {
        &self.exclusive
    }

    #[inline]
    fn status_mut(&mut self) -> &mut ExclusiveSlot<PlayerExclusiveState> {
        &mut self.exclusive
    }
}

/// Grants a state for `seconds`, or adds them if the ship already has it.
pub fn apply_exclusive_state(
    ship: &mut ShipState,
    state: PlayerExclusiveState,
    seconds: f32,
) -> Applied<PlayerExclusiveState> {
    ship.apply_status(state, seconds)
}

/// Whether the ship has this state.
#[inline]
pub fn has_exclusive_state(ship: &ShipState, state: PlayerExclusiveState) -> bool {
    ship.has_status(&state)
}

/// Ages the ship's state by `dt` seconds. Call it once for each simulation frame.
#[inline]
pub fn tick_player_states(ship: &mut ShipState, dt: f32) -> Option<Expired<PlayerExclusiveState>> {
    ship.tick_status(dt)
}

/// The shape of a response over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Curve {
    /// A constant rate.
    Linear,
    /// A rate in proportion to the value.
    Exponential,
}

/// A size of hull.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShipClass {
    /// The standard hull.
    Medium,
}

/// What kind of thing an entity is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntityType {
    /// A ship.
    Ship,
}

with_defaults! {
    /// One ship.
    ///
    /// States that add up, such as `invulnerable`, are plain fields that the library never touches.
    ShipState {
        exclusive: ExclusiveSlot<PlayerExclusiveState> = ExclusiveSlot::default(),
        invulnerable: bool = false,
        x: f32 = 0.0,
        y: f32 = 0.0,
        vx: f32 = 0.0,
        vy: f32 = 0.0,
        angle: f32 = 0.0,
        turn_speed: f32 = 0.628,
        alive: bool = true,
        radius: f32 = 20.0,
        outer_radius: f32 = 30.0,
        hp: f32 = 80.0,
        hp_max: f32 = 80.0,
        hp_regen: f32 = 0.0,
        hull_flash: f32 = 0.0,
        shield: f32 = 15.0,
        shield_max: f32 = 15.0,
        shield_regen_rate: f32 = 6.0,
        shield_regen_delay: f32 = 4.0,
        shield_regen_fill_time: f32 = 2.0,
        shield_color: [u8; 3] = [80, 255, 120],
        thrust: f32 = 640.0,
        max_speed: f32 = 280.0,
        drag: f32 = 1.4,
        heat: f32 = 0.0,
        heat_burn_rate: f32 = 25.0,
        heat_cool_rate: f32 = 40.0,
        heat_speed_target: f32 = 80.0,
        heat_boost_mult: f32 = 2.0,
        heat_curve: Curve = Curve::Linear,
        burnout_severity: f32 = 1.0,
        cooling_accel: f32 = 1.0,
        magnet_range: f32 = 100.0,
        luck: f32 = 0.0,
        luck_mult: f32 = 0.0,
        slots: u32 = 2,
        xp_gain_mult: f32 = 1.15,
        melee_mult: f32 = 1.0,
        ship_class: ShipClass = ShipClass::Medium,
        ship_scale: f32 = 1.0,
        ram_speed_bleed: f32 = 0.8,
        contact_speed_bleed: f32 = 0.95,
        terrain_restitution: f32 = 1.09,
        terrain_friction: f32 = 0.01,
        ram_threshold: f32 = 150.0,
        ram_damage_lo: f32 = 40.0,
        ram_damage_hi: f32 = 1000.0,
        push_ratio: f32 = 0.1,
        enemy_solidity: f32 = 0.8,
        contact_decel: f32 = 0.6,
        contact_cooldown: f32 = 0.25,
        rotates: bool = true,
        accel_curve: Curve = Curve::Linear,
        drag_curve: Curve = Curve::Exponential,
        heat_shake_threshold: f32 = 0.85,
        warp_group_id: Option<u32> = None,
        warp_t: f32 = 0.0,
        entity_type: EntityType = EntityType::Ship,
        base: BTreeMap<String, f32> = BTreeMap::new(),
    }
}
