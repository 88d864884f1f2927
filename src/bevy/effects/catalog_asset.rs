//! The text of a catalog file as an asset, and the ways in which loading one can fail.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::task::{Context, Poll, Waker};
use core::{fmt, pin::pin};

use bevy_app::App;
use bevy_asset::{
    Asset, AssetApp, AssetLoadError, AssetLoader, AssetPath, AssetServer, AssetServerMode, Assets,
    Handle, LoadContext, UntypedAssetId, VisitAssetDependencies, io::Reader,
};
use bevy_ecs::prelude::BevyError;
use bevy_reflect::TypePath;
use serde::de::DeserializeOwned;

use crate::catalog::{CatalogError, CatalogFile};

/// Why a plugin's catalog is not in force. See [`EffectRules::failure`](crate::bevy::EffectRules::failure).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum CatalogFailure {
    /// A file is missing, or Bevy could not read it.
    Unreadable {
        /// The file.
        path: AssetPath<'static>,
        /// Bevy's reason.
        error: Box<AssetLoadError>,
    },
    /// The files were read, and have a mistake in them.
    Invalid {
        /// The file that does not parse or, for a mistake in the rules, all the files.
        paths: Vec<AssetPath<'static>>,
        /// The mistake.
        error: CatalogError,
    },
}

impl fmt::Display for CatalogFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable { path, error } => write!(f, "`{path}` could not be read: {error}"),
            Self::Invalid { paths, error } => {
                let names: Vec<_> = paths.iter().map(|path| alloc::format!("`{path}`")).collect();
                write!(f, "the rules in {} were not taken up: {error}", names.join(", "))
            }
        }
    }
}

impl core::error::Error for CatalogFailure {}

/// It is parsed later, so that one loader serves every effect type.
#[derive(TypePath)]
#[type_path = "statusfx::bevy"]
pub(super) struct CatalogText(String);

impl Asset for CatalogText {}

impl VisitAssetDependencies for CatalogText {
    fn visit_dependencies(&self, _: &mut impl FnMut(UntypedAssetId)) {}
}

impl CatalogText {
    pub fn load(app: &mut App, path: &AssetPath<'static>) -> Handle<Self> {
        let server = app.world().get_resource::<AssetServer>().cloned();
        let server = server.expect("add Bevy's `AssetPlugin` before a plugin with a catalog");
        // Bevy's asset processor finds a loader by extension only. Otherwise none is claimed, so that
        // the game's other files stay with their own loaders.
        let is_processed = server.mode() == AssetServerMode::Processed;
        let extension =
            path.get_full_extension().filter(|name| is_processed && is_unclaimed(&server, name));
        let extension = extension.map(|name| &*Box::leak(Box::<str>::from(name)));
        let is_first = !app.world().contains_resource::<Assets<Self>>();
        if is_first {
            app.init_asset::<Self>();
        }
        if is_first || extension.is_some() {
            app.register_asset_loader(CatalogLoader { extension });
        }
        server.load(path)
    }

    pub fn parse<D: DeserializeOwned>(
        &self,
        path: &AssetPath<'_>,
    ) -> Result<CatalogFile<D>, CatalogError> {
        // Editors empty a file before they write it. Taken as a catalog, that would end every effect.
        if self.0.trim_start_matches('\u{feff}').trim().is_empty() {
            return Err(CatalogError::Parse("the file is empty".into()));
        }
        match path.path().extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => CatalogFile::parse(&self.0, toml::from_str),
            Some("ron") => CatalogFile::parse(&self.0, ron::from_str),
            Some("json") => CatalogFile::parse(&self.0, serde_json::from_str),
            _ => Err(CatalogError::Parse(
                "a catalog's name must end in `.toml`, `.ron` or `.json`".into(),
            )),
        }
    }
}

/// Whether no loader has this extension. Bevy's answer waits only for a loader that was announced.
fn is_unclaimed(server: &AssetServer, extension: &str) -> bool {
    let lookup = pin!(server.get_asset_loader_with_extension(extension));
    matches!(lookup.poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(Err(_)))
}

/// Its path is written into `.meta` files, so it must stay as it is.
#[derive(TypePath)]
#[type_path = "statusfx::bevy"]
struct CatalogLoader {
    extension: Option<&'static str>,
}

impl AssetLoader for CatalogLoader {
    type Asset = CatalogText;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> Result<CatalogText, BevyError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(CatalogText(String::from_utf8(bytes)?))
    }

    fn extensions(&self) -> &[&str] {
        self.extension.as_slice()
    }
}
