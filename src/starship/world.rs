use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};

use super::{Body, Item};

/// The side of one cell of the grid that `chunks` and `visited_chunks` are keyed by.
pub const CHUNK_SIZE: u32 = 1024;

/// The landing site, with nothing in it yet.
pub fn make_world() -> WorldState {
    WorldState::default()
}

/// A kind of terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Biome {
    /// Where a run begins.
    LandingSite,
}

with_defaults! {
    /// The level and everything in it but ships.
    WorldState {
        seed: u64 = 0,
        biome_id: Biome = Biome::LandingSite,
        planet_id: u32 = 0,
        level_radius: f32 = 2500.0,
        comet_t: f32 = 45.0,
        enemies: Vec<Body> = Vec::new(),
        enemy_bullets: Vec<Body> = Vec::new(),
        timed_strikes: Vec<Body> = Vec::new(),
        player_bullets: Vec<Body> = Vec::new(),
        structures: Vec<Body> = Vec::new(),
        belt: Vec<Body> = Vec::new(),
        junk: Vec<Body> = Vec::new(),
        particles: Vec<Body> = Vec::new(),
        xp: Vec<Body> = Vec::new(),
        sigils: Vec<Body> = Vec::new(),
        warnings: Vec<Body> = Vec::new(),
        pickups: Vec<Body> = Vec::new(),
        disco_balls: Vec<Body> = Vec::new(),
        conn_nodes: Vec<Body> = Vec::new(),
        jellyfish: Vec<Body> = Vec::new(),
        blossoms: Vec<Body> = Vec::new(),
        defer: Vec<Item> = Vec::new(),
        events: Vec<Item> = Vec::new(),
        locations: Vec<Body> = Vec::new(),
        hubs: Vec<Body> = Vec::new(),
        spokes: Vec<Body> = Vec::new(),
        terrain: Vec<Body> = Vec::new(),
        floaters: Vec<Body> = Vec::new(),
        comets: Vec<Body> = Vec::new(),
        patrols: Vec<Body> = Vec::new(),
        dmg_numbers: Vec<Body> = Vec::new(),
        weapon_boxes: Vec<Body> = Vec::new(),
        artifact_boxes: Vec<Body> = Vec::new(),
        destructibles: Vec<Body> = Vec::new(),
        golden_stars: Vec<Body> = Vec::new(),
        gems: Vec<Body> = Vec::new(),
        starlight_beams: Vec<Body> = Vec::new(),
        event_stars: Vec<Body> = Vec::new(),
        regen_stations: Vec<Body> = Vec::new(),
        forecasts: Vec<Body> = Vec::new(),
        chunks: BTreeMap<(i32, i32), Vec<Body>> = BTreeMap::new(),
        visited_chunks: BTreeSet<(i32, i32)> = BTreeSet::new(),
        type_counts: BTreeMap<String, u32> = BTreeMap::new(),
        spawn_timers: SpawnTimers = SpawnTimers::default(),
    }
}

with_defaults! {
    /// Seconds until each kind of spawn.
    SpawnTimers {
        proximity_timer: f32 = 5.0,
        patrol_timer: f32 = 10.0,
        trickle_accum: f32 = 0.0,
        wave_timer: f32 = 40.0,
        wave_count: u32 = 0,
    }
}
