//! The space game's state: its defaults, its reset, and what the browser passes in.

use statusfx::Applied;
use statusfx::starship::{PlayerExclusiveState::StarPower, *};

#[test]
fn a_new_game_waits_at_the_menu() {
    let game = make_game_state();
    assert_eq!((game.phase, game.level, game.xp_to_next), (Phase::Menu, 0, 84));
    assert_eq!((game.mission_timer, game.mission_timer_max, game.beacons_total), (300.0, 300.0, 4));
    assert_eq!((game.stats.max_level, game.tracking.lowest_hp_percent), (1, 1.0));
    assert_eq!((game.world_knobs.enemy_hp_mult, game.world_knobs.enemy_damage_mult), (0.5, 0.75));
    assert_eq!((game.vision.base_radius, game.rerolls, game.banishes), (1200.0, 3, 3));
    assert!(game.run_def.is_none() && game.boss_arena.is_none() && game.tutorial_seen.is_empty());
}

#[test]
fn ship_world_and_camera_start_at_their_defaults() {
    let (ship, world, camera) = (make_ship(), make_world(), make_camera());
    assert_eq!((ship.hp, ship.shield, ship.thrust, ship.max_speed), (80.0, 15.0, 640.0, 280.0));
    assert_eq!((ship.shield_color, ship.drag_curve), ([80, 255, 120], Curve::Exponential));
    assert!(ship.alive && ship.exclusive.is_empty() && !ship.invulnerable);
    assert_eq!(
        (world.level_radius, world.comet_t, world.spawn_timers.wave_timer),
        (2500.0, 45.0, 40.0)
    );
    assert_eq!((camera.x, camera.zoom, camera.target_zoom, CHUNK_SIZE), (0.0, 1.0, 1.0, 1024));
}

#[test]
fn star_power_stacks_and_touches_nothing_else_on_the_ship() {
    let mut ship = make_ship();
    assert_eq!(apply_exclusive_state(&mut ship, StarPower, 2.0), Applied::Started);
    assert_eq!(apply_exclusive_state(&mut ship, StarPower, 2.0), Applied::Extended);
    assert!(tick_player_states(&mut ship, 3.0).is_none());
    assert!(has_exclusive_state(&ship, StarPower) && !ship.invulnerable);
    ship.invulnerable = true;
    assert!(tick_player_states(&mut ship, 1.0).is_some());
    assert_eq!(ship, ShipState { invulnerable: true, ..make_ship() });
}

#[test]
fn a_reset_rebuilds_the_run_and_leaves_the_screen() {
    let mut engine = EngineState::new(Some("iPad"));
    let old_keys = [engine.player, engine.ships.insert(make_ship())];
    (engine.game.xp, engine.world.seed, engine.camera.zoom) = (5, 7, 2.0);
    (engine.input.is_down, engine.ui.hud.width) = (true, 9.0);
    engine.ships[engine.player].hp = 1.0;
    engine.set_dimensions(800.0, 600.0, 1.5, 2.0);
    engine.update_safe_insets(|_| Some("3px"));
    engine.set_debug_overlay(true);
    engine.set_diag_expanded(true);

    engine.reset_state();
    assert_eq!(
        (&engine.game, &engine.world, &engine.camera),
        (&make_game_state(), &make_world(), &make_camera())
    );
    assert_eq!((engine.ships.len(), &engine.ships[engine.player]), (1, &make_ship()));
    engine.ships.insert(make_ship());
    assert!(old_keys.iter().all(|&key| !engine.ships.contains_key(key)));
    assert!(
        engine.input.is_down
            && engine.input.is_mobile
            && engine.debug_overlay
            && engine.diag_expanded
    );
    assert_eq!(
        engine.dimensions,
        Dimensions { width: 800.0, height: 600.0, ui_scale: 1.5, dpr: 2.0 }
    );
    assert_eq!((engine.ui.hud.width, engine.safe_insets.left), (9.0, 3.0));
}

#[test]
fn mobile_agents_match_in_any_letter_case() {
    for agent in ["Linux; ANDROID 14", "iphone", "(iPad;", "iPod", "Trident; Touch"] {
        assert!(make_input(Some(agent)).is_mobile, "{agent}");
    }
    assert!(!make_input(Some("X11; Linux x86_64")).is_mobile && !make_input(None).is_mobile);
}

#[test]
fn insets_that_are_absent_or_unreadable_are_zero() {
    let mut engine = EngineState::new(None);
    let css = [("--sat", "44px"), ("--sab", " 12.5px"), ("--sal", "7PX "), ("--sar", "3")];
    engine.update_safe_insets(|name| {
        css.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    });
    assert_eq!(engine.safe_insets, SafeInsets { top: 44.0, bottom: 12.5, left: 7.0, right: 3.0 });
    for value in [None, Some(""), Some("auto"), Some("NaNpx"), Some("infpx")] {
        engine.update_safe_insets(|_| value);
        assert_eq!(engine.safe_insets, SafeInsets::default(), "{value:?}");
    }
}
