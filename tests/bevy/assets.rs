//! Catalogs as assets, from a source in memory.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy_asset::processor::{AssetProcessor, FileTransactionLogFactory};
use bevy_asset::{AssetApp, AssetMode, AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use statusfx::bevy::{
    CatalogFailure, EffectRules, EffectsPlugin, StatusCommands, StatusEffects, StatusReadout,
};
use statusfx::{Catalog, Effect, EffectSet, Name, Rule, Rules};

statusfx::effects! {
    #[derive(serde::Serialize, serde::Deserialize)]
    enum Hex { Poison, .. }
}

fn rot() -> Hex {
    Hex::Named(Name::new("rot").unwrap())
}

fn plugin() -> EffectsPlugin<Hex> {
    EffectsPlugin::each_run(Update, 1.0)
}

fn build_app(files: &Dir, plugin: EffectsPlugin<Hex>) -> App {
    let (mut app, root) = (App::new(), files.clone());
    let source =
        AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    app.register_asset_source(AssetSourceId::Default, source);
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), plugin));
    app
}

fn memory_directory(files: &[(&str, &str)]) -> Dir {
    let directory = Dir::default();
    files.iter().for_each(|(name, text)| directory.insert_asset_text(Path::new(name), text));
    directory
}

fn run_until(app: &mut App, mut is_done: impl FnMut(&mut World) -> bool) {
    let start = Instant::now();
    while !is_done(app.world_mut()) {
        assert!(start.elapsed() < Duration::from_secs(30), "the asset never came");
        app.update();
    }
}

fn read_duration(world: &World, effect: Hex) -> Option<f32> {
    world.resource::<EffectRules<Hex>>().get()?.get(&effect)?.duration()
}

#[test]
fn sets_saves_and_commands_that_come_before_the_catalog_wait_for_it() {
    let text = "effects.rot = { duration = 9, period = 2, stacks = 5 }";
    let catalog = Catalog::<Hex>::parse(text, toml::from_str).unwrap();
    let mut set = EffectSet::with_rules(catalog.rules());
    set.apply(rot().stacks(3));
    let saved: StatusEffects<Hex> = toml::from_str(&toml::to_string(&set.save()).unwrap()).unwrap();

    let files = memory_directory(&[]);
    let mut app = build_app(&files, plugin().with_catalog("effects.toml").with_readout());
    let world = app.world_mut();
    let third = world.commands().spawn_empty().apply_effect(rot().stacks(3)).id();
    let all = [world.spawn(StatusEffects::from(set)).id(), world.spawn(saved).id(), third];
    run_until(&mut app, |world| read_failure(world).is_some());
    (0..20).for_each(|_| app.update());

    files.insert_asset_text(Path::new("effects.toml"), text);
    app.world().resource::<AssetServer>().reload("effects.toml");
    run_until(&mut app, |world| read_duration(world, rot()).is_some());
    app.update();
    for entity in all {
        let row = &app.world().get::<StatusReadout>(entity).unwrap().rows[0];
        assert_eq!((&*row.name, row.stacks, &*row.remaining), ("rot", 3, "7.0"));
    }
}

fn read_failure(world: &World) -> Option<String> {
    world.resource::<EffectRules<Hex>>().failure().map(ToString::to_string)
}

#[test]
fn a_reload_reaches_live_effects_and_a_bad_file_leaves_the_old_rules() {
    let files = memory_directory(&[("hexes.toml", "effects.rot = { duration = 9, stacks = 5 }")]);
    let mut app = build_app(&files, plugin().with_catalog("hexes.toml"));
    let orc =
        app.world_mut().commands().spawn_empty().apply_effect(rot().until_removed().stacks(5)).id();
    run_until(&mut app, |world| read_duration(world, rot()).is_some());
    let stacks = |app: &App| app.world().get::<StatusEffects<Hex>>(orc).unwrap().stacks(rot());
    let write = |app: &mut App, text| {
        files.insert_asset_text(Path::new("hexes.toml"), text);
        app.world().resource::<AssetServer>().reload("hexes.toml");
    };

    for (text, cause) in [
        ("effects.rot = { duration = ", "line 1"),
        ("effects.rot.stacks = 0", "effects.rot.stacks must be"),
        ("effects.rot.requires = 'soaked'", "soaked"),
        ("", "the file is empty"),
        ("\u{feff}\r\n", "the file is empty"),
    ] {
        write(&mut app, text);
        let is_reported = |line: String| line.contains("hexes.toml") && line.contains(cause);
        run_until(&mut app, |world| read_failure(world).is_some_and(is_reported));
        (0..3).for_each(|_| app.update());
        assert_eq!((read_duration(app.world(), rot()), stacks(&app)), (Some(9.0), 5));
    }
    write(&mut app, "effects.rot = { duration = 4, stacks = 2 }");
    run_until(&mut app, |world| read_duration(world, rot()) == Some(4.0));
    assert_eq!((stacks(&app), read_failure(app.world())), (2, None));
}

