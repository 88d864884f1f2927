use alloc::vec::Vec;
use core::fmt::Display;

use super::translate::{Declared, translate};
use super::{CatalogError, CatalogFile, CatalogTime, EffectId};
use crate::call::Effect;
use crate::kinds::Variants;
use crate::rules::{Rules, RulesBuilder};

/// [`Rules`] from files, with the names of their effects, tags, stats and signals.
///
/// `E` is the game's own effect enum or, where files name everything, an [`EffectId`]. Look names up
/// once, after loading: what they give stays good in every later catalog.
///
/// ```
/// use statusfx::{Catalog, EffectSet};
///
/// let text = r#"
///     stats = { speed = { min = 0 } }
///     [effects.slow]
///     duration = 5
///     modifiers.speed.percent = -30
/// "#;
/// let catalog: Catalog = Catalog::parse(text, toml::from_str)?;
/// let (slow, speed) = (catalog.effect("slow").unwrap(), catalog.stat("speed").unwrap());
///
/// let mut set = EffectSet::<_>::with_rules(catalog.rules());
/// set.apply(slow);
/// assert_eq!(set.stat(speed, 100), 70);
/// # Ok::<(), statusfx::CatalogError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Catalog<E: Effect = EffectId> {
    rules: Rules<E>,
    effects: Variants<E>,
    tags: Declared<E::Tag>,
    stats: Declared<E::Stat>,
    signals: Declared<E::Signal>,
}

impl<E: Effect<Time: CatalogTime>> Catalog<E> {
    /// Reads one file with the parser of your choice: `toml::from_str`, `ron::from_str` or
    /// `serde_json::from_str`.
    ///
    /// # Errors
    ///
    /// Those of [`CatalogFile::parse`] and of [`new`](Self::new).
    pub fn parse<'a, Err: Display>(
        text: &'a str,
        parser: impl FnOnce(&'a str) -> Result<CatalogFile<E::Data>, Err>,
    ) -> Result<Self, CatalogError> {
        CatalogFile::parse(text, parser)?.try_into()
    }

    /// Lays `files`, in order, over the rules in `code`.
    ///
    /// A file changes only the fields that it gives. An effect with `replace = true` starts from an
    /// empty rule.
    ///
    /// ```
    /// use statusfx::{Catalog, CatalogFile, Rule, Rules};
    ///
    /// // The dots let files add effects.
    /// statusfx::effects! { enum Fx { Poison, .. } }
    /// let code = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0).period(1.0));
    /// let base = CatalogFile::parse("effects.poison.duration = 8", toml::from_str)?;
    /// let a_mod = CatalogFile::parse("effects.rot.duration = 3", toml::from_str)?;
    /// let catalog = Catalog::new(&code, [&base, &a_mod])?;
    ///
    /// let poison = catalog.rules().get(&Fx::Poison).unwrap();
    /// assert_eq!((poison.duration(), poison.period()), (Some(8.0), Some(1.0)));
    /// assert!(matches!(catalog.effect("rot"), Some(Fx::Named(_))));
    /// # Ok::<(), statusfx::CatalogError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Names the effect and the field of the first unknown name, value out of range, or choice that
    /// makes no sense beside another.
    pub fn new<'a>(
        code: &RulesBuilder<E>,
        files: impl IntoIterator<Item = &'a CatalogFile<E::Data>>,
    ) -> Result<Self, CatalogError> {
        let files: Vec<_> = files.into_iter().map(|file| &*file.0).collect();
        let all = translate(code, &files)?;
        let (rules, effects) = (all.rules.build()?, Variants::new());
        Ok(Self { rules, effects, tags: all.tags, stats: all.stats, signals: all.signals })
    }
}

impl<E: Effect> Catalog<E> {
    /// The rules, for sets and tables.
    pub fn rules(&self) -> &Rules<E> {
        &self.rules
    }

    /// The effect of this name. A variant with fields has those that its rule in code was given for.
    pub fn effect(&self, name: &str) -> Option<E> {
        let kind = self.effects.kind(name)?;
        let rules = self.rules.compiled();
        rules.effect(rules.find(kind)?).cloned().or_else(|| E::from_kind(kind))
    }

    /// The effects that have a rule: the enum's in its order, and then those of files by name.
    pub fn effects(&self) -> impl Iterator<Item = E> {
        self.rules.iter().filter_map(|rule| rule.effect().cloned())
    }

    /// The tag of this name.
    pub fn tag(&self, name: &str) -> Option<E::Tag> {
        self.tags.get(name)
    }

    /// The stat of this name.
    pub fn stat(&self, name: &str) -> Option<E::Stat> {
        self.stats.get(name)
    }

    /// The signal of this name.
    pub fn signal(&self, name: &str) -> Option<E::Signal> {
        self.signals.get(name)
    }
}

/// Checks a catalog that was nested in a file of the game's own.
impl<E: Effect<Time: CatalogTime>> TryFrom<CatalogFile<E::Data>> for Catalog<E> {
    type Error = CatalogError;

    fn try_from(file: CatalogFile<E::Data>) -> Result<Self, CatalogError> {
        Self::new(&Rules::builder(), [&file])
    }
}
