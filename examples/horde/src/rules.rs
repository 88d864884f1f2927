//! The names that the game's code uses, and the file that gives them their rules.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use statusfx::{Catalog, ExclusiveState, Rules};

statusfx::effects! {
    /// The dots let the file add the rest, such as `burning` and `shatter`.
    #[derive(Serialize, Deserialize)]
    pub enum Fx { Fire, Frost, Water, Shock, Starstruck, Hero, .. }
    pub enum Attr: Stat { Speed, DamageTaken, CastRate, SpellPower }
    pub enum GameSignal: Signal { Kill, Bite }
    type Data = Appearance;
}

pub const SPELLS: [Fx; 4] = [Fx::Fire, Fx::Frost, Fx::Water, Fx::Shock];

/// An effect's `data`. One that has none is not shown.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Appearance {
    pub title: String,
    pub colour: [u8; 3],
}

/// What the player's exclusive slot can hold. A second star adds its time to the first.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Star;

impl ExclusiveState for Star {
    type Time = f32;
}

pub struct RulesFile {
    pub path: PathBuf,
    /// What the last read gave.
    text: Option<Result<String, String>>,
}

impl RulesFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, text: None }
    }

    /// The file's rules or its error, on the first call and whenever the file has changed.
    pub fn read_if_changed(&mut self) -> Option<Result<Rules<Fx>, String>> {
        let text = fs::read_to_string(&self.path).map_err(|error| error.to_string());
        // An editor may empty the file just before it writes it.
        let is_being_saved = self.text.is_some() && text.as_deref() == Ok("");
        if is_being_saved || self.text.as_ref() == Some(&text) {
            return None;
        }
        let catalog = self.text.insert(text).clone().and_then(|text| {
            Catalog::<Fx>::parse(&text, toml::from_str).map_err(|error| error.to_string())
        });
        let in_file = |error| format!("{}: {error}", self.path.display());
        Some(catalog.map(|catalog| catalog.rules().clone()).map_err(in_file))
    }
}
