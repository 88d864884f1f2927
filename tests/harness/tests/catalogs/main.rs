//! Catalog syntax, catalog errors, and swapping catalogs in a running game.

mod data;
mod derived_stats;
mod layers;
mod scoping;
mod spells;
mod swapping;
mod typing;

use statusfx::{Catalog, CatalogError};

fn toml(text: &str) -> Result<Catalog, CatalogError> {
    Catalog::parse(text, toml::from_str)
}

fn json(text: &str) -> Result<Catalog, CatalogError> {
    Catalog::parse(text, serde_json::from_str)
}

fn ron(text: &str) -> Result<Catalog, CatalogError> {
    Catalog::parse(text, ron::from_str)
}
