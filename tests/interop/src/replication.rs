//! bevy_replicon with its defaults. It sends a component when it has changed, assigns it in
//! `PreUpdate`, and maps entities through `Component::map_entities`.

use std::time::Duration;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::ServerTestAppExt;
use statusfx::Effect;
use statusfx::bevy::{StatusCommands, StatusSlot};

use crate::game::{self, BaseSpeed, Effects, Fx, Star, hud, named};

fn connected() -> (App, App) {
    let [mut server, mut client] = [(); 2].map(|()| {
        // One fixed step in each frame.
        let mut app = game::app(FixedUpdate, Duration::from_secs(1) / 64);
        app.add_plugins((StatesPlugin, RepliconPlugins));
        app.replicate::<BaseSpeed>();
        app.replicate::<Name>().replicate::<Effects>().replicate::<StatusSlot<Star>>().finish();
        app
    });
    // So that the two worlds number their entities differently.
    (0..5).for_each(|_| _ = client.world_mut().spawn_empty());
    server.connect_client(&mut client);
    let world = server.world_mut();
    let rogue = world.spawn((Replicated, Name::new("rogue"))).id();
    let mut commands = world.commands();
    let mut orc = commands.spawn((Replicated, Name::new("orc"), BaseSpeed(8.0)));
    orc.apply_effect(Fx::Slow).apply_effect(Fx::Aura.by(rogue)).apply_status(Star, 1.5);
    world.flush();
    (server, client)
}

/// A frame on both, with the same HUD. What the server sent reaches the client by its next.
fn frame(server: &mut App, client: &mut App) {
    server.update();
    client.update();
    assert_eq!(hud(client.world_mut(), "orc"), hud(server.world_mut(), "orc"));
    server.exchange_with_client(client);
}

#[test]
fn a_clients_timers_run_between_packets_and_its_hud_agrees() {
    let (mut server, mut client) = connected();
    server.update();
    server.exchange_with_client(&mut client);
    (0..32).for_each(|_| frame(&mut server, &mut client));
    let displayed = hud(client.world_mut(), "orc");
    assert_eq!(
        (displayed.rows[0].2, displayed.speed, displayed.frost_cues),
        (2.0 - 33.0 / 64.0, 6.0, 1)
    );
    assert_eq!(displayed.rows[1].3, Some(Name::new("rogue")));

    // Cut off from the server, it sees the slow and the star out by itself.
    for _ in 0..128 {
        server.update();
        client.update();
        assert_eq!(hud(client.world_mut(), "orc"), hud(server.world_mut(), "orc"));
    }
    let displayed = hud(client.world_mut(), "orc");
    assert_eq!(
        (displayed.rows.len(), displayed.speed, displayed.frost_cues, displayed.star),
        (1, 8.0, 0, 0.0)
    );
}

#[test]
fn changes_on_the_server_are_assigned_on_the_client_and_run_on() {
    let (mut server, mut client) = connected();
    let [rogue, orc] = ["rogue", "orc"].map(|name| named(server.world_mut(), name));
    let mut stunned_frames = 0;
    for round in 0..6 {
        let mut commands = server.world_mut().commands();
        match round {
            5 => commands.entity(rogue).despawn(),
            _ => _ = commands.entity(orc).apply_effect(Fx::Poison.by(rogue)).apply_effect(Fx::Stun),
        }
        commands.entity(orc).apply_status(Star, 0.5);
        server.world_mut().flush();
        server.update();
        client.update();
        server.exchange_with_client(&mut client);
        for _ in 0..40 {
            frame(&mut server, &mut client);
            stunned_frames += u32::from(hud(client.world_mut(), "orc").is_stunned);
        }
    }
    let displayed = hud(client.world_mut(), "orc");
    assert_eq!(displayed.rows, [(Fx::Poison, 5, 3.0 - 82.0 / 64.0, None)]);
    assert_eq!(stunned_frames, 5 * 14);
}

#[derive(Resource, Default)]
struct Writes(u32);

#[test]
fn time_alone_sends_nothing() {
    let (mut server, mut client) = connected();
    let count = |written: Query<(), Changed<Effects>>, mut writes: ResMut<Writes>| {
        writes.0 += written.iter().count() as u32;
    };
    client.init_resource::<Writes>().add_systems(Last, count);
    server.update();
    server.exchange_with_client(&mut client);
    (0..64).for_each(|_| frame(&mut server, &mut client));
    assert_eq!(client.world().resource::<Writes>().0, 1);
}
