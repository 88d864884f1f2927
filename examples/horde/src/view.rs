//! Draws the fight with shapes. Colours and titles come from each effect's `data`.

use std::f32::consts::TAU;
use std::time::Instant;

use macroquad::prelude::*;
use statusfx::Rules;

use crate::rules::{Appearance, Fx, SPELLS, Star};
use crate::world::{ARENA, BLAST_RADIUS, MAX_HEALTH, Visual, World};

const GROUND: Color = Color::from_hex(0x10131f);
const PANEL: Color = Color::new(0.03, 0.04, 0.07, 0.9);
const ENEMY: Color = Color::from_hex(0x4a526e);
const INK: Color = Color::from_hex(0xe8ecf8);
const FAINT: Color = Color::from_hex(0x939bb8);
const STAR: Color = Color::from_hex(0xffd040);
const ERROR: Color = Color::from_hex(0xff6b6b);
const FADE_SECONDS: f32 = 1.3;

pub struct View {
    /// Each with its age as a share of `FADE_SECONDS`.
    visuals: Vec<(Visual, f32)>,
    /// For each enemy, the colour of its newest effect.
    tints: Vec<Option<Color>>,
    /// A moving average, so that it can be read.
    library_micros: f32,
    clock: f32,
}

fn colour(appearance: &Appearance) -> Color {
    let [red, green, blue] = appearance.colour;
    Color::from_rgba(red, green, blue, 255)
}

fn appearance_of(rules: &Rules<Fx>, effect: Fx) -> (&str, Color) {
    let appearance = rules.get(&effect).and_then(|rule| rule.data());
    appearance.map_or(("", INK), |appearance| (&appearance.title, colour(appearance)))
}

fn glow(at: Vec2, radius: f32, colour: Color, alpha: f32) {
    for ring in 1..=6 {
        draw_poly(at.x, at.y, 48, radius * ring as f32 / 6.0, 0.0, colour.with_alpha(alpha / 6.0));
    }
}

fn ring(at: Vec2, radius: f32, thickness: f32, colour: Color) {
    draw_poly_lines(at.x, at.y, 64, radius, 0.0, thickness, colour);
}

fn star(at: Vec2, radius: f32, turn: f32) {
    glow(at, radius * 2.6, STAR, 0.6);
    let corner = |step: f32, reach: f32| at + Vec2::from_angle(turn + step * TAU / 5.0) * reach;
    for tip in [0.0, 1.0, 2.0, 3.0, 4.0] {
        let (left, right) = (corner(tip - 1.5, radius * 0.38), corner(tip + 1.5, radius * 0.38));
        draw_triangle(corner(tip, radius), left, right, STAR);
    }
}

fn text(content: &str, x: f32, y: f32, size: f32, colour: Color) {
    draw_text(content, x.round(), y.round(), size, colour);
}

fn width(content: &str, size: f32) -> f32 {
    measure_text(content, None, size as u16, 1.0).width
}

/// A box of lines in the middle of the top edge.
pub fn notice(message: &str, is_error: bool) {
    let mut lines = vec![String::new()];
    for word in message.split_inclusive([' ', '\n']) {
        let line = lines.last_mut().expect("there is always a line");
        line.push_str(word.trim_end_matches(['\r', '\n']));
        if line.len() > 80 || word.ends_with('\n') {
            lines.push(String::new());
        }
    }
    let text_width = lines.iter().map(|line| width(line, 16.0)).fold(0.0, f32::max);
    let left = (ARENA.x - text_width) / 2.0;
    draw_rectangle(left - 14.0, 16.0, text_width + 28.0, lines.len() as f32 * 18.0 + 20.0, PANEL);
    for (row, line) in lines.iter().enumerate() {
        text(line, left, 39.0 + row as f32 * 18.0, 16.0, if is_error { ERROR } else { INK });
    }
}

