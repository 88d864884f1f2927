//! Finds the effect that each name in a save stands for today.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{borrow::Cow, format, string::String, vec::Vec};

use serde::de::DeserializeOwned;

use super::LoadError;
use super::checks::{check_event, check_record, needs_rules};
use super::fields::{read_fields, read_unnamed};
use super::label::Label;
use super::packed::Packed;
use crate::call::Effect;
use crate::event::{Event, EventRecord, EventRole};
use crate::kinds::{Kind, Name, Variants, folded};
use crate::rules::CompiledRules;
use crate::state::Record;

/// How many names that no catalog has one save may add to the process.
const MAX_NEW_NAMES: usize = 4096;

/// A longer text is refused unread, since RON is not linear on all input.
const MAX_FIELDS: usize = 1 << 16;

/// The answer to a `load` that worked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loaded {
    /// The names of the saved effects that the game no longer has, sorted and each once.
    ///
    /// One from a catalog also ends with a [`Retired`](crate::EndReason::Retired) event. A variant
    /// that is gone from an enum has no value to put in one.
    pub retired: Vec<String>,
}

/// A label's name and any fields.
type Key<'a> = (Cow<'a, str>, Option<Cow<'a, str>>);

#[inline]
fn key<'a>(label: &Label<'a>) -> Key<'a> {
    (label.name.clone(), Some(&label.fields).filter(|fields| !fields.is_empty()).cloned())
}

pub(super) struct Loader<'a, E: Effect> {
    rules: &'a CompiledRules<E>,
    lists_nothing: bool,
    /// `None` where the game has no value for it.
    effects: BTreeMap<Key<'a>, Option<E>>,
    variants: Option<Variants<E>>,
    former_names: Option<BTreeMap<Vec<u8>, u64>>,
    retired: BTreeSet<String>,
    new_names: usize,
}

impl<'a, E: Effect + DeserializeOwned> Loader<'a, E> {
    pub fn new(rules: &'a CompiledRules<E>) -> Self {
        let lists_nothing =
            rules.listed().next().is_none() && rules.bases.is_empty() && !rules.is_placeholder;
        let (effects, retired) = (BTreeMap::new(), BTreeSet::new());
        Self {
            rules,
            lists_nothing,
            effects,
            variants: None,
            former_names: None,
            retired,
            new_names: 0,
        }
    }

    pub fn finish(self) -> Loaded {
        Loaded { retired: self.retired.into_iter().collect() }
    }

    /// Checks an entity's record, and looks up its names for [`value`](Self::value).
    pub fn record<Src: Clone>(
        &mut self,
        packed: &'a Packed<Src>,
    ) -> Result<Record<Label<'a>, Src>, LoadError> {
        let record = packed.record()?;
        check_record::<E::Time, _, _>(&record)?;
        let mut is_lost = false;
        for label in record.effects.iter().map(|saved| &saved.effect) {
            if self.look_up(label)?.and_then(|effect| self.rules.successor(&effect)).is_none() {
                is_lost = true;
                self.retired.insert(label.title().into());
            }
        }
        let magnitudes =
            record.effects.iter().flat_map(|saved| &saved.magnitudes).map(|saved| &saved.effect);
        let ended = record
            .cooldowns
            .iter()
            .map(|cooldown| &cooldown.effect)
            .chain(record.ladders.iter().map(|ladder| &ladder.effect));
        magnitudes.chain(ended).try_for_each(|label| self.look_up(label).map(drop))?;
        LoadError::ensure(
            !(self.lists_nothing && (needs_rules(&record) || (is_lost && E::OPEN))),
            "the save needs its rules, and these list nothing: set the rules first, then load",
        )?;
        Ok(record)
    }

    pub fn value(&self, label: &Label<'a>) -> Option<E> {
        self.effects.get(&key(label))?.clone()
    }

    /// `None` if the game no longer has its effect or its tag.
    pub fn event<Src>(
        &mut self,
        record: EventRecord<Label<'a>, Src>,
        now: u64,
        is_correction: bool,
    ) -> Result<Option<Event<E, Src>>, LoadError> {
        let effect = check_event::<E::Time, _, _>(&record, now)
            .and_then(|()| self.look_up(&record.effect))
            .map_err(|error| error.within(format_args!("a waiting event")))?;
        let Some(effect) = effect else {
            self.retired.insert(record.effect.title().into());
            return Ok(None);
        };
        let data =
            self.rules.share_data(self.rules.nearest_level(self.rules.rule(&effect), record.level));
        let role = if is_correction { EventRole::Correction } else { EventRole::Ordinary };
        Ok(record.into_event(effect, |text| self.name(text)).map(|event| Event {
            data,
            role,
            ..event
        }))
    }

    pub fn look_up(&mut self, label: &Label<'a>) -> Result<Option<E>, LoadError> {
        if let Some(effect) = self.effects.get(&key(label)) {
            return Ok(effect.clone());
        }
        let effect = self.find(label).map_err(|cause| {
            let title = label.title();
            LoadError::new(format!(
                "the fields of `{}` cannot be read: {cause}",
                title.escape_debug()
            ))
        })?;
        self.effects.insert(key(label), effect.clone());
        Ok(effect)
    }

    fn find(&mut self, label: &Label) -> Result<Option<E>, String> {
        let Label { name, fields } = label;
        if fields.len() > MAX_FIELDS {
            return Err(format!("they are longer than {MAX_FIELDS} bytes"));
        }
        if name.is_empty()
            && let Some(effect) = read_unnamed(fields)?
        {
            return Ok(Some(effect));
        }
        let with_fields = |kind| E::from_kind(kind).map_or_else(|| read_fields(kind, fields), Ok);
        let rules = self.rules;
        let renamed = |kind| {
            let declared =
                |error| rules.find(kind).and_then(|rule| rules.effect(rule)).cloned().ok_or(error);
            with_fields(kind).or_else(declared).map(Some)
        };
        if let Some(&kind) = rules.renamed.get(&*label.title()) {
            return renamed(kind);
        }
        // What a file called `rot` is `Rot` once a patch has moved it into the enum.
        let exact = E::NAMES.iter().position(|variant| variant == name);
        let loose = || self.variants.get_or_insert_with(Variants::new).position(name);
        if let Some(kind) = exact.or_else(loose) {
            return with_fields(kind as u64).map(Some);
        }
        let is_listed = Name::known(name)
            .and_then(|name| rules.find(name.kind()))
            .is_some_and(|rule| rule.listed);
        if !is_listed && let Some(kind) = self.loosely_renamed(name) {
            return renamed(kind);
        }
        Ok(E::OPEN.then(|| self.name(name)).flatten().and_then(|name| E::from_kind(name.kind())))
    }

    /// A designer knows the variant `SlowPoison` as `slow_poison`, and gives that as its former name.
    fn loosely_renamed(&mut self, name: &str) -> Option<u64> {
        let fold = |name: &str| folded(name).collect::<Vec<_>>();
        let all = self.rules.renamed.iter().map(|(former, &kind)| (fold(former), kind));
        self.former_names.get_or_insert_with(|| all.collect()).get(&fold(name)).copied()
    }

    fn name(&mut self, text: &str) -> Option<Name> {
        Name::known(text).or_else(|| {
            self.new_names += 1;
            (self.new_names <= MAX_NEW_NAMES).then(|| Name::stray(text))?
        })
    }
}
