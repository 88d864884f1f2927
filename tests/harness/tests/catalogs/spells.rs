//! Levels, potency, instant effects, bounds and timer actions, as files declare them.

use statusfx::{Catalog, CatalogFile, Effect, EffectId, EffectSet, Refusal, Rule, Rules, Signal};

struct Game {
    catalog: Catalog,
    set: EffectSet<EffectId>,
}

impl Game {
    fn new(text: &str) -> Self {
        let catalog = crate::toml(text).unwrap_or_else(|error| panic!("{error}"));
        Self { set: EffectSet::with_rules(catalog.rules()), catalog }
    }

    fn fx(&self, name: &str) -> EffectId {
        self.catalog.effect(name).unwrap()
    }

    fn apply(&mut self, names: &[&str]) {
        names.iter().for_each(|name| _ = self.set.apply(self.fx(name)));
    }

    fn signal(&mut self, name: &str, amount: f32) {
        self.set.signal(Signal::new(self.catalog.signal(name).unwrap()).amount(amount));
    }

    fn stat(&self, name: &str, base: i32) -> i32 {
        self.set.stat(self.catalog.stat(name).unwrap(), base)
    }

    fn tick_potency(&mut self, dt: f32) -> f32 {
        self.set.tick(dt).map(|event| event.potency()).sum()
    }

    /// Each effect with its remaining time.
    fn remaining_times(&self) -> Vec<(&'static str, f32)> {
        self.set.iter().map(|live| (live.effect.name(), live.remaining)).collect()
    }
}

#[test]
fn a_level_replaces_fields_of_the_rule_and_not_of_the_level_before() {
    let text = "stats = { armour = {}, speed = {} }
        [effects.poison]
        duration = 100
        period = 20
        stacks = 3
        modifiers = { armour.add = -3, speed.add = -1 }
        levels = [{}, { period = 10, modifiers.armour.add = -4 }, { duration = 40, potency = 7 }]";
    let play_level = |level, stacks| {
        let mut game = Game::new(text);
        game.set.apply(game.fx("poison").level(level).stacks(stacks));
        (game.stat("armour", 0), game.stat("speed", 0), game.tick_potency(200.0))
    };
    assert_eq!([play_level(1, 3), play_level(2, 1)], [(-9, -3, 15.0), (-4, -1, 10.0)]);
    assert_eq!(play_level(3, 1), (-3, -1, 14.0));
}

#[test]
fn a_level_has_its_own_data() {
    let text = "effects.rot = { duration = 1, data = 'Rot', levels = [{}, { data = 'Rot II' }] }";
    let catalog = Catalog::<EffectId<f32, String>>::parse(text, toml::from_str).unwrap();
    let mut set = EffectSet::<_>::with_rules(catalog.rules());
    for (level, title) in [(1, "Rot"), (2, "Rot II")] {
        set.apply(catalog.effect("rot").unwrap().level(level));
        assert_eq!(set.iter().next().unwrap().rule.data().unwrap(), title);
    }
}

#[test]
fn an_action_gives_a_level_a_potency_and_charges_that_leave_the_modifiers_alone() {
    let mut game = Game::new(
        "stats.armour = {}
        [effects]
        burn = { duration = 1, period = 1, levels = [{}, { modifiers.armour.percent = -10 }] }
        barrier = { duration = 9, charges = 1, modifiers.armour.add = 5 }
        [effects.spell]
        duration = 'instant'
        potency = 0
        triggers.when = 'started'
        triggers.do = [{ apply = 'burn', level = 2, potency = 40 }, { apply = 'barrier', charges = 60 }]",
    );
    game.apply(&["spell"]);
    assert_eq!((game.stat("armour", 95), game.tick_potency(1.0)), (90, 40.0));
    assert_eq!(game.set.get(game.fx("barrier")).unwrap().charges, Some(60.0));
}

#[test]
fn an_instant_heal_pulses_each_time_unless_a_curse_blocks_it_by_name() {
    let mut game = Game::new(
        "[effects]
        heal = { duration = 'Instant', potency = 7 }
        curse = { duration = 5, blocks = 'heal' }
        cure = { duration = 'instant', removes = 'curse' }",
    );
    game.apply(&["heal", "heal"]);
    assert_eq!((game.set.len(), game.tick_potency(0.0)), (0, 14.0));
    game.apply(&["curse"]);
    assert_eq!(game.set.apply(game.fx("heal")).result(), Err(Refusal::Immune));
    game.apply(&["cure"]);
    assert!(game.set.apply(game.fx("heal")).is_done());
}

#[test]
fn a_name_that_is_both_means_the_tag_in_removes_and_the_effect_in_an_action() {
    let mut game = Game::new(
        "tags = ['wet', 'damp']
        [effects]
        wet = { duration = 9, is = 'wet' }
        rain = { duration = 9, is = 'wet' }
        fog = { duration = 9, is = 'damp' }
        sun = { duration = 'instant', removes = 'wet' }
        wind = { duration = 'instant', triggers = { when = 'started', do = [{ remove = 'wet' }, { remove = 'damp' }] } }",
    );
    game.apply(&["wet", "rain", "fog", "sun"]);
    assert_eq!(game.remaining_times(), [("fog", 9.0)]);
    game.apply(&["wet", "rain", "wind"]);
    assert_eq!(game.remaining_times(), [("rain", 9.0)]);
}

