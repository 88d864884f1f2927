//! Which instances a selection takes in.

use super::{Instance, State};
use crate::call::{Effect, Select, SelectorKind};
use crate::rules::RuleTable;

impl<E: Effect, Src: Clone + PartialEq> Select<E, Src> {
    /// Ask this of each instance in order, since it keeps count for [`first`](Self::first).
    #[inline]
    pub(crate) fn takes(
        &mut self,
        instance: &Instance<E, Src>,
        state: &State<E, Src>,
        rules: &RuleTable,
    ) -> bool {
        let is_excepted = !self.except.is_empty() && self.is_excepted(instance, state, rules);
        let matches = match self.kind {
            SelectorKind::All => true,
            SelectorKind::Nothing => false,
            SelectorKind::Kind(kind) => {
                instance.effect.kind() == kind
                    && self.effect.as_ref().is_none_or(|effect| effect.same_as(&instance.effect))
            }
            SelectorKind::Tag(tag) => {
                rules.tags.get(tag).is_some_and(|tag| instance.rule(rules).labels.contains(tag))
            }
            SelectorKind::Instance(id) => instance.id() == id,
            SelectorKind::EndsWithSource => instance.rule(rules).ends_with_source,
        } && self
            .source
            .as_ref()
            .is_none_or(|source| state.is_from(instance, source))
            && !is_excepted
            && self.limit > 0;
        self.limit -= usize::from(matches);
        matches
    }

    /// Asks every exception, since each keeps its own count.
    #[inline(never)]
    fn is_excepted(
        &mut self,
        instance: &Instance<E, Src>,
        state: &State<E, Src>,
        rules: &RuleTable,
    ) -> bool {
        self.except
            .iter_mut()
            .fold(false, |any, selector| selector.takes(instance, state, rules) | any)
    }
}
