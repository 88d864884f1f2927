use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, string::String, string::ToString, vec::Vec};

use super::super::file::Text;
use super::super::read::Choices;
use super::fields::Fault;
use crate::call::{Effect, SelectorKind};
use crate::kinds::{Kind, Name, Variants, folded};
use crate::rules::{Rule, RuleError, RuleTable, RulesBuilder};

const _: () = assert!(Text::MAX_BYTES == Name::MAX_BYTES);

/// The tags, stats or signals that a catalog has.
#[derive(Clone, Debug)]
pub(crate) struct Declared<K> {
    variants: Variants<K>,
    added: BTreeSet<u64>,
}

impl<K: Kind> Declared<K> {
    pub fn get(&self, name: &str) -> Option<K> {
        let exists = |kind: &u64| *kind < K::NAMES.len() as u64 || self.added.contains(kind);
        K::from_kind(self.variants.kind(name).filter(exists)?)
    }
}

/// One section of a catalog.
struct Section {
    field: &'static str,
    noun: &'static str,
    max: usize,
    /// Whether rules can use one that the game's type has no value for.
    works_unnamed: bool,
}

/// The names that files may use: the variants of the game's enum, and those that they declare.
pub(super) struct Names<K> {
    section: Section,
    variants: Variants<K>,
    /// By kind: the first and the last file to declare it.
    declared: BTreeMap<u64, [usize; 2]>,
    /// The first declared name with each [`folded`] spelling.
    spellings: BTreeMap<Vec<u8>, Name>,
}

impl<K: Kind> Names<K> {
    fn new(section: Section) -> Self {
        Self {
            section,
            variants: Variants::new(),
            declared: BTreeMap::new(),
            spellings: BTreeMap::new(),
        }
    }

    pub fn declare(&mut self, name: &str, file: usize) -> Result<u64, RuleError> {
        let Section { field, noun, max, works_unnamed } = self.section;
        let fault = |allowed| RuleError { subject: "the catalog".into(), field, allowed };
        let kind = match self.variants.position(name) {
            Some(position) => position as u64,
            None if K::OPEN || works_unnamed => Name::new(name)
                .ok_or_else(|| {
                    fault(format!("adds `{name}`, past the 1048576 names of a process"))
                })?
                .kind(),
            None => {
                let known = Choices(K::NAMES.iter().copied());
                return Err(fault(format!(
                    "names the unknown {noun} `{name}`; the game has {known}, and its enum would \
                     have to end with `..` for files to add more"
                )));
            }
        };
        let [first_file, last_file] = self.declared.entry(kind).or_insert([file, usize::MAX]);
        let (is_new, is_duplicate) =
            (*first_file == file, core::mem::replace(last_file, file) == file);
        if let Some(added) = Name::from_kind(kind).filter(|_| is_new) {
            let similar = *self.spellings.entry(folded(name).collect()).or_insert(added);
            if self.declared[&similar.kind()][0] < file {
                let similar = similar.as_str();
                return Err(fault(format!(
                    "adds `{name}` beside an earlier file's `{similar}`; write `{similar}` to change that \
                     {noun}, or choose another name"
                )));
            }
        }
        if is_duplicate {
            return Err(fault(format!("has a duplicate name, `{name}`; each must be its own")));
        }
        if self.declared.len() > max {
            return Err(fault(format!("must number at most {max}, in all files together")));
        }
        Ok(kind)
    }

    pub fn is_variant(&self, kind: u64) -> bool {
        kind < K::NAMES.len() as u64
    }

    /// Makes known one that the game's code has named.
    fn admit(&mut self, kind: u64) {
        if Name::from_kind(kind).is_some() {
            self.declared.insert(kind, [0, usize::MAX]);
        }
    }

    pub fn find(&self, name: &str) -> Option<u64> {
        let variant = self.variants.position(name).map(|position| position as u64);
        let added =
            || Some(Name::known(name)?.kind()).filter(|kind| self.declared.contains_key(kind));
        variant.or_else(added)
    }

    /// The same, if the game's code has it or a file up to the index `file` declares it.
    pub fn find_up_to(&self, name: &str, file: usize) -> Option<u64> {
        self.find(name).filter(|kind| self.is_variant(*kind) || self.declared[kind][0] <= file)
    }

