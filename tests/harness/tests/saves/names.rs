//! A name's number depends on what the process met first. Nothing else may.

use std::process::Command;

use fastrand::Rng;
use statusfx::{Catalog, Effect, EffectId, EffectSet, Name, Rules, StatusTable};
use statusfx_harness::formats::Format;

use crate::game::unit;

const CATALOG: &str = "tags = ['wet', 'cold', 'bad']
    signals = ['hit', 'turn']
    stats = { speed.min = 0, armour = {} }
    groups = { weather = {}, stances.evicts = true }
    ladders = { cold = { factors = [1, 0.5], window = 4 }, bad = { factors = 0.9, window = 2 } }
    [effects]
    rain = { duration = 2, grants = ['wet', 'cold'], group = 'weather', modifiers.speed.add = -0.1 }
    fog = { duration = 3, grants = 'wet', group = 'weather', period = 1, resists.bad = 0.7 }
    burn = { duration = 3, is = 'bad', period = 1, stacks = 3, suppressed_by = 'wet' }
    [effects.guard]
    duration = 4
    group = 'stances'
    modifiers = { armour.percent = 15, speed.multiply = 0.7 }
    triggers = [{ when.signal = 'hit', do.apply = 'burn' }, { when.signal = 'turn', do = 'end' }]";

/// Plays a game in a process that met the catalog's names in an order that the seed picks.
#[test]
#[ignore = "the next test runs it, in processes of its own"]
fn print_a_game() {
    let mut names: Vec<_> = CATALOG.split(|character: char| !character.is_alphabetic()).collect();
    let seed = std::env::var("NAMES_SEED").map_or(0, |seed| seed.parse().unwrap());
    Rng::with_seed(seed).shuffle(&mut names);
    names.into_iter().for_each(|name| _ = Name::new(name));

    let catalog: Catalog = Catalog::parse(CATALOG, toml::from_str).unwrap();
    let effects: Vec<_> = catalog.effects().collect();
    let mut table = StatusTable::<_, EffectSet<EffectId, u8>>::with_rules(catalog.rules());
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let key = unit(rng.u32(..2));
        table.apply(key, effects[rng.usize(..effects.len())].by(1));
        table.signal(key, catalog.signal(["hit", "turn"][rng.usize(..2)]).unwrap());
        let stats =
            ["speed", "armour"].map(|name| table.get(key).stat(catalog.stat(name).unwrap(), 3.0));
        let saved = Format::Postcard.write(&table.save());
        println!("> {stats:?} {} {saved:?}", table.state_hash());
        println!("> {:?}", table.tick(0.5).collect::<Vec<_>>());
    }
    table.set_rules(&Rules::default());
    println!("> {} {:?}", table.state_hash(), table.events().collect::<Vec<_>>());
}

#[test]
fn events_saves_and_hashes_are_the_same_in_every_process() {
    let games = ["1", "2", "3", "4"].map(|seed| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--ignored", "--nocapture", "print_a_game"]).env("NAMES_SEED", seed);
        let printed = String::from_utf8(child.output().unwrap().stdout).unwrap();
        printed.lines().filter_map(|line| Some(line.split_once("> ")?.1.into())).collect()
    });
    let [first, others @ ..]: [Vec<String>; 4] = games;
    assert_eq!(first.len(), 401);
    for other in others {
        assert_eq!(other.len(), first.len());
        other.iter().zip(&first).for_each(|(line, expected)| assert_eq!(line, expected));
    }
}
