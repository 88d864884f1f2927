use statusfx::{Catalog, CatalogError, EffectId, EffectSet, Select};

use crate::{json, ron, toml};

#[test]
fn every_format_and_way_of_typing_gives_the_same_rules() {
    type Parser = fn(&str) -> Result<Catalog, CatalogError>;
    let texts: [(Parser, &str); 6] = [
        // How serde_json hands over a number under `arbitrary_precision`.
        (
            json,
            r#"{"$schema": "catalog.schema.json", "tags": "hot", "effects": {"brûlure": {
            "duration": {"$serde_json::private::Number": "5.0"}, "is": "hot", "REAPPLY": "keeplonger",
            "period": {"$serde_json::private::Number": "0.1"},
            "stacks": {"$serde_json::private::Number": "2.0"}}}}"#,
        ),
        (
            toml,
            "tags = ['hot']\n[effects.'brûlure']\nduration = 5\nperiod = 0.1\nstacks = 2\nreapply = 'keep_longer'\nis = ['hot']",
        ),
        (
            toml,
            "Tags = 'hot'\n\n\n[EFFECTS.'brûlure']\nDuration = 5.0\nperiod = 1e-1\nstacks = 2.0\nreapply = 'KEEP LONGER'\nis = 'hot'",
        ),
        (
            json,
            r#"{"effects": {"brûlure": {"duration": 5, "period": 0.1,
            "stacks": 2.0, "reapply": "KeepLonger", "is": ["hot"]}}, "tags": ["hot"]}"#,
        ),
        (
            ron,
            r#"(tags: ["hot"], groups: {"unused": ()}, effects: {"brûlure": (duration: 5, period: 0.1,
            stacks: 2, reapply: "keep-longer", is: ["hot"])})"#,
        ),
        (
            ron,
            r#"Catalog(tags: ["hot"], effects: {"brûlure": Effect(duration: 5.0, period: 0.1,
            stacks: 2, reapply: "KeepLonger", is: "hot")})"#,
        ),
    ];
    for (parse, text) in texts {
        for text in [text.to_owned(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))] {
            let catalog = parse(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            let (burn, mut set) =
                (catalog.effect("brûlure").unwrap(), EffectSet::<_>::with_rules(catalog.rules()));
            (0..3).for_each(|_| _ = set.apply(burn));
            assert!(
                set.has(Select::tag(catalog.tag("hot").unwrap())) && burn.to_string() == "brûlure"
            );
            assert_eq!(set.tick(9.0).map(|event| event.potency()).sum::<f32>(), 100.0, "{text}");
        }
    }
}

