//! Draws rules that make sense.

use fastrand::Rng;
use statusfx::{Grouping, Instances, Merge, Reapply, StackExpiry};

use super::random_modifiers::{random_modifier, random_resistance};
use super::{Cause, Group, Ladder, LevelSpec, ModifierSpec, Scale, Spec, Specs};
use crate::effect::{ENDLESS, KINDS, STATS, TAGS, TimeScale, maybe, pick, tags};
use crate::ops::random_effect;

impl Specs {
    pub fn random(rng: &mut Rng, scale: &TimeScale) -> Self {
        let mut specs = Self::without_triggers(rng, scale);
        specs.add_triggers(rng, scale);
        specs
    }

    fn without_triggers(rng: &mut Rng, scale: &TimeScale) -> Self {
        let clamp = maybe(rng, 2, |rng| (10.5, pick(rng, &[150.0, 120.0])));
        let mut specs = Self { clamp, watched: rng.u8(..1 << STATS), ..Self::default() };
        specs.groups = (0..2).map(|_| random_group(rng)).collect();
        // Some games use one mechanism heavily, so that its edge cases interact.
        let (grouped, tagged) = (pick(rng, &[1, 2, 2, 6]), pick(rng, &[3, 6, 12]));
        // Others are plain, as most games are, so the engine skips its optional stages.
        let is_plain = rng.u8(..5) == 0;
        for _ in 0..KINDS {
            let mut spec = random_timing(rng, scale);
            spec.group = maybe(rng, grouped, |rng| pick(rng, &[0, 0, 1]));
            add_relations(&mut spec, rng, tagged);
            if rng.u8(..3) == 0 {
                spec.levels = (0..rng.u8(2..=3)).map(|_| level(&spec, rng, scale)).collect();
            }
            specs.kinds.push(match rng.u8(..12) {
                0 => to_instant(spec),
                1..3 => with_magnitudes(spec, rng),
                _ if is_plain => to_plain(spec),
                _ => spec,
            });
        }
        for tag in 0..if is_plain { 0 } else { rng.u8(..3) } {
            let factors = pick(rng, &[&[1.0, 0.5, 0.25, 0.0][..], &[1.0, 0.5], &[2.0, 1.0, 0.5]]);
            let window = scale.random_duration(rng, &[1, 3, 6]);
            specs.ladders.push(Ladder { tag, factors: factors.into(), window });
        }
        if !is_plain && rng.bool() {
            specs.bases = [(); _]
                .map(|()| maybe(rng, 4, |_| None).unwrap_or(Some(pick(rng, &[0.0, 2.0, 12.5]))));
            specs.modifiers = (0..rng.u8(..4)).map(|_| random_modifier(rng)).collect();
            let child = rng.u8(2..TAGS);
            specs.parent_tag = maybe(rng, 2, |rng| (child, (child + rng.u8(1..TAGS)) % TAGS));
        }
        specs.drop_conflicts(rng);
        specs
    }

    fn add_triggers(&mut self, rng: &mut Rng, scale: &TimeScale) {
        let max_triggers = pick(rng, &[0, 0, 1, 2, 3]);
        for kind in 0..KINDS {
            for _ in 0..rng.u8(..=max_triggers) {
                let trigger = self.trigger(kind, rng, scale);
                let triggers = &mut self.kinds[usize::from(kind)].triggers;
                triggers.insert(rng.u8(..=triggers.len() as u8).into(), trigger);
            }
        }
        self.break_cycles(rng);
    }

    /// The same game after a patch, in which some rules and groups are others altogether.
    pub fn patched(&self, rng: &mut Rng, scale: &TimeScale) -> Self {
        for _ in 0..20 {
            let mut patched = Self::without_triggers(rng, scale);
            for (new, old) in patched.kinds.iter_mut().zip(&self.kinds) {
                if rng.bool() {
                    *new = Spec { triggers: Vec::new(), ..old.clone() };
                }
            }
            patched.drop_conflicts(rng);
            if patched.build::<u64>().is_ok() {
                patched.keep_triggers(self, rng, scale);
                patched.add_triggers(rng, scale);
                return patched;
            }
        }
        Self::random(rng, scale)
    }

    /// Takes over those old triggers that have a state and still make sense, with some retuned.
    fn keep_triggers(&mut self, old: &Self, rng: &mut Rng, scale: &TimeScale) {
        for (kind, spec) in old.kinds.iter().enumerate() {
            for mut trigger in spec.triggers.iter().filter(|trigger| trigger.has_state()).cloned() {
                if rng.bool() {
                    trigger.cooldown =
                        trigger.cooldown.map(|_| scale.random_duration(rng, &[1, 2, 5]));
                }
                self.kinds[kind].triggers.insert(0, trigger);
                if self.build::<u64>().is_err() {
                    self.kinds[kind].triggers.remove(0);
                }
            }
        }
    }

