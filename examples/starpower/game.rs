//! The game. The library keeps the timer; the systems here decide what star power does.

use std::collections::VecDeque;

use statusfx::starship::PlayerExclusiveState::StarPower;
use statusfx::starship::{Body, EngineState, ShipKey, ShipState, make_ship};
use statusfx::{Applied, HasStatus, tick_all};

pub const HZ: u32 = 60;
pub const DEMO_FRAMES: u32 = 15 * HZ;
pub const FIELD: (f32, f32) = (1600.0, 800.0);

const DT: f32 = 1.0 / HZ as f32;
const STAR_SECONDS: f32 = 4.0;

pub struct Game {
    pub engine: EngineState,
    pub frame: u32,
    /// The direction that the keys ask for; `None` while the autopilot flies.
    pub helm: Option<(f32, f32)>,
    /// Where ships have just been, and whether with star power.
    pub trail: VecDeque<(f32, f32, bool)>,
    pub log: Vec<(f32, ShipKey, String)>,
}

// ---- Every library call is in this section ----

impl Game {
    pub fn step(&mut self) {
        self.frame += 1;
        let now = self.seconds();

        // One call ticks every ship, and yields those whose state expired.
        for ((key, _ship), _expired) in tick_all(&mut self.engine.ships, DT) {
            self.log.push((now, key, "star power ends".into()));
        }

        self.spawn();
        let world = &mut self.engine.world;
        for (key, ship) in &mut self.engine.ships {
            // A star grants the state, and a second one adds to it.
            if take_touching(&mut world.golden_stars, ship) {
                let message = match ship.apply_status(StarPower, STAR_SECONDS) {
                    Applied::Extended => "another star stacks",
                    _ => "picks up a star",
                };
                self.log.push((now, key, message.into()));
            }

            // The game's own systems read the state.
            let powered = ship.has_status(&StarPower);
            ship.invulnerable = powered;
            let helm = self.helm.filter(|_| key == self.engine.player);
            let heading =
                helm.unwrap_or_else(|| autopilot(ship, &world.golden_stars, &world.enemies));
            fly(ship, heading, if powered { 1.6 } else { 1.0 });
            burn(ship, powered);
            if take_touching(&mut world.enemies, ship) {
                self.log.push((now, key, ram(ship, if powered { 3.0 } else { 1.0 })));
            }
            self.trail.push_back((ship.x, ship.y, powered));
        }
        self.trail.drain(..self.trail.len().saturating_sub(90));
    }
}

/// What a HUD needs: the bar's fill, the remaining seconds and the peak.
pub fn hud(ship: &ShipState) -> (f32, f32, f32) {
    let slot = ship.status();
    (slot.fill(), slot.remaining(), slot.peak())
}

// ---- The rest is plain game code ----

impl Game {
    pub fn new() -> Self {
        let mut engine = EngineState::new(None);
        engine.ships[engine.player] = ShipState { x: 100.0, y: 200.0, ..make_ship() };
        engine.ships.insert(ShipState { x: 1500.0, y: 700.0, ..make_ship() });
        Self { engine, frame: 0, helm: None, trail: VecDeque::new(), log: Vec::new() }
    }

    pub fn seconds(&self) -> f32 {
        self.frame as f32 / HZ as f32
    }

    pub fn name(&self, ship: ShipKey) -> &'static str {
        if ship == self.engine.player { "Kestrel" } else { "Magpie" }
    }

    /// The same stars and mines come round every fifteen seconds.
    fn spawn(&mut self) {
        const STARS: [(u32, f32, f32); 4] =
            [(0, 350.0, 220.0), (1, 800.0, 120.0), (4, 1250.0, 620.0), (12, 500.0, 500.0)];
        const MINES: [(u32, f32, f32); 5] = [
            (0, 1300.0, 640.0),
            (3, 450.0, 550.0),
            (6, 900.0, 400.0),
            (8, 250.0, 250.0),
            (9, 1350.0, 200.0),
        ];
        let world = &mut self.engine.world;
        for (script, bodies) in
            [(&STARS[..], &mut world.golden_stars), (&MINES[..], &mut world.enemies)]
        {
            for &(second, x, y) in script {
                let body = Body { x, y, radius: 25.0, ..Body::default() };
                if self.frame % DEMO_FRAMES == second * HZ + 1 && !bodies.contains(&body) {
                    bodies.push(body);
                }
            }
        }
    }
}

fn distance(ship: &ShipState, body: &Body) -> f32 {
    (body.x - ship.x).hypot(body.y - ship.y)
}

fn take_touching(bodies: &mut Vec<Body>, ship: &ShipState) -> bool {
    let touching =
        bodies.iter().position(|body| distance(ship, body) < body.radius + ship.outer_radius);
    touching.map(|index| bodies.remove(index)).is_some()
}

/// Heads for a star nearby, or else for the nearest mine.
fn autopilot(ship: &ShipState, stars: &[Body], mines: &[Body]) -> (f32, f32) {
    let nearer = |a: &&Body, b: &&Body| distance(ship, a).total_cmp(&distance(ship, b));
    let star = stars.iter().min_by(nearer).filter(|star| distance(ship, star) < 700.0);
    star.or(mines.iter().min_by(nearer)).map_or((0.0, 0.0), |target| {
        let (dx, dy) = (target.x - ship.x - ship.vx * 0.3, target.y - ship.y - ship.vy * 0.3);
        let length = dx.hypot(dy).max(1.0);
        (dx / length, dy / length)
    })
}

fn fly(ship: &mut ShipState, (dx, dy): (f32, f32), boost: f32) {
    let thrust = ship.thrust * boost * if ship.heat >= 100.0 { 0.5 } else { 1.0 };
    ship.vx += (dx * thrust - ship.vx * ship.drag) * DT;
    ship.vy += (dy * thrust - ship.vy * ship.drag) * DT;
    let excess = (ship.vx.hypot(ship.vy) / (ship.max_speed * boost)).max(1.0);
    (ship.vx, ship.vy) = (ship.vx / excess, ship.vy / excess);
    ship.x = (ship.x + ship.vx * DT).clamp(0.0, FIELD.0);
    ship.y = (ship.y + ship.vy * DT).clamp(0.0, FIELD.1);
}

fn burn(ship: &mut ShipState, heat_locked_out: bool) {
    let heats = !heat_locked_out && ship.vx.hypot(ship.vy) > ship.heat_speed_target;
    let rate = if heats { ship.heat_burn_rate } else { -ship.heat_cool_rate };
    ship.heat = (ship.heat + rate * DT).clamp(0.0, 100.0);
}

fn ram(ship: &mut ShipState, damage_mult: f32) -> String {
    let taken = if ship.invulnerable { 0.0 } else { 15.0 };
    ship.hp = (ship.hp - taken).max(0.0);
    format!("rams a mine: deals {}, takes {taken}", ship.ram_damage_lo * damage_mult)
}