#[test]
fn a_name_in_a_file_means_every_value_of_an_effect_with_an_identity() {
    statusfx::effects! { enum Fx { Resist(u8) as identity, Dispel, Purge } }
    let code = Rules::builder().effect(Fx::Resist(0), Rule::lasting(9.0));
    let text = "effects.dispel = { duration = 'instant', removes = 'resist' }
        effects.purge = { duration = 'instant', triggers = { when = 'started', do.remove = 'resist' } }";
    let catalog =
        Catalog::new(&code, [&CatalogFile::parse(text, toml::from_str).unwrap()]).unwrap();
    for cure in [Fx::Dispel, Fx::Purge] {
        let mut set = EffectSet::<Fx>::with_rules(catalog.rules());
        [Fx::Resist(1), Fx::Resist(2)].into_iter().for_each(|effect| _ = set.apply(effect));
        assert_eq!(set.len(), 2);
        set.apply(cure);
        assert!(set.is_empty());
    }
}

#[test]
fn a_floor_lifts_a_low_base_and_a_cap_beats_an_override() {
    let mut game = Game::new(
        "stats = { sight = {}, speed = {} }
        [effects]
        torch = { duration = 9, modifiers.sight.at_least = 6 }
        plate = { duration = 9, modifiers.speed.override = 80 }
        freeze = { duration = 9, modifiers.speed.at_most = 0 }",
    );
    game.apply(&["torch", "plate", "freeze"]);
    assert_eq!([game.stat("sight", 2), game.stat("sight", 8), game.stat("speed", 9)], [6, 8, 0]);
}

#[test]
fn a_modifier_counts_only_while_its_condition_holds() {
    let mut game = Game::new(
        "tags = 'raging'\nstats = { armour = {}, aim = {} }
        effects.rage = { duration = 3, grants = 'raging' }
        [effects.boots]
        duration = 'until_removed'
        modifiers = { armour = { add = 5, if_has = 'raging' }, aim = { add = 1, if_lacks = 'raging' } }",
    );
    let stats = |game: &Game| (game.stat("armour", 10), game.stat("aim", 0));
    game.apply(&["boots"]);
    assert_eq!(stats(&game), (10, 1));
    game.apply(&["rage"]);
    assert_eq!(stats(&game), (15, 0));
    game.tick_potency(3.0);
    assert_eq!(stats(&game), (10, 1));
}

#[test]
fn a_trigger_fires_on_every_third_signal_that_is_large_enough() {
    let mut game = Game::new(
        "signals = 'hit'
        effects.thorns.duration = 9
        effects.thorns.triggers = { when.signal = 'hit', min_amount = 5, every = 3, do = 'pulse' }",
    );
    game.apply(&["thorns"]);
    let dealt = [5.0, 4.0, 9.0, 5.0, 5.0].map(|amount| {
        game.signal("hit", amount);
        game.tick_potency(0.0)
    });
    assert_eq!(dealt, [0.0, 0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn timer_actions_trade_a_time_or_a_share() {
    let mut game = Game::new(
        "signals = 'blow'
        [effects]
        fright = { duration = 20, triggers = { when.signal = 'blow', do.shorten = 5 } }
        oil = { duration = 40 }
        [effects.fire]
        duration = 30
        triggers = { when = 'started', do = [{ extend = { share = 1, of = 'oil' } }, { remove = 'oil' }] }
        [effects.water]
        duration = 60
        triggers = { when = 'started', do = [{ shorten.share = 0.5, target = 'fire' }, 'end'] }",
    );
    game.apply(&["fright", "oil", "fire"]);
    (0..2).for_each(|_| game.signal("blow", 1.0));
    assert_eq!(game.remaining_times(), [("fright", 10.0), ("fire", 70.0)]);
    game.apply(&["water"]);
    assert_eq!(game.remaining_times(), [("fright", 10.0), ("fire", 40.0)]);
}

#[test]
fn a_removal_leaves_its_exceptions() {
    let mut game = Game::new(
        "tags = 'lasting'
        [effects]
        a = { duration = 9 }
        b = { duration = 9, is = 'lasting' }
        c = { duration = 9 }
        death.duration = 'instant'
        death.triggers = { when = 'started', do.remove = { all = true, except = [{ tag = 'lasting' }, 'c'] } }",
    );
    game.apply(&["a", "b", "c", "death"]);
    assert_eq!(game.remaining_times(), [("b", 9.0), ("c", 9.0)]);
}

#[test]
fn a_weaker_magnitude_resumes_or_is_refused_as_the_keyword_says() {
    let dealt = |keyword: &str| {
        let mut game = Game::new(&format!("effects.x = {{ period = 1, reapply = '{keyword}' }}"));
        for (strength, time) in [(2.0, 9.0), (5.0, 3.0), (4.0, 20.0), (5.0, 2.0)] {
            game.set.apply(game.fx("x").strength(strength).lasting(time));
        }
        game.tick_potency(60.0)
    };
    assert_eq!((dealt("stronger_replaces"), dealt("strongest_counts")), (15.0, 15.0 + 17.0 * 4.0));
}