#[test]
fn files_in_any_format_lie_over_each_other_and_over_code() {
    let files = memory_directory(&[
        ("base.RON", "\u{feff}(effects: { \"rot\": (duration: 3), \"wet\": (duration: 1) })\r\n"),
        ("mod.json", r#"{ "effects": { "rot": { "duration": 4 } } }"#),
    ]);
    let code = Rules::builder().effect(Hex::Poison, Rule::lasting(5.0));
    let mut app =
        build_app(&files, plugin().with_catalog_over(code, "base.RON").with_catalog("mod.json"));
    run_until(&mut app, |world| read_duration(world, rot()).is_some());
    let wet = app.world().resource::<EffectRules<Hex>>().catalog().unwrap().effect("wet").unwrap();
    assert_eq!(
        [Hex::Poison, rot(), wet].map(|effect| read_duration(app.world(), effect)),
        [5.0, 4.0, 1.0].map(Some)
    );
}

#[test]
#[should_panic = "use `with_catalog_over` for both"]
fn a_catalog_does_not_quietly_replace_rules_from_code() {
    _ = build_app(
        &memory_directory(&[]),
        plugin().with_rules(&Rules::default()).with_catalog("effects.toml"),
    );
}

#[test]
fn a_loading_screen_can_read_why_the_first_rules_never_come() {
    let files =
        memory_directory(&[("base.toml", "effects.rot = { duration = 9, requires = 'soaked' }")]);
    let mut app = build_app(&files, plugin().with_catalog("base.toml").with_catalog("mod.toml"));
    run_until(&mut app, |world| read_failure(world).is_some());
    let reason = app.world().resource::<EffectRules<Hex>>().failure().unwrap();
    std::assert_matches!(
        reason,
        CatalogFailure::Unreadable { path, .. } if *path == "mod.toml".into()
    );

    files.insert_asset_text(Path::new("mod.toml"), "effects.wet.duration = 1");
    app.world().resource::<AssetServer>().reload("mod.toml");
    run_until(&mut app, |world| {
        read_failure(world).is_some_and(|reason| reason.contains("soaked"))
    });
    let rules = app.world().resource::<EffectRules<Hex>>();
    std::assert_matches!(
        (rules.get(), rules.failure()),
        (None, Some(CatalogFailure::Invalid { .. }))
    );
}

#[test]
fn a_catalog_goes_through_the_asset_processor_and_loads_in_the_shipped_game() {
    let root =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("assets-{}", std::process::id()));
    std::fs::create_dir_all(root.join("source")).unwrap();
    std::fs::write(root.join("source/base.toml"), "effects.rot.duration = 9").unwrap();
    std::fs::write(root.join("source/mod.fx.json"), r#"{"effects":{"rot":{"duration":4}}}"#)
        .unwrap();
    for has_processor in [true, false] {
        let assets = AssetPlugin {
            mode: AssetMode::Processed,
            use_asset_processor_override: Some(has_processor),
            file_path: root.join("source").display().to_string(),
            processed_file_path: root.join("processed").display().to_string(),
            ..Default::default()
        };
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), assets));
        if let Some(processor) = app.world().get_resource::<AssetProcessor>() {
            let log = FileTransactionLogFactory { file_path: root.join("log") };
            processor.data().set_log_factory(Box::new(log)).unwrap();
        }
        app.add_plugins(plugin().with_catalog("base.toml").with_catalog("mod.fx.json"));
        run_until(&mut app, |world| {
            read_duration(world, rot()).is_some() || read_failure(world).is_some()
        });
        assert_eq!(
            (read_failure(app.world()), read_duration(app.world(), rot())),
            (None, Some(4.0))
        );
    }
    std::fs::remove_dir_all(root).unwrap();
}
