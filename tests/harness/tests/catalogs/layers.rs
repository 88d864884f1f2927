use statusfx::{Catalog, CatalogFile, EffectSet, Modifier, Name, Rule, Rules, RulesBuilder};

statusfx::effects! {
    enum Fx { SlowPoison, Burn { damage: u32 } as payload, Stance, .. }
    enum StatusTag: Tag { Debuff }
    enum Attr: Stat { Speed, Armour, MaxHealth }
    enum Family: Group { Stances }
    enum GameSignal: Signal { TurnStart }
}

fn rules_in_code() -> RulesBuilder<Fx> {
    let poison = Rule::lasting(5.0)
        .period(1.0)
        .is(StatusTag::Debuff)
        .modifies(Attr::Speed, Modifier::Add(-1.0))
        .modifies(Attr::Armour, Modifier::Add(-2.0));
    Rules::builder()
        .effect(Fx::SlowPoison, poison)
        .effect(Fx::Stance, Rule::until_removed().evicting_group(Family::Stances))
        .clamp(Attr::Speed, 0.0..=150.0)
        .ladder(StatusTag::Debuff, [1.0, 0.5], 15.0)
}

fn build_layered(code: &RulesBuilder<Fx>, texts: &[&str]) -> Result<Catalog<Fx>, String> {
    let read = |text: &&str| CatalogFile::parse(text, toml::from_str).unwrap();
    Catalog::new(code, &texts.iter().map(read).collect::<Vec<_>>())
        .map_err(|error| error.to_string())
}

fn set_with_effects(catalog: &Catalog<Fx>, names: &[&str]) -> EffectSet<Fx> {
    let mut set = EffectSet::with_rules(catalog.rules());
    names.iter().for_each(|name| assert!(set.apply(catalog.effect(name).unwrap()).is_done()));
    set
}

fn read_stats(set: &EffectSet<Fx>) -> [i32; 3] {
    [Attr::Speed, Attr::Armour, Attr::MaxHealth].map(|stat| set.stat(stat, 100))
}

#[test]
fn stats_bind_by_name_whatever_their_order() {
    let text = "stats = { armour = {}, speed = {} }
        effects.x = { duration = 1, modifiers = { armour.add = 1, speed.add = 2, max_health.add = 3 } }";
    let catalog = build_layered(&Rules::builder(), &[text]).unwrap();
    assert_eq!(read_stats(&set_with_effects(&catalog, &["x"])), [102, 101, 103]);
    assert_eq!(catalog.stat("max health"), Some(Attr::MaxHealth));
    assert_eq!(catalog.signal("turn_start"), Some(GameSignal::TurnStart));
}

#[test]
fn a_file_tunes_only_what_it_names() {
    let text = "stats.speed.min = 20\nladders.debuff.factors = [1, 0.25]
        effects.slow_poison.reapply = 'extend'
        effects.slow_poison.duration = 8
        effects.slow_poison.modifiers.speed.add = -90";
    let catalog = build_layered(&rules_in_code(), &[text]).unwrap();
    let mut set = set_with_effects(&catalog, &["SlowPoison", "slow_poison"]);
    assert_eq!((read_stats(&set), set.stat(Attr::Speed, 900)), ([20, 98, 100], 150));
    assert_eq!(set.tick(60.0).map(|event| event.potency()).sum::<f32>(), 8.0 + 2.0);

    let catalog = build_layered(
        &rules_in_code(),
        &["effects.slow_poison = { is = [], modifiers.speed = [] }"],
    );
    let set = set_with_effects(&catalog.unwrap(), &["slow_poison"]);
    assert_eq!(
        (read_stats(&set), set.iter().next().unwrap().rule.tags().count()),
        ([100, 98, 100], 0)
    );
}

#[test]
fn a_later_file_tunes_an_effect_and_can_use_what_an_earlier_one_declares() {
    let base = "tags = 'foul'\nstats.armour.max = 110
        effects = { rot = { duration = 3, period = 1 }, mould.duration = 1, SlowPoison.period = 2 }";
    let a_mod = "tags = 'foul'\nstats.armour = {}\neffects.slow_poison.duration = 7
        effects.rot = { duration = 4, is = 'foul', modifiers.armour.add = 50 }";
    let catalog = build_layered(&rules_in_code(), &[base, a_mod]).unwrap();
    let rules = catalog.rules().iter().map(|rule| (rule.name(), rule.duration(), rule.period()));
    let expected = [
        ("SlowPoison", Some(7.0), Some(2.0)),
        ("Stance", Some(f32::INFINITY), None),
        ("mould", Some(1.0), None),
        ("rot", Some(4.0), Some(1.0)),
    ];
    assert_eq!(rules.collect::<Vec<_>>(), expected);
    assert_eq!(catalog.effects().last(), Name::new("rot").map(Fx::Named));
    assert_eq!(read_stats(&set_with_effects(&catalog, &["rot"])), [100, 110, 100]);
}

#[test]
fn a_mod_that_gives_only_a_duration_keeps_the_period_and_the_modifiers() {
    let base = "effects.poison = { duration = 5, period = 1, modifiers.speed.add = -9 }";
    let play = |mods: &[&str]| {
        let mut set = set_with_effects(
            &build_layered(&rules_in_code(), &[&[base], mods].concat()).unwrap(),
            &["poison"],
        );
        (read_stats(&set), set.tick(60.0).map(|event| event.potency()).sum::<f32>())
    };
    assert_eq!(play(&["effects.poison.duration = 8"]), ([91, 100, 100], 8.0));
    assert_eq!(play(&["effects.poison.modifiers.armour.add = 1"]), ([91, 101, 100], 5.0));
    assert_eq!(play(&["effects.poison.replace = false"]), ([91, 100, 100], 5.0));
    let replacement = "effects.poison = { replace = true, duration = 8 }";
    assert_eq!(play(&[replacement]), ([100, 100, 100], 0.0));
    assert_eq!(play(&[replacement, "effects.poison.period = 2"]), ([100, 100, 100], 4.0));
}

