use statusfx::{Change, EffectSet, EndReason, EntityId, Refusal, StatusTable};

use crate::toml;

const SAMPLE: &str = include_str!("../../../samples/catalog.toml");

#[test]
fn a_swapped_catalog_takes_effect_at_once() {
    let catalog = toml(SAMPLE).unwrap();
    let [poison, burn, stun, shield] =
        ["poison", "brûlure", "stun", "shield"].map(|name| catalog.effect(name).unwrap());
    let (armour, stunned) = (catalog.stat("armour").unwrap(), catalog.tag("stunned").unwrap());
    let mut set = EffectSet::<_>::with_rules(catalog.rules());
    for effect in [poison, poison, poison, burn, stun, shield] {
        set.apply(effect);
        set.tick(0.1).for_each(drop);
    }
    let (mut table, key) =
        (StatusTable::with_rules(catalog.rules()), EntityId { index: 3, generation: 1 });
    table.tick(0.6).for_each(drop);
    table.insert(key, set.clone()).unwrap();
    table.events().for_each(drop);

    let changed = "tags = ['new', 'stunned']\nstats = { added = {}, armour = {} }\n[effects]
        poison = { period = 0.5, stacks = 2, stack_expiry = 'own_timers' }
        stun = { grants = 'stunned', charges = 3, period = 1 }
        shield.modifiers.armour.add = 9";
    let catalog = toml(changed).unwrap();
    set.set_rules(catalog.rules());
    table.set_rules(catalog.rules());
    let events: Vec<_> = set.events().collect();
    assert!(table.events().eq(events.iter().map(|event| (key, event.clone()))));
    let changes: Vec<_> = events.iter().map(|event| (event.effect, event.change)).collect();
    let expected = [
        Change::Ended(EndReason::Retired),
        Change::StacksChanged { from: 3 },
        Change::ChargesChanged { left: 3.0 },
    ];
    assert_eq!(changes, [burn, poison, stun].into_iter().zip(expected).collect::<Vec<_>>());
    assert!(
        set.has_tag(stunned)
            && set.stat(armour, 0) == 9
            && set.get(shield).unwrap().charges.is_none()
    );
    assert_eq!(
        (set.can_apply(burn).result(), catalog.tag("calm")),
        (Err(Refusal::UnknownEffect), None)
    );

    let later: Vec<_> = set.tick(9.0).collect();
    assert!(table.tick(9.0).map(|(_, event)| event).eq(later.clone()));
    let times = |effect, pulses: bool| {
        let events = later
            .iter()
            .filter(|event| event.effect == effect && (event.potency() > 0.0) == pulses);
        events.map(|event| event.at.elapsed()).take(2).collect::<Vec<_>>()
    };
    assert_eq!(
        [times(poison, true), times(poison, false), times(stun, true)],
        [vec![0.8, 1.3], vec![5.1, 5.2], vec![1.6]]
    );
}

#[test]
fn live_stacks_take_on_another_way_of_expiring() {
    let rules = |expiry| {
        toml(&format!("effects.burn = {{ duration = 2, stacks = 2, stack_expiry = '{expiry}' }}"))
            .unwrap()
    };
    for (from, to, ends) in
        [("all_at_once", "own_timers", &[2.0][..]), ("all_at_once", "one_at_a_time", &[2.0, 4.0])]
    {
        let (old, new) = (rules(from), rules(to));
        let mut set = EffectSet::<_>::with_rules(old.rules());
        (0..2).for_each(|_| _ = set.apply(old.effect("burn").unwrap()));
        set.tick(0.0).for_each(drop);
        set.set_rules(new.rules());
        assert_eq!(set.tick(9.0).map(|event| event.at.elapsed()).collect::<Vec<_>>(), ends);
    }
}

#[test]
fn an_id_means_its_name_in_a_file_parsed_anew() {
    let slow = "effects.slow = { duration = 5, modifiers.speed.percent = -25 }";
    let old = toml(&format!("stats.speed = {{}}\n{slow}")).unwrap();
    let new = toml(&format!("stats = {{ armour.max = 10, speed = {{}} }}\n{slow}")).unwrap();
    let mut set = EffectSet::<_>::with_rules(new.rules());
    set.apply(old.effect("slow").unwrap());
    assert_eq!(set.stat(old.stat("speed").unwrap(), 100), 75);
    assert_eq!((old.stat("armour"), old.effect("speed")), (None, None));
}

#[test]
fn a_live_effect_follows_its_new_name_and_a_retired_one_keeps_its_old() {
    let old = toml("effects = { rot.duration = 5, mould.duration = 5 }").unwrap();
    let new = toml("effects.decay = { duration = 9, formerly = 'rot' }").unwrap();
    let mut set = EffectSet::<_>::with_rules(old.rules());
    old.effects().for_each(|effect| _ = set.apply(effect));
    set.tick(1.0).for_each(drop);
    set.set_rules(new.rules());
    let ended: Vec<_> = set.events().map(|event| (event.effect.name(), event.change)).collect();
    assert_eq!(ended, [("mould", Change::Ended(EndReason::Retired))]);
    assert_eq!(set.get(new.effect("decay").unwrap()).unwrap().remaining, 4.0);
}
