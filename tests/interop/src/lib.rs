//! The plugin beside the real crates for replication, rollback and saved worlds.
#![cfg(test)]

mod game;
mod reloading;
mod replication;
mod rollback;
mod scenes;
