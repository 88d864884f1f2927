//! Bevy's `file_watcher`, on a catalog on the disk.

use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use bevy::prelude::*;
use statusfx::Effect;
use statusfx::bevy::{EffectsPlugin, StatusCommands};

use crate::game::{Effects, Fx};

#[test]
fn saving_the_file_changes_the_effects_that_are_running() {
    let directory = env::temp_dir().join(format!("statusfx-reloading-{}", process::id()));
    fs::create_dir_all(&directory).unwrap();
    let write = |limit| {
        fs::write(directory.join("effects.toml"), format!("effects.Poison.stacks = {limit}"))
            .unwrap();
    };
    write(5);
    let assets = AssetPlugin { file_path: directory.display().to_string(), ..default() };
    let effects = EffectsPlugin::<Fx>::new(Update).with_catalog("effects.toml");
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, effects));
    let poison = Fx::Poison.until_removed().stacks(9);
    let orc = app.world_mut().commands().spawn_empty().apply_effect(poison).id();

    let mut run_until_stacks = |stacks| {
        let start = Instant::now();
        while app.world().get::<Effects>(orc).map(|component| component.stacks(Fx::Poison))
            != Some(stacks)
        {
            assert!(start.elapsed() < Duration::from_secs(60), "the file was never read");
            app.update();
            thread::sleep(Duration::from_millis(5));
        }
    };
    run_until_stacks(5);
    write(2);
    run_until_stacks(2);
    fs::remove_dir_all(&directory).unwrap();
}