impl View {
    pub fn new() -> Self {
        // If the font's texture grew within a frame, the letters drawn before that would be black.
        let letters = String::from_iter(' '..='~');
        for size in [16.0, 32.0] {
            width(&letters, size);
        }
        Self { visuals: Vec::new(), tints: Vec::new(), library_micros: 0.0, clock: 0.0 }
    }

    pub fn advance(&mut self, world: &mut World, dt: f32) {
        let start = Instant::now();
        let tints = world.scene.enemies.iter().map(|enemy| {
            let effects = world.enemy_effects.get(enemy.id).iter();
            effects.filter_map(|effect| effect.rule.data()).last().map(colour)
        });
        self.tints = tints.collect();
        let micros = (world.library_time + start.elapsed()).as_secs_f32() * 1e6;
        self.library_micros = self.library_micros.lerp(micros, 0.02);

        self.clock += dt;
        self.visuals.iter_mut().for_each(|(_, age)| *age += dt / FADE_SECONDS);
        self.visuals.retain(|&(_, age)| age < 1.0);
        self.visuals.extend(world.visuals.drain(..).map(|visual| (visual, 0.0)));
    }

    pub fn draw(&self, world: &World) {
        let (target, zoom) = (ARENA / 2.0, 2.0 / ARENA);
        set_camera(&Camera2D { target, zoom, ..Default::default() });
        clear_background(GROUND);
        draw_enemies(world, &self.tints);
        self.draw_visuals(world.enemy_effects.rules());
        self.draw_player(world);
        draw_buffs(world);
        self.draw_panels(world);
    }

    fn draw_visuals(&self, rules: &Rules<Fx>) {
        for &(ref visual, age) in &self.visuals {
            match *visual {
                Visual::Blast(spell, at) => {
                    let (_, colour) = appearance_of(rules, spell);
                    let radius = BLAST_RADIUS * (1.0 - 0.5 * (1.0 - age).powi(8));
                    glow(at, radius, colour, 0.55 * (1.0 - age));
                    ring(at, radius, 3.0, colour.with_alpha(1.0 - age));
                }
                Visual::Reaction(effect, at) => {
                    let colour = appearance_of(rules, effect).1.with_alpha(0.8 * (1.0 - age));
                    draw_poly(at.x, at.y - 26.0 * age, 4, 3.5 - 2.0 * age, 0.0, colour);
                }
                Visual::Death(at) => {
                    let colour = INK.with_alpha(0.45 * (1.0 - age));
                    draw_poly_lines(at.x, at.y, 12, 3.0 + 7.0 * age, 0.0, 1.0, colour);
                }
            }
        }
        // A blast comes just before its reactions, and is titled by the one nearest to its centre.
        for frame in self.visuals.chunk_by(|one, next| one.1 == next.1) {
            let (Visual::Blast(_, at), age) = frame[0] else { continue };
            // Of the blasts on one spot, only the newest has a title.
            let is_near =
                |visual: &Visual| matches!(visual, Visual::Blast(_, to) if to.distance(at) < 80.0);
            if self.visuals.iter().any(|(visual, other_age)| *other_age < age && is_near(visual)) {
                continue;
            }
            let reactions = frame.iter().filter_map(|entry| match entry.0 {
                Visual::Reaction(effect, position) => Some((effect, position.distance(at) as u32)),
                _ => None,
            });
            if let Some((effect, _)) = reactions.min_by_key(|&(_, distance)| distance) {
                let (title, colour) = appearance_of(rules, effect);
                let (text_width, y) = (width(title, 32.0), at.y + 10.0 - 30.0 * age);
                draw_rectangle(
                    at.x - text_width / 2.0 - 10.0,
                    y - 24.0,
                    text_width + 20.0,
                    34.0,
                    PANEL,
                );
                text(title, at.x - text_width / 2.0, y, 32.0, colour);
            }
        }
    }

