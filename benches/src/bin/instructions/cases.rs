//! The operations whose instructions are counted, and their limits.

use std::hint::black_box;

use statusfx::{
    Change, Do, Effect, EffectSet, EndReason, EntityId, Modifier, Reapply, Rule, Rules,
    RulesBuilder, StatusTable, When,
};

statusfx::effects! {
    enum Fx { Slow, Poison, Thorns, Banner, Absent }
    enum StatusTag: Tag { Debuff, Purified }
    enum Attr: Stat { Speed, Armour }
    enum Family: Group { Slows }
    enum GameSignal: Signal { Hit }
}

type Set = EffectSet<Fx, u32>;
type Table = StatusTable<EntityId, Set>;

/// Runs [`OPERATION_COUNT`] operations, one for each entity, and checks their results.
type Operations = Box<dyn FnMut()>;

pub const OPERATION_COUNT: u32 = 1000;

pub enum Limit {
    Absolute(f64),
    /// A multiple of the first case's count.
    TimesPlain(f64),
}

pub struct Case {
    pub name: &'static str,
    pub limit: Limit,
    pub prepare: fn() -> Operations,
}

const fn new_case(name: &'static str, limit: Limit, prepare: fn() -> Operations) -> Case {
    Case { name, limit, prepare }
}

/// For an option that the entity's state makes irrelevant.
const INACTIVE_OPTION: Limit = Limit::TimesPlain(1.25);
/// For an option that has work to do on each application.
const ACTIVE_OPTION: Limit = Limit::TimesPlain(1.75);

pub const CASES: &[Case] = &[
    new_case("a slow applied twice, and its expiry: plain", Limit::Absolute(2400.0), || {
        prepare_slow(build_slow(), Rule::new())
    }),
    new_case("the same inside `edit`", INACTIVE_OPTION, || {
        let rules = build_rules(build_slow(), Rule::new());
        prepare_life_cycle(rules, |table, key| {
            _ = table.edit(key, |effects| effects.apply(Fx::Slow.by(1)))
        })
    }),
    new_case("an unapplied rule blocks it", INACTIVE_OPTION, || {
        prepare_slow(build_slow(), Rule::new().blocks(StatusTag::Debuff))
    }),
    new_case("an unapplied rule resists it", INACTIVE_OPTION, || {
        prepare_slow(build_slow(), Rule::new().resists(StatusTag::Debuff, 0.5))
    }),
    new_case("an unapplied rule caps its stat", INACTIVE_OPTION, || {
        prepare_slow(build_slow(), Rule::new().modifies(Attr::Speed, Modifier::AtMost(1.0)))
    }),
    new_case("an unapplied rule suppresses it", INACTIVE_OPTION, || {
        let slow = build_slow().suppressed_by(StatusTag::Purified);
        prepare_slow(slow, Rule::new().grants(StatusTag::Purified))
    }),
    new_case("it removes an absent effect", INACTIVE_OPTION, || {
        prepare_slow(build_slow().removes(Fx::Absent), Rule::new())
    }),
    new_case("`ExtendUpTo`", INACTIVE_OPTION, || {
        prepare_slow(build_slow().reapply(Reapply::ExtendUpTo(3.0)), Rule::new())
    }),
    new_case("in a group", ACTIVE_OPTION, || {
        prepare_slow(build_slow().group(Family::Slows), Rule::new().group(Family::Slows))
    }),
    new_case("with a ladder", ACTIVE_OPTION, || {
        let rules = build_rules(build_slow(), Rule::new());
        prepare_life_cycle(rules.ladder(StatusTag::Debuff, [1.0, 0.75, 0.5], 0.25), apply_slow)
    }),
    new_case("`ends_with_source`", ACTIVE_OPTION, || {
        prepare_slow(build_slow().ends_with_source(), Rule::new())
    }),
    new_case("a trigger that does not fire", ACTIVE_OPTION, || {
        let when = When::applied().if_has(StatusTag::Purified);
        prepare_slow(build_slow().on(when, [Do::end()]), Rule::new().grants(StatusTag::Purified))
    }),
    new_case("a pulse, in a table", Limit::Absolute(600.0), prepare_pulse),
    new_case("a stat read, in a table", Limit::Absolute(45.0), prepare_stat_read),
    new_case("a signal that causes a pulse, in a table", Limit::Absolute(1550.0), prepare_signal),
    new_case("an idle tick of a set", Limit::Absolute(27.0), prepare_idle_tick),
];

