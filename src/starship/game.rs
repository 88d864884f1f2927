use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};

use super::{Body, BossArena, Item, Rect};

/// The game at its menu, before a run.
pub fn make_game_state() -> GameState {
    GameState::default()
}

/// Which screen the game is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// The main menu.
    Menu,
}

/// How far a mission has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MissionPhase {
    /// The objective is open.
    Objective,
}

/// What a mission asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MissionType {
    /// Exploration.
    Explore,
}

with_defaults! {
    /// Everything about one run that is not a ship or a thing in the world.
    GameState {
        phase: Phase = Phase::Menu,
        time: f64 = 0.0,
        ui_time: f64 = 0.0,
        wall_time: f64 = 0.0,
        sim_frame: u64 = 0,
        steps_this_frame: u32 = 0,
        run_def: Option<Item> = None,
        level: u32 = 0,
        xp: u32 = 0,
        xp_to_next: u32 = 84,
        time_dilation: f32 = 1.0,
        juice_dilation: f32 = 1.0,
        invert_screen_timer: f32 = 0.0,
        hit_freeze_timer: f32 = 0.0,
        kill_streak: u32 = 0,
        best_streak: u32 = 0,
        tutorial_step: u32 = 0,
        tutorial_seen: BTreeSet<u32> = BTreeSet::new(),
        artifacts: Vec<Item> = Vec::new(),
        upgrade_counts: BTreeMap<String, u32> = BTreeMap::new(),
        modifier_totals: BTreeMap<String, f32> = BTreeMap::new(),
        reward_queue: Vec<Item> = Vec::new(),
        mission_gems: Vec<Item> = Vec::new(),
        stats: RunStats = RunStats::default(),
        mission_phase: MissionPhase = MissionPhase::Objective,
        mission_type: MissionType = MissionType::Explore,
        current_mission_id: String = String::new(),
        mission_timer: f32 = 300.0,
        mission_timer_max: f32 = 300.0,
        heat: f32 = 1.0,
        beacons: Vec<Body> = Vec::new(),
        scavenge_caches: Vec<Body> = Vec::new(),
        gauntlet_gates: Vec<Body> = Vec::new(),
        patrols: Vec<Body> = Vec::new(),
        hazards: Vec<Body> = Vec::new(),
        bait_items: Vec<Body> = Vec::new(),
        beacons_total: u32 = 4,
        beacons_done: u32 = 0,
        scavenge_required: u32 = 0,
        gauntlet_required: u32 = 0,
        gates_optional: u32 = 0,
        exterminate_required: u32 = 0,
        active_event: Option<Item> = None,
        boss_room: Option<Rect> = None,
        boss_arena: Option<BossArena> = None,
        boss_spawn_profile: Option<Item> = None,
        boss_encounter_time: f32 = 0.0,
        pending_bar_damage: f32 = 0.0,
        active_boss_def_id: Option<String> = None,
        boss_spawner_disabled: bool = false,
        test_speed_mult: f32 = 1.0,
        tracking: Tracking = Tracking::default(),
        world_knobs: WorldKnobs = WorldKnobs::default(),
        vision: Vision = Vision::default(),
        bonuses: Bonuses = Bonuses::default(),
        weapon_slots_max: u32 = 4,
        non_weapon_slots_max: u32 = 4,
        weapons_acquired: u32 = 0,
        active_modifiers: Vec<Item> = Vec::new(),
        weapon_boxes: Vec<Body> = Vec::new(),
        all_weapon_slots_filled: bool = false,
        all_slots_filled: bool = false,
        wheel_state: Option<Item> = None,
        rerolls: u32 = 3,
        banishes: u32 = 3,
        banished_keys: BTreeSet<String> = BTreeSet::new(),
        banish_targeting: bool = false,
    }
}

with_defaults! {
    /// The score sheet of a run.
    RunStats {
        kills_by_type: BTreeMap<String, u32> = BTreeMap::new(),
        total_kills: u32 = 0,
        elite_kills: u32 = 0,
        damage_dealt: f32 = 0.0,
        damage_taken: f32 = 0.0,
        distance: f32 = 0.0,
        coins_collected: u32 = 0,
        kills: u32 = 0,
        time_elapsed: f64 = 0.0,
        score: u64 = 0,
        death_defiance_used: u32 = 0,
        max_level: u32 = 1,
    }
}

with_defaults! {
    /// Telemetry for one run.
    Tracking {
        damage_taken: f32 = 0.0,
        total_heal: f32 = 0.0,
        total_shield_regen: f32 = 0.0,
        lowest_hp_percent: f32 = 1.0,
        death_defiance_used: u32 = 0,
        revive_token_used: u32 = 0,
        events_completed: u32 = 0,
        events_attempted: u32 = 0,
        weapons_found: u32 = 0,
        upgrades_chosen: u32 = 0,
        artifacts_collected: u32 = 0,
        ability_uses: u32 = 0,
        max_distance: f32 = 0.0,
        detections: u32 = 0,
        trap_kills: u32 = 0,
        trap_kill_pct: f32 = 0.0,
        gates_hit: u32 = 0,
        gates_required: u32 = 0,
        payload_hp_remaining_pct: f32 = 0.0,
        object_hp_remaining_pct: f32 = 0.0,
        pois_visited: u32 = 0,
        sub_zone_entered: u32 = 0,
        enemy_bullets_fired: u32 = 0,
        enemy_bullets_hit: u32 = 0,
    }
}

with_defaults! {
    /// Multipliers for difficulty and rewards.
    WorldKnobs {
        enemy_hp_mult: f32 = 0.5,
        enemy_damage_mult: f32 = 0.75,
        enemy_speed_mult: f32 = 1.0,
        enemy_count_mult: f32 = 1.0,
        reward_mult: f32 = 1.0,
        rarity_scale: f32 = 1.0,
    }
}

with_defaults! {
    /// How far the player sees.
    Vision {
        base_radius: f32 = 1200.0,
        dim_width: f32 = 150.0,
        dark_opacity: f32 = 0.99,
        ambient_light: f32 = 0.03,
    }
}

with_defaults! {
    /// Bonuses that come from outside the run.
    Bonuses {
        daily_bonus_active: bool = false,
        rare_signal_reward_mult: f32 = 1.0,
        death_defiance_tokens: u32 = 0,
    }
}