    fn draw_player(&self, world: &World) {
        let at = world.scene.player;
        star(world.scene.star_pickup, 15.0, self.clock * 2.0);
        if world.scene.star.has(&Star) {
            star(at, 32.0, self.clock * 6.0);
        }
        let buffs = world.player_effects.iter().filter_map(|buff| buff.rule.data());
        for (index, appearance) in buffs.enumerate() {
            ring(at, 36.0 + 5.0 * index as f32, 2.0, colour(appearance).with_alpha(0.8));
        }
        glow(at, 34.0, WHITE, 0.4);
        draw_poly(at.x, at.y, 24, 11.0, 0.0, GROUND);
        draw_poly(at.x, at.y, 24, 8.0, 0.0, WHITE);
    }

    fn draw_panels(&self, world: &World) {
        let (scene, left) = (&world.scene, ARENA.x - 244.0);
        draw_rectangle(left, 16.0, 228.0, 88.0, PANEL);
        text(&format!("{} kills", scene.kills), left + 14.0, 48.0, 32.0, INK);
        text(&format!("{} enemies", scene.enemies.len()), left + 14.0, 72.0, 16.0, FAINT);
        let time = format!("statusfx: {:.0} us a frame", self.library_micros);
        text(&time, left + 14.0, 90.0, 16.0, INK);

        draw_rectangle(0.0, ARENA.y - 44.0, ARENA.x, 44.0, PANEL);
        for (index, spell) in SPELLS.into_iter().enumerate() {
            let ((title, colour), x) =
                (appearance_of(world.enemy_effects.rules(), spell), index * 140);
            text(&format!("{} {title}", index + 1), x as f32 + 24.0, ARENA.y - 14.0, 32.0, colour);
        }
        let help = "Hold 1-4 to cast at the mouse   WASD move   F5 save   F9 load   R restart";
        text(help, ARENA.x - width(help, 16.0) - 24.0, ARENA.y - 18.0, 16.0, FAINT);
    }
}

fn draw_enemies(world: &World, tints: &[Option<Color>]) {
    for (enemy, tint) in world.scene.enemies.iter().zip(tints) {
        if let Some(tint) = tint {
            draw_poly(enemy.at.x, enemy.at.y, 8, 9.0, 0.0, tint.with_alpha(0.16));
        }
        let facing = (world.scene.player - enemy.at).normalize_or(Vec2::X) * 6.0;
        let (back, side) = (enemy.at - facing * 0.6, facing.perp() * 0.7);
        draw_triangle(enemy.at + facing, back + side, back - side, tint.unwrap_or(ENEMY));
    }
}

/// The player's health, star and buffs, each with a bar.
fn draw_buffs(world: &World) {
    let (health, star) = (world.scene.health.max(0.0), &world.scene.star);
    let mut rows = vec![("Health".into(), format!("{health:.0}"), health / MAX_HEALTH, INK)];
    if star.has(&Star) {
        rows.push(("Star".into(), format!("{:.1} s", star.remaining()), star.fill(), STAR));
    }
    for buff in world.player_effects.iter() {
        let Some(appearance) = buff.rule.data() else { continue };
        let title = match (buff.stacks, buff.charges) {
            (_, Some(charges)) => format!("{} {charges:.0}", appearance.title),
            (1, _) => appearance.title.clone(),
            (stacks, _) => format!("{} x{stacks}", appearance.title),
        };
        rows.push((title, format!("{:.1} s", buff.remaining), buff.fill, colour(appearance)));
    }
    draw_rectangle(16.0, 16.0, 228.0, 14.0 + 36.0 * rows.len() as f32, PANEL);
    for (row, (title, amount, fill, colour)) in rows.into_iter().enumerate() {
        let y = 40.0 + 36.0 * row as f32;
        text(&title, 30.0, y, 16.0, INK);
        text(&amount, 230.0 - width(&amount, 16.0), y, 16.0, FAINT);
        draw_rectangle(30.0, y + 6.0, 200.0, 8.0, colour.with_alpha(0.2));
        draw_rectangle(30.0, y + 6.0, 200.0 * fill, 8.0, colour);
    }
}
