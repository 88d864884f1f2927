//! A load into a store that is in use.

use serde::{Deserialize, Serialize};
use statusfx::Change::{Ended, StatChanged, TagLost};
use statusfx::{
    Do, Effect, EffectSet, EndReason, EntityId, Modifier, Rule, Rules, StatusTable, When,
};
use statusfx_harness::formats::Format;

statusfx::effects! {
    #[derive(Serialize, Deserialize)]
    enum Fx { Haste, Curse, Aura }
    enum StatusTag: Tag { Hasted }
    enum Attr: Stat { Speed }
}

type Set = EffectSet<Fx, EntityId>;
type Table = StatusTable<EntityId, Set>;

const HERO: EntityId = EntityId { index: 0, generation: 3 };
const WITCH: EntityId = EntityId { index: 1, generation: 0 };

fn build_rules() -> Rules<Fx> {
    let haste =
        Rule::lasting(5.0).grants(StatusTag::Hasted).modifies(Attr::Speed, Modifier::Percent(50.0));
    Rules::builder()
        .effect(Fx::Haste, haste)
        .effect(Fx::Curse, Rule::lasting(5.0).on(When::expired(), Do::apply(Fx::Aura)))
        .effect(Fx::Aura, Rule::until_removed().ends_with_source())
        .watch(Attr::Speed)
        .build()
        .unwrap()
}

#[test]
fn a_mispredicted_haste_is_taken_back_by_events_that_the_hash_leaves_out() {
    for format in Format::ALL {
        let (server, mut client) =
            (Set::with_rules(&build_rules()), Set::with_rules(&build_rules()));
        client.apply(Fx::Haste);
        client.tick(0.1).for_each(drop);
        client.load(format.round_trip(&server.save())).unwrap();
        let mut reloaded = Set::with_rules(client.rules());
        reloaded.load(format.round_trip(&client.save())).unwrap();
        for mut set in [client, reloaded] {
            assert_eq!(set.state_hash(), server.state_hash());
            let events = set
                .events()
                .map(|event| (event.change, event.stat(Attr::Speed, 100), event.is_correction()));
            let expected = [
                (Ended(EndReason::Removed), None, true),
                (TagLost(StatusTag::Hasted), None, true),
                (StatChanged, Some(100), true),
            ];
            assert_eq!(Vec::from_iter(events), expected);
        }
    }
}

#[test]
fn an_entity_that_the_loaded_table_has_no_entry_for_is_corrected_too() {
    for format in Format::ALL {
        let mut table = Table::with_rules(&build_rules());
        let (snapshot, hash) = (table.save(), table.state_hash());
        table.apply(HERO, Fx::Haste);
        table.tick(0.1).for_each(drop);
        table.load(format.round_trip(&snapshot)).unwrap();
        let mut reloaded = Table::with_rules(table.rules());
        reloaded.load(format.round_trip(&table.save())).unwrap();
        for mut table in [table, reloaded] {
            assert_eq!((table.state_hash(), table.len()), (hash, 0));
            let events = table.events().map(|(unit, event)| (unit, event.change));
            let expected = [Ended(EndReason::Removed), TagLost(StatusTag::Hasted), StatChanged];
            assert_eq!(Vec::from_iter(events), expected.map(|change| (HERO, change)));
        }
    }
}

#[test]
fn a_save_remembers_a_despawned_source_whose_effect_may_still_start_an_aura() {
    for format in Format::ALL {
        let mut table = Table::with_rules(&build_rules());
        table.apply(HERO, Fx::Curse.by(WITCH));
        table.despawn(WITCH);
        let mut loaded = Table::with_rules(table.rules());
        loaded.load(format.round_trip(&table.save())).unwrap();
        loaded.tick(6.0);
        assert!(loaded.get(HERO).is_empty());
    }
}
