use std::fs;
use std::path::PathBuf;

use crate::{chart, play, script, table};

/// Where the catalog files of these tests go.
fn catalog_directory() -> PathBuf {
    std::env::current_exe().unwrap().with_extension("catalogs")
}

fn write(name: &str, text: &str) {
    fs::create_dir_all(catalog_directory())
        .and_then(|()| fs::write(catalog_directory().join(name), text))
        .unwrap();
}

/// The log, with one space between words, and the chart.
fn run(text: &str, hz: Option<u32>) -> Result<(String, String), String> {
    let script = script::parse(text, &catalog_directory())?;
    let (log, mut out) = (play::play(&script, hz)?, Vec::new());
    table::write(&script, &log, &mut out).unwrap();
    let normalize_spaces =
        |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    let lines = String::from_utf8(out).unwrap().lines().map(normalize_spaces).collect();
    Ok((lines, chart::draw(&script, &log).to_string()))
}

#[test]
fn the_sample_is_the_same_at_any_frame_rate_and_as_windows_saves_it() {
    let duel = include_str!("duel.toml");
    let expected = run(duel, None).unwrap();
    assert_eq!(run(duel, Some(144)).unwrap(), expected);
    assert_eq!(run(&format!("\u{feff}{}", duel.replace('\n', "\r\n")), None).unwrap(), expected);
}

#[test]
fn signals_amounts_and_triggers_show_under_the_names_in_data() {
    let text = "until = 9
        inputs = [
            { at = 0, apply = 'thorns', duration = 'until_removed', stacks = 3.0, by = 'druid' },
            { at = 1, signal = 'hit', amount = 4, by = 'orc' },
            { at = 2, add_stacks = 'thorns', amount = -1 },
            { at = 3, end_source = 'druid' },
            { at = 4, apply = 'bleed', pulse_speed = 2 },
            { at = 4, rate = 0.5 },
            { at = 8, remove = 'bleed' },
        ]
        [catalog]
        signals = 'hit'
        effects.bleed = { duration = 1, period = 2, strength = 3, data = 1979-05-27 }
        [catalog.effects.thorns]
        stacks = 5
        ends_with_source = true
        data = { Name = 'Briar Coat', icon = ['a', 1] }
        triggers = [{ when.signal = 'hit', do = [{ pulse = true, times_amount = true }, { aim = 'bleed' }] }]";
    let expected = "time effect event
0.000 Briar Coat (druid) starts with 3 stacks, until removed
1.000 hit (orc) signal
1.000 Briar Coat (druid) > pulses x12
1.000 bleed (orc) > is aimed at that party
2.000 Briar Coat (druid) stacks 3 -> 2
3.000 Briar Coat (druid) ends: removed
4.000 bleed starts, strength 3, 1 s left
4.000 time runs at x0.5
6.000 bleed pulses x3
6.000 bleed ends: expired
8.000 bleed does nothing: no effect matches
";
    let (log, chart) = run(text, None).unwrap();
    assert_eq!(log, expected);
    // The legend's, and one for each of the two events.
    assert_eq!(chart.matches("<polygon").count(), 3);
}

#[test]
fn a_files_own_text_stays_text() {
    let text = r#"title = "a\uFFFF\u202E<b>"
        until = 1
        base = { "s\u202E" = 1 }
        inputs = [{ at = 0, apply = "e\uFFFE", by = "\u2066" }, { at = 0, apply = "f" }]
        [catalog]
        tags = "t\u202E"
        stats = { "s\u202E" = {} }
        effects."e\uFFFE" = { duration = 1, grants = "t\u202E" }
        effects.f = { duration = 1, data.name = "\u001B[2J" }"#;
    let (log, chart) = run(text, None).unwrap();
    assert!(chart.contains("a\u{fffd}\u{fffd}&lt;b&gt;"));
    assert!(!(log + &chart).contains(['\u{1b}', '\u{202e}', '\u{2066}', '\u{fffe}', '\u{ffff}']));
}

#[test]
fn a_run_past_the_limits_is_refused() {
    let stats: String = (0..1000).map(|index| format!("base.s{index} = 1\n")).collect();
    let wide = format!("until = 1\ninputs = []\ncatalog = {{}}\n{stats}");
    assert_eq!(run(&wide, None).unwrap_err(), "`base` can show at most 32 stats");
    let long = "until = 86400\ninputs = [{ at = 0, apply = 'hum' }]
        catalog.effects.hum = { duration = 'until_removed', period = 0.0001 }";
    assert!(run(long, None).unwrap_err().contains("more than 100000 events"));
}