#[test]
fn effects_are_listed_by_name_in_whatever_order_they_are_typed() {
    let catalog = json(r#"{"effects": {"b": {}, "c": {}, "a": {}}}"#).unwrap();
    assert!(catalog.effects().map(EffectId::name).eq(["a", "b", "c"]));
}

#[test]
fn an_error_names_the_effect_the_field_and_what_is_allowed() {
    for (line, fragments) in [
        ("duraton = 5", &["line 4", "no field `duraton`", "`duration`, `levels`"][..]),
        ("duration = '5'", &["line 4", "burn.duration", "\"until_removed\" or \"instant\""]),
        ("duration = -5", &["`duration`", "above zero"]),
        ("duration = 1e99", &["`duration`", "range"]),
        ("duration = 5\nDuration = 6", &["at line", "duplicate field `duration`"]),
        ("period = 0", &["`period`", "above zero"]),
        ("stacks = 2.5", &["burn.stacks", "whole number"]),
        ("stacks = 0", &["burn.stacks", "from 1"]),
        ("pulse_on_apply = 1", &["true or false"]),
        ("reapply = 'stack'", &["burn.reapply", "`extend`, `refresh`"]),
        ("reapply = 'refresh'\ncap = 5", &["`cap`", "extend"]),
        ("carry = 0.3", &["`carry`", "carry_over"]),
        ("reapply = 'carry_over'", &["`carry`"]),
        ("blocks = ['Hot']", &["`blocks`", "unknown tag or effect `Hot`", "`hot`"]),
        ("group = 'fires'", &["`group`", "unknown group `fires`", "none"]),
        ("modifiers.sped.add = 1", &["`modifiers`", "unknown stat `sped`", "`speed`"]),
        ("modifiers.speed.plus = 1", &["no field `plus`", "`add`"]),
        ("modifiers.speed = {}", &["`modifiers`", "`add`"]),
        ("modifiers.speed = 5", &["line 4", "burn.modifiers.speed must be a table"]),
        ("modifiers.speed = { add = [1, 2], fixed = true }", &["`modifiers`", "only one of"]),
        ("modifiers.speed = { add = 1, diminishing = 0 }", &["`modifiers`", "above 0"]),
        ("modifiers.speed = { add = 1, family = 'x' }", &["`family`", "unknown group `x`"]),
        ("modifiers.speed.add = [\n1,\n'2']", &["line 6", "speed.add must be a number, not \"2\""]),
        ("is = ['hot', 5]", &["line 4", "burn.is must be a name in quotes"]),
        ("is = { hot = true }", &["line 4", "burn.is must be a name in quotes, or a list"]),
        ("period = [1]", &["line 4", "burn.period must be a number, not a list"]),
        ("period = { every = 1 }", &["line 4", "burn.period must be a number, not a table"]),
        ("resists.hot = 'half'", &["line 4", "burn.resists.hot must be a factor"]),
        ("triggers = [{ do = 'end' }]", &["line 4", "burn.triggers", "missing field `when`"]),
        ("triggers = [{ when = 'hit', do = 'end' }]", &["line 4", "when must be", "{ signal = "]),
        ("triggers = [{ when = 'signal', do = 'end' }]", &["line 4", "{ signal = "]),
        ("triggers = [{ when.signal = 'hit', do = 'end' }]", &["`when`", "unknown signal `hit`"]),
        ("triggers = [{ when = { stacks = 1, signal = 'x' }, do = 'end' }]", &["line 4", "only"]),
        ("triggers = [{ when = 'started', do = 'die' }]", &["line 4", "do must be \"end\""]),
        ("triggers = [{ when = 'started', do.aply = 'x' }]", &["line 4", "no field `aply`"]),
        ("triggers = [{ when = 'started', do.apply = 'x' }]", &["`apply`", "unknown effect `x`"]),
        ("triggers = [{ when = 'started', do = {} }]", &["`do`", "just one of"]),
        ("triggers = [{ when = 'started', do = { end = true, pulse = true } }]", &["just one of"]),
        (
            "triggers = [{ when = 'started', do = { end = true, stacks = 2 } }]",
            &["`stacks`", "only"],
        ),
        ("triggers = [{ when = 'started', do.remove = {} }]", &["`remove`", "just one of"]),
        ("triggers = [{ when = 'started', do.add_stacks = 0.5 }]", &["line 4", "a whole number"]),
        ("potency = -1", &["`potency`", "at least 0"]),
        ("levels = [{}, { stacks = 2 }]", &["line 4", "burn.levels has no field", "`potency`"]),
        ("levels = [5, 9]", &["line 4", "burn.levels must be a table"]),
        ("levels = [{ duration = 'instant' }]", &["line 4", "levels.duration must be a number"]),
        ("levels = [{}, { period = 2 }]", &["`period`", "all of its levels"]),
        ("levels = [{}, { duration = -1 }]", &["level 2", "`duration`", "above zero"]),
        ("levels = [{}, { modifiers.sped.add = 1 }]", &["level 2", "unknown stat `sped`"]),
        ("levels = [{}, { modifiers.speed = [] }]", &["level 2", "`speed`", "{ add = 0 }"]),
        ("duration = 'instant'\nperiod = 1", &["`period`", "instant"]),
        ("reapply = 'strongest_counts'\nstacks = 2", &["`stacks`", "strongest"]),
        ("reapply = 'stronger_replaces'\ncap = 2", &["`cap`", "extend"]),
        ("removes = 'cold'", &["`removes`", "tag or effect `cold`", "`hot`", "`burn`"]),
        ("modifiers.speed = { add = 1, if_has = 'x' }", &["`if_has`", "unknown tag `x`"]),
        ("modifiers.speed = { if_has = 'hot' }", &["`modifiers`", "`at_most`"]),
        ("modifiers.speed = { at_most = 1, diminishing = 1 }", &["`modifiers`"]),
        ("triggers = { when = 'pulsed', every = 0, do = 'end' }", &["every must be", "from 1"]),
        ("triggers = { when = 'started', every = 2, do = 'end' }", &["`every`"]),
        (
            "triggers = { when = 'started', min_amount = 2, do = 'end' }",
            &["`min_amount`", "signal"],
        ),
        ("triggers = { when = 'applied', do.shorten = -1 }", &["`shorten`", "above zero"]),
        ("triggers = { when = 'applied', do.shorten = 'all' }", &["line 4", "{ share = 0.5 }"]),
        ("triggers = { when = 'applied', do.extend.of = 'burn' }", &["line 4", "field `share`"]),
        ("triggers = { when = 'applied', do.extend.share = -1 }", &["share", "above"]),
        (
            "triggers = { when = 'applied', do = { extend = 1, target = 'x' } }",
            &["`target`", "`x`"],
        ),
        ("triggers = { when = 'applied', do.extend = { share = 1, of = 'x' } }", &["`of`", "`x`"]),
        ("triggers = { when = 'applied', do = { end = true, target = 'burn' } }", &["`shorten`"]),
        ("triggers = { when = 'applied', do = { extend = 1, level = 2 } }", &["`level`", "`aim`"]),
        ("triggers = { when = 'expired', do = { aim = 'burn', level = 0 } }", &["1 to 255"]),
        ("triggers = { when = 'expired', do = { aim = 'burn', level = 2 } }", &["level"]),
        ("triggers = { when = 'expired', do = { aim = 'burn', charges = 2 } }", &["charges"]),
        ("triggers = { when = 'ended', do.remove = { all = true, except = 'x' } }", &["`except`"]),
        ("modifiers.speed.add = nan", &["`modifiers`", "finite"]),
    ] {
        let error = toml(&format!("tags = ['hot']\nstats.speed = {{}}\n[effects.burn]\n{line}"))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("burn") && fragments.iter().all(|fragment| error.contains(fragment)),
            "{line}: {error}"
        );
    }
}

