//! The variations in a table.

use slotmap::{DefaultKey, SlotMap};
use statusfx::{Change, Effect, EffectId, EffectSet, StatId, StatusTable, TagId};

use super::world::{Variation, World, build_catalog, list_specs};
use crate::Simulation;
use crate::horde::{DT, Enemy, Movement, observe_enemies};

/// The game either follows events, or polls every enemy on each frame.
pub struct Table<const IS_EVENT_DRIVEN: bool> {
    world: World,
    table: StatusTable<DefaultKey, EffectSet<EffectId, u8>>,
    ids: SlotMap<DefaultKey, usize>,
    keys: Vec<DefaultKey>,
    movements: Vec<Movement>,
    kinds: Vec<EffectId>,
    speed: StatId,
    stunned: TagId,
}

impl<const IS_EVENT_DRIVEN: bool> Table<IS_EVENT_DRIVEN> {
    pub fn new(variation: Variation, count: usize) -> Self {
        let (catalog, world) =
            (build_catalog(variation, IS_EVENT_DRIVEN), World::new(variation, count));
        let (mut ids, kinds) = (SlotMap::new(), 0..list_specs(variation).len());
        Self {
            table: StatusTable::with_rules(catalog.rules()),
            keys: (0..count).map(|enemy| ids.insert(enemy)).collect(),
            ids,
            movements: world
                .enemies
                .iter()
                .map(|enemy| variation.initial_movement(enemy))
                .collect(),
            world,
            kinds: kinds.map(|kind| catalog.effect(&format!("e{kind}")).unwrap()).collect(),
            speed: catalog.stat("s0").unwrap(),
            stunned: catalog.tag("stunned").unwrap(),
        }
    }

    fn run_event_driven_frame(&mut self, dt: f32) {
        let Self { world, table, ids, keys, movements, kinds, speed, .. } = self;
        let hits = world.draw_hits(kinds.len());
        table.apply_all(hits.map(|(enemy, kind, source)| (keys[enemy], kinds[kind].by(source))));
        for (key, event) in table.tick(dt) {
            match event.change {
                Change::Pulsed { .. } => world.enemies[ids[key]].damage += event.potency(),
                Change::StatChanged => {
                    let (base, movement) =
                        (world.enemies[ids[key]].base_speed, &mut movements[ids[key]]);
                    let new = match world.variation {
                        Variation::IntegerStats => {
                            event.stat(*speed, base as i32 * 25).map(|whole| whole as f32)
                        }
                        _ => event.stat(*speed, base),
                    };
                    movement.speed = new.unwrap_or(movement.speed);
                }
                Change::TagGained(tag) if tag == self.stunned => {
                    movements[ids[key]].is_stunned = true
                }
                Change::TagLost(tag) if tag == self.stunned => {
                    movements[ids[key]].is_stunned = false
                }
                _ => {}
            }
        }
        for &index in &world.order {
            world.enemies[index].walk(movements[index], dt);
        }
    }

    fn run_polled_frame(&mut self, dt: f32) {
        let Self { world, table, ids, keys, kinds, speed, stunned, .. } = self;
        for (enemy, kind, source) in world.draw_hits(kinds.len()) {
            table.apply(keys[enemy], kinds[kind].by(source));
        }
        for (key, event) in table.tick(dt) {
            world.enemies[ids[key]].damage += event.potency();
        }
        for &index in &world.order {
            let (enemy, effects) = (&mut world.enemies[index], table.get(keys[index]));
            let speed = match world.variation {
                Variation::IntegerStats => {
                    effects.stat(*speed, enemy.base_speed as i32 * 25) as f32
                }
                _ => effects.stat(*speed, enemy.base_speed),
            };
            enemy.walk(Movement { speed, is_stunned: effects.has_tag(*stunned) }, dt);
        }
    }
}

impl<const IS_EVENT_DRIVEN: bool> Simulation for Table<IS_EVENT_DRIVEN> {
    fn run_iteration(&mut self) {
        let dt = std::hint::black_box(DT);
        let Self { world, table, ids, keys, movements, .. } = self;
        for enemy in world.draw_deaths() {
            ids.remove(keys[enemy]);
            table.remove(keys[enemy]);
            keys[enemy] = ids.insert(enemy);
            if IS_EVENT_DRIVEN {
                movements[enemy] = Movement::from_speed(Enemy::new(enemy).base_speed);
            }
        }
        if IS_EVENT_DRIVEN { self.run_event_driven_frame(dt) } else { self.run_polled_frame(dt) }
    }

    fn observe(&self) -> Vec<f64> {
        observe_enemies(&self.world.enemies)
    }
}