    pub(super) fn all(&self, field: fn(&Spec) -> u8) -> u8 {
        self.kinds.iter().fold(0, |bits, spec| bits | field(spec))
    }

    /// Drops the choices that make no sense beside the other rules.
    fn drop_conflicts(&mut self, rng: &mut Rng) {
        let (child, parent) =
            self.parent_tag.map_or((0, 0), |(child, parent)| (1 << child, 1 << parent));
        for bits in self.kinds.iter_mut().flat_map(|spec| [&mut spec.is, &mut spec.grants]) {
            *bits |= if *bits & child == 0 { 0 } else { parent };
        }
        if self.ladders.len() == 2 {
            for spec in self.kinds.iter_mut().filter(|spec| spec.labels() & 3 == 3) {
                let dropped = 1 << rng.u8(..2);
                let keep = !(dropped | if dropped == parent { child } else { 0 });
                (spec.is, spec.grants) = (spec.is & keep, spec.grants & keep);
            }
        }
        let granted = self.all(|spec| spec.grants);
        // The stats depend on each other in one direction only.
        let input = (0..STATS).find(|&stat| self.bases[usize::from(stat)].is_some());
        let repair = |term: &mut ModifierSpec| {
            (term.has, term.lacks) = (term.has & granted, term.lacks & granted & !term.has);
            term.per_stat = term.per_stat.filter(|&stat| Some(stat) == input);
        };
        self.modifiers.iter_mut().for_each(repair);
        for spec in &mut self.kinds {
            spec.requires &= granted;
            if spec.levels.len() > 1 && spec.stacks == 1 {
                spec.modifiers.retain(|term| !matches!(term.scale, Scale::Levels(_)));
            }
            let of_levels = spec.levels.iter_mut().flat_map(|level| &mut level.modifiers);
            of_levels.chain(&mut spec.modifiers).chain(&mut spec.resists).for_each(repair);
            spec.suppressed_by &= granted & !spec.grants;
            let group = spec.group.map(|group| self.groups[usize::from(group)]);
            spec.waits &= spec.suppressed_by != 0 || group.is_some_and(|group| !group.evicts);
            spec.waits &= !group.is_some_and(|group| group.grouping.ties_to_longer);
            spec.rank = spec.rank.filter(|_| spec.group.is_some() || spec.charges.is_some());
        }
    }

    fn break_cycles(&mut self, rng: &mut Rng) {
        while let Err(error) = self.build::<u64>() {
            let error = error.to_string();
            assert!(error.contains("cycle"), "{error}");
            let spec = &mut self.kinds[usize::from(rng.u8(..KINDS))];
            if error.contains("suppressed_by") {
                spec.suppressed_by = 0;
                self.drop_conflicts(rng);
            } else {
                // With no period, an effect may pulse only through a trigger that goes.
                let has_pulses = spec.period.is_some() || spec.instant;
                spec.triggers.retain(|trigger| match trigger.cause {
                    Cause::Started | Cause::Applied => false,
                    cause => cause != Cause::Pulsed || has_pulses,
                });
            }
        }
    }
}

/// One to three tags with a probability of 1 / `one_in`, and otherwise none.
pub(super) fn some_tags(rng: &mut Rng, one_in: u8) -> u8 {
    let draw_tags =
        |rng: &mut Rng| (0..rng.u8(1..=3)).fold(0, |bits, _| bits | 1 << rng.u8(..TAGS));
    maybe(rng, one_in, draw_tags).unwrap_or(0)
}

fn to_plain(spec: Spec) -> Spec {
    let Spec { duration, instances, reapply, merge, stacks, period, is, grants, modifiers, .. } =
        spec;
    Spec {
        duration,
        instances,
        reapply,
        merge,
        stacks,
        period,
        is,
        grants,
        modifiers,
        ..Spec::default()
    }
}

fn to_instant(spec: Spec) -> Spec {
    let Spec { strength, potency, signed, is, requires, removes, removes_effect, .. } = spec;
    let level = |level: &LevelSpec| LevelSpec { potency: level.potency, ..LevelSpec::default() };
    let levels = spec.levels.iter().map(level).collect();
    let bare = Spec { instant: true, stacks: 1, levels, ..Spec::default() };
    Spec { strength, potency, signed, is, requires, removes, removes_effect, ..bare }
}

/// The strongest magnitude counts, by default or explicitly.
fn with_magnitudes(spec: Spec, rng: &mut Rng) -> Spec {
    let instances = pick(rng, &[Instances::PerTarget, Instances::PerTarget, Instances::PerSource]);
    let reapply = maybe(rng, 3, |_| Reapply::StrongestCounts);
    Spec { instances, reapply, merge: None, stacks: 1, expiry: StackExpiry::AllAtOnce, ..spec }
}