    /// The kind that `field` names.
    pub fn kind(&self, name: &str, field: &'static str) -> Result<u64, Fault> {
        self.find(name).ok_or_else(|| {
            let (noun, known) = (self.section.noun, self.known());
            (field, format!("names the unknown {noun} `{name}`; the catalog has {known}"))
        })
    }

    fn known(&self) -> String {
        let added = self.declared.keys().filter_map(|&kind| Name::from_kind(kind));
        let added: BTreeSet<_> = added.map(Name::as_str).collect();
        Choices(K::NAMES.iter().chain(&added).copied()).to_string()
    }

    pub fn finish(self) -> Declared<K> {
        Declared { variants: self.variants, added: self.declared.into_keys().collect() }
    }
}

/// What the files, and the game's code, have given a name.
pub(super) struct Scope<'a, E: Effect> {
    pub effects: Names<E>,
    pub tags: Names<E::Tag>,
    pub stats: Names<E::Stat>,
    pub groups: Names<E::Group>,
    pub signals: Names<E::Signal>,
    /// The effects that have a rule in code, with the value that it was given for.
    pub coded: BTreeMap<u64, &'a (u64, Option<E>, Rule<E>)>,
    /// Each effect with each tag that the code or any file says that it is or grants.
    pub labels: BTreeSet<(u64, u64)>,
    /// The index of the file that is being translated.
    pub file: usize,
}

impl<'a, E: Effect> Scope<'a, E> {
    pub fn new(code: &'a RulesBuilder<E>) -> Self {
        let section = |field, noun, max, works_unnamed| Section { field, noun, max, works_unnamed };
        let mut effects = Names::new(section("effects", "effect", RuleTable::MAX_RULES, false));
        code.effects.iter().for_each(|effect| effects.admit(effect.0));
        let labels = code.effects.iter().flat_map(|(effect, _, rule)| {
            rule.spec.is.iter().chain(&rule.spec.grants).map(|&tag| (*effect, tag))
        });
        Self {
            effects,
            tags: Names::new(section("tags", "tag", 256, true)),
            stats: Names::new(section("stats", "stat", RuleTable::MAX_STATS, false)),
            groups: Names::new(section("groups", "group", RuleTable::MAX_GROUPS, true)),
            signals: Names::new(section("signals", "signal", 65_536, false)),
            coded: code.effects.iter().map(|effect| (effect.0, effect)).collect(),
            labels: labels.collect(),
            file: 0,
        }
    }

    /// The tag that `field` names.
    pub fn find_tag(&self, name: &str, field: &'static str) -> Result<u64, Fault> {
        self.tags.kind(name, field).map_err(|unknown| match self.effects.find(name) {
            None => unknown,
            Some(_) => {
                let fix = "add a tag to `tags`, and to that effect's `is` or `grants`";
                (field, format!("needs a tag, and `{name}` is an effect; {fix}"))
            }
        })
    }

    pub fn find_tags(&self, names: &[Text], field: &'static str) -> Result<Vec<u64>, Fault> {
        names.iter().map(|name| self.find_tag(name, field)).collect()
    }

    /// What `name` means in the current file. A later file's declaration counts only if no other does. An
    /// effect that has a tag of its own name gives way to that tag if `prefers_tag`.
    pub fn find_tag_or_effect(
        &self,
        name: &str,
        field: &'static str,
        prefers_tag: bool,
    ) -> Result<SelectorKind, Fault> {
        let find = |file| (self.tags.find_up_to(name, file), self.effects.find_up_to(name, file));
        let meanings = Some(find(self.file)).filter(|&meanings| meanings != (None, None));
        let constraint = match meanings.unwrap_or_else(|| find(usize::MAX)) {
            (Some(tag), Some(effect)) if !self.labels.contains(&(effect, tag)) => format!(
                "names `{name}`, which is both a tag and an effect that lacks that tag; rename one, or add \
                 the tag to the effect's `is`"
            ),
            (Some(tag), effect) if prefers_tag || effect.is_none() => {
                return Ok(SelectorKind::Tag(tag));
            }
            (_, Some(effect)) => return Ok(SelectorKind::Kind(effect)),
            _ => {
                let (tags, effects) = (self.tags.known(), self.effects.known());
                let known = format!("the tags are {tags}, and the effects are {effects}");
                format!("names the unknown tag or effect `{name}`; {known}")
            }
        };
        Err((field, constraint))
    }
}
