//! What all the stacks of an instance come to, whether they are alike, mixed, or have their own timers.

use smallvec::SmallVec;

use super::{Flag, Instance, SourceShare, StackMagnitudes, State};
use crate::number::power;

impl<E, Src> State<E, Src> {
    /// Its stacks, if they share a timer and are not all alike.
    #[inline]
    pub(crate) fn mixed_stacks(&self, instance: &Instance<E, Src>) -> Option<&StackMagnitudes> {
        let extension =
            instance.is(Flag::OwnPulse).then(|| self.instance_extension(instance))??;
        Some(&extension.stack_magnitudes).filter(|stacks| !stacks.0.is_empty())
    }

    /// The strength of all its stacks.
    #[inline]
    pub(crate) fn power(&self, instance: &Instance<E, Src>) -> f64 {
        if instance.is_any([Flag::SubTimers, Flag::OwnPulse]) {
            core::hint::cold_path();
            if let Some(stacks) = self.own_timers(instance) {
                return stacks.power();
            } else if let Some(stacks) = self.mixed_stacks(instance) {
                return stacks.sum(|_| 1.0);
            }
        }
        power(instance.strength, instance.stacks)
    }

    /// Each strength among its stacks, with how many have it.
    pub(crate) fn strengths(
        &self,
        instance: &Instance<E, Src>,
    ) -> impl Iterator<Item = (f32, u32)> {
        let (own, mixed) = (self.own_timers(instance), self.mixed_stacks(instance));
        let alike =
            (own.is_none() && mixed.is_none()).then_some((instance.strength, instance.stacks));
        let own = own.into_iter().flat_map(|stacks| stacks.iter());
        let mixed = mixed.into_iter().flat_map(|stacks| &stacks.0);
        own.map(|stack| (stack.magnitude.strength, 1))
            .chain(mixed.map(|&(magnitude, count)| (magnitude.strength, count)))
            .chain(alike)
    }
}

impl<E, Src: Clone + PartialEq> State<E, Src> {
    /// What a plain pulse deals for each source, unless [`Instance::pulse_amount`] says it all.
    #[inline]
    pub(crate) fn shares(
        &self,
        instance: &Instance<E, Src>,
    ) -> Option<SmallVec<SourceShare<Src>, 8>> {
        if let Some(stacks) = self.own_timers(instance) {
            return Some(stacks.shares_by_source());
        }
        let amount = self.mixed_stacks(instance)?.sum(|magnitude| magnitude.potency);
        let (source, stacks) = (instance.source.clone(), instance.stacks);
        Some([SourceShare { source, stacks, amount }].into_iter().collect())
    }

    /// What a plain pulse deals in all.
    #[inline]
    pub(crate) fn pulse_amount(&self, instance: &Instance<E, Src>) -> f64 {
        if let Some(stacks) = self.own_timers(instance) {
            return stacks.pulse_amount();
        }
        let mixed = self.mixed_stacks(instance);
        mixed.map_or_else(|| instance.pulse_amount(), |stacks| stacks.sum(|stack| stack.potency))
    }
}
