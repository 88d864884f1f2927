//! All of an entity's state, for `{:?}`.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use super::Effects;
use crate::call::Effect;
use crate::kinds::name_of;
use crate::state::{Record, TriggerRecord};
use crate::time::Span;

/// It leaves out each list that is empty.
impl<E: Effect, Src: Clone + PartialEq + fmt::Debug> fmt::Debug for Effects<'_, E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Effects");
        fields.field("instances", &Vec::from_iter(self.iter()));
        let Some(view) = self.at_now() else { return fields.finish() };
        let (rules, record) = (view.rules, Record::of(view, E::clone));
        let tag_name = |tag| name_of::<E::Tag>(rules.tags.kind(tag));
        let tags = view.state.tags(rules).iter().map(|tag| tag_name(tag).into());
        let bases = view
            .state
            .bases()
            .iter()
            .map(|&(kind, base)| format!("{}: {base}", name_of::<E::Stat>(kind)));
        let ladders = record.ladders.iter().filter_map(|state| {
            let tag = tag_name(rules.ladders[usize::from(rules.rule(&state.effect).ladder?)].tag);
            let (steps, window) = (state.steps, state.window_left.to_time::<E::Time>());
            Some(match state.window_left {
                Span::ZERO => format!("{tag}: step {steps}"),
                _ => format!("{tag}: step {steps}, resets in {window:?}"),
            })
        });
        let live = record.effects.iter().map(|saved| (&saved.effect, &saved.triggers));
        let ended = record.cooldowns.iter().map(|saved| (&saved.effect, &saved.triggers));
        let cooldowns = live.chain(ended).flat_map(|(effect, triggers)| {
            let running = triggers.iter().filter(|trigger| trigger.cooldown_left != Span::ZERO);
            running.map(move |TriggerRecord { cooldown_left, .. }| {
                format!("{effect:?}: ready in {:?}", cooldown_left.to_time::<E::Time>())
            })
        });
        let lists: [(_, Vec<String>); 4] = [
            ("tags", tags.collect()),
            ("bases", bases.collect()),
            ("ladders", ladders.collect()),
            ("cooldowns", cooldowns.collect()),
        ];
        lists
            .iter()
            .filter(|entry| !entry.1.is_empty())
            .for_each(|(name, list)| _ = fields.field(name, list));
        fields.finish()
    }
}
