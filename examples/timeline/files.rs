//! Reads the game's own catalog files.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use statusfx::{Catalog, CatalogError, CatalogFile, EffectId, Rules};

const MAX_BYTES: u64 = 16 << 20;
const MAX_FILES: usize = 256;

/// It can hold whatever a game puts in an effect's `data`, in any of the formats.
pub type Data = ron::Value;
pub type Fx = EffectId<Duration, Data>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "`catalog_files` must be a path in quotes, or a list of paths")]
pub enum Paths {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

impl Paths {
    pub fn within(self, directory: &Path) -> Vec<PathBuf> {
        match self {
            Self::One(path) => vec![directory.join(path)],
            Self::Many(paths) => paths.iter().map(|path| directory.join(path)).collect(),
        }
    }
}

pub fn read_text(path: &Path) -> Result<String, String> {
    // Count bytes while reading, since a pipe has no known length.
    let mut text = String::new();
    let file = std::fs::File::open(path);
    match file.and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text)) {
        Ok(byte_count) if byte_count as u64 > MAX_BYTES => {
            Err("the file must be at most 16 MiB".into())
        }
        Ok(_) => Ok(text),
        Err(error) => Err(error.to_string()),
    }
}

fn read_catalog(path: &Path) -> Result<CatalogFile<Data>, String> {
    let text = read_text(path)?;
    let file = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("toml") => CatalogFile::parse(&text, toml::from_str),
        Some("json") => CatalogFile::parse(&text, serde_json::from_str),
        Some("ron") => CatalogFile::parse(&text, ron::from_str),
        _ => return Err("a catalog's name must end in `.toml`, `.json` or `.ron`".into()),
    };
    file.map_err(|error| error.to_string())
}

/// Lays the files over each other in order, and then the timeline's own catalog over them.
pub fn load_catalog(
    paths: &[PathBuf],
    own: Option<CatalogFile<Data>>,
) -> Result<Catalog<Fx>, String> {
    if paths.len() > MAX_FILES || (paths.is_empty() && own.is_none()) {
        return Err(format!("give a `catalog`, or from 1 to {MAX_FILES} `catalog_files`"));
    }
    let in_file = |path: &PathBuf, cause| format!("{}: {cause}", path.display());
    let files = paths.iter().map(|path| read_catalog(path).map_err(|cause| in_file(path, cause)));
    let files: Vec<_> = files.chain(own.map(Ok)).collect::<Result<_, _>>()?;
    let first = |count: usize| Catalog::<Fx>::new(&Rules::builder(), &files[..count]);
    first(files.len()).map_err(|error| {
        // Remove files from the end until the error disappears. The last one removed caused it.
        let fails = |&count: &usize| {
            first(count).is_err_and(|prefix_error| is_same_error(&prefix_error, &error))
        };
        let culprit = (0..files.len()).rev().find(|count| !fails(count));
        match culprit.and_then(|index| paths.get(index)) {
            Some(path) => in_file(path, error.to_string()),
            None => error.to_string(),
        }
    })
}

/// Ignores the messages, which may differ since they list the names that are known so far.
fn is_same_error(one: &CatalogError, other: &CatalogError) -> bool {
    matches!((one, other), (CatalogError::Rule(one), CatalogError::Rule(other))
        if one.subject == other.subject && one.field == other.field)
}

/// The text under the key `name`.
pub fn name_in(data: &Data) -> Option<&str> {
    let Data::Map(fields) = data else { return None };
    fields.iter().find_map(|field| match field {
        (Data::String(key), Data::String(name)) if key.eq_ignore_ascii_case("name") => {
            Some(&**name)
        }
        _ => None,
    })
}
