//! Uses each feature once, so that the generic code behind it is compiled and run.

use bevy_app::{App, Update};
use serde::{Deserialize, Serialize};
use slotmap::{DefaultKey, SlotMap};
use statusfx::bevy::{EffectsPlugin, StartingEffects, StatusEffects};
use statusfx::starship::{PlayerExclusiveState, make_ship};
use statusfx::{Catalog, EffectSet, HasStatus, StatusTable, tick_all};

statusfx::effects! {
    #[derive(Serialize, Deserialize)]
    enum Fx { Poison }
}

type Table = StatusTable<DefaultKey, EffectSet<Fx>>;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut ships = SlotMap::new();
    let player = ships.insert(make_ship());
    ships[player].apply_status(PlayerExclusiveState::StarPower, 1.0);
    assert_eq!(tick_all(&mut ships, 1.0).count(), 1);

    let text = "effects.poison = { duration = 5, period = 1, potency = 4 }";
    let catalog = Catalog::<Fx>::parse(text, toml::from_str)?;
    let mut table = Table::with_rules(catalog.rules());
    table.apply(player, Fx::Poison);
    let mut loaded = Table::with_rules(catalog.rules());
    loaded.load(serde_json::from_str(&serde_json::to_string(&table.save())?)?)?;
    assert_eq!(loaded.tick(9.0).map(|(_, event)| event.potency()).sum::<f32>(), 20.0);

    // With `arbitrary_precision`, serde_json passes a fraction as a map with a private key.
    let text = r#"{ "effects": { "poison": { "duration": 2.5 } } }"#;
    let json_catalog = Catalog::<Fx>::parse(text, serde_json::from_str)?;
    let mut set = EffectSet::<Fx>::with_rules(json_catalog.rules());
    set.apply(Fx::Poison);
    assert_eq!(set.tick(0.0).map(|event| event.remaining()).next(), Some(2.5));

    let mut app = App::new();
    app.add_plugins(EffectsPlugin::each_run(Update, 1.0).with_rules(catalog.rules()));
    let orc = app.world_mut().spawn(StartingEffects::new([Fx::Poison])).id();
    app.update();
    assert!(
        app.world().get::<StatusEffects<Fx>>(orc).is_some_and(|effects| effects.has(Fx::Poison))
    );
    Ok(())
}