#[test]
fn duplicates_limits_and_bad_names_are_errors() {
    let many =
        |count, entry: fn(u32) -> String| (0..count).map(entry).collect::<Vec<_>>().join(",");
    for (result, fragments) in [
        (json(r#"{"effects": {"burn": {}, "burn": {}}}"#), "duplicate name, `burn`"),
        (ron(r#"(effects: {"burn": (), "burn": ()})"#), "duplicate name, `burn`"),
        (json(r#"{"stats": {"b": {}, "c": {}, "a": {}, "d": {}, "d": {}}}"#), "name, `d` at line"),
        (toml("[effects.burn]\n[effects.burn]"), "[effects.burn]"),
        (toml("effects.burn = [5, 1]"), "effects.burn must be a table"),
        (toml("groups = ['slows']"), "by name, such as { a = {}, b = {} }"),
        (toml("effect.burn = {}"), "the catalog has no field `effect`"),
        (toml("tags = ['hot', 'hot']"), "duplicate name, `hot`"),
        (toml("ladders.hot = { factors = [1], window = 1 }"), "unknown tag `hot`"),
        (toml("tags = ['hot']\nladders.hot.factors = [1]"), "ladder `hot`: `window`"),
        (toml("stats.speed = { min = 2, max = 1 }"), "stat `speed`: `min`"),
        (json(r#"{"effects": {"\u001b[2J": {}}}"#), "\\u{1b}[2J"),
        (json(r#"{"effects": {"burn": {"period": null}}}"#), "burn.period must be a number"),
        (ron(r#"(effects: {"burn": (reapply: Refresh)})"#), "in quotes, not null or a bare word"),
        (json(&format!("{{\"tags\": [{}]}}", many(257, |n| format!("\"{n}\"")))), "at most 256"),
        (
            json(&format!("{{\"groups\": {{{}}}}}", many(1025, |n| format!("\"{n}\": {{}}")))),
            "at most 1024",
        ),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(fragments), "{fragments}: {error}");
    }
    assert!(
        Catalog::<EffectId<u32>>::parse("effects.burn.duration = 2.5", toml::from_str).is_err()
    );
    assert!(Catalog::<EffectId<u32>>::parse("effects.burn.duration = 2.0", toml::from_str).is_ok());
}
