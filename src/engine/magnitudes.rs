//! Changes an instance that holds several magnitudes, of which the strongest counts.

use super::Engine;
use crate::call::{Application, Effect};
use crate::event::Change;
use crate::state::{Flag, Plan};
use crate::time::due_limit;

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    /// Joins the instance with an accepted application.
    #[inline(never)]
    pub(super) fn add_magnitude(
        &mut self,
        index: usize,
        application: &Application<E, Src>,
        plan: &Plan<'_>,
    ) {
        let (view, instance, tolerance) = (self.view(), self.at(index), due_limit::<E::Time>(0));
        let (new, only) = (
            view.to_new_magnitude(instance, application, plan),
            view.to_sub_timer(instance, instance.timer.end),
        );
        let (end, charges, mut strongest) = (new.end, self.state.charges(instance), new.magnitude);
        view.for_each_magnitude(instance, |old| {
            if !new.replaces(old, tolerance) && old.magnitude.compare(strongest).is_gt() {
                strongest = old.magnitude;
            }
        });
        self.pulse_before_magnitude_change(index, strongest);
        self.state.change_sub_timers(index, |magnitudes| {
            magnitudes.are_magnitudes = true;
            if magnitudes.len() == 0 {
                magnitudes.push(only);
            }
            magnitudes.retain(&mut |old| !new.replaces(old, tolerance));
            magnitudes.insert_magnitude(new);
        });
        self.refill_bar(index, end);
        self.activate_strongest_magnitude(index);
        self.emit(index, Change::Reapplied);
        self.emit_if_charges_changed(index, charges);
    }

    /// Makes the instance show its strongest magnitude, and the most charges that any has. With only one
    /// left, it needs no list of them.
    pub(super) fn activate_strongest_magnitude(&mut self, index: usize) {
        let Some(magnitudes) = self.state.magnitudes(self.at(index)) else {
            return self.show_strongest_stack(index);
        };
        let Some(first) = magnitudes.iter().next().cloned() else { return };
        let is_last = magnitudes.len() == 1;
        let charges = self
            .rule(index)
            .charges
            .map(|_| magnitudes.iter().map(|magnitude| magnitude.charges).fold(0.0, f64::max));
        self.state.instance_extension_mut(index).charges = charges;
        let has_speed = self
            .view()
            .timing(self.at(index))
            .is_some_and(|timing| timing.speed != first.pulse_speed);
        (self.at_mut(index).effect, self.at_mut(index).source) = (first.effect, first.source);
        let rule =
            self.set_magnitude(index, first.magnitude, has_speed.then_some(first.pulse_speed));
        self.mark_rank_dirty(rule);
        if is_last {
            self.at_mut(index).set(Flag::SubTimers, false);
            let mut spare =
                core::mem::take(&mut self.state.instance_extension_mut(index).sub_timers);
            spare.keep_newest(0);
            self.state.extension_mut().spare_sub_timers = spare;
        }
    }

    /// Call it after magnitudes have come or gone.
    pub(super) fn emit_if_charges_changed(&mut self, index: usize, previous: Option<f64>) {
        if let Some(left) =
            self.state.charges(self.at(index)).filter(|&left| Some(left) != previous)
        {
            self.emit(index, Change::ChargesChanged { left });
        }
    }

    /// Changes the charges of every magnitude alike. `map` must leave some to one of them.
    pub(super) fn map_magnitude_charges(&mut self, index: usize, map: impl Fn(f64) -> f64) {
        let Some(magnitudes) = self.state.magnitudes(self.at(index)) else { return };
        let weakens = magnitudes.iter().next().is_some_and(|first| map(first.charges) == 0.0);
        self.state.change_sub_timers(index, |magnitudes| magnitudes.map_charges(map));
        self.reset_endless_peak(index);
        self.activate_strongest_magnitude(index);
        if weakens {
            self.emit(index, Change::Weakened);
        }
    }

    /// Moving some magnitudes and not others can leave one that would never count.
    pub(super) fn drop_covered_magnitudes(&mut self, index: usize) {
        if self.state.magnitudes(self.at(index)).is_some() {
            self.state.change_sub_timers(index, |magnitudes| {
                magnitudes.drop_covered_magnitudes(due_limit::<E::Time>(0))
            });
            self.activate_strongest_magnitude(index);
        }
    }
}