fn build_slow() -> Rule<Fx> {
    Rule::lasting(2.0).is(StatusTag::Debuff).modifies(Attr::Speed, Modifier::Percent(-25.0))
}

/// `absent` is the rule of an effect that is never applied.
fn build_rules(slow: Rule<Fx>, absent: Rule<Fx>) -> RulesBuilder<Fx> {
    Rules::builder()
        .effect(Fx::Slow, slow)
        .effect(Fx::Absent, absent)
        .effect(Fx::Poison, Rule::until_removed().period(1.0))
        .effect(Fx::Thorns, Rule::until_removed())
        .effect(Fx::Banner, Rule::until_removed().modifies(Attr::Armour, Modifier::Add(5.0)))
        .watch(Attr::Speed)
}

fn list_keys() -> impl Iterator<Item = EntityId> {
    (0..OPERATION_COUNT).map(|index| EntityId { index, generation: 0 })
}

/// Each entity has two unrelated effects, and the `extra` ones.
fn fill_table(rules: RulesBuilder<Fx>, extra: &[Fx]) -> Table {
    let mut table = Table::with_rules(&rules.build().unwrap());
    for key in list_keys() {
        [Fx::Thorns, Fx::Banner]
            .iter()
            .chain(extra)
            .for_each(|&effect| _ = table.apply(key, effect));
    }
    table.tick(0.0).for_each(drop);
    table
}

fn apply_slow(table: &mut Table, key: EntityId) {
    table.apply(key, Fx::Slow.by(1));
}

fn prepare_slow(slow: Rule<Fx>, absent: Rule<Fx>) -> Operations {
    prepare_life_cycle(build_rules(slow, absent), apply_slow)
}

/// Two applications a second apart, the expiry, and reading all their events.
fn prepare_life_cycle(
    rules: RulesBuilder<Fx>,
    apply: impl Fn(&mut Table, EntityId) + 'static,
) -> Operations {
    let mut table = fill_table(rules, &[]);
    Box::new(move || {
        let mut counts = [0; 4];
        for dt in [1.0, 4.0] {
            list_keys().for_each(|key| apply(&mut table, key));
            for (_, event) in table.tick(dt) {
                match black_box(&event).change {
                    Change::Started => counts[0] += 1,
                    Change::Reapplied => counts[1] += 1,
                    Change::Ended(EndReason::Expired) => counts[2] += 1,
                    Change::StatChanged => counts[3] += 1,
                    other => panic!("unexpected event {other:?}"),
                }
            }
        }
        assert_eq!(counts, [1, 1, 1, 2].map(|count| count * OPERATION_COUNT));
    })
}

fn prepare_pulse() -> Operations {
    let mut table = fill_table(build_rules(build_slow(), Rule::new()), &[Fx::Poison]);
    Box::new(move || {
        let damage: f32 = table.tick(1.0).map(|(_, event)| black_box(&event).potency()).sum();
        assert_eq!(damage, OPERATION_COUNT as f32);
    })
}

fn prepare_stat_read() -> Operations {
    let table = fill_table(build_rules(build_slow(), Rule::new()), &[Fx::Slow]);
    Box::new(move || {
        let speeds = list_keys().map(|key| table.get(key).stat(Attr::Speed, black_box(4.0f32)));
        assert_eq!(speeds.sum::<f32>(), 3.0 * OPERATION_COUNT as f32);
    })
}

fn prepare_signal() -> Operations {
    let listener = Rule::until_removed().on(When::signal(GameSignal::Hit), [Do::pulse()]);
    let mut table = fill_table(build_rules(listener, Rule::new()), &[Fx::Slow]);
    Box::new(move || {
        list_keys().for_each(|key| _ = table.signal(key, GameSignal::Hit));
        let damage: f32 = table.events().map(|(_, event)| black_box(&event).potency()).sum();
        assert_eq!(damage, OPERATION_COUNT as f32);
    })
}

fn prepare_idle_tick() -> Operations {
    let mut set = Set::with_rules(&build_rules(build_slow(), Rule::new()).build().unwrap());
    [Fx::Thorns, Fx::Banner, Fx::Slow].into_iter().for_each(|effect| _ = set.apply(effect));
    let mut sets = vec![set; OPERATION_COUNT as usize];
    sets.iter_mut().for_each(|set| set.tick(0.0).for_each(drop));
    Box::new(move || {
        let dt = black_box(1.0 / 60.0);
        assert_eq!(sets.iter_mut().map(|set| set.tick(dt).count()).sum::<usize>(), 0);
    })
}
