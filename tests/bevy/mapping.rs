//! Entities inside the components, and the names by which scenes know the components.

use bevy_app::{App, Update};
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use serde::{Deserialize, Serialize};
use statusfx::bevy::{
    EffectEvent, EffectsPlugin, SlotEvent, SlotPlugin, StatusEffects, StatusSlot,
};
use statusfx::{Do, Effect, ExclusiveState, Rule, Rules, Select, Signal, StackExpiry, When};

statusfx::effects! {
    #[derive(MapEntities, Serialize, Deserialize)]
    enum Hex { Taunt { #[entities] by: Entity } as payload, Bleed }
    enum GameSignal: Signal { Hit }
}

#[derive(Clone, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
struct Grabbed(#[entities] Entity);

impl ExclusiveState for Grabbed {
    type Time = f32;
    const PATH: Option<&'static str> = Some("wrestling::Grabbed");
}

fn app() -> (App, Rules<Hex>) {
    let bleed = Rule::lasting(9.0).period(1.0).stacks(5).stack_expiry(StackExpiry::OwnTimers);
    let rules =
        Rules::builder().effect(Hex::Bleed, bleed.on(When::signal(GameSignal::Hit), [Do::pulse()]));
    let (mut app, rules) = (App::new(), rules.build().unwrap());
    app.add_plugins(EffectsPlugin::each_run(Update, 1.0).with_rules(&rules).with_mapped_fields())
        .add_plugins(SlotPlugin::<Grabbed>::each_run(Update, 1.0).with_mapped_fields());
    (app, rules)
}

#[test]
fn every_entity_in_the_effects_is_mapped_once_whether_or_not_they_have_rules_yet() {
    for is_loaded in [false, true] {
        let (mut app, rules) = app();
        let [a, b, c, d] = [(); 4].map(|()| app.world_mut().spawn_empty().id());
        // The stronger taunt counts first, and the weaker one waits behind it.
        let fill = |a: Entity, b: Entity, c: Entity| {
            let mut effects = StatusEffects::with_rules(&rules);
            effects.apply(Hex::Taunt { by: a }.by(a).lasting(9.0));
            effects.apply(Hex::Taunt { by: b }.by(b).lasting(0.5).strength(2.0));
            effects.apply(Hex::Bleed.by(a));
            effects.apply(Hex::Bleed.by(b));
            effects.signal(Signal::new(GameSignal::Hit).party(c));
            effects
        };
        let (mut effects, expected) = (fill(a, b, c), fill(b, c, d));
        if is_loaded {
            effects = ron::from_str(&ron::to_string(&effects).unwrap()).unwrap();
        }
        effects.map_entities(&mut EntityHashMap::from_iter([(a, b), (b, c), (c, d)]));
        assert_eq!(effects.save(), expected.save());

        let orc = app.world_mut().spawn(effects).id();
        app.update();
        let effects = app.world().get::<StatusEffects<Hex>>(orc).unwrap();
        assert_eq!(effects.get(Hex::Taunt { by: a }).unwrap().effect, &Hex::Taunt { by: b });
        assert_eq!(
            [a, b, c].map(|source| effects.stacks(Select::from(Hex::Bleed).by(source))),
            [0, 1, 1]
        );
        let mut events = app.world_mut().resource_mut::<Messages<EffectEvent<Hex>>>();
        let parties: Vec<_> = events.drain().filter_map(|event| event.party).collect();
        assert!(!parties.is_empty() && parties.iter().all(|&party| party == d));
    }
}

#[test]
fn an_entity_in_a_slots_state_is_mapped() {
    let (mut app, _) = app();
    let [old, new] = [(); 2].map(|()| app.world_mut().spawn_empty().id());
    let mut slot = StatusSlot::with(Grabbed(old), 5.0);
    Component::map_entities(&mut slot, &mut (old, new));
    assert!(slot.has(&Grabbed(new)));
    app.world_mut().spawn(slot);
    app.update();
    let mut events = app.world_mut().resource_mut::<Messages<SlotEvent<Grabbed>>>();
    assert_eq!(events.drain().map(|event| event.what.state).collect::<Vec<_>>(), [Grabbed(new)]);
}

#[test]
fn a_scene_names_the_components_by_paths_that_are_written_down() {
    assert_eq!(
        StatusEffects::<Hex>::type_path(),
        "statusfx::bevy::StatusEffects<bevy::mapping::Hex>"
    );
    assert_eq!(
        StatusSlot::<Grabbed>::type_path(),
        "statusfx::bevy::StatusSlot<wrestling::Grabbed>"
    );
}