#[test]
fn the_games_own_files_give_the_rules_in_order_and_in_any_format() {
    write("base.toml", "effects.rot = { duration = 1, data.name = 'Old' }");
    write("mod.JSON", r#"{"effects": {"rot": {"duration": 2, "data": {"icon": null}}}}"#);
    write("mod.ron", r#"(effects: {"rot": (duration: 3, data: (name: "Rot", hit: [Fire]))})"#);
    let start = |catalogs: &str| {
        let text = format!("until = 0.5\ninputs = [{{ at = 0, apply = 'rot' }}]\n{catalogs}");
        run(&text, None).unwrap().0.replace("time effect event\n0.000 ", "")
    };
    assert_eq!(start("catalog_files = 'base.toml'"), "Old starts, 1 s left\n");
    assert_eq!(start("catalog_files = ['base.toml', 'mod.JSON']"), "rot starts, 2 s left\n");
    assert_eq!(start("catalog_files = ['mod.JSON', 'mod.ron']"), "Rot starts, 3 s left\n");
    let tuned = "catalog_files = 'mod.JSON'\ncatalog.effects.rot.duration = 4";
    assert_eq!(start(tuned), "rot starts, 4 s left\n");
}

#[test]
fn a_missing_or_bad_catalog_file_is_named() {
    write("good.toml", "tags = 'hot'");
    write("typo.toml", "[effects.rot]\nduraton = 1");
    write("unknown.toml", "effects.rot.is = 'foul'");
    write("rules.yaml", "");
    for (name, cause) in [
        ("absent.toml", "os error"),
        ("typo.toml", "line 2"),
        ("unknown.toml", "unknown tag `foul`"),
        ("rules.yaml", "`.toml`, `.json` or `.ron`"),
    ] {
        let text = format!("until = 1\ninputs = []\ncatalog_files = ['{name}', 'good.toml']");
        let error = run(&text, None).unwrap_err();
        assert!(error.contains(&format!("{name}: ")) && error.contains(cause), "{error}");
    }
    assert!(run("until = 1\ninputs = []", None).unwrap_err().contains("`catalog_files`"));
}

#[test]
fn levels_potency_charges_instants_and_watched_stats_show() {
    let text = "until = 9
        inputs = [
            { at = 0, apply = 'burn', duration = 5 },
            { at = 0, apply = 'burn', level = 2, potency = 40, duration = 2 },
            { at = 3, shorten = 'burn', amount = 1.5 },
            { at = 4, apply = 'heal' },
            { at = 5, apply = 'ward', charges = 60 },
            { at = 6, extend = 'ward', amount = 7 },
            { at = 7, apply = 'burn', level = 3, duration = 1 },
        ]
        [catalog]
        stats.armour.watch = true
        effects.burn = { period = 2, levels = [{}, {}] }
        effects.heal = { duration = 'instant', potency = 7 }
        effects.ward = { duration = 2, charges = 1, modifiers.armour.add = 5 }";
    let expected = "time effect event
0.000 burn starts, 5 s left
0.000 burn re-applied, level 2, 5 s left
2.000 burn pulses x40
2.000 burn falls to a weaker magnitude, 3 s left
3.000 burn retimed, 0.5 s left
3.500 burn ends: expired
4.000 heal starts, instant
4.000 heal pulses x7
4.000 heal ends: expired
5.000 ward starts, 2 s left
5.000 ward holds 60
5.000 armour the stat changes
6.000 ward retimed, 8 s left
7.000 burn refused: ";
    let (log, chart) = run(text, None).unwrap();
    assert_eq!(log, format!("{expected}{}\n", statusfx::Refusal::BadLevel));
    assert!(chart.contains("level 2") && chart.contains("weaker"));
    assert_eq!(run(text, Some(7)).unwrap(), (log, chart));
}

#[test]
fn columns_line_up_in_any_script_and_an_empty_name_is_not_used() {
    let text = r#"until = 0.5
        inputs = [{ at = 0, apply = "a" }, { at = 0, apply = "b" }, { at = 0, apply = "c" }]
        [catalog.effects]
        a = { duration = 1, data.name = "猛毒" }
        b = { duration = 1, data.name = "e\u0301" }
        c = { duration = 1, data.name = "" }"#;
    let (script, mut out) = (script::parse(text, &catalog_directory()).unwrap(), Vec::new());
    table::write(&script, &play::play(&script, None).unwrap(), &mut out).unwrap();
    let log = String::from_utf8(out).unwrap();
    for cells in ["猛毒    starts", "e\u{301}       starts", "c       starts"] {
        assert!(log.contains(cells), "{log}");
    }
}

#[test]
fn the_log_gives_the_cause_of_each_refusal() {
    let text = "until = 9
        inputs = [
            { at = 0, apply = 'artifact' },
            { at = 1, apply = 'curse' },
            { at = 2, apply = 'fuse' },
        ]
        [catalog]
        tags = ['debuff', 'wet']
        effects.artifact = { duration = 9, blocks = 'debuff', triggers = { when = 'blocked', do = 'end' } }
        effects.curse = { duration = 1, is = 'debuff' }
        effects.fuse = { duration = 1, triggers = { when = 'expired', do.apply = 'shock' } }
        effects.shock = { duration = 1, requires = 'wet' }";
    let (log, _) = run(text, None).unwrap();
    assert!(log.contains("1.000 curse refused: artifact blocks it\n"), "{log}");
    assert!(
        log.contains("3.000 shock > refused: it requires wet, which the target lacks\n"),
        "{log}"
    );
}