fn level(spec: &Spec, rng: &mut Rng, scale: &TimeScale) -> LevelSpec {
    LevelSpec {
        duration: maybe(rng, 3, |rng| scale.random_duration(rng, &[1, 3, 8])),
        period: spec.period.and(maybe(rng, 2, |rng| scale.period(rng))),
        potency: maybe(rng, 2, random_potency),
        charges: spec.charges.and(maybe(rng, 2, |rng| pick(rng, &[1.0, 20.0]))),
        modifiers: (0..rng.u8(..3)).map(|_| random_modifier(rng)).collect(),
    }
}

fn random_potency(rng: &mut Rng) -> f32 {
    pick(rng, &[0.5, 3.0, 7.0])
}

fn random_group(rng: &mut Rng) -> Group {
    let grouping = Grouping {
        size: pick(rng, &[1, 1, 2, 3]),
        per_source: rng.u8(..4) == 0,
        ties_to_longer: rng.u8(..3) == 0,
    };
    Group { evicts: rng.u8(..3) == 0, grouping }
}

fn random_timing(rng: &mut Rng, scale: &TimeScale) -> Spec {
    use {Instances::*, Reapply::*, StackExpiry::*};
    let instances = pick(rng, &[PerTarget, PerTarget, PerSource, PerStrength, PerApplication]);
    let stacks = pick(rng, &[1, 1, 1, 2, 3, 5]);
    let expiry =
        if stacks > 1 { pick(rng, &[AllAtOnce, OneAtATime, OwnTimers]) } else { AllAtOnce };
    let merges = instances != PerApplication && expiry != OwnTimers;
    let cap = scale.random_duration(rng, &[9, 12]);
    let replaces = if instances == PerStrength { Refresh } else { StrongerReplaces };
    let policies =
        [Extend, ExtendUpTo(cap), Refresh, KeepLonger, Ignore, CarryOver(0.25), replaces];
    let policy = pick(rng, &policies);
    let reapply = (merges && rng.u8(..5) > 0).then_some(policy);
    let can_merge = merges && instances != PerStrength && reapply != Some(StrongerReplaces);
    let merge = match rng.u8(..5) {
        0 if can_merge => Some(Merge::Strongest),
        1 if can_merge && stacks == 1 => Some(Merge::Sum),
        2 if can_merge => Some(Merge::Newest),
        _ => None,
    };
    let duration = match rng.u8(..16) {
        0 => None,
        1 if reapply != Some(ExtendUpTo(cap)) => Some(ENDLESS),
        _ => Some(scale.random_duration(rng, &[1, 2, 3, 4, 6, 8])),
    };
    let period = (rng.u8(..3) > 0).then(|| scale.period(rng));
    let charges = maybe(rng, 4, |rng| pick(rng, &[3.0, 10.0, 2.5]));
    Spec {
        duration,
        strength: maybe(rng, 5, |rng| pick(rng, &[0.4, 2.0])),
        potency: maybe(rng, 4, random_potency),
        signed: charges.is_none() && rng.u8(..3) == 0,
        instances,
        reapply,
        merge,
        stacks,
        expiry,
        period,
        pulse_on_apply: period.is_some() && rng.u8(..4) == 0,
        restart_phase: period.is_some() && instances != PerApplication && rng.u8(..4) == 0,
        proportional: period.is_some() && rng.u8(..3) == 0,
        charges,
        ends_with_source: rng.u8(..3) == 0,
        ignores_rate: rng.u8(..5) == 0,
        ..Spec::default()
    }
}

fn add_relations(spec: &mut Spec, rng: &mut Rng, one_in: u8) {
    spec.rank = maybe(rng, 3, |rng| pick(rng, &[-1.0, 1.0, 1.2, 2.0]));
    spec.waits = rng.u8(..3) == 0;
    (spec.is, spec.grants) = (some_tags(rng, 2), some_tags(rng, 2));
    (spec.requires, spec.blocks) = (some_tags(rng, one_in + 3), some_tags(rng, one_in));
    (spec.removes, spec.suppressed_by) = (some_tags(rng, one_in), some_tags(rng, 3));
    spec.blocks_effect = maybe(rng, 2 * one_in, random_effect);
    spec.removes_effect = maybe(rng, 2 * one_in, random_effect);
    spec.resists = tags(some_tags(rng, one_in)).map(|tag| random_resistance(rng, tag.0)).collect();
    spec.modifiers = (0..rng.u8(..4)).map(|_| random_modifier(rng)).collect();
}