#[test]
fn replace_drops_the_rule_from_code_too() {
    let text = "effects.slow_poison = { replace = true, duration = 'instant', potency = 7 }";
    let mut set =
        set_with_effects(&build_layered(&rules_in_code(), &[text]).unwrap(), &["slow_poison"]);
    assert_eq!((set.len(), set.events().map(|event| event.potency()).sum::<f32>()), (0, 7.0));
}

#[test]
fn a_later_duration_makes_an_effect_instant_or_timed() {
    let [instant, timed] = ["effects.zap.duration = 'instant'", "effects.zap.duration = 3"];
    let count_effects = |texts: &[&str]| {
        set_with_effects(&build_layered(&rules_in_code(), texts).unwrap(), &["zap"]).len()
    };
    assert_eq!((count_effects(&[instant, timed]), count_effects(&[timed, instant])), (1, 0));
}

#[test]
fn a_later_file_changes_only_the_fields_that_it_gives_of_a_stat() {
    let base = "stats.armour = { min = 10, watch = true }
        effects.x = { duration = 1, modifiers.armour.add = 1 }";
    let play = |later: &str| {
        let mut set =
            set_with_effects(&build_layered(&rules_in_code(), &[base, later]).unwrap(), &["x"]);
        let report_count = set.events().filter_map(|event| event.changed_stat()).count();
        (set.stat(Attr::Armour, 0), set.stat(Attr::Armour, 99), report_count)
    };
    assert_eq!(play("stats.armour.max = 50"), (10, 50, 1));
    assert_eq!(play("stats.armour.min = 20"), (20, 100, 1));
    assert_eq!(play("stats.armour.watch = true"), (10, 100, 1));
    assert_eq!(play("stats.armour.watch = false"), (10, 100, 0));
}

#[test]
fn a_group_evicts_for_all_its_members_whether_code_or_a_file_says_so() {
    let crouch = "effects.crouch = { duration = 9, group = 'stances' }";
    let count_effects = |texts: &[&str]| {
        set_with_effects(&build_layered(&rules_in_code(), texts).unwrap(), &["stance", "crouch"])
            .len()
    };
    assert_eq!(count_effects(&[crouch]), 1);
    assert_eq!(count_effects(&[crouch, "groups.stances.evicts = false"]), 2);
    assert_eq!(count_effects(&[crouch, "groups.stances.size = 2"]), 2);
}

#[test]
fn tags_and_groups_that_the_enums_lack_work_within_the_rules() {
    let text = "tags = 'wet'\ngroups.weather.evicts = true\n[effects]
        rain = { duration = 9, grants = 'wet', group = 'weather' }
        sun = { duration = 9, group = 'weather' }
        burn = { duration = 9, suppressed_by = 'wet' }";
    let catalog = build_layered(&Rules::builder(), &[text]).unwrap();
    let (mut set, burn) = (set_with_effects(&catalog, &["rain"]), Fx::Burn { damage: 2 });
    set.apply(burn.clone());
    assert!(set.get(&burn).unwrap().dormant && catalog.tag("wet").is_none());
    set.apply(catalog.effect("sun").unwrap());
    assert!(!set.get(&burn).unwrap().dormant);
}

#[test]
fn a_trigger_applies_a_variant_with_the_fields_that_code_gave() {
    let text =
        "effects.spark = { duration = 1, triggers = [{ when = 'started', do.apply = 'burn' }] }";
    let code = Rules::builder().effect(Fx::Burn { damage: 4 }, Rule::lasting(2.0));
    let set = set_with_effects(&build_layered(&code, &[text]).unwrap(), &["spark"]);
    assert_eq!(set.iter().last().unwrap().effect, &Fx::Burn { damage: 4 });
    assert!(
        build_layered(&Rules::builder(), &[text])
            .unwrap_err()
            .contains("`apply` names `burn`, whose")
    );
}

#[test]
fn what_the_game_could_never_use_is_an_error() {
    for (text, fragments) in [
        ("stats.luck = {}", "unknown stat `luck`; the game has `Speed`, `Armour`, `MaxHealth`"),
        ("signals = 'hit'", "unknown signal `hit`; the game has `TurnStart`"),
        ("effects = { slow_poison = {}, SlowPoison = {} }", "duplicate name"),
        ("effects.x.modifiers = { speed.add = 1, Speed.add = 2 }", "duplicate name"),
        ("ladders = { debuff.window = 1, Debuff.window = 2 }", "duplicate name"),
        ("effects.slow_poison.period = 0", "effect `SlowPoison`: `period`"),
    ] {
        let error = build_layered(&rules_in_code(), &[text]).unwrap_err();
        assert!(error.contains(fragments), "{fragments}: {error}");
    }
    statusfx::effects! { enum Closed { Stun } }
    let error = Catalog::<Closed>::parse("effects.stnu = {}", toml::from_str).unwrap_err();
    assert!(error.to_string().contains("unknown effect `stnu`; the game has `Stun`"), "{error}");
}
