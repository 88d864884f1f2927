//! Reads and checks a timeline file, as `docs/timeline.md` describes it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use statusfx::{Catalog, CatalogFile, StatId};
use toml::Spanned;

use crate::files::{self, Data, Fx, Paths};
use crate::formatting::{sanitize, truncate};
use crate::input::{self, Input};

/// Each is a column of the log, and a curve of the chart.
const MAX_STATS: usize = 32;
pub const MAX_SECONDS: f64 = 86_400.0;

pub struct Script {
    pub title: String,
    pub until: Duration,
    pub catalog: Catalog<Fx>,
    pub catalog_files: Vec<PathBuf>,
    pub stats: Vec<(String, StatId, f64)>,
    /// By time, then in the order of the file.
    pub inputs: Vec<Input>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(alias = "Title", alias = "TITLE")]
    title: Option<Spanned<String>>,
    #[serde(alias = "Until", alias = "UNTIL")]
    until: Spanned<f64>,
    #[serde(default)]
    #[serde(alias = "Base", alias = "BASE")]
    base: BTreeMap<String, Spanned<f64>>,
    #[serde(alias = "Inputs", alias = "INPUTS")]
    inputs: Vec<Spanned<toml::Table>>,
    #[serde(alias = "Catalog", alias = "CATALOG")]
    catalog: Option<CatalogFile<Data>>,
    #[serde(alias = "Catalog_Files", alias = "Catalog_files", alias = "CATALOG_FILES")]
    catalog_files: Option<Paths>,
}

pub fn read(path: &Path) -> Result<Script, String> {
    parse(&files::read_text(path)?, path.parent().unwrap_or(path))
}

/// The paths in `text` are relative to `directory`.
pub fn parse(text: &str, directory: &Path) -> Result<Script, String> {
    let on_line = |span: std::ops::Range<usize>, cause: &str| {
        format!(
            "line {}: {cause}",
            text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
        )
    };
    let file: File = toml::from_str(text).map_err(|error| match error.span() {
        Some(span) if span.end > 0 => on_line(span, error.message()),
        _ => error.message().to_owned(),
    })?;
    if file.base.len() > MAX_STATS {
        return Err(format!("`base` can show at most {MAX_STATS} stats"));
    }
    let catalog_files = file.catalog_files.map_or(Vec::new(), |paths| paths.within(directory));
    let catalog = files::load_catalog(&catalog_files, file.catalog)?;

    let title = file.title.map(|title| {
        label(title.get_ref(), "title").map_err(|cause| on_line(title.span(), &cause))
    });
    let until = seconds(*file.until.get_ref(), "until", 0.001, MAX_SECONDS)
        .map_err(|cause| on_line(file.until.span(), &cause))?;
    let stats = file.base.into_iter().map(|(name, base)| match catalog.stat(&name) {
        Some(stat) if base.get_ref().is_finite() => Ok((sanitize(&name), stat, base.into_inner())),
        Some(_) => Err(on_line(base.span(), &format!("the base of `{name}` must be finite"))),
        None => Err(on_line(base.span(), &format!("the catalog declares no stat `{name}`"))),
    });
    let inputs = file.inputs.iter().map(|line| {
        input::read(line.get_ref(), &catalog, until).map_err(|cause| on_line(line.span(), &cause))
    });
    let (stats, mut inputs) =
        (stats.collect::<Result<_, _>>()?, inputs.collect::<Result<Vec<_>, _>>()?);
    inputs.sort_by_key(|input| input.at);
    let title = title.transpose()?.unwrap_or_default();
    Ok(Script { title, until, catalog, catalog_files, stats, inputs })
}

/// An effect's `data.name`, or else its own.
pub fn title_of(effect: Fx, catalog: &Catalog<Fx>) -> String {
    let name = catalog.rules().get(&effect).and_then(|rule| files::name_in(rule.data()?));
    sanitize(&truncate(name.filter(|name| !name.trim().is_empty()).unwrap_or(effect.name()), 256))
}

pub fn label(text: &str, field: &str) -> Result<String, String> {
    let fits = text.len() <= 256;
    fits.then(|| sanitize(text)).ok_or_else(|| format!("`{field}` must be at most 256 bytes"))
}

pub fn seconds(value: f64, field: &str, min: f64, max: f64) -> Result<Duration, String> {
    let time = (min..=max).contains(&value).then(|| Duration::from_secs_f64(value));
    time.ok_or_else(|| format!("`{field}` must be from {min} to {max} seconds"))
}
